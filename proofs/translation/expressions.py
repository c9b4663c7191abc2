"""Evaluating expressions. What is wholly concrete is left to Python itself."""

import ast
import linecache
import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from types import ModuleType
from typing import NamedTuple

from learners.errors import excerpt
from learners.exact.rewriting import MARK
from proofs.logarithms import logarithms_in
from proofs.logic.expressions import Bool, Proposition, both, conjoin, negate, same
from proofs.source_code import Unsupported, native_form, targets_of
from proofs.translation import logarithms, operations
from proofs.translation.arrays import Numpy, is_array
from proofs.translation.frames import Frame
from proofs.translation.library import unpacked
from proofs.translation.merging import merge_all
from proofs.translation.purity import fingerprint, holds_code, is_inert, is_plain
from proofs.translation.values import (
    Arrange,
    Element,
    Guarded,
    NumpyScalar,
    Pairs,
    Raises,
    Set,
    Union,
    Untranslatable,
    Value,
    describe,
    drained,
    entries_of,
    family,
    fields_of,
    fixed_items,
    is_symbolic,
    items_of,
    make_sequence,
    make_tuple,
    members_of,
    mutability,
    natively,
    storable,
    under,
)

_NATIVE: dict[type, Callable[..., Value]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.MatMult: operator.matmul,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, container: item in container,
    ast.NotIn: lambda item, container: item not in container,
}
_OF_NUMPYS_BOOLEANS = (ast.Add, ast.Sub, ast.Is, ast.IsNot)
_UNARY: dict[type, Callable[..., Value]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
}


class Branch(NamedTuple):
    """A place in the source where Python goes one of two ways."""

    site: object
    path: tuple[Bool, ...]  # all of these hold where it is reached
    condition: Proposition


@dataclass
class Effects:
    """What a call does beside returning a value."""

    failures: list[tuple[Bool, str]] = field(default_factory=list)  # when the code raises, and what
    branches: list[Branch] = field(default_factory=list)
    reads_order: bool = False  # the order of a set or a dict may have reached a value


def purely(function: Callable[..., Value], /, *arguments: Value, **keywords: Value) -> Value:
    """A native call runs once for all paths, so it must change nothing."""
    given = [function, *arguments, *keywords.values()]
    before = fingerprint(given)
    try:
        return natively(function, *arguments, **keywords)
    finally:
        if fingerprint(given) != before:
            raise Unsupported("a call that changes its argument, or the object that it is called on")


def native_operator(function: Callable[..., Value], *operands: Value) -> Value:
    return (natively if all(map(is_plain, operands)) else purely)(function, *operands)


def at_once(result: Value) -> Value:
    """An iterator that a native call has just made is run to its end."""
    return make_sequence(natively(drained, result), None) if isinstance(result, Iterator) else result


