"""Checking translations against CPython, on inputs that take each branch of the source both ways.

This is testing, not proof, so a verdict that rests on a translation lists it as an assumption. The inputs
need not be reachable: a translation must be right for any values of its variables. Random values are tried
first because they are cheap, and the solver finds the branches that they miss.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple

from learners.errors import excerpt, raised
from proofs import terms
from proofs.terms import Bool, Linear, Rational, Term, both, conjoin, disjoin, negate, same
from proofs.translation.expressions import Branch
from proofs.translation.interpreter import Outcome
from proofs.translation.shapes import evaluated
from proofs.translation.values import Function, fields_of
from proofs.valuation import Valuation

_MOST_INPUTS = 24  # for each way of each branch, in a small translation
_WORK = 2_400  # branches to evaluate for each way, which gives a large translation fewer inputs
_PASSES = 4  # of the passes through one branch (the turns of a loop), how many get an input of their own
_GUESSES = 12  # random inputs to try before the solver is asked
_EFFORT = 5_000_000  # z3's steps for one input
_NUMBERS = (0, 0, 1, 1, 2, 3, 4, 7, -1, -2, Fraction(1, 2), Fraction(2, 3), Fraction(5, 2), Fraction(-3, 2))


class Mistranslation(Exception):
    """The formulas do not mean what the code does, so nothing may rest on them. The fault is not the learner's."""


class Translation(NamedTuple):
    function: Callable[..., Any]
    arguments: Sequence[Any]
    keywords: Mapping[str, Any]
    known: Mapping[Term, bool]  # the conditions under which it was made
    outcome: Outcome


class Call(NamedTuple):
    """A call on plain values, and what CPython returned."""

    function: Callable[..., Any]
    arguments: Sequence[Any]
    keywords: Mapping[str, Any]
    result: Any

    def __str__(self) -> str:
        given = [*map(repr, self.arguments), *(f"{name}={value!r}" for name, value in self.keywords.items())]
        name = getattr(self.function, "__qualname__", type(self.function).__name__)
        return f"{name}({', '.join(excerpt(each, 120) for each in given)})"


