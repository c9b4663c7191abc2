"""Guessing invariants and potentials for every n, from those inferred in a few small games. No verdict rests on it.

Each game's ranges, and a linear fit of its potential, give a list of numbers. One size is raised at a time, and each
number is continued as a linear function of the sizes, or as a constant over n.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple, TypeAlias, cast

import numpy as np

from learners.games.game import Game
from learners.games.rounds import Count
from proofs.claims import Claim
from proofs.every_n.family import Family
from proofs.every_n.system import EVERY_ATTRIBUTE
from proofs.inference.guessing import infer
from proofs.inference.python_source import POSITION, function_of, literal, sum_text
from proofs.inference.records import IRRELEVANT, RELEVANT, SHARED, Inferred, OutOfReach, Row, inferred_name
from proofs.invariants import Invariant
from proofs.solving.solver import Clock
from proofs.system import TransitionSystem
from proofs.translation.translator import Translator

_N = 5  # where n is free
_ENDS = ("least", "most")
_LOOPS = {
    RELEVANT: " for a in target.attributes",
    IRRELEVANT: f" for a in {EVERY_ATTRIBUTE} if a not in target.attributes",
}


class Slot(NamedTuple):
    of: str  # "least" or "most" for an end of a range, and otherwise the count of a potential
    role: str
    register: str  # "1" for a constant


Numbers: TypeAlias = dict[Slot, Fraction]


class Guess(NamedTuple):
    claims: list[Claim]
    lines: list[tuple[str, str]]  # each invariant and potential as Python, after what it is


def generalised(family: Family, count: Count, clock: Clock) -> Guess:
    """Raises OutOfReach or Untranslatable if there is nothing to continue."""
    base = {name: _N if name == "n" else 1 if name.startswith("--") else 2 for name in family.free}
    sizes = [name for name in family.free if not name.startswith("--")]
    first, *raised = (
        _numbers(_finite(family.game_at(base | change)), count, clock)
        for change in [{}, *({name: base[name] + 1} for name in sizes)]
    )
    texts = {}
    for slot in dict.fromkeys(slot for numbers in (first, *raised) for slot in numbers):
        if slot.of not in _ENDS or all(slot in numbers for numbers in (first, *raised)):
            changed = {
                name: numbers.get(slot, Fraction(0)) for name, numbers in zip(sizes, raised, strict=True)
            }
            texts[slot] = _continued(first.get(slot, Fraction(0)), changed, base)
    return _written(texts, [*sizes, *(f"{name}_left" for name in family.sample.budgets)])


def _finite(game: Game) -> Game:
    if game.space.attributes is not None:
        return game
    return Game(game.learner, targets=game.targets, n=game.space.n, universe=3 * game.space.n, **game.budgets)


def _numbers(game: Game, count: Count, clock: Clock) -> Numbers:
    inferred = infer(TransitionSystem(game, Translator(clock, minds_rounding=True)), [count], clock)
    numbers: Numbers = defaultdict(Fraction, _ranges(inferred))
    for potential in inferred.potentials:
        if potential.shrinking is not None:
            raise OutOfReach("the one for small games is multiplicative. State it in a claim")
        fitted = [(SHARED, _fitted(inferred.budgets, potential.constants))]
        for term in potential.terms:
            fitted.append(
                (term.role, [*_fitted(term.tabulated, term.table), ("1", term.constant), *term.slopes])
            )
        for role, parts in fitted:
            for register, text in parts:
                value = Fraction(text)
                if (role, register) == (IRRELEVANT, "1"):  # those attributes are as many as are not relevant
                    numbers[Slot(potential.count, SHARED, "1")] += value * len(game.space.attributes or ())
                    numbers[Slot(potential.count, RELEVANT, "1")] -= value
                else:
                    numbers[Slot(potential.count, role, register)] += value
    return dict(numbers)


def _ranges(inferred: Inferred) -> Iterator[tuple[Slot, Fraction]]:
    for reach in inferred.reach:
        rows = [row for values in reach.values for row in values.rows]
        seen: dict[str, list[str | None]] = {
            name: [row[i] for row in rows] for i, name in enumerate(reach.tabulated)
        }
        for end, extreme in enumerate((min, max)):
            seen |= {
                name: [values.ranges[i][end] for values in reach.values]
                for i, name in enumerate(reach.ranged)
            }
            for register, ends in seen.items():
                if ends and None not in ends:
                    yield (
                        Slot(_ENDS[end], reach.role, register),
                        extreme(Fraction(text or 0) for text in ends),
                    )


def _fitted(
    names: Sequence[str], table: Sequence[tuple[Row | tuple[int, ...], str]]
) -> list[tuple[str, str]]:
    """A slope for each name, and a constant, by least squares."""
    if not table:
        return []
    points = np.array([[float(Fraction(text)) for text in (*row, value)] for row, value in table])
    means = points.mean(axis=0)
    centred = points - means
    slopes = np.linalg.lstsq(centred[:, :-1], centred[:, -1], rcond=None)[0]
    constant = means[-1] - means[:-1] @ slopes
    return [
        (name, str(Fraction(value).limit_denominator(1000)))
        for name, value in zip([*names, "1"], [*slopes, constant], strict=True)
    ]


def _continued(value: Fraction, raised: Mapping[str, Fraction], base: Mapping[str, int]) -> str:
    if value and value * _N == raised.get("n", 0) * (_N + 1):
        return f"{literal(value * _N)} * Fraction(1, n)"
    slopes = {name: later - value for name, later in raised.items()}
    constant = value - sum(slope * base[name] for name, slope in slopes.items())
    return _sum_of([*((literal(slope), name) for name, slope in slopes.items()), (literal(constant), "1")])


def _sum_of(products: Sequence[tuple[str, str]]) -> str:
    def bracketed(text: str) -> str:
        return f"({text})" if any(sign in text for sign in (" + ", " - ", " in ")) else text

    addends = [
        " * ".join(bracketed(factor) for factor in pair if factor != "1") or "1"
        for pair in products
        if pair[0] != "0"
    ]
    return sum_text(addends)


def _over(role: str, aggregate: str, expression: str) -> str:
    if role not in _LOOPS:
        return expression
    placed = (
        f" for i, a in enumerate({EVERY_ATTRIBUTE}) if a {'not ' * (role == IRRELEVANT)}in target.attributes"
    )
    return f"{aggregate}({expression}{placed if POSITION.search(expression) else _LOOPS[role]})"


def _written(texts: Mapping[Slot, str], parameters: Sequence[str]) -> Guess:
    invariants, potentials = [], {}
    for (of, role, register), text in texts.items():
        # A truth value is 0 or 1 anyway.
        if of in _ENDS and not (" in " in register and text == str(int(of == "most"))):
            holds = f"{_sum_of([('1', register)])} {'>=' if of == 'least' else '<='} {text}"
            invariants.append(_over(role, "all", holds))
    for count in dict.fromkeys(slot.of for slot in texts if slot.of not in _ENDS):
        shares = {
            role: _sum_of(
                [(text, slot.register) for slot, text in texts.items() if slot[:2] == (count, role)]
            )
            for role in (*_LOOPS, SHARED)
        }
        potentials[count] = sum_text(
            [_over(role, "sum", share) for role, share in shares.items() if share != "0"]
        )
    function = partial(function_of, ["state", "target", EVERY_ATTRIBUTE, *parameters])
    stated = [Invariant(text, function(text)) for text in invariants]
    claims = [
        Claim(
            inferred_name(count),
            bound=0,
            count=cast(Count, count),
            invariants=stated,
            potential=function(text),
        )
        for count, text in potentials.items()
    ]
    lines = [
        *(("invariant", text) for text in invariants),
        *((f"Φ of {count}", text) for count, text in potentials.items()),
    ]
    return Guess(claims, lines)
