"""Expressions over booleans and exact numbers, shared so that equal ones are the same object.

They are made only by the functions here, each of which simplifies and keeps the meaning. A choice between
numbers is written `old + gate(g, new - old)`. Sums before and after an update then share their terms, and
most of them cancel before a solver sees them.
"""

import math
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count
from types import UnionType
from typing import Any, NoReturn, TypeAlias, TypeVar, assert_never, cast, dataclass_transform, overload
from weakref import WeakValueDictionary

from proofs.logic.step_functions import StepFunction

Rational: TypeAlias = int | Fraction


class Symbolic:
    """A value that depends on variables."""

    __slots__ = ()

    def __bool__(self) -> NoReturn:
        raise TypeError("a symbolic value has no truth value")


_Kind = TypeVar("_Kind")


@dataclass_transform(eq_default=False, frozen_default=True)
def _node(kind: type[_Kind]) -> type[_Kind]:
    """Makes a class of nodes, which never change and are equal only to themselves."""
    return dataclass(frozen=True, eq=False, slots=True)(kind)


@dataclass(frozen=True, eq=False, slots=True, weakref_slot=True)
class _Node(Symbolic):
    serial: int = field(default_factory=count().__next__, kw_only=True)


@_node
class Flag(_Node):
    key: Hashable


@_node
class Negation(_Node):
    operand: "Proposition"


@_node
class Conjunction(_Node):
    operands: frozenset["Proposition"]


@_node
class NonPositive(_Node):
    value: "Linear"


@_node
class Unknown(_Node):
    key: Hashable
    integer: bool


@_node
class Gate(_Node):
    """The value where the guard holds, and 0 elsewhere."""

    guard: "Proposition"
    value: "Linear"
    integer: bool


@_node
class Floor(_Node):
    value: "Linear"
    integer = True


@_node
class Product(_Node):
    left: "Linear"
    right: "Linear"
    integer: bool


@_node
class Stairs(_Node):
    """A step function of the value. As one node, a table costs no more for each attribute than a comparison does."""

    function: StepFunction
    value: "Linear"
    integer: bool


Proposition: TypeAlias = Flag | Negation | Conjunction | NonPositive
Quantity: TypeAlias = Unknown | Gate | Floor | Product | Stairs
Expr: TypeAlias = Proposition | Quantity
Variable: TypeAlias = Flag | Unknown
Bool: TypeAlias = Proposition | bool
SomeExpr = TypeVar("SomeExpr", bound=Expr)
_nodes: WeakValueDictionary[Hashable, Expr] = WeakValueDictionary()


def _shared(kind: Callable[..., SomeExpr], *fields: Hashable) -> SomeExpr:
    node = _nodes.get((kind, fields))
    if node is None:
        node = _nodes[kind, fields] = kind(*fields)
    return cast(SomeExpr, node)


def _tidy(number: Rational) -> Rational:
    return number if type(number) is int or number.denominator != 1 else number.numerator


class Linear:
    """A constant plus multiples of numeric terms."""

    __slots__ = ("_hash", "constant", "parts")

    def __init__(self, constant: Rational = 0, parts: dict[Quantity, Rational] | None = None) -> None:
        self.constant, self.parts, self._hash = _tidy(constant), parts or {}, 0

    def __hash__(self) -> int:
        self._hash = self._hash or hash((self.constant, frozenset(self.parts.items())))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Linear) and self.constant == other.constant and self.parts == other.parts

    def __add__(self, other: "Linear") -> "Linear":
        return total((self, other))

    def __neg__(self) -> "Linear":
        return self.times(-1)

    def __sub__(self, other: "Linear") -> "Linear":
        return total((self, -other))

    def times(self, factor: Rational) -> "Linear":
        if (factor := _tidy(factor)) == 1:
            return self
        return Linear(self.constant * factor, {t: _tidy(c * factor) for t, c in self.parts.items() if factor})

    def with_terms(self, image: Callable[[Quantity], "Linear"]) -> "Linear":
        """The number with each term replaced by its image."""
        return total([Linear(self.constant), *(image(term).times(c) for term, c in self.parts.items())])

    @property
    def integer(self) -> bool:
        return type(self.constant) is int and all(t.integer and type(c) is int for t, c in self.parts.items())


ZERO, ONE = Linear(0), Linear(1)


def total(addends: Iterable[Linear]) -> Linear:
    constant: Rational = 0
    parts: dict[Quantity, Rational] = {}
    for addend in addends:
        constant += addend.constant
        if not parts:
            parts = dict(addend.parts)
            continue
        for term, coefficient in addend.parts.items():
            if combined := parts.get(term, 0) + coefficient:
                parts[term] = _tidy(combined)
            else:
                del parts[term]
    return Linear(constant, parts)


def single(term: Quantity) -> Linear:
    return Linear(0, {term: 1})


def boolean(key: Hashable) -> Flag:
    return _shared(Flag, key)


def number(key: Hashable, integer: bool) -> Linear:
    return single(_shared(Unknown, key, integer))


def negate(value: Bool) -> Bool:
    if isinstance(value, bool):
        return not value
    return value.operand if isinstance(value, Negation) else _shared(Negation, value)


