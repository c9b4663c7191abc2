"""The exhaustive search with whole frontiers played in numpy, from the translation that also feeds z3.

It suits small attribute spaces, true labels, and a symmetric learner only if each of its variables is
about one attribute. It checks no invariants. Whatever it cannot do exactly is left to the plain search.

It rests on the translation, which is checked against CPython at every branch, and again on rounds from
every depth of the search.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

from adversary.budget import ShareSpent
from adversary.engines.exhaustive.compiled_learner import RowLearner, Unsuited
from adversary.engines.exhaustive.graph import CODES, Analysis, Graph
from adversary.engines.exhaustive.position_table import Positions
from adversary.engines.translated import translated
from adversary.kernel.ledger import TRANSLATION, Findings, Reason
from adversary.kernel.replayer import Script
from adversary.states.symmetry import Symmetry
from learners.formulas.syntax import Formula
from learners.games.game import Game
from learners.games.rounds import Move, Position, Tally
from proofs.logic.numpy_backend import Inexact
from proofs.translation.checking import Mistranslation
from proofs.translation.values import Untranslatable

_MOST_ATTRIBUTES, _BATCH = 16, 300_000
_COMPARED = 3  # rounds of each kind, from each batch, that Python plays too
_SECONDS_AN_EDGE = 2e-6  # that finding the longest path takes


def suits(game: Game) -> bool:
    names = game.space.attributes
    plain_rounds = not (game.fpl or game.fnl or game.has_queries) and game.space.listed is None
    return plain_rounds and names is not None and len(names) <= _MOST_ATTRIBUTES


def settle(findings: Findings, enough: Callable[[], bool]) -> None:
    """Find the worst case of every count, unless the game turns out not to suit."""

    def clock() -> float:
        if enough():
            raise ShareSpent
        return findings.budget.seconds_left()

    with suppress(Unsuited, Untranslatable, Inexact, ShareSpent), translated(findings, clock) as game:
        learner, named = RowLearner(game), findings.game.named_attributes
        columns = learner.columns_of_attributes(
            [a for a in learner.attributes if a not in named] * findings.symmetric
        )
        worst, states = dict.fromkeys(findings.counts, 0), 0
        for target in _distinct_targets(findings):
            search = _Search(findings, learner, target, columns)
            if not search.explore(enough, states):
                return
            states += search.size
            worst = {count: max(value, search.worst(count)) for count, value in worst.items()}
            findings.recheck.add(search.sample)
        findings.recheck.flush()
        findings.statistics = {**findings.statistics, "states": states}
        findings.statistics.pop("transitions", None)
        for count, value in worst.items():
            findings.cap(count, value, Reason("exhaustive", (TRANSLATION,)))


def _distinct_targets(findings: Findings) -> Iterator[Formula]:
    positions = Positions(findings, findings.symmetric)
    for target in findings.game.candidate_targets(findings.symmetric):
        findings.budget.check()
        if len(positions) == positions.number(Position(None, target), Tally()):
            assert target is not None
            yield target


class _Search:
    def __init__(
        self, findings: Findings, learner: RowLearner, target: Formula, columns: dict[str, list[int]]
    ) -> None:
        self._findings, self._learner, self._target = findings, learner, target
        names = learner.attributes
        masks = [mask for mask in range(1 << len(names)) if mask.bit_count() <= findings.game.space.n]
        self._examples = np.array(masks, dtype=np.int32)
        self._truths = np.array([target(self._learner.example(mask)) for mask in masks])
        alike = Symmetry(findings.game).groups(Position(None, target)) if columns else []
        groups = [group for group in alike if len(group) > 1]
        self._blocks = [np.array([columns[a] for a in group]).T for group in groups if columns[group[0]]]
        # Of two neighbours with equal columns, an example need not have the second without the first.
        self._neighbours = [(columns[a], columns[b]) for group in groups for a, b in pairwise(group)]
        bits = [(names.index(a), names.index(b)) for group in groups for a, b in pairwise(group)]
        self._out_of_turn = sum(
            ((~self._examples >> a & self._examples >> b & 1) << i for i, (a, b) in enumerate(bits)),
            0 * self._examples,
        )
        self._random = np.random.default_rng(findings.seed)
        self.sample: list[tuple[Any, Move]] = []
        self._numbers: dict[bytes, int] = {}
        self._graph = Graph()
        self._graph.roots.append(0)

    @property
    def size(self) -> int:
        return len(self._numbers)

    def _keys(self, rows: Any) -> list[bytes]:
        """Interchangeable attributes are sorted by their columns."""
        rows = (
            np.column_stack((rows, np.zeros(len(rows), dtype=np.int64))) if not rows.shape[1] else rows.copy()
        )
        for block in self._blocks:
            if len(block) == 1:
                rows[:, block[0]] = np.sort(rows[:, block[0]], axis=1)
            else:
                slots = [rows[:, slot] for slot in block]
                order = np.lexsort(slots, axis=1)
                for slot, values in zip(block, slots, strict=True):
                    rows[:, slot] = np.take_along_axis(values, order, axis=1)
        return np.ascontiguousarray(rows).view(f"V{8 * rows.shape[1]}").ravel().tolist()  # type: ignore[no-any-return]

    def explore(self, enough: Callable[[], bool], states_before: int) -> bool:
        graph, numbers, budget = self._graph, self._numbers, self._findings.budget
        (start,) = pending = self._keys(self._learner.start())
        numbers[start] = 0
        while graph.expanded < len(pending):
            budget.check()
            if enough() or budget.remaining < len(graph.edges) * _SECONDS_AN_EDGE * len(
                self._findings.counts
            ):
                return False
            budget.activity = f"{states_before + len(numbers):,} states"
            batch = pending[graph.expanded : graph.expanded + max(1, 4 * _BATCH // len(self._examples))]
            rows = np.frombuffer(b"".join(batch), dtype=np.int64).reshape(len(batch), -1)[
                :, : len(self._learner.variables)
            ]
            equal = sum(
                (np.all(rows[:, a] == rows[:, b], axis=1) << i for i, (a, b) in enumerate(self._neighbours)),
                np.zeros(len(rows), dtype=np.int32),
            )
            sources, chosen = np.nonzero(equal.astype(np.int32)[:, None] & self._out_of_turn == 0)
            found = [np.zeros(0, dtype=np.int64)]
            examples, truths = self._examples[chosen], self._truths[chosen]
            compared = [self._random.integers(len(sources), size=_COMPARED)]
            for places, kind, after in self._learner.rounds(rows, sources, examples, truths):
                compared.append(self._random.choice(places, _COMPARED))
                keys = self._keys(after)
                for key in dict.fromkeys(keys):
                    if numbers.setdefault(key, len(pending)) == len(pending):
                        pending.append(key)
                children = np.fromiter(map(numbers.__getitem__, keys), dtype=np.int64, count=len(keys))
                found.append(sources[places] << 32 | children << 2 | CODES.get(kind, 0))
            some = np.unique(np.concatenate(compared))
            self.sample += self._learner.compare_with_python(
                rows, sources[some], examples[some], truths[some]
            )
            edges = np.unique(np.concatenate(found))
            for own in np.split(edges & 0xFFFFFFFF, np.searchsorted(edges >> 32, np.arange(1, len(rows)))):
                graph.add_edges(own.tolist())
        graph.size = len(numbers)
        self._analysis = Analysis(graph)
        return True

    def worst(self, count: str) -> int:
        value, path = self._analysis.worst(count)
        if value is None:
            raise Unsuited  # the plain search unrolls cycles
        if value >= self._findings.lower(count):
            row, moves = self._learner.start(), []
            for edge in path.edges:
                row, move = self._along(row, edge)
                moves.append(move)
            if self._findings.offer(Script(self._target, tuple(moves))).total(count) != value:
                raise Mistranslation(f"a sequence that it gave replays with other {count}")
        return value

    def _along(self, row: Any, edge: int) -> tuple[Any, Move]:
        sources = np.zeros(len(self._examples), dtype=np.int64)
        for places, kind, after in self._learner.rounds(row, sources, self._examples, self._truths):
            for index, key in enumerate(self._keys(after) if CODES.get(kind, 0) == edge & 3 else ()):
                if self._numbers.get(key) == edge >> 2:
                    place = places[index]
                    return after[index : index + 1], Move(
                        self._learner.example(int(self._examples[place])), bool(self._truths[place])
                    )
        raise Unsuited
