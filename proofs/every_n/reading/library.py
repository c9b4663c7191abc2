"""The functions and methods of Python's library that are understood. Each model takes the context first."""

import ast
import copy
import math
from abc import ABCMeta
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from operator import itemgetter
from types import FunctionType

from learners.errors import whole_number
from proofs import logarithms
from proofs.every_n.logic import functions, terms
from proofs.every_n.logic.terms import FALSE, TRUE, Number, Sort, Term, at_most, below, conjoin, negate
from proofs.every_n.reading import operators
from proofs.every_n.reading.containers import (
    contains,
    entry_at,
    holds_attributes,
    is_subset,
    make_set,
    make_table,
    merged,
    some,
    sources_of,
    truth,
    view,
)
from proofs.every_n.reading.context import Context
from proofs.every_n.reading.values import (
    MISSING,
    Items,
    Record,
    Scalar,
    Set,
    Source,
    Table,
    Value,
    describe,
    is_attribute,
    is_tuple_record,
    lifted,
    new_identity,
    overrides,
    scalar,
    set_of,
    whole,
)
from proofs.source_code import Unsupported, first_defined, has_named_fields

Model = Callable[..., Value]
# These may be given a generator, and are indifferent to how often it gives an element.
UNCOUNTED = (any, all, set, frozenset)
CONSUMERS = (*UNCOUNTED, sum, list, tuple, sorted, min, max)
_ZERO = whole(0)


def summed(context: Context, source: Source, summand: Number) -> Number:
    result = terms.indicator(source.guard) * summand
    for each in reversed(source.variables):
        if each.sort is Sort.WHOLE:
            raise Unsupported("a sum over a range whose length varies (a potential can use log2 instead)")
        context.summands.append((each, result))
        result = terms.total(each, result)
    return result


def _sum(context: Context, values: Value, /, start: Value = _ZERO) -> Scalar:
    result = scalar(start)
    for source in sources_of(values, counted=True):
        addend = scalar(source.element)
        kind = operators.kind_of_result(context, result, addend)
        if kind is not result.kind and source.guard is not TRUE:
            kind = None  # it may add nothing
        result = replace(result, value=result.value + summed(context, source, addend.value), kind=kind)
    return result


def _len(context: Context, values: Value, /) -> Scalar:
    sources = sources_of(values, counted=True)
    return whole(terms.added(summed(context, source, terms.number(1)) for source in sources))


def _extreme(is_better: Callable[[Number, Number], Term], context: Context, /, *values: Value) -> Value:
    if len(values) < 2:
        raise Unsupported("`min` or `max` over a collection, which links its elements")
    return reduce(
        lambda best, new: merged(is_better(scalar(new).value, scalar(best).value), new, best), values
    )


def _abs(context: Context, value: Value, /) -> Scalar:
    own = scalar(value)
    return Scalar(functions.larger(own.value, -own.value), own.kind)


def _int(context: Context, value: Value, /) -> Scalar:
    own = scalar(value).value
    return whole(terms.choose(below(own, 0), functions.ceil(own), functions.floor(own)))


def _fraction(context: Context, top: Value = _ZERO, bottom: Value = MISSING, /) -> Scalar:
    if bottom is MISSING:
        return Scalar(terms.number(Fraction(top)) if isinstance(top, str) else scalar(top).value, Fraction)
    operators.kind_of_result(context, scalar(top), scalar(bottom))
    return Scalar(operators.quotient(context, scalar(top).value, scalar(bottom).value), Fraction)


def _logarithm(context: Context, value: Value, base: Value = MISSING, /) -> Scalar:
    if not context.real:
        raise Unsupported("a logarithm outside a potential, since it rounds")
    of_base = None if base is MISSING else scalar(base).value
    return Scalar(operators.logarithm(context, scalar(value).value, of_base), Fraction)


def _logarithm_to(base: int, context: Context, value: Value, /) -> Scalar:
    return _logarithm(context, value, whole(base))


def _bit_length(context: Context, value: Scalar, /) -> Scalar:
    if value.kind is not int:
        raise Unsupported("`bit_length` of a number that may not be an int")
    size = _abs(context, value).value
    return whole(terms.choose(terms.equals(size, 0), 0, functions.floor(functions.log2(size)) + 1))


def _set(kind: type, context: Context, values: Value = (), /) -> Set:
    identity = new_identity() if kind is set else frozenset()
    made = make_set(sources_of(values, counted=False), kind, identity)
    return replace(made, origin=values.origin) if isinstance(values, Set) else made


def _listed(context: Context, values: Value = (), /) -> Items:
    return Items(tuple(sources_of(values, counted=True)))


def _sorted(context: Context, values: Value, /) -> Items:
    result = _listed(context, values)
    if len(result.sources) > 1 or not all(
        is_attribute(each.element) or isinstance(each.element, Scalar) for each in result.sources
    ):
        raise Unsupported("sorting what may have no order")
    return result


def _dict(context: Context, table: Value = MISSING, /) -> Table:
    return Table(None, new_identity()) if table is MISSING else _copy_of(Table, context, table)


def _copy_of(kind: type | tuple[type, ...], context: Context, container: Value, /) -> Value:
    if not issubclass(type(container), kind):
        raise Unsupported(f"copying {describe(container)}")
    return replace(container, identity=new_identity()) if container.identity else container


_copy = partial(_copy_of, (Set, Table))


def _fromkeys(context: Context, keys: Value, value: Value = None, /) -> Table:
    entries = [replace(each, element=(each.element, value)) for each in sources_of(keys, counted=True)]
    return make_table(entries, new_identity())


