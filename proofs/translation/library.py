"""The built-in functions, and the methods of sets, dicts and lists, on symbolic values.

A model takes the keywords that Python's own function takes and no others, so the rest stand before a `/`.
"""

import ast
import copy
import dataclasses
import inspect
import itertools
import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from operator import itemgetter
from typing import Any

from proofs.logic import expressions as logic
from proofs.logic.expressions import Bool, both, conjoin, disjoin, implies, negate
from proofs.source_code import Unsupported, is_generated
from proofs.translation.merging import merge
from proofs.translation.operations import (
    Fail,
    binary,
    collected,
    combine_sets,
    compare,
    contains,
    from_table,
    lookup,
    pairs_in,
    subset,
    truth,
    updated,
)
from proofs.translation.values import (
    Array,
    Function,
    NumpyScalar,
    Pairs,
    Raises,
    Record,
    Value,
    as_number,
    certain,
    describe,
    entries_of,
    family,
    fields_of,
    fixed_items,
    for_some,
    is_named_tuple,
    is_symbolic,
    items_of,
    make_dict,
    make_number,
    make_record,
    make_sequence,
    make_tuple,
    members_of,
    mutability,
    natively,
    places_of,
    unguarded,
    unwrapped,
)

_MISSING: Value = object()
_MAX_COMBINATIONS = 200_000


def _sum(fail: Fail, values: Value, /, start: Value = 0) -> Value:
    if family(start) is bool:
        raise Unsupported("sum() from True or False")
    first, addends = as_number(start), [(guard, as_number(item)) for guard, item in items_of(values)]
    sure = {first.kind, *(addend.kind for guard, addend in addends if guard is True)}
    only_ints = sure | {addend.kind for _, addend in addends} == {int}
    value = logic.total([first.value, *(logic.gate(guard, addend.value) for guard, addend in addends)])
    return make_number(value, Fraction if Fraction in sure else int if only_ints else None)


def _len(fail: Fail, values: Value, /) -> Value:
    if family(values) is None:
        raise Unsupported("len() of an iterator or a dict view")
    return make_number(logic.total(logic.gate(guard) for guard, _ in items_of(values)), int)


def _extreme(beats: ast.cmpop) -> Callable[..., Value]:
    def extreme(fail: Fail, /, *values: Value, default: Value = _MISSING) -> Value:
        if len(values) > 1 and default is not _MISSING:
            raise Raises("TypeError: min() or max() takes a default only with one iterable")
        best = _MISSING
        seen: Bool = False
        items = items_of(values[0]) if len(values) == 1 else certain(values)
        if names := all(type(item) is str for _, item in items):
            items = sorted(items, key=itemgetter(1), reverse=isinstance(beats, ast.Gt))
        for guard, item in items:
            if not names and family(item) is not Fraction:
                raise Unsupported("min() or max() of anything but names, or ints and Fractions")
            if best is _MISSING:
                best = item
            else:
                best = merge(both(guard, implies(seen, not names and compare(beats, item, best))), item, best)
            seen = disjoin((seen, guard))
        if default is not _MISSING:
            return merge(seen, best, default)
        if best is _MISSING:
            raise Raises("ValueError: min() or max() of nothing")
        fail(negate(seen), "ValueError: min() or max() of nothing")
        return best

    return extreme


def _abs(fail: Fail, value: Value, /) -> Value:
    number = as_number(value)
    return make_number(
        logic.choose_number(logic.below(number.value), -number.value, number.value), number.kind
    )


def _floor(fail: Fail, value: Value, /) -> Value:
    return make_number(logic.floor(as_number(value).value), int)


def _ceil(fail: Fail, value: Value, /) -> Value:
    return make_number(-logic.floor(-as_number(value).value), int)


def _int(fail: Fail, value: Value, /) -> Value:
    number = as_number(unwrapped(value)).value
    return (
        make_number(number, int)
        if number.integer
        else merge(logic.below(number), _ceil(fail, value), _floor(fail, value))
    )


