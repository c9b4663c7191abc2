"""Joining the values of two branches into one, and taking such a value apart into its cases."""

import itertools
import operator
from collections.abc import Callable
from dataclasses import replace
from enum import Enum

from proofs.logic.expressions import (
    Bool,
    Linear,
    Proposition,
    both,
    choose,
    choose_number,
    conjoin,
    disjoin,
    equal_numbers,
    negate,
)
from proofs.source_code import Unsupported
from proofs.translation.generic import is_over_its_key, renamed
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
    family,
    few_values,
    fields_of,
    forced,
    is_array,
    is_by_value,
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


def merge(condition: Bool, yes: Value, no: Value) -> Value:
    """The value of `yes if condition else no`."""
    if isinstance(condition, bool) or yes is no:
        return no if condition is False else yes
    if not _mergeable(yes, no):
        return _union(
            [
                (both(way, guard), option)
                for way, value in ((condition, yes), (negate(condition), no))
                for guard, option in getattr(value, "options", [(True, value)])
                if is_symbolic(value) or guard is True
            ]
        )
    if yes is HISTORY or no is HISTORY:
        return HISTORY
    if family(yes) is bool:
        return choose(condition, yes, no)
    if is_number(yes):
        one, other = as_number(yes), as_number(no)
        value = choose_number(condition, one.value, other.value)
        return make_number(value, one.kinds | other.kinds, one.span.either(other.span))
    if is_container(yes):
        return _merged_collections(condition, collection_of(yes), collection_of(no))
    if (first := fields_of(yes)) is not None and (second := fields_of(no)) is not None:
        return make_record(
            family(yes),
            {n: merge(condition, first.get(n, UNBOUND), second.get(n, UNBOUND)) for n in first | second},
        )
    return yes


def merge_all(options: Guarded) -> Value:
    """The first value whose guard holds. The last one needs no guard."""
    runs = [list(run) for _, run in itertools.groupby(options, lambda option: id(option[1]))]
    value = forced(runs.pop()[0][1])
    for run in reversed(runs):
        value = merge(disjoin(guard for guard, _ in run), forced(run[0][1]), value)
    return value


def _mergeable(one: Value, other: Value) -> bool:
    """Objects that have an identity are never merged, but only chosen between."""
    kind = family(one)
    if one is other or kind is not family(other) or isinstance(one, Box | Union) or isinstance(other, Box):
        return one is other
    if is_container(one) and is_container(other):
        first, second = collection_of(one), collection_of(other)
        is_rigid = is_array(one) or (kind is tuple and first.is_certain and second.is_certain)
        return first.default is second.default and not (is_rigid and len(first.items) != len(second.items))
    if isinstance(one, str | bytes | Enum | Named):
        return bool(one == other)
    has_fields = is_by_value(kind) or Record in (type(one), type(other))
    return kind is list or has_fields or is_number(one)


def _union(options: Guarded) -> Value:
    kept: Guarded = []
    for guard, option in (each for each in options if each[0] is not False):
        index = next((i for i, (_, other) in enumerate(kept) if _mergeable(option, other)), None)
        if index is None:
            kept.append((guard, option))
        else:
            kept[index] = disjoin((kept[index][0], guard)), merge(guard, option, kept[index][1])
    return kept[0][1] if len(kept) == 1 else Union(kept)


def _merged_collections(condition: Proposition, yes: Collection, no: Collection) -> Collection:
    first, second = yes.items, no.items
    changed = list(itertools.compress(itertools.count(), map(operator.is_not, first, second)))
    if (len(first), yes.mutable, yes.order) == (len(second), no.mutable, no.order) and all(
        is_same_place(first[place], second[place]) for place in changed
    ):
        return yes.revalued({p: merge(condition, first[p].value, second[p].value) for p in changed})
    is_by_key = yes.kind in KEYED and not (yes.is_generic or no.is_generic)
    if is_by_key:
        require_one_type_each([*yes.places, *no.places])
    pairs = paired(yes, no) if is_by_key else itertools.zip_longest(first, second, fillvalue=ABSENT)
    items = [item for one, other in pairs for item in _merged_items(condition, one, other, is_by_key)]
    made = replace(yes.holding(items), mutable=choose(condition, yes.mutable, no.mutable))
    if is_by_key and yes.kind in DICTS:
        return in_order(made, _merged_order(condition, order_of(yes), order_of(no)))
    return made


