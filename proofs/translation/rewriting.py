"""Compiling a function again, so that its operations, its control flow and its stores call the runtime.

Each statement becomes an expression, each block a lambda, and each local variable holds a Cell. CPython still binds the
arguments, finds the globals and builds the closures. A comprehension becomes the generator function that it abbreviates.
"""

import ast
import copy
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from types import CellType, CodeType, FrameType, FunctionType
from typing import Any

from learners.exact.rewriting import MARK, code_objects
from learners.origins import is_installed
from proofs.source_code import Definition, Unsupported, definition_of

# The names that the rewritten code binds. Python source cannot spell them.
_RUNTIME, _VALUE, _FRAME, _LOOP, _TURN, _ERROR, _EMIT, _CARE, _SOURCE = (f"<{i}>" for i in range(9))
_HELD = "!"  # ends the name under which a capture waits until its whole pattern fits
_NAME = "<translated>"  # of every code object that is made here
_OUR_OWN_STEPS = "translation", "every_n", "states", "engines"  # folders whose lines mean nothing to a user
_COLLECTORS = {ast.ListComp: "list", ast.SetComp: "set", ast.DictComp: "dict"}
_ADVICE = {
    ast.With: "a `with` statement (move its body out of it)",
    ast.ClassDef: "a class inside a function (define it outside)",
}
Expression = ast.expr


def _name(name: str) -> Expression:
    return ast.Name(name, ast.Load())


def _node(value: Any) -> Expression:
    if isinstance(value, list):
        return ast.Tuple(list(map(_node, value)), ast.Load())
    return value if isinstance(value, ast.expr) else ast.Constant(value)


def _run(name: str, *arguments: Any) -> ast.Call:
    """A call of one of the runtime's functions."""
    return ast.Call(ast.Subscript(_name(_RUNTIME), _node(name), ast.Load()), list(map(_node, arguments)), [])


def _lambda(body: Any, *names: str) -> Expression:
    return ast.Lambda(ast.arguments([], list(map(ast.arg, names)), None, [], [], None, []), _node(body))


def _is_private(name: str) -> bool:
    return name.startswith("__") and not name.endswith("__")


def _site(node: Any) -> tuple[int, ...]:
    return node.lineno, node.col_offset, node.end_col_offset


