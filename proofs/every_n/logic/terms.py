"""First-order formulas with sums, over a universe of attributes that is finite, not empty, and of unknown size.

A number is a polynomial in atoms, one kind of which is a condition's indicator, so a choice between two numbers is a
polynomial too. A sum is split by monomials, and what does not depend on its variable moves out of it. So
Σ (2w if a in x else w) becomes Σ w + Σ [a in x]·w, and much of a proof is done by the normal form.
Each constructor keeps the value of what it is given, in every universe.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import count, filterfalse
from typing import Literal, TypeAlias, TypeVar, cast
from weakref import WeakValueDictionary

from proofs.logic.binders import Sort

Operator: TypeAlias = Literal[
    "variable", "symbol", "not", "and", "same", "at most 0", "is 0", "exists", "unsplit",
    "indicator", "sum", "floor", "inverse", "log2", "power",
]  # fmt: skip
_serials = count()


def free_in(nodes: "Iterable[Node]") -> "frozenset[Term]":
    return frozenset().union(*[node.free for node in nodes])


class Term:
    """Equal terms are one object. A binder's operands are its variable and its body."""

    __slots__ = ("__weakref__", "free", "height", "name", "operands", "operator", "serial", "sort")

    def __init__(self, operator: Operator, sort: Sort, name: str, operands: "tuple[Node, ...]") -> None:
        self.operator, self.sort, self.name, self.operands = operator, sort, name, operands
        self.serial = next(_serials)
        self.free: frozenset[Term] = free_in(operands)
        self.height: int = max((each.height for each in operands), default=0)  # of nested binders
        if operator == "variable":
            self.free = frozenset({self})
        elif operator in ("exists", "sum"):
            self.free, self.height = self.free - {self.first}, self.height + 1

    def __hash__(self) -> int:
        return self.serial

    def __lt__(self, other: "Term") -> bool:
        return self.serial < other.serial

    @property
    def terms(self) -> "tuple[Term, ...]":
        return cast("tuple[Term, ...]", self.operands)

    @property
    def first(self) -> "Term":
        return self.terms[0]

    @property
    def argument(self) -> "Number":
        """The last operand, where that is a number: a sum's summand, or a power's exponent."""
        return cast("Number", self.operands[-1])


Monomial: TypeAlias = tuple[Term, ...]  # in order


class Number:
    __slots__ = ("_hash", "atoms", "free", "height", "parts")

    def __init__(self, parts: Mapping[Monomial, Fraction]) -> None:
        self.parts = {monomial: c for monomial, c in parts.items() if c}
        self.atoms = list({atom.serial: atom for monomial in self.parts for atom in monomial}.values())
        self.free: frozenset[Term] = free_in(self.atoms)
        self.height: int = max((atom.height for atom in self.atoms), default=0)
        self._hash = hash(frozenset(self.parts))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Number) and self.parts == other.parts

    def __add__(self, other: "Operand") -> "Number":
        return added([self, number(other)])

    def __neg__(self) -> "Number":
        return self * -1

    def __sub__(self, other: "Operand") -> "Number":
        return self if isinstance(other, int) and not other else self + -number(other)

    def __mul__(self, other: "Operand") -> "Number":
        if isinstance(other, int | Fraction):
            return self if other == 1 else Number({monomial: c * other for monomial, c in self.parts.items()})
        parts: dict[Monomial, Fraction] = {}
        for theirs, d in number(other).parts.items():
            for ours, c in self.parts.items():
                new = (atom for atom in theirs if atom.operator != "indicator" or atom not in ours)
                monomial = tuple(sorted((*ours, *new)))
                parts[monomial] = parts.get(monomial, 0) + c * d
        return Number(parts)

    @property
    def constant(self) -> Fraction | None:
        return None if any(self.parts) else self.parts.get((), Fraction(0))

    @property
    def is_whole(self) -> bool:
        return all(c.denominator == 1 for c in self.parts.values()) and all(
            atom.sort is Sort.WHOLE for atom in self.atoms
        )

    @property
    def content(self) -> Fraction:
        """The positive factor that leaves whole coefficients with no common divisor."""
        values = self.parts.values()
        return Fraction(math.gcd(*(c.numerator for c in values)), math.lcm(*(c.denominator for c in values)))


Node: TypeAlias = Term | Number
Operand: TypeAlias = Number | Term | int | Fraction
_General = TypeVar("_General", bound=Node)
_made: WeakValueDictionary[object, Term] = WeakValueDictionary()


def term(operator: Operator, sort: Sort, *operands: Node, name: str = "") -> Term:
    """As it stands, with no simplification."""
    key = operator, sort, name, operands
    if (made := _made.get(key)) is None:
        made = _made[key] = Term(operator, sort, name, operands)
    return made


