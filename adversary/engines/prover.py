"""The prover: what induction and potentials establish, entered into the findings."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from adversary.engines.translated import translated
from adversary.kernel.ledger import TRANSLATION, Findings, Reason
from adversary.results.files import write_atomically
from adversary.results.records import ObligationResult
from adversary.results.state_json import encode
from adversary.results.state_text import set_text, value_text
from learners.errors import InvalidInput, excerpt
from proofs.induction import Induction, Obligation
from proofs.invariants import Invariant, call, constants
from proofs.logic.expressions import disjoin
from proofs.logic.smtlib import script
from proofs.solving.solver import Answer
from proofs.system import SymbolicGame
from proofs.translation.values import Untranslatable

INDUCTION = Reason("induction", (TRANSLATION,))


def run(findings: Findings, smt2: Path | None = None) -> None:
    if findings.game.space.attributes is None:
        raise InvalidInput(
            "a proof is about a finite universe, and says nothing of larger ones. Add --universe U."
        )
    if not findings.claims:
        raise InvalidInput(
            " ".join(
                [*findings.notes, "There is nothing to prove. Declare CLAIMS with invariants or a potential."]
            )
        )
    findings.why_open = "no potential bounds this count"
    if findings.game.space.n < len(findings.game.space.attributes) or hasattr(
        findings.game.learner, "universe"
    ):
        findings.note(
            f"The proofs are for a universe of {len(findings.game.space.attributes)} attributes, not for the infinite one."
        )
    prove(findings, findings.budget.seconds_left, smt2=smt2)
    findings.why_open = findings.why_untranslated or findings.why_open


def prove(
    findings: Findings, clock: Callable[[], float], explain: bool = True, smt2: Path | None = None
) -> None:
    """Raises Untranslatable if the learner is outside the subset. A claim that is just stays open."""
    with translated(findings, clock) as game:
        Prover(findings, game, clock, explain, smt2).prove()


class Prover:
    """With `explain`, it records each obligation, checks its premises and works hard on failures."""

    def __init__(
        self,
        findings: Findings,
        game: SymbolicGame,
        clock: Callable[[], float],
        explain: bool,
        smt2: Path | None,
    ) -> None:
        self._findings, self._explain, self._smt2 = findings, explain, smt2
        self._induction = Induction(game, clock, self._record, patient=explain)
        self._may_apply: set[Invariant] = set()

    def prove(self) -> None:
        findings, induction = self._findings, self._induction
        findings.budget.activity = "proving"
        wanted = findings.open_invariants
        induction.translate_learner()
        helpers = (invariant for claim in findings.support for invariant in claim.invariants)
        candidates = [i for i in dict.fromkeys([*wanted, *helpers]) if self._usable(i)]
        induction.establish([invariant for invariant in candidates if not invariant.on_rounds])
        if not induction.never_raises():
            findings.why_open = "the learner may raise an exception"
            return
        if not induction.ignores_order():
            findings.why_open = "the learner may depend on the order of a set or dict"
            return
        self._confirm(induction.inductive)
        claims = [claim for claim in findings.open_claims if claim.potential is not None]
        for claim in sorted(
            claims, key=lambda claim: (claim.count != findings.game.count, findings.limit(claim))
        ):
            limit, upper = findings.limit(claim), findings.upper(claim.count)
            if claim.potential is None or (not self._explain and upper is not None and upper <= limit):
                continue
            try:
                proved = induction.prove_potential(claim.potential, claim.count, limit, claim.id)
            except Untranslatable as refusal:
                findings.why_unproved[claim.id] = str(refusal).rstrip(".")
                findings.untranslated_potentials.add(claim.id)
                continue
            if proved:
                findings.accept_potential(claim)
            else:
                findings.why_unproved[claim.id] = "an obligation of its potential is open"
        for invariant in wanted:
            if invariant in candidates and invariant.on_rounds and induction.prove_of_rounds(invariant):
                self._confirm([invariant])
        for invariant in findings.open_invariants:
            findings.why_unconfirmed.setdefault(
                invariant, f"{invariant.name!r} was not shown to be inductive"
            )

    def _confirm(self, invariants: list[Invariant]) -> None:
        findings = self._findings
        findings.vacuous.update(
            i for i in invariants if i not in self._may_apply and i not in findings.applied
        )
        findings.confirm(invariants, INDUCTION)

    def _usable(self, invariant: Invariant) -> bool:
        why = "induction does not track counters; search can settle it"
        if not invariant.on_counters:
            try:
                self._induction.translate(invariant)
                return True
            except Untranslatable as refusal:
                why = str(refusal).rstrip(".")
        self._findings.why_unconfirmed.setdefault(invariant, why)
        return False

    def _record(self, obligation: Obligation) -> None:
        findings, invariant = self._findings, obligation.invariant
        unseen = invariant is not None and invariant not in findings.applied and invariant.when is not None
        met = self._induction.premises_can_be_met(obligation) if self._explain or unseen else None
        if invariant is not None and met is not False:
            self._may_apply.add(invariant)
        if not self._explain:
            return
        failure = {
            Answer.SAT: "fails from a state that may be unreachable",
            Answer.UNKNOWN: "the solver gave up",
        }
        findings.obligations.append(
            ObligationResult(
                name=obligation.name,
                verdict="proved" if obligation.proved else "open",
                reason=failure.get(obligation.answer, "unsat"),
                premises="not known" if met is None else "can be met" if met else "never met",
                counterexample=None
                if obligation.witness is None
                else self._described(obligation, obligation.witness),
            )
        )
        findings.budget.activity = f"{len(findings.obligations)} obligations"
        findings.on_change()
        if self._smt2 is not None:
            name = re.sub(r"[^a-z0-9.]+", "-", obligation.name.lower().replace("φ", "potential")).strip("-")
            title = f"{obligation.name!a}\nunsat means that the obligation holds."
            write_atomically(
                self._smt2 / f"{len(findings.obligations):02}-{name[:80]}.smt2",
                script(disjoin(obligation.formulas), title),
            )

    def _described(self, obligation: Obligation, witness: dict[str, Any]) -> dict[str, str]:
        game = self._findings.game
        hidden = {
            "fpl_left": not game.fpl,
            "fnl_left": not game.fnl,
            "truth": witness.get("truth") == witness.get("label"),
        }
        texts: dict[str, Callable[[Any], str]] = {"target": str, "x": set_text}
        shown = {
            "example" if name == "x" else name: excerpt(
                texts.get(name, lambda v: value_text(encode(v)))(value), 400
            )
            for name, value in witness.items()
            if not hidden.get(name)
        }
        why = obligation.detail or self._what_broke(obligation.name, {**constants(game), **witness})
        return shown | ({"broken": why} if why else {})

    def _what_broke(self, name: str, values: dict[str, Any]) -> str | None:
        """Ask the plain Python functions about the counterexample."""
        after = values
        if "after" in values:
            label, truth = values["label"], values["truth"]
            after = values | {
                "state": values["after"],
                "fpl_left": values["fpl_left"] - (label > truth),
                "fnl_left": values["fnl_left"] - (label < truth),
            }
        try:
            for claim in self._findings.support:
                if claim.potential is not None and name.startswith(f"{claim.id}: "):
                    levels = [str(call(claim.potential, at, claim.id)) for at in (values, after)]
                    return (
                        f"Φ goes from {levels[0]} to {levels[1]}"
                        if "after" in values
                        else f"Φ is {levels[0]}"
                    )
                for invariant in claim.invariants:
                    if name.endswith(f": {invariant.name}"):
                        return invariant.witness(values if invariant.on_rounds else after) or invariant.name
        except InvalidInput as error:
            return str(error)
        return None
