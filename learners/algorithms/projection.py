"""Projection learning (Valiant 1997, section 4)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from learners.algorithms.combinators import is_symmetric, named_by
from learners.algorithms.winnow import Winnow
from learners.concepts.projective import projection_set
from learners.errors import InvalidInput
from learners.formulas.syntax import Formula, attributes_of
from learners.makers import Maker, make
from learners.protocol import Example


class Layers(NamedTuple):
    A: dict[str, Any]  # a state for each projection
    B: Any


@dataclass(frozen=True)
class Projection:
    """Algorithm Y: a copy of A learns the target on each projection in R, and B learns whose vote to trust.

    O(mk log n + m log r) mistakes on a projective disjunction (Valiant 1997, Theorem 4.1, corrected).
    The prediction uses the copies as they were before the label. `predict-first` trains B on those same
    votes. `printed` trains it on the votes after the copies have updated, and may never converge.
    """

    attributes: tuple[str, ...]
    R: str | Sequence[Formula]
    A: Maker = Winnow
    B: Maker = Winnow
    order: Literal["predict-first", "printed"] = "predict-first"
    name = "projection"
    learns = "projective"

    def __post_init__(self) -> None:
        if not isinstance(self.R, str):
            object.__setattr__(self, "R", "; ".join(map(str, self.R)))
        if hasattr(self.lower, "query") or hasattr(self.upper, "query"):
            raise InvalidInput("A and B must be learners that ask no queries.")

    @cached_property
    def projections(self) -> dict[str, Formula]:
        return {str(rho): rho for rho in projection_set(self.R, self.attributes)}

    @cached_property
    def lower(self) -> Any:
        return make(self.A, attributes=self.attributes)

    @cached_property
    def upper(self) -> Any:
        return make(self.B, attributes=tuple(self.projections))

    @property
    def symmetric(self) -> bool:
        return is_symmetric(self.lower)

    @property
    def named_attributes(self) -> frozenset[str]:
        return attributes_of(self.projections.values()) | named_by(self.lower)

    def votes(self, copies: dict[str, object], x: Example) -> Example:
        return frozenset(
            name for name, rho in self.projections.items() if rho(x) and self.lower.predict(copies[name], x)
        )

    def start(self) -> Layers:
        return Layers({name: self.lower.start() for name in self.projections}, self.upper.start())

    def predict(self, state: Layers, x: Example) -> bool:
        return bool(self.upper.predict(state.B, self.votes(state.A, x)))

    def update(self, state: Layers, x: Example, label: bool) -> Layers:
        copies = {
            name: self.lower.update(h, x, label) if self.projections[name](x) else h
            for name, h in state.A.items()
        }
        votes = self.votes(copies if self.order == "printed" else state.A, x)
        return Layers(copies, self.upper.update(state.B, votes, label))
