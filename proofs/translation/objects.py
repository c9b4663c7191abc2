"""These are the models of attributes, constructors and classes, for objects whose fields vary. Each looks where
Python does.
"""

import copy
import dataclasses
from dataclasses import MISSING
from functools import cached_property, partial
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType
from typing import Any

from learners.mutable import assembled, instead, own_fields, unshared
from learners.origins import signature
from proofs.logic.expressions import Bool, Symbolic, disjoin
from proofs.source_code import Unsupported
from proofs.translation.calls import ALWAYS, GENERATED_INIT, MODELS, call, natively
from proofs.translation.containers import special_method
from proofs.translation.contents import collection_of
from proofs.translation.heap import (
    OWN_WAYS_TO_COPY,
    allocated,
    change,
    frozen,
    is_mutable,
    require_changeable,
    require_own_parts,
    thawed,
)
from proofs.translation.merging import merge, merge_all
from proofs.translation.paths import Region, boxed, explore, fail, join, split, throw
from proofs.translation.records import is_by_value, is_named_tuple
from proofs.translation.streams import Stream
from proofs.translation.values import (
    UNBOUND,
    Collection,
    Function,
    Item,
    Number,
    Opaque,
    Raised,
    Record,
    Value,
    acting_class,
    fields_of,
    is_number,
    is_symbolic,
    make_record,
    options_of,
    unboxed,
    unusable,
)

_MISSING: Value = object()
_OF_NAMED_TUPLES = {
    "_replace": lambda own, **changes: _construct(acting_class(own), **_fields(own) | changes),
    "_asdict": lambda own: allocated(_vars(own)),
}


@dataclasses.dataclass(eq=False)
class Super(Symbolic):
    """A Super is what `super()` returns: an object whose attributes are looked up in the classes that come after one."""

    after: type
    owner: Value


def class_of(value: Value) -> Any:
    """Return what `type(value)` does, and refuse if that is not the same on every path."""
    if isinstance(value, Opaque) and value.kind is object:
        raise unusable(value, "")
    if acting_class(value) is frozenset:
        return set if is_mutable(value) else frozenset
    if isinstance(value, Number) and len(value.kinds) > 1:
        raise Unsupported("asking for the class of a number that may have one of several")
    return next(iter(value.kinds)) if isinstance(value, Number) else acting_class(value)


def _fields(owner: Value) -> dict[str, Value]:
    return fields_of(owner) or {}


def _member(classes: Any, name: str) -> Value:
    """Return the entry of this name in the first of the classes that has one, or _MISSING."""
    return next((vars(base)[name] for base in classes if name in vars(base)), _MISSING)


def attribute(owner: Value, name: str, default: Value = _MISSING, /) -> Value:
    """Return `getattr(owner, name)`, looking in the object and its classes in the order that Python does."""
    if not (is_symbolic(owner) or (name == "_replace" and is_named_tuple(acting_class(owner)))):
        return natively(getattr, owner, name, *(() if default is _MISSING else [default]))
    if isinstance(owner, Super):
        order = class_of(owner.owner).__mro__
        return _bound(owner.owner, _member(order[order.index(owner.after) + 1 :], name), name, default)
    if name == "__class__":
        return class_of(owner)
    # `class_of` refuses a number of several classes, but any will do if they agree on having the name.
    is_alike = isinstance(owner, Number) and len({hasattr(kind, name) for kind in owner.kinds}) == 1
    kind = max(owner.kinds, key=str) if is_alike else class_of(owner)
    if isinstance(owner, Opaque) and not callable(getattr(kind, name, None)):
        raise unusable(owner, "")
    if own_way := special_method(owner, "getattribute"):
        return call(own_way, owner, name)
    member = _member(kind.__mro__, name)
    is_a_field = isinstance(member, MemberDescriptorType) or is_named_tuple(kind)
    hides_the_field = hasattr(member, "__set__") and not is_a_field
    field = UNBOUND if hides_the_field else _fields(owner).get(name, UNBOUND)
    if not any(option is UNBOUND for _, option in options_of(field)):
        return field
    read = partial(
        split, lambda option: _bound(owner, member, name, default) if option is UNBOUND else option, field
    )
    if default is _MISSING and not special_method(owner, "getattr"):
        return read()
    return join(explore(Region(role="doubts"), read))  # Python would catch an AttributeError from a property


