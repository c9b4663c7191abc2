"""Proving a sum's term once instead of once an attribute.

Many formulas only join their attributes through sums, `any` and `all`. The possible values of one
attribute's variables then fall into a few convex cells, and it is enough to know how many attributes
lie in each cell and what their variables add up to there. Every model of the formula gives a model
of that summary, so if the summary has none, neither has the formula. Its size does not grow with n.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, Final, TypeAlias

from learners.protocol import in_order
from proofs.logic import expressions as logic
from proofs.logic.expressions import (
    ONE,
    ZERO,
    Bool,
    Conjunction,
    Expr,
    Flag,
    Floor,
    Gate,
    Linear,
    Negation,
    NonPositive,
    Product,
    Proposition,
    Quantity,
    Substitution,
    Unknown,
    Variable,
    conjoin,
    disjoin,
    negate,
)
from proofs.logic.graphs import reached
from proofs.logic.polynomials import multiplied_out, tangent, vertices
from proofs.logic.variables import blanked, by_attribute, names_in_key
from proofs.solving.solver import Answer, Clock, Solver

_MOST_KINDS, _MOST_CELLS, _MOST_SHARED_FLAGS = 6, 600, 3
MOST_SPLITS = 5
_MANY: Final = None  # the home of what is about several attributes, or about none
Cell: TypeAlias = dict[Proposition, bool]


class _DoesNotApply(Exception):
    pass


class Counting:
    def __init__(self, attributes: Sequence[str], clock: Clock) -> None:
        self._attributes, self._clock = frozenset(attributes), clock
        self._homes: dict[Expr, str | None] = {}
        self._blanked = Substitution(variable=lambda variable: blanked(variable, self._attributes))
        self._cells = cache(self._find_cells)

    def refutation(self, formula: Bool, effort: int, splits: int = MOST_SPLITS) -> list[Bool] | None:
        """If the formula was shown to have no model, the formulas that the solver refuted to show it."""
        self._locate(formula)
        variables = logic.variables(formula)
        if any(self._homes[variable] is _MANY and len(self._names(variable)) > 1 for variable in variables):
            return None
        flags = [
            variable
            for variable in variables
            if isinstance(variable, Flag) and self._homes[variable] is _MANY
        ]
        if len(flags) > _MOST_SHARED_FLAGS:
            return None
        refuted: list[Bool] = []
        if (atom := flags[0] if flags else self._tangled(formula) if splits else None) is not None:
            for value in (False, True):
                case = logic.both(
                    Substitution({atom: value})(formula), bool(flags) or logic.same(value, atom)
                )
                if (part := self.refutation(case, effort, splits - (not flags))) is None:
                    return None
                refuted += part
            return refuted
        try:
            summary = list(self._summary(formula, refuted))
        except _DoesNotApply:
            return None
        unsat = Solver(self._clock, summary).check(effort=effort) is Answer.UNSAT
        return [*refuted, conjoin(summary)] if unsat else None

    def _tangled(self, formula: Bool) -> Proposition | None:
        """A condition that is no one attribute's, and that guards a term of one. Its two cases keep sums apart."""
        for node in logic.walk(formula, lambda term: self._homes[term] is not _MANY):
            if isinstance(node, Gate | Conjunction) and node is not formula:
                guard = node.guard if isinstance(node, Gate) else node
                conditions = [part for part in logic.conjuncts(guard) if isinstance(part, Proposition)]
                parts: list[Expr] = [*conditions, *(node.value.parts if isinstance(node, Gate) else ())]
                homes = {self._homes[part] for part in parts}
                if len(homes) == 2 and (
                    shared := [part for part in conditions if self._homes[part] is _MANY]
                ):
                    return shared[0].operand if isinstance(shared[0], Negation) else shared[0]
        return None

    def _names(self, variable: Variable) -> frozenset[str]:
        return self._attributes & names_in_key(variable.key)

    def _locate(self, formula: Bool) -> None:
        """A term's home is the one attribute that all of its variables are about."""
        for term in logic.walk(formula, self._homes.__contains__):
            homes = (
                self._names(term)
                if isinstance(term, Variable)
                else {self._homes[part] for part in logic.operands(term)}
            )
            self._homes[term] = next(iter(homes)) if len(homes) == 1 else _MANY

    def _summary(self, formula: Bool, refuted: list[Bool]) -> Iterator[Bool]:
        """`refuted` receives, for each kind of attribute, the formula that says that it lies in none of its cells."""
        premises: dict[str, list[Bool]] = {}
        sums = _Sums(self._homes)
        for conjunct in logic.conjuncts(formula):
            if not isinstance(conjunct, bool) and (home := self._homes[conjunct]) is not _MANY:
                premises.setdefault(home, []).append(self._blanked(conjunct))
            else:
                yield sums.rewritten(conjunct)
        kinds: Counter[tuple[Bool, tuple[Linear, ...]]] = Counter()
        for a in in_order({*premises, *(a for shares in sums.shares for a in shares)}):
            self._clock()
            kind = (
                conjoin(premises.get(a, ())),
                tuple(self._blanked(shares.get(a, ZERO)) for shares in sums.shares),
            )
            kinds[kind] += 1
            if len(kinds) > _MOST_KINDS:
                raise _DoesNotApply
        addends: list[list[Linear]] = [[] for _ in sums.shares]
        spelled_out = Substitution(steps=logic.spelled_out)
        for index, (kind, size) in enumerate(kinds.items()):
            premise, shares, counts = spelled_out(kind[0]), tuple(map(spelled_out, kind[1])), []
            cells, elsewhere = self._cells(premise, shares)
            refuted.append(elsewhere)
            for place, cell in enumerate(cells):
                counts.append(logic.number((b"count", index, place), integer=False))
                yield from _within_cell(cell, counts[-1], (index, place), shares, addends)
            yield logic.equal_numbers(logic.total(counts), Linear(size))
        for variable, parts in zip(sums.variables, addends, strict=True):
            yield logic.equal_numbers(variable, logic.total(parts))

    def _find_cells(self, premise: Bool, shares: tuple[Linear, ...]) -> tuple[list[Cell], Bool]:
        """Every way that one attribute's flags and comparisons can turn out."""
        atoms = logic.nodes_of(NonPositive | Floor, premise, *shares)
        compared = (term for atom in atoms for term in atom.value.parts)
        if any(isinstance(term, Product) for term in compared):
            raise _DoesNotApply
        solver = Solver(self._clock, [premise])
        cells: list[Cell] = []
        elsewhere = [premise]
        while (answer := solver.check()) is Answer.SAT and len(cells) < _MOST_CELLS:
            cells.append(_deciding([premise, *shares], solver.model()))
            elsewhere.append(negate(logic.stated(cells[-1])))
            solver.add(elsewhere[-1])
        if answer is not Answer.UNSAT:
            raise _DoesNotApply
        return cells, conjoin(elsewhere)


