"""Rounded logarithms of a varying number, or of its reciprocal, as step functions. See `proofs/logarithms.py`.

Each function here returns None where it has nothing to say, and the usual models take over or refuse.
"""

import ast
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from types import FunctionType

from proofs import logarithms
from proofs.logarithms import Logarithm, as_factor, powers_of
from proofs.logic import expressions as logic
from proofs.logic.expressions import ZERO, Linear, Symbolic
from proofs.logic.step_functions import StepFunction
from proofs.source_code import Unsupported
from proofs.translation.operations import Fail
from proofs.translation.values import Number, Value, make_number

# Up to here, a float quotient within 2**±30 lies on the same side of each power of 2 as the exact one.
_LARGEST_WITH_FLOATS = 2**20
_OF_A_FLOAT = "this logarithm of a quotient of ints, which is a float (use Fraction)"
_BASES: dict[Value, int | None] = {logarithms.log: None, logarithms.log2: 2, logarithms.log10: 10}
_ROUNDINGS: tuple[Callable[[float], int], ...] = (math.floor, math.ceil, int)


@dataclass(eq=False)
class Quotient(Symbolic):
    """factor · value ** power"""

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


def operated(op: ast.operator | ast.cmpop, left: Value, right: Value, fail: Fail) -> Value | None:
    if isinstance(right, Quotient | VaryingLogarithm) and isinstance(op, ast.Add | ast.Mult):
        left, right = right, left
    match op, left, right:
        case ast.Div(), int() | Fraction(), Number() if logic.indicators(right.value) is None:
            return _divided(left, right, -1, fail)
        case ast.Div(), Number(), int() if left.kind is not Fraction:
            return _divided(right, left, 1, fail)
        case ast.Mult(), Quotient(is_float=False), int() | Fraction() if right > 0:
            return replace(left, factor=left.factor * right)
        case ast.Mult(), VaryingLogarithm(), int() if right == -1:
            return replace(left, of=replace(left.of, factor=1 / left.of.factor, power=-left.of.power))
        case ast.Add() | ast.Sub(), VaryingLogarithm(), _ if factor := as_factor(right, left.base):
            if left.of.is_float:
                raise Unsupported(_OF_A_FLOAT)
            factor = left.of.factor * (factor if isinstance(op, ast.Add) else 1 / factor)
            return replace(left, of=replace(left.of, factor=factor))
        case ast.Sub(), int() | Logarithm(), VaryingLogarithm():
            return operated(ast.Add(), operated(ast.Mult(), right, -1, fail), left, fail)
        case ast.Div(), VaryingLogarithm(), Logarithm() if right.base == left.base:
            return replace(left, base=right.argument)
    _refuse_if_ours(left, right)
    return None


def called(callee: Value, arguments: list[Value], fail: Fail) -> Value | None:
    match arguments:
        case [int() | Fraction() as fixed, Number() as varying] if callee is Fraction:
            return operated(ast.Div(), Fraction(fixed), varying, fail)
        case [Number() | Quotient() as argument, *rest] if callee in _BASES:
            base = (
                rest[0] if len(rest) == 1 and callee is logarithms.log else None if rest else _BASES[callee]
            )
            fixed_base = Fraction(base) if isinstance(base, int | float | Fraction) else None
            if rest and fixed_base is None:
                raise Unsupported("a logarithm whose base varies")
            of = argument if isinstance(argument, Quotient) else Quotient(Fraction(1), argument.value, 1)
            fail(logic.at_most(of.value), "ValueError: math domain error")
            return VaryingLogarithm(of, fixed_base)
        case [VaryingLogarithm() as logarithm] if callee in _ROUNDINGS:
            return _rounded(callee, logarithm)
    if not isinstance(callee, FunctionType):
        _refuse_if_ours(*arguments)
    return None


def _divided(fixed: int | Fraction, varying: Number, power: int, fail: Fail) -> Quotient | None:
    is_float = Fraction not in (type(fixed), varying.kind)
    if fixed <= 0 or (is_float and fixed > _LARGEST_WITH_FLOATS):
        return None
    fail(power < 0 and logic.equal_numbers(varying.value, ZERO), "ZeroDivisionError")
    return Quotient(Fraction(fixed) ** -power, varying.value, power, is_float)


def _rounded(rounding: Callable[[float], int], logarithm: VaryingLogarithm) -> Value:
    of, base = logarithm.of, logarithm.base
    if base is None or base <= 1:
        raise Unsupported("a logarithm whose base is not a fraction above 1")
    if of.is_float and base != 2:
        raise Unsupported(_OF_A_FLOAT)
    return make_number(logic.stairs(_steps(rounding, base, of.factor, of.power), of.value), int)


@lru_cache(maxsize=64)
def _steps(rounding: Callable[[float], int], base: Fraction, factor: Fraction, power: int) -> StepFunction:
    """Python itself gives each level."""
    points = sorted((each / factor) ** power for each in powers_of(base))
    between = [points[0] / 2, *((low + high) / 2 for low, high in pairwise(points))]
    samples = [*(each for pair in zip(between, points, strict=True) for each in pair), points[-1] * 2]
    return StepFunction(tuple(points), tuple(rounding(Logarithm(factor * v**power, base)) for v in samples))


def _refuse_if_ours(*values: Value) -> None:
    for value in values:
        if isinstance(value, Quotient | VaryingLogarithm):
            raise Unsupported(value.unusable)
