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
from proofs.translation.calls import MODELS, call
from proofs.translation.containers import fixed_values, items_of, length, lookup, truth, updated
from proofs.translation.heap import View, change, fresh
from proofs.translation.paths import fail
from proofs.translation.rounding import span_of
from proofs.translation.values import (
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
)

Function = Callable[..., Any]
_NUMPYS_BOOLEAN = frozenset[type]([np.bool_])


def _dimensions(value: Value) -> int:
    return (
        1 + _dimensions(next(iter(collection_of(value).items), Item(True, 0)).value)
        if is_container(value)
        else 0
    )


def _kinds(value: Value) -> Kinds:
    """The classes that a number, or the cells of an array, may have."""
    if is_container(value):
        return frozenset[type]().union(
            *(_kinds(item.value) for item in collection_of(value).items)
        ) or frozenset([np.float64])
    return frozenset([np.int64]) if isinstance(value, Named) and value.kind is int else as_number(value).kinds


@cache
def _on_arrays(function: Function, *dimensions: int) -> Function:
    """The function of sample cells, each of which is put in an array of so many dimensions. It gives a cell."""

    def of_cells(*cells: Any) -> Any:
        made = function(
            *(
                np.full([1] * depth, cell, None if is_numpys(type(cell)) else object) if depth else cell
                for cell, depth in zip(cells, dimensions, strict=True)
            )
        )
        return made.flat[0] if isinstance(made, np.ndarray) else made

    return of_cells


@cache
def _among(others: Kinds, dtype: Value) -> Function:
    return lambda cell: np.array([*(kind(1) for kind in others), cell], dtype)[-1]


def as_array(value: Value, dtype: Value = None) -> Collection:
    if is_array(value):
        generic.require_own(own := collection_of(value))
        return own if dtype is None else cellwise(_as_type(dtype), own)
    if not is_container(value) or family(value) in KEYED:
        raise unusable(value, "in place of an array or a list,")
    items = items_of(value)
    if items and is_container(items[0].value):
        return Collection(np.ndarray, [item._replace(value=as_array(item.value, dtype)) for item in items])
    possible = {(_kinds(item.value), item.guard is True) for item in items}
    sure = frozenset(kind for kinds, is_there in possible if is_there and len(kinds) == 1 for kind in kinds)
    likes = {_among(sure | {kind}, dtype) for kinds, _ in possible for kind in kinds}

    def cell(number: Value) -> Value:
        kinds = frozenset[type]().union(*(kinds_from(like, _kinds(number)) for like in likes))
        return number if isinstance(number, Named) else cast(number, kinds)

    return Collection(np.ndarray, [item._replace(value=cell(item.value)) for item in items])


@cache
def _as_type(dtype: Value) -> Function:
    return lambda array: array.astype(dtype)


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
        items = [
            generic.renamed(item, like) if item.over else item
            for item, like in zip(own.items, first.items, strict=False)
        ]
        if [item[::3] for item in items] != [item[::3] for item in first.items] or len(items) < len(
            own.items
        ):
            raise Unsupported("an operation on arrays whose lengths may differ")
        return [item.value for item in items]

    cells = zip(first.items, *map(column, operands, deepest), strict=True)
    return Collection(np.ndarray, [item._replace(value=_broadcast(of_cells, *row)) for item, *row in cells])


def cellwise(function: Function, *values: Value, model: Function | None = None) -> Value:
    """The function's result, whose cells have the value that its model gives. With no model it only converts them."""
    operands = [as_array(each) if is_container(each) else each for each in values]
    like, model = _on_arrays(function, *map(_dimensions, operands)), model or function

    def of_cells(*cells: Value) -> Value:
        if model in COMPARISONS:
            return cast(compare(model, *cells), _NUMPYS_BOOLEAN)
        if model not in arithmetic.MODELS:
            return (
                cells[0]
                if isinstance(cells[0], Named)
                else cast(cells[0], kinds_from(like, *map(_kinds, cells)))
            )
        made = operate(model, *cells, like=like)
        if model in _CHOOSERS and not any(
            map(is_numpys, kinds := _kinds(made))
        ):  # it may give either operand
            return cast(
                made,
                kinds | INT | FRACTION | {k for cell in cells for k in _kinds(cell) if k is exact.Float64},
            )
        return made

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
    picked = (place._replace(guard=truth(cell.value)) for place, cell in zip(places, mask, strict=True))
    return [place for place in picked if place.guard is not False]


def _places(array: Collection) -> list[Item]:
    if generic.is_positional(array.items):
        return generic.positions(int).items
    return certain(map(np.int64, range(len(fixed_values(array)))))


