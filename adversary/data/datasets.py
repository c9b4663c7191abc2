"""A data file as labelled examples. It is read again for each pass, so it need not fit in memory."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from adversary.data.delimited import Delimited
from adversary.data.line_formats import JsonLines, LabelledText, Libsvm
from adversary.data.options import ReadOptions
from adversary.data.reader import KNOWN_LABELS, NO_LABEL, POSITIVE, Reader, plain_label, threshold_in
from adversary.data.text import TextFile, encoding_of
from adversary.data.weka import Arff
from learners.errors import InvalidInput, excerpt, require_among, unknown
from learners.games.rounds import Move
from learners.protocol import in_order

_READERS: dict[str, Callable[[TextFile, ReadOptions], Reader]] = {
    "csv": Delimited,
    "tsv": Delimited,
    "arff": Arff,
    "libsvm": Libsvm,
    "jsonl": JsonLines,
    "text": LabelledText,
}
MOST_COUNTED, MOST_REMEMBERED = 50_000, 20_000
_MOST_CLASSES = 1000
_LIBSVM_LINE = re.compile(r"\S+(\s+(qid|[0-9]+):\S+)*\s*")


@dataclass(frozen=True)
class Dataset:
    reader: Reader
    classes: dict[str, int]
    positive: frozenset[str]
    largest: int  # the most attributes in one row
    attributes: tuple[str, ...] | None  # None if there were too many to be worth keeping
    remarks: list[str]

    def __len__(self) -> int:
        return sum(self.classes.values())

    def rows(self) -> Iterator[tuple[int, Move]]:
        for line, x, label in self.reader.rows():
            yield line, Move(x, plain_label(label) in self.positive)

    def all_attributes(self) -> tuple[str, ...]:
        return self.attributes or in_order(
            self.reader.declared.union(*(move.example for _, move in self.rows()))
        )

    def summary(self) -> dict[str, object]:
        file, threshold = self.reader.file, self.reader.threshold
        numbers = "" if threshold is None else f"; a number is present if above {threshold:.15g}"
        return {
            "file": file.name,
            "read_as": f"{self.reader.description} ({file.encoding}){numbers}",
            "rows": len(self),
            "label_column": self.reader.label_column,
            "classes": self.classes,
            "positive": sorted(self.positive),
            "positives": sum(self.classes[label] for label in self.positive),
            "attributes": None if self.attributes is None else len(self.attributes),
            "largest_example": self.largest,
            "remarks": self.remarks,
        }


def read_dataset(path: Path, options: ReadOptions, name: str | None = None) -> Dataset:
    name = name or str(path)
    if options.numbers not in (None, "categories") and threshold_in(options) is None:
        raise InvalidInput(
            f"--numbers takes a threshold such as 0.5, or `categories`, not {excerpt(options.numbers)!r}."
        )
    if options.comma is not None:
        require_among("--comma", options.comma, ("decimal", "thousands"))
    skipped = sorted(options.skip or ())
    file = TextFile(path, name, options.encoding or encoding_of(path, name), skipped)
    reader = _reader_for(file, options)
    classes: Counter[str] = Counter()
    first_lines: dict[str, int] = {}
    names = set(reader.declared)
    seen: dict[int, tuple[str, int]] = {}
    clashes: dict[frozenset[str], tuple[int, int]] = {}
    largest = 0
    for line, x, written in reader.rows():
        label = plain_label(written)
        if label not in first_lines:
            _require_label(file, line, label, len(first_lines))
            first_lines[label] = line
        classes[label] += 1
        largest = max(largest, len(x))
        if len(names) <= MOST_COUNTED:
            names.update(x)
        if (earlier := seen.get(hash(x))) is None:
            if len(seen) < MOST_REMEMBERED:
                seen[hash(x)] = label, line
        elif earlier[0] != label:
            clashes.setdefault(frozenset((earlier[0], label)), (earlier[1], line))
    if not largest:
        if classes and reader.threshold is not None:
            raise InvalidInput(f"no number in {name} is above {reader.threshold:.15g}. Lower --numbers.")
        raise InvalidInput(
            f"{name} has no {'attributes in any row' if classes else 'rows'}. Check the file, or name its format with --input."
        )
    positive = _positive(file, options, first_lines)
    remarks = [*reader.remarks, *(f"--skip leaves out line {line}" for line in skipped)]
    if len(classes) == 1:
        remarks.append("every row has the same label")
    if conflict := min(
        (lines for labels, lines in clashes.items() if len(labels & positive) == 1), default=None
    ):
        if not options.allow_conflicts:
            cause = f"it has the same attributes as line {conflict[0]} and the opposite label, so no target fits the data"
            raise file.error(conflict[1], cause, f"Add --allow-conflicts, or --skip {conflict[1]}")
        remarks.append(f"labels conflict, first on lines {conflict[0]} and {conflict[1]}")
    kept = in_order(names) if len(names) <= MOST_COUNTED else None
    return Dataset(reader, dict(classes.most_common()), positive, largest, kept, remarks)


def _require_label(file: TextFile, line: int, label: str, others: int) -> None:
    if label in NO_LABEL:
        raise file.error(
            line, "it has no label", f"Mend it, choose another column with --label, or add --skip {line}"
        )
    if others >= _MOST_CLASSES:
        cause = f"there are over {_MOST_CLASSES:,} different labels by here"
        raise file.error(line, cause, "Choose another column with --label")


def _positive(file: TextFile, options: ReadOptions, first_lines: dict[str, int]) -> frozenset[str]:
    if options.positive is not None:
        if (wanted := plain_label(options.positive)) not in first_lines:
            raise unknown("label", options.positive, list(first_lines)[:20])
        return frozenset({wanted})
    odd = next((label for label in first_lines if label not in KNOWN_LABELS), None)
    if odd is not None or {"0", "-1"} <= first_lines.keys():
        labels = excerpt(", ".join(first_lines), 100)
        raise file.error(
            first_lines[odd or "0"],
            f"it is not clear which of the labels ({labels}) is positive",
            "Name it with --positive",
        )
    return POSITIVE.intersection(first_lines)


def _reader_for(file: TextFile, options: ReadOptions) -> Reader:
    if not (head := file.head()):
        raise InvalidInput(f"{file.name} has no rows. Check the file.")
    tabular = options.delimiter is not None or options.ignore or options.words
    kind = options.kind or ("arff" if _is_arff(file) else "csv" if tabular else _kind_of(head, options))
    require_among("input format", kind, _READERS)
    if kind not in ("csv", "tsv", "arff") and (
        tabular
        or options.comma
        or (options.label is not None and kind != "jsonl")
        or (options.header is not None and kind != "text")
    ):
        raise InvalidInput(
            f"{file.name} is read as {kind}, which has no columns. Drop those options, or add --input csv."
        )
    return _READERS[kind](file, options)


def _is_arff(file: TextFile) -> bool:
    uncommented = (text.strip() for _, text in file.lines() if text.strip()[:1] not in ("", "%"))
    return next(uncommented, "").lower().startswith("@relation")


def _kind_of(head: list[str], options: ReadOptions) -> str:
    def most(test: Any, lines: list[str] = head) -> bool:
        return 2 * sum(bool(test(line[:5000])) for line in lines) > len(lines)

    if most(lambda line: line.lstrip().startswith("{")) or head[0].strip() in ("{", "["):
        return "jsonl"
    bare = [text for line in head if (text := line[:100_000].partition("#")[0].strip())]
    if any(re.search(r"\s([0-9]+|qid):", line) for line in bare) and most(
        lambda line: _LIBSVM_LINE.fullmatch(line) or len(line) == 5000, bare
    ):
        return "libsvm"
    is_text = re.fullmatch(r"\s*(label|class)\s*\t\s*text\s*", head[0], re.IGNORECASE) or most(
        lambda line: line.strip().count("\t") == 1 and " " in line.partition("\t")[2].strip()
    )
    return "text" if is_text and options.label is None else "csv"
