"""Lower bounds for a foreign model that has no key, from a guess at one.

Two models look alike if they hold the same floats: step counters are ints. Merging them may be wrong,
so the search gives no upper bound, and its best path counts only as far as it replays.
"""

from collections.abc import Iterator

from adversary.engines.base import Effort, Engine
from adversary.engines.exhaustive.graph import CODES, Analysis, Graph
from adversary.kernel.replayer import Script
from adversary.states.opaque import Opaque
from learners.games import calls
from learners.games.game import Game
from learners.games.rounds import Move, Position

_MOST_ATTRIBUTES = 5


def _floats(view: object, place: tuple[object, ...] = ()) -> Iterator[tuple[object, ...]]:
    if isinstance(view, dict | list):
        for key, item in view.items() if isinstance(view, dict) else enumerate(view):
            yield from _floats(item, (*place, key))
    elif isinstance(view, float) and view:
        yield *place, view


def _look(position: Position) -> frozenset[object]:
    assert isinstance(position.state, Opaque)
    return frozenset([position.env, *_floats(position.state.view())])


class ApproximateSearch(Engine):
    title = "The search of similar models"

    @staticmethod
    def suits(game: Game) -> str | None:
        names = game.space.attributes
        small = (
            names is not None
            and len(names) <= _MOST_ATTRIBUTES
            and game.rules.true_labels
            and not game.rules.data
        )
        keyless = small and not game.assumptions and isinstance(calls.start(game.learner), Opaque)
        return None if keyless else "it is for a small game of a foreign model that has no key"

    def advance(self, effort: Effort) -> bool:
        """Search the game of one of the largest targets."""
        game = self.game
        target = max(
            game.candidate_targets(symmetric=True), key=lambda each: len(each.attributes) if each else 0
        )
        positions, graph = [game.start(target)], Graph()
        numbers = {_look(positions[0]): 0}
        ways: list[dict[int, Move]] = []
        for position in positions:
            if effort.spent():
                break
            ways.append({})
            for move in game.moves(position):
                self.session.budget.check()
                played = game.step(position, move)
                number = numbers.setdefault(_look(played.after), len(positions))
                positions += [played.after] * (number == len(positions))
                ways[-1].setdefault(number << 2 | CODES.get(played.kind, 0), move)
            graph.add_edges(ways[-1])
        graph.size, graph.roots = len(positions), [0]
        edges = Analysis(graph).worst(game.count)[1].edges
        nodes = [0, *(edge >> 2 for edge in edges)]
        self.session.offer(
            Script(target, tuple(ways[node][edge] for node, edge in zip(nodes, edges, strict=False)))
        )
        return True
