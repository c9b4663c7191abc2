"""Cutting the values of a few variables into convex pieces, on each of which some formulas are linear."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from proofs.logic import expressions as logic
from proofs.logic.expressions import Flag, Floor, Linear, NonPositive, Quantity, Rational, Substitution
from proofs.potentials import largest_whole

End: TypeAlias = Rational | float  # a float is infinite


class Interval(NamedTuple):
    low: End = -math.inf
    high: End = math.inf
    open_below: bool = False
    open_above: bool = False

    @property
    def empty(self) -> bool:
        return self.low > self.high or (self.low == self.high and (self.open_below or self.open_above))


class Piece(NamedTuple):
    box: Mapping[Quantity, Interval]
    facts: tuple[Linear, ...]  # that link variables; each is at most 0
    values: tuple[Linear, ...]  # of the formulas

    def range_of(self, value: Linear) -> Interval:
        low: End = value.constant
        high: End = value.constant
        for term, factor in value.parts.items():
            ends = sorted(factor * end for end in self._ends(term))
            low, high = low + ends[0], high + ends[1]
        return Interval(low, high)

    def _ends(self, term: Quantity) -> tuple[End, End]:
        low, high, *_ = self.box.get(term, Interval())
        if isinstance(term, Floor):
            inner = [end if math.isinf(end) else math.floor(end) for end in self.range_of(term.value)[:2]]
            return max(low, inner[0]), min(high, inner[1])
        return low, high

    def where(self, value: Linear, strict: bool = False) -> "Piece | None":
        """The part in which the value is at most 0, or below it. None if that is plainly empty."""
        low, high, *_ = self.range_of(value)
        if low > 0 or (strict and low == 0):
            return None
        if high < 0 or (high == 0 and not strict):
            return self
        if len(value.parts) > 1:
            return self._replace(facts=(*self.facts, value))
        ((term, factor),) = value.parts.items()
        end, old = Fraction(-value.constant) / factor, self.box.get(term, Interval())
        if term.integer:
            whole = largest_whole(end, strict) if factor > 0 else -largest_whole(-end, strict)
            end, strict = Fraction(whole), False
        new = (
            old._replace(high=end, open_above=strict)
            if factor > 0
            else old._replace(low=end, open_below=strict)
        )
        return None if new.empty else self._replace(box={**self.box, term: new})

    def inequalities(self, terms: Sequence[Quantity]) -> Iterator[Linear]:
        """What is known here of these terms, and of those that they are linked to. Each is at most 0."""
        linked = list(self.facts)
        for value, holds in logic.laws_of_floors([*self.facts, *map(logic.single, terms)]):
            scale = math.lcm(*(c.denominator for c in (value.constant, *value.parts.values())))
            gap = Fraction(int(value.times(scale).integer), scale)
            linked.append(value if holds else Linear(gap) - value)
        yield from linked
        for term in dict.fromkeys([*terms, *(term for fact in linked for term in fact.parts)]):
            low, high = self._ends(term)
            if not isinstance(low, float):
                yield Linear(low) - logic.single(term)
            if not isinstance(high, float):
                yield logic.single(term) - Linear(high)


def cut(piece: Piece) -> Iterator[Piece]:
    """Split on each flag and comparison in its values, the innermost first."""
    if (atom := next(logic.nodes_of(Flag | NonPositive, *piece.values), None)) is None:
        yield piece
        return
    for holds in (False, True):
        part = (
            piece if isinstance(atom, Flag) else piece.where(atom.value if holds else -atom.value, not holds)
        )
        if part is not None:
            yield from cut(part._replace(values=tuple(map(Substitution({atom: holds}), piece.values))))
