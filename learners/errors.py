"""The errors a user can cause. Each message names the cause and the fix."""

import difflib
import errno
import traceback
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from learners.containers import distinct
from learners.origins import is_installed

# Under this name a user's module lists its statements that were not run: each one's line, the names it binds, and why.
LEFT_OUT = "__left_out__"


class InvalidInput(ValueError):
    """An InvalidInput is raised when an argument, a formula or a file cannot be used."""

    @property
    def clause(self) -> str:
        """Return the message without its full stop, for use inside another sentence."""
        return str(self).rstrip(".")


class BrokenLearner(InvalidInput):
    """A BrokenLearner is raised when a learner does not keep to the protocol, so that no answer about it can be trusted."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InvalidInput:
    """Return the error for a name that is not among the `known` ones, which suggests the nearest."""
    names = distinct(known)
    nearest = [other for other in names if other.lower() == name.lower()]
    nearest = nearest or difflib.get_close_matches(name[:100], names, n=3, cutoff=0.5)
    hint = f" Did you mean {' or '.join(nearest)}?" if nearest else ""
    return InvalidInput(f"unknown {kind} {excerpt(name)!r}.{hint} Choose from: {', '.join(names)}.")


def require_among(kind: str, name: object, known: Collection[Any]) -> None:
    if name not in known:
        raise unknown(kind, str(name), known)


def missing_extra(flag: str, extra: str) -> InvalidInput:
    return InvalidInput(
        f'{flag} needs the extra `{extra}`. In your clone of mistakebound, run: pip install ".[{extra}]"'
    )


def excerpt(value: object, width: int = 200) -> str:
    return text if len(text := str(value)) <= width else text[: width - 1] + "…"


def described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def raised(error: BaseException) -> str:
    """Describe in one line an exception from a user's code, with the place that raised it."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [
        frame for frame in frames[1:] if not (frame.filename.startswith("<") or is_installed(frame.filename))
    ] or frames
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    if isinstance(error, NameError) and own:
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        place += why_missing(error.name, frame.f_globals)
    return f"{type(error).__name__}: {excerpt(error)}{place}"


def why_missing(name: str | None, names: Mapping[str, Any]) -> str:
    """Return a clause on the statement that would have bound this global if it had not been left out, or an empty text."""
    causes = (
        f", since line {line} was left out ({cause})"
        for line, bound, cause in names.get(LEFT_OUT, ())
        if name in bound or "*" in bound
    )
    return next(causes, "")


@contextmanager
def blaming(subject: str, fix: str) -> Iterator[None]:
    """Turn an exception from the user's code in the block into an error that names the subject, the line and the fix."""
    try:
        yield
    except (InvalidInput, MemoryError):
        raise
    except Exception as error:
        raise InvalidInput(f"{subject} raised {raised(error)}. {fix}") from error


def whole_number(name: str, value: object, least: int = 0, most: int = 100_000) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not least <= value <= most:
        raise InvalidInput(f"{name} must be a whole number from {least} to {most:,}, not {excerpt(value)}.")
    return value


def from_the_disk(error: BaseException) -> InvalidInput | None:
    """Return a plain error to show in place of one that means a full disk or too long a name, or None for any other."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return InvalidInput(
            f"cannot write {error.filename or 'the output'}: {error.strerror}. Free some space, or write elsewhere."
        )
    if isinstance(error, OSError) and error.errno == errno.ENAMETOOLONG:
        return InvalidInput(
            f"cannot use {excerpt(error.filename, 80)}: {error.strerror}. Give a shorter one."
        )
    return None
