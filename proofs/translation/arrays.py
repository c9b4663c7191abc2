"""numpy's arrays. An operation is done cell by cell, and numpy says on samples what class each result has.

An array of more dimensions holds its rows as arrays. One that a mask has picked has guards on its cells.
"""

import operator
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from learners.exact import arithmetic as exact
from learners.mutable import vector
from proofs.logic import binders
from proofs.logic import expressions as logic
from proofs.logic.expressions import ONE, ZERO, both, gate, negate
from proofs.source_code import Unsupported
from proofs.translation import arithmetic, generic
from proofs.translation.arithmetic import COMPARISONS, added, cast, compare, kinds_from, operate
from proofs.translation.calls import ALWAYS, MODELS, call
from proofs.translation.containers import fixed_values, items_of, lookup, truth, updated
from proofs.translation.heap import View, change, fresh, has_rows
from proofs.translation.paths import boxed, fail
from proofs.translation.rounding import span_of
from proofs.translation.values import (
    BOOL,
    FRACTION,
    INT,
    KEYED,
    Box,
    Collection,
    Item,
    Kinds,
    Named,
    Number,
    Value,
    as_number,
    certain,
    collection_of,
    family,
    is_array,
    is_boolean,
    is_container,
    is_number,
    is_numpys,
    tuple_of,
    unusable,
    with_parts,
)

Function = Callable[..., Any]
_NUMPYS_BOOLEAN, _NUMPYS_INT = frozenset[type]([np.bool_]), frozenset[type]([np.int64])


def _dimensions(value: Value) -> int:
    if not is_container(value):
        return 0
    items = collection_of(value).items
    return 1 + _dimensions(items[0].value) if items else 1


def _kinds(value: Value) -> Kinds:
    """The classes that a number, or the cells of an array, may have."""
    if is_container(value):
        cells = (item.value for item in collection_of(value).items)
        return frozenset(kind for cell in cells for kind in _kinds(cell)) or frozenset([np.float64])
    return _NUMPYS_INT if isinstance(value, Named) and value.kind is int else as_number(value).kinds


@cache
def _on_arrays(function: Function, *dimensions: int) -> Function:
    """The function of sample cells, each of which is put in an array of so many dimensions. It gives a cell."""

    def holding(cell: Any, depth: int) -> Any:
        return np.full([1] * depth, cell, None if is_numpys(type(cell)) else object) if depth else cell

    def of_cells(*cells: Any) -> Any:
        made = function(*map(holding, cells, dimensions))
        return made.flat[0] if isinstance(made, np.ndarray) else made

    return of_cells


@cache
def _among(others: Kinds, dtype: Value) -> Function:
    """What a number becomes in an array with numbers of other classes. Among objects it is one of Python's."""

    def as_a_cell(number: Any) -> Any:
        array = np.array([*(kind(1) for kind in others), number], dtype)
        return _item(array[-1]) if array.dtype == object else array[-1]

    return as_a_cell


def _content(array: Value) -> Collection:
    """What the array and its rows hold now."""
    return with_parts(array, _content) if has_rows(array) else collection_of(array)


def as_array(value: Value, dtype: Value = None) -> Collection:
    if is_array(value):
        generic.require_own(own := _content(value))
        return own if dtype is None else cellwise(_as_type(dtype), own)
    if not is_container(value) or family(value) in KEYED:
        raise unusable(value, "in place of an array or a list,")
    items = items_of(value)
    if items and is_container(items[0].value):
        rows = [item.holding(as_array(item.value, dtype)) for item in items]
        if len({_kinds(row.value) for row in rows}) > 1:
            raise Unsupported("an array whose rows hold numbers of different classes (give it a dtype)")
        return Collection(np.ndarray, rows)
    possible = {(_kinds(item.value), item.guard is True) for item in items}
    sure = frozenset(kind for kinds, is_there in possible if is_there and len(kinds) == 1 for kind in kinds)
    likes = {_among(sure | {kind}, dtype) for kinds, _ in possible for kind in kinds}

    def cell(number: Value) -> Value:
        kinds = frozenset[type]().union(*(kinds_from(like, _kinds(number)) for like in likes))
        return number if isinstance(number, Named) else cast(number, kinds)

    return Collection(np.ndarray, [item.holding(cell(item.value)) for item in items])


