"""Finding the syntax of a function and making sure that it is the code that runs, and what both translators ask of Python."""

import ast
import builtins
import inspect
import linecache
import sys
from collections.abc import Callable, Iterable
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from learners.exact.rewriting import MARK, code_objects, rewritten

Definition = ast.FunctionDef | ast.Lambda
_COMPREHENSION = ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp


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


@lru_cache(maxsize=4096)
def body_of(definition: Definition) -> list[ast.stmt]:
    """The statements of a function. A lambda has one, which returns its expression."""
    body = definition.body
    return body if isinstance(body, list) else [ast.copy_location(ast.Return(body), body)]


def plain_signature(function: FunctionType) -> inspect.Signature:
    """The function's own signature, rather than that of one which it wraps. Starred parameters are refused."""
    signature = inspect.signature(function, follow_wrapped=False)
    if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in signature.parameters.values()):
        raise Unsupported(f"{function.__name__}, which has starred parameters")
    return signature


def keywords_of(call: ast.Call) -> dict[str, ast.expr]:
    """The arguments that are given by name. A `**` is refused."""
    if any(each.arg is None for each in call.keywords):
        raise Unsupported("`**` in a call")
    return {str(each.arg): each.value for each in call.keywords}


def outer_value(function: FunctionType, name: str, default: object) -> object:
    """What a name that is not local means in the function: a variable of its closure, a global or a built-in."""
    if name in function.__code__.co_freevars:
        return (function.__closure__ or ())[function.__code__.co_freevars.index(name)].cell_contents
    return function.__globals__.get(name, vars(builtins).get(name, default))


def first_defined(classes: Iterable[type], name: str, default: object = None) -> Any:
    """The entry of that name in the first of the classes that has one of its own."""
    return next((vars(base)[name] for base in classes if name in vars(base)), default)


def has_named_fields(kind: type) -> bool:
    """Whether it is a named tuple or a subclass of one, whatever methods it has."""
    return issubclass(kind, tuple) and hasattr(kind, "_fields")


def is_among(value: object, others: Iterable[object]) -> bool:
    """Like `in`, but by identity, so that no `__eq__` runs."""
    return any(value is other for other in others)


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


@lru_cache(maxsize=1 << 16)
def names_in(node: ast.AST) -> frozenset[str]:
    return frozenset(inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name))


def stored_in(*nodes: ast.AST) -> list[str]:
    """The names that are assigned or deleted anywhere inside the nodes, each as often as it is."""
    return [
        each.id
        for node in nodes
        for each in ast.walk(node)
        if isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Load)
    ]


def targets_of(loops: Iterable[ast.comprehension]) -> frozenset[str]:
    """The names that these loops of a comprehension bind."""
    return frozenset(name for loop in loops for name in names_in(loop.target))


@lru_cache(maxsize=4096)
def assigned_in(definition: Definition) -> frozenset[str]:
    """The names that are local to a function. Comprehensions and inner functions have their own."""
    names = {argument.arg for argument in ast.walk(definition.args) if isinstance(argument, ast.arg)}
    pending: list[ast.AST] = list(body_of(definition))
    while pending:
        match node := pending.pop():
            case (
                ast.FunctionDef(name)
                | ast.AsyncFunctionDef(name)
                | ast.ClassDef(name)
                | ast.Name(name, ast.Store() | ast.Del())
            ):
                names.add(name)
            case ast.alias(name, renamed):
                names.add(renamed or name.partition(".")[0])
            case ast.comprehension():
                pending += node.ifs  # `:=` there binds in the function
            case (
                ast.ExceptHandler(name=str(name))
                | ast.MatchAs(name=str(name))
                | ast.MatchStar(name=str(name))
                | ast.MatchMapping(rest=str(name))
            ):
                names.add(name)
                pending += ast.iter_child_nodes(node)
            case _ if not isinstance(node, ast.Lambda):
                pending += ast.iter_child_nodes(node)
    return frozenset(names)


@lru_cache(maxsize=4096)
def require_plain_function(definition: Definition) -> None:
    """These change what the whole function means, even on a path that never runs them."""
    for node in ast.walk(definition):
        if isinstance(node, ast.Yield | ast.YieldFrom | ast.Global | ast.Nonlocal):
            raise Unsupported(f"a function with `{ast.unparse(node).strip('(').split()[0].rstrip(')')}`")
        name = node.id if isinstance(node, ast.Name) else node.arg if isinstance(node, ast.arg) else ""
        if is_private(name):
            raise Unsupported(f"the private name `{name}`, which Python renames inside a class")
        if isinstance(node, ast.GeneratorExp if sys.version_info >= (3, 12) else _COMPREHENSION):
            outside = set(ast.walk(node.generators[0].iter))
            if any(is_super(inner) for inner in ast.walk(node) if inner not in outside):
                raise Unsupported("`super()` inside a comprehension, where Python cannot use it")


def is_private(name: str) -> bool:
    """Whether Python renames it inside a class."""
    return name.startswith("__") and not name.endswith("__")


def require_callable_with(model: Callable[..., object], /, *arguments: object, **keywords: object) -> None:
    """Refuses a call of a built-in with arguments that its model does not take."""
    try:
        inspect.signature(model).bind(*arguments, **keywords)
    except TypeError:
        raise Unsupported("a call with these arguments") from None


def is_super(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name("super"), []):
            return True
    return False


class NativeForm(NamedTuple):
    code: CodeType
    names: tuple[str, ...]  # those that it reads
    defers: bool  # it makes a lambda or a generator, which would go on reading their present values


@lru_cache(maxsize=1 << 16)
def native_form(node: ast.expr) -> NativeForm | None:
    """The expression compiled, for when all of the names that it reads are concrete."""
    inner = list(ast.walk(node))
    if isinstance(getattr(node, "ctx", None), ast.Store):  # the target of `+=`, which is read too
        return None
    lazy = (ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)
    if isinstance(node, ast.Name | ast.Starred | ast.Lambda | ast.GeneratorExp) or "super" in names_in(node):
        return None
    if any(isinstance(each, lazy) or getattr(each, "attr", "").startswith("__") for each in inner):
        return None
    if any(isinstance(each, ast.Compare) and _asks_identity(each) for each in inner):
        return None
    code = compile(ast.Expression(node), "<expression>", "eval")
    read = {name for each in code_objects(code) for name in each.co_names}
    defers = any(isinstance(each, ast.Lambda | ast.GeneratorExp) for each in inner)
    return NativeForm(code, tuple(sorted(read & names_in(node))), defers)


def _asks_identity(node: ast.Compare) -> bool:
    return any(
        isinstance(op, ast.Is | ast.IsNot) and not isinstance(other, ast.Constant)
        for op, other in zip(node.ops, node.comparators, strict=True)
    )


class Unsupported(Exception):
    """Names a construct that cannot be translated. The interpreter adds the file and the line."""
