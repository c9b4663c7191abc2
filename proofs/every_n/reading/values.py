"""Python values whose contents are formulas.

A truth value or an attribute is a Term, and a tuple of fixed length is a tuple. None, strings, enums, functions, classes and
modules stand for themselves. A collection is described by one generic element, so its size may be anything.
"""

import math
from abc import ABCMeta
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, is_dataclass
from enum import Enum
from fractions import Fraction
from functools import partial
from itertools import count
from types import MethodType, ModuleType
from typing import Any, TypeAlias, cast

from learners.containers import map_values
from proofs.every_n.logic import terms
from proofs.every_n.logic.terms import FALSE, TRUE, Number, Sort, Term
from proofs.source_code import Unsupported, has_named_fields

Value: TypeAlias = Any
# The containers that a value may be, or be a view of. They are numbered as they are made.
Identity: TypeAlias = frozenset[int]
SHARED: Identity = frozenset({0})  # one that was there before, and that others may refer to
_identities = count(1)
# The variable of each set that is spelled out, so that equal shapes compare equal. A source is renamed before it is read.
MEMBER = terms.variable(Sort.ATTRIBUTE, "member")
MISSING: Value = object()  # None would be a value like any other


def new_identity() -> Identity:
    return frozenset({next(_identities)})


@dataclass(frozen=True)
class Scalar:
    value: Number
    kind: type | None  # int (or bool), Fraction, float if it may be one, or None for an int or a Fraction
    may_be_bool: bool = False


@dataclass(frozen=True)
class Source:
    """An element for each choice of the variables that meets the guard."""

    variables: tuple[Term, ...]
    guard: Term
    element: Value

    def renamed(self) -> "Source":
        return cast(Source, substituted(self, {old: terms.variable(old.sort) for old in self.variables}))


@dataclass(frozen=True)
class Items:
    """A list, tuple or view, in an order that nothing may read."""

    sources: tuple[Source, ...]
    identity: Identity = frozenset()


@dataclass(frozen=True)
class Set:
    """Its sources may give an element more than once."""

    sources: tuple[Source, ...]
    identity: Identity = frozenset()  # empty for a frozenset
    kind: type | None = frozenset  # None if it may be either
    origin: Term | None = None  # the set variable that it spells out


@dataclass(frozen=True)
class Table:
    """A dict. Its source has one variable, which the key stands for, and gives (key, value). An empty dict may have none."""

    entry: Source | None
    identity: Identity = SHARED


@dataclass
class Record:
    """An object, a named tuple, or with the kind `dict` a dict whose keys are fixed words."""

    kind: type
    fields: dict[str, Value] = field(default_factory=dict)
    origin: Term | None = None  # the part variable that it spells out
    depth: int = 0  # while its constructor runs, the length of the path at its start, which is never 0

    def holding(self, fields: dict[str, Value], origin: Term | None = None) -> "Record":
        """A copy that stands for this object, and so would miss any field that is set later."""
        if self.depth:
            raise Unsupported("an object in a collection or a choice while its constructor runs")
        return Record(self.kind, fields, origin)


@dataclass(frozen=True)
class Method:
    function: Value
    receiver: Value


# All that one of these holds is in its fields.
_Composite: TypeAlias = Scalar | Source | Items | Set | Table | Method


def whole(value: terms.Operand) -> Scalar:
    return Scalar(terms.number(value), int)


def is_truth(value: Value) -> bool:
    return isinstance(value, Term) and value.sort is Sort.TRUTH


def are_numbers(*values: Value) -> bool:
    """A truth value counts as a number, as it does in Python."""
    return all(is_truth(each) or isinstance(each, Scalar) for each in values)


def is_attribute(value: Value) -> bool:
    return isinstance(value, Term) and value.sort is Sort.ATTRIBUTE


def is_tuple_record(value: Value) -> bool:
    """Whether it is a named tuple."""
    return isinstance(value, Record) and has_named_fields(value.kind)


def overrides(kind: type, *names: str) -> bool:
    """Whether the class has its own version of any of these, rather than Python's or a named tuple's."""
    generated = (
        next((base for base in kind.__mro__ if tuple in base.__bases__), None)
        if has_named_fields(kind)
        else None
    )
    return any(
        name in vars(base) and not (base is generated and _is_named_tuples_own(vars(base)[name]))
        for base in kind.__mro__
        if base not in (object, tuple, dict)
        for name in names
    )