@cache
def _as_type(dtype: Value) -> Function:
    return lambda array: array.astype(dtype)


def _is_there_with(one: Item, other: Item) -> bool:
    return (one.guard, one.over) == (other.guard, other.over)


def _broadcast(of_cells: Function, *operands: Value) -> Value:
    depths = list(map(_dimensions, operands))
    if not any(depths):
        return of_cells(*operands)
    deepest = [
        collection_of(each) if depth == max(depths) else None
        for each, depth in zip(operands, depths, strict=True)
    ]
    rows = [each for each in deepest if each]
    first = next((each for each in rows if len(each.items) != 1 or not each.is_certain), rows[0])

    def column(operand: Value, own: Collection | None) -> list[Value]:
        if own is None or (own.is_certain and len(own.items) == 1):
            return [own.items[0].value if own else operand] * len(first.items)
        items = list(map(generic.renamed, own.items, first.items))
        if len(own.items) != len(first.items) or not all(map(_is_there_with, items, first.items)):
            raise Unsupported("an operation on arrays whose lengths may differ (pick both with one mask)")
        return [item.value for item in items]

    cells = zip(first.items, *map(column, operands, deepest), strict=True)
    return Collection(np.ndarray, [item.holding(_broadcast(of_cells, *row)) for item, *row in cells])


def cellwise(function: Function, *values: Value, model: Function | None = None) -> Value:
    """The function's result, whose cells have the value that its model gives. With no model it only converts them."""
    operands = [as_array(each) if is_container(each) else each for each in values]
    like, model = _on_arrays(function, *map(_dimensions, operands)), model or function

    def of_cells(*cells: Value) -> Value:
        if model in COMPARISONS:
            return cast(compare(model, *cells), _NUMPYS_BOOLEAN)
        if model not in arithmetic.MODELS:
            if isinstance(cells[0], Named):
                return cells[0]
            return cast(cells[0], kinds_from(like, *map(_kinds, cells)))
        if model not in _CHOOSERS or any(map(is_numpys, kinds_from(like, *map(_kinds, cells)))):
            return operate(model, *cells, like=like)
        # Among Python's own numbers it gives one of its operands, so no sample shows the class.
        numbers = list(map(as_number, cells))
        given = frozenset(kind for each in numbers for kind in each.kinds if not is_numpys(kind))
        return arithmetic.result(_CHOOSERS[model](*numbers), (given | INT | FRACTION) - BOOL, *numbers)

    return _broadcast(of_cells, *operands)


def _keys(array: Collection, index: Value) -> list[Item]:
    """The places that a slice, a mask or a list of positions names, as the values of items."""
    places = _places(array)
    if isinstance(index, slice):
        return places if index == slice(None) else certain(range(len(fixed_values(array)))[index])
    chosen = as_array(index)
    if not all(map(is_boolean, _kinds(chosen))):
        return items_of(chosen)
    mask = _broadcast(lambda _, cell: cell, array.holding(places), chosen).items
    picked = [place._replace(guard=truth(cell.value)) for place, cell in zip(places, mask, strict=True)]
    return [place for place in picked if place.guard is not False] or picked[:1]  # one is kept for its class


def _places(array: Collection) -> list[Item]:
    if generic.is_positional(array.items):
        return generic.positions(int).items
    return certain(map(np.int64, range(len(fixed_values(array)))))


def _cell(array: Collection, place: Value, guard: logic.Bool = True) -> Value:
    if family(place) is not Number and not isinstance(place, Named):  # to numpy a truth value is a mask
        raise unusable(place, "indexing an array with")
    present, value = lookup(array, place)
    fail(both(guard, negate(present)), IndexError())
    return value


