"""The perceptron."""

from dataclasses import dataclass
from typing import NamedTuple

from learners.algorithms.conservative import Conservative
from learners.protocol import Example


class Hyperplane(NamedTuple):
    w: dict[str, int]
    bias: int


@dataclass(frozen=True)
class Perceptron(Conservative):
    """The perceptron with a bias: a mistake adds or subtracts the example.

    By Novikoff's theorem, at most (n+1)(4k + (2t-1)²) mistakes on "at least t of k". A disjunction has t=1.
    """

    attributes: tuple[str, ...]
    name = "perceptron"
    symmetric = True

    def start(self) -> Hyperplane:
        return Hyperplane(dict.fromkeys(self.attributes, 0), 0)

    def predict(self, h: Hyperplane, x: Example) -> bool:
        return sum(h.w[a] for a in x) + h.bias > 0

    def after_mistake(self, h: Hyperplane, x: Example, label: bool) -> Hyperplane:
        sign = 1 if label else -1
        return Hyperplane({a: v + sign if a in x else v for a, v in h.w.items()}, h.bias + sign)
