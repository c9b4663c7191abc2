"""Statements. A block gives each way that it can end, and a loop is run once, on its generic element.

That is exact for the loops that are let through, since no turn of one can see what another did. A loop may add to
numbers that it does not otherwise read, and change a dict or set at its own element only. Or it may return a fixed value.
A change in place is read as giving the name a new value, which is exact while nothing else refers to the container.
"""

import ast
import inspect
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Literal, NamedTuple

from learners.containers import without
from proofs.every_n.logic import terms
from proofs.every_n.logic.terms import FALSE, TRUE, Sort, Term, conjoin, disjoin, exists, negate
from proofs.every_n.reading import operators
from proofs.every_n.reading.containers import (
    combined,
    contains,
    filtered,
    make_set,
    make_table,
    merged_all,
    origin,
    sources_of,
)
from proofs.every_n.reading.expressions import Expressions, Scope, bind
from proofs.every_n.reading.library import summed
from proofs.every_n.reading.values import (
    Identity,
    Items,
    Record,
    Scalar,
    Set,
    Source,
    Table,
    Value,
    containers_in,
    is_attribute,
    joined_kind,
    overrides,
    standing_for,
    substituted,
    variables_in,
)
from proofs.source_code import Unsupported, is_among, stored_in

_SET_CHANGES = {"add": ast.BitOr(), "discard": ast.Sub(), "remove": ast.Sub()}
_VISITED = "the collection of a loop"  # in a scope, so that it counts as a reference


class Exit(NamedTuple):
    guard: Term
    way: Literal["end", "continue", "return"]
    scope: Scope
    value: Value = None

    def followed_by(self, exits: "list[Exit]") -> "list[Exit]":
        """The exits of what comes next, which are reached only by way of this one."""
        return [each._replace(guard=conjoin(self.guard, each.guard)) for each in exits]


