"""Searching, checking or proving one game."""

from collections.abc import Callable
from dataclasses import dataclass

from adversary.api import begin, conduct
from adversary.budget import Budget
from adversary.kernel.ledger import Findings
from adversary.results.records import Result
from adversary.specs.game_spec import GameSpec


@dataclass(frozen=True)
class SearchJob:
    spec: GameSpec
    engine: Callable[[], Callable[[Findings], None]]  # called in the child, which does the heavy imports
    symmetry: bool = True
    seed: int = 0
    optimal: bool = False
    workers: int = 1
    claim_ids: frozenset[str] | None = None

    def __call__(self, budget: Budget, publish: Callable[[Result], None]) -> Result:
        engine, game = self.engine(), self.spec.game()
        findings = begin(game, self.spec.claims(game), budget, self.symmetry, self.seed, self.claim_ids)
        findings.workers, findings.build_learner = self.workers, self.spec.built_learner
        findings.on_change = lambda: publish(findings.result())
        return conduct(findings, engine, self.optimal)
