"""How the contents of each kind of object are read, and written back into the same object.

This is sound because it lists what it understands. An object is read by the type in C that it is built on, together
with its slots and its `__dict__`. A type in C that is not listed here is opaque.
"""

import builtins
import gc
import inspect
import pickle
import re
import sys
import threading
from array import array
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache, partial
from itertools import takewhile
from logging import Logger
from operator import attrgetter, itemgetter, methodcaller
from types import (
    BuiltinFunctionType,
    CellType,
    FunctionType,
    MappingProxyType,
    MethodType,
    MethodWrapperType,
    SimpleNamespace,
)
from typing import Any, NamedTuple, TypeAlias
from weakref import ReferenceType

import cloudpickle

from learners.errors import BrokenLearner, raised

Contents: TypeAlias = list[Any]
UNSET = ...  # stands for a slot, a cell or a variable that has no value
_IMMUTABLE_TYPE = 1 << 8  # a flag that no class written in Python has
_WRAPPERS = (
    *(tuple, slice, partial, property, staticmethod, classmethod, itemgetter, attrgetter, methodcaller),
    *(MethodType, MappingProxyType),
    *map(type, ({}.keys(), {}.values(), {}.items())),
)


class Layout(NamedTuple):
    """A Layout says how one kind of object is read as a list of contents, and how such a list is written back."""

    read: Callable[[Any], Contents]
    write: Callable[[Any, Contents], object] | None = None  # None if the object cannot be changed
    is_container: bool = False
    is_opaque: bool = False  # it holds more than `read` gives
    box: Callable[[Any], Any] | None = None  # gives the live list or mapping in which any change shows
    is_namespace: bool = False  # the contents are the variables of a class, a module or a logger


def _itself(box: object) -> object:
    return box


def _flattened(mapping: Mapping[Any, Any]) -> Contents:
    return [*mapping, *mapping.values()]


def paired(contents: Contents) -> dict[Any, Any]:
    """Return the dict whose keys are the first half of the contents, and whose values are the second half."""
    half = len(contents) // 2
    return dict(zip(contents[:half], contents[half:], strict=True))


def _in_order(items: Iterable[object]) -> Contents:
    """Return a set's items in an order that is the same for equal sets, however they were built."""
    return sorted(items, key=lambda item: repr(_in_order(item) if isinstance(item, frozenset) else item))


def _refill(clear: Callable[..., object], fill: Callable[..., object], box: object, items: Contents) -> None:
    clear(box)
    fill(box, items)


def _of_mapping(native: Any) -> Layout:
    """Return the layout of a built-in type of dict. It calls that type's own methods, and never a subclass's."""

    def write(mapping: object, contents: Contents) -> None:
        native.clear(mapping)
        for key, item in paired(contents).items():
            native.__setitem__(mapping, key, item)

    return Layout(lambda mapping: [*native.keys(mapping), *native.values(mapping)], write, True, box=_itself)


def _read_array(cells: Any) -> Contents:
    """Return the contents of a numpy array. Those of a view are its place in its base, which holds the numbers."""
    frame = cells.shape, cells.flags.writeable, cells.dtype.str, cells.strides
    if hasattr(base := cells.base, "ctypes"):
        return [pickle.dumps((*frame, cells.ctypes.data - base.ctypes.data)), base]
    return [pickle.dumps(frame), *(cells.flat if cells.dtype.hasobject else [cells.tobytes()])]


def _write_array(cells: Any, contents: Contents) -> None:
    shape, is_writeable, *_ = pickle.loads(contents[0])
    if not hasattr(cells.base, "ctypes"):
        cells.flags.writeable = True
        cells.resize(shape, refcheck=False)
        if cells.dtype.hasobject:
            for place, cell in enumerate(contents[1:]):
                cells.flat[place] = cell
        else:
            cells.flat = sys.modules["numpy"].frombuffer(contents[1], cells.dtype)
    cells.flags.writeable = is_writeable


