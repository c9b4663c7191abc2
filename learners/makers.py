"""Learners as parameters of other learners."""

import inspect
from collections.abc import Callable, Container, Mapping
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, TypeAlias

from learners.containers import only
from learners.errors import InvalidInput

# A learner's class, or a `functools.partial` of it that fixes its own parameters.
Maker: TypeAlias = Callable[..., Any]


def class_of(maker: Maker) -> object:
    return maker.func if isinstance(maker, partial) else maker


def parameters_of(maker: object) -> dict[str, object]:
    """The values that a learner, or a maker, has fixed: its defaults included."""
    if not (isinstance(maker, partial | type) or inspect.isfunction(maker)):
        return dict(getattr(maker, "__dict__", {}))
    return {
        p.name: p.default for p in inspect.signature(maker).parameters.values() if p.default is not p.empty
    }


def arguments_from(
    takes: Mapping[str, inspect.Parameter], stated: Mapping[str, Any], derived: Mapping[str, Any]
) -> dict[str, Any]:
    """A parameter gets what was stated under its own name. A size or a budget goes only to one that has no default."""
    return only(derived, lacking(takes, ())) | only(stated, takes)


def lacking(takes: Mapping[str, inspect.Parameter], given: Container[str]) -> list[str]:
    """The parameters that need a value and have none."""
    return [name for name, p in takes.items() if name not in given and p.default is p.empty]


def signature_of(factory: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """The parameters that can be passed by name, with annotations resolved where that is possible."""
    try:
        signature = inspect.signature(factory, eval_str=True)
    except Exception:
        signature = inspect.signature(factory)
    return {
        name: p
        for name, p in signature.parameters.items()
        if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)
    }


def written(value: object) -> int | str:
    """A parameter as the command line would spell it, or else a name for it that is the same in every process."""
    if isinstance(value, bool | None):
        return str(value).lower()
    if isinstance(value, int):
        return value
    name = getattr(value, "name", None) or getattr(value, "__name__", None) or str(value)
    return type(value).__name__ if " at 0x" in str(name) else str(name)


@lru_cache(maxsize=4096, typed=True)
def make(maker: Maker, **offered: Any) -> Any:
    """Build a learner, with whichever of the offered values it takes."""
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
    """The numbers, choices and inner learners that the learner was built with, such as `K` or `tie`."""
    if isinstance(stated := getattr(learner, "model_settings", None), dict):
        return stated
    declared = inspect.signature(type(learner).__init__).parameters
    return _flattened(only(parameters_of(learner), declared))


def _flattened(values: Mapping[str, Any]) -> dict[str, Any]:
    settings = {}
    for name, value in values.items():
        if isinstance(value, int | Fraction | float | str):
            settings[name] = value
        elif isinstance(inner := class_of(value), type):
            settings[name] = vars(inner).get("name") or f"{inner.__module__}:{inner.__name__}"
            settings |= {f"{name}.{key}": v for key, v in _flattened(getattr(value, "keywords", {})).items()}
    return settings
