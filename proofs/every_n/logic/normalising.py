"""The pass that puts the translator's formulas into the normal form of `terms.py`. It keeps each one's value."""

from collections.abc import Callable
from functools import cache
from typing import Any

from proofs.every_n.logic import functions, terms
from proofs.every_n.logic.lemmas import Summand
from proofs.every_n.logic.terms import Number, Term
from proofs.logic import expressions as logic
from proofs.logic.binders import Applied, Element, Sort
from proofs.logic.expressions import (
    Conjunction,
    Flag,
    Floor,
    Gate,
    Linear,
    Negation,
    NonPositive,
    Product,
    Stairs,
)

_OPERATORS: dict[str, Callable[..., Any]] = {
    "has": terms.has,
    "same": terms.same,
    "unsplit": terms.unsplit,
    "whole": terms.number,
    "plain": lambda part: terms.halves(part)[0],
    "negated": lambda part: terms.halves(part)[1],
    "exists": lambda element, body: terms.exists([element], body),
    "sum": terms.total,
    "inverse": functions.inverse,
    "log2": functions.log2,
    "ln2": lambda: terms.number(functions.LN_2),
    "power": functions.power,
}


class Normaliser:
    """Call it on a truth value for a Term, or on a number for a Number. It keeps the `summands` of the sums that it meets."""

    def __init__(self) -> None:
        self.summands: dict[Summand, None] = {}
        self._of = cache(self._normalised)

    def __call__(self, node: Any) -> Any:
        return (terms.TRUE if node else terms.FALSE) if isinstance(node, bool) else self._of(node)

    def _normalised(self, node: Any) -> Term | Number:
        match node:
            case Linear():
                return terms.added(
                    [terms.number(node.constant), *(terms.number(self(t)) * c for t, c in node.parts.items())]
                )
            case Negation():
                return terms.negate(self(node.operand))
            case Conjunction():
                return terms.conjoin(*(self._conjunct(each, node) for each in logic.conjuncts(node)))
            case NonPositive():
                return terms.at_most(self(node.value), 0)
            case Gate():
                return terms.indicator(self(node.guard)) * terms.number(self(node.value))
            case Floor():
                return functions.floor(self(node.value))
            case Product():
                return self(node.left) * self(node.right)  # type: ignore[no-any-return]
            case Stairs():
                return self(logic.spelled_out(node.function, node.value))  # type: ignore[no-any-return]
        if type(node.key) is not Applied:
            return _unknown(node, self)
        operands = tuple(map(self, node.key.operands))
        if node.key.operator == "sum":
            self.summands[operands] = None
        return _OPERATORS[node.key.operator](*operands)  # type: ignore[no-any-return]

    def _conjunct(self, operand: Any, whole: Conjunction) -> Term:
        """Two opposite inequalities are one equation."""
        if isinstance(operand, NonPositive) and logic.at_most(-operand.value) in whole.operands:
            return terms.equals(self(operand.value), 0)
        return self(operand)  # type: ignore[no-any-return]


def _unknown(node: Any, normal: Normaliser) -> Term:
    """A bound element is a variable. Anything else is a function of the elements in its key."""
    elements: list[Term] = []

    def spelled(key: object) -> str:
        if type(key) is Element:
            elements.append(normal(key))
            return "_"
        return f"({' '.join(map(spelled, key))})" if type(key) is tuple else repr(key)

    if isinstance(node, Element):
        return (
            terms.variable(node.sort, f"e{node.key}")
            if type(node.key) is str
            else terms.symbol(repr(node.key), node.sort)
        )
    sort = Sort.TRUTH if isinstance(node, Flag) else Sort.WHOLE if node.integer else Sort.REAL
    return terms.symbol(spelled(node.key), sort, *elements)
