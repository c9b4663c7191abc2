"""Formulas as SMT-LIB. Whatever the solver is not told about becomes an unknown function of its variables.

That only forgets facts, so `unsat` for the text is `unsat` for the formulas.
"""

import re
from collections.abc import Sequence
from fractions import Fraction

from proofs.every_n.logic.terms import (
    TRUE,
    UNIVERSE,
    Monomial,
    Number,
    Term,
    free_in,
    having,
    instance,
    number,
    size,
    subterms,
    variable,
    without_indicators,
)
from proofs.logic.binders import Sort
from proofs.logic.smtlib import applied, combined, numeral

HEADER = "(set-logic ALL)\n" + "".join(
    f"(declare-sort {sort.value} 0)\n" for sort in (Sort.ATTRIBUTE, Sort.SET, Sort.PART)
)


class Writer:
    """Without `quantifiers`, each quantified formula is an unknown. Unless `exact`, so is each product of unknowns, and a
    whole number is a real one that avoids the gap next to each comparison. With neither, the solver always answers.
    """

    def __init__(self, quantifiers: bool, exact: bool) -> None:
        self._quantifiers, self._exact = quantifiers, exact
        self._has_ints = quantifiers or exact
        self._names: dict[object, str] = {}
        self._variables: set[str] = set()
        self._texts: dict[Term, str] = {}
        self._declarations: list[str] = []

    def assertions(self, formulas: Sequence[Term]) -> str:
        """With the declarations that no earlier call has given. A free variable is an unknown."""
        for each in sorted(free_in(formulas)):
            if each.name not in self._variables:
                self._variables.add(each.name)
                self._declarations.append(f"(declare-const {each.name} {each.sort.value})\n")
        texts = [f"(assert {self._text(formula)})\n" for formula in formulas]
        declarations, self._declarations = self._declarations, []
        return "".join([*declarations, *texts])

    def _text(self, node: Term) -> str:
        if node not in self._texts:
            self._texts[node] = self._written(node)
        return self._texts[node]

    def _written(self, node: Term) -> str:
        match node.operator:
            case "variable":
                return node.name
            case "symbol":
                return self._applied((node.name, node.sort), node.name, node.sort, node.terms)
            case "unsplit":
                return self._text(node.first)
            case "not" | "and" | "same":
                name = "=" if node.operator == "same" else node.operator
                return "true" if node is TRUE else applied(name, map(self._text, node.terms))
            case "at most 0" | "is 0":
                gap = self._number(node.argument)
                if node.argument.is_whole and not self._has_ints:
                    self._declarations.append(
                        f"(assert (let ((g {gap})) (or (<= g (- 1.0)) (= g 0.0) (>= g 1.0))))\n"
                    )
                return applied("=" if node.operator == "is 0" else "<=", [gap, "0.0"])
            case "exists" if self._quantifiers:
                bound = []
                while node.operator == "exists":
                    bound.append(f"({node.first.name} {node.first.sort.value})")
                    node = node.terms[1]
                return f"(exists ({' '.join(bound)}) {self._text(node)})"
            case "sum" if (measured := set_measured_by(node)) is not None:
                return self._applied("size", "size", Sort.WHOLE, [measured])
        return self._unknown((node,), "attributes" if number(node) == UNIVERSE else node.operator, node.sort)

    def _unknown(self, factors: Monomial, name: str, sort: Sort) -> str:
        """One function serves all that differ only in their variables."""
        whole = Number({factors: Fraction(1)})
        free = sorted(whole.free, key=lambda each: (each.sort.value, each.serial))
        holes = {each: variable(each.sort, f"hole{place}") for place, each in enumerate(free)}
        return self._applied((instance(whole, holes) if sort.is_number else whole, sort), name, sort, free)

    def _applied(self, key: object, name: str, sort: Sort, operands: Sequence[Term]) -> str:
        key = key, *(each.sort for each in operands)
        if key not in self._names:
            self._names[key] = f"f.{re.sub(r'[^A-Za-z0-9]+', '_', name).strip('_')}.{len(self._names)}"
            sorts = " ".join(each.sort.value for each in operands)
            self._declarations.append(
                f"(declare-fun {self._names[key]} ({sorts}) {'Real' if sort.is_number and not self._has_ints else sort.value})\n"
            )
        return applied(self._names[key], map(self._text, operands)) if operands else self._names[key]

    def _number(self, value: Number) -> str:
        return combined("+", [self._monomial(monomial, c) for monomial, c in value.parts.items()])

    def _real(self, text: str, sort: Sort) -> str:
        return (
            f"(to_real {text})"
            if sort is Sort.WHOLE and (self._has_ints or text in self._variables)
            else text
        )

    def _monomial(self, monomial: Monomial, c: Fraction) -> str:
        conditions = [self._text(atom.first) for atom in having("indicator", monomial)]
        atoms = without_indicators(monomial)
        factors = [self._real(self._text(atom), atom.sort) for atom in atoms]
        if len(atoms) > 1 and not self._exact:
            sort = Sort.WHOLE if all(atom.sort is Sort.WHOLE for atom in atoms) else Sort.REAL
            factors = [self._real(self._unknown(atoms, "product", sort), sort)]
        text = combined("*", factors if c == 1 and factors else [numeral(c), *factors])
        for condition in conditions:
            text = f"(ite {condition} {text} 0.0)"
        return text


def set_measured_by(atom: Term) -> Term | None:
    """The set, if this sum is just its size."""
    sets = [each for each in subterms([atom.argument]) if each.sort is Sort.SET]
    return (
        sets[0]
        if len(sets) == 1 and atom.first not in sets[0].free and size(sets[0]) == number(atom)
        else None
    )
