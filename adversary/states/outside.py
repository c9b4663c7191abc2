"""State that a model's code keeps outside its own objects: on installed code, or where no snapshot can read it."""

import re
from collections.abc import Collection, Iterable, Iterator
from types import FunctionType, ModuleType
from typing import Any

from adversary.states.layouts import Layout, layout_of, native_type, of_variables
from learners.containers import only
from learners.exact.rewriting import code_objects
from learners.origins import PRODUCT, is_users, package_of

# Code that names one of these may get a module that is not known beforehand, read a file, make a source of random
# numbers, or use a library's settings.
_UNREADABLE = {
    *("import_module", "__import__", "reload", "modules"),
    *("open", "read", "readline", "readlines", "read_text", "read_bytes", "load", "loadtxt"),
    *("exists", "isfile", "is_file", "getsize", "stat", "tell", "listdir", "glob"),
    *("default_rng", "Random", "RandomState", "SystemRandom", "urandom", "secrets", "uuid4"),
    *("getcontext", "setcontext", "seterr", "locked"),
}
_WRITING = {"w", "a", "wb", "ab", "wt", "at"}
_CONSTRUCTORS, _LOADER = ("__init__", "__post_init__"), re.compile("load|from_|restore")


def unreadable_use(
    functions: Collection[FunctionType], mentioned: set[str], assigned: set[str]
) -> str | None:
    """The name of something unreadable that a round may use. A name that the user's code itself defines is not one.

    A constructor is not part of a round, and nor is a method that loads a model, if no other code mentions it.
    """
    suspects = _UNREADABLE - assigned - {function.__name__ for function in functions}
    for function in functions:
        name = function.__name__
        if not (name in _CONSTRUCTORS or (_LOADER.match(name) and name not in mentioned)):
            used = {word for code in code_objects(function.__code__) for word in code.co_names}
            if "__name__" in used:  # `sys.modules[__name__]` is its own module, which is read
                used.discard("modules")
            if _WRITING.intersection(function.__code__.co_consts):  # it keeps a log
                used.discard("open")
            if found := used & suspects:
                return min(found)
    return None


def open_to_attributes(constants: Iterable[object], mentioned: set[str]) -> Iterator[object]:
    """The installed modules, classes and functions among these, or in these modules, on which code can set an attribute."""
    found = list(constants)
    for owner in found:
        is_python_class = isinstance(owner, type) and native_type(owner) is not owner
        if (is_python_class or isinstance(owner, ModuleType | FunctionType)) and package_of(
            owner
        ) not in PRODUCT:
            yield owner
        if isinstance(owner, ModuleType):
            members = (vars(owner)[name] for name in sorted(mentioned & vars(owner).keys()))
            found += [member for member in members if id(member) not in map(id, found)]


def attributes_on(owner: object, mentioned: set[str], assigned: set[str]) -> Layout:
    """The layout of what the user's code may set on installed code, and of the containers and own objects that it names there."""
    named = only(vars(owner), mentioned - {"modules"})
    names = assigned | {name for name, value in named.items() if _may_be_users(value)}
    return of_variables(
        lambda owner: {name: vars(owner)[name] for name in sorted(vars(owner).keys() & names)}
    )


def _may_be_users(value: Any) -> bool:
    kind: type = type(value)
    if kind is FunctionType:
        return is_users(value)
    return layout_of(kind).is_container or (native_type(kind) is not kind and is_users(kind))
