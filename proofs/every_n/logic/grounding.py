"""The instances of quantifiers and of laws that a problem is given.

Each existential formula gets a name of its own for its witness, which loses no model. Each universal one is stated for the
named attributes and parts. All else that is added is an instance of a law, and so is true.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from learners.containers import distinct
from proofs.every_n.logic import laws
from proofs.every_n.logic.functions import LN_2
from proofs.every_n.logic.smtlib import set_measured_by
from proofs.every_n.logic.terms import (
    TRUE,
    Monomial,
    Node,
    Number,
    Term,
    compared_in,
    conjoin,
    free_in,
    having,
    implies,
    instance,
    number,
    subterms,
    variable,
    without_indicators,
)
from proofs.logic.graphs import reached

_SCALES = (Fraction(1, 4), Fraction(1, 2), Fraction(1), Fraction(2), Fraction(4))


class Problem(NamedTuple):
    formulas: list[Term]
    laws: list[str]


def has_nested_quantifiers(facts: Sequence[Term]) -> bool:
    return any(each.height > 1 for each in having("exists", subterms(facts)))


def with_quantifiers(facts: Sequence[Term]) -> Problem:
    """For a solver that finds the instances itself."""
    sizes = any(map(set_measured_by, having("sum", subterms(facts, bound_too=True))))
    instances = [*_laws(subterms(facts)), *[(laws.SIZES, laws.of_sizes())] * sizes]
    return Problem([*facts, *(law for _, law in instances)], [name for name, _ in instances])


def grounded(facts: Sequence[Term], about: Sequence[Term] = ()) -> Problem:
    """`about` are formulas that will be asked of the facts, so their variables and terms count as named."""
    formulas, named = list(facts), sorted(free_in(about))
    signed = [(fact, True) for fact in facts] + [(each, sign) for each in about for sign in (True, False)]
    signs = _quantifiers(signed)
    for each, sign in signs:  # which grows by those that a witness brings out
        if sign:
            named.append(witness := variable(each.first.sort, f"w{each.serial}"))
            formulas.append(implies(each, _at(each, witness)))
            signs += [inner for inner in _quantifiers([(_at(each, witness), True)]) if inner not in signs]
    for each in (each for each, sign in signs if not sign):
        alike = [name for name in named if name.sort is each.first.sort] or [variable(each.first.sort)]
        named += alike if alike[0] not in named else ()
        formulas += [implies(_at(each, name), each) for name in alike]
    instances = list(_laws(subterms([*formulas, *about])))
    formulas += _products(
        subterms(
            [
                *formulas,
                *about,
                *(law for name, law in instances if name in (laws.POWERS, laws.SIZES)),
            ]
        )
    )
    formulas += [law for _, law in instances if law is not TRUE]
    return Problem(formulas, [name for name, _ in instances])


def law_of_count(atom: Term) -> Term | None:
    """The instance for this sum, if it is a count."""
    if without_indicators(atom.argument.atoms):
        return None
    over = variable(atom.first.sort)
    return laws.of_count(
        over, conjoin(*(instance(each.first, {atom.first: over}) for each in atom.argument.atoms))
    )


def _at(quantified: Term, name: Term) -> Term:
    return instance(quantified.terms[1], {quantified.first: name})


def _quantifiers(signed: Sequence[tuple[Node, bool]]) -> list[tuple[Term, bool]]:
    """The outermost ones, each with whether it may be asserted, or denied."""

    def inside(item: tuple[Node, bool]) -> list[tuple[Node, bool]]:
        node, sign = item
        if isinstance(node, Number):
            return [(atom, either) for atom in node.atoms for either in (True, False)]
        if node.operator in ("exists", "sum"):
            return []
        return [(each, sign != (node.operator == "not")) for each in node.operands]

    seen = reached(signed, inside)
    return [(node, sign) for node, sign in seen if isinstance(node, Term) and node.operator == "exists"]


def _laws(terms: Iterable[Term]) -> Iterator[tuple[str, Term]]:
    logarithms, floors, powers = [number(1)], [number(0)], []
    for atom in terms:
        match atom.operator:
            case "floor":
                floors.append(atom.argument)
                yield laws.ROUNDING, laws.of_floor(atom)
            case "inverse":
                yield laws.ROUNDING, laws.of_inverse(atom)
            case "log2":
                logarithms.append(atom.argument)
                if (whole := atom.argument.constant) and whole > 0 and whole.denominator == 1:
                    yield laws.LOGARITHMS, laws.of_constant_logarithm(int(whole))
            case "power":
                powers.append(atom)
                yield laws.POWERS, laws.of_power(atom)
            case "sum" if atom.free and (law := law_of_count(atom)):
                yield laws.SIZES, law
            case "symbol" if atom is LN_2:
                yield laws.LOGARITHMS, laws.of_ln_2()
    for one, other in permutations(floors, 2):
        if one.free == other.free or not (one.parts and other.parts):
            yield from ((laws.ROUNDING, laws.of_floors(one, other + offset)) for offset in range(-2, 3))
    for one, other in permutations(logarithms, 2):
        if (one.free <= other.free or other.free <= one.free) and None in (one.constant, other.constant):
            yield from ((laws.LOGARITHMS, laws.of_logarithms(one, other * scale)) for scale in _SCALES)
    yield from (
        (laws.POWERS, laws.of_powers(*pair))
        for pair in permutations(powers, 2)
        if pair[0].free == pair[1].free
    )


def _products(terms: Sequence[Term]) -> Iterator[Term]:
    """Each inequality times each factor, where the problem already has those products, or the factor is like 1/n."""
    gaps = distinct(compared_in(terms))
    inside = [each.argument for each in having("floor", terms)]
    inside += [each.argument * each for each in having("inverse", terms)]
    known = {each for value in [*gaps, *inside] for each in _nonlinear(value)}
    for factor in sorted({atom for monomial in known for atom in monomial}):
        partners = {atom for monomial in known if factor in monomial for atom in monomial}
        for gap in gaps:
            is_divided = factor.operator == "inverse" and not (factor.free or gap.free or _nonlinear(gap))
            if is_divided or (
                not partners.isdisjoint(gap.atoms) and set() < _nonlinear(gap * factor) <= known
            ):
                for tightened in [gap, gap - 1][: 1 + gap.is_whole]:
                    yield laws.of_product(tightened, number(factor))


def _nonlinear(value: Number) -> set[Monomial]:
    return {monomial for monomial in map(without_indicators, value.parts) if len(monomial) > 1}
