"""A table of any length, printed as its rows are made. Unlike rich's own, it never breaks a line inside a number."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import TypeAlias

from rich.cells import cell_len, chop_cells
from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment

from adversary.reports.terminal.widgets import spelled

Cell: TypeAlias = Sequence[tuple[str, str]]  # paragraphs, each with its style
_ROWS_AT_ONCE, _NARROWEST = 200, 12
_WORD = re.compile(r"[^ →]*[ →] *|[^ →]+")
_NUMBER = re.compile(r"[-+\d./e]+(→|->|,)?")


def cell(text: object, style: str = "") -> Cell:
    return [(str(text), style)]


@dataclass
class _Rows:
    names: Sequence[str]
    right: Collection[str]
    wrapped: Collection[str]
    natural_widths: list[int]
    rows: list[Sequence[Cell]]
    is_first: bool

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        gaps = 2 * (len(self.names) - 1)
        widths = self._widths(options.max_width, gaps)
        if self.is_first:
            yield from self._lines([cell(name, "bold") for name in self.names], widths, console)
            used = sum(map(min, widths, self.natural_widths)) + gaps
            yield Segment(spelled("─") * used + "\n")
        for row in self.rows:
            yield from self._lines(row, widths, console)

    def _widths(self, room: int, gaps: int) -> list[int]:
        """The widest of the columns that may wrap gives way first."""
        yielding = [index for index, name in enumerate(self.names) if name in self.wrapped]
        widths = [
            min(width, room) if index in yielding else width
            for index, width in enumerate(self.natural_widths)
        ]
        while (spare := room - gaps - sum(widths)) < 0:
            widest = max(yielding, key=widths.__getitem__)
            if widths[widest] <= _NARROWEST:
                break
            widths[widest] -= 1
        widths[-1] += max(spare, 0)  # later rows may need what the sample leaves unused
        return widths

    def _lines(self, row: Sequence[Cell], widths: list[int], console: Console) -> Iterator[Segment]:
        cells = [
            [
                (line, style)
                for text, style in each
                for line in (_wrapped(spelled(text), width) if name in self.wrapped else [spelled(text)])
            ]
            for each, name, width in zip(row, self.names, widths, strict=False)
        ]
        for line in zip_longest(*cells, fillvalue=("", "")):
            gap = 0
            for (text, style), name, width in zip(line, self.names, widths, strict=False):
                spare = max(width - cell_len(text), 0)
                before = spare if name in self.right else 0
                gap += before
                if text:
                    yield Segment(" " * gap + text, console.get_style(style) if style else None)
                    gap = 0
                gap += spare - before + 2
            yield Segment.line()


def _wrapped(text: str, width: int) -> list[str]:
    if cell_len(text) <= width:
        return [text]
    lines = [""]
    for word in _WORD.findall(text):
        if cell_len(lines[-1] + word.rstrip()) <= width:
            lines[-1] += word
        else:
            lines += [word] if _NUMBER.fullmatch(word.rstrip()) else chop_cells(word, width)
    return [line.rstrip() for line in lines if line.strip()]


def long_table(
    names: Sequence[str],
    rows: Iterable[Sequence[Cell]],
    right: Collection[str],
    wrapped: Collection[str],
    last: Iterable[Sequence[Cell]],
) -> Iterator[RenderableType]:
    """The first rows decide the widths, together with the `last`, whose numbers are the longest.

    The last column is one of the `wrapped`, and gets any room that is left.
    """
    remaining = iter(rows)
    batch, is_first = list(islice(remaining, _ROWS_AT_ONCE)), True
    natural_widths = [
        max(cell_len(spelled(text)) for each in column for text, _ in each)
        for column in zip_longest(map(cell, names), *batch, *last, fillvalue=())
    ]
    while batch:
        yield _Rows(names, right, wrapped, natural_widths, batch, is_first)
        batch, is_first = list(islice(remaining, _ROWS_AT_ONCE)), False
