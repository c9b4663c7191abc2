"""Readers for two formats with one row on each line: LIBSVM, and labelled text."""

import re
from collections.abc import Iterator
from itertools import islice, starmap

from adversary.data.heads import count_titles, guess_header
from adversary.data.reader import (
    REAL_FIX,
    RawRow,
    Reader,
    number,
    plain_label,
    plain_number,
    words_of,
)
from learners.errors import excerpt


class Libsvm(Reader):
    """A Libsvm reads lines of a label and `index:value` pairs. Feature 7 is the attribute `a7`."""

    description = "LIBSVM"
    _ALL_ONES = re.compile(r"[+-]?[0-9]{1,9}(?: [1-9][0-9]*+:1)++ *\n?")

    def _prepare(self) -> None:
        # As in a table, a threshold leaves alone what is always 0 or 1.
        rows = () if self.threshold is None else starmap(self._parsed, self.file.lines())
        self._graded = {
            name for _, values in rows for name, text in values.items() if number(text) not in (0, 1)
        }

    def rows(self) -> Iterator[RawRow]:
        for line, text in self.file.lines():
            if not self._graded and self._ALL_ONES.fullmatch(text):  # the usual line, read without a loop
                label, _, features = text.rstrip().partition(" ")
                yield line, frozenset(f"a{features[:-2]}".replace(":1 ", " a").split(" ")), label
                continue
            label, values = self._parsed(line, text)
            if label:
                if (self.threshold or 0) < 0:  # what is left out is 0, and so above it
                    values = dict.fromkeys(self._graded, "0") | values
                present = (self._attribute(line, *entry) for entry in values.items())
                yield (line, frozenset(filter(None, present)), label)

    def _parsed(self, line: int, text: str) -> tuple[str, dict[str, str]]:
        """Return a line's label and the value of each of its attributes, as text.

        The label is empty if the line has no row.
        """
        label, *words = text.partition("#")[0].split() or [""]
        values = {}
        if label and (number(label.replace("−", "-")) is None or "," in label):
            raise self.file.error(line, f"it begins with {excerpt(label, 30)!r}, not with one numeric label")
        for word in words:
            index, _, value = word.partition(":")
            if index != "qid":
                if not index.isdigit() or (value != "1" and number(value) is None):
                    raise self.file.error(line, f"{excerpt(word, 30)!r} is not index:value")
                values["a" + (index.lstrip("0") or "0")] = value
        return label, values

    def _attribute(self, line: int, name: str, text: str) -> str | None:
        """Return the attribute that a row gets from one feature with this value, or None if it gets none."""
        value = 1 if text == "1" else number(text) or 0
        if name in self._graded:
            return name if value > (self.threshold or 0) else None
        if value not in (0, 1) and self.options.numbers is None:
            raise self.file.error(line, f"feature {name[1:]} has the real value {text}", REAL_FIX)
        return None if value == 0 else name if value == 1 else f"{name}={plain_number(text)}"


class LabelledText(Reader):
    """A LabelledText reads lines of `label<TAB>text`, each as a bag of lower-case words. Quotes mean nothing here."""

    description = "label<TAB>text, as a bag of words"

    def _prepare(self) -> None:
        head = list(islice(self.file.filled_lines(), 200))
        titles = count_titles([(line, text.strip().split("\t", 1)) for line, text in head], width=2, rows=1)
        sample = [(line, self._cells(text)) for line, text in head]
        self._usual_labels = {cells[0] for _, cells in sample if cells[1:]}
        if (has_header := self.options.header) is None:
            has_header = guess_header(self.file, sample[titles:], label_place=0, is_text=True)
        self._lines_above = [line for line, _ in head[: titles + has_header]]
        self.remarks = [f"line {line} is a title or the header" for line in self._lines_above]

    @staticmethod
    def _cells(text: str) -> list[str]:
        """Return a line's label and then its text, which is missing if the line has no tab."""
        label, *words = text.split("\t", 1)
        return [plain_label(label.strip().strip('"')), *words]

    def rows(self) -> Iterator[RawRow]:
        for line, text in self.file.filled_lines():
            if line not in self._lines_above:
                label, *words = self._cells(text)
                if not words and label not in self._usual_labels:
                    raise self.file.error(line, "it has no tab between the label and the text")
                yield line, frozenset(words_of("".join(words))), label
