"""The attribute names inside a variable's key, which is the path to its place in a state."""

from collections.abc import Mapping
from typing import Any


def names_in_key(key: Any) -> frozenset[str]:
    if isinstance(key, tuple | frozenset):
        return frozenset().union(*map(names_in_key, key))
    return frozenset({key} if isinstance(key, str) else ())


def renamed_key(key: Any, renaming: Mapping[str, Any]) -> Any:
    if isinstance(key, tuple | frozenset):
        return (frozenset if isinstance(key, frozenset) else tuple)(
            renamed_key(item, renaming) for item in key
        )
    return renaming.get(key, key) if isinstance(key, str) else key
