"""Results as tables for a terminal. All text goes through `plain`, so none of it is read as markup."""

import sys
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import IO

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from adversary.reports import wording
from adversary.reports.values import change_lines, printable, set_text, value_text
from adversary.results import ClaimResult, Result, Trace
from learners.errors import excerpt
from learners.rounds import CORRECT, FALSE_LABEL, QUERY

VERDICT_STYLES = {"proved": "green", "refuted": "bold red", "open": "yellow"}
_KIND_STYLES = {CORRECT: "dim", FALSE_LABEL: "magenta", QUERY: "cyan"}
_MOST_CHANGES = 8


def console(file: IO[str] | None = None) -> Console:
    stream = file or sys.stdout
    return Console(file=stream, highlight=False, markup=False, emoji=False)


def plain(text: object, style: str = "") -> Text:
    return Text(printable(str(text)), style=style)


def table(*columns: str, right: Sequence[str] = ()) -> Table:
    grid = Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, padding=(0, 1, 0, 0)
    )
    for column in columns:
        grid.add_column(plain(column), justify="right" if column in right else "left", overflow="fold")
    return grid


def facts(*rows: tuple[str, str]) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim")
    grid.add_column(overflow="fold")
    for name, text in rows:
        grid.add_row(plain(name), plain(text))
    return grid


def emit(parts: Iterator[RenderableType] | Sequence[RenderableType], file: IO[str] | None = None) -> None:
    """Print without the padding that rich leaves at the ends of lines."""
    screen = console(file)
    with screen.capture() as capture:
        for part in parts:
            screen.print(part)
    screen.file.write("".join(f"{line.rstrip()}\n" for line in capture.get().splitlines()))
    screen.file.flush()


def result_report(result: Result, most_rounds: int | None = None) -> Iterator[RenderableType]:
    yield plain(wording.answer_line(result), "bold")
    yield facts(
        *wording.scope_lines(result.scope),
        ("reason", wording.reason_line(result)),
        *([] if result.optimal is None else [("opt(C)", wording.optimal_line(result.optimal))]),
    )
    yield from (plain(note, "yellow") for note in result.notes)
    if result.claims:
        yield from ("", claims_table(result.claims))
        yield from open_reasons(result)
    if result.trace.steps:
        yield from ("", *trace_report(result.trace, most_rounds))
    yield from refutations(result, most_rounds, shown=result.trace)


def refutations(
    result: Result, most_rounds: int | None = None, shown: Trace | None = None
) -> Iterator[RenderableType]:
    for claim in result.claims:
        if claim.trace is not None:
            yield from ("", refutation_heading(claim))
            if shown and shown.steps and claim.trace.steps == shown.steps and claim.trace.violation is None:
                yield plain("The sequence above is its counterexample.")
            else:
                yield from trace_report(claim.trace, most_rounds)


def open_reasons(result: Result) -> Iterator[Text]:
    for claim in result.claims:
        if claim.verdict == "open" and claim.reason != result.reason:
            yield plain(f"{claim.id} is open: {claim.reason}.", "yellow")


def refutation_heading(claim: ClaimResult) -> Text:
    known = ", a known erratum" if claim.kind == "erratum" else ""
    return plain(f"Refuted: {claim.id} ({claim.source}{known})", "bold red")


def verdict_text(claim: ClaimResult) -> Text:
    return plain(
        claim.verdict + ("" if claim.kind == "theorem" else f" ({claim.kind})"), VERDICT_STYLES[claim.verdict]
    )


def bound_text(claim: ClaimResult) -> str:
    if claim.limit is None:
        return ""
    exact = claim.bound is None or claim.bound == claim.limit
    return excerpt(str(claim.limit), 20) + ("" if exact else f" ({claim.bound:.2f})".replace(".00)", ")"))


def claims_table(claims: Sequence[ClaimResult]) -> Table:
    grid = table("claim", "statement", "found", "limit", "verdict", right=("found", "limit"))
    grid.columns[0].no_wrap = True
    for claim in claims:
        found = "" if claim.found is None else "∞" if claim.found == "unbounded" else claim.found
        grid.add_row(
            plain(claim.id),
            plain(claim.statement),
            plain(found),
            plain(bound_text(claim)),
            verdict_text(claim),
        )
    grid.caption, grid.caption_justify = (
        plain(f"Sources: {'; '.join(dict.fromkeys(c.source for c in claims))}", "dim"),
        "left",
    )
    return grid


def trace_report(trace: Trace, most_rounds: int | None = None) -> Iterator[RenderableType]:
    start = ("start", excerpt(value_text(trace.start), 300))
    yield facts(*([("target", trace.target)] if trace.target else []), start)
    grid = table("#", "example", "label", "pred", "kind", "count", "change", right=("#", "count"))
    grid.columns[4].no_wrap = True
    totals = accumulate(step.counted for step in trace.steps)
    hidden = range(0)
    if most_rounds is not None and len(trace.steps) > most_rounds:
        hidden = range(most_rounds - 10, len(trace.steps) - 10)
    for index, (step, total) in enumerate(zip(trace.steps, totals, strict=True)):
        if index in hidden:
            if index == hidden.start:
                grid.add_row("…", plain(f"{len(hidden):,} more rounds", "dim"))
            continue
        changes = change_lines(step.changes)
        if len(changes) > _MOST_CHANGES:
            changes[_MOST_CHANGES - 1 :] = [f"and {len(changes) - _MOST_CHANGES + 1} more"]
        grid.add_row(
            plain(("↻" if trace.loop is not None and index >= trace.loop else "") + str(index + 1)),
            plain(excerpt(set_text(step.example), 120)),
            plain(wording.label_text(step)),
            plain(wording.prediction_text(step)),
            plain(step.kind, _KIND_STYLES.get(step.kind, "red")),
            plain(int(total) if step.counted else ""),
            Text("\n").join(plain(excerpt(line)) for line in changes),
        )
    if trace.steps:
        yield grid
    if hidden:
        yield plain("Save the trace with --out, and `adversary show` prints every round.", "dim")
    if trace.loop is not None:
        yield plain(
            f"↻ The state after round {len(trace.steps)} is the one before round {trace.loop + 1}, so these rounds can repeat for ever."
        )
    if broken := trace.violation:
        when = f"Round {broken.round}" if broken.round else "The start"
        yield plain(f"{when} breaks “{broken.invariant}”{':' if broken.witness else '.'}", "red")
        if broken.witness:
            yield plain(f"  {broken.witness}", "red")
