"""The prover as a helper of the default engine: on another core where that pays, and never an error."""

import multiprocessing
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, Self

from adversary.budget import OutOfBudget, ShareSpent
from adversary.kernel.ledger import TRANSLATION, Findings, Reason
from learners.errors import InvalidInput

_LARGE = 64  # attributes; below this a proof is over before a second process would help
_SECONDS_A_QUERY = 10  # so that one hard obligation leaves time for the others


class _Report(NamedTuple):
    """What the helper knows. An invariant goes by its place in a list that both sides have."""

    confirmed: list[int]
    vacuous: list[int]
    why_unconfirmed: dict[int, str]
    potentials: list[str]
    untranslated_potentials: set[str]
    why_unproved: dict[str, str]
    why_untranslated: str | None
    notes: list[str]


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
        from adversary.engines.prover import prove
        from proofs.translation.values import Untranslatable

        findings = self._findings

        def clock() -> float:
            if self._enough():
                raise ShareSpent
            return min(findings.budget.seconds_left(), _SECONDS_A_QUERY)

        why_open = findings.why_open
        try:
            with suppress(ShareSpent):
                prove(findings, clock, explain=False)
        except Untranslatable as refusal:
            for claim in findings.open_claims:
                if claim.potential is not None:
                    findings.why_unproved.setdefault(claim.id, str(refusal).rstrip("."))
        finally:
            findings.why_open = why_open

    def _prove_apart(self, parent: Any) -> None:
        """Runs in the fork. A fault of the learner is left for the parent to find and report."""
        findings = self._findings

        def report() -> None:
            places, open_ones = list(enumerate(self._invariants)), findings.open_invariants
            parent.send(
                _Report(
                    [i for i, invariant in places if invariant not in open_ones],
                    [i for i, invariant in places if invariant in findings.vacuous],
                    {
                        i: findings.why_unconfirmed[each]
                        for i, each in places
                        if each in findings.why_unconfirmed
                    },
                    list(findings.proved_potentials),
                    findings.untranslated_potentials,
                    findings.why_unproved,
                    findings.why_untranslated,
                    findings.notes,
                )
            )

        findings.on_change, findings.budget.on_tick = report, lambda activity: None
        with suppress(OutOfBudget, InvalidInput):
            self._prove()
            report()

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
                    self._receive(self._answers.recv())
                findings.budget.check()

    def _receive(self, report: _Report) -> None:
        findings, invariants = self._findings, self._invariants
        for note in report.notes:
            findings.note(note)
        if report.why_untranslated is not None:
            findings.why_untranslated = report.why_untranslated
            findings.drop_translation(report.why_untranslated)
            return
        findings.why_unproved |= report.why_unproved
        findings.untranslated_potentials |= report.untranslated_potentials
        findings.why_unconfirmed |= {invariants[i]: why for i, why in report.why_unconfirmed.items()}
        findings.vacuous.update(invariants[i] for i in report.vacuous)
        for claim in findings.claims:
            if claim.id in report.potentials:
                findings.accept_potential(claim)
        findings.confirm([invariants[i] for i in report.confirmed], Reason("induction", (TRANSLATION,)))
