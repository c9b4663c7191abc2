"""A game as n like attributes and some shared registers, which meet only in linear conditions on sums.

Each case of a round is split on every condition that is not one attribute's own. What is left of it is a list of
constraints Σ each + once ≤ 0, and the next value of each register. Its size does not depend on n.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import filterfalse, islice
from typing import NamedTuple, TypeAlias, cast

from learners.concepts.attribute_sets import AttributeSets
from learners.containers import distinct, map_values, only, without
from learners.formulas.syntax import Formula
from proofs.inference.aggregates import RELEVANCE, Aggregates, is_own
from proofs.inference.records import IRRELEVANT, RELEVANT, SHARED, OutOfReach, Role
from proofs.inference.registers import Register, Registers
from proofs.logic import expressions as logic
from proofs.logic.expressions import (
    ONE,
    Bool,
    Flag,
    Floor,
    Linear,
    NonPositive,
    Product,
    Quantity,
    Substitution,
    Variable,
)
from proofs.solving.solver import Answer, Clock, Solver
from proofs.system import SymbolicPosition, TransitionSystem
from proofs.translation.containers import truth
from proofs.translation.values import Value, fields_of

_MOST_TRANSITIONS, _MOST_BUDGETS = 600, 50
Budgets: TypeAlias = tuple[int, ...]


class Total(NamedTuple):
    """The sum of `each` over the attributes, plus `once`."""

    each: Linear
    once: Linear


class Constraint(NamedTuple):
    """The sum of `each` over the attributes, plus `once`, is at most 0 or, if `strict`, below it."""

    each: Linear
    once: Linear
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
        self._view = view = Aggregates([relevant, others])

        view.assumed = {
            view.variable(each.present) for each in self._registers.every if each.present is not None
        }
        positions = [position for _, position in system.positions]
        self.budget_names = _budget_names(positions)
        self.budgets = distinct(map(self._budgets_in, positions))
        own, shared = (
            [self._slot(each, start.state) for each in registers]
            for registers in (self._registers.own, self._registers.shared)
        )
        self.slots: dict[Role, list[Slot]] = {RELEVANT: own, IRRELEVANT: own, SHARED: shared}
        self.relevance, self.fewest_relevant = logic.gate(RELEVANCE), len(relevant)
        self._always: list[Constraint] = []
        if fixed is None:
            self.relevance = self._relevance(start.values["target"])
            if isinstance(system.game.targets, AttributeSets):
                self.fewest_relevant = system.game.targets.fewest_attributes
        else:
            self._always = [
                Constraint(self.relevance.times(sign), Linear(-sign * len(relevant))) for sign in (1, -1)
            ]
        self.start = next(
            self._transitions("start", legal, start, SymbolicPosition(system.any_state, start.env))
        )
        transitions = (
            each
            for possible, case in system.rounds
            for each in self._transitions(case.kind, possible, case.before, case.after)
        )
        self.transitions = list(islice(transitions, _MOST_TRANSITIONS + 1))
        if len(self.transitions) > _MOST_TRANSITIONS:
            raise OutOfReach("a round can go too many ways")

    def _slot(self, register: Register, start: Value) -> Slot:
        value, at_start = self._read(register, self._system.any_state), self._read(register, start)
        if at_start.parts:
            raise OutOfReach("its start tells attributes apart")
        return Slot(register.text, self._view.variable(register.variable), value, at_start.constant)

    def _read(self, register: Register, state: Value) -> Linear:
        view, seen_by = self._view, partial(self._registers.read, register, state)
        if register in self._registers.shared:
            return view.number(seen_by(view.samples[0]), summed=True)
        return view.of_each({a: view.number(seen_by(a)) for a in view.samples})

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
        values = [self._read(each, after.state) for each in self._registers.every]
        owned, budgets = len(self._registers.own), (self._budgets_in(before), self._budgets_in(after))
        cases = self._split(condition, self._shares_in(condition, *values), values)
        for constraints, shares, after_it in cases:
            own = tuple(after_it[:owned])
            for value in [*shares.values(), *own]:
                self._require_own(value)
            shared = tuple(_total(value, shares) for value in after_it[owned:])
            yield Transition(kind, *budgets, (*constraints, *self._always), own, shared)

    def _shares_in(self, *roots: Bool | Linear) -> dict[Quantity, Linear]:
        """Of the sums that the roots depend on, inner ones first."""
        found = set(logic.variables(*roots))
        for variable, share in reversed(self._view.shares.items()):
            if variable in found:
                found.update(logic.variables(share))
        return only(self._view.shares, found)

    def _split(
        self,
        condition: Bool,
        shares: dict[Quantity, Linear],
        values: list[Linear],
        constraints: tuple[Constraint, ...] = (),
        path: Bool = True,
    ) -> Iterator[tuple[tuple[Constraint, ...], dict[Quantity, Linear], list[Linear]]]:
        """Cases that contradict themselves are left out here, where strictness is known."""
        if condition is False or self._solver.check(path) is Answer.UNSAT:
            return
        atoms = logic.nodes_of(Flag | NonPositive, *shares.values(), condition, *values)
        if (atom := next(filterfalse(is_own, atoms), None)) is None:
            yield constraints, shares, values
            return
        value = atom.value if isinstance(atom, NonPositive) else ONE - logic.gate(atom)
        for holds in (True, False):
            bound, strict = logic.as_inequality(value, holds)
            constraint = Constraint(*_total(bound, shares), strict)
            resolved = Substitution({atom: holds})
            yield from self._split(
                resolved(condition),
                map_values(resolved, shares),
                list(map(resolved, values)),
                (*constraints, constraint),
                logic.both(path, logic.same(holds, atom)),
            )

    def _require_own(self, value: Linear) -> None:
        if any(isinstance(node, Product) for node in logic.walk(value)):
            raise OutOfReach("it multiplies two numbers that both vary")
        if any(node in self._view.shares for node in logic.variables(value)):
            raise OutOfReach("an attribute's next value depends on a sum over the attributes")


def _total(value: Linear, shares: dict[Quantity, Linear]) -> Total:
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
