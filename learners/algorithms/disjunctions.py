"""Learners for monotone disjunctions that keep a set of attributes (Blum 1992, section 3)."""

from dataclasses import dataclass

from learners.formulas.syntax import Has, Or, joined
from learners.protocol import Example


@dataclass(frozen=True)
class Elimination:
    """The standard-model learner: begin with every attribute, and drop those of each negative example.

    At most n mistakes on a monotone disjunction (Blum 1992, section 3).
    """

    attributes: tuple[str, ...]
    name = "elimination"
    symmetric = True

    def start(self) -> frozenset[str]:
        return frozenset(self.attributes)

    def predict(self, h: frozenset[str], x: Example) -> bool:
        return any(a in h for a in x)

    def update(self, h: frozenset[str], x: Example, label: bool) -> frozenset[str]:
        return h if label else h - x

    def describe(self, h: frozenset[str]) -> str:
        return str(joined(Or, map(Has, h)))


@dataclass(frozen=True)
class MonotoneDisjunction:
    """LEARN-MONOTONE-DISJUNCTION: a false negative adds its attributes, a false positive removes them.

    At most rn mistakes on a monotone disjunction of r attributes (Blum 1992, section 3).
    """

    name = "monotone-disjunction"
    symmetric = True
    universe = "infinite"

    def start(self) -> frozenset[str]:
        return frozenset()

    def predict(self, h: frozenset[str], x: Example) -> bool:
        return any(a in h for a in x)

    def update(self, h: frozenset[str], x: Example, label: bool) -> frozenset[str]:
        if self.predict(h, x) == label:
            return h
        return h | x if label else h - x

    describe = Elimination.describe
