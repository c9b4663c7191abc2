"""Proofs for sequences of any length: invariants by induction, and bounds by a potential.

An invariant that holds at the start and is kept by every round holds in every reachable position. A potential that
is never negative, rises in no round and falls by at least 1 in each counted one is a ranking function: no run counts
more than its value at the start. Each obligation is proved only if the solver finds its negation unsatisfiable.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from learners.games.rounds import COUNTS
from proofs.invariants import Invariant, Potential
from proofs.logic import expressions as logic
from proofs.logic.expressions import (
    ONE,
    ZERO,
    Bool,
    Flag,
    Linear,
    Substitution,
    both,
    conjoin,
    disjoin,
    negate,
)
from proofs.solving.solver import Answer, Clock, Solver
from proofs.solving.strategy import Decider
from proofs.source_code import Unsupported
from proofs.system import Case, SymbolicPosition, TransitionSystem, Values
from proofs.translation.shapes import evaluated
from proofs.translation.translator import DEPENDS_ON_ORDER
from proofs.translation.values import Untranslatable, as_number, members_of

_EFFORT_FOR_PREMISES = 2_000_000  # z3's steps


class Goal(NamedTuple):
    """What must hold of a start, a position or a round, given that it is `possible`."""

    possible: Bool
    where: SymbolicPosition | Case
    holds: Bool
    relevant: Bool = True  # it is one that the obligation speaks of
    is_start: bool = False  # so no invariant may be assumed


@dataclass
class Obligation:
    name: str
    subject: Invariant | Potential | None  # None for one about the learner
    answer: Answer = Answer.UNSAT
    formulas: list[Bool] = field(default_factory=list)  # one for each goal, each to be refuted
    refuted: list[Bool] = field(default_factory=list)  # what the solver really refuted in their place
    premises: list[Bool] = field(default_factory=list)
    witness: Values | None = None  # plain values, from a state that may be unreachable
    witness_after: Values | None = None  # of the position that the witness's round leads to
    failure: str | None = None  # how the learner fails there

    @property
    def proved(self) -> bool:
        return self.answer is Answer.UNSAT


class Induction:
    """`report` receives each obligation once it is decided."""

    def __init__(
        self,
        system: TransitionSystem,
        clock: Clock,
        report: Callable[[Obligation], None],
        patient: bool = True,
    ) -> None:
        self._system, self._clock, self._report = system, clock, report
        example = {
            str(a): flag for a, flag in members_of(system.any_example.value).items() if isinstance(flag, Flag)
        }
        self._decider = Decider(example, system.game.space.n, clock, patient)
        self.inductive: list[Invariant] = []

    @cached_property
    def _rounds(self) -> list[tuple[Bool, Case]]:
        system = self._system
        return [
            (both(legal, case.guard), case)
            for legal, position in system.positions
            for case in system.cases(position, system.any_example)
        ]

    def _discharge(
        self, name: str, subject: Invariant | Potential | None, goals: Iterable[Goal]
    ) -> Obligation:
        obligation = Obligation(name, subject)
        for possible, where, holds, relevant, is_start in goals:
            before = (where.before if isinstance(where, Case) else where).values
            assumed = () if is_start else [self._system.holds(each, before) for each in self.inductive]
            premise = conjoin([possible, *assumed])
            obligation.premises.append(both(premise, relevant))
            obligation.formulas.append(both(premise, negate(holds)))
            if obligation.proved:
                obligation.answer, model, refuted = self._decider.decide(obligation.formulas[-1])
                obligation.refuted += refuted
                if model is not None:
                    _explain(obligation, where, model)
        self._system.translator.check()
        return obligation

    def _settled(self, name: str, subject: Invariant | Potential | None, goals: Iterable[Goal]) -> bool:
        self._report(obligation := self._discharge(name, subject, goals))
        return obligation.proved

    def _goals(
        self,
        invariant: Invariant,
        places: Iterable[tuple[Bool, SymbolicPosition | Case]],
        is_start: bool = False,
    ) -> Iterator[Goal]:
        """In a round, an invariant of states speaks of the position after it."""
        for possible, where in places:
            values = (where.after if isinstance(where, Case) and not invariant.on_rounds else where).values
            applies = self._system.applies(invariant, values).value
            yield Goal(possible, where, self._system.holds(invariant, values), applies, is_start)

    def translate(self, invariant: Invariant | None = None) -> None:
        """Raises Untranslatable if the learner, or the invariant, is outside the subset."""
        rounds = self._rounds
        if invariant is not None:
            system = self._system
            list(
                self._goals(
                    invariant, rounds if invariant.on_rounds else [*rounds, *system.starts, *system.positions]
                )
            )

    def establish(self, invariants: Sequence[Invariant]) -> None:
        """Houdini: find the largest subset of these state invariants that is inductive, if the learner never fails."""
        self.inductive = [
            each
            for each in invariants
            if self._settled(
                f"at the start: {each.name}", each, self._goals(each, self._system.starts, is_start=True)
            )
        ]
        while True:
            kept = [
                self._discharge(f"kept by each round: {each.name}", each, self._goals(each, self._rounds))
                for each in self.inductive
            ]
            failed = [obligation for obligation in kept if not obligation.proved]
            for obligation in failed or kept:
                self._report(obligation)
            if not failed:
                return
            self.inductive = [
                each for each, obligation in zip(self.inductive, kept, strict=True) if obligation.proved
            ]

    def never_raises(self) -> bool:
        return self._settled("the learner raises no exception", None, self._without_failures(by_order=False))

    def ignores_order(self) -> bool:
        goals = list(self._without_failures(by_order=True))
        trivial = all(goal.holds is True for goal in goals)
        return trivial or self._settled(
            "the learner does not depend on the order of a set or dict", None, goals
        )

    def _without_failures(self, by_order: bool) -> Iterator[Goal]:
        for possible, case in self._rounds:
            guards = [
                guard for guard, what in case.response.failures if (what is DEPENDS_ON_ORDER) == by_order
            ]
            yield Goal(possible, case, negate(disjoin(guards)))

    def prove_of_rounds(self, invariant: Invariant) -> bool:
        return self._settled(
            f"in each round: {invariant.name}", invariant, self._goals(invariant, self._rounds)
        )

    def prove_potential(self, potential: Potential) -> bool:
        """Then no run counts more than its limit, and none counts more than Φ from any reachable position."""
        system = self._system

        def of_values(holds: Callable[..., Bool], *positions: SymbolicPosition) -> Bool:
            outcomes = [system.call(potential.function, position.values) for position in positions]
            fails = disjoin(outcome.fails for outcome in outcomes)
            try:
                return fails is not True and both(
                    negate(fails), holds(*(as_number(o.value).value for o in outcomes))
                )
            except Unsupported as construct:
                raise Untranslatable(
                    f"the potential of {potential.name} must be an int or a Fraction: cannot translate {construct}."
                ) from None

        def drops(by: Linear) -> Iterator[Goal]:
            for possible, case in self._rounds:
                if (case.kind in COUNTS[potential.count]) == (by is ONE):
                    yield Goal(
                        possible,
                        case,
                        of_values(lambda old, new: logic.at_most(new + by, old), case.before, case.after),
                    )

        above = Linear(potential.limit + 1)
        obligations = {
            f"Φ at the start is within {potential.limit}": (
                Goal(legal, start, of_values(lambda phi: logic.below(phi, above), start), is_start=True)
                for legal, start in system.starts
            ),
            "Φ is never negative": (
                Goal(legal, position, of_values(lambda phi: logic.at_most(ZERO, phi), position))
                for legal, position in system.positions
            ),
            "no other round raises Φ": drops(by=ZERO),
            "each counted round lowers Φ by at least 1": drops(by=ONE),
        }
        settled = [
            self._settled(f"{potential.name}: {name}", potential, goals)
            for name, goals in obligations.items()
        ]
        return all(settled)

    def premises_can_be_met(self, obligation: Obligation) -> bool | None:
        """None if the solver cannot tell quickly."""
        answers = set()
        for premise in obligation.premises:
            answers.add(
                Answer.UNSAT
                if premise is False
                else Solver(self._clock, [premise]).check(effort=_EFFORT_FOR_PREMISES)
            )
            if Answer.SAT in answers:
                return True
        return None if Answer.UNKNOWN in answers else False


def _explain(obligation: Obligation, where: SymbolicPosition | Case, model: Substitution) -> None:
    def plain(values: Values) -> Values:
        return {name: evaluated(value, model) for name, value in values.items()}

    obligation.witness = plain(where.values)
    if isinstance(where, Case):
        obligation.witness_after = plain(where.after.values)
        obligation.failure = next((what for guard, what in where.response.failures if model(guard)), None)
