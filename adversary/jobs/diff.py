"""Comparing the two learners that a command line names."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from adversary.budget import Budget
from adversary.engines.comparing import compare, game_of_both
from adversary.results.comparisons import Comparison
from adversary.specs.game_spec import GameSpec
from adversary.specs.user_code import is_users, learner_named
from adversary.states.conventions import Convention
from learners.containers import only
from learners.errors import unknown
from learners.games.calls import is_learner
from learners.games.game import Game


@dataclass(frozen=True)
class DiffJob:
    spec: GameSpec  # of the first learner, with the parameters and flags of both
    other: str
    symmetry: bool
    seed: int

    def __call__(self, budget: Budget, publish: Callable[[Comparison], None]) -> Comparison:
        return compare(*self._games(), budget, self.symmetry, self.seed, publish, self._built_learner)

    def _built_learner(self) -> object:
        return game_of_both(*self._games()).learner

    def _games(self) -> tuple[Game, Game]:
        """`A.name=` and `B.name=` go to one learner, and any other parameter to whichever takes it."""
        first = self._side("A", self.spec)
        one = first.game()
        second = self._side(
            "B",
            replace(self.spec, learner=self.other, concept_class=self.spec.concept_class or one.targets.name),
        )
        used = {*first.parameters, *second.parameters}
        for name in self.spec.parameters:
            if name not in used and name[:2] not in ("A.", "B."):
                raise unknown("parameter of either learner,", name, [*first.accepted(), *second.accepted()])
        return one, second.game()

    @staticmethod
    def _side(mark: str, spec: GameSpec) -> GameSpec:
        given, bare = spec.parameters, replace(spec, parameters={}, convention=Convention())
        accepted = bare.accepted()
        own = only(given, accepted)
        own |= {name[2:]: text for name, text in given.items() if name.startswith(f"{mark}.")}
        convention = spec.convention
        if is_learner(learner_named(spec.learner)):
            convention = Convention(exact=convention.exact and is_users(spec.learner))
        return replace(spec, parameters=own, convention=convention)
