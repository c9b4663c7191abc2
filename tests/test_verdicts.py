"""Learners as users write them, each of a kind that once got a wrong or an unrepeatable verdict."""

from pathlib import Path

import pytest

from adversary import search
from adversary.api import session_for
from adversary.budget import Budget
from adversary.engines import alone
from adversary.specs.user_code import load_callable
from learners import Elimination, Game, attributes, parse_formula
from proofs import Claim
from tests.support.effort import reaches, refutes, time_ends_once
from tests.support.naive import every_example, monotone_disjunctions, naive_search, naive_worst
from tests.support.reference import game_of

CASES = Path(__file__).parent / "cases"


def case(reference):
    return f"{CASES}/{reference}"


def verdicts(result):
    return {claim["id"]: claim["verdict"] for claim in result["claims"]}


def brute_force(reference, n, k):
    names = attributes(n)
    return naive_worst(
        load_callable(case(reference))(names), monotone_disjunctions(names, k), every_example(names)
    )


@pytest.mark.parametrize("engine", ["auto", "z3"])
def test_the_order_of_a_local_dict(cli, engine):
    learner = load_callable(case("dict_order.py:Familiar"))(attributes(4))
    assert naive_search(learner, parse_formula("a1"), every_example(attributes(4)))[0] == 3
    result = cli(
        "search",
        case("dict_order.py:Familiar"),
        "n=6",
        "--target",
        "a1",
        "--engine",
        engine,
        "--time",
        200,
        "--json",
    ).json
    assert (result["status"], result["lower"], verdicts(result)) == ("exact", 3, {"one-mistake": "refuted"})
    assert result["notes"] == []


def test_the_order_of_a_local_dict_in_a_proof(cli):
    output = cli("prove", case("dict_order.py:Familiar"), "n=6", "--target", "a1")
    assert (output.code, "Open: kept by each round: only_a1" in output.text) == (3, True)


def test_late_binding(cli):
    game = case("late_binding.py:Patient"), "n=2", "k=1", "--json"
    result = cli("search", *game).json
    assert (result["status"], result["lower"]) == ("exact", 80)
    with time_ends_once(reaches(80), after=1):
        result = cli("search", *game, "--engine", "z3", "--time", 200).json
    assert (result["lower"], verdicts(result)) == (80, {"n-mistakes": "refuted"})
    result = cli("prove", *game).json
    assert (verdicts(result), result["notes"]) == ({"n-mistakes": "open"}, [])


def test_late_binding_blames_no_learner(cli):
    result = cli(
        "search", case("late_binding.py:Patient"), "n=4", "k=1", "lives=7", "--time", 200, "--json"
    ).json
    assert (result["lower"], verdicts(result)) == (4 * 7, {"n-mistakes": "refuted"})


def test_a_set_that_becomes_a_frozenset(cli):
    game = case("set_or_frozenset.py:Resetting"), "n=3", "k=1"
    output = cli("prove", *game)
    assert (output.code, "'frozenset' object has no attribute 'add'" in output.text) == (3, True)
    assert "raised AttributeError" in cli("search", *game).err


def test_a_key_proves_no_invariant_about_what_it_hides(cli, tmp_path):
    def run(path):
        return cli("search", f"{path}:Elimination", "n=3", "k=1", "--key", f"{path}:key", "--require-proof")

    assert run(CASES / "keyed_invariant.py").code == 1
    (tmp_path / "later.py").write_text(
        (CASES / "keyed_invariant.py").read_text().replace("<= 10", "<= 10**6")
    )
    output = run("later.py")
    assert (output.code, "the key may hide" in output.text, "exactly 3" in output.text) == (3, True, True)


@pytest.mark.parametrize("command", ["search", "prove", "check"])
def test_an_invariant_gets_a_parameter_that_has_a_default(cli, command):
    result = cli(command, case("default_parameter.py:E"), "n=3", "k=1", "--json").json
    assert verdicts(result)["c"] in (("refuted", "open") if command == "prove" else ("refuted",))


