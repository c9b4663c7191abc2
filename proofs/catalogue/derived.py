"""Bounds that are taken from a learner itself, or from the claims about a combinator's inner learner."""

from collections.abc import Callable
from typing import Any, cast

from learners.algorithms.halving import SequentialHalving
from learners.algorithms.sparse_winnow import RestartingWinnow
from learners.games.game import Game
from learners.games.rounds import Count
from proofs.catalogue.lookup import claims_for


def best_limit(game: Game, count: Count = "mistakes") -> int | None:
    """The lowest limit that a theorem puts on this count. Without queries, cost is mistakes."""
    covering = {count, "cost"} | (set() if game.has_queries and count == "cost" else {"mistakes"})
    theorems = [
        claim for claim in claims_for(game.learner) if claim.kind == "theorem" and claim.count in covering
    ]
    bounds = [claim.bound_in(game) for claim in theorems if claim.speaks_of(game)]
    return min((bound.limit for bound in bounds if bound is not None), default=None)


def own_bound(game: Game) -> int:
    """The limit that a learner with a method `mistake_bound` works out for itself."""
    return cast(RestartingWinnow | SequentialHalving, game.learner).mistake_bound(game.space.n)


def where_known(bound: Callable[[Game], object]) -> dict[str, Any]:
    """Arguments for a claim that speaks of just the games where `bound` is not None."""
    return {"bound": bound, "applies": lambda game: bound(game) is not None}
