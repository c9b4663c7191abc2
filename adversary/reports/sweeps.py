"""A sweep as a table, CSV, JSON, LaTeX or a plot."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from itertools import compress
from math import nan
from os import PathLike
from pathlib import Path
from typing import Any

from rich.console import RenderableType

from adversary.jobs.sweep.cells import Cell
from adversary.reports import plots, wording
from adversary.reports.export import latex
from adversary.reports.terminal.widgets import paragraphs, plain, table
from adversary.results.files import as_json
from adversary.results.records import FORMAT, ClaimResult, Displayed, Result
from adversary.specs.game_spec import GameSpec
from learners.containers import distinct, grouped, without
from learners.errors import InvalidInput, unknown

_NUMERIC = ("worst", "limit", "slack")
_LATEX_HEADINGS = {"worst": "Worst case", "limit": "Bound", "slack": "Slack", "status": "Status", "": ""}


@dataclass(frozen=True)
class Summary:
    parameters: dict[str, str]
    status: str  # a result's, or "error", or "killed" for a learner that hung or ate the memory
    lower: int | None = None
    upper: int | None = None
    claim: str | None = None
    bound: float | None = None
    limit: int | None = None
    slack: int | None = None  # the limit less the worst run found
    verdict: str | None = None
    note: str = ""
    # Among the cells that play the same game: "best", or "best proved" if an open one may yet be better.
    best: str = ""

    @property
    def findings(self) -> dict[str, object]:
        """Every field but the parameters."""
        return without(asdict(self), ["parameters"])

    def place(self, axes: Sequence[str]) -> str:
        """Where the cell lies on these axes, such as `n=4 k=2`."""
        return wording.assigned({name: self.parameters[name] for name in axes})


def title_of(spec: GameSpec, axes: Sequence[str]) -> str:
    fixed = without(spec.parameters, axes)
    budgets = "".join(f" --{name} {limit}" for name, limit in spec.budgets.items() if limit)
    target = "" if spec.target is None else f" on the target {spec.target}"
    return (
        wording.worst_of(spec.count, wording.assigned(fixed, spec.learner))
        + budgets
        + target
        + wording.proviso_for(spec.convention.exact, bool(spec.key))
    )


def summaries_of(cells: Sequence[Cell], claim_id: str | None, interrupted: bool) -> list[Summary]:
    """A fault that every cell shares is the command's, and is raised."""
    results = [cell.outcome for cell in cells if isinstance(cell.outcome, Result)]
    if not results and not interrupted and len({cell.outcome for cell in cells}) == 1:
        raise InvalidInput(str(cells[0].outcome))
    ids = [claim.id for result in results for claim in result.claims]
    if results and claim_id not in (None, *ids):
        raise unknown("claim", str(claim_id), ids)
    return [replace(_summary(cell, claim_id), best=_rank(cell.outcome, results)) for cell in cells]


def _rank(result: Result | str, results: Sequence[Result]) -> str:
    """Its rivals differ from it only in the learner's own parameters."""
    if isinstance(result, str) or result.upper is None:
        return ""
    game = replace(result.scope, parameters={})
    rivals = [
        each
        for each in results
        if each is not result and each.scope.n == game.n and replace(each.scope, parameters={}) == game
    ]
    if not rivals or any(each.upper is not None and each.upper < result.upper for each in rivals):
        return ""
    return (
        "best"
        if all(each.status == "unbounded" or each.lower >= result.upper for each in rivals)
        else "best proved"
    )


def _summary(cell: Cell, claim_id: str | None) -> Summary:
    result = cell.outcome
    if isinstance(result, str):
        return Summary(cell.parameters, "error", note=" ".join(result.split()))
    claim, killed = _claim_of(result, claim_id), result.statistics.get("killed")
    head = (
        cell.parameters,
        "killed" if killed and result.status == "open" else result.status,
        result.lower,
        result.upper,
    )
    note = (
        f"the learner did not return and was killed ({killed}); a higher limit tries it again"
        if killed
        else ""
    )
    if claim is None or claim.limit is None:
        return Summary(*head, note=note)
    slack = claim.limit - claim.found if isinstance(claim.found, int) else None
    return Summary(*head, claim.id, claim.bound, claim.limit, slack, claim.verdict, note)


def _claim_of(result: Result, wanted: str | None) -> ClaimResult | None:
    """By default a --bound, or else the first theorem on the game's count."""
    if wanted is not None:
        return next((claim for claim in result.claims if claim.id == wanted), None)
    bounds = [
        claim for claim in result.claims if claim.limit is not None and claim.count == result.scope.count
    ]
    return min(bounds, key=lambda claim: (claim.source != "--bound", claim.kind != "theorem"), default=None)


def _texts(summary: Summary) -> dict[str, str]:
    interval = f"≥ {summary.lower}" if summary.upper is None else f"{summary.lower}–{summary.upper}"
    return {
        "worst": {"exact": str(summary.lower), "unbounded": "∞", "error": ""}.get(summary.status, interval),
        "limit": "" if summary.limit is None else str(summary.limit),
        "slack": "" if summary.slack is None else f"{'≤ ' * (summary.status != 'exact')}{summary.slack}",
        "status": summary.status,
        "claim": summary.verdict or "",
        "": summary.best,
    }


