"""Joining the values of two branches into one, and taking such a value apart into its cases."""

import itertools
from collections import Counter
from collections.abc import Callable
from enum import Enum
from fractions import Fraction
from functools import partial
from operator import is_, is_not, itemgetter
from typing import Any

from proofs.logic.expressions import (
    Bool,
    Proposition,
    Symbolic,
    both,
    choose,
    choose_number,
    conjoin,
    disjoin,
    negate,
)
from proofs.logic.generic import first_that_holds
from proofs.source_code import Unsupported
from proofs.translation.values import (
    ABSENT,
    Array,
    Dict,
    Entries,
    Guarded,
    NumpyScalar,
    Record,
    Sequence,
    Set,
    Union,
    Value,
    are_certain,
    as_bool,
    as_number,
    describe,
    entries_of,
    family,
    fields_of,
    items_of,
    make_dict,
    make_number,
    make_record,
    make_sequence,
    make_set,
    members_of,
    mutability,
    options_of,
    paired,
    places_of,
    require_one_type_each,
    storable,
    under,
    unguarded,
    unwrapped,
)

MAX_ALTERNATIVES = 4096


def merge(condition: Bool, yes: Value, no: Value) -> Value:
    """The value of `yes if condition else no`."""
    if isinstance(condition, bool) or yes is no:
        return no if condition is False else yes
    if isinstance(yes, Union) or isinstance(no, Union) or not _mergeable(yes, no):
        return _union([*_options(condition, yes), *_options(negate(condition), no)])
    kind = family(yes)
    if kind is NumpyScalar:
        return NumpyScalar(merge(condition, unwrapped(yes), unwrapped(no)))
    if kind is bool:
        return choose(condition, as_bool(yes), as_bool(no))
    if kind is Fraction:
        one, other = as_number(yes), as_number(no)
        return make_number(
            choose_number(condition, one.value, other.value), one.kind if one.kind is other.kind else None
        )
    if kind is frozenset:
        first, second = members_of(yes), members_of(no)
        require_one_type_each(first, second)
        members = {e: choose(condition, g, h) for e, g, h in paired(first, second, False)}
        return make_set(members, choose(condition, mutability(yes), mutability(no)))
    if kind is dict:
        return _merged_dicts(condition, yes, no)
    if kind in (list, tuple, None) or isinstance(yes, Array):
        items = itertools.zip_longest(items_of(yes), items_of(no), fillvalue=ABSENT)
        parts = [_merged_part(condition, *pair) for pair in items]
        return (Array if isinstance(yes, Array) else make_sequence)(parts, kind)
    if (fields := fields_of(yes)) is not None:
        others = fields_of(no) or {}
        merged = {name: merge(condition, field, others[name]) for name, field in fields.items()}
        # A new object would not be equal to either of two that are compared by identity.
        return Record(kind, merged) if kind.__eq__ is object.__eq__ else make_record(kind, merged)
    return yes


def _mergeable(one: Value, other: Value) -> bool:
    kind = family(one)
    if kind is not family(other):
        return False
    if isinstance(one, Array) and isinstance(other, Array):
        return len(one.items) == len(other.items) and all(
            map(_mergeable, unguarded(one.items), unguarded(other.items))
        )
    if kind is NumpyScalar:
        return _mergeable(unwrapped(one), unwrapped(other))
    if kind is tuple:
        first, second = items_of(one), items_of(other)
        return len(first) == len(second) or not are_certain(first + second)
    if kind in (bool, Fraction, frozenset, dict, list, None):
        return True
    if fields_of(one) is not None and fields_of(other) is not None:
        return True
    return one is other or (isinstance(one, str | bytes | Enum) and one == other)


def _merged_dicts(condition: Proposition, if_so: Value, if_not: Value) -> Value:
    first, second = entries_of(if_so), entries_of(if_not)
    if (
        isinstance(if_so, Dict)
        and isinstance(if_not, Dict)
        and if_so.places is if_not.places is None
        and _differ_only_in_values(first, second)
    ):
        # A loop that changes one entry a turn comes here once for each, so the others are only copied.
        changed = itertools.compress(first, map(is_not, first.values(), second.values()))
        return Dict(
            first | {key: (first[key][0], merge(condition, first[key][1], second[key][1])) for key in changed}
        )
    require_one_type_each(first, second)
    entries = {key: _merged_part(condition, one, other) for key, one, other in paired(first, second, ABSENT)}
    return make_dict(entries, _merged_places(condition, places_of(if_so), places_of(if_not)))


def _differ_only_in_values(first: Entries, second: Entries) -> bool:
    guards = (map(itemgetter(0), each.values()) for each in (first, second))
    return len(first) == len(second) and all(map(is_, first, second)) and all(map(is_, *guards))


def _merged_places(condition: Proposition, first: Guarded, second: Guarded) -> Guarded:
    """Any interleaving of the two orders is exact. This one lets them share a place wherever they agree."""
    merged: Guarded = []
    pending, to_come = second[::-1], Counter(unguarded(second))
    for guard, key in first:
        other: Bool = False
        if to_come[key]:
            while pending[-1][1] != key:
                skipped, earlier = pending.pop()
                to_come[earlier] -= 1
                merged.append((both(negate(condition), skipped), earlier))
            other = pending.pop()[0]
            to_come[key] -= 1
        merged.append((choose(condition, guard, other), key))
    return merged + under(negate(condition), reversed(pending))


def _merged_part(
    condition: Proposition, first: tuple[Bool, Value], second: tuple[Bool, Value]
) -> tuple[Bool, Value]:
    """One entry of a dict, or one item of a sequence, with the guard under which it is there."""
    (one, yes), (other, no) = first, second
    return choose(condition, one, other), no if one is False else yes if other is False else merge(
        condition, yes, no
    )


def _options(guard: Bool, value: Value) -> Guarded:
    return under(guard, options_of(storable(value)))


def _union(options: Guarded) -> Value:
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


merge_all: Callable[[Guarded], Value] = partial(first_that_holds, merge)


def alternatives(value: Value) -> Guarded:
    """Each concrete value that this one can be, for use as a member of a set or a key."""
    match value:
        case _ if isinstance(value, Proposition):
            return [(value, True), (negate(value), False)]
        case Union():
            return [each for guard, option in value.options for each in under(guard, alternatives(option))]
        case Set() if value.mutable is False:
            choices = [alternatives(guard) for guard in value.members.values()]
            return _combined(choices, lambda flags: frozenset(itertools.compress(value.members, flags)))
        case Record() if _hashed_by_value(value.kind):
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
    try:
        hash(value)
    except TypeError:
        raise Unsupported(
            f"a {type(value).__name__}, which has no hash, as a key or a member of a set"
        ) from None
    return [(True, value)]


def _hashed_by_value(kind: Any) -> bool:
    return kind.__hash__ not in (None, object.__hash__)


def _combined(choices: list[Guarded], build: Callable[[list[Any]], Value]) -> Guarded:
    combinations = list(itertools.islice(itertools.product(*choices), MAX_ALTERNATIVES + 1))
    if len(combinations) > MAX_ALTERNATIVES:
        raise Unsupported(f"a key or a member of a set with more than {MAX_ALTERNATIVES} possible values")
    guarded = ((conjoin(guard for guard, _ in chosen), chosen) for chosen in combinations)
    return [(guard, build(unguarded(chosen))) for guard, chosen in guarded if guard is not False]
