"""Winnow for thresholds, where a relevant attribute can be on in a negative example."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from learners.algorithms.conservative import Conservative
from learners.algorithms.tunable_winnow import Multiplicative
from learners.algorithms.winnow import Weights
from learners.errors import InvalidInput, whole_number
from learners.protocol import Example


class Winnow2(Multiplicative):
    """Winnow2, for "at least t of k": small steps up and down, by alpha = 1 + 1/(2t).

    Weights begin at 1, and it predicts positive when their sum is above n. It makes O(t² + k log_alpha n) mistakes.
    """

    name = "winnow2"
    learns = "threshold"

    def __init__(self, attributes: tuple[str, ...], t: int) -> None:
        self.t = whole_number("t", t, least=1)
        alpha = 1 + Fraction(1, 2 * t)
        super().__init__(attributes, Fraction(1), Fraction(len(attributes)), alpha, 1 / alpha)


class Balance(NamedTuple):
    w: Weights
    bias: Fraction


@dataclass(frozen=True)
class BalancedWinnow(Conservative):
    """Balanced Winnow: an attribute votes w for and 1/w against, so it can count either way.

    A bias is always on. A mistake multiplies or divides the example's weights by alpha.
    """

    attributes: tuple[str, ...]
    alpha: Fraction = Fraction(11, 10)
    name = "balanced-winnow"
    learns = "threshold"
    symmetric = True

    def __post_init__(self) -> None:
        if not isinstance(self.alpha, int | Fraction) or self.alpha <= 1:
            raise InvalidInput(f"alpha must be a fraction above 1, such as 11/10, not {self.alpha!r}.")

    def start(self) -> Balance:
        return Balance(dict.fromkeys(self.attributes, Fraction(1)), Fraction(1))

    def predict(self, h: Balance, x: Example) -> bool:
        return sum(h.w[a] - 1 / h.w[a] for a in x) + h.bias - 1 / h.bias > 0

    def after_mistake(self, h: Balance, x: Example, label: bool) -> Balance:
        step = Fraction(self.alpha) ** (1 if label else -1)
        return Balance({a: v * step if a in x else v for a, v in h.w.items()}, h.bias * step)
