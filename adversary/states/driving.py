"""Calling a model as a plain loop does: `predict` on an example, and then `update` on the very same one."""

import inspect
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

from learners.errors import InvalidInput
from learners.games.calls import NEITHER, probability_remark
from learners.mutable import vector
from learners.protocol import Example, in_order


class Subject(NamedTuple):
    """A live model. With `code`, it is the state that the functions there take first, and otherwise it has methods."""

    model: Any
    code: Any = None

    def method(self, name: str) -> Any:
        return (
            getattr(self.model, name) if self.code is None else partial(getattr(self.code, name), self.model)
        )


@dataclass(frozen=True)
class Calling:
    """Puts examples and labels in a model's terms, and its answers in ours. It is translated with the model."""

    predict: str
    learn: str
    form: str
    labels: str
    names: tuple[str, ...] | None = None
    order: tuple[str, ...] = ("x", "y")  # of the arguments of `learn`, which may also take its "guess"
    signs: bool = False  # it answers -1 and +1, whatever it is told
    returns: Literal["nothing", "the state", "the state or nothing"] = (
        "nothing"  # what `learn` does, if it is a function
    )

    def example(self, x: Example) -> object:
        if self.form == "list":
            return [1 if a in x else 0 for a in self.names or ()]
        if self.form == "set":
            return x
        if self.form == "sorted":
            return in_order(x)
        if self.names is None:
            return dict.fromkeys(in_order(x), 1)
        if self.form == "sparse":
            return {a: 1 for a in self.names if a in x}
        if self.form == "dense":
            return {a: int(a in x) for a in self.names}
        if self.form == "indices":
            return [i for i, a in enumerate(self.names) if a in x]
        if self.form == "mask":
            return vector([a in x for a in self.names])
        cells = [int(a in x) for a in self.names]
        return vector([cells]) * 1.0 if self.form == "row" else vector(cells)

    def label(self, label: bool) -> int:
        if self.labels == "boolean":
            return label
        return 1 if label else -1 if self.labels == "signed" else 0

    def prediction(self, said: object, if_zero: object) -> Any:
        """A model that has no answer yet predicts negative. `if_zero` is what a sign of 0 stands for."""
        if said is None:
            return False
        if not (said == 0 or said == 1 or (self.signs and said == -1)):
            raise not_a_label(said)
        return if_zero if self.signs and said == 0 else bool(said == 1)

    def arguments(self, x: object, y: object, guess: object) -> list[object]:
        if self.order == ("x", "y"):
            return [x, y]
        return [x if name == "x" else y if name == "y" else guess for name in self.order]

    def is_next_state(self, returned: object, state: object) -> bool:
        """A function that changes its state in place may return nothing, or whether it erred."""
        if self.returns != "the state or nothing":
            return self.returns == "the state"
        return not (returned is None or (isinstance(returned, bool) and not isinstance(state, bool)))


def not_a_label(said: object) -> InvalidInput:
    fix = (
        "It had answered only 0 and 1 in a trial, so 0 was taken for negative. Make it keep to one pair of answers."
        if said == -1
        else f"It must return a label, not a score or a probability.{probability_remark(said)}"
    )
    return InvalidInput(f"the model predicts {said!r}. {fix}")


class Driver:
    """A model with a learner's three methods, which change its state in place. Each state can be used only once."""

    def __init__(self, first: Subject, calling: Calling) -> None:
        self._first, self.calling = first, calling
        self.display_name = type(first.model if first.code is None else first.code).__name__
        self.shown: object = None
        self.said: Any = None

    def start(self) -> Subject:
        return self._first

    def answer_to(self, subject: Subject, x: Example) -> Any:
        """What the model itself says."""
        calling = self.calling
        self.shown = calling.example(x)
        try:
            said = self.said = subject.method(calling.predict)(self.shown)
        except (ValueError, AttributeError) as error:
            if type(error).__name__ != "NotFittedError":
                raise
            said = self.said = None
        return said[0] if calling.form == "row" and said is not None else said

    def predict(self, subject: Subject, x: Example) -> Any:
        return self.calling.prediction(self.answer_to(subject, x), NEITHER)

    def update(self, subject: Subject, x: Example, label: bool, y: object = None) -> Subject:
        """Have the model learn the example that it has just answered. It is told `y`, which by default is the label.

        In whichever round a method returns another model, that is the one that goes on.
        """
        calling = self.calling
        learn, y = subject.method(calling.learn), y or calling.label(label)
        if calling.form == "row":
            y = vector([y])
            method = getattr(subject.code or type(subject.model), calling.learn, learn)
            if "classes" in inspect.signature(method).parameters:
                learn = partial(learn, classes=vector([calling.label(False), calling.label(True)]))
        returned = learn(*calling.arguments(self.shown, y, self.said))
        is_next = returned is not subject.model and (
            hasattr(returned, calling.predict)
            if subject.code is None
            else calling.is_next_state(returned, subject.model)
        )
        return subject._replace(model=returned) if is_next else subject