def _deciding(roots: Sequence[Bool | Linear], model: Substitution) -> Cell:
    """The flags and comparisons that Python would look at in this model. Those behind a false guard do not split cells."""

    def looked_at(node: Expr) -> Iterable[Expr]:
        if isinstance(node, Gate) and model(node.guard) is False:
            return [node.guard]
        if isinstance(node, Conjunction) and model(node) is False:
            return [next(part for part in logic.in_creation_order(node.operands) if model(part) is False)]
        return logic.operands(node)

    nodes = reached((node for root in roots for node in logic.outermost(root)), looked_at)
    return {node: model(node) is True for node in nodes if isinstance(node, Flag | NonPositive)}


def _within_cell(
    cell: Cell,
    count: Linear,
    name: Hashable,
    shares: tuple[Linear, ...],
    addends: list[list[Linear]],
) -> Iterator[Bool]:
    """What holds of `count` attributes in one cell, added up. Their shares of each sum go to `addends`."""
    totals: dict[Quantity, Linear] = {}
    resolved = Substitution(cell)

    def added_up(value: Linear) -> Linear:
        for variable in value.parts:
            assert isinstance(variable, Unknown | Floor | Product)  # the cell has settled every guard
            totals.setdefault(variable, logic.number((b"total", name, len(totals)), integer=False))
        return count.times(value.constant) + Linear(0, value.parts).with_terms(totals.__getitem__)

    empty = logic.at_most(count)
    yield logic.at_most(ZERO, count)
    yield disjoin((empty, logic.at_most(ONE, count)))
    comparisons = [
        (resolved(atom.value), holds) for atom, holds in cell.items() if isinstance(atom, NonPositive)
    ]
    comparisons += logic.laws_of_floors([*map(resolved, shares), *(value for value, _ in comparisons)])
    for value, strict in _tightest(comparisons):
        yield logic.at_most(added_up(value))
        if strict:
            yield disjoin((empty, logic.below(added_up(value))))
    for share, parts in zip(shares, addends, strict=True):
        parts.append(added_up(polynomial := multiplied_out(resolved(share))))
        for root, vertex in vertices(polynomial):
            yield logic.at_most(added_up(tangent(root, vertex)))
    yield logic.implies(empty, conjoin(logic.equal_numbers(total, ZERO) for total in totals.values()))


