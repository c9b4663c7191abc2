"""Python values whose contents depend on variables. Anything that is not Symbolic is itself, and holds nothing that is.

All of these but a Box never change. Whatever Python code can observe of a value is either held here exactly, or refused
where it is observed.
"""

import copy
import dataclasses
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple, TypeAlias, get_args

from learners.containers import map_values
from learners.errors import InvalidInput
from learners.exact.arithmetic import Float64, exact_number
from learners.mutable import vector
from learners.origins import is_users
from learners.protocol import natural_key
from proofs.logic import expressions as logic
from proofs.logic.binders import Element
from proofs.logic.expressions import Bool, Linear, Proposition, Symbolic
from proofs.source_code import Unsupported
from proofs.translation.records import is_by_value, is_named_tuple
from proofs.translation.rounding import OF_THE_STATE, ROUNDS, Span, span_of

# One of the Symbolic classes here, a Proposition for a bool, or any concrete Python object.
Value: TypeAlias = Any
Guarded: TypeAlias = list[tuple[Bool, Value]]
Kinds: TypeAlias = frozenset[type]
DICTS = (dict, defaultdict, Counter)
KEYED = (*DICTS, frozenset)
INT, FRACTION, BOOL = (frozenset[type]([kind]) for kind in (int, Fraction, bool))
_MOST_ITEMS = 1_000_000
moment = itertools.count().__next__  # tells which of two cells or regions was made first


class Untranslatable(InvalidInput):
    """The source is outside the subset that can be turned into formulas exactly."""


@dataclass(eq=False)
class Number(Symbolic):
    """Its value in exact arithmetic. On each path it has one of the `kinds`, which may be numpy's boolean."""

    value: Linear
    kinds: Kinds
    span: Span = OF_THE_STATE


@dataclass(frozen=True)
class Named(Symbolic):
    """The name of a generic attribute, or with the kind `int` its position."""

    element: Element
    kind: type = str


class Item(NamedTuple):
    """It is there wherever its guard holds: once for each choice of the elements that it ranges `over`."""

    guard: Bool
    value: Value
    key: Value = None  # in a dict or a set
    over: tuple[Element, ...] = ()

    def holding(self, value: Value) -> "Item":
        return Item(self.guard, value, self.key, self.over)

    def under(self, condition: Bool) -> "Item":
        """Return the item as one that is there only where the condition holds too."""
        return self._replace(guard=logic.both(condition, self.guard))


@dataclass(eq=False)
class Collection(Symbolic):
    """A list, tuple, array, dict or set. Every set has the kind `frozenset`, and is a `set` where it is `mutable`.

    Within a loop in no order that changes it, `only_at` is the one key that may be used.
    Fixed keys differ from each other. Where a dict's order depends on the path, `order` lists a key wherever it may
    have been inserted, under guards that exclude each other.
    """

    kind: Any
    items: list[Item]
    mutable: Bool = False
    default: Value = None  # the factory of a defaultdict
    order: Guarded | None = None
    only_at: Element | list[Value] | None = None

    def __bool__(self) -> bool:  # type: ignore[override]
        """A Collection is true to our own code. What translated code sees is `containers.truth`."""
        return True

    @cached_property
    def places(self) -> dict[Value, int]:
        return {item.key: place for place, item in enumerate(self.items)}

    @cached_property
    def is_generic(self) -> bool:
        return any(item.over or isinstance(item.key, Symbolic) for item in self.items)

    @cached_property
    def is_certain(self) -> bool:
        return all(item.guard is True and not item.over for item in self.items)

    def holding(self, items: list[Item]) -> "Collection":
        return replace(self, items=items, order=None)

    def revalued(self, values: dict[int, Value]) -> "Collection":
        """Return a copy with other values at these places. It keeps what is cached, so that a loop of stores is quick."""
        made = copy.copy(self)
        made.items = list(self.items)
        for place, value in values.items():
            made.items[place] = made.items[place].holding(value)
        return made


@dataclass(eq=False)
class Record(Symbolic):
    """A named tuple, or the fields of an object."""

    kind: Any
    fields: dict[str, Value]


@dataclass(eq=False)
class Union(Symbolic):
    """Values of different shapes. Exactly one guard holds."""

    options: Guarded


@dataclass(frozen=True)
class Opaque(Symbolic):
    """A value of which only the class is known. It can be passed on, and `unusable` says why it cannot be read."""

    kind: type
    unusable: str


@dataclass(frozen=True)
class Raised(Opaque):
    """Only the class of an exception is followed, and not what it says."""

    error: BaseException

    @classmethod
    def of(cls, error: BaseException) -> "Raised":
        return cls(type(error), "the contents of a caught exception (only log it, or raise it again)", error)


@dataclass(eq=False)
class Function(Symbolic):
    """A function that translated code made, or a method of a value that varies."""

    call: Callable[..., Value]
    kind = type(lambda: None)


