"""Reading JSON Lines, whose objects either list an example's attributes or are the rows of a table."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from adversary.data.reader import RawRow, Reader, Record
from adversary.data.tables import Table
from adversary.data.text import TextFile
from learners.containers import distinct
from learners.errors import excerpt

_Cell = str | int | float | bool


def has_examples(head: list[str]) -> bool:
    """Say whether the first lines of a file list attributes under the key `example`."""
    return any(re.search(r'"example"\s*:\s*\[', line) for line in head)


def _objects(file: TextFile, shape: Any, wanted: str, fix: str) -> Iterator[tuple[int, Any]]:
    """Yield the number and the JSON of each line, and refuse one that does not have the shape that is `wanted`."""
    for line, text in file.filled_lines():
        try:
            yield line, msgspec.convert(json.loads(text.strip()), shape)
        except (ValueError, RecursionError) as error:
            cause = f"it is not JSON with {wanted} ({excerpt(error, 80)})"
            raise file.error(line, cause, f"{fix}, or add --skip {line}") from None


class JsonLines(Reader):
    """A JsonLines reads a file with one JSON object on each line, which has an example and its label."""

    description = "JSON Lines"

    def rows(self) -> Iterator[RawRow]:
        key = self.label_column = self.options.label or "label"
        shape = msgspec.defstruct(
            "Row", [("example", list[str | int]), ("label", _Cell)], rename={"label": key}
        )
        fix = f'Write {{"example": ["a", "b"], "{key}": true}} on each line, name another key with --label'
        for line, row in _objects(self.file, shape, "an example and a label", fix):
            yield line, frozenset(filter(None, (str(name).strip() for name in row.example))), str(row.label)


class JsonTable(Table):
    """A JsonTable reads a file with one flat JSON object on each line. Each key is a column."""

    top_line = 1

    def _read_head(self) -> None:
        self.header = distinct(key for _, row in self._objects() for key in row)
        self.width = len(self.header)
        self.description = f"JSON Lines, as a table of {self.width} columns"

    def _body(self) -> Iterator[Record]:
        for line, row in self._objects():
            yield line, ["" if cell is None else str(cell).strip() for cell in map(row.get, self.header)]

    def _objects(self) -> Iterator[tuple[int, dict[str, _Cell | None]]]:
        fix = 'Write one object on each line, such as {"colour": "red", "label": 1} or {"example": ["a", "b"], "label": 1}'
        return _objects(self.file, dict[str, _Cell | None], "a text or a number under each key", fix)
