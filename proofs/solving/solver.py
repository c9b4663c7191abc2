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


class _Z3:
    """One of z3's solvers, which stops when the clock runs out."""

    def __init__(self, clock: Clock, **options: int) -> None:
        self._clock, self._context = clock, _context_of(threading.get_ident())
        self._z3 = z3.SimpleSolver(ctx=self._context)
        # z3 would otherwise catch Ctrl-C itself, and report it as `unknown`.
        self._z3.set(ctrl_c=False, **options)

    def _check(self, assumed: Iterable[str], effort: int) -> Answer:
        """`assumed` names the truth values that are taken to hold."""
        self._z3.set(timeout=int(min(self._clock(), 1e6) * 1000) + 1, rlimit=effort)
        return Answer(str(self._z3.check(*(z3.Bool(name, self._context) for name in assumed))))


class Solver(_Z3):
    def __init__(self, clock: Clock, formulas: Iterable[Bool] = (), seed: int = 0) -> None:
        super().__init__(clock, random_seed=seed % 2**31)
        self._writer = Writer()
        self._switches: dict[Bool, str] = {}
        self.add(*formulas)

    def add(self, *formulas: Bool) -> None:
        self._z3.from_string(self._writer.assertions(formulas))

    def check(self, *assumptions: Bool, effort: int = 0) -> Answer:
        """`effort` limits z3's steps, which unlike a timeout is repeatable. 0 is no limit."""
        for assumption in assumptions:
            if assumption not in self._switches:
                switch = boolean((b"switch", len(self._switches)))
                self.add(implies(switch, assumption), implies(switch, boolean(b"on")))
                self._switches[assumption] = self._writer.names[switch]
        return self._check((self._switches[assumption] for assumption in assumptions), effort)

    def model(self) -> Substitution:
        """After `sat`: gives any formula its value. Variables that the solver never saw are false or 0."""
        found, names = self._z3.model(), self._writer.names

        def value(variable: Variable) -> bool | Linear:
            if variable not in names:
                return False if isinstance(variable, Flag) else Linear(0)
            constant = getattr(z3, sort_of(variable))(names[variable], self._context)
            result = found.eval(constant, model_completion=True)
            if isinstance(variable, Flag):
                return bool(z3.is_true(result))
            return Linear(
                Fraction((result.approx() if z3.is_algebraic_value(result) else result).as_string())
            )

        return Substitution(variable=value)


class ScriptSolver(_Z3):
    """For SMT-LIB that was written elsewhere. Its truth values go by their names."""

    def __init__(self, clock: Clock, text: str) -> None:
        super().__init__(clock)
        self.add(text)

    def add(self, text: str) -> None:
        self._z3.from_string(text)

    def check(self, *assumed: str, effort: int) -> Answer:
        answer = self._check(assumed, effort)
        self._model = self._z3.model() if answer is Answer.SAT and assumed else None
        return answer

    def is_true(self, name: str) -> bool:
        """After `sat` under an assumption."""
        assert self._model is not None
        return bool(z3.is_true(self._model.eval(z3.Bool(name, self._context), model_completion=True)))
