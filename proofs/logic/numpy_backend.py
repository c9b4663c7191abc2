"""Formulas evaluated on many values at once, exactly, in 64-bit integers."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from proofs.logic.expressions import ONE, Bool, Linear, Term, walk

_LARGEST = 2**62


class Inexact(Exception):
    """A value would overflow, or needs a finer denominator. Nothing is ever rounded instead."""


class Scaled(NamedTuple):
    """The numbers `values / denominator`, where no value is larger in size than `most`."""

    values: Any
    denominator: int
    most: int

    def over(self, denominator: int) -> Any:
        """The numerators for another denominator."""
        common = math.gcd(denominator, self.denominator)
        up, down = denominator // common, self.denominator // common
        if self.most * up >= _LARGEST or (down > 1 and np.any(self.values % down)):
            raise Inexact
        return (self.values // down if down > 1 else self.values) * up


class ArrayEvaluator:
    """`variables` gives an array of bools, or a Scaled, for each variable."""

    def __init__(self, variables: Mapping[Term, Any]) -> None:
        self._values = dict(variables)

    def __call__(self, root: Bool | Linear) -> Any:
        for term in walk(root, self._values.__contains__):
            self._values[term] = self._evaluate(term)
        return (
            self._linear(root)
            if isinstance(root, Linear)
            else root
            if isinstance(root, bool)
            else self._values[root]
        )

    def _linear(self, value: Linear) -> Scaled:
        parts = [(self._values[term], coefficient) for term, coefficient in value.parts.items()]
        denominator = math.lcm(
            value.constant.denominator, *(part.denominator * c.denominator for part, c in parts)
        )
        factors = [int(c * denominator) // part.denominator for part, c in parts]
        total: Any = int(value.constant * denominator)
        most = abs(total) + sum(
            abs(factor) * max(part.most, 1) for (part, _), factor in zip(parts, factors, strict=True)
        )
        if max(most, denominator) >= _LARGEST:
            raise Inexact
        for (part, _), factor in zip(parts, factors, strict=True):
            total = total + (part.values if factor == 1 else part.values * factor)
        return Scaled(total, denominator, most)

    def _evaluate(self, term: Term) -> Any:
        match term.op:
            case "not":
                return ~self._values[term.args]
            case "and":
                return np.logical_and.reduce([self._values[operand] for operand in term.args])
            case "le":
                return self._linear(term.args).values <= 0
            case "gate":
                guard, value = self._values[term.args[0]], self._linear(term.args[1])
                return value._replace(
                    values=guard.astype(np.int64) if term.args[1] == ONE else value.values * guard
                )
            case "floor":
                value = self._linear(term.args)
                return Scaled(value.values // value.denominator, 1, value.most // value.denominator + 1)
        left, right = map(self._linear, term.args)
        if left.most * right.most >= _LARGEST:
            raise Inexact
        return Scaled(
            left.values * right.values, left.denominator * right.denominator, left.most * right.most
        )
