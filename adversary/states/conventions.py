"""How a model wants to be called: the names of its methods, the form of an example, and the labels."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from inspect import Parameter
from types import ModuleType
from typing import Final, Self

from learners.containers import only
from learners.errors import InvalidInput, require_among, unknown

FORMS: Final = {
    "set": "a set of names",
    "sparse": "a dict with 1 for each name that is present",
    "dense": "a dict with 0 or 1 for every name",
    "indices": "a list of the positions that are 1",
    "list": "a list of 0s and 1s",
    "numpy": "a numpy vector of 0s and 1s",
    "mask": "a numpy vector of booleans",
    "row": "a numpy matrix of one row",
}
NEED_NAMES: Final = ("dense", "indices", "list", "numpy", "mask", "row")
LABELS: Final = {"binary": "0 and 1", "signed": "-1 and +1", "boolean": "False and True"}
_LABEL_SPELLINGS = {
    **dict.fromkeys(("0/1", "01"), "binary"),
    **dict.fromkeys(("±1", "+-1", "-1/1", "-1/+1"), "signed"),
}

RIVER, SCIKIT_LEARN = "learn_one", "partial_fit"
_PREDICTING = ("predict_one", "predict", "classify")
_LEARNING = (RIVER, SCIKIT_LEARN, "update", "learn", "train", "fit")
_STARTING = ("start", "init", "initialize", "initialise", "init_weights", "initial_state")
_SIZE = re.compile(
    r"[nNdD]|size|length|((n|num|nb|no|number)_?(of_)?|input_)?(features?|attributes?|attrs|dims?|dimensions?|inputs?|size|experts|var(iable)?s|weights)(_?(count|size|dim|num))?"
)


@dataclass(frozen=True)
class Convention:
    """What the user has said of a model. What is None is found out from the model."""

    predict: str | None = None
    learn: str | None = None
    form: str | None = None
    labels: str | None = None
    exact: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", _LABEL_SPELLINGS.get(self.labels or "", self.labels))
        require_among("form of an example", "set" if self.form is None else self.form, FORMS)
        require_among("kind of labels", "binary" if self.labels is None else self.labels, LABELS)

    @classmethod
    def saved(cls, driven: dict[str, str]) -> Self:
        return cls(**only(driven, ("predict", "learn", "form", "labels")), exact="exact" in driven)

    @property
    def record(self) -> dict[str, str]:
        """The convention as a result saves it."""
        return {name: "true" if value is True else value for name, value in vars(self).items() if value}

    def methods_of(self, model: object) -> tuple[list[str], list[str]]:
        """The methods of a class, an object or a module that may be the one that predicts, and the one that learns."""
        own = [name for name in dir(model) if not name.startswith("_") and callable(_member(model, name))]

        def candidates(flag: str, given: str | None, usual: tuple[str, ...]) -> list[str]:
            if given is not None and not callable(getattr(model, given, None)):
                raise unknown(f"method for {flag},", given, own)
            found = [given] if given else [name for name in usual if callable(getattr(model, name, None))]
            return found[:1] if {"predict_one", RIVER, SCIKIT_LEARN} & {*found} else found

        return candidates("--predict", self.predict, _PREDICTING), candidates(
            "--learn", self.learn, _LEARNING
        )


def _member(model: object, name: str) -> object:
    """It is looked up in the class, so that no property is run."""
    return getattr(model if isinstance(model, type | ModuleType) else type(model), name, None)


def start_of(module: ModuleType) -> Callable[..., object]:
    for name in _STARTING:
        if callable(start := getattr(module, name, None)):
            return start  # type: ignore[no-any-return]
    raise InvalidInput(
        f"name the learner in that file too: {getattr(module, '__file__', module.__name__)}:MyLearner. A file by "
        "itself needs the three functions init(n), predict(state, x) and update(state, x, y)."
    )


def size_parameter(parameters: dict[str, Parameter]) -> Parameter | None:
    """The one whose name suggests the number of attributes. `attributes` itself takes their names."""
    named = [p for p in parameters.values() if p.name != "attributes" and _SIZE.fullmatch(p.name)]
    return min(named, key=lambda p: (p.default is not p.empty, p.name != "n"), default=None)
