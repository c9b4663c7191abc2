"""A model's fields as plain data, and its methods as pure functions of them. The translator knows these functions."""

import copy
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from learners.containers import map_values
from learners.exact.arithmetic import Float64, exact_number


class Vector(NamedTuple):
    """Stands in a state for a one-dimensional numpy array of exact numbers."""

    cells: list[object]


def is_ndarray(value: object) -> bool:
    return type(value).__name__ == "ndarray"


def vector(cells: Sequence[object]) -> Any:
    import numpy

    return numpy.array(cells)


def instead(real: Callable[..., Any], spelled_out: Callable[..., Any], *arguments: object) -> Any:
    """Python runs the first function, and the translator reads the second. Testing a translation compares the two."""
    return real(*arguments)


def invoke(code: Any, state: object, name: str, *arguments: object) -> tuple[object, object]:
    """What a method of this class, or a function in this namespace, returns and leaves of a state.

    It is a word for the translator, which reads the code that is named. Python is given a real model `instead`.
    """
    raise TypeError(f"{name} is translated only where the example varies")


def stored(value: Any) -> Any:
    """A state or a dict of fields, with a Vector for each array of exact numbers and with Python's own scalars."""
    if type(value) is dict:
        return map_values(stored, value)
    if type(value) is list:
        return list(map(stored, value))
    if is_ndarray(value):
        return Vector(stored(value.tolist())) if value.ndim == 1 and value.dtype.hasobject else value
    if type(value).__name__ in ("bool", "bool_"):
        return bool(value)
    return Fraction(value) if type(value) is Float64 else value


def thawed(value: Any) -> Any:
    """A private copy, with an array for each Vector."""
    if type(value) is dict:
        return map_values(thawed, value)
    if type(value) is Vector:
        return exact_number(vector(value.cells).astype(object))
    return copy.deepcopy(value)
