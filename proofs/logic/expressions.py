"""Formulas over booleans and exact numbers, shared so that equal ones are the same object.

A choice between numbers is written `old + gate(g, new - old)`. Sums before and after an update
then share their terms, and most of them cancel before a solver sees them.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from itertools import count
from typing import Any, NoReturn, TypeAlias
from weakref import WeakValueDictionary

Rational: TypeAlias = int | Fraction
VARIABLES = ("bool", "int", "real")


class Symbolic:
    """A value that depends on variables."""

    __slots__ = ()

    def __bool__(self) -> NoReturn:
        raise TypeError("a symbolic value has no truth value")


class Term(Symbolic):
    """Booleans: `bool`, `not`, `and`, `le` (a Linear is at most 0).

    Numbers: `int`, `real`, `gate` (a Linear where a guard holds, else 0), `floor`, `product`.
    """

    __slots__ = ("__weakref__", "args", "integer", "op", "serial")
    op: str
    args: Any
    serial: int
    integer: bool


Bool: TypeAlias = Term | bool
_shared: WeakValueDictionary[Hashable, Term] = WeakValueDictionary()
_serials = count()


def _term(op: str, args: Any, integer: bool = False) -> Term:
    term = _shared.get((op, args))
    if term is None:
        term = _shared[op, args] = Term()
        term.op, term.args, term.integer, term.serial = op, args, integer, next(_serials)
    return term


def _tidy(number: Rational) -> Rational:
    return number if type(number) is int or number.denominator != 1 else number.numerator


class Linear:
    """A constant plus multiples of numeric terms."""

    __slots__ = ("_hash", "constant", "parts")

    def __init__(self, constant: Rational = 0, parts: dict[Term, Rational] | None = None) -> None:
        self.constant, self.parts, self._hash = _tidy(constant), parts or {}, 0

    def __hash__(self) -> int:
        self._hash = self._hash or hash((self.constant, frozenset(self.parts.items())))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Linear) and self.constant == other.constant and self.parts == other.parts

    def __add__(self, other: "Linear") -> "Linear":
        return total((self, other))

    def __sub__(self, other: "Linear") -> "Linear":
        return total((self, other.times(-1)))

    def times(self, factor: Rational) -> "Linear":
        if factor == 1:
            return self
        return Linear(self.constant * factor, {t: _tidy(c * factor) for t, c in self.parts.items() if factor})

    @property
    def integer(self) -> bool:
        return type(self.constant) is int and all(t.integer and type(c) is int for t, c in self.parts.items())


ZERO, ONE = Linear(0), Linear(1)


def total(addends: Iterable[Linear]) -> Linear:
    constant: Rational = 0
    parts: dict[Term, Rational] = {}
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


def single(term: Term) -> Linear:
    return Linear(0, {term: 1})


def boolean(key: Hashable) -> Term:
    return _term("bool", key)


def number(key: Hashable, integer: bool) -> Linear:
    return single(_term("int" if integer else "real", key, integer))


def negate(value: Bool) -> Bool:
    if isinstance(value, bool):
        return not value
    return value.args if value.op == "not" else _term("not", value)


def conjoin(values: Iterable[Bool]) -> Bool:
    operands: set[Term] = set()
    for value in values:
        if value is False:
            return False
        if value is not True:
            operands.update(value.args if value.op == "and" else (value,))
    for operand in operands:
        if operand.op == "not" and (
            operand.args in operands or (operand.args.op == "and" and operand.args.args <= operands)
        ):
            return False
    if len(operands) < 2:
        return operands.pop() if operands else True
    return _term("and", frozenset(operands))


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


def conjuncts(value: Bool) -> list[Bool]:
    return in_creation_order(value.args) if isinstance(value, Term) and value.op == "and" else [value]  # type: ignore[return-value]


def in_creation_order(terms: Iterable[Term]) -> list[Term]:
    return sorted(terms, key=lambda term: term.serial)


def at_most(left: Linear, right: Linear = ZERO) -> Bool:
    difference = left - right if right.parts else Linear(left.constant - right.constant, left.parts)
    if not difference.parts:
        return difference.constant <= 0
    coefficients = difference.parts.values()
    up, down = (
        math.lcm(*[c.denominator for c in coefficients]),
        math.gcd(*[c.numerator for c in coefficients]),
    )
    parts: dict[Term, Rational] = {
        t: c.numerator * up // (c.denominator * down) for t, c in difference.parts.items()
    }
    whole, remainder = divmod(difference.constant * up, down)
    scaled = Linear(Fraction(difference.constant * up, down) if remainder else whole, parts)
    if all(term.integer for term in scaled.parts):
        scaled = Linear(math.ceil(scaled.constant), scaled.parts)
    return _term("le", scaled)


def below(left: Linear, right: Linear = ZERO) -> Bool:
    return negate(at_most(right, left))


def equal_numbers(left: Linear, right: Linear) -> Bool:
    return both(at_most(left, right), at_most(right, left))


def gate(guard: Bool, value: Linear = ONE) -> Linear:
    """`value` where the guard holds, and 0 elsewhere."""
    if isinstance(guard, bool):
        return value if guard else ZERO
    if len(value.parts) > 32:
        return single(_term("gate", (guard, value), value.integer))
    if guard.op == "not":
        return value - gate(guard.args, value)
    addends = [single(_term("gate", (guard, ONE), True)).times(value.constant)] if value.constant else []
    for term, coefficient in value.parts.items():
        if term.op == "gate":
            addends.append(gate(both(guard, term.args[0]), term.args[1]).times(coefficient))
        else:
            addends.append(Linear(0, {_term("gate", (guard, single(term)), term.integer): coefficient}))
    return total(addends)


def choose_number(condition: Bool, yes: Linear, no: Linear) -> Linear:
    return no + gate(condition, yes - no)


def floor(value: Linear) -> Linear:
    if value.integer or not value.parts:
        return Linear(math.floor(value.constant), value.parts)
    whole: dict[Term, Rational] = {
        term: c for term, c in value.parts.items() if term.integer and type(c) is int
    }
    if len(whole) == len(value.parts):
        return Linear(math.floor(value.constant), whole)
    return single(_term("floor", value, True))


def product(left: Linear, right: Linear) -> Linear:
    if not left.parts or not right.parts:
        return left.times(right.constant) if left.parts else right.times(left.constant)
    for one, other in ((left, right), (right, left)):
        if all(term.op == "gate" and term.args[1] == ONE for term in one.parts):
            gated = (gate(term.args[0], other).times(c) for term, c in one.parts.items())
            return total([other.times(one.constant), *gated])
    return single(_term("product", (left, right), left.integer and right.integer))


def operands(node: Term | Linear | bool) -> Iterable[Term]:
    if not isinstance(node, Term):
        return () if isinstance(node, bool) else node.parts
    match node.op:
        case "not":
            return (node.args,)
        case "and":
            return in_creation_order(node.args)
        case "le" | "floor":
            return node.args.parts  # type: ignore[no-any-return]
        case "gate":
            return (node.args[0], *node.args[1].parts)
        case "product":
            return (*node.args[0].parts, *node.args[1].parts)
    return ()


def walk(root: Term | Linear | bool, done: Callable[[Term], bool] = lambda term: False) -> Iterator[Term]:
    """Each term under the root, operands first, skipping what is `done`."""
    seen: set[Term] = set()
    stack: list[tuple[Term | None, Iterator[Term]]] = [
        (None, iter([root] if isinstance(root, Term) else operands(root)))
    ]
    while stack:
        for term in stack[-1][1]:
            if term not in seen and not done(term):
                seen.add(term)
                stack.append((term, iter(operands(term))))
                break
        else:
            if (finished := stack.pop()[0]) is not None:
                yield finished


def variables(root: Term | Linear | bool) -> list[Term]:
    return [term for term in walk(root) if term.op in VARIABLES]


class Substitution:
    """Replaces terms: those in `images`, and each other variable by what `variable` makes of it."""

    def __init__(
        self, images: dict[Term, Any] | None = None, variable: Callable[[Term], Any] = lambda term: None
    ) -> None:
        self._images, self._variable = dict(images or {}), variable

    def __call__(self, root: Any) -> Any:
        """A Bool for a Bool, and a Linear for a Linear."""
        for term in walk(root, self._images.__contains__):
            self._images[term] = self._image(term)
        return (
            root
            if isinstance(root, bool)
            else self._images[root]
            if isinstance(root, Term)
            else self._linear(root)
        )

    def _linear(self, value: Linear) -> Linear:
        return total(
            [Linear(value.constant), *(self._images[term].times(c) for term, c in value.parts.items())]
        )

    def _image(self, term: Term) -> Any:
        match term.op:
            case "not":
                return negate(self._images[term.args])
            case "and":
                return conjoin(self._images[operand] for operand in term.args)
            case "le":
                return at_most(self._linear(term.args))
            case "gate":
                return gate(self._images[term.args[0]], self._linear(term.args[1]))
            case "floor":
                return floor(self._linear(term.args))
            case "product":
                return product(self._linear(term.args[0]), self._linear(term.args[1]))
        image = self._variable(term)
        return image if image is not None else term if term.op == "bool" else single(term)


def renamed_variable(term: Term, key: Hashable) -> Term | Linear:
    return boolean(key) if term.op == "bool" else number(key, term.integer)
