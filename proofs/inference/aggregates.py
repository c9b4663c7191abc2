"""A formula as one attribute sees it: its own variables lose its name, and each sum, `any` or `all` is a variable."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from proofs.inference.records import OutOfReach
from proofs.logic import expressions as logic
from proofs.logic.expressions import (
    Bool,
    Conjunction,
    Expr,
    Flag,
    Gate,
    Linear,
    Product,
    Quantity,
    Unknown,
    Variable,
    conjoin,
    negate,
)
from proofs.logic.variables import IT, blanked, by_attribute, names_in_key

RELEVANCE = logic.boolean((b"relevant", IT))  # tells the groups apart, if there are two

_UNLIKE = "it or the target tells attributes apart, or links them other than by `sum`, `len`, `any` and `all`"


class Aggregates:
    """`groups` are attributes that should be alike: a fixed target's, if there is one, and then the others."""

    def __init__(self, groups: Sequence[Sequence[str]]) -> None:
        self._groups, self._attributes = groups, frozenset(a for group in groups for a in group)
        self.samples = [a for group in groups for a in _some_of(group)]
        self._owners: dict[Expr, str | None] = {}
        self._images: dict[Expr, Bool | Linear] = {}
        self.assumed: set[Variable] = set()  # flags that are taken to hold, as one attribute sees them
        self.shares: dict[
            Quantity, Linear
        ] = {}  # for each sum, what one attribute adds to it; inner sums first

    def variable(self, variable: Variable) -> Variable:
        return logic.variables(blanked(variable, self._attributes))[0]

    def all_of(self, conditions: Iterable[Bool]) -> Bool:
        """Here even one attribute's condition counts as an `all`, since the others do not see it."""
        shared, own = by_attribute((each for each in conditions if not isinstance(each, bool)), self._owner)
        failing = self._sum(
            {a: logic.gate(negate(conjoin(map(self._image, own[a])))) for a in self.samples if a in own}
        )
        return conjoin([*map(self._image, shared), logic.at_most(failing)])

    def number(self, value: Linear, summed: bool = False) -> Linear:
        """With `summed`, even one attribute's part counts as a sum."""
        shared, own = by_attribute(value.parts, self._owner)

        def part(terms: Iterable[Quantity]) -> Linear:
            return logic.total(self._image(term).times(value.parts[term]) for term in terms)

        if len(own) < 2 and not summed:
            return value.with_terms(self._image)
        return (
            Linear(value.constant)
            + part(shared)
            + self._sum({a: part(own[a]) for a in self.samples if a in own})
        )

    def of_each(self, values: Mapping[str, Linear]) -> Linear:
        """One number for any attribute, given it for the `samples`."""
        options: list[Linear] = []
        for group in filter(None, self._groups):
            seen = {values.get(a, logic.ZERO) for a in _some_of(group)}
            if len(seen) > 1:
                raise OutOfReach(_UNLIKE)
            options += seen
        return logic.choose_number(RELEVANCE, options[0], options[-1])

    def _sum(self, shares: Mapping[str, Linear]) -> Linear:
        if (share := self.of_each(shares)) == logic.ZERO:
            return share
        for variable, known in self.shares.items():
            factor = next(
                (Fraction(share.parts.get(term, 0)) / c for term, c in known.parts.items()), Fraction(1)
            )
            if known.times(factor) == share:
                return logic.single(variable).times(factor)
        total = logic.number((b"sum", len(self.shares)), share.integer)
        self.shares[next(iter(total.parts))] = share
        return total

    def _owner(self, root: Expr) -> str | None:
        """The one attribute that a node is about, leaving aside the aggregates in it."""
        if root not in self._owners:
            for node in logic.walk(root, self._owners.__contains__):
                self._owners[node] = self._owner_given_operands(node)
        return self._owners[root]

    def _owner_given_operands(self, node: Expr) -> str | None:
        def only(nodes: Iterable[Expr]) -> set[str]:
            owners = {owner for each in nodes if (owner := self._owners[each]) is not None}
            return owners if len(owners) == 1 else set()

        if isinstance(node, Variable):
            owners = set(self._attributes & names_in_key(node.key))
        elif isinstance(node, Gate):
            owners = only([node.guard]) | only(node.value.parts)
        elif isinstance(node, Product):
            owners = only(node.left.parts) | only(node.right.parts)
        else:
            owners = only(node.operands if isinstance(node, Conjunction) else logic.operands(node))
        if len(owners) > 1:
            raise OutOfReach(_UNLIKE)
        return owners.pop() if owners else None

    def _image(self, node: Expr) -> Any:
        """A Bool for a proposition, and a Linear for a quantity."""
        if node not in self._images:
            match node:
                case Flag() | Unknown():
                    own = blanked(node, self._attributes)
                    image: Bool | Linear = own in self.assumed or own
                case Conjunction() if len(by_attribute(node.operands, self._owner)[1]) > 1:
                    image = self.all_of(logic.conjuncts(node))
                case Conjunction():
                    image = conjoin(map(self._image, logic.in_creation_order(node.operands)))
                case _:
                    image = logic.rebuilt(node, self._image, self.number, logic.spelled_out)
            self._images[node] = image
        return self._images[node]


def _some_of(group: Sequence[str]) -> Sequence[str]:
    """Enough to tell most learners that are not symmetric. The proof is about all."""
    return [*group[:2], *group[2:][-1:]]


def is_own(node: Expr) -> bool:
    """Whether it depends on the attribute's own variables."""
    return any(_names_it(each.key) for each in logic.variables(node))


def _names_it(key: object) -> bool:
    return key == IT or (isinstance(key, tuple | frozenset) and any(map(_names_it, key)))
