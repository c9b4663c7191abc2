"""Joining the values of two branches into one, and taking such a value apart into its cases."""

import itertools
import operator
from contextlib import suppress
from dataclasses import replace
from enum import Enum

from proofs.logic.expressions import (
    Bool,
    Linear,
    Proposition,
    Rational,
    both,
    choose,
    choose_number,
    disjoin,
    equal_numbers,
    indicators,
    negate,
)
from proofs.source_code import Unsupported
from proofs.translation.generic import is_over_its_key, renamed
from proofs.translation.records import is_by_value
from proofs.translation.values import (
    DICTS,
    HISTORY,
    KEYED,
    UNBOUND,
    Box,
    Collection,
    Guarded,
    Item,
    Named,
    Number,
    Record,
    Union,
    Value,
    as_number,
    collection_of,
    entries_of,
    family,
    fields_of,
    forced,
    is_array,
    is_container,
    is_number,
    is_symbolic,
    make_number,
    make_record,
    settled,
    unusable,
)

_MOST_ALTERNATIVES, _MOST_CASES = 4096, 8
_MOST_PLACES_A_KEY = 200  # merges in a loop could otherwise double them at each turn
ABSENT = Item(False, None)
_APART = object()  # stands for the merge of two values that have different shapes


def merge(condition: Bool, yes: Value, no: Value) -> Value:
    """Return the value of `yes if condition else no`. It has one option for each shape that the two may have."""
    if isinstance(condition, bool):
        return yes if condition else no
    if (merged := _of_one_shape(condition, yes, no)) is not _APART:
        return merged
    options: Guarded = []
    for way, value in (condition, yes), (negate(condition), no):
        for guard, option in value.options if type(value) is Union else [(True, value)]:
            _add_option(options, both(way, guard), option)
    return options[0][1] if len(options) == 1 else Union(options)


def _add_option(options: Guarded, guard: Bool, value: Value) -> None:
    if guard is False:
        return
    for place, (other_guard, other) in enumerate(options):
        if (merged := _of_one_shape(guard, value, other)) is not _APART:
            options[place] = disjoin((other_guard, guard)), merged
            return
    options.append((guard, value))


def _of_one_shape(condition: Bool, yes: Value, no: Value) -> Value:
    """Merge two values, or return _APART. Objects that have an identity are never merged, but only chosen between."""
    if yes is no:
        return yes
    kind = family(yes)
    if kind is not family(no) or isinstance(yes, Box | Union) or isinstance(no, Box):
        return _APART
    if kind is bool:
        return choose(condition, yes, no)
    if is_number(yes):
        one, other = as_number(yes), as_number(no)
        value = choose_number(condition, one.value, other.value)
        return make_number(value, one.kinds | other.kinds, one.span.either(other.span))
    if yes is HISTORY or no is HISTORY:
        return HISTORY
    if is_container(yes):
        first, second = collection_of(yes), collection_of(no)
        is_rigid = is_array(yes) or (kind is tuple and first.is_certain and second.is_certain)
        if first.default is second.default and not (is_rigid and len(first.items) != len(second.items)):
            return _merged_collections(condition, first, second)
    elif isinstance(yes, str | bytes | Enum | Named):
        return yes if yes == no else _APART
    elif is_by_value(kind) or Record in (type(yes), type(no)):
        ours, theirs = fields_of(yes), fields_of(no)
        if ours is not None and theirs is not None:
            fields = {
                name: merge(condition, ours.get(name, UNBOUND), theirs.get(name, UNBOUND))
                for name in ours | theirs
            }
            return make_record(kind, fields)
    return _APART


def merge_all(options: Guarded) -> Value:
    """Return the first value whose guard holds. The last one needs no guard."""
    runs = [list(run) for _, run in itertools.groupby(options, lambda option: id(option[1]))]
    value = forced(runs.pop()[0][1])
    for run in reversed(runs):
        value = merge(disjoin(guard for guard, _ in run), forced(run[0][1]), value)
    return value


def _merged_collections(condition: Bool, yes: Collection, no: Collection) -> Collection:
    first, second = yes.items, no.items
    if (yes.mutable, yes.order) == (no.mutable, no.order) and (
        changed := changed_places(yes, no)
    ) is not None:
        return yes.revalued(
            {place: merge(condition, first[place].value, second[place].value) for place in changed}
        )
    is_by_key = yes.kind in KEYED and not (yes.is_generic or no.is_generic)
    if is_by_key:
        require_one_type_each([*yes.places, *no.places])
    pairs = paired(yes, no) if is_by_key else itertools.zip_longest(first, second, fillvalue=ABSENT)
    items = [item for one, other in pairs for item in _merged_items(condition, one, other, is_by_key)]
    made = replace(yes.holding(items), mutable=choose(condition, yes.mutable, no.mutable))
    if is_by_key and yes.kind in DICTS:
        return in_order(made, _merged_order(condition, order_of(yes), order_of(no)))
    return made


def changed_places(one: Collection, other: Collection) -> list[int] | None:
    """Return the places at which the values may differ, or None if the collections differ in more than their values."""
    first, second = one.items, other.items
    changed = list(itertools.compress(itertools.count(), map(operator.is_not, first, second)))
    pairs = ((first[place], second[place]) for place in changed)
    are_alike = all(p.guard is q.guard and p.key is q.key and p.over == q.over for p, q in pairs)
    return changed if len(first) == len(second) and are_alike else None


