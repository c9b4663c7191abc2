"""The Python API. It runs in the caller's process."""

from collections.abc import Callable, Sequence
from importlib import import_module

from adversary.budget import Budget, OutOfBudget
from adversary.conformance import Examiner
from adversary.findings import Findings
from adversary.replayer import Script
from adversary.results import Result
from learners.errors import InvalidInput, unknown, whole_number
from learners.game import Game
from proofs.catalogue import claims_for
from proofs.claims import Claim

ENGINES = {"auto": "exhaustive", "exhaustive": "exhaustive"}


def search(
    game: Game,
    claims: Sequence[Claim] | None = None,
    *,
    engine: str = "auto",
    time: float | None = 30,
    memory: float | None = None,
    symmetry: bool = True,
    seed: int = 0,
) -> Result:
    """Find the sequence that forces the learner's worst case, and judge the claims.

    Args:
        claims: by default, the learner's own.
        time, memory: limits in seconds and megabytes. Reaching one gives an `open` result.
        symmetry: False ignores a learner's `symmetric = True`.
    """
    return conduct(begin(game, claims, Budget(time, memory), symmetry, seed), engine_named(engine))


def engine_named(name: str) -> Callable[[Findings], None]:
    if name not in ENGINES:
        raise unknown("engine", str(name), ENGINES)
    engine: Callable[[Findings], None] = import_module(f"adversary.engines.{ENGINES[name]}").run
    return engine


def begin(
    game: Game, claims: Sequence[Claim] | None, budget: Budget, symmetry: bool = True, seed: int = 0
) -> Findings:
    if not isinstance(game, Game):
        raise InvalidInput(
            "the first argument must be a Game: Game(learner, targets=MonotoneDisjunctions(2))."
        )
    if claims is None:
        claims = claims_for(game.learner)
    if not isinstance(claims, list | tuple) or not all(isinstance(claim, Claim) for claim in claims):
        raise InvalidInput("claims must be a list of Claim objects: [Claim('mine', bound=20)].")
    return Findings(game, claims, budget, symmetry, whole_number("seed", seed, most=2**63))


def conduct(findings: Findings, engine: Callable[[Findings], None]) -> Result:
    """Test the learner, then run the engine for as long as the budget lasts."""
    game = findings.game
    findings.offer(Script(next(game.candidate_targets(findings.symmetric)), ()))
    try:
        findings.budget.activity = "testing the learner"
        Examiner(game, findings.symmetric, findings.seed).examine_walks(
            walks=max(1, min(6, 400 // game.space.n)), length=8, interrupt=findings.budget.check
        )
        engine(findings)
    except (OutOfBudget, MemoryError) as stop:
        findings.why_open = str(stop) if isinstance(stop, OutOfBudget) else "out of memory"
        findings.note(f"The search stopped early: {findings.why_open}.")
    return findings.result()
