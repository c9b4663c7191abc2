"""One-dimensional numpy, where nothing overflows, rounds or is truncated.

An array holds Python's own numbers, as those of `--exact` do, or else numpy's booleans or int64s. The latter are
NumpyScalars, and are refused unless they are surely small. An operation is done cell by cell with the interpreter's own.
Whatever would give a view of an array is refused.
"""

import ast
import sys
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any, TypeAlias

from learners.mutable import is_ndarray
from proofs.logic import expressions as logic
from proofs.logic.expressions import Bool
from proofs.source_code import Unsupported
from proofs.translation.library import FUNCTIONS
from proofs.translation.merging import merge
from proofs.translation.operations import Fail, truth
from proofs.translation.values import (
    Array,
    Guarded,
    NumpyScalar,
    Value,
    as_bool,
    as_number,
    certain,
    family,
    fixed_items,
    items_of,
    make_number,
    make_sequence,
    map_items,
    position_in,
    unguarded,
    unwrapped,
)

Operate: TypeAlias = Callable[[ast.operator | ast.cmpop, Value, Value], Value]
MACHINE_NUMBERS = (
    "numpy's own ints and floats, which overflow and round (add --exact, and keep to floats: write 0.0 for 0)"
)
_SMALL = 2**31
_LOGICAL = (ast.BitAnd, ast.BitOr, ast.BitXor)
_METHODS = ("dot", "sum", "any", "all", "copy", "astype", "tolist")


def is_array(value: Value) -> bool:
    return isinstance(value, Array) or is_ndarray(value)


def array_of(items: Guarded, of_objects: bool = True) -> Array:
    """Of Python's numbers, or else with the type that numpy gives to booleans or ints."""
    import numpy

    families = {family(item) for _, item in items}
    if not (families <= {Fraction} or (families == {bool} and not of_objects)):
        raise Unsupported("an array of anything but exact numbers, or booleans alone (add --exact)")
    return Array(items if of_objects else map_items(_in_numpy, items), numpy.ndarray)


def as_fraction(value: Value, /) -> Value:
    return make_number(as_number(unwrapped(value)).value, Fraction)


def _in_numpy(value: Value) -> NumpyScalar:
    if not _is_small(value):
        raise Unsupported(MACHINE_NUMBERS)
    return NumpyScalar(value)


def _is_small(value: Value) -> bool:
    """Whether it is a boolean, or an int that depends on conditions but on no varying number."""
    number = as_number(value)
    size = sum(max(each, -each) for each in (number.value.constant, *number.value.parts.values()))
    return number.kind is int and logic.indicators(number.value) is not None and size < _SMALL


def _array(value: Any) -> Array | None:
    """None for a scalar."""
    if isinstance(value, Array):
        return value
    if is_array(value):
        if value.ndim != 1:
            raise Unsupported("an array of more or fewer dimensions than one")
        if value.dtype.name not in ("object", "bool", "int64"):
            raise Unsupported(MACHINE_NUMBERS)
        return array_of(items_of(value.tolist()), value.dtype.hasobject)
    if family(value) not in (list, tuple):
        return None
    cells = fixed_items(value)
    of_objects = any(map(is_object, cells))
    return array_of(certain(cells if of_objects else map(unwrapped, cells)), of_objects)


def is_object(operand: Value) -> bool:
    """Whether it makes numpy compute with Python's numbers."""
    if (array := _array(operand)) is not None:
        return not any(isinstance(cell, NumpyScalar) for _, cell in array.items)
    return family(operand) is Fraction and as_number(operand).kind is Fraction


