"""State that a model's code keeps outside its own objects: on installed code, or where no snapshot can read it.

What is found here only adds to a snapshot, or makes it opaque. It is found by the names that the code uses, so some can be missed.
"""

import builtins
import re
from collections.abc import Collection, Iterable, Iterator
from types import FunctionType, ModuleType
from typing import Any

from adversary.states.layouts import Layout, layout_of, native_type, of_variables, variables_of
from learners.containers import only, without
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
_CONSTRUCTORS, _SETTING_UP = (
    ("__init__", "__post_init__"),
    re.compile("_*(load|from_|restore|start|init|reset|make|build)"),
)
_BY_A_COMPUTED_NAME = {"setattr", "vars", "__dict__"}


def unreadable_use(functions: Collection[FunctionType], assigned: set[str]) -> str | None:
    """The name of something unreadable that a round may use. A name that the user's code itself defines is not one.

    A constructor is not part of a round, and nor is a function that sets a model up, if only constructors mention it.
    """
    suspects = _UNREADABLE - assigned - {function.__name__ for function in functions}
    uses = {function: _names_in(function) for function in functions if function.__name__ not in _CONSTRUCTORS}
    mentioned = set[str]().union(*uses.values())
    for function, used in uses.items():
        if function.__name__ in mentioned or not _SETTING_UP.match(function.__name__):
            for name in sorted(used & suspects):
                return name
    return None


def _names_in(function: FunctionType) -> set[str]:
    used = {name for code in code_objects(function.__code__) for name in code.co_names}
    used.discard(function.__name__)  # as in `super().start()`
    if "__name__" in used:  # `sys.modules[__name__]` is its own module, which is read
        used.discard("modules")
    if _WRITING.intersection(function.__code__.co_consts):  # it keeps a log
        used.discard("open")
    return used


def open_to_attributes(constants: Iterable[object], mentioned: set[str]) -> Iterator[object]:
    """The installed modules, classes and functions among these, or in these modules, on which code can set an attribute."""
    found = list(constants)
    if builtins not in found and any(map(_may_be_users, only(vars(builtins), mentioned).values())):
        found.append(builtins)  # code reads what is there without naming the module
    for owner in found:
        is_python_class = isinstance(owner, type) and native_type(owner) is not owner
        takes_attributes = is_python_class or isinstance(owner, ModuleType | FunctionType)
        if takes_attributes and package_of(owner) not in PRODUCT:
            yield owner
        if isinstance(owner, ModuleType):
            members = (vars(owner)[name] for name in sorted(mentioned & vars(owner).keys()))
            found += [member for member in members if id(member) not in map(id, found)]


def attributes_on(owner: object, mentioned: set[str], assigned: set[str]) -> Layout:
    """The layout of what the user's code may set on installed code, and of the containers and own objects that it names there.

    Code that can compute a name may set any new attribute, and any that holds a plain value.
    """
    named = only(vars(owner), mentioned - {"modules"})
    names = assigned | {name for name, value in named.items() if _may_be_users(value)}
    if _BY_A_COMPUTED_NAME.isdisjoint(mentioned):
        layout = of_variables(
            lambda owner: {name: vars(owner)[name] for name in sorted(vars(owner).keys() & names)}
        )
        return (
            layout if isinstance(owner, ModuleType) else layout._replace(box=vars)
        )  # a module is too large to scan
    fixed = {
        name for name, value in vars(owner).items() if not isinstance(value, int | float | str | None)
    } - names

    def variables(owner: object) -> dict[str, Any]:
        others = without(variables_of(owner), fixed).items()
        return {name: value for name, value in others if not isinstance(value, ModuleType)}

    return of_variables(variables)._replace(box=vars)


def _may_be_users(value: Any) -> bool:
    kind: type = type(value)
    if kind is FunctionType:
        return is_users(value)
    return layout_of(kind).is_container or (native_type(kind) is not kind and is_users(kind))
