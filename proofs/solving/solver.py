"""This is the one module that talks to z3. Only `unsat` proves anything, and `unknown` is kept apart from both answers."""

import threading
from collections.abc import Callable, Iterable
from enum import Enum
from fractions import Fraction
from functools import cache
from typing import Any, TypeAlias

import z3

from proofs.logic.expressions import (
    Bool,
    Flag,
    Rational,
    Variable,
    boolean,
    implies,
)
from proofs.logic.smtlib import Writer
from proofs.logic.valuation import Valuation

# Returns the seconds left, or raises if there are none.
Clock: TypeAlias = Callable[[], float]


class Answer(Enum):
    SAT = "sat"
    UNSAT = "unsat"
    UNKNOWN = "unknown"


@cache
def _context_of(thread: int) -> z3.Context:
    """Return the z3 context of a thread. A context is slow to make, and must not be shared between threads."""
    return z3.Context()


def use_new_contexts() -> None:
    """Give the solvers that are made from now on a new context, since one that has held a large proof stays slow."""
    _context_of.cache_clear()


class Solver:
    """A Solver holds formulas for z3, and stops when the clock runs out. `text` is the SMT-LIB that it was last given."""

    _made_by: Any = staticmethod(z3.SimpleSolver)

    def __init__(
        self, clock: Clock, formulas: Iterable[Bool] = (), seed: int = 0, writer: Writer | None = None
    ) -> None:
        self._clock, self._writer = clock, writer or Writer()
        self._switches: dict[Bool, Flag] = {}
        self._declarations: dict[Flag, z3.FuncDeclRef] = {}
        self._z3 = self._made_by(ctx=_context_of(threading.get_ident()))
        # z3 would otherwise catch Ctrl-C itself, and report it as `unknown`.
        self._z3.set(ctrl_c=False)
        if seed:
            self._z3.set(random_seed=seed % 2**31)
        self.add(*formulas)

    def add(self, *formulas: Bool) -> None:
        self.text = self._writer.assertions(formulas)
        self._z3.from_string(self.text)

    def check(self, *assumptions: Bool, effort: int = 0) -> Answer:
        """Ask z3 whether the formulas can hold together with the assumptions.

        `effort` limits z3's steps, which unlike a timeout is repeatable. 0 is no limit.
        """
        for assumption in assumptions:
            if assumption not in self._switches:
                switch = self._switches[assumption] = boolean((b"switch", len(self._switches)))
                self.add(implies(switch, assumption), implies(switch, boolean(b"on")))
        self._z3.set(timeout=int(min(self._clock(), 1e6) * 1000) + 1, rlimit=effort)
        return Answer(str(self._z3.check(*(self._constant(self._switches[a]) for a in assumptions))))

    def model(self) -> Valuation:
        """Return the values that the last `sat` found. A variable that the solver never saw is false or 0."""
        found = self._z3.model()

        def value(variable: Variable) -> Rational:
            if variable not in self._writer.names:
                return 0
            if isinstance(variable, Flag):  # there are thousands, and z3's own wrappers are slow
                truth = z3.Z3_model_get_const_interp(
                    found.ctx.ref(), found.model, self._declaration(variable).ast
                )
                return bool(truth) and bool(z3.Z3_get_bool_value(found.ctx.ref(), truth) == z3.Z3_L_TRUE)
            result = found.eval(self._constant(variable), model_completion=True)
            if z3.is_algebraic_value(result):
                result, valuation.is_approximate = result.approx(), True
            return Fraction(result.as_string())

        valuation = Valuation(value)
        return valuation

    def _declaration(self, flag: Flag) -> z3.FuncDeclRef:
        if flag not in self._declarations:
            self._declarations[flag] = self._constant(flag).decl()
        return self._declarations[flag]

    def _constant(self, variable: Variable) -> z3.ExprRef:
        return getattr(z3, self._writer.sort_of(variable))(self._writer.names[variable], self._z3.ctx)


class Optimiser(Solver):
    """An Optimiser is a solver that finds the least values of variables. It only serves guesses, and takes all its
    formulas at once.
    """

    _made_by = z3.Optimize

    def least(self, variables: Iterable[Variable]) -> Valuation | None:
        """Return a model in which each variable is least, given those before it, or None if none was found."""
        for variable in variables:
            self._z3.minimize(self._constant(variable))
        answer = self.check()
        self._clock()
        return self.model() if answer is Answer.SAT else None