def conjoin(values: Iterable[Bool]) -> Bool:
    operands: set[Proposition] = set()
    for value in values:
        if value is False:
            return False
        if value is not True:
            operands.update(value.operands if isinstance(value, Conjunction) else (value,))
    for operand in operands:
        if isinstance(operand, Negation):
            denied = operand.operand
            if denied in operands or (isinstance(denied, Conjunction) and denied.operands <= operands):
                return False
    if len(operands) < 2:
        return operands.pop() if operands else True
    return _shared(Conjunction, frozenset(operands))


def disjoin(values: Iterable[Bool]) -> Bool:
    return negate(conjoin(map(negate, values)))


def both(one: Bool, other: Bool) -> Bool:
    return other if one is True else one if other is True else conjoin((one, other))


def implies(premise: Bool, conclusion: Bool) -> Bool:
    return negate(both(premise, negate(conclusion)))


def choose(condition: Bool, yes: Bool, no: Bool) -> Bool:
    if yes is no:
        return yes
    if yes is True or no is True:
        return implies(negate(condition), no) if yes is True else implies(condition, yes)
    return disjoin((both(condition, yes), both(negate(condition), no)))


def same(one: Bool, other: Bool) -> Bool:
    if isinstance(one, bool):
        return other if one else negate(other)
    return True if one is other else choose(one, other, negate(other))


def stated(truths: Mapping[Proposition, bool]) -> Bool:
    """Holds where each proposition has the value given for it."""
    return conjoin(same(value, proposition) for proposition, value in truths.items())


def conjuncts(value: Bool) -> Iterable[Bool]:
    return in_creation_order(value.operands) if isinstance(value, Conjunction) else [value]


def in_creation_order(nodes: Iterable[SomeExpr]) -> list[SomeExpr]:
    return sorted(nodes, key=lambda node: node.serial)


def content(coefficients: Collection[Rational]) -> Fraction:
    """The positive factor that leaves whole coefficients with no common divisor."""
    return Fraction(
        math.gcd(*[c.numerator for c in coefficients]), math.lcm(*[c.denominator for c in coefficients])
    )


def at_most(left: Linear, right: Linear = ZERO) -> Bool:
    difference = left - right if right.parts else Linear(left.constant - right.constant, left.parts)
    if not difference.parts:
        return difference.constant <= 0
    if len(difference.parts) == 1 and (guards := indicators(difference)) is not None:
        ((guard, factor),) = guards
        return choose(guard, difference.constant + factor <= 0, difference.constant <= 0)
    scaled = difference.times(1 / content(difference.parts.values()))
    if all(term.integer for term in scaled.parts):
        scaled = Linear(math.ceil(scaled.constant), scaled.parts)
    return _shared(NonPositive, scaled)


def below(left: Linear, right: Linear = ZERO) -> Bool:
    return negate(at_most(right, left))


def as_inequality(value: Linear, holds: bool) -> tuple[Linear, bool]:
    """What it means that value ≤ 0 holds, or fails: a number that is at most 0, and whether it is strictly below."""
    if holds:
        return value, False
    return Linear(int(value.integer)) - value, not value.integer


def equal_numbers(left: Linear, right: Linear) -> Bool:
    return both(at_most(left, right), at_most(right, left))


def equivalent(one: Bool | Linear, other: Bool | Linear) -> Bool:
    """Holds where two numbers, or two booleans, are equal."""
    if isinstance(one, Linear) or isinstance(other, Linear):
        return isinstance(one, Linear) and isinstance(other, Linear) and equal_numbers(one, other)
    return same(one, other)


def gate(guard: Bool, value: Linear = ONE) -> Linear:
    """`value` where the guard holds, and 0 elsewhere."""
    if isinstance(guard, bool):
        return value if guard else ZERO
    if len(value.parts) > 32:
        return single(_shared(Gate, guard, value, value.integer))
    if isinstance(guard, Negation):
        return value - gate(guard.operand, value)
    addends = [single(_shared(Gate, guard, ONE, True)).times(value.constant)] if value.constant else []
    for term, coefficient in value.parts.items():
        if isinstance(term, Gate):
            addends.append(gate(both(guard, term.guard), term.value).times(coefficient))
        else:
            addends.append(Linear(0, {_shared(Gate, guard, single(term), term.integer): coefficient}))
    return total(addends)


def indicators(value: Linear) -> list[tuple[Proposition, Rational]] | None:
    """If the value is a constant plus other constants under guards: each guard, with its constant."""
    found = [
        (term.guard, c) for term, c in value.parts.items() if isinstance(term, Gate) and term.value == ONE
    ]
    return found if len(found) == len(value.parts) else None


def choose_number(condition: Bool, yes: Linear, no: Linear) -> Linear:
    return no + gate(condition, yes - no)


def floor(value: Linear) -> Linear:
    if Linear(0, value.parts).integer:
        return Linear(math.floor(value.constant), value.parts)
    return single(_shared(Floor, value))


