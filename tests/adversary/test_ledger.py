"""The ledger accepts only evidence that can support a statement in its game."""

import pickle

import pytest

from adversary import adapt
from adversary.kernel.evidence import Added, AtMost, ClosedGraph, Holds, Inductive, Pruned, Ranked, Unrolled
from adversary.kernel.ledger import Ledger, Unfounded
from adversary.kernel.replayer import Script
from learners import BrokenLearner, Elimination, Game, MonotoneDisjunction, attributes
from learners.games.rounds import Move
from proofs import Claim

CLAIM = Claim("c", bound=2, potential=lambda state: 2, invariants=[lambda state: True])
FINITE = Game(Elimination(attributes(3)), target="a1")
INFINITE = Game(MonotoneDisjunction(), target="a1", n=2)
KEYED = Game(adapt(Elimination(attributes(3)), key=frozenset), target="a1")
BOUND, INVARIANT = AtMost("mistakes", 2), Holds("c#0")
GRAPH, RANKED = ClosedGraph(up_to_renaming=False), Ranked(potential="c", invariants=())


@pytest.mark.parametrize(
    ("game", "statement", "evidence", "why"),
    [
        (INFINITE, BOUND, GRAPH, "finite part"),
        (INFINITE, BOUND, Unrolled(), "finite part"),
        (FINITE, BOUND, Unrolled(assumptions=()), "rests on the translation"),
        (FINITE, BOUND, ClosedGraph(up_to_renaming=True), "neither assumed nor proved"),
        (
            FINITE,
            INVARIANT,
            ClosedGraph(up_to_renaming=True, assumptions=("symmetric",)),
            "tells attributes apart",
        ),
        (KEYED, BOUND, GRAPH, "what the learner assumes"),
        (KEYED, INVARIANT, ClosedGraph(up_to_renaming=False, assumptions=("key",)), "a key may hide"),
        (FINITE, AtMost("mistakes", 1), RANKED, "the claim is another"),
        (
            FINITE,
            BOUND,
            Pruned(potentials=("c",), up_to_renaming=False, assumptions=("translation",)),
            "not been proved",
        ),
        (FINITE, INVARIANT, Inductive(invariants=()), "not among those"),
        (FINITE, BOUND, Inductive(invariants=("c#0",)), "another kind"),
    ],
)
def test_unfounded_statements_are_refused(game, statement, evidence, why):
    ledger = Ledger(game, [CLAIM])
    with pytest.raises(Unfounded, match=why):
        ledger.submit(statement, evidence)
    assert ledger.entries == ()


def test_a_verdict_needs_every_part_and_evidence_crosses_processes():
    ledger = Ledger(FINITE, [CLAIM])
    for entry, verdict in (((BOUND, RANKED), "open"), ((INVARIANT, GRAPH), "proved")):
        ledger.submit(*pickle.loads(pickle.dumps(entry)))
        assert ledger.verdict(CLAIM)[0] == verdict
    assert not [name for name in vars(ledger) if not name.startswith("_")]


def test_only_proved_potentials_that_cover_the_count_add_up():
    kinds = {"fp": "false-positives", "fn": "false-negatives", "fp again": "false-positives"}
    ledger = Ledger(
        FINITE, [Claim(name, bound=2, count=count, potential=lambda: 2) for name, count in kinds.items()]
    )

    def added(limit, *names):
        ledger.submit(AtMost("mistakes", limit), Added(potentials=names))

    for name in ("fp", "fp again"):
        ledger.submit(AtMost(kinds[name], 2), Ranked(potential=name, invariants=()))
    for names in (("fp", "fn"), ("fp", "fp again"), ("fp",), ()):
        with pytest.raises(Unfounded):
            added(4, *names)
    ledger.submit(AtMost("false-negatives", 2), Ranked(potential="fn", invariants=()))
    with pytest.raises(Unfounded):
        added(3, "fp", "fn")
    added(4, "fp", "fn")
    assert ledger.upper("mistakes") == 4


def test_a_run_outweighs_a_statement():
    script = Script(FINITE.target, tuple(Move(frozenset({a}), False) for a in ("a2", "a3")))
    ledger = Ledger(FINITE, [])
    ledger.submit(AtMost("mistakes", 1), Unrolled())
    ledger.replay(script)
    assert (ledger.upper("mistakes"), "exceeds the bound of 1" in ledger.why_untranslated) == (None, True)
    with pytest.raises(BrokenLearner, match="exceeds the bound of 1"):
        ledger.submit(AtMost("mistakes", 1), GRAPH)
