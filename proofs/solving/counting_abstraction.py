"""Proving a sum's term once instead of once an attribute.

Many formulas only join their attributes through sums, `any` and `all`. The possible values of one
attribute's variables then fall into a few convex cells, and it is enough to know how many attributes
lie in each cell and what their variables add up to there. Every model of the formula gives a model
of that summary, so if the summary has none, neither has the formula. Its size does not grow with n.
"""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from learners.protocol import in_order
from proofs.logic import expressions as logic
from proofs.logic.expressions import (
    ONE,
    VARIABLES,
    ZERO,
    Bool,
    Linear,
    Substitution,
    Term,
    conjoin,
    disjoin,
    negate,
)
from proofs.logic.variables import names_in_key, renamed_key
from proofs.solving.solver import Answer, Clock, Solver

_MOST_KINDS, _MOST_CELLS, _MOST_SHARED_FLAGS = 6, 600, 3
_MANY: Any = object()


class _DoesNotApply(Exception):
    pass


class Counting:
    def __init__(self, attributes: Sequence[str], clock: Clock) -> None:
        self._attributes, self._clock = frozenset(attributes), clock
        self._homes: dict[Term, Any] = {}
        self._blanked = Substitution(variable=self._blank)
        self._known_cells: dict[Hashable, list[dict[Term, bool]]] = {}

    def refutes(self, formula: Bool, effort: int) -> bool:
        """True only if the formula has no model."""
        self._locate(formula)
        variables = logic.variables(formula)
        if any(self._homes[variable] is _MANY and len(self._names(variable)) > 1 for variable in variables):
            return False
        flags = [
            variable for variable in variables if variable.op == "bool" and self._homes[variable] is _MANY
        ]
        if flags:
            cases = (Substitution({flags[0]: value})(formula) for value in (False, True))
            return len(flags) <= _MOST_SHARED_FLAGS and all(self.refutes(case, effort) for case in cases)
        try:
            return Solver(self._clock, list(self._summary(formula))).check(effort=effort) is Answer.UNSAT
        except _DoesNotApply:
            return False

    def _names(self, variable: Term) -> frozenset[str]:
        return self._attributes & names_in_key(variable.args)

    def _blank(self, variable: Term) -> Term | Linear:
        return logic.renamed_variable(
            variable, renamed_key(variable.args, dict.fromkeys(self._names(variable), b"it"))
        )

    def _locate(self, formula: Bool) -> None:
        """A term's home is the one attribute that all of its variables are about."""
        for term in logic.walk(formula, self._homes.__contains__):
            homes = (
                self._names(term)
                if term.op in VARIABLES
                else {self._homes[each] for each in logic.operands(term)}
            )
            self._homes[term] = next(iter(homes)) if len(homes) == 1 else _MANY

    def _summary(self, formula: Bool) -> Iterator[Bool]:
        premises: dict[str, list[Bool]] = {}
        sums = _Sums(self._homes)
        for conjunct in logic.conjuncts(formula):
            if isinstance(conjunct, Term) and self._homes[conjunct] is not _MANY:
                premises.setdefault(self._homes[conjunct], []).append(self._blanked(conjunct))
            else:
                yield sums.rewritten(conjunct)
        kinds: dict[tuple[Bool, tuple[Linear, ...]], int] = {}
        for a in in_order({*premises, *(a for shares in sums.shares for a in shares)}):
            self._clock()
            kind = (
                conjoin(premises.get(a, ())),
                tuple(self._blanked(shares.get(a, ZERO)) for shares in sums.shares),
            )
            kinds[kind] = kinds.get(kind, 0) + 1
            if len(kinds) > _MOST_KINDS:
                raise _DoesNotApply
        addends: list[list[Linear]] = [[] for _ in sums.shares]
        for index, ((premise, shares), size) in enumerate(kinds.items()):
            counts = []
            for place, cell in enumerate(self._cells(premise, shares)):
                counts.append(logic.number((b"count", index, place), integer=False))
                yield from _within_cell(cell, counts[-1], (index, place), shares, addends)
            yield logic.equal_numbers(logic.total(counts), Linear(size))
        for variable, parts in zip(sums.variables, addends, strict=True):
            yield logic.equal_numbers(variable, logic.total(parts))

    def _cells(self, premise: Bool, shares: tuple[Linear, ...]) -> list[dict[Term, bool]]:
        """Every way that one attribute's flags and comparisons can turn out."""
        inner = list(dict.fromkeys(term for root in (premise, *shares) for term in logic.walk(root)))
        if any(term.op in ("floor", "product") for term in inner):
            raise _DoesNotApply
        atoms = [term for term in inner if term.op in ("bool", "le")]
        key = premise, frozenset(atoms)
        if key not in self._known_cells:
            solver = Solver(self._clock, [premise])
            cells: list[dict[Term, bool]] = []
            while (answer := solver.check()) is Answer.SAT and len(cells) < _MOST_CELLS:
                model = solver.model()
                cells.append({atom: model(atom) for atom in atoms})
                solver.add(negate(conjoin(logic.same(value, atom) for atom, value in cells[-1].items())))
            if answer is not Answer.UNSAT:
                raise _DoesNotApply
            self._known_cells[key] = cells
        return self._known_cells[key]


