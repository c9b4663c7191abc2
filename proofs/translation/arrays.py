"""numpy's arrays. An operation is done cell by cell, and numpy says on samples what class each result has.

An array of more dimensions holds its rows as arrays. One that a mask has picked has guards on its cells.
"""

import operator
from collections.abc import Callable
from functools import cache, partial
from itertools import filterfalse
from typing import Any

import numpy as np

from learners.exact import arithmetic as exact
from learners.mutable import vector
from proofs.logic import binders
from proofs.logic import expressions as logic
from proofs.logic.expressions import ZERO, both, gate, negate
from proofs.source_code import Unsupported
from proofs.translation import arithmetic, generic
from proofs.translation.arithmetic import COMPARISONS, added, as_bit, cast, compare, kinds_from, operate
from proofs.translation.calls import ALWAYS, MODELS, call, for_each, in_python, members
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
    with_values,
)

Function = Callable[..., Any]
_PRESENCE = operator.attrgetter("guard", "over")  # what says where an item is there
_NUMPYS_BOOLEAN, _NUMPYS_INT = frozenset[type]([np.bool_]), frozenset[type]([np.int64])


def _dimensions(value: Value) -> int:
    if not is_container(value):
        return 0
    items = collection_of(value).items
    return 1 + _dimensions(items[0].value) if items else 1


def _kinds(value: Value) -> Kinds:
    """Return the classes that a number, or the cells of an array, may have."""
    if is_container(value):
        cells = (item.value for item in collection_of(value).items)
        return frozenset(kind for cell in cells for kind in _kinds(cell)) or frozenset([np.float64])
    return _NUMPYS_INT if isinstance(value, Named) and value.kind is int else as_number(value).kinds


@cache
def _on_arrays(function: Function, *dimensions: int) -> Function:
    """Return the function of sample cells, each of which is put in an array of so many dimensions. It gives a cell."""

    def holding(cell: Any, depth: int) -> Any:
        return np.full([1] * depth, cell, None if is_numpys(type(cell)) else object) if depth else cell

    def of_cells(*cells: Any) -> Any:
        made = function(*map(holding, cells, dimensions))
        return made.flat[0] if isinstance(made, np.ndarray) else made

    return of_cells


@cache
def _among(others: Kinds, dtype: Value) -> Function:
    """Return a function that gives what a number becomes in an array with numbers of other classes. Among objects it is one of Python's."""

    def as_a_cell(number: Any) -> Any:
        array = np.array([*(kind(1) for kind in others), number], dtype)
        return _item(array[-1]) if array.dtype == object else array[-1]

    return as_a_cell


def _content(array: Value) -> Collection:
    """Return what the array and its rows hold now."""
    return with_parts(array, _content) if has_rows(array) else collection_of(array)


def as_array(value: Value, dtype: Value = None) -> Collection:
    if is_array(value):
        generic.require_own(own := _content(value))
        return own if dtype is None else cellwise(_as_type(dtype), own)
    if not is_container(value) or family(value) in KEYED:
        raise unusable(value, "in place of an array or a list,")
    items = items_of(value)
    if items and is_container(items[0].value):
        rows = with_values(partial(as_array, dtype=dtype), items)
        if len({_kinds(row.value) for row in rows}) > 1:
            raise Unsupported("an array whose rows hold numbers of different classes (give it a dtype)")
        return Collection(np.ndarray, rows)
    possible = {(_kinds(item.value), item.guard is True) for item in items}
    sure = frozenset(kind for kinds, is_there in possible if is_there and len(kinds) == 1 for kind in kinds)
    likes = {_among(sure | {kind}, dtype) for kinds, _ in possible for kind in kinds}

    def cell(number: Value) -> Value:
        kinds = frozenset[type]().union(*(kinds_from(like, _kinds(number)) for like in likes))
        return number if isinstance(number, Named) else cast(number, kinds)

    return Collection(np.ndarray, with_values(cell, items))


@cache
def _as_type(dtype: Value) -> Function:
    return lambda array: array.astype(dtype)


