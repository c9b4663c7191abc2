"""What a formula means in one small universe. The translation and the laws are tested against this."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import product
from typing import Any

from learners.subsets import all_subsets
from proofs.every_n.logic.terms import Node, Number, Sort, Term

_DIGITS = 60  # of a logarithm that is not whole


def _ln(value: Fraction) -> Fraction:
    with localcontext(prec=_DIGITS):
        return Fraction(Decimal(value.numerator).ln() - Decimal(value.denominator).ln())


def _log2(value: Fraction) -> Fraction:
    if not value:
        return Fraction(0)
    estimate = _ln(abs(value)) / _ln(Fraction(2))
    return Fraction(round(estimate)) if Fraction(2) ** round(estimate) == abs(value) else estimate


_BUILT_IN: dict[str, Callable[..., Any]] = {
    "has": lambda attributes, attribute: attribute in attributes,
    "plain": lambda part: part[0],
    "negated": lambda part: part[1],
    "ln2": lambda: _ln(Fraction(2)),
}
_OPERATORS: dict[str, Callable[..., Any]] = {
    "not": lambda condition: not condition,
    "same": lambda one, other: one == other,
    "at most 0": lambda gap: gap <= 0,
    "is 0": lambda gap: gap == 0,
    "unsplit": bool,
    "indicator": int,
    "floor": math.floor,
    "inverse": lambda value: value and 1 / value,
    "log2": _log2,
    "power": lambda base, exponent: base and base ** math.floor(exponent),
}


class Universe:
    """`symbols` has a function for each unknown. A quantifier over whole numbers tries those from -8 to 8."""

    def __init__(self, attributes: Sequence[str], symbols: Mapping[str, Callable[..., Any]]) -> None:
        self._attributes, self._symbols = attributes, {**symbols, **_BUILT_IN}
        self._known: dict[object, Any] = {}

    def members(self, sort: Sort) -> Iterable[Any]:
        if sort is Sort.WHOLE:
            return range(-8, 9)
        if sort is Sort.PART:
            return product(all_subsets(self._attributes), repeat=2)
        return self._attributes if sort is Sort.ATTRIBUTE else all_subsets(self._attributes)

    def value(self, node: Node, variables: Mapping[Term, Any] = {}) -> Any:
        if isinstance(node, Number):
            return sum((self._product(m, variables) * c for m, c in node.parts.items()), Fraction(0))
        if node.operator == "variable":
            return variables[node]
        if node.operator == "and":
            return all(
                self.value(each, variables) for each in sorted(node.terms, key=lambda each: each.height)
            )
        if node.operator in ("exists", "sum"):
            key = node, *(variables[each] for each in node.free)
            if key not in self._known:
                over, body = node.first, node.operands[1]
                values = (self.value(body, {**variables, over: each}) for each in self.members(over.sort))
                self._known[key] = any(values) if node.operator == "exists" else sum(values)
            return self._known[key]
        function = self._symbols[node.name] if node.operator == "symbol" else _OPERATORS[node.operator]
        return function(*(self.value(each, variables) for each in node.operands))

    def _product(self, monomial: Sequence[Term], variables: Mapping[Term, Any]) -> Any:
        result = 1
        for atom in sorted(monomial, key=lambda each: each.height):
            result = result and result * self.value(atom, variables)
        return result