UNBOUND = Opaque(
    type(...), "a variable that has no value here, or whose value depends on the order of a loop"
)
UNBORN = Opaque(type(...), "an object that is not made on this path")
TEXT = Opaque(str, "text that is made from values that vary (only print or log it)")
HISTORY = Opaque(list, "a list that keeps growing (only append to it, or keep a count or a sum)")


class Lazy:
    """A value that is worked out only if it is read, which most variables after a branch never are."""

    def __init__(self, work: Callable[[], Value]) -> None:
        self._work = work

    @cached_property
    def value(self) -> Value:
        return vars(self).pop("_work")()


def forced(value: Value) -> Value:
    return value.value if type(value) is Lazy else value


class Cell:
    """A variable. Only `paths.write` changes it."""

    __slots__ = ("born", "value")

    def __init__(self, value: Value = UNBOUND) -> None:
        self.value, self.born = value, moment()

    def get(self) -> Value:
        return forced(self.value)


class Box(Cell, Symbolic):
    """A container, an object or an iterator that translated code made, and so may change."""


def unboxed(value: Value) -> Value:
    return value.get() if isinstance(value, Box) else value


def is_symbolic(value: Value) -> bool:
    return isinstance(value, Symbolic)


def varies(*values: Value) -> bool:
    """Whether any of the values is symbolic."""
    return any(map(is_symbolic, values))


def family(value: Value) -> Any:
    """Return the class that the value acts as: `Number` for any finite number, and `frozenset` for any set."""
    kind: Any = type(value)
    if kind is Collection or kind is Record:
        return value.kind
    if kind is Number:
        kind, *others = value.kinds  # a truth value that may be Python's or numpy's counts as numpy's
        return _family_of(others[0] if others and kind is bool else kind)
    if (known := _family_of(kind)) is None:
        return family(value.get()) if isinstance(value, Box) else getattr(value, "kind", kind)
    return float if known is Number and isinstance(value, float) and not math.isfinite(value) else known


@cache
def _family_of(kind: type) -> type | None:
    if kind in (int, float, Fraction, Float64) or (is_numpys(kind) and kind.__name__ in ("int64", "float64")):
        return Number
    if kind in get_args(Proposition):
        return bool
    return None if issubclass(kind, Symbolic) else frozenset if kind is set else kind


def is_numpys(kind: type) -> bool:
    return kind.__module__ == "numpy"


@cache
def is_boolean(kind: type) -> bool:
    """Whether it is Python's class of truth values or numpy's."""
    return kind is bool or (is_numpys(kind) and kind.__name__.startswith("bool"))


def is_array(value: Value) -> bool:
    return bool(family(value).__name__ == "ndarray")


def is_number(value: Value) -> bool:
    """A truth value counts as a number, as it does in Python."""
    return (kind := family(value)) is Number or is_boolean(kind)


def unusable(value: Value, use: str) -> Unsupported:
    """Return the refusal to use the value in this way."""
    own = getattr(unboxed(value), "unusable", None)
    if isinstance(value, Named):
        own = f"{use} an attribute's name or position"
    names = {Number: "number", frozenset: "set"}
    return Unsupported(own or f"{use} a {names.get(family(value), family(value).__name__)}")


def as_number(value: Value) -> Number:
    if isinstance(value, Number):
        return value
    if isinstance(value, Proposition):
        return Number(logic.gate(value), BOOL, span_of(1))
    if is_symbolic(value) or not is_number(value):
        raise unusable(value, "arithmetic on")
    return _constant(value)


@lru_cache(maxsize=4096, typed=True)
def _constant(value: Any) -> Number:
    """A float is read as the simple fraction that it stands for. Its span says if that is another number."""
    if isinstance(value, float):
        exact = exact_number(float(value))
    else:
        exact = Fraction(value if isinstance(value, Fraction) else int(value))
    return Number(Linear(exact), frozenset([type(value)]), span_of(exact) if exact == value else ROUNDS)


def make_number(value: Linear, kinds: Kinds, span: Span = OF_THE_STATE) -> Value:
    """Return a plain number if the value is fixed and such a number holds it exactly. A float that is 0 could have either sign."""
    if kinds == BOOL:
        return logic.negate(logic.equal_numbers(value, logic.ZERO))
    if not value.parts and len(kinds) == 1 and (plain := next(iter(kinds))(value.constant)) == value.constant:
        return plain if plain or not isinstance(plain, float) else Number(value, kinds, span)
    return Number(value, kinds, span)


@lru_cache(maxsize=1 << 16)
def _stable_text(element: Value) -> str:
    if isinstance(element, frozenset):
        return "{" + ",".join(sorted(map(_stable_text, element))) + "}"
    return "(" + ",".join(map(_stable_text, element)) + ")" if isinstance(element, tuple) else str(element)


def in_stable_order(elements: Iterable[Value]) -> list[Value]:
    """Sort the elements alike in every process, so that the solver behaves the same."""
    return sorted(elements, key=lambda element: natural_key(_stable_text(element)))


def certain(values: Iterable[Value]) -> list[Item]:
    """Return the values as items that are there on every path."""
    items = [Item(True, value) for value in itertools.islice(values, _MOST_ITEMS + 1)]
    if len(items) > _MOST_ITEMS:
        raise Unsupported("a loop of more than a million steps")
    return items


