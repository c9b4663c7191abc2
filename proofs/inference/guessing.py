"""From a transition system to invariants and potentials, trying the simplest form first."""

from collections.abc import Iterable, Iterator
from functools import cache

from learners.containers import grouped
from learners.games.rounds import COUNTS, Count
from learners.protocol import attributes
from proofs.inference.model import Model
from proofs.inference.multiplicative import shrinking_potentials
from proofs.inference.pieces import End
from proofs.inference.reachable import ROLES, Domain, Reachable
from proofs.inference.records import (
    Inferred,
    InferredPotential,
    OutOfReach,
    Reach,
    Role,
    Row,
    SumBound,
    Values,
)
from proofs.inference.sums import monotone_sums
from proofs.inference.synthesis import least_potential
from proofs.solving.solver import Clock
from proofs.system import TransitionSystem

_KINDS: tuple[Count, ...] = ("false-negatives", "false-positives")


def infer(system: TransitionSystem, counts: Iterable[Count], clock: Clock) -> Inferred:
    """Potentials for as many of the counts as can be had. Raises OutOfReach if there is none."""
    model, wanted = Model(system, clock), list(counts)
    reachable = Reachable(model, clock)
    best: tuple[int, tuple[SumBound, ...], tuple[InferredPotential, ...]] = 0, (), ()
    for sums, squares in _forms(reachable):
        found = [each for each in _potentials(reachable, wanted, squares) if each]
        if len(found) > best[0]:
            best = len(found), sums, tuple(dict.fromkeys(part for parts in found for part in parts))
        if len(found) == len(wanted):
            break
    if not best[0]:
        raise OutOfReach(
            "no sum of a term for each attribute was found that falls with every mistake, and no total weight that shrinks by a factor"
        )
    names = tuple(system.attributes)
    return Inferred(
        attributes=len(names) if names == attributes(len(names)) else names,
        budgets=model.budget_names,
        reach=tuple(_reach(reachable, role) for role in ROLES if model.slots[role]),
        sums=best[1],
        potentials=best[2],
    )


def _forms(reachable: Reachable) -> Iterator[tuple[tuple[SumBound, ...], bool]]:
    """The bounds on sums that the model now has, and whether to try squares."""
    yield (), False
    if any(reachable.ranged.values()):
        yield (), True
    if sums := dict(monotone_sums(reachable)):
        model = reachable.model
        model.transitions = [
            each._replace(constraints=(*each.constraints, *sums.values())) for each in model.transitions
        ]
        yield tuple(sums), False


def _potentials(
    reachable: Reachable, counts: Iterable[Count], squares: bool
) -> Iterator[list[InferredPotential]]:
    """For each count, the potentials whose bounds add up to the lowest on it.

    One for each kind of mistake is often sharper than one for both, since each is rounded down by itself.
    """

    @cache
    def least(count: Count) -> InferredPotential | None:
        found = [least_potential(reachable, count, squares), *shrinking_potentials(reachable, count)]
        return min(filter(None, found), key=lambda each: each.limit, default=None)

    for count in counts:
        if (whole := least(count)) is None or len(COUNTS[count]) == 1:
            yield [whole] if whole else []
            continue
        parts = [part for part in map(least, _KINDS) if part is not None]
        limits = [part.limit for part in parts]
        yield (
            parts
            if len(parts) == len(_KINDS) and (sum(limits), not all(limits)) < (whole.limit, True)
            else [whole]
        )


def _reach(reachable: Reachable, role: Role) -> Reach:
    def spelled(end: End) -> str | None:
        return None if isinstance(end, float) else str(end)

    def contents(domain: Domain) -> tuple[tuple[Row, ...], tuple[tuple[str | None, str | None], ...]]:
        rows = tuple(tuple(map(str, row)) for row in sorted(domain.rows))
        return rows, tuple((spelled(each.low), spelled(each.high)) for each in domain.ranges.values())

    alike = grouped((contents(each[role]), budgets) for budgets, each in reachable.domains.items())
    return Reach(
        role=role,
        tabulated=reachable.texts(role, reachable.tabulated(role)),
        ranged=reachable.texts(role, reachable.ranged[role]),
        values=tuple(
            Values(budgets=tuple(group), rows=rows, ranges=ranges) for (rows, ranges), group in alike.items()
        ),
    )
