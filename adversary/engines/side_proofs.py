"""The prover as a helper of the default engine: on another core where that pays, and never an error."""

import multiprocessing
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from adversary.budget import OutOfBudget
from adversary.findings import Findings, Reason
from learners.errors import InvalidInput

_LARGE = 64  # attributes; below this a proof is over before a second process would help


class _GiveUp(Exception):
    pass


class SideProof:
    def __init__(self, findings: Findings, enough: Callable[[], bool]) -> None:
        self._findings, self._enough = findings, enough
        names, claims = findings.game.space.attributes, findings.open_claims
        provable = any(claim.potential for claim in claims) or bool(findings.open_invariants)
        self.worthwhile = (
            provable and names is not None and not findings.game.has_queries and not findings.game.rows
        )
        self._invariants = findings.open_invariants
        self._helper: Any = None
        if (
            self.worthwhile
            and findings.workers > 1
            and len(names or ()) >= _LARGE
            and sys.platform == "linux"
        ):
            context = multiprocessing.get_context("fork")
            self._answers, theirs = context.Pipe(duplex=False)
            self._helper = context.Process(target=self._prove_apart, args=(theirs,), daemon=True)
            self._helper.start()
            theirs.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._helper is not None:
            self._helper.kill()
            self._helper.join()

    def _prove(self) -> None:
        from adversary.engines.prover import Prover

        def clock() -> float:
            if self._enough():
                raise _GiveUp
            return min(self._findings.budget.seconds_left(), 10)

        why_open = self._findings.why_open
        with suppress(_GiveUp, InvalidInput):
            Prover(self._findings, clock, explain=False).prove()
        self._findings.why_open = why_open

    def _prove_apart(self, parent: Any) -> None:
        """Runs in the fork, and reports what is proved by its place in lists that both sides have."""
        findings = self._findings

        def report() -> None:
            open_ones = findings.open_invariants
            confirmed = [i for i, invariant in enumerate(self._invariants) if invariant not in open_ones]
            proved = [i for i, c in enumerate(findings.claims) if c.id in findings.proved_potentials]
            parent.send((confirmed, proved))

        findings.on_change, findings.budget.on_tick = report, lambda activity: None
        with suppress(OutOfBudget):
            self._prove()

    def finish(self) -> None:
        findings = self._findings
        findings.budget.activity = "proving"
        if self._helper is None:
            if self.worthwhile:
                self._prove()
            return
        with suppress(EOFError):
            while not self._enough() or self._answers.poll():
                if self._answers.poll(0.05):
                    confirmed, proved = self._answers.recv()
                    for index in proved:
                        findings.accept_potential(findings.claims[index])
                    findings.confirm([self._invariants[index] for index in confirmed], Reason("induction"))
                findings.budget.check()
