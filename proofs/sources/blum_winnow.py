"""Blum 1992, section 4: Winnow1 and its conversions to the infinite space."""

from functools import partial

from learners.algorithms.winnow import Winnow1
from learners.concepts import MonotoneDisjunctions
from learners.formulas import DNF
from proofs.claims import Claim
from proofs.invariants import Invariant
from proofs.sources.conditions import learning


def relevant_weights_survive(state: dict[str, int], target: DNF) -> bool:
    return all(state[a] >= 1 for a in target.attributes)


def weights_in_range(state: dict[str, int], n: int) -> bool:
    return all(0 <= w <= 2 * n for w in state.values())


RELEVANT_SURVIVE = Invariant("no relevant weight is zeroed", relevant_weights_survive, symmetric=True)
IN_RANGE = Invariant("every weight is between 0 and 2n", weights_in_range, symmetric=True)

winnow1 = partial(Claim, learner=Winnow1, applies=learning(MonotoneDisjunctions))

CLAIMS = [
    winnow1("blum-winnow1", source="Blum 1992, §4", kind="erratum", bound="r*log2(n)"),
    winnow1("winnow1-corrected", source="ours", bound="2*r*(floor(log2(n)) + 1)"),
    winnow1("winnow1-weights", source="ours", invariants=[RELEVANT_SURVIVE, IN_RANGE]),
]
