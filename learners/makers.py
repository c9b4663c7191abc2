"""The constructors of learners: which parameters they take, and building one learner inside another."""

import inspect
from collections.abc import Callable, Container, Mapping
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, TypeAlias

from learners.containers import only
from learners.errors import InvalidInput
from learners.origins import signature

# A learner's class, or a `functools.partial` of it that fixes its own parameters.
Maker: TypeAlias = Callable[..., Any]
SCALARS = (int, Fraction, float, str)  # the values of parameters that a result can name as they are


def class_of(maker: Maker) -> object:
    """Return the class or the function behind a maker, without the parameters that a `partial` has fixed."""
    return maker.func if isinstance(maker, partial) else maker


def parameters_of(maker: object) -> dict[str, object]:
    """Return the values that a maker has fixed, with its defaults. For a learner that is built already, return its fields."""
    if not (isinstance(maker, partial | type) or inspect.isfunction(maker)):
        return dict(getattr(maker, "__dict__", {}))
    return {p.name: p.default for p in signature(maker).parameters.values() if p.default is not p.empty}


def lacking(takes: Mapping[str, inspect.Parameter], given: Container[str]) -> list[str]:
    """Return the names of the parameters that have no default and are not among those given."""
    return [name for name, p in takes.items() if name not in given and p.default is p.empty]


def signature_of(factory: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """Return the parameters that a constructor takes by name, with their annotations resolved where that is possible."""
    try:
        found = signature(factory, eval_str=True)
    except Exception:
        found = signature(factory)
    return {
        name: p for name, p in found.parameters.items() if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)
    }


def written(value: object) -> int | str:
    """Return a parameter's value as the command line would spell it, or else a name for it that is the same in every process."""
    if isinstance(value, bool | None):
        return str(value).lower()
    if isinstance(value, int):
        return value
    name = getattr(value, "name", None) or getattr(value, "__name__", None) or str(value)
    return type(value).__name__ if " at 0x" in str(name) else str(name)


@lru_cache(maxsize=4096, typed=True)
def make(maker: Maker, **offered: Any) -> Any:
    """Build an inner learner with whichever of the offered values it takes. Equal calls give the same learner."""
    name = getattr(class_of(maker), "name", None) or getattr(class_of(maker), "__name__", "the inner learner")
    if not callable(maker):
        raise InvalidInput(
            "an inner learner is given as its class, such as inner=Winnow1, not as an instance."
        )
    if "attributes" in offered:
        offered = {"n": len(offered["attributes"]), **offered}
    takes = signature_of(maker)
    for needed in lacking(takes, offered):
        fix = (
            "Choose another."
            if needed in ("attributes", "concepts")
            else f"Add it, as in inner.{needed}=VALUE."
        )
        raise InvalidInput(f"{name} needs `{needed}` to serve as an inner learner here. {fix}")
    return maker(**only(offered, takes))


def settings_of(learner: object) -> dict[str, Any]:
    """Return the numbers, choices and inner learners that a learner was built with, such as `K` or `tie`."""
    if isinstance(stated := getattr(learner, "model_settings", None), dict):
        return stated
    declared = signature(type(learner).__init__).parameters
    return _flattened(only(parameters_of(learner), declared))


def _flattened(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values that are numbers or words, and each inner learner's name with its own values, as in `inner.tie`."""
    settings = {}
    for name, value in values.items():
        if isinstance(value, SCALARS):
            settings[name] = value
        elif isinstance(inner := class_of(value), type):
            settings[name] = vars(inner).get("name") or f"{inner.__module__}:{inner.__name__}"
            settings |= {f"{name}.{key}": v for key, v in _flattened(getattr(value, "keywords", {})).items()}
    return settings
