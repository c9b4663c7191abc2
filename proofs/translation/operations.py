"""Python's operators on symbolic values. Unions are split before they get here."""

import ast
import dataclasses
import math
from collections.abc import Callable, Container, Iterable
from enum import Enum
from fractions import Fraction
from functools import partial, reduce
from typing import Any, TypeAlias, cast

from learners.containers import grouped, map_values
from proofs.logic import expressions as logic
from proofs.logic.expressions import (
    ZERO,
    Bool,
    Linear,
    Proposition,
    Rational,
    both,
    conjoin,
    disjoin,
    implies,
    negate,
    same,
)
from proofs.logic.step_functions import tabulated
from proofs.source_code import Unsupported, is_generated
from proofs.translation.merging import alternatives, merge, merge_all
from proofs.translation.values import (
    ABSENT,
    Array,
    Dict,
    Guarded,
    Number,
    NumpyScalar,
    Pairs,
    Raises,
    Record,
    Sequence,
    Set,
    Union,
    Value,
    are_certain,
    as_bool,
    as_number,
    certain,
    describe,
    entries_of,
    family,
    fields_of,
    fixed_items,
    for_some,
    is_named_tuple,
    is_symbolic,
    items_of,
    make_dict,
    make_number,
    make_sequence,
    make_set,
    members_of,
    mutability,
    paired,
    places_of,
    require_one_type_each,
    storable,
)

# Called with the condition under which Python raises, and what it raises.
Fail: TypeAlias = Callable[[Bool, str], None]
_NUMERIC = (bool, Fraction)


def truth(value: Value) -> Bool:
    match value:
        case _ if isinstance(value, Proposition):
            return value
        case Number():
            return negate(logic.equal_numbers(value.value, ZERO))
        case NumpyScalar():
            return truth(value.value)
        case Array():
            raise Unsupported("the truth of an array")
        case Union():
            return for_some(truth, value.options)
        case Record() if not is_named_tuple(value.kind):
            if hasattr(value.kind, "__bool__") or hasattr(value.kind, "__len__"):
                raise Unsupported("the truth of a dataclass that defines its own")
            return True
    if not is_symbolic(value):
        return bool(value)
    return disjoin(guard for guard, _ in items_of(storable(value)))


def equal(left: Value, right: Value) -> Bool:
    if not (is_symbolic(left) or is_symbolic(right)):
        return bool(left == right)
    for union, rest in ((left, right), (right, left)):
        if isinstance(union, Union):
            return for_some(partial(equal, right=rest), union.options)
    one, other = _comparable_family(left), _comparable_family(right)
    if one is other is bool:
        return same(as_bool(left), as_bool(right))
    if one in _NUMERIC and other in _NUMERIC:
        return logic.equal_numbers(as_number(left).value, as_number(right).value)
    if one is not other:
        return False
    if one is frozenset:
        return conjoin(same(g, h) for _, g, h in paired(members_of(left), members_of(right), False))
    if one is dict:
        return equal_entries(equal, left, right)
    if one in (list, tuple):
        ours, theirs = fixed_items(left), fixed_items(right)
    else:
        ours, theirs = (list((fields_of(side) or {}).values()) for side in (left, right))
    return len(ours) == len(theirs) and conjoin(map(equal, ours, theirs))


def _comparable_family(value: Value) -> Value:
    kind = family(storable(value))
    if is_named_tuple(kind) and kind.__eq__ is tuple.__eq__:
        return tuple
    if (
        (fields_of(value) is not None and _compares_every_field(kind))
        or kind in (*_NUMERIC, frozenset, dict, list, tuple, str, type(None))
        or (issubclass(kind, Enum) and kind.__eq__ in (object.__eq__, str.__eq__))
    ):
        return kind
    raise Unsupported(
        "a float (add --exact, or use fractions.Fraction)"
        if kind is float
        else f"comparing a {describe(value)}"
    )


def _compares_every_field(kind: Any) -> bool:
    plain = is_generated(kind.__eq__) and kind.__dataclass_params__.eq and kind.__ne__ is object.__ne__
    return plain and all(f.compare for f in dataclasses.fields(kind))


