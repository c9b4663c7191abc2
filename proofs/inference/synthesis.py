"""The potential that starts lowest, by linear programming.

Φ is a sum over the attributes of a function of role and registers, plus one of the shared registers, plus a number for
each budget that can be left. A tabulated register gets a free value for each row, and any other a slope and perhaps a square.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial

from learners.containers import map_values
from learners.games.rounds import COUNTS, Count
from proofs.inference.farkas import Form, require_throughout
from proofs.inference.linear_program import LinearProgram
from proofs.inference.model import Transition
from proofs.inference.reachable import ROLES, Reachable, Row, Situation
from proofs.inference.records import SHARED, InferredPotential, Role, Term
from proofs.logic import expressions as logic
from proofs.logic.expressions import ONE, ZERO, Linear, Quantity, Rational, Substitution, Unknown
from proofs.logic.polynomials import multiplied_out
from proofs.potentials import largest_whole

_REFINEMENTS = 4  # each halves the spacing of the tangents around a vertex
_NEGATIVE_COSTS = 50  # times what a positive coefficient does, so that tables count down to 0


def least_potential(reachable: Reachable, count: Count, squares: bool) -> InferredPotential | None:
    """With squares, the tangents that stand for a parabola are refined where the last solution had its vertex."""
    variables = [slot.variable for slots in reachable.model.slots.values() for slot in slots]
    first = {0, *(sign * 2**j for j in range(reachable.model.size.bit_length() + 3) for sign in (1, -1))}
    tangents: dict[Quantity, set[Rational]] = {
        v: {*first} for v in variables if squares and isinstance(v, Unknown)
    }
    best = None
    for refinement in range(_REFINEMENTS * squares + 1):
        template = _Template(reachable, count, tangents)
        if (solution := template.program.minimise(template.start)) is None:
            break
        best = template, solution
        for variable, vertex in template.vertices(solution):
            tangents[variable] |= {
                vertex * (1 + Fraction(step, 2 ** (refinement + 2))) for step in range(-2, 3)
            }
    return None if best is None else best[0].tidied(best[1])


class _Template:
    def __init__(
        self, reachable: Reachable, count: Count, tangents: Mapping[Quantity, set[Rational]]
    ) -> None:
        self._reachable, self._count, self.program = reachable, count, LinearProgram(reachable.clock)
        model, unknown = reachable.model, self.program.unknown
        rows = {
            role: sorted({row for each in reachable.domains.values() for row in each[role].rows})
            for role in ROLES
        }
        self._tables = {
            role: {row: unknown() if row or role != SHARED else ZERO for row in rows[role]} for role in ROLES
        }
        self._slopes = {(role, i): unknown() for role in ROLES for i in reachable.ranged[role]}
        summed = {
            i for each in model.transitions for i, total in enumerate(each.shared) if total.each != ZERO
        }
        self._squares = {
            (role, i): unknown(nonnegative=True)
            for role, i in self._slopes
            if tangents and not (role == SHARED and i in summed)
        }
        self._constants = {budgets: unknown() for budgets in model.budgets}
        self.start = unknown(nonnegative=True)
        self._strictness: list[Linear] = []
        require = partial(require_throughout, self.program, model.size)
        require(model.start, reachable.first_situations(), self._above_start, tangents={})
        points = map_values(sorted, tangents)
        for transition, situations in reachable.rounds():
            require(transition, situations, self._rise, tangents={})
            if transition.kind in COUNTS[count]:
                self._strictness.append(require(transition, situations, self._below_one, points))

    def _form(
        self, role: Role, row: Row, registers: Sequence[Linear], sign: int
    ) -> Iterator[tuple[Linear, Linear]]:
        yield self._tables[role][row], Linear(sign)
        for i in self._reachable.ranged[role]:
            yield self._slopes[role, i], registers[i].times(sign)
            if (role, i) in self._squares:
                yield (
                    self._squares[role, i],
                    multiplied_out(logic.product(registers[i], registers[i])).times(sign),
                )

    def _above_start(self, start: Transition, situation: Situation) -> Form:
        role, slots = situation.role, self._reachable.model.slots
        yield from self._form(role, situation.row, [Linear(slot.start) for slot in slots[role]], 1)
        if role == SHARED:
            yield self._constants[start.source] - self.start, ONE

    def _rise(self, transition: Transition, situation: Situation) -> Form:
        role = situation.role
        yield from self._form(role, self._reachable.row_after(situation), situation.after, 1)
        yield from self._form(role, situation.row, situation.before, -1)
        if role == SHARED:
            counted = Linear(int(transition.kind in COUNTS[self._count]))
            yield self._constants[transition.to] - self._constants[transition.source] + counted, ONE
        else:
            yield from (
                (self._slopes[SHARED, i], situation.for_shared[i]) for i in self._reachable.ranged[SHARED]
            )

    def _below_one(self, transition: Transition, situation: Situation) -> Form:
        yield from self._form(situation.role, situation.row, situation.before, -1)
        if situation.role == SHARED:
            yield ONE - self._constants[transition.source], ONE

    def vertices(self, solution: Substitution) -> Iterator[tuple[Quantity, Fraction]]:
        for (role, i), square in self._squares.items():
            variable = self._reachable.model.slots[role][i].variable
            if isinstance(variable, Unknown) and (curvature := solution(square).constant):
                vertex = Fraction(-solution(self._slopes[role, i]).constant) / (2 * curvature)
                yield variable, vertex.limit_denominator(16)

    def tidied(self, solution: Substitution) -> InferredPotential:
        """Of the potentials that start as low: a strict one if there is any, with the smallest coefficients."""
        program, start = self.program, solution(self.start)
        program.require(self.start - start)
        strict = False
        if self._strictness and ZERO not in self._strictness:
            margin = program.unknown()
            for each in [ONE, *self._strictness]:
                program.require(margin - each)
            if (stricter := program.minimise(-margin)) is not None and stricter(margin).constant > 0:
                strict, solution = True, stricter
                program.require(stricter(margin) - margin)
        sizes = []
        for coefficient in [
            *(c for table in self._tables.values() for c in table.values()),
            *self._slopes.values(),
            *self._squares.values(),
        ]:
            sizes.append(size := program.unknown(nonnegative=True))
            program.require(coefficient - size)
            program.require(coefficient.times(-_NEGATIVE_COSTS) - size)
        solution = (
            program.minimise(
                logic.total([*sizes, *(each.times(Fraction(1, 1000)) for each in self._constants.values())])
            )
            or solution
        )
        terms = (self._term(role, solution) for role in ROLES)
        return InferredPotential(
            count=self._count,
            limit=max(0, largest_whole(start.constant, strict)),
            strict=strict,
            terms=tuple(term for term in terms if term != Term(role=term.role)),
            constants=tuple(
                (budgets, str(solution(each).constant)) for budgets, each in self._constants.items()
            ),
        )

    def _term(self, role: Role, solution: Substitution) -> Term:
        slots = self._reachable.model.slots[role]
        table = {row: solution(each).constant for row, each in self._tables[role].items()}
        slopes, squares = (
            {slots[i].text: solution(each).constant for (own, i), each in unknowns.items() if own == role}
            for unknowns in (self._slopes, self._squares)
        )
        tabulated, constant = self._reachable.texts(role, self._reachable.tabulated(role)), Fraction(0)
        if (line := _as_line(table)) is not None:
            constant, slope = line
            slopes, table = dict.fromkeys(tabulated[:1], slope) | slopes, {}
        return Term(
            role=role,
            tabulated=tabulated if table else (),
            table=tuple((tuple(map(str, row)), str(value)) for row, value in table.items() if value),
            slopes=tuple((text, str(value)) for text, value in slopes.items() if value),
            squares=tuple((text, str(value)) for text, value in squares.items() if value),
            constant=str(constant),
        )


def _as_line(table: Mapping[Row, Rational]) -> tuple[Fraction, Fraction] | None:
    """The constant and the slope, if the table is a line in its first register."""
    points = [(row[0] if row else 0, value) for row, value in table.items()]
    (first, at_first), (last, at_last) = points[0], points[-1]
    slope = Fraction(at_last - at_first) / (last - first or 1)
    constant = at_first - slope * first
    return (constant, slope) if all(value == constant + slope * x for x, value in points) else None
