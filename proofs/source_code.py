"""This module finds the syntax of a function, and makes sure that it is the code that runs."""

import ast
import linecache
from functools import lru_cache
from operator import attrgetter
from types import CodeType
from typing import Any

from learners.exact.rewriting import (
    MARK,
    Source,
    code_objects,
    parsed,
    rewritten,
    source_behind,
    without_pytest,
)

Definition = ast.FunctionDef | ast.Lambda
_span = attrgetter("lineno", "end_lineno", "col_offset", "end_col_offset")


@lru_cache(maxsize=4096)
def definition_of(code: CodeType, filename: str) -> Definition:
    """Return the syntax that compiles to this code object. The file is read again if its cached text does not match."""
    for _ in range(2):
        definitions, compiled = _parsed(source_behind(code, filename), filename.endswith(MARK))
        if without_pytest(code) in compiled:
            break
        linecache.checkcache(filename)
    else:
        raise Unsupported(f"{code.co_name}, whose source is missing or has changed since it was loaded")
    found = [
        node
        for node in definitions
        if getattr(node, "name", "<lambda>") == code.co_name
        and [*getattr(node, "decorator_list", ()), node][0].lineno == code.co_firstlineno
    ]
    if not found:
        raise Unsupported(f"the function {code.co_name}")
    matching = [node for node in found if len(found) == 1 or _span(node.body) in code.co_positions()]
    if len(matching) != 1:
        raise Unsupported("a lambda that shares its line with another (give it a line of its own)")
    return matching[0]


def source_of(function: Any) -> Definition:
    """Return the syntax of a function, or raise Unsupported if its source is missing or has changed."""
    return definition_of(function.__code__, function.__code__.co_filename)


@lru_cache(maxsize=64)
def _parsed(source: Source, exact: bool) -> tuple[list[Definition], set[CodeType]]:
    """Return the syntax and the compiled code of the functions in a file."""
    try:
        tree = rewritten(parsed(source)) if exact else parsed(source)
        compiled = compile(tree, "<source>", "exec", dont_inherit=True)
    except SyntaxError:
        return [], set()
    return [node for node in ast.walk(tree) if isinstance(node, Definition)], set(code_objects(compiled))


class Unsupported(Exception):
    """Unsupported is raised for a construct that cannot be translated. The translator adds the file and the line."""
