"""Finding the syntax of a function, and making sure that it is the code that runs."""

import ast
import linecache
from functools import lru_cache
from types import CodeType
from typing import Any

from learners.exact.rewriting import MARK, code_objects, rewritten

Definition = ast.FunctionDef | ast.Lambda


@lru_cache(maxsize=4096)
def definition_of(code: CodeType, filename: str) -> Definition:
    def parsed() -> tuple[ast.Module, set[CodeType]]:
        return _parsed("".join(linecache.getlines(filename)), filename.endswith(MARK))

    if code not in parsed()[1]:
        linecache.checkcache(filename)
    tree, compiled = parsed()
    if code not in compiled:
        raise Unsupported(f"{code.co_name}, whose source is missing or has changed since it was loaded")
    if code.co_name != "<lambda>":
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef) and code.co_firstlineno == min(
                [node.lineno, *(each.lineno for each in node.decorator_list)]
            ):
                return node
        raise Unsupported(f"the function {code.co_name}")
    spans = {span for span in code.co_positions() if span[2] or span[3]}
    lambdas = [
        node for node in ast.walk(tree) if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno
    ]
    matching = [node for node in lambdas if len(lambdas) == 1 or (_span(node.body) in spans)]
    if len(matching) != 1:
        raise Unsupported("a lambda that shares its line with another (give it a line of its own)")
    return matching[0]


def source_of(function: Any) -> Definition:
    return definition_of(function.__code__, function.__code__.co_filename)


def is_generated(function: object) -> bool:
    """Whether it has no file of its own, like the methods that `dataclass` writes."""
    return getattr(getattr(function, "__code__", None), "co_filename", "") == "<string>"


def _span(node: ast.expr) -> tuple[int, int | None, int, int | None]:
    return node.lineno, node.end_lineno, node.col_offset, node.end_col_offset


@lru_cache(maxsize=64)
def _parsed(source: str, exact: bool) -> tuple[ast.Module, set[CodeType]]:
    try:
        tree = rewritten(ast.parse(source)) if exact else ast.parse(source)
        return tree, set(code_objects(compile(tree, "<source>", "exec", dont_inherit=True)))
    except SyntaxError:
        return ast.Module([], []), set()


class Unsupported(Exception):
    """Names a construct that cannot be translated. The translator adds the file and the line."""
