"""Checks for a learner's own test suite.

def test_my_learner():
    assert_claims(Game(MyLearner(attributes(6)), targets=MonotoneDisjunctions(2)), CLAIMS)
"""

import inspect
import io
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import zip_longest
from os import PathLike
from pathlib import Path

import hypothesis
from hypothesis import Phase
from hypothesis.stateful import RuleBasedStateMachine, run_state_machine_as_test

from adversary.api import replay, search, session_for
from adversary.budget import Budget
from adversary.engines.replay import move_in
from adversary.engines.session import Session
from adversary.engines.stateful.machine import GameMachine, target_strategy
from adversary.flags import parse_game
from adversary.jobs.sweep.staleness import digest_of
from adversary.kernel.conformance import Conformance
from adversary.kernel.replayer import Player, Script, play
from adversary.reports import wording
from adversary.reports.terminal.traces import trace_report
from adversary.reports.terminal.widgets import emit
from adversary.results.files import load, make_folder, save
from adversary.results.records import ClaimResult, Result, Trace, first_difference
from adversary.results.traces import scope_of
from adversary.states.symmetry import uses_symmetry
from learners.containers import distinct
from learners.errors import BrokenLearner, InvalidInput
from learners.games.calls import agree
from learners.games.game import Game
from learners.games.rounds import Move
from learners.protocol import Learner
from proofs.claims import Claim
from proofs.invariants import Invariant

__all__ = [
    "ClaimRefuted",
    "assert_bound",
    "assert_claims",
    "assert_conforms",
    "assert_replays",
    "assert_rounds",
    "state_machine",
]


class ClaimRefuted(AssertionError):
    """A ClaimRefuted is raised when a claim fails a test.

    Its text shows the counterexample, `result` holds it, and `path` is where it was saved.
    """

    def __init__(self, text: str, result: Result, path: Path) -> None:
        super().__init__(text)
        self.result, self.path = result, path

    def add_note(self, note: str) -> None:
        """Drop Hypothesis's account of the steps that it took, which would be a second, longer counterexample."""


def _refuted(result: Result) -> ClaimRefuted:
    """Save the best counterexample of a result, and return the error that shows it.

    A broken invariant says more than an exceeded bound, so it comes first.
    """
    refuted = [
        (not claim.trace.violation, len(claim.trace.steps), claim.id)
        for claim in result.claims
        if claim.trace
    ]
    result = result.about(min(refuted)[2])
    claim, path, text = result.claims[0], _trace_path(result), io.StringIO()
    heading = f"{claim.id} is refuted for {wording.learner_line(result.scope)}: {claim.statement}"
    over = [] if result.trace.violation else [f"That is more than the limit of {claim.limit}."]
    emit([heading, *trace_report(result.trace), *over], text)
    try:
        make_folder(path.parent)
        save(result, path)
        ending = f"Saved: adversary show {path}"
    except InvalidInput as error:
        ending = f"Not saved: {error}"
    return ClaimRefuted(text.getvalue() + ending, result, path)


def _replayed_failure(game: Game, claims: Sequence[Claim], script: Script) -> ClaimRefuted:
    """Play a failing run again in a session of its own, and return the error that shows its counterexample."""
    session = Session(game, claims, Budget())
    session.offer(script)
    result = session.result()
    if not any(claim.trace for claim in result.claims):
        raise session.ledger.contradiction("a failing run does not fail when it is played again.")
    return _refuted(result)


def _trace_path(result: Result) -> Path:
    """Return the file in which a test saves its counterexample, named after the learner, the claim and the game."""
    name = re.sub(r"[^\w.]+", "-", f"{result.scope.learner}-{result.claims[0].id}", flags=re.ASCII)[:80]
    return Path(
        os.environ.get("MISTAKEBOUND_TRACES", ".mistakebound"), f"{name}-{_digest(result.scope)}.json"
    )


def _digest(*described: object) -> str:
    return digest_of(described)[:8]


def state_machine(game: Game, claims: Sequence[Claim] | None = None) -> type[RuleBasedStateMachine]:
    """Return a Hypothesis state machine that plays the game and fails when a claim does.

    Its `TestCase` is a test by itself.

    By default the claims are the learner's own, errata apart.
    """
    session = session_for(game, claims, Budget())
    game, ledger = session.game, session.ledger
    wanted = [claim for claim in ledger.claims if claims is not None or claim.kind != "erratum"]
    if not wanted:
        raise InvalidInput(
            " ".join(
                [*session.remarks.notes, "There is no claim to test. Pass some: [Claim('mine', bound=20)]."]
            )
        )
    invariants = distinct(invariant for claim in wanted for invariant in claim.invariants)
    failures: list[ClaimRefuted] = []

    class Machine(GameMachine):
        def watched(self) -> Sequence[Invariant]:
            return invariants

        def after_round(self, player: Player) -> None:
            __tracebackhide__ = True
            run = player.run
            if run.breaches or run.never_predicts or any(ledger.refutes(run, claim) for claim in wanted):
                # Hypothesis plays a failing game again, and under other settings shrinks it, which adds nothing.
                failures[:] = failures or [_replayed_failure(game, wanted, player.script)]
                raise ClaimRefuted(str(failures[0]), failures[0].result, failures[0].path)

    Machine.game, Machine.targets = game, target_strategy(game)
    Machine.__name__ = Machine.__qualname__ = (
        f"Game_{_digest(scope_of(game), [claim.id for claim in wanted])}"
    )
    # The example database tells machines apart by their source, which all of ours share, and by their signature.
    Machine.__signature__ = inspect.Signature(return_annotation=Machine.__name__)
    Machine.TestCase.settings = _unshrunk(Machine.TestCase.settings)
    return Machine