def _broadcast(of_cells: Function, *operands: Value) -> Value:
    """Apply the function to each row of cells. An operand of fewer dimensions, or of length 1, serves every row."""
    depth = max(depths := list(map(_dimensions, operands)))
    if not depth:
        return of_cells(*operands)
    columns = [
        collection_of(operand).items if own == depth else [Item(True, operand)]
        for operand, own in zip(operands, depths, strict=True)
    ]
    first = next(filterfalse(_is_single, columns), columns[0])

    def aligned(column: list[Item]) -> list[Value]:
        if _is_single(column):
            return [column[0].value] * len(first)
        items = list(map(generic.renamed, column, first))
        if len(column) != len(first) or list(map(_PRESENCE, items)) != list(map(_PRESENCE, first)):
            raise Unsupported("an operation on arrays whose lengths may differ (pick both with one mask)")
        return [item.value for item in items]

    rows = zip(first, *map(aligned, columns), strict=True)
    return Collection(np.ndarray, [item.holding(_broadcast(of_cells, *row)) for item, *row in rows])


def _is_single(items: list[Item]) -> bool:
    return list(map(_PRESENCE, items)) == [(True, ())]


def cellwise(function: Function, *values: Value, model: Function | None = None) -> Value:
    """Return the function's result, whose cells have the value that its model gives. With no model it only converts them."""
    operands = [as_array(value) if is_container(value) else value for value in values]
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
        given = frozenset(kind for number in numbers for kind in number.kinds if not is_numpys(kind))
        return arithmetic.result(_CHOOSERS[model](*numbers), (given | INT | FRACTION) - BOOL, *numbers)

    return _broadcast(of_cells, *operands)


def _keys(array: Collection, index: Value) -> list[Item]:
    """Return the places that a slice, a mask or a list of positions names, as the values of items."""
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
    return _at(own, _keys(own, index)) if _names_several(index) else _cell(own, index)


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
            return fresh(with_parts(array, reduced))
        value, kinds = of_items(array), kinds_from(_on_arrays(function, 1), _kinds(array))
        return cast(value, kinds) if all(map(is_numpys, kinds)) or is_boolean(family(value)) else value

    return reduced


def _total(array: Collection) -> Value:
    return added(array.items)


def dot(left: Value, right: Value, /) -> Value:
    one, other = as_array(left), as_array(right)
    if _dimensions(other) > 1 or (_dimensions(one) == 1 and len(one.items) != len(other.items)):
        raise Unsupported(
            "a product of matrices, or of vectors whose lengths differ (keep the weights as one vector)"
        )
    if _dimensions(one) > 1:
        return fresh(with_parts(one, lambda row: dot(row, other)))
    total = _total(cellwise(operator.mul, one, other))
    kinds = kinds_from(_on_arrays(np.dot, 1, 1), _kinds(one), _kinds(other))
    return cast(total, kinds) if all(map(is_numpys, kinds)) else total


def _unless_alike(value: Value, converted: Value) -> Value:
    """Return the very same array if its cells have the class that is asked for, and otherwise the converted one."""
    return value if is_array(value) and _kinds(converted) == _kinds(value) else fresh(converted)


def _asarray(value: Value, /, dtype: Value = None) -> Value:
    return _unless_alike(value, as_array(value, dtype))


def _converted(function: Function, value: Value, /) -> Value:
    return _unless_alike(value, cellwise(function, value)) if is_array(value) or is_number(value) else value


def _made_exact(function: Function, value: Value, /) -> Value:
    """The cells of an array of objects are converted where they are."""
    if is_array(value) and isinstance(value, Box) and not _is_typed(value):
        change(value, cellwise(exact.exact_number, value))
    return value if function is exact.settle else _converted(function, value)


def _nonzero(array: Value, /) -> Value:
    own = as_array(array)
    return fresh(own.holding(_keys(own, cellwise(_as_type(bool), own))))


def _filled(function: Function, size: Value, /, *others: Value, **named: Value) -> Value:
    if as_number(size).value != binders.UNIVERSE:
        raise Unsupported("an array whose length varies, and is not the number of attributes")
    return fresh(generic.positions(function(1, *others, **named)[0], np.ndarray))