class _Rewriter(ast.NodeVisitor):
    """Each method returns the expression that does what its node does."""

    def __init__(self, code: CodeType) -> None:
        self._spelled = [name for each in code_objects(code) for name in each.co_names]
        self._stored: list[str] = []  # in the present function
        self._shared: list[str] = []  # which it declares `global` or `nonlocal`
        self._first, self._yields, self._jumps = "", 0, 0

    def visit(self, node: Any) -> Any:
        try:
            made = node and super().visit(node)
        except Unsupported as construct:  # it is refused only if it is reached
            made = _run("refuse", str(construct))
        return ast.copy_location(_node(made), node) if hasattr(node, "lineno") else made

    def generic_visit(self, node: Any) -> Any:
        raise Unsupported(_ADVICE.get(type(node), f"a {type(node).__name__} in this place"))

    def _all(self, nodes: Iterable[Any]) -> list[Any]:
        return list(map(self.visit, nodes))

    def _block(self, body: Sequence[Any]) -> Expression:
        return ast.Subscript(_node([*self._all(body), None]), _node(-1), ast.Load())

    def _attribute(self, name: str) -> str:
        """Inside a class Python renames a private name, and the compiled function has the new one."""
        if not _is_private(name):
            return name
        if len(found := {each for each in self._spelled if each.endswith(name)}) != 1:
            raise Unsupported(f"the private name `{name}` (give it one underscore)")
        return found.pop()

    def visit_Constant(self, node: ast.Constant) -> Expression:
        return node

    def visit_Name(self, node: ast.Name) -> Expression:
        if _is_private(node.id):
            raise Unsupported(f"the private name `{node.id}` (give it one underscore)")
        return _run("load", _name(node.id))

    def visit_Attribute(self, node: ast.Attribute) -> Expression:
        return _run("getattr", self.visit(node.value), self._attribute(node.attr))

    def visit_Subscript(self, node: ast.Subscript) -> Expression:
        return _run("getitem", *self._all([node.value, node.slice]))

    def visit_Slice(self, node: ast.Slice) -> Expression:
        return _run("slice", *self._all([node.lower, node.upper, node.step]))

    def visit_BinOp(self, node: ast.BinOp) -> Expression:
        return _run(type(node.op).__name__, *self._all([node.left, node.right]))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Expression:
        read = self._test if isinstance(node.op, ast.Not) else self.visit
        return _run(type(node.op).__name__, read(node.operand))

    def visit_Compare(self, node: ast.Compare) -> Expression:
        left, *rights = self._all([node.left, *node.comparators])
        links = [[type(op).__name__, _lambda(right)] for op, right in zip(node.ops, rights, strict=True)]
        return _run("compare", _site(node), left, *links)

    def _test(self, node: ast.expr) -> Expression:
        """Only its truth matters, so the operands of `and` and `or` need no merging."""
        made = self.visit_BoolOp(node, self._test) if isinstance(node, ast.BoolOp) else self.visit(node)
        return ast.copy_location(_run("test", _site(node), made), node)

    def visit_BoolOp(self, node: ast.BoolOp, read: Any = None) -> Expression:
        made: Expression = (read := read or self.visit)(node.values[-1])
        for operand in reversed(node.values[:-1]):
            made = _run("stop_at", isinstance(node.op, ast.Or), _site(operand), read(operand), _lambda(made))
        return made

    def visit_IfExp(self, node: ast.IfExp) -> Expression:
        return _run("branch", self._test(node.test), *map(_lambda, self._all([node.body, node.orelse])))

    def visit_Call(self, node: ast.Call) -> Expression:
        if ast.unparse(node) == "super()":
            if not self._first:
                raise Unsupported("`super()` inside a comprehension or a lambda (name the base class)")
            return _run("call", _name("super"), _name("__class__"), _run("load", _name(self._first)))
        made = _run("call", *self._all([node.func, *node.args]))
        for each in node.keywords:
            value = self.visit(each.value)
            made.keywords.append(ast.keyword(each.arg, value if each.arg else _run("keywords", value)))
        return made

    def visit_Starred(self, node: ast.Starred) -> Expression:
        return ast.Starred(_run("spread", self.visit(node.value)), ast.Load())

    def visit_Tuple(self, node: ast.Tuple | ast.List | ast.Set) -> Expression:
        parts = [
            _run("items", self.visit(each.value))
            if isinstance(each, ast.Starred)
            else _run("item", self.visit(each))
            for each in node.elts
        ]
        return _run("display", type(node).__name__.lower(), *parts)

    visit_List = visit_Set = visit_Tuple

    def visit_Dict(self, node: ast.Dict) -> Expression:
        parts = [
            _run("pair", *self._all([key, value])) if key else _run("entries", self.visit(value))
            for key, value in zip(node.keys, node.values, strict=True)
        ]
        return _run("display", "dict", *parts)

    def visit_JoinedStr(self, node: ast.JoinedStr) -> Expression:
        return _run("text", *self._all(node.values))

    def visit_FormattedValue(self, node: ast.FormattedValue) -> Expression:
        field = "{!" + chr(node.conversion) + ":{}}" if node.conversion > 0 else "{:{}}"
        return _run("format", field, self.visit(node.value), self.visit(node.format_spec) or "")

    def visit_GeneratorExp(self, node: Any) -> Expression:
        source, outer = self.visit(node.generators[0].iter), self._stored
        element = ast.Tuple([node.key, node.value]) if isinstance(node, ast.DictComp) else node.elt
        self._stored, first, self._first = [], self._first, ""
        body: Expression = ast.Call(_name(_EMIT), [self.visit(ast.copy_location(element, node))], [])
        for loop in reversed(node.generators):
            for test in reversed(loop.ifs):
                body = _run("branch", self._test(test), _lambda(body))
            items = _name(_SOURCE) if loop is node.generators[0] else self.visit(loop.iter)
            turn = _lambda([self._store(loop.target), body, None], _VALUE)
            body = _run("iterate", items, turn, _name(_CARE), _site(loop.iter))
        walrus = [each.target.id for each in ast.walk(node) if isinstance(each, ast.NamedExpr)]
        own = sorted(set(self._stored).difference(walrus))
        self._stored, self._first = outer + walrus, first
        frame = _run("frame", _lambda(body, _FRAME, *own), [], len(own))
        made = _run("comprehension", _lambda(frame, _SOURCE, _EMIT, _CARE), source)
        return _run(_COLLECTORS[type(node)], made) if type(node) in _COLLECTORS else made

    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp

    def function(self, node: Definition, parameters: ast.arguments, local: Iterable[str] = ()) -> ast.Lambda:
        """`local` has the names that CPython takes for local, though only refused code may assign them."""
        outer = dict(vars(self))
        given = [each.arg for each in _own(parameters)]
        self._stored, self._shared, self._yields = list(local), [], 0
        self._first = next((each.arg for each in (*parameters.posonlyargs, *parameters.args)), "")
        body = self._block(node.body) if isinstance(node.body, list) else self.visit(node.body)
        own = sorted(set(self._stored).difference(given, self._shared))
        starred = [each.arg for each in (parameters.vararg, parameters.kwarg) if each]
        values = [_run("gathered", _name(name)) if name in starred else _name(name) for name in given]
        made: Expression = _run("frame", _lambda(body, _FRAME, *given, *own), values, len(own))
        if self._yields:
            made = _run("generator", _lambda(made, _EMIT, _CARE))
        vars(self).update(outer)
        return ast.copy_location(ast.Lambda(parameters, made), node)

    def visit_Lambda(self, node: Definition) -> Expression:
        parameters = _bare(node.args, self._all(node.args.defaults), self._all(node.args.kw_defaults))
        return _run("function", self.function(node, parameters))

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Expression:
        made = self.visit_Lambda(node)
        for decorator in reversed(node.decorator_list):
            made = _run("call", self.visit(decorator), made)
        return self._bind(node.name, made)

    def visit_Yield(self, node: ast.Yield | ast.YieldFrom) -> Expression:
        self._yields += 1
        if isinstance(node, ast.YieldFrom):
            return _run("iterate", self.visit(node.value), _name(_EMIT))
        return _run("emit", _name(_EMIT), self.visit(node.value))

    visit_YieldFrom = visit_Yield

    def _bind(self, name: str, value: Any) -> Expression:
        self._stored.append(name)
        return _run("write", _name(name), value)

    def _place(self, target: ast.Attribute | ast.Subscript) -> list[Any]:
        """How the place is spelled in the runtime's names, its owner, and its name or its index."""
        if isinstance(target, ast.Attribute):
            return ["attr", self.visit(target.value), self._attribute(target.attr)]
        return ["item", *self._all([target.value, target.slice])]

    def _store(self, target: Any) -> Expression:
        """Put the value of the enclosing lambda's parameter into the target."""
        if isinstance(target, ast.Name):
            return self._bind(target.id, _name(_VALUE))
        if isinstance(target, ast.Starred):
            return self._store(target.value)
        if isinstance(target, ast.Tuple | ast.List):
            stores = [_lambda(self._store(each), _VALUE) for each in target.elts]
            return _run("unpack", _name(_VALUE), [isinstance(e, ast.Starred) for e in target.elts], *stores)
        kind, *place = self._place(target)
        return _run(f"set{kind}", *place, _name(_VALUE))

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign) -> Any:
        stores = list(map(self._store, node.targets if isinstance(node, ast.Assign) else [node.target]))
        return node.value and ast.Call(_lambda(stores, _VALUE), [self.visit(node.value)], [])

    visit_AnnAssign = visit_Assign

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Expression:
        return self._bind(node.target.id, self.visit(node.value))

    def visit_AugAssign(self, node: ast.AugAssign) -> Expression:
        operation, value = f"{type(node.op).__name__}=", self.visit(node.value)
        if isinstance(node.target, ast.Name):
            return self._bind(node.target.id, _run(operation, self.visit(node.target), value))
        return _run("augment", *self._place(node.target), operation, _lambda(value))

    def visit_Delete(self, node: ast.Delete) -> Any:
        if not all(isinstance(each, ast.Subscript) for each in node.targets):
            raise Unsupported("`del` of a variable or a field (give it the value None)")
        return [_run("delitem", *self._place(each)[1:]) for each in node.targets]  # type: ignore[arg-type]

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> Any:
        names = [each.asname or each.name.partition(".")[0] for each in node.names]
        return [self._bind(name, _run("imported", ast.unparse(node), name)) for name in names]

    visit_ImportFrom = visit_Import

    def visit_Global(self, node: ast.Global | ast.Nonlocal | ast.Pass) -> None:
        self._shared += getattr(node, "names", [])

    visit_Nonlocal = visit_Pass = visit_Global

    def visit_Expr(self, node: ast.Expr) -> Any:
        return self.visit(node.value)

    def visit_If(self, node: ast.If) -> Expression:
        return _run(
            "branch",
            self._test(node.test),
            _lambda(self._block(node.body)),
            _lambda(self._block(node.orelse)),
        )

    def visit_For(self, node: ast.For | ast.While) -> Expression:
        jumps = self._jumps
        body = self._block(node.body)
        if self._jumps > jumps:
            body = _run("scoped", _lambda(body, _TURN))
        orelse = _lambda(self._block(node.orelse))
        if isinstance(node, ast.While):
            return _run("repeat", _lambda(self._test(node.test)), _lambda(body, _LOOP), orelse)
        turn = _lambda([self._store(node.target), body], _LOOP, _VALUE)
        return _run("loop", _site(node), self.visit(node.iter), turn, orelse)

    visit_While = visit_For

    def visit_Break(self, node: ast.Break) -> Expression:
        return _run("leave", _name(_LOOP))

    def visit_Continue(self, node: ast.Continue) -> Expression:
        self._jumps += 1
        return _run("leave", _name(_TURN))

    def visit_Return(self, node: ast.Return) -> Expression:
        return _run("leave", _name(_FRAME), self.visit(node.value))

    def visit_Raise(self, node: ast.Raise) -> Expression:
        parts = [self.visit(node.exc) or _name(_ERROR), self.visit(node.cause)]
        return _run("raise", _lambda(ast.Subscript(_node(parts), _node(0), ast.Load())))

    def visit_Assert(self, node: ast.Assert) -> Expression:
        return _run("assert", self._test(node.test), _lambda(self.visit(node.msg)))

    def visit_Try(self, node: ast.Try) -> Expression:
        yields, body = self._yields, self._block(node.body)
        handlers = [
            [
                _lambda(self.visit(each.type)),
                _lambda([self._bind(each.name or _HELD, _name(_ERROR)), self._block(each.body)], _ERROR),
            ]
            for each in node.handlers
        ]
        made = _run("attempt", _lambda(body), _lambda(self._block(node.orelse)), *handlers)
        if node.finalbody or self._yields > yields:
            raise Unsupported("`finally`, or `yield` inside `try` (move that code after the `try`)")
        return made

    def visit_Match(self, node: ast.Match) -> Expression:
        made = _node(None)
        for case in reversed(node.cases):
            names = [each.name for each in ast.walk(case.pattern) if isinstance(each, ast.MatchAs)]
            binds = [self._bind(name, _run("load", _name(name + _HELD))) for name in names if name]
            fits = _run("captures", self._pattern(case.pattern), _lambda(binds))
            if case.guard:
                fits = _run("stop_at", False, _site(case.guard), fits, _lambda(self._test(case.guard)))
            made = _run(
                "branch",
                _run("test", _site(case.pattern), fits),
                _lambda(self._block(case.body)),
                _lambda(made),
            )
        return ast.Call(_lambda(made, _VALUE), [self.visit(node.subject)], [])

    def _pattern(self, node: ast.pattern | None) -> Expression:
        """Whether the value of the enclosing lambda's parameter fits the pattern."""
        subject = _name(_VALUE)
        match node:
            case None:
                return _node(True)
            case ast.MatchValue(value):
                return _run("Eq", subject, self.visit(value))
            case ast.MatchSingleton(value):
                return _run("Is", subject, value)
            case ast.MatchAs(inner, name):
                bind = _lambda(self._bind(f"{name}{_HELD}", subject))
                return _run("captures", self._pattern(inner), bind)
            case ast.MatchOr(options) | ast.MatchSequence(options):
                kind = type(node).__name__
                return _run(kind, subject, *(_lambda(self._pattern(each), _VALUE) for each in options))
        raise Unsupported("this pattern (match values, tuples and names, or use `if`)")