def equal_entries(is_equal: Callable[[Value, Value], Bool], left: Value, right: Value) -> Bool:
    """Holds where two dicts have the same keys, and values for them that are equal in the given sense."""
    entries = paired(entries_of(left), entries_of(right), ABSENT)
    return conjoin(equal_parts(is_equal, one, other) for _, one, other in entries)


def equal_parts(
    is_equal: Callable[[Value, Value], Bool], first: tuple[Bool, Value], second: tuple[Bool, Value]
) -> Bool:
    """Holds where two guarded values are both absent, or both there and equal."""
    (one, ours), (other, theirs) = first, second
    return both(same(one, other), one is False or other is False or implies(one, is_equal(ours, theirs)))


def subset(left: Value, right: Value) -> Bool:
    return conjoin(implies(guard, _has_key(right, element)) for element, guard in members_of(left).items())


def contains(container: Value, item: Value) -> Bool:
    kind = family(container)
    if kind is frozenset or kind is dict:
        if isinstance(item, Number) and (keys := _fixed_numbers(container)):
            indicator = tabulated(tuple((key, 1) for key in keys), 0)
            return logic.at_most(logic.ONE, logic.stairs(indicator, item.value))
        return for_some(partial(_has_key, container), _as_key(item, container))
    if kind not in (list, tuple, range, None, type(None)) and not is_named_tuple(kind):
        raise Unsupported(f"`in` on a {describe(container)}")
    return for_some(partial(equal, right=item), items_of(container))


def _fixed_numbers(container: Value) -> list[Rational] | None:
    if is_symbolic(container):
        return None
    numbers = list(cast("Iterable[Rational]", container))
    return numbers if all(type(number) in (int, Fraction) for number in numbers) else None


def _as_key(value: Value, container: Value) -> Guarded:
    """The keys that a value can be. A varying number has no end of them, so only the container's own are tried."""
    parts = (
        fixed_items(value)
        if isinstance(value, Sequence) and value.kind is tuple and are_certain(value.items)
        else [value]
    )
    if any(isinstance(part, Number) for part in parts) and all(family(part) in _NUMERIC for part in parts):
        return [(equal(value, key), key) for _, key in items_of(container)]
    return alternatives(value)


def from_table(table: Value, key: Value, default: Value = None) -> Value | None:
    """The entry for a varying number in a fixed dict from numbers to numbers. None if it is anything else."""
    if not (isinstance(key, Number) and type(table) is dict and _fixed_numbers(table)):
        return None
    if (
        levels := _fixed_numbers(
            [*table.values(), next(iter(table.values())) if default is None else default]
        )
    ) is None:
        return None
    kinds = set(map(type, levels))
    value = logic.stairs(tabulated(tuple(table.items()), levels[-1]), key.value)
    return make_number(value, kinds.pop() if len(kinds) == 1 else None)


def _has_key(container: Value, key: Value) -> Bool:
    if isinstance(container, Set):
        return container.members.get(key, False)
    if isinstance(container, Dict):
        return container.entries.get(key, ABSENT)[0]
    return key in cast("Container[Value]", container)


def compare(op: ast.cmpop, left: Value, right: Value) -> Bool:
    if not isinstance(op, ast.In | ast.NotIn | ast.Is | ast.IsNot):  # Python compares with a float exactly
        left, right = (Fraction(v) if type(v) is float and math.isfinite(v) else v for v in (left, right))
    match op:
        case ast.Eq() | ast.NotEq():
            return same(isinstance(op, ast.Eq), equal(left, right))
        case ast.In() | ast.NotIn():
            return same(isinstance(op, ast.In), contains(right, left))
        case ast.Is() | ast.IsNot():
            return same(isinstance(op, ast.Is), _identical(left, right))
        case ast.Gt() | ast.GtE():
            left, right = right, left
    strict = isinstance(op, ast.Lt | ast.Gt)
    if family(left) is family(right) is frozenset:
        return both(subset(left, right), negate(subset(right, left)) if strict else True)
    return (logic.below if strict else logic.at_most)(_operand(left).value, _operand(right).value)


