"""What a function's bytecode and source say of it, read without running it."""

import ast
import dis
from functools import cache
from types import CodeType, FunctionType

from learners.exact.rewriting import code_objects, without_pytest
from proofs.source_code import Unsupported, definition_of

# These say nothing of the source, and each release of Python puts them in other places.
_PADDING = ("EXTENDED_ARG", "PUSH_NULL", "NOP", "NOT_TAKEN")


@cache
def steps_of(code: CodeType) -> list[dis.Instruction]:
    """Return the instructions of the code, followed by those of each function that is defined within it."""
    steps = (step for inner in code_objects(without_pytest(code)) for step in dis.get_instructions(inner))
    return [step for step in steps if step.opname not in _PADDING]


def operands(function: FunctionType, *endings: str) -> set[str]:
    """Return the operands of the function's instructions whose names have one of these endings, such as `STORE_ATTR`."""
    return {step.argval for step in steps_of(function.__code__) if step.opname.endswith(endings)}


def names_in(function: FunctionType) -> set[str]:
    """Return the names of all the globals, attributes and modules that the function mentions."""
    return {name for code in code_objects(without_pytest(function.__code__)) for name in code.co_names}


def nodes_of(function: FunctionType) -> list[ast.AST]:
    """Return the nodes of the function's syntax. Code without source is taken to have a set and a float."""
    code = function.__code__
    try:
        return list(ast.walk(definition_of(code, code.co_filename)))
    except Unsupported:
        return [ast.Set([]), ast.Constant(0.0)]
