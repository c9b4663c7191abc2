"""A grid of cells as labelled examples: which column is the label, and which others give attributes."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from adversary.data.columns import BATCH, BadCell, Column
from adversary.data.reader import ABSENT, LABEL_NAMES, RawRow, Reader, Record, plain_label, words_of
from learners.errors import unknown

_MOST_VALUES = 1000


def is_column_number(reference: str) -> bool:
    return reference.isdecimal() and len(reference) < 9


class Table(Reader):
    """A Table reads a format that has columns. A subclass finds the cells, and this class gives them their meaning."""

    width: int
    top_line: int
    header: list[str]  # empty if there is none
    has_decimal_commas = False  # whether it is the format's custom to write 0,5 for a half
    ends_in_label = False  # whether it is the format's custom to put the label last

    @abstractmethod
    def _read_head(self) -> None:
        """Read the top of the file, and set `width`, `top_line`, `header` and `description`."""

    @abstractmethod
    def _body(self) -> Iterator[Record]:
        """Yield the line number and the cells of each row below the header."""

    def _prepare(self) -> None:
        self._read_head()
        self._columns, rows = self._surveyed()
        options = self.options
        ignored, worded = (set(map(self._column, names or ())) for names in (options.ignore, options.words))
        kept = [column for column in self._columns if column not in ignored and column not in worded]
        label = self._label = (
            self._guessed_label(kept) if options.label is None else self._column(options.label)
        )
        self.label_column = f"{label.place + 1} ({label.name})" if self.header else f"{label.place + 1}"
        if label.cells and not label.present:
            cause = f"the label column, {self.label_column}, is empty"
            raise self.file.error(self.top_line, cause, "Fill it in, or choose another with --label")
        used = self._used = [column for column in kept if column is not label]
        self._worded = worded - ignored - {label}
        self.declared = frozenset(column.name for column in used if column.holds_flags and column.present)
        self.remarks += filter(None, (column.remark(rows) for column in used if not column.holds_flags))

    def _surveyed(self) -> tuple[list[Column], int]:
        """Read the whole file, and return its columns and its number of rows."""
        values: list[set[str]] = [set() for _ in range(self.width)]
        body, rows = self._body(), 0
        while batch := [cells for _, cells in islice(body, BATCH)]:
            rows += len(batch)
            for seen, cells in zip(values, zip(*batch, strict=False), strict=False):
                if len(seen) < _MOST_VALUES:
                    seen.update(cells)
        given = [" ".join(cell.split()) for cell in self.header] + [""] * self.width
        columns, uses = [], Counter(given)
        for place, (name, seen) in enumerate(zip(given, values, strict=False)):
            unique = f"c{place + 1}" if not name else name if uses[name] == 1 else f"{name}#{place + 1}"
            columns.append(Column(self, place, unique, seen, self.has_decimal_commas))
        return columns, rows

    def _column(self, reference: str) -> Column:
        """Return the column that has this number or name, or failing that this name in another case."""
        if is_column_number(reference) and 1 <= int(reference) <= self.width:
            return self._columns[int(reference) - 1]
        alike = [column for column in self._columns if column.name.casefold() == reference.strip().casefold()]
        if not alike:
            names = (column.name for column in self._columns[:40])
            raise unknown("column", reference, [*names, f"a number from 1 to {self.width}"])
        return min(alike, key=lambda column: column.name != reference)

    def _guessed_label(self, kept: list[Column]) -> Column:
        """Return the column that holds the labels, by its name or its values. Refuse the table if that is not clear."""
        filled = [column for column in kept if any(column.cells)]
        named = [column for column in kept if column.name.casefold() in LABEL_NAMES]
        candidates = [column for column in named if column in filled] or named
        if len(candidates) != 1 and self.ends_in_label and self._columns[-1] in kept:
            return kept[-1]
        if len(candidates) != 1 and filled:
            wanted = self.options.positive
            possible = [
                column
                for column in {filled[0], filled[-1]}
                if column.labels.isdisjoint(ABSENT) and (not wanted or plain_label(wanted) in column.labels)
            ]
            candidates = [column for column in possible if len(column.labels) == 2] or (
                possible if wanted else []
            )
        if len(candidates) != 1:
            fix = "Name or number it with --label (columns count from 1)"
            raise self.file.error(self.top_line, "it is not clear which column is the label", fix)
        return candidates[0]

    def rows(self) -> Iterator[RawRow]:
        attribute = lru_cache(100_000)(Column.attribute)
        for line, cells in self._body():
            try:
                names = [attribute(column, cells[column.place]) for column in self._used]
            except BadCell as fault:
                raise self.file.error(line, *fault.args) from None
            names += [
                f"{column.name}:{word}" for column in self._worded for word in words_of(cells[column.place])
            ]
            yield line, frozenset(filter(None, names)), cells[self._label.place]
