"""This module proves things of sequences of any length: invariants by induction, and bounds by a potential.

An invariant that holds at the start and is kept by every round and every shift holds in every reachable position. A potential is a
ranking function, and `potentials.py` says why its obligations bound the count. Each obligation is proved only if the
solver finds its negation unsatisfiable.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

from learners.containers import distinct
from learners.games.rounds import COUNTS
from proofs.invariants import Invariant
from proofs.logic.expressions import (
    ONE,
    ZERO,
    Bool,
    Linear,
    at_most,
    below,
    both,
    conjoin,
    disjoin,
    negate,
)
from proofs.logic.smtlib import script_of
from proofs.logic.valuation import Valuation
from proofs.multiplicative import Multiplicative, left_after
from proofs.obligations import Condition, Reading, drops
from proofs.potentials import Potential
from proofs.solving.solver import Answer, Clock, Solver
from proofs.solving.strategy import Decider
from proofs.source_code import Unsupported
from proofs.system import Case, Shift, SymbolicPosition, TransitionSystem, Values
from proofs.translation.shapes import evaluated
from proofs.translation.translator import DEPENDS_ON_ORDER
from proofs.translation.values import Untranslatable, as_number

_EFFORT_FOR_PREMISES = 2_000_000  # z3's steps


Place: TypeAlias = SymbolicPosition | Case | Shift


class Goal(NamedTuple):
    """A Goal says that `holds` must be true of a start, a position, a round or a shift, wherever that is `possible`."""

    possible: Bool
    where: Place
    holds: Bool
    relevant: Bool = True  # it is one that the obligation speaks of


@dataclass
class Obligation:
    """An Obligation is one step of a proof, with the formulas that it asks z3 to refute and what came of that."""

    name: str
    subject: Invariant | Potential | None  # None for one about the learner
    answer: Answer = Answer.UNSAT
    formulas: list[Bool] = field(default_factory=list)  # one for each goal, each to be refuted
    refuted: list[Bool] = field(default_factory=list)  # what the solver really refuted in their place
    premises: list[Bool] = field(default_factory=list)
    witness: Values | None = None  # plain values, from a state that may be unreachable
    witness_after: Values | None = None  # of the position that the witness's round leads to
    is_approximate: bool = False  # whether a fraction in the witness stands for an irrational number
    failure: str | None = None  # how the learner fails there
    # For every n: the problems that were refuted, the laws that they use, and where it did not follow.
    scripts: list[str] = field(default_factory=list)
    laws: set[str] = field(default_factory=set)
    open_in: str | None = None

    @property
    def proved(self) -> bool:
        return self.answer is Answer.UNSAT

    def file_stem(self, place: int) -> str:
        """Return a file name, with no suffix, for the obligation that has this place in a proof."""
        name = re.sub(r"[^a-z0-9.]+", "-", self.name.lower().replace("φ", "potential")).strip("-")
        return f"{place:02}-{name[:80]}"

    @property
    def problems(self) -> list[str]:
        """Return the SMT-LIB scripts that the solver refuted to prove this obligation."""
        return self.scripts or [script_of(formula, ascii(self.name)) for formula in distinct(self.refuted)]


class Induction:
    """An Induction proves invariants and potentials of one game, and passes each decided obligation to `report`.

    `inductive` has the invariants that are proved so far, which later obligations may assume.
    """

    def __init__(
        self,
        system: TransitionSystem,
        clock: Clock,
        report: Callable[[Obligation], None],
        patient: bool = True,
    ) -> None:
        self._system, self.report = system, report
        example = {item.key: item.guard for item in system.any_example.value.items}
        self._decider = Decider(example, system.game.space.n, clock, patient)
        self.inductive: Sequence[Invariant] = []
        # Many obligations share a premise.
        self._satisfiable = cache(lambda premise: Solver(clock, [premise]).check(effort=_EFFORT_FOR_PREMISES))

    @property
    def _steps(self) -> list[tuple[Bool, Case | Shift]]:
        """Return every round and every shift of the game, each with the condition that it happens."""
        return [*self._system.rounds, *self._system.shifts]

    def _discharge(
        self, name: str, subject: Invariant | Potential | None, goals: Iterable[Goal]
    ) -> Obligation:
        """Decide the goals of one obligation, and compare the translations that they used with CPython."""
        obligation = Obligation(name, subject)
        for goal in goals:
            where = goal.where
            # At a start, no invariant may be assumed.
            assumed = (
                [self._system.holds(invariant, where.before.values) for invariant in self.inductive]
                if isinstance(where, Case | Shift)
                else []
            )
            self._decide(obligation, goal, assumed)
        self._system.translator.check()
        return obligation

    def _decide(self, obligation: Obligation, goal: Goal, assumed: list[Bool]) -> None:
        """Add a goal to the obligation, and try to refute its negation unless an earlier goal has failed."""
        premise = conjoin([goal.possible, *assumed])
        obligation.premises.append(both(premise, goal.relevant))
        obligation.formulas.append(both(premise, negate(goal.holds)))
        if obligation.proved:
            obligation.answer, model, refuted = self._decider.decide(obligation.formulas[-1])
            obligation.refuted += refuted
            if model is not None:
                _explain(obligation, goal.where, model)

    def _settled(self, obligation: Obligation) -> bool:
        """Report the obligation, and say whether it was proved."""
        self.report(obligation)
        return obligation.proved

    def shows(self, name: str, goals: Iterable[Goal]) -> bool:
        """Try to prove the goals of an obligation that is no invariant's and no potential's, and say whether that succeeded."""
        return self._settled(self._discharge(name, None, goals))

    def _goals(self, invariant: Invariant, places: Iterable[tuple[Bool, Place]]) -> Iterator[Goal]:
        """Yield the goal that the invariant holds in each place. An invariant of states must hold after a round or
        a shift.
        """
        for possible, where in places:
            values = (
                where.after if isinstance(where, Case | Shift) and not invariant.on_rounds else where
            ).values
            applies = self._system.applies(invariant, values).value
            yield Goal(possible, where, self._system.holds(invariant, values), applies)

    def translate(self, invariant: Invariant | None = None) -> None:
        """Translate the learner, and the invariant if one is given. Raise Untranslatable if either cannot be read."""
        system = self._system
        places: list[tuple[Bool, Place]] = [*system.rounds]
        if invariant is None:
            return
        if invariant.on_counters:
            raise Untranslatable("induction does not track counters; search can settle it")
        if system.game.is_randomised and "prediction" in invariant.needs:
            raise Untranslatable("induction does not track a chance; search can settle it")
        if not invariant.on_rounds:
            places += [*system.shifts, *system.starts, *system.positions]
        list(self._goals(invariant, places))

    def establish(self, invariants: Sequence[Invariant]) -> None:
        """Add to `inductive` the largest subset of these invariants of states that each round keeps (Houdini's
        algorithm).

        That they hold in every run also needs `never_raises`.
        """

        def shown(when: str, invariant: Invariant, places: Iterable[tuple[Bool, Place]]) -> Obligation:
            return self._discharge(f"{when}: {invariant.name}", invariant, self._goals(invariant, places))

        earlier, starts = self.inductive, self._system.starts
        trying = [
            invariant for invariant in invariants if self._settled(shown("at the start", invariant, starts))
        ]
        while True:
            self.inductive = [*earlier, *trying]
            kept = {invariant: shown("kept by each round", invariant, self._steps) for invariant in trying}
            failed = [obligation for obligation in kept.values() if not obligation.proved]
            for obligation in failed or kept.values():
                self.report(obligation)
            if not failed:
                return
            trying = [invariant for invariant in trying if kept[invariant].proved]

    def never_raises(self) -> bool:
        """Try to prove that the learner raises no exception in any round, and say whether that succeeded."""
        return self.shows("the learner raises no exception", self._without_failures(by_order=False))

    def ignores_order(self) -> bool:
        """Try to prove that no round depends on the order of a set or a dict, and say whether that succeeded."""
        goals = list(self._without_failures(by_order=True))
        trivial = all(goal.holds is True for goal in goals)
        return trivial or self.shows("the learner does not depend on the order of a set or dict", goals)

    def _without_failures(self, by_order: bool) -> Iterator[Goal]:
        """Yield for each round the goal that the learner does not fail: by depending on an order, or else in any
        other way.
        """
        for possible, case in self._system.rounds:
            guards = [
                guard for guard, what in case.response.failures if (what is DEPENDS_ON_ORDER) == by_order
            ]
            yield Goal(possible, case, negate(disjoin(guards)))

    def prove_of_rounds(self, invariant: Invariant) -> bool:
        """Try to prove that an invariant of rounds holds in each of them, and say whether that succeeded."""
        return self._settled(
            self._discharge(
                f"in each round: {invariant.name}", invariant, self._goals(invariant, self._system.rounds)
            )
        )

    def prove_potential(self, potential: Potential) -> Potential | None:
        """Try to prove a potential. Return it with the settings under which it was proved, or None if it was not.

        Its own `strict` only says which reading to try first.
        """
        if isinstance(parts := potential.function, Multiplicative):
            settled = list(map(self._settled, self._shrinking(potential, parts)))
            return replace(potential, strict=False) if all(settled) else None
        try:
            for _, position in self._system.positions:
                self._meets(potential, lambda phi, _: at_most(phi(potential.as_run)), position)
        except Untranslatable:
            if potential.exact_logarithms:
                raise
            return self.prove_potential(replace(potential, exact_logarithms=True))

        # These two obligations depend on strictness. Each is decided once, and only those of the choice are reported.
        ends = cache(partial(self._at_the_start, potential)), cache(partial(self._floor, potential))
        choices = potential.strict, not potential.strict
        strict = next((choice for choice in choices if all(end(choice).proved for end in ends)), False)
        settled = list(map(self._settled, chain((end(strict) for end in ends), self._drops(potential))))
        return replace(potential, strict=strict) if all(settled) else None

    def _at_the_start(self, potential: Potential, strict: bool) -> Obligation:
        """Decide the obligation that the potential allows no more than its limit at the start."""

        def within(first: Reading, _: Reading) -> Bool:
            compare = at_most if strict else below
            return both(compare(first(potential.as_run), Linear(potential.limit + 1)), potential.limit >= 0)

        what = f"{'⌈Φ⌉ − 1' if strict else 'Φ'} at the start is within {potential.limit}"
        return self._of_potential(potential, what, self._system.starts, within)

    def _floor(self, potential: Potential, strict: bool) -> Obligation:
        """Decide the obligation that the potential is at least 1, or if `strict` above 1, before each counted round."""
        return self._of_potential(
            potential,
            f"Φ is {'above' if strict else 'at least'} 1 wherever a counted round is possible",
            self._counted(potential, True),
            lambda before, _: (below if strict else at_most)(ONE, before(potential.as_run)),
        )

    def _drops(self, potential: Potential, factor: Linear = ONE) -> Iterator[Obligation]:
        """Decide in turn the obligations that say how the potential must change in each step."""
        for what, counted, condition in drops(potential.as_run, factor):
            yield self._of_potential(potential, what, self._counted(potential, counted), condition)

    def _shrinking(self, potential: Potential, parts: Multiplicative) -> Iterator[Obligation]:
        """Decide in turn the obligations of a multiplicative potential."""
        factor = parts.factor_in(self._system.constants)
        left = left_after(factor, potential.limit + 1)

        def within(first: Reading, _: Reading) -> Bool:
            total, floor = first(parts.total), first(parts.floor)
            return conjoin([potential.limit >= 0, below(ZERO, floor), below(total.times(left), floor)])

        what = f"{potential.limit + 1} counted rounds would take the first total below its floor"
        yield self._of_potential(potential, what, self._system.starts, within)
        yield from self._drops(potential, Linear(factor))

    def _counted(self, potential: Potential, counted: bool | None) -> list[tuple[Bool, Case | Shift]]:
        """Return the steps that the potential counts if `counted` is True, the others if it is False, and all if it
        is None.
        """
        return [
            (possible, step)
            for possible, step in self._steps
            if counted in (None, isinstance(step, Case) and step.kind in COUNTS[potential.count])
        ]

    def _of_potential(
        self, potential: Potential, what: str, places: Iterable[tuple[Bool, Place]], condition: Condition
    ) -> Obligation:
        """Decide the obligation that a potential meets the condition in each of the places, which are steps or starts."""
        goals = (
            Goal(possible, where, self._meets(potential, condition, where)) for possible, where in places
        )
        return self._discharge(f"{potential.name}: {what}", potential, goals)

    def _meets(self, potential: Potential, condition: Condition, where: Place) -> Bool:
        """Return the formula that says that a potential meets the condition in this place, and raises no exception
        there.
        """
        failures: list[Bool] = []

        def read(when: str, function: Any) -> Linear:
            outcome = self._system.measure(function, getattr(where, when, where).values)
            failures.append(outcome.fails)
            try:
                return ZERO if outcome.fails is True else as_number(outcome.value).value
            except Unsupported as construct:
                raise Untranslatable(
                    f"the potential of {potential.name} must be an int or a Fraction: cannot translate {construct}."
                ) from None

        holds = condition(partial(read, "before"), partial(read, "after"))
        return both(negate(disjoin(failures)), holds)

    def premises_can_be_met(self, obligation: Obligation) -> bool | None:
        """Say whether the obligation speaks of any case at all, or return None if the solver cannot tell quickly."""
        if Answer.SAT in map(self._satisfiable, obligation.premises):
            return True
        return None if Answer.UNKNOWN in map(self._satisfiable, obligation.premises) else False


def _explain(obligation: Obligation, where: Place, model: Valuation) -> None:
    """Store on a failed obligation the plain values of the state and the round that break it."""

    def plain(values: Values) -> Values:
        return {name: evaluated(value, model) for name, value in values.items()}

    obligation.witness = plain(where.values)
    if isinstance(where, Case | Shift):
        obligation.witness_after = plain(where.after.values)
    if isinstance(where, Case):
        obligation.failure = next((what for guard, what in where.response.failures if model(guard)), None)
    obligation.is_approximate = model.is_approximate
