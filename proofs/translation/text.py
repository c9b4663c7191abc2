"""Printing, logging, and text that is made from values that vary. Formulas leave all of these out.

That is sound because none of them decides anything. Whatever code of the user's they could run is translated, and must
change nothing. An exception from them either ends the run, or is inside a `try` and counts as a failure.
"""

import logging
import operator
import re
import warnings
from collections.abc import Iterator
from functools import partial

from learners.origins import is_users
from proofs.source_code import Unsupported
from proofs.translation.calls import ALWAYS, MODELS, call
from proofs.translation.containers import special
from proofs.translation.loops import collect
from proofs.translation.paths import Doubt, Region, explore, fail, is_in_try, split
from proofs.translation.values import (
    TEXT,
    Value,
    collection_of,
    fields_of,
    is_container,
    is_number,
    is_symbolic,
)

_LOOKS_INSIDE = re.compile(r"\{\w*[.\[]|%\(")  # such a template reads an attribute or an item of its argument
_LEVELS = ("debug", "info", "warning", "error", "critical", "exception", "log")
_CONVERSIONS = ("str", "repr", "format", "int", "float", "index")


def as_text(*values: Value, **named: Value) -> Value:
    given = *values, *named.values()
    fail(
        is_in_try() and any(map(is_symbolic, given)), Doubt("text is made inside a `try`, and that may raise")
    )
    _show_all(*given)
    return TEXT


def filled(template: Value, /, *values: Value, **named: Value) -> Value:
    _require_plain(template, [*values, *named.values()])
    return as_text(template, *values, **named)


def _require_plain(template: Value, values: list[Value]) -> None:
    if not all(map(is_number, values)) and (is_symbolic(template) or _LOOKS_INSIDE.search(str(template))):
        raise Unsupported("a template that may look inside its arguments (write an f-string)")


def _show_all(*values: Value) -> None:
    explore(region := Region(role="doubts"), partial(_show, set(), *values))
    if region.has_effects:
        raise Unsupported(
            "printing an object that changes something when it is shown (move that to `update`)"
        )


def _show(seen: set[int], *values: Value) -> None:
    """Run each method that could turn one of the values, or a part of one, into text."""

    def show_one(value: Value) -> None:
        for name in _CONVERSIONS:
            if (method := special(value, name)) and is_users(method):
                call(method, value, *[""] * (name == "format"))
        items = collection_of(value).items if is_container(value) else ()
        _show(seen, *(fields_of(value) or {}).values(), *(part for item in items for part in item[1:3]))

    for value in values:
        if not (is_number(value) or id(value) in seen):
            seen.add(id(value))
            split(show_one, value)


def _print(*values: Value, file: Value = None, **named: Value) -> None:
    if is_symbolic(file) or is_users(type(file)):
        raise Unsupported("printing to an object of your own (call its method instead)")
    as_text(*values, **named)


def _warn(*values: Value, **named: Value) -> None:
    fail(is_in_try(), Doubt("a warning inside a `try` may be raised"))
    _show_all(*values)


def _log(logger: Value, /, *values: Value, **named: Value) -> None:
    """Logging catches what its own formatting raises."""
    if any(
        is_users(hook if callable(hook) else type(hook))
        for hook in _hooks_of(getattr(logger, "logger", logger))
    ):
        raise Unsupported("logging through a handler, a filter or a formatter of your own (call it instead)")
    template, *arguments = values[isinstance(values[0], int) :]
    _require_plain(template, arguments)
    _show_all(*values, *named.values())


def _hooks_of(logger: logging.Logger | None) -> Iterator[object]:
    while logger:
        for each in (logger, *logger.handlers):
            yield from (each, *each.filters, getattr(each, "formatter", None), getattr(each, "stream", None))
        logger = logger.parent


_SILENT: dict[Value, Value] = {
    print: _print,
    warnings.warn: _warn,
    **{getattr(logging, level): partial(_log, logging.root) for level in _LEVELS},
    **{getattr(home, level): _log for home in (logging.Logger, logging.LoggerAdapter) for level in _LEVELS},
}
MODELS |= {
    **_SILENT,
    **dict.fromkeys((str, repr, format), as_text),
    str.format: filled,
    str.join: lambda glue, parts, /: as_text(*map(operator.attrgetter("value"), collect(parts))),
}
ALWAYS |= {*_SILENT}
