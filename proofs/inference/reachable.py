"""Invariants by abstract interpretation: what each register can hold, for each role and each budget that is left.

Registers that take few values are tabulated together. One that takes too many gets a range, which is widened to the
constants of the source. An attribute takes part in a round only if the others could then meet its constraints.
"""

import math
from bisect import insort
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from proofs.inference.model import Model, Transition
from proofs.inference.pieces import End, Interval, Piece, cut
from proofs.inference.records import IRRELEVANT, RELEVANT, SHARED, Role
from proofs.logic import expressions as logic
from proofs.logic.expressions import Flag, Linear, NonPositive, Quantity, Rational, Substitution, Unknown

ROLES: tuple[Role, ...] = (RELEVANT, IRRELEVANT, SHARED)
# A proof enumerates a few cells for each row, and a tabulated shared register multiplies nothing but the output.
_MOST_ROWS = {RELEVANT: 100, IRRELEVANT: 40, SHARED: 40}
_EXACT_JOINS = 3  # of a range's end, before it jumps to the next constant
_NARROWINGS = 3
Row: TypeAlias = tuple[Rational, ...]


@dataclass
class Domain:
    rows: dict[Row, None]  # in the order in which they were found
    ranges: dict[int, Interval]  # of each register that is not tabulated


class Situation(NamedTuple):
    """A convex set of values of one role's registers in one transition, and what they give."""

    role: Role
    row: Row
    piece: Piece
    constraints: tuple[Linear, ...]  # its part of each of the transition's
    before: tuple[Linear, ...]  # each register
    after: tuple[Linear, ...]
    for_shared: tuple[Linear, ...]  # what an attribute adds to each shared register

    def rise(self, register: int) -> Linear:
        return self.after[register] - self.before[register]


class _TooManyValues(Exception):
    """Its arguments are a role, and the register of it that needs a range."""


