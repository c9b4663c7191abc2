"""Making a learner of what was not written for us: a mutable model, a file of functions, or a state that needs a key."""

import copy
import inspect
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from types import ModuleType, SimpleNamespace
from typing import Any, cast

from adversary.states.conventions import (
    FORMS,
    NEED_NAMES,
    RIVER,
    SCIKIT_LEARN,
    Convention,
    is_over_globals,
    size_parameter,
    start_of,
    takes_losses,
)
from adversary.states.driving import Calling, Names, Subject
from adversary.states.keeping import Keeper, keeper_of, leaving_no_trace, require_rewritten
from adversary.states.model import Key, Model
from adversary.states.probing import Choice, Trial, lessons
from adversary.states.training.reading import learner_of_rows
from adversary.states.training.real_call import RealCall
from adversary.states.training.recognising import training_of
from learners.containers import distinct
from learners.errors import BrokenLearner, InvalidInput
from learners.exact.converting import exact_version
from learners.games import calls
from learners.makers import settings_of, signature_of
from learners.mutable import is_ndarray
from learners.origins import PRODUCT, is_users, package_of, signature
from learners.protocol import Learner
from learners.protocol import attributes as first_attributes

_FIRST_ROUNDS = 24


def is_model(candidate: object) -> bool:
    """Say whether the candidate is a module, or a class or an object that has a mutable model's methods and no `start`."""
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
    """Return a learner that starts from a mutable model as it is now. The model is borrowed for each search, and put back.

    The model has `predict(x)` and `update`, `learn`, `fit` or `train(x, y)`, or river's or scikit-learn's methods, or is a
    module with `init(n)`, `predict(state, x)` and `update(state, x, y)`. It may also be a function, or an object with a
    method, that trains on a whole data set.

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
    names = None if attributes is None else tuple(attributes)

    def learner_of(built: Any, is_exact: bool) -> Learner:
        if callable(predict) or callable(learn):
            keeper = Keeper(Subject(built, SimpleNamespace(predict=predict, learn=learn)))
            return Model(keeper, Calling("predict", "learn", "sorted", "boolean"), key, type(built), names)
        given = Convention(predict, learn, form, labels, is_exact)
        return adapted(built, names or _columns(built, given), key, given)

    owner = model if inspect.isfunction(model) else type(model)
    if not callable(learn) and (training := training_of(owner, learn)):
        given = Convention(cast("str | None", predict), learn, form, labels, exact)
        call = RealCall(training, {}, training.kind and partial(copy.deepcopy, copy.deepcopy(model)))
        return learner_of_rows(call, names or _columns(model, given), given, key)
    if not exact:
        return learner_of(model, is_exact=False)
    learner = learner_of(exact_version(model), is_exact=True)
    with suppress(InvalidInput):
        vars(learner)["in_floats"] = learner_of(model, is_exact=False)
    return learner


def adapted(
    built: Any, names: Names, key: Key | None, given: Convention, afresh: Callable[[], Any] | None = None
) -> Learner:
    """Return a learner for an object or a module, which is called as `given` says, and otherwise as a trial finds.

    What was `built` has exact numbers already, if it is to have them. `afresh` builds it again.
    """
    is_module = isinstance(built, ModuleType)
    if calls.is_learner(built) and not (is_module or given.predict or given.learn):
        return _of_plain_learner(built, key, given)
    kind, (predicting, learning) = _kind_of(built), _methods(built, given)
    if names is None and (given.form in NEED_NAMES or is_module or SCIKIT_LEARN in learning):
        raise InvalidInput(
            f"{kind.__name__} needs a fixed list of attributes. Drop --universe, or in Python give its columns: "
            "adapt(model, attributes=attributes(4))."
        )
    learn, package = learning[0], package_of(kind)
    is_librarys = not is_users(kind) and learn in (RIVER, SCIKIT_LEARN)

    def keeper_for(*methods: str) -> Keeper:
        subject = partial(subject_of, names=names, methods=methods)
        home = None if is_librarys or package in PRODUCT else package
        with leaving_no_trace(start_of(built) if is_module else None):
            return Keeper(subject(built), afresh and (lambda: subject(afresh())), methods, home)

    keeper = keeper_for(*predicting, *learning)
    if given.exact:
        require_rewritten(keeper)
    # River takes a missing attribute to be unknown, and not 0.
    forms = ["dense"] if package == "river" and names else _forms(keeper.first.root, learn)
    if is_hedge := takes_losses(kind, given):
        forms = [form for form in forms if form in ("list", "numpy")]
        if names is None or given.form not in (None, *forms):
            raise InvalidInput(
                f"{kind.__name__} is told a vector of losses, so it needs a fixed n, and --form list or numpy."
            )
    labels = given.labels or ("boolean" if learn == RIVER else "binary")
    choice = Choice(
        Calling(predicting[0], learn, given.form or forms[0], labels, names, signs=labels == "signed")
    )
    try:
        if not is_librarys:
            with keeper.borrowed():
                choice = Trial(keeper, given, forms, names, kind.__name__).choice(predicting, learning)
            if len(predicting + learning) > 2:  # what only the other methods use is of no account
                keeper = keeper_for(choice.calling.predict, choice.calling.learn)
            # Some faults show only to a search, and `run` is to refuse those too.
            Model(keeper, choice.calling).after(lessons(names)[:_FIRST_ROUNDS])
    except InvalidInput as error:
        # The trial has attributes of its own choosing, and a model of river's kind may know only those of its game.
        if isinstance(error, BrokenLearner) or learn != RIVER or names is not None:
            raise
    calling = choice.calling
    model = Model(keeper, calling, key, kind, names)
    model.driven = Convention(
        calling.predict, calling.learn, calling.form, calling.labels, given.exact
    ).record | ({"shape": "hedge"} if is_hedge else {})
    model.doubt, model.remarks = choice.doubt, choice.remarks
    model.needs_zeros = package == "river" and not (given.form or names)
    return model


def subject_of(built: Any, names: Names, methods: Sequence[str]) -> Subject:
    """Return an object or a module of functions as a live model at its start.

    Only the functions that are called lead into a module, so that an experiment beside them is no part of the state.
    """
    if not isinstance(built, ModuleType):
        return Subject(built)
    code, start = SimpleNamespace(**{name: getattr(built, name) for name in methods}), start_of(built)
    state = start and (start(len(names or ())) if signature(start).parameters else start())
    if is_over_globals(built, methods[0]):
        return Subject(code)
    if start is None:  # the functions are given a global, under the name of their first parameter
        state = getattr(built, first := next(iter(signature_of(getattr(built, methods[0]))), ""), None)
        if state is None:
            raise InvalidInput(
                f"that file has no first value for `{first}`. Add a function init(n) that returns one."
            )
    return Subject(state, code)


def as_model(learner: Any, key: Key | None = None) -> Model:
    """Return a learner of three methods as a model, whose state is all that those methods can change."""
    with leaving_no_trace(learner):
        keeper = Keeper(Subject(calls.start(learner), learner))
    model = Model(keeper, Calling("predict", "update", "set", "boolean", returns="the state"), key)
    for name in ("attributes", "universe", "named_attributes", "driven", "in_floats"):
        if hasattr(learner, name):
            setattr(model, name, getattr(learner, name))
    return model


def _of_plain_learner(learner: Any, key: Key | None, given: Convention) -> Learner:
    """Return a learner of three methods, with a key or marked as exact. Nothing else can be asked of one."""
    name = type(learner).__name__
    if given.form or given.labels or not (key or given.exact) or (key and hasattr(learner, "query")):
        raise InvalidInput(
            f"cannot adapt a {name}: it is a plain learner already, with start(). "
            "Only --exact suits it, and a key if it asks no queries."
        )
    if given.exact:
        if not hasattr(learner, "__dict__"):
            raise InvalidInput(
                f"--exact cannot copy a {name}, which has no __dict__. Make it a plain class or dataclass."
            )
        require_rewritten(keeper_of(learner))
        vars(learner)["driven"] = given.record
    return as_model(learner, key) if key else learner


def _kind_of(built: object) -> type:
    """Return the class of an object. For a module it is an empty class, which is named after the file."""
    if not isinstance(built, ModuleType):
        return type(built)
    return type(str(getattr(built, "__file__", "")).rpartition("/")[2], (), {"__module__": built.__name__})


def _methods(model: object, given: Convention) -> tuple[list[str], list[str]]:
    """Return the methods that may be the one that predicts, and those that may learn. Raise if either list is empty."""
    predicting, learning = given.methods_of(model)
    name = "that file" if isinstance(model, ModuleType) else type(model).__name__
    if learning == ["fit"] and package_of(type(model)) == "sklearn":
        raise InvalidInput(
            f"{name} cannot learn online: it has no partial_fit. Try one that has, such as SGDClassifier."
        )
    if not (predicting and learning):
        missing = "update, learn, fit or train(x, y)" if predicting else "predict(x)"
        raise InvalidInput(
            f"cannot adapt {name}: it has no {missing}, and no function that goes through a whole data set that it is given. Give it one."
        )
    return predicting, learning


def _forms(subject: Subject, learn: str) -> list[str]:
    """Return the forms in which the model may take an example, with the likeliest first, by what the model holds."""
    if learn == RIVER:
        return ["sparse"]
    if learn == SCIKIT_LEARN:
        return list(reversed(FORMS))
    state = subject.model if subject.code else getattr(subject.model, "__dict__", [])
    values = state.values() if isinstance(state, dict) else [state]
    if any(map(is_ndarray, values)):
        return distinct(["numpy", "list", "mask", "indices", *FORMS])
    is_sized = subject.code is None and _size_parameter_of(subject.model)
    if is_sized or any(isinstance(value, list | tuple) and value for value in values):
        return distinct(["list", "numpy", "mask", "indices", *FORMS])
    return distinct(["set", "sparse", "list", "numpy", "mask", *FORMS])


def _size_parameter_of(model: object) -> inspect.Parameter | None:
    return size_parameter(signature(type(model).__init__).parameters)


def _lengths(model: object) -> list[int]:
    """Return the lengths of the lists, tuples and arrays that are fields of the model."""
    fields = getattr(model, "__dict__", {}).values()
    return [
        len(field)
        for field in fields
        if isinstance(field, list | tuple) or (is_ndarray(field) and field.ndim)
    ]


def _columns(model: Any, given: Convention) -> Names:
    """Return the attributes of a model that is built already, or None if it has no fixed list of them.

    The size that its constructor was told is one from which that builds lists of the same lengths again.
    """
    if (
        isinstance(model, ModuleType)
        or calls.is_learner(model)
        or {RIVER, SCIKIT_LEARN} & {*given.methods_of(model)[1]}
    ):
        return None
    kind, lengths, size = type(model), _lengths(model), _size_parameter_of(model)
    stored = (
        getattr(model, size.name, None) if size and (size.name == "n" or size.default is size.empty) else None
    )
    sizes = [number for number in (stored, *lengths) if type(number) is int and number > 0]
    if not sizes:
        return None
    if size is not None:  # with no such parameter, the length of a list would be a mere guess
        less_a_bias = (number - 1 for number in sizes if number > 1)
        for guess in distinct([*sizes, *less_a_bias]):
            with suppress(Exception), leaving_no_trace(kind):
                again = kind(**settings_of(model) | {size.name: guess})
                if _lengths(again) == lengths and stored in (None, getattr(again, size.name, None)):
                    return first_attributes(guess)
    if stored in sizes:
        return first_attributes(stored)
    raise InvalidInput(
        f"cannot tell how many attributes this {kind.__name__} has. Say so: adapt(model, attributes=attributes(4))."
    )