def _at(array: Collection, keys: list[Item]) -> Collection:
    return array.holding([key.holding(_cell(array, key.value, key.guard)) for key in keys])


def _names_several(index: Value) -> bool:
    return isinstance(index, slice) or is_container(index)


def _picked(own: Collection, index: Value) -> Value:
    if _names_several(index):
        return _at(own, _keys(own, index))
    return _cell(own, index)


def _in_a_row(operation: Function, array: Value, index: Value, *value: Value) -> Value:
    """An index of several dimensions picks a row, and then a part of that."""
    first, *rest = fixed_values(index)
    if not rest:
        return call(operation, array, first, *value)
    if not is_number(first):
        raise Unsupported(
            "a column or a new axis of an array (keep each column as a vector, or use reshape(1, -1))"
        )
    return call(operation, item_of(array, first), tuple_of(*rest), *value)


def item_of(array: Value, index: Value) -> Value:
    if family(index) is tuple:
        return _in_a_row(operator.getitem, array, index)
    if is_container(index):
        return fresh(_picked(_content(array), index))
    part = _picked(collection_of(array), index)
    if not (isinstance(array, Box) and isinstance(index, slice)):
        return part
    if has_rows(array):
        return boxed(part)
    return View(lambda: _picked(array.get(), index), partial(store, array, index))


def _is_typed(value: Value) -> bool:
    return all(is_numpys(kind) or kind is exact.Float64 for kind in _kinds(value))


def store(array: Value, index: Value, value: Value) -> None:
    """What is stored takes the class of the array's cells, unless those are any of Python's objects."""

    def converted(old: Value, new: Value) -> Value:
        if not _is_typed(old):
            return _plain(_item, new)
        if len(_kinds(old)) > 1:
            raise Unsupported(
                "storing in an array that may hold ints or floats (write its numbers as floats)"
            )
        return cast(new, _kinds(old))

    if family(index) is tuple:
        _in_a_row(operator.setitem, array, index, value)
        return
    own, is_single = _content(array), not _names_several(index)
    is_whole = isinstance(index, slice) and index == slice(None)
    keys = [] if is_whole else [Item(True, index)] if is_single else _keys(own, index)
    old = as_array(own) if is_whole else _at(own, keys)
    value = as_array(value) if is_container(value) else value
    if _dimensions(value) > _dimensions(old) - is_single:
        raise Unsupported("storing an array in a cell")
    new = _broadcast(converted, old, value)
    if len(new.items) != len(old.items):
        raise Unsupported("storing an array in one of another length")
    cells = [cell._replace(key=key.value) for key, cell in zip(keys, new.items, strict=False)]
    change(array, new if is_whole else updated(own, cells))


def _reduction(function: Function, of_items: Callable[[Collection], Value]) -> Function:
    def reduced(values: Value, /, axis: Value = None) -> Value:
        array = as_array(values)
        if _dimensions(array) > 1:
            if axis not in (1, -1):
                raise Unsupported("adding up the columns of an array (loop over its rows)")
            return fresh(array.holding([row.holding(reduced(row.value)) for row in array.items]))
        value, kinds = of_items(array), kinds_from(_on_arrays(function, 1), _kinds(array))
        return cast(value, kinds) if all(map(is_numpys, kinds)) or is_boolean(family(value)) else value

    return reduced


def _total(array: Collection) -> Value:
    return added([(item.guard, item.value, item.over) for item in array.items], 0)


def dot(left: Value, right: Value, /) -> Value:
    one, other = as_array(left), as_array(right)
    if _dimensions(other) > 1 or (_dimensions(one) == 1 and len(one.items) != len(other.items)):
        raise Unsupported(
            "a product of matrices, or of vectors whose lengths differ (keep the weights as one vector)"
        )
    if _dimensions(one) > 1:
        return fresh(one.holding([row.holding(dot(row.value, other)) for row in one.items]))
    total = _total(cellwise(operator.mul, one, other))
    kinds = kinds_from(_on_arrays(np.dot, 1, 1), _kinds(one), _kinds(other))
    return cast(total, kinds) if all(map(is_numpys, kinds)) else total