class Statements(Expressions):
    retained: Identity = frozenset()  # containers that a cache refers to
    sealed: tuple[Record, ...] = ()  # objects with a cached property that was read
    _loop_depth = 0  # the length of the path just outside the innermost loop

    def block(self, statements: list[ast.stmt], scope: Scope) -> list[Exit]:
        for place, node in enumerate(statements):
            try:
                exits = self._statement(node, scope)
            except Unsupported as construct:
                raise scope.refusal(construct, node) from None
            if exits is not None:
                return [last for each in exits for last in self._continued(each, statements[place + 1 :])]
        return [Exit(TRUE, "end", scope)]

    def _continued(self, first: Exit, statements: list[ast.stmt]) -> list[Exit]:
        if first.guard is FALSE or first.way != "end":
            return [first] * (first.guard is not FALSE)
        with self.assuming(first.guard):
            exits = self.block(statements, first.scope.copy())
        return first.followed_by(exits)

    def _statement(self, node: ast.stmt, scope: Scope) -> list[Exit] | None:
        """None if it just goes on."""
        match node:
            case ast.Return():
                return [Exit(TRUE, "return", scope, node.value and self.value(node.value, scope))]
            case ast.Continue():
                return [Exit(TRUE, "continue", scope)]
            case ast.Raise():
                self.refuse(TRUE)
                return []
            case ast.If(body=[ast.Raise()], orelse=[]):
                self.refuse(self.test(node.test, scope))
            case ast.Assert():
                self.fail(negate(self.test(node.test, scope)))
            case ast.If():
                condition = self.test(node.test, scope)
                ways = ((condition, node.body), (negate(condition), node.orelse))
                return [
                    each for when, body in ways for each in self._continued(Exit(when, "end", scope), body)
                ]
            case ast.For(orelse=[]):
                return self._loop(node, scope)
            case (
                ast.Assign(targets=[target], value=value)
                | ast.AnnAssign(target=target, value=ast.expr() as value)
            ):
                self._assign(target, self.value(value, scope), scope)
            case ast.AugAssign():
                self._augment(node, scope)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method), [element], [])) if (
                method in _SET_CHANGES and isinstance(scope.names.get(name), Set)
            ):
                own, member = self._owned(name, scope), self.value(element, scope)
                self.fail(negate(contains(own, member)) if method == "remove" else FALSE)
                changed = operators.of_sets(_SET_CHANGES[method], own, make_set(sources_of((member,), False)))
                scope.names[name] = replace(changed, identity=own.identity)
            case ast.Expr():
                self.value(node.value, scope)
            case ast.Pass():
                pass
            case _:
                raise Unsupported(f"`{ast.unparse(node).splitlines()[0][:60]}`")
        return None

    def _owned(self, name: str, scope: Scope) -> Value:
        """The dict or set that only this name refers to."""
        own = scope.names.get(name)
        if not isinstance(own, Table) and not (isinstance(own, Set) and own.kind is set):
            raise Unsupported(f"changing `{name}`, which is not a local dict or set")
        others = without(scope.names, [name]).values()
        if min(own.identity) < scope.born or own.identity & (self.retained | containers_in(tuple(others))):
            raise Unsupported(f"changing `{name}` while something else may refer to it (copy it first)")
        return own

    def _assign(self, target: ast.expr, value: Value, scope: Scope) -> None:
        match target:
            case ast.Subscript(ast.Name(name), key):
                own = self._owned(name, scope)
                if own.identity & containers_in(value):
                    raise Unsupported("a dict that holds itself")
                new = make_table([Source((), TRUE, (self.value(key, scope), value))], own.identity)
                scope.names[name] = replace(operators.overridden(own, new), identity=own.identity)
            case ast.Attribute():
                self.set_field(self.value(target.value, scope), target.attr, value)
            case ast.Tuple(targets) if len(parts := operators.unpacked(value)) == len(targets):
                if any(isinstance(each, ast.Subscript) for each in targets):
                    raise Unsupported("changing a dict in an assignment to several targets")
                for each, part in zip(targets, parts, strict=True):
                    self._assign(each, part, scope)
            case _:
                bind(target, value, scope)

    def set_field(self, owner: Value, name: str, value: Value, directly: bool = False) -> None:
        """A frozen dataclass sets its fields `directly`, past any `__setattr__`."""
        # A field that one turn of a loop set could be read by the next, so the constructor must begin inside the loop.
        is_open = isinstance(owner, Record) and owner.depth > self._loop_depth
        if not is_open or self.visiting or conjoin(*self.path[owner.depth :]) is not TRUE:
            raise Unsupported("setting a field, other than unconditionally in a constructor")
        if not owner.kind.__dictoffset__ or (overrides(owner.kind, "__setattr__") and not directly):
            raise Unsupported(
                f"setting a field of a {owner.kind.__name__}, which has slots or a `__setattr__`"
            )
        if is_among(owner, self.sealed):
            raise Unsupported("setting a field after a cached property was read")
        if inspect.isdatadescriptor(inspect.getattr_static(owner.kind, name, None)) or name.startswith("__"):
            raise Unsupported(f"setting `{name}`, which is a property, a slot or a private name")
        self.retained |= containers_in(value)
        owner.fields[name] = value

    def _augment(self, node: ast.AugAssign, scope: Scope) -> None:
        old = self.value(node.target, scope)
        new = operators.operate(self, node.op, old, self.value(node.value, scope))
        if isinstance(old, Set | Table) and old.identity:
            if not isinstance(node.target, ast.Name):
                raise Unsupported("changing a container inside another")
            new = replace(new, identity=self._owned(node.target.id, scope).identity)
        self._assign(node.target, new, scope)

    def _loop(self, node: ast.For, scope: Scope) -> list[Exit]:
        visited = self.iterable(node.iter, scope)
        sources, exits = sources_of(visited, counted=True), [Exit(TRUE, "end", scope)]
        if len(sources) > 1 and not isinstance(visited, tuple):
            raise Unsupported("a loop over a list that was put together")
        for source in sources:
            *returns, going = exits
            with self.assuming(going.guard):
                found = self._visit(node, visited, source, going.scope)
            exits = returns + going.followed_by(found)
        for name in stored_in(node.target):
            exits[-1].scope.names.pop(name, None)
        return exits

    def _visit(self, node: ast.For, visited: Value, source: Source, scope: Scope) -> list[Exit]:
        """The loop's return, if it has one, and then its end."""
        in_body, targets = set(stored_in(*node.body)), set(stored_in(node.target))
        assigned = in_body | targets
        changed = {name for name in _changed_in_place(node.body) - assigned if name in scope.names}
        starts = {
            name: start
            for name in sorted(in_body - targets)
            if isinstance(start := scope.names.get(name), Scalar)
        }
        sums = {name: terms.variable(Sort.REAL) for name in starts}
        if any(containers_in(scope.names.get(name)) for name in assigned):
            raise Unsupported("a loop that gives a dict or set a new value")
        after = scope.without(assigned)
        inner, failures, refusals = after.copy(), len(self.failures), len(self.refusals)
        inner.names |= {name: replace(starts[name], value=terms.number(each)) for name, each in sums.items()}
        bind(node.target, source.element, inner)
        keys = {name for name, each in inner.names.items() if (origin(each),) == source.variables}
        for name in changed:
            _require_pointwise(node.body, name, keys - in_body)
        # Setting the values of a dict's own keys is the one change that Python allows while it is visited.
        own_dicts = containers_in(tuple(each for n in changed if isinstance(each := scope.names[n], Table)))
        is_view = isinstance(visited, Table | Items) and visited.identity and visited.identity <= own_dicts
        inner.names[f"{_VISITED} {node.lineno}"] = source.element if is_view else visited
        outer, self._loop_depth = self._loop_depth, len(self.path)
        try:
            with self.assuming(source.guard, source.variables):
                exits = self.block(node.body, inner)
        finally:
            self._loop_depth = outer
        returns = [each for each in exits if each.way == "return"]
        if returns:
            values = {id(each.value) for each in returns}
            if changed or sums or len(values) > 1 or variables_in(returns[0].value) & set(source.variables):
                raise Unsupported("a loop whose result depends on the order of its elements")
            found = exists(
                source.variables, conjoin(source.guard, disjoin(*(each.guard for each in returns)))
            )
            return [returns[0]._replace(guard=found), Exit(negate(found), "end", after)]
        if not exits:
            raise Unsupported("a loop that always raises")
        ends = {
            name: merged_all([(each.guard, each.scope.names.get(name)) for each in exits])
            for name in (*changed, *sums)
        }
        steps = {
            name: replace(_number(ends[name]), value=ends[name].value - each) for name, each in sums.items()
        }
        read = [*(each.guard for each in exits), *self.failures[failures:], *self.refusals[refusals:]]
        if variables_in((*read, *steps.values(), *(ends[name] for name in changed))) & set(sums.values()):
            raise Unsupported("a loop in which one turn reads what another has computed")
        widened = {
            name: replace(start, kind=joined_kind([start.kind, steps[name].kind]))
            for name, start in starts.items()
        }
        if widened != starts:  # later turns begin with that kind
            return self._visit(node, visited, source, replace(scope, names=scope.names | widened))
        for name, step in steps.items():
            total = starts[name].value + summed(self, source, step.value)
            after.names[name] = standing_for(total, starts[name], step)
            operators.kind_of_result(self, after.names[name])
        after.names |= {name: _pointwise(scope.names[name], ends[name], source) for name in changed}
        return [Exit(TRUE, "end", after)]


