"""Snapshots of all that a model's code can change, which are put back into the same objects.

Code can change only what it can reach: the model, its classes, the globals that its functions name, their closures
and defaults, and whatever those hold. A snapshot lists each such object with its contents. Restoring writes them back
in place, so identity, sharing and numpy's views survive. A key spells the whole graph, with each object numbered in
the order in which it is met, so two snapshots with one key differ only in their addresses.

Installed code is taken to be constant, but for the attributes that the user's code may set on it, and so are
generators of random numbers, which `chance` watches. A logger is read like a module, and leads to those of its handlers
that are the user's. A snapshot that meets anything which `layouts.py` cannot read is opaque, and its key means nothing.
"""

import dis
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
from operator import is_
from pathlib import PurePath
from types import CodeType, FunctionType, GenericAlias, ModuleType
from typing import Any, NamedTuple

from adversary.states import layouts
from adversary.states.layouts import Contents, Globals, Layout
from adversary.states.outside import attributes_on, open_to_attributes, unreadable_use
from adversary.states.shuffled_sets import PLAIN_TYPES
from learners.exact.rewriting import code_objects
from learners.origins import PRODUCT, is_installed, is_users, package_of, places_of

_ATOMS = frozenset({type(None), type(...), bool, int, float, complex, str, bytes})
_VALUES = (Decimal, range, date, timedelta, PurePath, re.Pattern)
_CONSTANTS = (
    *(type, ModuleType, CodeType),
    *map(type, (threading.Lock(), threading.RLock())),
)
_CACHE = type(cache(abs))
# Code with one of the first names can reach any global, and with one of the second it can alter a function.
_REFLECTION = {"globals", "eval", "exec", "modules", "__globals__", "f_globals", "__subclasses__"}
_REWIRING = {"__code__", "__defaults__", "__kwdefaults__", "setattr", "eval", "exec"}
_DRAWING = {"random", "rvs", "sample", "resample", "shuffle"}  # libraries draw from the global generators too


class Entry(NamedTuple):
    owner: Any
    layout: Layout
    contents: Contents

    def is_current(self) -> bool:
        """Numbers are compared by identity, which is quick, and errs only towards a needless snapshot."""
        now, then = self.layout.read(self.owner), self.contents
        return len(now) == len(then) and (all(map(is_, now, then)) or all(map(_same, now, then)))


def _same(one: object, other: object) -> bool:
    return one is other or (type(one) is type(other) is bytes and one == other)


def _changeable(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.layout.write or entry.layout.is_opaque]


class Snapshot(NamedTuple):
    root: Any
    key: bytes
    entries: list[Entry]
    changed: list[Entry]  # the shared objects that differ from the start
    ties: int  # how many references lead to a container that is shared, or has been met already
    opaque: list[Entry]

    @property
    def is_restorable(self) -> bool:
        """Whether each opaque object is a library's, which is copied, or an empty cache."""
        return all(
            layout is layouts.COPIED or (layout is layouts.CACHE and contents[1] is None)
            for _, layout, contents in self.opaque
        )


class Sentry:
    """Tells quickly whether the objects are still as these entries have them. It is made while they are."""

    def __init__(self, entries: list[Entry]) -> None:
        # A model's own objects are listed last, and are the likeliest to have changed.
        boxes = (layout.box(owner) for owner, layout, _ in reversed(entries) if layout.box)
        # The functions of a module all have its globals for their box, which is watched only once.
        self._boxes = list({id(box): box for box in boxes}.values())
        self._others = [entry for entry in entries if not entry.layout.box]
        self._views = list(filter(None, self._boxes))
        self._views += [box.values() for box in self._views if not isinstance(box, list)]
        self._sizes, self._items = list(map(len, self._boxes)), list(chain(*self._views))

    def sees_no_change(self) -> bool:
        return (
            list(map(len, self._boxes)) == self._sizes
            and all(map(is_, chain(*self._views), self._items))
            and all(map(Entry.is_current, self._others))
        )


