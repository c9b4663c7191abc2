"""Bounds such as `3*k*log2(n) + 2`, turned into an integer limit with no rounding error.

Rational values are Fractions. Only an irrational one brings in sympy.
"""

import ast
import math
import operator
from collections.abc import Callable, Container, Mapping
from fractions import Fraction
from functools import cmp_to_key, partial
from numbers import Rational
from typing import Any, NamedTuple

from learners.errors import InvalidInput, excerpt, require_among

MAX_LENGTH = 1000
MAX_BITS = 10_000


class Bound(NamedTuple):
    value: float | None  # None when it is too large for a float
    limit: int  # the largest count that the bound allows


class _Undefined(Exception):
    pass


def evaluate(
    bound: str | int | float | Fraction, parameters: Mapping[str, object], strict: bool = False
) -> Bound:
    """The value of a bound, and the count that it allows. `strict` reads the bound as "fewer than" rather than "at most"."""
    text = str(bound).strip().replace("^", "**")
    try:
        if len(text) > MAX_LENGTH:
            raise _Undefined(f"it is longer than {MAX_LENGTH} characters")
        value = _Evaluator(text, parameters).value(ast.parse(text, mode="eval").body)
        limit = -_floor(-value) - 1 if strict else _floor(value)
    except SyntaxError as error:
        reason = f"{error.msg} at position {error.offset or len(text)}"
    except ZeroDivisionError:
        reason = "it divides by zero"
    except (RecursionError, MemoryError):
        reason = "it is nested too deeply"
    except _Undefined as error:
        reason = str(error)
    else:
        return Bound(round(float(value), 12) if abs(limit) < 10**300 else None, limit)
    raise InvalidInput(
        f"cannot evaluate the bound {excerpt(bound, 80)!r}: {reason}. Write it like 3*k*log2(n) + 2."
    )


class _Evaluator:
    def __init__(self, text: str, parameters: Mapping[str, object]) -> None:
        self.text = text
        self.numbers = {
            name: Fraction(str(value) if isinstance(value, float) else value)
            for name, value in parameters.items()
            if isinstance(value, int | Fraction) or (isinstance(value, float) and math.isfinite(value))
        }

    def value(self, node: ast.expr) -> Any:
        value = _rational_if_possible(self._compute(node))
        if _bits(value) > MAX_BITS:
            raise _Undefined(f"a value in it has more than {MAX_BITS:,} binary digits")
        return value

    def _compute(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=int() as number) if not isinstance(number, bool):
                return Fraction(number)
            case ast.Constant(value=float() as number):
                digits = ast.get_source_segment(self.text, node) or ""
                if len(digits.lower().partition("e")[2]) > 4 or not math.isfinite(number):
                    raise _Undefined(f"{digits} is out of range")
                return Fraction(digits)
            case ast.Name(id=name):
                require_among("name in the bound,", name, self.numbers)
                return self.numbers[name]
            case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](self.value(operand))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](self.value(left), self.value(right))
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                require_among("function in the bound,", name, _FUNCTIONS)
                function, arities = _FUNCTIONS[name]
                if len(arguments) not in arities:
                    raise _Undefined(f"{name} cannot take {len(arguments)} arguments")
                return function(*map(self.value, arguments))
        raise _Undefined(f"{excerpt(ast.unparse(node), 40)} is not arithmetic")


def _rational_if_possible(value: Any) -> Any:
    return Fraction(value) if isinstance(value, Rational) else value


def _bits(value: Any) -> int:
    if isinstance(value, Fraction):
        return max(value.numerator.bit_length(), value.denominator.bit_length())
    return abs(int(abs(value.evalf(15)).num.man_exp[1])) + 53 if value.evalf(15) else 0


def _sign(value: Any) -> int:
    value = _rational_if_possible(value)
    if isinstance(value, Fraction):
        return (value > 0) - (value < 0)
    import sympy

    try:
        return 1 if value.evalf(15, maxn=MAX_BITS, strict=True) > 0 else -1
    except sympy.PrecisionExhausted:
        by_primes = value.replace(sympy.log, _log_by_primes)
        if sympy.simplify(by_primes) == 0:
            return 0
        raise _Undefined("it is too close to a whole number to round with certainty") from None


def _log_by_primes(argument: Any) -> Any:
    import sympy

    if not argument.is_Rational:
        return sympy.log(argument)
    return sum(power * sympy.log(factor) for factor, power in sympy.factorrat(argument, limit=10**4).items())


def _floor(value: Any) -> int:
    if isinstance(value, Fraction):
        return math.floor(value)
    nearest = int((value + Fraction(1, 2)).evalf(_bits(value) // 3 + 30))
    while _sign(value - nearest) < 0:
        nearest -= 1
    return nearest


def _divide(left: Any, right: Any) -> Any:
    if _sign(right) == 0:
        raise ZeroDivisionError
    return left / right


def _is_whole(value: Any) -> bool:
    return isinstance(value, Fraction) and value.denominator == 1


def _power(base: Any, exponent: Any) -> Any:
    if abs(_floor(exponent)) * max(_bits(base) - 1, 1) > 10 * MAX_BITS:
        raise _Undefined(f"a power in it has more than {MAX_BITS:,} binary digits")
    if _sign(base) == 0:
        return Fraction(0) ** _sign(exponent)
    if _is_whole(exponent):
        return base ** int(exponent)
    if _sign(base) < 0:
        raise _Undefined("it takes a root of a negative number")
    import sympy

    return sympy.Pow(base, exponent)


def _log(value: Any, base: Any = Fraction(2)) -> Any:
    """The logarithm, which is the natural one if `base` is None. An exact power of a whole base needs no sympy."""
    if _sign(value) <= 0 or (base is not None and (_sign(base) <= 0 or _sign(base - 1) == 0)):
        raise _Undefined("a logarithm in it is undefined")
    if isinstance(value, Fraction) and _is_whole(base):
        guess = round((math.log(value.numerator) - math.log(value.denominator)) / math.log(base.numerator))
        if base**guess == value:
            return Fraction(guess)
    import sympy

    return sympy.log(value) / (1 if base is None else sympy.log(base))


def _comb(top: Any, bottom: Any) -> Fraction:
    if not all(_is_whole(v) and v >= 0 for v in (top, bottom)):
        raise _Undefined("comb takes whole numbers")
    if min(bottom, top - bottom) * _bits(top) > 10 * MAX_BITS:
        raise _Undefined(f"comb gives more than {MAX_BITS:,} binary digits")
    return Fraction(math.comb(int(top), int(bottom)))


_BY_VALUE: Callable[[Any], Any] = cmp_to_key(lambda one, other: _sign(one - other))


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: _divide,
    ast.FloorDiv: lambda left, right: Fraction(_floor(_rational_if_possible(_divide(left, right)))),
    ast.Pow: _power,
}
_FUNCTIONS: dict[str, tuple[Callable[..., Any], Container[int]]] = {
    "log2": (_log, {1}),
    "log": (_log, {1, 2}),
    "ln": (lambda value: _log(value, None), {1}),
    "sqrt": (lambda value: _power(value, Fraction(1, 2)), {1}),
    "floor": (lambda value: Fraction(_floor(value)), {1}),
    "ceil": (lambda value: Fraction(-_floor(-value)), {1}),
    "comb": (_comb, {2}),
    "min": (partial(min, key=_BY_VALUE), range(2, 100)),
    "max": (partial(max, key=_BY_VALUE), range(2, 100)),
}
