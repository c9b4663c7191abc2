"""The reader for CSV and TSV: finding the delimiter, the header, the label and each column's kind."""

import csv
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from adversary.data.reader import (
    LABEL_NAMES,
    NEGATIVE,
    POSITIVE,
    REAL_FIX,
    RawRow,
    ReadOptions,
    number,
    plain_label,
    plain_number,
)
from adversary.data.text import MAX_LINE, TextFile
from learners.errors import InvalidInput, excerpt, unknown

_DELIMITERS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars"}
_ABSENT = ("", "?")
_FLAGS = {"0": False, "false": False, "1": True, "true": True}
_SAMPLE, _MOST_VALUES = 2000, 1000
Record = tuple[int, list[str]]


def best_delimiter(lines: list[str]) -> str:
    """The one that gives the most lines the same number of cells, and then the most cells."""

    def merit(delimiter: str) -> tuple[int, int]:
        widths = Counter(
            len(next(csv.reader([line[:100_000].strip("\n")], delimiter=delimiter), [])) for line in lines
        )
        return max(((times, width) for width, times in widths.items() if width > 1), default=(0, 0))

    return max(_DELIMITERS, key=merit)


def _is_marred(values: set[str]) -> bool:
    """A column of 0 and 1 with a stray word in it, such as n/a."""
    others = {plain_label(value) for value in values.difference(_ABSENT)}
    return (
        {"0", "1"} <= others
        and len(others) <= 4
        and all(number(value) is None for value in others - {"0", "1"})
    )


