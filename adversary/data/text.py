"""The lines of a file, whatever its compression, encoding and line endings. It can be read many times."""

import codecs
import gzip
import io
import unicodedata
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from learners.errors import InvalidInput

MAX_LINE = 10_000_000
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_FOREIGN = {
    b"PK\x03\x04": "a zip archive or a spreadsheet",
    b"\xd0\xcf\x11\xe0": "an Excel file",
    b"PAR1": "a Parquet file",
    b"BZh": "a bzip2 file",
}


@dataclass(frozen=True)
class TextFile:
    path: Path
    name: str  # as messages call it
    encoding: str
    skipped: frozenset[int] = frozenset()

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line's number and its text, with its ending."""
        try:
            with io.TextIOWrapper(_opened(self.path), self.encoding) as file:
                for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
                    if len(line) > MAX_LINE or "\0" in line:
                        raise self.error(
                            number,
                            "it is too long or holds a NUL, so this is not a text file",
                            "Check the file, or give --encoding",
                        )
                    if number not in self.skipped:
                        yield (
                            number,
                            line
                            if line.isascii()
                            else unicodedata.normalize("NFC", line.lstrip("\ufeff").rstrip("\x1a")),
                        )
        except UnicodeError as error:
            raise InvalidInput(
                f"{self.name} is not {self.encoding} text. Name its encoding with --encoding."
            ) from error
        except (OSError, EOFError, zlib.error) as error:
            raise _unreadable(self.name, error) from error

    def error(self, line: int, cause: str, fix: str) -> InvalidInput:
        return InvalidInput(f"{self.name}, line {line}: {cause}. {fix}.")


def _opened(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        compressed = file.read(2) == b"\x1f\x8b"
    return gzip.open(path) if compressed else path.open("rb")  # type: ignore[return-value]


def _unreadable(name: str, error: Exception) -> InvalidInput:
    return InvalidInput(
        f"cannot read {name}: {getattr(error, 'strerror', None) or error}. Check the path and the file."
    )


def encoding_of(path: Path, name: str, given: str | None) -> str:
    if given is not None:
        try:
            "".encode(given)
        except (LookupError, ValueError):
            raise InvalidInput(f"unknown encoding {given!r}. Try utf-8, utf-16, cp1252 or latin-1.") from None
        return given
    try:
        with _opened(path) as file:
            return _detected(file, name)
    except (OSError, EOFError, zlib.error) as error:
        raise _unreadable(name, error) from error


def _detected(file: IO[bytes], name: str) -> str:
    chunk = file.read(1 << 16)
    for signature, kind in _FOREIGN.items():
        if chunk.startswith(signature) and (signature != b"BZh" or chunk[4:10] == b"1AY&SY"):
            raise InvalidInput(f"{name} is {kind}. Save it as CSV, or compress it with gzip.")
    for mark, encoding in _MARKS.items():
        if chunk.startswith(mark):
            return encoding
    if chunk.count(0) > len(chunk) / 4:
        return "utf-16-le" if chunk[1::2].count(0) > chunk[::2].count(0) else "utf-16-be"
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        while chunk:
            decoder.decode(chunk)
            chunk = file.read(1 << 16)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"
