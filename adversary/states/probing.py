"""Finding out how a model wants to be called, by a trial that leaves no trace.

A *reading* is one way to call it. The model's own code says which is meant: its fields suggest the form of an example,
and its answers and annotations give the labels. That reading is taken even if the model does not learn under it,
since it may well be faulty. If it learns only under another, no verdict is given, and the user is asked.
"""

import inspect
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import count, product
from random import Random
from types import FunctionType
from typing import Any, NamedTuple

from adversary.states.conventions import FORMS, LABELS, NEED_NAMES, RIVER, Convention
from adversary.states.driving import Calling, Driver, Subject
from adversary.states.freezing import freeze
from adversary.states.keeping import Keeper
from adversary.states.views import view_of
from learners.containers import map_values
from learners.errors import BrokenLearner, InvalidInput, raised
from learners.protocol import Example, attributes

_EXAMPLES, _PASSES, _JUDGED_PASSES = 12, 12, 2
_MOST_LINES, _MORE_LINES_AN_ATTRIBUTE = 1_000_000, 100  # of one update
_WIDTH = 6  # attributes in play
_VECTORS = ("list", "numpy", "mask", "row")
_MISMATCHES = (TypeError, AttributeError, LookupError, ValueError, AssertionError)  # under another form
_LABEL = re.compile(
    r"y|y_?(true|t)|(true_|correct_)?(label|answer)|target|truth|outcome|expected|actual|desired",
    re.IGNORECASE,
)
_GUESS = re.compile(r".*(hat|pred|guess|said).*|output", re.IGNORECASE)
Lessons = Sequence[tuple[Example, bool]]


class Choice(NamedTuple):
    calling: Calling
    doubt: str | None = None  # what to say if the model then does badly
    remarks: tuple[str, ...] = ()  # what to say in any case


@dataclass
class _Outcome:
    """How a model fares under one reading."""

    calling: Calling
    answers: list[Any] = field(default_factory=list)
    fault: Exception | None = None
    learns: bool = False

    @property
    def text(self) -> str:
        if self.fault is not None:
            return f"it raises {raised(self.fault)}"
        return "it learns" if self.learns else "it does not learn a target of one attribute"


def lessons(names: tuple[str, ...] | None, place: int = -1) -> Lessons:
    """A few examples of the target that is the attribute at this place, over and over."""
    pool, random = (names or attributes(_WIDTH))[-_WIDTH:], Random(0)
    examples = [frozenset(a for a in pool if random.random() < 0.5) for _ in range(_EXAMPLES - 1)]
    return [(x, pool[place] in x) for x in [*examples, frozenset({pool[place]})]] * _PASSES


