"""The Hypothesis engine: random games that look for broken invariants and for high counts. It proves nothing."""

from collections import Counter
from collections.abc import Sequence
from itertools import count

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis.errors import Flaky
from hypothesis.stateful import run_state_machine_as_test

from adversary.budget import OutOfBudget, Stop
from adversary.engines.shrinking import without_idle_rounds
from adversary.engines.stateful.machine import GameMachine, target_strategy
from adversary.kernel.ledger import Findings
from adversary.kernel.replayer import Player
from learners.games.rounds import CORRECT, FALSE_LABEL, FALSE_NEGATIVE, FALSE_POSITIVE, QUERY
from proofs.invariants import Invariant


class _Stop(BaseException):
    """Leaves Hypothesis at once. An Exception would be taken for a failing test, and replayed."""


def run(findings: Findings) -> None:
    """Maximise the count for as long as there is time."""
    try:
        for batch in count():
            _play(
                findings,
                runs=100,
                seed=findings.seed + batch,
                reserve=min(1.0, findings.budget.remaining / 10),
            )
            if findings.known(findings.game.count) or (
                findings.budget.remaining == float("inf") and batch >= 4
            ):
                break
    except OutOfBudget as stop:
        if stop.stop is not Stop.TIME:
            raise
    finally:
        findings.why_open = "Hypothesis gives lower bounds only"
        _drop_idle_rounds(findings)


def check(findings: Findings, runs: int) -> None:
    """Play a fixed number of games, and say what they exercised."""
    try:
        _play(findings, runs, findings.seed, reserve=0.0)
    finally:
        _drop_idle_rounds(findings)
        _warn_of_idle_checks(findings)
    findings.why_open = f"survived {findings.statistics['runs']} random games"


def _drop_idle_rounds(findings: Findings) -> None:
    counted = findings.game.count
    if not findings.unbounded(counted):
        findings.offer(
            without_idle_rounds(findings.game, findings.best[counted], counted, findings.budget).script
        )


def _warn_of_idle_checks(findings: Findings) -> None:
    rounds = findings.statistics.get("rounds", {})
    if not rounds.get(FALSE_POSITIVE) and not rounds.get(FALSE_NEGATIVE):
        findings.note(
            "Warning: the learner never made a mistake, so little was tested. Try a larger n or class."
        )
    for name, times in findings.statistics.get("invariants", {}).items():
        if not times:
            findings.note(f"Warning: the invariant {name!r} never applied, so it was not tested.")
    if not findings.claims:
        findings.note(
            "Warning: there is no claim to check. Declare CLAIMS beside the learner, or give a --bound."
        )


def _play(findings: Findings, runs: int, seed: int, reserve: float) -> None:
    statistics, budget = findings.statistics, findings.budget
    statistics.setdefault("runs", 0)
    statistics.setdefault(
        "rounds", dict.fromkeys((FALSE_POSITIVE, FALSE_NEGATIVE, CORRECT, FALSE_LABEL, QUERY), 0)
    )
    statistics.setdefault("invariants", {invariant.name: 0 for invariant in findings.open_invariants})

    stops: list[OutOfBudget] = []

    class Machine(GameMachine):
        game, targets = findings.game, target_strategy(findings.game)

        def watched(self) -> Sequence[Invariant]:
            return findings.open_invariants

        def after_round(self, player: Player) -> None:
            try:
                budget.check(reserve)
            except OutOfBudget as stop:
                stops.append(stop)
                raise _Stop from None

        def teardown(self) -> None:
            if self.player is None:
                return
            played = self.player.run
            statistics["runs"] += 1
            budget.activity = f"{statistics['runs']:,} games"
            for kind, times in Counter(each.kind for each in played.rounds).items():
                statistics["rounds"][kind] += times
            for invariant, times in self.player.applied.items():
                statistics["invariants"][invariant.name] += times
            if (
                played.breaches
                or played.never_predicts
                or any(played.total(c) > findings.lower(c) for c in findings.counts)
            ):
                findings.offer(self.script)
            hypothesis.target(played.total(self.game.count))

    settings = hypothesis.settings(
        max_examples=runs,
        stateful_step_count=max(30, min(findings.lower(findings.game.count), 200)),
        phases=[Phase.generate, Phase.target],
        database=None,
        deadline=None,
        derandomize=False,
        report_multiple_bugs=False,
        verbosity=Verbosity.quiet,
        suppress_health_check=list(HealthCheck),
    )
    try:
        run_state_machine_as_test(hypothesis.seed(seed)(Machine), settings=settings)
    except (_Stop, Flaky):  # Hypothesis calls a game that was cut short flaky
        if not stops:
            raise findings.contradiction("the same choices led to different games.") from None
        raise stops[0] from None
