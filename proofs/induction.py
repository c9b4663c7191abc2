"""Proofs for sequences of any length: invariants by induction, and bounds by a potential."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from learners.games.rounds import COUNTS, kind_of
from proofs.invariants import Invariant
from proofs.logic import expressions as logic
from proofs.logic.expressions import ONE, ZERO, Bool, Linear, both, conjoin, disjoin, negate, same
from proofs.solving.solver import Answer, Clock, Solver
from proofs.solving.strategy import Decider
from proofs.system import SymbolicGame
from proofs.translation.shapes import evaluated
from proofs.translation.translator import DEPENDS_ON_ORDER
from proofs.translation.values import Unsupported, Untranslatable, as_number

Values = dict[str, Any]
_SHOWN = ("state", "target", "fpl_left", "fnl_left", "x", "truth", "label", "prediction", "after")


class Case(NamedTuple):
    """A start, a position or a round: the values that invariants may name, and what is assumed of them."""

    values: Values
    premise: Bool
    before: Values  # the position whose invariants may be assumed; empty for the start
    after: Values  # the position that a round leads to
    failures: Sequence[tuple[Bool, str]] = ()


class Goal(NamedTuple):
    case: Case
    holds: Bool
    relevant: Bool = True  # the case is one that the obligation speaks of


@dataclass
class Obligation:
    name: str
    answer: Answer = Answer.UNSAT
    formulas: list[Bool] = field(default_factory=list)  # one for each case, each to be refuted
    premises: list[Bool] = field(default_factory=list)
    witness: Values | None = None  # plain values, from a state that may be unreachable
    detail: str | None = None
    invariant: Invariant | None = None  # the one that it is about

    @property
    def proved(self) -> bool:
        return self.answer is Answer.UNSAT


class Induction:
    """`report` receives each obligation once it is decided."""

    def __init__(
        self, game: SymbolicGame, clock: Clock, report: Callable[[Obligation], None], patient: bool = True
    ) -> None:
        self._game, self._clock, self._report = game, clock, report
        self._x = game.example(b"round")
        self._targets = game.targets()
        self._decider = Decider(self._x.value.members, game.game.space.n, clock, patient)
        self.inductive: list[Invariant] = []
        self._holds: dict[tuple[Invariant, int], Bool] = {}

    @cached_property
    def _starts(self) -> list[Case]:
        game = self._game.game
        position = {"state": self._game.start, "fpl_left": game.fpl, "fnl_left": game.fnl}
        return [Case({**position, "target": target}, legal, {}, {}) for target, legal in self._targets]

    @cached_property
    def _positions(self) -> list[Case]:
        game, cases = self._game.game, []
        for (target, legal), fpl_left, fnl_left in product(
            self._targets, range(game.fpl + 1), range(game.fnl + 1)
        ):
            self._clock()
            position = {
                "state": self._game.any_state,
                "target": target,
                "fpl_left": fpl_left,
                "fnl_left": fnl_left,
            }
            cases.append(Case(position, legal, position, {}))
        return cases

    @cached_property
    def _rounds(self) -> list[Case]:
        """Splitting on the truth, the label and the prediction leaves `update` with few branches."""
        game, x, state = self._game, self._x.value, self._game.any_state
        predicted = game.predict(state, x)
        flags = (False, True)
        updates = {
            (label, said): game.update(state, x, label, {predicted.value: said})
            for label, said in product(flags, flags)
        }
        cases = []
        for position, truth, label, said in product(self._positions, flags, flags, flags):
            before, update = position.values, updates[label, said]
            left = {
                "fpl_left": before["fpl_left"] - (label > truth),
                "fnl_left": before["fnl_left"] - (label < truth),
            }
            premise = conjoin(
                [
                    position.premise,
                    self._x.legal,
                    same(truth, game.label_of(before["target"], x)),
                    same(said, predicted.value),
                ]
            )
            if min(left.values()) >= 0 and premise is not False:
                values = {
                    **before,
                    "x": x,
                    "truth": truth,
                    "label": label,
                    "prediction": said,
                    "after": update.value,
                }
                after = (
                    before
                    if update.value is state and label == truth
                    else {**before, **left, "state": update.value}
                )
                cases.append(Case(values, premise, before, after, [*predicted.failures, *update.failures]))
        return cases

    def _invariant(self, invariant: Invariant, values: Values) -> Bool:
        key = invariant, id(values)
        if key not in self._holds:
            self._holds[key] = self._game.holds(invariant, values)
        return self._holds[key]

    def _goals(self, invariant: Invariant, cases: Iterable[Case], after: bool = False) -> Iterator[Goal]:
        for case in cases:
            values = case.after if after else case.values
            yield Goal(case, self._invariant(invariant, values), self._game.applies(invariant, values).value)

    def _discharge(self, name: str, goals: Iterable[Goal], invariant: Invariant | None = None) -> Obligation:
        obligation = Obligation(name, invariant=invariant)
        for case, holds, relevant in goals:
            assumed = (
                [self._invariant(invariant, case.before) for invariant in self.inductive]
                if case.before
                else []
            )
            premise = conjoin([case.premise, *assumed])
            obligation.premises.append(both(premise, relevant))
            obligation.formulas.append(both(premise, negate(holds)))
            if obligation.proved:
                obligation.answer, model = self._decider.decide(obligation.formulas[-1])
                if model is not None:
                    obligation.witness = {
                        k: evaluated(case.values[k], model) for k in _SHOWN if k in case.values
                    }
                    obligation.detail = next((what for guard, what in case.failures if model(guard)), None)
        self._game.translator.check()
        return obligation

    def _settled(self, name: str, goals: Iterable[Goal], invariant: Invariant | None = None) -> bool:
        obligation = self._discharge(name, goals, invariant)
        self._report(obligation)
        return obligation.proved

    def translate_learner(self) -> None:
        """Raises Untranslatable if the learner is outside the subset."""
        _ = self._rounds

    def translate(self, invariant: Invariant) -> None:
        """Raises Untranslatable if the invariant is outside the subset."""
        positions = [*(c.values for c in (*self._starts, *self._positions)), *(c.after for c in self._rounds)]
        for values in (c.values for c in self._rounds) if invariant.on_rounds else positions:
            self._invariant(invariant, values)

    def establish(self, invariants: Sequence[Invariant]) -> None:
        """Find the largest subset of these state invariants that is inductive, if the learner never fails."""
        self.inductive = [
            invariant
            for invariant in invariants
            if self._settled(
                f"at the start: {invariant.name}", self._goals(invariant, self._starts), invariant
            )
        ]
        while True:
            kept = {
                invariant: self._discharge(
                    f"kept by each round: {invariant.name}",
                    self._goals(invariant, self._rounds, after=True),
                    invariant,
                )
                for invariant in self.inductive
            }
            failed = [invariant for invariant, obligation in kept.items() if not obligation.proved]
            for invariant in failed or kept:
                self._report(kept[invariant])
            if not failed:
                break
            self.inductive = [invariant for invariant in self.inductive if invariant not in failed]

    def never_raises(self) -> bool:
        return self._settled("the learner raises no exception", self._without_failures(by_order=False))

    def ignores_order(self) -> bool:
        goals = list(self._without_failures(by_order=True))
        trivial = all(goal.holds is True for goal in goals)
        return trivial or self._settled("the learner does not depend on the order of a set or dict", goals)

    def _without_failures(self, by_order: bool) -> Iterator[Goal]:
        for case in self._rounds:
            failures = [each for each in case.failures if (each[1] == DEPENDS_ON_ORDER) == by_order]
            yield Goal(case, negate(disjoin(guard for guard, _ in failures)))

    def prove_of_rounds(self, invariant: Invariant) -> bool:
        return self._settled(
            f"in each round: {invariant.name}", self._goals(invariant, self._rounds), invariant
        )

    def prove_potential(self, potential: Callable[..., Any], count: str, limit: int, subject: str) -> bool:
        """Then no run counts more than `limit`, and none counts more than Φ from any reachable position."""

        def goal(case: Case, holds: Callable[..., Bool], *positions: Values) -> Goal:
            outcomes = [self._game.call(potential, position) for position in positions]
            fails = disjoin(outcome.fails for outcome in outcomes)
            try:
                return Goal(
                    case,
                    fails is not True
                    and both(negate(fails), holds(*(as_number(o.value).value for o in outcomes))),
                )
            except Unsupported as construct:
                raise Untranslatable(
                    f"the potential of {subject} must be an int or a Fraction: cannot translate {construct}."
                ) from None

        def drops(counted: bool) -> Iterator[Goal]:
            for case in self._rounds:
                kind = kind_of(case.values["truth"], case.values["label"], case.values["prediction"])
                if (kind in COUNTS[count]) == counted:
                    yield goal(
                        case,
                        lambda old, new: logic.at_most(new + (ONE if counted else ZERO), old),
                        case.before,
                        case.after,
                    )

        obligations = {
            f"Φ at the start is within {limit}": (
                goal(c, lambda phi: logic.below(phi, Linear(limit + 1)), c.values) for c in self._starts
            ),
            "Φ is never negative": (
                goal(c, lambda phi: logic.at_most(ZERO, phi), c.values) for c in self._positions
            ),
            "no other round raises Φ": drops(counted=False),
            "each counted round lowers Φ by at least 1": drops(counted=True),
        }
        return all([self._settled(f"{subject}: {name}", goals) for name, goals in obligations.items()])  # noqa: C419

    def premises_can_be_met(self, obligation: Obligation) -> bool | None:
        """None if the solver cannot tell quickly."""
        answers = set()
        for premise in obligation.premises:
            answers.add(
                Answer.UNSAT if premise is False else Solver(self._clock, [premise]).check(effort=2_000_000)
            )
            if Answer.SAT in answers:
                return True
        return None if Answer.UNKNOWN in answers else False