def _index(value: Value) -> Number:
    if scalar(value).kind is not int:
        raise Unsupported("a number that may not be an int, where one is needed")
    return scalar(value).value


def _range(context: Context, first: Value, last: Value = MISSING, /) -> Items:
    low, high = map(_index, (_ZERO, first) if last is MISSING else (first, last))
    if low.constant is not None and high.constant is not None and high.constant - low.constant <= 64:
        return _listed(context, lifted(tuple(range(int(low.constant), int(high.constant)))))
    each = terms.variable(Sort.WHOLE)
    return Items((Source((each,), conjoin(at_most(low, each), below(each, high)), whole(each)),))


def combinations(context: Context, pool: Value, size: Value, /) -> Items:
    """Each subset of that size, once."""
    if not holds_attributes(pool):
        raise Unsupported("combinations of anything but a set of attributes")
    chosen = terms.variable(Sort.SET)
    context.fail(below(_index(size), 0))
    guard = conjoin(is_subset(set_of(chosen), pool), terms.equals(terms.size(chosen), _index(size)))
    return Items((Source((chosen,), guard, Items(set_of(chosen).sources)),))


def _whole_number(
    context: Context, name: str, value: Value, least: Value = _ZERO, most: Value = None
) -> Value:
    if not isinstance(value, Scalar) or value.may_be_bool:
        raise Unsupported("what may not be a whole number, where one is needed")
    highest = terms.number(100_000) if most is None else _index(most)
    context.refuse(negate(conjoin(at_most(_index(least), _index(value)), at_most(value.value, highest))))
    return value


def _replaced(context: Context, record: Value, /, **changes: Value) -> Record:
    if not (is_tuple_record(record) and changes.keys() <= record.fields.keys()):
        raise Unsupported(f"replacing fields of {describe(record)}")
    return Record(record.kind, record.fields | changes)


def _isinstance(context: Context, value: Value, kind: Value, /) -> Value:
    own = value.kind if isinstance(value, Scalar | Set | Record) else None
    if own is None or own is float or type(kind) not in (type, ABCMeta) or (own is int and kind is bool):
        raise Unsupported(f"asking this about the type of {describe(value)}")
    return lifted(issubclass(own, kind))


def _hasattr(context: Context, value: Value, name: Value, /) -> Value:
    if not (isinstance(value, Record) and isinstance(name, str)) or value.kind is dict:
        raise Unsupported(f"`hasattr` of {describe(value)}")
    found = first_defined(value.kind.__mro__, name, MISSING)
    computed = hasattr(type(found), "__get__") and not isinstance(found, FunctionType)
    if overrides(value.kind, "__getattr__") or (
        computed and not (has_named_fields(value.kind) and name in value.fields)
    ):
        raise Unsupported("`hasattr` where it would run the object's own code")
    return lifted(name in value.fields or found is not MISSING)


FUNCTIONS: dict[object, Model] = {
    isinstance: _isinstance,
    hasattr: _hasattr,
    sum: _sum,
    len: _len,
    any: lambda context, values, /: some(values, truth),
    all: lambda context, values, /: negate(some(values, lambda each: negate(truth(each)))),
    min: partial(_extreme, below),
    max: partial(_extreme, lambda new, best: below(best, new)),
    abs: _abs,
    int: _int,
    bool: lambda context, value=FALSE, /: truth(value),
    Fraction: _fraction,
    math.floor: lambda context, value, /: whole(functions.floor(scalar(value).value)),
    math.ceil: lambda context, value, /: whole(functions.ceil(scalar(value).value)),
    math.log: _logarithm,
    math.log2: partial(_logarithm_to, 2),
    math.log10: partial(_logarithm_to, 10),
    logarithms.log2: partial(_logarithm_to, 2),
    set: partial(_set, set),
    frozenset: partial(_set, frozenset),
    list: _listed,
    tuple: _listed,
    sorted: _sorted,
    dict: _dict,
    dict.fromkeys: _fromkeys,
    copy.copy: _copy,
    range: _range,
    print: lambda context, /, *values: None,
    whole_number: _whole_number,
}


def _get(context: Context, table: Table, key: Value, default: Value = None, /) -> Value:
    present, value = entry_at(table, key)
    return merged(context.folded(present), value, default)


def _with_set(op: ast.operator, context: Context, own: Set, other: Value, /) -> Set:
    return operators.of_sets(op, own, _set(frozenset, context, other))


METHODS: dict[tuple[type, str], Model] = {
    (Table, "items"): lambda context, table, /: view(table),
    (Table, "keys"): lambda context, table, /: view(table, itemgetter(0)),
    (Table, "values"): lambda context, table, /: view(table, itemgetter(1)),
    (Table, "get"): _get,
    (Table, "copy"): _copy,
    (Set, "copy"): _copy,
    (Set, "union"): partial(_with_set, ast.BitOr()),
    (Set, "intersection"): partial(_with_set, ast.BitAnd()),
    (Set, "difference"): partial(_with_set, ast.Sub()),
    (Set, "issubset"): lambda context, own, other, /: is_subset(own, _set(frozenset, context, other)),
    (Set, "issuperset"): lambda context, own, other, /: is_subset(other, own),
    (Set, "isdisjoint"): lambda context, own, other, /: negate(some(other, partial(contains, own))),
    (Scalar, "bit_length"): _bit_length,
    (Record, "_replace"): _replaced,
}
