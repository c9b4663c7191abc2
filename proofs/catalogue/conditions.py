"""Which games a claim speaks of, and which rounds an invariant does."""

from collections.abc import Callable

from learners.concepts.normal_forms import NormalForms
from learners.games.game import Game


def learning(family: type[NormalForms], false_labels: bool = False) -> Callable[[Game], bool]:
    """Games whose targets are of that family, with clauses or terms no longer than the learner's K."""

    def applies(game: Game) -> bool:
        targets = game.targets
        return (
            isinstance(targets, NormalForms)
            and targets.within(family)
            and targets.sizes["K"] <= game.parameters["K"]
            and (false_labels or true_labels(game))
        )

    return applies


def true_labels(game: Game) -> bool:
    return not (game.fpl or game.fnl)


def false_negative(label: bool, prediction: bool | None) -> bool:
    return label and prediction is False


def false_positive(label: bool, prediction: bool | None) -> bool:
    return not label and prediction is True


def mistaken(label: bool, prediction: bool | None) -> bool:
    return prediction is not None and prediction != label