def is_container(value: Value) -> bool:
    return type(unboxed(value)) is not Opaque and _holds_items(family(value))


@cache
def _holds_items(kind: type) -> bool:
    return kind in (*KEYED, list, tuple) or kind.__name__ == "ndarray"


def collection_of(value: Value) -> Collection:
    """Return what a container holds now. Anything else that can be gone through is read as a tuple."""
    if type(value := unboxed(value)) is Collection:
        return value
    if isinstance(value, set | frozenset):
        members = [Item(True, None, member) for member in in_stable_order(value)]
        return Collection(frozenset, members, type(value) is set)
    if type(value) in DICTS:
        entries = [Item(True, item, key) for key, item in value.items()]
        return Collection(type(value), entries, default=getattr(value, "default_factory", None))
    if type(value) is Record and is_named_tuple(value.kind):
        value = tuple(value.fields.values())
    if is_symbolic(value) or isinstance(value, Iterator) or not isinstance(value, Iterable):
        raise unusable(value, "going through")
    return Collection(type(value) if is_container(value) else tuple, certain(value))


def settled(collection: Collection) -> Value:
    """Return Python's own container, if nothing in this one varies."""
    kind, items = collection.kind, [item for item in collection.items if item.guard is not False]
    if is_symbolic(collection.mutable) or any(item.over or varies(*item[:3]) for item in items):
        return collection
    if kind in DICTS:
        entries = {item.key: item.value for item in items}
        made = kind(collection.default, entries) if kind is defaultdict else kind(entries)
        return collection if collection.order else made
    if kind is frozenset:
        return (set if collection.mutable else frozenset)(item.key for item in items)
    return (kind if kind in (list, tuple) else vector)([item.value for item in items])


def tuple_of(*values: Value) -> Value:
    return Collection(tuple, certain(values)) if varies(*values) else values


def fields_of(value: Value) -> dict[str, Value] | None:
    """Return the fields of a named tuple, a dataclass, or a plain object of the user's."""
    kind: Any = type(value := unboxed(value))
    if isinstance(value, Symbolic):
        return value.fields if isinstance(value, Record) else None
    if is_named_tuple(kind):
        return dict(zip(kind._fields, value, strict=True))
    own = getattr(value, "__dict__", {})
    if dataclasses.is_dataclass(kind):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(kind)} | own
    return dict(own) if kind.__basicsize__ == Lazy.__basicsize__ and is_users(kind) else None


def entries_of(value: Value) -> dict[Value, Item] | None:
    """Return the items of a container by their keys or places, or the fields of an object by their names."""
    if is_container(value):
        own = collection_of(value)
        return {item.key: item for item in own.items} if own.kind in KEYED else dict(enumerate(own.items))
    if isinstance(value, Enum) or (fields := fields_of(value)) is None:
        return None
    return {name: Item(True, field) for name, field in fields.items() if field is not UNBOUND}


def is_changeable_set(value: Value) -> Bool:
    """Return the condition that the value is a `set`, and not a `frozenset` or anything else."""
    return value.mutable if type(value) is Collection else type(value) is set


def instance_of(kind: Any, fields: dict[str, Value]) -> Value:
    """Make a real instance, without running its constructor."""
    if is_named_tuple(kind):
        return tuple.__new__(kind, fields.values())
    made = object.__new__(kind)
    for name, field in fields.items():
        if field is not UNBOUND:
            object.__setattr__(made, name, field)
    return made


def make_record(kind: Any, fields: dict[str, Value]) -> Value:
    is_plain = is_by_value(kind) and not varies(*fields.values())
    return instance_of(kind, fields) if is_plain else Record(kind, fields)


def options_of(value: Value) -> Guarded:
    """Return the shapes that a value may have, each with the condition that it does."""
    if type(value) is Collection and is_symbolic(value.mutable):
        return [(logic.same(way, value.mutable), replace(value, mutable=way)) for way in (True, False)]
    return value.options if type(value) is Union else [(True, value)]


def parts_of(value: Value) -> Iterable[Value]:
    """Return the values and formulas right inside a value that varies."""
    match value:
        case Collection():
            return [value.mutable, *(part for item in value.items for part in item[:3])]
        case Record():
            return value.fields.values()
        case Union():
            return itertools.chain(*value.options)
    return [value.value] if isinstance(value, Number) else []


def with_values(image: Callable[[Value], Value], items: Iterable[Item]) -> list[Item]:
    return [item.holding(image(item.value)) for item in items]


def with_parts(value: Value, image: Callable[[Value], Value]) -> Value:
    """Return a container, a record or a union with each value in it replaced by its image, as a union's guards are too."""
    if type(value) is Union:
        return Union([(image(guard), image(option)) for guard, option in value.options])
    if is_container(value):
        own = collection_of(value)
        return replace(own, items=with_values(image, own.items))
    fields = None if isinstance(value, Enum) else fields_of(value)
    return value if fields is None else make_record(family(value), map_values(image, fields))
