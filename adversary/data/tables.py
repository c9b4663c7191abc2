"""A grid of cells as labelled examples: which column is the label, and what each other column means."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import chain, islice

from adversary.data.commas import Notation
from adversary.data.reader import (
    ABSENT,
    FLAGS,
    LABEL_NAMES,
    REAL_FIX,
    RawRow,
    Reader,
    ReadOptions,
    Record,
    number,
    plain_label,
    plain_number,
    words_of,
)
from adversary.data.text import TextFile
from learners.errors import excerpt, unknown

_BATCH, _MOST_VALUES = 2000, 1000


def _is_marred(values: set[str]) -> bool:
    """A column of 0 and 1 with a stray word in it, such as n/a."""
    others = set(map(plain_label, values))
    return (
        {"0", "1"} <= others
        and len(others) <= 4
        and all(number(value) is None for value in others - {"0", "1"})
    )


class Table(Reader):
    """A format with columns. A subclass finds the cells, and this class gives them their meaning."""

    width: int
    top_line: int
    header: list[str] | None
    has_decimal_commas = False  # by the format's custom
    usual_label: int | None = None  # the column that is the label by the format's custom

    def __init__(self, file: TextFile, options: ReadOptions) -> None:
        super().__init__(file, options)
        self._read_head()
        self._names = self._column_names()
        self._values, rows = self._values_of_columns()
        ignored = set(map(self._column, options.ignore))
        worded = set(map(self._column, options.words))
        kept = set(range(self.width)) - ignored - worded
        label = self._label = (
            self._guessed_label(kept) if options.label is None else self._column(options.label)
        )
        self.label_column = f"{label + 1} ({self._names[label]})" if self.header else str(label + 1)
        if self._values[label] and not self._present(label):
            cause = f"the label column, {self.label_column}, is empty"
            raise file.error(self.top_line, cause, "Fill it in, or choose another with --label")
        used, self._worded = kept - {label}, worded - ignored - {label}
        self._notations = {i: Notation(self._values[i], options.comma, self.has_decimal_commas) for i in used}
        self._flag_columns = set(filter(self._holds_flags, used))
        self._marred_flags = {i for i in used if _is_marred(self._present(i))}
        self.declared = frozenset(self._names[i] for i in self._flag_columns if self._present(i))
        self.remarks += filter(None, (self._remark_on(i, rows) for i in sorted(used - self._flag_columns)))

    @abstractmethod
    def _read_head(self) -> None:
        """Set `width`, `top_line`, `header` and `description`."""

    @abstractmethod
    def _body(self) -> Iterator[Record]:
        """The rows below the header."""

    def _present(self, column: int) -> set[str]:
        """The column's values, without those that stand for a missing one."""
        return self._values[column].difference(ABSENT)

    def _holds_flags(self, column: int) -> bool:
        notation = self._notations[column]
        return all(
            plain_label(notation.plain(cell)) in FLAGS and not notation.doubt(cell)
            for cell in self._present(column)
        )

    def _column_names(self) -> list[str]:
        given = [" ".join(cell.split()) for cell in self.header or ()] + [""] * self.width
        return [
            name if name and given.count(name) == 1 else f"{name}#{i}" if name else f"c{i}"
            for i, name in enumerate(given[: self.width], 1)
        ]

    def _values_of_columns(self) -> tuple[list[set[str]], int]:
        """With the number of rows. A column that has many values keeps only those of the first batches."""
        values: list[set[str]] = [set() for _ in range(self.width)]
        body, rows = self._body(), 0
        while batch := [cells for _, cells in islice(body, _BATCH)]:
            rows += len(batch)
            for seen, column in zip(values, zip(*batch, strict=False), strict=False):
                seen.update(column if len(seen) < _MOST_VALUES else ())
        return values, rows

    def _remark_on(self, column: int, rows: int) -> str | None:
        name, values = self._names[column], set(map(self._notations[column].plain, self._values[column]))
        if 2 * sum(value.count(" ") > 1 for value in values) > len(values) > 3:
            return f"column {name} looks like text, but each cell is one category (--words {column + 1} reads its words)"
        is_thresholded = self.options.threshold is not None
        if is_thresholded and (others := [v for v in values.difference(ABSENT) if number(v) is None]):
            if any(map(str.isdigit, "".join(values))):
                return f"column {name} has cells that are not numbers, such as {excerpt(min(others), 40)!r}, and each is one category"
            is_thresholded = False
        if len(values) == min(rows, _BATCH) > 3 and not is_thresholded:
            where = "every row" if rows <= _BATCH else f"each of the first {_BATCH:,} rows"
            return f"column {name} is different in {where}, like an identifier (--ignore {column + 1} leaves it out)"
        return None

    def _column(self, reference: str) -> int:
        if reference.isdecimal() and len(reference) < 9 and 1 <= int(reference) <= self.width:
            return int(reference) - 1
        if reference in self._names:
            return self._names.index(reference)
        for column, name in enumerate(self._names):
            if name.casefold() == reference.strip().casefold():
                return column
        raise unknown("column", reference, [*self._names[:40], f"a number from 1 to {self.width}"])

    def _guessed_label(self, kept: set[int]) -> int:
        used = [i for i in kept if self._values[i] - {""}]
        named = [i for i in kept if self._names[i].casefold() in LABEL_NAMES[:3]]
        candidates = [i for i in named if i in used] or named
        if len(candidates) != 1 and self.usual_label in kept:
            return self.usual_label
        if len(candidates) != 1 and used:
            ends = {min(used), max(used)}
            labels = {i: set(map(plain_label, self._values[i])) for i in ends}
            wanted = self.options.positive and plain_label(self.options.positive)
            possible = [
                i for i in ends if (not wanted or wanted in labels[i]) and labels[i].isdisjoint(ABSENT)
            ]
            candidates = [i for i in possible if len(labels[i]) == 2] or (possible if wanted else [])
        if len(candidates) != 1:
            raise self.file.error(
                self.top_line,
                "it is not clear which column is the label",
                "Name or number it with --label (columns count from 1)",
            )
        return candidates[0]

    def _attribute(self, line: int, column: int, cell: str) -> str | None:
        if cell in ABSENT or (notation := self._notations.get(column)) is None:
            return None
        doubt, cell = notation.doubt(cell), notation.plain(cell)
        name, value, threshold = self._names[column], number(cell), self.options.threshold
        if column in self._flag_columns:
            return name if FLAGS[plain_label(cell)] else None
        subject = f"column {excerpt(name, 40)}"
        if (
            value is None
            and column in self._marred_flags
            and plain_label(cell) not in FLAGS
            and self.options.numbers != "categories"
        ):
            cause = f"{subject} holds 0 and 1, and here {excerpt(cell, 40)!r}"
            raise self.file.error(line, cause, "Write ? for a missing value, or add --numbers categories")
        if doubt and threshold is not None:
            why, fix = doubt
            raise self.file.error(line, f"{subject} has {excerpt(cell, 40)}, {why}", fix)
        if value is not None and threshold is not None:
            return name if value > threshold else None
        if value is not None and not value.is_integer() and self.options.numbers is None:
            raise self.file.error(
                line,
                f"{subject} has the real value {cell}",
                f"{REAL_FIX}, or --ignore {column + 1}",
            )
        return f"{name}={cell if doubt else plain_number(' '.join(cell.split()))}"

    def rows(self) -> Iterator[RawRow]:
        known: dict[tuple[int, str], str | None] = {}
        for line, cells in self._body():
            if len(known) > 100_000:
                known.clear()
            entries = list(enumerate(cells[: self.width]))
            for entry in entries:
                if entry not in known:
                    known[entry] = self._attribute(line, *entry)
            words = (f"{self._names[i]}:{word}" for i in self._worded for word in words_of(cells[i]))
            names = chain(filter(None, map(known.__getitem__, entries)), words)
            yield (line, frozenset(names), cells[self._label])
