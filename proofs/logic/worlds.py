"""What a formula with binders means in one small universe. Translations and laws are tested against this."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import product
from typing import Any

from learners.subsets import all_subsets
from proofs.logic import expressions as logic
from proofs.logic.binders import Applied, Element, Sort, free_in, relation
from proofs.logic.expressions import Linear, Variable
from proofs.logic.valuation import Valuation

_DIGITS = 60  # of a logarithm that is not whole


def _ln(value: Fraction) -> Fraction:
    with localcontext(prec=_DIGITS):
        return Fraction(Decimal(value.numerator).ln() - Decimal(value.denominator).ln())


def _log2(value: Fraction) -> Fraction:
    estimate = value and _ln(abs(value)) / _ln(Fraction(2))
    return Fraction(round(estimate)) if Fraction(2) ** round(estimate) == abs(value) else estimate


MEANINGS: dict[str, Callable[..., Any]] = {
    "has": operator.contains,
    "same": operator.eq,
    "unsplit": bool,
    "whole": int,
    "plain": operator.itemgetter(0),
    "negated": operator.itemgetter(1),
    "inverse": lambda value: value and 1 / Fraction(value),
    "log2": _log2,
    "ln2": lambda: _ln(Fraction(2)),
    "power": lambda base, exponent: base and Fraction(base) ** math.floor(exponent),
}


class World(Valuation):
    """`choose` gives each unknown its value, and is asked about a function with attributes, sets and parts in its key.

    A quantifier over whole numbers tries those from -8 to 8.
    """

    def __init__(
        self, choose: Callable[[Variable], Any], attributes: Sequence[str] = (), bound: Any = None
    ) -> None:
        super().__init__(self._meaning if attributes else choose)
        self.attributes, self._choose = attributes, choose
        self._outer, self._element, self._member = bound or (None, None, None)

    def each(self, over: Sequence[Element]) -> Iterator["World"]:
        """This world with each choice of members for the elements."""
        if not over:
            yield self
        for member in self._members(over[0].sort) if over else ():
            yield from World(self._choose, self.attributes, (self, over[0], member)).each(over[1:])

    def _members(self, sort: Sort) -> Iterable[Any]:
        if sort in (Sort.WHOLE, Sort.ATTRIBUTE):
            return range(-8, 9) if sort is Sort.WHOLE else self.attributes
        sets = all_subsets(self.attributes)
        return sets if sort is Sort.SET else product(sets, repeat=2)

    def _meaning(self, variable: Variable) -> Any:
        if self._outer and self._element not in free_in(variable):
            return self._outer._of(variable)
        if type(variable.key) is Applied:
            return self.plain(variable.key)
        return self._choose(logic.variables(logic.renamed_variable(variable, self.plain(variable.key)))[0])

    def plain(self, node: Any) -> Any:
        """The value of a formula or an element, or a key with members for its elements."""
        match node:
            case Applied("exists" | "sum" as name, (element, body)):
                return (any if name == "exists" else sum)(each.plain(body) for each in self.each([element]))
            case Applied(name, operands):
                return MEANINGS[name](*map(self.plain, operands))
            case Element(key=Applied()):
                return self.plain(node.key)
            case Element() if self._outer:
                return self._member if node == self._element else self._outer.plain(node)
            case Element():
                return frozenset(a for a in self.attributes if self._choose(relation("has", node, a)))
            case tuple():
                return tuple(map(self.plain, node))
            case Linear():
                return self._sum(node)
        return self(node) if isinstance(node, logic.Proposition) else node