def _write_lock(lock: Any, contents: Contents) -> None:
    lock.acquire(blocking=False)
    if not contents[0]:
        lock.release()


_NATIVE: dict[type, Layout] = {
    **dict.fromkeys((object, SimpleNamespace, CellType), Layout(lambda value: [])),
    **dict.fromkeys(_WRAPPERS, Layout(gc.get_referents)),
    **{kind: Layout(lambda value: [pickle.dumps(value.__getnewargs__())]) for kind in (int, float, str)},
    **{kind: _of_mapping(kind) for kind in (dict, defaultdict, OrderedDict)},
    **dict.fromkeys((BuiltinFunctionType, MethodWrapperType), Layout(lambda f: [f.__name__, f.__self__])),
    type(threading.Lock()): Layout(lambda lock: [lock.locked()], _write_lock),
    ReferenceType: Layout(lambda reference: [reference()]),
    frozenset: Layout(lambda items: _in_order(frozenset.__iter__(items))),
    set: Layout(lambda items: _in_order(set.__iter__(items)), partial(_refill, set.clear, set.update), True),
    list: Layout(list.copy, partial(_refill, list.clear, list.extend), True, box=_itself),
    deque: Layout(
        lambda items: [*deque.__iter__(items), str(items.maxlen).encode()],
        lambda items, contents: _refill(deque.clear, deque.extend, items, contents[:-1]),
        True,
    ),
    bytearray: Layout(
        list, lambda items, contents: bytearray.__setitem__(items, slice(None), contents), True
    ),
    array: Layout(
        lambda items: [items.typecode, items.tobytes()],
        lambda items, contents: items.__setitem__(slice(None), array(*contents)),
        True,
    ),
}
if _frozen := getattr(builtins, "frozendict", None):  # From Python 3.15, every dataclass holds one.
    _NATIVE[_frozen] = Layout(_of_mapping(_frozen).read)
_ARRAY = Layout(_read_array, _write_array, True)
UNREADABLE = Layout(lambda value: [], is_opaque=True)
# A cache can only be emptied. Its second item is None while it is empty.
CACHE = Layout(
    lambda function: [function.__wrapped__, function.cache_info().currsize or None],
    lambda function, contents: function.cache_clear(),
    is_opaque=True,
)


def cached_by(function: Any) -> list[object]:
    """Return the values that a function's `lru_cache` holds.

    CPython lists the keys and results of a bounded cache, then its table, and then the function.
    """
    *linked, table = takewhile(lambda held: held is not function.__wrapped__, gc.get_referents(function))
    return [held for held in (*linked, *table.values()) if type(held) is not tuple]


def native_type(kind: type) -> type:
    """Return the type written in C that a class is built on."""
    return next(
        base
        for base in kind.__mro__
        if base.__flags__ & _IMMUTABLE_TYPE or isinstance(vars(base).get("__new__"), BuiltinFunctionType)
    )


def _value_in(slot: Any, owner: object) -> object:
    try:
        return slot.__get__(owner)
    except (AttributeError, ValueError):
        return UNSET


@cache
def _slots_of(kind: type) -> list[Any]:
    """Return the descriptors of all that the class's instances keep beside their items, such as slots and the `__dict__`."""
    native = native_type(kind)
    native_has_slots = native in (defaultdict, OrderedDict, SimpleNamespace, CellType, partial)
    return [
        member
        for base in kind.__mro__[: kind.__mro__.index(native) + native_has_slots]
        for name, member in vars(base).items()
        if (inspect.ismemberdescriptor(member) and name != "__vectorcalloffset__")
        or (inspect.isgetsetdescriptor(member) and name in ("__dict__", "cell_contents"))
    ]


