"""Snapshots of all that a model's code can change, which are put back into the same objects.

Code can change only what it can reach: the model, its classes, the globals that its functions name, their closures
and defaults, and whatever those hold. A snapshot lists each such object with its contents. Restoring writes them back
in place, so identity, sharing and numpy's views survive. A key spells the whole graph, with each object numbered in
the order in which it is met, so two snapshots with one key differ only in their addresses.

Installed code is taken to be constant, but for the attributes that the user's code may set on it, and so are
generators of random numbers, which `chance` watches. A logger is read like a module, and leads to those of its handlers
that are the user's. A snapshot that meets anything which `layouts.py` cannot read is opaque, and its key means nothing.
"""

import builtins
import inspect
import logging
import marshal
import os
import pickle
import random
import re
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import chain
from pathlib import PurePath
from types import CodeType, FunctionType, GenericAlias, MethodType, ModuleType
from typing import Any

from adversary.states import layouts
from adversary.states.layouts import Contents, Globals, Layout
from adversary.states.outside import attributes_on, open_to_attributes
from adversary.states.reading_code import names_in, operands, steps_of
from adversary.states.shuffled_sets import PLAIN_TYPES
from adversary.states.snapshots import Entry, Sentry, Snapshot, entry_of
from adversary.states.unreadable import RoundReach
from learners.origins import PRODUCT, is_generated, is_installed, is_users, package_of, places_of

_ATOMS = {type(None), type(...), bool, int, float, complex, str, bytes}
_VALUES = (Decimal, range, date, timedelta, PurePath, re.Pattern)
_CACHE = type(cache(abs))
# One thread can always take a re-entrant lock, so no round can tell whether it is held.
# From Python 3.15, the marks that a dataclass keeps, such as MISSING, are sentinels, which hold only a name.
_CONSTANTS = (CodeType, type(threading.RLock()), getattr(builtins, "sentinel", CodeType))
_REACHING_ANY_GLOBAL = {"globals", "eval", "exec", "modules", "__globals__", "f_globals", "__subclasses__"}
_ALTERING_A_FUNCTION = {"__code__", "__defaults__", "__kwdefaults__", "setattr", "eval", "exec"}
_DRAWING = {"random", "rvs", "sample", "resample", "shuffle"}  # libraries draw from the global generators too


