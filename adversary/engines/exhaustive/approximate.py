"""Lower bounds for a foreign model that has no key, from a guess at one.

Two models look alike if they hold the same floats: step counters are ints. Merging them may be wrong,
so the search gives no upper bound, and its best path counts only as far as it replays.
"""

from collections.abc import Callable, Iterator
from typing import Any

from adversary.engines.exhaustive.graph import CODES, Analysis, Graph
from adversary.kernel.ledger import Findings
from adversary.kernel.replayer import Script
from adversary.states.opaque import Opaque
from learners.games import calls
from learners.games.game import Game
from learners.games.rounds import Move

_MOST_ATTRIBUTES = 5


def suits(game: Game) -> bool:
    names = game.space.attributes
    small = names is not None and len(names) <= _MOST_ATTRIBUTES and not (game.rows or game.fpl or game.fnl)
    return small and not game.assumptions and isinstance(calls.start(game.learner), Opaque)


def _floats(view: Any, place: tuple[Any, ...] = ()) -> Iterator[tuple[Any, ...]]:
    if isinstance(view, dict | list):
        for key, item in view.items() if isinstance(view, dict) else enumerate(view):
            yield from _floats(item, (*place, key))
    elif isinstance(view, float) and view:
        yield *place, view


def improve(findings: Findings, enough: Callable[[], bool]) -> None:
    """Search the game of one of the largest targets."""
    game = findings.game
    target = max(game.candidate_targets(symmetric=True), key=lambda each: len(each.attributes) if each else 0)
    positions, graph = [game.start(target)], Graph()
    numbers = {frozenset(_floats(positions[0].state.view())): 0}
    ways: list[dict[int, Move]] = []
    for position in positions:
        if enough():
            break
        ways.append({})
        for move in game.moves(position):
            findings.budget.check()
            played = game.step(position, move)
            number = numbers.setdefault(frozenset(_floats(played.after.state.view())), len(positions))
            positions += [played.after] * (number == len(positions))
            ways[-1].setdefault(number << 2 | CODES.get(played.kind, 0), move)
        graph.add_edges(ways[-1])
    graph.size, graph.roots = len(positions), [0]
    edges = Analysis(graph).worst(game.count)[1].edges
    nodes = [0, *(edge >> 2 for edge in edges)]
    findings.offer(Script(target, tuple(ways[node][edge] for node, edge in zip(nodes, edges, strict=False))))
