"""CSV and its relatives as a grid of cells: the titles above it, its header and its rows."""

import csv
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from adversary.data.reader import (
    ABSENT,
    FLAGS,
    LABEL_NAMES,
    NEGATIVE,
    POSITIVE,
    ReadOptions,
    Record,
    number,
    plain_label,
)
from adversary.data.tables import Table
from adversary.data.text import MAX_LINE, TextFile
from learners.errors import InvalidInput

SPACES = "  "  # any number of them
_DELIMITERS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars", SPACES: "spaces"}
_BY_NAME = {"tab": "\t", "\\t": "\t", "spaces": SPACES}
_SAMPLE = 2000


def delimiter_of(head: list[str], given: str | None) -> str:
    if given is None:
        from clevercsv import Detector  # slow to import

        sample = "".join(line[:2000].rstrip("\n") + "\n" for line in head)
        dialect = Detector().detect(sample, delimiters=[each[0] for each in _DELIMITERS])
        return ((dialect and dialect.delimiter) or ",").replace(" ", SPACES)
    if given not in _BY_NAME and (len(given) != 1 or given in '"\r\n'):
        raise InvalidInput("--delimiter takes one character, such as ';', or the word tab or spaces.")
    return _BY_NAME.get(given, given)


def _spelling(cells: list[str]) -> list[str]:
    """The cells in lower case, without the empty ones at the end."""
    spelled = [cell.casefold() for cell in cells]
    while spelled and not spelled[-1]:
        spelled.pop()
    return spelled


def _unlike(cells: list[str], records: list[Record]) -> list[Record]:
    """A copy of a row, such as a repeated header, is no evidence that it is data."""
    return [record for record in records if _spelling(record[1]) != _spelling(cells)]


def _recurring(cells: list[str], others: list[Record]) -> set[int]:
    """The columns in which another row has the same cell as this one. Empty cells do not count."""
    return {
        column
        for column, cell in enumerate(cells)
        if cell
        and any(column < len(row) and plain_label(row[column]) == plain_label(cell) for _, row in others)
    }


class Delimited(Table):
    width = MAX_LINE  # until the first rows have been read

    def __init__(self, file: TextFile, options: ReadOptions, delimiter: str) -> None:
        self._delimiter, self.has_decimal_commas = delimiter, delimiter == ";"
        super().__init__(file, options)

    def _read_head(self) -> None:
        sample = list(islice(self._records(), _SAMPLE))
        if not sample:
            raise InvalidInput(f"{self.file.name} has no rows. Check the file.")
        self.width = Counter(len(cells) for _, cells in reversed(sample)).most_common(1)[0][0]
        if self.width < 2:
            fix = "Name the format with --input, or the separator with --delimiter"
            raise self.file.error(sample[0][0], "it has one column only", fix)
        sample = self._without_titles(sample)
        self.top_line, top = sample[0]
        self.header = top if self._has_header(sample) else None
        self._first_line = self.top_line + (self.header is not None)
        header = f"a header on line {self.top_line}" if self.header else "no header"
        self.description = f"a table of {self.width} columns separated by {_DELIMITERS.get(self._delimiter, repr(self._delimiter))}, with {header}"

    def _records(self) -> Iterator[Record]:
        """Each row that has something in it, with the line where it begins."""
        numbers: list[int] = []

        def lines() -> Iterator[str]:
            for line, text in self.file.lines():
                numbers.append(line)
                yield text.strip(" \n") + "\n" if self._delimiter == SPACES else text

        csv.field_size_limit(MAX_LINE)
        try:
            for cells in csv.reader(
                lines(), delimiter=self._delimiter[0], skipinitialspace=self._delimiter != " "
            ):
                if (
                    len(numbers) > 1
                    and not self.options.multiline
                    and any(
                        (
                            "\n" in cell
                            and cell.count(self._delimiter[0]) >= min(self.width, len(cells)) - 1 > 0
                        )
                        or cell.endswith("\n")
                        for cell in cells
                    )
                ):
                    fix = f"Close the quote or add --skip {numbers[0]}. If the cell does span lines, add --multiline"
                    raise self.file.error(
                        numbers[0], "a quote opens here and takes in the lines after it", fix
                    )
                if any(stripped := [cell.strip() for cell in cells]):
                    yield numbers[0], stripped
                numbers.clear()
        except csv.Error as error:
            raise self.file.error(numbers[0], str(error)) from None

    def _without_titles(self, sample: list[Record]) -> list[Record]:
        # Rows may end in a separator that the header lacks.
        used = max(len(_spelling(cells[: self.width])) for _, cells in sample)
        while len(sample) > 2 and len(self.remarks) < 20:
            (line, cells), *below = sample
            sparse = len(cells) < max(used, 2) or (sum(map(bool, cells)) == 1 and bool(cells[0]))
            if not (sparse or cells[0].startswith("# ")) or _recurring(cells, below):
                break
            # R leaves the column of row names without a name.
            is_short = len(cells) == used - 1 > 1 and not cells[0].startswith("#")
            following = below[0][1]
            if (
                is_short
                and self.options.header is not False
                and _recurring(following, _unlike(following, below))
            ):
                cause = f"it has {len(cells)} cells and the rows have {used}, so it could be a header that lacks a name"
                raise self.file.error(line, cause, f"Add the name, or --skip {line} if it is a title")
            self.remarks.append(f"line {line} is a title")
            sample = below
        return sample

    def _has_header(self, sample: list[Record]) -> bool:
        options, (line, cells) = self.options, sample[0]
        if options.header is not None:
            return options.header
        if options.label is not None and not (options.label.isdecimal() and len(options.label) < 9):
            return True
        named = {i: cell for i, cell in enumerate(cells) if cell not in ABSENT}
        recurring = _recurring(cells, _unlike(cells, sample))
        if any(cell.casefold() in LABEL_NAMES[:3] and i not in recurring for i, cell in named.items()):
            return True
        seen = sum(i in recurring or plain_label(cell) in FLAGS for i, cell in named.items())
        places = {int(options.label) - 1} if options.label else {0, len(cells) - 1}
        known = {label for label in POSITIVE | NEGATIVE if len(label) > 1}
        labelled = any(i in recurring or plain_label(named[i]) in known for i in named.keys() & places)
        if 2 * seen >= len(named) or (labelled and options.label):
            return False
        if 4 * seen < len(named) and not labelled and None in map(number, named.values()):
            return True
        raise self.file.doubtful_header(line)

    def _body(self) -> Iterator[Record]:
        header = _spelling(self.header or [])
        for line, cells in self._records():
            if line < self._first_line:
                continue
            if header and cells[0].casefold() == header[0] and _spelling(cells) == header:
                if (remark := f"line {line} repeats the header") not in self.remarks:
                    self.remarks.append(remark)
            elif len(cells) < self.width or any(cells[self.width :]):
                raise self.file.error(line, f"it has {len(cells)} cells, and most rows have {self.width}")
            else:
                yield line, cells
