"""Sums and quantifiers over a finite universe of unknown size, and the functions that only a proof for every n reads.

Each is a variable of `expressions.py` whose key says what it stands for. An unknown function is a variable whose key
names elements. Code that knows nothing of this file takes them for unknowns, which only forgets facts.
"""

from collections.abc import Hashable, Iterable, Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from proofs.logic import expressions as logic
from proofs.logic.expressions import Bool, Expr, Linear, Variable


class Sort(StrEnum):
    """What an element is, by its name in SMT-LIB."""

    ATTRIBUTE = "Attribute"
    SET = "Attributes"  # any set of attributes
    PART = "Part"  # any pair of sets, as a clause or a term is
    WHOLE = "Int"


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


def forall(over: Iterable[Element], body: Bool) -> Bool:
    return logic.negate(exists(over, logic.negate(body)))


def total(over: Sequence[Element], summand: Linear) -> Linear:
    """The sum over all values of the elements. The first is the outermost, as in the source."""
    for element in reversed(over):
        summand = function("sum", *_bound(element, summand), integer=summand.integer)
    return summand


def size(attributes: Element) -> Linear:
    member = Element(Sort.ATTRIBUTE, "b0")
    return total([member], logic.gate(relation("has", attributes, member)))


def _bound(element: Element, body: Any) -> tuple[Element, Any]:
    """A bound element is named after the depth of its body, so that equal binders are one object. It takes no name that is free there."""
    names = (Element(element.sort, f"b{level}") for level in count(depth(body)))
    named = next(name for name in names if name == element or name not in free_in(body))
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
def depth(node: Any) -> int:
    """How deeply binders are nested in it."""
    return max(map(depth, inside(node)), default=0) + is_binder(node)


@lru_cache(maxsize=1 << 16)
def free_in(node: Any) -> frozenset[Element]:
    found = frozenset([node] if type(node) is Element else []).union(*map(free_in, inside(node)))
    if is_binder(node):  # it binds the halves of a part too
        return frozenset(element for element in found if node.operands[0] not in free_in(element))
    return found


@lru_cache(maxsize=1 << 16)
def generic_in(node: Any) -> frozenset[Element]:
    """The free elements that stand for any member of their sort, unlike the example, the target and the halves of a part."""
    return frozenset(element for element in free_in(node) if not isinstance(element.key, tuple))


@lru_cache(maxsize=1 << 16, typed=True)
def instance(node: Any, old: Element, new: Element | Linear) -> Any:
    """The formula, element or key with one element in place of another. For a quantity it is a Linear.

    A number may take the place of a whole element. No binder captures what is put in.
    """

    def again(part: Any) -> Any:
        return instance(part, old, new)

    if old == new or old not in free_in(node):
        return logic.single(node) if isinstance(node, logic.Quantity) else node
    if isinstance(node, tuple):
        return new if node == old else tuple.__new__(type(node), map(again, node))
    if isinstance(node, Linear):
        return node.with_terms(again)
    if not isinstance(node, Variable):
        return logic.rebuilt(node, again, again)
    match node.key:
        case Applied("same", pair):
            return same(*map(again, pair))
        case Applied("exists" | "sum" as name, (bound, body)):
            element = fresh(bound.sort) if bound in free_in(new) else bound
            body = again(instance(body, bound, element))
            return exists([element], body) if name == "exists" else total([element], body)
    return logic.renamed_variable(node, again(node.key))


UNIVERSE = total([fresh()], logic.ONE)  # how many attributes there are
