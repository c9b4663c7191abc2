"""A look at the code and data that a user's learner can reach. It finds likely causes, and proves nothing."""

import sys
import sysconfig
from collections.abc import Iterator
from functools import cache, cached_property, partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from proofs.translation.purity import fingerprint

PRODUCT = ("adversary", "learners", "proofs")
_INSTALLED = (
    *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
    *(str(Path(__file__).parents[1] / package) for package in PRODUCT),
)


@cache
def is_installed(path: str) -> bool:
    """Whether the file is Python's, an installed package's or this product's."""
    return "site-packages" in Path(path).parts or any(map(Path(path).is_relative_to, _INSTALLED))


def _is_users(module: object) -> bool:
    fields = getattr(module, "__dict__", {})
    path = fields.get("__file__")
    return not is_installed(path) if isinstance(path, str) else fields.get("__name__") == "__main__"


def users_modules() -> list[ModuleType]:
    return [
        module
        for module in list(sys.modules.values())
        if isinstance(module, ModuleType) and _is_users(module)
    ]


class Reach:
    """What a learner's methods name: through its fields, its classes, and their globals and closures."""

    def __init__(self, learner: object) -> None:
        self.names: set[str] = set()
        self.has_floats = False
        self._variables: list[tuple[Any, str]] = []  # each as a namespace and a name in it
        seen: dict[int, Any] = {}
        pending = [learner]
        while pending:
            if id(value := pending.pop()) not in seen:
                seen[id(value)] = value
                pending += self._within(value)

    def _within(self, value: Any) -> Iterator[Any]:
        if isinstance(value, float):
            self.has_floats = True
        elif isinstance(value, dict | list | tuple):
            yield from value.values() if isinstance(value, dict) else value
        elif isinstance(value, CodeType):
            self.names.update(value.co_names)
            yield from value.co_consts
        elif isinstance(value, partial):
            yield from (value.func, value.args, value.keywords)
        elif isinstance(value, MethodType):
            yield from (value.__func__, value.__self__)
        elif isinstance(value, FunctionType) and _is_users_function(value):
            yield from self._read_by(value)
        elif isinstance(value, property | cached_property):
            yield value.fget if isinstance(value, property) else value.func
        elif hasattr(value, "__wrapped__"):
            yield value.__wrapped__
        elif isinstance(value, type):
            for kind in filter(_is_users_class, value.__mro__):
                yield from self._held(
                    vars(kind), [name for name in vars(kind) if not name.startswith("_abc")]
                )
        elif not isinstance(value, ModuleType | FunctionType) and hasattr(value, "__dict__"):
            yield type(value)
            if _is_users_class(type(value)):
                yield from self._held(vars(value), list(vars(value)))
            elif type(value).__module__.partition(".")[0] in PRODUCT:
                yield from vars(value).values()  # a wrapper, with the user's learner inside

    def _read_by(self, function: FunctionType) -> Iterator[Any]:
        names = Reach(function.__code__).names
        yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
        for value in self._held(function.__globals__, sorted(names)):
            yield from (
                self._held(vars(value), sorted(names))
                if isinstance(value, ModuleType) and _is_users(value)
                else [value]
            )
        yield from self._held(_Cells(function), list(function.__code__.co_freevars))

    def _held(self, namespace: Any, names: list[str]) -> Iterator[Any]:
        for name in names:
            if (value := namespace.get(name)) is not None:
                if not (name.startswith("__") or isinstance(value, FunctionType)):
                    self._variables.append((namespace, name))
                yield value

    def snapshot(self) -> list[tuple[str, Any]]:
        """Each variable's name and contents, to tell later whether the learner has changed one."""
        return [(name, fingerprint(namespace.get(name))) for namespace, name in self._variables]


def _is_users_function(function: FunctionType) -> bool:
    filename = function.__code__.co_filename
    generated = filename == "<string>" and function.__name__.startswith("__")  # by dataclasses
    return not (generated or is_installed(filename))


def _is_users_class(kind: type) -> bool:
    return _is_users(sys.modules.get(kind.__module__))


class _Cells:
    """A function's closure, read as a namespace."""

    def __init__(self, function: FunctionType) -> None:
        self._cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))

    def get(self, name: str) -> Any:
        try:
            return self._cells[name].cell_contents
        except ValueError:  # not assigned yet
            return None
