"""Linear programs with exact answers: HiGHS finds an optimal basis in floats, and z3 solves that in fractions."""

import math
from fractions import Fraction
from itertools import chain
from typing import Any

import highspy

from proofs.logic import expressions as logic
from proofs.logic.expressions import ZERO, Linear, Substitution
from proofs.solving.solver import Answer, Clock, Solver

_SLACK = Fraction(1, 10**6)  # on the objective, where rounding has spoiled the basis
_EFFORT = 20_000_000  # z3's steps


class LinearProgram:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._unknowns: list[Linear] = []  # each has its column as its key
        self._rows: dict[tuple[Linear, bool], None] = {}  # a value, and whether it is 0 rather than at most 0

    def unknown(self, nonnegative: bool = False) -> Linear:
        self._unknowns.append(value := logic.number(len(self._unknowns), integer=False))
        if nonnegative:
            self.require(-value)
        return value

    def require(self, value: Linear, equal: bool = False) -> None:
        """Require that the value is at most 0, or equal to it."""
        self._rows[value, equal] = None

    def minimise(self, objective: Linear) -> Substitution | None:
        """A solution that meets every requirement exactly, or None if there is no least one."""
        highs = highspy.Highs()
        highs.setOptionValue("output_flag", False)
        highs.setOptionValue("threads", 1)
        highs.setOptionValue("time_limit", float(min(self._clock(), 1e6)))
        for _ in self._unknowns:
            highs.addVar(-math.inf, math.inf)
        highs.changeColsCost(*_entries(objective))
        for value, equal in self._rows:
            most = float(-value.constant)
            if (
                highs.addRow(most if equal else -math.inf, most, *_entries(value))
                == highspy.HighsStatus.kError
            ):
                return None  # a coefficient is huge
        highs.run()
        self._clock()
        if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            return None

        rows = [
            logic.equal_numbers(value, ZERO) if equal else logic.at_most(value) for value, equal in self._rows
        ]
        basis, values = highs.getBasis(), chain(self._unknowns, (value for value, _ in self._rows))
        tight = [
            logic.equal_numbers(value, ZERO)
            for value, status in zip(values, basis.col_status + basis.row_status, strict=True)
            if status != highspy.HighsBasisStatus.kBasic
        ]
        least = Fraction(highs.getObjectiveValue()).limit_denominator(10**7)
        nearly = logic.at_most(objective, Linear(least + _SLACK * (1 + abs(round(least)))))
        for more in (tight, [nearly]):
            solver = Solver(self._clock, [*more, *rows])
            if solver.check(effort=_EFFORT) is Answer.SAT:
                return solver.model()
        return None


def _entries(value: Any) -> tuple[int, Any, Any]:
    """A sum of unknowns as HiGHS takes it: how many it has, their columns, and their coefficients."""
    return len(value.parts), [term.key for term in value.parts], list(map(float, value.parts.values()))
