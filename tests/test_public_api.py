"""What a release promises. A name, argument, flag or key may be added here, and never removed."""

import inspect

import pytest
import typer

import adversary
import learners
import proofs
from adversary import testing
from adversary.cli.commands import app

# Each name, with its arguments in order.
API = {
    adversary: {
        "Result": "format status lower upper reason assumptions scope claims trace obligations optimal inferred notes statistics in_floats in_exact_arithmetic",
        "Trace": "target loop steps scope attributes start violation limit limit_of potential_of start_potential start_invariants idle",
        "adapt": "model attributes key predict learn form labels exact",
        "check": "game claims runs time memory seed",
        "diff": "game other time memory symmetry seed",
        "load": "path",
        "sweep": "game claims engine time seed parameters",
        "prove": "game claims time memory seed smt2 certificate",
        "prove_for_every_n": "learner claims targets universe fpl fnl noise shifts time memory smt2 certificate parameters",
        "replay": "trace learner claims",
        "save": "result path",
        "search": "game claims engine time memory symmetry seed optimal certificate",
        "verify": "certificate learner claims solver time memory",
        "write_claims": "result path",
    },
    testing: {
        "ClaimRefuted": "",
        "assert_bound": "game bound require_proof time seed",
        "assert_claims": "game claims settings seed",
        "assert_conforms": "game walks seed",
        "assert_replays": "trace learner claims",
        "assert_rounds": "game rounds attributes shifts",
        "state_machine": "game claims",
    },
    learners: {
        "KCNF": "K",
        "KDNF": "K",
        "SOA": "attributes concepts",
        "BalancedWinnow": "attributes alpha",
        "BinomialWeights": "attributes noise",
        "BrokenLearner": "",
        "Experts": "",
        "FlooredMajority": "attributes beta gamma",
        "FollowTheLeader": "attributes",
        "ListLevels": "attributes",
        "Parities": "k",
        "ParityElimination": "attributes",
        "Thresholds": "k t",
        "WeightedMajority": "attributes beta when",
        "Winnow2": "attributes t",
        "Clause": "plain negated",
        "Complement": "wrapped",
        "Conjunctions": "k",
        "DecisionLists": "k",
        "Disjunctions": "k",
        "DoublingN": "inner",
        "DoublingR": "n inner",
        "Dual": "attributes inner",
        "DualWinnow": "attributes",
        "EfficientDisjunction": "n",
        "Elimination": "attributes",
        "Example": "",
        "Expanded": "attributes K inner",
        "Formula": "",
        "Game": "learner targets target n universe examples rows repeat fpl fnl count name parameters noise shifts",
        "GeneralWinnow1": "attributes alpha theta",
        "Halving": "attributes concepts tie",
        "InvalidInput": "",
        "KCNFs": "K r",
        "KDNFs": "K r",
        "Learner": "",
        "ListWinnow": "attributes k d",
        "MonotoneConjunctions": "k",
        "MonotoneDNF": "attributes",
        "MonotoneDisjunction": "",
        "MonotoneDisjunctions": "k",
        "MonotoneKCNF": "K",
        "MonotoneKCNFs": "K r",
        "MonotoneKDNFs": "K r",
        "Perceptron": "attributes",
        "Projection": "attributes R A B order",
        "ProjectiveDisjunctions": "R m C",
        "QWinnow": "attributes q",
        "QueryLift": "inner",
        "RestartingWinnow": "r restart",
        "SequentialHalving": "concepts tie",
        "StandardKCNF": "attributes K",
        "Term": "plain negated",
        "Winnow": "attributes",
        "Winnow1": "attributes",
        "WithNegations": "attributes inner",
        "attributes": "n",
        "parse_formula": "text",
    },
    proofs: {
        "Claim": "id bound count strict invariants potential ranking statement source kind learner applies any_target holds_in fails_in",
        "Invariant": "name holds when explain symmetric",
        "Multiplicative": "total floor factor",
        "claims_for": "learner",
        "log2": "argument",
    },
}
FLAGS = {
    "list": "--format --json",
    "search": "--target --class --universe --examples --fpl --fnl --noise --shifts --count --bound --key --engine --certificate --require-proof --optimal --workers --no-symmetry --time --memory --seed --out --format --json --data --repeat --label --positive --input --header --no-header --delimiter --encoding --numbers --comma --ignore --words --skip --allow-conflicts --multiline",
    "check": "--target --class --universe --examples --fpl --fnl --noise --shifts --count --bound --key --runs --no-symmetry --time --memory --seed --out --format --json",
    "prove": "--target --class --universe --examples --fpl --fnl --noise --shifts --count --bound --key --claim --certificate --smt2 --write-claims --time --memory --seed --out --format --json",
    "verify": "--solver --key --time --memory --format --json",
    "diff": "--target --class --universe --examples --fpl --fnl --noise --shifts --predict --learn --form --labels --exact --no-symmetry --time --memory --seed --format --json",
    "audit": "--out-dir --workers --time --memory --format --json",
    "show": "--claim --step --out --format --json",
    "replay": "--claim --bound --key --time --memory --out --format --json",
    "sweep": "--target --class --universe --examples --fpl --fnl --noise --shifts --count --bound --key --claim --engine --out-dir --plot --scheduler --workers --no-symmetry --time --memory --seed --format --json",
    "run": "--label --positive --input --header --no-header --delimiter --encoding --numbers --comma --ignore --words --skip --allow-conflicts --multiline --passes --target --class --bound --plot --time --memory --out --format --json",
}
KEYS = {
    "result": "format status lower upper reason assumptions scope claims trace obligations optimal inferred notes statistics in_floats in_exact_arithmetic",
    "claim": "id kind source statement count bound limit found verdict reason assumptions scope trace",
    "trace": "target loop steps scope attributes start violation limit limit_of potential_of start_potential start_invariants idle",
    "step": "example truth label prediction counted changes potential invariants noisy shift",
}


@pytest.mark.parametrize("module", API, ids=lambda module: module.__name__)
def test_names_and_arguments(module):
    assert set(module.__all__) == set(API[module])
    for name, arguments in API[module].items():
        exported = getattr(module, name)
        assert not arguments or list(inspect.signature(exported).parameters) == arguments.split(), name


def test_commands_and_flags():
    commands = typer.main.get_command(app).commands
    assert commands.keys() == FLAGS.keys()
    for name, flags in FLAGS.items():
        assert set(flags.split()) <= {
            flag for each in commands[name].params for flag in each.opts + each.secondary_opts
        }


def test_json_keys(cli):
    result = cli("search", "winnow", "n=2", "k=1", "--json").json
    parts = {
        "result": result,
        "claim": result["claims"][0],
        "trace": result["trace"],
        "step": result["trace"]["steps"][0],
    }
    assert all(set(keys.split()) <= parts[name].keys() for name, keys in KEYS.items())
