"""The same source with exact fractions for its floats: `0.5`, `1/3` and `v / 3` mean what their author meant.

Functions are compiled again from a rewritten syntax tree, and nothing else in their file runs again. The translator
reads the same tree. A result that has no exact value, such as that of `math.exp`, is refused.
"""

import ast
import builtins
import copy
import linecache
import math
import re
import sys
from array import array
from collections import deque
from collections.abc import Callable, Iterator
from enum import Enum
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from importlib import import_module
from numbers import Number
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any, TypeVar

from learners.containers import map_values
from learners.errors import BrokenLearner, InvalidInput
from learners.origins import is_users

MARK = " (exact)"  # ends the file name of rewritten code
Made = TypeVar("Made")
_LARGEST_DENOMINATOR, _DIGITS = 10**6, 12
_COUNTING = ("count_nonzero", "size", "ndim")  # the functions of numpy that give one of Python's ints
# These make no float from exact numbers. A call of anything else may be a library's, so its result is looked at.
_EXACT_FUNCTIONS = {*dir(builtins), *dir(copy)} - {"pow"}
_EXACT_METHODS = {*dir(dict), *dir(list), *dir(set), *dir(copy)}
_LOGICAL = re.compile(r"(\w+\.)?logical_(and|or|xor|not)(\.\w+)?")
_ROUNDINGS = ("int", "round", "floor", "ceil")
_REBUILT = (dict, list, deque, set, frozenset, SimpleNamespace, partial, cached_property)
_FLOAT_TYPES = ("_exact_Fraction", "'float'", "'float64'", "np.float64", "numpy.float64")


class Float64(Fraction):
    """The exact number that stands for one of numpy's floats. Like that, it gives numpy's boolean when it is compared."""

    __slots__ = ()


def _as_numpy_does(name: str) -> Callable[..., object]:
    def operate(*operands: object) -> object:
        result = getattr(Fraction, name)(
            *[exact_number(each) if type(each) is float else each for each in operands]
        )
        if type(result) is bool:
            return import_module("numpy").bool_(result)
        return Float64(result) if type(result) is Fraction else result

    return operate


for _name in "add radd sub rsub mul rmul truediv rtruediv pow neg abs lt le gt ge eq hash".split():  # noqa: SIM905
    setattr(Float64, f"__{_name}__", _as_numpy_does(f"__{_name}__"))
Float64.__ne__ = lambda self, other: (self == other) ^ True if isinstance(other, Number) else NotImplemented  # type: ignore[method-assign]


def exact_number(value: Any) -> Any:
    """A float as the simple fraction that it stands for, and an array of floats as one of those. Ints stay as they are."""
    if type(value) is float and math.isfinite(value):
        return _simple_fraction(value) or Fraction(repr(value))
    if type(value).__module__ != "numpy" or getattr(getattr(value, "dtype", None), "kind", None) not in (
        "f",
        "O",
    ):
        return value
    if not value.shape:
        return _cell(value.item())
    cells = value.astype(object, copy=False)
    for place, cell in enumerate(cells.flat):
        if type(cell) is not Float64:
            cells.flat[place] = _cell(cell)
    return cells


def exact_result(value: Any) -> Any:
    """What rewritten code has not computed itself. A float that may have been rounded on its way is refused."""
    if type(value) in (int, bool, Fraction):
        return value
    if type(value) is array and value.typecode in "fd":
        raise BrokenLearner(
            "an array of the module `array` can hold only floats. Use a list, or drop --exact."
        )
    is_array = type(value).__module__ == "numpy" and hasattr(value, "flat")
    for number in value.ravel().tolist() if is_array else [value]:
        if type(number) is float and math.isfinite(number) and _simple_fraction(number) is None:
            raise BrokenLearner(
                f"the float {number} is no simple fraction, so the arithmetic would not be exact. It comes from a library, "
                "or was computed before --exact took hold, as a global or a default is. Write the number itself, as a "
                "decimal or a Fraction, round it at once with math.floor or math.ceil, or drop --exact."
            )
    return exact_number(value)


def _simple_fraction(number: float) -> Fraction | None:
    """A small multiple of a power of two, a quotient of small ints or a short decimal, if such a one rounds to it."""
    if (math.frexp(number)[0] * 2**20).is_integer():
        return Fraction(number)
    quotient = Fraction(number).limit_denominator(_LARGEST_DENOMINATOR)
    if float(quotient) != number or abs(quotient.numerator) * quotient.denominator > 10**_DIGITS:
        quotient = Fraction(f"{number:.{_DIGITS}g}")
    return quotient if float(quotient) == number else None


def compared(value: Any) -> Any:
    return exact_result(value) if isinstance(value, float) else value


def _cell(value: object) -> object:
    number = exact_number(value)
    return Float64(number) if type(number) in (int, bool, Fraction) else number


def numpys_result(value: Any) -> Any:
    """Where numpy gives Python's number, it would have given its own float. An int would lead to an array that truncates."""
    return Float64(value) if type(value) in (int, Fraction) else exact_result(value)


