"""The exhaustive engine: the search to its end, and what may be concluded from it.

A search up to renaming is right only if the learner is symmetric, as it says. Where the time allows, that is
settled in full: small games are searched again without renaming, and otherwise the formulas are asked.
Failing both, it stays an assumption, which has been tested at every depth.
"""

import math
from collections.abc import Sequence
from time import monotonic

from adversary.engines.base import Effort, Engine
from adversary.engines.exhaustive.exploration import Exploration
from adversary.engines.session import Session
from adversary.engines.translated import symmetry_by_formulas
from adversary.kernel.conformance import Conformance
from adversary.kernel.evidence import SYMMETRIC, TRANSLATION, AtMost, ClosedGraph, Holds, Statement
from adversary.kernel.ledger import covers_game
from learners.errors import BrokenLearner
from learners.games.rounds import Count
from proofs.equivariance import Symmetric
from proofs.invariants import Invariant

_SMALL = 3_000  # rounds without renaming. Playing them is quicker than translating, and assumes less.
_SECONDS_FOR_A_CHECK, _SECONDS_FOR_INVARIANTS = 5.0, 3.0  # or a few times as long as the search took


class Search(Engine):
    title = "The exhaustive search"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._seconds = 0.0
        self.exploration = self._new_exploration(session.symmetric)
        # The values that no run of a symmetric learner exceeds.
        self._up_to_renaming: dict[Count, int | None] = {}

    def _new_exploration(self, symmetric: bool) -> Exploration:
        watched = [invariant for invariant in self.ledger.open_invariants if not invariant.on_counters]
        return Exploration(self.session, symmetric, watched)

    @property
    def _seconds_for_a_check(self) -> float:
        """For settling one assumption in full."""
        return min(max(_SECONDS_FOR_A_CHECK, 3 * self._seconds), self.budget.remaining / 3)

    def advance(self, effort: Effort) -> bool:
        exploration, began = self.exploration, monotonic()
        finished = self._explore(exploration, effort)
        self._seconds += monotonic() - began
        if not finished:
            return False
        if self.ledger.unbounded(self.count):
            self.remarks.why_open = "the search stopped at the cycle"
        elif not covers_game(self.game, exploration.symmetric):
            self.remarks.why_open = (
                "without symmetry, only a finite part of the infinite universe is searched"
            )
        elif exploration.symmetric and not self._conclude_up_to_renaming(exploration):
            self.exploration = self._new_exploration(symmetric=False)
            return self.advance(effort)
        else:
            if not exploration.symmetric:
                self._conclude(exploration)
            self._settle_other_invariants(exploration)
        return True

    def _explore(self, exploration: Exploration, effort: Effort) -> bool:
        finished = exploration.explore(lambda: effort.spent() or self._exceeded_count() is not None)
        self._require_symmetric_runs()
        return finished

    def _conclude(self, exploration: Exploration, *assumed: str) -> None:
        exploration.checks.before_a_bound(exploration.unbroken)
        self._submit(exploration, exploration.checks.steady(exploration.unbroken), *assumed)

    def _submit(self, exploration: Exploration, invariants: Sequence[Invariant], *assumed: str) -> None:
        """A search that saw every round also knows which invariants never applied."""
        untested = exploration.checks.assumptions_left(self._seconds_for_a_check)
        statements: list[Statement] = [
            AtMost(count, value) for count, value in exploration.values.items() if value is not None
        ]
        statements += [Holds(self.ledger.key_of(each), self.never_applied(each)) for each in invariants]
        self.session.submit(
            statements, ClosedGraph(up_to_renaming=exploration.symmetric, assumptions=(*assumed, *untested))
        )

    def _conclude_up_to_renaming(self, reduced: Exploration) -> bool:
        """False if there is reason to doubt the symmetry, so that nothing follows."""
        self._up_to_renaming = reduced.values
        self._require_symmetric_runs()
        reduced.checks.before_a_bound(reduced.unbroken)
        size = reduced.size_without_symmetry()
        seconds = self._seconds_for_a_check
        if size <= _SMALL and self._conclude_without_renaming(seconds):
            return True
        invariants = reduced.checks.steady([each for each in reduced.unbroken if each.symmetric])
        answer, proved = symmetry_by_formulas(self.session, seconds, invariants)
        if answer is Symmetric.DOUBTED:
            return False
        if answer is Symmetric.PROVED:
            self._submit(reduced, proved, TRANSLATION)
        elif size * self._seconds < seconds * reduced.transitions and self._conclude_without_renaming(
            seconds
        ):
            return True
        self._submit(reduced, invariants, SYMMETRIC)
        return True

    def _conclude_without_renaming(self, seconds: float) -> bool:
        statistics, whole = dict(self.remarks.statistics), self._new_exploration(symmetric=False)
        finished = self._explore(whole, Effort(seconds))
        self.remarks.statistics.update(statistics)
        if finished:
            self._conclude(whole)
        return finished

    def _exceeded_count(self) -> Count | None:
        for count, value in self._up_to_renaming.items():
            if value is not None and (self.ledger.unbounded(count) or self.ledger.lower(count) > value):
                return count
        return None

    def _require_symmetric_runs(self) -> None:
        if (count := self._exceeded_count()) is None:
            return
        run = self.ledger.best(count)
        found = "is unbounded" if run.unbounded(count) else f"has a run that counts {run.total(count)}"
        what = f"Up to renaming the most {count} are {self._up_to_renaming[count]}, but the game {found}."
        self.session.recheck.add(run.transitions())
        self.session.recheck.flush()
        conformance = Conformance(self.game, symmetric=True, seed=self.session.seed)
        try:
            for state, move in run.transitions():
                conformance.examine_renamings(state, move)
        except BrokenLearner as fault:
            raise BrokenLearner(f"{fault}\n{what}") from None
        raise self.ledger.contradiction(what)

    def _settle_other_invariants(self, done: Exploration) -> None:
        """Search again, keeping apart the positions that these invariants can tell apart."""
        for symmetric in dict.fromkeys([self.session.symmetric, False]):
            invariants = [
                each
                for each in self.ledger.open_invariants
                if (each.symmetric or not symmetric)
                and (each.on_counters or (done.symmetric and not each.symmetric))
            ]
            if not invariants or not covers_game(self.game, symmetric):
                continue
            exploration = Exploration(self.session, symmetric, invariants)
            far_larger = self.session.symmetric and not symmetric
            if exploration.explore_for_invariants(
                max(_SECONDS_FOR_INVARIANTS, 3 * self._seconds) if far_larger else math.inf
            ):
                self._conclude(exploration, *[SYMMETRIC] * symmetric)
        for invariant in self.ledger.open_invariants:
            if self.session.symmetric and not invariant.symmetric:
                advice = "if it treats attributes alike, give it symmetric=True"
                self.session.leave_open(invariant, f"{invariant.name!r} held up to renaming; {advice}")
