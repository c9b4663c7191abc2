"""What an engine hands to the ledger: a statement, and the evidence for it.

Both are plain data, so they cross between processes. An invariant goes by its key in the ledger.
"""

from dataclasses import dataclass
from typing import ClassVar, Final, TypeAlias

TRANSLATION: Final = "translation"
SYMMETRIC: Final = "symmetric"
KEY: Final = "key"
HASH_INDEPENDENT: Final = "hash-independent"


@dataclass(frozen=True)
class AtMost:
    """No run counts more than the limit."""

    count: str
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


@dataclass(frozen=True, kw_only=True)
class Evidence:
    method: ClassVar[str]  # as a result names it
    assumptions: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class ClosedGraph(Evidence):
    """Every move was played from every reachable position, perhaps up to renaming."""

    method = "exhaustive"
    up_to_renaming: bool


@dataclass(frozen=True, kw_only=True)
class Unrolled(Evidence):
    """Bounded model checking, to a depth that no run of mistakes and changes passes."""

    method = "z3"
    depth: int
    assumptions: tuple[str, ...] = (TRANSLATION,)


@dataclass(frozen=True, kw_only=True)
class Inductive(Evidence):
    """These invariants are inductive together, and given them the learner never fails."""

    method = "induction"
    invariants: tuple[str, ...]
    assumptions: tuple[str, ...] = (TRANSLATION,)


@dataclass(frozen=True, kw_only=True)
class Ranked(Inductive):
    """Given the invariants, a claim's potential is a ranking function."""

    method = "potential"
    potential: str  # the claim's id
    strict: bool = False
    exact_logarithms: bool = False


@dataclass(frozen=True, kw_only=True)
class ForEveryN(Evidence):
    """The obligations of a round with symbolic sizes were refuted, and given its invariants the learner never fails."""

    method = "induction"
    assumptions: tuple[str, ...] = (TRANSLATION,)


@dataclass(frozen=True, kw_only=True)
class Added(Evidence):
    """Proved potentials for different kinds of round, whose bounds add up."""

    method = "potential"
    potentials: tuple[str, ...]
    assumptions: tuple[str, ...] = (TRANSLATION,)


@dataclass(frozen=True, kw_only=True)
class Pruned(Evidence):
    """Every move was played from every position that these potentials do not rule out."""

    method = "branch and bound"
    potentials: tuple[str, ...]
    up_to_renaming: bool
