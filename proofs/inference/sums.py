"""Invariants on sums: the total of a register, alone or against a shared one, never passes its value at the start."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from proofs.inference.farkas import Form, require_in_every_round
from proofs.inference.linear_program import LinearProgram
from proofs.inference.model import Constraint, Transition
from proofs.inference.reachable import Reachable, Situation
from proofs.inference.records import RELEVANT, SHARED, SumBound
from proofs.logic.expressions import ZERO, Linear

_SIGNS = (1, -1)


def monotone_sums(reachable: Reachable) -> Iterator[tuple[SumBound, Constraint]]:
    """Those that no round raises, leaving out what follows from the ranges of single registers."""
    model = reachable.model
    own, shared = model.slots[RELEVANT], model.slots[SHARED]
    for register, sign, (other, weight) in product(
        range(len(own)), _SIGNS, [(0, 0), *product(range(len(shared)), _SIGNS)]
    ):
        if not weight and _is_monotone(reachable, register, sign):
            continue

        program = LinearProgram(reachable.clock)
        require_in_every_round(program, reachable, partial(_change, register, sign, other, weight))
        if program.estimate(ZERO) is not None:
            most = sign * model.size * own[register].start + (weight * shared[other].start if weight else 0)
            once = (shared[other].value.times(weight) if weight else ZERO) - Linear(most)
            bound = SumBound(
                each=(own[register].text, str(sign)),
                shared=(shared[other].text, str(weight)) if weight else None,
                most=str(most),
            )
            yield bound, Constraint(own[register].value.times(sign), once)


def _change(register: int, sign: int, other: int, weight: int, _: Transition, situation: Situation) -> Form:
    """What a round adds to `sign` times the total of a register, plus `weight` times the `other`, shared one."""
    if situation.role != SHARED:
        yield Linear(sign), situation.rise(register)
        if weight:
            yield Linear(weight), situation.for_shared[other]
    elif weight:
        yield Linear(weight), situation.rise(other)


def _is_monotone(reachable: Reachable, register: int, sign: int) -> bool:

    return all(
        each.piece.range_of(each.rise(register).times(sign)).high <= 0
        for _, situations in reachable.rounds()
        for each in situations
        if each.role != SHARED
    )