class Expressions:
    """`known` holds the conditions whose value the caller has fixed, by splitting into cases.

    `arrange` puts the members of each set in the order in which this translation goes through them.
    """

    frame: Frame
    effects: Effects
    conditions: list[Bool]  # under which the present code runs, within the present call
    closure_reads: list[frozenset[str]]  # for each call of an inner function, its names

    def __init__(
        self,
        known: Mapping[Proposition, bool] | None = None,
        interrupt: Callable[[], object] = lambda: None,
        arrange: Arrange | None = None,
    ) -> None:
        self.known, self.interrupt, self._arrange = known or {}, interrupt, arrange
        self.line = 0
        self.numpy = Numpy(self.operate, self.fail)
        self._arranged: dict[int, tuple[Value, Set]] = {}

    @property
    def place(self) -> str:
        return f"{self.frame.function.__code__.co_filename}, line {self.line}"

    @property
    def has_logarithms(self) -> bool:
        return hasattr(self, "frame") and logarithms_in(self.frame.function)

    def fail(self, condition: Bool, what: str) -> None:
        if condition is not False and (guard := conjoin([*self.conditions, condition])) is not False:
            self.effects.failures.append((guard, f"{what} ({self.place})"))

    def truth(self, value: Value) -> Bool:
        condition = operations.truth(value)
        return self.known.get(condition, condition) if isinstance(condition, Proposition) else condition

    def branch(self, site: object, condition: Value) -> None:
        if isinstance(condition, Proposition):
            self.effects.branches.append(Branch(site, tuple(self.conditions), condition))

    def test(self, node: ast.expr) -> Bool:
        condition = self.truth(self.peek(node))
        self.branch(node, condition)
        return condition

    def arranged(self, value: Value, order_matters: bool) -> Value:
        """A value that is about to be gone through. One set is gone through in one order each time."""
        kind = family(value)
        if order_matters and kind in (frozenset, dict, None):
            self.effects.reads_order = True
        if kind is not frozenset or self._arrange is None:
            return value
        if id(value) not in self._arranged:
            members = dict(self._arrange(list(members_of(value).items())))
            self._arranged[id(value)] = value, Set(members, mutability(value))
        return self._arranged[id(value)][1]

    @contextmanager
    def assuming(self, condition: Bool) -> Iterator[None]:
        """If the block raises on every path, that is recorded, and the rest of it is skipped."""
        self.conditions.append(condition)
        try:
            yield
        except Raises as error:
            self.fail(True, str(error))
        finally:
            self.conditions.pop()

    def branches(self, *options: tuple[Bool, Callable[[], Value]]) -> Value:
        results: Guarded = []
        for guard, compute in options:
            if guard is True:
                return compute()
            if guard is not False:
                with self.assuming(guard):
                    results.append((guard, compute()))
        if not results:
            raise Raises("an exception")
        return merge_all(results)

    def split(self, function: Callable[..., Value], *values: Value) -> Value:
        """Apply a function to each option of any Union among the values."""
        for index, value in enumerate(values):
            if isinstance(value, Union):
                before, after = values[:index], values[index + 1 :]
                for guard, _ in value.options:
                    self.branch(self.place, guard)
                return self.branches(
                    *(
                        (g, partial(self.split, function, *before, option, *after))
                        for g, option in value.options
                    )
                )
        return function(*values)

    def value(self, node: ast.expr) -> Value:
        self.line = node.lineno
        try:
            if (native := native_form(node)) is not None:
                names = {name: self.frame.find(name) for name in native.names}
                if all(map(is_inert, names.values())):
                    result = at_once(natively(eval, native.code, names))
                    if not (native.defers and holds_code(result)):
                        return result
            method = getattr(self, f"_{type(node).__name__}", None)
            if method is None:
                raise Unsupported(
                    "an f-string"
                    if isinstance(node, ast.JoinedStr)
                    else f"a {type(node).__name__} expression"
                )
            return method(node)
        except Unsupported as construct:
            raise self.refusal(construct, node) from None

    def refusal(self, construct: Unsupported, node: ast.expr | ast.stmt) -> Untranslatable:
        self.line = node.lineno
        text, filename = ast.unparse(node).partition("\n")[0], self.frame.function.__code__.co_filename
        if filename.endswith(MARK):  # the tree has been rewritten
            text = linecache.getline(filename, node.lineno).strip()
        return Untranslatable(f"{self.place}: cannot translate {construct}, in `{excerpt(text, 80)}`.")

    def peek(self, node: ast.expr) -> Value:
        """Evaluate for a use that keeps no reference, so that a local container stays changeable."""
        if isinstance(node, ast.Name):
            return self.frame.read(node.id)
        if isinstance(node, ast.Attribute) and self.frame.place_of(node):
            return (fields_of(self.peek(node.value)) or {})[node.attr]
        return self.value(node)

    def bind(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.frame.names[target.id] = storable(value)
            self.frame.disown(target.id)
        elif isinstance(target, ast.Tuple | ast.List):
            for inner, item in self.unpack(target, value):
                self.bind(inner, item)
        else:
            raise Unsupported(f"assigning to `{ast.unparse(target)}`")

    def unpack(self, target: ast.Tuple | ast.List, value: Value) -> Iterator[tuple[ast.expr, Value]]:
        """Each part of the target, with the item that it is given."""
        if any(isinstance(each, ast.Starred) for each in target.elts):
            raise Unsupported("a starred target")
        size = len(target.elts)
        parts = self.split(lambda each: make_tuple(*unpacked(self.arranged(each, True), size)), value)
        return zip(target.elts, fixed_items(parts), strict=True)

    def iterate(self, node: ast.expr, order_matters: bool = True) -> Guarded:
        source = self.peek(node)
        if isinstance(source, Union):
            items: Guarded = []
            for outer, option in source.options:
                with self.assuming(outer):
                    items += under(outer, items_of(self.arranged(option, order_matters)))
        else:
            items = items_of(self.arranged(source, order_matters))
        for guard, _ in items:
            self.branch(node, guard)
        return items

    def operate(self, op: ast.operator | ast.cmpop, left: Value, right: Value) -> Value:
        if not (is_symbolic(left) or is_symbolic(right)):
            if isinstance(op, ast.Is | ast.IsNot) and _is_copied(left) and _is_copied(right):
                raise Unsupported("`is` with anything but None, True, False or an enum")
            return native_operator(_NATIVE[type(op)], left, right)
        if isinstance(left, Union) or isinstance(right, Union):
            return self.split(partial(self.operate, op), left, right)
        if any(is_array(each) or isinstance(each, NumpyScalar) for each in (left, right)):
            return self.numpy.operated(op, left, right)
        if (
            family(left) is family(right) is bool
            and isinstance(op, _OF_NUMPYS_BOOLEANS)
            and self._may_be_numpys
        ):
            raise Unsupported("`+`, `-` or `is` on two truth values that may be numpy's (wrap each in int())")
        if self.has_logarithms and (special := logarithms.operated(op, left, right, self.fail)) is not None:
            return special
        if isinstance(op, ast.cmpop):
            return operations.compare(op, left, right)
        return operations.binary(op, left, right, self.fail)

    @property
    def _may_be_numpys(self) -> bool:
        """Formulas do not tell an exact number that came out of an array, whose comparisons give numpy's booleans."""
        function = self.frame.function
        modules = [each.__name__ for each in function.__globals__.values() if isinstance(each, ModuleType)]
        return function.__code__.co_filename.endswith(MARK) and "numpy" in modules

    def item(self, container: Value, index: Value) -> Value:
        if is_symbolic(container) or is_symbolic(index):
            if is_array(container) or is_array(index):
                return self.numpy.item(container, index)
            return operations.subscript(container, index, self.fail)
        return native_operator(operator.getitem, container, index)

    def _Name(self, node: ast.Name) -> Value:
        self.frame.disown(node.id)
        return self.frame.read(node.id)

    def _BinOp(self, node: ast.BinOp) -> Value:
        return self.operate(node.op, self.peek(node.left), self.peek(node.right))

    def _UnaryOp(self, node: ast.UnaryOp) -> Value:
        def signed(value: Value) -> Value:
            if not is_symbolic(value):
                return native_operator(_UNARY[type(node.op)], value)
            if isinstance(node.op, ast.Invert):
                if not is_array(value):
                    raise Unsupported("`~` on a number that varies")
                return self.numpy.inverted(value)
            return self.operate(ast.Mult(), value, -1 if isinstance(node.op, ast.USub) else 1)

        if isinstance(node.op, ast.Not):
            return negate(self.test(node.operand))
        return self.split(signed, self.peek(node.operand))

    def _BoolOp(self, node: ast.BoolOp) -> Value:
        def from_operand(index: int) -> Value:
            value = self.value(node.values[index])
            if index + 1 == len(node.values):
                return value
            decided = isinstance(node.op, ast.Or)
            stops = same(decided, self.truth(value))
            self.branch(node.values[index], stops)
            return self.branches(
                (stops, lambda: decided if family(value) is bool else value),
                (negate(stops), lambda: from_operand(index + 1)),
            )

        return from_operand(0)

    def _IfExp(self, node: ast.IfExp) -> Value:
        condition = self.test(node.test)
        return self.branches(
            (condition, lambda: self.value(node.body)), (negate(condition), lambda: self.value(node.orelse))
        )

    def _Compare(self, node: ast.Compare) -> Value:
        def from_link(index: int, left: Value) -> Value:
            right = self.peek(node.comparators[index])
            result = self.operate(node.ops[index], left, right)
            self.branch((node, index), result)
            result = self.truth(result) if isinstance(result, Proposition) else result
            if index + 1 == len(node.ops):
                return result
            holds = self.truth(result)
            return self.branches((holds, lambda: from_link(index + 1, right)), (negate(holds), lambda: False))

        return from_link(0, self.peek(node.left))

    def _Subscript(self, node: ast.Subscript) -> Value:
        return self.split(self.item, self.peek(node.value), self.value(node.slice))

    def _Slice(self, node: ast.Slice) -> Value:
        ends = [part and self.value(part) for part in (node.lower, node.upper, node.step)]
        if any(map(is_symbolic, ends)):
            raise Unsupported("a slice whose ends vary")
        return slice(*ends)

    def elements(self, nodes: list[ast.expr]) -> Guarded:
        return [
            item
            for node in nodes
            for item in (
                self.iterate(node.value) if isinstance(node, ast.Starred) else [(True, self.value(node))]
            )
        ]

    def _Tuple(self, node: ast.Tuple) -> Value:
        return make_sequence(self.elements(node.elts), tuple)

    def _List(self, node: ast.List) -> Value:
        return make_sequence(self.elements(node.elts), list)

    def _Set(self, node: ast.Set) -> Value:
        return operations.collected(self.elements(node.elts), mutable=True)

    def _Dict(self, node: ast.Dict) -> Value:
        pairs: Pairs = []
        for key, item in zip(node.keys, node.values, strict=True):
            pairs += (
                operations.pairs_in(self.split(_only_dict, self.peek(item)))
                if key is None
                else [(True, (self.value(key), self.value(item)))]
            )
        return operations.updated({}, pairs)

    def _comprehend(
        self, generators: list[ast.comprehension], element: Callable[[], Element], order_matters: bool = False
    ) -> list[tuple[Bool, Element]]:
        results: list[tuple[Bool, Element]] = []

        def loop(depth: int, outer: Bool, items: Guarded) -> None:
            for guard, item in items:
                self.interrupt()
                with self.assuming(guard):
                    self.bind(generators[depth].target, item)
                    filtered(depth, 0, both(outer, guard))

        def filtered(depth: int, test: int, guard: Bool) -> None:
            if test < len(generators[depth].ifs):
                if (condition := self.test(generators[depth].ifs[test])) is not False:
                    with self.assuming(condition):
                        filtered(depth, test + 1, both(guard, condition))
            elif depth + 1 < len(generators):
                loop(depth + 1, guard, self.iterate(generators[depth + 1].iter, order_matters))
            else:
                results.append((guard, element()))

        first, outer_frame = self.iterate(generators[0].iter, order_matters), self.frame
        self.frame = Frame(outer_frame.function, targets_of(generators), outer_frame)
        try:
            loop(0, True, first)
        finally:
            self.frame.ended, self.frame = True, outer_frame
        return results

    def _items(self, node: ast.GeneratorExp | ast.ListComp | ast.SetComp) -> Guarded:
        order_matters = isinstance(node, ast.ListComp)
        return self._comprehend(node.generators, lambda: self.value(node.elt), order_matters)

    def _GeneratorExp(self, node: ast.GeneratorExp) -> Value:
        return make_sequence(self._items(node), None)

    def _ListComp(self, node: ast.ListComp) -> Value:
        return make_sequence(self._items(node), list)

    def _SetComp(self, node: ast.SetComp) -> Value:
        return operations.collected(self._items(node), mutable=True)

    def _DictComp(self, node: ast.DictComp) -> Value:
        pairs: Pairs = self._comprehend(
            node.generators, lambda: (self.value(node.key), self.value(node.value))
        )
        mapping = operations.updated({}, pairs)
        # Of two values for one key, the last stays.
        if any(is_symbolic(key) for _, (key, _) in pairs) or len(entries_of(mapping)) < len(pairs):
            self.effects.reads_order = True
        return mapping


def _only_dict(value: Value) -> Value:
    if value is None:
        raise Raises("TypeError: None is not a mapping")
    if family(value) is not dict:
        raise Unsupported(f"`**` on a {describe(value)} (use a plain dict)")
    return value


def _is_copied(value: Value) -> bool:
    """Whether a translation may hold an equal value in its place, so that its identity means nothing."""
    return (
        family(value) in (Fraction, float, str, frozenset, dict, list, tuple) or fields_of(value) is not None
    )