class Heap:
    """A Heap is all that one model can reach. The part that classes and globals reach is *shared*, and is numbered once.

    `methods` are those that a round calls. `home` names an installed package that counts as the user's, because it
    defines the model.
    """

    def __init__(self, root: object, methods: Iterable[str], home: str | None) -> None:
        self.functions: list[FunctionType] = []  # the user's
        self.names: set[str] = set()  # all that those mention
        self.types: set[type] = set()  # of the objects that have been met
        self.generators: list[object] = []  # of random numbers
        self._home = home
        self._tokens: dict[int, object] = {}  # what stands in a key for each shared object and each constant
        self._constants: dict[str, list[object]] = {}  # by their names
        self._named: dict[tuple[CodeType, int], Contents] = {}  # by a function's code and globals
        self._layouts: dict[type, Layout] = {}
        self._shared_containers: set[int] = set()
        self._function_layout = Layout(self._read_function)
        self._pops = self._tells_twins = False  # its code calls `pop()`, or has `is` between two variables
        # A first walk reads all the code. Layouts depend on that, so they are chosen again afterwards.
        everything = _Walk(self, [root]).entries()
        self._layouts.clear()
        if self.names & _ALTERING_A_FUNCTION:
            self._function_layout = Layout(self._read_function, _write_function)
        outside = list(self._outside(RoundReach(root, list(methods), everything, self._is_users)))
        namespaces = (owner for owner, layout, _ in everything if layout.is_namespace)
        self._shared = _Walk(self, chain(namespaces, *(entry.contents for entry in outside))).entries()
        self._tokens |= {id(entry.owner): (-1 - place,) for place, entry in enumerate(self._shared)}
        self._shared += outside  # these stay constants in a key
        self._shared_containers = {id(owner) for owner, layout, _ in self._shared if layout.is_container}
        self._at_first = _changeable(self._shared)
        self._spellings = [marshal.dumps(_Walk(self, entry.contents).key[0], 2) for entry in self._at_first]
        self._sentry = Sentry(self._at_first)
        if self.names & _DRAWING:
            self.generators += global_generators()

    def _outside(self, reach: RoundReach) -> Iterator[Entry]:
        """Yield the attributes that the code may set on installed things, and a stand-in for anything unreadable that a round uses."""
        assigned = {name for function in self.functions for name in operands(function, "STORE_ATTR")}
        for owner in open_to_attributes(chain(*self._constants.values()), self.names):
            if not self._is_users(owner):
                yield entry_of(owner, attributes_on(owner, self.names, assigned))
        if name := reach.unreadable_use(assigned | {function.__name__ for function in self.functions}):
            yield entry_of(type(f"use of `{name}`", (), {})(), layouts.UNREADABLE)

    def snapshot(self, root: object) -> Snapshot:
        """Return the present contents of all that the root reaches. The key spells only those shared objects that have changed."""
        walk, entries, changed = _Walk(self, [root]), self._at_first.copy(), []
        for place, entry in enumerate(() if self._sentry.sees_no_change() else self._at_first):
            if not entry.is_current():
                entries[place] = entry = entry_of(entry.owner, entry.layout)
                if (spelled := marshal.dumps(walk.spelled(entry.contents), 2)) != self._spellings[place]:
                    walk.key.append((place, spelled))
                    changed.append(entry)
        entries += _changeable(walk.entries())
        opaque = [entry for entry in entries if entry.layout.is_opaque]
        return Snapshot(root, marshal.dumps(walk.key, 2), entries, changed, walk.ties, opaque)

    def restore(self, snapshot: Snapshot) -> None:
        """Write the snapshot's contents back into its objects."""
        skips_shared = not (snapshot.changed or snapshot.opaque) and self._sentry.sees_no_change()
        for entry in snapshot.entries[len(self._at_first) if skips_shared else 0 :]:
            if entry.layout.write and (entry.layout.is_opaque or not entry.is_current()):
                entry.layout.write(entry.owner, entry.contents)

    def reached(self, snapshot: Snapshot) -> list[Entry]:
        """Return an entry for every object of a snapshot that has just been restored, even for one that cannot change."""
        roots = chain([snapshot.root], *(entry.contents for entry in snapshot.changed))
        return [entry_of(owner, layout) for owner, layout, _ in self._shared] + _Walk(self, roots).entries()

    def own_objects(self, roots: Iterable[object]) -> set[int]:
        """Return the addresses of the changeable objects that the roots reach, and that no class or global does."""
        return {id(entry.owner) for entry in _changeable(_Walk(self, roots).entries())}

    def is_shared(self, value: object) -> bool:
        """Say whether the value is a container that a class or a global reaches."""
        return id(value) in self._shared_containers

    def sentinels(self) -> dict[int, object]:
        """Return a memo for `deepcopy`, so that a copy refers to the very objects that the model's code compares with."""
        return {id(owner): owner for owner, layout, _ in self._shared if not layout.is_container}

    def variables(self) -> Iterator[tuple[str, object]]:
        """Yield the name and the present value of each global and class attribute that the model reaches."""
        for owner, layout, _ in self._shared:
            if layout.is_namespace:
                prefix = f"{getattr(owner, '__name__', 'logger')}." if layout is layouts.NAMESPACE else ""
                for name, value in layouts.paired(layout.read(owner)).items():
                    yield prefix + name, value

    def chance(self, of_its_own: bool = False) -> list[object]:
        """Return a value that changes whenever a random number is drawn from a generator that the model reaches.

        With `of_its_own`, the global generators of Python and numpy are left out.
        """
        left_out = global_generators() if of_its_own else ()
        return [_place_of(generator) for generator in self.generators if generator not in left_out]

    def _is_users(self, value: object) -> bool:
        """Say whether a module, a class or a function is the user's, or belongs to the package that defines the model."""
        # A wrapper takes the name of another function's module, and keeps its own globals.
        if isinstance(value, FunctionType):
            value = sys.modules.get(value.__globals__.get("__name__", ""), value)
        return is_users(value) or package_of(value) == self._home

    def _layout_of(self, value: Any) -> Layout | None:
        """Return the layout by which the value is read, or None if it is a constant."""
        kind = type(value)
        if kind is FunctionType:
            if value.__name__ == "__repr__" and is_generated(inspect.unwrap(value)):
                return None  # `dataclass` wrote it, and the set that it keeps is empty between calls
            return (
                self._function_layout if self._is_users(value) or value.__closure__ or vars(value) else None
            )
        if issubclass(kind, logging.Logger):
            return layouts.NAMESPACE
        if issubclass(kind, type | ModuleType):
            return layouts.NAMESPACE if self._is_users(value) else None
        if kind is _CACHE:
            return layouts.CACHE if self._is_users(value) else None
        owner = value.__self__ if kind is MethodType else value
        is_numpys = any(base.__module__.startswith("numpy.random") for base in type(owner).__mro__)
        if is_numpys or issubclass(type(owner), random.Random):
            self.generators.append(owner)
            if type(owner).__module__.startswith("numpy.random") or type(owner) is random.Random:
                return None  # Only a subclass can hold anything else.
        package, layout = package_of(kind), layouts.layout_of(PLAIN_TYPES.get(kind, kind))
        if kind is Globals:
            layout = layouts.GLOBALS
        elif not self._is_users(kind):
            if package == "typing" or _is_installed_constant(value, layout):
                return None
            is_library = package not in (*sys.stdlib_module_names, *PRODUCT)
            if is_library and layouts.native_type(kind) is object and hasattr(value, "__dict__"):
                layout = layouts.COPIED if layouts.can_be_copied(value) else layouts.UNREADABLE
                self.names.add("random")
        if self._pops and issubclass(kind, set):  # a set remembers where it last popped
            layout = layout._replace(is_opaque=True)
        self.types.add(kind)
        return self._layouts.setdefault(kind, layout)

    def _constant(self, value: object) -> object:
        """Return a token for a constant. It goes by its name, so that a key is the same in every process."""
        name = str(getattr(value, "co_qualname", None) or getattr(value, "__name__", type(value).__name__))
        namesakes = self._constants.setdefault(name, [])
        namesakes.append(value)
        return self._tokens.setdefault(id(value), (name, len(namesakes)))

    def _read_function(self, function: FunctionType) -> Contents:
        """Return the contents of a function: its code, defaults, closure and attributes, and for a user's all that it names."""
        place = function.__code__, id(function.__globals__)
        if place not in self._named:
            is_by_dataclass = is_generated(function) and function.__name__.startswith("__")
            self._named[place] = (
                [*self._named_by(function)] if self._is_users(function) and not is_by_dataclass else []
            )
        own = function.__code__, function.__defaults__, function.__kwdefaults__, function.__closure__
        return [*own, vars(function), *self._named[place]]

    def _named_by(self, function: FunctionType) -> Iterator[object]:
        """Take note of one of the user's functions, and yield the loggers, modules and globals that it names."""
        namespace, names, steps = function.__globals__, names_in(function), steps_of(function.__code__)
        self.functions.append(function)
        self.names |= names
        for earlier, last, step in zip(steps, steps[1:], steps[2:], strict=False):
            self._pops |= last.argval == "pop" and "CALL" in step.opname
            has_no_twin = last.opname == "LOAD_COMMON_CONSTANT" or last.argval in (None, True, False)
            self._tells_twins |= step.opname == "IS_OP" and not has_no_twin
            if last.argval in ("getLogger", "logging"):  # each logger leads on to the root
                yield logging.getLogger(
                    str(step.argval if step.opname == "LOAD_CONST" else function.__module__)
                )
            if step.opname == "IMPORT_NAME":
                yield from _imported(step.argval, namespace, last.argval, earlier.argval)
        if "environ" in names:
            yield Globals(vars(os), ["environ"])
        variables = (
            operands(function, "STORE_GLOBAL") | operands(function, "GLOBAL", "_NAME") & namespace.keys()
        )
        if names & _REACHING_ANY_GLOBAL:
            variables.update(name for name in namespace if not name.startswith("__"))
            yield from filter(None, [sys.modules.get(function.__module__)])
        if variables:
            yield Globals(namespace, variables)