def _tightest(comparisons: list[tuple[Linear, bool]]) -> list[tuple[Linear, bool]]:
    """Each as a value that is at most 0, or strictly below it, leaving out those that another implies."""
    bounds: dict[Linear, tuple[logic.Rational, bool]] = {}
    for value, holds in comparisons:
        if isinstance(normal := logic.at_most(value), NonPositive):
            bound, strict = logic.as_inequality(normal.value, holds)
            direction = Linear(0, bound.parts)
            bounds[direction] = max(bounds.get(direction, (bound.constant, strict)), (bound.constant, strict))
    return [(Linear(constant, direction.parts), strict) for direction, (constant, strict) in bounds.items()]


class _Sums:
    """Rewrites a formula so that each sum over the attributes is one variable."""

    def __init__(self, homes: dict[Expr, str | None]) -> None:
        self._homes = homes
        self._images: dict[Expr, Any] = {}  # a Bool for a proposition, and a Linear for a quantity
        self.shares: list[dict[str, Linear]] = []  # for each sum, what each attribute adds to it
        self.variables: list[Linear] = []

    def rewritten(self, formula: Bool) -> Bool:
        def done(node: Expr) -> bool:
            return node in self._images or self._homes[node] is not _MANY

        for node in logic.walk(formula, done):
            self._images[node] = self._image(node)
        return formula if isinstance(formula, bool) else self._truth(formula)

    def _sum(self, shares: dict[str, Linear]) -> Linear:
        if not shares:
            return ZERO
        if len(self.shares) > 60:
            raise _DoesNotApply
        self.shares.append(shares)
        self.variables.append(
            logic.number((b"sum", len(self.shares)), all(s.integer for s in shares.values()))
        )
        return self.variables[-1]

    def _truth(self, *operands: Proposition) -> Bool:
        """Holds where all of the operands do."""
        shared, local = by_attribute(operands, self._homes.__getitem__)
        failing = self._sum({a: logic.gate(negate(conjoin(own))) for a, own in local.items()})
        return conjoin([*(self._images[operand] for operand in shared), logic.at_most(failing)])

    def _linear(self, value: Linear) -> Linear:
        shared, local = by_attribute(value.parts, self._homes.__getitem__)
        addends = [self._images[term].times(value.parts[term]) for term in shared]
        shares = {a: Linear(0, {term: value.parts[term] for term in own}) for a, own in local.items()}
        return multiplied_out(logic.total([Linear(value.constant), *addends, self._sum(shares)]))

    def _image(self, node: Expr) -> Bool | Linear:
        match node:
            case Conjunction():
                return self._truth(*logic.in_creation_order(node.operands))
            case Product() if any(self._homes[variable] is not _MANY for variable in logic.variables(node)):
                raise _DoesNotApply
            case Flag():  # shared flags have been split on
                raise _DoesNotApply
        return logic.rebuilt(node, self._truth, self._linear)
