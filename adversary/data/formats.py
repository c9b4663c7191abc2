"""Telling the format of a data file, and choosing its reader."""

import re
from collections.abc import Callable

from adversary.data.delimited import Delimited
from adversary.data.json_lines import JsonLines, JsonTable, has_examples
from adversary.data.line_formats import LabelledText, Libsvm
from adversary.data.options import ReadOptions
from adversary.data.reader import Reader
from adversary.data.tables import Table
from adversary.data.text import TextFile
from adversary.data.weka import Arff
from learners.errors import InvalidInput, require_among

_READERS: dict[str, type[Reader]] = {
    "csv": Delimited,
    "tsv": Delimited,
    "arff": Arff,
    "libsvm": Libsvm,
    "jsonl": JsonLines,
    "text": LabelledText,
}
_LIBSVM_LINE = re.compile(r"\S+(\s+(qid|[0-9]+):\S+)*\s*")


def reader_for(file: TextFile, options: ReadOptions) -> Reader:
    """Return a reader for the file, in the format that the user names or else in the one that its first lines suggest."""
    if not (head := file.head()):
        raise InvalidInput(f"{file.name} has no rows. Check the file.")
    kind = options.kind or ("arff" if _is_arff(file) else _kind_of(head, options))
    require_among("input format", kind, _READERS)
    reader = JsonTable if kind == "jsonl" and not has_examples(head) else _READERS[kind]
    for_columns = {
        "--ignore": options.ignore,
        "--words": options.words,
        "--comma": options.comma,
        "--label": None if reader is JsonLines else options.label,
        "--header": None if reader is LabelledText else options.header,
        "--delimiter": options.delimiter,
    }
    given = [flag for flag, value in for_columns.items() if value not in (None, [])]
    if given and not issubclass(reader, Table):
        raise InvalidInput(
            f"{file.name} is read as {kind}, which has no columns. Drop {' and '.join(given)}, or add --input csv."
        )
    return reader(file, options)


def _is_arff(file: TextFile) -> bool:
    """Say whether the first line of a file that is not a comment opens Weka's ARFF format."""
    uncommented = (text.strip() for _, text in file.lines() if text.strip()[:1] not in ("", "%"))
    return next(uncommented, "").lower().startswith("@relation")


def _kind_of(head: list[str], options: ReadOptions) -> str:
    """Guess from the first lines of a file whether its format is jsonl, libsvm, text or csv."""

    def most(test: Callable[[str], object], lines: list[str] = head) -> bool:
        """Say whether more than half of the lines pass the test."""
        return 2 * sum(bool(test(line[:5000])) for line in lines) > len(lines)

    if options.delimiter is not None:
        return "csv"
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
    return "text" if is_text and not (options.label or options.ignore or options.words) else "csv"
