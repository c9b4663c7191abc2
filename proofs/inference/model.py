"""A game as n like attributes and some shared registers, which meet only in linear conditions on sums.

Each case of a round is split on every condition that is not one attribute's own. What is left of it is a list of
constraints Σ each + once ≤ 0, and the next value of each register. Its size does not depend on n.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias, cast

from learners.concepts.attribute_sets import AttributeSets
from learners.containers import distinct, without
from learners.formulas.syntax import Formula
from proofs.inference.aggregates import RELEVANCE, Aggregates, is_own
from proofs.inference.records import IRRELEVANT, RELEVANT, SHARED, OutOfReach, Role
from proofs.inference.registers import Registers
from proofs.logic import expressions as logic
from proofs.logic.expressions import (
    ONE,
    Bool,
    Flag,
    Floor,
    Linear,
    NonPositive,
    Product,
    Substitution,
    Variable,
)
from proofs.solving.solver import Answer, Clock, Solver
from proofs.system import SymbolicPosition, TransitionSystem
from proofs.translation.operations import truth
from proofs.translation.values import Value, fields_of

_MOST_TRANSITIONS, _MOST_BUDGETS = 600, 50
Budgets: TypeAlias = tuple[int, ...]


class Total(NamedTuple):
    """The sum of `each` over the attributes, plus `once`."""

    each: Linear
    once: Linear


class Constraint(NamedTuple):
    total: Total  # is at most 0
    strict: bool = False


class Transition(NamedTuple):
    kind: str
    source: Budgets
    to: Budgets
    constraints: tuple[Constraint, ...]
    own: tuple[Linear, ...]  # an attribute's registers after it
    shared: tuple[Total, ...]


class Slot(NamedTuple):
    """A register, as one attribute sees it."""

    text: str
    variable: Variable
    value: Linear
    start: logic.Rational


class Model:
    def __init__(self, system: TransitionSystem, clock: Clock) -> None:
        self._solver = Solver(clock)
        self._system, self.size = system, len(system.attributes)
        if system.shifts:
            raise OutOfReach("the target may shift, which changes the roles of the attributes")
        if len(system.starts) > 1:
            raise OutOfReach(f"a member of {system.game.targets} is not one choice for each attribute")
        legal, start = system.starts[0]
        self._registers, fixed = Registers(system), system.game.target
        relevant = [a for a in system.attributes if fixed is not None and a in fixed.attributes]
        others = [a for a in system.attributes if a not in relevant]
        self._view = view = Aggregates([others] if fixed is None else [relevant, others])

        view.assumed = {
            view.variable(each.present) for each in self._registers.every if each.present is not None
        }
        positions = [position for _, position in system.positions]
        self.budget_names = _budget_names(positions)
        self.budgets = distinct(map(self._budgets_in, positions))
        own, shared = self._slots(start.state)
        self.slots: dict[Role, list[Slot]] = {RELEVANT: own, IRRELEVANT: own, SHARED: shared}
        self.relevance = (
            logic.gate(RELEVANCE) if fixed is not None else self._relevance(start.values["target"])
        )
        targets = system.game.targets
        self.fewest_relevant = (
            targets.fewest_attributes
            if fixed is None and isinstance(targets, AttributeSets)
            else len(relevant)
        )
        size = [Total(self.relevance.times(sign), Linear(-sign * len(relevant))) for sign in (1, -1)]
        self._always = tuple(map(Constraint, size)) if fixed is not None else ()
        self.start = next(
            self._transitions("start", legal, start, SymbolicPosition(system.any_state, start.env))
        )
        self.transitions: list[Transition] = []
        for possible, case in system.rounds:
            self.transitions += self._transitions(case.kind, possible, case.before, case.after)
            self._require_few(len(self.transitions))

    def _slots(self, start: Value) -> tuple[list[Slot], list[Slot]]:
        registers, view = self._registers, self._view
        values, starts = self._read(self._system.any_state), self._read(start)
        if any(each.parts for each in starts):
            raise OutOfReach("its start tells attributes apart")
        slots = [
            Slot(register.text, view.variable(register.variable), value, at_start.constant)
            for register, value, at_start in zip(registers.every, values, starts, strict=True)
        ]
        return slots[: len(registers.own)], slots[len(registers.own) :]

    def _read(self, state: Value) -> list[Linear]:
        registers, view = self._registers, self._view
        own = [
            view.of_each({a: view.number(registers.read(each, state, a)) for a in view.samples})
            for each in registers.own
        ]
        return [
            *own,
            *(
                view.number(registers.read(each, state, view.samples[0]), summed=True)
                for each in registers.shared
            ),
        ]

    def _relevance(self, target: Value) -> Linear:
        outcome = self._system.translator.draft(_is_relevant, target, self._view.samples[0])
        return self._view.number(logic.gate(truth(outcome.value)))

    def _budgets_in(self, position: SymbolicPosition) -> Budgets:
        return tuple(int(cast(int, position.values[name])) for name in self.budget_names)

    def _transitions(
        self, kind: str, guard: Bool, before: SymbolicPosition, after: SymbolicPosition
    ) -> Iterator[Transition]:
        # Any example is allowed in place of listed ones, which tell attributes apart.
        listed = (
            set(logic.conjuncts(self._system.any_example.legal)) if self._system.game.space.listed else set()
        )
        condition = self._view.all_of(each for each in logic.conjuncts(guard) if each not in listed)
        values, owned = self._read(after.state), len(self._registers.own)
        sums = self._sums_in([logic.gate(condition), *values])
        for count, (constraints, forms) in enumerate(
            self._split(condition, [*(self._view.shares[s] for s in sums), *values], sums)
        ):
            self._require_few(count)
            shares, values = dict(zip(sums, forms, strict=False)), forms[len(sums) :]
            for value in [*shares.values(), *values[:owned]]:
                self._require_own(value)
            shared = tuple(_total(value, shares) for value in values[owned:])
            budgets = self._budgets_in(before), self._budgets_in(after)
            yield Transition(kind, *budgets, (*constraints, *self._always), tuple(values[:owned]), shared)

    def _sums_in(self, roots: Sequence[Linear]) -> list[logic.Quantity]:
        """Inner ones first."""
        found = set(logic.variables(*roots))
        for variable, share in reversed(self._view.shares.items()):
            if variable in found:
                found.update(logic.variables(share))
        return [variable for variable in self._view.shares if variable in found]

    def _split(
        self, condition: Bool, forms: list[Linear], sums: list[logic.Quantity], path: Bool = True
    ) -> Iterator[tuple[list[Constraint], list[Linear]]]:
        """`forms` begins with the shares of the sums. Cases that contradict themselves are left out here, where strictness is known."""
        if condition is False or self._solver.check(path) is Answer.UNSAT:
            return
        atoms = logic.nodes_of(Flag | NonPositive, *forms[: len(sums)], condition, *forms[len(sums) :])
        if (atom := next((each for each in atoms if not is_own(each)), None)) is None:
            yield [], forms
            return
        value = atom.value if isinstance(atom, NonPositive) else ONE - logic.gate(atom)
        for holds in (True, False):
            bound = value if holds else Linear(int(value.integer)) - value
            constraint = Constraint(
                _total(bound, dict(zip(sums, forms, strict=False))), not (holds or value.integer)
            )
            resolved = Substitution({atom: holds})
            for constraints, rest in self._split(
                resolved(condition),
                list(map(resolved, forms)),
                sums,
                logic.both(path, logic.same(holds, atom)),
            ):
                yield [constraint, *constraints], rest

    def _require_own(self, value: Linear) -> None:
        if any(isinstance(node, Product) for node in logic.walk(value)):
            raise OutOfReach("it multiplies two numbers that both vary")
        if any(node in self._view.shares for node in logic.variables(value)):
            raise OutOfReach("an attribute's next value depends on a sum over the attributes")

    @staticmethod
    def _require_few(transitions: int) -> None:
        if transitions > _MOST_TRANSITIONS:
            raise OutOfReach("a round can go too many ways")


def _total(value: Linear, shares: dict[logic.Quantity, Linear]) -> Total:
    once = Linear(value.constant, without(value.parts, shares))
    if any(node in shares or isinstance(node, Product | Floor) for node in logic.walk(once)):
        raise OutOfReach("it multiplies or rounds a sum or a shared number")
    return Total(
        logic.total(shares[term].times(c) for term, c in value.parts.items() if term in shares),
        once,
    )


def _is_relevant(target: Formula, attribute: str) -> bool:
    return attribute in target.attributes


def _budget_names(positions: Sequence[SymbolicPosition]) -> tuple[str, ...]:
    """The fields of the env that change."""
    envs = [without(fields_of(each.env) or {}, ["target"]) for each in positions]
    if len(envs) > _MOST_BUDGETS or not all(isinstance(value, int) for env in envs for value in env.values()):
        raise OutOfReach(f"the adversary's budgets can stand in more than {_MOST_BUDGETS} ways")
    return tuple(name for name in envs[0] if len({env[name] for env in envs}) > 1)
