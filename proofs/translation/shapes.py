"""Whole values: giving them fresh variables, renaming and comparing them, and reading them from a model."""

import sys
from collections.abc import Callable, Collection, Hashable, Mapping
from enum import Enum
from fractions import Fraction
from functools import partial
from itertools import zip_longest
from typing import Any, TypeAlias, cast

from learners.containers import map_values
from learners.mutable import is_ndarray as is_array
from proofs.logic import expressions as logic
from proofs.logic.expressions import (
    Bool,
    Linear,
    Proposition,
    Rational,
    both,
    conjoin,
    negate,
    same,
)
from proofs.source_code import Unsupported
from proofs.translation.operations import equal, equal_entries, equal_parts
from proofs.translation.values import (
    ABSENT,
    Arrange,
    Dict,
    Number,
    NumpyScalar,
    Record,
    Sequence,
    Set,
    Union,
    Value,
    as_bool,
    as_number,
    describe,
    entries_of,
    family,
    fields_of,
    for_some,
    forms_of,
    is_symbolic,
    items_of,
    make_dict,
    make_number,
    make_record,
    make_sequence,
    make_set,
    map_items,
    members_of,
    mutability,
)

Model: TypeAlias = Callable[..., Bool | Linear]  # from a Bool to a Bool, and from a Linear to a Linear
MakeNumber: TypeAlias = Callable[[Rational], Rational]
Leaf: TypeAlias = Callable[[tuple[Hashable, ...], Proposition | Linear], Bool | Linear]


def mapped(
    value: Value,
    leaf: Leaf,
    path: tuple[Hashable, ...] = (),
    unknown_kind: MakeNumber | None = None,
    attributes: tuple[str, ...] = (),
) -> Value:
    """The value with each of its formulas replaced by `leaf(path, formula)`. Its dicts lose their order.

    In a path, the places of a list with an item for each of the `attributes` go by their names.
    """

    def at(step: Hashable, inner: Value) -> Value:
        return mapped(inner, leaf, (*path, step), unknown_kind, () if step in attributes else attributes)

    def guard_at(step: Hashable, guard: Bool) -> Bool:
        return as_bool(at(step, guard))

    match value:
        case _ if isinstance(value, Proposition):
            return leaf(path, value)
        case Number():
            number = cast("Linear", leaf(path, value.value))
            if unknown_kind and not value.kind:
                return unknown_kind(number.constant)
            return make_number(number, value.kind)
        case NumpyScalar():
            inner = mapped(value.value, leaf, path)
            return NumpyScalar(inner) if is_symbolic(inner) else sys.modules["numpy"].array(inner)[()]
        case Set():
            steps = steps_for(value.members, attributes)
            members = {
                element: guard_at(steps.get(element, element), guard)
                for element, guard in value.members.items()
            }
            return make_set(members, guard_at(b"mutable", value.mutable))
        case Dict():
            steps = steps_for(value.entries, attributes)
            return make_dict(
                {
                    k: (guard_at((b"has", steps.get(k, k)), g), at(steps.get(k, k), item))
                    for k, (g, item) in value.entries.items()
                }
            )
        case Sequence():
            places = attributes if is_by_position(value, attributes) else range(len(value.items))
            return make_sequence(
                [
                    (guard_at((b"has", i), g), at(i, item))
                    for i, (g, item) in zip(places, value.items, strict=True)
                ],
                value.kind,
            )
        case Record():
            return make_record(
                value.kind, {name: at(name.encode(), field) for name, field in value.fields.items()}
            )
        case Union():
            # The guards are rebuilt as a chain, so that exactly one holds whatever replaces them.
            guards = [guard_at((b"is", i), guard) for i, (guard, _) in enumerate(value.options[:-1])]
            chain = [conjoin([*map(negate, guards[:i]), guard]) for i, guard in enumerate([*guards, True])]
            inner_options = [at(i, option) for i, (_, option) in enumerate(value.options)]
            options = [pair for pair in zip(chain, inner_options, strict=True) if pair[0] is not False]
            return options[0][1] if len(options) == 1 else Union(options)
    return value


def steps_for(keys: Collection[Value], attributes: tuple[str, ...]) -> dict[Value, str]:
    """The attribute for each key, if the keys are the attributes' positions."""
    by_position = len(keys) == len(attributes) and all(
        type(key) is int and 0 <= key < len(keys) for key in keys
    )
    return dict(enumerate(attributes)) if by_position else {}


