"""The work that a command hands to a child process."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from adversary.api import begin, conduct
from adversary.budget import Budget
from adversary.findings import Findings
from adversary.recipes import Recipe
from adversary.replaying import first_difference, recipe_for, replay_in
from adversary.results import Result


@dataclass(frozen=True)
class SearchJob:
    recipe: Recipe
    engine: Callable[[], Callable[[Findings], None]]  # called in the child, which does the heavy imports
    symmetry: bool = True
    seed: int = 0
    optimal: bool = False
    workers: int = 1
    claim_ids: frozenset[str] | None = None

    def __call__(self, budget: Budget, publish: Callable[[Result], None]) -> Result:
        engine, game = self.engine(), self.recipe.game()
        findings = begin(game, self.recipe.claims(game), budget, self.symmetry, self.seed, self.claim_ids)
        findings.workers, findings.build_learner = self.workers, self.recipe.built_learner
        findings.on_change = lambda: publish(findings.result())
        return conduct(findings, engine, self.optimal)


@dataclass(frozen=True)
class ReplayJob:
    saved: Result
    learner: str | None
    parameters: dict[str, str]
    bound: str | None
    key: str | None

    def __call__(self, budget: Budget, publish: Callable[[Result], None]) -> Result:
        trace = self.saved.trace
        # A --bound belongs to no learner, so it comes back from the file.
        typed = (
            str(c.limit) for c in self.saved.claims if c.source == "--bound" and c.count == trace.scope.count
        )
        recipe = replace(
            recipe_for(trace, self.learner, self.parameters),
            bound=self.bound or next(typed, None),
            key=self.key,
        )
        game = recipe.game()
        result = replay_in(game, trace, recipe.claims(game))
        differs = first_difference(trace, result.trace)
        note = (
            "Every round goes as it does in the saved trace."
            if differs is None
            else f"Round {differs + 1} is the first that differs from the saved trace, which counts {trace.total}."
        )
        return replace(result, notes=[*result.notes, note])
