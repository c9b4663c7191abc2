"""Every engine against brute force on generated learners, counting the verdicts that each really decided.

`python -m tests.support.soundness 2000` is the long run.
"""

import math
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import permutations
from pathlib import Path
from random import Random

from adversary.budget import Budget
from adversary.engines import alone, engine_named
from adversary.engines.base import Effort
from adversary.engines.guided.search import Guide
from adversary.engines.session import Session
from adversary.specs.user_code import load_module
from learners import BrokenLearner, Game, MonotoneDisjunctions, attributes
from proofs import Claim
from tests.support.naive import every_example, naive_search, spelled
from tests.support.random_sources import learner_source

COUNTS = ["mistakes", "mistakes", "false-positives", "false-negatives"]
SHALLOW = 150  # positions; z3 must close a game with no more, unless it has a cycle


def naive_survey(module, learner, target, examples, fpl, fnl):
    """Whether `one`, `other` and `of_rounds` hold throughout, and the states that are reachable."""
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
    return holds, [state for state, _, _ in nodes]


def is_symmetric(learner, states, examples):
    def renamed(state, image):
        return {image[a]: v for a, v in state[0].items()}, state[1]

    for order in permutations(learner.attributes):
        image = dict(zip(learner.attributes, order, strict=True))
        for state, x, label in ((s, x, label) for s in states for x in examples for label in (False, True)):
            then = renamed(state, image), frozenset(map(image.get, x))
            if learner.predict(*then) != learner.predict(state, x):
                return False
            if learner.update(*then, label) != renamed(learner.update(state, x, label), image):
                return False
    return True


def prove_then_prune(session):
    alone("prove")(session)
    if session.ledger.potentials(session.game.count):
        alone("branch and bound")(session)


def in_numpy(session):
    if engine_named("numpy").suits(session.game) is None:
        alone("numpy")(session)


def ten_guided_games(session):
    guide = Guide(session)
    guide.advance(Effort(done=lambda: guide.games >= 10))


ENGINES = {
    "auto": alone("auto"),
    "exhaustive": alone("exhaustive"),
    "numpy": in_numpy,
    "prover": alone("prove"),
    "branch and bound": prove_then_prune,
    "z3": alone("z3"),
    "guided": ten_guided_games,
    "hypothesis": alone("check", runs=3),
}


def judge(seed, folder):
    """Asserts that no engine says anything false of one learner. Counts (engine, what it decided)."""
    path = Path(folder, f"learner{seed}.py")
    path.write_text(learner_source(seed))
    module, random = load_module(str(path)), Random(seed)
    n, k, count = random.choice([3, 3, 4]), random.choice([1, 2]), random.choice(COUNTS)
    honest = {"fpl": 0, "fnl": 0}
    lies = random.choice([honest] * 6 + [{"fpl": 1, "fnl": 0}, {"fpl": 0, "fnl": 1}] * (n == 3))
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
    surveys = [naive_survey(module, learner, target, examples, **lies) for target in targets]
    truths = {name: all(holds[name] for holds, _ in surveys) for name in surveys[0][0]}
    states = list({spelled(state): state for _, reachable in surveys for state in reachable}.values())
    claims = [Claim(name, invariants=[getattr(module, name)]) for name in truths]
    at_start = math.floor(
        max(
            module.potential(
                learner.start(), target, n, **{f"{kind}_left": left for kind, left in lies.items()}
            )
            for target in targets
        )
    )
    for bound in sorted({min(worst, 40) - 1, min(worst, 40), at_start - 1, at_start}):
        claims.append(Claim(f"at most {bound}", bound=bound, count=count, potential=module.potential))
        truths[claims[-1].id] = worst <= bound

    decided, potential_proved = Counter(), False
    for name, engine in ENGINES.items():
        if name == "branch and bound" and not potential_proved:
            continue
        # z3 may never finish, so it gets little time where brute force shows that the game is deep.
        seconds = 120 if name != "z3" else 3 if worst < 8 and len(states) <= SHALLOW else 0.3
        try:
            result = Session(game, claims, Budget(seconds), seed=seed).conduct(engine)
        except BrokenLearner as fault:
            assert "symmetric" in str(fault) and not is_symmetric(learner, states, examples), (
                seed,
                name,
                str(fault),
            )
            decided[name, "asymmetry reported"] += 1
            continue
        where = seed, name
        assert result.lower <= worst <= (math.inf if result.upper is None else result.upper), where
        assert result.status != "unbounded" or worst == math.inf, where
        assert result.status != "open" or name not in ("auto", "exhaustive", "branch and bound"), where
        assert not [note for note in result.notes if "was dropped" in note or "failed" in note], (
            where,
            result.notes,
        )
        for claim in result.claims:
            assert claim.verdict in ("open", "proved" if truths[claim.id] else "refuted"), (where, claim.id)
            if claim.verdict != "open":
                decided[name, f"{'invariants' if claim.limit is None else 'bounds'} {claim.verdict}"] += 1
        potential_proved |= name == "prover" and result.upper is not None
        if result.status != "open" and (name != "branch and bound" or result.reason == name):
            decided[name, result.status] += 1
    return decided


def _judge_apart(seed):
    with tempfile.TemporaryDirectory() as folder:
        return judge(seed, folder)


if __name__ == "__main__":
    total = Counter()
    with ProcessPoolExecutor() as pool:
        for done, counts in enumerate(pool.map(_judge_apart, range(int(sys.argv[1]))), 1):
            total += counts
            print(done, end="\r", file=sys.stderr)
    columns = [
        "exact",
        "unbounded",
        "bounds proved",
        "bounds refuted",
        "invariants proved",
        "invariants refuted",
        "asymmetry reported",
    ]
    print("| Engine |", " | ".join(column.capitalize() for column in columns), "|")
    print("|" + " --- |" * (len(columns) + 1))
    for name in ENGINES:
        print(f"| {name} |", " | ".join(f"{total[name, column]:,}" for column in columns), "|")
