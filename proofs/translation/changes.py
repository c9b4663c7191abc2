"""Assignments, and changes in place. A container may be changed only while nothing else refers to it."""

import ast
import copy
import inspect
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from learners.exact.arithmetic import numpys_result, settle
from proofs.logic.expressions import Bool, negate
from proofs.source_code import (
    Unsupported,
    is_among,
    is_super,
    names_in,
    require_callable_with,
    source_of,
    targets_of,
)
from proofs.translation.arrays import is_array
from proofs.translation.expressions import Expressions
from proofs.translation.frames import Arm
from proofs.translation.library import MUTATORS, ORDER_BLIND, is_mutable
from proofs.translation.operations import updated
from proofs.translation.values import (
    Array,
    Guarded,
    Record,
    Value,
    certain,
    family,
    fixed_items,
    forms_of,
    is_symbolic,
    make_sequence,
    mutability,
    position_in,
    storable,
)

FRESH = (ast.Dict, ast.List, ast.Set, ast.DictComp, ast.ListComp, ast.SetComp, ast.BinOp)
_CONSUMERS = ("all", "any", "dict", "frozenset", "list", "max", "min", "set", "sorted", "sum", "tuple")
_IN_PLACE = [name for name in dir(operator) if name.startswith("__i") and hasattr(operator, f"__{name[3:]}")]
COPIERS = (dict, list, set, sorted, copy.copy, copy.deepcopy)


class Live(NamedTuple):
    """A container that a loop is going through, and the key or index of the one entry that may be changed."""

    place: str
    key: str | None = None
    kinds: tuple[type, ...] = ()  # of containers for which that holds


@dataclass
class Exits:
    """The paths that have left the present function, or the present turn of a loop, early."""

    returned: Guarded = field(default_factory=list)
    broken: list[Arm] = field(default_factory=list)
    continued: list[Arm] = field(default_factory=list)
    iterating: list[Live] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.returned) + len(self.broken) + len(self.continued)


