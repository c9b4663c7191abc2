"""Guessing lemmas of the form "for each attribute in this cell, this number is not negative". No verdict rests on it.

The conditions inside the sums cut the attributes into cells. The numbers are 1, which counts a cell, the factors and
the whole summands of the sums, and the inequalities that the facts state of those. Houdini keeps the lemmas that hold.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, product
from typing import NamedTuple, TypeAlias

from proofs.every_n.logic.grounding import grounded
from proofs.every_n.logic.smtlib import HEADER, Writer
from proofs.every_n.logic.terms import (
    Number,
    Operator,
    Term,
    at_most,
    compared_in,
    conjoin,
    given,
    having,
    iff,
    implies,
    instance,
    negate,
    number,
    subterms,
    total,
    variable,
    without_indicators,
)
from proofs.logic.binders import Sort
from proofs.solving.solver import Answer, Clock, ScriptSolver

_MOST_CONDITIONS, _MOST_CANDIDATES = 6, 1000
_EFFORT = 3_000_000  # z3's steps

Summand: TypeAlias = tuple[Term, Number]  # a variable, and what the source adds up over it


class Lemma(NamedTuple):
    over: Term
    cell: Term
    value: Number

    @property
    def statement(self) -> Term:
        return implies(self.cell, at_most(0, self.value))


def candidate_lists(goal: Term, facts: Sequence[Term], summands: Sequence[Summand]) -> Iterator[list[Lemma]]:
    """Ever longer lists, each to be tried by itself: about the sums in the goal, and then about all."""
    terms = subterms([goal, *facts])
    every, own = having("sum", terms), having("sum", subterms([goal]))
    if images := [each for each in own if _is_over_images(each)]:
        over = variable(images[0].first.sort)
        yield [
            lemma
            for each in _balances(images, terms, over)
            for lemma in _in_cells(over, [each], [each, number(1)])
        ]
        return
    for sums in dict.fromkeys([tuple(own), tuple(every)]):
        lemmas = [
            lemma
            for sort in dict.fromkeys(each.first.sort for each in sums)
            for lemma in _about(variable(sort), sums, terms, summands)
        ]
        if 0 < len(lemmas) <= _MOST_CANDIDATES:
            yield lemmas


def _about(
    over: Term, sums: Sequence[Term], terms: Sequence[Term], summands: Sequence[Summand]
) -> Iterator[Lemma]:
    bodies = [instance(atom.argument, {atom.first: over}) for atom in _binding(over, "sum", sums)]
    atoms = {atom for body in bodies for atom in body.atoms}
    values = [number(1), *map(_without_indicators, bodies)]
    for own, summand in summands:
        if own.sort is over.sort and summand.free <= {own}:
            own_sums = set(_binding(own, "sum", total(own, summand).atoms))
            if own_sums and own_sums.issubset(sums):
                values.append(instance(summand, {own: over}))
    stated = [instance(each.terms[1], {each.first: over}) for each in _binding(over, "exists", terms)]
    gaps = compared_in(subterms([*stated, *bodies]))
    values += [gap for gap in gaps if gap.free and _varies_only_by(gap, atoms)]
    return _in_cells(over, bodies, values)


def _in_cells(over: Term, bodies: Sequence[Number], values: Sequence[Number]) -> Iterator[Lemma]:
    """Only the cells where a body is not 0, and the values whose atoms it has there."""
    tested = {atom.first for body in bodies for atom in having("indicator", body.atoms)}
    conditions = sorted(tested)[:_MOST_CONDITIONS]
    for signs in product((True, False), repeat=len(conditions)):
        truths = dict(zip(conditions, signs, strict=True))
        if alive := [each for body in bodies if (each := given(body, truths)).parts]:
            cell = conjoin(*(each if sign else negate(each) for each, sign in truths.items()))
            atoms = {atom for each in alive for atom in each.atoms}
            here = (given(value, truths) for value in dict.fromkeys(values))
            own = [value for value in here if _varies_only_by(value, atoms)]
            signed = dict.fromkeys(
                value * sign - less for value in own for sign in (1, -1) for less in (0, 1)
            )
            yield from (Lemma(over, cell, value) for value in signed if value.constant in (None, 1, -1))


def _binding(over: Term, operator: Operator, terms: Iterable[Term]) -> list[Term]:
    """The sums, or the quantifiers, that range over the same sort as the variable."""
    return [each for each in having(operator, terms) if each.first.sort is over.sort]


def _varies_only_by(value: Number, atoms: Collection[Term]) -> bool:
    return all(atom in atoms or not atom.free for atom in value.atoms)


def _is_over_images(atom: Term) -> bool:
    return bool(having("unsplit", subterms([atom.argument])))


def _balances(images: Sequence[Term], terms: Sequence[Term], over: Term) -> Iterator[Number]:
    """A sum over a union of images is only bounded. With the bound in its place, each element's part of a comparison."""
    gaps = [each.argument for each in having("at most 0", terms)]
    for atom in images:
        scaled = [gap * (1 / gap.parts[atom,]) for gap in gaps if (atom,) in gap.parts]
        yield from (_summand_of(one - other, over) for one, other in combinations(scaled, 2))


def _summand_of(value: Number, over: Term) -> Number:
    result = number(0)
    for monomial, c in value.parts.items():
        for atom in _binding(over, "sum", monomial)[:1]:
            rest = Number({tuple(each for each in monomial if each is not atom): c})
            result += rest * instance(atom.argument, {atom.first: over})
    return result


def _without_indicators(body: Number) -> Number:
    return Number({without_indicators(sorted(body.atoms)): Fraction(1)})


def stages(candidates: Sequence[Lemma], facts: list[Term], clock: Clock) -> Iterator[list[Lemma]]:
    """Those that follow from the facts, to which the caller adds after each stage. Products with a count come last."""
    untried, asked = list(candidates), None
    for only_linear in (True, True, False, False):
        wanted = [each for each in untried if not only_linear or all(atom.free for atom in each.value.atoms)]
        if (
            wanted
            and asked != (asked := (len(wanted), len(facts)))
            and (lemmas := _holding(wanted, facts, clock))
        ):
            untried = [each for each in untried if each not in lemmas]
            yield _needed(lemmas)


def _holding(lemmas: Sequence[Lemma], facts: Sequence[Term], clock: Clock) -> dict[Lemma, None]:
    kept = {variable(Sort.TRUTH): lemma for lemma in lemmas}
    formulas = grounded(facts, [lemma.statement for lemma in lemmas]).formulas
    formulas += [iff(name, lemma.statement) for name, lemma in kept.items()]
    writer = Writer(quantifiers=False, exact=False)
    solver = ScriptSolver(clock, HEADER + writer.assertions(formulas))
    while True:
        some_fails = variable(Sort.TRUTH)
        solver.add(writer.assertions([iff(some_fails, negate(conjoin(*kept)))]))
        if (answer := solver.check(some_fails.name, effort=_EFFORT)) is not Answer.SAT:
            return dict.fromkeys(kept.values() if answer is Answer.UNSAT else ())
        model = solver.model()
        kept = {name: lemma for name, lemma in kept.items() if model(name.name, "Bool")}


def _needed(lemmas: Collection[Lemma]) -> list[Lemma]:
    """Of an empty cell it is enough to say that its count and its monomials are 0. Elsewhere the stronger of two will do."""
    empty = {lemma.cell for lemma in lemmas if lemma.value.constant == -1}
    return [
        lemma
        for lemma in lemmas
        if (
            len(lemma.value.parts) == 1
            if lemma.cell in empty
            else lemma._replace(value=lemma.value - 1) not in lemmas
        )
    ]
