"""Python's operators, by the kinds of their operands."""

import math
import operator
from collections.abc import Callable, KeysView
from dataclasses import replace
from functools import partial
from types import NoneType
from typing import Any

from proofs.logic import binders
from proofs.logic.expressions import both, negate, same
from proofs.source_code import Unsupported
from proofs.translation import arrays, generic, logarithms, methods, text
from proofs.translation.arithmetic import COMPARISONS, compare, operate
from proofs.translation.calls import ALWAYS, INEXACT, MODELS, call, for_each, or_its_own
from proofs.translation.containers import contains, equal, identical, items_of, truth
from proofs.translation.heap import change, fresh, is_mutable
from proofs.translation.methods import SET_OPERATIONS, as_set, is_subset
from proofs.translation.paths import RUN, Doubt, throw
from proofs.translation.streams import Stream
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
    if NoneType in map(type, operands):  # numpy raises only if the array has a cell
        throw((Doubt if has_array else TypeError)("None is not a number"))
    if not has_array:
        return _of_collections(function, *operands)
    return (
        arrays.dot(*operands) if function is operator.matmul else fresh(arrays.cellwise(function, *operands))
    )


def _is_set(value: Value) -> bool:
    return family(value) is frozenset or isinstance(value, methods.SetView | KeysView)


def _of_collections(function: Operator, left: Value, right: Value = None) -> Value:
    one, other = family(left), family(right)
    if function in SET_OPERATIONS and _is_set(left) and _is_set(right):
        made = SET_OPERATIONS[function](as_set(left), right)
        return fresh(made if one is frozenset else replace(made, mutable=True))
    if function is operator.or_ and one is other is dict:
        return fresh(methods.dict_of(items_of(right), collection_of(left)))
    if one is str and function in (operator.add, operator.mod):
        return (text.filled if function is operator.mod else text.as_text)(left, right)
    if function is operator.add and one is other and one in (list, tuple):
        return fresh(Collection(one, items_of(left) + items_of(right)))
    if function is operator.mul and one is Number and other in (list, tuple):
        return _of_collections(function, right, left)
    if function is operator.mul and one in (list, tuple):
        match items_of(left), right:
            case items, _ if type(right) is int:
                return fresh(Collection(one, items * right))
            case [Item(True, value, _, ())], Number(binders.UNIVERSE, kinds) if kinds == INT:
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
    if all(is_number(side) or type(side) is float for side in (left, right)):
        return compare(function, left, right)
    has_none = left is None or right is None
    if (is_array(left) or is_array(right)) and not has_none:
        return fresh(arrays.cellwise(function, left, right))
    are_sets = _is_set(left) and _is_set(right)
    if function in (operator.eq, operator.ne):
        if are_sets:
            left, right = as_set(left), as_set(right)
        return same(function is operator.eq, equal(left, right))
    if has_none:
        throw(TypeError("None has no order"))
    if not are_sets:
        raise unusable(right if is_number(left) else left, "ordering")
    small, large = (left, right) if function in (operator.lt, operator.le) else (right, left)
    return both(
        is_subset(small, large), function in (operator.le, operator.ge) or negate(is_subset(large, small))
    )


def _is_among(member: Value, values: Value) -> bool:
    """An iterator is gone through only as far as the first match."""
    return any(value == member for value in values)


def _contains(container: Value, member: Value) -> Value:
    if isinstance(unboxed(container), Stream):
        return call(_is_among, member, container)
    return contains(container, member)


def _by_container(name: str, container: Value, /, *others: Value) -> Value:
    return getattr(arrays if is_array(container) else methods, name)(container, *others)


_MODELS: dict[Operator, Operator] = {
    **for_each(
        _arithmetic, *BINARY.values(), operator.neg, operator.pos, operator.invert, abs, math.floor, math.ceil
    ),
    **{in_place(function): partial(_changed, function) for function in BINARY.values()},
    **for_each(_compared, *COMPARISONS),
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