def _reshaped(array: Value, /, *shape: Value) -> Value:
    """The result is a view, so it is the array itself, or has that as its only row."""
    sizes = [size for part in shape for size in (fixed_values(part) if is_container(part) else [part])]
    array = _asarray(array)
    match sizes, _dimensions(array):
        case [-1], 1:
            return array
        case [1, -1], 1:
            return boxed(Collection(np.ndarray, [Item(True, array)]))
        case [1, -1], 2 if len(collection_of(array).items) == 1:
            return array
    raise Unsupported("reshaping an array other than into one row (keep it as a vector)")


def _flat(array: Value, /) -> Value:
    return _reshaped(array, -1)


def _ravelled(array: Value, /) -> Value:
    if isinstance(array, View):
        raise Unsupported("ravel() of a slice, which may be a copy or a view (use flatten() or reshape(-1))")
    return _flat(array)


def _plain(function: Function, value: Value, /) -> Value:
    if is_container(value):
        return fresh(Collection(list, with_values(partial(_plain, function), items_of(value))))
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
    return _joined(tuple_of(_flat(array), _flat(more) if is_container(more) else tuple_of(more)))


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
    np.logical_and: lambda p, q: as_bit(both(truth(p), truth(q))),
    np.logical_or: lambda p, q: as_bit(logic.disjoin([truth(p), truth(q)])),
    np.logical_not: lambda p: as_bit(negate(truth(p))),
    np.zeros_like: lambda p: (ZERO, span_of(0)),
    np.ones_like: lambda p: as_bit(True),
}
arithmetic.MODELS |= _CELLWISE
_LIKE: dict[Any, Any] = {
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
    **{f.__name__: _reduction(getattr(np, f.__name__), in_python(f)) for f in (any, all, max, min)},
    "mean": _reduction(np.mean, lambda array: operate(operator.truediv, _total(array), call(len, array))),
    "copy": lambda array, /: fresh(as_array(array)),
    "nonzero": lambda array, /: tuple_of(_nonzero(array)),
    "reshape": _reshaped,
    "ravel": _ravelled,
    "clip": in_python(_clip),
    "argmax": in_python(_place_of, max),
    "argmin": in_python(_place_of, min),
}
MODELS |= {
    **members(np, np.ndarray, **_ALSO_METHODS),
    **for_each(lambda f, *values: fresh(cellwise(f, *values, model=_LIKE.get(f))), *_CELLWISE, *_LIKE),
    **for_each(_filled, np.ones, np.zeros, np.full),
    **for_each(_converted, exact.compared, exact.addable, exact.invertible, exact.as_truth),
    **for_each(
        _made_exact, exact.exact_result, exact.numpys_result, exact.as_divisor, exact.as_float, exact.settle
    ),
    **dict.fromkeys(
        (np.array, vector, np.ndarray.astype), lambda value, /, dtype=None: fresh(as_array(value, dtype))
    ),
    np.inner: dot,
    np.matmul: dot,
    np.where: lambda *given: (
        fresh(cellwise(np.where, *given)) if len(given) > 1 else call(np.nonzero, *given)
    ),
    np.asarray: _asarray,
    np.atleast_2d: lambda array, /: _reshaped(array, 1, -1),
    np.flatnonzero: _nonzero,
    np.count_nonzero: _reduction(np.count_nonzero, lambda array: call(len, _nonzero(array))),
    np.append: _append,
    np.concatenate: _joined,
    np.int64: lambda number, /: cast(number, _NUMPYS_INT),
    np.ndarray.flatten: lambda array, /: fresh(_flat(array)),
    np.ndarray.tolist: partial(_plain, _item),
    np.generic.item: partial(_plain, _item),
    np.ndarray.ndim: _dimensions,
    np.ndarray.size: lambda array: call(len, _flat(array)),
    np.ndarray.shape: in_python(lambda a: (len(a), *(a[0].shape if a.ndim > 1 else ()))),
    np.ndarray.T: _flat,
    exact.as_pythons: partial(_plain, exact.as_pythons),
    exact.whole_divisor: partial(cellwise, exact.whole_divisor),
}
ALWAYS.add(np.where)  # of plain numbers numpy would make an array of no dimensions
