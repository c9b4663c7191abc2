"""Steps that are the same for the formulas of one game and for those of every n."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")
_Guard = TypeVar("_Guard")


def reached(roots: Iterable[_Item], following: Callable[[_Item], Iterable[_Item]]) -> list[_Item]:
    """The roots and all that follows from them, each once. The order is depth first, from the last."""
    seen: dict[_Item, None] = {}
    pending = list(roots)
    while pending:
        if (item := pending.pop()) not in seen:
            seen[item] = None
            pending += following(item)
    return list(seen)


def first_that_holds(
    choose: Callable[[_Guard, _Item, _Item], _Item], options: Sequence[tuple[_Guard, _Item]]
) -> _Item:
    """The first value whose guard holds, given a choice between two. The last one needs no guard."""
    value = options[-1][1]
    for guard, option in reversed(options[:-1]):
        value = choose(guard, option, value)
    return value
