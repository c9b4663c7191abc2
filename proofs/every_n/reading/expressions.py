"""Expressions. A comprehension is run once for each source, on its generic element."""

import ast
import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce
from types import FunctionType

from learners.containers import map_values, without
from proofs.every_n.logic import laws
from proofs.every_n.logic.terms import (
    FALSE,
    TRUE,
    Sort,
    Term,
    below,
    conjoin,
    conjuncts,
    implies,
    negate,
    variable,
)
from proofs.every_n.reading import operators
from proofs.every_n.reading.containers import make_set, make_table, some, sources_of, truth
from proofs.every_n.reading.context import Context
from proofs.every_n.reading.library import CONSUMERS, FUNCTIONS, UNCOUNTED, combinations
from proofs.every_n.reading.values import (
    MISSING,
    Items,
    Record,
    Source,
    Table,
    Value,
    lifted,
    new_identity,
    scalar,
)
from proofs.source_code import (
    Unsupported,
    is_among,
    is_private,
    is_super,
    keywords_of,
    outer_value,
    targets_of,
)
from proofs.translation.values import Untranslatable


def refusal_at(place: str, construct: Exception) -> Untranslatable:
    return Untranslatable(f"{place}: cannot translate for every n {construct}.")


@dataclass
class Scope:
    function: FunctionType
    local: frozenset[str]
    names: dict[str, Value]
    born: int  # containers from this number on were made in this call

    def copy(self) -> "Scope":
        return replace(self, names=dict(self.names))

    def without(self, dropped: Container[str]) -> "Scope":
        """A copy in which these names have no value."""
        return replace(self, names=without(self.names, dropped))

    def refusal(self, construct: Unsupported, node: ast.expr | ast.stmt) -> Untranslatable:
        return refusal_at(f"{self.function.__code__.co_filename}, line {node.lineno}", construct)

    def look_up(self, name: str) -> Value:
        if name in self.names:
            return self.names[name]
        if name in self.local:
            raise Unsupported(f"`{name}`, whose value here depends on the order of a loop, or is not set")
        if (value := outer_value(self.function, name, MISSING)) is MISSING:
            raise Unsupported(f"the unknown name `{name}`")
        return lifted(value)


