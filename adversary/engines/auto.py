"""The default engine: the others in turn, cheapest first, sharing bounds until those meet."""

from collections.abc import Callable
from time import monotonic

from adversary.engines import exhaustive, lookalikes
from adversary.engines.guided import Guide
from adversary.engines.pruned import BranchAndBound
from adversary.engines.side_proofs import SideProof
from adversary.findings import Findings

_SMALL_GAME, _LARGE_GAME = 10_000, 1_000  # transitions to try first, by how the frontier looks
_FEW_ATTRIBUTES = 8  # up to here, searching in numpy is quicker than proving a potential
_HORIZON = 600  # seconds to plan for when there is no limit


def run(findings: Findings) -> None:
    game, count = findings.game, findings.game.count
    horizon = min(findings.budget.remaining, _HORIZON)

    def settled() -> bool:
        return findings.settled

    def share(fraction: float, done: Callable[[], bool] = lambda: False) -> Callable[[], bool]:
        end = monotonic() + fraction * horizon
        return lambda: monotonic() > end or done()

    def tried_enough() -> bool:
        return plain.transitions > (_LARGE_GAME if plain.overwhelmed else _SMALL_GAME)

    plain, rows, names = exhaustive.Search(findings), len(game.rows or ()), game.space.attributes
    finished = game.space.n <= 64 and rows <= 500 and plain.advance(share(0.1, tried_enough))
    if settled():
        return
    few_examples = names is not None and len(names) <= _FEW_ATTRIBUTES
    if few_examples and not finished:
        _search_in_numpy(findings, share(0.5))
    if not finished and lookalikes.suits(game):
        lookalikes.improve(findings, share(0.7))
    guide = Guide(findings)
    with SideProof(findings, share(0.8)) as proof:
        # On data of any size, nothing but guided games will find much.
        fraction = 1.0 if rows > 30 else 0.5 if proof.worthwhile else 0.1
        guide.improve(share(fraction, lambda: guide.met_potential), games=30)
        proof.finish()
    if finished:
        guide.improve(share(0.1, settled), games=300)
    if finished or settled():
        return
    if not few_examples:
        _search_in_numpy(findings, share(0.8))
    pruned = BranchAndBound(findings) if count in findings.potentials else None
    turn = 0.005
    while not settled():
        turn = min(2 * turn, 0.2)
        if pruned is not None and not findings.known(count):
            pruned.close(share(turn))
        elif plain.advance(share(turn, settled)):
            return
        guide.improve(share(turn if plain.overwhelmed or pruned else turn / 6, settled))


def _search_in_numpy(findings: Findings, enough: Callable[[], bool]) -> None:
    if not findings.known(findings.game.count) or any(
        claim.bound is not None for claim in findings.open_claims
    ):
        from adversary.engines import vectorised

        if vectorised.suits(findings.game):
            vectorised.settle(findings, enough)
