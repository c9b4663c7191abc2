"""Rewriting a file's syntax tree, so that each float passes through `arithmetic.py`."""

import ast
import builtins
import copy
import linecache
import re
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType
from typing import Any

Source = str | ast.Module
_BUILT: dict[CodeType, ast.Module] = {}  # the syntax of functions that stand in no file
MARK = " (exact)"  # ends the file name of rewritten code
_COUNTING = ("count_nonzero", "size", "ndim")  # the functions of numpy that give one of Python's ints
# These make no float from exact numbers. A call of anything else may be a library's, so its result is looked at.
_EXACT_FUNCTIONS = {*dir(builtins), *dir(copy)} - {"pow"}
_EXACT_METHODS = {*dir(dict), *dir(list), *dir(set), *dir(copy)}
_LOGICAL = re.compile(r"(\w+\.)?logical_(and|or|xor|not)(\.\w+)?")
_UNORDERED = {ast.Is, ast.IsNot, ast.In, ast.NotIn}
_ROUNDINGS = ("int", "round", "floor", "ceil")
_FLOAT_TYPES = ("_exact_Fraction", "'float'", "'float64'", "np.float64", "numpy.float64")


def _call(helper: str, *arguments: ast.expr) -> ast.expr:
    """Make a call of one of the `HELPERS`, at the place of its first argument."""
    name = ast.copy_location(ast.Name(f"_exact_{helper}", ast.Load()), arguments[0])
    return ast.copy_location(ast.Call(name, list(arguments), []), name)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, tree: ast.Module) -> None:
        self._numpys = {  # the names that stand for numpy, or for something of numpy's
            alias.asname or alias.name
            for node in ast.walk(tree)
            if isinstance(node, ast.Import | ast.ImportFrom)
            for alias in node.names
            if getattr(node, "module", alias.name) == "numpy"
        }

    def visit(self, node: Any) -> Any:
        """Rewrite the parts of a node, and then the node itself. A pattern of `match` stays as it is written."""
        if not isinstance(node, ast.MatchValue):
            self.generic_visit(node)
        match node:
            case ast.Constant(float()):
                return _call("exact_number", node)
            case ast.Name("float"):  # so that `defaultdict(float)` and `isinstance` still work
                node.id = "_exact_Fraction"
            case ast.BinOp(_, ast.Div(), right):
                node.right = _call("as_divisor", right)
            case ast.BinOp(left, ast.Pow(), right) if not isinstance(right, ast.Constant):
                return _call("power", left, right)
            case ast.BinOp(left, ast.FloorDiv(), right) if self._numpys:
                return _call("floor_quotient", left, right)
            case ast.BinOp(ast.Compare(), ast.Add(), ast.Compare()) if self._numpys:
                node.left = _call("addable", node.left)
            case ast.UnaryOp(ast.Invert(), operand):
                node.operand = _call("invertible", operand)
            case ast.Compare(left, ops, rights) if _UNORDERED.isdisjoint(map(type, ops)):
                # A float that has come in unseen, as within what a library returns, must not decide anything.
                node.left, *node.comparators = (_call("compared", side) for side in (left, *rights))
            case ast.AugAssign(target, op, value):
                if isinstance(op, ast.Div):
                    node.value = _call("as_divisor", value)
                elif self._numpys and isinstance(op, ast.FloorDiv) and not isinstance(target, ast.Subscript):
                    old = copy.copy(target)
                    old.ctx = ast.Load()
                    node.value = _call("whole_divisor", value, old)
                return self._settling(node, target)
            case ast.Assign(targets):
                return self._settling(
                    node, *(part for whole in targets for part in getattr(whole, "elts", [whole]))
                )
            case ast.Expr(value):
                node.value = _unchecked(value)
                match node.value:
                    case ast.Call(ast.Attribute(container, "fill")):
                        return self._settling(node, container)
            case ast.Call():
                return self._checked(node)
        return node

    def _settling(self, node: ast.stmt, *targets: ast.expr) -> list[ast.stmt]:
        """Return the statement, and then a call for each container that it stores in, in case that is an array."""
        statements = [node]
        for target in targets if self._numpys else ():
            while isinstance(target, ast.Subscript):
                target = target.value
            if isinstance(target, ast.Name | ast.Attribute) and isinstance(target.ctx, ast.Load):
                statements.append(ast.copy_location(ast.Expr(_call("settle", target)), node))
        return statements

    def _checked(self, node: ast.Call) -> ast.expr:
        """Return the call, inside the helper that makes its result exact."""
        owner, _, name = (callee := ast.unparse(node.func)).rpartition(".")
        is_numpys = (owner or name) in self._numpys
        if name in _ROUNDINGS and owner in ("", "math") and not is_numpys:
            node.args = list(map(_unchecked, node.args))
            return node
        if name == "astype":
            node.args[:1] = map(_exact_dtype, node.args[:1])
        for keyword in node.keywords:
            if keyword.arg == "dtype":
                keyword.value = _exact_dtype(keyword.value)
        if _LOGICAL.fullmatch(callee):
            return _call("as_truth", node)
        if name == "_exact_Fraction" and len(node.args) == 1:
            return _call("as_float", *node.args)
        if name == "tolist":
            return _call("as_pythons", node)
        if is_numpys and name not in _COUNTING:
            return _call("numpys_result", node)
        is_exact = owner in ("self", "super()") or name in (_EXACT_METHODS if owner else _EXACT_FUNCTIONS)
        return node if is_exact else _call("exact_result", node)


