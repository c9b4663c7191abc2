"""Floors, quotients, logarithms and powers of polynomials.

Each is exact wherever mathematics defines it. Whoever makes one must rule out the other arguments.
An atom `log2` is the logarithm of its argument's absolute value, so that of a product is a sum whatever the signs.
"""

import math
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from operator import and_

from proofs.every_n.logic.terms import (
    Number,
    Operand,
    Term,
    added,
    choose,
    given,
    having,
    number,
    product,
    symbol,
    term,
)
from proofs.logic.binders import Sort

LN_2 = symbol("ln2", Sort.REAL)
_MOST_FACTORS = 16  # of a power that is multiplied out


def _by_cases(function: Callable[[Number], Number], argument: Number) -> Number:
    """The function never sees an indicator, so a sum of its values splits in the same cases as its argument."""
    if not (indicators := having("indicator", argument.atoms)):
        return function(argument)
    split = indicators[0].first
    return choose(split, *(_by_cases(function, given(argument, {split: way})) for way in (True, False)))


def _factors(value: Number) -> tuple[Fraction, list[Number]]:
    """Of a polynomial that is not 0: a constant, the atoms that every monomial has, and the rest."""
    common = reduce(and_, map(Counter, value.parts))
    rest = Number({tuple((Counter(m) - common).elements()): c for m, c in value.parts.items()})
    scale = rest.constant or rest.content
    return scale, [*map(number, common.elements()), *[rest * (1 / scale)] * (rest.constant is None)]


def _atom(value: Number) -> Term | None:
    return value.atoms[0] if len(value.atoms) == 1 and value == number(value.atoms[0]) else None


def floor(value: Operand) -> Number:
    def of_plain(plain: Number) -> Number:
        whole = Number(
            {m: Fraction(math.floor(c)) for m, c in plain.parts.items() if not m or Number({m: c}).is_whole}
        )
        rest = plain - whole
        return whole if rest.constant is not None else whole + term("floor", Sort.WHOLE, rest)

    value = number(value)
    return value if value.is_whole else _by_cases(of_plain, value)


def inverse(value: Operand) -> Number:
    def of_factor(factor: Number) -> Number:
        atom = _atom(factor)
        return (
            atom.argument
            if atom and atom.operator == "inverse"
            else number(term("inverse", Sort.REAL, factor))
        )

    def of_plain(plain: Number) -> Number:
        if not plain.parts:
            return plain
        scale, factors = _factors(plain)
        return product([1 / scale, *map(of_factor, factors)])

    return _by_cases(of_plain, number(value))


def log2(value: Operand) -> Number:
    def of_factor(factor: Number) -> Number:
        if (atom := _atom(factor)) and atom.operator == "inverse":
            return -log2(atom.argument)
        if atom and atom.operator == "power":
            return atom.argument * log2(atom.operands[0])
        return _log2_atom(factor)

    def of_plain(plain: Number) -> Number:
        if not plain.parts:
            return plain
        scale, factors = _factors(plain)
        of_scale = _log2_of_whole(abs(scale.numerator)) - _log2_of_whole(scale.denominator)
        return added([of_scale, *map(of_factor, factors)])

    return _by_cases(of_plain, number(value))


def _log2_atom(value: Operand) -> Number:
    return number(term("log2", Sort.REAL, number(value)))


def _log2_of_whole(whole: int) -> Number:
    """By its small prime factors, so that log2(6) and 1 + log2(3) are one polynomial."""
    twos = (whole & -whole).bit_length() - 1
    result, whole = number(twos), whole >> twos
    for divisor in range(3, 100, 2):
        while whole % divisor == 0:
            result, whole = result + _log2_atom(divisor), whole // divisor
    return result if whole == 1 else result + _log2_atom(whole)


def power(base: Number, exponent: Number) -> Number:
    """The exponent is whole. Unless it is a constant, the base is above 0."""

    def of_plain(plain: Number) -> Number:
        if (fixed := plain.constant) is not None and abs(fixed) <= _MOST_FACTORS:
            return product([base if fixed > 0 else inverse(base)] * abs(int(fixed)))
        offset = int(plain.parts.get((), 0))
        if base.constant and not plain.free and abs(offset) <= 10_000:
            rest = plain - offset
            return number(term("power", Sort.REAL, base, rest) if rest.parts else 1) * base.constant**offset
        return number(term("power", Sort.REAL, base, plain))

    return _by_cases(of_plain, exponent)