def _cell(array: Collection, place: Value, guard: logic.Bool = True) -> Value:
    present, value = lookup(array, place)
    fail(both(guard, negate(present)), IndexError())
    return value


def _at(array: Collection, keys: list[Item]) -> Collection:
    return array.holding([key._replace(value=_cell(array, key.value, key.guard)) for key in keys])


def _picked(array: Value, index: Value) -> Value:
    own = collection_of(array)
    if isinstance(index, slice) or is_container(index):
        return _at(own, _keys(own, index))
    if family(index) is not Number and not isinstance(index, Named):
        raise unusable(index, "indexing an array with")
    return _cell(own, index)


def _last_step(array: Value, index: Value) -> tuple[Value, Value]:
    """An index of several dimensions picks a row, and then a part of that."""
    *rows, last = fixed_values(index) if family(index) is tuple else [index]
    for row in rows:
        if not is_number(row):
            raise Unsupported("a column of an array (keep each column as an array of its own)")
        array = item_of(array, row)
    return array, last


def item_of(array: Value, index: Value) -> Value:
    array, index = _last_step(array, index)
    part = _picked(array, index)
    if is_container(index):
        return fresh(part)
    if isinstance(array, Box) and is_array(part):
        return View(lambda: collection_of(_picked(array, index)), partial(store, array, index))
    return part


def store(array: Value, index: Value, value: Value) -> None:
    """What is stored takes the class of the array's cells, unless those are any of Python's objects."""

    def converted(old: Value, new: Value) -> Value:
        is_typed = all(is_numpys(kind) or kind is exact.Float64 for kind in _kinds(old))
        if is_typed and len(_kinds(old)) > 1:
            raise Unsupported(
                "storing in an array that may hold ints or floats (write its numbers as floats)"
            )
        return cast(new, _kinds(old)) if is_typed else new

    array, index = _last_step(array, index)
    own, is_single = collection_of(array), not (isinstance(index, slice) or is_container(index))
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
            return fresh(array.holding([row._replace(value=reduced(row.value)) for row in array.items]))
        value, kinds = of_items(array), kinds_from(_on_arrays(function, 1), _kinds(array))
        return cast(value, kinds) if all(map(is_numpys, kinds)) or is_boolean(family(value)) else value

    return reduced


def _total(array: Collection) -> Value:
    return added([(item.guard, item.value, item.over) for item in array.items], 0)


def dot(left: Value, right: Value, /) -> Value:
    one, other = as_array(left), as_array(right)
    if _dimensions(other) > 1 or len(one.items) != len(other.items) and _dimensions(one) == 1:
        raise Unsupported("a product of matrices, or of vectors whose lengths differ")
    if _dimensions(one) > 1:
        return fresh(one.holding([row._replace(value=dot(row.value, other)) for row in one.items]))
    total, kinds = (
        _total(cellwise(operator.mul, one, other)),
        kinds_from(_on_arrays(np.dot, 1, 1), _kinds(one), _kinds(other)),
    )
    return cast(total, kinds) if all(map(is_numpys, kinds)) else total


def _converted(value: Value, /, dtype: Value = None, *, function: Function | None = None) -> Value:
    """The very same array, if its cells have the class that is asked for."""
    if not (is_array(value) or is_number(value) or function is None):
        return value
    made = cellwise(function, value) if function else as_array(value, dtype)
    return value if is_array(value) and _kinds(made) == _kinds(value) else fresh(made)


def _nonzero(array: Value, /) -> Value:
    own = as_array(array)
    return fresh(own.holding(_keys(own, cellwise(_as_type(bool), own))))


def _filled(function: Function, size: Value, /, *others: Value, **named: Value) -> Value:
    if as_number(size).value != binders.UNIVERSE:
        raise Unsupported("an array whose length varies, and is not the number of attributes")
    return fresh(generic.positions(function(1, *others, **named)[0], np.ndarray))


def _reshaped(array: Value, /, *shape: Value) -> Value:
    """The result is a view, so an array that can change gives one only of its own shape."""
    sizes = [size for each in shape for size in (fixed_values(each) if is_container(each) else [each])]
    own = as_array(array)
    if (
        len(sizes) == _dimensions(own)
        and sizes in ([-1], [1, -1])
        and (len(sizes) == 1 or len(own.items) == 1)
    ):
        return array if is_array(array) else fresh(own)
    if sizes == [1, -1] and _dimensions(own) == 1:
        return View(
            lambda: own.holding([Item(True, as_array(array))]),
            lambda rows: store(array, slice(None), rows.items[0].value),
        )
    raise Unsupported("reshaping an array other than into one row")


