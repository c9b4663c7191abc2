"""What `--optimal` finds: the best that any learner can promise, and the adversary's strategy that forces as much."""

import math
from collections.abc import Callable
from itertools import islice

from adversary.results.records import Branch, Strategy, as_fraction, as_number
from learners.concepts.minimax import Minimax
from learners.concepts.version_spaces import listed_members
from learners.containers import distinct
from learners.errors import InvalidInput
from learners.formulas.syntax import Formula
from learners.games.game import Game
from learners.games.noisy import Noisy
from learners.protocol import in_order

_MOST_BRANCHES = 1000


def members_to_play(game: Game) -> list[Formula]:
    """Return the members of the game's class, or refuse a game whose optimum cannot be found."""
    names, is_regret = game.space.attributes, game.count == "regret"
    plain = not game.own_rules and (
        isinstance(game.rules, Noisy) or (game.rules.true_labels and not game.rules.data)
    )
    if names is None or not game.in_class or not plain or not (is_regret or game.count == "mistakes"):
        raise InvalidInput(
            "--optimal counts mistakes or regret over a whole class in a finite universe. "
            "Give a --universe, and drop --fpl, --fnl, any other --count and any target outside the class."
        )
    return distinct(listed_members(game.targets, names))


def best_strategy(game: Game, tick: Callable[[], None]) -> Strategy:
    """Return the adversary's best strategy against every learner of the game's kind, deterministic or randomised."""
    members, examples = (
        members_to_play(game),
        game.space.examples([(a,) for a in game.space.attributes or ()]),
    )
    noise, horizon = math.inf if game.count == "regret" else game.noise, game.horizon or math.inf
    choices = Minimax(members, examples, noise, game.shifts, horizon, game.is_randomised, tick).strategy()
    branches = [
        Branch(
            value=as_number(value),
            value_exact=as_fraction(value),
            example=None if example is None else list(in_order(example)),
            negative=following.get(False),
            positive=following.get(True),
            best=str(best),
        )
        for value, example, following, best in islice(choices, _MOST_BRANCHES)
    ]
    return Strategy(randomised=game.is_randomised, branches=branches)
