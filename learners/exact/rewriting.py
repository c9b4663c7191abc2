"""Rewriting a file's syntax tree, so that each float passes through `arithmetic.py`."""

import ast
import builtins
import copy
import linecache
import re
from collections.abc import Iterator
from functools import lru_cache
from types import (
    CodeType,
)

MARK = " (exact)"  # ends the file name of rewritten code
_COUNTING = ("count_nonzero", "size", "ndim")  # the functions of numpy that give one of Python's ints
# These make no float from exact numbers. A call of anything else may be a library's, so its result is looked at.
_EXACT_FUNCTIONS = {*dir(builtins), *dir(copy)} - {"pow"}
_EXACT_METHODS = {*dir(dict), *dir(list), *dir(set), *dir(copy)}
_LOGICAL = re.compile(r"(\w+\.)?logical_(and|or|xor|not)(\.\w+)?")
_ROUNDINGS = ("int", "round", "floor", "ceil")
_FLOAT_TYPES = ("_exact_Fraction", "'float'", "'float64'", "np.float64", "numpy.float64")


class _Rewriter(ast.NodeTransformer):
    def __init__(self, tree: ast.Module) -> None:
        self._numpys = {  # the names that stand for numpy, or for something of numpy's
            alias.asname or alias.name
            for node in ast.walk(tree)
            if isinstance(node, ast.Import | ast.ImportFrom)
            for alias in node.names
            if getattr(node, "module", alias.name) == "numpy"
        }

    def _call(self, helper: str, *arguments: ast.expr) -> ast.expr:
        name = ast.copy_location(ast.Name(f"_exact_{helper}", ast.Load()), arguments[0])
        return ast.copy_location(ast.Call(name, list(arguments), []), arguments[0])

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return self._call("exact_number", node) if type(node.value) is float else node

    def visit_Name(self, node: ast.Name) -> ast.expr:
        """The name `float` becomes `Fraction`, so that `defaultdict(float)` and `isinstance` still work."""
        return ast.copy_location(ast.Name("_exact_Fraction", node.ctx), node) if node.id == "float" else node

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.pattern:
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Div):
            node.right = self._call("as_divisor", node.right)
        elif isinstance(node.op, ast.Pow) and not isinstance(node.right, ast.Constant):
            return self._call("power", node.left, node.right)
        elif self._numpys and isinstance(node.op, ast.FloorDiv):
            return self._call("floor_quotient", node.left, node.right)
        elif (
            self._numpys
            and isinstance(node.op, ast.Add)
            and type(node.left) is type(node.right) is ast.Compare
        ):
            node.left = self._call("addable", node.left)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        """A float that has come in unseen, as within what a library returns, is caught before it decides anything."""
        self.generic_visit(node)
        if not any(isinstance(each, ast.Is | ast.IsNot | ast.In | ast.NotIn) for each in node.ops):
            node.left, *node.comparators = (
                self._call("compared", each) for each in (node.left, *node.comparators)
            )
        return node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Invert):
            node.operand = self._call("invertible", node.operand)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        self.generic_visit(node)
        if isinstance(node.op, ast.Div):
            node.value = self._call("as_divisor", node.value)
        elif (
            self._numpys and isinstance(node.op, ast.FloorDiv) and not isinstance(node.target, ast.Subscript)
        ):
            old = copy.copy(node.target)
            old.ctx = ast.Load()
            node.value = self._call("whole_divisor", node.value, old)
        return self._settling(node, [node.target])

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        self.generic_visit(node)
        return self._settling(
            node, [each for target in node.targets for each in getattr(target, "elts", [target])]
        )

    def _settling(self, node: ast.stmt, targets: list[ast.expr]) -> list[ast.stmt]:
        """The statement, and then a call for each container that it stores in, in case that is an array."""
        containers = []
        for target in targets if self._numpys else ():
            while isinstance(target, ast.Subscript):
                target = target.value
            if isinstance(target, ast.Name | ast.Attribute) and isinstance(target.ctx, ast.Load):
                containers.append(target)
        return [node, *(ast.copy_location(ast.Expr(self._call("settle", each)), node) for each in containers)]

    def visit_Expr(self, node: ast.Expr) -> list[ast.stmt]:
        node.value = _unchecked(self.visit(node.value))
        match node.value:
            case ast.Call(ast.Attribute(container, "fill")):
                return self._settling(node, [container])
        return [node]

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        owner, _, name = ast.unparse(node.func).rpartition(".")
        if name in _ROUNDINGS and owner in ("", "math") and (owner or name) not in self._numpys:
            node.args = list(map(_unchecked, node.args))
            return node
        typed = [each.value for each in node.keywords if each.arg == "dtype"] + node.args[:1] * (
            name == "astype"
        )
        if floats := [each for each in typed if ast.unparse(each) in _FLOAT_TYPES]:
            # An array of fractions then stays as it is, and stays the same array wherever one of floats would.
            exact = ast.copy_location(ast.Name("object", ast.Load()), floats[0])
            node.args = [exact if each in floats else each for each in node.args]
            for keyword in node.keywords:
                keyword.value = exact if keyword.value in floats else keyword.value
        if _LOGICAL.fullmatch(ast.unparse(node.func)):
            return self._call("as_truth", node)
        if name == "_exact_Fraction" and len(node.args) == 1:
            return self._call("as_float", *node.args)
        if name == "tolist":
            return self._call("as_pythons", node)
        if (owner or name) in self._numpys and name not in _COUNTING:
            return self._call("numpys_result", node)
        is_exact = owner in ("self", "super()") or name in (_EXACT_METHODS if owner else _EXACT_FUNCTIONS)
        return node if is_exact else self._call("exact_result", node)


def _unchecked(node: ast.expr) -> ast.expr:
    """The call itself, for a result that is dropped, or rounded to an int at once."""
    match node:
        case ast.Call(ast.Name("_exact_exact_result" | "_exact_numpys_result"), [call]):
            return call
    return node


def rewritten(tree: ast.Module) -> ast.Module:
    made: ast.Module = _Rewriter(tree).visit(tree)
    return made


def code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_objects(constant)


@lru_cache(maxsize=64)
def counterparts(filename: str, source: str) -> dict[CodeType, CodeType]:
    """The rewriting adds no function, so the two compilations have theirs in the same order."""
    linecache.cache[filename + MARK] = len(source), None, source.splitlines(keepends=True), filename + MARK
    trees = ast.parse(source), rewritten(ast.parse(source))
    plain, exact = (code_objects(compile(tree, filename + MARK, "exec", dont_inherit=True)) for tree in trees)
    return dict(zip(plain, exact, strict=True))
