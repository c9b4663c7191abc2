"""Between the values that never change and the Boxes that stand for Python's mutable objects."""

from collections.abc import Callable, Iterator
from enum import Enum
from functools import partial
from itertools import filterfalse

from proofs.source_code import Unsupported
from proofs.translation.containers import special
from proofs.translation.merging import merge_all
from proofs.translation.paths import boxed, split, write
from proofs.translation.values import (
    HISTORY,
    Box,
    Collection,
    Record,
    Union,
    Value,
    collection_of,
    family,
    fields_of,
    is_array,
    is_by_value,
    is_container,
    is_number,
    is_symbolic,
    options_of,
    settled,
    unboxed,
    unusable,
    with_parts,
)


class View(Box):
    """A slice of a vector, which is read from the vector and stored back into it."""

    def __init__(self, read: Callable[[], Value], store: Callable[[Value], object]) -> None:
        super().__init__(None)
        self._read, self.store = read, store

    def get(self) -> Value:
        return self._read()


def is_mutable(value: Value) -> bool:
    """Whether Python could change such a value, be it in a Box or not."""
    if family(value) is frozenset:
        return isinstance(value, Box | set) or getattr(value, "mutable", False) is not False
    if is_container(value) or value is HISTORY:
        return family(value) is not tuple
    return isinstance(value, Box) or (
        fields_of(value) is not None and not is_by_value(family(value)) and not isinstance(value, Enum)
    )


def fresh(value: Value) -> Value:
    """A container or an object that has just been made."""
    if not is_mutable(value):
        return settled(value) if type(value) is Collection else value
    if has_rows(value):
        if collection_of(value).is_generic:
            raise Unsupported("an array with a row for each attribute (keep each column as an array)")
        return boxed(with_parts(value, fresh))
    return boxed(collection_of(value) if is_container(value) else value)


def has_rows(value: Value) -> bool:
    """Whether it is an array of arrays. Each row has a Box of its own, which all the views of that row share."""
    return is_array(value) and any(is_array(item.value) for item in collection_of(value).items[:1])


def require_changeable(value: Value, part: str = "") -> None:
    if not isinstance(value, Box):
        whole = f"a given, global or cached {family(value).__name__.removeprefix('frozen')}"
        raise Unsupported(f"changing {part}{whole} (copy it first, or keep it in a field)")


def change(container: Value, content: Value) -> None:
    require_changeable(container)
    if has_rows(container):
        for old, new in zip(container.get().items, content.items, strict=True):
            change(old.value, collection_of(new.value))
    elif isinstance(container, View):
        container.store(content)
    else:
        write(container, content)


def thawed(value: Value, copies: dict[int, Value]) -> Value:
    """A deep copy, as `copy.deepcopy` makes it with this memo."""
    if id(value) in copies:
        return copies[id(value)]
    if len(options_of(value)) > 1:
        return split(partial(thawed, copies=dict(copies)), value)
    if not (is_container(value) or is_mutable(value) or fields_of(value)) or isinstance(value, Enum):
        return value
    if any(special(value, name) for name in ("deepcopy", "setstate", "next")):
        raise unusable(value, "copying")
    content = unboxed(value)
    if getattr(content, "is_generic", False):  # an item stands for many objects, so it cannot be one Box
        made = fresh(frozen(content, boxes := set[Box]()))
        if boxes:
            raise Unsupported("copying a container that holds one object for every attribute")
    else:
        made = fresh(with_parts(content, partial(thawed, copies=copies)))
    if isinstance(value, Box) or not is_symbolic(value):
        copies[id(value)] = made
    return made


def frozen(value: Value, seen: set[Box] | None = None) -> Value:
    """The value with each Box replaced by what it holds now. With `seen`, none may be reached twice."""
    if isinstance(value, Box):
        if seen is not None and (value in seen or isinstance(value, View)):
            raise Unsupported(
                "a model that reaches one list, dict, set, array or object in two ways (keep a copy)"
            )
        if seen is not None:
            seen.add(value)
        value = value.get()
    if type(value) is Union:
        found = [None if seen is None else set(seen) for _ in value.options]
        merged = merge_all(
            [(g, frozen(each, own)) for (g, each), own in zip(value.options, found, strict=True)]
        )
        if seen is not None:
            seen.update(*filter(None, found))
        return merged
    if type(value) in (Collection, Record):
        made = with_parts(value, partial(frozen, seen=seen))
        return settled(made) if type(made) is Collection else made
    if hasattr(type(value), "unusable"):
        raise Unsupported(value.unusable)
    if family(value) is Iterator:
        raise Unsupported(getattr(value, "unusable", "keeping an iterator (wrap it in list())"))
    return value


def require_own_parts(value: Value) -> None:
    """Whatever can change and is in no Box is a global's, a default's or a cache's, and a state may not share it."""
    for _, option in options_of(value):
        if is_mutable(option) and not isinstance(option, Box):
            raise Unsupported(
                "a field that holds a global or cached list, dict, set, array or object (keep a copy)"
            )
        content = unboxed(option)
        if is_container(content) and not collection_of(content).is_generic:
            parts = [item.value for item in collection_of(content).items]
        else:
            parts = list((fields_of(content) or {}).values())
        for part in filterfalse(is_number, parts):
            require_own_parts(part)
