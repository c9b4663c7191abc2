"""All that a proof for every n takes from mathematics, beyond what the solver knows.

To the solver a sum, a floor, a quotient, a logarithm and a power are unknown numbers. Each function here returns a formula
that is true in every finite universe. But for `covering`, that is so whatever its arguments are, so it does not matter
who chose them.
"""

import math
from fractions import Fraction
from functools import lru_cache

from proofs.every_n.logic.functions import LN_2, floor, log2
from proofs.every_n.logic.terms import (
    Number,
    Term,
    at_most,
    below,
    conjoin,
    equals,
    exists,
    forall,
    has,
    iff,
    implies,
    indicator,
    negate,
    number,
    same,
    size,
    total,
    variable,
)
from proofs.logic.binders import Sort

COVERING = "sums over images"
ADDING_UP, ROUNDING, LOGARITHMS, POWERS, SIZES = (
    "adding up",
    "floors and quotients",
    "logarithms",
    "powers",
    "sizes of finite sets",
)


def adding_up(over: Term, condition: Term, summand: Number) -> tuple[Term, Term]:
    """If the first formula holds whatever `over` is, so does the second.

    A sum of numbers that are not negative is at least 0, and at least each of them.
    """
    whole = total(over, indicator(condition) * summand)
    lemma = implies(condition, at_most(0, summand))
    return lemma, conjoin(at_most(0, whole), forall([over], implies(condition, at_most(summand, whole))))


def of_count(over: Term, condition: Term) -> Term:
    """A count is not negative, and is above 0 just if it counts something."""
    count = total(over, indicator(condition))
    return conjoin(at_most(0, count), iff(below(0, count), exists([over], condition)))


def covering(over_members: Number, over_sources: Number, has_negative: Term) -> Term:
    """Of a sum over a set that is given as a union of images, and the same sum over all that those are images of.

    The second has each addend of the first at least once, so it is no smaller unless some addend is negative.
    """
    return implies(negate(has_negative), at_most(over_members, over_sources))


def of_floor(atom: Term) -> Term:
    """Its definition."""
    return conjoin(at_most(atom, atom.argument), below(atom.argument, number(atom) + 1))


@lru_cache(maxsize=4096)
def of_floors(one: Number, other: Number) -> Term:
    """The floor never falls as its argument rises."""
    return implies(at_most(one, other), at_most(floor(one), floor(other)))


def of_inverse(atom: Term) -> Term:
    """Its definition, and that it keeps the sign."""
    defined = implies(negate(equals(atom.argument, 0)), equals(atom.argument * atom, 1))
    return conjoin(defined, iff(below(0, atom.argument), below(0, atom)))


@lru_cache(maxsize=4096)
def of_product(value: Number, factor: Number) -> Term:
    """The rule of signs. The solver knows it too, but does not always think of it."""
    both = value * factor
    signs = (at_most(value, 0), at_most(both, 0)), (at_most(0, value), at_most(0, both))
    kept = conjoin(*(implies(own, of_both) for own, of_both in signs))
    reflected = conjoin(*(implies(of_both, own) for own, of_both in signs))
    return conjoin(implies(at_most(0, factor), kept), implies(below(0, factor), reflected))


@lru_cache(maxsize=4096)
def of_logarithms(one: Number, other: Number) -> Term:
    """The logarithm is strictly increasing."""
    positive = conjoin(below(0, one), below(0, other))
    return implies(positive, iff(at_most(one, other), at_most(log2(one), log2(other))))


def of_constant_logarithm(whole: int) -> Term:
    """If m^q has b binary digits, then 2^(b-1) ≤ m^q < 2^b. Take logarithms, and divide by q."""
    q = math.ceil(100_000 / whole.bit_length())
    digits = (whole**q).bit_length()
    return conjoin(at_most(Fraction(digits - 1, q), log2(whole)), below(log2(whole), Fraction(digits, q)))


def of_ln_2() -> Term:
    """ln 2 = Σ 1/(j·2^j), and the terms after the 30th add up to less than 2^-30."""
    partial = sum(Fraction(1, j * 2**j) for j in range(1, 31))
    return conjoin(below(partial, LN_2), below(LN_2, partial + Fraction(1, 2**30)))


def of_power(atom: Term) -> Term:
    """With a whole exponent and a positive base, it is a product of positive factors, all on one side of 1."""
    base, exponent = number(atom.operands[0]), atom.argument
    facts = [below(0, atom), implies(equals(exponent, 0), equals(atom, 1))]
    for least, value in ((0, number(1)), (1, base)):
        facts.append(implies(conjoin(at_most(1, base), at_most(least, exponent)), at_most(value, atom)))
        facts.append(implies(conjoin(at_most(base, 1), at_most(least, exponent)), at_most(atom, value)))
    return implies(below(0, base), conjoin(*facts))


def of_powers(one: Term, other: Term) -> Term:
    """Equal exponents give equal powers, and one more in the exponent is one more factor."""
    base, gap = number(one.operands[0]), one.argument - other.argument
    steps = conjoin(
        implies(equals(gap, 0), equals(one, other)), implies(equals(gap, 1), equals(one, base * other))
    )
    return implies(conjoin(below(0, base), equals(base, other.operands[0])), steps)


def of_sizes() -> Term:
    """A size counts distinct members, and a subset is no larger, and smaller if it lacks one."""
    s, t, a, b = variable(Sort.SET), variable(Sort.SET), variable(Sort.ATTRIBUTE), variable(Sort.ATTRIBUTE)
    subset = forall([b], implies(has(s, b), has(t, b)))
    two = conjoin(has(s, a), has(s, b), negate(same(a, b)))
    return conjoin(
        forall([s], conjoin(at_most(0, size(s)), iff(at_most(1, size(s)), exists([a], has(s, a))))),
        forall([b, a, s], implies(two, at_most(2, size(s)))),
        forall([t, s], implies(subset, at_most(size(s), size(t)))),
        forall([a, t, s], implies(conjoin(subset, has(t, a), negate(has(s, a))), below(size(s), size(t)))),
    )