class Heap:
    """What one model can reach. The part that its classes and globals reach is *shared*, and is numbered once.

    `home` names an installed package that counts as the user's, because it defines the model.
    """

    def __init__(self, root: object, home: str | None = None) -> None:
        self.functions: list[FunctionType] = []  # the user's
        self.names: set[str] = set()  # all that those mention
        self._assigned: set[str] = set()  # the attributes that they set
        self.types: set[type] = set()
        self._home, self.generators = home, list[object]()
        self._tokens: dict[int, object] = {}  # for shared objects and constants
        self._constants: dict[str, list[object]] = {}  # by their names
        self._globals: dict[tuple[CodeType, int], Contents] = {}
        self._layouts: dict[type, Layout] = {}
        self._containers: set[int] = set()  # the shared ones
        self._function = Layout(self._read_function)
        self._pops = self._tells_twins = False  # its code calls `pop()`, or has `is` between two variables
        namespaces = [
            entry.owner
            for entry in _Walk(self, [root]).entries()
            if entry.layout in (layouts.NAMESPACE, layouts.GLOBALS)
        ]
        self._layouts.clear()  # they depend on the code, which is known only now
        if self.names & _REWIRING:
            self._function = Layout(self._read_function, _write_function)
        outside = list(self._outside())
        self._shared = _Walk(self, chain(namespaces, *(entry.contents for entry in outside))).entries()
        self._tokens |= {id(entry.owner): (-1 - place,) for place, entry in enumerate(self._shared)}
        self._shared += outside  # these stay constants in a key
        self._containers = {id(entry.owner) for entry in self._shared if entry.layout.is_container}
        self._at_first = _changeable(self._shared)
        self._spellings = [marshal.dumps(_Walk(self, entry.contents).key[0], 2) for entry in self._at_first]
        self._sentry = Sentry(self._at_first)
        if self.names & _DRAWING:
            self.generators += global_generators()

    def _outside(self) -> Iterator[Entry]:
        """The attributes that its code may set on installed code, and a stand-in for anything unreadable that it uses."""
        for owner in open_to_attributes(chain(*self._constants.values()), self.names):
            if not self._is_users(owner):
                layout = attributes_on(owner, self.names, self._assigned)
                yield Entry(owner, layout, layout.read(owner))
        if name := unreadable_use(self.functions, self._assigned):
            yield Entry(type(f"use of `{name}`", (), {})(), layouts.UNREADABLE, [])

    def own_objects(self, roots: Iterable[object]) -> set[int]:
        """The addresses of the objects that these reach, which can change and are not shared."""
        return {id(entry.owner) for entry in _changeable(_Walk(self, roots).entries())}

    def snapshot(self, root: object) -> Snapshot:
        walk, entries, changed = _Walk(self, [root]), self._at_first.copy(), []
        for place, entry in enumerate(() if self._sentry.sees_no_change() else self._at_first):
            if not entry.is_current():
                entries[place] = entry = entry._replace(contents=entry.layout.read(entry.owner))
                if (spelled := marshal.dumps(walk.spelled(entry.contents), 2)) != self._spellings[place]:
                    walk.key.append((place, spelled))
                    changed.append(entry)
        entries += _changeable(walk.entries())
        opaque = [entry for entry in entries if entry.layout.is_opaque]
        return Snapshot(root, marshal.dumps(walk.key, 2), entries, changed, walk.ties, opaque)

    def restore(self, snapshot: Snapshot) -> None:
        is_calm = not (snapshot.changed or snapshot.opaque) and self._sentry.sees_no_change()
        for entry in snapshot.entries[len(self._at_first) if is_calm else 0 :]:
            if entry.layout.write and (entry.layout.is_opaque or not entry.is_current()):
                entry.layout.write(entry.owner, entry.contents)

    def reached(self, snapshot: Snapshot) -> list[Entry]:
        """Every object of the state that is live, with those that cannot change."""
        shared = [entry._replace(contents=entry.layout.read(entry.owner)) for entry in self._shared]
        roots = chain([snapshot.root], *(entry.contents for entry in snapshot.changed))
        return shared + _Walk(self, roots).entries()

    def is_shared(self, value: object) -> bool:
        """Whether it is a container that a class or a global reaches."""
        return id(value) in self._containers

    def sentinels(self) -> dict[int, object]:
        """A memo for `deepcopy`, so that a copy refers to the very objects that the model's code compares with."""
        return {id(each.owner): each.owner for each in self._shared if not each.layout.is_container}

    def variables(self) -> Iterator[tuple[str, object]]:
        """Each global and class attribute that is reached, with its value now."""
        for owner, layout, _ in self._shared:
            if layout in (layouts.NAMESPACE, layouts.GLOBALS):
                prefix = f"{getattr(owner, '__name__', 'logger')}." if layout is layouts.NAMESPACE else ""
                for name, value in layouts.paired(layout.read(owner)).items():
                    yield prefix + name, value

    def chance(self, of_its_own: bool = False) -> bytes:
        """Changes whenever a generator of random numbers that the model can reach is drawn from."""
        return pickle.dumps(
            [each for each in self.generators if not (of_its_own and each in global_generators())]
        )

    def _is_users(self, value: object) -> bool:
        if isinstance(
            value, FunctionType
        ):  # a wrapper takes the name of another's module, and keeps its own globals
            value = sys.modules.get(value.__globals__.get("__name__", ""), value)
        return is_users(value) or package_of(value) == self._home

    def _layout_of(self, value: Any) -> Layout | None:
        """None for a constant."""
        kind = type(value)
        if kind is FunctionType:
            if value.__name__ == "__repr__" and inspect.unwrap(value).__code__.co_filename == "<string>":
                return None  # `dataclass` wrote it, and the set that it keeps is empty between calls
            return self._function if self._is_users(value) or value.__closure__ or vars(value) else None
        if issubclass(kind, logging.Logger):
            return layouts.NAMESPACE
        if issubclass(kind, _CONSTANTS) or kind is _CACHE:
            if not (issubclass(kind, type | ModuleType | _CACHE) and self._is_users(value)):
                return None
            return layouts.CACHE if kind is _CACHE else layouts.NAMESPACE
        package, layout = package_of(kind), layouts.layout_of(PLAIN_TYPES.get(kind, kind))
        if kind is random.Random or kind.__module__.startswith("numpy.random"):
            self.generators.append(value)
            return None
        if kind is Globals:
            layout = layouts.GLOBALS
        elif not self._is_users(kind):
            # Being callable is not enough: a database connection is, and so is a user's function that numpy wraps.
            is_ufunc = kind.__name__ == "ufunc" and "vectorized" not in value.__name__
            is_code = is_ufunc or kind is GenericAlias or hasattr(kind, "__get__")
            if package == "typing" or (layout.is_opaque and is_code) or kind.__module__ == "numpy.dtypes":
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
        """Constants go by their names, so that a key is the same in every process. Namesakes are numbered."""
        name = str(getattr(value, "co_qualname", None) or getattr(value, "__name__", type(value).__name__))
        namesakes = self._constants.setdefault(name, [])
        namesakes.append(value)
        return self._tokens.setdefault(id(value), (name, len(namesakes)))

    def _read_function(self, function: FunctionType) -> Contents:
        place = function.__code__, id(function.__globals__)
        if place not in self._globals:
            self._globals[place] = list(self._named_by(function)) if self._is_users(function) else []
        own = function.__code__, function.__defaults__, function.__kwdefaults__, function.__closure__
        return [*own, vars(function), *self._globals[place]]

    def _named_by(self, function: FunctionType) -> Iterator[object]:
        """The user's modules that it imports, and its globals."""
        namespace, variables = function.__globals__, set[str]()
        if function.__code__.co_filename == "<string>" and function.__name__.startswith("__"):
            return  # `dataclass` or `namedtuple` wrote it
        self.functions.append(function)
        for code in code_objects(function.__code__):
            self.names.update(code.co_names)
            steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
            for place, step in enumerate(steps):
                if step.opname == "STORE_GLOBAL" or (
                    step.opname.endswith(("GLOBAL", "_NAME")) and step.argval in namespace
                ):
                    variables.add(step.argval)
                earlier = steps[place - 1]
                self._pops |= earlier.argval == "pop" and "CALL" in step.opname
                self._tells_twins |= step.opname == "IS_OP" and earlier.argval not in (None, True, False)
                if earlier.argval in ("getLogger", "logging"):  # each logger leads on to the root
                    yield logging.getLogger(
                        str(step.argval if step.opname == "LOAD_CONST" else function.__module__)
                    )
                if step.opname == "STORE_ATTR":
                    self._assigned.add(step.argval)
                if step.opname == "IMPORT_NAME":
                    yield from _imported(step.argval, namespace, earlier.argval, steps[place - 2].argval)
            if "environ" in code.co_names:
                yield Globals(vars(os), ["environ"])
            if not _REFLECTION.isdisjoint(code.co_names):
                variables.update(name for name in namespace if not name.startswith("__"))
                yield from filter(None, [sys.modules.get(function.__module__)])
        if variables:
            yield Globals(namespace, variables)


