"""Sums and quantifiers over a finite universe of unknown size, and the functions that only a proof for every n reads.

Each is a variable of `expressions.py` whose key says what it stands for. An unknown function is a variable whose key
names elements. Code that knows nothing of this file takes them for unknowns, which only forgets facts.
"""

from collections.abc import Hashable, Iterable, Sequence
from enum import Enum
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from proofs.logic import expressions as logic
from proofs.logic.expressions import Bool, Expr, Linear, Variable


class Sort(Enum):
    ATTRIBUTE = "Attribute"
    SET = "Attributes"  # any set of attributes
    PART = "Part"  # any pair of sets, as a clause or a term is
    WHOLE = "Int"
    REAL = "Real"
    TRUTH = "Bool"

    @property
    def is_number(self) -> bool:
        return self in (Sort.WHOLE, Sort.REAL)


class Element(NamedTuple):
    """An attribute, a set, a part or a whole number. Its key may name the elements that it is a function of."""

    sort: Sort
    key: Hashable
    in_order: bool = False  # it runs through the places of a list, and not through a set


class Applied(NamedTuple):
    """The key of a variable that stands for an operator's result. A binder's operands are its element and its body."""

    operator: str
    operands: tuple[Any, ...]


BINDERS = ("exists", "sum")
_serials = count()


def fresh(sort: Sort = Sort.ATTRIBUTE, in_order: bool = False) -> Element:
    return Element(sort, next(_serials), in_order)


def relation(operator: str, *operands: Any) -> logic.Flag:
    return logic.boolean(Applied(operator, operands))


def function(operator: str, *operands: Any, integer: bool = False) -> Linear:
    return logic.number(Applied(operator, operands), integer)


def same(one: Element, other: Element) -> Bool:
    return one == other or relation("same", *sorted((one, other), key=repr))


def halves(part: Element) -> list[Element]:
    """The plain and the negated attributes of a part."""
    return [Element(Sort.SET, Applied(name, (part,))) for name in ("plain", "negated")]


def exists(over: Iterable[Element], body: Bool) -> Bool:
    for element in over:
        if element in free_in(body):
            body = relation("exists", *_bound(element, body))
    return body


def total(over: Sequence[Element], summand: Linear) -> Linear:
    """The first element is the outermost, as in the source."""
    for element in reversed(over):
        summand = function("sum", *_bound(element, summand), integer=summand.integer)
    return summand


def _bound(element: Element, body: Any) -> tuple[Element, Any]:
    """A bound element is named after the depth of its body. So equal binders are one object, and none captures another."""
    named = Element(element.sort, f"b{_depth(body)}")
    return named, instance(body, element, named)


def inside(node: Any) -> Iterable[Any]:
    """The formulas, elements and keys that it is made of."""
    if isinstance(node, Variable):
        return [node.key]
    if isinstance(node, Linear | Expr):
        return node.parts if isinstance(node, Linear) else logic.operands(node)
    return node if isinstance(node, tuple) else ()


def is_binder(node: Any) -> bool:
    return type(node) is Applied and node.operator in BINDERS


@lru_cache(maxsize=1 << 16)
def _depth(node: Any) -> int:
    return max(map(_depth, inside(node)), default=0) + is_binder(node)


@lru_cache(maxsize=1 << 16)
def free_in(node: Any) -> frozenset[Element]:
    found = frozenset([node] if type(node) is Element else []).union(*map(free_in, inside(node)))
    return found - {node.operands[0]} if is_binder(node) else found


@lru_cache(maxsize=1 << 16, typed=True)
def instance(node: Any, old: Element, new: Element) -> Any:
    """The formula, element or key with one element in place of another. For a quantity it is a Linear."""

    def again(part: Any) -> Any:
        return instance(part, old, new)

    if old not in free_in(node):
        return logic.single(node) if isinstance(node, logic.Quantity) else node
    if isinstance(node, tuple):
        return new if node == old else tuple.__new__(type(node), map(again, node))
    if isinstance(node, Linear):
        return node.with_terms(again)
    if not isinstance(node, Variable):
        return logic.rebuilt(node, again, again)
    match key := again(node.key):
        case Applied("same", pair):
            return same(*pair)
        case Applied("exists" | "sum" as name, (element, body)):
            return exists([element], body) if name == "exists" else total([element], body)
    return logic.renamed_variable(node, key)


UNIVERSE = total([fresh()], logic.ONE)  # how many attributes there are