class Trial:
    """Plays a borrowed model under each reading, to choose one. The likeliest of the `forms` comes first."""

    def __init__(
        self,
        keeper: Keeper,
        given: Convention,
        forms: Sequence[str],
        names: tuple[str, ...] | None,
        title: str,
    ) -> None:
        self._keeper, self._given, self._names, self._title = keeper, given, names, title
        self._forms = [form for form in forms if names is not None or form not in NEED_NAMES]
        self._outcome, self._may_hang = cache(self._tried), any(map(_has_while, keeper.heap.functions))

    def choice(self, predicting: Sequence[str], learning: Sequence[str]) -> Choice:
        """Of several methods, one is taken only if each other one fails, or gives the same answers."""
        outcomes, refusals = [], []
        for methods in product(predicting, learning):
            try:
                outcomes.append(self._with_methods(*methods))
            except _Undrivable as refusal:
                refusals.append(refusal)
        if not outcomes:
            raise InvalidInput(*refusals[0].args)
        chosen = outcomes[0]
        for other in outcomes[1:]:
            if other.answers != chosen.answers:
                raise self._question(chosen, other)
        advice = self._advice(chosen)
        doubt = (
            f"Driven in this way, {self._title} did not learn a target of one attribute in a trial. {advice}"
        )
        return Choice(chosen.calling, None if chosen.learns else doubt, tuple(self._remarks(chosen.calling)))

    def _with_methods(self, predict: str, learn: str) -> _Outcome:
        subject, given = self._keeper.at_start(), self._given
        parameters = _parameters(subject, learn)
        order = _order(parameters)
        returns: Any = "nothing" if subject.code is None else "the state or nothing"
        told = next((p.annotation for p, role in zip(parameters, order, strict=False) if role == "y"), None)
        is_boolean = told in (bool, "bool") or learn == RIVER
        plain = Calling(
            predict, learn, "", "boolean" if is_boolean else "binary", self._names, order, False, returns
        )
        meant = blind = None
        for form in [given.form] if given.form else self._forms:
            outcome = self._with_form(replace(plain, form=form))
            if meant is None and self._is_blind(outcome):
                blind = blind or outcome
                continue
            if meant is None and not isinstance(outcome.fault, _MISMATCHES):
                meant = outcome
            if outcome.learns:
                if meant not in (None, outcome):
                    self._require_online(meant)
                    raise self._question(meant, outcome)
                return outcome
        if blind and meant:
            self._require_online(blind)
            raise self._question(blind, meant)
        meant = meant or blind or self._with_form(replace(plain, form=given.form or self._forms[0]))
        if meant.fault is not None:
            what = meant.fault if isinstance(meant.fault, InvalidInput) else f"{meant.text}."
            raise _Undrivable(
                f"cannot drive {self._title} with --form {meant.calling.form} --labels {meant.calling.labels}: {what} "
                f"{self._advice(meant)} In Python, adversary.adapt takes functions of your own for predict= and learn=."
            )
        self._require_online(meant)
        return meant

    def _with_form(self, plain: Calling) -> _Outcome:
        """A model that answers -1 is told -1 and +1. One that answers with Python's booleans may be told those."""
        if self._given.labels is not None:
            return self._outcome(replace(plain, labels=self._given.labels))
        first = self._outcome(plain)
        if first.learns and not first.calling.signs:
            return first
        outcomes = {labels: self._outcome(replace(plain, labels=labels)) for labels in LABELS}
        signed, boolean = outcomes["signed"], outcomes["boolean"]
        meant = [signed] if signed.calling.signs and plain.labels != "boolean" else []
        meant += [first] if not (meant and first.calling.signs) else []
        meant += [boolean] if {*map(type, first.answers)} == {bool} else []
        if learning := [each for each in meant if each.learns]:
            return learning[0]
        if other := next((each for each in outcomes.values() if each.learns), None):
            raise self._question(meant[0], other)
        if meant[0] is signed and 0 in signed.answers and not (first.calling.signs or first.fault):
            raise self._question(first, signed)  # its -1 may only be the label that it was told
        return meant[0]

    def _tried(self, calling: Calling) -> _Outcome:
        """Two targets are tried, since a model that misreads positions as values can learn one by accident."""
        outcome, plans = _Outcome(calling), [lessons(self._names, place) for place in (-1, 0)]
        try:
            for rounds in plans:
                self._play(calling, rounds, outcome.answers)
            calling = replace(calling, signs=any(said is not None and said == -1 for said in outcome.answers))
            said = [calling.prediction(answer, None) for answer in outcome.answers]
            labels = [label for rounds in plans for _, label in rounds]
            ends, late = (len(plans[0]), len(labels)), _JUDGED_PASSES * _EXAMPLES
            outcome.learns = all(said[end - late : end] == labels[end - late : end] for end in ends)
        except (BrokenLearner, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            outcome.fault = error  # type: ignore[assignment]
        outcome.calling = calling
        return outcome

    def _play(self, calling: Calling, rounds: Lessons, answers: list[Any] | None = None) -> Subject:
        driver, call = Driver(subject := self._keeper.at_start(), calling), self._keeper.without_draws
        for x, label in rounds:
            said = call(driver.answer_to, subject, x)
            if answers is not None:
                answers.append(said.item() if hasattr(said, "item") else said)
            subject = call(self._ending, driver.update, subject, x, label)
        return subject

    def _ending(self, update: Callable[..., Subject], *arguments: object) -> Subject:
        """Run an update, and stop it after too many lines. One that repeats until it is right never ends under the wrong labels."""
        lines, earlier = count(), sys.gettrace()
        most = _MOST_LINES + _MORE_LINES_AN_ATTRIBUTE * len(self._names or ())

        def counted(*event: object) -> Any:
            if next(lines) > most:
                raise TimeoutError(f"one update is still running after {most:,} lines")
            return counted

        sys.settrace(counted if self._may_hang else earlier)
        try:
            return update(*arguments)
        finally:
            sys.settrace(earlier)

    def _fields_after(self, calling: Calling, rounds: Lessons) -> dict[str, object]:
        view = view_of(self._play(calling, rounds))
        return map_values(freeze, view if isinstance(view, dict) else {"": view})

    def _is_blind(self, outcome: _Outcome) -> bool:
        """Whether the model is given a vector and cannot tell its places apart, so that it must expect something else.

        With one attribute such a model can learn by accident, so one that learns there is shown longer vectors.
        """
        has_one = len(self._names or ()) == 1
        names = attributes(_WIDTH) if has_one else self._names or ()
        calling, rounds = replace(outcome.calling, names=names), lessons(names)[:_EXAMPLES]
        if outcome.learns != has_one or outcome.fault or calling.form not in _VECTORS:
            return False
        with suppress(Exception):
            after = self._fields_after(calling, rounds)
            is_changed = after != self._fields_after(calling, [])
            return is_changed and after == self._fields_after(replace(calling, names=names[::-1]), rounds)
        return False

    def _require_online(self, outcome: _Outcome) -> None:
        """A `fit` starts afresh if what it leaves, and so each answer, depends on the last example alone."""
        calling, rounds = outcome.calling, lessons(self._names)[: 2 * _EXAMPLES]
        if outcome.fault or calling.learn not in ("fit", "train"):
            return
        at_first, rewritten = self._fields_after(calling, []), set[str]()
        for end in range(1, len(rounds)):
            answers: list[object] = []
            self._play(calling, rounds[end - 1 : end + 1], answers)
            if answers[1] != outcome.answers[end]:
                return
            whole, last = (self._fields_after(calling, rounds[begin:end]) for begin in (0, end - 1))
            rewritten |= {name for name, value in whole.items() if value != at_first.get(name)}
            at_first |= {name: None for name, value in whole.items() if value != last.get(name)}
        if any(at_first.get(name, "") is not None for name in rewritten):
            raise _Undrivable(
                f"{self._title}.{calling.learn} starts afresh each time that it is called, so it cannot learn one "
                "example at a time. Give it a method that goes on from its weights, such as update(x, y)."
            )

    def _remarks(self, calling: Calling) -> Iterable[str]:
        if calling.labels == "signed" and not calling.signs:
            yield "It is told -1 and +1, and never answered -1 in a trial. So its 0 is taken for negative, and not for a sign."
        driver, rounds = Driver(subject := self._keeper.at_start(), calling), lessons(self._names)
        with suppress(Exception):
            for x, label in rounds[: 2 * _EXAMPLES]:
                before = freeze(view_of(subject))
                driver.answer_to(subject, x)
                if freeze(view_of(subject)) != before:
                    yield (
                        f"Calling {calling.predict} changes the model. A round here is one call of it and then one of "
                        f"{calling.learn}, so this says nothing of a program that predicts more or less often."
                    )
                    break
                subject = driver.update(subject, x, label)
        subject = self._keeper.at_start()
        with suppress(Exception):
            for x, _ in rounds[:_EXAMPLES]:
                if driver.answer_to(subject, x) == 2:
                    yield f"{self._title} can learn more than two labels. It was shown only {LABELS[calling.labels]}."
                    break
                subject = self._ending(driver.update, subject, x, True, 2)

    def _advice(self, outcome: _Outcome) -> str:
        """It names a flag that the user has given, if the model learns with another value of it."""
        calling = outcome.calling
        others = (
            replace(calling, form=form, labels=labels, signs=False)
            for form in self._forms
            for labels in LABELS
        )
        better = (
            None if outcome.learns else next((each for each in others if self._outcome(each).learns), None)
        )
        if better is not None:
            return f"It learns with {_flags(better, calling)}."
        advice = f"It did no better with another --form ({'|'.join(self._forms)}) or other --labels ({'|'.join(LABELS)})."
        return advice + " It may need its floats: try it without --exact." * (
            self._given.exact and bool(outcome.fault)
        )

    def _question(self, meant: _Outcome, other: _Outcome) -> InvalidInput:
        lines = [
            f"\n  {_flags(one.calling, two.calling)}: x is {FORMS[one.calling.form]}, the labels are "
            f"{LABELS[one.calling.labels]}, and {one.text}"
            for one, two in ((meant, other), (other, meant))
        ]
        return InvalidInput(
            f"{self._title} can be driven in two ways. Add the flag for the one that you mean (in Python, the keyword "
            f"of adapt). If that is a way in which it does not learn, it has a fault.{''.join(lines)}"
        )


class _Undrivable(InvalidInput):
    """These methods are not the ones."""


def _has_while(function: FunctionType) -> bool:
    with suppress(OSError):
        return "while" in inspect.getsource(function)
    return False


def _parameters(subject: Subject, learn: str) -> list[inspect.Parameter]:
    with suppress(ValueError, TypeError):
        return list(inspect.signature(subject.method(learn)).parameters.values())
    return []


def _order(parameters: Sequence[inspect.Parameter]) -> tuple[str, ...]:
    """What each argument of the method that learns is, by its name. By default the example comes before the label."""
    names = [p.name for p in parameters if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD]
    roles = [
        "guess" if len(names) == 3 and place and _GUESS.fullmatch(name) else None
        for place, name in enumerate(names)
    ]
    unnamed = [name for name, role in zip(names, roles, strict=True) if role is None]
    if len(unnamed) != 2:
        return "x", "y"
    is_label_first = _LABEL.fullmatch(unnamed[0]) and not _LABEL.fullmatch(unnamed[1])
    rest = iter("yx" if is_label_first else "xy")
    return tuple(role or next(rest) for role in roles)


def _flags(calling: Calling, other: Calling) -> str:
    flags = ("predict", "learn", "form", "labels")
    return " ".join(
        f"--{flag} {getattr(calling, flag)}"
        for flag in flags
        if getattr(calling, flag) != getattr(other, flag)
    )