def _is_named_tuples_own(member: object) -> bool:
    home = str(getattr(getattr(member, "__func__", member), "__module__", None) or type(member).__module__)
    return home.startswith(("collections", "_collections", "namedtuple"))


def require_plain_class(kind: type) -> None:
    """An object is read as its fields, which is exact only while its class leaves reading and copying them to Python."""
    hooks = ["__getattribute__"]
    if has_named_fields(kind):
        hooks += [*kind._fields, "_replace", "_make", "__new__", "__init__", "__iter__", "__len__"]  # type: ignore[attr-defined]
    if type(kind) not in (type, ABCMeta):
        raise Unsupported(f"a {kind.__name__}, which has a metaclass")
    if own := [name for name in hooks if overrides(kind, name)]:
        raise Unsupported(f"a {kind.__name__}, whose class has its own `{own[0]}`")


def describe(value: Value) -> str:
    if isinstance(value, Term):
        return "a truth value" if is_truth(value) else "an attribute"
    names = {Scalar: "a number", Items: "a list", Set: "a set", Table: "a dict", type(None): "None"}
    return (
        names.get(type(value)) or f"a {(value.kind if isinstance(value, Record) else type(value)).__name__}"
    )


def scalar(value: Value) -> Scalar:
    if is_truth(value):
        return Scalar(terms.indicator(value), int, may_be_bool=True)
    if not isinstance(value, Scalar):
        raise Unsupported(f"{describe(value)} in place of a number")
    return value


def joined_kind(kinds: Iterable[type | None]) -> type | None:
    """Of a value that has one of them."""
    seen = set(kinds)
    return float if float in seen else seen.pop() if len(seen) == 1 else None


def standing_for(value: Number, one: Scalar, other: Scalar) -> Scalar:
    """A number that may have the type of either of the two."""
    return Scalar(value, joined_kind([one.kind, other.kind]), one.may_be_bool or other.may_be_bool)


def set_of(attributes: Term) -> Set:
    return Set((Source((MEMBER,), terms.has(attributes, MEMBER), MEMBER),), origin=attributes)


def part_of(kind: Any, part: Term) -> Record:
    return Record(kind, dict(zip(kind._fields, map(set_of, terms.halves(part)), strict=True)), part)


def lifted(value: Any) -> Value:
    """A constant of the program."""
    kind = type(value)
    if isinstance(value, bool):
        return TRUE if value else FALSE
    if kind in (int, Fraction, float):
        if kind is float and not math.isfinite(value):
            raise Unsupported(f"the number {value}")
        return Scalar(terms.number(Fraction(value)), kind)
    if kind is tuple:
        return tuple(map(lifted, value))
    if kind is frozenset and not value:
        return Set(())
    if has_named_fields(kind):
        require_plain_class(kind)
        return Record(kind, dict(zip(kind._fields, map(lifted, value), strict=True)))
    if isinstance(value, MethodType):
        return Method(value.__func__, lifted(value.__self__))
    if is_dataclass(kind) and hasattr(value, "__dict__"):
        require_plain_class(kind)
        return Record(kind, map_values(lifted, vars(value)))
    if value is None or kind is str or callable(value) or isinstance(value, ModuleType):
        return value
    if isinstance(value, Enum) and not isinstance(value, int | str | float):
        return value
    raise Unsupported(f"a constant {kind.__name__}")


def substituted(value: Value, values: Mapping[Term, Term]) -> Value:
    """A source whose own variable is among those replaced ranges over the new one."""
    again: Callable[[Value], Value] = partial(substituted, values=values)
    if isinstance(value, Term | Number):
        return terms.instance(value, values)
    if isinstance(value, _Composite):
        return type(value)(*map(again, parts_of(value)))
    if isinstance(value, Record):
        return value.holding(map_values(again, value.fields), again(value.origin))
    return tuple(map(again, value)) if isinstance(value, tuple) else value


def parts_of(value: Value) -> Iterable[Value]:
    if isinstance(value, _Composite):
        return vars(value).values()
    if isinstance(value, Record):
        return value.fields.values()
    return value if isinstance(value, tuple) else ()


def variables_in(value: Value) -> frozenset[Term]:
    if isinstance(value, Term | Number):
        return value.free
    inner = frozenset().union(*map(variables_in, parts_of(value)))
    return inner.difference(value.variables) if isinstance(value, Source) else inner


def containers_in(value: Value) -> Identity:
    own = value.identity if isinstance(value, Items | Set | Table) else frozenset()
    return own.union(*map(containers_in, parts_of(value)))