def _filled(summaries: Sequence[Summary], columns: Iterable[str]) -> list[str]:
    return [column for column in columns if any(_texts(summary)[column] for summary in summaries)]


def _row(summary: Summary, axes: Sequence[str], columns: Sequence[str]) -> list[str]:
    return [*(summary.parameters[name] for name in axes), *(_texts(summary)[column] for column in columns)]


def _caption(summaries: Sequence[Summary], title: str) -> str:
    claims = ", ".join(distinct(summary.claim for summary in summaries if summary.claim))
    return f"{title}, against the limit of {claims}." if claims else f"{title}."


def _style(summary: Summary) -> str:
    if summary.verdict == "refuted" or summary.note:
        return "red"
    return "bold" if summary.best else "" if summary.status == "exact" else "yellow"


def sweep_table(summaries: Sequence[Summary], axes: Sequence[str], title: str) -> Iterator[RenderableType]:
    yield plain(_caption(summaries, title), "bold")
    columns = _filled(summaries, _texts(summaries[0]))
    rows = (paragraphs(_row(summary, axes, columns), _style(summary)) for summary in summaries)
    yield table([*axes, *columns], rows, right=(*axes, *_NUMERIC))
    for summary in summaries:
        if summary.note:
            yield plain(f"{summary.place(axes)}: {summary.note}", "red")


def sweep_latex(summaries: Sequence[Summary], axes: Sequence[str], title: str) -> str:
    columns = _filled(summaries, _LATEX_HEADINGS)
    return latex.booktabs(
        "r" * len(axes) + "".join("r" if column in _NUMERIC else "l" for column in columns),
        [*axes, *(_LATEX_HEADINGS[column] for column in columns)],
        (_row(summary, axes, columns) for summary in summaries),
        _caption(summaries, title),
    )


def sweep_json(summaries: Sequence[Summary], axes: Sequence[str], title: str) -> str:
    return as_json({"format": FORMAT, "title": title, "axes": axes, "cells": summaries})


def sweep_csv(summaries: Sequence[Summary], axes: Sequence[str], title: str) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*summaries[0].parameters, *summaries[0].findings])
    for summary in summaries:
        writer.writerow(map(_inert, [*summary.parameters.values(), *summary.findings.values()]))
    return text.getvalue()


def _inert(value: object) -> object:
    """A spreadsheet would run text that begins like a formula."""
    risky = (
        isinstance(value, str)
        and value.startswith(("=", "+", "-", "@", "\t", "\r"))
        and not value[1:].isdigit()
    )
    return f"'{value}" if risky else value


def sweep_plot(summaries: Sequence[Summary], axes: Sequence[str], title: str, path: Path | None) -> Any:
    """The first parameter that varies runs along the axis, with a pair of lines for each value of the others."""
    across, *others = axes
    series = grouped((summary.place(others), summary) for summary in summaries)
    places: dict[str, float | str] = {s.parameters[across]: s.parameters[across] for s in summaries}
    with suppress(ValueError, ZeroDivisionError):  # unless all are numbers, they stay text
        places = {text: float(Fraction(text)) for text in places}
    with plots.figure(path, title, across, "count") as chart:
        for index, (name, cells) in enumerate(series.items()):
            xs, colour = [places[s.parameters[across]] for s in cells], f"C{index % 10}"
            worst = [nan if s.lower is None or s.status == "unbounded" else s.lower for s in cells]
            chart.plot(xs, worst, "-o", color=colour, markersize=4, label=f"{name} worst case".strip())
            if any(s.limit is not None for s in cells):
                limits = [nan if s.limit is None else s.limit for s in cells]
                chart.plot(xs, limits, "--", color=colour, label=f"{name} bound".strip())
            if any(unsure := [s.status in ("open", "killed") for s in cells]):
                chart.plot(
                    list(compress(xs, unsure)),
                    list(compress(worst, unsure)),
                    "^",
                    color=colour,
                    markerfacecolor="white",
                    markersize=9,
                    label=f"{name} at least".strip(),
                )
            for x in compress(xs, (s.status == "unbounded" for s in cells)):
                chart.annotate("∞", (x, 0.95), xycoords=("data", "axes fraction"), color=colour, ha="center")
    return chart.figure


@dataclass(frozen=True)
class Sweep(Displayed):
    """The searches of a grid of games."""

    title: str
    axes: Sequence[str]  # the parameters that vary
    summaries: Sequence[Summary]
    results: Sequence[Result | None]  # None for a cell that failed
    values: Sequence[Mapping[str, object]]

    def __repr__(self) -> str:
        return f"<Sweep of {len(self.results)} games over {', '.join(self.axes)}>"

    @property
    def rows(self) -> list[dict[str, object]]:
        """One for each cell, with the columns of `--format csv`. `pandas.DataFrame` takes them as they are."""
        return [
            {**values, **without(summary.findings, values)}
            for values, summary in zip(self.values, self.summaries, strict=True)
        ]

    def plot(self, path: str | PathLike[str] | None = None) -> Any:
        """A matplotlib figure, which is also saved if there is a path."""
        plots.require_plottable(file := None if path is None else Path(path))
        return sweep_plot(self.summaries, self.axes, self.title, file)
