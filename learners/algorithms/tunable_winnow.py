"""Threshold learners with tunable updates."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from learners.algorithms.combinators import Expansion
from learners.algorithms.conservative import Conservative
from learners.concepts.decision_lists import most_weight
from learners.concepts.normal_forms import KDNFs
from learners.errors import InvalidInput, whole_number
from learners.formulas.syntax import Term


@dataclass(frozen=True)
class Multiplicative(Conservative):
    """The Winnow family: a mistake multiplies the example's weights by `promotion` or `demotion`."""

    attributes: tuple[Any, ...]
    initial: Fraction
    threshold: Fraction
    promotion: Fraction
    demotion: Fraction
    symmetric = True

    def start(self) -> dict[object, Fraction]:
        return dict.fromkeys(self.attributes, self.initial)

    def predict(self, w: dict[object, Fraction], x: frozenset[object]) -> bool:
        return sum(w[a] for a in x) > self.threshold

    def after_mistake(
        self, w: dict[object, Fraction], x: frozenset[object], label: bool
    ) -> dict[object, Fraction]:
        return {
            a: (v * self.promotion if label else v * self.demotion) if a in x else v for a, v in w.items()
        }


class GeneralWinnow1(Multiplicative):
    """Littlestone's Winnow1 with any multiplier alpha and threshold theta (by default n/2, or 1 if that is more).

    At most alpha k (log_alpha theta + 1) + n/theta mistakes on a monotone disjunction (Littlestone 1988).
    """

    name = "general-winnow1"

    def __init__(
        self, attributes: tuple[str, ...], alpha: Fraction = Fraction(2), theta: Fraction | None = None
    ) -> None:
        self.alpha, self.theta = (
            Fraction(alpha),
            Fraction(max(len(attributes), 2), 2) if theta is None else Fraction(theta),
        )
        if self.alpha <= 1 or self.theta * self.alpha < 1:
            raise InvalidInput("Winnow1 needs alpha above 1 and theta at least 1/alpha.")
        super().__init__(attributes, Fraction(1), self.theta, self.alpha, Fraction(0))


class QWinnow(Multiplicative):
    """Algorithm W with promotions by 1 + 1/q. For conjunctions, use `dual inner=q-winnow`.

    Valiant 1997, section 3, says how this trades off the two kinds of false label, and gives no bound.
    """

    name = "q-winnow"

    def __init__(self, attributes: tuple[str, ...], q: Fraction = Fraction(2)) -> None:
        if q <= 0:
            raise InvalidInput("q must be above 0.")
        self.q = Fraction(q)
        super().__init__(attributes, Fraction(2), Fraction(len(attributes)), 1 + 1 / self.q, Fraction(1, 2))


@dataclass(frozen=True)
class ListWinnow(Expansion):
    """Winnow on the literals, with steps fine enough for a decision list of k rules, at most d of them positive.

    Theorem 5.1 of Valiant 1997 writes such a list as an inequality of weight at most W, so its margin
    is at least 1/W. The multiplier is 1 + 1/(2W).
    """

    attributes: tuple[str, ...]
    k: int
    d: int | None = None
    name = "list-winnow"
    learns = "decision-list"

    @cached_property
    def weight(self) -> int:
        rules = max(whole_number("k", self.k, most=100), 1)
        degree = rules if self.d is None else min(whole_number("d", self.d, least=1), rules)
        return max(most_weight(m, d) for m in range(1, rules + 1) for d in range(1, min(m, degree) + 1))

    @cached_property
    def features(self) -> tuple[Term, ...]:  # type: ignore[override]
        return Term(frozenset()), *KDNFs(1).all_parts(self.attributes)

    @cached_property
    def wrapped(self) -> Multiplicative:
        alpha = 1 + Fraction(1, 2 * self.weight)
        return Multiplicative(self.features, Fraction(1), Fraction(len(self.features)), alpha, 1 / alpha)
