"""Invariants and potentials that are given as terms over a learner's registers, and not as Python functions.

A register is a number or a flag in the state. It is named by the Python that reads it, such as `state['w'][i]`, in which
`a` is an attribute and `i` its position. A term is an expression of `proofs/logic` whose variables are made here.

A proof needs only that a term is some function of the position, and a search that prunes by it needs the same function.
Both hold: the registers are read by plain Python, which is translated and tested like any other, and one evaluator
gives the term's value from what was read, be that numbers or formulas.
"""

import ast
import inspect
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from itertools import repeat
from typing import Any, Final, Literal, TypeAlias, cast

from learners.origins import signature
from proofs.logic import binders
from proofs.logic import expressions as logic
from proofs.logic.binders import Applied, Element, function, relation
from proofs.logic.expressions import ONE, ZERO, Bool, Linear, Rational, Variable
from proofs.logic.graphs import reached
from proofs.logic.step_functions import StepFunction, tabulated
from proofs.logic.substitution import Substitution
from proofs.translation.values import (
    FRACTION,
    Value,
    as_number,
    is_symbolic,
    make_number,
)

# An attribute is relevant if the target names it. The shared registers belong to no attribute.
Role: TypeAlias = Literal["relevant", "irrelevant", "shared"]
RELEVANT: Final = "relevant"
IRRELEVANT: Final = "irrelevant"
SHARED: Final = "shared"
ROLES: tuple[Role, ...] = (RELEVANT, IRRELEVANT, SHARED)
EVERY_ATTRIBUTE = "every_attribute"  # the parameter by which a proof for every n gives the attributes

Row: TypeAlias = tuple[Rational, ...]
Table: TypeAlias = frozenset[tuple[Row, Rational]]
_CONVERSIONS = {"Fraction": Fraction, "int": int}


def reading(text: str) -> Linear:
    """Return the term for the value of a register, a budget or a size, given the Python that reads it."""
    return function("reading", text)


def looked_up(keys: Iterable[str], table: Mapping[Row, Rational]) -> Linear:
    """Return the term for the table's entry at the values of these registers, which is 0 if there is none."""
    return function("looked_up", frozenset(table.items()), *map(reading, keys))


def among(keys: Iterable[str], rows: Iterable[Row]) -> Bool:
    """Return the condition that the values of these registers form one of the rows."""
    return relation("among", frozenset(zip(rows, repeat(1))), *map(reading, keys))


def rising(*values: Linear) -> Bool:
    """Return the condition that each of the values is at most the next."""
    return len(values) < 2 or relation("rising", *values)


def together(conditions: Iterable[Bool]) -> Bool:
    """Return the condition that all of these hold. Unlike `logic.conjoin`, this keeps their order for printing."""
    kept = [condition for condition in conditions if condition is not True]
    return not kept or relation("together", *kept)


def provided(premise: Bool, conclusion: Bool) -> Bool:
    """Return the condition that the conclusion holds if the premise does."""
    return conclusion is True or relation("provided", premise, conclusion)


def summed(role: Role | None, share: Linear) -> Linear:
    """Return the sum of the share over the attributes that have the role, or with None over all attributes."""
    return share if role == SHARED else function("summed", role, share)


def throughout(role: Role | None, condition: Bool) -> Bool:
    """Return the condition that each attribute with the role, or with None each attribute, meets this one."""
    return condition is True or relation("throughout", role, condition)


def capped(value: Linear, limit: Linear, condition: Bool) -> Linear:
    """Return the value rounded down, and then lowered to the limit where the condition holds."""
    return function("capped", value, limit, condition)


def texts_read_by(*terms: Bool | Linear) -> list[str]:
    """Return the Python of each register, budget and size that the terms read."""
    nodes: list[Any] = reached(terms, binders.inside)
    return [node.operands[0] for node in nodes if type(node) is Applied and node.operator == "reading"]


def names_in(text: str) -> set[str]:
    """Return the variables that a Python expression names."""
    return {node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)}


