"""The interpreter: calls, and on top of them code that changes its own object, as `learners/mutable.py` runs it.

The object is a Record that the method owns, so a change rebinds it, and the method hands it back with its result.
That is exact while no container in it has a second reference, which the rules of ownership see to.
"""

import ast
import inspect
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from types import FunctionType
from typing import Any

from learners import mutable
from learners.exact import arithmetic
from learners.mutable import Vector
from proofs.source_code import (
    Definition,
    Unsupported,
    assigned_in,
    is_among,
    is_super,
    plain_signature,
    source_of,
    stored_in,
)
from proofs.translation.arrays import array_of, as_fraction, cellwise, is_array, is_object
from proofs.translation.calls import Calls, Super, bound_arguments, is_scalar
from proofs.translation.frames import Frame, fields_in
from proofs.translation.library import is_mutable
from proofs.translation.values import (
    Array,
    NumpyScalar,
    Record,
    Value,
    are_certain,
    as_number,
    certain,
    entries_of,
    family,
    fields_of,
    fixed_items,
    forms_of,
    is_symbolic,
    items_of,
    make_dict,
    make_number,
    make_pair,
    make_record,
    make_sequence,
    natively,
    unguarded,
    unwrapped,
)


class Interpreter(Calls):
    def model_of(self, callee: Value) -> Callable[..., Value] | None:
        if not isinstance(callee, FunctionType):
            return super().model_of(callee)
        models: dict[Value, Callable[..., Value]] = {
            mutable.instead: lambda real, spelled_out, /, *arguments: self.call(
                spelled_out, list(arguments), {}
            ),
            mutable.invoke: self._invoke,
            mutable.stored: _stored,
            mutable.vector: lambda cells, /: array_of(items_of(cells), of_objects=False),
            arithmetic.exact_result: _as_exact,
            arithmetic.numpys_result: _as_exact,
            arithmetic.whole_divisor: lambda divisor, dividend, /: divisor,
            arithmetic.floor_quotient: partial(self.operate, ast.FloorDiv()),
            **dict.fromkeys(
                (arithmetic.invertible, arithmetic.compared, arithmetic.addable, arithmetic.as_pythons),
                lambda value, /: value,
            ),
            arithmetic.as_divisor: partial(cellwise, as_fraction, of_objects=True),
            arithmetic.as_float: as_fraction,
            arithmetic.power: partial(cellwise, self._power, of_objects=True),
        }
        return models.get(callee) or super().model_of(callee)

    def _power(self, base: Value, exponent: Value) -> Value:
        if not is_symbolic(base) and not is_symbolic(exponent):
            return natively(arithmetic.power, base, exponent)
        if not is_symbolic(exponent):
            return self.operate(ast.Pow(), base, exponent)
        result = as_number(self.operate(ast.Pow(), as_fraction(base), exponent))
        return make_number(result.value, Fraction if as_number(base).kind is Fraction else None)

    def _invoke(self, kind: Value, state: Value, method: str, /, *arguments: Value) -> Value:
        if not isinstance(kind, type):
            return self._apply(getattr(kind, method), state, *arguments)
        entries = entries_of(state)
        if not are_certain(entries.values()):
            raise Unsupported("a field that the model does not always have (give it a value in __init__)")
        fields = {str(name): _thawed(field) for name, (_, field) in entries.items()}
        hooks = (inspect.getattr_static(kind, name, None) for name in ("__setattr__", "__getattribute__"))
        if any(isinstance(hook, FunctionType) for hook in hooks) or any(
            hasattr(inspect.getattr_static(kind, name, None), "__set__") for name in fields
        ):
            raise Unsupported(f"a {kind.__name__}, which runs code of its own when a field is read or set")
        model = Record(kind, fields)
        result, after, owned = self._changing(
            inspect.getattr_static(kind, method),
            model,
            {"", *(f".{name}" for name in fields)},
            list(arguments),
        )
        if after is model:
            return make_pair(result, state)
        new = fields_of(after) or {}
        containers = {name: field for name, field in new.items() if _may_change(field)}
        if sum(f".{name}" not in owned for name in containers) > 1 or any(
            map(_holds_a_container, new.values())
        ):
            raise Unsupported("a model whose fields may share a container, or hold one inside another")
        return make_pair(result, make_dict({name: (True, _wrapped(field)) for name, field in new.items()}))

    def _apply(self, function: Any, state: Value, /, *arguments: Value) -> Value:
        private = _thawed(state)
        result, after, _ = self._changing(function, private, {""}, list(arguments))
        if after is not private and _rebinds_first(source_of(function)):
            if is_among(None, forms_of(result)):
                raise Unsupported("a function that gives its state another value, and may return nothing")
            after = private
        return make_pair(
            state if result is private else result, state if after is private else _stored(after)
        )

    def _changing(
        self, function: Value, first: Value, owned: set[str], arguments: list[Value]
    ) -> tuple[Value, Value, set[str]]:
        """A function's result, its first argument afterwards, and what of that is still owned: "" or ".field"."""
        if not isinstance(function, FunctionType) or not function.__code__.co_argcount:
            raise Unsupported("a model's method that is not a plain function")
        definition, name = source_of(function), function.__code__.co_varnames[0]
        if isinstance(first, Record) and _rebinds_first(definition):
            raise Unsupported(f"assigning to `{name}`")
        frame = Frame(function, assigned_in(definition), owned={name + each for each in owned}, receiver=name)
        names = bound_arguments(plain_signature(function), [first, *arguments], {})
        result, after = fixed_items(self._result_of(self._enter(definition, frame, names)))
        kept = {
            each.removeprefix(name)
            for each in set.intersection(*frame.kept)
            if each.partition(".")[0] == name
        }
        return result, after, kept

    def statement_value(self, node: ast.expr) -> Value:
        frame, name = self.frame, self.frame.receiver
        if not (name and isinstance(node, ast.Call) and (method := self._changing_method(node, name))):
            return super().statement_value(node)
        arguments = [self.value(each) for each in node.args]
        if name not in frame.owned or any(
            live.place.partition(".")[0] == name for live in self.exits.iterating
        ):
            raise Unsupported(f"a method that changes `{name}` while something else refers to it")
        lent = {name, *fields_in(frame.owned, name)}
        result, frame.names[name], kept = self._changing(
            method, frame.names[name], {each.removeprefix(name) for each in lent}, arguments
        )
        frame.owned = frame.owned - lent | {name + each for each in kept}
        if not is_scalar(result):
            frame.disown(name)
        return result

    def _changing_method(self, node: ast.Call, name: str) -> FunctionType | None:
        """The method that `self.method(...)` or `super().method(...)` calls, if it may change the object."""
        model, found = self.frame.names.get(name), None
        if isinstance(model, Record) and isinstance(node.func, ast.Attribute) and not node.keywords:
            if is_super(node.func.value) and isinstance(parent := self.parent(), Super):
                found = parent.method(node.func.attr)
            elif self.frame.place_of(node.func.value) == name and node.func.attr not in model.fields:
                found = inspect.getattr_static(model.kind, node.func.attr, None)
        return found if isinstance(found, FunctionType) and _may_change_first(source_of(found)) else None


