"""A generic state: the start, with an unknown in place of each part that some round changes.

The unknown of a part inside a dict is a function of the key. Widening goes on until no round leads outside the shape,
so every reachable state is an instance of it. A variable is named after its place, so that equal shapes compare equal.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from operator import attrgetter, contains, getitem, itemgetter
from typing import Any

from proofs.every_n.logic.terms import TRUE, Sort, Term, number, symbol
from proofs.every_n.reading.containers import entry_at, generic_like, make_set
from proofs.every_n.reading.values import (
    SHARED,
    Record,
    Set,
    Source,
    Table,
    Value,
    are_numbers,
    describe,
    is_truth,
    joined_kind,
    scalar,
    set_of,
    standing_for,
)
from proofs.source_code import Unsupported

Reader = Callable[..., Any]  # from a real position, and the keys on the way, to a part of it


@dataclass(frozen=True)
class Place:
    """A part of a position. `readers` collects how each unknown is found in a real one, for testing the translation."""

    name: str
    read: Reader
    readers: dict[str, Reader]
    keys: tuple[Term, ...] = ()

    def unknown(self, sort: Sort) -> Term:
        self.readers[self.name] = self.read
        return symbol(self.name, sort, *self.keys)

    def part(self, name: str, get: Callable[[Any], Any]) -> "Place":
        """A dict's key may hold dots, so it is quoted: no two parts share an unknown."""
        return Place(f"{self.name}[{name!r}]", lambda *way: get(self.read(*way)), self.readers, self.keys)

    def at(self, key: Term, name: str, get: Callable[[Any, Any], Any]) -> "Place":
        def read(*way: Any) -> Any:
            return get(self.read(*way[:-1]), way[-1])

        return Place(f"{self.name}.{name}", read, self.readers, (*self.keys, key))

    def membership(self, key: Term) -> Term:
        return self.at(key, "has", contains).unknown(Sort.TRUTH)


def widened(old: Value, new: Value, place: Place, wholly: bool = False) -> Value:
    """A shape that holds both. `old` is a shape or the start, unless `wholly`, which keeps no number or truth value of it."""
    if is_truth(old) and is_truth(new):
        return old if old is new and not wholly else place.unknown(Sort.TRUTH)
    if are_numbers(old, new):
        if old == new and not wholly:
            return old
        one, other = scalar(old), scalar(new)
        unknown = place.unknown(Sort.WHOLE if one.kind is other.kind is int else Sort.REAL)
        return standing_for(number(unknown), one, other)
    match old, new:
        case Set(), Set():
            return _set(old, new, place)
        case Table(), Table():
            return _table(old, new, place, wholly)
        case tuple(), tuple() if len(old) == len(new):
            return tuple(
                widened(one, other, place.part(str(i), itemgetter(i)), wholly)
                for i, (one, other) in enumerate(zip(old, new, strict=True))
            )
        case Record(), Record() if (old.kind, old.fields.keys()) == (new.kind, new.fields.keys()):
            getter = itemgetter if old.kind is dict else attrgetter
            fields = {
                k: widened(v, new.fields[k], place.part(k, getter(k)), wholly) for k, v in old.fields.items()
            }
            return Record(old.kind, fields)
        case (None, None) | (str(), str()) if old == new:
            return old
    if describe(old) == describe(new):
        raise Unsupported(
            f"{describe(old)} in the state (use dicts and sets over the attributes, and numbers)"
        )
    raise Unsupported(f"a part of the state that is sometimes {describe(old)} and sometimes {describe(new)}")


def _set(old: Set, new: Set, place: Place) -> Set:
    kind = joined_kind([old.kind, new.kind])
    identity = frozenset() if kind is frozenset else SHARED
    if not (sources := make_set([*old.sources, *new.sources]).sources):
        return Set((), identity, kind)
    each, element = generic_like(sources[0].element, place.name)
    if each.sort is not Sort.ATTRIBUTE:
        return Set((Source((each,), place.membership(each), element),), identity, kind)
    unknown = place.part("set", frozenset).unknown(Sort.SET)
    return replace(set_of(unknown), identity=identity, kind=kind)


def _table(old: Table, new: Table, place: Place, wholly: bool) -> Table:
    if (entry := old.entry or new.entry) is None:
        return Table(None)
    each, key = generic_like(entry.element[0], place.name)
    (was_there, was), (is_there, now) = entry_at(old, key), entry_at(new, key)
    value = widened(
        now if old.entry is None else was,
        was if new.entry is None else now,
        place.at(each, "at", getitem),
        wholly or old.entry is None,
    )
    present = TRUE if was_there is TRUE and is_there is TRUE else place.membership(each)
    return Table(Source((each,), present, (key, value)))
