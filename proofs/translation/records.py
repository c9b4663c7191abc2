"""The classes whose instances are nothing but their fields."""

from functools import cache
from typing import Any

_HARMLESS_METHODS = {
    f"__{name}__" for name in ("call", "getnewargs", "new", "replace", "repr", "str", "annotate_func")
}


@cache
def is_named_tuple(kind: Any) -> bool:
    """A class that hides a field, or gives itself a length, a truth value or operators, does not count."""
    if not (issubclass(kind, tuple) and hasattr(kind, "_fields")):
        return False
    *own, generated = kind.__mro__[: kind.__mro__.index(tuple)]
    special = {
        name
        for base in (*own, generated)
        for name, member in vars(base).items()
        if name.startswith("__") and callable(member)
    }
    hidden = {name for base in own for name in vars(base)} & {"__new__", *kind._fields}
    return not hidden and special <= _HARMLESS_METHODS


def is_by_value(kind: Any) -> bool:
    """Whether the instances of the class never change, and are told apart by their fields alone."""
    declared = getattr(kind, "__dataclass_params__", None)
    return bool(declared and declared.frozen and declared.eq) or is_named_tuple(kind)
