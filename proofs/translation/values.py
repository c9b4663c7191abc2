"""Python values whose contents depend on variables. Anything that is not Symbolic is itself.

A set is a map from concrete elements to the guards under which they are members.
"""

import dataclasses
import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from typing import Any

from learners.errors import InvalidInput
from learners.protocol import natural_key
from proofs.terms import (
    Bool,
    Linear,
    Symbolic,
    Term,
    both,
    choose,
    choose_number,
    conjoin,
    disjoin,
    gate,
    negate,
)

MAX_ALTERNATIVES = 4096
Guarded = list[tuple[Bool, Any]]


class Untranslatable(InvalidInput):
    """The source is outside the subset that can be turned into formulas exactly."""


class Unsupported(Exception):
    """Names a construct. The interpreter adds the file and the line."""


class Raises(Exception):
    """Python raises an exception on every path that reaches here."""


@dataclass(eq=False)
class Number(Symbolic):
    value: Linear
    kind: type | None  # int, Fraction, or None if it depends on the path


@dataclass(eq=False)
class Set(Symbolic):
    members: dict[Any, Bool]
    kind: type = frozenset


@dataclass(eq=False)
class Dict(Symbolic):
    entries: dict[Any, tuple[Bool, Any]]


@dataclass(eq=False)
class Sequence(Symbolic):
    items: Guarded
    kind: type | None  # list, tuple, or None for an iterator or a view, which must be used at once


@dataclass(eq=False)
class Record(Symbolic):
    kind: type
    fields: dict[str, Any]


@dataclass(eq=False)
class Union(Symbolic):
    """Values of different shapes. Exactly one guard holds."""

    options: Guarded


@dataclass(eq=False)
class Function(Symbolic):
    """A lambda, a nested function or a method, which may see symbolic values."""

    call: Callable[..., Any]


def is_symbolic(value: Any) -> bool:
    return isinstance(value, Symbolic)


@lru_cache(maxsize=1024)
def is_named_tuple(kind: Any) -> bool:
    """One that gives itself a length, a truth value or operators does not count: it is not a plain tuple."""
    if not (issubclass(kind, tuple) and hasattr(kind, "_fields")):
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


def family(value: Any) -> Any:
    """Values of one family merge piece by piece."""
    kind = type(value)
    if kind in _FAMILIES:
        return _FAMILIES[kind]
    if isinstance(value, Sequence | Record):
        return value.kind
    return kind


_FAMILIES = {Term: bool, Number: Fraction, int: Fraction, Set: frozenset, set: frozenset, Dict: dict}


def describe(value: Any) -> str:
    kind = family(value)
    return {Fraction: "number", frozenset: "set", None: "iterator"}.get(kind) or str(kind.__name__)


@lru_cache(maxsize=1 << 16)
def _stable_text(element: Any) -> str:
    if isinstance(element, frozenset):
        return "{" + ",".join(sorted(map(_stable_text, element))) + "}"
    return "(" + ",".join(map(_stable_text, element)) + ")" if isinstance(element, tuple) else str(element)


def in_stable_order(elements: Iterable[Any]) -> list[Any]:
    """The same order in every process, so that the solver behaves the same."""
    return sorted(elements, key=lambda element: natural_key(_stable_text(element)))


def as_number(value: Any) -> Number:
    if isinstance(value, Number):
        return value
    if isinstance(value, Term):
        return Number(gate(value), int)
    if type(value) in (int, bool, Fraction):
        return Number(Linear(value + 0), type(value + 0))
    raise Unsupported(
        "a float (use fractions.Fraction)"
        if isinstance(value, float)
        else f"arithmetic on a {describe(value)}"
    )


def make_number(value: Linear, kind: type | None) -> Any:
    return Number(value, kind) if value.parts or kind is None else kind(value.constant)


def members_of(value: Any) -> dict[Any, Bool]:
    return value.members if isinstance(value, Set) else dict.fromkeys(in_stable_order(value), True)


def make_set(members: dict[Any, Bool], kind: type = frozenset) -> Any:
    members = {element: guard for element, guard in members.items() if guard is not False}
    return kind(members) if all(guard is True for guard in members.values()) else Set(members, kind)


