"""Learners that were not written for us: mutable models, three functions, and states that need a key."""

import inspect
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from types import ModuleType, SimpleNamespace
from typing import Any, cast

from adversary.states.conventions import (
    FORMS,
    NEED_NAMES,
    RIVER,
    SCIKIT_LEARN,
    Convention,
    size_parameter,
    start_of,
)
from adversary.states.driving import Calling, Subject
from adversary.states.keeping import Keeper, keeper_of, leaving_no_trace
from adversary.states.model import Key, Model
from adversary.states.probing import Choice, Trial, lessons
from learners.containers import distinct
from learners.errors import BrokenLearner, InvalidInput
from learners.exact.converting import exact_version
from learners.exact.rewriting import MARK
from learners.games import calls
from learners.games.rounds import Move
from learners.makers import settings_of
from learners.mutable import is_ndarray
from learners.origins import PRODUCT, is_users, package_of
from learners.protocol import Learner
from learners.protocol import attributes as first_attributes

Names = tuple[str, ...] | None
_FIRST_ROUNDS = 24


def is_model(candidate: object) -> bool:
    """Whether a class, an object or a module has a model's methods, rather than ours."""
    return isinstance(candidate, ModuleType) or (
        not calls.is_learner(candidate) and bool(Convention().methods_of(candidate)[1])
    )


def adapt(
    model: object,
    *,
    attributes: Iterable[str] | None = None,
    key: Key | None = None,
    predict: Callable[[Any, tuple[str, ...]], object] | str | None = None,
    learn: Callable[[Any, tuple[str, ...], bool], object] | str | None = None,
    form: str | None = None,
    labels: str | None = None,
    exact: bool = False,
) -> Learner:
    """A learner that starts from a mutable model as it is now. The model is borrowed for each search, and put back.

    The model has `predict(x)` and `update`, `learn`, `fit` or `train(x, y)`, or river's or scikit-learn's methods, or is a
    module with `init(n)`, `predict(state, x)` and `update(state, x, y)`.

    Args:
        attributes: the names of its columns. By default `a1`, `a2`, …, as many as its constructor was told.
        key: from the model to the plain data that decides all of its behaviour, such as its weights.
            It lets a search see that two models are the same. One of our own learners may be given one too.
            With `key.symmetric = True`, renaming attributes in the examples just renames them in the key.
        predict, learn: the names of other methods, or functions `predict(model, x)` and `learn(model, x, label)`,
            where `x` is a sorted tuple of names.
        form: of an example: "set", "sparse" or "dense" (dicts), "indices", "list", "numpy", "mask" or "row".
        labels: what the model is told: "binary" (0 and 1), "signed" (-1 and +1) or "boolean".
        exact: run its source with exact fractions for its floats. This suits one of our own learners too.
    """
    if isinstance(model, type):
        raise InvalidInput(f"{model.__name__} is a class: pass an instance, {model.__name__}(...).")
    if not isinstance(attributes, Iterable | None):
        raise InvalidInput("attributes= takes their names, such as attributes(4) or ['red', 'round'].")
    if callable(predict) != callable(learn):
        raise InvalidInput("give both predict= and learn=, or neither.")

    def learner_of(built: Any, is_exact: bool = False) -> Learner:
        names = None if attributes is None else tuple(attributes)
        if callable(predict) or callable(learn):
            subject = Subject(built, SimpleNamespace(predict=predict, learn=learn))
            calling = Calling("predict", "learn", "sorted", "boolean")
            return _described(Model(Keeper(subject), calling, key), type(built), names)
        given = Convention(predict, learn, form, labels, is_exact)
        return adapted(built, names or _columns(built, given), key, given)

    if not exact:
        return learner_of(model)
    learner = learner_of(exact_version(model), is_exact=True)
    with suppress(InvalidInput):
        vars(learner)["in_floats"] = learner_of(model)
    return learner