class Changes(Expressions):
    exits: Exits

    def _read_by_closures(self, since: int) -> frozenset[str]:
        return frozenset().union(*self.closure_reads[since:])

    def _run_Assign(self, node: ast.Assign | ast.AnnAssign, guard: Bool) -> Bool:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        if node.value is not None:
            pairs = [(targets[0], node.value)] if len(targets) == 1 else []
            if pairs and isinstance(targets[0], ast.Tuple) and isinstance(node.value, ast.Tuple):
                starred = any(isinstance(each, ast.Starred) for each in node.value.elts)
                pairs = [] if starred else list(zip(targets[0].elts, node.value.elts, strict=False))
            handed_over = (
                len(pairs) == 1
                and isinstance(targets[0], ast.Attribute)
                and isinstance(node.value, ast.Name)
                and self._is_last_use(node.value)
            )
            value = self.statement_value(node.value)
            fresh = [
                self.frame.place_of(target)
                for target, source in pairs
                if handed_over or self._is_fresh(source)
            ]
            for target in targets:
                self._store(target, value)
            if handed_over:  # the next turn of a loop would read a copy that has gone stale
                del self.frame.names[ast.unparse(node.value)]
            stores = [
                ast.unparse(each)
                for each in ast.walk(targets[0])
                if isinstance(getattr(each, "ctx", None), ast.Store)
            ]
            self.frame.owned.update(place for place in fresh if place and stores.count(place) == 1)
        return guard

    _run_AnnAssign = _run_Assign

    def _is_last_use(self, name: ast.Name) -> bool:
        """Of a container that nothing else refers to."""
        if name.id not in self.frame.owned or not is_mutable(self.peek(name)):
            return False

        uses = sorted(
            (each.lineno, each.col_offset, isinstance(each.ctx, ast.Load))
            for each in ast.walk(source_of(self.frame.function))
            if isinstance(each, ast.Name) and each.id == name.id
        )
        is_read_next = next((is_read for *at, is_read in uses if at > [name.lineno, name.col_offset]), False)
        return not is_read_next and all(live.place != name.id for live in self.exits.iterating)

    def statement_value(self, node: ast.expr) -> Value:
        """Of an expression that is all of its statement, where a method may change its object."""
        return self.value(node)

    def _is_fresh(self, node: ast.expr) -> bool:
        """Whether the expression makes a new container, rather than naming one that exists."""
        match node:
            case ast.IfExp():
                return self._is_fresh(node.body) and self._is_fresh(node.orelse)
            case ast.Subscript():
                return isinstance(node.slice, ast.Slice)
            case ast.Call(
                func=ast.Name(id=name),
                args=[ast.Call(func=ast.Attribute(attr="where" | "maximum" | "minimum" | "array"))],
            ) if self.frame.find(name) is numpys_result:
                return True
            case ast.Call():
                return self._copies(node, (frozenset,))
        return isinstance(node, FRESH)

    def _copies(self, node: ast.Call, others: tuple[Value, ...] = ()) -> bool:
        callee = node.func
        if isinstance(callee, ast.Name):
            return is_among(self.frame.find(callee.id), (*COPIERS, *others))
        if not isinstance(callee, ast.Attribute) or callee.attr not in (
            "copy",
            "deepcopy",
            "fromkeys",
            "union",
            "intersection",
            "difference",
        ):
            return False
        with self.assuming(False):
            owner = self.peek(callee.value)
            return is_mutable(owner) or owner is dict or owner is copy
        return False

    def _store(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Subscript):
            key = self.value(target.slice)
            self._change(
                target.value,
                lambda container: (self.numpy.stored if isinstance(container, Array) else _stored)(
                    container, key, value
                ),
                ast.unparse(target.slice),
            )
        elif isinstance(target, ast.Attribute):
            self._set_field(target, storable(value))
            self.frame.disown(ast.unparse(target))
        elif isinstance(target, ast.Tuple) and any(
            isinstance(each, ast.Subscript | ast.Attribute) for each in target.elts
        ):
            for inner, item in self.unpack(target, value):
                self._store(inner, item)
        else:
            self.bind(target, value)

    def _set_field(self, node: ast.Attribute, value: Value) -> None:
        name = ast.unparse(node.value)
        if not (self.frame.place_of(node) and name == self.frame.receiver and name in self.frame.owned):
            raise Unsupported(
                f"assigning to `{ast.unparse(node)}` here (give it a value in __init__, and call a method that changes the object as a statement)"
            )
        if any(live.place == name for live in self.exits.iterating):
            raise Unsupported(f"changing `{name}` while a loop reads it")
        owner = self.frame.names[name]
        assert isinstance(owner, Record)
        self.frame.names[name] = Record(owner.kind, owner.fields | {node.attr: value})

    def _change(self, node: ast.expr, change: Callable[[Value], Value], key: str | None = None) -> None:
        if (place := self.frame.place_of(node)) not in self.frame.owned:
            raise Unsupported(
                f"changing `{ast.unparse(node)}` in place (copy it to a local name first, and keep no other reference)"
            )
        container = self.peek(node)
        if not is_mutable(container):
            raise Unsupported(f"changing `{place}`, which may not be a dict, a set or a list")
        kind = Array if isinstance(container, Array) else family(container)
        for live in self.exits.iterating:
            if live.place == place and (key is None or key != live.key or kind not in live.kinds):
                raise Unsupported(f"changing `{place}` while a loop goes through it")
        if isinstance(node, ast.Attribute):
            self._set_field(node, change(container))
        else:
            self.frame.names[str(place)] = change(container)

    def _run_AugAssign(self, node: ast.AugAssign, guard: Bool) -> Bool:
        target = node.target
        old = self._Subscript(target) if isinstance(target, ast.Subscript) else self.peek(target)
        if family(old) is list and isinstance(node.op, ast.Add):
            self.split(_refuse_array, self.peek(node.value))
            return self._run_Expr(
                ast.Expr(ast.Call(ast.Attribute(target, "extend"), [node.value], [])), guard
            )
        new = self.operate(node.op, old, self.peek(node.value))

        if (
            isinstance(old, Array)
            and isinstance(target, ast.Subscript)
            and isinstance(self.peek(target.value), Array)
        ):
            self._store(target, new)  # a mask picks a copy, which is stored back
        elif isinstance(old, Array):
            self._change(target, lambda _: self.numpy.assigned(old, new))
        elif any(is_mutable(option) or _has_in_place_operators(option) for option in forms_of(old)):
            self._change(target, lambda _: new)
        else:
            self._store(target, new)
        return guard

    def _run_Delete(self, node: ast.Delete, guard: Bool) -> Bool:
        for target in node.targets:
            if not isinstance(target, ast.Subscript):
                raise Unsupported("deleting anything but an entry of a dict")
            self._mutate(target.value, "pop", [self.value(target.slice)])
        return guard

    def _mutate(self, node: ast.expr, method: str, arguments: list[Value]) -> None:
        def change(container: Value) -> Value:
            name = family(container), method
            if name not in MUTATORS:
                raise Unsupported(f"the method {method}")
            if family(container) is frozenset:
                self.fail(
                    negate(mutability(container)), f"AttributeError: a frozenset has no method {method}"
                )
            return self.modelled(MUTATORS, name, [container, *arguments], {})

        self._change(node, change)

    def modelled(
        self,
        models: Mapping[Any, Callable[..., Value]],
        name: Value,
        arguments: list[Value],
        keywords: dict[str, Value],
    ) -> Value:
        """Call one of the library's models of a built-in."""
        model, order_matters = models[name], name not in ORDER_BLIND
        require_callable_with(model, self.fail, *arguments, **keywords)
        if (
            any(map(is_symbolic, keywords.values()))
            and "changes" not in inspect.signature(model).parameters
            and keywords.keys() - {"default", "start"}
        ):
            raise Unsupported("a keyword argument that varies")

        def call(*options: Value) -> Value:
            return model(self.fail, *(self.arranged(each, order_matters) for each in options), **keywords)

        return self.split(call, *arguments)

    def _run_Expr(self, node: ast.Expr, guard: Bool) -> Bool:
        match node.value:
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if is_among(
                self.frame.find(name), (print, settle)
            ):
                for each in arguments:  # it changes no round, though working out what it prints may raise
                    for part in each.values if isinstance(each, ast.JoinedStr) else [each]:
                        self.peek(
                            part.value
                            if isinstance(part, ast.FormattedValue) and not part.format_spec
                            else part
                        )
            case ast.Call(func=ast.Attribute(value=owner, attr=method), args=arguments, keywords=[]) if (
                not is_super(owner) and is_mutable(self.peek(owner))
            ):
                calls = len(self.closure_reads)
                values = [self.value(argument) for argument in arguments]
                by_closures = self._read_by_closures(calls)
                if any(
                    ast.unparse(owner).partition(".")[0] in read_lazily(each, by_closures)
                    for each in arguments
                ):
                    raise Unsupported(
                        "a generator that reads the container it is filling (wrap it in list())"
                    )
                self._mutate(owner, method, values)
            case _:
                self.statement_value(node.value)
        return guard