def _converted(value: Value, /, dtype: Value = None, *, function: Function | None = None) -> Value:
    """The very same array, if its cells have the class that is asked for."""
    if not (is_array(value) or is_number(value) or function is None):
        return value
    made = cellwise(function, value) if function else as_array(value, dtype)
    return value if is_array(value) and _kinds(made) == _kinds(value) else fresh(made)


def _made_exact(function: Function, value: Value, /) -> Value:
    """The cells of an array of objects are converted where they are."""
    if is_array(value) and isinstance(value, Box) and not _is_typed(value):
        change(value, cellwise(exact.exact_number, value))
    return value if function is exact.settle else _converted(value, function=function)


def _nonzero(array: Value, /) -> Value:
    own = as_array(array)
    return fresh(own.holding(_keys(own, cellwise(_as_type(bool), own))))


def _filled(function: Function, size: Value, /, *others: Value, **named: Value) -> Value:
    if as_number(size).value != binders.UNIVERSE:
        raise Unsupported("an array whose length varies, and is not the number of attributes")
    return fresh(generic.positions(function(1, *others, **named)[0], np.ndarray))


def _reshaped(array: Value, /, *shape: Value) -> Value:
    """The result is a view, so it is the array itself, or has that as its only row."""
    sizes = [size for each in shape for size in (fixed_values(each) if is_container(each) else [each])]
    array = _converted(array)
    is_one_row = _dimensions(array) == 2 and len(collection_of(array).items) == 1
    if (sizes == [-1] and _dimensions(array) == 1) or (sizes == [1, -1] and is_one_row):
        return array
    if sizes == [1, -1] and _dimensions(array) == 1:
        return boxed(Collection(np.ndarray, [Item(True, array)]))
    raise Unsupported("reshaping an array other than into one row (keep it as a vector)")


def _ravelled(array: Value, /) -> Value:
    if isinstance(array, View):
        raise Unsupported("ravel() of a slice, which may be a copy or a view (use flatten() or reshape(-1))")
    return _reshaped(array, -1)


def _plain(function: Function, value: Value, /) -> Value:
    if is_container(value):
        items = [item.holding(_plain(function, item.value)) for item in items_of(value)]
        return fresh(Collection(list, items))
    return cast(value, kinds_from(function, _kinds(value))) if is_number(value) else value


def _clip(array: Value, low: Value, high: Value, /) -> Value:
    array = array if low is None else np.maximum(array, low)
    return np.copy(array) if high is None else np.minimum(array, high)


def _place_of(extreme: Function, values: Value, /) -> Value:
    cells = np.reshape(values, -1)
    return np.int64(extreme(range(len(cells)), key=lambda place: cells[place]))


def _joined(parts: Value, /) -> Value:
    cells = [item for part in fixed_values(parts) for item in as_array(part).items]
    return fresh(as_array(Collection(list, cells)))


def _append(array: Value, more: Value, /) -> Value:
    return _joined(
        tuple_of(_reshaped(array, -1), _reshaped(more, -1) if is_container(more) else tuple_of(more))
    )


def _item(cell: Any) -> Any:
    return cell.item() if is_numpys(type(cell)) else cell


def _chosen(condition: logic.Bool, yes: Number, no: Number) -> arithmetic.Exact:
    return logic.choose_number(condition, yes.value, no.value), yes.span.either(no.span)


