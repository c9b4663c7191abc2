"""Searching, checking or proving one game, or proving claims in a whole family of games."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from adversary.api import conduct, conduct_for_every_n
from adversary.budget import Budget
from adversary.engines.session import Session
from adversary.results.records import Result
from adversary.results.strategies import members_to_play
from adversary.results.theorems import Theorems
from adversary.specs.families import family_from_spec, is_family
from adversary.specs.game_spec import GameSpec


@dataclass(frozen=True)
class SearchJob:
    """A SearchJob holds all that a child process needs to search, check or prove what the command line describes."""

    spec: GameSpec
    engine: str = "auto"
    symmetry: bool = True
    seed: int = 0
    optimal: bool = False
    workers: int = 1
    claim_ids: frozenset[str] | None = None
    options: Mapping[str, Any] = field(default_factory=dict)  # the engine's own
    certificate: Path | None = None
    seconds: float | None = (
        None  # with a certificate: the time for the search, and as much again for writing the certificate
    )

    def __call__(self, budget: Budget, publish: Callable[[Any], None]) -> Any:
        """Run the engine, and return a Result, or the Theorems if the proof is for every n."""
        if self.engine == "prove" and is_family(self.spec):
            return self._prove_for_every_n(budget, publish)
        session = self.session(budget, publish)
        return conduct(session, self.engine, self.options, self.optimal, self.certificate, self.seconds)

    def session(self, budget: Budget, publish: Callable[[Result], None]) -> Session:
        """Build the game, and return a session for it that publishes its result whenever that changes."""
        game = self.spec.game(
            lambda built: publish(Session(built, self.spec.claims(built), budget, self.symmetry).begin())
        )
        if self.optimal:
            members_to_play(game)  # A class that is too large is refused before any claim goes through it.
        session = Session(game, self.spec.claims(game), budget, self.symmetry, self.seed, self.claim_ids)
        session.workers, session.build_game = self.workers, self.spec.game
        session.on_change = lambda: publish(session.result())
        return session

    def _prove_for_every_n(self, budget: Budget, publish: Callable[[Theorems], None]) -> Theorems:
        from adversary.engines.every_n import FamilyProver

        family, scope = family_from_spec(self.spec)
        if self.certificate is not None:
            budget.renew(self.seconds)
        prover = FamilyProver(
            family, scope, self.spec.claims(family.sample), budget, self.claim_ids, self.seed
        )
        prover.on_change = lambda: publish(prover.result())
        return conduct_for_every_n(prover, self.options.get("smt2"), self.certificate)