def floor_quotient(left: Any, right: Any) -> Any:
    quotient = left // right
    return (
        Fraction(quotient)
        if type(quotient) is int and (isinstance(left, Fraction) or isinstance(right, Fraction))
        else quotient
    )


def whole_divisor(divisor: Made, dividend: object) -> Made:
    if isinstance(divisor, Fraction) or isinstance(dividend, Fraction):
        raise BrokenLearner(
            "with --exact and numpy, `//=` would turn a float into an int. Write `x = x // y` in its place."
        )
    return divisor


def addable(value: Made) -> Made:
    """Two of numpy's booleans add up to their `or`. With fractions, Python's boolean may stand in the place of one."""
    if isinstance(value, bool):
        raise BrokenLearner(
            "with --exact and numpy, a sum of two comparisons may be a count or an `or`. Write int(...) around each, or `|` between them."
        )
    return value


def as_pythons(value: Any) -> Any:
    """What `tolist` gives holds Python's numbers."""
    return (
        list(map(as_pythons, value))
        if type(value) is list
        else Fraction(value)
        if type(value) is Float64
        else value
    )


def as_truth(value: Any) -> Any:
    """On arrays of fractions, numpy's logical functions give one of their operands in place of a boolean."""
    is_numpys = type(value).__module__ == "numpy" or isinstance(value, Fraction)
    return import_module("numpy").bool_(value) if is_numpys else exact_result(value)


def as_divisor(value: Any) -> Any:
    if type(value).__module__ == "numpy":
        return exact_number(value * 1.0 if value.dtype.kind in "biu" else value)
    return Fraction(value) if isinstance(value, int) else exact_number(value)


def as_float(value: object) -> object:
    number = exact_number(float(value)) if isinstance(value, str) else as_divisor(value)
    return Fraction(number) if isinstance(number, Fraction) else number


def power(base: object, exponent: Any) -> object:
    """An int to a negative power would be a float."""
    if "ndarray" in (type(base).__name__, type(exponent).__name__):
        if all(type(each) is int or getattr(each, "dtype", None) == "int64" for each in (base, exponent)):
            return base**exponent
        return exact_number(sys.modules["numpy"].frompyfunc(power, 2, 1)(base, exponent))
    return exact_result((as_divisor(base) if exponent < 0 else base) ** exact_number(exponent))


def invertible(value: Made) -> Made:
    """Comparing numpy's floats gives its own boolean, which `~` negates. Comparing fractions gives Python's."""
    if isinstance(value, bool):
        raise BrokenLearner(
            "with --exact, `~` on a single truth value gives -1 or -2. Write `not` in its place."
        )
    return value


_HELPERS = {
    f"_exact_{each.__name__}": each
    for each in (
        exact_number,
        exact_result,
        numpys_result,
        whole_divisor,
        floor_quotient,
        addable,
        as_pythons,
        compared,
        as_truth,
        as_divisor,
        as_float,
        power,
        invertible,
        Fraction,
    )
}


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

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        if isinstance(node.op, ast.Div):
            node.value = self._call("as_divisor", node.value)
        elif (
            self._numpys and isinstance(node.op, ast.FloorDiv) and not isinstance(node.target, ast.Subscript)
        ):
            old = copy.copy(node.target)
            old.ctx = ast.Load()
            node.value = self._call("whole_divisor", node.value, old)
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        node.value = _unchecked(self.visit(node.value))
        return node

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
def _counterparts(filename: str, source: str) -> dict[CodeType, CodeType]:
    """The rewriting adds no function, so the two compilations have theirs in the same order."""
    linecache.cache[filename + MARK] = len(source), None, source.splitlines(keepends=True), filename + MARK
    trees = ast.parse(source), rewritten(ast.parse(source))
    plain, exact = (code_objects(compile(tree, filename + MARK, "exec", dont_inherit=True)) for tree in trees)
    return dict(zip(plain, exact, strict=True))


def exact_version(subject: Any) -> Any:
    """Of a class, a function, a module of functions or an object, and of all the user's code that it names."""
    kind = subject if isinstance(subject, type | FunctionType | ModuleType) else type(subject)
    if not is_users(kind):
        raise InvalidInput(
            f"{kind.__name__} belongs to an installed package, and --exact rewrites only code of your own. Drop --exact."
        )
    return _Converter().converted(subject, always=True)


