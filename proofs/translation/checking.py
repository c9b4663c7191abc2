"""Checking translations against CPython, on inputs that take each branch of the source both ways.

This is testing, not proof, so a verdict that rests on a translation lists it as an assumption. The inputs
need not be reachable: a translation must be right for any values of its variables. Random values are tried
first because they are cheap, and the solver finds the branches that they miss.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple

from learners.containers import grouped
from learners.errors import excerpt, raised
from proofs.logic import expressions as logic
from proofs.logic.expressions import (
    Bool,
    Expr,
    Flag,
    Linear,
    Negation,
    NonPositive,
    Proposition,
    Rational,
    Stairs,
    Variable,
    both,
    conjoin,
    disjoin,
    negate,
    same,
)
from proofs.logic.smtlib import sort_of
from proofs.logic.valuation import Valuation
from proofs.translation.calls import Evaluation
from proofs.translation.expressions import Branch
from proofs.translation.shapes import MakeNumber, evaluated, mapped
from proofs.translation.values import Function, Number, Value, fields_of, in_stable_order

# The most inputs for each way of each branch. Every verdict rests on the learner, so it gets more than a claim.
_INPUTS_FOR_THE_LEARNER, _INPUTS_FOR_A_CLAIM = 80, 16
_SMALL = 100  # branches; a larger translation gets fewer inputs in proportion
_PASSES = 4  # of the passes through one branch (the turns of a loop), how many get an input of their own
_GUESSES = 12  # random inputs to try before the solver is asked
_STEPS = 4  # of a random walk, from one input to the next
_COINS = (0.5, 0.5, 0.5, 0.25, 0.75, 0.03, 0.97, 0, 1)
_EFFORT = 5_000_000  # z3's steps for one input
_NUMBERS = (0, 0, 1, 1, 2, 3, 4, 7, -1, -2, Fraction(1, 2), Fraction(2, 3), Fraction(5, 2), Fraction(-3, 2))


class Mistranslation(Exception):
    """The formulas do not mean what the code does, so nothing may rest on them. The fault is not the learner's."""


class Translation(NamedTuple):
    function: Callable[..., Value]
    arguments: Sequence[Value]
    keywords: Mapping[str, Value]
    known: Mapping[Proposition, bool]  # the conditions under which it was made
    outcome: Evaluation[Value]