def cellwise(function: Callable[..., Value], *operands: Value, of_objects: bool | None = None) -> Value:
    """By default the result holds Python's numbers if an operand does."""
    arrays = list(map(_array, operands))
    shapes = {tuple(guard for guard, _ in each.items) for each in arrays if each is not None}
    if of_objects is None:
        of_objects = any(map(is_object, operands))
        scalars = [unwrapped(each) for each, array in zip(operands, arrays, strict=True) if array is None]
        if shapes and not of_objects and not all(map(_is_small, scalars)):
            raise Unsupported(MACHINE_NUMBERS)
    if not shapes:
        result = function(*map(unwrapped, operands))
        return result if of_objects else _in_numpy(result)
    if len(shapes) > 1:
        raise Unsupported("an operation on arrays whose lengths may differ")
    guards = shapes.pop()
    columns = [
        [scalar] * len(guards) if each is None else unguarded(each.items)
        for scalar, each in zip(operands, arrays, strict=True)
    ]
    rows = zip(guards, *columns, strict=True)
    return array_of([(guard, function(*map(unwrapped, cells))) for guard, *cells in rows], of_objects)


def _number(cell: Value) -> Value:
    if family(cell) is bool:
        raise Unsupported("a boolean where numpy would not take it for an int64")
    return cell


def _chosen(condition: Value, yes: Value, no: Value) -> Value:
    if family(yes) is not family(no):
        raise Unsupported("a choice between a number and a boolean in numpy")
    return merge(truth(condition), yes, no)


