"""Weka's ARFF, dense or sparse, as a grid of cells."""

import re
from collections.abc import Iterator
from typing import Any

import arff

from adversary.data.reader import Record
from adversary.data.text import TextFile
from learners.errors import InvalidInput, excerpt

_FAULTS = (arff.ArffException, ValueError, OverflowError, IndexError)
# Weka takes `integer` for `numeric`, where the library would cut 0.9 to 0.
_INTEGER = re.compile(r"^(@attribute .* )integer$", re.IGNORECASE)


class Arff:
    has_decimal_commas = False

    def __init__(self, file: TextFile) -> None:
        self._file, self._line = file, 0
        self.remarks: list[str] = []
        self.header: list[str] | None = [name for name, _ in self._loaded()["attributes"]]
        self.width, self.top_line = len(self.header), self._line
        self.usual_label: int | None = self.width - 1
        self.description = f"ARFF with {self.width} columns"

    def body(self) -> Iterator[Record]:
        try:
            for values in self._loaded()["data"]:
                yield self._line, ["?" if value is None else str(value) for value in values]
        except _FAULTS as error:
            raise self._refusal(error) from None

    def _loaded(self) -> Any:
        try:
            return arff.load(self._lines(), return_type=arff.DENSE_GEN)
        except _FAULTS as error:
            fix = "Mend it. A column may be numeric, string or a list of values such as {yes,no}"
            raise self._refusal(error, fix) from None

    def _lines(self) -> Iterator[str]:
        for line, text in self._file.lines():
            self._line = line
            is_declaration = text.lstrip().startswith("@")
            yield _INTEGER.sub(r"\1numeric", text.strip().expandtabs(1)) if is_declaration else text

    def _refusal(self, error: Exception, fix: str | None = None) -> Exception:
        if isinstance(error, InvalidInput):
            return error
        # The library's message is a template for a line number of its own.
        cause = re.sub(r",? (at|in) line %d\.?", "", getattr(error, "message", None) or str(error))
        return self._file.error(self._line, f"it is not ARFF ({excerpt(cause, 100)})", fix)
