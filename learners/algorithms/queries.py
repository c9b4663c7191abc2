"""Learners that ask membership queries (Blum 1992, section 5)."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from learners.algorithms.combinators import inner_class, treats_all_alike
from learners.algorithms.conservative import Conservative
from learners.algorithms.disjunctions import Elimination
from learners.errors import InvalidInput
from learners.formulas.syntax import Term
from learners.makers import Maker, make
from learners.protocol import Example, attributes, in_order


class Minimising(NamedTuple):
    h: frozenset[Term]
    candidate: frozenset[str] = frozenset()
    untested: frozenset[str] = frozenset()


@dataclass(frozen=True)
class MonotoneDNF(Conservative):
    """Angluin's learner: queries strip each missed positive example down to a term of the target.

    At most r mistakes and rn queries on a monotone DNF of r terms. It tries attributes in order,
    so it is not symmetric.
    """

    attributes: tuple[str, ...]
    name = "monotone-dnf"
    learns = "monotone-k-dnf"

    def start(self) -> Minimising:
        return Minimising(frozenset())

    def predict(self, state: Minimising, x: Example) -> bool:
        return any(term.holds(x) for term in state.h)

    def after_mistake(self, state: Minimising, x: Example, label: bool) -> Minimising:
        return _minimising(state.h, x, x) if label else state

    def query(self, state: Minimising) -> Example | None:
        return state.candidate - {in_order(state.untested)[0]} if state.untested else None

    def answer(self, state: Minimising, x: Example, label: bool) -> Minimising:
        return _minimising(state.h, x if label else state.candidate, state.untested & x)


def _minimising(h: frozenset[Term], candidate: Example, untested: Example) -> Minimising:
    return Minimising(h, candidate, untested) if untested else Minimising(h | {Term(candidate)})


class Lifted(NamedTuple):
    S: frozenset[str]
    inner: object
    mistaken: tuple[Example, bool] | None = None  # the example that the next query is about


@dataclass(frozen=True)
class QueryLift(Conservative):
    """Any fixed-space learner in the infinite space: after each mistake, a query tells whether S was too small.

    If the inner learner costs M(m) on m attributes, this costs at most 2r + 2M(0) + 2M(n) + … + 2M(nr)
    mistakes and queries (Blum 1992, Theorem 4, corrected).
    """

    inner: Maker = Elimination
    name = "query-lift"
    learns = staticmethod(inner_class)
    universe = "infinite"

    def __post_init__(self) -> None:
        if getattr(self.over(attributes(1)), "universe", None) == "infinite":
            raise InvalidInput("query-lift takes a learner with a fixed list of attributes: inner=winnow1.")

    @property
    def symmetric(self) -> bool:
        return treats_all_alike(self.over(attributes(2)))

    def over(self, S: Iterable[str]) -> Any:
        return make(self.inner, attributes=in_order(S))

    def start(self) -> Lifted:
        return Lifted(frozenset(), self.over(frozenset()).start())

    def predict(self, state: Lifted, x: Example) -> bool:
        return bool(self.over(state.S).predict(state.inner, x & state.S))

    def after_mistake(self, state: Lifted, x: Example, label: bool) -> Lifted:
        return state._replace(mistaken=(x, label))

    def query(self, state: Lifted) -> Example | None:
        if state.mistaken is not None:
            return state.mistaken[0] & state.S
        inner = self.over(state.S)
        return inner.query(state.inner) if hasattr(inner, "query") else None

    def answer(self, state: Lifted, x: Example, label: bool) -> Lifted:
        inner = self.over(state.S)
        if state.mistaken is None:
            return Lifted(state.S, inner.answer(state.inner, x, label))
        example, shown = state.mistaken
        if shown == label:
            return Lifted(state.S, inner.update(state.inner, x, label))
        return Lifted(state.S | example, self.over(state.S | example).start())
