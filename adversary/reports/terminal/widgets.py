"""Tables for a terminal. All text goes through `plain`, so none of it is read as markup."""

import sys
from collections.abc import Iterable, Sequence
from typing import IO, Any

from rich import box
from rich.console import Console, RenderableType
from rich.table import Column, Table
from rich.text import Text

from adversary.results.state_text import printable

VERDICT_STYLES = {"proved": "green", "refuted": "bold red", "open": "yellow"}
_SPELLINGS = """
≤ <=  ≥ >=  ≠ !=  ≈ ~  − -  – -  ± +-  × x  · *  ∞ inf  √ sqrt  ² ^2  ³ ^3  ₀ 0  ‖ ||  ⌊ floor(  ⌋ )  ⌈ ceil(  ⌉ )
∨ |  ∧ &  ¬ ~  ⊕ xor  ∈ in  → ->  ⇒ =>  ↻ @  ✗ X  … ...  ─ -  “ "  ” "  ’ '  § sec.
Φ Phi  Σ sum  α alpha  β beta  γ gamma  η eta  θ theta  ν nu  π pi  ρ rho  φ phi
""".split()  # noqa: SIM905
_ASCII_TABLE = str.maketrans(dict(zip(_SPELLINGS[::2], _SPELLINGS[1::2], strict=True)))


def console(file: IO[str] | None = None, **options: Any) -> Console:
    return Console(file=file or sys.stdout, highlight=False, markup=False, emoji=False, **options)


def spelled(text: str) -> str:
    """As it will be printed, so that columns still line up in a locale that lacks our symbols."""
    in_unicode = (getattr(sys.stdout, "encoding", None) or "utf").lower().startswith("utf")
    return printable(text if in_unicode else text.translate(_ASCII_TABLE))


def plain(text: object, style: str = "") -> Text:
    return Text(spelled(str(text)), style=style)


def paragraphs(texts: Iterable[str], style: str) -> list[Text]:
    """A paragraph for each text, all in one style."""
    return [plain(text, style) for text in texts]


def _with_rows(grid: Table, rows: Iterable[Iterable[object]]) -> Table:
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    return grid


def table(
    columns: Sequence[str],
    rows: Iterable[Iterable[object]],
    right: Sequence[str] = (),
    unbroken: Sequence[str] = (),
) -> Table:
    """The columns named in `right` are aligned right, and those in `unbroken` never wrap."""
    grid = Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, padding=(0, 1, 0, 0)
    )
    for column in columns:
        grid.add_column(
            plain(column),
            justify="right" if column in right else "left",
            overflow="fold",
            no_wrap=column in unbroken,
        )
    return _with_rows(grid, rows)


def facts(rows: Iterable[tuple[str, object]]) -> Table:
    return _with_rows(Table.grid(Column(style="dim"), Column(overflow="fold"), padding=(0, 2)), rows)


def opening(
    heading: str,
    rows: Iterable[tuple[str, str]],
    notes: Iterable[str],
    style: str = "bold",
    aside: str | None = None,
) -> list[RenderableType]:
    """A report begins with its answer, any aside to that, the facts about its game, and the notes."""
    return [
        plain(heading, style),
        *([plain(aside)] if aside else []),
        facts(rows),
        *paragraphs(notes, "yellow"),
    ]


def emit(parts: Iterable[RenderableType], file: IO[str] | None = None) -> None:
    """Print each part as it comes, without the padding that rich leaves at the ends of lines."""
    screen = console(file)
    for part in parts:
        with screen.capture() as capture:
            screen.print(part, crop=False)
        screen.file.write("".join(f"{line.rstrip()}\n" for line in capture.get().splitlines()))
        screen.file.flush()
