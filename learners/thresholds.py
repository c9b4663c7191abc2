"""Theorem 5.1 of Valiant 1997: a decision list as a linear inequality with small integer weights."""

from collections.abc import Sequence
from typing import NamedTuple


class Inequality(NamedTuple):
    """`constant` plus the weights of the conditions that hold is at least 0."""

    weights: tuple[int, ...]
    constant: int

    def holds(self, conditions: Sequence[bool]) -> bool:
        return self.constant + sum(w for w, on in zip(self.weights, conditions, strict=True) if on) >= 0

    @property
    def weight(self) -> int:
        return abs(self.constant) + sum(map(abs, self.weights))


def inequality_for(leaves: Sequence[bool]) -> Inequality:
    """For the list that answers `leaves[i]` at the first condition that holds, and false if none does."""
    weights: list[int] = []
    lowest = highest = constant = -1
    for leaf in reversed(leaves):
        if leaf:
            weights.append(-lowest)
            highest -= lowest
        else:
            weights.append(-(highest + 1))
            lowest -= highest + 1
    return Inequality(tuple(reversed(weights)), constant)


def most_weight(m: int, d: int) -> int:
    """The floor of (2m/d)^d."""
    return int((2 * m) ** d // d**d)
