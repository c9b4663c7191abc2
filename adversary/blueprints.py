"""From a learner's name and `name=value` texts to something that builds it, inner learners included."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial
from inspect import Parameter
from typing import Any

from adversary.loading import is_users, learner_named
from adversary.parameters import converted, signature_of
from learners.errors import InvalidInput
from learners.makers import Maker

SUPPLIED = ("attributes", "concepts", "n")


@dataclass(frozen=True)
class Blueprint:
    factory: Maker
    values: dict[str, Any]  # those that were given, read by their annotations
    accepted: list[str]  # every name that may be given

    @property
    def maker(self) -> Maker:
        return partial(self.factory, **self.values) if self.values else self.factory


def takes_learner(parameter: Parameter) -> bool:
    return bool(parameter.annotation == Maker)


def blueprint(reference: str | Maker, given: Mapping[str, str], from_file: Collection[str] = ()) -> Blueprint:
    """`inner.tie=1` goes to the inner learner `inner`; so does `tie=1`, unless the outer one takes it.

    The values named in `from_file` came from a trace, and may not load code.
    """
    factory = learner_named(reference) if isinstance(reference, str) else reference
    signature = {name: p for name, p in signature_of(factory).items() if name not in SUPPLIED}
    values, accepted = {}, list(signature)
    for name, parameter in signature.items():
        if takes_learner(parameter) and (name in given or parameter.default is not parameter.empty):
            if name in from_file and is_users(given[name]):
                raise InvalidInput(
                    f"a trace file never loads code. Give {name}=my.py:MyLearner on the command line."
                )
            origins = {
                key: key for key in given if key.partition(".")[0] not in signature and key not in ("k", "r")
            }
            origins |= {key.removeprefix(f"{name}."): key for key in given if key.startswith(f"{name}.")}
            inner = blueprint(
                given.get(name, parameter.default),
                {key: given[origin] for key, origin in origins.items()},
                [key for key, origin in origins.items() if origin in from_file],
            )
            values[name] = inner.maker
            accepted += [spelling for key in inner.accepted for spelling in (key, f"{name}.{key}")]
        elif name in given:
            values[name] = converted(name, given[name], parameter.annotation, parameter.default)
    return Blueprint(factory, values, list(dict.fromkeys(accepted)))