def _bound(owner: Value, member: Value, name: str, default: Value) -> Value:
    """Return what an entry of an object's class gives when it is read through the object, as a bound method or a
    property's value.
    """
    if name == "__dict__":
        return _vars(owner)
    if member is _MISSING or isinstance(member, MemberDescriptorType):
        fallback = special_method(owner, "getattr")
        if fallback and default is _MISSING:
            return call(fallback, owner, name)
        if fallback or not (is_number(owner) or type(unboxed(owner)) in (Record, Collection)):
            raise unusable(owner, f"`.{name}` of")
        missing = AttributeError(f"{acting_class(owner).__name__!r} object has no attribute {name!r}")
        return throw(missing) if default is _MISSING else default
    if name in _OF_NAMED_TUPLES and getattr(member, "__module__", None) == "collections":
        return Function(partial(_OF_NAMED_TUPLES[name], owner))
    if isinstance(member, staticmethod | classmethod):
        return member.__get__(None, class_of(owner))
    if isinstance(member, property | GetSetDescriptorType):
        return call(member.fget if isinstance(member, property) else member, owner)
    if isinstance(member, cached_property):
        value = call(member.func, owner)
        if unboxed(owner) is owner:
            return frozen(value)
        _store(owner, name, value)
        return value
    if not hasattr(member, "__get__"):
        return member
    if not callable(member):
        raise unusable(member, f"`.{name}`, which is")
    return Function(partial(call, member, owner))


def _store(owner: Value, name: str, value: Value, /) -> None:
    """Set an attribute as `object.__setattr__` does."""
    member = _member(acting_class(owner).__mro__, name)
    if isinstance(member, property) and member.fset:
        call(member.fset, owner, value)
        return
    is_slot = isinstance(member, MemberDescriptorType)
    if fields_of(owner) is None or not (
        is_slot or (acting_class(owner).__dictoffset__ and not hasattr(member, "__set__"))
    ):
        raise unusable(owner, f"setting `{name}` of")
    change(owner, Record(acting_class(owner), _fields(owner) | {name: value}))


def _set_attribute(owner: Value, name: str, value: Value, /) -> None:
    require_changeable(owner, f"`{name}` of ")
    setter = acting_class(owner).__setattr__
    call(_store if setter is object.__setattr__ else setter, owner, name, value)


def _blank(kind: Any, /) -> Value:
    """Make an object with no fields. Python refuses to make one of an abstract class."""
    natively(object.__new__, kind)
    if kind.__basicsize__ != Super.__basicsize__ and "__slots__" not in vars(kind):
        raise Unsupported(f"making a {kind.__name__}, which is not a plain class")
    return boxed(Record(kind, {}))


def _construct(kind: Any, /, *arguments: Value, **keywords: Value) -> Value:
    """Return what calling a class does: a new exception, named tuple or plain object."""
    if issubclass(kind, BaseException):  # what it says is never read
        if FunctionType in (type(kind.__new__), type(kind.__init__)):
            raise Unsupported(f"making a {kind.__name__}, an exception with a constructor (leave that out)")
        return Raised.of(kind.__new__(kind))
    if is_named_tuple(kind):
        cells = natively(kind.__new__, kind, *arguments, **keywords)
        return make_record(kind, dict(zip(kind._fields, cells, strict=True)))
    if kind.__new__ is not object.__new__ or type(kind).__call__ is not type.__call__:
        raise Unsupported(f"making a {kind.__name__}, which runs code of its own when it is made")
    made = _blank(kind)
    if call(kind.__init__, made, *arguments, **keywords) is not None:
        throw(TypeError("__init__() should return None"))
    return make_record(kind, made.get().fields) if is_by_value(kind) else made


