"""Telling when Python itself may run a piece of code.

It runs once for all paths together, so whatever it changed would also change on paths that never got there.
"""

import dataclasses
from collections import deque
from collections.abc import Iterator
from enum import Enum
from fractions import Fraction
from functools import cached_property, partial
from random import Random
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

from proofs.terms import Symbolic

_UNCHANGING = (int, str, float, bytes, frozenset, range, slice, type, ModuleType, type(None), Enum, Fraction)
_CHANGING = (Symbolic, list, dict, set)
_verdicts: dict[int, tuple[Any, bool]] = {}


def is_inert(value: Any) -> bool:
    """Whether the value is concrete, and nothing can change it or anything in it."""
    if isinstance(value, _CHANGING):
        return False
    if isinstance(value, _UNCHANGING):
        return True
    if id(value) not in _verdicts:
        if len(_verdicts) > 100_000:
            _verdicts.clear()
        frozen = dataclasses.is_dataclass(value) and value.__dataclass_params__.frozen  # type: ignore[union-attr]
        fixed = frozen or isinstance(value, tuple | FunctionType | BuiltinFunctionType | MethodType | partial)
        _verdicts[id(value)] = value, False
        _verdicts[id(value)] = value, fixed and all(map(is_inert, _contents(value)))
    return _verdicts[id(value)][1]


def _contents(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, tuple | list | set | deque):
        return list(value)
    if isinstance(value, FunctionType):
        return [cell.cell_contents for cell in value.__closure__ or ()]
    if isinstance(value, partial):
        return [value.func, *value.args, *value.keywords.values()]
    if hasattr(value, "__self__"):
        return [value.__self__]
    if isinstance(value, Random):
        return [value.getstate()]
    if hasattr(value, "tobytes"):
        return [value.tobytes()]
    slots = [
        getattr(value, name, None)
        for kind in type(value).__mro__
        for name in vars(kind).get("__slots__", ())
        if name[:2] != "__"
    ]
    fields = getattr(value, "__dict__", None)
    if fields is None:
        return slots or [repr(value)]
    return slots + [
        v for name, v in fields.items() if not isinstance(getattr(type(value), name, None), cached_property)
    ]


def holds_code(value: Any, above: tuple[int, ...] = ()) -> bool:
    """Whether a function or an iterator is in it, which has yet to run."""
    if isinstance(value, FunctionType | Iterator):
        return True
    if id(value) in above or (isinstance(value, _UNCHANGING) and not isinstance(value, frozenset)):
        return False
    inner = value if isinstance(value, frozenset) else _contents(value)
    return any(holds_code(item, (*above, id(value))) for item in inner)


def fingerprint(value: Any, above: tuple[int, ...] = ()) -> Any:
    """Differs before and after a call that changes the value."""
    if isinstance(value, _UNCHANGING):
        return type(value), value
    if is_inert(value) or id(value) in above:
        return id(value)
    return [fingerprint(item, (*above, id(value))) for item in _contents(value)]
