"""A game on one target whose positions are rows of integers: the compiled learner's columns, and the number of an env.

The rules are not compiled. Each of their envs and moves is put to them once, in Python, and tabulated.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from adversary.budget import ShareSpent
from adversary.engines.base import Effort, Engine
from adversary.engines.exhaustive.compiled_learner import CompiledLearner, Unsuited
from adversary.engines.exhaustive.graph import CODES, Numbering
from adversary.engines.exhaustive.position_table import PositionTable
from adversary.engines.session import Session
from adversary.engines.translated import translated
from adversary.kernel.replayer import Script
from adversary.states.symmetry import Symmetry
from learners.games.game import Game
from learners.games.rounds import Env, Move, Offer, Position, Tally
from proofs.logic.numpy_backend import Inexact, Integers
from proofs.source_code import Unsupported
from proofs.system import TransitionSystem
from proofs.translation.values import Untranslatable

_MOST_ATTRIBUTES, _MOST_OFFERS, _BATCH = 16, 500_000, 1_200_000
_COMPARED = 3  # rounds of each kind, from each batch, that Python plays too


class Successors(NamedTuple):
    """Each entry is one round."""

    sources: Integers  # which row it is played in
    moves: Integers
    codes: Integers  # of its kind
    rows: Integers  # after it


class CompiledEngine(Engine):
    """A search in numpy. It has one try, since what it has found is too large to keep."""

    @staticmethod
    def suits(game: Game) -> str | None:
        small = game.space.attributes and game.space.size <= _MOST_ATTRIBUTES and not game.rules.has_shifts
        return TransitionSystem.unsuited(game) if small else "it is for few attributes and one target"

    def advance(self, effort: Effort) -> bool:
        self._clock = effort.clock(self.budget)
        with (
            suppress(Unsuited, Untranslatable, Unsupported, Inexact, ShareSpent),
            translated(self.session, self._clock, minds_rounding=True) as system,
        ):
            self._search(system, self._games(CompiledLearner(system)))
        return True

    @abstractmethod
    def _search(self, system: TransitionSystem, games: Iterator["CompiledGame"]) -> None: ...

    def _games(self, learner: CompiledLearner) -> Iterator["CompiledGame"]:
        """One for each target, up to renaming. That rests on the formulas alone, so it also serves a learner that declares nothing."""
        session, game = self.session, self.game
        movable = [a for a in learner.attributes if a not in game.named_attributes]
        try:
            columns = learner.columns_of_attributes(movable * session.may_rename)
        except Unsuited:
            if session.symmetric:
                raise
            columns = {}
        positions = PositionTable(session, bool(columns))
        for target in game.candidate_targets(bool(columns)):
            self.budget.check()
            if len(positions) == positions.number(start := Position(None, game.rules.start(target)), Tally()):
                yield CompiledGame(session, learner, start, columns)


class CompiledGame:
    def __init__(
        self, session: Session, learner: CompiledLearner, start: Position, columns: dict[str, list[int]]
    ) -> None:
        self.learner, self.target, self.renamed = learner, start.target, bool(columns)
        game = session.game
        self._tabulate(game, start, session.budget.check)
        masks = {a: 1 << place for place, a in enumerate(learner.attributes)}
        self._examples = np.array(
            [sum(map(masks.__getitem__, each.example)) for each in self._moves], np.int32
        )
        self._labels = np.array([move.label for move in self._moves])
        symmetry = Symmetry(game)
        alike = {tuple(symmetry.groups(Position(None, env))) for env in self.envs} if columns else {()}
        if len(alike) > 1:
            raise Unsuited  # sorting a row's columns would not rename its env
        groups = [group for group in alike.pop() if len(group) > 1]
        self._blocks = [np.array([columns[a] for a in group]).T for group in groups if columns[group[0]]]
        # Of two neighbours with equal columns, an example need not have the second without the first.
        pairs = [pair for group in groups for pair in pairwise(group)]
        self._neighbours = [(columns[a], columns[b]) for a, b in pairs]
        self._out_of_turn = sum(
            (
                (self._examples & (masks[a] | masks[b]) == masks[b]).astype(np.int32) << i
                for i, (a, b) in enumerate(pairs)
            ),
            0 * self._examples,
        )
        self._random = np.random.default_rng(session.seed)
        self.sample: list[tuple[object, Move]] = []
        self.batch = max(1, _BATCH // len(self._moves))  # rows

    def _tabulate(self, game: Game, start: Position, check: Callable[[], None]) -> None:
        numbers = Numbering[Env]([start.env])
        self.envs = numbers.found
        menus: list[list[Offer]] = []
        next_envs: list[list[int]] = []
        for env in self.envs:
            check()
            position = Position(None, env)
            menus.append([game.offer(position, move) for move in game.moves(position)])
            for offer in menus[-1]:
                if offer.kinds[offer.move.label] in CODES or offer.env.target is not start.target:
                    raise Unsuited  # a right prediction is taken not to count
            next_envs.append([numbers[offer.env] for offer in menus[-1]])
            if not menus[0] or len(self.envs) * len(menus[0]) > _MOST_OFFERS:
                raise Unsuited
        places = Numbering(offer.move for menu in menus for offer in menu)
        self._moves = places.found
        self._next_env = np.full((len(menus), len(places)), -1)  # where the move is illegal
        self._codes = np.zeros((2, *self._next_env.shape), np.int64)
        for number, menu in enumerate(menus):
            legal = [places[offer.move] for offer in menu]
            self._next_env[number, legal] = next_envs[number]
            for said in (0, 1):
                self._codes[said, number, legal] = [CODES.get(offer.kinds[said], 0) for offer in menu]

    def start(self) -> Integers:
        return np.column_stack((self.learner.start(), [0]))

    def keys(self, rows: Integers) -> list[bytes]:
        """Interchangeable attributes are sorted by their columns."""
        rows = rows.copy()
        for block in self._blocks:
            if len(block) == 1:
                rows[:, block[0]] = np.sort(rows[:, block[0]], axis=1)
            else:
                slots = [rows[:, slot] for slot in block]
                order = np.lexsort(slots, axis=1)
                for slot, values in zip(block, slots, strict=True):
                    rows[:, slot] = np.take_along_axis(values, order, axis=1)
        return np.ascontiguousarray(rows).view(f"V{8 * rows.shape[1]}").ravel().tolist()  # type: ignore[no-any-return]

    @staticmethod
    def rows(keys: Sequence[bytes]) -> Integers:
        return np.frombuffer(b"".join(keys), dtype=np.int64).reshape(len(keys), -1)

    def successors(self, rows: Integers) -> Iterator[Successors]:
        """Every round that counts or changes something, up to renaming. Python plays a few of them too."""
        equal = sum(
            (np.all(rows[:, a] == rows[:, b], axis=1) << i for i, (a, b) in enumerate(self._neighbours)),
            np.zeros(len(rows), dtype=np.int32),
        )
        in_turn = equal.astype(np.int32)[:, None] & self._out_of_turn == 0
        sources, chosen = np.nonzero(in_turn & (self._next_env >= 0)[rows[:, -1]])
        if not len(sources):
            return
        compared = [self._drawn(sources, chosen)]
        for found in self._rounds(rows, sources, chosen):
            compared.append(self._drawn(found.sources, found.moves))
            yield found
        sources, chosen = np.unique(np.concatenate(compared), axis=0).T
        self.sample += self.learner.compare_with_python(
            rows[:, :-1], sources, self._examples[chosen], self._labels[chosen]
        )

    def _drawn(self, sources: Integers, moves: Integers) -> Integers:
        """A few of these rounds, each as its row and its move."""
        drawn = self._random.integers(len(sources), size=_COMPARED)
        return np.column_stack((sources[drawn], moves[drawn]))

    def _rounds(self, rows: Integers, sources: Integers, chosen: Integers) -> Iterator[Successors]:
        envs, labels = rows[sources, -1], self._labels[chosen]
        later = self._next_env[envs, chosen]
        only_env_changes = later != envs
        for places, said, after in self.learner.rounds(rows[:, :-1], sources, self._examples[chosen], labels):
            only_env_changes[places] = False
            codes = self._codes[int(said), envs[places], chosen[places]]
            yield Successors(sources[places], chosen[places], codes, np.column_stack((after, later[places])))
        if len(places := np.flatnonzero(only_env_changes)):
            after = np.column_stack((rows[sources[places], :-1], later[places]))
            yield Successors(sources[places], chosen[places], np.zeros_like(places), after)

    def script_along(self, way: Sequence[tuple[bytes, int]]) -> Script:
        """From the start, by rounds that lead to these keys and have these codes."""
        row, moves = self.start(), []
        for goal in way:
            (legal,) = np.nonzero(self._next_env[row[0, -1]] >= 0)
            fitting = (
                (found.rows[index : index + 1], self._moves[found.moves[index]])
                for found in self._rounds(row, np.zeros_like(legal), legal)
                for index, each in enumerate(zip(self.keys(found.rows), found.codes.tolist(), strict=True))
                if each == goal
            )
            if (step := next(fitting, None)) is None:
                raise Unsuited
            row = step[0]
            moves.append(step[1])
        return Script(self.target, tuple(moves))