@cache
def layout_of(kind: type) -> Layout:
    """Return the layout of a class's instances: their class, their slots and `__dict__`, and then their items.

    Code can give an object another class, so its slots are those of the class that it has at the time.
    """
    native = native_type(kind)
    items = _ARRAY if native.__name__ == "ndarray" else _NATIVE.get(native, UNREADABLE)
    if native is not object and not _slots_of(kind):
        return items

    def read(owner: object) -> Contents:
        return [type(owner), *[_value_in(slot, owner) for slot in _slots_of(type(owner))], *items.read(owner)]  # type: ignore[arg-type]

    def write(owner: object, contents: Contents) -> None:
        slots = vars(object)["__class__"], *_slots_of(contents[0])
        for slot, value in zip(slots, contents, strict=False):
            if _value_in(slot, owner) is not value:
                slot.__delete__(owner) if value is UNSET else slot.__set__(owner, value)
        if items.write is not None:
            items.write(owner, contents[len(slots) :])

    return items._replace(read=read, write=write, box=None)


def _pickled_fields(model: object) -> Contents:
    try:
        return [cloudpickle.dumps(vars(model))]
    except Exception as error:
        raise BrokenLearner(
            f"a {type(model).__name__} cannot be copied: {raised(error)}. Remove what pickle cannot save."
        ) from error


def can_be_copied(model: object) -> bool:
    """Say whether an object's fields can be pickled."""
    with suppress(BrokenLearner):
        return bool(_pickled_fields(model))
    return False


# A library's object stays the same object, and is given copies of its fields.
COPIED = Layout(
    _pickled_fields,
    lambda model, contents: _refill(dict.clear, dict.update, vars(model), pickle.loads(contents[0])),
    is_opaque=True,
)

_is_bookkeeping = cache(
    re.compile(
        r"__(abstractmethods|all|annotat\w+|attrs_\w+|builtins|cached|dataclass_\w+|dict|doc|file|firstlineno|loader|match_args"
        r"|module|name|orig_bases|package|parameters|path|pydantic_\w+|slot\w+|spec|static_attributes|type_params"
        r"|warningregistry|weakref)__|_abc_impl"
    ).fullmatch
)
_OF_LOGGING = "_cache", "manager", "handlers", "level"


def variables_of(namespace: object) -> dict[str, Any]:
    """Return the variables of a class, a module or a logger, without those that Python keeps there for itself.

    From Python 3.14 those include the function that evaluates annotations, which holds the class's own dict.
    """
    is_left_out = _OF_LOGGING.__contains__ if isinstance(namespace, Logger) else _is_bookkeeping
    return {
        name: value
        for name, value in vars(namespace).items()
        if (type(value) is FunctionType or not is_left_out(name)) and not name.startswith("__annotate_")
    }


def of_variables(variables: Callable[[Any], dict[str, Any]]) -> Layout:
    """Return the layout of a namespace of which only the variables that this function gives are read."""

    def write(namespace: object, contents: Contents) -> None:
        now, wanted = variables(namespace), paired(contents)
        for name in now.keys() - wanted.keys():
            delattr(namespace, name)
        for name, value in wanted.items():
            if now.get(name, UNSET) is not value:
                setattr(namespace, name, value)

    return Layout(lambda namespace: _flattened(variables(namespace)), write)


NAMESPACE = of_variables(variables_of)._replace(box=vars, is_namespace=True)


class Globals:
    """A Globals stands for those variables of a module that one function names, so that a snapshot can hold just these."""

    def __init__(self, namespace: dict[str, object], names: Iterable[str]) -> None:
        self.namespace, self._names = namespace, sorted(names)

    def read(self) -> Contents:
        return [*self._names, *[self.namespace.get(name, UNSET) for name in self._names]]

    def write(self, contents: Contents) -> None:
        for name, value in paired(contents).items():
            self.namespace[name] = value
            if value is UNSET:
                del self.namespace[name]


GLOBALS = Layout(Globals.read, Globals.write, box=attrgetter("namespace"), is_namespace=True)
