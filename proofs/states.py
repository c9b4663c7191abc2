"""The shape of a learner's states, and which of its fields decide anything.

A shape is a value with a variable for each part that can change. It is widened until no round leads outside it, so every
reachable state is an instance of it. A field is idle if no prediction, no failure, no claim and no field that is not idle
has one of its variables. Two states that differ only in idle fields then go through every run alike.

Nothing shows that an idle number does not round, and `v + 1 == v` loses its variable in exact arithmetic. So that is judged
on formulas in which each operation on floats keeps a trace of the fields that it read.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress

from learners.containers import without
from proofs.logic import expressions as logic
from proofs.logic.binders import Applied, inside
from proofs.logic.expressions import Linear
from proofs.logic.graphs import reached
from proofs.translation.merging import merge
from proofs.translation.paths import Doubt, fail, is_in_try
from proofs.translation.rounding import Span, covering
from proofs.translation.shapes import NO_COLUMNS, Columns, generalised, leaves, outline, remade
from proofs.translation.values import (
    HISTORY,
    Item,
    Number,
    Untranslatable,
    Value,
    as_number,
    collection_of,
    family,
    fields_of,
    is_container,
    is_number,
    make_record,
    moment,
    options_of,
    settled,
)

_MOST_SHAPES = 24


def closed_shape(
    value: Value, following: Callable[[Value], list[Value]], name: bytes, columns: Columns = NO_COLUMNS
) -> Value:
    """The smallest shape that holds the value and all that follows from it."""
    for _ in range(_MOST_SHAPES):
        grown = value
        for index, then in enumerate(following(value)):
            grown = merge(logic.boolean((b"grown", index)), grown, remade(then))
        wider = generalised(grown, name, columns=columns, keeps=_is_of_sizes)
        if (outline(wider), _kept(wider)) == (outline(value), _kept(value)):
            return value
        before, value = fields_in(value), wider
        for field, now in fields_in(value).items():
            if _length(now) > _length(before.get(field)) >= 0:
                with suppress(Untranslatable):  # unless it is read, its items need no shape
                    following(tried := with_fields(value, {field: HISTORY}))
                    value = tried
    raise Untranslatable(
        f"the {name.decode()} keeps growing, so it has no fixed shape. Use sets and dicts in place of a growing list that is read."
    )


def _is_of_sizes(formula: Value) -> bool:
    """Whether it speaks of the game's sizes and of nothing else, as a threshold of n does. It is the same in every state."""
    pending, seen = [formula], set()
    for node in pending:  # breadth first, which finds another unknown at once
        key = getattr(node, "key", None)
        is_unknown = type(key) is tuple or (isinstance(node, logic.Variable) and type(key) is not Applied)
        if is_unknown and not (type(key) is tuple and key[0] == b"size"):
            return False
        pending += (new := [part for part in inside(node) if part not in seen])
        seen.update(new)
    return bool(seen)


def _kept(value: Value) -> int:
    return sum(map(_is_of_sizes, leaves(value).values()))


def _length(value: Value) -> int:
    return len(collection_of(value).items) if family(value) is list and is_container(value) else -1


def _entries(state: Value) -> Mapping[Value, Item]:
    if family(state) is dict and not (own := collection_of(state)).is_generic:
        return {item.key: item for item in own.items}
    return {name: Item(True, field, name) for name, field in (fields_of(state) or {}).items()}


def fields_in(state: Value) -> dict[Value, Value]:
    """Those of a record, or the entries of a dict, which is how a model's are held."""
    return {name: item.value for name, item in _entries(state).items()}


def with_fields(state: Value, values: Mapping[Value, Value], dropped: Collection[Value] = ()) -> Value:
    if family(state) is not dict:
        return make_record(family(state), fields_in(state) | dict(values)) if values else state
    entries = without(_entries(state), dropped) | {name: Item(True, v, name) for name, v in values.items()}
    return settled(collection_of(state).holding(list(entries.values()))) if values or dropped else state


def idle_fields(state: Value, after: Value, deciding: Iterable[Value]) -> list[Value]:
    """Of the fields that can change, those on which none of the `deciding` values depends, now or in a later round."""
    before, later = _entries(state), _entries(after)
    if family(state) is not family(after):
        return []

    owners = _owners(state)

    def read_by(*values: Value) -> set[Value]:
        return {
            owners[key] for node in reached(_formulas(*values), inside) if (key := _field_key(node)) in owners
        }

    idle = {*owners.values(), *(name for name, item in before.items() if item.value is HISTORY)}
    pending = read_by(*deciding)
    while idle := idle - pending:
        if not (pending := idle & read_by(*(part for name in pending for part in later.get(name, ())[:2]))):
            break
    return [name for name in before if name in idle]


class Blur:
    """The error of an operation that may round: a new unknown for each of the `suspects` that its operands depend on.

    Python raises if a number is too large to be converted. That decides something if the exception may be caught, or if a
    field can grow by a factor in each round. One that a round only adds to never gets so large.
    """

    def __init__(self, state: Value, after: Value, suspects: Collection[Value]) -> None:
        self._names = {key: name for key, name in _owners(state).items() if name in suspects}
        self._growing = {name for name, field in fields_in(after).items() if span_in(field).gain > 1}
        self._read: dict[logic.Expr, set[Value]] = {}

    def __call__(self, operands: Sequence[Value], converted: Sequence[Value]) -> Linear:
        growing = [key for key in self._read_by(converted) if self._names[key] in self._growing]
        read = self._read_by(operands)
        fail(logic.below(_unknown_for(read if is_in_try() else growing)), Doubt("a number overflows"))
        return _unknown_for(read)

    def _read_by(self, operands: Sequence[Value]) -> set[Value]:
        read, values = self._read, [part.value for part in operands if isinstance(part, Number)]
        for node in (node for value in values for node in logic.walk(value, read.__contains__)):
            own = self._names.keys() & {_field_key(node)}
            read[node] = own.union(*map(read.__getitem__, logic.operands(node)))
        return {key for value in values for term in value.parts for key in read[term]}


def _unknown_for(keys: Iterable[Value]) -> Linear:
    return logic.total(logic.number((*key, moment()), integer=True) for key in keys)


def _formulas(*values: Value) -> list[Value]:
    return [formula for value in values for formula in leaves(value).values()]


def _owners(state: Value) -> dict[Value, Value]:
    """The name of the field for each `_field_key`."""
    return {
        key: name
        for name, item in _entries(state).items()
        for variable in logic.variables(*_formulas(*item[:2]))
        if (key := _field_key(variable))
    }


def _field_key(node: Value) -> Value:
    """For a variable of the state, the start of its path, which names its field."""
    key = getattr(node, "key", None)
    return key[:2] if isinstance(node, logic.Variable) and type(key) is tuple and key[0] == b"state" else None


def span_in(value: Value) -> Span:
    """It covers every number in the value."""
    if is_number(value):
        return as_number(value).span
    parts = (
        [i.value for i in collection_of(value).items] if is_container(value) else fields_in(value).values()
    )
    return covering(map(span_in, parts or [part for _, part in options_of(value) if part is not value]))
