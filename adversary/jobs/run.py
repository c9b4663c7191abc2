"""Learning from a data file in its own order, one row at a time."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count, islice
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from adversary.budget import Budget, OutOfBudget, progress_text
from adversary.data.datasets import Dataset, read_dataset
from adversary.data.options import ReadOptions
from adversary.engines.plain_loop import mistaken_rounds
from adversary.engines.session import Session
from adversary.jobs.idle import IdleRows
from adversary.kernel.conformance import Conformance
from adversary.kernel.replayer import Player, did_something
from adversary.results.hypotheses import hypothesis_lines
from adversary.results.records import Result, as_number
from adversary.results.traces import scope_of
from adversary.specs.from_data import spec_on, with_checked_target
from adversary.specs.game_spec import GameSpec
from learners.containers import map_values, without
from learners.errors import BrokenLearner
from learners.games.rounds import CORRECT, Move
from learners.games.rows import Stream
from learners.protocol import Learner

_EXAMINED_ROWS = 3
_SECONDS_TO_SAVE, _TIMES_AS_LONG = 60, 50


class DataFile(NamedTuple):
    """A DataFile is a file that a job reads for itself, so that the job's limits hold for the reading too."""

    path: Path
    options: ReadOptions
    name: str

    def read(self, budget: Budget) -> Dataset:
        budget.on_tick(f"reading {self.name}")
        return read_dataset(*self)


