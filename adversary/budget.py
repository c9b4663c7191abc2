"""Limits on time and memory, which engines consult as they work."""

import math
from collections.abc import Callable
from time import monotonic

import psutil

from learners.errors import InvalidInput

MEGABYTE = 2**20


class OutOfBudget(Exception):
    """Its text says why the work stopped."""


def positive(name: str, value: float | None, unit: str) -> float:
    if value is None:
        return math.inf
    if isinstance(value, bool) or not isinstance(value, int | float) or not value > 0:
        raise InvalidInput(f"{name} must be a positive number of {unit}, not {value!r}.")
    return value


class Budget:
    """`time` is in seconds and `memory` in megabytes. None is no limit."""

    def __init__(self, time: float | None = None, memory: float | None = None) -> None:
        self.deadline = monotonic() + positive("time", time, "seconds")
        self.interrupted = False
        self.activity = ""
        self.on_tick: Callable[[str], None] = lambda activity: None
        self._bytes = positive("memory", memory, "megabytes") * MEGABYTE
        self._next_tick = 0.0

    @property
    def remaining(self) -> float:
        return self.deadline - monotonic()

    def seconds_left(self) -> float:
        self.check()
        return max(self.remaining, 0.0)

    def check(self, reserve: float = 0.0) -> None:
        """Raise OutOfBudget if no more than `reserve` seconds are left, or no memory."""
        now = monotonic()
        if self.interrupted:
            raise OutOfBudget("interrupted")
        if now + reserve >= self.deadline:
            raise OutOfBudget("out of time")
        if now >= self._next_tick:
            self._next_tick = now + 0.1
            self.on_tick(self.activity)
            # The last tenth is kept for turning what was found into a result.
            if self._bytes < math.inf and psutil.Process().memory_info().rss > 0.9 * self._bytes:
                raise OutOfBudget("out of memory")