def is_own(text: str) -> bool:
    """Say whether the Python expression reads a register that each attribute has for itself."""
    return "state" in (names := names_in(text)) and not names.isdisjoint({"a", "i"})


def reader_of(text: str, parameters: Sequence[str] = ("state", "a", "i")) -> Callable[..., Any]:
    """Return a function of the parameters that reads a register, given the Python expression that names the register."""

    def compiled(node: ast.expr) -> Callable[..., Any]:
        operation: Callable[..., Any]
        match node:
            case ast.Name(name) if name in parameters:
                place = parameters.index(name)
                return lambda *given: given[place]
            case ast.Attribute(owner, field):
                operation, operands = getattr, [owner, ast.Constant(field)]
            case ast.Subscript(owner, key):
                operation, operands = operator.getitem, [owner, key]
            case ast.Compare(key, _, [owner]):
                operation, operands = operator.contains, [owner, key]
            case ast.BinOp(position, _, offset):
                operation, operands = operator.add, [position, offset]
            case ast.Tuple(operands):
                operation = _tuple
            case ast.Call(callee, arguments):
                operation, operands = _call, [callee, *arguments]
            case _:
                constant = _CONVERSIONS[node.id] if isinstance(node, ast.Name) else ast.literal_eval(node)
                return lambda *given: constant
        parts = list(map(compiled, operands))
        return lambda *given: operation(*[part(*given) for part in parts])

    return compiled(ast.parse(text, mode="eval").body)


def _tuple(*items: object) -> object:
    return items


def _call(callee: Callable[..., Any], *arguments: object) -> object:
    return callee(*arguments)


class Reader:
    """A Reader reads from a position all that some terms need, so that one translation serves them all.

    Args:
        terms: those that it serves.
        parameters: the names of the budgets and sizes that the terms may read.
        attributes: the universe, unless it is left to a proof for every n to give one.
    """

    def __init__(
        self, terms: Iterable[Bool | Linear], parameters: Sequence[str], attributes: Sequence[str] = ()
    ) -> None:
        texts = texts_read_by(*terms)
        self._own = list(filter(is_own, texts))
        self._shared = [text for text in texts if text not in self._own]
        names = ["state", "target", *parameters]
        if not attributes:
            names.append(EVERY_ATTRIBUTE)
        own_readers = tuple(map(reader_of, self._own))
        shared_readers = tuple(reader_of(text, names) for text in self._shared)

        def read(only_relevant: bool = False, /, **values: Any) -> object:
            """Return the shared numbers, and for each attribute whether it is relevant and its own numbers."""
            given = [values[name] for name in names]
            state, relevant = values["state"], values["target"].attributes
            return [reader(*given) for reader in shared_readers], [
                (a in relevant, *[reader(state, a, i) for reader in own_readers])
                for i, a in enumerate(attributes or values[EVERY_ATTRIBUTE])
                if not only_relevant or a in relevant
            ]

        self.read: Any = cast(Any, read)
        self.read.__signature__ = inspect.Signature(
            [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in names]
        )
        self._part_of = lru_cache(maxsize=4096)(self._new_part_of)

    def value_of(self, term: Bool | Linear, found: Value) -> Bool | Linear:
        """Return the value of a term, given what `read` returned or its translation."""
        shared, rows = _contents(found)
        numbers = tuple(map(_number, _contents(shared)))
        if type(rows) is list:
            attributes: list[Any] = [(row, (), times) for row, times in Counter(rows).items()]
        else:
            attributes = [(item.value, item.over, 1) for item in rows.items]

        def aggregate(variable: Variable) -> Bool | Linear:
            parts = [(self._part_of(variable, numbers, row, over), times) for row, over, times in attributes]
            if isinstance(variable, logic.Flag):
                return logic.conjoin(part for part, _ in parts)
            return logic.total(part.times(times) for part, times in parts if part != ZERO)

        return _evaluated(term, dict(zip(self._shared, numbers, strict=True)), aggregate)

    def _new_part_of(
        self, aggregate: Any, shared: Sequence[Linear], row: Value, over: Sequence[Element]
    ) -> Any:
        """Return what one attribute adds to a sum, or must meet. In a proof for every n, that attribute stands for all."""
        (role, body), (is_relevant, *own) = aggregate.key.operands, _contents(row)
        has_role = role is None or logic.same(role == RELEVANT, is_relevant)
        numbers = [*shared, *map(_number, own)]
        part = _evaluated(body, dict(zip([*self._shared, *self._own], numbers, strict=True)))
        if isinstance(part, Linear):
            return binders.total(over, logic.gate(has_role, part))
        return binders.forall(over, logic.implies(has_role, part))


