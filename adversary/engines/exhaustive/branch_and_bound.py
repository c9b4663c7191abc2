"""Branch and bound: the exhaustive search, less every position that a proved potential rules out.

A position's promise is its count so far plus its potential, and no round raises it. Positions are taken by falling
promise, so each promise that runs out lowers the upper bound by one, and a position that promises no more than a
replayed run has counted is dropped. A round that does raise a promise shows that the potential's proof was wrong, and
ends the translation.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from adversary.engines.base import InSession
from adversary.engines.session import Session
from adversary.kernel.evidence import TRANSLATION, AtMost, Pruned, names_in
from adversary.kernel.replayer import Script


class Way(NamedTuple):
    """How a position was reached."""

    key: Any  # of the position
    total: int
    promise: int
    before: "Way | None"  # None at a start
    step: Any  # what the space needs to play on from here, and to play this way again

    def from_the_start(self) -> list["Way"]:
        """The way to each position on this one."""
        ways = [self]
        while (before := ways[-1].before) is not None:
            ways.append(before)
        return ways[::-1]


class Space(Protocol):
    """The positions of a game, or those of one of its targets."""

    batch: int  # how many positions it plays at once
    renamed: bool  # whether a key stands for every renaming of its position

    def starts(self) -> Iterator[Way]: ...

    def ways_on(self, ways: list[Way], totals: dict[Hashable, int]) -> Iterator[Way]:
        """Extend each way by each round. A way that counts no more than its key has in `totals` may be left out."""

    def script(self, ways: list[Way]) -> Script: ...

    def before_a_bound(self) -> None:
        """Have the rounds that were played tested for what the search assumes of the learner."""


class BranchAndBound(InSession):
    def __init__(self, session: Session, spaces: Sequence[Space], *assumed: str) -> None:
        super().__init__(session)
        self._spaces, self._totals = spaces, [dict[Hashable, int]() for _ in spaces]
        self._waiting: dict[tuple[int, int], list[Way]] = {}  # by their promise, and the place of their space
        self._evidence = Pruned(
            potentials=names_in(*self.ledger.potentials(self.count)),
            up_to_renaming=spaces[0].renamed,
            assumptions=(TRANSLATION, *assumed),
        )
        for place, space in enumerate(spaces):
            for way in space.starts():
                self._add(place, way, math.inf)

    def run(self, clock: Callable[[], float]) -> None:
        """Go on until the bounds meet. If the clock raises, a later call takes the work up again."""
        while self.ledger.why_untranslated is None and not self.known:
            promise, place = max(self._waiting, default=(0, 0))
            states = self.remarks.statistics["states"] = sum(map(len, self._totals))
            if promise < (self.ledger.upper(self.count) or math.inf):
                for space in self._spaces:
                    space.before_a_bound()
                self.session.submit([AtMost(self.count, max(promise, self.lower))], self._evidence)
            if promise <= self.lower:
                return
            clock()
            self.budget.activity = f"{states:,} states within reach of {promise}"
            self._expand(place, promise)

    def _expand(self, place: int, promise: int) -> None:
        """Play on from one batch of ways. They go on waiting until all of their rounds have been played."""
        space, totals, line = self._spaces[place], self._totals[place], self._waiting[promise, place]
        last = slice(max(len(line) - space.batch, 0), len(line))
        if best := [way for way in line[last] if totals[way.key] == way.total]:
            for way in space.ways_on(best, totals):
                self._add(place, way, promise)
        del line[last]
        if not line:
            del self._waiting[promise, place]

    def _add(self, place: int, way: Way, most: float) -> None:
        if self._totals[place].get(way.key, -1) >= way.total:
            return
        self._totals[place][way.key] = way.total
        if way.total > self.lower:
            self.session.offer(self._spaces[place].script(way.from_the_start()))
        if way.total > self.lower:
            self.ledger.drop_translation(f"a sequence that it gave replays with fewer {self.count}")
        if not way.total <= way.promise <= most:
            self.ledger.drop_translation("a round of the real learner breaks a potential that it proved")
        if way.promise > self.lower:
            self._waiting.setdefault((way.promise, place), []).append(way)