def _fraction(fail: Fail, value: Value, /, denominator: Value = 1) -> Value:
    return binary(ast.Div(), make_number(as_number(value).value, Fraction), denominator, fail)


def _set_of(values: Value) -> Value:
    return collected(items_of(values))


def pairs_of(source: Value) -> Pairs:
    if family(source) is dict:
        return pairs_in(source)
    if hasattr(source, "keys"):
        raise Unsupported(f"a {describe(source)} (use a plain dict)")
    return [(guard, (key, item)) for guard, pair in items_of(source) for key, item in [unpacked(pair, 2)]]


def unpacked(value: Value, size: int) -> list[Value]:
    items = fixed_items(value)
    if len(items) != size:
        raise Raises("ValueError: the wrong number of values to unpack")
    return items


def _sorted(fail: Fail, values: Value, /, *, key: Value = None, reverse: Value = False) -> Value:
    items = items_of(values)
    if any(map(is_symbolic, (key, reverse, *unguarded(items)))):
        raise Unsupported("sorting by values that vary")
    kinds = {type(item) for _, item in items}
    if key is not None or not (kinds <= {str} or kinds <= {int, Fraction}):
        raise Unsupported("sorting anything but names, or numbers")
    return make_sequence(sorted(items, key=itemgetter(1), reverse=bool(reverse)), list)


def _combinations(fail: Fail, values: Value, size: Value, /) -> Value:
    items = items_of(values)
    if not isinstance(size, int) or math.comb(len(items), size) > _MAX_COMBINATIONS:
        raise Unsupported("combinations of a varying size, or too many of them")
    chosen = itertools.combinations(items, size)
    return make_sequence(
        [(conjoin(g for g, _ in each), make_tuple(*unguarded(each))) for each in chosen], None
    )


def _zip(fail: Fail, /, *sources: Value, strict: bool = False) -> Value:
    columns = [fixed_items(source) for source in sources]
    if strict and len(set(map(len, columns))) > 1:
        raise Raises("ValueError: zip() of different lengths")
    return make_sequence(certain(make_tuple(*row) for row in zip(*columns, strict=False)), None)


def _enumerate(fail: Fail, values: Value, /, start: Value = 0) -> Value:
    if not isinstance(start, int):
        raise Unsupported("enumerate() from a number that varies")
    return _zip(fail, range(start, start + len(items_of(values))), values)


def _reversed(fail: Fail, values: Value, /) -> Value:
    if family(values) is frozenset:
        raise Raises("TypeError: a set is not reversible")
    if family(values) is None:
        raise Unsupported("reversed() of an iterator or a dict view (wrap it in list())")
    return make_sequence(items_of(values)[::-1], None)


def _isinstance(fail: Fail, value: Value, kinds: type, /) -> Bool:
    if not is_symbolic(value):
        return isinstance(value, kinds)
    if family(value) is frozenset:
        return logic.choose(mutability(value), issubclass(set, kinds), issubclass(frozenset, kinds))
    exact = getattr(value, "kind", family(value))
    possible = (int, Fraction) if exact is None else (exact,)
    if (
        family(value) in (None, Function, NumpyScalar)
        or len({issubclass(kind, kinds) for kind in possible}) > 1
    ):
        raise Unsupported("isinstance() on a value whose type varies")
    return issubclass(possible[0], kinds)


def _copy(fail: Fail, value: Value, /) -> Value:
    """Nothing here is changed in place, so a value serves as its own copy."""
    if isinstance(value, Record) and any(hasattr(value.kind, name) for name in ("__copy__", "__deepcopy__")):
        raise Unsupported(f"copying a {describe(value)}, which copies itself in its own way")
    return value


def _replacing(of_tuples: bool) -> Callable[..., Value]:
    def replace(fail: Fail, record: Value, /, **changes: Value) -> Value:
        fields = fields_of(record)
        if fields is None or is_named_tuple(family(record)) != of_tuples:
            raise Unsupported(f"replacing fields of a {describe(record)} in this way")
        return construct(family(record), [], fields | changes)

    return replace


