"""Playing a sequence on the real learner. Every lower bound and refutation is counted here.

Each round goes through `Game.step`, which refuses an illegal move, and a cycle counts only if the very same
position recurs, whatever a key says. So what a run shows is true of the learner, whoever proposed it.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from adversary.states.freezing import freeze, whole_position
from learners.errors import BrokenLearner
from learners.formulas.syntax import Formula
from learners.games.game import Game, IllegalMove
from learners.games.rounds import CORRECT, COUNTS, QUERY, Count, Move, Position, Round, Tally
from proofs.invariants import Invariant, constants, position_values, round_values

MAX_QUERIES_IN_A_ROW = 100_000


class Script(NamedTuple):
    """The adversary's choices. Queries are the learner's, so they are not listed."""

    target: Formula | None  # the first, if it shifts
    moves: tuple[Move, ...]
    loop: int | None = None  # the moves from this index on can be repeated for ever

    def targets(self) -> Sequence[Formula | None]:
        """The one that labels each move."""
        targets = [self.target]
        for move in self.moves:
            targets.append(move.shift or targets[-1])
        return targets[1:]

    def unrolled(self, rounds: int) -> "Script":
        """With no cycle, but with its moves repeated for at least this many more rounds."""
        lap = () if self.loop is None else self.moves[self.loop :]
        return Script(self.target, self.moves + lap * (1 + rounds // max(len(lap), 1)))


class Breach(NamedTuple):
    rounds: int  # how many had been played when the invariant broke
    witness: str | None


@dataclass
class Run:
    script: Script
    start: Position
    rounds: list[Round] = field(default_factory=list)
    loop: int | None = None  # an index into `rounds`
    breaches: dict[Invariant, Breach] = field(default_factory=dict)
    applied: dict[Invariant, int] = field(default_factory=dict)  # how often each watched invariant applied

    @property
    def position(self) -> Position:
        return self.rounds[-1].after if self.rounds else self.start

    @property
    def positions(self) -> list[Position]:
        """The start, and then the position after each round."""
        return [self.start, *(played.after for played in self.rounds)]

    def transitions(self) -> list[tuple[object, Move]]:
        """Each round as the state before it and its move."""
        return [
            (at.state, Move(r.example, r.label)) for at, r in zip(self.positions, self.rounds, strict=False)
        ]

    def first_broken(self, invariants: Sequence[Invariant]) -> Invariant | None:
        broken = [invariant for invariant in invariants if invariant in self.breaches]
        return min(broken, key=lambda invariant: self.breaches[invariant].rounds, default=None)

    def total(self, count: Count) -> int:
        return sum(played.kind in COUNTS[count] for played in self.rounds)

    def unbounded(self, count: Count) -> bool:
        return self.loop is not None and any(
            played.kind in COUNTS[count] for played in self.rounds[self.loop :]
        )

    def forces(self, count: Count) -> float:
        """The total, which is infinite if the run's cycle adds to it."""
        return math.inf if self.unbounded(count) else self.total(count)

    @property
    def never_predicts(self) -> bool:
        return self.loop is not None and all(played.kind == QUERY for played in self.rounds[self.loop :])


class Player:
    """A run in progress, with its invariants watched. On a long stream, `keeps` says which rounds the run holds."""

    def __init__(
        self,
        game: Game,
        target: Formula | None,
        invariants: Sequence[Invariant] = (),
        keeps: Callable[[Position, Round], bool] | None = None,
    ) -> None:
        self.game, self.run, self._keeps = game, Run(Script(target, ()), game.start(target)), keeps
        self.position, self.tally = self.run.start, Tally()
        self.run.applied = dict.fromkeys(invariants, 0)
        self._constants = constants(game)
        self._watch(None, self.position, self.tally)
        self._answer_queries()

    @property
    def script(self) -> Script:
        """The moves of the rounds that the run holds so far."""
        return script_of(self.run.start.target, self.run.rounds)

    def show(self, move: Move) -> Round:
        played = self._step(move)
        self._answer_queries()
        return played

    def _answer_queries(self) -> None:
        seen: dict[object, int] = {}
        while pending := self.game.query(self.position):
            if (frozen := freeze(self.position.state)) in seen:
                self.run.loop = seen[frozen]
                return
            seen[frozen] = len(self.run.rounds)
            if len(seen) > MAX_QUERIES_IN_A_ROW:
                raise BrokenLearner(
                    f"{self.game.name} never predicts: it asked {MAX_QUERIES_IN_A_ROW:,} queries in a row. "
                    "Make query(state) return None when it is ready for an example."
                )
            self._step(pending)

    def _step(self, move: Move) -> Round:
        before, tally = self.position, self.tally
        played = self.game.step(before, move)
        if self._keeps is None or played.kind == QUERY or self._keeps(before, played):
            self.run.rounds.append(played)
        self.position, self.tally = played.after, tally.plus(played.kind)
        self._watch(played, before, tally)
        return played

    def _watch(self, played: Round | None, before: Position, tally: Tally) -> None:
        applied = self.run.applied
        if not applied:
            return
        of_state = position_values(self._constants, self.position, self.tally)
        of_round = round_values(position_values(self._constants, before, tally), played) if played else None
        for invariant in applied:
            values = of_round if invariant.on_rounds else of_state
            if values is not None and invariant not in self.run.breaches and invariant.applies(values):
                applied[invariant] += 1
                if invariant.broken(values):
                    self.run.breaches[invariant] = Breach(len(self.run.rounds), invariant.witness(values))


def did_something(before: Position, played: Round) -> bool:
    """A run counts the same without its other rounds."""
    return played.kind != CORRECT or played.after.state is not before.state or played.after.env != before.env


def play(game: Game, script: Script, invariants: Sequence[Invariant] = ()) -> Run:
    """Raises IllegalMove if a move breaks the rules, or if a cycle does not return to its start."""
    player = Player(game, script.target, invariants)
    run = player.run
    loop, recurring = None, None
    for index, move in enumerate(script.moves):
        if run.never_predicts:
            script = Script(script.target, script.moves[:index])
            break
        if index == script.loop:
            loop, recurring = len(run.rounds), whole_position(run.position)
        player.show(move)
    run.script = script._replace(loop=None) if run.never_predicts else script
    if run.script.loop is not None:
        if whole_position(run.position) != recurring:
            raise IllegalMove("the cycle does not return to the state where it began.")
        run.loop = loop
    return run


def script_of(target: Formula | None, rounds: Sequence[Round], loop: int | None = None) -> Script:
    """The script behind some rounds, where `loop` is an index into them."""
    moves = tuple(played.move for played in rounds if played.kind != QUERY)
    start = None if loop is None else sum(played.kind != QUERY for played in rounds[:loop])
    return Script(target, moves, None if start == len(moves) else start)


def first_cycle(run: Run, count: Count) -> Script | None:
    """If a position recurs with a counted round in between, the lasso that this makes."""
    if run.loop is not None:
        return None
    seen: dict[object, tuple[int, int]] = {}
    total, position, frozen = 0, None, None
    for index, played in enumerate([None, *run.rounds]):
        after = run.start if played is None else played.after
        total += played is not None and played.kind in COUNTS[count]
        if index < len(run.rounds) and run.rounds[index].kind == QUERY:
            continue
        if position is None or after.state is not position.state or after.env != position.env:
            position, frozen = after, whole_position(after)
        first, total_then = seen.setdefault(frozen, (index, total))
        if total > total_then:
            return script_of(run.script.target, run.rounds[:index], first)
    return None
