"""Calling a model as a plain loop does: `predict` on an example, and then `update` on the very same one."""

from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any, Literal, NamedTuple, TypeAlias

from adversary.states.conventions import LOSSES
from learners.errors import InvalidInput, excerpt
from learners.games.calls import NEITHER, agree
from learners.mutable import instead, vector
from learners.origins import signature
from learners.protocol import Example, in_order

Names: TypeAlias = tuple[str, ...] | None  # a model's attributes, if it has a fixed list of them


class Subject(NamedTuple):
    """A Subject is a live model: an object with methods, or else a state together with the `code` whose functions take it first."""

    model: Any
    code: Any = None

    def method(self, name: str) -> Any:
        """Return the model's method of this name, or else the function of this name with the state as its first argument."""
        return (
            getattr(self.model, name) if self.code is None else partial(getattr(self.code, name), self.model)
        )


@dataclass(frozen=True)
class Calling:
    """A Calling is one way to call a model: it puts examples and labels in the model's terms, and answers in ours.

    Its methods are translated together with the model.
    """

    predict: str
    learn: str
    form: str
    labels: str
    names: Names = None
    # These are the arguments of `learn`, which may also take its "guess", or just the experts' "losses".
    order: tuple[str, ...] = ("x", "y")
    signs: bool = False  # it answers -1 and +1, whatever it is told
    # This is what `learn` returns, if it is a function that is given the state.
    returns: Literal["nothing", "the state", "the state or nothing"] = "nothing"

    def example(self, x: Example) -> object:
        """Return the example in the form that the model takes, such as a list of 0s and 1s."""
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
        """Return the label as the model is told it: a boolean, 0 or 1, or -1 or +1."""
        if self.labels == "boolean":
            return label
        return 1 if label else -1 if self.labels == "signed" else 0

    def prediction(self, said: object, if_zero: object) -> Any:
        """Return the model's answer as a boolean, or as it is if it may be a chance. No answer is negative, and a sign of 0 gives `if_zero`."""
        if said is None:
            return False
        if not (said == 0 or said == 1 or (self.signs and said == -1)):
            if self.signs or said == -1:
                raise not_a_label(said)
            return said
        return if_zero if self.signs and said == 0 else bool(said == 1)

    def arguments(self, x: object, y: object, guess: object) -> list[object]:
        """Return the arguments of the model's learning method, in the order in which it takes them."""
        if self.order == ("x", "y"):  # nearly every model's, and quicker
            return [x, y]
        return [y if name == "y" else guess if name == "guess" else x for name in self.order]

    def is_next_state(self, returned: object, state: object) -> bool:
        """Say whether what a learning function returned is the next state.

        A function that changes its state in place may return nothing, or whether it erred.
        """
        if self.returns != "the state or nothing":
            return self.returns == "the state"
        return not (returned is None or (isinstance(returned, bool) and not isinstance(state, bool)))


def not_a_label(said: object) -> InvalidInput:
    """Return the error for a model whose answer is no label."""
    fix = (
        "It had answered only 0 and 1 in a trial, so 0 was taken for negative. Make it keep to one pair of answers."
        if said == -1
        else "It must return a label or a probability from 0 to 1, and not a score."
    )
    return InvalidInput(f"the model predicts {excerpt(repr(said), 60)}. {fix}")


def _share(distribution: Any, advice: Any) -> Any:
    """Return the chance that an expert who is drawn from the distribution says yes."""
    return sum(chance * bit for chance, bit in zip(distribution, advice, strict=True))


def _checked_share(chosen: Any, advice: Any) -> Any:
    """Return the share of a distribution that says yes, or the advice of one expert. Floats need add up to 1 only nearly."""
    if isinstance(chosen, Integral):
        return advice[chosen]
    if not agree(float(total := sum(chosen)), 1):
        raise InvalidInput(f"the model's chances of the experts add up to {total}. Divide them by their sum.")
    return _share(chosen, advice) / total


class Driver:
    """A Driver gives a model the three methods of a learner. They change the model in place, so each state can be used only once."""

    def __init__(self, first: Subject, calling: Calling) -> None:
        self._first, self.calling = first, calling
        self.display_name = type(first.model if first.code is None else first.code).__name__
        self.shown: object = None
        self.said: Any = None

    def start(self) -> Subject:
        return self._first

    def answer_to(self, subject: Subject, x: Example) -> Any:
        """Return the model's own answer to the example, or None if it has not been fitted yet."""
        calling = self.calling
        self.shown = calling.example(x)
        if calling.order == LOSSES:
            return instead(_checked_share, _share, subject.method(calling.predict)(), self.shown)
        try:
            said = self.said = subject.method(calling.predict)(self.shown)
        except (ValueError, AttributeError) as error:
            if type(error).__name__ != "NotFittedError":
                raise
            said = self.said = None
        return said[0] if calling.form == "row" and said is not None else said

    def predict(self, subject: Subject, x: Example) -> Any:
        """Return the model's prediction as a boolean, or NEITHER for a sign of 0."""
        return self.calling.prediction(self.answer_to(subject, x), NEITHER)

    def update(self, subject: Subject, x: Example, label: bool, y: object = None) -> Subject:
        """Have the model learn the example that it has just answered. It is told `y`, which by default is the label.

        In whichever round a method returns another model, that is the one that goes on.
        """
        calling = self.calling
        learn, y = subject.method(calling.learn), y or calling.label(label)
        if calling.order == LOSSES:
            losses = [int((a in x) != label) for a in calling.names or ()]
            self.shown = losses if calling.form == "list" else vector(losses)
        if calling.form == "row":
            y = vector([y])
            method = getattr(subject.code or type(subject.model), calling.learn, learn)
            if "classes" in signature(method).parameters:
                learn = partial(learn, classes=vector([calling.label(False), calling.label(True)]))
        returned = learn(*calling.arguments(self.shown, y, self.said))
        is_next = returned is not subject.model and (
            hasattr(returned, calling.predict)
            if subject.code is None
            else calling.is_next_state(returned, subject.model)
        )
        return subject._replace(model=returned) if is_next else subject
