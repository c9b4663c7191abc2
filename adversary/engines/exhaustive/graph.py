"""Longest paths and lassos in a graph of positions, without recursion."""

from array import array
from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple, TypeVar

from learners.containers import distinct
from learners.games.rounds import COUNTS, FALSE_NEGATIVE, FALSE_POSITIVE, QUERY, Count

# An edge is one number: four times its destination, plus one of these codes (0 for any other round).
CODES = {FALSE_POSITIVE: 1, FALSE_NEGATIVE: 2, QUERY: 3}
Key = TypeVar("Key")


def gains(count: Count) -> list[int]:
    """What an edge of each code adds to the count."""
    return [0, *(int(kind in COUNTS[count]) for kind in CODES)]


class Numbering(dict[Key, int]):
    """Numbers each key when it is first looked up. `found` has the keys in that order, and may grow during a loop."""

    def __init__(self, keys: Iterable[Key]) -> None:
        self.found = distinct(keys)
        super().__init__((key, number) for number, key in enumerate(self.found))

    def __missing__(self, key: Key) -> int:
        self.found.append(key)
        return self.setdefault(key, len(self))


class Path(NamedTuple):
    root: int
    edges: list[int]
    loop: int | None = None


class Graph:
    """Nodes are numbered as they are found, and are given their edges in the same order."""

    def __init__(self) -> None:
        self.size = 0
        self.roots: list[int] = []
        self.edges = array("I")
        self._ends = array("Q", [0])

    @property
    def expanded(self) -> int:
        return len(self._ends) - 1

    def add_edges(self, edges: Iterable[int]) -> None:
        self.edges.extend(edges)
        self._ends.append(len(self.edges))

    def out(self, node: int) -> Sequence[int]:
        return self.edges[self._ends[node] : self._ends[node + 1]] if node + 1 < len(self._ends) else ()

    def shortest(
        self, sources: Collection[int], goal: Callable[[int], bool], usable: Callable[[int, int], bool]
    ) -> Path:
        """A shortest path to a goal, along the edges (from a node) that are usable."""
        came: dict[int, tuple[int, int] | None] = dict.fromkeys(sources)
        queue = deque(sources)
        while not goal(node := queue.popleft()):
            for edge in self.out(node):
                if edge >> 2 not in came and usable(node, edge):
                    came[edge >> 2] = node, edge
                    queue.append(edge >> 2)
        edges = []
        while (link := came[node]) is not None:
            node = link[0]
            edges.append(link[1])
        return Path(node, edges[::-1])


class Analysis:
    """The strongly connected components of a graph as it stands, by Tarjan's algorithm."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        # The search begins at one more node, which leads to every root and counts as finished.
        self._component = component = [-1] * graph.size + [graph.size]
        self._sinks_first: list[int] = []
        number, low = [0] * len(component), [0] * len(component)
        unfinished: list[int] = []
        visited = 0
        stack = [(graph.size, iter([root << 2 for root in graph.roots]))]
        while stack:
            node, edges = stack[-1]
            for edge in edges:
                child = edge >> 2
                if not number[child]:
                    number[child] = low[child] = visited = visited + 1
                    unfinished.append(child)
                    stack.append((child, iter(graph.out(child))))
                    break
                if component[child] < 0 and number[child] < low[node]:
                    low[node] = number[child]
            else:
                stack.pop()
                if stack and low[node] < low[stack[-1][0]]:
                    low[stack[-1][0]] = low[node]
                while low[node] == number[node] and component[node] < 0:
                    member = unfinished.pop()
                    component[member] = node
                    self._sinks_first.append(member)

    def worst(self, count: Count) -> tuple[int | None, Path]:
        """The largest count on any path and a shortest path that has it, or None and a lasso."""
        graph, component = self._graph, self._component
        gain = gains(count)
        value = [0] * graph.size
        cycles = []
        for node in self._sinks_first:
            own = component[node]
            best = value[own]
            for edge in graph.out(node):
                other = component[edge >> 2]
                if other != own:
                    if value[other] + gain[edge & 3] > best:
                        best = value[other] + gain[edge & 3]
                elif gain[edge & 3]:
                    cycles.append((node, edge))
            value[own] = best
        if cycles:
            return None, self._lasso(*min(cycles))
        most = max(value[component[root]] for root in graph.roots)
        return most, graph.shortest(
            [root for root in graph.roots if value[component[root]] == most],
            lambda node: value[component[node]] == 0,
            lambda node, edge: value[component[node]] == value[component[edge >> 2]] + gain[edge & 3],
        )

    def endless_queries(self) -> Path | None:
        """A lasso whose cycle is queries alone. A node that asks one has no other edge."""
        graph = self._graph
        asking = {
            node: edge for node in range(graph.expanded) for edge in graph.out(node)[:1] if edge & 3 == 3
        }
        while asking:
            node, walked = next(iter(asking)), {}
            while node in asking:
                walked[node] = asking.pop(node)
                node = walked[node] >> 2
            if node in walked:
                return self._lasso(node, walked[node])
        return None

    def _lasso(self, start: int, first: int) -> Path:
        graph, component = self._graph, self._component
        stem = graph.shortest(graph.roots, start.__eq__, lambda node, edge: True)
        back = graph.shortest(
            [first >> 2], start.__eq__, lambda node, edge: component[edge >> 2] == component[start]
        )
        return Path(stem.root, [*stem.edges, first, *back.edges], len(stem.edges))
