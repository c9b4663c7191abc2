"""A trace as rows of text, for every format that prints a table of rounds."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from adversary.results.records import Trace
from adversary.results.state_text import change_lines, set_text


class Row(NamedTuple):
    number: int
    example: str
    label: str
    prediction: str
    kind: str
    total: int
    counted: bool
    potential: str
    changes: list[str]
    in_cycle: bool
    broken: bool  # whether an invariant fails in this round
    shift: str | None  # the target from this round on, if it was replaced

    @property
    def marked_number(self) -> str:
        """The round's number, after the marks for a broken invariant and for a cycle."""
        return f"{'✗' if self.broken else ''}{'↻' if self.in_cycle else ''}{self.number}"


def rows_of(
    trace: Trace,
    most_names: int,
    most_changes: int,
    numbers: Container[int] | None = None,
) -> Iterator[Row]:
    """Of the rounds with these numbers, or of all. Long lists of names and of changes are cut to the sizes given."""
    total, idle = 0, [[name] for name in trace.idle]
    for number, step in enumerate(trace.steps, 1):
        total += step.counted
        if numbers is not None and number not in numbers:
            continue
        changes = change_lines([each for each in step.changes if each["path"][:1] not in idle], most_names)
        if len(changes) > most_changes:
            changes[most_changes - 1 :] = [f"and {len(changes) - most_changes + 1} more changes"]
        yield Row(
            number,
            set_text(step.example, most_names),
            ("+" if step.label else "−") + ("!" if step.label != step.truth else ""),
            "?" if step.prediction is None else "+" if step.prediction else "−",
            step.kind,
            total,
            step.counted,
            step.potential or "",
            changes,
            trace.loop is not None and number > trace.loop,
            not all(step.invariants.values())
            or (trace.violation is not None and trace.violation.round == number),
            step.shift,
        )
