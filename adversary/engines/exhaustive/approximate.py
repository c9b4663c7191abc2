"""Lower bounds for an opaque model that has no key, from a guess at one.

Two models look alike if they show the same floats (step counters are ints), or with none the same fields. Merging them may be wrong,
so the search gives no upper bound, and its best path counts only as far as it replays.
"""

from collections.abc import Hashable, Iterator
from contextlib import suppress

from adversary.engines.base import Effort, Engine
from adversary.engines.boundary import breadth
from adversary.engines.exhaustive.exploration import Paused, Traversal
from adversary.engines.exhaustive.position_table import PositionTable
from adversary.engines.session import Session
from adversary.kernel.ledger import is_unread
from adversary.states.freezing import freeze
from learners.games.calls import for_formulas
from learners.games.game import Game
from learners.games.rounds import Position, Tally

_MOST_ATTRIBUTES = 5


def _floats(view: object, place: tuple[object, ...] = ()) -> Iterator[tuple[object, ...]]:
    view = view.tolist() if hasattr(view, "tolist") else view
    if isinstance(view, dict | list):
        for key, item in view.items() if isinstance(view, dict) else enumerate(view):
            yield from _floats(item, (*place, key))
    elif isinstance(view, float) and view:
        yield *place, view


class _Looks(PositionTable):
    """Gives one number to the positions whose models look alike."""

    def key(self, position: Position, tally: Tally) -> Hashable:
        fields = for_formulas(position.state)
        return position.env, frozenset(_floats(fields)) or freeze(fields)


class ApproximateSearch(Traversal, Engine):
    title = "The search of similar models"

    @staticmethod
    def suits(game: Game) -> str | None:
        small = game.space.size <= _MOST_ATTRIBUTES and game.rules.true_labels and not game.rules.data
        return (
            None if small and is_unread(game) else "it is for a small game of an opaque model that has no key"
        )

    def __init__(self, session: Session) -> None:
        """It searches the game of one of the largest targets."""
        super().__init__(session, symmetric=False, invariants=())
        self._positions = _Looks(session, symmetric=False)
        self._targets = iter([max(self.game.candidate_targets(symmetric=True), key=breadth)])

    def advance(self, effort: Effort) -> bool:
        self._enough = effort.spent
        self._add_root()
        with suppress(Paused):
            while self._frontier:
                self._play_moves()
        self.session.offer_supposed_cycle(self._positions.script(self._analysis().worst(self.count)[1]))
        return True