class Call(NamedTuple):
    """A call on plain values, and what CPython returned."""

    function: Callable[..., Value]
    arguments: Sequence[Value]
    keywords: Mapping[str, Value]
    result: Value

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

    def _inputs(self, translation: Translation) -> "list[_Input]":
        outcome = translation.outcome
        sites = grouped((branch.site, branch) for branch in outcome.branches)
        if isinstance(outcome.value, Proposition):
            sites["result"] = [Branch("result", (), outcome.value)]
        inputs = _Inputs(translation, self._random, self._clock)
        most = _INPUTS_FOR_A_CLAIM if translation.keywords else _INPUTS_FOR_THE_LEARNER
        wanted = max(1, min(most, most * _SMALL // (1 + len(outcome.branches))))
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


class _Input(Valuation):
    def __init__(self, values: dict[Variable, Rational]) -> None:
        super().__init__(values.__getitem__)
        self.values = values


class _Inputs:
    """Values of the variables under which one translation claims that its function returns."""

    def __init__(self, translation: Translation, random: Random, clock: Callable[[], float]) -> None:
        self._premise = conjoin([negate(translation.outcome.fails), logic.stated(translation.known)])
        self._variables, self._numbers = _variables_of(translation), _numbers_near(translation)
        self._random, self._clock = random, clock
        self._guesses: list[_Input] = []
        self.chosen: list[_Input] = []
        self.solver_gave_up = False

    def add(self, goal: Bool, number: int, solve: bool = True) -> int:
        """Try to have this many chosen inputs meet the goal. Returns how many do."""
        self._clock()
        meeting = [each for each in self.chosen if each(goal)]
        if not meeting:
            if (first := self._guessed(goal) or (self._solved(goal) if solve else None)) is None:
                return 0
            meeting.append(first)
            self.chosen.append(first)
        # The solver leaves most variables at 0, so walk away from its model by steps that keep to the goal.
        for _ in range(number - len(meeting)):
            walker = meeting[-1]
            for _ in range(_STEPS):
                walker = neighbour if self._meets(neighbour := self._varied(walker), goal) else walker
            if walker is not meeting[-1]:
                meeting.append(walker)
                self.chosen.append(walker)
        return min(len(meeting), number)

    def _meets(self, candidate: _Input, goal: Bool) -> bool:
        return bool(candidate(goal) and candidate(self._premise))

    def _guessed(self, goal: Bool) -> _Input | None:
        for index in range(_GUESSES):
            if index == len(self._guesses):
                self._guesses.append(self._guess())
            if self._meets(self._guesses[index], goal):
                return self._guesses[index]
        return None

    def _guess(self) -> _Input:
        """Few numbers and lopsided coins, or else `all` over many attributes would never hold."""
        random = self._random
        numbers = random.sample(self._numbers, random.choice([1, 2, 3, 6]))
        coins: defaultdict[object, float] = defaultdict(lambda: random.choice(_COINS))
        return _Input(
            {
                v: self._draw(v, numbers, coins[v.key[:-1] if isinstance(v.key, tuple) else None])
                for v in self._variables
            }
        )

    def _varied(self, start: _Input) -> _Input:
        random, variables = self._random, self._variables
        some = random.sample(variables, math.ceil(len(variables) * random.choice([0.05, 0.1, 0.2, 0.4])))
        return _Input(
            start.values | {variable: self._draw(variable, self._numbers, 0.5) for variable in some}
        )

    def _draw(self, variable: Variable, numbers: list[Rational], coin: float) -> Rational:
        if isinstance(variable, Flag):
            return self._random.random() < coin
        number = self._random.choice(numbers)
        return math.floor(number) if variable.integer else number

    def _solved(self, goal: Bool) -> _Input | None:
        self.solver_gave_up = False
        if (formula := both(self._premise, goal)) is False:
            return None
        from proofs.solving.solver import Answer, Solver

        solver = Solver(self._clock, [formula])
        answer = solver.check(effort=_EFFORT)
        if answer is Answer.SAT:
            model = solver.model()
            values: dict[Variable, Rational] = {
                v: model(v) is True if isinstance(v, Flag) else model(logic.single(v)).constant
                for v in logic.variables(formula)
            }
            found = _Input(self._guess().values | values)
            if found(formula):  # an irrational model is only approximated
                return found
        self.solver_gave_up = answer is not Answer.UNSAT
        return None


def _variables_of(translation: Translation) -> list[Variable]:
    """In an order that is the same in every process, so that the inputs are."""
    seen: set[Expr] = set()

    def collect(path: object, formula: Proposition | Linear) -> Proposition | Linear:
        seen.update(list(logic.walk(formula, seen.__contains__)))
        return formula

    for value in (
        translation.function,
        *translation.arguments,
        *translation.keywords.values(),
        *translation.known,
    ):
        mapped(value, collect)
    by_key = {(node.key, sort_of(node)): node for node in seen if isinstance(node, Variable)}
    return [by_key[key] for key in in_stable_order(by_key)]


def _numbers_near(translation: Translation) -> list[Rational]:
    """Small numbers, and those around what the code compares with or looks up.

    Its literals count too, since a test that was wrongly taken for a constant is no branch.
    """
    branches = translation.outcome.branches
    conditions = (branch.condition for branch in branches[:: 1 + len(branches) // 200])
    atoms = (atom.operand if isinstance(atom, Negation) else atom for atom in conditions)
    limits: list[Rational] = sorted(
        {max(atom.value.constant, -atom.value.constant) for atom in atoms if isinstance(atom, NonPositive)}
    )[-8:]
    code = getattr(translation.function, "__code__", None)
    literals = [each for each in (code.co_consts if code else ()) if type(each) is int]
    value = translation.outcome.value
    root = value.value if isinstance(value, Number) else isinstance(value, Proposition) and value
    steps = sorted({point for node in logic.nodes_of(Stairs, root) for point in node.function.points})
    return [*_NUMBERS, *literals, *steps, *(limit + step for limit in limits for step in (-1, 0, 1))]


class EitherKind(Fraction):
    """A number that a translation allows to be an int or a Fraction."""


def _compared(translation: Translation, valuation: Valuation, unknown_kind: MakeNumber) -> Call:
    arguments = [evaluated(each, valuation, unknown_kind) for each in translation.arguments]
    keywords = {name: evaluated(each, valuation, unknown_kind) for name, each in translation.keywords.items()}
    expected = evaluated(translation.outcome.value, valuation, EitherKind)
    return require_agreement(evaluated(translation.function, valuation), arguments, keywords, expected)


def require_agreement(
    function: Callable[..., Value], arguments: Sequence[Value], keywords: Mapping[str, Value], expected: Value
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
