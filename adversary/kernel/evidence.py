"""What an engine hands to the ledger: a statement, and the evidence for it.

Both are plain data, so they cross between processes. An invariant goes by its key in the ledger.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Final, TypeAlias

from learners.containers import distinct, record
from learners.games.rounds import Count
from proofs.potentials import Potential

TRANSLATION: Final = "translation"
SYMMETRIC: Final = "symmetric"
HASH_INDEPENDENT: Final = "hash-independent"


@dataclass(frozen=True)
class AtMost:
    """No run counts more than the limit."""

    count: Count
    limit: int


@dataclass(frozen=True)
class Holds:
    """The invariant holds in every reachable position or round. If `vacuous`, it applies in none."""

    invariant: str
    vacuous: bool = False


@dataclass(frozen=True)
class WithinItsBound:
    """No run of any game in a family counts more than the bound of this claim allows there."""

    claim: str


Statement: TypeAlias = AtMost | Holds


@record
class Evidence:
    method: ClassVar[str]  # as a result names it
    assumptions: tuple[str, ...] = ()


@record
class ClosedGraph(Evidence):
    """Every move was played from every reachable position, perhaps up to renaming."""

    method = "exhaustive"
    up_to_renaming: bool


@record
class _OfFormulas(Evidence):
    assumptions: tuple[str, ...] = (TRANSLATION,)


@record
class Unrolled(_OfFormulas):
    """Bounded model checking, to a depth that no run of mistakes and changes passes."""

    method = "z3"


@record
class Inductive(_OfFormulas):
    """These invariants are inductive together, and given them the learner never fails."""

    method = "induction"
    invariants: tuple[str, ...]


@record
class Ranked(Inductive):
    """Given the invariants, a claim's potential is a ranking function."""

    method = "potential"
    potential: str  # the claim's id
    strict: bool = False
    exact_logarithms: bool = False


@record
class ForEveryN(_OfFormulas):
    """The obligations of a round with symbolic sizes were refuted, and given its invariants the learner never fails."""

    method = "induction"


@record
class Added(_OfFormulas):
    """Proved potentials for different kinds of round, whose bounds add up."""

    method = "potential"
    potentials: tuple[str, ...]


@record
class Pruned(Evidence):
    """Every move was played from every position that these potentials do not rule out."""

    method = "branch and bound"
    potentials: tuple[str, ...]
    up_to_renaming: bool


def names_in(*sums: Iterable[Potential]) -> tuple[str, ...]:
    """How evidence names the potentials of these sums, each once."""
    return tuple(distinct(part.name for parts in sums for part in parts))