def test_a_default_that_captures_a_loop_variable_is_kept_and_another_is_remarked_on():
    claims = [Claim(f"at most {n}", invariants=[lambda state, n=n: len(state) <= n]) for n in (1, 4)]
    claims.append(Claim("literal", invariants=[lambda state, n=1: len(state) <= n]))
    result = search(Game(Elimination(attributes(4)), target="a1"), claims)
    assert [claim.verdict for claim in result.claims] == ["refuted", "proved", "proved"]
    assert ["literal is given the game's n=4" in note for note in result.notes] == [True]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("floats.py:W3", "n=5", "k=2", "--bound", 9), "fractions.Fraction"),
        (("hashing.py:Hashed", "n=4", "k=1", "--bound", 4), "hash()"),
    ],
)
def test_one_answer_under_any_hash_seed(spawn, arguments, cause):
    runs = [
        spawn("search", case(arguments[0]), *arguments[1:], env={"PYTHONHASHSEED": seed}) for seed in "012"
    ]
    answers = {(*run.communicate(timeout=200), run.returncode) for run in runs}
    assert len(answers) == 1
    ((_, error, code),) = answers
    assert (code, cause in error, "example: {" in error) == (2, True, True)


@pytest.mark.slow
def test_rounding_that_decides_a_round_is_remarked_on(cli):
    assert "exactly 9 mistakes" in cli("search", case("fractions_winnow.py:W3"), "n=5", "k=2").text
    result = cli(
        "search", case("floats_sorted.py:W3"), "n=5", "k=2", "--bound", 9, "--time", 200, "--json"
    ).json
    assert (result["status"], result["lower"], verdicts(result)) == ("exact", 10, {"bound": "refuted"})
    assert "Rounding decided round" in result["notes"][0]


def test_floats_that_decide_nothing_are_not_remarked_on():
    class Halves(load_callable(case("floats_sorted.py:W3"))):
        def update(self, w, x, y):
            return (
                w
                if self.predict(w, x) == y
                else {a: v * (2 if y else 0.5) if a in x else v for a, v in w.items()}
            )

    result = search(Game(Halves(attributes(3)), n=3, target="a1"))
    assert (result.status, result.notes) == ("exact", [])


def test_an_order_that_matters_only_late(cli):
    game = case("late_order.py:Fifo"), "n=2", "k=1"
    output = cli("prove", *game)
    assert (output.code, "Open: the learner does not depend on the order" in output.text) == (3, True)
    assert "depends on the order" in cli("search", *game).err


def test_a_rare_asymmetry(cli):
    assert brute_force("small.py:NotSymmetric", 4, 1) == "unbounded"
    game = "search", case("small.py:NotSymmetric"), "n=4", "k=1", "--bound", 8
    output = cli(*game)
    assert (output.code, "declares symmetric" in output.err, "is unbounded" in output.err) == (2, True, True)
    assert cli(*game, "--no-symmetry", "--json").json["status"] == "unbounded"


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["prove", "side proof"])
def test_one_untranslatable_claim_does_not_stop_the_others(engine):
    game = game_of([case("log_potential.py:W3"), "n=16", "k=2"])
    result = session_for(game, None, Budget(300)).conduct(alone(engine))
    unrounded, textbook = result.claims
    assert textbook.verdict == "proved"
    assert "put ceil() or floor() right around it" in " ".join([unrounded.reason, *result.notes])


def test_a_counterexample_to_an_invariant_is_a_shortest_one(cli):
    game = case("not_shortest.py:Pair"), "n=4", "--target", "a2", "--engine", "exhaustive"
    with time_ends_once(
        lambda ledger: refutes(ledger) and len(ledger.counterexample(*ledger.claims).rounds) <= 2
    ):
        assert len(cli("search", *game, "--json").json["claims"][0]["trace"]["steps"]) == 2
