"""A trace in the terminal: a row a round, one whole state, or two learners side by side."""

from collections.abc import Iterator
from itertools import chain, islice, zip_longest

from rich.console import RenderableType
from rich.text import Text

from adversary.reports import wording
from adversary.reports.terminal.long_table import Cell, cell, long_table
from adversary.reports.terminal.widgets import facts, paragraphs, plain
from adversary.reports.trace_rows import Row, rows_of
from adversary.results.records import Trace
from adversary.results.state_text import set_text, state_lines, value_text
from learners.errors import InvalidInput, excerpt
from learners.games.rounds import CORRECT, FALSE_LABEL, QUERY

_KIND_STYLES = {CORRECT: "dim", FALSE_LABEL: "magenta", QUERY: "cyan"}
_MOST_NAMES, _MOST_CHANGES = 6, 6
_HEAD, _TAIL = 10, 8
MOST_ROUNDS = 40  # a report cuts a longer run, unless it is asked for the whole


def _example(row: Row) -> Cell:
    return [*(cell(f"⇒ {excerpt(row.shift, 80)}", "bold blue") if row.shift else ()), *cell(row.example)]


def _changes(row: Row) -> Cell:
    return [(excerpt(line, 400), "") for line in row.changes]


def _cells(row: Row, trace: Trace) -> list[Cell]:
    over = trace.limit is not None and row.total > trace.limit
    count = f"{row.total}" if trace.limit is None else f"{row.total}/{excerpt(trace.limit, 12)}"
    return [
        cell(row.marked_number, "bold red" if row.broken else ""),
        _example(row),
        cell(row.label),
        cell(row.prediction),
        cell(row.kind, _KIND_STYLES.get(row.kind, "red")),
        cell(count * row.counted, "bold red" * over),
        *[cell(row.potential)] * bool(trace.potential_of),
        _changes(row),
    ]


def trace_report(trace: Trace, most_rounds: int | None = None) -> Iterator[RenderableType]:
    """A run of more than `most_rounds` is shown by its first and last rounds, which must be fewer than that."""
    known = wording.known(
        ("target", trace.target),
        ("start", excerpt(value_text(trace.start), 300)),
        ("count", trace.limit_of and f"so far / the most that the claim “{trace.limit_of}” allows"),
        (
            "Φ",
            trace.potential_of
            and f"the potential of {trace.potential_of}, {trace.start_potential} at the start",
        ),
    )
    yield facts(known)
    length = len(trace.steps)

    def rows(first: int, last: int) -> Iterator[list[Cell]]:
        return (
            _cells(row, trace) for row in rows_of(trace, _MOST_NAMES, _MOST_CHANGES, range(first, last + 1))
        )

    is_cut = most_rounds is not None and length > most_rounds
    gap = [cell("…"), cell(f"{length - _HEAD - _TAIL:,} more", "dim")]
    yield from long_table(
        ["#", "example", "label", "pred", "kind", "count", *["Φ"] * bool(trace.potential_of), "change"],
        chain(rows(1, _HEAD), [gap], rows(length - _TAIL + 1, length)) if is_cut else rows(1, length),
        right=("#", "count", "Φ"),
        wrapped=("example", "change"),
        last=rows(length - _TAIL, length),
    )
    if is_cut:
        yield plain(
            f"To see all {length:,} rounds, add --out run.json, then run: adversary show run.json", "dim"
        )
    yield from _marks(trace)


def _marks(trace: Trace) -> Iterator[Text]:
    yield from paragraphs(wording.legend(trace), "dim")
    if trace.loop is not None:
        yield plain(f"↻ {wording.cycle_line(trace)}")
    if broken := trace.violation:
        when = f"✗ Round {broken.round}" if broken.round else "The start"
        yield plain(f"{when} breaks “{broken.invariant}”{':' if broken.witness else '.'}", "red")
        if broken.witness:
            yield plain(f"  {broken.witness}", "red")
    else:
        numbered = reversed(list(enumerate(trace.steps, 1)))
        first = {
            name: number for number, step in numbered for name, holds in step.invariants.items() if not holds
        }
        yield from (plain(f"✗ Round {number} breaks “{name}”.", "red") for name, number in first.items())


def step_report(trace: Trace, number: int) -> Iterator[RenderableType]:
    """The whole state after a round. Round 0 is the start."""
    length = len(trace.steps)
    if not 0 <= number <= length:
        raise InvalidInput(f"this trace has {length} rounds. Give --step from 0 (the start) to {length}.")
    yield plain(f"After round {number} of {length}" if number else "At the start", "bold")
    step, shifts = (
        trace.steps_from_start()[number],
        [step.shift for step in trace.steps[:number] if step.shift],
    )
    rows = [("target", f"{shifts[-1]}, after a shift" if shifts else trace.target)]
    for row in rows_of(trace, 1, 1, [number]):  # the start has none
        rows += [
            ("example", set_text(step.example)),
            ("round", f"label {row.label}, prediction {row.prediction}: {row.kind}"),
            ("compared", wording.compared_line(step.compared) if step.compared else None),
            ("so far", wording.amount(row.total, trace.scope.count)),
        ]
    checks = (("holds" if holds else "BROKEN", name) for name, holds in step.invariants.items())
    yield facts(wording.known(*rows, ("Φ", step.potential), *checks))
    yield ""
    yield facts(state_lines(next(islice(trace.states(), number, None))))


def side_by_side(saved: Trace, other: Trace) -> Iterator[RenderableType]:
    """From the first example on which the two learners differ. Each asks its own queries, so those are left out."""
    pairs = _paired(saved, other)
    first = next((i for i, (a, b) in enumerate(pairs) if not (a and b) or a.prediction != b.prediction), None)
    yield facts(
        (mark, f"{wording.learner_line(trace.scope)}: {wording.amount(trace.total, trace.scope.count)}")
        for mark, trace in (("A", saved), ("B", other))
    )
    if first is None:
        yield plain(
            f"They predict alike on {'this example' if len(pairs) == 1 else f'these {len(pairs):,} examples'}. `adversary diff` compares them on every sequence."
        )
        return
    yield plain(f"They first differ on example {first + 1}.")
    yield from rounds_side_by_side(saved, other, first)


def _paired(one: Trace, other: Trace) -> list[tuple[Row, ...]]:
    sides = [[row for row in rows_of(trace, _MOST_NAMES, 3) if row.kind != QUERY] for trace in (one, other)]
    return list(zip_longest(*sides))


def rounds_side_by_side(one: Trace, other: Trace, first: int = 0) -> Iterator[RenderableType]:
    rows = []
    for number, pair in enumerate(_paired(one, other)[first:], first + 1):
        shown = pair[0] or pair[1]
        cells = [cell(number), _example(shown), cell(shown.label)]
        for row in pair:
            if row is None:
                cells += [cell(""), []]
            else:
                outcome = (
                    cell(f"{row.prediction} ✗{row.total}", "red") if row.counted else cell(row.prediction)
                )
                cells += [outcome, _changes(row)]
        rows.append(cells)
    yield from long_table(
        ["#", "example", "label", "A", "A's change", "B", "B's change"],
        rows,
        right=("#",),
        wrapped=("example", "A's change", "B's change"),
        last=rows[-_TAIL:],
    )
    yield plain("A and B show each prediction, and ✗ with the count so far where it is counted.", "dim")