def _plain(function: Function, value: Value, /) -> Value:
    if is_container(value):
        return fresh(
            Collection(list, [item._replace(value=_plain(function, item.value)) for item in items_of(value)])
        )
    return (
        value
        if isinstance(value, Named) or not is_number(value)
        else cast(value, kinds_from(function, _kinds(value)))
    )


def _item(cell: Any) -> Any:
    return cell.item() if is_numpys(type(cell)) else cell


def _is_on(number: Number) -> logic.Bool:
    return negate(logic.equal_numbers(number.value, ZERO))


def _chosen(condition: logic.Bool, yes: Number, no: Number) -> arithmetic.Exact:
    return logic.choose_number(condition, yes.value, no.value), yes.span.either(no.span)


_CHOOSERS: dict[Any, Function] = {
    np.where: lambda condition, yes, no: _chosen(_is_on(condition), yes, no),
    np.maximum: lambda p, q: _chosen(logic.at_most(q.value, p.value), p, q),
    np.minimum: lambda p, q: _chosen(logic.at_most(p.value, q.value), p, q),
}
_CELLWISE: dict[Any, Function] = {
    **_CHOOSERS,
    np.sign: lambda p: (gate(logic.below(ZERO, p.value)) - gate(logic.below(p.value)), span_of(1)),
    np.logical_and: lambda p, q: (gate(both(_is_on(p), _is_on(q))), span_of(1)),
    np.logical_or: lambda p, q: (gate(logic.disjoin([_is_on(p), _is_on(q)])), span_of(1)),
    np.logical_not: lambda p: (gate(negate(_is_on(p))), span_of(1)),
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
    "any": _reduction(np.any, partial(call, any)),
    "all": _reduction(np.all, partial(call, all)),
    "max": _reduction(np.max, partial(call, max)),
    "min": _reduction(np.min, partial(call, min)),
    "mean": _reduction(np.mean, lambda array: operate(operator.truediv, _total(array), length(array.items))),
    "copy": lambda array, /: fresh(as_array(array)),
    "nonzero": lambda array, /: tuple_of(_nonzero(array)),
    "reshape": _reshaped,
    "ravel": lambda array, /: _reshaped(array, -1),
    "clip": lambda array, low, high, /: (
        call(np.minimum, call(np.maximum, array, low) if low is not None else array, high)
        if high is not None
        else call(np.maximum, array, low)
    ),
}
_CONVERTERS = (exact.exact_result, exact.numpys_result, exact.compared, exact.addable, exact.invertible)
MODELS |= {
    **{getattr(home, name): model for home in (np, np.ndarray) for name, model in _ALSO_METHODS.items()},
    **{
        f: lambda *values, f=f, model=model: fresh(cellwise(f, *values, model=model))
        for f, model in _LIKE.items()
    },
    **{f: partial(_filled, f) for f in (np.ones, np.zeros, np.full)},
    **{
        f: partial(_converted, function=f)
        for f in (*_CONVERTERS, exact.as_divisor, exact.as_float, exact.as_truth)
    },
    **dict.fromkeys(
        (np.array, vector, np.ndarray.astype), lambda value, /, dtype=None: fresh(as_array(value, dtype))
    ),
    **dict.fromkeys((np.inner, np.matmul), dot),
    np.where: lambda *given: (
        fresh(cellwise(np.where, *given)) if len(given) > 1 else call(np.nonzero, *given)
    ),
    np.asarray: _converted,
    np.atleast_2d: lambda array, /: (
        array if is_array(array) and _dimensions(array) == 2 else _reshaped(array, 1, -1)
    ),
    np.flatnonzero: _nonzero,
    np.count_nonzero: _reduction(
        np.count_nonzero, lambda array: length(collection_of(_nonzero(array)).items)
    ),
    np.append: lambda array, more, /: call(
        np.concatenate, tuple_of(array, more if is_container(more) else tuple_of(more))
    ),
    np.concatenate: lambda parts, /: fresh(
        as_array(Collection(list, [item for part in fixed_values(parts) for item in as_array(part).items]))
    ),
    np.ndarray.flatten: lambda array, /: fresh(as_array(_reshaped(array, -1))),
    np.ndarray.tolist: partial(_plain, _item),
    np.generic.item: partial(_plain, _item),
    np.ndarray.ndim: _dimensions,
    np.ndarray.size: lambda array: call(len, _reshaped(array, -1)),
    np.ndarray.shape: partial(call, lambda a: (len(a), *(a[0].shape if a.ndim > 1 else ()))),
    np.ndarray.T: lambda array: _reshaped(array, -1),
    exact.as_pythons: partial(_plain, exact.as_pythons),
    exact.settle: lambda container, /: None,
    exact.whole_divisor: lambda divisor, dividend, /: cellwise(exact.whole_divisor, divisor, dividend),
}