class _Converter:
    def __init__(self) -> None:
        self._done: dict[int, tuple[object, object]] = {}  # the original too, so that its id stays its own
        self._modules: dict[int, ModuleType] = {}
        self._cells: dict[int, CellType] = {}  # so that closures go on sharing their variables
        self._memories: set[int] = set()

    def converted(self, value: Any, always: bool = False) -> Any:
        if id(value) in self._done:
            return self._done[id(value)][1]
        kind = type(value)
        if value is float:
            return Fraction
        if kind is MethodType:
            return kind(self.converted(value.__func__), self.converted(value.__self__))
        if kind is BuiltinFunctionType and isinstance(value.__self__, _REBUILT):
            return getattr(self.converted(value.__self__), value.__name__)
        if kind is type(_counterparts) and is_users(value):
            return self._remember(
                value, lru_cache(**value.cache_parameters())(self.converted(value.__wrapped__))
            )
        if kind is tuple:
            return self._remember(value, kind(map(self.converted, value)))
        if isinstance(value, tuple) and hasattr(kind, "_make"):
            return self._remember(value, self.converted(kind)._make(map(self.converted, value)))
        if isinstance(value, _REBUILT):
            return self._rebuilt(value, always)
        if kind in (staticmethod, classmethod):
            return kind(self.converted(value.__func__))
        if kind is property:
            return property(*map(self.converted, (value.fget, value.fset, value.fdel)))
        if kind is FunctionType and is_users(value):
            return self._function(value)
        if kind is ModuleType and is_users(value):
            made = self._remember(value, self._module_for(vars(value)))
            vars(made).update(
                {k: v if k.startswith("__") else self.converted(v) for k, v in vars(value).items()}
            )
            return made
        if isinstance(value, type) and is_users(value) and (always or self._has_arithmetic(value)):
            return self._class(value)
        if (
            not isinstance(value, type)
            and is_users(kind)
            and hasattr(value, "__dict__")
            and not isinstance(value, tuple | int | str | Enum)
        ):
            made = self._remember(value, object.__new__(self.converted(kind, always)))
            vars(made).update(map_values(self.converted, vars(value)))
            return made
        if kind.__name__ == "ndarray":
            self._require_no_view(value)
        return self._remember(value, exact_result(value.copy() if kind.__name__ == "ndarray" else value))

    def _module_for(self, home: dict[str, Any]) -> ModuleType:
        """A module and its functions have one set of variables, and so must their copies."""
        if id(home) not in self._modules:
            vars(self._modules.setdefault(id(home), ModuleType(""))).update(home, **_HELPERS)
        return self._modules[id(home)]

    def _require_no_view(self, cells: Any) -> None:
        if (memory := id(cells if cells.base is None else cells.base)) in self._memories:
            raise InvalidInput(
                "exact numbers cannot be put into two views of one array that exist already. Make the views in the "
                "constructor, and name the class on the command line."
            )
        self._memories.add(memory)

    def _remember(self, original: object, made: Made) -> Made:
        self._done[id(original)] = original, made
        return made

    def _rebuilt(self, value: Any, always: bool) -> object:
        """Put a container together again as pickle would, from converted parts."""
        self.converted(type(value), always)
        make, arguments, state, items, pairs = (*value.__reduce_ex__(4), None, None, None)[:5]
        made = self._remember(value, self.converted(make)(*self.converted(arguments)))
        if state is not None:
            (getattr(made, "__setstate__", None) or vars(made).update)(self.converted(state))
        for item in items or ():
            made.append(self.converted(item))
        for key, item in pairs or ():
            made[self.converted(key)] = self.converted(item)
        return made

    def _has_arithmetic(self, kind: type) -> bool:
        """Other classes, such as that of a state with no methods, keep their identity."""
        members = [member for base in kind.__mro__ if is_users(base) for member in vars(base).values()]
        code = (getattr(each, "__func__", getattr(each, "fget", each)) for each in members)
        return not issubclass(kind, Enum) and any(
            isinstance(each, float)
            or (isinstance(each, FunctionType) and is_users(each) and each.__code__.co_filename != "<string>")
            for each in code
        )

    def _class(self, kind: type) -> type:
        bases = tuple(self.converted(base, always=True) for base in kind.__bases__)
        members = {
            k: v
            for k, v in vars(kind).items()
            if not isinstance(v, GetSetDescriptorType | MemberDescriptorType) and not k.startswith("_abc")
        }
        made: type = self._remember(kind, type(kind)(kind.__name__, bases, members))
        for name, member in members.items():
            if isinstance(
                member, FunctionType | staticmethod | classmethod | property
            ) or not name.startswith("__"):
                setattr(made, name, self.converted(member))
        return made

    def _function(self, function: FunctionType) -> FunctionType:
        code, home = function.__code__, function.__globals__
        if code.co_filename != "<string>" and not code.co_filename.endswith(
            MARK
        ):  # the first is a dataclass's own
            source = "".join(linecache.getlines(code.co_filename))
            if (exact := _counterparts(code.co_filename, source).get(code)) is None:
                raise InvalidInput(
                    f"--exact needs the source of {function.__qualname__}, which is missing or has changed. Define it in a file."
                )
            code = exact
        names = vars(self._module_for(home))
        cells = tuple(self._cells.setdefault(id(cell), CellType()) for cell in function.__closure__ or ())
        made: FunctionType = self._remember(
            function, FunctionType(code, names, function.__name__, None, cells)
        )
        made.__defaults__, made.__kwdefaults__ = (
            self.converted(function.__defaults__),
            self.converted(function.__kwdefaults__),
        )
        made.__annotations__, made.__qualname__ = function.__annotations__, function.__qualname__
        vars(made).update(self.converted(vars(function)))
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self.converted(original.cell_contents)
        for name in {name for each in code_objects(code) for name in each.co_names} & home.keys():
            names[name] = self.converted(home[name])
        return made
