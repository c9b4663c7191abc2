"""Formulas as SMT-LIB text."""

from collections.abc import Iterable, Sequence
from typing import assert_never

from proofs.logic.expressions import (
    ONE,
    Bool,
    Conjunction,
    Expr,
    Flag,
    Floor,
    Gate,
    Linear,
    Negation,
    NonPositive,
    Product,
    Proposition,
    Rational,
    Stairs,
    Unknown,
    Variable,
    gate,
    in_creation_order,
    single,
    spelled_out,
    total,
    walk,
)

_MOST_LEMMA_OPERANDS = 4


def numeral(number: Rational) -> str:
    size = f"{abs(number.numerator)}.0"
    if number.denominator != 1:
        size = f"(/ {size} {number.denominator}.0)"
    return f"(- {size})" if number < 0 else size


def applied(function: str, operands: Iterable[str]) -> str:
    return f"({function} {' '.join(operands)})"


def combined(operator: str, operands: Sequence[str]) -> str:
    """A sum or a product, which for one operand is that operand."""
    return operands[0] if len(operands) == 1 else applied(operator, operands)


def sort_of(variable: Variable) -> str:
    return "Bool" if isinstance(variable, Flag) else "Int" if variable.integer else "Real"


class Writer:
    """Writes each term once, so that further formulas can be added to the same solver.

    An indicator (1 where a guard holds, else 0) is a real constant between 0 and 1, with lemmas that
    tie a conjunction's indicator to its operands'. They are redundant, and let simplex do the counting.
    """

    def __init__(self) -> None:
        self.names: dict[Expr, str] = {}
        self._lines: list[str] = []

    def assertions(self, formulas: Iterable[Bool]) -> str:
        for formula in formulas:
            self._lines.append(f"(assert {self._reference(formula)})")
        text, self._lines = "\n".join(self._lines), []
        return text + "\n"

    def _reference(self, node: Bool | Linear) -> str:
        for term in list(walk(node, self.names.__contains__)):
            if term not in self.names:
                self._define(term)
        if isinstance(node, Linear):
            return self._sum(node)
        return str(node).lower() if isinstance(node, bool) else self.names[node]

    def _sum(self, value: Linear) -> str:
        addends = [numeral(value.constant)] if value.constant or not value.parts else []
        for term, coefficient in value.parts.items():
            name = (
                f"(to_real {self.names[term]})"
                if term.integer and isinstance(term, Unknown | Floor)
                else self.names[term]
            )
            addends.append(name if coefficient == 1 else f"(* {numeral(coefficient)} {name})")
        return combined("+", addends)

    def _define(self, node: Expr) -> None:
        name = self.names[node] = f"t{len(self.names)}"
        match node:
            case Flag() | Unknown():
                self._lines.append(f"(declare-const {name} {sort_of(node)}) ; {ascii(node.key)[:200]}")
                return
            case Gate() if node.value == ONE:
                self._define_indicator(name, node)
                return
            case Floor():
                value = self._sum(node.value)
                self._lines.append(f"(declare-const {name} Int)")
                self._lines.append(
                    f"(assert (and (<= (to_real {name}) {value}) (< {value} (+ (to_real {name}) 1.0))))"
                )
                return
            case Negation():
                body = f"(not {self.names[node.operand]})"
            case Conjunction():
                body = applied("and", (self.names[each] for each in in_creation_order(node.operands)))
            case NonPositive():
                body = self._comparison(node.value)
            case Gate():
                body = f"(ite {self.names[node.guard]} {self._sum(node.value)} 0.0)"
            case Product():
                body = f"(* {self._sum(node.left)} {self._sum(node.right)})"
            case Stairs():
                body = self._reference(spelled_out(node.function, node.value))
            case _:
                assert_never(node)
        self._lines.append(
            f"(define-fun {name} () {'Bool' if isinstance(node, Proposition) else 'Real'} {body})"
        )

    def _comparison(self, value: Linear) -> str:
        text = self._sum(value)
        if value.integer:
            self._lines.append(f"(assert (or (<= {text} 0.0) (>= {text} 1.0)))")
        return f"(<= {text} 0.0)"

    def _define_indicator(self, name: str, term: Gate) -> None:
        guard = term.guard
        holds = self.names[guard]
        self._lines.append(f"(declare-const {name} Real)")
        self._lines.append(
            f"(assert (and (<= 0.0 {name} 1.0) (= {holds} (>= {name} 1.0)) (or {holds} (<= {name} 0.0))))"
        )
        if isinstance(guard, Conjunction) and len(guard.operands) <= _MOST_LEMMA_OPERANDS:
            factors = [gate(operand) for operand in in_creation_order(guard.operands)]
            lemmas = [single(term) - factor for factor in factors]
            lemmas.append(total([*factors, Linear(1 - len(factors))]) - single(term))
            for lemma in lemmas:
                text = self._reference(lemma)
                self._lines.append(f"(assert (<= {text} 0.0))")


def script(formula: Bool, title: str) -> str:
    """A whole file, which is `unsat` if the formula cannot hold."""
    comment = "".join(f"; {line}\n" for line in title.splitlines())
    return f"{comment}(set-logic ALL)\n{Writer().assertions([formula])}(check-sat)\n"
