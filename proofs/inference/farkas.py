"""Turning "in every position where this transition is taken, Σ each + once ≤ 0" into rows of a linear program.

A multiplier for each of the transition's constraints leaves a condition on one attribute at a time, and Farkas' lemma
turns that, on each convex piece, into finitely many inequalities. Coefficients may be unknowns of the program.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from learners.containers import distinct, grouped
from proofs.inference.linear_program import LinearProgram
from proofs.inference.model import Transition
from proofs.inference.reachable import Situation
from proofs.inference.records import SHARED
from proofs.logic import expressions as logic
from proofs.logic.expressions import ONE, Linear, Rational
from proofs.logic.polynomials import root_of, tangent

# A sum of products, each of a coefficient and a value on the piece.
Form: TypeAlias = Iterable[tuple[Linear, Linear]]
# For a variable, the points at which its square is bounded below by a tangent.
Tangents: TypeAlias = Mapping[Any, set[Rational]]


def require_throughout(
    program: LinearProgram,
    size: int,
    transition: Transition,
    situations: Sequence[Situation],
    form_of: Callable[[Situation], Form],
    tangents: Tangents,
) -> Linear:
    """Require that the forms of `size` attributes and of the shared registers add up to at most 0.

    Returns a number that is positive only if the inequality is strict.
    """
    # The proof takes the tangent at the vertex, and a multiplier of a sum of registers would move that.
    multipliers = [
        logic.ZERO
        if tangents and any(situation.constraints[i].parts for situation in situations)
        else program.unknown(nonnegative=True)
        for i in range(len(transition.constraints))
    ]
    most_for_one = program.unknown()
    for situation in situations:
        form = [
            *form_of(situation),
            *(
                (multiplier, -part)
                for multiplier, part in zip(multipliers, situation.constraints, strict=True)
            ),
            (most_for_one.times(size if situation.role == SHARED else -1), ONE),
        ]
        if terms := distinct(term for _, value in form for term in value.parts):
            roots: Iterable[Any] = map(root_of, terms)
            below = (tangent(root, point) for root in roots for point in tangents.get(root, ()))
            known = [*situation.piece.inequalities(terms), *below]
            form += [(program.unknown(nonnegative=True), -fact) for fact in known]
        by_term = grouped(
            (term, c.times(factor)) for c, value in form for term, factor in value.parts.items()
        )
        for addends in by_term.values():
            program.require(logic.total(addends), equal=True)
        program.require(logic.total(c.times(value.constant) for c, value in form))
    return logic.total(
        multiplier
        for multiplier, constraint in zip(multipliers, transition.constraints, strict=True)
        if constraint.strict
    )