def variable(sort: Sort, name: str = "") -> Term:
    """Without a name, it is a new one."""
    return term("variable", sort, name=name or f"v{next(_serials)}")


def symbol(name: str, sort: Sort, *operands: Term) -> Term:
    """An unknown, or an unknown function of the operands."""
    return term("symbol", sort, *operands, name=name)


def has(attributes: Term, attribute: Term) -> Term:
    return symbol("has", Sort.TRUTH, attributes, attribute)


def halves(part: Term) -> tuple[Term, Term]:
    return symbol("plain", Sort.SET, part), symbol("negated", Sort.SET, part)


TRUE = term("and", Sort.TRUTH)
FALSE = term("not", Sort.TRUTH, TRUE)


def negate(condition: Term) -> Term:
    return condition.first if condition.operator == "not" else term("not", Sort.TRUTH, condition)


def conjuncts(condition: Term) -> tuple[Term, ...]:
    return condition.terms if condition.operator == "and" else (condition,)


def disjuncts(condition: Term) -> list[Term]:
    return [negate(each) for each in conjuncts(negate(condition))]


def conjoin(*conditions: Term) -> Term:
    flat = {each for condition in conditions for each in conjuncts(condition)}
    if any(each.operator == "not" and flat.issuperset(conjuncts(each.first)) for each in flat):
        return FALSE
    return flat.pop() if len(flat) == 1 else term("and", Sort.TRUTH, *sorted(flat))


def disjoin(*conditions: Term) -> Term:
    return negate(conjoin(*map(negate, conditions)))


def implies(premise: Term, conclusion: Term) -> Term:
    return disjoin(negate(premise), conclusion)


def either(condition: Term, if_so: Term, if_not: Term) -> Term:
    if if_so is if_not:
        return if_so
    return disjoin(conjoin(condition, if_so), conjoin(negate(condition), if_not))


def iff(one: Term, other: Term) -> Term:
    return either(one, other, negate(other))


def unsplit(condition: Term) -> Term:
    """The same condition, whose indicator is one atom rather than a polynomial in its parts."""
    return term("unsplit", Sort.TRUTH, condition)


def same(one: Term, other: Term) -> Term:
    """Of attributes, sets or parts."""
    return TRUE if one is other else term("same", Sort.TRUTH, *sorted((one, other)))


def number(value: Operand) -> Number:
    if isinstance(value, Number):
        return value
    return Number({(value,): Fraction(1)} if isinstance(value, Term) else {(): Fraction(value)})


def added(numbers: Iterable[Number]) -> Number:
    parts: dict[Monomial, Fraction] = {}
    for each in numbers:
        for monomial, c in each.parts.items():
            parts[monomial] = parts.get(monomial, 0) + c
    return Number(parts)


def product(factors: Iterable[Operand]) -> Number:
    return reduce(Number.__mul__, factors, number(1))


def indicator(condition: Term) -> Number:
    if condition.operator == "not":
        return number(1) - indicator(condition.first)
    if condition.operator == "and":
        return product(map(indicator, condition.terms))
    return number(term("indicator", Sort.WHOLE, condition))


def choose(condition: Term, if_so: Operand, if_not: Operand) -> Number:
    return indicator(condition) * (number(if_so) - if_not) + if_not


@lru_cache(maxsize=1 << 14)
def at_most(left: Operand, right: Operand) -> Term:
    gap = number(left) - right
    if gap.constant is not None:
        return TRUE if gap.constant <= 0 else FALSE
    gap *= 1 / gap.content
    if gap.is_whole and gap.parts[max(gap.parts)] < 0:  # so that k ≤ 3 and k ≥ 4 are one atom
        return negate(at_most(1, gap))
    return term("at most 0", Sort.TRUTH, gap)


def below(left: Operand, right: Operand) -> Term:
    return negate(at_most(right, left))


def equals(left: Operand, right: Operand) -> Term:
    gap = number(left) - right
    if gap.constant is not None:
        return FALSE if gap.constant else TRUE
    return term("is 0", Sort.TRUTH, gap * (1 / gap.parts[max(gap.parts)]))


def _bound(operator: Operator, sort: Sort, over: Term, body: Node) -> Term:
    """A bound variable is named after the height of its body, so no inner binder has the same one."""
    canonical = variable(over.sort, f"b{body.height}")
    return term(operator, sort, canonical, _replaced(body, ((over, canonical),)))


def _fixed_by(condition: Term, unknown: Term) -> Node | None:
    """The one value of the variable that the condition allows."""
    value: Node | None = None
    if condition.operator == "same" and unknown in condition.terms:
        value = next(each for each in condition.terms if each is not unknown)
    elif condition.operator == "is 0" and (c := condition.argument.parts.get((unknown,))):
        value = number(unknown) - condition.argument * (1 / c)
        value = value if value.is_whole else None
    return None if value is None or unknown in value.free else value


