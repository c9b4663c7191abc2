"""Noticing that rounding decided a round, by playing a run again with the learner's floats as fractions.

Each float is read as the simple fraction that it stands for, such as 1/3. That is a guess, so it only gives a remark.
"""

from collections.abc import Callable, Iterable
from typing import Any

from adversary.kernel.conformance import outcome_of
from adversary.kernel.replayer import Run
from adversary.states.copying import rebuilt
from adversary.states.freezing import holds_floats
from learners.errors import InvalidInput
from learners.exact.arithmetic import Float64, exact_number
from learners.games.calls import for_formulas
from learners.games.game import Game

_MOST_ROUNDS = 500  # the fractions grow


def _exact(number: Any) -> Any:
    """It stays exact when it meets a float."""
    return Float64(exact_number(float(number))) if isinstance(number, float) else exact_number(number)


def rounding_remark(game: Game, runs: Iterable[Run]) -> str | None:
    for place, run in enumerate(runs):
        if (number := _first_round_decided(game, run)) is not None:
            return (
                f"Rounding decided round {number} of {'a counterexample' if place else 'the worst sequence'}: with exact "
                "fractions in place of its floats, the learner predicts the other label there. "
                "This result is true of the floats. To judge the algorithm, add --exact (in Python, adapt(learner, exact=True))."
            )
    return None


def _first_round_decided(game: Game, run: Run) -> int | None:
    """Copying alone must change nothing, as it would for a model that is more than its fields."""
    if not any(holds_floats(for_formulas(position.state)) for position in (run.start, run.position)):
        return None
    try:
        number = _first_difference(game, run, _exact)
        return None if number is None or _first_difference(game, run, lambda value: value) else number
    except (InvalidInput, OverflowError):  # the code needs real floats
        return None


def _first_difference(game: Game, run: Run, convert: Callable[[Any], object]) -> int | None:
    state = for_formulas(run.start.state)
    for number, played in enumerate(run.rounds[:_MOST_ROUNDS], 1):
        said, state = outcome_of(game.learner, rebuilt(state, number=convert), played.move)
        if played.prediction not in (None, said):
            return number
    return None