def _write_function(function: FunctionType, contents: Contents) -> None:
    function.__code__, function.__defaults__, function.__kwdefaults__ = contents[:3]


def _imported(name: str, namespace: dict[str, object], members: Any, level: int) -> Iterator[ModuleType]:
    """The modules of an import statement. A user's is imported now, so that its start is known. Any other is given only if it is loaded already."""
    yield from filter(None, [sys.modules.get(name)])
    with suppress(Exception):
        if level or not all(is_installed(str(place)) for place in places_of(name.partition(".")[0])):
            yield __import__(name, namespace, None, members, level)


def global_generators() -> list[Any]:
    """Those that code draws from without making one."""
    modules = [random, *([sys.modules["numpy"].random] if "numpy" in sys.modules else [])]
    return [module.random.__self__ for module in modules]


class _Walk:
    """One pass through the objects that are not shared, breadth first."""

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
        tokens = [item if type(item) in _ATOMS else self._token(item) for item in contents]
        if self._heap._tells_twins:  # equal numbers and names can be one object or two
            tokens += [
                self._twins.setdefault(id(each), len(self._twins))
                for each in tokens
                if type(each) in (int, float, str)
            ]
        return tokens

    def _token(self, value: Any) -> object:
        heap, kind = self._heap, type(value)
        if (token := heap._tokens.get(id(value))) is not None:
            self.ties += id(value) in heap._containers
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
    """The user's own handlers of a logger, or the bases of a class."""
    if isinstance(namespace, logging.Logger):
        return filter(is_users, namespace.handlers)
    return getattr(namespace, "__bases__", ())


def _spelling_of_value(value: Any) -> tuple[object, ...] | None:
    """For a value that is installed and cannot change, such as a fraction or one of numpy's scalars."""
    kind = type(value)
    if kind.__dictoffset__:
        return None
    if issubclass(kind, Fraction):
        return value.as_integer_ratio()  # type: ignore[no-any-return]
    if kind.__module__ == "numpy" and isinstance(value, sys.modules["numpy"].generic):
        return value.dtype.str, value.tobytes()
    return (repr(value),) if issubclass(kind, _VALUES) else None
