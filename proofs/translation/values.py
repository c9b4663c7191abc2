"""Python values whose contents depend on variables. Anything that is not Symbolic is itself.

A set is a map from concrete elements to the guards under which they are members. Whatever Python code
can observe of a value is either held here exactly, or refused where it is observed.
"""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, Protocol, TypeAlias, TypeVar, get_args

from learners.errors import InvalidInput
from learners.exact.arithmetic import Float64
from learners.protocol import natural_key
from proofs.logic.expressions import Bool, Linear, Proposition, Symbolic, both, disjoin, gate
from proofs.source_code import Unsupported, has_named_fields

# One of the Symbolic classes here, a Proposition, or any concrete Python object. `family` says which it acts as,
# and `members_of`, `entries_of`, `items_of`, `fields_of` and `as_number` read both forms of each.
Value: TypeAlias = object
Guarded: TypeAlias = list[tuple[Bool, Value]]
Pairs: TypeAlias = list[tuple[Bool, tuple[Value, Value]]]
Entries: TypeAlias = dict[Value, tuple[Bool, Value]]
Element = TypeVar("Element")
ABSENT: tuple[Bool, Value] = False, None  # an entry or an item that is there on no path
_MOST_PLACES_A_KEY = 200  # merges in a loop could otherwise double them at each turn


class Untranslatable(InvalidInput):
    """The source is outside the subset that can be turned into formulas exactly."""


class Raises(Exception):
    """Python raises an exception on every path that reaches here."""


def natively(function: Callable[..., Element], /, *arguments: Value, **keywords: Value) -> Element:
    """Have Python make the call. An exception from it is one that the translated code raises."""
    try:
        return function(*arguments, **keywords)
    except (MemoryError, Unsupported):
        raise
    except Exception as error:
        raise Raises(f"{type(error).__name__}: {error}") from None


@dataclass(eq=False)
class Number(Symbolic):
    value: Linear
    kind: type | None  # int, Fraction, or None if it depends on the path


@dataclass(eq=False)
class Set(Symbolic):
    members: dict[Value, Bool]
    mutable: Bool = False  # a set rather than a frozenset


@dataclass(eq=False)
class Dict(Symbolic):
    """Its order is that of `entries`, unless it depends on the path.

    Then `places` lists a key wherever it may have been inserted, under guards that exclude each other.
    """

    entries: Entries
    places: Guarded | None = None


@dataclass(eq=False)
class Sequence(Symbolic):
    items: Guarded
    kind: type | None  # list, tuple, or None for an iterator or a view, which must be used at once


class Array(Sequence):
    """A one-dimensional numpy array. Its `kind` is numpy's class, and its items are all NumpyScalars or none is.

    It stays one of these even when all of its items are fixed, and its items have guards once a mask has picked them.
    """


@dataclass(eq=False)
class NumpyScalar(Symbolic):
    """One of numpy's own booleans, or an int64 that is surely small. Only `arrays.py` computes with it."""

    value: Value
    unusable = "numpy's own int or boolean as a number (wrap it in int())"


@dataclass(eq=False)
class Record(Symbolic):
    kind: type
    fields: dict[str, Value]


@dataclass(eq=False)
class Union(Symbolic):
    """Values of different shapes. Exactly one guard holds."""

    options: Guarded


@dataclass(eq=False)
class Function(Symbolic):
    """A lambda, a nested function or a method. It reads outer variables when it is called, as Python does."""

    call: Callable[..., Value]


def certain(items: Iterable[Value]) -> Guarded:
    """The items, each present on every path."""
    return [(True, item) for item in items]


def are_certain(items: Iterable[tuple[Bool, Value]]) -> bool:
    """Whether each item is present on every path."""
    return all(guard is True for guard, _ in items)


def unguarded(items: Iterable[tuple[Bool, Element]]) -> list[Element]:
    """Each item that may be present, without its guard."""
    return [item for _, item in items]


def under(condition: Bool, items: Iterable[tuple[Bool, Value]]) -> Guarded:
    """The items, each present only where the condition holds as well."""
    return [(both(condition, guard), item) for guard, item in items]


def map_items(function: Callable[[Value], Value], items: Guarded) -> Guarded:
    """The image of each item, under the item's guard."""
    return [(guard, function(item)) for guard, item in items]


def for_some(holds: Callable[[Value], Bool], items: Guarded) -> Bool:
    """Holds where some item is present and has the property."""
    return disjoin(both(guard, holds(item)) for guard, item in items)


