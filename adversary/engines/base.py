"""What an engine is: it proposes sequences and submits evidence, a share of the time at a go."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from random import Random
from time import monotonic
from typing import ClassVar

from adversary.budget import Budget, ShareSpent
from adversary.engines.session import Session
from learners.games.game import Game
from proofs.invariants import Invariant, constants, position_values


class Effort:
    """How long an engine may go on: for some seconds, or until something is `done`.

    Work that is best done whole, such as a guided game, may take `grace` seconds more.
    """

    def __init__(
        self, seconds: float = math.inf, done: Callable[[], bool] = lambda: False, grace: float = 0.0
    ) -> None:
        self._end, self._done, self._grace = monotonic() + seconds, done, grace

    def spent(self) -> bool:
        return monotonic() > self._end or self._done()

    def overdue(self) -> bool:
        return monotonic() > self._end + self._grace

    def clock(self, budget: Budget, most: float = math.inf) -> Callable[[], float]:
        """For the translator and the solver: the seconds that one query may take. Raises ShareSpent once none may."""

        def seconds_left() -> float:
            if self.spent():
                raise ShareSpent
            return min(budget.seconds_left(), max(self._end - monotonic(), 0.0), most)

        return seconds_left


class InSession:
    """An engine or a part of one, with the pieces of its session at hand."""

    def __init__(self, session: Session) -> None:
        self.session, self.ledger, self.game = session, session.ledger, session.game
        self.budget, self.remarks, self.count = session.budget, session.remarks, session.game.count
        self._random = Random(session.seed)
        self._values_at = partial(position_values, constants(self.game))

    @property
    def lower(self) -> int:
        """The most that any replayed run has of the game's count."""
        return self.ledger.lower(self.count)

    @property
    def known(self) -> bool:
        """Whether the worst case of the game's count is known."""
        return self.ledger.known(self.count)

    def never_applied(self, invariant: Invariant) -> bool:
        """Whether it has a condition that nothing has been seen to meet."""
        return invariant.when is not None and self.ledger.key_of(invariant) not in self.remarks.seen_to_apply


class Engine(InSession, ABC):
    title: ClassVar[str]  # how a note names it
    proves_nothing: ClassVar[str | None] = None  # why its answers are open, if it gives lower bounds only

    @staticmethod
    def suits(game: Game) -> str | None:
        """Why it cannot play this game, or None if it can."""
        return None

    @abstractmethod
    def advance(self, effort: Effort) -> bool:
        """Make progress, and return whether it has no more to give. It can be called again to go on."""

    def close(self) -> None:
        """Release what it holds."""
