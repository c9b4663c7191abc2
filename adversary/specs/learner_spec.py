"""From a learner's name and `name=value` texts to something that builds it, inner learners included."""

import inspect
import math
import re
import types
import typing
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from inspect import Parameter
from typing import Any, Literal

from adversary.specs.user_code import is_users, learner_named
from learners.containers import distinct, without
from learners.errors import InvalidInput, excerpt, require_among
from learners.makers import Maker, signature_of, written

SUPPLIED = ("attributes", "concepts", "n")
SCALARS = (int, Fraction, float, str)


@dataclass(frozen=True)
class LearnerSpec:
    factory: Maker
    values: dict[str, Any]  # those that were given, read by their annotations
    accepted: list[str]  # every name that may be given

    @property
    def maker(self) -> Maker:
        return partial(self.factory, **self.values) if self.values else self.factory


def takes_learner(parameter: Parameter) -> bool:
    return parameter.annotation in (Maker, typing.Callable[..., Any])


def learner_spec(
    reference: str | Maker, given: Mapping[str, str], from_file: Collection[str] = (), floats: bool = False
) -> LearnerSpec:
    """`inner.tie=1` goes to the inner learner `inner`; so does `tie=1`, unless the outer one takes it.

    The values named in `from_file` came from a trace, and may not load code. `floats` is as for `converted`.
    """
    factory = learner_named(reference) if isinstance(reference, str) else reference
    signature = without(signature_of(factory), SUPPLIED)
    values, accepted = {}, list(signature)
    # A default that is no number or word is saved by a name, which stands for it.
    named = {
        name
        for name, p in signature.items()
        if not isinstance(p.default, SCALARS) and given.get(name) == written(p.default)
    }
    given = without(given, named)
    for name, parameter in signature.items():
        if takes_learner(parameter) and (name in given or parameter.default is not parameter.empty):
            if name in from_file and is_users(given.get(name, "")):
                raise InvalidInput(
                    f"a saved file never loads code. Give {name}=my.py:MyLearner on the command line."
                )
            origins = {
                key: key for key in given if key.partition(".")[0] not in signature and key not in ("k", "r")
            }
            origins |= {key.removeprefix(f"{name}."): key for key in given if key.startswith(f"{name}.")}
            inner = learner_spec(
                given.get(name, parameter.default),
                {key: given[origin] for key, origin in origins.items()},
                [key for key, origin in origins.items() if origin in from_file],
            )
            values[name] = inner.maker
            accepted += [spelling for key in inner.accepted for spelling in (key, f"{name}.{key}")]
        elif name in given:
            values[name] = converted(name, given[name], parameter.annotation, parameter.default, floats)
    return LearnerSpec(factory, values, distinct(accepted))


_NUMBER = re.compile(
    r"[+-]?([0-9]{1,100}/0*[1-9][0-9]{0,100}|([0-9]{1,100}\.?[0-9]{0,100}|\.[0-9]{1,100})([eE][+-]?[0-9]{1,3})?)"
)
_BOOLEANS = {"true": True, "false": False, "1": True, "0": False, "yes": True, "no": False}


def assignments(words: Iterable[str]) -> dict[str, str]:
    given: dict[str, str] = {}
    for word in words:
        name, equals, value = (part.strip() for part in word.partition("="))
        if not (equals and value and all(part.isidentifier() for part in name.split("."))):
            raise InvalidInput(
                f"cannot read {excerpt(word)!r} as a parameter. Write name=value with no spaces, such as n=8, "
                "and put a value that has spaces in quotes."
            )
        if name in given:
            raise InvalidInput(f"the parameter {name} is given twice. Keep one.")
        given[name] = value
    return given


def learner_and_assignments(first: str | None, rest: Iterable[str]) -> tuple[str | None, dict[str, str]]:
    """For a command whose learner may be left out, so that the first word may be a parameter."""
    if first is not None and "=" in first and ":" not in first.partition("=")[0]:
        return None, assignments([first, *rest])
    return first, assignments(rest)


def converted(
    name: str,
    text: str,
    annotation: object = inspect.Parameter.empty,
    default: object = None,
    floats: bool = False,
) -> Any:
    """`text` as the annotated type, or else as that of the default. Failing both, a decimal is a Fraction unless `floats`."""
    options = typing.get_args(annotation)
    if typing.get_origin(annotation) is Literal:
        choices = {str(option): option for option in options}
        require_among(f"value of {name},", text, choices)
        return choices[text]
    kinds = options if typing.get_origin(annotation) in (typing.Union, types.UnionType) else (annotation,)
    names = {kind if isinstance(kind, str) else getattr(kind, "__name__", "") for kind in kinds}
    if "NoneType" in names and text.lower() == "none":
        return None
    if not names & {"bool", "int", "float", "Fraction", "str"}:
        is_decimal = (
            floats and _NUMBER.fullmatch(text) and {*".eE"} & {*text} and not isinstance(default, Fraction)
        )
        names = {"float"} if isinstance(default, float) or is_decimal else {"int", "Fraction", "word", "str"}
    number = Fraction(text) if _NUMBER.fullmatch(text) else None
    if "int" in names and number is not None and number.denominator == 1:
        return int(number)
    if "Fraction" in names and number is not None:
        return number
    if "float" in names and number is not None and abs(number) < 10**308:
        return float(number)
    if "float" in names and text == "inf":
        return math.inf
    if names & {"bool", "word"} and text.lower() in (_BOOLEANS if "bool" in names else ("true", "false")):
        return _BOOLEANS[text.lower()]
    if "str" in names:
        return text
    wanted = (
        "true or false"
        if "bool" in names
        else "a number such as 3/2"
        if names & {"float", "Fraction"}
        else "a whole number"
    )
    hint = " Only `prove` takes `any`, for a size, a budget or a parameter of type int." * (text == "any")
    raise InvalidInput(f"{name} must be {wanted}, not {excerpt(text, 40)!r}.{hint}")
