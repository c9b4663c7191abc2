"""Turning "in every position where this transition is taken, Σ each + once ≤ 0" into rows of a linear program.

A multiplier for each of the transition's constraints leaves a condition on one attribute at a time, and Farkas' lemma
turns that, on each convex piece, into finitely many inequalities. Coefficients may be unknowns of the program.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

from learners.containers import distinct, grouped
from proofs.inference.linear_program import LinearProgram
from proofs.inference.model import Transition
from proofs.inference.reachable import Reachable, Situation
from proofs.inference.records import SHARED
from proofs.logic import expressions as logic
from proofs.logic.expressions import ONE, Linear, Quantity, Rational
from proofs.logic.polynomials import root_of, tangent

Form: TypeAlias = Iterable[
    tuple[Linear, Linear]
]  # a sum of products: a coefficient, and a value on the piece


def require_throughout(
    program: LinearProgram,
    size: int,
    transition: Transition,
    situations: Sequence[Situation],
    form_of: Callable[[Transition, Situation], Form],
    tangents: Mapping[Quantity, Iterable[Rational]],
) -> Linear:
    """`size` attributes each add their form, and the shared registers theirs.

    Returns a number that is positive only if the inequality is strict. A square is bounded below by its `tangents`.
    """
    constraints = transition.constraints
    varying = [any(each.constraints[i].parts for each in situations) for i in range(len(constraints))]
    # The proof takes the tangent at the vertex, and a multiplier of a sum of registers would move that.
    multipliers = [
        logic.ZERO if tangents and varies else program.unknown(nonnegative=True) for varies in varying
    ]
    most_for_one = program.unknown()
    for situation in situations:
        form = [
            *form_of(transition, situation),
            *zip((-each for each in multipliers), situation.constraints, strict=True),
            (most_for_one.times(size if situation.role == SHARED else -1), ONE),
        ]
        terms = distinct((term for _, value in form for term in value.parts))
        below = [
            tangent(root, point)
            for root in map(root_of, terms)
            if root is not None
            for point in tangents.get(root, ())
        ]
        known = [*situation.piece.inequalities(terms), *below] if terms else []
        form += [(-program.unknown(nonnegative=True), each) for each in known]
        by_term = grouped(
            (term, c.times(factor)) for c, value in form for term, factor in value.parts.items()
        )
        for addends in by_term.values():
            program.require(logic.total(addends), equal=True)
        program.require(logic.total(c.times(value.constant) for c, value in form))
    return logic.total(
        each for each, constraint in zip(multipliers, constraints, strict=True) if constraint.strict
    )


def require_in_every_round(
    program: LinearProgram, reachable: Reachable, form_of: Callable[[Transition, Situation], Form]
) -> None:
    for transition, situations in reachable.rounds():
        require_throughout(program, reachable.model.size, transition, situations, form_of, tangents={})
