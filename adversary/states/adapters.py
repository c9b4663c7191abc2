"""Learners that were not written for us: mutable models, and states that need a key."""

import inspect
import pickle
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import cloudpickle

from adversary.states.copying import rebuilt
from adversary.states.freezing import freeze
from adversary.states.opaque import History, Opaque, model_view
from learners.errors import BrokenLearner, InvalidInput, raised
from learners.protocol import Example, Learner, in_order

Key = Callable[[Any], Any]


def is_model(candidate: object) -> bool:
    """Whether a class or object has river's methods or scikit-learn's, rather than ours."""
    return not hasattr(candidate, "start") and (
        hasattr(candidate, "learn_one") or hasattr(candidate, "partial_fit")
    )


def adapt(
    model: object,
    *,
    attributes: Iterable[str] | None = None,
    key: Key | None = None,
    predict: Callable[[Any, tuple[str, ...]], object] | None = None,
    learn: Callable[[Any, tuple[str, ...], bool], object] | None = None,
) -> Learner:
    """A learner made of a mutable model, which is copied and never changed itself.

    The model has river's `predict_one` and `learn_one`, or scikit-learn's `predict` and `partial_fit`
    (which need `attributes`), or is driven by `predict(model, x)` and `learn(model, x, label)`,
    where `x` is a sorted tuple of names.

    Args:
        key: from the model to the plain data that decides all of its behaviour, such as its weights.
            It lets a search see that two models are the same. One of our own learners may be given one too.
            With `key.symmetric = True`, renaming attributes in the examples just renames them in the key.
    """
    names = None if attributes is None else tuple(attributes)
    if isinstance(model, type):
        raise InvalidInput(f"{model.__name__} is a class: pass an instance, {model.__name__}(...).")
    if (predict is None) != (learn is None):
        raise InvalidInput("give both predict= and learn=, or neither.")
    if predict is not None and learn is not None:
        return Adapted(model, predict, learn, names, key)
    if hasattr(model, "predict_one") and hasattr(model, "learn_one"):
        return Adapted(model, _predict_one, _learn_one, names, key)
    if hasattr(model, "predict") and hasattr(model, "partial_fit"):
        if names is None:
            raise InvalidInput(
                "a scikit-learn model needs its columns: adapt(model, attributes=attributes(4))."
            )
        return Adapted(model, partial(_predict_row, names), partial(_fit_row, names), names, key)
    if hasattr(model, "start") and key is not None and not hasattr(model, "query"):
        return Keyed(model, key)
    raise InvalidInput(
        f"cannot adapt a {type(model).__name__}. It needs predict_one and learn_one, or predict and partial_fit, "
        "or the arguments predict= and learn=. A key also suits a plain learner that asks no queries."
    )


def _predict_one(model: Any, x: tuple[str, ...]) -> Any:
    return model.predict_one(dict.fromkeys(x, 1))


def _learn_one(model: Any, x: tuple[str, ...], label: bool) -> None:
    model.learn_one(dict.fromkeys(x, 1), label)


def _row(names: tuple[str, ...], x: tuple[str, ...]) -> object:
    import numpy

    present = set(x)
    return numpy.array([[a in present for a in names]], dtype=float)


def _predict_row(names: tuple[str, ...], model: Any, x: tuple[str, ...]) -> object:
    try:
        return model.predict(_row(names, x))[0]
    except (ValueError, AttributeError) as error:
        if type(error).__name__ != "NotFittedError":
            raise
        return False


def _fit_row(names: tuple[str, ...], model: Any, x: tuple[str, ...], label: bool) -> None:
    import numpy

    classes = (
        {"classes": numpy.array([0, 1])}
        if "classes" in inspect.signature(model.partial_fit).parameters
        else {}
    )
    model.partial_fit(_row(names, x), numpy.array([int(label)]), **classes)


def _keyed(key: Key, value: Any) -> object:
    try:
        return key(value)
    except Exception as error:
        raise InvalidInput(
            f"the key raised {raised(error)}. It must handle every state, the first one too."
        ) from error