def laws_of_floors(values: Iterable[Linear]) -> list[tuple[Linear, bool]]:
    """⌊v⌋ ≤ v < ⌊v⌋ + 1 for each floor in the values: a number, and whether it is at most 0."""
    floors = dict.fromkeys(nodes_of(Floor, *values))
    return [(single(node) - node.value + Linear(step), not step) for node in floors for step in (0, 1)]


def product(left: Linear, right: Linear) -> Linear:
    if not left.parts or not right.parts:
        return left.times(right.constant) if left.parts else right.times(left.constant)
    for one, other in ((left, right), (right, left)):
        if (guards := indicators(one)) is not None:
            return total([other.times(one.constant), *(gate(guard, other).times(c) for guard, c in guards)])
    return single(_shared(Product, left, right, left.integer and right.integer))


def stairs(function: StepFunction, value: Linear) -> Linear:
    if not value.parts:
        return Linear(function(value.constant))
    return single(_shared(Stairs, function, value, function.integer))


def spelled_out(function: StepFunction, value: Linear) -> Linear:
    """The same number as `stairs`, made of comparisons."""
    jumps = (
        gate((at_most if inclusive else below)(value, Linear(point))).times(size)
        for point, inclusive, size in function.jumps()
    )
    return total([Linear(function.levels[-1]), *jumps])


def operands(node: Expr) -> Iterable[Expr]:
    match node:
        case Gate():
            return (node.guard, *node.value.parts)
        case Flag() | Unknown():
            return ()
        case Negation():
            return (node.operand,)
        case Conjunction():
            return in_creation_order(node.operands)
        case NonPositive() | Floor() | Stairs():
            return node.value.parts
        case Product():
            return (*node.left.parts, *node.right.parts)
    assert_never(node)


def outermost(root: Bool | Linear | Expr) -> Iterable[Expr]:
    """The nodes at the top of a formula, which for a number are its terms."""
    return () if isinstance(root, bool) else root.parts if isinstance(root, Linear) else (root,)


def walk(root: Bool | Linear | Expr, done: Callable[[Expr], bool] = lambda node: False) -> Iterator[Expr]:
    """Each node under the root, operands first, skipping what is `done`."""
    seen: set[Expr] = set()
    stack: list[tuple[Expr | None, Iterator[Expr]]] = [(None, iter(outermost(root)))]
    while stack:
        for node in stack[-1][1]:
            if node not in seen and not done(node):
                seen.add(node)
                stack.append((node, iter(operands(node))))
                break
        else:
            if (finished := stack.pop()[0]) is not None:
                yield finished


def nodes_of(kinds: type | UnionType, *roots: Bool | Linear | Expr) -> Iterator[Any]:
    """The nodes of these kinds under each root in turn, operands first."""
    return (node for root in roots for node in walk(root) if isinstance(node, kinds))


def variables(*roots: Bool | Linear | Expr) -> list[Variable]:
    return list(nodes_of(Variable, *roots))


def rebuilt(
    node: Expr,
    truth: Callable[[Proposition], Bool],
    number: Callable[[Linear], Linear],
    steps: Callable[[StepFunction, Linear], Linear] = stairs,
) -> Bool | Linear:
    """The node made anew from what `truth` and `number` give for its operands. A variable stays as it is."""
    match node:
        case Gate():
            return gate(truth(node.guard), number(node.value))
        case Flag():
            return node
        case Unknown():
            return single(node)
        case Negation():
            return negate(truth(node.operand))
        case Conjunction():
            return conjoin(map(truth, in_creation_order(node.operands)))
        case NonPositive():
            return at_most(number(node.value))
        case Floor():
            return floor(number(node.value))
        case Product():
            return product(number(node.left), number(node.right))
        case Stairs():
            return steps(node.function, number(node.value))
    assert_never(node)


class Substitution:
    """Replaces nodes: those in `fixed`, and each other variable by what `variable` makes of it, if anything.

    `steps` rebuilds a step function.
    """

    def __init__(
        self,
        fixed: Mapping[Proposition, bool] | None = None,
        variable: Callable[[Variable], Bool | Linear | None] = lambda variable: None,
        steps: Callable[[StepFunction, Linear], Linear] = stairs,
    ) -> None:
        self._images: dict[Any, Any] = {True: True, False: False, **(fixed or {})}
        self._variable, self._steps = variable, steps

    @overload
    def __call__(self, root: Bool) -> Bool: ...
    @overload
    def __call__(self, root: Linear) -> Linear: ...
    @overload
    def __call__(self, root: Bool | Linear) -> Bool | Linear: ...
    def __call__(self, root: Bool | Linear) -> Bool | Linear:
        for node in walk(root, self._images.__contains__):
            self._images[node] = self._image(node)
        return self._linear(root) if isinstance(root, Linear) else self._images[root]

    def _linear(self, value: Linear) -> Linear:
        return value.with_terms(self._images.__getitem__)

    def _image(self, node: Expr) -> Bool | Linear:
        image = self._variable(node) if isinstance(node, Variable) else None
        return rebuilt(node, self._images.__getitem__, self._linear, self._steps) if image is None else image


def renamed_variable(variable: Variable, key: Hashable) -> Flag | Linear:
    return boolean(key) if isinstance(variable, Flag) else number(key, variable.integer)
