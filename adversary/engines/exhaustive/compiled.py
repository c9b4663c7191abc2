"""The exhaustive search with whole frontiers played in numpy, from the translation that also feeds z3.

It suits small attribute spaces, one target at a time, and a symmetric learner only if each of its variables is
about one attribute. It checks no invariants. Whatever it cannot do exactly is left to the plain search.

It rests on the translation, which is checked against CPython at every branch, and again on rounds from
every depth of the search.
"""

import math
from collections.abc import Iterator

import numpy as np

from adversary.budget import ShareSpent
from adversary.engines.exhaustive.compiled_game import CompiledEngine, CompiledGame
from adversary.engines.exhaustive.compiled_learner import Unsuited
from adversary.engines.exhaustive.graph import Analysis, Graph, Numbering
from adversary.kernel.evidence import TRANSLATION, AtMost, ClosedGraph, Statement
from learners.games.rounds import Count
from proofs.system import TransitionSystem
from proofs.translation.checking import Mistranslation

_SECONDS_AN_EDGE = 2e-6  # that finding the longest path takes
_FEW_STATES = 5_000  # among which any graph may still be growing fast


class CompiledSearch(CompiledEngine):
    title, most_states, most_growth = "The search in numpy", math.inf, math.inf

    def _search(self, system: TransitionSystem, games: Iterator[CompiledGame]) -> None:
        """Find the worst case of every count."""
        worst, states, renamed = dict.fromkeys(self.ledger.counts, 0), 0, False
        for game in games:
            keys, analysis = self._explore(game, states)
            states, renamed = states + len(keys), game.renamed
            for count, most in worst.items():
                value, path = analysis.worst(count)
                if value is None:
                    raise Unsuited  # the plain search unrolls cycles
                if value >= self.ledger.lower(count):
                    script = game.script_along([(keys[edge >> 2], edge & 3) for edge in path.edges])
                    if self.session.offer(script).total(count) != value:
                        raise Mistranslation(f"a sequence that it gave replays with other {count}")
                worst[count] = max(most, value)
            self.session.recheck.add(game.sample)
            del keys, analysis  # their memory is needed for the next target
        self.remarks.statistics["states"] = states
        self.remarks.statistics.pop("transitions", None)
        self.session.submit(
            self._shown(worst), ClosedGraph(up_to_renaming=renamed, assumptions=(TRANSLATION,))
        )

    def _shown(self, worst: dict[Count, int]) -> list[Statement]:
        """What a search that has come to its end shows."""
        return [AtMost(count, most) for count, most in worst.items()]

    def _explore(self, game: CompiledGame, states_before: int) -> tuple[list[bytes], Analysis]:
        """Returns the key of each node, and the analysis of the whole graph."""
        graph, numbers = Graph(), Numbering(game.keys(game.start()))
        while graph.expanded < len(numbers):
            self._clock()
            has_outgrown = len(numbers) > max(_FEW_STATES, self.most_growth * graph.expanded)
            if has_outgrown or states_before + len(numbers) > self.most_states:
                raise Unsuited
            if self.budget.remaining < len(graph.edges) * _SECONDS_AN_EDGE * len(self.ledger.counts):
                raise ShareSpent
            self.budget.activity = f"{states_before + len(numbers):,} states"
            rows = game.rows(numbers.found[graph.expanded : graph.expanded + game.batch])
            found = [np.zeros(0, dtype=np.int64)]
            for sources, _, codes, after in game.successors(rows):
                children = np.fromiter(map(numbers.__getitem__, game.keys(after)), np.int64, len(after))
                found.append(sources << 32 | children << 2 | codes)
            edges = np.sort(np.concatenate(found))
            edges = edges[np.diff(edges, prepend=-1) > 0]  # `np.unique` hashes, which is far slower
            for own in np.split(edges & 0xFFFFFFFF, np.searchsorted(edges >> 32, np.arange(1, len(rows)))):
                graph.add_edges(own.tolist())
        graph.size, graph.roots = len(numbers), [0]
        return numbers.found, Analysis(graph)


class QuickCompiledSearch(CompiledSearch):
    """It gives up after about as much work as proving a potential takes, or once most of its states are still waiting."""

    most_states, most_growth = 50_000, 3
