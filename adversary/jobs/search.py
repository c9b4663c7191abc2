"""Searching, checking or proving one game."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from adversary.api import conduct
from adversary.budget import Budget
from adversary.engines.session import Session
from adversary.results.records import Result
from adversary.specs.game_spec import GameSpec


@dataclass(frozen=True)
class SearchJob:
    spec: GameSpec
    engine: str = "auto"
    symmetry: bool = True
    seed: int = 0
    optimal: bool = False
    workers: int = 1
    claim_ids: frozenset[str] | None = None
    options: Mapping[str, Any] = field(default_factory=dict)  # the engine's own
    certificate: Path | None = None
    seconds: float | None = None  # with a certificate: for the search, and again for writing that

    def __call__(self, budget: Budget, publish: Callable[[Result], None]) -> Result:
        session = self.session(budget, publish)
        return conduct(session, self.engine, self.options, self.optimal, self.certificate, self.seconds)

    def session(self, budget: Budget, publish: Callable[[Result], None]) -> Session:
        game = self.spec.game(
            lambda built: publish(Session(built, self.spec.claims(built), budget, self.symmetry).begin())
        )
        session = Session(game, self.spec.claims(game), budget, self.symmetry, self.seed, self.claim_ids)
        session.workers, session.build_game = self.workers, self.spec.game
        session.on_change = lambda: publish(session.result())
        return session
