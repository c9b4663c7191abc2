"""The one place that talks to z3. Only `unsat` proves anything; `unknown` is kept apart from both answers."""

import threading
from collections.abc import Callable, Iterable
from enum import Enum
from fractions import Fraction
from functools import cache
from typing import TypeAlias

import z3

from proofs.logic.expressions import Bool, Flag, Linear, Substitution, Variable, boolean, implies
from proofs.logic.smtlib import Writer, sort_of

# Returns the seconds left, or raises if there are none.
Clock: TypeAlias = Callable[[], float]


class Answer(Enum):
    SAT = "sat"
    UNSAT = "unsat"
    UNKNOWN = "unknown"


@cache
def _context_of(thread: int) -> z3.Context:
    """A context is slow to make, and must not be shared between threads."""
    return z3.Context()


class ScriptSolver:
    """One of z3's solvers, which is given SMT-LIB and stops when the clock runs out. Its constants go by their names."""

    def __init__(self, clock: Clock, text: str, **options: int) -> None:
        self._clock, self._context = clock, _context_of(threading.get_ident())
        self._z3 = z3.SimpleSolver(ctx=self._context)
        # z3 would otherwise catch Ctrl-C itself, and report it as `unknown`.
        self._z3.set(ctrl_c=False, **options)
        self.add(text)

    def add(self, text: str) -> None:
        self._z3.from_string(text)

    def check(self, *assumed: str, effort: int) -> Answer:
        """`assumed` names the truth values that are taken to hold."""
        self._z3.set(timeout=int(min(self._clock(), 1e6) * 1000) + 1, rlimit=effort)
        return Answer(str(self._z3.check(*(z3.Bool(name, self._context) for name in assumed))))

    def model(self) -> Callable[[str, str], bool | Linear]:
        """After `sat`: gives a constant its value, from its name and its sort."""
        found = self._z3.model()

        def value(name: str, sort: str) -> bool | Linear:
            result = found.eval(getattr(z3, sort)(name, self._context), model_completion=True)
            if sort == "Bool":
                return bool(z3.is_true(result))
            return Linear(
                Fraction((result.approx() if z3.is_algebraic_value(result) else result).as_string())
            )

        return value


class Solver:
    """A solver that is given formulas, and writes them as SMT-LIB."""

    def __init__(self, clock: Clock, formulas: Iterable[Bool] = (), seed: int = 0) -> None:
        self._writer = Writer()
        self._switches: dict[Bool, str] = {}
        self._script = ScriptSolver(clock, self._writer.assertions(formulas), random_seed=seed % 2**31)

    def add(self, *formulas: Bool) -> None:
        self._script.add(self._writer.assertions(formulas))

    def check(self, *assumptions: Bool, effort: int = 0) -> Answer:
        """`effort` limits z3's steps, which unlike a timeout is repeatable. 0 is no limit."""
        for assumption in assumptions:
            if assumption not in self._switches:
                switch = boolean((b"switch", len(self._switches)))
                self.add(implies(switch, assumption), implies(switch, boolean(b"on")))
                self._switches[assumption] = self._writer.names[switch]
        return self._script.check(*(self._switches[assumption] for assumption in assumptions), effort=effort)

    def model(self) -> Substitution:
        """After `sat`: gives any formula its value. Variables that the solver never saw are false or 0."""
        found, names = self._script.model(), self._writer.names

        def value(variable: Variable) -> bool | Linear:
            if variable not in names:
                return False if isinstance(variable, Flag) else Linear(0)
            return found(names[variable], sort_of(variable))

        return Substitution(variable=value)
