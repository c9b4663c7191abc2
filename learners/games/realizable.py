"""The papers' game: a target labels the examples, and a few labels may be false."""

from typing import NamedTuple

from learners.formulas.syntax import Formula, example_excerpt
from learners.games.rounds import Move
from learners.games.rules import Board, Rules


class Budgets(NamedTuple):
    target: Formula | None
    fpl_left: int
    fnl_left: int


class Realizable(Rules[Budgets]):
    def __init__(self, board: Board, fpl: int, fnl: int) -> None:
        super().__init__(board)
        self.fpl, self.fnl, self.true_labels = fpl, fnl, not (fpl or fnl)

    def start(self, target: Formula | None) -> Budgets:
        return Budgets(target, self.fpl, self.fnl)

    def legal(self, env: Budgets, move: Move, truth: bool) -> bool:
        return move.label == truth or (env.fnl_left if truth else env.fpl_left) > 0

    def advance(self, env: Budgets, move: Move, truth: bool) -> Budgets:
        if move.label == truth:
            return env
        return env._replace(fnl_left=env.fnl_left - 1) if truth else env._replace(fpl_left=env.fpl_left - 1)

    def why_illegal(self, env: Budgets, move: Move) -> str:
        return f"the label of {example_excerpt(move.example)} is false, and no false label is left."
