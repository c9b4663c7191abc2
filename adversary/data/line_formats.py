"""Readers for the formats with one row on each line: LIBSVM, JSON Lines, and labelled text."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from adversary.data.reader import (
    LABEL_NAMES,
    NEGATIVE,
    POSITIVE,
    REAL_FIX,
    RawRow,
    Reader,
    ReadOptions,
    number,
    plain_label,
    plain_number,
    words_of,
)
from adversary.data.text import TextFile
from learners.errors import excerpt


class Libsvm(Reader):
    """Feature 7 is the attribute `a7`."""

    description = "LIBSVM"
    _ALL_ONES = re.compile(r"[+-]?[0-9]{1,9}(?: [1-9][0-9]*+:1)++ *\n?")

    def __init__(self, file: TextFile, options: ReadOptions) -> None:
        super().__init__(file, options)
        # As in a table, a threshold leaves alone what is always 0 or 1.
        rows = () if options.threshold is None else (self._parsed(*each) for each in file.lines())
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
                if (self.options.threshold or 0) < 0:  # what is left out is 0, and so above it
                    values = dict.fromkeys(self._graded, "0") | values
                present = (self._attribute(line, *entry) for entry in values.items())
                yield (line, frozenset(filter(None, present)), label)

    def _parsed(self, line: int, text: str) -> tuple[str, dict[str, str]]:
        """The label, which is empty if the line has no row, and each attribute's value."""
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
        value = 1 if text == "1" else number(text) or 0
        if name in self._graded:
            return name if value > (self.options.threshold or 0) else None
        if value not in (0, 1) and self.options.numbers is None:
            raise self.file.error(line, f"feature {name[1:]} has the real value {text}", REAL_FIX)
        return None if value == 0 else name if value == 1 else f"{name}={plain_number(text)}"


class JsonLines(Reader):
    description = "JSON Lines"

    def rows(self) -> Iterator[RawRow]:
        key = self.label_column = self.options.label or "label"
        for line, text in self.file.filled_lines():
            fix = f'Write {{"example": ["a", "b"], "{key}": true}} on each line, or add --skip {line}'
            try:
                row = json.loads(text.strip())
            except (ValueError, RecursionError) as error:
                raise self.file.error(line, f"it is not JSON ({excerpt(error, 80)})", fix) from None
            names, label = (row.get("example"), row.get(key)) if isinstance(row, dict) else (None, None)
            if not isinstance(names, list) or not all(type(name) in (str, int) for name in names):
                raise self.file.error(line, 'its "example" is not a list of names', fix)
            if not isinstance(label, str | int | float):
                raise self.file.error(
                    line, f'it has no "{key}"', f"Name another key with --label, or add --skip {line}"
                )
            yield (line, frozenset(filter(None, (str(name).strip() for name in names))), str(label))


class LabelledText(Reader):
    """`label<TAB>text`, as a bag of lower-case words. Quotes mean nothing here."""

    description = "label<TAB>text, as a bag of words"

    def __init__(self, file: TextFile, options: ReadOptions) -> None:
        super().__init__(file, options)
        head = list(islice(file.filled_lines(), 200))
        labels = [self._label(text) for _, text in head]
        titles = next(
            (
                i
                for i, (_, text) in enumerate(head[:10])
                if "\t" in text.strip() or labels.count(labels[i]) > 1
            ),
            0,
        )
        self._usual = {label for label, (_, text) in zip(labels, head, strict=True) if "\t" in text}
        first, header = labels[titles], options.header
        if header is None and labels.count(first) == 1:
            header = first in (*LABEL_NAMES, "category", "sentiment")
            if not header and len(self._usual) > 2 and first not in POSITIVE | NEGATIVE:
                raise file.doubtful_header(head[titles][0])
        self._above = [line for line, _ in head[: titles + bool(header)]]
        self.remarks = [f"line {line} is a title or the header" for line in self._above]

    @staticmethod
    def _label(text: str) -> str:
        return plain_label(text.partition("\t")[0].strip().strip('"'))

    def rows(self) -> Iterator[RawRow]:
        for line, text in self.file.filled_lines():
            if line not in self._above:
                label, (_, tab, words) = self._label(text), text.partition("\t")
                if not tab and label not in self._usual:
                    raise self.file.error(line, "it has no tab between the label and the text")
                yield line, frozenset(words_of(words)), label