def paired(one: Value, other: Value) -> list[tuple[Item, Item]]:
    """For each fixed key, place or field of either value, return the item that each has there."""
    ours, theirs = entries_of(one) or {}, entries_of(other) or {}
    return [(ours.get(key, ABSENT), theirs.get(key, ABSENT)) for key in ours | theirs]


def _merged_items(condition: Bool, yes: Item, no: Item, is_by_key: bool) -> list[Item]:
    def form(item: Item) -> object:
        is_placed = item.key is None or is_over_its_key(item)
        return ([element[::2] for element in item.over], family(item.key)) if is_placed else id(item)

    if ABSENT is not yes and ABSENT is not no and (is_by_key or form(yes) == form(no)):
        no = renamed(no, like=yes)
        guard = choose(condition, yes.guard, no.guard)
        return [Item(guard, merge(condition, yes.value, no.value), yes.key, yes.over)]
    ways = ((condition, yes), (negate(condition), no))
    return [item.under(way) for way, item in ways if item is not ABSENT]


def order_of(mapping: Collection) -> Guarded:
    return mapping.order or [(item.guard, item.key) for item in mapping.items]


def in_order(mapping: Collection, order: Guarded) -> Collection:
    """Return the dict with its keys in this order."""
    order = [place for place in order if place[0] is not False]
    items = [mapping.items[mapping.places[key]] for key in dict.fromkeys(key for _, key in order)]
    if len(order) > _MOST_PLACES_A_KEY * len(items):
        raise Unsupported("a dict whose order depends on too many conditions")
    return replace(mapping, items=items, order=order if len(order) > len(items) else None)


def _merged_order(condition: Bool, first: Guarded, second: Guarded) -> Guarded:
    """Any interleaving of the two orders is exact. This one lets them share a place wherever it can."""
    merged: Guarded = []
    keys, place = [key for _, key in second], 0
    for guard, key in first:
        other: Bool = False
        with suppress(ValueError):  # which is raised unless the key is still to come in the second order
            found = keys.index(key, place)
            merged += [(both(negate(condition), there), own) for there, own in second[place:found]]
            other, place = second[found][0], found + 1
        merged.append((choose(condition, guard, other), key))
    return merged + [(both(negate(condition), there), own) for there, own in second[place:]]


def require_one_type_each(keys: list[Value]) -> None:
    """Of equal keys, such as 1 and True, Python keeps whichever came first, and that depends on the path."""
    first: dict[Value, Value] = {}
    for key in keys:
        other = first.setdefault(key, key)
        if other is not key and _typed(other) != _typed(key):
            raise Unsupported(f"keys or members that are equal but of different types ({other!r}, {key!r})")


def _typed(key: Value) -> object:
    if isinstance(key, frozenset):
        return frozenset(map(_typed, key))
    return type(key), key, *map(_typed, key if isinstance(key, tuple) else ())


def few_values(number: Linear) -> list[Rational] | None:
    """Return all that the number can be, if it depends on conditions but on no varying number."""
    guards = indicators(number)
    if guards is None or len(guards) > 64:
        return None
    values = {number.constant}
    for coefficient in number.parts.values():
        values |= {value + coefficient for value in values}
        if len(values) > 256:
            return None
    return sorted(values)


def points_of(number: Linear) -> Guarded:
    """Return each of the `few_values` of the number, with the condition that it has that value."""
    return [(equal_numbers(number, Linear(point)), point) for point in few_values(number) or []]


def cases_of(value: Value) -> Guarded:
    """Return each plain number that a number of few values and one class can be. Anything else has no cases."""
    if isinstance(value, Proposition):
        return [(value, True), (negate(value), False)]
    if not isinstance(value, Number) or len(value.kinds) > 1:
        return []
    (kind,), points = value.kinds, few_values(value.value) or []
    if len(points) > _MOST_CASES or any(kind(point) != point for point in points):
        return []
    return [(guard, kind(point)) for guard, point in points_of(value.value)]


def alternatives(value: Value) -> Guarded:
    """Return each concrete value that this one can be, for use as a member of a set or a key."""
    if cases := cases_of(value):
        return cases
    match value:
        case Union(options):
            return [
                (both(outer, inner), case)
                for outer, option in options
                for inner, case in alternatives(option)
            ]
        case Collection(kind, items, False) if kind in (tuple, frozenset):
            return [(guard, settled(Collection(kind, chosen))) for guard, chosen in _choices_of(items)]
        case Record(kind, fields) if is_by_value(kind):
            return [
                (guard, make_record(kind, {item.key: item.value for item in chosen}))
                for guard, chosen in _choices_of([Item(True, field, name) for name, field in fields.items()])
            ]
    if is_symbolic(value) or type(value).__hash__ is None:
        raise unusable(value, "a key or a member of a set that varies or has no hash, namely")
    return [(True, value)]


def _choices_of(items: list[Item]) -> Guarded:
    """Return each list of concrete items that these can be."""
    choices: Guarded = [(True, [])]
    for item in items:
        ways: Guarded = [(negate(item.guard), [])]
        ways += [
            (both(item.guard, guard), [Item(True, case, item.key)])
            for guard, case in alternatives(item.value)
        ]
        choices = [
            (guard, chosen + more)
            for before, chosen in choices
            for way, more in ways
            if (guard := both(before, way)) is not False
        ]
        if len(choices) > _MOST_ALTERNATIVES:
            raise Unsupported(
                f"a key or a member of a set with more than {_MOST_ALTERNATIVES} possible values"
            )
    return choices
