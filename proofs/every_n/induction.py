"""Invariants by induction and bounds by a potential, for a whole family of games at once.

The obligations are those of `proofs/induction.py`, and `potentials.py` and `multiplicative.py` say why they suffice.
Here a potential is read over the real numbers. Any function of the position that meets the obligations will do, so
it does not matter that Python would round it. What it allows at the start is then compared with the bound.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from learners.formulas.syntax import Formula
from learners.games.rounds import CORRECT, COUNTS, Count
from proofs.claims import Claim
from proofs.every_n.bounds import bound_of
from proofs.every_n.logic import functions
from proofs.every_n.logic.laws import COVERING
from proofs.every_n.logic.refuting import proof_of
from proofs.every_n.logic.terms import (
    TRUE,
    Number,
    Sort,
    Term,
    added,
    at_most,
    below,
    conjoin,
    conjuncts,
    having,
    negate,
    number,
    subterms,
)
from proofs.every_n.reading.values import Value, are_numbers, scalar
from proofs.every_n.system import SHIFT, GenericSystem, Position, Step
from proofs.invariants import Invariant
from proofs.multiplicative import Multiplicative
from proofs.obligations import Drop, Reading, drops, largest_inductive
from proofs.solving.solver import Clock
from proofs.translation.values import Untranslatable


@dataclass
class Obligation:
    name: str
    open_in: str | None = None  # the first kind of round, or the start, for which it did not follow
    problems: list[str] = field(default_factory=list)  # SMT-LIB, each of which the solver refuted
    laws: set[str] = field(default_factory=set)

    @property
    def proved(self) -> bool:
        return self.open_in is None


@dataclass(frozen=True)
class Allowance:
    """A proved limit on a count, in terms of the sizes and the target."""

    name: str
    count: Count
    most: Number
    potential: Value = field(compare=False)


Goal = tuple[Step | None, Term]  # what must hold in a step, or at the start


class Induction:
    """`report` receives each obligation once it is decided."""

    def __init__(self, system: GenericSystem, clock: Clock, report: Callable[[Obligation], None]) -> None:
        self._system, self._clock, self.report = system, clock, report
        self._rounds = [step for step in system.steps if step.kind != SHIFT]
        self.inductive: list[Invariant] = []
        self._of_rounds: list[Invariant] = []
        self._assumed: dict[tuple[Invariant, int], Term] = {}

    def _premises(self, step: Step | None, assumed: Sequence[Invariant]) -> Iterator[Term]:
        yield self._system.facts
        if step is not None:
            yield step.guard
            for each in [*self.inductive, *assumed, *self._of_rounds * (step.kind != SHIFT)]:
                if (key := (each, id(step))) not in self._assumed:
                    self._assumed[key] = self._system.holds(each, step.values)
                yield self._assumed[key]

    def _discharge(self, name: str, goals: Iterable[Goal], assumed: Sequence[Invariant] = ()) -> Obligation:
        obligation = Obligation(name)
        for step, holds in ((step, part) for step, goal in goals for part in conjuncts(goal)):
            coverings = _about(holds, self._system.coverings)
            premises = [*self._premises(step, assumed), *coverings]
            if (found := proof_of(holds, premises, list(self._system.summands), self._clock)) is None:
                return Obligation(name, "the start" if step is None else _described(step))
            obligation.problems += found.problems
            obligation.laws |= found.laws
            if coverings:
                obligation.laws.add(COVERING)
        return obligation

    def _settled(self, name: str, goals: Iterable[Goal]) -> bool:
        self.report(obligation := self._discharge(name, goals))
        return obligation.proved

    def translate(self, invariant: Invariant) -> None:
        """Raises Untranslatable if it is outside the subset."""
        if invariant.on_counters:
            raise Untranslatable("induction does not track counters.")
        system = self._system
        positions = [system.start, *(each for step in system.steps for each in (step.before, step.after))]
        for place in self._rounds if invariant.on_rounds else positions:
            system.holds(invariant, place.values)

    def establish(self, invariants: Sequence[Invariant]) -> None:
        """Add the largest subset of these state invariants that is inductive, if the learner never fails."""
        system = self._system

        def at_the_start(name: str, invariant: Invariant) -> bool:
            return self._settled(name, [(None, system.holds(invariant, system.start.values))])

        def kept(name: str, invariant: Invariant, assumed: Sequence[Invariant]) -> Obligation:
            goals = ((step, system.holds(invariant, step.after.values)) for step in system.steps)
            return self._discharge(name, goals, assumed)

        self.inductive += largest_inductive(invariants, at_the_start, kept, self.report)

    def never_raises(self) -> bool:
        goals = [
            (None, negate(self._system.cannot_start)),
            *((step, negate(step.fails)) for step in self._rounds),
        ]
        return self._settled("the learner raises no exception", goals)

    def prove_of_rounds(self, invariant: Invariant) -> bool:
        goals = ((step, self._system.holds(invariant, step.values)) for step in self._rounds)
        if proved := self._settled(f"in each round: {invariant.name}", goals):
            self._of_rounds.append(invariant)
        return proved

    def _value(self, function: Value, position: Position) -> tuple[Number, Term]:
        """And where that is defined."""
        outcome = self._system.call(function, position.values, real=True)
        if not are_numbers(outcome.value):
            raise Untranslatable("a potential must be a number.")
        return scalar(outcome.value).value, negate(outcome.fails)

    def _in_steps(
        self, count: Count, counted: bool | None, holds: Callable[..., Term], *readings: Reading
    ) -> Iterator[Goal]:
        """The readings are defined and this holds of them: in the steps that count, or the others, or with None all."""
        for step in self._system.steps:
            if counted in (None, step.kind in COUNTS[count]):
                read = (self._value(function, getattr(step, when)) for function, when in readings)
                values, defined = zip(*read, strict=True)
                yield step, conjoin(*defined, holds(*values))

    def _drops(
        self, count: Count, function: Value, factor: Number | None = None
    ) -> dict[str, Iterable[Goal]]:
        def holds(drop: Drop, low: Number, high: Number) -> Term:
            return at_most(low + drop.amount, high * drop.factor)

        return {
            drop.what: self._in_steps(count, drop.counted, partial(holds, drop), drop.low, drop.high)
            for drop in drops(function, factor)
        }

    def _all_settled(self, name: str, tasks: dict[str, Iterable[Goal]]) -> bool:
        """A task whose goals are an empty list is not reported."""
        return all(self._settled(f"{name}: {what}", goals) for what, goals in tasks.items() if goals)

    def prove_potential(self, name: str, function: Value, count: Count) -> Allowance | None:
        if isinstance(function, Multiplicative):
            return self._prove_multiplicative(name, function, count)
        first, defined = self._value(function, self._system.start)
        tasks: dict[str, Iterable[Goal]] = {
            "Φ is defined at the start": [(None, defined)] * (defined is not TRUE),
            "Φ is at least 1 wherever a counted round is possible": self._in_steps(
                count, True, partial(at_most, 1), Reading(function)
            ),
            **self._drops(count, function),
        }
        return (
            Allowance(name, count, functions.floor(first), function)
            if self._all_settled(name, tasks)
            else None
        )

    def sharpened(self, allowance: Allowance) -> Allowance:
        """If a proved potential is above 1 wherever a counted round is possible, the count stays below it."""
        if isinstance(function := allowance.potential, Multiplicative):
            return allowance
        obligation = self._discharge(
            f"{allowance.name}: Φ is above 1 wherever a counted round is possible",
            self._in_steps(allowance.count, True, partial(below, 1), Reading(function)),
        )
        if not obligation.proved:
            return allowance
        self.report(obligation)
        return replace(allowance, most=functions.ceil(self._value(function, self._system.start)[0]) - 1)

    def _prove_multiplicative(self, name: str, parts: Multiplicative, count: Count) -> Allowance | None:
        start = self._system.start
        if callable(parts.factor):
            factor, defined = self._value(parts.factor, start)
        else:
            factor, defined = number(parts.factor_in({})), TRUE
        (total, has_total), (floor, has_floor) = (
            self._value(each, start) for each in (parts.total, parts.floor)
        )
        proper = conjoin(
            defined,
            has_total,
            has_floor,
            below(0, factor),
            below(factor, 1),
            below(0, floor),
            below(0, total),
        )
        tasks: dict[str, Iterable[Goal]] = {
            "the total and the floor begin above 0": [(None, proper)],
            **self._drops(count, parts, factor),
        }
        if not self._all_settled(name, tasks):
            return None
        rounds = (functions.log2(total) - functions.log2(floor)) * functions.inverse(-functions.log2(factor))
        return Allowance(name, count, functions.floor(rounds), parts)

    def within(self, claim: Claim, parts: Sequence[Allowance]) -> Obligation:
        """Not yet reported, since another potential may serve. A count is never below 0, whatever a potential allows."""
        relevant = self._system.of(_relevant, self._system.target)
        bound, undefined = bound_of(claim.bound, {"relevant": relevant, **self._system.constants})
        most = added(functions.larger(part.most, number(0)) for part in parts)
        holds = conjoin(negate(undefined), (below if claim.strict else at_most)(most, bound))
        names = " and ".join(part.name for part in parts)
        subject = "its potential" if names == claim.id else f"the potential of {names}"
        return self._discharge(f"{claim.id}: at the start, {subject} is within the bound", [(None, holds)])


def _about(goal: Term, coverings: Iterable[Term]) -> list[Term]:
    """Those that bound a sum which the goal has, and which is not just the size of a set or of the state."""
    sums = [each for each in having("sum", subterms([goal])) if each.first.sort is Sort.PART]
    images = {each for each in sums if having("exists", subterms([each.argument]))}
    return [each for each in coverings if not images.isdisjoint(subterms([each]))]


def _relevant(target: Formula) -> int:
    return len(target.attributes)


def _described(step: Step) -> str:
    if step.kind == SHIFT:
        return "a shift"
    label, truth = (step.shown[name] is TRUE for name in ("label", "truth"))
    example = f"{'a positive' if truth else 'a negative'} example"
    if label != truth:
        return f"{example} with a false label"
    return f"a correct prediction on {example}" if step.kind == CORRECT else f"a {step.kind}"