def entries_of(value: Any) -> dict[Any, tuple[Bool, Any]]:
    return value.entries if isinstance(value, Dict) else {key: (True, item) for key, item in value.items()}


def make_dict(entries: dict[Any, tuple[Bool, Any]]) -> Any:
    entries = {key: entry for key, entry in entries.items() if entry[0] is not False}
    if all(guard is True and not is_symbolic(item) for guard, item in entries.values()):
        return {key: item for key, (_, item) in entries.items()}
    return Dict(entries)


def storable(value: Any) -> Any:
    """Lazy values are evaluated eagerly here, which is only right if they are used at once."""
    if isinstance(value, Sequence) and value.kind is None:
        raise Unsupported("keeping an iterator or a dict view for later (wrap it in list())")
    if isinstance(value, Function):
        raise Unsupported("storing or returning a function")
    return value


def make_sequence(items: Guarded, kind: type | None) -> Any:
    items = [(guard, storable(item)) for guard, item in items if guard is not False]
    if kind is not None and all(guard is True and not is_symbolic(item) for guard, item in items):
        return kind(item for _, item in items)
    return Sequence(items, kind)


def make_tuple(*items: Any) -> Any:
    return make_sequence([(True, item) for item in items], tuple)


def fields_of(value: Any) -> dict[str, Any] | None:
    if isinstance(value, Record):
        return value.fields
    if is_named_tuple(value.__class__):
        return dict(zip(value._fields, value, strict=True))
    if not is_symbolic(value) and dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return fields if fields.keys() >= getattr(value, "__dict__", {}).keys() else None
    return None


def make_record(kind: type, fields: dict[str, Any]) -> Any:
    if any(is_symbolic(storable(field)) for field in fields.values()):
        return Record(kind, fields)
    if is_named_tuple(kind):
        return tuple.__new__(kind, fields.values())
    record: Any = object.__new__(kind)
    for name, field in fields.items():
        object.__setattr__(record, name, field)
    return record


def items_of(value: Any) -> Guarded:
    """What iterating over the value yields."""
    match value:
        case Sequence():
            return value.items
        case Set() | frozenset() | set():
            return [(guard, element) for element, guard in members_of(value).items()]
        case Dict():
            return [(guard, key) for key, (guard, _) in value.entries.items()]
        case Record() if is_named_tuple(value.kind):
            return [(True, field) for field in value.fields.values()]
        case Symbolic():
            raise Unsupported(f"iterating over a {describe(value)}")
    if not isinstance(value, Iterable):
        raise Raises(f"TypeError: a {describe(value)} is not iterable")
    items = list(itertools.islice(value, 1_000_001))
    if len(items) > 1_000_000:
        raise Unsupported("a loop of more than a million steps")
    return [(True, item) for item in items]


def fixed_items(value: Any) -> list[Any]:
    items = items_of(value)
    if any(guard is not True for guard, _ in items):
        raise Unsupported("positions in a collection whose length varies")
    return [item for _, item in items]


def merge(condition: Bool, yes: Any, no: Any) -> Any:
    """The value of `yes if condition else no`."""
    if isinstance(condition, bool) or yes is no:
        return no if condition is False else yes
    if isinstance(yes, Union) or isinstance(no, Union) or not _mergeable(yes, no):
        return _union([*_options(condition, yes), *_options(negate(condition), no)])
    kind = family(yes)
    if kind is bool:
        return choose(condition, yes, no)
    if kind is Fraction:
        one, other = as_number(yes), as_number(no)
        return make_number(
            choose_number(condition, one.value, other.value), one.kind if one.kind is other.kind else None
        )
    if kind is frozenset:
        first, second = members_of(yes), members_of(no)
        members = {e: choose(condition, first.get(e, False), second.get(e, False)) for e in first | second}
        return make_set(members, set if set in (set_kind(yes), set_kind(no)) else frozenset)
    if kind is dict:
        return _merged_dicts(condition, entries_of(yes), entries_of(no))
    if kind in (list, tuple, None):
        return _merged_sequences(condition, items_of(yes), items_of(no), kind)
    if (fields := fields_of(yes)) is not None:
        others = fields_of(no) or {}
        return make_record(
            kind, {name: merge(condition, field, others[name]) for name, field in fields.items()}
        )
    return yes


