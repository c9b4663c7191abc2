"""The potential that starts lowest, by linear programming.

Φ is a sum over the attributes of a function of role and registers, plus one of the shared registers, plus a number for
each budget that can be left. A tabulated register gets a free value for each row, and any other a slope and perhaps a square.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TypeVar

from learners.games.rounds import COUNTS, Count
from proofs.inference.farkas import Form, Tangents, require_throughout
from proofs.inference.linear_program import LinearProgram
from proofs.inference.model import Transition
from proofs.inference.reachable import Reachable, Row, Situation
from proofs.inference.records import ROLES, SHARED, InferredPotential, Role, Term
from proofs.logic import expressions as logic
from proofs.logic.expressions import ONE, ZERO, Linear, Rational, Substitution
from proofs.logic.polynomials import multiplied_out
from proofs.potentials import largest_whole

_REFINEMENTS = 4  # each halves the spacing of the tangents around a vertex
_NEGATIVE_COSTS = 50  # times what a positive coefficient does, so that tables count down to 0
_Key = TypeVar("_Key")


def least_potential(reachable: Reachable, count: Count, squares: bool) -> InferredPotential | None:
    """With squares, the tangents that stand for a parabola are refined where the last solution had its vertex."""
    model = reachable.model
    first = [0, *(sign * 2**j for j in range(model.size.bit_length() + 3) for sign in (1, -1))]
    tangents: Tangents = {register.variable: set(first) for register in model.registers if squares}
    best = None
    for refinement in range(_REFINEMENTS * squares + 1):
        template = _Template(reachable, count, tangents)
        if (solution := template.program.minimise(template.start)) is None:
            break
        best = template, solution
        for (role, i, power), square in template.factors.items():
            if power == 2 and (curvature := solution(square).constant):
                slope = solution(template.factors[role, i, 1]).constant
                vertex = Fraction(-slope, 2 * curvature).limit_denominator(16)
                tangents[model.registers[i].variable].update(
                    vertex * (1 + Fraction(step, 2 ** (refinement + 2))) for step in range(-2, 3)
                )
    return best and _Template.tidied(*best)


class _Template:
    """Φ with an unknown for each coefficient, and the linear program that makes it a potential."""

    def __init__(self, reachable: Reachable, count: Count, tangents: Tangents) -> None:
        self._reachable, self._count, self.program = reachable, count, LinearProgram(reachable.clock)
        model, unknown = reachable.model, self.program.unknown
        self._tables = {
            role: {
                row: unknown()
                for row in sorted(
                    {row for domains in reachable.domains.values() for row in domains[role].rows}
                )
            }
            for role in ROLES
        }
        # The square of a shared register that the attributes add to would not be a sum over them.
        summed = {i for step in model.transitions for i in model.places[SHARED] if step.after[i].each != ZERO}
        self.factors = {
            (role, i, power): unknown(nonnegative=power == 2)
            for power in (1, 2)
            for role in ROLES
            for i in reachable.ranged[role]
            if power == 1 or (tangents and i not in summed)
        }
        self._constants = {budgets: unknown() for budgets in model.budgets}
        self.start = unknown(nonnegative=True)
        self._require(model.start, reachable.first_situations, 0, 1, -self.start, {})
        self._strictness: list[Linear] = []
        for transition, situations in reachable.rounds:
            counted = transition.kind in COUNTS[count]
            self._require(transition, situations, -1, 1, logic.gate(counted), {})
            if counted:
                self._strictness.append(self._require(transition, situations, -1, 0, ONE, tangents))

    def _require(
        self,
        transition: Transition,
        situations: Sequence[Situation],
        before: int,
        after: int,
        plus: Linear,
        tangents: Tangents,
    ) -> Linear:
        """Require that `before` times Φ before the transition, `after` times Φ after it, and `plus` add up to at most 0.

        Returns a number that is positive only if the inequality is strict.
        """
        reachable = self._reachable

        def form_of(situation: Situation) -> Form:
            for sign, budgets, row, values in (
                (before, transition.source, situation.row, situation.before),
                (after, transition.to, reachable.row_after(situation), situation.after),
            ):
                yield self._tables[situation.role][row], Linear(sign)
                for (role, i, power), factor in self.factors.items():
                    if role in (situation.role, SHARED):
                        value = multiplied_out(logic.product(values[i], values[i] if power == 2 else ONE))
                        yield factor, value.times(sign)
                if situation.role == SHARED:
                    yield self._constants[budgets], Linear(sign)
            if situation.role == SHARED:
                yield plus, ONE

        return require_throughout(
            self.program, reachable.model.size, transition, situations, form_of, tangents
        )

    def tidied(self, solution: Substitution) -> InferredPotential:
        """Of the potentials that start as low: a strict one if there is any, with the smallest coefficients."""
        program, start = self.program, solution(self.start)
        program.require(self.start - start)
        strict = False
        if self._strictness and ZERO not in self._strictness:
            margin = program.unknown()
            for most in [ONE, *self._strictness]:
                program.require(margin - most)
            if (stricter := program.minimise(-margin)) and stricter(margin).constant > 0:
                strict, solution = True, stricter
                program.require(stricter(margin) - margin)
        cost = logic.total(self._constants.values()).times(Fraction(1, 1000))
        for coefficients in (*self._tables.values(), self.factors):
            for coefficient in coefficients.values():
                cost += (size := program.unknown(nonnegative=True))
                program.require(coefficient - size)
                program.require(coefficient.times(-_NEGATIVE_COSTS) - size)
        solution = program.minimise(cost) or solution
        return InferredPotential(
            count=self._count,
            limit=max(0, largest_whole(start.constant, strict)),
            strict=strict,
            terms=tuple(term for role in ROLES if (term := self._term(role, solution)) != Term(role=role)),
            constants=tuple(
                (budgets, str(solution(constant).constant)) for budgets, constant in self._constants.items()
            ),
        )

    def _term(self, role: Role, solution: Substitution) -> Term:
        model, ranged = self._reachable.model, self._reachable.ranged[role]
        table = {row: solution(value).constant for row, value in self._tables[role].items()}
        slopes, squares = (
            {
                model.registers[i].text: solution(self.factors.get((role, i, power), ZERO)).constant
                for i in ranged
            }
            for power in (1, 2)
        )
        tabulated, constant = model.texts(self._reachable.tabulated[role]), Fraction(0)
        if line := _as_line(table):
            constant, slope = line
            slopes, tabulated, table = dict.fromkeys(tabulated[:1], slope) | slopes, (), {}
        return Term(
            role=role,
            tabulated=tabulated,
            table=_nonzero({tuple(map(str, row)): value for row, value in table.items()}),
            slopes=_nonzero(slopes),
            squares=_nonzero(squares),
            constant=str(constant),
        )


def _nonzero(numbers: Mapping[_Key, Rational]) -> tuple[tuple[_Key, str], ...]:
    return tuple((key, str(number)) for key, number in numbers.items() if number)


def _as_line(table: Mapping[Row, Rational]) -> tuple[Fraction, Fraction] | None:
    """The constant and the slope, if the table is a line in its first register."""
    points = [(row[0] if row else 0, value) for row, value in table.items()]
    (first, at_first), (last, at_last) = points[0], points[-1]
    slope = Fraction(at_last - at_first, last - first or 1)
    constant = at_first - slope * first
    return (constant, slope) if all(value == constant + slope * x for x, value in points) else None
