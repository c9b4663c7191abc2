"""Games on labelled data, where the adversary chooses only the order."""

from collections.abc import Iterator
from typing import NamedTuple

from learners.errors import InvalidInput, excerpt
from learners.formulas.syntax import Formula, example_text
from learners.games.rounds import Move
from learners.games.rules import Board, Groups, Rules, Targeted
from learners.protocol import Example


class Shown(NamedTuple):
    target: Formula | None
    rows_shown: int = 0  # one bit for each row


class Rows(Rules[Shown]):
    """Each row is shown at most once, unless they may `repeat`."""

    true_labels = True

    def __init__(self, board: Board, rows: tuple[Move, ...], repeat: bool) -> None:
        super().__init__(board)
        self.data, self.longest_run = rows, None if repeat else len(rows)
        self._bits: dict[Move, int] = {}
        for index, row in enumerate(rows):
            if board.target is not None and board.target(row.example) != row.label:
                raise InvalidInput(
                    f"the target disagrees with the label of row {index + 1}. Mend it or drop it."
                )
            self._bits[row] = self._bits.get(row, 0) | 1 << index

    def start(self, target: Formula | None) -> Shown:
        return Shown(target)

    def legal(self, env: Shown, move: Move, truth: bool) -> bool:
        return bool(self._bits.get(move, 0) & ~env.rows_shown)

    def advance(self, env: Shown, move: Move, truth: bool) -> Shown:
        unshown = self._bits[move] & ~env.rows_shown
        return env if self.longest_run is None else Shown(env.target, env.rows_shown | unshown & -unshown)

    def why_illegal(self, env: Shown, move: Move) -> str:
        return f"no row {excerpt(example_text(move.example))} with the label {move.label} is left."

    def targets(self, symmetric: bool) -> Iterator[Formula | None]:
        return iter([self.board.target])

    def admits(self, target: Formula | None) -> bool:
        return target == self.board.target

    def moves(self, env: Shown, groups: Groups | None) -> Iterator[Move]:
        return (row for row, bits in self._bits.items() if bits & ~env.rows_shown)


class Stream(Rules[Targeted]):
    """Whatever rows come, as when a file is read from its beginning to its end."""

    def start(self, target: Formula | None) -> Targeted:
        return Targeted(target)

    def has_example(self, x: Example) -> bool:
        return True

    def legal(self, env: Targeted, move: Move, truth: bool) -> bool:
        return move.label == truth

    def advance(self, env: Targeted, move: Move, truth: bool) -> Targeted:
        return env
