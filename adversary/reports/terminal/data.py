"""How a data file was read, how a learner did on it, and how its orders compare."""

from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any

from rich.console import RenderableType

from adversary.data.datasets import MOST_COUNTED
from adversary.reports import plots, wording
from adversary.reports.terminal.results import claims_report, refutations, result_report
from adversary.reports.terminal.widgets import facts, paragraphs, plain, table
from adversary.results.records import Result
from learners.errors import excerpt

_MOST_LINES = 30


def file_facts(data: dict[str, Any]) -> RenderableType:
    """Return a table that says how a data file was read, from the summary of it in a result's statistics."""
    classes = ", ".join(
        f"{times:,} × “{label}”{' (positive)' if label in data['positive'] else ''}"
        for label, times in data["classes"].items()
    )
    attributes = f"over {MOST_COUNTED:,}" if data["attributes"] is None else f"{data['attributes']:,}"
    return facts(
        ("file", f"{data['file']}: {data['read_as']}"),
        ("rows", f"{data['rows']:,}"),
        ("label", data["label_column"] and f"column {data['label_column']}"),
        ("classes", excerpt(classes, 400)),
        ("attributes", f"{attributes}, at most {data['largest_example']:,} in a row"),
        ("remarks", excerpt("; ".join(data["remarks"]), 600)),
    )


def run_report(result: Result) -> Iterator[RenderableType]:
    """Yield the report of `run`: the file, the mistakes, the final hypothesis and any claims."""
    figures = result.statistics
    kinds = [
        wording.amount(figures["false_positives"], "false-positives"),
        wording.amount(figures["false_negatives"], "false-negatives"),
    ]
    if figures["queries"]:
        kinds.append("1 query" if figures["queries"] == 1 else f"{figures['queries']:,} queries")
    mistakes = wording.amount(result.lower, "mistakes", result.scope.randomised) + wording.proviso(
        result.scope
    )
    yield from (file_facts(figures["data"]), "")
    yield plain(f"{wording.learner_line(result.scope)}: {mistakes} ({', '.join(kinds)}).", "bold")
    yield from (facts(line) for line in wording.scope_lines(result.scope) if line[0] in ("driven", "chance"))
    if passes := figures["passes"] if result.scope.repeat or figures["consistent"] else []:
        outcome = {True: "Consistent with every row", False: "Not consistent", None: "Stopped"}
        counts = excerpt(", ".join(map(wording.brief, passes)))
        yield f"{outcome[figures['consistent']]} after pass {len(passes)}. Mistakes in each pass: {counts}."
    yield from paragraphs(result.notes, "yellow")
    lines = figures["hypothesis"]
    yield from ("", plain("Final hypothesis", "bold"))
    yield from (f"  {excerpt(line, 600)}" for line in lines[:_MOST_LINES])
    if len(lines) > _MOST_LINES:
        yield plain(f"  and {len(lines) - _MOST_LINES:,} more lines, which --json prints", "dim")
    yield from claims_report(result.claims)
    if any(claim.trace for claim in result.claims):
        yield plain("A counterexample keeps only the rows that it needs, and numbers them from 1.", "dim")
    yield from refutations(result)


def orders_report(result: Result) -> Iterator[RenderableType]:
    """Yield the report of `search --data`, which compares the file's order with random ones and the worst that was
    found.
    """
    orders, ratio = result.statistics.get("orders", {}), ""
    rows: list[tuple[str, RenderableType]] = (
        [("the file's", wording.brief(orders["file"]))] if "file" in orders else []
    )
    if random := orders.get("random"):
        mean = random["mean"]
        rows.append(
            (
                f"{random['orders']} random",
                f"{mean:.1f} on average, from {wording.brief(random['least'])} to {wording.brief(random['most'])}",
            )
        )
        ratio = f" ({result.lower / mean:.2f}× that average)" if mean else ""
    worst = "unbounded" if result.status == "unbounded" else f"{wording.brief(result.lower)}{ratio}"
    rows.append(("the worst found", plain(worst, "bold")))
    yield from (file_facts(result.statistics["data"]), "", table(["order", result.scope.count], rows), "")
    yield from result_report(result, 20)


def mistake_curve(result: Result, path: Path) -> None:
    """Save a chart of a run's mistakes against the rows that it had seen."""
    data, at, rounds = itemgetter("data", "mistakes_at", "rounds")(result.statistics)
    size = data["rows"]
    with plots.figure(
        path, f"{result.scope.learner} on {Path(data['file']).name}", "rows seen", "mistakes"
    ) as chart:
        totals = [0, *result.statistics.get("expected_by_then", range(1, len(at) + 1))]
        chart.step([0, *at, rounds], [*totals, totals[-1]], where="post", label="mistakes so far")
        for index, end in enumerate(range(size, rounds, size)[:100]):
            chart.axvline(
                end, color="grey", linestyle=":", linewidth=1, label=None if index else "end of a pass"
            )