def _identical(left: Value, right: Value) -> Bool:
    if family(left) is family(right) is bool:
        return equal(left, right)
    if any(side is None or isinstance(side, bool | Enum) for side in (left, right)):
        return False
    raise Unsupported("`is` with anything but None, True, False or an enum")


def _operand(value: Value) -> Number:
    if value is None:
        raise Raises("TypeError: None is not a number")
    return as_number(value)


def binary(op: ast.operator, left: Value, right: Value, fail: Fail) -> Value:
    one, other = family(left), family(right)
    if one is other is frozenset and type(op) in _ON_GUARDS:
        return combine_sets(type(op), left, right)
    if one is other is bool and isinstance(op, ast.BitAnd | ast.BitOr | ast.BitXor):
        return _ON_GUARDS[type(op)](as_bool(left), as_bool(right))
    if one is other is dict and isinstance(op, ast.BitOr):
        return updated(left, pairs_in(right))
    if one is other and one in (list, tuple) and isinstance(op, ast.Add):
        return make_sequence(items_of(left) + items_of(right), one)
    if None in (one, other):
        raise Unsupported("an operator on an iterator or a dict view (wrap it in set() or list())")
    return _arithmetic(op, _operand(left), _operand(right), fail)


_ON_GUARDS: dict[type, Callable[[Bool, Bool], Bool]] = {
    ast.BitAnd: both,
    ast.BitOr: lambda one, other: disjoin((one, other)),
    ast.BitXor: lambda one, other: negate(same(one, other)),
    ast.Sub: lambda one, other: both(one, negate(other)),
}


def combine_sets(op: type, left: Value, right: Value) -> Value:
    first, second = members_of(left), members_of(right)
    require_one_type_each(first, second)
    elements = first if op in (ast.BitAnd, ast.Sub) else first | second
    return make_set(
        {e: _ON_GUARDS[op](first.get(e, False), second.get(e, False)) for e in elements}, mutability(left)
    )


def _arithmetic(op: ast.operator, left: Number, right: Number, fail: Fail) -> Value:
    p, q, kinds = left.value, right.value, (left.kind, right.kind)
    kind = Fraction if Fraction in kinds else None if None in kinds else int
    match op:
        case ast.Add():
            return make_number(p + q, kind)
        case ast.Sub():
            return make_number(p - q, kind)
        case ast.Mult():
            return make_number(logic.product(p, q), kind)
        case ast.Div():
            if kind is not Fraction:
                raise Unsupported(
                    "`/` on numbers that may both be ints, which gives a float (add --exact, or use Fraction or //)"
                )
            return make_number(_quotient(p, q, fail), Fraction)
        case ast.FloorDiv():
            return make_number(logic.floor(_quotient(p, q, fail)), int)
        case ast.Mod():
            return make_number(p - logic.product(logic.floor(_quotient(p, q, fail)), q), kind)
        case ast.Pow() if not q.parts and right.kind is int and 0 <= q.constant <= 16:
            return make_number(reduce(logic.product, [p] * int(q.constant), logic.ONE), left.kind)
        case ast.Pow() if right.kind is int and (bases := _few_values(p)) and (exponents := _few_values(q)):
            if min(exponents) < 0 and (left.kind is not Fraction or 0 in bases):
                raise Unsupported(
                    "0 or an int to a power that may be negative, which gives a float (add --exact)"
                )
            powers = (
                logic.gate(
                    both(
                        logic.equal_numbers(p, Linear(b)),
                        logic.equal_numbers(q, Linear(e)),
                    ),
                    Linear(Fraction(b) ** int(e)),
                )
                for b in bases
                for e in exponents
            )
            return make_number(logic.total(powers), left.kind)
        case ast.LShift() | ast.RShift() if kind is int and not q.parts and 0 <= q.constant <= 64:
            factor = Fraction(2) ** int(q.constant if isinstance(op, ast.LShift) else -q.constant)
            return make_number(logic.floor(p.times(factor)), int)
        case ast.Pow():
            raise Unsupported(
                "`**` on a varying number, unless the exponent is a fixed int from 0 to 16, or is chosen among a few (keep the weight, and not its exponent)"
            )
    raise Unsupported(f"the operator {type(op).__name__} on a number that varies")


