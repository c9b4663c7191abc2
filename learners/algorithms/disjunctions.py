"""Learners for monotone disjunctions that keep a set of attributes (Blum 1992, section 3)."""

from dataclasses import dataclass

from learners.algorithms.conservative import Conservative
from learners.formulas.syntax import Has, Or, joined
from learners.protocol import Example


class AnyOf:
    """A learner whose state is a set of attributes, and which predicts their disjunction."""

    symmetric = True

    def predict(self, h: frozenset[str], x: Example) -> bool:
        return any(a in h for a in x)

    def describe(self, h: frozenset[str]) -> str:
        return str(joined(Or, map(Has, h)))


@dataclass(frozen=True)
class Elimination(AnyOf):
    """The standard-model learner: begin with every attribute, and drop those of each negative example.

    At most n mistakes on a monotone disjunction (Blum 1992, section 3).
    """

    attributes: tuple[str, ...]
    name = "elimination"

    def start(self) -> frozenset[str]:
        return frozenset(self.attributes)

    def update(self, h: frozenset[str], x: Example, label: bool) -> frozenset[str]:
        return h if label else h - x


@dataclass(frozen=True)
class MonotoneDisjunction(AnyOf, Conservative):
    """LEARN-MONOTONE-DISJUNCTION: a false negative adds its attributes, a false positive removes them.

    At most rn mistakes on a monotone disjunction of r attributes (Blum 1992, section 3).
    """

    name = "monotone-disjunction"
    universe = "infinite"

    def start(self) -> frozenset[str]:
        return frozenset()

    def after_mistake(self, h: frozenset[str], x: Example, label: bool) -> frozenset[str]:
        return h | x if label else h - x