class Table:
    def __init__(self, file: TextFile, options: ReadOptions, delimiter: str) -> None:
        self._file, self._options, self._delimiter = file, options, delimiter
        self.remarks: list[str] = []
        self._width = MAX_LINE
        sample = list(islice(self._records(), _SAMPLE))
        if not sample:
            raise InvalidInput(f"{file.name} has no rows. Check the file.")
        self._width = Counter(len(cells) for _, cells in reversed(sample)).most_common(1)[0][0]
        if self._width < 2:
            raise file.error(
                sample[0][0],
                "it has one column only",
                "Name the format with --input, or the separator with --delimiter",
            )
        sample = self._without_titles(sample)
        self._header = sample[0][1] if self._has_header(sample) else None
        self._first_line = sample[0][0] + (self._header is not None)
        self._names = self._column_names()
        self._values = self._values_of_columns()
        self._ignored = {self._column(name) for name in options.ignore}
        self._label = (
            self._guessed_label(sample[0][0]) if options.label is None else self._column(options.label)
        )
        self._flag_columns = {
            i
            for i, values in enumerate(self._values)
            if all(v in _ABSENT or plain_label(v) in _FLAGS for v in values)
        }
        filled = {i for i in self._flag_columns if self._values[i].difference(_ABSENT)}
        self.declared = frozenset(self._names[i] for i in filled - self._ignored - {self._label})
        self._marred_flags = {i for i, values in enumerate(self._values) if _is_marred(values)}
        self.remarks += [
            f"column {self._names[i]} looks like text, but each cell is one category (for a bag of words, use label<TAB>text)"
            for i, values in enumerate(self._values)
            if i not in self._ignored and 2 * sum(value.count(" ") > 1 for value in values) > len(values) > 3
        ]
        self.label_column: str | None = str(self._label + 1) + (
            f" ({self._names[self._label]})" if self._header else ""
        )
        header = f"a header on line {sample[0][0]}" if self._header else "no header"
        self.description = f"a table of {self._width} columns separated by {_DELIMITERS.get(delimiter, repr(delimiter))}, with {header}"

    def _records(self) -> Iterator[Record]:
        """Each row that has something in it, with the line where it begins."""
        numbers: list[int] = []

        def lines() -> Iterator[str]:
            for line, text in self._file.lines():
                numbers.append(line)
                yield text

        csv.field_size_limit(MAX_LINE)
        try:
            for cells in csv.reader(
                lines(), delimiter=self._delimiter, skipinitialspace=self._delimiter != " "
            ):
                if (
                    len(numbers) > 1
                    and not self._options.multiline
                    and any(
                        ("\n" in cell and cell.count(self._delimiter) >= min(self._width, len(cells)) - 1 > 0)
                        or cell.endswith("\n")
                        for cell in cells
                    )
                ):
                    fix = f"Close the quote or add --skip {numbers[0]}. If the cell does span lines, add --multiline"
                    raise self._file.error(
                        numbers[0], "a quote opens here and takes in the lines after it", fix
                    )
                if any(stripped := [cell.strip() for cell in cells]):
                    yield numbers[0], stripped
                numbers.clear()
        except csv.Error as error:
            raise self._file.error(numbers[0], str(error), f"Mend it, or add --skip {numbers[0]}") from None

    def _recurs(self, cell: str, column: int, others: list[Record]) -> bool:
        return any(
            column < len(cells) and plain_label(cells[column]) == plain_label(cell) for _, cells in others
        )

    def _without_titles(self, sample: list[Record]) -> list[Record]:
        while len(sample) > 2 and len(self.remarks) < 20:
            line, cells = sample[0]
            sparse = len(cells) < self._width or (sum(map(bool, cells)) == 1 and bool(cells[0]))
            if not (sparse or cells[0].startswith("# ")) or any(
                self._recurs(cell, i, sample[1:]) for i, cell in enumerate(cells) if cell
            ):
                break
            self.remarks.append(f"line {line} is a title")
            sample = sample[1:]
        return sample

    def _has_header(self, sample: list[Record]) -> bool:
        options, (line, cells) = self._options, sample[0]
        if options.header is not None:
            return options.header
        if options.label is not None and not (options.label.isdecimal() and len(options.label) < 9):
            return True
        named = [(i, cell) for i, cell in enumerate(cells) if cell not in _ABSENT]
        others = [record for record in sample if record[1] != cells]
        seen = sum(self._recurs(cell, i, others) or plain_label(cell) in _FLAGS for i, cell in named)
        if any(cell.casefold() in LABEL_NAMES[:3] and not self._recurs(cell, i, others) for i, cell in named):
            return True
        places = {int(options.label) - 1} if options.label else {0, len(cells) - 1}
        known = {label for label in POSITIVE | NEGATIVE if len(label) > 1}
        labelled = any(
            i in places and (self._recurs(cell, i, others) or plain_label(cell) in known) for i, cell in named
        )
        if 2 * seen >= len(named) or (labelled and options.label):
            return False
        if 4 * seen < len(named) and not labelled and not all(number(cell) is not None for _, cell in named):
            return True
        raise self._file.error(line, "it could be a header or a row", "Add --header or --no-header")

    def _column_names(self) -> list[str]:
        given = [" ".join(cell.split()) for cell in self._header or ()] + [""] * self._width
        return [
            name if name and given.count(name) == 1 else f"{name or 'c'}{'#' * bool(name)}{i + 1}"
            for i, name in enumerate(given[: self._width])
        ]

    def _body(self) -> Iterator[Record]:
        for line, cells in self._records():
            if line < self._first_line:
                continue
            if cells == self._header:
                if (remark := f"line {line} repeats the header") not in self.remarks:
                    self.remarks.append(remark)
            elif len(cells) < self._width or any(cells[self._width :]):
                raise self._file.error(
                    line,
                    f"it has {len(cells)} cells, and most rows have {self._width}",
                    f"Mend it, or add --skip {line}",
                )
            else:
                yield line, cells

    def _values_of_columns(self) -> list[set[str]]:
        values: list[set[str]] = [set() for _ in range(self._width)]
        body = self._body()
        while batch := [cells for _, cells in islice(body, _SAMPLE)]:
            for seen, column in zip(values, zip(*batch, strict=False), strict=False):
                seen.update(column if len(seen) < _MOST_VALUES else ())
        return values

    def _column(self, reference: str) -> int:
        names = [name.casefold() for name in self._names]
        if reference.isdecimal() and len(reference) < 9 and 1 <= int(reference) <= self._width:
            return int(reference) - 1
        if reference.strip().casefold() in names:
            return (
                self._names.index(reference)
                if reference in self._names
                else names.index(reference.strip().casefold())
            )
        raise unknown("column", reference, [*self._names[:40], f"a number from 1 to {self._width}"])

    def _guessed_label(self, line: int) -> int:
        used = [i for i, values in enumerate(self._values) if values - {""} and i not in self._ignored]
        candidates = [i for i in used if self._names[i].casefold() in LABEL_NAMES[:3]]
        if len(candidates) != 1 and used:
            ends = {used[0], used[-1]}
            labels = {i: set(map(plain_label, self._values[i])) for i in ends}
            wanted = self._options.positive and plain_label(self._options.positive)
            possible = [
                i for i in ends if (not wanted or wanted in labels[i]) and labels[i].isdisjoint(_ABSENT)
            ]
            candidates = [i for i in possible if len(labels[i]) == 2] or (possible if wanted else [])
        if len(candidates) != 1:
            raise self._file.error(
                line,
                "it is not clear which column is the label",
                "Name or number it with --label (columns count from 1)",
            )
        return candidates[0]

    def _attribute(self, line: int, column: int, cell: str) -> str | None:
        name, value, threshold = self._names[column], number(cell), self._options.threshold
        if cell in _ABSENT or column == self._label or column in self._ignored:
            return None
        if column in self._flag_columns:
            return name if _FLAGS[plain_label(cell)] else None
        if (
            value is None
            and column in self._marred_flags
            and plain_label(cell) not in _FLAGS
            and self._options.numbers != "categories"
        ):
            cause = f"column {excerpt(name, 40)} holds 0 and 1, and here {excerpt(cell, 40)!r}"
            raise self._file.error(line, cause, "Write ? for a missing value, or add --numbers categories")
        if value is not None and threshold is not None:
            return name if value > threshold else None
        if value is not None and not value.is_integer() and self._options.numbers is None:
            raise self._file.error(
                line,
                f"column {excerpt(name, 40)} has the real value {cell}",
                f"{REAL_FIX}, or --ignore {column + 1}",
            )
        return f"{name}={plain_number(' '.join(cell.split()))}"

    def rows(self) -> Iterator[RawRow]:
        known: dict[tuple[int, str], str | None] = {}
        for line, cells in self._body():
            if len(known) > 100_000:
                known.clear()
            entries = list(enumerate(cells[: self._width]))
            for entry in entries:
                if entry not in known:
                    known[entry] = self._attribute(line, *entry)
            yield RawRow(line, frozenset(filter(None, map(known.__getitem__, entries))), cells[self._label])
