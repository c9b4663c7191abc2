"""The attribute names inside a variable's key, which is the path to its place in a state."""

from collections.abc import Hashable, Mapping

from proofs.logic.expressions import Substitution, renamed_variable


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
