"""Comparing the two learners that a command line names."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from adversary.budget import Budget
from adversary.engines.comparing import compare, game_of_both
from adversary.results.comparisons import Comparison
from adversary.specs.game_spec import GameSpec
from adversary.specs.user_code import imported_afresh, is_users, learner_named, place_of
from adversary.states.conventions import Convention
from adversary.states.watching import Watch
from learners.containers import only
from learners.errors import InvalidInput, unknown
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
    games = _games(spec, other)
    if is_users(spec.learner) and is_users(other) and place_of(spec.learner) != place_of(other):
        _require_left_alone(spec.learner, by=other)
        _require_left_alone(other, by=spec.learner)
    return compare(*games, budget, symmetry, seed, publish, partial(_game_of_both, spec, other))


def _require_left_alone(reference: str, by: str) -> None:
    """Two learners share one process, so importing the one must change nothing that the other can reach."""
    with imported_afresh():
        watch = Watch(learner_named(reference))
        learner_named(by)
        if not watch.is_calm():
            raise InvalidInput(
                f"importing {by} changes a variable that {reference} reads, so they cannot be compared in one process. "
                "Pass the value to the constructor, or set it in a subclass."
            )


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
