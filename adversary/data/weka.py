"""Reading Weka's ARFF format, dense or sparse, as a grid of cells."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import arff

from adversary.data.reader import Record
from adversary.data.tables import Table
from learners.errors import InvalidInput, excerpt

# Weka takes `integer` for `numeric`, where the library would cut 0.9 to 0.
_INTEGER = re.compile(r"^(@attribute .* )integer$", re.IGNORECASE)
# These are the forms that Weka reads and the library does not, as they look once quoted text is taken out of a line.
_UNREAD_FORMS = {
    r"\s%": ("a comment after other text", "Move each comment to a line of its own"),
    r"^[^@].*[,\s]\{[^{}]*\}$": ("a weight for the row", "Take the weights out, since each row counts once"),
    r"^@\S+\s+[^\s{]+\{": ("no space between a name and its values", "Put a space before each {"),
    r"^[^@{].*[^,\s]\s+[^,\s]": (
        "cells with no comma between them",
        "Separate cells by commas, and quote any with a space",
    ),
}
_QUOTED = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\"""")


class Arff(Table):
    """An Arff reads a table in Weka's format, through the library liac-arff."""

    ends_in_label = True
    _line, _text = 0, ""  # the number and the text of the line that the library has reached

    def _read_head(self) -> None:
        with self._refusing("Mend it. A column may be numeric, string or a list of values such as {yes,no}"):
            self.header = [name for name, _ in self._loaded()["attributes"]]
        self.width, self.top_line = len(self.header), self._line
        self.description = f"ARFF with {self.width} columns"

    def _body(self) -> Iterator[Record]:
        with self._refusing():
            for values in self._loaded()["data"]:
                yield self._line, ["?" if value is None else str(value) for value in values]

    def _loaded(self) -> Any:
        return arff.load(self._lines(), return_type=arff.DENSE_GEN)

    def _lines(self) -> Iterator[str]:
        """Yield the file's lines for the ARFF library, and keep the number of the latest for messages.

        In a declaration, tabs become spaces and the type `integer` becomes `numeric`.
        """
        for line, text in self.file.lines():
            self._line, self._text = line, text.strip()
            is_declaration = text.lstrip().startswith("@")
            yield _INTEGER.sub(r"\1numeric", text.strip().expandtabs(1)) if is_declaration else text

    @contextmanager
    def _refusing(self, fix: str | None = None) -> Iterator[None]:
        """Turn an error of the ARFF library's into one that names the line of the file."""
        try:
            yield
        except InvalidInput:
            raise
        except (arff.ArffException, ValueError, OverflowError, IndexError) as error:
            for pattern, (form, remedy) in _UNREAD_FORMS.items():
                if re.search(pattern, _QUOTED.sub("_", self._text[:10_000])):
                    raise self.file.error(self._line, f"ARFF with {form} is not read", remedy) from None
            # The library's message is a template for a line number of its own.
            cause = re.sub(r",? (at|in) line %d\.?", "", getattr(error, "message", None) or str(error))
            raise self.file.error(self._line, f"it is not ARFF ({excerpt(cause, 100)})", fix) from None
