"""A multiplicative potential: the total of a register shrinks with each mistake, and the relevant part of it is the floor.

Two linear programs find the factor by which a mistake shrinks the total, and the most that a round which spends some of
the adversary's budget takes from the floor.
"""

from collections.abc import Iterator
from fractions import Fraction

from learners.games.rounds import COUNTS, Count
from proofs.inference.farkas import Form, require_in_every_round
from proofs.inference.linear_program import LinearProgram
from proofs.inference.model import Transition
from proofs.inference.reachable import Reachable, Situation
from proofs.inference.records import RELEVANT, SHARED, InferredPotential, Shrinking
from proofs.logic.expressions import ONE
from proofs.multiplicative import rounds_left
from proofs.solving.solver import Clock


def shrinking_potentials(reachable: Reachable, count: Count, clock: Clock) -> Iterator[InferredPotential]:
    model = reachable.model
    for register, slot in enumerate(model.slots[RELEVANT]):
        if slot.start <= 0 or not model.fewest_relevant:
            continue
        factor = _factor(reachable, register, count, clock)
        if factor is not None and (kept := _kept(reachable, register, clock)) is not None:
            floor = model.fewest_relevant * kept ** sum(model.start.source)
            yield InferredPotential(
                count=count,
                limit=rounds_left(model.size / floor, factor),
                strict=False,
                terms=(),
                constants=tuple((budgets, str(kept ** sum(budgets))) for budgets in model.budgets),
                shrinking=Shrinking(register=slot.text, factor=str(factor)),
            )


def _factor(reachable: Reachable, register: int, count: Count, clock: Clock) -> Fraction | None:
    def rise(transition: Transition, situation: Situation) -> Form:
        allowed = factor if transition.kind in COUNTS[count] else ONE
        if situation.role != SHARED:
            yield from ((ONE, situation.after[register]), (-allowed, situation.before[register]))

    program = LinearProgram(clock)
    factor = program.unknown(nonnegative=True)
    require_in_every_round(program, reachable, rise)
    solution = program.minimise(factor)
    return None if solution is None or not 0 < (least := solution(factor).constant) < 1 else Fraction(least)


def _kept(reachable: Reachable, register: int, clock: Clock) -> Fraction | None:
    def fall(transition: Transition, situation: Situation) -> Form:
        share = ONE if transition.source == transition.to else kept
        if situation.role == RELEVANT:
            yield from ((share, situation.before[register]), (-ONE, situation.after[register]))

    program = LinearProgram(clock)
    program.require((kept := program.unknown()) - ONE)
    require_in_every_round(program, reachable, fall)
    solution = program.minimise(-kept)
    return None if solution is None or (most := solution(kept).constant) <= 0 else Fraction(most)
