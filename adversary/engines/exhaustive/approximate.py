"""Lower bounds for an opaque model that has no key, from a guess at one.

Two models look alike if they show the same floats (step counters are ints), or with none the same fields. Merging them may be wrong,
so the search gives no upper bound, and its best path counts only as far as it replays.
"""

from collections.abc import Iterator

from adversary.engines.base import Effort, Engine
from adversary.engines.boundary import breadth
from adversary.engines.exhaustive.graph import CODES, Analysis, Graph
from adversary.kernel.replayer import Script
from adversary.states.freezing import freeze
from learners.games.calls import for_formulas
from learners.games.game import Game
from learners.games.rounds import Move, Position

_MOST_ATTRIBUTES = 5


def _floats(view: object, place: tuple[object, ...] = ()) -> Iterator[tuple[object, ...]]:
    view = view.tolist() if hasattr(view, "tolist") else view
    if isinstance(view, dict | list):
        for key, item in view.items() if isinstance(view, dict) else enumerate(view):
            yield from _floats(item, (*place, key))
    elif isinstance(view, float) and view:
        yield *place, view


def _look(position: Position) -> object:
    fields = for_formulas(position.state)
    return position.env, frozenset(_floats(fields)) or freeze(fields)


class ApproximateSearch(Engine):
    title = "The search of similar models"

    @staticmethod
    def suits(game: Game) -> str | None:
        small = game.space.size <= _MOST_ATTRIBUTES and game.rules.true_labels and not game.rules.data
        keyless = small and not game.assumptions and getattr(game.learner, "opaque", None)
        return None if keyless else "it is for a small game of an opaque model that has no key"

    def advance(self, effort: Effort) -> bool:
        """Search the game of one of the largest targets."""
        game = self.game
        target = max(game.candidate_targets(symmetric=True), key=breadth)
        positions, graph = [game.start(target)], Graph()
        numbers = {_look(positions[0]): 0}
        ways: list[dict[int, Move]] = []
        for position in positions:
            if effort.spent():
                break
            ways.append({})
            for move in game.moves(position):
                self.budget.check()
                played = game.step(position, move)
                number = numbers.setdefault(_look(played.after), len(positions))
                positions += [played.after] * (number == len(positions))
                ways[-1].setdefault(number << 2 | CODES.get(played.kind, 0), move)
            graph.add_edges(ways[-1])
        graph.size, graph.roots = len(positions), [0]
        _, edges, loop = Analysis(graph).worst(self.count)[1]
        nodes = [0, *(edge >> 2 for edge in edges)]
        moves = tuple(ways[node][edge] for node, edge in zip(nodes, edges, strict=False))
        self.session.offer_supposed_cycle(Script(target, moves, loop))
        return True
