"""Learners for K-CNF that grow each clause from a seed (Blum 1992, section 3.1)."""

from dataclasses import dataclass
from itertools import combinations
from typing import TypeAlias

from learners.algorithms.conservative import Conservative
from learners.concepts.normal_forms import KCNFs
from learners.errors import whole_number
from learners.formulas.syntax import Clause, listed_parts
from learners.protocol import Example

Clauses: TypeAlias = frozenset[Clause]
EMPTY_CLAUSE = Clause(frozenset())


class AllOf(Conservative):
    """A learner whose state is a set of clauses, and which predicts their conjunction."""

    symmetric = True

    def predict(self, h: Clauses, x: Example) -> bool:
        return all(c.holds(x) for c in h)

    def describe(self, h: Clauses) -> str:
        return listed_parts(h, "&", "true")


@dataclass(frozen=True)
class MonotoneKCNF(AllOf):
    """LEARN-MONOTONE-K-CNF: each clause that a positive example breaks grows by one of its attributes.

    At most (n+1)^K mistakes on a monotone K-CNF (Blum 1992, Theorem 1). It begins with the empty
    clause, which no example satisfies, so growing that clause is the paper's step 1.
    """

    K: int
    name = "monotone-k-cnf"
    learns = "monotone-k-cnf"
    universe = "infinite"

    def __post_init__(self) -> None:
        whole_number("K", self.K, least=1, most=100)

    def start(self) -> Clauses:
        return frozenset({EMPTY_CLAUSE})

    def after_mistake(self, h: Clauses, x: Example, label: bool) -> Clauses:
        if not label:
            return h
        broken = {c for c in h if not c.holds(x)}
        grown = {Clause(c.plain | {a}, c.negated) for c in broken if c.size < self.K for a in x}
        return (h - broken) | grown


@dataclass(frozen=True)
class KCNF(MonotoneKCNF):
    """LEARN-K-CNF: as the monotone learner, and a false positive seeds the clauses with negations.

    At most (rK+1)(n+1)^K mistakes on a K-CNF of r clauses (Blum 1992, Theorem 2).
    """

    name = "k-cnf"
    learns = "k-cnf"

    def after_mistake(self, h: Clauses, x: Example, label: bool) -> Clauses:
        if label:
            return super().after_mistake(h, x, label)
        sizes = range(1, self.K + 1)
        return h | {
            Clause(frozenset(), frozenset(chosen)) for size in sizes for chosen in combinations(x, size)
        }


@dataclass(frozen=True)
class StandardKCNF(AllOf):
    """The standard-model learner: begin with every clause, and drop those that a positive example breaks.

    It makes no false positive on a K-CNF (Blum 1992, section 3.1).
    """

    attributes: tuple[str, ...]
    K: int
    name = "standard-k-cnf"
    learns = "k-cnf"

    def start(self) -> Clauses:
        return frozenset(Clause(*part) for part in KCNFs(self.K).all_parts(self.attributes))

    def after_mistake(self, h: Clauses, x: Example, label: bool) -> Clauses:
        return frozenset(c for c in h if c.holds(x)) if label else h