def _changeable(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.layout.write or entry.layout.is_opaque]


def _is_installed_constant(value: Any, layout: Layout) -> bool:
    """Say whether an object of an installed type is only code or a type.

    Being callable is not enough: a database connection is, and so is a user's function that numpy wraps.
    """
    kind = type(value)
    is_ufunc = kind.__name__ == "ufunc" and "vectorized" not in value.__name__
    is_code = is_ufunc or kind is GenericAlias or hasattr(kind, "__get__")
    return (layout.is_opaque and is_code) or kind in _CONSTANTS or kind.__module__ == "numpy.dtypes"


def _write_function(function: FunctionType, contents: Contents) -> None:
    function.__code__, function.__defaults__, function.__kwdefaults__ = contents[:3]


def _imported(name: str, namespace: dict[str, object], members: Any, level: int) -> Iterator[ModuleType]:
    """Yield the modules of an import statement that are loaded. A user's is imported now, so that its start is known."""
    yield from filter(None, [sys.modules.get(name)])
    with suppress(Exception):
        if level or not all(is_installed(str(place)) for place in places_of(name.partition(".")[0])):
            yield __import__(name, namespace, None, members, level)


def _place_of(generator: Any) -> object:
    """Return how far a generator has come. Its own account of that, where it has one, is far quicker than a pickle of it."""
    if isinstance(generator, random.Random):
        return random.Random.getstate(generator)
    return pickle.dumps(generator.get_state(legacy=False) if hasattr(generator, "get_state") else generator)


