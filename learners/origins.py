"""Telling the user's own code from Python's, an installed package's and this product's."""

import importlib.util
import inspect
import sys
import sysconfig
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import ModuleType

PRODUCT = ("adversary", "learners", "proofs")
_INSTALLED = (
    *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
    *(str(Path(__file__).parents[1] / package) for package in PRODUCT),
)

# From Python 3.14 an annotation may name what is imported only for a type checker, and must then stay unevaluated.
if sys.version_info >= (3, 14):
    from annotationlib import Format

    signature = partial(inspect.signature, annotation_format=Format.FORWARDREF)  # noqa: TID251
else:
    signature = inspect.signature  # noqa: TID251


@cache
def is_installed(filename: str) -> bool:
    path = Path(filename)
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts) or any(
        map(path.is_relative_to, _INSTALLED)
    )


def places_of(module: str) -> list[Path]:
    """Return the places where an import would now find a module.

    A package with no `__init__.py` may have several folders.
    """
    with suppress(ValueError):
        if spec := importlib.util.find_spec(module):
            places = spec.submodule_search_locations or ([str(spec.origin)] if spec.has_location else [])
            return list(map(Path, places))
    return []


def package_of(value: object) -> str:
    """Return the top-level package of a module, a class or a function."""
    return str(value.__name__ if isinstance(value, ModuleType) else value.__module__).partition(".")[0]


def is_users(value: object) -> bool:
    """Say whether a module, a class or a function is the user's own. One from a notebook has no file."""
    package = package_of(value)
    path = getattr(sys.modules.get(package), "__file__", None)
    return not is_installed(path) if path else package not in sys.stdlib_module_names


def is_generated(function: object) -> bool:
    """Say whether a function has no file of its own, like the methods that `dataclass` writes."""
    return getattr(getattr(function, "__code__", None), "co_filename", "") == "<string>"


def users_modules() -> list[ModuleType]:
    """Return the user's modules that were loaded from a file, and the main one."""
    return [
        module
        for name, module in list(sys.modules.items())
        if isinstance(module, ModuleType)
        and (not is_installed(path) if (path := vars(module).get("__file__")) else name == "__main__")
    ]
