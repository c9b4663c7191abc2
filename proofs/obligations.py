"""What a proof in one game and a proof for every n have in common: which obligations there are, and in what order.

An invariant that holds at the start, and is kept by every step from wherever all the kept ones hold, holds in every
reachable position. `potentials.py` and `multiplicative.py` say why the obligations of a potential bound the count.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

from proofs.invariants import Invariant
from proofs.logic.expressions import ONE, Linear
from proofs.multiplicative import Multiplicative


class Obligation(Protocol):
    name: str

    @property
    def proved(self) -> bool: ...

    @property
    def problems(self) -> list[str]:
        """The SMT-LIB problems that were refuted to prove it."""


Decided = TypeVar("Decided", bound=Obligation)


def file_stem(obligation: Obligation, place: int) -> str:
    name = re.sub(r"[^a-z0-9.]+", "-", obligation.name.lower().replace("φ", "potential")).strip("-")
    return f"{place:02}-{name[:80]}"


def largest_inductive(
    invariants: Sequence[Invariant],
    at_the_start: Callable[[str, Invariant], bool],
    kept: Callable[[str, Invariant, Sequence[Invariant]], Decided],
    report: Callable[[Decided], None],
) -> list[Invariant]:
    """Houdini. `kept` decides whether each step keeps an invariant, given the others. Both are told the obligation's name."""
    trying = [each for each in invariants if at_the_start(f"at the start: {each.name}", each)]
    while True:
        obligations = {each: kept(f"kept by each round: {each.name}", each, trying) for each in trying}
        failed = [obligation for obligation in obligations.values() if not obligation.proved]
        for obligation in failed or obligations.values():
            report(obligation)
        if not failed:
            return trying
        trying = [each for each in trying if obligations[each].proved]


class Reading(NamedTuple):
    """A function of a potential, in the position before a step or after it. At a start the two are the same."""

    function: Any
    when: Literal["before", "after"] = "before"


class Drop(NamedTuple):
    """In each of these steps, `low` is at most `high` times the factor, less the amount."""

    what: str
    counted: bool | None  # the steps that count, or the others, or with None all
    low: Reading
    high: Reading
    factor: Linear = ONE
    amount: int = 0


def drops(function: Any, factor: Linear = ONE) -> list[Drop]:
    """What a potential asks of the steps. A multiplicative one has its `factor`."""
    if not isinstance(function, Multiplicative):
        phi = _across(function)
        return [
            Drop("no other round raises Φ", False, *phi),
            Drop("each counted round lowers Φ by at least 1", True, *phi, amount=1),
        ]
    total, floor = _across(function.total), _across(function.floor)
    named = "the factor" if factor.parts else factor.constant
    return [
        Drop(f"each counted round leaves at most {named} of the total", True, *total, factor),
        Drop("no other round raises the total", False, *total),
        Drop("no round lowers the floor", None, floor[1], floor[0]),
        Drop("after a counted round the total is at least the floor", True, floor[0], total[0]),
    ]


def _across(function: Any) -> tuple[Reading, Reading]:
    return Reading(function, "after"), Reading(function)
