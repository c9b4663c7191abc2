"""The few functions with which a model is called as a learner of pure methods. The translator knows each of them."""

from collections.abc import Callable, Mapping, Sequence
from inspect import getattr_static, ismemberdescriptor
from typing import Any


def is_ndarray(value: object) -> bool:
    return type(value).__name__ == "ndarray"


def vector(cells: Sequence[object]) -> Any:
    import numpy

    return numpy.array(cells)


def instead(real: Callable[..., Any], spelled_out: Callable[..., Any], *arguments: object) -> Any:
    """Python runs the first function, and the translator reads the second. Testing a translation compares the two."""
    return real(*arguments)


def unshared(state: Any) -> Any:
    """The translator refuses a state in which one object is reached in two ways. Python leaves that to its caller."""
    return state


def assembled(kind: type, fields: Mapping[str, object]) -> Any:
    """Return an object with these fields, whose constructor is not run."""
    made: object = object.__new__(kind)
    for name, field in fields.items():
        if ismemberdescriptor(slot := getattr_static(kind, name, None)):
            slot.__set__(made, field)
        else:
            vars(made)[name] = field
    return made


def own_fields(model: object) -> dict[str, Any]:
    """What an object has in its slots and in its `__dict__`."""
    slots = (
        member for kind in type(model).__mro__ if "__slots__" in vars(kind) for member in vars(kind).values()
    )
    names = [slot.__name__ for slot in filter(ismemberdescriptor, slots)]
    return {name: getattr(model, name) for name in names if hasattr(model, name)} | getattr(
        model, "__dict__", {}
    )