def set_kind(value: Any) -> type:
    return value.kind if isinstance(value, Set) else type(value)


def _mergeable(one: Any, other: Any) -> bool:
    kind = family(one)
    if kind is not family(other):
        return False
    if kind is tuple:
        first, second = items_of(one), items_of(other)
        return len(first) == len(second) or any(guard is not True for guard, _ in (*first, *second))
    if kind in (bool, Fraction, frozenset, dict, list, None):
        return True
    if fields_of(one) is not None and fields_of(other) is not None:
        return True
    return one is other or (isinstance(one, str | bytes | Enum) and one == other)


def _merged_dicts(condition: Term, first: dict[Any, Any], second: dict[Any, Any]) -> Any:
    entries = {}
    for key in first | second:
        (one, yes), (other, no) = first.get(key, (False, None)), second.get(key, (False, None))
        entries[key] = (
            choose(condition, one, other),
            no if one is False else yes if other is False else merge(condition, yes, no),
        )
    return make_dict(entries)


def _merged_sequences(condition: Term, first: Guarded, second: Guarded, kind: type | None) -> Any:
    shared = [
        (choose(condition, one, other), merge(condition, yes, no))
        for (one, yes), (other, no) in zip(first, second, strict=False)
    ]
    rest = [(both(condition, guard), item) for guard, item in first[len(shared) :]]
    rest += [(both(negate(condition), guard), item) for guard, item in second[len(shared) :]]
    return make_sequence(shared + rest, kind)


def _options(guard: Bool, value: Any) -> Guarded:
    options = value.options if isinstance(value, Union) else [(True, storable(value))]
    return [(both(guard, inner), option) for inner, option in options]


def _union(options: Guarded) -> Any:
    kept: Guarded = []
    for guard, option in options:
        if guard is False:
            continue
        index = next((i for i, (_, other) in enumerate(kept) if _mergeable(option, other)), None)
        if index is None:
            kept.append((guard, option))
        else:
            kept[index] = disjoin((kept[index][0], guard)), merge(guard, option, kept[index][1])
    return kept[0][1] if len(kept) == 1 else Union(kept)


def merge_all(options: Guarded) -> Any:
    """The value whose guard holds. The last one needs none."""
    value = options[-1][1]
    for guard, option in reversed(options[:-1]):
        value = merge(guard, option, value)
    return value


def alternatives(value: Any) -> Guarded:
    """Each concrete value that this one can be, for use as a member of a set or a key."""
    match value:
        case Term():
            return [(value, True), (negate(value), False)]
        case Union():
            return [
                (both(outer, guard), each)
                for outer, option in value.options
                for guard, each in alternatives(option)
            ]
        case Set():
            choices = [alternatives(guard) for guard in value.members.values()]
            return _combined(choices, lambda flags: value.kind(itertools.compress(value.members, flags)))
        case Record():
            choices = [alternatives(field) for field in value.fields.values()]
            return _combined(
                choices, lambda fields: make_record(value.kind, dict(zip(value.fields, fields, strict=True)))
            )
        case Sequence() if value.kind is tuple:
            choices = [
                [(negate(on), ()), *((both(on, g), (each,)) for g, each in alternatives(item))]
                for on, item in value.items
            ]
            possible = [[option for option in choice if option[0] is not False] for choice in choices]
            return _combined(possible, lambda pieces: tuple(itertools.chain(*pieces)))
        case Symbolic():
            raise Unsupported(
                f"a {describe(value)} that varies, used as a key, an index or a member of a set"
            )
    return [(True, value)]


def _combined(choices: list[Guarded], build: Callable[[list[Any]], Any]) -> Guarded:
    combinations = list(itertools.islice(itertools.product(*choices), MAX_ALTERNATIVES + 1))
    if len(combinations) > MAX_ALTERNATIVES:
        raise Unsupported(f"a key or a member of a set with more than {MAX_ALTERNATIVES} possible values")
    guarded = ((conjoin(guard for guard, _ in chosen), chosen) for chosen in combinations)
    return [(guard, build([item for _, item in chosen])) for guard, chosen in guarded if guard is not False]
