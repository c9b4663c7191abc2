"""One live model, which is borrowed from its owner, put in one state after another, and handed back as it was."""

import copy
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from types import SimpleNamespace
from typing import TypeVar, cast

from adversary.states import layouts
from adversary.states.driving import Subject
from adversary.states.heap import Heap
from learners.errors import BrokenLearner, InvalidInput, raised

Result = TypeVar("Result")

# `LIVE.state` is the state that the objects are in, if that is known. Models can share objects, so there is one for all.
# It is not a class attribute, because each write to one makes Python drop all that it has cached about the class.
LIVE = SimpleNamespace(state=None)


class Keeper:
    """Where the start cannot be restored, `afresh` builds another model. Without that, a copy has to do."""

    def __init__(
        self, subject: Subject, afresh: Callable[[], Subject] | None = None, home: str | None = None
    ) -> None:
        self.heap, self.home, self.is_borrowed = Heap(subject, home), home, False
        self.first, self._afresh = self.heap.snapshot(subject), None
        if any(entry.layout not in (layouts.COPIED, layouts.CACHE) for entry in self.first.opaque):
            self._afresh = afresh or partial(self._copy_of, self._copy_of(subject))

    def _copy_of(self, subject: Subject) -> Subject:
        try:
            return copy.deepcopy(subject, self.heap.sentinels())
        except Exception as error:
            raise InvalidInput(
                f"the model can be neither restored nor copied: {raised(error)}. Name its file on the command line, "
                "which builds it again each time."
            ) from error

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Whatever is played within the block leaves no trace after it."""
        if self.is_borrowed:
            yield
            return
        as_found = self.heap.snapshot([entry.owner for entry in self.first.entries])
        self.is_borrowed, LIVE.state = True, None
        try:
            yield
        finally:
            self.is_borrowed, LIVE.state = False, None
            self.heap.restore(as_found)

    def at_start(self) -> Subject:
        """The model as it was built, with its caches empty."""
        LIVE.state = None
        self.heap.restore(self.first)
        return self._afresh() if self._afresh else cast(Subject, self.first.root)

    def without_draws(self, function: Callable[..., Result], *arguments: object) -> Result:
        if not self.heap.generators:
            return function(*arguments)
        chance, result = self.heap.chance(), function(*arguments)
        if self.heap.chance() != chance:
            raise draws_at_random("it predicts or learns")
        return result


def keeper_of(code: object) -> Keeper:
    """For all that a class, a function or a learner reaches, where there is no model to build again."""
    return Keeper(subject := Subject(None, code), afresh=lambda: subject)


def leaving_no_trace(code: object) -> AbstractContextManager[object]:
    """Whatever this class or function changes within the block, in its classes and globals, is put back after it."""
    return keeper_of(code).borrowed()


def draws_at_random(when: str) -> BrokenLearner:
    return BrokenLearner(
        f"the model draws random numbers when {when}, and randomised learners are not supported. Make that choice by a "
        "fixed rule. Random first weights, or a library's model, only need a seed."
    )
