"""Finding out how a model wants to be called, by a trial that leaves no trace.

A *reading* is one way to call it. The model's own code says which is meant: its fields suggest the form of an example,
and its answers and annotations give the labels. That reading is taken even if the model does not learn under it,
since it may well be faulty. If it learns only under another, no verdict is given, and the user is asked.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import count, product
from random import Random
from types import FrameType
from typing import Any, NamedTuple

from adversary.states.conventions import (
    FORMS,
    LABELS,
    LOSSES,
    NEED_NAMES,
    RIVER,
    VECTORS,
    Convention,
    roles_of,
    takes_losses,
)
from adversary.states.driving import Calling, Driver, Names, Subject, not_a_label
from adversary.states.freezing import freeze
from adversary.states.keeping import Keeper
from adversary.states.views import view_of
from learners.containers import map_values
from learners.errors import BrokenLearner, InvalidInput, raised
from learners.formulas.syntax import example_excerpt
from learners.games.calls import judged
from learners.games.rounds import Move
from learners.origins import signature
from learners.protocol import Example, attributes

_EXAMPLES, _PASSES = 12, 12
_TWO_PASSES = 2 * _EXAMPLES  # a model learns if it is right in the last two
_MOST_LINES, _MORE_LINES_AN_ATTRIBUTE = 1_000_000, 100  # of one update
_WIDTH = 6  # attributes in play
_MISMATCHES = (TypeError, AttributeError, LookupError, ValueError, AssertionError)  # under another form


class Choice(NamedTuple):
    """A Choice is the way to call a model that a trial has chosen, with what a result is to say about it."""

    calling: Calling
    doubt: str | None = None  # what to say if the model then does badly
    remarks: tuple[str, ...] = ()  # what to say in any case


@dataclass
class _Outcome:
    """An _Outcome is how a model fared in a trial of one way to call it."""

    calling: Calling
    answers: list[Any]
    fault: BaseException | None = None
    learns: bool = False

    @property
    def text(self) -> str:
        if self.fault is not None:
            return f"it raises {raised(self.fault)}"
        return "it learns" if self.learns else "it does not learn a target of one attribute"


class _Undrivable(InvalidInput):
    """An _Undrivable says that the model cannot be driven by one pair of its methods, though another pair may do."""


def lessons(names: Names, place: int = -1) -> list[Move]:
    """Return a few labelled examples, over and over. Their target is the attribute at this place among the last six."""
    pool, random = (names or attributes(_WIDTH))[-_WIDTH:], Random(0)
    examples = [frozenset(a for a in pool if random.random() < 0.5) for _ in range(_EXAMPLES - 1)]
    return [Move(x, pool[place] in x) for x in [*examples, frozenset({pool[place]})]] * _PASSES


class Trial:
    """A Trial plays a borrowed model in each way that it might be called, to choose one. The likeliest of the `forms` is first."""

    def __init__(self, keeper: Keeper, given: Convention, forms: list[str], names: Names, title: str) -> None:
        self._keeper, self._given, self._names, self._title = keeper, given, names, title
        self._forms = [form for form in forms if names is not None or form not in NEED_NAMES]
        self._outcome = cache(self._tried)

    def choice(self, predicting: Sequence[str], learning: Sequence[str]) -> Choice:
        """Return the way to call the model. Of several methods, one is taken only if each other fails or answers alike."""
        outcomes, refusals = [], []
        for methods in product(predicting, learning):
            try:
                outcomes.append(self._with_methods(*methods))
            except _Undrivable as refusal:
                refusals.append(refusal)
        if not outcomes:
            raise InvalidInput(*refusals[0].args)
        chosen = outcomes[0]
        for other in outcomes:
            if other.answers != chosen.answers:
                raise self._question(chosen, other)
        doubt = None
        if not chosen.learns:
            doubt = f"Driven in this way, {self._title} did not learn a target of one attribute in a trial. {self._advice(chosen)}"
        return Choice(chosen.calling, doubt, tuple(self._remarks(chosen.calling)))

    def _with_methods(self, predict: str, learn: str) -> _Outcome:
        """Return the outcome under the likeliest form that the model can take, if these are its methods."""
        plain = self._plain_calling(predict, learn)
        forms = [self._given.form] if self._given.form else self._forms
        meant = blind = None
        for form in forms:
            outcome = self._with_form(replace(plain, form=form))
            if meant is None and self._is_blind(outcome):
                blind = blind or outcome
            elif outcome.learns:
                if meant is None:
                    return outcome
                self._require_online(meant)
                raise self._question(meant, outcome)
            elif meant is None and not isinstance(outcome.fault, _MISMATCHES):
                meant = outcome
        first = self._with_form(replace(plain, form=forms[0]))
        if (chosen := blind or meant or first).fault is not None:
            # An answer that is no label, under the likeliest form, says more than an error under another.
            chosen = first if isinstance(first.fault, InvalidInput) else chosen
            what = chosen.fault if isinstance(chosen.fault, InvalidInput) else f"{chosen.text}."
            raise _Undrivable(
                f"cannot drive {self._title} with --form {chosen.calling.form} --labels {chosen.calling.labels}: {what} "
                f"{self._advice(chosen)} In Python, adversary.adapt takes functions of your own for predict= and learn=."
            )
        self._require_online(chosen)
        if blind and meant:
            raise self._question(blind, meant)
        return chosen

    def _plain_calling(self, predict: str, learn: str) -> Calling:
        """Return the calling that the signature of the learning method suggests. It has no form yet."""
        subject, parameters = self._keeper.at_start(), []
        with suppress(ValueError, TypeError):
            parameters = list(signature(subject.method(learn)).parameters.values())
        roles = LOSSES if takes_losses(type(subject.model), self._given) else roles_of(parameters)
        label = dict(zip(roles, parameters, strict=False)).get("y")
        is_boolean = learn == RIVER or (label and label.annotation in (bool, "bool"))
        returns: Any = "nothing" if subject.code is None else "the state or nothing"
        return Calling(
            predict, learn, "", "boolean" if is_boolean else "binary", self._names, roles, False, returns
        )

    def _with_form(self, plain: Calling) -> _Outcome:
        """Return the outcome under the labels that the model's answers suggest.

        A model that answers -1 is told -1 and +1. One that answers with Python's booleans may be told those.
        """
        first = self._outcome(replace(plain, labels=self._given.labels or plain.labels))
        if self._given.labels or (first.learns and not first.calling.signs):
            return first
        outcomes = {labels: self._outcome(replace(plain, labels=labels)) for labels in LABELS}
        signed = outcomes["signed"]
        meant = [first]
        if signed.calling.signs and plain.labels != "boolean":
            meant = [signed] if first.calling.signs else [signed, first]
        if {*map(type, first.answers)} == {bool}:
            meant.append(outcomes["boolean"])
        for outcome in meant:
            if outcome.learns:
                return outcome
        for other in outcomes.values():
            if other.learns:
                raise self._question(meant[0], other)
        if meant[0] is signed and 0 in signed.answers and not (first.calling.signs or first.fault):
            raise self._question(first, signed)  # its -1 may only be the label that it was told
        return meant[0]

    def _tried(self, calling: Calling) -> _Outcome:
        """Return how the model fares when it is called in this way, and taught each of two targets.

        There are two because a model that misreads positions as values can learn a single one by accident.
        """
        outcome, plans = _Outcome(calling, []), [lessons(self._names, place) for place in (-1, 0)]
        try:
            for rounds in plans:
                self._play(calling, rounds, outcome.answers)
            calling = outcome.calling = replace(calling, signs=-1 in outcome.answers)
            said = iter([_likelier(calling.prediction(answer, None)) for answer in outcome.answers])
            is_right = [[next(said) == move.label for move in rounds] for rounds in plans]
            outcome.learns = all(all(marks[-_TWO_PASSES:]) for marks in is_right)
        except (BrokenLearner, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            outcome.fault = error
        return outcome

    def _play(self, calling: Calling, rounds: list[Move], answers: list[Any]) -> Subject:
        """Play the rounds from the model's start, add its answers to the list, and return it as it then is."""
        driver, call = self._driver(calling), self._keeper.at_likeliest
        subject = driver.start()
        for x, label, _ in rounds:
            said = call(driver.answer_to, subject, x)
            answers.append(said.item() if hasattr(said, "item") else said)
            subject = call(self._limited_update, driver, subject, x, label)
        return subject

    def _driver(self, calling: Calling) -> Driver:
        return Driver(self._keeper.at_start(), calling)

    def _limited_update(self, driver: Driver, subject: Subject, x: Example, *labels: Any) -> Subject:
        try:
            return within_limit(self._keeper, self._names, driver.update, subject, x, *labels)  # type: ignore[no-any-return]
        except TimeoutError as error:
            error.args = (f"{error}, on the example {example_excerpt(x)} with the label {labels[0]}",)
            raise

    def _fields_after(self, calling: Calling, rounds: list[Move]) -> dict[str, object]:
        """Return each field of the model, in a comparable form, after it has played these rounds from its start."""
        view = view_of(self._play(calling, rounds, []))
        return map_values(freeze, view if isinstance(view, dict) else {"": view})

    def _is_blind(self, outcome: _Outcome) -> bool:
        """Say whether the model is given a vector and cannot tell its places apart, so that it must expect something else.

        With one attribute such a model can learn by accident, so one that learns there is shown longer vectors.
        """
        has_one = len(self._names or ()) == 1
        names = attributes(_WIDTH) if has_one else self._names or ()
        calling, rounds = replace(outcome.calling, names=names), lessons(names)[:_EXAMPLES]
        if outcome.learns == has_one and not outcome.fault and calling.form in VECTORS:
            with suppress(Exception):
                after = self._fields_after(calling, rounds)
                is_changed = after != self._fields_after(calling, [])
                return is_changed and after == self._fields_after(replace(calling, names=names[::-1]), rounds)
        return False

    def _require_online(self, outcome: _Outcome) -> None:
        """Raise if the model's `fit` starts afresh, so that what it leaves and each answer depend on the last example alone."""
        calling, rounds = outcome.calling, lessons(self._names)
        if outcome.fault or calling.learn not in ("fit", "train"):
            return
        at_first = self._fields_after(calling, [])
        rewritten, remembering = (
            set[str](),
            set[str](),
        )  # the fields that change, and that depend on earlier rounds
        for end in range(1, _TWO_PASSES):
            answers: list[object] = []
            self._play(calling, rounds[end - 1 : end + 1], answers)
            if answers[1] != outcome.answers[end]:
                return
            whole, last = (self._fields_after(calling, rounds[begin:end]) for begin in (0, end - 1))
            rewritten |= _differing(whole, at_first)
            remembering |= _differing(whole, last)
        if any(at_first.get(name, "") is not None for name in rewritten - remembering):
            raise _Undrivable(
                f"{self._title}.{calling.learn} starts afresh each time that it is called, so it cannot learn one "
                "example at a time. Give it a method that goes on from its weights, such as update(x, y)."
            )

    def _remarks(self, calling: Calling) -> Iterator[str]:
        """Yield a note on each way in which a verdict may say less than the model's author expects."""
        if calling.labels == "signed" and not calling.signs:
            yield "It is told -1 and +1, and never answered -1 in a trial. So its 0 is taken for negative, and not for a sign."
        rounds = lessons(self._names)
        with suppress(Exception):
            subject = (driver := self._driver(calling)).start()
            for x, label, _ in rounds[:_TWO_PASSES]:
                before = freeze(view_of(subject))
                self._keeper.at_likeliest(driver.answer_to, subject, x)
                if freeze(view_of(subject)) != before:
                    yield (
                        f"Calling {calling.predict} changes the model. A round here is one call of it and then one of "
                        f"{calling.learn}, so this says nothing of a program that predicts more or less often."
                    )
                    break
                subject = self._keeper.at_likeliest(driver.update, subject, x, label)
        subject = self._keeper.at_start()
        with suppress(Exception):
            for x, _, _ in rounds[:_EXAMPLES]:
                if self._keeper.at_likeliest(driver.answer_to, subject, x) == 2:
                    yield f"{self._title} can learn more than two labels. It was shown only {LABELS[calling.labels]}."
                    break
                subject = self._keeper.at_likeliest(self._limited_update, driver, subject, x, True, 2)

    def _advice(self, failure: _Outcome) -> str:
        """Return a sentence that names the flags with which a failing model learns, or says that there are none."""
        for form, labels in product(self._forms, LABELS):
            other = replace(failure.calling, form=form, labels=labels, signs=False)
            if self._outcome(other).learns:
                return f"It learns with {_flags(other, failure.calling)}."
        advice = f"It did no better with another --form ({'|'.join(self._forms)}) or other --labels ({'|'.join(LABELS)})."
        if self._given.exact and failure.fault:
            advice += " It may need its floats: try it without --exact."
        return advice

    def _question(self, meant: _Outcome, other: _Outcome) -> InvalidInput:
        """Return the error that shows two ways to call the model, and asks which is meant."""
        problem = "can be driven in two ways"
        if not (meant.learns or other.learns):
            problem = "did not learn in a trial, in either of the two ways that its code suggests"
        lines = [
            f"\n  {_flags(one.calling, two.calling)}: x is {FORMS[one.calling.form]}, the labels are "
            f"{LABELS[one.calling.labels]}, and {one.text}"
            for one, two in ((meant, other), (other, meant))
        ]
        return InvalidInput(
            f"{self._title} {problem}. Add the flag for the one that you mean (in Python, the keyword of adapt). "
            f"If it does not learn in that way, it may have a fault, which the search will then show.{''.join(lines)}"
        )