def _few_values(number: Linear) -> list[Rational] | None:
    """All that it can be, if it depends on conditions but on no varying number."""
    guards = logic.indicators(number)
    if guards is None or len(guards) > 64:
        return None
    values = {number.constant}
    for coefficient in number.parts.values():
        values |= {value + coefficient for value in values}
        if len(values) > 256:
            return None
    return sorted(values)


def _quotient(top: Linear, bottom: Linear, fail: Fail) -> Linear:
    if (values := _few_values(bottom)) is None:
        raise Unsupported("dividing by a number that varies")
    fail(logic.equal_numbers(bottom, ZERO) if 0 in values else False, "ZeroDivisionError")
    return logic.total(
        logic.gate(logic.equal_numbers(bottom, Linear(v)), top.times(1 / Fraction(v))) for v in values if v
    )


def lookup(mapping: Value, key: Value) -> tuple[Bool, Value]:
    """Whether the key is there, and its value if so."""
    assert isinstance(mapping, Dict | dict)
    if (entry := from_table(mapping, key)) is not None:
        return contains(mapping, key), entry
    found = [
        (guard, present, mapping.entries[concrete][1] if isinstance(mapping, Dict) else mapping[concrete])
        for guard, concrete in _as_key(key, mapping)
        if (present := both(guard, _has_key(mapping, concrete))) is not False
    ]
    if not found:
        return ABSENT
    return disjoin(present for _, present, _ in found), merge_all([(guard, item) for guard, _, item in found])


def subscript(container: Value, index: Value, fail: Fail) -> Value:
    kind = family(container)
    if kind is dict:
        present, value = lookup(container, index)
        if present is False:
            raise Raises("KeyError")
        fail(negate(present), "KeyError")
        return value
    if kind not in (list, tuple) and not (kind and is_named_tuple(kind)):
        raise Unsupported(f"indexing a {describe(container)}")
    items = fixed_items(container)
    if isinstance(index, slice):
        return make_sequence(certain(items[index]), list if kind is list else tuple)
    if family(index) is not bool and as_number(index).kind is not int:
        raise Unsupported("an index that may not be an int")
    options: Guarded = [
        (guard, items[i]) for i in range(-len(items), len(items)) if (guard := equal(index, i)) is not False
    ]
    if not options:
        raise Raises("IndexError")
    fail(negate(disjoin(guard for guard, _ in options)), "IndexError")
    return merge_all(options)


def pairs_in(mapping: Value) -> Pairs:
    """A dict's keys with their values, in its order."""
    entries = entries_of(mapping)
    return [(guard, (key, entries[key][1])) for guard, key in places_of(mapping)]


def updated(mapping: Value, pairs: Pairs) -> Value:
    """The dict with each guarded (key, value) pair stored in it, in order."""
    match mapping, pairs:
        case Dict(places=None), [(True, (str() as name, Number() as number))] if (
            _has_key(mapping, name) is True
        ):
            return Dict(mapping.entries | {name: (True, number)})
    entries, places = dict(entries_of(mapping)), list(places_of(mapping))
    for outer, (key, item) in pairs:
        for inner, concrete in alternatives(key):
            guard, (present, old) = both(outer, inner), entries.get(concrete, ABSENT)
            storable(item)
            places.append((both(guard, negate(present)), concrete))
            entries[concrete] = (
                disjoin((present, guard)),
                item if present is False else merge(guard, item, old),
            )
    require_one_type_each(key for guard, key in places if guard is not False)
    return make_dict(entries, places)


def collected(items: Guarded, mutable: bool = False) -> Value:
    ways = [(element, both(outer, inner)) for outer, item in items for inner, element in alternatives(item)]
    require_one_type_each(element for element, _ in ways)
    return make_set(map_values(disjoin, grouped(ways)), mutable)
