"""What `print` and a notebook show of a record: the terminal's report, as text or as HTML."""

import io
from collections.abc import Iterator
from itertools import chain
from typing import TypeAlias

from rich.console import Console, RenderableType

from adversary.reports.sweeps import Sweep, sweep_table
from adversary.reports.terminal.results import diff_report, obligations_report, search_report
from adversary.reports.terminal.theorems import theorems_report
from adversary.reports.terminal.traces import MOST_ROUNDS, trace_report
from adversary.reports.terminal.widgets import console
from adversary.results.comparisons import Comparison
from adversary.results.records import Result, Trace
from adversary.results.theorems import Theorems

Record: TypeAlias = Result | Trace | Comparison | Sweep | Theorems
_WIDTH = 100
_HTML = '<pre style="line-height: 1.3; overflow-x: auto">{code}</pre>'


def _report(record: Record) -> Iterator[RenderableType]:
    match record:
        case Result():
            return chain(search_report(record), obligations_report(record))
        case Theorems():
            return theorems_report(record)
        case Trace():
            return trace_report(record, MOST_ROUNDS)
        case Comparison():
            return diff_report(record)
    return sweep_table(record.summaries, record.axes, record.title)


def _printed(record: Record) -> Console:
    screen = console(io.StringIO(), record=True, width=_WIDTH, force_jupyter=False)
    for part in _report(record):
        screen.print(part, crop=False)
    return screen


def as_text(record: Record) -> str:
    return "\n".join(line.rstrip() for line in _printed(record).export_text().splitlines())


def as_html(record: Record) -> str:
    return _printed(record).export_html(inline_styles=True, code_format=_HTML)
