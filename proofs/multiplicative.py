"""A multiplicative potential shrinks by a factor at each mistake, as the total weight of Weighted Majority does.

Let each counted round leave at most a fraction ρ < 1 of a total T, and no round raise it. Let a floor F begin above 0,
never fall, and be at most T after each counted round. After m of those F₀ ≤ F ≤ T ≤ ρ^m T₀, so no run reaches an m with
ρ^m T₀ < F₀. The same holds from every position of a run, so the largest m with ρ^m T ≥ F is a potential like any other.
"""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction

from learners.errors import InvalidInput, excerpt
from learners.origins import signature
from proofs.invariants import call, parameter_names

_CHANGING = frozenset({"state", "target", "fpl_left", "fnl_left", "noise_left", "shifts_left"})
_MOST_BITS = 20_000


@dataclass(frozen=True, eq=False)
class Multiplicative:
    """A Multiplicative is a claim's `potential=` for a total that each mistake shrinks by a fixed fraction, and
    that has a floor.

    Args:
        total, floor: functions of the position, as a potential is. The floor may rise, and must not fall.
        factor: the most that a counted round leaves of the total. A number, or a function of the game's parameters.
    """

    total: Callable[..., int | Fraction]
    floor: Callable[..., int | Fraction]
    factor: Fraction | float | Callable[..., Fraction]

    def __post_init__(self) -> None:
        if not (callable(self.total) and callable(self.floor)):
            raise InvalidInput(
                "a multiplicative potential is two functions and a factor: Multiplicative(total, floor, Fraction(3, 4))."
            )
        if not callable(self.factor):
            self.factor_in({})
        elif changing := _CHANGING.intersection(signature(self.factor).parameters):
            raise InvalidInput(
                f"the factor of a multiplicative potential is fixed, so it cannot take `{min(changing)}`. "
                "Give it only the game's parameters."
            )
        object.__setattr__(self, "__signature__", self._signature())

    def factor_in(self, values: Mapping[str, object]) -> Fraction:
        """Return the factor for a game's parameters, and raise InvalidInput unless it lies between 0 and 1."""
        factor = call(self.factor, values, "the factor") if callable(self.factor) else self.factor
        if not isinstance(factor, Fraction | float) or not 0 < factor < 1:
            raise InvalidInput(
                f"the factor of a multiplicative potential lies between 0 and 1, such as Fraction(3, 4), not {excerpt(repr(factor))}."
            )
        return Fraction(str(factor))

    def _signature(self) -> inspect.Signature:
        """Return a signature that has every parameter of the total, the floor and the factor."""
        parts = [part for part in (self.total, self.floor, self.factor) if callable(part)]
        required = {name for part in parts for name in parameter_names(part)}
        names = dict.fromkeys(name for part in parts for name in signature(part).parameters)
        keyword = inspect.Parameter.KEYWORD_ONLY
        return inspect.Signature(
            [
                inspect.Parameter(
                    name, keyword, default=inspect.Parameter.empty if name in required else None
                )
                for name in names
            ]
        )

    def __call__(self, **values: object) -> int:
        """Return how many more rounds can count before the total would fall below the floor."""
        return rounds_left(self._ratio(values), self.factor_in(values))

    def unrounded(self) -> Callable[..., float]:
        """Return this potential as a function whose value is not rounded down, which guides a search better."""

        def rounds(**values: object) -> float:
            return _logarithm(self._ratio(values), 1 / self.factor_in(values))

        rounds.__signature__ = self._signature()  # type: ignore[attr-defined]
        return rounds

    def _ratio(self, values: Mapping[str, object]) -> Fraction:
        """Return the total divided by the floor in a position, or 1 if that is less."""
        total, floor = (Fraction(call(part, values, "the potential")) for part in (self.total, self.floor))
        return max(total / floor, Fraction(1)) if floor > 0 else Fraction(1)


def rounds_left(ratio: Fraction, factor: Fraction) -> int:
    """Return the largest m with ratio · factor^m ≥ 1, or 0 if there is none. Floats only guess where to look."""

    def is_allowed(rounds: int) -> bool:
        return ratio * power_or_above(factor, rounds) >= 1

    guess = max(math.floor(_logarithm(ratio, 1 / factor)), 0)
    most, step = guess if is_allowed(guess) else 0, 1
    while step:  # which ends only when a step of 1 is too far
        if is_allowed(most + step):
            most, step = most + step, 2 * step
        else:
            step //= 2
    return most


def left_after(factor: Fraction, rounds: int) -> Fraction:
    """Return a fraction that is at least factor^rounds. It stops shrinking once it is so small that it would only
    get longer.
    """
    return power_or_above(factor, min(rounds, rounds_left(Fraction(2**_MOST_BITS), factor)))


def power_or_above(factor: Fraction, exponent: int) -> Fraction:
    """Return factor^exponent, rounded up if it would be very long. Rounding up only allows more rounds, so it is sound."""
    if exponent * factor.denominator.bit_length() <= _MOST_BITS or exponent < 2:
        return factor**exponent
    power = power_or_above(factor, exponent // 2) ** 2 * factor ** (exponent % 2)
    bits = 256 + factor.denominator.bit_length()
    scale = 2 ** (power.denominator.bit_length() - power.numerator.bit_length() + bits)
    return Fraction(math.ceil(power * scale), scale)


def _logarithm(value: Fraction, base: Fraction) -> float:
    return (math.log(value.numerator) - math.log(value.denominator)) / math.log1p(base - 1)