class Numpy:
    def __init__(self, operate: Operate, fail: Fail) -> None:
        self._operate, self._fail = operate, fail

    def operated(self, op: ast.operator | ast.cmpop, left: Value, right: Value) -> Value:
        if isinstance(op, ast.MatMult):
            return self._dot(left, right)
        if isinstance(op, ast.Is | ast.IsNot | ast.In | ast.NotIn):
            if isinstance(op, ast.Is | ast.IsNot) and (left is None or right is None):
                return isinstance(op, ast.IsNot)
            raise Unsupported("`is` or `in` on an array")
        if not (is_array(left) or is_array(right) or is_object(left) or is_object(right)) and not (
            _is_small(unwrapped(left)) and _is_small(unwrapped(right))
        ):
            raise Unsupported(NumpyScalar.unusable)
        of_objects = False if isinstance(op, ast.cmpop) else None
        return cellwise(partial(self._of_cells, op), left, right, of_objects=of_objects)

    def _of_cells(self, op: ast.operator | ast.cmpop, left: Value, right: Value) -> Value:
        if isinstance(op, ast.operator) and (family(left) is family(right) is bool) != isinstance(
            op, _LOGICAL
        ):
            raise Unsupported("arithmetic on two of numpy's booleans, or logic on its numbers")
        return self._operate(op, _number(left) if isinstance(op, ast.Pow) else left, right)

    def inverted(self, array: Value) -> Value:
        return cellwise(lambda cell: self._of_cells(ast.BitXor(), cell, True), array)

    def item(self, container: Value, index: Value) -> Value:
        if not is_array(container):
            raise Unsupported("an array as the index of anything else")
        cells = fixed_items(array := self._whole(container))
        if type(index) is int:
            return cells[position_in(len(cells), index)]
        return self._picked(array, self._mask(index, len(cells)))

    @staticmethod
    def _picked(array: Array, mask: list[Bool]) -> Array:
        return Array(list(zip(mask, fixed_items(array), strict=True)), array.kind)

    def stored(self, container: Value, index: Value, value: Value) -> Value:
        array = self._whole(container)
        old, of_objects = fixed_items(array), is_object(array)
        if type(index) is int:
            mask: list[Bool] = [place == position_in(len(old), index) for place in range(len(old))]
        else:
            mask = self._mask(index, len(old))
        if of_objects and isinstance(value, NumpyScalar):
            raise Unsupported(NumpyScalar.unusable)
        value = cellwise(as_fraction, value, of_objects=True) if of_objects else value
        new = cellwise(lambda _, cell: cell, self._picked(array, mask), value, of_objects=of_objects)
        cells = [merge(chosen, cell, item) for (chosen, cell), item in zip(items_of(new), old, strict=True)]
        return self.assigned(array, Array(certain(cells), array.kind))

    @staticmethod
    def assigned(old: Value, new: Value) -> Value:
        """An array that is changed in place keeps its dtype."""
        before, after = (
            [(family(item), family(unwrapped(item))) for _, item in items_of(each)] for each in (old, new)
        )
        if before != after:
            raise Unsupported("storing in an array what is not of its type")
        return new

    def _mask(self, index: Value, size: int) -> list[Bool]:
        cells = list(map(unwrapped, fixed_items(self._whole(index)))) if is_array(index) else None
        if cells is None or len(cells) != size or any(family(cell) is not bool for cell in cells):
            raise Unsupported("indexing an array with anything but a fixed int or a mask such as `x == 1`")
        return list(map(as_bool, cells))

    @staticmethod
    def _whole(value: Value) -> Array:
        if (array := _array(value)) is None:
            raise Unsupported("a number where numpy is given an array")
        fixed_items(array)
        return array

    def method(self, owner: Value, name: str, arguments: list[Value]) -> Value:
        if name not in _METHODS:
            raise Unsupported(f"the method {name} of an array")
        result: Value = getattr(self, f"_{name}")(owner, *arguments)
        return result

    def function(self, callee: Value) -> Callable[..., Value] | None:
        numpy = sys.modules.get("numpy")
        models: dict[str, Callable[..., Value]] = {
            **{
                name: getattr(self, f"_{name}")
                for name in ("dot", "sum", "any", "all", "copy", "where", "sign", "append")
            },
            **dict.fromkeys(("inner", "matmul"), self._dot),
            **dict.fromkeys(("array", "asarray"), self._copy),
            "multiply": lambda one, other, /: cellwise(partial(self._of_cells, ast.Mult()), one, other),
            "abs": lambda value, /: cellwise(lambda cell: FUNCTIONS[abs](self._fail, _number(cell)), value),
            "maximum": partial(self._extreme, ast.GtE()),
            "minimum": partial(self._extreme, ast.LtE()),
        }
        return next(
            (model for name, model in models.items() if numpy and getattr(numpy, name) is callee), None
        )

    def _dot(self, left: Value, right: Value, /) -> Value:
        return self._sum(self.operated(ast.Mult(), self._whole(left), self._whole(right)))

    def _sum(self, array: Value, /) -> Value:
        total = FUNCTIONS[sum](self._fail, self._tolist(array))
        return total if is_object(array) else _in_numpy(total)

    def _any(self, array: Value, /) -> Value:
        return NumpyScalar(FUNCTIONS[any](self._fail, self._copy(array)))

    def _all(self, array: Value, /) -> Value:
        return NumpyScalar(FUNCTIONS[all](self._fail, self._copy(array)))

    def _copy(self, array: Value, /, dtype: Value = None) -> Value:
        if dtype is None:
            return array if isinstance(array, Array) else self._whole(array)
        if dtype is not object:
            raise Unsupported(MACHINE_NUMBERS)
        return array_of(items_of(self._tolist(array)) if is_array(array) else certain(fixed_items(array)))

    def _tolist(self, array: Value, /) -> Value:
        return make_sequence(map_items(unwrapped, items_of(self._copy(array))), list)

    def _astype(self, array: Value, kind: Value, /) -> Value:
        return cellwise(truth, array, of_objects=False) if kind is bool else self._copy(array, kind)

    def _where(self, condition: Value, yes: Value, no: Value, /) -> Value:
        return cellwise(_chosen, self._astype(self._whole(condition), bool), yes, no)

    def _sign(self, value: Value, /) -> Value:
        def sign(cell: Value) -> Value:
            return merge(
                truth(self._operate(ast.Gt(), _number(cell), 0)),
                1,
                merge(truth(self._operate(ast.Lt(), cell, 0)), -1, 0),
            )

        return cellwise(sign, value)

    def _append(self, array: Value, more: Value, /) -> Value:
        extra = _array(more) or self._whole(make_sequence([(True, more)], list))
        cells = [*fixed_items(self._whole(array)), *fixed_items(extra)]
        return array_of(certain(map(unwrapped, cells)), is_object(array) or is_object(extra))

    def _extreme(self, beats: ast.cmpop, one: Value, other: Value, /) -> Value:
        return cellwise(lambda a, b: _chosen(self._operate(beats, a, b), a, b), one, other)
