"""Threshold learners with multiplicative updates, after Littlestone."""

from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from learners.algorithms.conservative import Conservative
from learners.protocol import Example

Weights: TypeAlias = dict[str, Fraction]


@dataclass(frozen=True)
class Winnow(Conservative):
    """Algorithm W: weights begin at 2, double on a false negative and halve on a false positive.

    At most 3k log n + 2 mistakes on a monotone disjunction of k attributes (Valiant 1997, Theorem 3.1).
    """

    attributes: tuple[str, ...]
    name = "winnow"
    symmetric = True

    def start(self) -> Weights:
        return {a: Fraction(2) for a in self.attributes}

    def predict(self, w: Weights, x: Example) -> bool:
        return sum(w[a] for a in x) > len(self.attributes)

    def after_mistake(self, w: Weights, x: Example, label: bool) -> Weights:
        return {a: (v * 2 if label else v / 2) if a in x else v for a, v in w.items()}


@dataclass(frozen=True)
class Winnow1(Conservative):
    """Winnow1: weights begin at 1, double on a false negative and become 0 on a false positive.

    At most 2r(floor(log n) + 1) mistakes on a monotone disjunction of r attributes (Blum 1992, section 4).
    """

    attributes: tuple[str, ...]
    name = "winnow1"
    symmetric = True

    def start(self) -> dict[str, int]:
        return dict.fromkeys(self.attributes, 1)

    def predict(self, w: dict[str, int], x: Example) -> bool:
        return sum(w[a] for a in x) > len(self.attributes)

    def after_mistake(self, w: dict[str, int], x: Example, label: bool) -> dict[str, int]:
        return {a: (v * 2 if label else 0) if a in x else v for a, v in w.items()}