def global_generators() -> list[Any]:
    """Return the generators of random numbers that code can draw from without making one: Python's, and numpy's."""
    modules = filter(None, [random, getattr(sys.modules.get("numpy"), "random", None)])
    return [module.random.__self__ for module in modules]


class _Walk:
    """A _Walk is one pass, breadth first, through the objects that the roots reach and that are not shared."""

    def __init__(self, heap: Heap, roots: Iterable[object]) -> None:
        self._heap, self.ties = heap, 0
        self._numbers: dict[int, int] = {}
        self._twins: dict[int, int] = {}
        self._met: list[tuple[object, Layout]] = []
        self.key: list[Any] = [self.spelled(roots)]

    def entries(self) -> list[Entry]:
        """Read each object that has been met, and add the spelling of its type and its contents to the key."""
        entries = []
        for owner, layout in self._met:
            contents = layout.read(owner)
            linked = _linked_to(owner) if layout is layouts.NAMESPACE else ()
            entries.append(Entry(owner, layout, contents))
            self.key.append(self.spelled([PLAIN_TYPES.get(kind := type(owner), kind), *linked, *contents]))
        return entries

    def spelled(self, contents: Iterable[object]) -> list[object]:
        """Return the contents as they stand in a key: numbers and words as they are, and a token for anything else."""
        tokens = [item if type(item) in _ATOMS else self._token(item) for item in contents]
        if self._heap._tells_twins:  # equal numbers and names can be one object or two
            tokens += [
                self._twins.setdefault(id(token), len(self._twins))
                for token in tokens
                if type(token) in (int, float, str)
            ]
        return tokens

    def _token(self, value: Any) -> object:
        """Return what stands for an object in a key. An object that is new is numbered, and will be read in its turn."""
        heap, kind = self._heap, type(value)
        if (token := heap._tokens.get(id(value))) is not None:
            self.ties += id(value) in heap._shared_containers
            return token
        if (number := self._numbers.get(id(value))) is not None:
            self.ties += self._met[number][1].is_container
            return (number,)
        if (layout := heap._layouts.get(kind)) is None:
            if (spelling := _spelling_of_value(value)) is not None:
                return kind.__name__, *spelling
            if (layout := heap._layout_of(value)) is None:
                return heap._constant(value)
        self._met.append((value, layout))
        return (self._numbers.setdefault(id(value), len(self._numbers)),)


def _linked_to(namespace: object) -> Iterable[object]:
    """Return the user's own handlers of a logger, or the bases of a class."""
    if isinstance(namespace, logging.Logger):
        return filter(is_users, namespace.handlers)
    return getattr(namespace, "__bases__", ())


def _spelling_of_value(value: Any) -> tuple[object, ...] | None:
    """Spell an installed value that cannot change, such as a fraction or one of numpy's scalars. Return None for any other."""
    kind = type(value)
    if kind.__dictoffset__:
        return None
    if issubclass(kind, Fraction):
        return value.as_integer_ratio()  # type: ignore[no-any-return]
    if kind.__module__ == "numpy" and isinstance(value, sys.modules["numpy"].generic):
        return value.dtype.str, value.tobytes()
    return (repr(value),) if issubclass(kind, _VALUES) else None
