"""Running statements. Both arms of an `if` run, and their variables are merged afterwards."""

import ast
from collections.abc import Callable, Iterator
from functools import partial

from proofs.logic.expressions import Bool, both, disjoin, negate
from proofs.source_code import Unsupported, names_in, stored_in
from proofs.translation.changes import FRESH, Changes, Exits, Live, read_lazily
from proofs.translation.frames import Arm
from proofs.translation.merging import merge_all
from proofs.translation.values import (
    Array,
    Raises,
    Value,
    make_pair,
    storable,
)

_MOST_FIXED_TURNS, _MOST_VARYING_TURNS = 10_000, 24


class Statements(Changes):
    def block(self, body: list[ast.stmt], guard: Bool) -> Bool:
        """Run statements that are reached under `guard`. Returns the guard under which their end is."""
        for node in body:
            if guard is False:
                break
            self.line = node.lineno
            reached, guard = guard, False
            with self.assuming(reached):
                try:
                    method = getattr(self, f"_run_{type(node).__name__}", None)
                    if method is None:
                        raise Unsupported(f"a `{type(node).__name__.lower()}` statement")
                    guard = method(node, reached)
                except Unsupported as construct:
                    raise self.refusal(construct, node) from None
        return guard

    def _path(self, guard: Bool) -> Arm:
        return Arm(guard, dict(self.frame.names), set(self.frame.owned))

    def _join(self, paths: list[Arm]) -> Bool:
        """Go on from all of these paths at once."""
        paths = [path for path in paths if path.guard is not False]
        if paths:
            shared = [name for name in paths[0].names if all(name in path.names for path in paths)]
            self.frame.names = {
                name: merge_all([(path.guard, path.names[name]) for path in paths]) for name in shared
            }
            self.frame.owned = set.intersection(*(path.owned for path in paths))
        return disjoin(path.guard for path in paths)

    def _either(
        self, guard: Bool, condition: Bool, yes: Callable[[Bool], Bool], no: Callable[[Bool], Bool]
    ) -> Bool:
        if isinstance(condition, bool):
            return yes(guard) if condition else no(guard)
        start, exits = self._path(guard), len(self.exits)
        first = self._path(yes(both(guard, condition)))
        self.frame.names, self.frame.owned = start.names, start.owned
        second = self._path(no(both(guard, negate(condition))))
        if first.guard is False or second.guard is False:
            return self._join([first, second])
        reached = disjoin((first.guard, second.guard)) if len(self.exits) > exits else guard
        first.guard = condition
        self._join([first, second])
        return reached

    def _run_If(self, node: ast.If, guard: Bool) -> Bool:
        condition = self.test(node.test)
        return self._either(
            guard, condition, lambda g: self.block(node.body, g), lambda g: self.block(node.orelse, g)
        )

    def _run_For(self, node: ast.For, guard: Bool) -> Bool:
        calls = len(self.closure_reads)
        owned, items = set(self.frame.owned), self.iterate(node.iter)
        if self._zips_places(node.iter) or self._counts_places(node.iter):
            self.frame.owned = owned  # only this loop holds the iterator, and `live` guards what it reads
        turns = ((present, partial(self.bind, node.target, item)) for present, item in items)
        live = self._live_containers(node, self._read_by_closures(calls))
        return self._loop(node.body, guard, turns, partial(self.block, node.orelse), live)

    def _run_While(self, node: ast.While, guard: Bool) -> Bool:
        """A turn whose test fails leaves the loop. One that may still be running after many counts as failing."""
        if node.orelse:
            raise Unsupported("`else` after `while`")
        leave = ast.copy_location(ast.If(node.test, [], [ast.copy_location(ast.Break(), node)]), node)

        def turns() -> Iterator[tuple[Bool, Callable[[], None]]]:
            for _ in range(_MOST_FIXED_TURNS):
                if len(self.exits.broken) > _MOST_VARYING_TURNS:
                    break
                yield True, lambda: None

        def still_running(guard: Bool) -> Bool:
            self.fail(guard, f"a `while` loop is still running after {_MOST_VARYING_TURNS} turns")
            return False

        return self._loop([leave, *node.body], guard, turns(), still_running, [])

    def _loop(
        self,
        body: list[ast.stmt],
        guard: Bool,
        turns: Iterator[tuple[Bool, Callable[[], None]]],
        exhausted: Callable[[Bool], Bool],
        live: list[Live],
    ) -> Bool:
        """`exhausted` runs on the paths that are still in the loop after its last turn."""
        outer = self.exits
        self.exits = exits = Exits(outer.returned, iterating=outer.iterating + live)
        entry, earlier = guard, len(outer)

        def turn(begin: Callable[[], None], guard: Bool) -> Bool:
            begin()
            left = len(exits)
            end = self.block(body, guard)
            if not exits.continued:
                return end
            end, exits.continued = self._join([*exits.continued, self._path(end)]), []
            return end if len(exits) > left else guard

        try:
            for present, begin in turns:
                self.interrupt()
                if guard is False:
                    break
                guard = self._either(guard, present, partial(turn, begin), lambda g: g)
        except Raises as error:
            raise Unsupported(f"a loop whose items cannot be unpacked ({error})") from None
        finally:
            self.exits = outer
        guard = self._join([*exits.broken, self._path(exhausted(guard))])
        return entry if guard is not False and len(outer) == earlier else guard

    def _live_containers(self, node: ast.For, by_closures: frozenset[str]) -> list[Live]:
        source = node.iter
        if isinstance(source, FRESH) or (
            isinstance(source, ast.Call) and self._copies(source, (tuple, frozenset, range))
        ):
            return []

        lazily = read_lazily(source, by_closures)
        if late := {*stored_in(*node.body), *names_in(node.target)} & lazily:
            raise Unsupported(
                f"a loop that assigns `{min(late)}`, which its generator reads (wrap that in list())"
            )
        kinds: tuple[type, ...]
        text, key, kinds = ast.unparse(source), node.target, (dict,) if self.frame.place_of(source) else ()
        first = key.elts[0] if isinstance(key, ast.Tuple) and key.elts else source
        if text.endswith((".items()", ".keys()")):
            key, kinds = first if text.endswith(".items()") else key, (dict,)
        elif self._counts_places(source):
            key, kinds = first, (list, Array)
        steady = isinstance(key, ast.Name) and stored_in(node).count(key.id) == 1
        return [
            Live(place, ast.unparse(key) if steady else None, kinds)
            for place in {*self._places_in(source), *lazily}
        ]

    def _counts_places(self, node: ast.expr) -> bool:
        """Whether it is `enumerate` of containers, alone or zipped, so that its index is the place just read."""
        match node:
            case ast.Call(func=ast.Name(id=name), args=[inner], keywords=[]) if (
                self.frame.find(name) is enumerate
            ):
                return bool(self.frame.place_of(inner)) or self._zips_places(inner)
        return False

    def _zips_places(self, node: ast.expr) -> bool:
        match node:
            case ast.Call(func=ast.Name(id=name)) if self.frame.find(name) is zip:
                return all(map(self.frame.place_of, node.args)) and all(
                    isinstance(k.value, ast.Constant) for k in node.keywords
                )
        return False

    def _places_in(self, node: ast.AST) -> Iterator[str]:
        if isinstance(node, ast.expr) and (place := self.frame.place_of(node)):
            yield place
        else:
            for child in ast.iter_child_nodes(node):
                yield from self._places_in(child)

    def _run_Return(self, node: ast.Return, guard: Bool) -> Bool:
        self.leave(guard, None if node.value is None else storable(self.peek(node.value)))
        return False

    def leave(self, guard: Bool, value: Value) -> None:
        frame = self.frame
        if frame.receiver is not None:
            frame.kept.append(set(frame.owned))
            value = make_pair(value, frame.names[frame.receiver])
        self.exits.returned.append((guard, value))

    def _run_Break(self, node: ast.Break, guard: Bool) -> Bool:
        self.exits.broken.append(self._path(guard))
        return False

    def _run_Continue(self, node: ast.Continue, guard: Bool) -> Bool:
        self.exits.continued.append(self._path(guard))
        return False

    def _run_Pass(self, node: ast.Pass, guard: Bool) -> Bool:
        return guard

    def _run_Raise(self, node: ast.Raise, guard: Bool) -> Bool:
        raise Raises(ast.unparse(node))

    def _run_Assert(self, node: ast.Assert, guard: Bool) -> Bool:
        self.fail(negate(self.test(node.test)), "AssertionError")
        return guard
