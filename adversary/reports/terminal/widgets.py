"""Tables for a terminal. All text goes through `plain`, so none of it is read as markup."""

import sys
from collections.abc import Iterator, Sequence
from typing import IO

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from adversary.results.state_text import printable

VERDICT_STYLES = {"proved": "green", "refuted": "bold red", "open": "yellow"}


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
