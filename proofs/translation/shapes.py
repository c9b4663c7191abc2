"""Giving a value fresh variables, and reading a value back from a model."""

from collections.abc import Callable, Hashable
from enum import Enum
from fractions import Fraction
from typing import Any

from proofs import terms
from proofs.terms import Bool, Linear, Substitution, Term, conjoin, negate
from proofs.translation import values
from proofs.translation.values import (
    Dict,
    Number,
    Record,
    Sequence,
    Set,
    Union,
    Unsupported,
    describe,
    family,
    is_symbolic,
)

Leaf = Callable[[tuple[Hashable, ...], Term | Linear], Any]


def mapped(value: Any, leaf: Leaf, path: tuple[Hashable, ...] = (), unknown_kind: type | None = None) -> Any:
    """The value with each of its formulas replaced by `leaf(path, formula)`."""

    def at(step: Hashable, inner: Any) -> Any:
        return mapped(inner, leaf, (*path, step), unknown_kind)

    match value:
        case Term():
            return leaf(path, value)
        case Number():
            return values.make_number(leaf(path, value.value), value.kind or unknown_kind)
        case Set():
            return values.make_set(
                {element: at(element, guard) for element, guard in value.members.items()}, value.kind
            )
        case Dict():
            return values.make_dict(
                {k: (at((b"has", k), g), at(k, item)) for k, (g, item) in value.entries.items()}
            )
        case Sequence():
            return values.make_sequence(
                [(at((b"has", i), g), at(i, item)) for i, (g, item) in enumerate(value.items)], value.kind
            )
        case Record():
            return values.make_record(
                value.kind, {name: at(name.encode(), field) for name, field in value.fields.items()}
            )
        case Union():
            # The guards are rebuilt as a chain, so that exactly one holds whatever replaces them.
            guards = [at((b"is", i), guard) for i, (guard, _) in enumerate(value.options[:-1])]
            chain = [conjoin([*map(negate, guards[:i]), guard]) for i, guard in enumerate([*guards, True])]
            options = [
                (g, at(i, option))
                for i, (g, (_, option)) in enumerate(zip(chain, value.options, strict=True))
            ]
            options = [(guard, option) for guard, option in options if guard is not False]
            return options[0][1] if len(options) == 1 else Union(options)
    return value


def generalised(value: Any, name: Hashable, definitions: list[Bool] | None = None) -> Any:
    """Any value of the same shape. `definitions` receives the equations that make it this very value."""

    def fresh(path: tuple[Hashable, ...], formula: Term | Linear) -> Any:
        if isinstance(formula, Term):
            variable: Any = terms.boolean(path)
            equation = terms.same
        else:
            variable, equation = terms.number(path, formula.integer), terms.equal_numbers  # type: ignore[assignment]
        if definitions is not None:
            definitions.append(equation(variable, formula))  # type: ignore[arg-type]
        return variable

    return mapped(value, fresh, (name,))


def outline(value: Any) -> object:
    """Equal for two values if `generalised` makes the same of them. Refuses what a state cannot hold."""
    match value:
        case Term():
            return bool
        case Number():
            return Number, value.kind, value.value.integer
        case Set() | frozenset() | set():
            return frozenset((element, outline(guard)) for element, guard in values.members_of(value).items())
        case Union():
            return Union, frozenset(outline(option) for _, option in value.options)
    if family(value) is dict:
        return dict, frozenset(
            (k, outline(g), outline(item)) for k, (g, item) in values.entries_of(value).items()
        )
    if family(value) in (list, tuple):
        return family(value), tuple((outline(guard), outline(item)) for guard, item in values.items_of(value))
    if (fields := values.fields_of(value)) is not None:
        return family(value), tuple(map(outline, fields.values()))
    if is_symbolic(value) or not (
        family(value) in (bool, Fraction, str, bytes, type(None)) or isinstance(value, Enum)
    ):
        raise Unsupported(
            "a float in the state (use fractions.Fraction)"
            if isinstance(value, float)
            else f"a state that holds a {describe(value)}"
        )
    return type(value), value


def evaluated(value: Any, model: Substitution) -> Any:
    """The plain Python value, given every variable's. A number of unknown type is read as a Fraction."""
    return mapped(value, lambda path, formula: model(formula), unknown_kind=Fraction)