def options_of(value: Value) -> Guarded:
    """The options of a Union. Any other value is its own only option."""
    return value.options if isinstance(value, Union) else [(True, value)]


def forms_of(value: Value) -> list[Value]:
    """What the value may be, which for a Union is each of its options."""
    return unguarded(options_of(value))


def paired(
    first: Mapping[Value, Element], second: Mapping[Value, Element], absent: Element
) -> Iterator[tuple[Value, Element, Element]]:
    """Each key of either mapping, with what both have for it."""
    return ((key, first.get(key, absent), second.get(key, absent)) for key in {**first, **second})


def is_symbolic(value: Value) -> bool:
    return isinstance(value, Symbolic)


@lru_cache(maxsize=1024)
def is_named_tuple(kind: type) -> bool:
    """One that gives itself a length, a truth value or operators does not count: it is not a plain tuple."""
    if not has_named_fields(kind):
        return False
    own = {
        name
        for base in kind.__mro__[: kind.__mro__.index(tuple)]
        for name, member in vars(base).items()
        if callable(member)
    }
    return all(name in _HARMLESS_METHODS or not name.startswith("__") for name in own)


_HARMLESS_METHODS = {
    "__call__",
    "__getnewargs__",
    "__new__",
    "__replace__",
    "__repr__",
    "__str__",
    "__annotate_func__",
}


def family(value: Value) -> Any:
    """A class, or None for an iterator. Values of one family merge piece by piece."""
    kind = type(value)
    if kind in _FAMILIES:
        return _FAMILIES[kind]
    return value.kind if isinstance(value, Sequence | Record) else kind


_FAMILIES = {
    **dict.fromkeys(get_args(Proposition), bool),
    Number: Fraction,
    int: Fraction,
    Float64: Fraction,
    Set: frozenset,
    set: frozenset,
    Dict: dict,
}


def describe(value: Value) -> str:
    kind = family(value)
    names = {
        Fraction: "number",
        frozenset: "set",
        None: "iterator",
        Function: "function",
        NumpyScalar: "numpy scalar",
    }
    return names.get(kind) or str(kind.__name__)


@lru_cache(maxsize=1 << 16)
def _stable_text(element: Value) -> str:
    if isinstance(element, frozenset):
        return "{" + ",".join(sorted(map(_stable_text, element))) + "}"
    return "(" + ",".join(map(_stable_text, element)) + ")" if isinstance(element, tuple) else str(element)


def in_stable_order(elements: Iterable[Element]) -> list[Element]:
    """The same order in every process, so that the solver behaves the same."""
    return sorted(elements, key=lambda element: natural_key(_stable_text(element)))


def as_bool(value: Value) -> Bool:
    assert isinstance(value, bool | Proposition)
    return value


def as_number(value: Value) -> Number:
    if isinstance(value, Number):
        return value
    if isinstance(value, Proposition):
        return Number(gate(value), int)
    if isinstance(value, Float64):
        return Number(Linear(Fraction(value)), Fraction)
    if isinstance(value, int | Fraction) and type(value) in (int, bool, Fraction):
        return Number(Linear(value + 0), type(value + 0))
    raise Unsupported(
        "a float (add --exact, or use fractions.Fraction)"
        if isinstance(value, float)
        else getattr(value, "unusable", None) or f"arithmetic on a {describe(value)}"
    )


def unwrapped(value: Value) -> Value:
    return value.value if isinstance(value, NumpyScalar) else value


def make_number(value: Linear, kind: type | None) -> Value:
    return Number(value, kind) if value.parts or kind is None else kind(value.constant)


def members_of(value: Value) -> dict[Value, Bool]:
    if isinstance(value, Set):
        return value.members
    assert isinstance(value, set | frozenset)
    return dict.fromkeys(in_stable_order(value), True)


def mutability(value: Value) -> Bool:
    """Where a value of the set family is a `set` and not a `frozenset`."""
    return value.mutable if isinstance(value, Set) else type(value) is set


def make_set(members: dict[Value, Bool], mutable: Bool = False) -> Value:
    members = {element: guard for element, guard in members.items() if guard is not False}
    if isinstance(mutable, bool) and all(guard is True for guard in members.values()):
        return set(members) if mutable else frozenset(members)
    return Set(members, mutable)


def require_one_type_each(*groups: Iterable[Value]) -> None:
    """Of equal keys, such as 1 and True, Python keeps whichever came first, and that depends on the path."""
    first: dict[Value, Value] = {}
    for key in itertools.chain(*groups):
        if type(key) is not str:
            other = first.setdefault(key, key)
            if other is not key and _typed(other) != _typed(key):
                raise Unsupported(
                    f"keys or members that are equal but of different types ({other!r}, {key!r})"
                )