class _Foreign:
    """A state remembers the rounds that led to it: renaming it means playing them again, renamed."""

    def __init__(self, subject: object, key: Key | None) -> None:
        self._key, self.subject_type = key, type(subject)
        self.display_name = type(subject).__name__
        self.assumptions = () if key is None else ("key",)
        self.symmetric = getattr(key, "symmetric", False) is True

    def start(self) -> Opaque:
        raise NotImplementedError

    def update(self, state: Opaque, x: Example, label: bool) -> Opaque:
        raise NotImplementedError

    def _renamed(self, history: History, renaming: Mapping[str, str]) -> Opaque:
        rounds = []
        while history is not None:
            history, x, label = history
            rounds.append((rebuilt(x, renaming), label))
        state = self.start()
        for x, label in reversed(rounds):
            state = self.update(state, x, label)
        return state


class Adapted(_Foreign):
    """Without a key, two states are the same only if the pickled models are, byte for byte."""

    def __init__(
        self,
        model: object,
        predict: Callable[..., Any],
        learn: Callable[..., object],
        names: tuple[str, ...] | None,
        key: Key | None,
    ) -> None:
        super().__init__(model, key)
        self._predict, self._learn = predict, learn
        if names is not None:
            self.attributes = names
        self._predicted: tuple[Opaque, Example, object] | None = None
        self._start = self._snapshot(pickle.loads(_pickled(model)), None)

    def _snapshot(self, model: object, history: History) -> Opaque:
        frozen = _Frozen(model)
        if self._key is None:
            return Opaque(
                frozen.pickled(), frozen.copy, lambda: model_view(frozen.copy()), None, self._renamed
            )
        key = _keyed(self._key, model)
        return Opaque(freeze(key), frozen.copy, lambda: key, history, self._renamed)

    def start(self) -> Opaque:
        return self._start

    def predict(self, state: Opaque, x: Example) -> bool:
        model = state.model
        prediction = self._predict(model, in_order(x))
        self._predicted = state, x, model
        return False if prediction is None else prediction

    def update(self, state: Opaque, x: Example, label: bool) -> Opaque:
        """Some models change when they predict, so this goes on from the copy that did."""
        if self._predicted is None or self._predicted[:2] != (state, x):
            self.predict(state, x)
        assert self._predicted is not None
        model, self._predicted = self._predicted[2], None
        self._learn(model, in_order(x), label)
        return self._snapshot(model, (state.history, x, label))


class _Frozen:
    """A model that will not change again. Most are never copied, so it is pickled only when needed."""

    def __init__(self, model: object) -> None:
        self._model, self._bytes = model, b""

    def pickled(self) -> bytes:
        if not self._bytes:
            self._model, self._bytes = None, _pickled(self._model)
        return self._bytes

    def copy(self) -> object:
        return pickle.loads(self.pickled())

    def __reduce__(self) -> tuple[object, ...]:
        """The model itself, since another process may not find the classes that its bytes name."""
        return _Frozen, (self.copy(),)


def _pickled(model: object) -> bytes:
    try:
        return pickle.dumps(model)
    except (pickle.PicklingError, AttributeError, TypeError):
        try:
            return bytes(cloudpickle.dumps(model))
        except Exception as error:
            raise BrokenLearner(
                f"the model cannot be copied: {raised(error)}. Remove what pickle cannot save."
            ) from error


class Keyed(_Foreign):
    """One of our own learners, whose states are compared by a key."""

    def __init__(self, learner: Any, key: Key) -> None:
        super().__init__(learner, key)
        self._learner, self._key_of = learner, partial(_keyed, key)
        for name in ("attributes", "universe", "named_attributes"):
            if hasattr(learner, name):
                setattr(self, name, getattr(learner, name))

    def _wrapped(self, state: object, history: History) -> Opaque:
        key = self._key_of(state)
        return Opaque(freeze(key), partial(rebuilt, state), lambda: key, history, self._renamed)

    def start(self) -> Opaque:
        return self._wrapped(self._learner.start(), None)

    def predict(self, state: Opaque, x: Example) -> bool:
        return self._learner.predict(state.model, x)  # type: ignore[no-any-return]

    def update(self, state: Opaque, x: Example, label: bool) -> Opaque:
        return self._wrapped(self._learner.update(state.model, x, label), (state.history, x, label))
