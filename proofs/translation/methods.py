"""Making lists, tuples, sets and dicts, their methods, and reading and storing their items."""

import operator
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

from proofs.logic.expressions import Bool, negate, same
from proofs.source_code import Unsupported
from proofs.translation import generic
from proofs.translation.calls import ALWAYS, MODELS, call, natively
from proofs.translation.containers import (
    contains,
    equal,
    filtered,
    fixed_values,
    items_of,
    lookup,
    some,
    updated,
)
from proofs.translation.heap import change, fresh
from proofs.translation.library import MISSING, note_covering
from proofs.translation.loops import Care, Stream, collect, iterate, listed, may_repeat_a_key
from proofs.translation.merging import merge
from proofs.translation.paths import RUN, branch, fail, is_implied
from proofs.translation.values import (
    DICTS,
    HISTORY,
    Collection,
    Item,
    Value,
    certain,
    collection_of,
    family,
    is_container,
    is_symbolic,
    tuple_of,
    unboxed,
    unusable,
)

_ALL = slice(None)


def _whole(container: Value) -> Collection:
    """All that it holds, which a generic loop that changes it may not read."""
    generic.require_own(own := collection_of(container))
    return own


def _members(values: Value) -> Value:
    """A set to look things up in. One of Python's own is quicker to ask than a Collection."""
    return values if family(values) is frozenset and not is_symbolic(values) else as_set(values)


def as_set(values: Value) -> Collection:
    if family(values) is frozenset:
        return _whole(values)
    return updated(
        Collection(frozenset, []),
        [Item(i.guard, None, i.value, i.over) for i in collect(values, Care.MEMBERS)],
    )


def entries(source: Value) -> list[Item]:
    """Those of a dict, or of a collection of pairs."""
    if family(source) in DICTS:
        return items_of(source)
    if hasattr(source, "keys"):
        raise unusable(source, "using in place of a plain dict")
    pairs = [(item, *fixed_values(item.value)) for item in collect(source, Care.COUNTS)]
    return [item._replace(key=key, value=value) for item, key, value in pairs]


def dict_of(items: list[Item], start: Collection | None = None) -> Collection:
    made = updated(start or Collection(dict, []), items)
    if start is None and made.is_generic and not all(map(generic.is_over_its_key, items)):
        note_covering(*([each.holding(1) for each in group] for group in (made.items, items)))
    if not made.is_generic and may_repeat_a_key(items):  # of two values for one key, the last stays
        RUN.get().reads_order = True
        if RUN.get().refuses_order:
            raise Unsupported("a dict that is given one key twice")
    return made


def _dict(source: Value = (), /, **named: Value) -> Value:
    return fresh(dict_of(entries(source) + [Item(True, value, name) for name, value in named.items()]))


def item_of(container: Value, key: Value) -> Value:
    kind = family(container)
    if kind is frozenset or not (is_container(container) or issubclass(kind, tuple)):
        raise unusable(container, "indexing")
    if isinstance(key, slice):
        items = items_of(container) if key == _ALL else certain(fixed_values(container)[key])
        return fresh(Collection(list if kind is list else tuple, items))
    present, value = lookup(container, key)
    if kind is Counter:
        return merge(present, value, 0)
    if (
        kind is defaultdict
        and present is not True
        and (factory := collection_of(container).default) is not None
    ):
        branch(negate(present), lambda: store(container, key, call(factory)))
        return lookup(container, key)[1]
    fail(negate(present), KeyError() if kind in DICTS else IndexError())
    return value


def store(container: Value, key: Value, value: Value) -> None:
    own = collection_of(container)
    if own.kind is not list or not isinstance(key, slice):
        present = lookup(own, key)[0]
        fail(own.kind not in DICTS and negate(present), IndexError())
        places = [guard for guard, other in own.order or () if other is key]  # a loop may be at one of them
        is_there = any(map(is_implied, [present, *places]))
        change(container, updated(own, [Item(True, value, key)], is_there))
    elif key == _ALL:
        change(container, own.holding(collect(value)))
    else:
        _rearranged(list.__setitem__, container, key, fixed_values(Collection(tuple, collect(value))))


def _rearranged(method: Callable[..., Value], container: Value, /, *given: Value) -> Value:
    """Python's own method moves the items of a list. The first thing that it is given is a position."""
    if any(map(is_symbolic, given[:1])):
        raise Unsupported("moving the items of a list at a position that varies (use a comprehension)")
    result = natively(method, cells := fixed_values(container), *given)
    change(container, Collection(list, certain(cells)))
    return result


def _discard(container: Value, key: Value, /) -> None:
    generic.require_own(own := collection_of(container), key)
    change(container, filtered(own, lambda other: negate(equal(other, key))))


def remove(container: Value, key: Value, default: Value = MISSING, /) -> Value:
    """Take a key out of a dict or a set, and return its value."""
    if family(container) is list:
        return _rearranged(list.__delitem__, container, key)
    present, value = lookup(container, key)
    fail(default is MISSING and negate(present), KeyError())
    _discard(container, key)
    return value if default is MISSING else merge(present, value, default)


def delete(container: Value, key: Value, /) -> None:
    """A Counter does not mind a key that it lacks."""
    remove(container, key, None if family(container) is Counter else MISSING)


def _append(container: Value, value: Value, /) -> None:
    if unboxed(container) is not HISTORY:
        if (own := collection_of(container)).only_at and own.is_generic:
            raise Unsupported("adding to a list while a loop stores in it (build a new one)")
        change(container, own.holding([*own.items, Item(True, value)]))