def _own(parameters: ast.arguments) -> list[ast.arg]:
    every = (
        *parameters.posonlyargs,
        *parameters.args,
        parameters.vararg,
        *parameters.kwonlyargs,
        parameters.kwarg,
    )
    return [each for each in every if each]


def _bare(parameters: ast.arguments, defaults: list[Any], keyword_defaults: list[Any]) -> ast.arguments:
    """A lambda's parameters have no annotations."""
    made = copy.deepcopy(parameters)
    made.defaults, made.kw_defaults = defaults, keyword_defaults
    for each in _own(made):
        each.annotation = None
    return made


def _locals_of(code: CodeType, definition: Definition) -> set[str]:
    """Since Python 3.12 a function's variables include those of its comprehensions, which are not its own."""
    loops = (node.target for node in ast.walk(definition) if isinstance(node, ast.comprehension))
    inner = {node.id for target in loops for node in ast.walk(target) if isinstance(node, ast.Name)}
    return {*code.co_varnames, *code.co_cellvars} - inner


def _marked(code: CodeType) -> CodeType:
    inner = tuple(_marked(each) if isinstance(each, CodeType) else each for each in code.co_consts)
    return code.replace(co_name=_NAME, co_consts=inner)


@lru_cache(maxsize=4096)
def _rewritten_code(code: CodeType, filename: str) -> CodeType:
    definition = definition_of(code, filename)
    parameters = _bare(definition.args, [], [None] * len(definition.args.kwonlyargs))
    function = _Rewriter(code).function(definition, parameters, _locals_of(code, definition))
    made = _lambda(function, _RUNTIME, *code.co_freevars)
    tree = ast.fix_missing_locations(ast.Expression(ast.copy_location(made, definition)))
    return _marked([*code_objects(compile(tree, filename, "eval", dont_inherit=True))][2])


def rewritten(function: FunctionType, runtime: CellType) -> FunctionType:
    """The function, with its own globals, closure and defaults. The cell holds the runtime's functions by name."""
    own = function.__code__
    code = _rewritten_code(own, own.co_filename)
    cells = {_RUNTIME: runtime, **dict(zip(own.co_freevars, function.__closure__ or (), strict=True))}
    closure = tuple(cells[name] for name in code.co_freevars)
    made = FunctionType(code, function.__globals__, function.__name__, function.__defaults__, closure)
    made.__kwdefaults__ = function.__kwdefaults__
    return made


def line_among(frames: Iterable[tuple[FrameType, int]]) -> tuple[str, int]:
    """The file and line that were being translated: the innermost of the user's, or else of any learner's."""
    places = [(frame.f_code.co_filename, line) for frame, line in frames if frame.f_code.co_name == _NAME]
    filename, line = max([("", 0), *reversed(places)], key=lambda place: _interest_in(place[0]))
    return filename.removesuffix(MARK), line


@cache
def _interest_in(filename: str) -> int:
    return bool(filename) and (
        Path(filename).parent.name not in _OUR_OWN_STEPS if is_installed(filename) else 2
    )
