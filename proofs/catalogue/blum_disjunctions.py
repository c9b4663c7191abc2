"""Blum 1992, section 3: monotone disjunctions in the standard and the infinite space."""

from functools import partial

from learners.algorithms.disjunctions import Elimination, MonotoneDisjunction
from learners.concepts.normal_forms import MonotoneDisjunctions
from learners.formulas.syntax import DNF, example_text
from proofs.catalogue.conditions import false_negative, learning, symmetric_invariant
from proofs.claims import Claim

Hypothesis = frozenset[str]


def has_relevant(state: Hypothesis, target: DNF) -> bool:
    return target.attributes <= state


def keeps_relevant(state: Hypothesis, after: Hypothesis, target: DNF) -> bool:
    return target.attributes & state <= after


def gains_relevant(state: Hypothesis, after: Hypothesis, target: DNF) -> bool:
    return bool(target.attributes & (after - state))


def irrelevant_held(state: Hypothesis, target: DNF) -> int:
    return len(state - target.attributes)


def relevant_missing(state: Hypothesis, target: DNF) -> int:
    return len(target.attributes - state)


def false_positives_left(state: Hypothesis, target: DNF, n: int) -> int:
    return irrelevant_held(state, target) + (n - 1) * relevant_missing(state, target)


def mistakes_left(state: Hypothesis, target: DNF, n: int) -> int:
    return false_positives_left(state, target, n) + relevant_missing(state, target)


HAS_RELEVANT = symmetric_invariant(
    "h holds every relevant attribute",
    has_relevant,
    explain=lambda state, target: f"h lacks {example_text(target.attributes - state)}",
)
KEEPS_RELEVANT = symmetric_invariant(
    "a relevant attribute in h stays there",
    keeps_relevant,
    explain=lambda state, after, target: f"h lost {example_text(target.attributes & (state - after))}",
)


GAINS_RELEVANT = symmetric_invariant(
    "a false negative adds a relevant attribute", gains_relevant, when=false_negative
)

section = partial(Claim, source="Blum 1992, §3", applies=learning(MonotoneDisjunctions))
standard = partial(
    section, learner=Elimination, holds_in=["elimination n=6", "prove elimination n=any k=any"]
)
infinite = partial(
    section,
    learner=MonotoneDisjunction,
    holds_in=["monotone-disjunction n=4 r=3", "prove monotone-disjunction n=any r=any"],
)

CLAIMS = [
    standard("blum-elimination", bound="n", potential=irrelevant_held),
    standard("blum-elimination-relevant", invariants=[HAS_RELEVANT]),
    infinite("blum-disjunction", bound="r*n", potential=mistakes_left),
    infinite("blum-disjunction-fn", bound="r", potential=relevant_missing, count="false-negatives"),
    infinite(
        "blum-disjunction-fp", bound="r*(n - 1)", potential=false_positives_left, count="false-positives"
    ),
    infinite("blum-disjunction-relevant", invariants=[KEEPS_RELEVANT, GAINS_RELEVANT]),
]
