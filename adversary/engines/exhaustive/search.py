"""The exhaustive engine: the search to its end, and what may be concluded from it.

A search up to renaming is right only if the learner is symmetric, as it says. Where the time allows, that is
settled in full: small games are searched again without renaming, and otherwise the formulas are asked.
Failing both, it stays an assumption, which has been tested at every depth.
"""

import math
from collections.abc import Callable, Sequence
from time import monotonic

from adversary.engines.exhaustive.exploration import Exploration
from adversary.engines.exhaustive.shortest import Shortener
from adversary.engines.translated import symmetry_by_formulas
from adversary.kernel.conformance import Conformance
from adversary.kernel.ledger import SYMMETRIC, TRANSLATION, Findings, Reason
from learners.errors import BrokenLearner
from proofs.equivariance import Symmetric
from proofs.invariants import Invariant

_SMALL = 3_000  # rounds without renaming. Playing them is quicker than translating, and assumes less.
_SECONDS_FOR_A_CHECK, _SECONDS_FOR_INVARIANTS = 5.0, 3.0  # or a few times as long as the search took


def run(findings: Findings) -> None:
    search, shortener = Search(findings), Shortener(findings)
    try:
        while not search.advance(shortener.has_work):
            shortener.work()
        shortener.work()
    finally:
        shortener.note_the_rest()


class Search:
    """The whole search, which can be paused."""

    def __init__(self, findings: Findings) -> None:
        self._findings, self._seconds = findings, 0.0
        self._exploration = self._new_exploration(findings.symmetric)
        self._up_to_renaming: dict[
            str, int | None
        ] = {}  # the values that no run of a symmetric learner exceeds

    def _new_exploration(self, symmetric: bool) -> Exploration:
        watched = [invariant for invariant in self._findings.open_invariants if not invariant.on_counters]
        return Exploration(self._findings, symmetric, watched)

    @property
    def transitions(self) -> int:
        return self._exploration.transitions

    @property
    def overwhelmed(self) -> bool:
        """Whether most of the positions found are still waiting, so that the end is far off."""
        return self._exploration.waiting > 0.6 or self.transitions > 2000 * (1 + self._exploration.expanded)

    @property
    def _seconds_for_a_check(self) -> float:
        """For settling one assumption in full."""
        return min(max(_SECONDS_FOR_A_CHECK, 3 * self._seconds), self._findings.budget.remaining / 3)

    def advance(self, enough: Callable[[], bool]) -> bool:
        """False if it paused because that was `enough`."""
        findings, exploration, began = self._findings, self._exploration, monotonic()
        finished = self._explore(exploration, enough)
        self._seconds += monotonic() - began
        if not finished:
            return False
        if findings.unbounded(findings.game.count):
            findings.why_open = "the search stopped at the cycle"
        elif not covers_game(findings, exploration.symmetric):
            findings.why_open = "without symmetry, only a finite part of the infinite universe is searched"
        elif exploration.symmetric and not self._conclude_up_to_renaming(exploration):
            self._exploration = self._new_exploration(symmetric=False)
            return self.advance(enough)
        else:
            if not exploration.symmetric:
                self._conclude(exploration)
            _settle_other_invariants(findings, exploration, max(_SECONDS_FOR_INVARIANTS, 3 * self._seconds))
        return True

    def _explore(self, exploration: Exploration, enough: Callable[[], bool]) -> bool:
        finished = exploration.explore(lambda: enough() or self._exceeded_count() is not None)
        self._require_symmetric_runs()
        return finished

    def _conclude(self, exploration: Exploration) -> None:
        exploration.checks.before_a_bound(exploration.unbroken)
        self._submit(exploration, exploration.checks.steady(exploration.unbroken))

    def _submit(self, exploration: Exploration, invariants: Sequence[Invariant], *assumed: str) -> None:
        findings = self._findings
        untested = exploration.checks.assumptions_left(self._seconds_for_a_check)
        reason = Reason("exhaustive", (*assumed, *findings.game.assumptions, *untested))
        for count, value in exploration.values.items():
            if value is not None:
                findings.cap(count, value, reason)
        _confirm(findings, invariants, reason)

    def _conclude_up_to_renaming(self, reduced: Exploration) -> bool:
        """False if there is reason to doubt the symmetry, so that nothing follows."""
        findings = self._findings
        self._up_to_renaming = reduced.values
        self._require_symmetric_runs()
        reduced.checks.before_a_bound(reduced.unbroken)
        size = reduced.size_without_symmetry()
        seconds = self._seconds_for_a_check
        if size <= _SMALL and self._conclude_without_renaming(seconds):
            return True
        invariants = reduced.checks.steady([each for each in reduced.unbroken if each.symmetric])
        if findings.game.space.attributes is not None:
            answer, proved = symmetry_by_formulas(findings, seconds, invariants)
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
        findings, end = self._findings, monotonic() + seconds
        statistics, whole = dict(findings.statistics), self._new_exploration(symmetric=False)
        finished = self._explore(whole, lambda: monotonic() > end)
        findings.statistics.update(statistics)
        if finished:
            self._conclude(whole)
        return finished

    def _exceeded_count(self) -> str | None:
        findings = self._findings
        for count, value in self._up_to_renaming.items():
            if value is not None and (findings.unbounded(count) or findings.lower(count) > value):
                return count
        return None

    def _require_symmetric_runs(self) -> None:
        if (count := self._exceeded_count()) is None:
            return
        findings, run = self._findings, self._findings.best[count]
        found = "is unbounded" if run.unbounded(count) else f"has a run that counts {run.total(count)}"
        what = f"Up to renaming the most {count} are {self._up_to_renaming[count]}, but the game {found}."
        findings.recheck.add(run.transitions())
        findings.recheck.flush()
        conformance = Conformance(findings.game, symmetric=True, seed=findings.seed)
        try:
            for state, move in run.transitions():
                conformance.examine_renamings(state, move)
        except BrokenLearner as fault:
            raise BrokenLearner(f"{fault}\n{what}") from None
        raise findings.contradiction(what)