def exists(over: Iterable[Term], body: Term) -> Term:
    for each in over:
        body = _exists(each, body)
    return body


def forall(over: Iterable[Term], body: Term) -> Term:
    return negate(exists(over, negate(body)))


def _exists(over: Term, body: Term) -> Term:
    inside = [each for each in conjuncts(body) if over in each.free]
    if not inside:
        return body
    for each in inside:
        if (value := _fixed_by(each, over)) is not None:
            return instance(body, {over: value})
    outside = [each for each in conjuncts(body) if over not in each.free]
    for each in inside:
        ways = disjuncts(each)
        if len(ways) > 1 and any(_fixed_by(part, over) for way in ways for part in conjuncts(way)):
            rest = [other for other in inside if other is not each]
            return conjoin(*outside, disjoin(*(_exists(over, conjoin(way, *rest)) for way in ways)))
    return conjoin(*outside, _bound("exists", Sort.TRUTH, over, conjoin(*inside)))


def total(over: Term, summand: Operand) -> Number:
    """Over every attribute, set or part."""
    return added(
        _total(over, tuple(atom for atom in monomial if over in atom.free))
        * Number({tuple(atom for atom in monomial if over not in atom.free): c})
        for monomial, c in number(summand).parts.items()
    )


@lru_cache(maxsize=4096)
def _total(over: Term, monomial: Monomial) -> Number:
    summand = Number({monomial: Fraction(1)})
    for atom in monomial:
        if atom.operator == "indicator" and (value := _fixed_by(atom.first, over)) is not None:
            return instance(summand, {over: value})
    return number(_bound("sum", Sort.WHOLE if summand.is_whole else Sort.REAL, over, summand))


def size(attributes: Term) -> Number:
    each = variable(Sort.ATTRIBUTE)
    return total(each, indicator(has(attributes, each)))


def instance(general: _General, values: Mapping[Term, Node]) -> _General:
    """With values for some of its variables."""
    return cast(_General, _replaced(general, tuple(values.items())))


_CONSTRUCTORS: dict[Operator, Callable[..., Node]] = {
    "not": negate,
    "and": conjoin,
    "same": same,
    "at most 0": lambda gap: at_most(gap, 0),
    "is 0": lambda gap: equals(gap, 0),
    "indicator": indicator,
}


@lru_cache(maxsize=1 << 15)
def _replaced(node: Node, values: tuple[tuple[Term, Node], ...]) -> Node:
    if not (values := tuple(pair for pair in values if pair[0] in node.free)):
        return node
    if isinstance(node, Number):
        return added(
            product([c, *(_replaced(atom, values) for atom in monomial)])
            for monomial, c in node.parts.items()
        )
    if node.operator == "variable":
        return values[0][1]
    if node.operator in ("exists", "sum"):
        over = variable(node.first.sort)
        body = _replaced(node.operands[1], (*values, (node.first, over)))
        return total(over, body) if isinstance(body, Number) else _exists(over, body)
    operands = [_replaced(each, values) for each in node.operands]
    if node.operator in _CONSTRUCTORS:
        return _CONSTRUCTORS[node.operator](*operands)
    return term(node.operator, node.sort, *operands, name=node.name)


def given(value: Number, truths: Mapping[Term, bool]) -> Number:
    """The number where each of these conditions has the truth value given for it."""

    def is_settled(atom: Term) -> bool:
        return atom.operator == "indicator" and atom.first in truths

    return added(
        Number({tuple(filterfalse(is_settled, monomial)): c})
        for monomial, c in value.parts.items()
        if all(truths[atom.first] for atom in filter(is_settled, monomial))
    )


def having(operator: Operator, found: Iterable[Term]) -> list[Term]:
    """Those of the terms that have this operator."""
    return [each for each in found if each.operator == operator]


def compared_in(found: Iterable[Term]) -> list[Number]:
    """The numbers that any of the terms compares with 0."""
    return [each.argument for each in found if each.operator in ("at most 0", "is 0")]


def without_indicators(atoms: Iterable[Term]) -> Monomial:
    return tuple(atom for atom in atoms if atom.operator != "indicator")


def subterms(nodes: Iterable[Node], bound_too: bool = False) -> list[Term]:
    """Each once. Those inside a binder are left out unless asked for."""
    found: dict[Term, None] = {}
    pending = list(nodes)
    while pending:
        if isinstance(node := pending.pop(), Number):
            pending += node.atoms
        elif node not in found:
            found[node] = None
            pending += node.operands if bound_too or node.operator not in ("exists", "sum") else ()
    return sorted(found)


UNIVERSE = total(variable(Sort.ATTRIBUTE), 1)  # how many attributes there are