def is_by_position(value: Sequence, attributes: tuple[str, ...]) -> bool:
    """Whether it looks like a list with an item for each attribute."""
    return len(value.items) == len(attributes) and len({family(item) for _, item in value.items}) == 1


def generalised(
    value: Value, name: Hashable, definitions: list[Bool] | None = None, attributes: tuple[str, ...] = ()
) -> Value:
    """Any value of the same shape. `definitions` receives the equations that make it this very value."""

    def fresh(path: tuple[Hashable, ...], formula: Proposition | Linear) -> Bool | Linear:
        variable = logic.number(path, formula.integer) if isinstance(formula, Linear) else logic.boolean(path)
        if definitions is not None:
            definitions.append(logic.equivalent(variable, formula))
        return variable

    return mapped(value, fresh, (name,), attributes=attributes)


def outline(value: Value) -> object:
    """Equal for two values if `generalised` makes the same of them. Refuses what a state cannot hold."""
    match value:
        case _ if isinstance(value, Proposition):
            return bool
        case Number():
            return Number, value.kind, value.value.integer
        case Set() | frozenset() | set():
            members = frozenset((element, outline(g)) for element, g in members_of(value).items())
            return members, outline(mutability(value))
        case Union():
            return Union, frozenset(map(outline, forms_of(value)))
    if family(value) is dict:
        return dict, frozenset((k, outline(g), outline(item)) for k, (g, item) in entries_of(value).items())
    if family(value) in (list, tuple):
        return family(value), tuple((outline(guard), outline(item)) for guard, item in items_of(value))
    if (fields := fields_of(value)) is not None:
        return family(value), tuple(map(outline, fields.values()))
    if is_symbolic(value) or not (
        family(value) in (bool, Fraction, str, bytes, type(None)) or isinstance(value, Enum)
    ):
        raise Unsupported(
            "a float in the state (add --exact, or use fractions.Fraction)"
            if isinstance(value, float)
            else "an array inside another container, or of two dimensions"
            if is_array(value) and getattr(value, "dtype", None) == "O"
            else "numpy's own ints and floats, which overflow and round (add --exact, and give no dtype=int)"
            if is_array(value)
            else f"a state that holds a {describe(value)}"
        )
    return type(value), value


def evaluated(value: Value, model: Model, unknown_kind: MakeNumber = Fraction) -> Any:
    """The plain Python value, given every variable's. `unknown_kind` makes a number whose type is not known."""
    return mapped(value, lambda path, formula: model(formula), unknown_kind=unknown_kind)


def remade(
    value: Value,
    renaming: Mapping[str, str] | None = None,
    arrange: Arrange = list,
) -> Value:
    """The value with attributes renamed, and each dict in one fixed order, which `arrange` chooses."""

    def inner(each: Value) -> Value:
        return remade(each, renaming, arrange)

    kind = family(value)
    if type(value) is str:
        return renaming.get(value, value) if renaming else value
    if isinstance(value, Union):
        return Union(map_items(inner, value.options))
    if kind is frozenset and renaming:
        members = {inner(element): guard for element, guard in members_of(value).items()}
        return make_set(members, mutability(value))
    if kind is dict:
        entries = arrange(list(entries_of(value).items()))
        return make_dict({inner(key): (guard, inner(item)) for key, (guard, item) in entries})
    if kind in (list, tuple):
        return make_sequence(map_items(inner, items_of(value)), kind)
    if (fields := fields_of(value)) is not None:
        return make_record(kind, map_values(inner, fields))
    return value


def alike(one: Value, other: Value) -> Bool:
    """Holds only where two values are the same state. Unlike `==`, it tells 1 from True, and a set from a frozenset.

    It may fail to hold of two equal lists whose items are in different places.
    """
    if one is other:
        return True
    for union, rest in ((one, other), (other, one)):
        if isinstance(union, Union):
            return for_some(partial(alike, other=rest), union.options)
    kind = family(one)
    if kind is not family(other):
        return False
    if kind is bool:
        return equal(one, other)
    if kind is Fraction:
        return as_number(one).kind is as_number(other).kind and equal(one, other)
    if kind is frozenset:
        return both(same(mutability(one), mutability(other)), equal(one, other))
    if kind is dict:
        return equal_entries(alike, one, other)
    if kind in (list, tuple):
        pairs = zip_longest(items_of(one), items_of(other), fillvalue=ABSENT)
        return conjoin(equal_parts(alike, *pair) for pair in pairs)
    if (fields := fields_of(one)) is not None:
        return conjoin(map(alike, fields.values(), (fields_of(other) or {}).values()))
    return bool(one == other)