def _exact_dtype(dtype: ast.expr) -> ast.expr:
    """Return `object` in place of a dtype that means float, so that an array of fractions stays the same array
    wherever one of floats would.
    """
    is_float = ast.unparse(dtype) in _FLOAT_TYPES
    return ast.copy_location(ast.Name("object", ast.Load()), dtype) if is_float else dtype


def _unchecked(node: ast.expr) -> ast.expr:
    """Return a call without the helper that makes its result exact, for a result that is dropped or at once
    rounded to an int.
    """
    match node:
        case ast.Call(ast.Name("_exact_exact_result" | "_exact_numpys_result"), [call]):
            return call
    return node


def rewritten(tree: ast.Module) -> ast.Module:
    return _Rewriter(tree).visit(tree)  # type: ignore[no-any-return]


def code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_objects(constant)


def compiled(tree: ast.Module, filename: str) -> CodeType:
    """Compile syntax that was built from parts of a file, and keep it as the source of its functions."""
    code = compile(ast.fix_missing_locations(tree), filename, "exec", dont_inherit=True)
    _BUILT.update(dict.fromkeys(code_objects(code), tree))
    return code


def source_behind(code: CodeType, filename: str) -> Source:
    """Return the text of a function's file, or the syntax that the function was built from."""
    return _BUILT.get(code) or "".join(linecache.getlines(filename))


def without_pytest(code: CodeType) -> CodeType:
    """Return the code that a function's file compiles to, if pytest has rewritten its asserts, and otherwise its own.

    The file is rewritten again, so code that has any other difference from the file is not found.
    """
    if not any("@pytest_ar" in inner.co_names for inner in code_objects(code)):
        return code
    return _before_pytest(code, "".join(linecache.getlines(code.co_filename)))


@lru_cache(maxsize=4096)
def _before_pytest(code: CodeType, source: str) -> CodeType:
    """Return the code that pytest rewrote into `code`, if the source has it. Equal code from two files is cached apart."""
    from _pytest.assertion.rewrite import rewrite_asserts

    tested = ast.parse(source)
    if any(isinstance(node, ast.ExceptHandler) and node.name for node in ast.walk(tested)):
        return code  # The file might read the text of a failed assert, which is all that pytest changes.
    rewrite_asserts(tested, source.encode())
    written, rewritten = (
        {(inner.co_qualname, inner.co_firstlineno): inner for inner in code_objects(whole)}
        for whole in (compile(text, code.co_filename, "exec", dont_inherit=True) for text in (source, tested))
    )
    place = code.co_qualname, code.co_firstlineno
    return written[place] if rewritten.get(place) == code else code


def parsed(source: Source) -> ast.Module:
    """Return a new tree of the source, which the caller may change."""
    return ast.parse(source) if isinstance(source, str) else copy.deepcopy(source)


@lru_cache(maxsize=64)
def counterparts(filename: str, source: Source) -> dict[CodeType, CodeType]:
    """Return for each code object of a file its rewritten version.

    The rewriting adds no function, so both compilations have theirs in the same order.
    """
    linecache.cache[filename + MARK] = 0, None, linecache.getlines(filename), filename + MARK
    trees = parsed(source), rewritten(parsed(source))
    plain, exact = (code_objects(compile(tree, filename + MARK, "exec", dont_inherit=True)) for tree in trees)
    pairs = dict(zip(plain, exact, strict=True))
    if not isinstance(source, str):
        _BUILT.update(dict.fromkeys(pairs.values(), source))
    return pairs
