"""What a learner's code can reach: whether it changes any of that, and whether it can see the order of a set."""

import ast
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from itertools import islice
from types import FunctionType
from typing import Any

from adversary.states import layouts
from adversary.states.adapters import as_model
from adversary.states.freezing import Frozen, freeze, require_no_sharing
from adversary.states.heap import Entry, Sentry
from adversary.states.keeping import keeper_of
from adversary.states.model import Model
from adversary.states.views import as_data
from learners.containers import only
from learners.errors import BrokenLearner, InvalidInput
from learners.games import calls
from learners.games.game import Game
from proofs.source_code import Unsupported, definition_of

_ORDER_SENSITIVE = {
    *(
        "hash",
        "id",
        "pop",
        "popitem",
        "next",
        "iter",
        "list",
        "tuple",
        "zip",
        "enumerate",
        "reversed",
        "extend",
    ),
    *(
        "join",
        "str",
        "repr",
        "array",
        "fromiter",
        "most_common",
        "combinations",
        "islice",
        "reduce",
        "random",
        "math",
    ),
}
_CACHED_VALUES = 100  # that are watched in one cache
_DEEP_COPYING = {"deepcopy", "loads"}
_MAKE_SETS = {"set", "frozenset", "keys", "hash", "id"}


class Watch:
    """A learner of three methods must leave all else as it is. Only its caches may fill."""

    def __init__(self, learner: Any) -> None:
        self._learner, self.is_model = learner, isinstance(learner, Model)
        self.keeper = learner.keeper if isinstance(learner, Model) else keeper_of(learner)
        self.heap, self._entries = self.keeper.heap, self.keeper.first.entries
        self._chance, self._sentry = self.heap.chance(of_its_own=True), self._new_sentry()
        self._cached: dict[
            int, tuple[object, Frozen]
        ] = {}  # each value, and what it was when it was first seen

    @property
    def change(self) -> str | None:
        """What it has changed outside its state, or cannot be seen to leave alone."""
        if self.is_model or not self.heap.functions:
            return None
        if self.heap.chance(of_its_own=True) != self._chance:
            return "a generator of random numbers"
        return next(filter(None, map(self._change_in, self._entries)), None)

    def is_calm(self) -> bool:
        """Whether no object has changed, caches apart. It is quick enough to ask after each round."""
        if self._sentry.sees_no_change():
            return True
        if is_calm := not any(map(self._change_in, self._entries)):
            self._sentry = self._new_sentry()
        return is_calm

    def _new_sentry(self) -> Sentry:
        return Sentry([entry for entry in self._entries if entry.layout is not layouts.CACHE])

    def from_now_on(self) -> Callable[[], bool]:
        """Put a model at its start, and return a test that nothing has changed or drawn a random number since.

        A translation has copies of a model's fields, so another engine may play the model itself meanwhile.
        """
        if isinstance(self._learner, Model):
            copied = self._learner.as_fields.copied
            self.keeper.at_start()
            self._entries = [entry for entry in self._entries if id(entry.owner) not in copied]
            self._sentry = self._new_sentry()
        chance = self.heap.chance()
        return lambda: self.is_calm() and self.heap.chance() == chance

    def _change_in(self, entry: Entry) -> str | None:
        owner, layout, contents = entry
        if layout is layouts.CACHE:
            return self._change_among(layouts.cached_by(owner))
        if not layout.is_opaque and entry.is_current():
            return None
        if not (type(owner) is dict or layout in (layouts.NAMESPACE, layouts.GLOBALS)):
            return f"a {type(owner).__name__}"
        then, now = layouts.paired(contents), layouts.paired(layout.read(owner))
        cached = {
            name
            for kind in self.heap.types
            for name in dir(kind)
            if type(getattr(kind, name, None)) is cached_property
        }
        names = (
            name
            for name in then | now
            if name not in cached and then.get(name, ...) is not now.get(name, ...)
        )
        return next((f"`{name}`" for name in names), self._change_among(only(now, cached).values()))

    def _change_among(self, cached: Iterable[object]) -> str | None:
        """A cache may fill, but what it holds must stay as it is."""
        for value in islice(cached, _CACHED_VALUES):
            now = freeze(as_data(value))
            if self._cached.setdefault(id(value), (value, now))[1] != now:
                return "a cached value"
        return None

    def require_no_change(self) -> None:
        if (change := self.change) is not None:
            raise BrokenLearner(
                f"{calls.name_of(self._learner)} changes {change}, which is outside its state. Keep all that changes "
                "in the state, or write the learner as a mutable class."
            )

    @cached_property
    def _syntax(self) -> list[ast.AST]:
        return [node for function in self.heap.functions for node in _nodes_of(function)]

    @property
    def _makes_sets(self) -> bool:
        return not _MAKE_SETS.isdisjoint(self.heap.names) or any(
            isinstance(node, ast.Set | ast.SetComp) for node in self._syntax
        )

    @property
    def may_pick_from_a_set(self) -> bool:
        """Whether it makes sets, and has code that takes one member before the others."""
        return self._makes_sets and (
            bool({"next", "pop"} & self.heap.names) or any(map(_is_a_key, self._syntax))
        )

    @property
    def may_see_order(self) -> bool:
        """Whether it has floats, or code that can tell the order of a set. That of a dict is part of a model's state."""
        heap, nodes = self.heap, self._syntax
        if isinstance(self._learner, Model) and not (
            self._learner.calling.form == "set"
            or not {set, frozenset}.isdisjoint(heap.types)
            or self._makes_sets
        ):
            return False
        divides = "Fraction" not in heap.names and any(isinstance(node, ast.Div) for node in nodes)
        has_floats = any(
            type(item) is float for entry in self.keeper.first.entries for item in entry.contents
        )
        return (
            divides
            or has_floats
            or any(map(_follows_an_order, nodes))
            or not _ORDER_SENSITIVE.isdisjoint(heap.names)
        )


def _nodes_of(function: FunctionType) -> list[ast.AST]:
    """Code that has no source may do anything."""
    code = function.__code__
    try:
        return list(ast.walk(definition_of(code, code.co_filename)))
    except Unsupported:
        return [ast.Set([]), ast.Constant(0.0)]


def _is_a_key(node: ast.AST) -> bool:
    """With `key=`, ties go to the first."""
    return isinstance(node, ast.keyword) and node.arg == "key"


def _follows_an_order(node: ast.AST) -> bool:
    return (
        isinstance(node, ast.For | ast.ListComp | ast.Starred)
        or (isinstance(node, ast.Constant) and type(node.value) is float)
        or _is_a_key(node)
        or (isinstance(node, ast.DictComp) and not isinstance(node.key, ast.Name))
    )


def held(game: Game) -> Game:
    """The game, with its learner held as a model if a short trial shows that its state is not all that it changes."""
    learner = game.learner
    if (watch := Watch(learner)).is_model or not watch.heap.functions:
        return game
    if not _DEEP_COPYING.isdisjoint(watch.heap.names):
        game = game.with_learner(learner)
        game.vet = require_no_sharing
        require_no_sharing(calls.start(learner))
    if game.has_queries:
        return game
    with watch.keeper.borrowed():
        with suppress(InvalidInput):
            state = calls.start(learner)
            for name, label in zip(game.space.pool((), 2)[-2:] * 2, (False, True) * 2, strict=False):
                state = calls.respond(learner, state, frozenset({name}), label)[1]
            calls.respond(learner, state, frozenset(game.space.pool((), 2)[: game.space.n]), False)
        is_pure = watch.change is None
    return game if is_pure else game.with_learner(as_model(learner))
