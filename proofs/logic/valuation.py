"""This module evaluates formulas, given the values of their variables."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, assert_never

from proofs.logic.binders import Applied
from proofs.logic.expressions import (
    Bool,
    Conjunction,
    Expr,
    Flag,
    Floor,
    Gate,
    Linear,
    Negation,
    NonPositive,
    Product,
    Rational,
    Stairs,
    Unknown,
    Variable,
    walk,
)


class Valuation:
    """A Valuation is called on a formula, and returns its value where each variable has the one that `assign` gives.

    It shares no simplification with `expressions.py`, and builds no node, so it is quicker than a Substitution.
    """

    is_approximate = False  # whether it has given a fraction in place of an irrational number

    def __init__(self, assign: Callable[[Variable], Rational]) -> None:
        self._assign = assign
        self._values: dict[Expr, Rational] = {}

    def __call__(self, root: Bool | Linear) -> Any:
        """Return True or False for a boolean formula, and a constant Linear for a number."""
        if isinstance(root, bool):
            return root
        try:
            return Linear(self._sum(root)) if isinstance(root, Linear) else bool(self.of(root))
        except RecursionError:  # the formula is deep, so its nodes are evaluated from the bottom up
            for node in walk(root, self._values.__contains__):
                self.of(node)
            return self(root)

    def of(self, node: Expr) -> Rational:
        """Return the value of one node, which is worked out only once."""
        value = self._values.get(node)
        if value is None:
            value = self._values[node] = self._evaluate(node)
        return value

    def _sum(self, value: Linear) -> Rational:
        total = value.constant
        for term, coefficient in value.parts.items():
            if part := self.of(term):
                addend = part if coefficient == 1 else part * coefficient
                total = total + addend if total else addend  # even adding 0 to a Fraction is slow
        return total

    def _evaluate(self, node: Expr) -> Rational:
        match node:
            case Gate():
                return self._sum(node.value) if self.of(node.guard) else 0
            case Unknown(Applied("inverse", (divisor,))):
                return (value := self._sum(divisor)) and 1 / Fraction(value)
            case Flag() | Unknown():
                return self._assign(node)
            case Negation():
                return not self.of(node.operand)
            case Conjunction():
                return all(map(self.of, node.operands))
            case NonPositive():
                return self._sum(node.value) <= 0
            case Floor():
                return math.floor(self._sum(node.value))
            case Product():
                return self._sum(node.left) * self._sum(node.right)
            case Stairs():
                return node.function(self._sum(node.value))
        assert_never(node)