def _number(value: Value) -> Scalar:
    if not isinstance(value, Scalar):
        raise Unsupported("a loop that turns a number into something else")
    return value


def _walk(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    return chain.from_iterable(map(ast.walk, nodes))


def _changed_in_place(body: list[ast.stmt]) -> set[str]:
    changed = set()
    for node in _walk(body):
        match node:
            case ast.Subscript(ast.Name(name), _, ast.Store()):
                changed.add(name)
            case ast.Attribute(ast.Name(name), method) if method in _SET_CHANGES:
                changed.add(name)
    return changed


def _require_pointwise(body: list[ast.stmt], name: str, keys: set[str]) -> None:
    """Each use of the container is at the loop's own element."""
    uses = 0
    for node in _walk(body):
        match node:
            case ast.Name(id=used) if used == name:
                uses += 1
            case (
                ast.Subscript(ast.Name(used), ast.Name(key))
                | ast.Compare(ast.Name(key), [ast.In() | ast.NotIn()], [ast.Name(used)])
                | ast.Call(
                    ast.Attribute(ast.Name(used), "get" | "add" | "discard" | "remove"), [ast.Name(key), *_]
                )
            ) if used == name and key in keys:
                uses -= 1
    if uses:
        raise Unsupported(f"a loop that changes `{name}` and uses it at another element than its own")


def _pointwise(old: Value, turned: Value, source: Source) -> Value:
    """`turned` is the container after the generic element's turn alone."""
    (each,) = source.variables

    def visits(element: Value) -> Term:
        if (named := origin(element)) is None or named.sort is not each.sort:
            raise Unsupported("a loop that changes a container with other elements than its own")
        return terms.instance(source.guard, {each: named})

    if isinstance(old, Table):
        if turned.entry is None:
            return old
        own = substituted(turned.entry, {turned.entry.variables[0]: each})
        if turned.entry.variables[0].sort is not each.sort or containers_in(own):
            raise Unsupported("a loop that fills a dict with containers, or with other keys than its own")
        return combined(old, Table(own), visits, old.identity)
    if not is_attribute(each):
        raise Unsupported("a loop that changes a set of anything but attributes (use a comprehension)")
    kept = filtered(old, lambda element: negate(visits(element)))
    return make_set(
        [*kept, Source((each,), conjoin(source.guard, contains(turned, each)), each)], set, old.identity
    )
