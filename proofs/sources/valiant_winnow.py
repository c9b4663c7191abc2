"""Valiant 1997, section 3: Algorithm W with false labels."""

from functools import partial

from learners.algorithms.winnow import Weights, Winnow
from learners.concepts import MonotoneDisjunctions
from learners.formulas import DNF
from proofs.claims import Claim
from proofs.invariants import Invariant
from proofs.sources.conditions import learning


def weights_in_range(state: Weights, n: int) -> bool:
    return all(0 < w <= 2 * n for w in state.values())


def total_stays_large(state: Weights, n: int) -> bool:
    return 2 * sum(state.values()) > n


def relevant_weights_hold(state: Weights, after: Weights, target: DNF) -> bool:
    return all(after[a] >= state[a] for a in target.attributes)


def true_label(label: bool, truth: bool) -> bool:
    return label == truth


IN_RANGE = Invariant(
    "every weight is above 0 and at most 2n",
    weights_in_range,
    explain=lambda state: f"the weights run from {min(state.values())} to {max(state.values())}",
    symmetric=True,
)
TOTAL = Invariant(
    "the total weight is above n/2",
    total_stays_large,
    explain=lambda state: f"the total is {sum(state.values())}",
    symmetric=True,
)
RELEVANT_HOLD = Invariant(
    "only a false label lowers a relevant weight", relevant_weights_hold, when=true_label, symmetric=True
)

theorem = partial(
    Claim,
    source="Valiant 1997, Theorem 3.1",
    learner=Winnow,
    applies=learning(MonotoneDisjunctions, false_labels=True),
)

# The theorem counts a false negative label once for each relevant attribute in it: at most k times.
CLAIMS = [
    theorem("valiant-3.1", bound="3*k*log2(n) + 3*k*fnl + 2*fpl + 2"),
    theorem("valiant-3.1-fp", bound="2*(k*log2(n) + k*fnl + fpl + 1)", count="false-positives"),
    theorem("valiant-3.1-fn", bound="k*log2(n) + k*fnl", count="false-negatives"),
    theorem(
        "valiant-3.1-weights",
        source="Valiant 1997, proof of Theorem 3.1",
        statement="weights stay in range; relevant ones do not fall",
        invariants=[IN_RANGE, TOTAL, RELEVANT_HOLD],
    ),
]