class Expressions(Context, ABC):
    @abstractmethod
    def call(self, callee: Value, arguments: Sequence[Value], keywords: dict[str, Value]) -> Value: ...

    @abstractmethod
    def attribute(self, owner: Value, name: str) -> Value: ...

    @abstractmethod
    def inherited(self, scope: Scope, name: str) -> Value: ...

    def value(self, node: ast.expr, scope: Scope) -> Value:
        self.interrupt()
        try:
            return self._value(node, scope)
        except Unsupported as construct:
            raise scope.refusal(construct, node) from None

    def _value(self, node: ast.expr, scope: Scope) -> Value:
        def value(inner: ast.expr) -> Value:
            return self.value(inner, scope)

        match node:
            case ast.Constant():
                return lifted(node.value)
            case ast.Name():
                return scope.look_up(node.id)
            case ast.Attribute() if is_super(node.value):
                return self.inherited(scope, node.attr)
            case ast.Attribute() if not is_private(node.attr):
                return self.attribute(value(node.value), node.attr)
            case ast.Subscript():
                return operators.item(self, value(node.value), value(node.slice))
            case ast.BinOp():
                return operators.operate(self, node.op, value(node.left), value(node.right))
            case ast.UnaryOp(op=ast.Not()):
                return negate(self.test(node.operand, scope))
            case ast.UnaryOp(op=ast.USub()):
                operand = scalar(value(node.operand))
                return replace(operand, value=-operand.value)
            case ast.BoolOp():
                return self._short_circuit(node.op, node.values, value)
            case ast.Compare():
                return self._chain(
                    value(node.left), list(zip(node.ops, node.comparators, strict=True)), scope
                )
            case ast.IfExp():
                return self.branches(
                    self.test(node.test, scope), lambda: value(node.body), lambda: value(node.orelse)
                )
            case ast.Call():
                return self._call(node, scope)
            case ast.Tuple():
                return tuple(map(value, node.elts))
            case ast.List():
                return FUNCTIONS[list](self, tuple(map(value, node.elts)))
            case ast.Set():
                return FUNCTIONS[set](self, tuple(map(value, node.elts)))
            case ast.Dict():
                return self._dict(
                    [key and value(key) for key in node.keys], list(map(value, node.values)), node
                )
            case ast.ListComp():
                return Items(tuple(self._sources(node.generators, node.elt, scope, counted=True)))
            case ast.SetComp():
                return make_set(
                    self._sources(node.generators, node.elt, scope, counted=False), set, new_identity()
                )
            case ast.DictComp():
                entry = ast.copy_location(ast.Tuple([node.key, node.value]), node)
                entries = self._sources(node.generators, entry, scope, counted=True)
                table = make_table(entries, new_identity())
                if table.entry is not None and table.entry is not entries[0] and not self.visiting:
                    self._cover_keys(table, entries)
                return table
        raise Unsupported(f"`{ast.unparse(node)[:60]}`")

    def iterable(self, node: ast.expr, scope: Scope) -> Value:
        """An iterator is read only here, where it cannot be kept and used twice."""
        match node:
            case ast.Call(callee, [pool, size], []) if self.value(callee, scope) is itertools.combinations:
                return combinations(self, self.value(pool, scope), self.value(size, scope))
        return self.value(node, scope)

    def test(self, node: ast.expr, scope: Scope) -> Term:
        """Only its truth matters, so the operands of `and` and `or` may be of any kinds."""
        if isinstance(node, ast.BoolOp):
            return self.folded(self._short_circuit(node.op, node.values, lambda each: self.test(each, scope)))
        try:
            return self.folded(truth(self.value(node, scope)))
        except Unsupported as construct:
            raise scope.refusal(construct, node) from None

    def _short_circuit(
        self, op: ast.boolop, operands: list[ast.expr], value: Callable[[ast.expr], Value]
    ) -> Value:
        first = value(operands[0])
        if len(operands) == 1:
            return first
        goes_on = truth(first) if isinstance(op, ast.And) else negate(truth(first))
        settled = (FALSE if isinstance(op, ast.And) else TRUE) if isinstance(first, Term) else first
        return self.branches(goes_on, lambda: self._short_circuit(op, operands[1:], value), lambda: settled)

    def _chain(self, left: Value, links: list[tuple[ast.cmpop, ast.expr]], scope: Scope) -> Term:
        right = self.value(links[0][1], scope)
        holds = operators.compare(links[0][0], left, right)
        if len(links) == 1:
            return holds
        with self.assuming(holds):
            return conjoin(holds, self._chain(right, links[1:], scope))

    def _call(self, node: ast.Call, scope: Scope) -> Value:
        callee, arguments = self.value(node.func, scope), []
        for each in node.args:
            # A generator that is kept could see later changes, or be used up.
            if isinstance(each, ast.GeneratorExp) and is_among(callee, CONSUMERS):
                counted, earlier = not is_among(callee, UNCOUNTED), len(self.failures)
                arguments.append(Items(tuple(self._sources(each.generators, each.elt, scope, counted))))
                if callee is sum and each is node.args[0]:
                    self._cover(arguments[0], each, scope, earlier)
            else:
                arguments.append(self.value(each, scope))
        return self.call(callee, arguments, map_values(partial(self.value, scope=scope), keywords_of(node)))

    def _cover(self, addends: Items, node: ast.GeneratorExp, scope: Scope, earlier: int) -> None:
        """Bound a sum over a union of images by the sum over its sources.

        The same elements are met, so the failures found here replace those after the `earlier` ones, and are simpler.
        """
        guards = [part for each in addends.sources for part in conjuncts(each.guard)]
        if self.visiting or all(each.operator != "unsplit" for each in guards):
            return
        known = len(self.failures)
        try:
            repeated = Items(tuple(self._sources(node.generators, node.elt, scope, counted=False)))
            over_members, over_sources = (FUNCTIONS[sum](self, each).value for each in (addends, repeated))
        except (Unsupported, Untranslatable):
            return
        del self.failures[earlier:known]
        is_exact = conjoin(*self.path, *map(negate, self.failures[earlier:]))
        has_negative = some(repeated, lambda addend: below(scalar(addend).value, 0))
        self.coverings.append(implies(is_exact, laws.covering(over_members, over_sources, has_negative)))

    def _cover_keys(self, table: Table, entries: Sequence[Source]) -> None:
        """A dict has no more keys than were written to it."""
        with suppress(Unsupported):
            keys, written = (FUNCTIONS[len](self, each).value for each in (table, Items(tuple(entries))))
            self.coverings.append(laws.covering(keys, written, FALSE))

    def _dict(self, keys: list[Value], values: list[Value], node: ast.Dict) -> Value:
        if keys and all(isinstance(key, str) for key in keys):
            return Record(dict, dict(zip(keys, values, strict=True)))
        if any(node.keys) or not all(isinstance(each, Table) for each in values):
            raise Unsupported("a dict that is written out, unless its keys are all words")
        return reduce(operators.overridden, values, Table(None, new_identity()))

    def _sources(
        self, loops: list[ast.comprehension], result: ast.expr, scope: Scope, counted: bool
    ) -> list[Source]:
        if not loops:
            return [Source((), TRUE, self.value(result, scope))]
        found = []
        for source in sources_of(self.iterable(loops[0].iter, scope), counted):
            guard = source.guard
            visiting = source.variables or (variable(Sort.ATTRIBUTE),)  # `any` may never get to this element
            # A later loop's names are the comprehension's own from its start.
            later = targets_of(loops[1:])
            inner = scope.without(later)
            inner.local |= later
            bind(loops[0].target, source.element, inner)
            for condition in loops[0].ifs:
                with self.assuming(guard, visiting):
                    guard = conjoin(guard, self.test(condition, inner)) if guard is not FALSE else guard
            if guard is not FALSE:
                with self.assuming(guard, visiting):
                    found += [
                        Source((*source.variables, *each.variables), conjoin(guard, each.guard), each.element)
                        for each in self._sources(loops[1:], result, inner, counted)
                    ]
        return found


def bind(target: ast.expr, value: Value, scope: Scope) -> None:
    if isinstance(target, ast.Name):
        scope.names[target.id] = value
    elif isinstance(target, ast.Tuple | ast.List) and len(parts := operators.unpacked(value)) == len(
        target.elts
    ):
        for each, part in zip(target.elts, parts, strict=True):
            bind(each, part, scope)
    else:
        raise Unsupported(f"assigning to `{ast.unparse(target)}`")