def _unshrunk(settings: hypothesis.settings) -> hypothesis.settings:
    """Return settings that stop at the first failure. A session shrinks that run far sooner than Hypothesis could."""
    phases = [phase for phase in settings.phases if phase not in (Phase.shrink, Phase.explain)]
    return hypothesis.settings(settings, phases=phases, report_multiple_bugs=False)


def assert_claims(
    game: Game,
    claims: Sequence[Claim] | None = None,
    *,
    settings: hypothesis.settings | None = None,
    seed: int | None = None,
) -> None:
    """Assert that the learner keeps to the protocol, and that its claims survive the random games that Hypothesis plays."""
    __tracebackhide__ = True
    machine = state_machine(game, claims)
    assert_conforms(game, walks=4)
    seeded = machine if seed is None else hypothesis.seed(seed)(machine)
    try:
        run_state_machine_as_test(seeded, settings=_unshrunk(settings or machine.TestCase.settings))
    except ClaimRefuted as failure:
        raise failure.with_traceback(None) from None


def assert_bound(
    game: Game,
    bound: Claim | str | int | Fraction,
    *,
    require_proof: bool = False,
    time: float = 10,
    seed: int = 0,
) -> ClaimResult:
    """Assert that a search finds no run that exceeds the bound.

    It prints, and returns, whether the bound was proved or only survived.
    """
    __tracebackhide__ = True
    claim = (
        bound if isinstance(bound, Claim) else Claim("bound", bound=bound, count=game.count, any_target=True)
    )
    result = search(game, [claim], time=time, seed=seed)
    if not result.claims:
        raise InvalidInput(" ".join(result.notes))
    (judged,) = result.claims
    if judged.verdict == "refuted":
        raise _refuted(result)
    if judged.verdict == "proved":
        assumed = f", assuming {', '.join(judged.assumptions)}" if judged.assumptions else ""
        print(f"{judged.statement}: proved ({judged.reason}{assumed}).")
        return judged
    survived = f"{judged.statement}: not proved, only survived ({judged.reason}). The worst run found counts {judged.found}."
    if require_proof:
        raise AssertionError(
            f"{survived} Allow more time, make the game smaller, or give the claim a potential."
        )
    print(survived)
    return judged


def assert_replays(
    trace: Trace | str | PathLike[str], learner: Learner | None = None, claims: Sequence[Claim] | None = None
) -> Result:
    """Replay a saved trace. With `claims`, they must survive it; without, every prediction must be the saved one."""
    __tracebackhide__ = True
    saved = trace if isinstance(trace, Trace) else load(trace).trace
    result = replay(saved, learner, claims or [])
    if claims is not None:
        if not result.claims:
            raise InvalidInput(" ".join([*result.notes, "None of these claims can be judged on the trace."]))
        if any(claim.trace for claim in result.claims):
            raise _refuted(result)
    elif (index := first_difference(saved, result.trace)) is not None:
        raise AssertionError(
            f"round {index + 1} differs from the saved trace, which counts {saved.total}; this run counts {result.lower}."
        )
    return result


def assert_rounds(
    game: Sequence[str],
    rounds: Sequence[tuple[Sequence[str], bool, float | None]],
    *,
    attributes: Sequence[str] | None = None,
    shifts: Mapping[int, str] | None = None,
) -> None:
    """Assert that a learner makes these predictions and asks these queries.

    `adversary show --format pytest` writes the call.

    `game` is the arguments of `adversary search`, and a round is an example, its label and the prediction.
    `shifts` gives the new target from each round, counted from 1, in which it is replaced.
    """
    __tracebackhide__ = True
    expected = [(frozenset(x), label, prediction) for x, label, prediction in rounds]
    moves = tuple(Move(x, label) for x, label, prediction in expected if prediction is not None)
    spec = parse_game(game)
    if attributes is not None:
        spec = replace(spec, attributes=tuple(attributes), universe=None if spec.fixed_space else "infinite")
    built = (spec if spec.target else replace(spec, rows=moves, repeat=True)).game()
    if shifts:
        moves = tuple(move_in(built, x, label, shifts.get(i)) for i, (x, label, _) in enumerate(moves, 1))
    run = play(built, Script(built.target, moves))
    actual = [(played.example, played.label, played.prediction) for played in run.rounds]
    for number, (wanted, got) in enumerate(zip_longest(expected, actual), 1):
        if not (wanted and got and wanted[:2] == got[:2] and agree(wanted[2], got[2])):
            raise AssertionError(
                f"round {number} should be (example, label, prediction) = {wanted}, and is {got}."
            )


def assert_conforms(game: Game, *, walks: int = 40, seed: int = 0) -> None:
    """Assert on random runs that the learner is pure, deterministic, indifferent to the order of sets, and
    symmetric if it says so.
    """
    __tracebackhide__ = True
    try:
        list(Conformance(game, uses_symmetry(game), seed).examine_walks(walks, length=20))
    except BrokenLearner as fault:
        raise AssertionError(str(fault)) from None