def adapted(
    built: Any, names: Names, key: Key | None, given: Convention, afresh: Callable[[], Any] | None = None
) -> Learner:
    """What was `built` is exact already, if it is to be. `afresh` builds it again."""
    if calls.is_learner(built) and not (isinstance(built, ModuleType) or given.predict or given.learn):
        return _of_plain_learner(built, key, given)
    kind, (predicting, learning) = type(built), _methods(built, given)
    if isinstance(built, ModuleType):
        kind = type(
            str(getattr(built, "__file__", "")).rpartition("/")[2], (), {"__module__": built.__name__}
        )
    if names is None and (
        given.form in NEED_NAMES or isinstance(built, ModuleType) or SCIKIT_LEARN in learning
    ):
        raise InvalidInput(
            f"{kind.__name__} needs a fixed list of attributes. Drop --universe, or in Python give its columns: "
            "adapt(model, attributes=attributes(4))."
        )
    is_librarys = not is_users(kind) and learning[0] in (RIVER, SCIKIT_LEARN)
    home = None if is_librarys or package_of(kind) in PRODUCT else package_of(kind)
    opened = partial(subject_of, names=names, methods=[*predicting, *learning])
    with leaving_no_trace(start_of(built) if isinstance(built, ModuleType) else None):
        keeper = Keeper(opened(built), afresh and (lambda: opened(afresh())), home)
    if given.exact:
        _require_rewritten(keeper)
    forms = _forms(keeper.first.root, learning[0])
    if package_of(kind) == "river" and names:  # it takes a missing attribute to be unknown, and not 0
        forms = ["dense"]
    labels = given.labels or ("boolean" if learning[0] == RIVER else "binary")
    choice = Choice(
        Calling(predicting[0], learning[0], given.form or forms[0], labels, names, signs=labels == "signed")
    )
    try:
        if not is_librarys:
            with keeper.borrowed():
                choice = Trial(keeper, given, forms, names, kind.__name__).choice(predicting, learning)
            # Some faults show only to a search, and `run` is to refuse those too.
            Model(keeper, choice.calling).after([Move(*each) for each in lessons(names)[:_FIRST_ROUNDS]])
    except InvalidInput as error:
        # The trial has attributes of its own choosing, and a model of river's kind may know only those of its game.
        if isinstance(error, BrokenLearner) or learning[0] != RIVER or names is not None:
            raise
    calling = choice.calling
    model = (_OfRiver if package_of(kind) == "river" and not given.form else Model)(keeper, calling, key)
    model.driven = Convention(
        calling.predict, calling.learn, calling.form, calling.labels, given.exact
    ).record
    model.doubt, model.remarks = choice.doubt, choice.remarks
    return _described(model, kind, names)


def _require_rewritten(keeper: Keeper) -> None:
    """Whatever code of the user's an exact learner can reach must be exact too."""
    for name in sorted(keeper.heap.names & {"dtype", "copysign", "signbit"}):
        raise InvalidInput(
            f"a fraction has no dtype and no negative zero, so with --exact the learner must not read `{name}`. Do without it, or drop --exact."
        )
    for function in keeper.heap.functions:
        if not function.__code__.co_filename.endswith(MARK):
            raise InvalidInput(
                f"--exact cannot rewrite {function.__qualname__} in the place where the learner finds it. Make it a plain "
                "function, or a method of a class with no __slots__ that is no enum, and name it directly. Or drop --exact."
            )


def subject_of(built: Any, names: Names, methods: Iterable[str]) -> Subject:
    """Only the functions that are called lead into a module, so that an experiment beside them is no part of the state."""
    if not isinstance(built, ModuleType):
        return Subject(built)
    start = start_of(built)
    state = start(len(names or ())) if inspect.signature(start).parameters else start()
    return Subject(state, SimpleNamespace(**{name: getattr(built, name) for name in methods}))


def _described(model: Model, kind: type, names: Names) -> Learner:
    model.subject_type, model.display_name = kind, kind.__name__
    if names is not None:
        model.attributes = names
    return model


def _of_plain_learner(learner: Any, key: Key | None, given: Convention) -> Learner:
    if given.form or given.labels or not (key or given.exact) or (key and hasattr(learner, "query")):
        raise InvalidInput(
            f"cannot adapt a {type(learner).__name__}: it is a plain learner already, with start(). "
            "Only --exact suits it, and a key if it asks no queries."
        )
    if given.exact and not hasattr(learner, "__dict__"):
        raise InvalidInput(
            f"--exact cannot copy a {type(learner).__name__}, which has no __dict__. Make it a plain class or dataclass."
        )
    if given.exact:
        _require_rewritten(keeper_of(learner))
        vars(learner)["driven"] = given.record
    return as_model(learner, key) if key else cast(Learner, learner)


