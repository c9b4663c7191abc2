"""A threshold learner's comparison in words, with the terms of its sum. No verdict rests on this.

A side is called the sum if it changes with the example while the other side does not, as the trace's probes show.
Its terms are looked for in the saved states, and are shown only if they add up to it in every round and every probe.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from adversary.reports.export.page.weights import as_float, numbers_in
from adversary.results.records import Compared, Step, Trace
from adversary.results.state_json import Json
from adversary.results.state_text import entries_text, printable, value_text
from learners.containers import distinct, grouped
from learners.errors import excerpt
from learners.formulas.syntax import quoted
from learners.protocol import attributes

_Cell = tuple[str, int | str | None]  # the place and the key of a number in a state
_MIRRORED = str.maketrans("<≤>≥", ">≥<≤")
_MOST_SHARED = 8


class _Case(NamedTuple):
    """A _Case is an example, the numbers of the state that met it, and the side of the comparison that is the sum."""

    example: Sequence[str]
    numbers: dict[_Cell, str]
    total: str


class _Term(NamedTuple):
    name: str
    value: str
    attribute: str | None = None  # if the name does not say which attribute it belongs to


class _Reading(NamedTuple):
    """A _Reading is one way in which a state might give the sum."""

    place: str  # of the weights
    keys: Mapping[str, int]  # the position of each attribute, or nothing if weights go by name
    missing: str  # the weight of an attribute that has no entry
    bias: _Cell | None
    bias_sign: str

    def terms(self, case: _Case) -> Iterator[_Term]:
        for attribute in case.example:
            cell = self.place, self.keys.get(attribute, attribute)
            yield _Term(
                _name(cell), case.numbers.get(cell, self.missing), quoted(attribute) if self.keys else None
            )
        if self.bias is not None:
            value = case.numbers.get(self.bias, "0")
            yield _Term(self.bias_sign + _name(self.bias), (self.bias_sign + value).removeprefix("--"))

    def fits(self, case: _Case) -> bool:
        with suppress(ValueError, OverflowError, ZeroDivisionError):
            values = [Fraction(term.value) for term in self.terms(case)]
            room = 1e-12 * sum(map(abs, values))  # Floats round as they are added.
            return math.isclose(sum(values), Fraction(case.total), rel_tol=0, abs_tol=room)
        return False


def _name(cell: _Cell) -> str:
    place, key = cell
    place = place if place or isinstance(key, str) else "state."
    return printable(place.removesuffix(".") if key is None else entries_text(place, [key]))


def _numbers(state: Json) -> dict[_Cell, str]:
    return {
        (place, key): value_text(item)
        for place, key, item in numbers_in(state)
        if isinstance(key, int | str | None)
    }


def _sides(compared: Compared) -> tuple[str, str]:
    return compared.left, compared.right


def with_decimal(number: str) -> str:
    """Write a number, with its decimal beside it if it is a long fraction."""
    size = as_float({"#fraction": number}) if "/" in number and len(number) > 4 else None
    return excerpt(number, 60) + ("" if size is None else f" (≈{size:.6g})")


def gauges(trace: Trace, befores: Mapping[int, Json], last: Json) -> dict[int, dict[str, object]]:
    """Describe the comparison in each round that has one, of those whose states before the update are given.

    `last` is the state at the end of the run.
    """
    steps = trace.steps_from_start()
    tests = {number: test for number in befores if (test := steps[number].compared)}
    ends = grouped((probe.at_end, _sides(probe.compared)) for probe in trace.probes).values()
    varying = [side for side in (0, 1) if any(_differ([pair[side] for pair in end]) for end in ends)]
    if len(varying) != 1:
        return {number: _gauge(steps[number], test, None, None) for number, test in tests.items()}
    (side,), numbers = varying, [_numbers(trace.start), _numbers(last)]
    probed = [
        _Case(probe.example, numbers[probe.at_end], _sides(probe.compared)[side]) for probe in trace.probes
    ]
    cases = {
        number: _Case(steps[number].example, _numbers(befores[number]), _sides(test)[side])
        for number, test in tests.items()
    }
    fitting = (
        found for found in _readings(trace, probed) if all(map(found.fits, [*probed, *cases.values()]))
    )
    reading = next(fitting, None)
    return {
        number: _gauge(steps[number], test, side, reading and list(reading.terms(cases[number])))
        for number, test in tests.items()
    }


def _differ(numbers: Sequence[str]) -> bool:
    return len({as_float({"#fraction": number}) for number in numbers}) > 1


def _readings(trace: Trace, cases: Sequence[_Case]) -> Iterator[_Reading]:
    """Yield the ways in which the states might give a sum, simplest first."""
    cells = distinct(cell for case in cases for cell in case.numbers)
    size = trace.scope.universe if isinstance(trace.scope.universe, int) else 0
    names = trace.attributes or (attributes(size) if size else ())
    layouts = [{}, *({name: first + index for index, name in enumerate(names)} for first in (0, 1))]
    containers = grouped(cell for cell in cells if cell[1] is not None)
    shared = [cell for cell in cells if cell[1] in (None, 0, size)][:_MOST_SHARED]
    for bias, sign in [(None, ""), *product(shared, ("", "-"))]:
        for missing, (place, own), keys in product("01", containers.items(), layouts):
            is_layout = isinstance(own[0], int) if keys else not names or set(own) <= set(names)
            if is_layout and not (bias and bias[0] == place and bias[1] in keys.values()):
                yield _Reading(place, keys, missing, bias, sign)


def _gauge(
    step: Step, test: Compared, sum_side: int | None, terms: Sequence[_Term] | None
) -> dict[str, object]:
    """Return the sentence about one round's comparison, the terms of its sum, and the sizes of its sides for drawing."""
    texts = _sides(test)[:: -1 if sum_side else 1]
    one, other = ("left side", "right side") if sum_side is None else ("sum", "threshold")
    try:
        gap = Fraction(texts[0]) - Fraction(texts[1])
    except (ValueError, ZeroDivisionError):  # An infinite side is not drawn.
        return {}
    relation = "is above" if gap > 0 else "is below" if gap < 0 else "equals"
    tie = "" if gap else f", and the test is {test.sign.translate(_MIRRORED) if sum_side else test.sign}"
    outcome = f"{tie}, so it predicts {'positive' if step.prediction else 'negative'}"
    return {
        "caption": f"The {one} {with_decimal(texts[0])} {relation} the {other} {with_decimal(texts[1])}"
        f"{'' if isinstance(step.prediction, float) else outcome}.",
        "source": test.source,
        "sizes": [as_float({"#fraction": text}) for text in texts],
        "total": None if terms is None else with_decimal(texts[0]),
        "terms": [(term.name, with_decimal(term.value), term.attribute) for term in terms or ()],
    }