@dataclass(eq=False)
class TermFunction:
    """A TermFunction is a term that can stand in a claim as an invariant or a potential, since it can be called like one."""

    term: Bool | Linear
    reader: Reader

    @property
    def __signature__(self) -> inspect.Signature:
        return signature(self.reader.read)

    def __call__(self, **values: object) -> Any:
        return self.given(self.reader.read(self._is_of_relevant_only, **values))

    @cached_property
    def _is_of_relevant_only(self) -> bool:
        """Say whether the term reads no irrelevant attribute, which spares a search most of its reading."""
        return {IRRELEVANT, None}.isdisjoint(reached([self.term], binders.inside))

    def given(self, found: Value) -> Value:
        """Return the term's value as the translator would, given what its reader found in a position."""
        value = self.reader.value_of(self.term, found)
        return make_number(value, FRACTION) if isinstance(value, Linear) else value


def _contents(sequence: Value) -> Any:
    """Return the items of a list or a tuple, whose values may be formulas."""
    return [item.value for item in sequence.items] if is_symbolic(sequence) else sequence


def _number(value: Value) -> Linear:
    """Return what a register holds as an exact number. A search may hold it in a subclass of Fraction."""
    return Linear(Fraction(value)) if isinstance(value, Fraction) else as_number(value).value


def _evaluated(term: Bool | Linear, readings: Mapping[str, Linear], aggregate: Any = None) -> Bool | Linear:
    """Return the term with each variable replaced by its meaning. `aggregate` gives that of a sum or a quantifier."""

    def meaning(variable: Any) -> Any:
        name, operands = variable.key
        if name == "reading":
            # Only an edited file names an attribute's register outside a sum, and any value will do for that.
            return readings.get(operands[0], ZERO)
        if name in _MEANINGS:
            return _MEANINGS[name](
                *(part if type(part) is frozenset else value_of(part) for part in operands)
            )
        return aggregate(variable)

    value_of = Substitution(variable=meaning)
    return value_of(term)


def _entry(table: Table, *keys: Linear) -> Linear:
    """Return the table's entry at these keys as a formula, which is 0 where there is none."""
    if len(keys) == 1 and (steps := _steps(table)):
        return logic.stairs(steps, *keys)
    return logic.total(
        logic.gate(logic.conjoin(map(logic.equal_numbers, keys, map(Linear, row))), Linear(value))
        for row, value in table
    )


@lru_cache(maxsize=64)
def _steps(table: Table) -> StepFunction | None:
    """Return a table that has one key as a step function, unless it is empty."""
    entries = tuple((row[0], value) for row, value in table if len(row) == 1)
    return tabulated(entries, 0) if entries else None


def _capped(value: Linear, limit: Linear, condition: Bool) -> Linear:
    rounded = logic.floor(value)
    return logic.choose_number(logic.both(condition, logic.at_most(limit, rounded)), limit, rounded)


_MEANINGS: dict[str, Callable[..., Bool | Linear]] = {
    "looked_up": _entry,
    "among": lambda *operands: logic.at_most(ONE, _entry(*operands)),
    "rising": lambda *values: logic.conjoin(map(logic.at_most, values, values[1:])),
    "together": lambda *conditions: logic.conjoin(conditions),
    "provided": logic.implies,
    "capped": _capped,
    # Only a proof for every n reads these, which it does as the real functions.
    **{name: partial(function, name) for name in ("log2", "inverse", "power")},
}
