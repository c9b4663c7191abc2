"""Linear programs with exact answers: HiGHS finds an optimal basis in floats, and z3 solves that in fractions."""

import math
from fractions import Fraction
from itertools import accumulate

import highspy
import numpy as np

from proofs.logic import expressions as logic
from proofs.logic.expressions import ZERO, Linear, Quantity, Substitution
from proofs.solving.solver import Answer, Clock, Solver

_SLACK = Fraction(1, 10**6)  # on the objective, where rounding has spoiled the basis
_EFFORT = 20_000_000  # z3's steps


class LinearProgram:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._columns: dict[Quantity, int] = {}
        self._nonnegative: list[bool] = []
        self._rows: dict[tuple[Linear, bool], None] = {}  # a value, and whether it is 0 rather than at most 0

    def unknown(self, nonnegative: bool = False) -> Linear:
        value = logic.number((b"unknown", len(self._columns)), integer=False)
        self._columns[next(iter(value.parts))] = len(self._columns)
        self._nonnegative.append(nonnegative)
        return value

    def require(self, value: Linear, equal: bool = False) -> None:
        """That it is at most 0, or equal to it."""
        self._rows[value, equal] = None

    def estimate(self, objective: Linear) -> float | None:
        """The minimum in floats. None if there is none."""
        self._highs = highs = highspy.Highs()
        for option, setting in (
            ("output_flag", False),
            ("threads", 1),
            ("time_limit", float(min(self._clock(), 1e6))),
        ):
            highs.setOptionValue(option, setting)
        size, rows = len(self._columns), list(self._rows)
        highs.addVars(size, np.where(self._nonnegative, 0.0, -math.inf), np.full(size, math.inf))
        for term, factor in objective.parts.items():
            highs.changeColCost(self._columns[term], float(factor))
        most = np.array([float(-value.constant) for value, _ in rows])
        entries = [(self._columns[term], float(c)) for value, _ in rows for term, c in value.parts.items()]
        starts = [0, *accumulate(len(value.parts) for value, _ in rows)][:-1]
        highs.addRows(
            len(rows),
            np.where([equal for _, equal in rows], most, -math.inf),
            most,
            len(entries),
            np.array(starts, np.int32),
            np.array([c for c, _ in entries], np.int32),
            np.array([v for _, v in entries]),
        )
        highs.run()
        self._clock()
        has_every_row = highs.getNumRow() == len(self._rows)  # it takes none that has a huge coefficient
        solved = has_every_row and highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
        return highs.getInfo().objective_function_value + float(objective.constant) if solved else None

    def minimise(self, objective: Linear) -> Substitution | None:
        """A solution that meets every requirement exactly."""
        if (least := self.estimate(objective)) is None:
            return None
        basis, basic = self._highs.getBasis(), highspy.HighsBasisStatus.kBasic
        unknowns = list(map(logic.single, self._columns))
        rows = [
            logic.equal_numbers(value, ZERO) if equal else logic.at_most(value) for value, equal in self._rows
        ]
        rows += [
            logic.at_most(ZERO, each)
            for each, bounded in zip(unknowns, self._nonnegative, strict=True)
            if bounded
        ]
        statuses = zip(
            [*unknowns, *(value for value, _ in self._rows)],
            [*basis.col_status, *basis.row_status],
            strict=True,
        )
        tight = [logic.equal_numbers(value, ZERO) for value, status in statuses if status != basic]
        nearly = logic.at_most(
            objective, Linear(Fraction(least).limit_denominator(10**7) + _SLACK * (1 + abs(round(least))))
        )
        for more in (tight, [nearly]):
            solver = Solver(self._clock, [*more, *rows])
            if solver.check(effort=_EFFORT) is Answer.SAT:
                return solver.model()
        return None
