"""The pieces of a game: positions, moves, rounds, and what is counted."""

from typing import Any, Final, NamedTuple

from learners.formulas.syntax import Formula
from learners.protocol import Example

CORRECT: Final = "correct"
FALSE_POSITIVE: Final = "false positive"
FALSE_NEGATIVE: Final = "false negative"
FALSE_LABEL: Final = "false label"
QUERY: Final = "query"

COUNTS: Final = {
    "mistakes": (FALSE_POSITIVE, FALSE_NEGATIVE),
    "false-positives": (FALSE_POSITIVE,),
    "false-negatives": (FALSE_NEGATIVE,),
    "cost": (FALSE_POSITIVE, FALSE_NEGATIVE, QUERY),
}


class Position(NamedTuple):
    """Everything that decides how a game can go on."""

    state: Any
    target: Formula | None
    fpl_left: int = 0
    fnl_left: int = 0
    rows_shown: int = 0  # one bit for each row of data


class Move(NamedTuple):
    """An example and the label shown with it."""

    example: Example
    label: bool


class Round(NamedTuple):
    example: Example
    truth: bool
    label: bool
    prediction: bool | None  # None for a membership query
    kind: str
    after: Position


class Tally(NamedTuple):
    """The counted events of a run so far."""

    false_positives: int = 0
    false_negatives: int = 0
    queries: int = 0

    def plus(self, kind: str) -> "Tally":
        return Tally(
            self.false_positives + (kind == FALSE_POSITIVE),
            self.false_negatives + (kind == FALSE_NEGATIVE),
            self.queries + (kind == QUERY),
        )


def kind_of(truth: bool, label: bool, prediction: bool | None) -> str:
    if prediction is None:
        return QUERY
    if label != truth:
        return FALSE_LABEL
    if prediction == truth:
        return CORRECT
    return FALSE_POSITIVE if prediction else FALSE_NEGATIVE
