"""Learning from a data file in its own order, one row at a time."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from adversary.api import begin
from adversary.budget import Budget, OutOfBudget
from adversary.data.datasets import Dataset
from adversary.kernel.conformance import Conformance
from adversary.kernel.replayer import MAX_QUERIES_IN_A_ROW, Script
from adversary.results.hypotheses import hypothesis_lines
from adversary.results.records import Result
from adversary.specs.from_data import spec_on, with_checked_target
from adversary.specs.game_spec import GameSpec
from learners.errors import BrokenLearner
from learners.games import calls
from learners.games.game import Game
from learners.games.rounds import COUNTS, FALSE_NEGATIVE, FALSE_POSITIVE, QUERY, Move, Position


@dataclass
class Learning:
    """Only the rounds that did something are kept, so a conservative learner needs no memory for the rest."""

    game: Game
    state: Any
    keeps_all: bool = False
    keeps_busy: bool = False
    moves: list[Move] = field(default_factory=list)
    rounds: int = 0
    mistakes_at: list[int] = field(default_factory=list)
    counts: dict[str, int] = field(
        default_factory=lambda: dict.fromkeys((FALSE_POSITIVE, FALSE_NEGATIVE, QUERY), 0)
    )

    @property
    def total(self) -> int:
        return sum(self.counts[kind] for kind in COUNTS[self.game.count])

    def show(self, move: Move) -> None:
        self._answer_queries()
        before = self.state
        prediction, self.state = calls.respond(self.game.learner, before, *move)
        self.rounds += 1
        if prediction != move.label:
            self.counts[FALSE_POSITIVE if prediction else FALSE_NEGATIVE] += 1
            self.mistakes_at.append(self.rounds)
        if self.keeps_all or (self.keeps_busy and (prediction != move.label or self.state is not before)):
            self.moves.append(move)
        self._answer_queries()

    def _answer_queries(self) -> None:
        game = self.game
        for _ in range(MAX_QUERIES_IN_A_ROW if game.has_queries else 0):
            if (asked := game.query(Position(self.state, game.target))) is None:
                return
            self.state = calls.answer(game.learner, self.state, *asked)
            self.counts[QUERY] += 1
        if game.has_queries:
            raise BrokenLearner(
                f"{game.name} never predicts. Make query(state) return None when it is ready for an example."
            )


@dataclass(frozen=True)
class RunJob:
    spec: GameSpec
    data: Dataset
    passes: int
    traced: bool

    def __call__(self, budget: Budget, publish: Callable[[Result], None]) -> Result:
        data = self.data
        spec, notes = with_checked_target(self.spec, data)
        first_rows = [move for _, move in islice(data.rows(), 3)]
        game = spec_on(spec, data, first_rows).game()
        findings = begin(game, spec.claims(game), budget, symmetry=False)
        keeps_all = self.traced or any(invariant.on_rounds for invariant in findings.open_invariants)
        learning = Learning(game, calls.start(game.learner), keeps_all, keeps_busy=bool(findings.claims))
        for move in first_rows:
            Conformance(game, symmetric=False).examine(learning.state, move)
        findings.offer(Script(game.target, ()))
        publish(self._with_figures(findings.result(), learning, [], notes))
        each_pass: list[int] = []
        try:
            while len(each_pass) < self.passes and each_pass[-1:] != [0]:
                each_pass.append(self._one_pass(learning, budget, len(each_pass) + 1))
        except OutOfBudget as stop:
            notes.append(f"The run stopped early, after {learning.rounds:,} rows: {stop}.")
        if learning.moves:
            game = spec_on(spec, data, learning.moves).game()
            findings = begin(game, spec.claims(game), Budget(), symmetry=False)
            findings.why_open = "it held in this run, which proves nothing"
            findings.best[game.count] = findings.offer(Script(game.target, tuple(learning.moves)))
            if findings.lower(game.count) != learning.total:
                raise findings.contradiction("the run gives another count when it is played again.")
        return self._with_figures(findings.result(), learning, each_pass, notes)

    def _one_pass(self, learning: Learning, budget: Budget, number: int) -> int:
        before, size = len(learning.mistakes_at), len(self.data)
        for done, (_, move) in enumerate(self.data.rows()):
            if done % 64 == 0:
                budget.activity = f"{'━' * (30 * done // size):·<30} {done:,} of {size:,} rows, pass {number}"
            budget.check()
            learning.show(move)
        return len(learning.mistakes_at) - before

    def _with_figures(
        self, result: Result, learning: Learning, each_pass: list[int], notes: list[str]
    ) -> Result:
        figures = {
            "data": self.data.summary(),
            "rounds": learning.rounds,
            "false_positives": learning.counts[FALSE_POSITIVE],
            "false_negatives": learning.counts[FALSE_NEGATIVE],
            "queries": learning.counts[QUERY],
            "passes": each_pass,
            "consistent": each_pass[-1:] == [0],
            "mistakes_at": learning.mistakes_at,
            "hypothesis": hypothesis_lines(learning.game.learner, learning.state),
        }
        scope = replace(result.scope, rows=len(self.data), repeat=self.passes > 1)
        return replace(
            result,
            lower=learning.total,
            reason="replay",
            scope=scope,
            notes=notes + result.notes,
            statistics=figures,
        )
