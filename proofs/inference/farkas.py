"""Turning "in every position where this transition is taken, Σ each + once ≤ 0" into rows of a linear program.

A multiplier for each of the transition's constraints leaves a condition on one attribute at a time, and Farkas' lemma
turns that, on each convex piece, into finitely many inequalities. Coefficients may be unknowns of the program.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TypeAlias

from learners.containers import distinct
from proofs.inference.linear_program import LinearProgram
from proofs.inference.model import Constraint, Transition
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
    constraints: Sequence[Constraint],
    situations: Sequence[Situation],
    form_of: Callable[[Situation], Form],
    tangents: Mapping[Quantity, Iterable[Rational]] | None = None,
) -> Linear:
    """`size` attributes each add their form, and the shared registers theirs.

    Returns a number that is positive only if the inequality is strict. A square is bounded below by its `tangents`.
    """
    varying = [any(each.constraints[i].parts for each in situations) for i in range(len(constraints))]
    # The proof takes the tangent at the vertex, and a multiplier of a sum of registers would move that.
    multipliers = [
        logic.ZERO if tangents and varies else program.unknown(nonnegative=True) for varies in varying
    ]
    most_for_one = program.unknown()
    for situation in situations:
        form = [
            *form_of(situation),
            *zip((-each for each in multipliers), situation.constraints, strict=True),
        ]
        form.append((most_for_one.times(size if situation.role == SHARED else -1), ONE))
        terms = distinct((term for _, value in form for term in value.parts))
        known = [*situation.piece.inequalities(terms), *_tangents(terms, tangents or {})] if terms else []
        form += [(-program.unknown(nonnegative=True), each) for each in known]
        for term in dict.fromkeys(term for _, value in form for term in value.parts):
            program.require(
                logic.total(c.times(value.parts[term]) for c, value in form if term in value.parts),
                equal=True,
            )
        program.require(logic.total(c.times(value.constant) for c, value in form))
    return logic.total(
        each for each, constraint in zip(multipliers, constraints, strict=True) if constraint.strict
    )


def require_in_every_round(
    program: LinearProgram, reachable: Reachable, form_of: Callable[[Transition, Situation], Form]
) -> None:
    for transition, situations in reachable.rounds():
        form = partial(form_of, transition)
        require_throughout(program, reachable.model.size, transition.constraints, situations, form)


def _tangents(terms: Sequence[Quantity], points: Mapping[Quantity, Iterable[Rational]]) -> Iterator[Linear]:
    for root in map(root_of, terms):
        if root is not None:
            yield from (tangent(root, point) for point in points.get(root, ()))