def is_same_place(one: Item, other: Item) -> bool:
    return one.guard is other.guard and one.key is other.key and one.over == other.over


def paired(one: Collection, other: Collection) -> list[list[Item]]:
    """For each fixed key of either, the item that each has for it."""
    return [
        [each.items[each.places[key]] if key in each.places else ABSENT for each in (one, other)]
        for key in one.places | other.places
    ]


def _merged_items(condition: Proposition, yes: Item, no: Item, is_by_key: bool) -> list[Item]:
    def form(item: Item) -> object:
        is_placed = item.key is None or is_over_its_key(item)
        return ([each[::2] for each in item.over], family(item.key)) if is_placed else id(item)

    if ABSENT is not yes and ABSENT is not no and (is_by_key or form(yes) == form(no)):
        no = renamed(no, like=yes)
        guard = choose(condition, yes.guard, no.guard)
        return [Item(guard, merge(condition, yes.value, no.value), yes.key, yes.over)]
    ways = ((condition, yes), (negate(condition), no))
    return [item._replace(guard=both(way, item.guard)) for way, item in ways if item is not ABSENT]


def order_of(mapping: Collection) -> Guarded:
    return mapping.order or [(item.guard, item.key) for item in mapping.items]


def in_order(mapping: Collection, order: Guarded) -> Collection:
    """The dict, with its keys in this order."""
    order = [place for place in order if place[0] is not False]
    items = [mapping.items[mapping.places[key]] for key in dict.fromkeys(key for _, key in order)]
    if len(order) > _MOST_PLACES_A_KEY * len(items):
        raise Unsupported("a dict whose order depends on too many conditions")
    return replace(mapping, items=items, order=order if len(order) > len(items) else None)


def _merged_order(condition: Proposition, first: Guarded, second: Guarded) -> Guarded:
    """Any interleaving of the two orders is exact. This one lets them share a place wherever it can."""
    merged: Guarded = []
    keys, place = [key for _, key in second], 0
    for guard, key in first:
        other: Bool = False
        if key in keys[place : place + 1] or key in keys[place:]:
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


def cases_of(value: Value) -> Guarded:
    """Each plain number that a number of few values and one class can be. Anything else has no cases."""
    if isinstance(value, Proposition):
        return [(value, True), (negate(value), False)]
    if not isinstance(value, Number) or len(value.kinds) > 1:
        return []
    (kind,), points = value.kinds, few_values(value.value) or []
    if len(points) > _MOST_CASES or any(kind(each) != each for each in points):
        return []
    return [(equal_numbers(value.value, Linear(each)), kind(each)) for each in points]


def alternatives(value: Value) -> Guarded:
    """Each concrete value that this one can be, for use as a member of a set or a key."""
    match value:
        case _ if cases := cases_of(value):
            return cases
        case Union():
            return [
                (both(outer, inner), each)
                for outer, option in value.options
                for inner, each in alternatives(option)
            ]
        case Collection(mutable=False) if value.kind in (tuple, frozenset):
            choices: list[Guarded] = [
                [(negate(item.guard), [])]
                + [
                    (both(item.guard, guard), [Item(True, each, item.key)])
                    for guard, each in alternatives(item.value)
                ]
                for item in value.items
            ]
            return _combined(choices, lambda parts: settled(value.holding([*itertools.chain(*parts)])))
        case Record() if is_by_value(value.kind):
            return _combined(
                list(map(alternatives, value.fields.values())),
                lambda fields: make_record(value.kind, dict(zip(value.fields, fields, strict=True))),
            )
    if is_symbolic(value) or type(value).__hash__ is None:
        raise unusable(value, "a key or a member of a set that varies or has no hash, namely")
    return [(True, value)]


def _combined(choices: list[Guarded], build: Callable[[list[Value]], Value]) -> Guarded:
    possible = ([option for option in choice if option[0] is not False] for choice in choices)
    combinations = list(itertools.islice(itertools.product(*possible), _MOST_ALTERNATIVES + 1))
    if len(combinations) > _MOST_ALTERNATIVES:
        raise Unsupported(f"a key or a member of a set with more than {_MOST_ALTERNATIVES} possible values")
    guarded = ((conjoin(guard for guard, _ in chosen), chosen) for chosen in combinations)
    return [(guard, build([part for _, part in chosen])) for guard, chosen in guarded if guard is not False]
