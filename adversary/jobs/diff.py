"""Comparing the two learners that a command line names."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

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


def comparing(
    spec: GameSpec,
    other: str,
    symmetry: bool,
    seed: int,
    budget: Budget,
    publish: Callable[[Comparison], None],
) -> Comparison:
    """Compare the spec's learner with the other. The spec has the parameters and flags of both."""
    return compare(*_games(spec, other), budget, symmetry, seed, publish, partial(_game_of_both, spec, other))


def _game_of_both(spec: GameSpec, other: str) -> Game:
    return game_of_both(*_games(spec, other))


def _games(spec: GameSpec, other: str) -> tuple[Game, Game]:
    """Build each learner's game. `A.name=` and `B.name=` go to one learner, and any other parameter to whichever takes it."""
    first = _side("A", spec)
    one = first.game()
    second = _side("B", replace(spec, learner=other, concept_class=spec.concept_class or one.targets.name))
    used = {*first.parameters, *second.parameters}
    for name in spec.parameters:
        if name not in used and name[:2] not in ("A.", "B."):
            raise unknown("parameter of either learner,", name, [*first.accepted(), *second.accepted()])
    return one, second.game()


def _side(mark: str, spec: GameSpec) -> GameSpec:
    given, convention = spec.parameters, spec.convention
    own = only(given, replace(spec, parameters={}, convention=Convention()).accepted())
    own |= {name[2:]: text for name, text in given.items() if name.startswith(f"{mark}.")}
    if is_learner(learner_named(spec.learner)):
        convention = Convention(exact=convention.exact and is_users(spec.learner))
    return replace(spec, parameters=own, convention=convention)
