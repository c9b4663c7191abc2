"""Multiplying out, so that the squares before and after an update cancel."""

import math
from collections.abc import Iterator
from fractions import Fraction

from proofs.logic import expressions as logic
from proofs.logic.expressions import Linear, Product, Quantity, single


def multiplied_out(value: Linear) -> Linear:
    """The same number, with single terms as the factors of each product."""
    if not any(isinstance(term, Product) for term in value.parts):
        return value
    return value.with_terms(_of)


def _of(term: Quantity) -> Linear:
    if not isinstance(term, Product):
        return single(term)
    left, right = multiplied_out(term.left), multiplied_out(term.right)
    pairs = (
        logic.product(*map(single, logic.in_creation_order((one, other)))).times(a * b)
        for one, a in left.parts.items()
        for other, b in right.parts.items()
    )
    return logic.total([left.times(right.constant), Linear(0, right.parts).times(left.constant), *pairs])


def root_of(term: Quantity) -> Quantity | None:
    """Of a term of a number that is multiplied out: what it is the square of, if anything."""
    return next(iter(term.left.parts)) if isinstance(term, Product) and term.left == term.right else None


def tangent(root: Quantity, near: int | Fraction) -> Linear:
    """Never positive: (v - t)² is not negative, and for whole numbers nor is (v - t)(v - t - 1)."""
    low = math.floor(near) if root.integer else near
    factors = (single(root) - Linear(t) for t in (low, low + root.integer))
    return -multiplied_out(logic.product(*factors))


def vertices(value: Linear) -> Iterator[tuple[Quantity, Fraction]]:
    """For each variable whose square is in a number that is multiplied out, where that parabola turns."""
    for term, coefficient in value.parts.items():
        if (root := root_of(term)) is not None:
            yield root, Fraction(-value.parts.get(root, 0)) / (2 * coefficient)
