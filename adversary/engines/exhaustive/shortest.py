"""Shortest counterexamples to invariants, by a search that goes through all targets one round at a time.

The main search may meet a longer one first: on a random walk, on a worst path, or under an earlier target.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import cast

from adversary.budget import ShareSpent
from adversary.engines.base import Effort, Engine
from adversary.engines.exhaustive.exploration import Paused, Traversal
from adversary.engines.exhaustive.search import Search
from adversary.engines.session import Session
from adversary.kernel.replayer import Run, Script, play
from learners.games.rounds import Move
from proofs.claims import Claim
from proofs.invariants import Invariant


class ShortestFirst(Engine):
    """The exhaustive search, paused whenever an invariant breaks to find a shortest way to break it."""

    title = Search.title

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.search = Search(session)
        self.is_shortest: dict[str, bool] = {}  # for each claim that has been tried

    def _broken(self) -> list[tuple[Claim, Run]]:
        return [
            (c, run) for c in self.ledger.claims if (run := self.ledger.counterexample(c)) and run.breaches
        ]

    def _untried(self) -> list[tuple[Claim, Run]]:
        return [(claim, run) for claim, run in self._broken() if claim.id not in self.is_shortest]

    def advance(self, effort: Effort) -> bool:
        finished = False
        while not (finished or effort.spent()):
            finished = self.search.advance(Effort(done=lambda: effort.spent() or bool(self._untried())))
            for claim, run in self._untried():
                self.is_shortest[claim.id] = False
                self.budget.activity = f"shortening the counterexample to {claim.id}"
                with suppress(ShareSpent, Paused):
                    if (script := _Shortening(self.session, claim).shorter_than(len(run.rounds))) is not None:
                        self.session.refute(claim, play(self.game, script, claim.invariants))
                        self.session.on_change()
                    self.is_shortest[claim.id] = True
        return finished

    def close(self) -> None:
        for claim, _ in self._broken():
            if not self.is_shortest.get(claim.id):
                self.remarks.note(f"There was no time to look for a shortest counterexample to {claim.id}.")


class _Broken(Exception):
    """Ends a traversal with the script that breaks an invariant as its argument."""


class _Shortening(Traversal):
    """A traversal that begins with every target, so the first way that it finds to break an invariant is a shortest."""

    def __init__(self, session: Session, claim: Claim) -> None:
        symmetric = session.symmetric and all(invariant.symmetric for invariant in claim.invariants)
        super().__init__(session, symmetric, claim.invariants)
        self._enough = Effort(self.budget.horizon / 2).spent

    def shorter_than(self, rounds: int) -> Script | None:
        """A shortest sequence that breaks an invariant, if one has fewer than this many rounds."""
        try:
            while rounds and self._add_root():
                if self._enough():
                    raise Paused
            while self._frontier and self._frontier[0][2] < rounds - 1:
                self._play_moves()
        except _Broken as broken:
            return cast(Script, broken.args[0])
        return None

    def _watch(
        self, invariants: list[Invariant], values: Mapping[str, object], node: int, last: Move | None
    ) -> None:
        if any(invariant.broken(values) for invariant in invariants):
            raise _Broken(self._positions.script_to(node, last))