def as_model(learner: Any, key: Key | None = None) -> Model:
    """A learner of three methods, with all that those can change as its state."""
    calling = Calling("predict", "update", "set", "boolean", returns="the state")
    with leaving_no_trace(learner):
        keeper = Keeper(Subject(calls.start(learner), learner))
    model = Model(keeper, calling, key)
    for name in ("attributes", "universe", "named_attributes", "driven", "in_floats"):
        if hasattr(learner, name):
            setattr(model, name, getattr(learner, name))
    return model


class _OfRiver(Model):
    def placed_in(self, names: Names) -> Learner:
        """A finite space has zeros to show."""
        if names is None or self.calling.form == "dense":
            return self
        dense = Model(self.keeper, replace(self.calling, form="dense", names=names), self.key)
        dense.driven = self.driven | {"form": "dense"}
        return dense


def _methods(model: object, given: Convention) -> tuple[list[str], list[str]]:
    predicting, learning = given.methods_of(model)
    name = "that file" if isinstance(model, ModuleType) else type(model).__name__
    if learning == ["fit"] and package_of(type(model)) == "sklearn":
        raise InvalidInput(
            f"{name} cannot learn online: it has no partial_fit. Try one that has, such as SGDClassifier."
        )
    if not (predicting and learning):
        missing = "update, learn, fit or train(x, y)" if predicting else "predict(x)"
        raise InvalidInput(
            f"cannot adapt {name}: it has no {missing}. Name its methods with --predict NAME and --learn NAME. "
            "In Python, adversary.adapt takes names or functions for predict= and learn=."
        )
    return predicting, learning


def _forms(subject: Subject, learn: str) -> list[str]:
    """The likeliest first, by what the model holds."""
    state = subject.model if subject.code else getattr(subject.model, "__dict__", [])
    values = list(state.values()) if isinstance(state, dict) else [state]
    if learn in (RIVER, SCIKIT_LEARN):
        return ["sparse"] if learn == RIVER else list(reversed(FORMS))
    if any(map(is_ndarray, values)):
        return ["numpy", "list", "mask", "indices", "set", "sparse", "dense", "row"]
    is_sized = subject.code is None and size_parameter(
        dict(inspect.signature(type(subject.model).__init__).parameters)
    )
    if is_sized or any(isinstance(each, list | tuple) and each for each in values):
        return ["list", "numpy", "mask", "indices", "set", "sparse", "dense", "row"]
    return ["set", "sparse", "list", "numpy", "mask", "dense", "indices", "row"]


def _lengths(model: object) -> list[int]:
    fields = getattr(model, "__dict__", {}).values()
    return [
        len(each) for each in fields if isinstance(each, list | tuple) or (is_ndarray(each) and each.ndim)
    ]


def _columns(model: Any, given: Convention) -> Names:
    """The size that its constructor was told is one from which it builds lists of the same lengths again."""
    kind, lengths = type(model), _lengths(model)
    if (
        isinstance(model, ModuleType)
        or calls.is_learner(model)
        or {RIVER, SCIKIT_LEARN} & {*given.methods_of(model)[1]}
    ):
        return None
    size = size_parameter(dict(inspect.signature(kind.__init__).parameters))
    is_size = size is not None and (size.name == "n" or size.default is size.empty)
    stated = getattr(model, size.name, None) if size and is_size else None
    sizes = [each for each in (stated, *lengths) if type(each) is int and each > 0]
    if not sizes:
        return None
    if size is not None:  # with no such parameter, the length of a list would be a mere guess
        for guess in distinct([*sizes, *(each - 1 for each in sizes if each > 1)]):
            with suppress(Exception), leaving_no_trace(kind):
                again = kind(**settings_of(model) | {size.name: guess})
                if _lengths(again) == lengths and stated in (None, getattr(again, size.name, None)):
                    return first_attributes(guess)
    if stated in sizes:
        return first_attributes(stated)
    raise InvalidInput(
        f"cannot tell how many attributes this {kind.__name__} has. Say so: adapt(model, attributes=attributes(4))."
    )
