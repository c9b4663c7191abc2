"""Evaluating expressions. What is wholly concrete is left to Python itself."""

import ast
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from learners.errors import excerpt
from proofs.terms import Bool, Term, both, conjoin, negate, same
from proofs.translation import operations
from proofs.translation.library import pairs_of, unpacked
from proofs.translation.merging import merge_all
from proofs.translation.purity import is_inert
from proofs.translation.scopes import Scope
from proofs.translation.sources import names_in, native_form
from proofs.translation.values import (
    Guarded,
    Raises,
    Union,
    Unsupported,
    Untranslatable,
    family,
    fixed_items,
    is_symbolic,
    items_of,
    make_sequence,
    make_tuple,
    storable,
)

_NATIVE: dict[type, Callable[[Any, Any], Any]] = {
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
_UNARY: dict[type, Callable[[Any], Any]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
}


def natively(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    try:
        result = function(*arguments, **keywords)
        return make_sequence(items_of(result), None) if isinstance(result, Iterator) else result
    except (MemoryError, Unsupported):
        raise
    except Exception as error:
        raise Raises(f"{type(error).__name__}: {error}") from None


class Expressions:
    """`known` holds the conditions whose value the caller has fixed, by splitting into cases."""

    scope: Scope

    def __init__(
        self, known: dict[Term, bool] | None = None, interrupt: Callable[[], None] = lambda: None
    ) -> None:
        self.known, self.interrupt = known or {}, interrupt
        self.failures: list[tuple[Bool, str]] = []  # when the code raises, and what
        self.conditions: list[Bool] = []  # under which the present code runs, within the present call
        self.line = 0

    @property
    def place(self) -> str:
        return f"{self.scope.function.__code__.co_filename}, line {self.line}"

    def fail(self, condition: Bool, what: str) -> None:
        if condition is not False and (guard := conjoin([*self.conditions, condition])) is not False:
            self.failures.append((guard, f"{what} ({self.place})"))

    def truth(self, value: Any) -> Bool:
        condition = operations.truth(value)
        if isinstance(condition, Term) and self.known:
            return self.known.get(condition, condition)
        return condition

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

    def branches(self, *options: tuple[Bool, Callable[[], Any]]) -> Any:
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

    def split(self, function: Callable[..., Any], *values: Any) -> Any:
        """Apply a function to each option of any Union among the values."""
        for index, value in enumerate(values):
            if isinstance(value, Union):
                before, after = values[:index], values[index + 1 :]
                return self.branches(
                    *(
                        (g, partial(self.split, function, *before, option, *after))
                        for g, option in value.options
                    )
                )
        return function(*values)

    def value(self, node: ast.expr) -> Any:
        self.line = node.lineno
        try:
            if (native := native_form(node)) is not None:
                names = {name: self.scope.find(name) for name in native[1]}
                if all(map(is_inert, names.values())):
                    return natively(eval, native[0], names)
            method = getattr(self, f"_{type(node).__name__}", None)
            if method is None:
                raise Unsupported(f"a {type(node).__name__} expression")
            return method(node)
        except Unsupported as construct:
            raise self.refusal(construct, node) from None

    def refusal(self, construct: Unsupported, node: ast.expr | ast.stmt) -> Untranslatable:
        self.line = node.lineno
        text = ast.unparse(node).partition("\n")[0]
        return Untranslatable(f"{self.place}: cannot translate {construct}, in `{excerpt(text, 80)}`.")

    def peek(self, node: ast.expr) -> Any:
        """Evaluate for a use that keeps no reference, so that a local container stays changeable."""
        return self.scope.read(node.id) if isinstance(node, ast.Name) else self.value(node)

    def bind(self, target: ast.expr, value: Any) -> None:
        if isinstance(target, ast.Name):
            self.scope.names[target.id] = storable(value)
            self.scope.owned.discard(target.id)
        elif isinstance(target, ast.Tuple | ast.List):
            items = fixed_items(self.split(lambda each: make_tuple(*unpacked(each, len(target.elts))), value))
            for inner, item in zip(target.elts, items, strict=True):
                self.bind(inner, item)
        else:
            raise Unsupported(f"assigning to `{ast.unparse(target)}`")

    def iterate(self, node: ast.expr) -> Guarded:
        source = self.peek(node)
        if not isinstance(source, Union):
            return items_of(source)
        items: Guarded = []
        for outer, option in source.options:
            with self.assuming(outer):
                items += [(both(outer, guard), item) for guard, item in items_of(option)]
        return items

    def operate(self, op: ast.operator | ast.cmpop, left: Any, right: Any) -> Any:
        if not (is_symbolic(left) or is_symbolic(right)):
            return natively(_NATIVE[type(op)], left, right)
        if isinstance(left, Union) or isinstance(right, Union):
            return self.split(partial(self.operate, op), left, right)
        if isinstance(op, ast.cmpop):
            return operations.compare(op, left, right)
        return operations.binary(op, left, right, self.fail)

    def item(self, container: Any, index: Any) -> Any:
        if is_symbolic(container) or is_symbolic(index):
            return operations.subscript(container, index, self.fail)
        return natively(operator.getitem, container, index)

    def _Name(self, node: ast.Name) -> Any:
        self.scope.disown(node.id)
        return self.scope.read(node.id)

    def _BinOp(self, node: ast.BinOp) -> Any:
        return self.operate(node.op, self.peek(node.left), self.peek(node.right))

    def _UnaryOp(self, node: ast.UnaryOp) -> Any:
        def signed(value: Any) -> Any:
            if not is_symbolic(value):
                return natively(_UNARY[type(node.op)], value)
            if isinstance(node.op, ast.Invert):
                raise Unsupported("`~` on a number that varies")
            return self.operate(ast.Mult(), value, -1 if isinstance(node.op, ast.USub) else 1)

        operand = self.peek(node.operand)
        return negate(self.truth(operand)) if isinstance(node.op, ast.Not) else self.split(signed, operand)

    def _BoolOp(self, node: ast.BoolOp) -> Any:
        def from_operand(index: int) -> Any:
            value = self.value(node.values[index])
            if index + 1 == len(node.values):
                return value
            decided = isinstance(node.op, ast.Or)
            stops = same(decided, self.truth(value))
            return self.branches(
                (stops, lambda: decided if family(value) is bool else value),
                (negate(stops), lambda: from_operand(index + 1)),
            )

        return from_operand(0)

    def _IfExp(self, node: ast.IfExp) -> Any:
        condition = self.truth(self.peek(node.test))
        return self.branches(
            (condition, lambda: self.value(node.body)), (negate(condition), lambda: self.value(node.orelse))
        )

    def _Compare(self, node: ast.Compare) -> Any:
        def from_link(index: int, left: Any) -> Any:
            right = self.peek(node.comparators[index])
            result = self.operate(node.ops[index], left, right)
            if index + 1 == len(node.ops):
                return result
            holds = self.truth(result)
            return self.branches((holds, lambda: from_link(index + 1, right)), (negate(holds), lambda: False))

        return from_link(0, self.peek(node.left))

    def _Subscript(self, node: ast.Subscript) -> Any:
        return self.split(self.item, self.peek(node.value), self.value(node.slice))

    def _Slice(self, node: ast.Slice) -> Any:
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

    def _Tuple(self, node: ast.Tuple) -> Any:
        return make_sequence(self.elements(node.elts), tuple)

    def _List(self, node: ast.List) -> Any:
        return make_sequence(self.elements(node.elts), list)

    def _Set(self, node: ast.Set) -> Any:
        return operations.collected(self.elements(node.elts), set)

    def _Dict(self, node: ast.Dict) -> Any:
        pairs: Guarded = []
        for key, item in zip(node.keys, node.values, strict=True):
            pairs += (
                pairs_of(self.split(_only_dict, self.peek(item)))
                if key is None
                else [(True, (self.value(key), self.value(item)))]
            )
        return operations.updated({}, pairs)

    def _comprehend(self, generators: list[ast.comprehension], element: Callable[[], Any]) -> Guarded:
        results: Guarded = []

        def loop(depth: int, outer: Bool, items: Guarded) -> None:
            for guard, item in items:
                self.interrupt()
                with self.assuming(guard):
                    self.bind(generators[depth].target, item)
                    filtered(depth, 0, both(outer, guard))

        def filtered(depth: int, test: int, guard: Bool) -> None:
            if test < len(generators[depth].ifs):
                if (condition := self.truth(self.peek(generators[depth].ifs[test]))) is not False:
                    with self.assuming(condition):
                        filtered(depth, test + 1, both(guard, condition))
            elif depth + 1 < len(generators):
                loop(depth + 1, guard, self.iterate(generators[depth + 1].iter))
            else:
                results.append((guard, element()))

        first, outer_scope = self.iterate(generators[0].iter), self.scope
        declared = frozenset().union(*(names_in(generator.target) for generator in generators))
        self.scope = Scope(outer_scope.function, declared, outer_scope)
        try:
            loop(0, True, first)
        finally:
            self.scope = outer_scope
        return results

    def _GeneratorExp(self, node: ast.GeneratorExp) -> Any:
        return make_sequence(self._comprehend(node.generators, lambda: self.value(node.elt)), None)

    def _ListComp(self, node: ast.ListComp) -> Any:
        return make_sequence(self._comprehend(node.generators, lambda: self.value(node.elt)), list)

    def _SetComp(self, node: ast.SetComp) -> Any:
        return operations.collected(self._comprehend(node.generators, lambda: self.value(node.elt)), set)

    def _DictComp(self, node: ast.DictComp) -> Any:
        return operations.updated(
            {}, self._comprehend(node.generators, lambda: (self.value(node.key), self.value(node.value)))
        )


def _only_dict(value: Any) -> Any:
    if value is None:
        raise Raises("TypeError: None is not a mapping")
    return value