class TranslationCheck:
    """One function is translated many times, for each target and each case. Those share their coverage."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock, self._random = clock, Random(0)
        self._taken: Counter[Hashable] = Counter()
        self._given_up: set[Hashable] = set()

    @property
    def missed(self) -> int:
        """How many ways of branches have had no input, although the solver could not rule them out."""
        return sum(not self._taken[way] for way in self._given_up)

    def calls(self, translation: Translation) -> Iterator[Call]:
        """The calls that were compared. Raises Mistranslation at the first that differs."""
        for valuation in self._inputs(translation):
            self._clock()
            whole_as_int = self._random.random() < 0.5
            yield _compared(translation, valuation, (lambda number: number) if whole_as_int else Fraction)

    def _inputs(self, translation: Translation) -> list[Valuation]:
        outcome = translation.outcome
        premise = conjoin([negate(outcome.fails), *(same(v, c) for c, v in translation.known.items())])
        sites: dict[object, list[Branch]] = {}
        for branch in outcome.branches:
            sites.setdefault(branch.site, []).append(branch)
        if isinstance(outcome.value, Term):
            sites["result"] = [Branch("result", (), outcome.value)]
        inputs = _Inputs(premise, _numbers_near(outcome.branches), self._random, self._clock)
        wanted = max(1, min(_MOST_INPUTS, _WORK // (1 + len(outcome.branches))))
        function = getattr(translation.function, "__code__", type(translation.function))
        for site, passes in sites.items():
            for way in (True, False):
                key = function, site, way
                if (missing := wanted - self._taken[key]) > 0:
                    self._taken[key] += self._take(inputs, passes, way, missing, key)
        if not inputs.chosen:
            inputs.add(True, 1, solve=False)
        return inputs.chosen

    def _take(self, inputs: "_Inputs", passes: list[Branch], way: bool, number: int, key: Hashable) -> int:
        def goal(branch: Branch) -> Bool:
            return conjoin([*branch.path, same(way, branch.condition)])

        some = self._random.sample(passes, min(len(passes), _PASSES))
        found = 0
        for branch in some:
            if found < number:
                found += inputs.add(goal(branch), math.ceil(number / len(some)), solve=False)
        if not found and not self._taken[key]:
            found = inputs.add(disjoin(map(goal, some)), number)
            if not found and len(passes) > len(some):
                found = inputs.add(disjoin(map(goal, passes)), number)
            if not found and inputs.solver_gave_up:
                self._given_up.add(key)
        return found


class _Inputs:
    """Valuations under which one translation claims that its function returns."""

    def __init__(
        self, premise: Bool, numbers: list[Rational], random: Random, clock: Callable[[], float]
    ) -> None:
        self._premise, self._numbers, self._random, self._clock = premise, numbers, random, clock
        self.chosen: list[Valuation] = []
        self.solver_gave_up = False
        self._guesses = [self._guess() for _ in range(_GUESSES)]

    def add(self, goal: Bool, number: int, solve: bool = True) -> int:
        """Try to have this many chosen valuations meet the goal. Returns how many do."""
        self._clock()
        meeting = [valuation for valuation in self.chosen if valuation(goal)]
        if not meeting:
            first = next((each for each in self._guesses if self._meets(each, goal)), None)
            if first is None and (not solve or (first := self._solved(goal)) is None):
                return 0
            meeting.append(first)
            self.chosen.append(first)
        # The solver leaves most variables at 0, so walk away from its model for as long as the goal holds.
        for _ in range(4 * number):
            if len(meeting) >= number:
                break
            if self._meets(neighbour := self._varied(meeting[-1]), goal):
                meeting.append(neighbour)
                self.chosen.append(neighbour)
        return min(len(meeting), number)

    def _meets(self, valuation: Valuation, goal: Bool) -> bool:
        return bool(valuation(goal) and valuation(self._premise))

    def _guess(self) -> Valuation:
        """Few numbers and a lopsided coin, or else `all` over many attributes would never hold."""
        random = self._random
        numbers = random.sample(self._numbers, random.choice([1, 2, 3, 6]))
        salt, coins = random.getrandbits(32), {}

        def assign(variable: Term) -> bool | Rational:
            draw = _draw(salt, variable)
            if variable.op == "bool":
                place = variable.args[0] if isinstance(variable.args, tuple) else None
                if place not in coins:
                    coins[place] = Random(f"{salt}{place}").choice(
                        [0.5, 0.5, 0.5, 0.25, 0.75, 0.03, 0.97, 0, 1]
                    )
                return bool(draw < coins[place])
            number = numbers[int(draw * len(numbers))]
            return math.floor(number) if variable.integer else number

        return Valuation(assign)

    def _varied(self, valuation: Valuation) -> Valuation:
        other, salt, share = self._guess(), self._random.getrandbits(32), self._random.choice([0.2, 0.5, 0.8])
        return Valuation(
            lambda variable: (other if _draw(salt, variable) < share else valuation).of(variable)
        )

    def _solved(self, goal: Bool) -> Valuation | None:
        self.solver_gave_up = False
        if (formula := both(self._premise, goal)) is False:
            return None
        from proofs.solving.solver import Answer, Solver

        solver = Solver(self._clock, [formula])
        answer = solver.check(effort=_EFFORT)
        if answer is Answer.SAT:
            model, rest = solver.model(), self._guess()
            found = {v: model(v) for v in terms.variables(formula)}
            values = {v: value.constant if isinstance(value, Linear) else value for v, value in found.items()}
            valuation = Valuation(
                lambda variable: values[variable] if variable in values else rest.of(variable)
            )
            if valuation(formula):  # an irrational model is only approximated
                return valuation
        self.solver_gave_up = answer is not Answer.UNSAT
        return None


def _draw(salt: int, variable: Term) -> float:
    """A number from 0 to 1 that does not depend on the order in which variables are asked for."""
    return hash((salt, variable.serial, salt)) * 0x9E3779B97F4A7C15 % 2**64 / 2**64 % 1


def _numbers_near(branches: Sequence[Branch]) -> list[Rational]:
    """Small numbers, and those on both sides of what the code compares with."""
    conditions = (branch.condition for branch in branches[:: 1 + len(branches) // 200])
    atoms = (atom.args if atom.op == "not" else atom for atom in conditions)
    limits = sorted({abs(atom.args.constant) for atom in atoms if atom.op == "le"})
    return [*_NUMBERS, *(limit + step for limit in limits[-8:] for step in (-1, 0, 1))]


class EitherKind(Fraction):
    """A number that a translation allows to be an int or a Fraction."""


def _compared(translation: Translation, valuation: Valuation, unknown_kind: Callable[[Any], Any]) -> Call:
    arguments = [evaluated(each, valuation, unknown_kind) for each in translation.arguments]
    keywords = {name: evaluated(each, valuation, unknown_kind) for name, each in translation.keywords.items()}
    expected = evaluated(translation.outcome.value, valuation, EitherKind)
    return require_agreement(evaluated(translation.function, valuation), arguments, keywords, expected)


def require_agreement(
    function: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any], expected: Any
) -> Call:
    call = Call(function, arguments, keywords, None)
    try:
        result = function(*arguments, **keywords)
    except MemoryError:
        raise
    except Exception as error:
        happened = f"raises {raised(error)}"
    else:
        if _agrees(expected, result):
            return call._replace(result=result)
        happened = f"gives {excerpt(repr(result))}"
    shown = excerpt(repr(expected).replace(EitherKind.__name__, "Fraction"))
    raise Mistranslation(f"in Python, {call} {happened}, and its formulas give {shown}")


def _agrees(expected: Any, result: Any) -> bool:
    kind = type(expected)
    if kind is EitherKind:
        return type(result) in (int, Fraction) and result == expected
    if kind is Function:
        return callable(result)
    if kind is not type(result):
        return False
    if kind is dict:
        return expected.keys() == result.keys() and all(_agrees(v, result[k]) for k, v in expected.items())
    if isinstance(expected, tuple | list):
        return len(expected) == len(result) and all(map(_agrees, expected, result))
    if (fields := fields_of(expected)) is not None:
        return all(_agrees(value, getattr(result, name)) for name, value in fields.items())
    return bool(expected == result)