@lru_cache(maxsize=256)
def _rebinds_first(definition: Definition) -> bool:
    first = [*definition.args.posonlyargs, *definition.args.args][0].arg
    in_place = [ast.unparse(node.target) for node in ast.walk(definition) if isinstance(node, ast.AugAssign)]
    return stored_in(definition).count(first) > in_place.count(first)


@lru_cache(maxsize=256)
def _may_change_first(definition: Definition) -> bool:
    """If it is wrongly False, the change is refused."""
    return any(
        (isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load))
        or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Call))
        for node in ast.walk(definition)
    )


def _may_change(value: Value) -> bool:
    return any(is_mutable(each) or is_array(each) for each in forms_of(value))


def _holds_a_container(value: Value) -> bool:
    return any(
        _may_change(part) or _holds_a_container(part) for each in forms_of(value) for part in _parts(each)
    )


def _parts(value: Value) -> list[Value]:
    if family(value) is dict:
        return unguarded(entries_of(value).values())
    return (
        unguarded(items_of(value))
        if family(value) in (list, tuple)
        else list((fields_of(value) or {}).values())
    )


def _with_values(function: Callable[[Value], Value], mapping: Value) -> Value:
    """The dict with each value replaced by its image."""
    return make_dict({key: (present, function(item)) for key, (present, item) in entries_of(mapping).items()})


def _thawed(value: Value) -> Value:
    if family(value) is Vector:
        return array_of(items_of((fields_of(value) or {})["cells"]))
    if family(value) is dict and Vector in map(family, _parts(value)):
        return _with_values(_thawed, value)
    return value


def _wrapped(value: Value) -> Value:
    if not isinstance(value, Array):
        is_boolean = isinstance(value, NumpyScalar) and family(value.value) is bool
        return unwrapped(value) if is_boolean else value if is_symbolic(value) else mutable.stored(value)
    cells = certain(fixed_items(value))
    if not is_object(value):
        raise Unsupported("an array of booleans, or of numpy's own ints, in the state")
    return make_record(Vector, {"cells": make_sequence(cells, list)})


def _stored(value: Value, /) -> Value:
    if sum(map(_may_change, _parts(value))) > 1 or any(map(_holds_a_container, _parts(value))):
        raise Unsupported("a state whose parts may share a container")
    if family(value) is dict and any(map(is_array, _parts(value))):
        return _with_values(_wrapped, value)
    return _wrapped(value)


def _as_exact(value: Value, /) -> Value:
    """Each cell of an array of Python's numbers stands for a float."""
    if isinstance(value, Array) and is_object(value):
        return cellwise(as_fraction, value, of_objects=True)
    return value
