"""The attribute names inside a variable's key, which is the path to its place in a state."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar, cast

from learners.containers import grouped
from proofs.logic.expressions import Expr, Flag, Linear, Substitution, Variable, renamed_variable

IT = b"it"  # in a variable's key, in place of the attribute
_Node = TypeVar("_Node", bound=Expr)


def names_in_key(key: Hashable) -> frozenset[str]:
    if isinstance(key, tuple | frozenset):
        return frozenset().union(*map(names_in_key, key))
    return frozenset({key} if isinstance(key, str) else ())


def renamed_key(key: Hashable, renaming: Mapping[str, Hashable]) -> Hashable:
    if isinstance(key, tuple | frozenset):
        return (frozenset if isinstance(key, frozenset) else tuple)(
            renamed_key(item, renaming) for item in key
        )
    return renaming.get(key, key) if isinstance(key, str) else key


def swap_of(a: str, b: str) -> Substitution:
    return Substitution(
        variable=lambda variable: renamed_variable(variable, renamed_key(variable.key, {a: b, b: a}))
    )


def blanked(variable: Variable, attributes: frozenset[str]) -> Flag | Linear:
    """The variable with `IT` in place of each attribute that its key names."""
    names = attributes & names_in_key(variable.key)
    return renamed_variable(variable, renamed_key(variable.key, dict.fromkeys(names, IT)))


def by_attribute(
    nodes: Iterable[_Node], attribute_of: Callable[[Expr], str | None]
) -> tuple[list[_Node], dict[str, list[_Node]]]:
    """The nodes that are about no one attribute, and those that are about each."""
    own = grouped((attribute_of(node), node) for node in nodes)
    return own.pop(None, []), cast("dict[str, list[_Node]]", own)
