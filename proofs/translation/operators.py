"""Python's operators, by the kinds of their operands."""

import math
import operator
from collections.abc import Callable, KeysView
from dataclasses import replace
from functools import partial
from typing import Any

from proofs.logic import binders
from proofs.logic.expressions import both, negate
from proofs.source_code import Unsupported
from proofs.translation import arrays, generic, logarithms, methods, text
from proofs.translation.arithmetic import COMPARISONS, compare, operate
from proofs.translation.calls import ALWAYS, INEXACT, MODELS, call, or_its_own
from proofs.translation.containers import contains, equal, identical, items_of, truth
from proofs.translation.heap import change, fresh, is_mutable
from proofs.translation.loops import Stream
from proofs.translation.methods import SET_OPERATIONS, as_set, is_subset
from proofs.translation.paths import RUN, Doubt, throw
from proofs.translation.values import (
    INT,
    Collection,
    Item,
    Number,
    Value,
    collection_of,
    family,
    is_array,
    is_container,
    is_number,
    unboxed,
    unusable,
)

Operator = Callable[..., Any]
BINARY: dict[str, Operator] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "Div": operator.truediv,
    "FloorDiv": operator.floordiv,
    "Mod": operator.mod,
    "Pow": operator.pow,
    "BitAnd": operator.and_,
    "BitOr": operator.or_,
    "BitXor": operator.xor,
    "LShift": operator.lshift,
    "RShift": operator.rshift,
    "MatMult": operator.matmul,
}
SPELLED: dict[str, Operator] = {  # each operator by the name of its class in `ast`
    **BINARY,
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "Is": operator.is_,
    "IsNot": operator.is_not,
    "USub": operator.neg,
    "UAdd": operator.pos,
    "Invert": operator.invert,
}
_UNARY: list[Operator] = [operator.neg, operator.pos, operator.invert, abs, math.floor, math.ceil]
_ON_SETS: dict[Operator, str] = {
    operator.or_: "union",
    operator.and_: "intersection",
    operator.sub: "difference",
    operator.xor: "symmetric_difference",
}


def _special_name(function: Operator) -> str:
    return function.__name__.rstrip("_")


def in_place(function: Operator) -> Operator:
    return getattr(operator, f"i{_special_name(function)}")  # type: ignore[no-any-return]


def _arithmetic(function: Operator, *operands: Value) -> Value:
    if RUN.get().has_logarithms and (special := logarithms.operated(function, *operands)) is not None:
        return special
    if all(map(is_number, operands)):
        return operate(function, *operands)
    has_array = any(map(is_array, operands))
    if any(each is None for each in operands):  # numpy raises only if the array has a cell
        throw((Doubt if has_array else TypeError)("None is not a number"))
    if has_array:
        if function is operator.matmul:
            return arrays.dot(*operands)
        return fresh(arrays.cellwise(function, *operands))
    return _of_collections(function, *operands)


def _is_set(value: Value) -> bool:
    return family(value) is frozenset or isinstance(value, methods.SetView | KeysView)


def _of_collections(function: Operator, left: Value, right: Value = None) -> Value:
    one, other = family(left), family(right)
    if function in _ON_SETS and _is_set(left) and _is_set(right):
        made = SET_OPERATIONS[_ON_SETS[function]](as_set(left), right)
        return fresh(made if one is frozenset else replace(made, mutable=True))
    if function is operator.or_ and one is dict and other is dict:
        return fresh(methods.dict_of(items_of(right), collection_of(left)))
    if one is str and function in (operator.add, operator.mod):
        return (text.filled if function is operator.mod else text.as_text)(left, right)
    if function is operator.add and one is other and one in (list, tuple):
        return fresh(Collection(one, items_of(left) + items_of(right)))
    if function is operator.mul and other in (list, tuple) and one is Number:
        return _of_collections(function, right, left)
    is_repeated = function is operator.mul and one in (list, tuple)
    if is_repeated and type(right) is int:
        return fresh(Collection(one, items_of(left) * right))
    if is_repeated and getattr(right, "value", None) == binders.UNIVERSE:
        match items_of(left):
            case [Item(True, value, _, ())] if right.kinds == INT:
                return fresh(generic.positions(value, one))
    raise unusable(right if is_number(left) and right is not None else left, "this operator on")


def _changed(function: Operator, left: Value, right: Value) -> Value:
    """An augmented assignment changes a mutable container, and makes anything else anew."""
    if not (is_mutable(left) and (is_container(left) or family(left) is list)):
        return MODELS[function](left, right)
    if is_array(left):
        arrays.store(left, slice(None), arrays.cellwise(in_place(function), left, right, model=function))
    elif family(left) is list and function is operator.add and not is_array(right):
        methods.extend(left, right)
    elif is_array(right):
        raise Unsupported("changing a list by an array, which numpy does cell by cell (make both arrays)")
    else:
        change(left, unboxed(_of_collections(function, left, right)))
    return left


def _compared(function: Operator, left: Value, right: Value) -> Value:
    if all(is_number(each) or type(each) is float for each in (left, right)):
        return compare(function, left, right)
    if (is_array(left) or is_array(right)) and left is not None and right is not None:
        return fresh(arrays.cellwise(function, left, right))
    if function in (operator.eq, operator.ne):
        if _is_set(left) and _is_set(right):
            left, right = as_set(left), as_set(right)
        return equal(left, right) if function is operator.eq else negate(equal(left, right))
    if left is None or right is None:
        throw(TypeError("None has no order"))
    if not (_is_set(left) and _is_set(right)):
        raise unusable(right if is_number(left) else left, "ordering")
    small, large = (left, right) if function in (operator.lt, operator.le) else (right, left)
    return both(
        is_subset(small, large), function in (operator.le, operator.ge) or negate(is_subset(large, small))
    )


def _is_among(member: Value, values: Value) -> bool:
    """An iterator is gone through only as far as the first match."""
    return any(each == member for each in values)


def _contains(container: Value, member: Value) -> Value:
    if isinstance(unboxed(container), Stream):
        return call(_is_among, member, container)
    return contains(container, member)


def _by_container(name: str, container: Value, /, *others: Value) -> Value:
    return getattr(arrays if is_array(container) else methods, name)(container, *others)


_MODELS: dict[Operator, Operator] = {
    **{f: partial(_arithmetic, f) for f in (*BINARY.values(), *_UNARY)},
    **{in_place(f): partial(_changed, f) for f in BINARY.values()},
    **{f: partial(_compared, f) for f in COMPARISONS},
    operator.getitem: partial(_by_container, "item_of"),
    operator.setitem: partial(_by_container, "store"),
    operator.delitem: methods.delete,
}
MODELS |= {function: or_its_own(_special_name(function), model) for function, model in _MODELS.items()}
MODELS |= {
    operator.contains: lambda *operands: truth(or_its_own("contains", _contains)(*operands)),
    list.__getitem__: methods.item_of,
    dict.__getitem__: methods.item_of,
    pow: MODELS[operator.pow],
    operator.is_: identical,
    operator.is_not: lambda left, right, /: negate(identical(left, right)),
    operator.not_: lambda value, /: negate(truth(value)),
    operator.truth: truth,
}
ALWAYS |= {operator.setitem, operator.delitem, operator.is_, operator.is_not}
INEXACT |= {
    operator.truediv,
    operator.pow,
    operator.mul,
    operator.add,
    operator.sub,
    operator.floordiv,
    operator.mod,
}