def _typed(key: Value) -> object:
    if isinstance(key, frozenset):
        return frozenset(member if type(member) is str else _typed(member) for member in key)
    fields = key if isinstance(key, tuple) else (fields_of(key) or {}).values()
    return type(key), key, *map(_typed, fields)


def entries_of(value: Value) -> Entries:
    if isinstance(value, Dict):
        return value.entries
    assert isinstance(value, dict)
    return {key: (True, item) for key, item in value.items()}


def places_of(value: Value) -> Guarded:
    """A dict's keys in their order of insertion."""
    if isinstance(value, Dict) and value.places is not None:
        return value.places
    return [(guard, key) for key, (guard, _) in entries_of(value).items()]


def make_dict(entries: Entries, places: Guarded | None = None) -> Value:
    entries = {key: entry for key, entry in entries.items() if entry[0] is not False}
    if places is not None:
        places = [(guard, key) for guard, key in places if guard is not False and key in entries]
        entries = {key: entries[key] for _, key in places}
        if len(places) > _MOST_PLACES_A_KEY * len(entries):
            raise Unsupported("a dict whose order depends on too many conditions")
        if len(places) > len(entries):
            return Dict(entries, places)
    if all(guard is True and not is_symbolic(item) for guard, item in entries.values()):
        return {key: item for key, (_, item) in entries.items()}
    return Dict(entries)


def storable(value: Value) -> Value:
    """Lazy values are evaluated eagerly here, which is only right if they are used at once."""
    if isinstance(value, Sequence) and value.kind is None:
        raise Unsupported("keeping an iterator or a dict view for later (wrap it in list())")
    return value


def make_sequence(items: Guarded, kind: type | None) -> Value:
    items = [(guard, storable(item)) for guard, item in items if guard is not False]
    if kind is not None and all(guard is True and not is_symbolic(item) for guard, item in items):
        return kind(unguarded(items))
    return Sequence(items, kind)


def make_pair(first: Value, second: Value) -> Value:
    """A tuple that stays a Sequence even if both are concrete."""
    return Sequence(certain([first, second]), tuple)


def make_tuple(*items: Value) -> Value:
    return make_sequence(certain(items), tuple)


def fields_of(value: Value) -> dict[str, Value] | None:
    if isinstance(value, Record):
        return value.fields
    if isinstance(value, tuple) and is_named_tuple(kind := family(value)):
        return dict(zip(kind._fields, value, strict=True))
    if not is_symbolic(value) and dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return fields if fields.keys() >= getattr(value, "__dict__", {}).keys() else None
    return None


def make_record(kind: type, fields: dict[str, Value]) -> Value:
    if any(is_symbolic(storable(field)) for field in fields.values()):
        return Record(kind, fields)
    if is_named_tuple(kind):
        return tuple.__new__(kind, fields.values())
    record: Value = object.__new__(kind)
    for name, field in fields.items():
        object.__setattr__(record, name, field)
    return record


def items_of(value: Value) -> Guarded:
    """What iterating over the value yields."""
    match value:
        case Sequence():
            return value.items
        case Set() | frozenset() | set():
            return [(guard, element) for element, guard in members_of(value).items()]
        case Dict():
            return places_of(value)
        case Iterator():
            raise Unsupported("an iterator that was kept, which Python would use up")
        case Record() if is_named_tuple(value.kind):
            return certain(value.fields.values())
        case Symbolic():
            raise Unsupported(f"iterating over a {describe(value)}")
    if not isinstance(value, Iterable):
        raise Raises(f"TypeError: a {describe(value)} is not iterable")
    return drained(value)


def drained(iterable: Iterable[Value]) -> Guarded:
    items = list(itertools.islice(iterable, 1_000_001))
    if len(items) > 1_000_000:
        raise Unsupported("a loop of more than a million steps")
    return certain(items)


def position_in(size: int, index: int) -> int:
    """The place, counted from the start, that an index names among this many items."""
    if not -size <= index < size:
        raise Raises("IndexError")
    return index % size


def fixed_items(value: Value) -> list[Value]:
    items = items_of(value)
    if not are_certain(items):
        raise Unsupported("positions in a collection whose length varies")
    return unguarded(items)


class Arrange(Protocol):
    """Puts the members of a set, or the entries of a dict, in some order."""

    def __call__(self, items: list[Element], /) -> list[Element]: ...
