"""Equality, membership, counting and choice, for values whose contents are formulas.

A test of membership or a quantifier may meet an element twice without harm, so those read a set's sources as they are.
A sum may not. It reads the set as "each element that is a member", unless the one source plainly gives each only once.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from enum import Enum
from functools import partial
from operator import itemgetter

from proofs.every_n.logic import terms
from proofs.every_n.logic.terms import FALSE, TRUE, Sort, Term, conjoin, disjoin, exists, negate
from proofs.every_n.reading.values import (
    Identity,
    Items,
    Record,
    Scalar,
    Set,
    Source,
    Table,
    Value,
    are_numbers,
    describe,
    is_attribute,
    is_truth,
    is_tuple_record,
    joined_kind,
    overrides,
    part_of,
    parts_of,
    scalar,
    set_of,
    standing_for,
    substituted,
    variables_in,
)
from proofs.logic.generic import first_that_holds
from proofs.source_code import Unsupported


def origin(element: Value) -> Term | None:
    """The attribute, set or part that it is."""
    return element if is_attribute(element) else element.origin if isinstance(element, Set | Record) else None


def holds_attributes(value: Value) -> bool:
    return isinstance(value, Set) and all(is_attribute(each.element) for each in value.sources)


def _mould(element: Value) -> object:
    """What the elements of one set must share, so that equal ones behave alike."""
    if is_attribute(element):
        return Sort.ATTRIBUTE
    if holds_attributes(element) and element.kind is frozenset:
        return Sort.SET
    if isinstance(element, Scalar) and element.kind is int and element.value.constant is not None:
        return int
    if isinstance(element, tuple):
        return tuple(map(_mould, element))
    if is_tuple_record(element) and not overrides(element.kind, "__hash__"):
        return element.kind, _mould(tuple(element.fields.values()))
    raise Unsupported(f"{describe(element)} as a key or as a member of a set")


def generic_like(element: Value, name: str = "") -> tuple[Term, Value]:
    """A variable, which is new unless it is named, and the element of the same form that it stands for."""
    match _mould(element):
        case Sort.ATTRIBUTE:
            each = terms.variable(Sort.ATTRIBUTE, name)
            return each, each
        case Sort.SET:
            return (each := terms.variable(Sort.SET, name)), set_of(each)
        case type() as kind, (Sort.SET, Sort.SET) if kind is not int:
            return (each := terms.variable(Sort.PART, name)), part_of(kind, each)
    raise Unsupported(
        "counting or keeping elements other than attributes, frozensets of them, clauses and terms"
    )


def make_set(
    sources: Iterable[Source], kind: type | None = frozenset, identity: Identity = frozenset()
) -> Set:
    made = Set(tuple(each for each in sources if each.guard is not FALSE), identity, kind)
    if len({_mould(each.element) for each in made.sources}) > 1:
        raise Unsupported("a set with elements of different kinds")
    return replace(made, sources=tuple(sources_of(made, counted=True))) if holds_attributes(made) else made


def _gives_each_once(source: Source) -> bool:
    def is_named_by(element: Value, each: Term) -> bool:
        if isinstance(element, Record | tuple) and origin(element) is None:
            return any(is_named_by(part, each) for part in parts_of(element))
        if holds_attributes(element) and origin(element) is None:
            other = terms.variable(Sort.ATTRIBUTE)
            return contains(element, other) is terms.same(other, each)
        return origin(element) is each

    return all(is_named_by(source.element, each) for each in source.variables)


def sources_of(value: Value, counted: bool) -> list[Source]:
    """With new variables. If `counted`, they give each element as often as Python would."""
    match value:
        case tuple():
            return [Source((), TRUE, each) for each in value]
        case Table():
            return sources_of(view(value, itemgetter(0)), counted)
        case Set() if counted and not (len(value.sources) < 2 and all(map(_gives_each_once, value.sources))):
            each, element = generic_like(value.sources[0].element)
            is_member = contains(value, element)
            return [Source((each,), is_member if is_attribute(each) else terms.unsplit(is_member), element)]
        case Set() | Items():
            return [each.renamed() for each in value.sources]
    raise Unsupported(f"a loop over {describe(value)}")


def view(table: Table, part: Callable[[Value], Value] = tuple) -> Items:
    """That part of each (key, value), or else the pair."""
    if (entry := table.entry) is None:
        return Items((), table.identity)
    return Items((replace(entry, element=part(entry.element)),), table.identity)


def some(value: Value, holds: Callable[[Value], Term]) -> Term:
    return disjoin(*(exists(each.variables, each.guard) for each in filtered(value, holds)))


def contains(container: Value, element: Value) -> Term:
    if isinstance(container, Set | Table):
        _mould(element)
    return some(container, lambda each: equal(each, element))


def is_subset(small: Value, large: Value) -> Term:
    return negate(some(small, lambda each: negate(contains(large, each))))


def filtered(members: Value, keeps: Callable[[Value], Term]) -> list[Source]:
    sources = sources_of(members, counted=False)
    return [replace(each, guard=conjoin(each.guard, keeps(each.element))) for each in sources]


def entry_at(table: Table, key: Value) -> tuple[Term, Value]:
    """Whether the key is there, and its value if so."""
    if table.entry is None:
        return FALSE, None
    if (named := origin(key)) is None or _mould(key) != _mould(table.entry.element[0]):
        raise Unsupported(f"looking up {describe(key)} that is not taken from a collection of such keys")
    present, value = substituted(
        (table.entry.guard, table.entry.element[1]), {table.entry.variables[0]: named}
    )
    return present, value


def make_table(entries: Sequence[Source], identity: Identity) -> Table:
    if not entries:
        return Table(None, identity)
    (key, value), variables = entries[0].element, entries[0].variables
    if len(entries) == 1 and variables == (origin(key),):
        _mould(key)
        return Table(entries[0], identity)
    if len(entries) > 1 or variables_in(value).intersection(variables):
        raise Unsupported("a dict whose keys are not those of one collection")
    each, generic = generic_like(key)
    keys = Set((replace(entries[0], element=key),))
    return Table(Source((each,), contains(keys, generic), (generic, value)), identity)


def combined(first: Table, second: Table, takes_second: Callable[[Value], Term], identity: Identity) -> Table:
    """For each key, the entry of one of them, or its lack of one. `entry_at` refuses keys of different kinds."""
    if (some_entry := first.entry or second.entry) is None:
        return Table(None, identity)
    each, key = generic_like(some_entry.element[0])
    (in_first, old), (in_second, new) = entry_at(first, key), entry_at(second, key)
    chosen = takes_second(key)
    value = new if first.entry is None else old if second.entry is None else merged(chosen, new, old)
    return Table(Source((each,), terms.either(chosen, in_second, in_first), (key, value)), identity)


def equal(one: Value, other: Value) -> Term:
    named = origin(one), origin(other)
    if any(isinstance(each, Record) and overrides(each.kind, "__eq__", "__ne__") for each in (one, other)):
        raise Unsupported("comparing objects that have an `__eq__`")
    if named[0] is not None and named[1] is not None and named[0].sort is named[1].sort:
        return terms.same(named[0], named[1])
    if is_truth(one) and is_truth(other):
        return terms.iff(one, other)
    if are_numbers(one, other):
        return terms.equals(scalar(one).value, scalar(other).value)
    match _as_tuple(one), _as_tuple(other):
        case Set(), Set():
            return _same_elements(one, other)
        case Table(), Table():
            return _same_elements(view(one), view(other))
        case tuple() as ours, tuple() as theirs:
            return conjoin(*map(equal, ours, theirs)) if len(ours) == len(theirs) else FALSE
        case (None, _) | (_, None):
            return TRUE if one is other else FALSE
        case (str(), str()) | (Enum(), Enum()):
            return TRUE if one == other else FALSE
    raise Unsupported(f"comparing {describe(one)} with {describe(other)}")


def _same_elements(one: Value, other: Value) -> Term:
    return conjoin(is_subset(one, other), is_subset(other, one))


def _as_tuple(value: Value) -> Value:
    return tuple(value.fields.values()) if is_tuple_record(value) else value


def truth(value: Value) -> Term:
    match value:
        case Term() if is_truth(value):
            return value
        case Scalar():
            return negate(terms.equals(value.value, 0))
        case Set() | Items() | Table():
            return some(value, lambda each: TRUE)
        case None | str() | tuple():
            return TRUE if value else FALSE
        case Record() if value.fields and not overrides(value.kind, "__bool__", "__len__"):
            return TRUE
    raise Unsupported(f"the truth of {describe(value)}")


def merged(condition: Term, if_so: Value, if_not: Value) -> Value:
    if condition is TRUE or condition is FALSE or if_so is if_not:
        return if_not if condition is FALSE else if_so
    if is_truth(if_so) and is_truth(if_not):
        return terms.either(condition, if_so, if_not)
    if are_numbers(if_so, if_not):
        one, other = scalar(if_so), scalar(if_not)
        return standing_for(terms.choose(condition, one.value, other.value), one, other)
    match if_so, if_not:
        case Set(), Set():
            sources = [*filtered(if_so, lambda _: condition), *filtered(if_not, lambda _: negate(condition))]
            return make_set(sources, joined_kind([if_so.kind, if_not.kind]), if_so.identity | if_not.identity)
        case Table(), Table():
            return combined(if_not, if_so, lambda _: condition, if_so.identity | if_not.identity)
        case tuple(), tuple() if len(if_so) == len(if_not):
            return tuple(merged(condition, *pair) for pair in zip(if_so, if_not, strict=True))
        case Record(), Record() if (if_so.kind, if_so.fields.keys()) == (if_not.kind, if_not.fields.keys()):
            fields = {
                name: merged(condition, each, if_not.fields[name]) for name, each in if_so.fields.items()
            }
            return (if_not if if_not.depth else if_so).holding(fields)
        case str(), str() if if_so == if_not:
            return if_so
    raise Unsupported(f"a value that is sometimes {describe(if_so)} and sometimes {describe(if_not)}")


merged_all: Callable[[Sequence[tuple[Term, Value]]], Value] = partial(first_that_holds, merged)