def within_limit(keeper: Keeper, names: Names, function: Callable[..., Any], *arguments: object) -> Any:
    """Call a function that runs the keeper's code, and stop it after too many lines. Code that repeats until it is right may never end."""
    lines, earlier = count(), sys.gettrace()
    most = _MOST_LINES + _MORE_LINES_AN_ATTRIBUTE * len(names or ())

    def counted(frame: FrameType, *event: object) -> Any:
        if next(lines) > most:
            raise TimeoutError(f"it is still running after {most:,} lines")
        return counted

    sys.settrace(counted if keeper.may_hang else earlier)
    try:
        return function(*arguments)
    finally:
        sys.settrace(earlier)


def _likelier(said: Any) -> bool | None:
    """Return the label that a prediction makes likelier, or None for a sign of 0. Raise if it is no label and no chance."""
    if said is not None and judged(said, False) is None:
        raise not_a_label(said)
    return said and bool(said > 0.5)


def _differing(fields: dict[str, object], others: dict[str, object]) -> set[str]:
    """Return the names of the fields that have another value among the others."""
    return {name for name, value in fields.items() if value != others.get(name)}


def _flags(calling: Calling, other: Calling) -> str:
    """Return the flags that ask for one calling, as far as it differs from the other."""
    flags = (
        flag for flag in ("predict", "learn", "form", "labels") if vars(calling)[flag] != vars(other)[flag]
    )
    return " ".join(f"--{flag} {vars(calling)[flag]}" for flag in flags)