def _confirm(findings: Findings, invariants: Sequence[Invariant], reason: Reason) -> None:
    """A search that saw every round also knows which invariants never applied."""
    findings.vacuous.update(invariant for invariant in invariants if invariant not in findings.applied)
    findings.confirm(invariants, reason)


def _settle_other_invariants(findings: Findings, done: Exploration, seconds: float) -> None:
    """Search again, keeping apart the positions that these invariants can tell apart."""
    for symmetric in dict.fromkeys([findings.symmetric, False]):
        invariants = [
            i
            for i in findings.open_invariants
            if (i.symmetric or not symmetric) and (i.on_counters or (done.symmetric and not i.symmetric))
        ]
        if not invariants or not covers_game(findings, symmetric):
            continue
        exploration = Exploration(
            findings, symmetric, invariants, tallied=any(i.on_counters for i in invariants)
        )
        if exploration.explore_for_invariants(seconds if findings.symmetric and not symmetric else math.inf):
            exploration.checks.before_a_bound(exploration.unbroken)
            untested = exploration.checks.assumptions_left(min(seconds, findings.budget.remaining / 3))
            reason = Reason("exhaustive", (SYMMETRIC,) * symmetric + findings.game.assumptions + untested)
            _confirm(findings, exploration.checks.steady(exploration.unbroken), reason)
    for invariant in findings.open_invariants:
        if findings.symmetric and not invariant.symmetric:
            findings.why_unconfirmed.setdefault(
                invariant,
                f"{invariant.name!r} held up to renaming; if it treats attributes alike, give it symmetric=True",
            )


def covers_game(findings: Findings, symmetric: bool) -> bool:
    """Whether the moves and targets that a search tries stand for all of the game's."""
    game = findings.game
    if symmetric or game.space.attributes is not None:
        return True
    return game.space.listed is not None and (game.target is not None or not game.has_queries)