def _one_by_one(add: Callable[[Value, Value], None], at_once: Callable[..., Value]) -> Callable[..., None]:
    """An iterator may read the container that it fills, so its items are added as they come."""

    def add_all(container: Value, /, *sources: Value) -> None:
        for values in sources:
            if isinstance(unboxed(values), Stream):
                iterate(values, partial(add, container))
            elif unboxed(container) is not HISTORY:
                change(container, at_once(_whole(container), values))

    return add_all


def _union(one: Collection, other: Value) -> Collection:
    return updated(one, items_of(as_set(other), counted=False))


def _those_with(is_member: bool, one: Collection, other: Value) -> Collection:
    """The members of one set that are in the other, or those that are not."""
    others, own = _members(other), one.holding(items_of(one, counted=False))
    return filtered(own, lambda member: same(is_member, contains(others, member)))


_difference = partial(_those_with, False)
SET_OPERATIONS: dict[str, Callable[[Collection, Value], Collection]] = {
    "union": _union,
    "difference": _difference,
    "intersection": partial(_those_with, True),
    "symmetric_difference": lambda one, other: _union(
        _difference(one, other := as_set(other)), _difference(other, one)
    ),
}


def is_subset(small: Value, large: Value, /) -> Bool:
    large = _members(large)
    return negate(some(as_set(small), lambda member: negate(contains(large, member))))


def _are_disjoint(own: Value, other: Value, /) -> Bool:
    if is_symbolic(own) and family(other) is frozenset and not is_symbolic(other):
        own, other = other, own
    return negate(some(own, partial(contains, _members(other))))


class SetView(Stream):
    """The keys or the items of a dict, which have a set's operators. Its values do not."""


def _view(kind: type[Stream], part: Callable[[Item], Value], mapping: Value, /) -> Stream:
    return kind(lambda consume, care: iterate(mapping, consume, care, part=part))


def _get(mapping: Value, key: Value, default: Value = None, /) -> Value:
    present, value = lookup(mapping, key)
    return merge(present, value, default)


def _set_default(mapping: Value, key: Value, default: Value = None, /) -> Value:
    if key not in mapping:
        mapping[key] = default
    return mapping[key]


def _index(values: Value, wanted: Value, /) -> Value:
    for place, value in enumerate(values):
        if value == wanted:
            return place
    raise ValueError("the value is not there")


def _add(container: Value, member: Value, /) -> None:
    change(container, updated(collection_of(container), [Item(True, None, member)]))


def _in_place(operation: Callable[[Collection, Value], Collection], own: Value, /, *others: Value) -> None:
    change(own, reduce(operation, others, as_set(own)))


extend = _one_by_one(_append, lambda own, values: own.holding(own.items + collect(values)))
_CHANGES: dict[Value, Callable[..., Value]] = {
    list.append: _append,
    list.extend: extend,
    **{method: partial(_rearranged, method) for method in (list.pop, list.insert, list.reverse)},
    set.add: _add,
    set.discard: _discard,
    set.remove: remove,
    set.update: _one_by_one(_add, _union),
    dict.pop: remove,
    dict.setdefault: partial(call, _set_default),
    dict.update: _one_by_one(
        lambda own, pair: store(own, *fixed_values(pair)), lambda own, source: dict_of(entries(source), own)
    ),
    **{kind.clear: lambda own, /: change(own, _whole(own).holding([])) for kind in (list, set, dict)},
    **{
        getattr(set, f"{name}_update"): partial(_in_place, f)
        for name, f in SET_OPERATIONS.items()
        if name != "union"
    },
}


_OF_SETS: dict[str, Callable[..., Value]] = {
    "isdisjoint": _are_disjoint,
    "issubset": is_subset,
    "issuperset": lambda own, other, /: is_subset(other, own),
    **{
        name: lambda own, /, *others, operation=operation: fresh(reduce(operation, others, as_set(own)))
        for name, operation in SET_OPERATIONS.items()
    },
}
MODELS |= {
    **_CHANGES,
    **{getattr(kind, name): model for kind in (set, frozenset) for name, model in _OF_SETS.items()},
    **{kind.copy: lambda own, /: fresh(_whole(own)) for kind in (list, set, frozenset, *DICTS)},
    **{kind.index: partial(call, _index) for kind in (list, tuple)},
    **{
        kind.count: partial(call, lambda values, wanted, /: sum(1 for v in values if v == wanted))
        for kind in (list, tuple)
    },
    **{kind: partial(listed, kind) for kind in (list, tuple)},
    set: lambda values, /: fresh(replace(as_set(values), mutable=True)),
    frozenset: lambda values, /: fresh(replace(as_set(values), mutable=False)),
    dict: _dict,
    defaultdict: lambda factory, source=(), /: fresh(
        dict_of(entries(source), Collection(defaultdict, [], default=factory))
    ),
    dict.fromkeys: lambda keys, value=None, /: fresh(
        dict_of([Item(i.guard, value, i.value, i.over) for i in collect(keys, Care.COUNTS)])
    ),
    dict.get: _get,
    dict.keys: partial(_view, SetView, operator.attrgetter("key")),
    dict.values: partial(_view, Stream, operator.attrgetter("value")),
    dict.items: partial(_view, SetView, lambda item: tuple_of(item.key, item.value)),
}
ALWAYS |= {*_CHANGES}
