"""A threshold learner's comparison in words, with the terms of its sum. No verdict rests on this.

A trace has the two sides of the comparison, and not which of them is the sum. So the weights are looked for in the
saved states: a side is called the sum only if, in every round, the example's weights add up to it.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from adversary.data.reader import NUMBER
from adversary.reports.export.page.weights import as_float, numbers_in
from adversary.results.records import Compared, Step, Trace
from adversary.results.state_json import Json
from adversary.results.state_text import entries_text, printable, value_text
from learners.containers import distinct
from learners.errors import excerpt
from learners.formulas.syntax import quoted
from learners.protocol import attributes

_Cell = tuple[str, int | str | None]  # the place and the key of a number in a state
_MOST_SHARED = 8


class _Round(NamedTuple):
    step: Step
    compared: Compared
    sides: list[Fraction]
    numbers: dict[_Cell, str]  # of the state before the update


class _Term(NamedTuple):
    name: str
    value: str
    attribute: str | None = None  # if the name does not say which attribute it belongs to


class _Reading(NamedTuple):
    """A _Reading is one way in which a state might give a side of the comparison."""

    side: int
    place: str  # of the weights
    keys: Mapping[str, int]  # the position of each attribute, or nothing if weights go by name
    missing: str  # the weight of an attribute that has no entry
    bias: _Cell | None
    bias_sign: str

    def terms(self, played: _Round) -> Iterator[_Term]:
        for attribute in played.step.example:
            key = self.keys.get(attribute, attribute)
            value = played.numbers.get((self.place, key), self.missing)
            yield _Term(_name((self.place, key)), value, quoted(attribute) if self.keys else None)
        if self.bias is not None:
            value = played.numbers.get(self.bias, "0")
            negated = value.removeprefix("-") if value.startswith("-") else f"-{value}"
            yield _Term(self.bias_sign + _name(self.bias), negated if self.bias_sign else value)

    def fits(self, played: _Round) -> bool:
        with suppress(ValueError, OverflowError):
            values = [Fraction(term.value) for term in self.terms(played)]
            room = 1e-12 * sum(map(abs, values))  # Floats round as they are added.
            return math.isclose(sum(values), played.sides[self.side], rel_tol=0, abs_tol=room)
        return False


def _name(cell: _Cell) -> str:
    place, key = cell
    place = place if place or isinstance(key, str) else "state."
    return printable(place.removesuffix(".") if key is None else entries_text(place, [key]))


def with_decimal(number: str) -> str:
    """Write a number, with its decimal beside it if it is a long fraction."""
    size = as_float({"#fraction": number}) if "/" in number and len(number) > 4 else None
    return excerpt(number, 60) + ("" if size is None else f" (≈{size:.6g})")


def gauges(trace: Trace, rounds: Mapping[int, tuple[Step, Json]]) -> dict[int, dict[str, object]]:
    """Describe the comparison in each of these rounds that has one. Each is given with the state before it."""
    compared = {}
    for number, (step, before) in rounds.items():
        with suppress(ValueError, ZeroDivisionError):  # An infinite side is not drawn.
            if test := step.compared:
                numbers = {
                    (place, key): value_text(item)
                    for place, key, item in numbers_in(before)
                    if isinstance(key, int | str | None)
                }
                compared[number] = _Round(step, test, [Fraction(test.left), Fraction(test.right)], numbers)
    if not (played := list(compared.values())):
        return {}
    reading = next((reading for reading in _readings(trace, played) if all(map(reading.fits, played))), None)
    has_threshold = reading is not None and _is_threshold(1 - reading.side, played)
    return {number: _gauge(one, reading, has_threshold) for number, one in compared.items()}


def _readings(trace: Trace, rounds: Sequence[_Round]) -> Iterator[_Reading]:
    """Yield the ways in which the states might give a sum, simplest first."""
    cells = distinct(cell for played in (rounds[0], rounds[-1]) for cell in played.numbers)
    places = distinct(place for place, key in cells if key is not None)
    size = trace.scope.universe if isinstance(trace.scope.universe, int) else 0
    names = trace.attributes or (attributes(size) if size else ())
    layouts = [{}, *({name: first + index for index, name in enumerate(names)} for first in (0, 1))]
    shared = [cell for cell in cells if cell[1] in (None, 0, size)][:_MOST_SHARED]
    written = re.split("[<>]=?", rounds[0].compared.source)
    sides = [side for side in (0, 1) if not NUMBER.fullmatch(written[-side].strip())]  # A literal is no sum.
    for bias, sign in [(None, ""), *product(shared, ("", "-"))]:
        for missing, place, keys, side in product("01", places, layouts, sides):
            if (place, 0) in cells if keys else (place, 0) not in cells:
                yield _Reading(side, place, keys, missing, bias, sign)


def _is_threshold(side: int, rounds: Sequence[_Round]) -> bool:
    """Say whether a side is a constant or one number of the state. The other side of a vote is neither."""
    with suppress(ValueError):
        return len({played.sides[side] for played in rounds}) == 1 or any(
            all(abs(Fraction(played.numbers.get(cell, 0))) == abs(played.sides[side]) for played in rounds)
            for cell in rounds[0].numbers
            if cell[1] is None
        )
    return False


def _gauge(played: _Round, reading: _Reading | None, has_threshold: bool) -> dict[str, object]:
    """Return the sentences about one round's comparison, and the sizes of its sides for drawing."""
    step, test, first = played.step, played.compared, reading.side if reading and has_threshold else 0
    one, other = ("sum", "threshold") if has_threshold else ("left side", "right side")
    texts, gap = [test.left, test.right], played.sides[first] - played.sides[1 - first]
    relation = "is above" if gap > 0 else "is below" if gap < 0 else "equals"
    outcome = "positive" if step.prediction else "negative"
    tie = "" if gap else f"the test is {test.sign}, "
    ending = "" if isinstance(step.prediction, float) else f", {tie and f'and {tie}'}so it predicts {outcome}"
    terms = list(reading.terms(played)) if reading else []
    return {
        "caption": f"The {one} {with_decimal(texts[first])} {relation} the {other} {with_decimal(texts[1 - first])}{ending}.",
        "source": test.source,
        "sizes": [as_float({"#fraction": texts[side]}) for side in (first, 1 - first)],
        "total": reading and with_decimal(texts[reading.side]),
        "terms": [(term.name, with_decimal(term.value), term.attribute) for term in terms],
    }
