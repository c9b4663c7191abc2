"""What a potential asks of each step of a game. `potentials.py` and `multiplicative.py` say why that bounds the count."""

from typing import Any, Literal, NamedTuple

from proofs.logic.expressions import ONE, Linear
from proofs.multiplicative import Multiplicative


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