@dataclass(frozen=True)
class RunJob:
    """A RunJob shows a learner the rows of a data file in their own order, for up to so many passes."""

    spec: GameSpec
    file: DataFile
    passes: int
    traced: bool  # the trace is to have every round
    printed: bool  # the trace is to be printed, so it needs the rounds that did something

    def __call__(self, budget: Budget, publish: Callable[[Result], None]) -> Result:
        data = self.file.read(budget)
        spec, notes = with_checked_target(self.spec, data)
        first_rows = [move for _, move in islice(data.rows(), _EXAMINED_ROWS)]
        session = spec_on(spec, data, first_rows).session(budget)
        with session.borrowing():
            progress = self._play(session, data, first_rows, notes, publish)
        unfinished = "The run was ended before it was replayed, so it is unconfirmed, has no trace and judges no claim."
        publish(self._with_figures(session.result(), progress, [*notes, unfinished]))
        self._confirm(session, progress)
        script, counted = progress.player.script, session.game.count
        if not script.moves:
            return self._with_figures(session.result(), progress, notes)
        # The claims are judged in a game whose rows are the rounds that were kept.
        session = spec_on(spec, data, script.moves).session(Budget())
        session.remarks.why_open = "it held in this run, which proves nothing"
        with session.borrowing():
            if session.offer(script).total(counted) != progress.player.run.total(counted):
                raise session.ledger.contradiction("the run gives another count when it is played again.")
            session.ledger.feature(script)
            return self._with_figures(session.result(), progress, notes)

    def _confirm(self, session: Session, progress: "_Progress") -> None:
        """Play the rows of the data again in a fresh process, and raise unless a user's learner errs on the same ones."""
        (loop,) = session.recheck.plain_loops
        if (
            loop.is_needed
            and not (session.game.has_queries or loop.draws)
            and loop.run(partial(_mistakes, progress.data, progress.rounds)) != progress.mistakes_at
        ):
            raise loop.mismatch("on these rows")

    def _play(
        self,
        session: Session,
        data: Dataset,
        first_rows: list[Move],
        notes: list[str],
        publish: Callable[[Result], None],
    ) -> "_Progress":
        """Play all the passes over the data.

        Then ask for more time, since replaying and saving may take several times as long.
        """
        game, budget, began = session.game, session.budget, monotonic()
        keeps_all = self.traced or any(invariant.on_rounds for invariant in session.ledger.open_invariants)
        keeps_some = self.printed or bool(session.ledger.claims)
        player = Player(
            game.under(Stream),
            game.target,
            keeps=lambda before, played: keeps_all or (keeps_some and did_something(before, played)),
        )
        for move in first_rows:
            Conformance(game, symmetric=False).examine(player.position.state, move)
        progress = _Progress(player, data)
        publish(self._with_figures(session.begin(), progress, notes))
        try:
            while len(progress.passes) < self.passes and progress.passes[-1:] != [0]:
                earlier = player.position.state
                self._one_pass(progress, budget, skips_idle=not (keeps_all or game.has_queries))
            if self.passes > 1 or progress.passes == [0]:
                is_settled = progress.passes[-1] == 0 and player.position.state is earlier
                progress.consistent = is_settled or _fits(player, data, budget)
        except OutOfBudget as stop:
            notes.append(f"The run stopped early, after {progress.rounds:,} rows: {stop}.")
        budget.ask_for_time(_SECONDS_TO_SAVE + _TIMES_AS_LONG * (monotonic() - began))
        return progress

    def _one_pass(self, progress: "_Progress", budget: Budget, skips_idle: bool) -> None:
        """Go once through the rows. With `skips_idle`, those on which the learner does nothing bypass the player."""
        before, size, player = progress.player.run.total("mistakes"), len(progress.data), progress.player
        idle_rows: IdleRows | tuple[()] = ()
        for done, (_, move) in enumerate(progress.data.rows()):
            if done % 64 == 0:
                budget.activity = progress_text(done, size, f"rows, pass {len(progress.passes) + 1}")
            budget.check()
            progress.rounds += 1
            if move in idle_rows:
                continue
            if player.run.never_predicts:
                raise BrokenLearner(
                    f"{player.game.name} never predicts. Make query(state) return None when it is ready for an example."
                )
            state = player.position.state
            if player.show(move).kind != CORRECT:
                progress.mistakes_at.append(progress.rounds)
                progress.totals.append(as_number(player.run.total("mistakes")))
            # Idle rounds come in long stretches, so they are looked for after a round that has kept the state.
            idle_rows = IdleRows(player.game, state) if skips_idle and player.position.state is state else ()
        progress.passes.append(as_number(player.run.total("mistakes") - before))

    def _with_figures(self, result: Result, progress: "_Progress", notes: list[str]) -> Result:
        """Return the result with the figures of the run so far: its mistakes, its passes and the learner's hypothesis."""
        player = progress.player
        figures = {
            "data": progress.data.summary(),
            "rounds": progress.rounds,
            **map_values(as_number, without(player.run.tally._asdict(), ["target_errors"])),
            "passes": progress.passes,
            "consistent": progress.consistent,
            "mistakes_at": progress.mistakes_at,
            **({"expected_by_then": progress.totals} if player.game.is_randomised else {}),
            "hypothesis": hypothesis_lines(player.game.learner, player.position.state),
        }
        return replace(
            result,
            lower=as_number(player.run.total("mistakes")),
            reason="replay",
            scope=replace(
                result.scope,
                rows=len(progress.data),
                repeat=self.passes > 1,
                randomised=player.game.is_randomised,
            ),
            format=max(result.format, scope_of(player.game).format),
            lower_exact=None,
            notes=notes + result.notes,
            statistics=figures,
        )


def _fits(player: Player, data: Dataset, budget: Budget) -> bool:
    """Say whether the player's learner, as it now is, gets every row right. It learns nothing from them."""
    for _, move in data.rows():
        budget.check()
        if player.game.step(player.position, move).kind != CORRECT:
            return False
    return True


def _mistakes(data: Dataset, rounds: int, learner: Learner) -> list[int]:
    """Play so many rounds of the data in a plain loop, and return the numbers of those that were mistakes."""
    return mistaken_rounds(islice((move for _ in count() for _, move in data.rows()), rounds), learner)


@dataclass
class _Progress:
    """A _Progress records how far a run over a data file has come, and where it made its mistakes."""

    player: Player
    data: Dataset
    consistent: bool | None = None  # whether the final hypothesis gets every row right, if that is known
    rounds: int = 0
    mistakes_at: list[int] = field(default_factory=list)
    # These are the mistakes, or the expected mistakes, by each round of `mistakes_at`.
    totals: list[float] = field(default_factory=list)
    passes: list[float] = field(default_factory=list)  # the number of mistakes in each pass
