"""Saving and opening results. A file is data: reading one never runs anything."""

import json
import math
import os
import shutil
import stat
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from adversary.results import theorems
from adversary.results.records import FORMAT, ClaimResult, Result, Trace, counterexample_to
from adversary.results.state_json import require_well_formed
from adversary.results.state_text import change_lines
from learners.containers import only
from learners.errors import InvalidInput, excerpt
from learners.games.rounds import COUNTS

_ROUNDING = 1e-9  # A limit on an expectation is saved to 12 places.


class Unwritten(InvalidInput):
    """An Unwritten is raised when a file cannot be written.

    It carries the `result` that the file was for, so that this is not lost.
    """

    result: object = None


@contextmanager
def keeping(result: Callable[[], object]) -> Iterator[None]:
    """If the block fails to write a file, attach the result to the error, so that it can still be printed."""
    try:
        yield
    except Unwritten as error:
        error.result = result()
        raise


def as_json(record: object) -> str:
    return json.dumps(msgspec.to_builtins(record)) + "\n"


def save(result: Result | theorems.Theorems, path: str | PathLike[str]) -> None:
    """Write a result, with its traces, as JSON that `load`, `adversary show` and `adversary replay` open."""
    write_atomically(Path(path), as_json(result))


def require_writable(path: Path) -> None:
    """Refuse a path that cannot be written, so that a command fails before its work rather than after it."""
    try:
        with suppress(FileNotFoundError):
            if stat.S_ISDIR(path.stat().st_mode):
                raise InvalidInput(f"cannot write {path}: it is a folder. Name a file.")
    except OSError as error:
        raise InvalidInput(
            f"cannot write {excerpt(path, 80)}: {error.strerror}. Pick another name."
        ) from error
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InvalidInput(
            f"cannot write {path}: {path.parent} is not a writable folder. Create it or pick another."
        )


def make_folder(path: Path) -> None:
    """Make a folder for output, and refuse it if files cannot be written there."""
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidInput(f"cannot make the folder {path}: {error.strerror}. Pick another place.") from error
    require_writable(path / "result.json")


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write a file so that a reader sees either all of the old content or all of the new."""
    require_writable(path)
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            path.write_bytes(data)
            return
        path = path.resolve()
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as file:
                file.write(data)
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
    except OSError as error:
        raise Unwritten(f"cannot write {path}: {error.strerror}. Pick another place.") from error


@contextmanager
def reading_document(
    path: str | PathLike[str], what: str, formats: Mapping[str, int], again: str
) -> Iterator[Any]:
    """Yield the JSON in a file that this release can read. An error in the block means that the file is damaged.

    `formats` has the newest format for each key that may hold its number, and `again` says how to write a new file.
    """
    try:
        document = json.loads(Path(path).read_bytes())
        document = document if isinstance(document, dict) else {}
        key = min(formats, key=lambda key: key not in document)
        if not isinstance(version := document.get(key), int) or version < 1:
            raise ValueError(f"it has no whole number under '{key}'")
        if version > formats[key]:
            raise InvalidInput(
                f"{path} has format {version}, and this release reads up to {formats[key]}. Upgrade mistakebound."
            )
        yield document
    except InvalidInput:
        raise
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}. Check the path.") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = excerpt(error) if isinstance(error, ValueError) else "its parts do not fit together"
        raise InvalidInput(f"{path} is not a {what}, or is damaged: {cause}. {again}") from error


def load(path: str | PathLike[str]) -> Result:
    """Open a result that `save` or `--out` wrote. From a proof for every n, the result has its counterexamples."""
    if isinstance(saved := load_either(path), Result):
        return saved
    if not (refuted := [claim for claim in saved.claims if claim.trace]):
        raise InvalidInput(
            f"{path} is a proof for every n with no counterexample, so it has no trace. Show it as a table or as latex."
        )
    return replace(counterexample_to(refuted[0]), claims=refuted)


def load_either(path: str | PathLike[str]) -> Result | theorems.Theorems:
    """Open a saved result, or a saved proof for every n."""
    again = "Save it again with `adversary search ... --out FILE`."
    formats = {"format": FORMAT, "every_n": theorems.FORMAT}
    with reading_document(path, "trace file", formats, again) as document:
        if "format" in document:
            _validate_result(result := msgspec.convert(document, Result))
            return result
        proof = msgspec.convert(document, theorems.Theorems)
        for claim in proof.claims:
            _validate_verdict(claim)
            if claim.trace:
                _validate_result(counterexample_to(claim))
        return proof


def _validate_result(result: Result) -> None:
    """Raise ValueError unless the traces, verdicts and counts of a loaded result agree with each other."""
    for holder in (result, *result.claims, result.in_floats):
        if holder and holder.trace:
            _validate_trace(holder.trace)
    for claim in result.claims:
        _validate_verdict(claim)
    is_cut_short = result.scope.rows is not None and result.reason == "replay" and not result.trace.steps
    if (abs(result.lower - result.trace.total) > _ROUNDING and not is_cut_short) or (
        result.status == "exact" and result.upper != result.lower
    ):
        raise ValueError("its count does not match its steps")


def _validate_verdict(claim: ClaimResult) -> None:
    """Raise ValueError unless a loaded claim's verdict agrees with its numbers and its counterexample."""
    exceeded = claim.limit is not None and (
        claim.found == "unbounded" or (claim.found or 0) > claim.limit + _ROUNDING
    )
    if (claim.verdict == "refuted") != (claim.trace is not None) or (exceeded and claim.verdict != "refuted"):
        raise ValueError(f"the verdict on {claim.id} does not match its evidence")
    if claim.bound is not None and not math.isfinite(claim.bound):
        raise ValueError(f"the bound of {claim.id} is not a number")


def _validate_trace(trace: Trace) -> None:
    """Raise an error unless the parts of a loaded trace fit together, so that it can be shown and replayed."""
    length = len(trace.steps)
    if trace.target is None and trace.scope.rows is None:
        raise ValueError("it has neither a target nor rows of data")
    if trace.loop is not None and not 0 <= trace.loop < length:
        raise ValueError(f"its cycle starts at step {trace.loop}, and it has {length} steps")
    if trace.violation is not None and not 0 <= trace.violation.round <= length:
        raise ValueError(f"an invariant breaks in round {trace.violation.round}, which it does not have")
    if sum(step.shift is not None for step in trace.steps) > trace.scope.shifts:
        raise ValueError("it has more shifts than its game allows")
    require_well_formed(trace.start)
    for number, step in enumerate(trace.steps, 1):
        for change in step.changes:
            require_well_formed(*only(change, ("path", "old", "new", "add", "remove")).values())
        change_lines(step.changes)  # which fails on a change that could not be printed
        if isinstance(step.prediction, float) and not (0 < step.prediction < 1 and step.total is not None):
            raise ValueError(
                f"round {number} has a prediction that is no label, and no chance with its total"
            )
        if step.counted != (step.kind in COUNTS[trace.scope.count]):
            raise ValueError(f"round {number} is marked as {'' if step.counted else 'not '}counted, wrongly")
    deque(trace.states(), maxlen=0)  # which fails on a change that does not fit the state before it