class Reachable:
    def __init__(self, model: Model, clock: Callable[[], float]) -> None:
        self.model, self.clock = model, clock
        self.ranged: dict[Role, list[int]] = {role: [] for role in ROLES}
        self._constants = sorted({0, *_constants_in(model)})
        self._cut: dict[object, list[Piece]] = {}
        while True:
            try:
                self._close()
                return
            except _TooManyValues as overflow:
                role, register = overflow.args
                insort(self.ranged[role], register)

    def tabulated(self, role: Role) -> list[int]:
        return [i for i in range(len(self.model.slots[role])) if i not in self.ranged[role]]

    def texts(self, role: Role, registers: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.model.slots[role][i].text for i in registers)

    def _at_the_start(self) -> dict[Role, Domain]:
        def domain(role: Role) -> Domain:
            starts = [slot.start for slot in self.model.slots[role]]
            row = tuple(starts[i] for i in self.tabulated(role))
            return Domain({row: None}, {i: Interval(starts[i], starts[i]) for i in self.ranged[role]})

        return {role: domain(role) for role in ROLES}

    def first_situations(self) -> list[Situation]:
        """Those of the model's start, for every role."""
        return self._possible(self.model.start, self._at_the_start())[0]

    def rounds(self) -> Iterator[tuple[Transition, list[Situation]]]:
        """Each transition that can happen, with its situations."""
        for transition in self.model.transitions:
            if situations := self._possible(transition, self.domains[transition.source])[0]:
                yield transition, situations

    def row_after(self, situation: Situation) -> Row:
        return tuple(
            _exact(situation.piece.range_of(situation.after[i]).low) for i in self.tabulated(situation.role)
        )

    def _close(self) -> None:
        self.domains = {budgets: self._at_the_start() for budgets in self.model.budgets}
        self._joins: Counter[object] = Counter()
        pending = dict.fromkeys(self.model.budgets)
        while pending:
            del pending[budgets := next(iter(pending))]
            for transition in self.model.transitions:
                if transition.source == budgets and self._follow(transition):
                    pending[transition.to] = None

    def _follow(self, transition: Transition) -> bool:
        """Whether it leads anywhere new. It is taken again at once from the new rows, since those often form a chain."""
        source, target = self.domains[transition.source], self.domains[transition.to]
        pending, room = self._possible(transition, source)
        added = [
            _hull([s.piece.range_of(s.for_shared[i]) for s in pending if s.role != SHARED])
            for i in range(len(transition.shared))
        ]
        images: dict[tuple[Role, int], list[Interval]] = {}
        grew = False
        for situation in pending:
            role, ranges = situation.role, [situation.piece.range_of(each) for each in situation.after]
            if role == SHARED:
                size = self.model.size
                ranges = [
                    Interval(r.low + size * a.low, r.high + size * a.high)
                    for r, a in zip(ranges, added, strict=True)
                ]
            for register in self.ranged[role]:
                images.setdefault((role, register), []).append(ranges[register])
            for register in self.tabulated(role):
                if ranges[register].low != ranges[register].high or (
                    role == SHARED and any(added[register][:2])
                ):
                    raise _TooManyValues(role, register)
            if (row := self.row_after(situation)) not in target[role].rows:
                target[role].rows[row], grew = None, True
                self._require_few_rows(role, target[role])
                if target is source:
                    pending += _narrowed(self._situations(transition, source, role, row), transition, room)
        for (role, register), found in images.items():
            old = target[role].ranges[register]
            new = self._widened(old, _hull([old, *found]), (transition.to, role, register))
            target[role].ranges[register] = new
            grew |= new != old
        return grew

    def _require_few_rows(self, role: Role, domain: Domain) -> None:
        if len(domain.rows) > _MOST_ROWS[role]:
            slots, columns = self.model.slots[role], self._columns(role, domain)
            raise _TooManyValues(
                role,
                max(columns, key=lambda i: (isinstance(slots[i].variable, Unknown), len(set(columns[i])))),
            )

    def _columns(self, role: Role, domain: Domain) -> dict[int, tuple[Rational, ...]]:
        """The values that each tabulated register has in the rows."""
        return dict(zip(self.tabulated(role), zip(*domain.rows, strict=True), strict=True))

    def _widened(self, old: Interval, new: Interval, name: object) -> Interval:
        def jumps(side: int) -> bool:
            moved = new[side] != old[side]
            self._joins[name, side] += moved
            return moved and self._joins[name, side] % (_EXACT_JOINS + 1) == 0

        return Interval(
            max((c for c in self._constants if c <= new.low), default=-math.inf) if jumps(0) else new.low,
            min((c for c in self._constants if c >= new.high), default=math.inf) if jumps(1) else new.high,
        )

    def _possible(
        self, transition: Transition, domains: dict[Role, Domain]
    ) -> tuple[list[Situation], list[tuple[End, End]]]:
        """And for each constraint, the least that all else adds to it: beside one attribute, and beside the shared part."""
        situations = [
            each
            for role in ROLES
            for row in domains[role].rows
            for each in self._situations(transition, domains, role, row)
        ]
        room: list[tuple[End, End]] = []
        for _ in range(_NARROWINGS):
            groups = [
                [each for each in situations if (each.role == SHARED) == shared] for shared in (False, True)
            ]
            if not all(groups):
                return [], []
            room, others = [], self.model.size - 1
            for place in range(len(transition.constraints)):
                each, once = (
                    min(s.piece.range_of(s.constraints[place]).low for s in group) for group in groups
                )
                room.append(((others * each if others else 0) + once, (others + 1) * each))
            if len(narrowed := _narrowed(situations, transition, room)) == len(situations):
                return narrowed, room
            situations = narrowed
        return (situations, room) if len({each.role == SHARED for each in situations}) == 2 else ([], [])

    def _situations(
        self, transition: Transition, domains: dict[Role, Domain], role: Role, row: Row
    ) -> Iterator[Situation]:
        self.clock()
        model, slots, shared = self.model, self.model.slots[role], role == SHARED
        groups = (
            [logic.ZERO if shared else model.relevance],
            [constraint.once if shared else constraint.each for constraint in transition.constraints],
            [slot.value for slot in slots],
            [total.once for total in transition.shared] if shared else transition.own,
            [] if shared else [total.each for total in transition.shared],
        )
        formulas = tuple(formula for group in groups for formula in group)
        box = self._box(role, domains[role].ranges)
        if not shared and any(slot.variable in logic.variables(*formulas) for slot in model.slots[SHARED]):
            columns = self._columns(SHARED, domains[SHARED])
            spans = {i: Interval(min(column), max(column)) for i, column in columns.items()}
            box |= self._box(SHARED, domains[SHARED].ranges | spans)
        known = {slots[i].variable: value for i, value in zip(self.tabulated(role), row, strict=True)}
        if (key := (formulas, *known.items(), *box.items())) not in self._cut:
            filled = Substitution(
                variable=lambda v: (
                    None if v not in known else bool(known[v]) if isinstance(v, Flag) else Linear(known[v])
                )
            )
            self._cut[key] = list(cut(Piece(box, (), tuple(map(filled, formulas)))))
        for piece in self._cut[key]:
            values = iter(piece.values)
            (relevance,), *parts = (tuple(next(values) for _ in group) for group in groups)
            if shared or relevance.constant == (role == RELEVANT):
                yield Situation(role, row, piece, *parts)

    def _box(self, role: Role, ranges: dict[int, Interval]) -> dict[Quantity, Interval]:
        slots = self.model.slots[role]
        return {
            variable: each for i, each in ranges.items() if isinstance(variable := slots[i].variable, Unknown)
        }


def _narrowed(
    situations: Iterator[Situation] | list[Situation], transition: Transition, room: Sequence[tuple[End, End]]
) -> list[Situation]:
    kept = []
    for situation in situations:
        piece: Piece | None = situation.piece
        for part, constraint, rest in zip(situation.constraints, transition.constraints, room, strict=True):
            if piece is not None and not isinstance(least := rest[situation.role == SHARED], float):
                piece = piece.where(part + Linear(least), constraint.strict)
        if piece is not None:
            kept.append(situation._replace(piece=piece))
    return kept


def _hull(intervals: Sequence[Interval]) -> Interval:
    return Interval(
        min((each.low for each in intervals), default=0), max((each.high for each in intervals), default=0)
    )


def _exact(end: End) -> Rational:
    assert not isinstance(end, float)
    return end


def _constants_in(model: Model) -> Iterator[Rational]:
    """The values at which a comparison of one register would turn."""
    yield from (slot.start for slots in model.slots.values() for slot in slots)
    for transition in model.transitions:
        formulas = [*transition.own, *(constraint.each for constraint in transition.constraints)]
        compared = [node.value for node in logic.nodes_of(NonPositive, *formulas)]
        for value in [*compared, *(each + once for each, once, _ in transition.constraints)]:
            yield from (Fraction(-value.constant) / factor for factor in value.parts.values())