def construct(kind: Any, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    """A named tuple, or a dataclass that runs no code of its own when it is built."""
    if is_named_tuple(kind):
        names, plain = kind._fields, "_fields" in vars(kind)
    elif dataclasses.is_dataclass(kind):
        names = tuple(field.name for field in dataclasses.fields(kind))
        generated = is_generated(vars(kind).get("__init__"))
        plain = generated and not hasattr(kind, "__post_init__") and _stores_fields_as_given(kind)
    else:
        plain = False
    if not plain:
        raise Unsupported(f"calling {kind.__name__}() on values that vary")
    bound = natively(inspect.signature(kind).bind, *arguments, **keywords)
    fields = () if is_named_tuple(kind) else dataclasses.fields(kind)
    if any(field.default is dataclasses.MISSING and field.name not in bound.arguments for field in fields):
        raise Unsupported(f"a default_factory of {kind.__name__}")
    bound.apply_defaults()
    if tuple(bound.arguments) != tuple(names):
        raise Unsupported(f"calling {kind.__name__}(), whose arguments are not its fields")
    return make_record(kind, dict(bound.arguments))


def _stores_fields_as_given(kind: Any) -> bool:
    """No `__new__`, `__setattr__` or descriptor comes between the constructor and the fields."""
    members = (inspect.getattr_static(kind, field.name, None) for field in dataclasses.fields(kind))
    return (
        kind.__new__ is object.__new__
        and (kind.__setattr__ is object.__setattr__ or kind.__dataclass_params__.frozen)
        and all(inspect.ismemberdescriptor(each) or not hasattr(each, "__set__") for each in members)
    )


FUNCTIONS: dict[Value, Callable[..., Value]] = {
    any: lambda fail, values, /: for_some(truth, items_of(values)),
    all: lambda fail, values, /: conjoin(implies(guard, truth(item)) for guard, item in items_of(values)),
    sum: _sum,
    len: _len,
    min: _extreme(ast.Lt()),
    max: _extreme(ast.Gt()),
    abs: _abs,
    bool: lambda fail, value, /: truth(value),
    int: _int,
    Fraction: _fraction,
    math.floor: _floor,
    math.ceil: _ceil,
    frozenset: lambda fail, values, /: _set_of(values),
    set: lambda fail, values, /: collected(items_of(values), mutable=True),
    list: lambda fail, values, /: make_sequence(items_of(values), list),
    tuple: lambda fail, values, /: make_sequence(items_of(values), tuple),
    dict: lambda fail, source, /: updated({}, pairs_of(source)),
    dict.fromkeys: lambda fail, keys, value=None, /: updated(
        {}, [(g, (key, value)) for g, key in items_of(keys)]
    ),
    sorted: _sorted,
    reversed: _reversed,
    zip: _zip,
    enumerate: _enumerate,
    isinstance: _isinstance,
    copy.copy: _copy,
    copy.deepcopy: _copy,
    itertools.combinations: _combinations,
    dataclasses.replace: _replacing(of_tuples=False),
}


def _setwise(op: type) -> Callable[..., Value]:
    return lambda fail, own, /, *others: reduce(lambda a, b: combine_sets(op, a, _set_of(b)), others, own)


def _symmetric_difference(fail: Fail, own: Value, other: Value, /) -> Value:
    return combine_sets(ast.BitXor, own, _set_of(other))


def _disjoint(fail: Fail, own: Value, other: Value, /) -> Bool:
    if is_symbolic(own) and family(other) is frozenset and not is_symbolic(other):
        own, other = other, own
    others = other if family(other) is frozenset else _set_of(other)
    return negate(for_some(partial(contains, others), items_of(own)))


def _get(fail: Fail, mapping: Value, key: Value, default: Value = None, /) -> Value:
    entry = None if default is None else from_table(mapping, key, default)
    return merge(*lookup(mapping, key), default) if entry is None else entry


METHODS: dict[Value, Callable[..., Value]] = {
    (frozenset, "union"): _setwise(ast.BitOr),
    (frozenset, "intersection"): _setwise(ast.BitAnd),
    (frozenset, "difference"): _setwise(ast.Sub),
    (frozenset, "symmetric_difference"): _symmetric_difference,
    (frozenset, "isdisjoint"): _disjoint,
    (frozenset, "issubset"): lambda fail, own, other, /: subset(own, _set_of(other)),
    (frozenset, "issuperset"): lambda fail, own, other, /: subset(_set_of(other), own),
    (dict, "get"): _get,
    (dict, "keys"): lambda fail, own, /: make_sequence(items_of(own), None),
    (dict, "values"): lambda fail, own, /: make_sequence([(g, item) for g, (_, item) in pairs_in(own)], None),
    (dict, "items"): lambda fail, own, /: make_sequence(
        [(g, make_tuple(*pair)) for g, pair in pairs_in(own)], None
    ),
    (tuple, "_replace"): _replacing(of_tuples=True),
    **{(kind, "copy"): lambda fail, own, /: own for kind in (frozenset, dict, list)},
}


def _without(fail: Fail, mapping: Value, key: Value, default: Value = _MISSING) -> Value:
    if default is _MISSING:
        fail(negate(contains(mapping, key)), "KeyError")
    gone = members_of(collected([(True, key)]))

    def stays(guard: Bool, key: Value) -> Bool:
        return both(guard, negate(gone.get(key, False)))

    return make_dict(
        {key: (stays(guard, key), item) for key, (guard, item) in entries_of(mapping).items()},
        [(stays(guard, key), key) for guard, key in places_of(mapping)],
    )


def _with_element(op: type, fail: Fail, own: Value, element: Value, /) -> Value:
    return combine_sets(op, own, collected([(True, element)]))


def _remove(fail: Fail, own: Value, element: Value) -> Value:
    fail(negate(contains(own, element)), "KeyError")
    return _with_element(ast.Sub, fail, own, element)


# Each returns the new value of the container that Python would have changed in place.
MUTATORS: dict[tuple[type, str], Callable[..., Value]] = {
    (frozenset, "add"): partial(_with_element, ast.BitOr),
    (frozenset, "discard"): partial(_with_element, ast.Sub),
    (frozenset, "remove"): _remove,
    (frozenset, "update"): _setwise(ast.BitOr),
    (frozenset, "difference_update"): _setwise(ast.Sub),
    (frozenset, "intersection_update"): _setwise(ast.BitAnd),
    (frozenset, "symmetric_difference_update"): _symmetric_difference,
    (frozenset, "clear"): lambda fail, own, /: set(),
    (dict, "update"): lambda fail, own, source, /: updated(own, pairs_of(source)),
    (dict, "pop"): _without,
    (dict, "setdefault"): lambda fail, own, key, value=None, /: updated(
        own, [(negate(contains(own, key)), (key, value))]
    ),
    (list, "append"): lambda fail, own, item, /: make_sequence([*items_of(own), (True, item)], list),
    (list, "extend"): lambda fail, own, more, /: make_sequence(items_of(own) + items_of(more), list),
}


# The functions and methods whose result does not depend on the order in which they are given their items,
# or depends on it only through its own order.
ORDER_BLIND = frozenset(
    {
        *(any, all, sum, len, min, max, bool, frozenset, set, sorted, reversed, isinstance, dict.fromkeys),
        *(
            copy.copy,
            copy.deepcopy,
            dataclasses.replace,
            (list, "append"),
            (dict, "pop"),
            (dict, "setdefault"),
        ),
        *METHODS,
        *(method for method in MUTATORS if method[0] is frozenset),
    }
)


def is_mutable(value: Value) -> bool:
    """Whether it is a dict, a list or an array, or on some path a set."""
    kind = family(value)
    return (
        kind in (dict, list)
        or isinstance(value, Array)
        or (kind is frozenset and mutability(value) is not False)
    )
