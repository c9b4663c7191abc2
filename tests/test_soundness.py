"""Every engine, and the prover, against naive enumeration on random learners.

MISTAKEBOUND_SOUNDNESS=2000 runs that many learners in place of a few.
"""

import math
import os
from random import Random

import pytest

from adversary.api import begin, checker, conduct, engine_named, prover
from adversary.budget import Budget
from adversary.engines import vectorised
from adversary.engines.guided import Guide
from adversary.engines.pruned import BranchAndBound
from adversary.loading import load_module
from learners import Game, MonotoneDisjunctions, attributes
from proofs import Claim
from tests.support.naive import every_example, naive_search, spelled
from tests.support.random_sources import learner_source

LEARNERS = int(os.environ.get("MISTAKEBOUND_SOUNDNESS", "16"))
COUNTS = ["mistakes", "false-positives", "false-negatives"]


def naive_invariants(module, learner, target, examples, fpl, fnl):
    """Whether `one`, `other` and `of_rounds` hold throughout."""
    holds = dict.fromkeys(("one", "other", "of_rounds"), True)
    nodes = [(learner.start(), fpl, fnl)]
    seen = {spelled(nodes[0])}
    for state, fpl, fnl in nodes:
        holds["one"] &= module.one(state, target)
        holds["other"] &= module.other(state, target)
        for x in examples:
            for label in (False, True):
                left = fpl - (label > target(x)), fnl - (label < target(x))
                if min(left) >= 0:
                    after = learner.update(state, x, label)
                    holds["of_rounds"] &= module.of_rounds(state, after, x, label, target)
                    if spelled((after, *left)) not in seen:
                        seen.add(spelled((after, *left)))
                        nodes.append((after, *left))
    return holds


def prove_then_prune(findings):
    prover(None)(findings)
    if findings.potentials(findings.game.count):
        BranchAndBound(findings).close(lambda: False)


def in_numpy(findings):
    if vectorised.suits(findings.game):
        vectorised.settle(findings, lambda: False)


ENGINES = {
    "auto": (engine_named("auto"), 60),
    "exhaustive": (engine_named("exhaustive"), 60),
    "numpy": (in_numpy, 60),
    "prover": (prove_then_prune, 60),
    "guided": (lambda findings: Guide(findings).improve(lambda: False, games=10), 60),
    "hypothesis": (checker(3), 60),
    "z3": (engine_named("z3"), 0.5),
}


@pytest.mark.parametrize("seed", range(LEARNERS))
def test_no_engine_says_anything_false(seed, tmp_path):
    (tmp_path / "learner.py").write_text(learner_source(seed))
    module, random = load_module(str(tmp_path / "learner.py")), Random(seed)
    n, k, count = random.choice([3, 3, 4]), random.choice([1, 2]), random.choice(COUNTS)
    lies = random.choice([{"fpl": 0, "fnl": 0}] * 4 + [{"fpl": 1, "fnl": 0}, {"fpl": 0, "fnl": 1}] * (n == 3))
    learner, examples = module.Learner(attributes(n)), every_example(attributes(n))
    rules = (
        {"targets": MonotoneDisjunctions(k)}
        if n == 3
        else {"target": " | ".join(random.sample(attributes(n), k))}
    )
    game = Game(learner, count=count, **rules, **lies)
    targets = list(game.candidate_targets())

    values = [naive_search(learner, target, examples, count, **lies)[0] for target in targets]
    worst = math.inf if "unbounded" in values else max(values)
    each = [naive_invariants(module, learner, target, examples, **lies) for target in targets]
    truths = {name: all(holds[name] for holds in each) for name in each[0]}
    claims = [Claim(name, invariants=[getattr(module, name)]) for name in truths]
    for bound in {min(worst, 40) - 1, min(worst, 40), 50}:
        claims.append(Claim(f"at most {bound}", bound=bound, count=count, potential=module.potential))
        truths[claims[-1].id] = worst <= bound

    for name, (engine, seconds) in ENGINES.items():
        result = conduct(begin(game, claims, Budget(seconds), seed=seed), engine)
        assert result.lower <= worst <= (math.inf if result.upper is None else result.upper), name
        assert result.status != "unbounded" or worst == math.inf, name
        assert result.status != "open" or name not in ("auto", "exhaustive"), name
        for claim in result.claims:
            assert claim.verdict in ("open", "proved" if truths[claim.id] else "refuted"), (name, claim.id)
