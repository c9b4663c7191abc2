"""The guided engine: lower bounds where the game is too large to search.

It plays whole games with examples at the learner's decision boundary, each game in a style of its own,
and replays the best one from random points in other styles. A claim's potential, proved or not, picks
among the sampled moves. That affects only what is found, never what is concluded.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from random import Random
from time import monotonic
from typing import TYPE_CHECKING, Any, NamedTuple

from adversary.budget import OutOfBudget, Stop
from adversary.engines.boundary import at_boundary, attribute_pool, mistaken_example, nearest_listed_mistake
from adversary.engines.exhaustive.position_table import interned_start
from adversary.kernel.ledger import Findings
from adversary.kernel.replayer import script_of
from adversary.states.freezing import freeze
from adversary.states.symmetry import Symmetry
from learners.games import calls
from learners.games.rounds import COUNTS, Move, Position, Round, Tally
from proofs.invariants import call, constants, position_values

if TYPE_CHECKING:
    from adversary.engines.guided.margins import Margins

_MOST_TARGETS, _FIRST_LENGTH, _CROWD = 200, 200, 60


class Style(NamedTuple):
    first_truth: bool | None  # which kind of mistake is tried first; None is either
    group_orders: tuple[
        int, int
    ]  # for each truth. 1: large groups of like attributes first; -1: last; 0: any
    pushing: float  # how often an example is pushed to the boundary
    wandering: float  # how often a round is played that need not be a mistake
    samples: int
    patience: int = 60  # uncounted rounds in a row before the game is given up
    strict: bool = False  # stop once the potential says that the best run cannot be beaten


@dataclass
class Line:
    """The best game of late, from which others branch off."""

    start: Position | None = None
    rounds: list[Round] = field(default_factory=list)
    score: tuple[int, float] = (-1, 0.0)
    stale: int = 0


_OPENING_STYLES = [
    Style(True, (-1, 1), 1, 0, 1),
    Style(False, (-1, 1), 1, 0, 1),
    Style(None, (0, 0), 1, 0, 2),
    Style(True, (1, 1), 1, 0, 3),
]


def run(findings: Findings) -> None:
    findings.why_open = "the guided engine gives lower bounds only"
    guide = Guide(findings)
    try:
        guide.improve(lambda: False, games=2000 if findings.budget.remaining == math.inf else math.inf)
    except OutOfBudget as stop:
        if stop.stop is not Stop.TIME:
            raise


class Guide:
    def __init__(self, findings: Findings) -> None:
        self._findings, self._game, self._random = findings, findings.game, Random(findings.seed)
        self._counted = COUNTS[self._game.count]
        self._symmetry = Symmetry(self._game) if findings.symmetric else None
        self._constants = constants(self._game)
        ranked = [c for c in findings.support if c.count == self._game.count and c.potential is not None]
        sharpest = min(ranked, key=findings.limit, default=None)
        self._ranking = None if sharpest is None else sharpest.ranking or sharpest.potential
        self._hope = math.inf if sharpest is None else findings.limit(sharpest)
        targets = list(islice(self._game.candidate_targets(symmetric=True), _MOST_TARGETS))
        self._targets = sorted(targets, key=lambda target: -len(target.attributes) if target else 0)
        self._potential = None if sharpest is None else sharpest.potential
        self._lines = {False: Line(), True: Line()}  # for loose styles, and for strict ones
        self._games, self.seconds = 0, 0.0
        self._length = max(_FIRST_LENGTH, 0 if self._game.repeat else len(self._game.rows or ()))

    @property
    def met_potential(self) -> bool:
        """Whether the best run has met the sharpest claim that has a potential."""
        return self._findings.lower(self._game.count) >= self._hope

    def improve(
        self, enough: Callable[[], bool], games: float = math.inf, overdue: Callable[[], bool] | None = None
    ) -> None:
        """With `overdue`, only that cuts a game short. Whole games are the same however they are spread over turns."""
        findings, last, began = self._findings, self._games + games, monotonic()
        while self._games < last and not (findings.known(self._game.count) or enough()):
            findings.budget.activity = f"{self._games:,} guided games"
            self._play(*self._opening(), overdue or enough)
            self._games += 1
        self.seconds += monotonic() - began

    def _opening(self) -> tuple[Position, list[Round], Style]:
        random = self._random
        if self._games < len(_OPENING_STYLES):
            return interned_start(self._game, self._targets[0]), [], _OPENING_STYLES[self._games]
        style = Style(
            random.choice([True, False, None]),
            (random.choice([1, 0, -1]), random.choice([1, 1, 0, -1])),
            random.choice([1, 1, 0.8, 0.3]),
            random.choice([0, 0, 0.2, 0.5]) if len(self._game.rows or ()) < 500 else 0,
            random.choice([1, 2, 4]) if self._ranking else 1,
            random.choice([3, 6, 6, 12, 60]),
        )
        if self._potential is not None and not self.met_potential and random.random() < 0.6:
            style = style._replace(pushing=1, wandering=0, samples=random.choice([2, 4, 8]), strict=True)
        if self._lines[style.strict].stale > (40 if style.strict else 300):
            self._lines[style.strict] = Line()
        line = self._lines[style.strict]
        if line.start is None or random.random() < 0.15:
            return (
                interned_start(self._game, self._targets[int(len(self._targets) * random.random() ** 3)]),
                [],
                style,
            )
        return line.start, line.rounds[: random.randint(0, len(line.rounds))], style

    def _play(self, start: Position, rounds: list[Round], style: Style, enough: Callable[[], bool]) -> None:
        findings, uncounted, total = self._findings, 0, sum(played.kind in self._counted for played in rounds)
        to_beat = findings.lower(self._game.count)
        try:
            while len(rounds) < self._length and uncounted < style.patience and not enough():
                findings.budget.check()
                played = self._next(rounds[-1].after if rounds else start, style)
                if played is None:
                    break
                counted = played.kind in self._counted
                if (
                    style.strict
                    and total + counted + self._value(self._potential, played.after) < to_beat + 1
                ):
                    break
                rounds.append(played)
                total, uncounted = total + counted, 0 if counted else uncounted + 1
        finally:
            self._keep(self._lines[style.strict], start, rounds, total)

    def _keep(self, line: Line, start: Position, rounds: list[Round], total: int) -> None:
        self._length *= 2 if len(rounds) >= self._length and self._length < 50_000 else 1
        score = total, self._value(self._ranking, rounds[-1].after) if rounds and self._ranking else 0.0
        line.stale = 0 if total > line.score[0] else line.stale + 1
        if score >= line.score:
            line.start, line.rounds, line.score = start, rounds, score
        if total > self._findings.lower(self._game.count):
            last = max(i + 1 for i, played in enumerate(rounds) if played.kind in self._counted)
            self._findings.offer(script_of(start.target, rounds[:last]))
            self._lines[True] = Line()

    def _value(self, potential: Any, position: Position) -> float:
        return float(call(potential, position_values(self._constants, position, Tally()), "the potential"))

    def _next(self, position: Position, style: Style) -> Round | None:
        if pending := self._game.query(position):
            return self._game.step(position, pending)
        options = list(islice(self._options(position, style), style.samples))
        if len(options) < 2 or self._ranking is None:
            return options[0] if options else None
        return max(
            options,
            key=lambda played: (played.kind in self._counted) + self._value(self._ranking, played.after),
        )

    def _options(self, position: Position, style: Style) -> Iterator[Round]:
        """Mistakes, and failing those, rounds that at least change something."""
        game, random = self._game, self._random
        if random.random() < style.wandering:
            yield from islice(self._detours(position), 1)
        if game.space.listed is not None:
            move = self._listed_mistake(position, style)
            yield from islice(self._detours(position), 1) if move is None else [game.step(position, move)]
            return
        groups = self._groups(position)
        first = random.random() < 0.5 if style.first_truth is None else style.first_truth
        for truth in (first, not first):
            for _ in range(style.samples):
                if (move := self._mistake(position, groups, truth, style)) is None:
                    break
                yield game.step(position, move)
        yield from islice(self._detours(position), 1)

    def _listed_mistake(self, position: Position, style: Style) -> Move | None:
        game, noise = self._game, 0.0 if self._games == 0 else 0.3 + 2 * (1 - style.pushing)
        nearest = (
            None
            if self._margins is None
            else self._margins.mistakes(position, self._counted, noise, self._random)
        )
        if nearest is None:
            return nearest_listed_mistake(
                game, position, self._counted, _CROWD if style.pushing == 1 else 4, self._random
            )
        return next(
            (
                move
                for move in nearest
                if calls.predict(game.learner, position.state, move.example) != move.label
            ),
            None,
        )

    @cached_property
    def _margins(self) -> "Margins | None":
        if self._game.rows is None:
            return None
        from adversary.engines.guided.margins import Margins

        return Margins(self._game, self._game.rows)

    def _groups(self, position: Position) -> list[Sequence[str]]:
        if self._symmetry is not None:
            return [group for group in self._symmetry.groups(position) if group]
        return [(a,) for a in attribute_pool(self._game, position)]

    def _mistake(
        self, position: Position, groups: list[Sequence[str]], truth: bool, style: Style
    ) -> Move | None:
        game, random = self._game, self._random
        assert position.target is not None
        x = mistaken_example(game, position, [a for group in groups for a in group], truth, random)
        if x is not None and random.random() < style.pushing:
            ordered = sorted(
                random.sample(groups, len(groups)),
                key=lambda group: -style.group_orders[truth] * len(group),
            )
            x = at_boundary(game, position, x, ordered, truth, random)
        return None if x is None else Move(x, truth)

    def _detours(self, position: Position) -> Iterator[Round]:
        game, random, before = self._game, self._random, freeze(position.state)
        listed = None if game.space.listed is None else list(game.moves(position))
        pool = () if listed is not None else attribute_pool(game, position)
        for _ in range(8 if listed != [] else 0):
            if listed is not None:
                move = random.choice(listed)
            else:
                assert position.target is not None
                x = frozenset(random.sample(pool, random.randint(0, min(game.space.n, len(pool)))))
                truth = position.target(x)
                move = Move(
                    x,
                    truth
                    != ((position.fnl_left if truth else position.fpl_left) > 0 and random.random() < 0.5),
                )
            played = game.step(position, move)
            if played.kind in self._counted or (
                played.after.state is not position.state and freeze(played.after.state) != before
            ):
                yield played
