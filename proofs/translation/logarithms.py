"""Logarithms, which only a potential may take of what varies. See `proofs/logarithms.py`.

At a fixed size, a rounded logarithm of a number or of its reciprocal is a step function. For every n it is the real one.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from itertools import pairwise

from proofs import logarithms
from proofs.logarithms import Logarithm, as_factor, powers_of
from proofs.logic import binders
from proofs.logic import expressions as logic
from proofs.logic.expressions import ONE, ZERO, Linear, Symbolic
from proofs.logic.step_functions import StepFunction
from proofs.source_code import Unsupported
from proofs.translation.calls import INEXACT, MODELS
from proofs.translation.library import to_int
from proofs.translation.paths import RUN, fail
from proofs.translation.values import FRACTION, INT, Number, Value, as_number, is_symbolic, make_number

# Up to here, a float quotient within 2**±30 lies on the same side of each power of 2 as the exact one.
_LARGEST_WITH_FLOATS = 2**20
_OF_A_FLOAT = "this logarithm of a quotient of ints, which is a float (use Fraction)"
_EXACT: dict[Value, int | None] = {logarithms.log: None, logarithms.log2: 2, logarithms.log10: 10}
_BASES = _EXACT | {math.log: None, math.log2: 2, math.log10: 10}


@dataclass(eq=False)
class Quotient(Symbolic):
    """It is `factor * value ** power`."""

    factor: Fraction
    value: Linear
    power: int  # 1 or -1
    is_float: bool = False
    unusable = "dividing by a number that varies, other than inside a logarithm"


@dataclass(eq=False)
class VaryingLogarithm(Symbolic):
    of: Quotient
    base: Fraction | None
    unusable = "a logarithm that varies and is not rounded at once (put ceil() or floor() right around it)"


def operated(function: Callable[..., Value], left: Value, right: Value = None) -> Value | None:
    """None where it has nothing to say, and the usual models take over or refuse."""
    if RUN.get().mode != "fixed":
        return None
    if isinstance(right, Quotient | VaryingLogarithm) and function in (operator.add, operator.mul):
        left, right = right, left
    match function, left, right:
        case operator.truediv, int() | Fraction(), Number() if logic.indicators(right.value) is None:
            return _divided(left, right, -1)
        case operator.truediv, Number(), int() if int in left.kinds:
            return _divided(right, left, 1)
        case operator.mul, Quotient(is_float=False), int() | Fraction() if right > 0:
            return replace(left, factor=left.factor * right)
        case operator.mul | operator.neg, VaryingLogarithm(), -1 | None:
            return replace(left, of=replace(left.of, factor=1 / left.of.factor, power=-left.of.power))
        case operator.add | operator.sub, VaryingLogarithm(), _ if factor := as_factor(right, left.base):
            if left.of.is_float:
                raise Unsupported(_OF_A_FLOAT)
            factor = left.of.factor * (factor if function is operator.add else 1 / factor)
            return replace(left, of=replace(left.of, factor=factor))
        case operator.sub, int() | Logarithm(), VaryingLogarithm():
            return operated(operator.add, operated(operator.neg, right), left)
        case operator.truediv, VaryingLogarithm(), Logarithm() if right.base == left.base:
            return replace(left, base=right.argument)
        case math.floor | math.ceil, VaryingLogarithm(), None:
            return _rounded(function, left)
    return None


def real_logarithm(value: Linear, base: Linear | None) -> Linear:
    """With no base it is the natural one."""
    fail(logic.at_most(value), ValueError("math domain error"))
    if base is None:
        return logic.product(binders.function("log2", value), binders.function("ln2"))
    fail(
        logic.disjoin([logic.at_most(base), logic.equal_numbers(base, ONE)]), ValueError("math domain error")
    )
    return logic.product(
        binders.function("log2", value), binders.function("inverse", binders.function("log2", base))
    )


def _logarithm(function: Value, argument: Value, /, *given: Value) -> Value:
    (base,) = given if given and not _BASES[function] else [_BASES[function], *given]
    if RUN.get().mode == "real":
        return Number(
            real_logarithm(as_number(argument).value, None if base is None else as_number(base).value),
            FRACTION,
        )
    if function not in _EXACT or RUN.get().mode == "generic" or is_symbolic(base):
        raise Unsupported("a logarithm outside a potential, since it rounds, or one whose base varies")
    of = argument if isinstance(argument, Quotient) else Quotient(Fraction(1), as_number(argument).value, 1)
    fail(logic.at_most(of.value), ValueError("math domain error"))
    return VaryingLogarithm(of, None if base is None else Fraction(base))


def _divided(fixed: int | Fraction, varying: Number, power: int) -> Quotient | None:
    is_float = type(fixed) is not Fraction and varying.kinds != FRACTION
    if fixed <= 0 or (is_float and fixed > _LARGEST_WITH_FLOATS) or not varying.kinds <= INT | FRACTION:
        return None
    fail(power < 0 and logic.equal_numbers(varying.value, ZERO), ZeroDivisionError())
    return Quotient(Fraction(fixed) ** -power, varying.value, power, is_float)


def _rounded(rounding: Callable[[float], int], logarithm: VaryingLogarithm) -> Value:
    of, base = logarithm.of, logarithm.base
    if base is None or base <= 1:
        raise Unsupported("a logarithm whose base is not a fraction above 1")
    if of.is_float and base != 2:
        raise Unsupported(_OF_A_FLOAT)
    return make_number(logic.stairs(_steps(rounding, base, of.factor, of.power), of.value), INT)


@lru_cache(maxsize=64)
def _steps(rounding: Callable[[float], int], base: Fraction, factor: Fraction, power: int) -> StepFunction:
    """Python itself gives each level."""
    points = sorted((each / factor) ** power for each in powers_of(base))
    between = [points[0] / 2, *((low + high) / 2 for low, high in pairwise(points))]
    samples = [*(each for pair in zip(between, points, strict=True) for each in pair), points[-1] * 2]
    return StepFunction(tuple(points), tuple(rounding(Logarithm(factor * v**power, base)) for v in samples))


def _int(value: Value, /) -> Value:
    return _rounded(int, value) if isinstance(value, VaryingLogarithm) else to_int(value)


def _bit_length(value: Value, /) -> Value:
    if RUN.get().mode == "fixed":
        raise Unsupported("`bit_length` of a number that varies")
    digits = logic.floor(binders.function("log2", value.value)) + ONE
    return make_number(logic.gate(logic.negate(logic.equal_numbers(value.value, ZERO)), digits), INT)


MODELS |= {
    **{function: partial(_logarithm, function) for function in _BASES},
    int: _int,
    int.bit_length: _bit_length,
}
INEXACT |= {*_BASES}