def _initialise(function: FunctionType, owner: Value, /, *arguments: Value, **keywords: Value) -> None:
    """Do the work of an `__init__` that `dataclass` has generated, which has no source to translate."""
    kind = next(base for base in acting_class(owner).__mro__ if vars(base).get("__init__") is function)
    takes, fields = signature(function), dataclasses.fields(kind)
    given = natively(takes.bind, owner, *arguments, **keywords).arguments
    if len(takes.parameters.keys() - {field.name for field in fields}) > 1:
        raise Unsupported(f"the dataclass {kind.__name__}, whose parameters are not all fields")
    for field in fields:
        value = given.get(field.name, field.default)
        if value is MISSING and field.default_factory is not MISSING:
            value = call(field.default_factory)
        if value is not MISSING:
            (_store if kind.__dataclass_params__.frozen else _set_attribute)(owner, field.name, value)
    if hasattr(kind, "__post_init__"):
        call(attribute(owner, "__post_init__"))


def _replace(owner: Value, /, **changes: Value) -> Value:
    kept = {
        field.name: attribute(owner, field.name)
        for field in dataclasses.fields(acting_class(owner))
        if field.init
    }
    return call(acting_class(owner), **kept | changes)


def _vars(owner: Value, /) -> Value:
    """Return the fields of an object as a dict that can be read, and not changed."""
    items = []
    for name, field in unboxed(owner).fields.items():
        options = options_of(field)
        if there := [(guard, value) for guard, value in options if value is not UNBOUND]:
            is_there = len(there) == len(options) or disjoin(guard for guard, _ in there)
            items.append(Item(is_there, merge_all(there), name))
    return Collection(dict, items)


def _is_instance(value: Value, kinds: Value, /) -> Bool:
    answers = {issubclass(kind, kinds) for kind in getattr(value, "kinds", None) or [class_of(value)]}
    if len(answers) > 1 or isinstance(unboxed(value), Stream | Function):
        raise Unsupported("isinstance() on a value whose class varies")
    return answers.pop()


def _unshared(value: Value, /) -> Value:
    """Return the present contents of a model's state, and refuse one that holds an object twice or shares one with
    a global.
    """
    made = frozen(value, set())
    require_own_parts(value)
    return made


def _copy(value: Value, /) -> Value:
    has_own_way = any(special_method(value, name) for name in ("copy", *OWN_WAYS_TO_COPY))
    if has_own_way or isinstance(unboxed(value), Stream):
        raise unusable(value, "copying")
    return allocated(unboxed(value))


MODELS |= {
    getattr: attribute,
    setattr: _set_attribute,
    hasattr: lambda owner, name, /: split(
        lambda found: found is not UNBOUND, attribute(owner, name, UNBOUND)
    ),
    _store: _store,
    object.__setattr__: _store,
    object.__new__: _blank,
    object.__init__: lambda owner, /, *others: fail(
        bool(others), TypeError("object.__init__() takes no arguments")
    ),
    GENERATED_INIT: _initialise,
    type.__call__: _construct,
    type: class_of,
    super: Super,
    vars: _vars,
    own_fields: _vars,
    isinstance: _is_instance,
    dataclasses.replace: _replace,
    copy.copy: _copy,
    copy.deepcopy: lambda value, memo=(), /: thawed(
        value, {item.key: item.value for item in collection_of(memo).items}
    ),
    partial: lambda function, /, *first, **named: Function(partial(call, function, *first, **named)),
    instead: lambda real, spelled_out, /, *arguments: call(spelled_out, *arguments),
    assembled: lambda kind, fields, /: boxed(
        Record(
            kind,
            {name: merge(guard, value, UNBOUND) for guard, value, name, _ in collection_of(fields).items},
        )
    ),
    unshared: _unshared,
}
ALWAYS |= {setattr, _store, object.__setattr__, object.__new__, copy.deepcopy, assembled}