_CHOOSERS: dict[Any, Function] = {
    np.where: lambda condition, yes, no: _chosen(truth(condition), yes, no),
    np.maximum: lambda p, q: _chosen(logic.at_most(q.value, p.value), p, q),
    np.minimum: lambda p, q: _chosen(logic.at_most(p.value, q.value), p, q),
}
_CELLWISE: dict[Any, Function] = {
    **_CHOOSERS,
    np.sign: lambda p: (gate(logic.below(ZERO, p.value)) - gate(logic.below(p.value)), span_of(1)),
    np.logical_and: lambda p, q: (gate(both(truth(p), truth(q))), span_of(1)),
    np.logical_or: lambda p, q: (gate(logic.disjoin([truth(p), truth(q)])), span_of(1)),
    np.logical_not: lambda p: (gate(negate(truth(p))), span_of(1)),
    np.zeros_like: lambda p: (ZERO, span_of(0)),
    np.ones_like: lambda p: (ONE, span_of(1)),
}
arithmetic.MODELS |= _CELLWISE
_LIKE: dict[Any, Any] = {
    **{function: function for function in _CELLWISE},
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.divide: operator.truediv,
    np.power: operator.pow,
    np.abs: abs,
    exact.power: operator.pow,
    exact.floor_quotient: operator.floordiv,
}
_ALSO_METHODS: dict[str, Function] = {
    "dot": dot,
    "sum": _reduction(np.sum, _total),
    **{f.__name__: _reduction(getattr(np, f.__name__), partial(call, f)) for f in (any, all, max, min)},
    "mean": _reduction(np.mean, lambda array: operate(operator.truediv, _total(array), call(len, array))),
    "copy": lambda array, /: fresh(as_array(array)),
    "nonzero": lambda array, /: tuple_of(_nonzero(array)),
    "reshape": _reshaped,
    "ravel": _ravelled,
    "clip": partial(call, _clip),
    "argmax": partial(call, _place_of, max),
    "argmin": partial(call, _place_of, min),
}
_CONVERTERS = (exact.compared, exact.addable, exact.invertible, exact.as_truth)
_MAKERS_OF_EXACT = (exact.exact_result, exact.numpys_result, exact.as_divisor, exact.as_float, exact.settle)
MODELS |= {
    **{getattr(home, name): model for home in (np, np.ndarray) for name, model in _ALSO_METHODS.items()},
    **{
        f: lambda *values, f=f, model=model: fresh(cellwise(f, *values, model=model))
        for f, model in _LIKE.items()
    },
    **{f: partial(_filled, f) for f in (np.ones, np.zeros, np.full)},
    **{f: partial(_converted, function=f) for f in _CONVERTERS},
    **{f: partial(_made_exact, f) for f in _MAKERS_OF_EXACT},
    **dict.fromkeys(
        (np.array, vector, np.ndarray.astype), lambda value, /, dtype=None: fresh(as_array(value, dtype))
    ),
    **dict.fromkeys((np.inner, np.matmul), dot),
    np.where: lambda *given: (
        fresh(cellwise(np.where, *given)) if len(given) > 1 else call(np.nonzero, *given)
    ),
    np.asarray: _converted,
    np.atleast_2d: lambda array, /: _reshaped(array, 1, -1),
    np.flatnonzero: _nonzero,
    np.count_nonzero: _reduction(np.count_nonzero, lambda array: call(len, _nonzero(array))),
    np.append: _append,
    np.concatenate: _joined,
    np.int64: lambda number, /: cast(number, _NUMPYS_INT),
    np.ndarray.flatten: lambda array, /: fresh(_reshaped(array, -1)),
    np.ndarray.tolist: partial(_plain, _item),
    np.generic.item: partial(_plain, _item),
    np.ndarray.ndim: _dimensions,
    np.ndarray.size: lambda array: call(len, _reshaped(array, -1)),
    np.ndarray.shape: partial(call, lambda a: (len(a), *(a[0].shape if a.ndim > 1 else ()))),
    np.ndarray.T: lambda array: _reshaped(array, -1),
    exact.as_pythons: partial(_plain, exact.as_pythons),
    exact.whole_divisor: lambda divisor, dividend, /: cellwise(exact.whole_divisor, divisor, dividend),
}
ALWAYS.add(np.where)  # of plain numbers numpy would make an array of no dimensions
