"""Python's operators. Arithmetic that may round, as on floats, is refused."""

import ast
from collections.abc import Callable
from fractions import Fraction

from proofs.every_n.logic import functions, terms
from proofs.every_n.logic.terms import FALSE, TRUE, Number, Term, at_most, below, conjoin, equals, negate
from proofs.every_n.reading.containers import (
    combined,
    contains,
    entry_at,
    equal,
    filtered,
    is_subset,
    make_set,
)
from proofs.every_n.reading.context import Context
from proofs.every_n.reading.values import (
    Record,
    Scalar,
    Set,
    Table,
    Value,
    describe,
    is_truth,
    is_tuple_record,
    joined_kind,
    new_identity,
    overrides,
    scalar,
)
from proofs.source_code import Unsupported

FLOATS = "arithmetic on floats, which rounds (use Fraction)"
_LOGICAL: dict[type, Callable[[Term, Term], Term]] = {
    ast.BitAnd: conjoin,
    ast.BitOr: terms.disjoin,
    ast.BitXor: lambda one, other: negate(terms.iff(one, other)),
}


def operate(context: Context, op: ast.operator, left: Value, right: Value) -> Value:
    if is_truth(left) and is_truth(right) and type(op) in _LOGICAL:
        return _LOGICAL[type(op)](left, right)
    if isinstance(left, Set) and isinstance(right, Set):
        return of_sets(op, left, right)
    if isinstance(left, Table) and isinstance(right, Table) and isinstance(op, ast.BitOr):
        return overridden(left, right)
    return _arithmetic(context, op, scalar(left), scalar(right))


def overridden(old: Table, new: Table) -> Table:
    return combined(old, new, lambda key: entry_at(new, key)[0], new_identity())


def of_sets(op: ast.operator, left: Set, right: Set) -> Set:
    def missing(members: Set, other: Set) -> list[Value]:
        return filtered(members, lambda each: negate(contains(other, each)))

    make_set([*left.sources, *right.sources])  # which refuses elements that are equal and behave differently
    match op:
        case ast.BitOr():
            sources = [*left.sources, *right.sources]
        case ast.BitAnd():
            sources = filtered(left, lambda each: contains(right, each))
        case ast.Sub():
            sources = missing(left, right)
        case ast.BitXor():
            sources = missing(left, right) + missing(right, left)
        case _:
            raise Unsupported("this operator on sets")
    return make_set(sources, left.kind, new_identity() if left.identity else frozenset())


def kind_of_result(context: Context, *operands: Scalar) -> type | None:
    kinds = [each.kind for each in operands]
    if float in kinds and not context.real:
        raise Unsupported(FLOATS)
    return Fraction if Fraction in kinds else joined_kind(kinds)


def _arithmetic(context: Context, op: ast.operator, left: Scalar, right: Scalar) -> Scalar:
    kind, p, q = kind_of_result(context, left, right), left.value, right.value
    match op:
        case ast.Add():
            return Scalar(p + q, kind)
        case ast.Sub():
            return Scalar(p - q, kind)
        case ast.Mult():
            return Scalar(p * q, kind)
        case ast.Div() if kind is Fraction or context.real:
            return Scalar(quotient(context, p, q), Fraction)
        case ast.Div():
            raise Unsupported(
                "`/` where neither side is sure to be a Fraction, since a float rounds (use Fraction)"
            )
        case ast.FloorDiv():
            return Scalar(functions.floor(quotient(context, p, q)), int)
        case ast.Mod():
            return Scalar(p - q * functions.floor(quotient(context, p, q)), kind)
        case ast.Pow() if q.is_whole:
            if left.kind is not Fraction and not context.real:
                context.fail(below(q, 0))  # a negative power of an int is a float
            if q.constant is None or not 0 <= q.constant <= functions.MOST_FACTORS:
                context.fail(at_most(p, 0))  # unless it is multiplied out, a power needs a base above 0
            return Scalar(
                functions.power(p, q), left.kind if right.kind is int or left.kind is Fraction else None
            )
    raise Unsupported("this operator on numbers")


def quotient(context: Context, top: Number, bottom: Number) -> Number:
    context.fail(equals(bottom, 0))
    return top * functions.inverse(bottom)


def logarithm(context: Context, value: Number, base: Number | None) -> Number:
    """`base` None is the natural one."""
    context.fail(at_most(value, 0))
    if base is None:
        return functions.log2(value) * functions.LN_2
    context.fail(terms.disjoin(at_most(base, 0), equals(base, 1)))
    return functions.log2(value) * functions.inverse(functions.log2(base))


def compare(op: ast.cmpop, left: Value, right: Value) -> Term:
    match op:
        case ast.Eq():
            return equal(left, right)
        case ast.NotEq():
            return negate(equal(left, right))
        case ast.In():
            return contains(right, left)
        case ast.NotIn():
            return negate(contains(right, left))
        case ast.Is() if is_truth(left) and is_truth(right):
            return terms.iff(left, right)
        case ast.Is() if left is None or right is None:
            return TRUE if left is right else FALSE
        case ast.IsNot():
            return negate(compare(ast.Is(), left, right))
        case ast.Is():
            raise Unsupported(f"`is` on {describe(left)} and {describe(right)}")
        case ast.Gt():
            return compare(ast.Lt(), right, left)
        case ast.GtE():
            return compare(ast.LtE(), right, left)
    if isinstance(left, Set) and isinstance(right, Set):
        return conjoin(
            is_subset(left, right), negate(is_subset(right, left)) if isinstance(op, ast.Lt) else TRUE
        )
    return (below if isinstance(op, ast.Lt) else at_most)(scalar(left).value, scalar(right).value)


def item(context: Context, container: Value, key: Value) -> Value:
    if isinstance(container, Table) and container.entry is not None:
        present, value = entry_at(container, key)
        context.fail(negate(present))
        return value
    if (
        isinstance(container, Record)
        and container.kind is dict
        and isinstance(key, str)
        and key in container.fields
    ):
        return container.fields[key]
    if isinstance(key, Scalar) and key.kind is int and key.value.constant is not None:
        parts, place = unpacked(container), int(key.value.constant)
        if -len(parts) <= place < len(parts):
            return parts[place]
    raise Unsupported(f"indexing {describe(container)} by {describe(key)}")


def unpacked(value: Value) -> tuple[Value, ...]:
    if is_tuple_record(value) and not overrides(value.kind, "__iter__", "__getitem__"):
        return tuple(value.fields.values())
    if not isinstance(value, tuple):
        raise Unsupported(f"a position in {describe(value)} whose length or order varies")
    return value
