"""The values of formulas, given those of their variables."""

import math
from collections.abc import Callable
from typing import Any

from proofs.logic.expressions import Linear, Rational, Term, walk


class Valuation:
    """`assign` gives each variable its value, the first time that it is needed.

    It shares no simplification with `terms.py`, and builds no term, so it is quicker than a Substitution.
    """

    def __init__(self, assign: Callable[[Term], bool | Rational]) -> None:
        self._assign = assign
        self._values: dict[Term, Any] = {}

    def __call__(self, root: Any) -> Any:
        """A bool for a Bool, and a constant Linear for a Linear."""
        if isinstance(root, bool):
            return root
        try:
            return self.of(root) if isinstance(root, Term) else Linear(self._sum(root))
        except RecursionError:
            for term in walk(root, self._values.__contains__):
                self.of(term)
            return self(root)

    def of(self, term: Term) -> Any:
        value = self._values.get(term)
        if value is None:
            value = self._values[term] = self._evaluate(term)
        return value

    def _sum(self, value: Linear) -> Rational:
        total = value.constant
        for term, coefficient in value.parts.items():
            if part := self.of(term):
                total += part if coefficient == 1 else part * coefficient
        return total

    def _evaluate(self, term: Term) -> bool | Rational:
        match term.op:
            case "gate":
                return self._sum(term.args[1]) if self.of(term.args[0]) else 0
            case "not":
                return not self.of(term.args)
            case "and":
                return all(map(self.of, term.args))
            case "le":
                return self._sum(term.args) <= 0
            case "floor":
                return math.floor(self._sum(term.args))
            case "product":
                return self._sum(term.args[0]) * self._sum(term.args[1])
        return self._assign(term)