def read_lazily(node: ast.expr, by_closures: frozenset[str]) -> frozenset[str]:
    """The names that generators and lambdas inside the expression read as it is consumed."""
    if isinstance(node, ast.GeneratorExp):
        return (names_in(node) | by_closures) - targets_of(node.generators)
    if isinstance(node, ast.Lambda):
        return names_in(node).difference(argument.arg for argument in node.args.args)
    passes_on = isinstance(node, ast.IfExp | ast.BoolOp) or (
        isinstance(node, ast.Call) and ast.unparse(node.func) not in _CONSUMERS
    )
    inner = [child for child in ast.iter_child_nodes(node) if passes_on and isinstance(child, ast.expr)]
    return frozenset().union(*(read_lazily(child, by_closures) for child in inner))


def _refuse_array(value: Value) -> None:
    if is_array(value):
        raise Unsupported("`+=` of an array to a list, which adds cell by cell and gives an array")


def _has_in_place_operators(value: Value) -> bool:
    return any(hasattr(family(value), name) for name in _IN_PLACE)


def _stored(container: Value, key: Value, value: Value) -> Value:
    if family(container) is dict:
        return updated(container, [(True, (key, value))])
    if family(container) is not list or type(key) is not int:
        raise Unsupported("storing at an index that varies")
    items = fixed_items(container)
    items[position_in(len(items), key)] = value
    return make_sequence(certain(items), list)
