"""Fractions whose arithmetic is cached.

A search does the same few sums millions of times, and a lookup is several times faster than
`Fraction`'s own operators. Only searches use these; the replayer runs on plain Fractions.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

_MOST_VALUES = 60_000  # an index must fit in 16 bits
_MOST_RESULTS = 200_000
_OPERATORS = [
    "add", "radd", "sub", "rsub", "mul", "rmul", "truediv", "rtruediv", "floordiv", "lt", "le", "gt", "ge",
]  # fmt: skip


class Interned(Fraction):
    """An Interned is a Fraction of which there is only one for each value, so that its arithmetic can be looked up."""

    __slots__ = ("frozen", "index")
    frozen: tuple[object, ...]
    index: int

    def __new__(cls, *arguments: Any) -> Any:
        return interned(Fraction(*arguments))

    @classmethod
    def _from_coprime_ints(cls, *ratio: int) -> Any:
        """Intern what `from_float` makes, since from Python 3.12 that does not go through `__new__`."""
        return cls(*ratio)

    def __repr__(self) -> str:
        return repr(Fraction(self))


_values: dict[tuple[int, int], Interned] = {}


def interned(value: object) -> object:
    """Return the `Interned` that equals a Fraction. Any other value is returned as it is, and so is a Fraction once the table is full."""
    if type(value) is not Fraction:
        return value
    ratio = value.as_integer_ratio()
    if ratio not in _values:
        if len(_values) >= _MOST_VALUES:
            return value
        twin = _values[ratio] = Fraction.__new__(Interned, *ratio)
        twin.frozen, twin.index = (Fraction, *ratio), len(_values)
    return _values[ratio]


def _cached(operator: Callable[[Any, Any], object]) -> Callable[[Interned, Any], object]:
    """Return one of Fraction's operators with a table of its results."""
    results: dict[int, object] = {}

    def cached(left: Interned, right: object) -> object:
        if type(right) is Interned:
            key = right.index << 17 | left.index << 1
        elif type(right) is int:
            key = right << 17 | left.index << 1 | 1
        else:
            return interned(operator(left, right))
        try:
            return results[key]
        except KeyError:
            result = interned(operator(left, right))
            if len(results) < _MOST_RESULTS:
                results[key] = result
            return result

    return cached


for _name in _OPERATORS:
    setattr(Interned, f"__{_name}__", _cached(getattr(Fraction, f"__{_name}__")))