def _within_cell(
    cell: dict[Term, bool],
    count: Linear,
    name: Hashable,
    shares: tuple[Linear, ...],
    addends: list[list[Linear]],
) -> Iterator[Bool]:
    """What holds of `count` attributes in one cell, added up. Their shares of each sum go to `addends`."""
    totals: dict[Term, Linear] = {}
    resolved = Substitution(dict(cell))

    def added_up(value: Linear) -> Linear:
        for variable in value.parts:
            totals.setdefault(variable, logic.number((b"total", name, variable.args), integer=False))
        return logic.total(
            [count.times(value.constant), *(totals[v].times(c) for v, c in value.parts.items())]
        )

    empty = logic.at_most(count)
    yield logic.at_most(ZERO, count)
    yield disjoin((empty, logic.at_most(ONE, count)))
    for value, strict in _tightest(
        [(resolved(atom.args), holds) for atom, holds in cell.items() if atom.op == "le"]
    ):
        yield logic.at_most(added_up(value))
        if strict:
            yield disjoin((empty, logic.below(added_up(value))))
    for share, parts in zip(shares, addends, strict=True):
        parts.append(added_up(resolved(share)))
    yield logic.implies(empty, conjoin(logic.equal_numbers(each, ZERO) for each in totals.values()))


def _tightest(comparisons: list[tuple[Linear, bool]]) -> list[tuple[Linear, bool]]:
    """Each as a value that is at most 0, or strictly below it, leaving out those that another implies."""
    bounds: dict[Linear, tuple[logic.Rational, bool]] = {}
    for value, holds in comparisons:
        if isinstance(normal := logic.at_most(value), Term):
            bound = normal.args if holds else normal.args.times(-1)
            bound, strict = (bound + ONE, False) if not holds and bound.integer else (bound, not holds)
            direction = Linear(0, bound.parts)
            bounds[direction] = max(bounds.get(direction, (bound.constant, strict)), (bound.constant, strict))
    return [(Linear(constant, direction.parts), strict) for direction, (constant, strict) in bounds.items()]


class _Sums:
    """Rewrites a formula so that each sum over the attributes is one variable."""

    def __init__(self, homes: dict[Term, Any]) -> None:
        self._homes = homes
        self._images: dict[Term, Any] = {}
        self.shares: list[dict[str, Linear]] = []  # for each sum, what each attribute adds to it
        self.variables: list[Linear] = []

    def rewritten(self, formula: Bool) -> Bool:
        for term in logic.walk(formula, lambda term: term in self._images or self._homes[term] is not _MANY):
            self._images[term] = self._image(term)
        return formula if isinstance(formula, bool) else self._all([formula])

    def _sum(self, shares: dict[str, list[Linear]]) -> Linear:
        if not shares:
            return ZERO
        if len(self.shares) > 60:
            raise _DoesNotApply
        self.shares.append({a: logic.total(parts) for a, parts in shares.items()})
        self.variables.append(
            logic.number((b"sum", len(self.shares)), all(s.integer for s in self.shares[-1].values()))
        )
        return self.variables[-1]

    def _all(self, operands: Sequence[Term]) -> Bool:
        local: dict[str, list[Term]] = {}
        for operand in operands:
            local.setdefault(self._homes[operand], []).append(operand)
        shared = [self._images[operand] for operand in local.pop(_MANY, [])]
        failing = self._sum({a: [logic.gate(negate(conjoin(own)))] for a, own in local.items()})
        return conjoin([*shared, logic.at_most(failing)])

    def _linear(self, value: Linear) -> Linear:
        local: dict[str, list[Linear]] = {}
        shared = [Linear(value.constant)]
        for term, coefficient in value.parts.items():
            if self._homes[term] is _MANY:
                shared.append(self._images[term].times(coefficient))
            else:
                local.setdefault(self._homes[term], []).append(Linear(0, {term: coefficient}))
        return logic.total([*shared, self._sum(local)])

    def _image(self, term: Term) -> Any:
        match term.op:
            case "not":
                return negate(self._all([term.args]))
            case "and":
                return self._all(logic.in_creation_order(term.args))
            case "le":
                return logic.at_most(self._linear(term.args))
            case "gate":
                return logic.gate(self._all([term.args[0]]), self._linear(term.args[1]))
            case "floor":
                return logic.floor(self._linear(term.args))
            case "product":
                raise _DoesNotApply
        return logic.single(term)
