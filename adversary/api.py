"""The Python API. It runs in the caller's process."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from os import PathLike
from pathlib import Path
from time import monotonic

from adversary.budget import Budget, OutOfBudget, ShareSpent
from adversary.engines.rechecking import Recheck
from adversary.engines.rounding import rounding_remark
from adversary.kernel.conformance import Conformance
from adversary.kernel.ledger import Findings
from adversary.kernel.replayer import Script, play
from adversary.results.files import make_folder
from adversary.results.records import Result, Trace
from adversary.specs.from_trace import rows_of_trace, spec_for
from learners.concepts.registry import concept_class
from learners.concepts.version_spaces import MistakeTrees, listed_members
from learners.errors import InvalidInput, unknown, whole_number
from learners.games.game import Game, IllegalMove
from learners.games.rounds import Move
from learners.protocol import Learner
from proofs.catalogue import claims_for
from proofs.claims import Claim

ENGINES = {
    "auto": "auto",
    "guided": "guided.search",
    "exhaustive": "exhaustive.search",
    "z3": "unrolling",
    "hypothesis": "stateful.search",
}
_OVERTIME = 0.5  # seconds; less than the supervisor's grace
_WITNESS_ROUNDS = 100


def search(
    game: Game,
    claims: Sequence[Claim] | None = None,
    *,
    engine: str = "auto",
    time: float | None = 30,
    memory: float | None = None,
    symmetry: bool = True,
    seed: int = 0,
    optimal: bool = False,
) -> Result:
    """Find the sequence that forces the learner's worst case, and judge the claims.

    Args:
        claims: by default, the learner's own.
        time, memory: limits in seconds and megabytes. Reaching one gives an `open` result.
        symmetry: False ignores a learner's `symmetric = True`.
        optimal: also find opt(C), the fewest mistakes that any learner can promise on the class.
    """
    return conduct(begin(game, claims, Budget(time, memory), symmetry, seed), engine_named(engine), optimal)


def check(
    game: Game,
    claims: Sequence[Claim] | None = None,
    *,
    runs: int = 100,
    time: float | None = 30,
    memory: float | None = None,
    seed: int = 0,
) -> Result:
    """Test the claims on random games. It can refute them, and never proves one.

    `result.statistics` counts the rounds of each kind, and how often each invariant applied.
    """
    return conduct(begin(game, claims, Budget(time, memory), seed=seed), checker(runs))


def checker(runs: int) -> Callable[[Findings], None]:
    from adversary.engines.stateful import search as stateful

    return partial(stateful.check, runs=whole_number("runs", runs, least=1, most=10**9))


def prove(
    game: Game,
    claims: Sequence[Claim] | None = None,
    *,
    time: float | None = 30,
    memory: float | None = None,
    seed: int = 0,
    smt2: str | PathLike[str] | None = None,
) -> Result:
    """Prove invariants by induction and bounds by potential, for every target and sequences of any length.

    What does not follow is `open`, and `result.obligations` says why. `smt2` names a folder for the
    obligations as SMT-LIB files.
    """
    return conduct(
        begin(game, claims, Budget(time, memory), False, seed), prover(None if smt2 is None else Path(smt2))
    )


def prover(smt2: Path | None) -> Callable[[Findings], None]:
    from adversary.engines.prover import run

    if smt2 is not None:
        make_folder(smt2)
    return partial(run, smt2=smt2)


def require_engine(name: str) -> None:
    if name not in ENGINES:
        raise unknown("engine", str(name), ENGINES)


def engine_named(name: str) -> Callable[[Findings], None]:
    require_engine(name)
    engine: Callable[[Findings], None] = import_module(f"adversary.engines.{ENGINES[name]}").run
    return engine


def begin(
    game: Game,
    claims: Sequence[Claim] | None,
    budget: Budget,
    symmetry: bool = True,
    seed: int = 0,
    only: Collection[str] | None = None,
) -> Findings:
    if not isinstance(game, Game):
        raise InvalidInput(
            "the first argument must be a Game: Game(learner, targets=MonotoneDisjunctions(2))."
        )
    if claims is None:
        claims = claims_for(game.learner)
    if not isinstance(claims, list | tuple) or not all(isinstance(claim, Claim) for claim in claims):
        raise InvalidInput("claims must be a list of Claim objects: [Claim('mine', bound=20)].")
    return Findings(game, claims, budget, symmetry, whole_number("seed", seed, most=2**63), only)


def conduct(findings: Findings, engine: Callable[[Findings], None], optimal: bool = False) -> Result:
    """Test the learner, then run the engine for as long as the budget lasts."""
    game = findings.game
    findings.offer(Script(next(game.candidate_targets(findings.symmetric)), ()))
    recheck = findings.recheck
    try:
        if optimal:
            findings.optimal = optimum_of(game)
        _examine(findings)
        engine(findings)
    except (OutOfBudget, MemoryError) as stop:
        findings.why_open = str(stop) if isinstance(stop, OutOfBudget) else "out of memory"
        findings.note(f"The search stopped early: {findings.why_open}.")
    _recheck_witnesses(findings, recheck)
    if (remark := rounding_remark(game, findings.witnesses)) is not None:
        findings.note(remark)
    return findings.result()


def _examine(findings: Findings) -> None:
    """A slow learner gets fewer tests, so that most of the time is left for the search."""
    budget = findings.budget
    budget.activity, kept = "testing the learner", 0.85 * budget.remaining

    def go_on() -> bool:
        budget.check()
        return budget.remaining >= kept

    conformance = Conformance(findings.game, findings.symmetric, findings.seed)
    for script in list(conformance.examine_walks(max(1, min(6, 400 // findings.game.space.n)), 8, go_on)):
        findings.recheck.add(findings.offer(script).transitions())


def _recheck_witnesses(findings: Findings, recheck: Recheck) -> None:
    """A run that goes another way in another process is no answer either. This may pass the time limit a little."""
    budget = findings.budget
    deadline = budget.deadline + _OVERTIME

    def check() -> None:
        if budget.interrupted or monotonic() > deadline:
            raise ShareSpent

    for run in findings.witnesses:
        recheck.add(run.transitions()[:: 1 + len(run.rounds) // _WITNESS_ROUNDS])
    with suppress(ShareSpent):
        recheck.flush(check)


def optimum_of(game: Game) -> int:
    names = game.space.attributes
    if names is None or not game.in_class or game.fpl or game.fnl or game.count != "mistakes" or game.rows:
        raise InvalidInput(
            "--optimal counts mistakes over a whole class, with true labels in a finite universe. "
            "Give a --universe, and drop --fpl, --fnl, --count and any target outside the class."
        )
    members = dict.fromkeys(listed_members(game.targets, names))
    return MistakeTrees(members, game.space.examples([(a,) for a in names])).optimum


def replay(trace: Trace, learner: Learner | None = None, claims: Sequence[Claim] | None = None) -> Result:
    """Show a trace's examples to a learner: by default, the built-in one that made it.

    The result counts this one run, so it can refute a claim but never prove one.
    """
    if not isinstance(trace, Trace):
        raise InvalidInput("replay takes a trace: result.trace, or load(path).trace.")
    if learner is None:
        return replay_in(spec_for(trace).game(), trace, claims)
    scope = trace.scope
    fixed_space = hasattr(learner, "attributes")
    game = Game(
        learner,
        targets=concept_class(scope.concept_class, scope.class_parameters) if scope.concept_class else None,
        target=trace.target,
        n=None if fixed_space else scope.n,
        universe=None if fixed_space else "infinite" if trace.attributes else scope.universe,
        examples=scope.examples,
        rows=rows_of_trace(trace),
        repeat=scope.repeat,
        fpl=scope.fpl,
        fnl=scope.fnl,
        count=scope.count,
    )
    return replay_in(game, trace, claims)


def replay_in(game: Game, trace: Trace, claims: Sequence[Claim] | None) -> Result:
    findings = begin(game, claims, Budget(), symmetry=False)
    shown = [index for index, step in enumerate(trace.steps) if step.prediction is not None]
    moves = tuple(Move(frozenset(trace.steps[i].example), trace.steps[i].label) for i in shown)
    loop = next((place for place, i in enumerate(shown) if trace.loop is not None and i >= trace.loop), None)
    script = Script(game.target, moves)
    try:
        run = play(game, script)
    except IllegalMove as error:
        raise InvalidInput(
            f"the trace does not fit this game: {error} Use the parameters that it was made with."
        ) from error
    conformance = Conformance(game, symmetric=False)
    for position, played in zip([run.start, *(r.after for r in run.rounds)], run.rounds[:50], strict=False):
        conformance.examine(position.state, Move(played.example, played.label))
    if loop is not None:
        try:
            script = play(game, script._replace(loop=loop)).script
        except IllegalMove:
            findings.note("The trace's cycle does not recur with this learner, so it was played once.")
    findings.why_open = "replay"
    run = findings.offer(script)
    findings.best[game.count] = run
    return findings.result()
