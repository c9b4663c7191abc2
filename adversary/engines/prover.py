"""The prover: what induction and potentials establish, submitted to the ledger."""

import re
from os import PathLike
from pathlib import Path

from adversary.engines.base import Effort, Engine
from adversary.engines.session import Session
from adversary.engines.translated import DROPPED, translated
from adversary.kernel.evidence import AtMost, Holds, Inductive, Ranked
from adversary.results.files import make_folder, write_atomically
from adversary.results.obligations import obligation_result
from learners.errors import InvalidInput
from learners.games.game import Game
from proofs.induction import Induction, Obligation
from proofs.invariants import Invariant, Potential
from proofs.logic.expressions import disjoin
from proofs.logic.smtlib import script
from proofs.solving.solver import Clock
from proofs.system import TransitionSystem
from proofs.translation.values import Untranslatable


class Prover(Engine):
    """With `explain`, it records each obligation, checks its premises and works hard on failures."""

    title = "The prover"

    def __init__(
        self, session: Session, smt2: str | PathLike[str] | None = None, explain: bool = True
    ) -> None:
        super().__init__(session)
        self._explain, self._smt2 = explain, None if smt2 is None else Path(smt2)
        self._may_apply: set[Invariant] = set()
        if self._smt2 is not None:
            make_folder(self._smt2)

    @staticmethod
    def suits(game: Game) -> str | None:
        if game.space.attributes is None:
            return "a proof is about a finite universe, and says nothing of larger ones. Add --universe U."
        return TransitionSystem.unsuited(game)

    def advance(self, effort: Effort) -> bool:
        """Raises Untranslatable if the learner is outside the subset. A claim that is just stays open."""
        remarks, size = self.session.remarks, len(self.game.space.attributes or ())
        if not self.ledger.claims:
            raise InvalidInput(
                " ".join(
                    [
                        *remarks.notes,
                        "There is nothing to prove. Declare CLAIMS with invariants or a potential.",
                    ]
                )
            )
        if self.game.space.n < size or hasattr(self.game.learner, "universe"):
            remarks.note(f"The proofs are for a universe of {size} attributes, not for the infinite one.")
        remarks.why_open = self.prove(effort.clock(self.session.budget))
        return True

    def prove(self, clock: Clock) -> str:
        """Returns why the rest is open."""
        self.session.budget.activity = "proving"
        why_open = DROPPED
        with translated(self.session, clock) as system:
            self._induction = Induction(system, clock, self._record, patient=self._explain)
            why_open = self._prove_all(self._induction)
        return why_open if self.ledger.why_untranslated is None else DROPPED

    def _prove_all(self, induction: Induction) -> str:
        ledger, wanted = self.ledger, self.ledger.open_invariants
        induction.translate()
        helpers = (invariant for claim in ledger.support for invariant in claim.invariants)
        candidates = [each for each in dict.fromkeys([*wanted, *helpers]) if self._usable(each)]
        induction.establish([invariant for invariant in candidates if not invariant.on_rounds])
        if not induction.never_raises():
            return "the learner may raise an exception"
        if not induction.ignores_order():
            return "the learner may depend on the order of a set or dict"
        inductive = tuple(map(ledger.key_of, induction.inductive))
        self._confirm(induction.inductive, inductive)
        potentials = [
            Potential(c.id, c.potential, c.count, ledger.limit(c)) for c in ledger.open_claims if c.potential
        ]
        for potential in sorted(potentials, key=lambda each: (each.count != self.game.count, each.limit)):
            self._prove_potential(potential, inductive)
        for invariant in wanted:
            if invariant in candidates and invariant.on_rounds and induction.prove_of_rounds(invariant):
                self._confirm([invariant], inductive)
        for invariant in ledger.open_invariants:
            self.session.leave_open(invariant, f"{invariant.name!r} was not shown to be inductive")
        return "no potential bounds this count"

    def _prove_potential(self, potential: Potential, inductive: tuple[str, ...]) -> None:
        remarks, upper = self.session.remarks, self.ledger.upper(potential.count)
        if not self._explain and upper is not None and upper <= potential.limit:
            return
        try:
            if self._induction.prove_potential(potential):
                evidence = Ranked(potential=potential.name, invariants=inductive)
                self.session.submit([AtMost(potential.count, potential.limit)], evidence)
            else:
                remarks.why_unproved[potential.name] = "an obligation of its potential is open"
        except Untranslatable as refusal:
            remarks.why_unproved[potential.name] = str(refusal).rstrip(".")
            remarks.untranslated_potentials.add(potential.name)

    def _confirm(self, invariants: list[Invariant], inductive: tuple[str, ...]) -> None:
        statements = [Holds(self.ledger.key_of(each), each not in self._may_apply) for each in invariants]
        self.session.submit(statements, Inductive(invariants=inductive))

    def _usable(self, invariant: Invariant) -> bool:
        why = "induction does not track counters; search can settle it"
        if not invariant.on_counters:
            try:
                self._induction.translate(invariant)
                return True
            except Untranslatable as refusal:
                why = str(refusal)
        self.session.leave_open(invariant, why)
        return False

    def _record(self, obligation: Obligation) -> None:
        session, subject, obligations = self.session, obligation.subject, self.session.remarks.obligations
        unseen = (
            isinstance(subject, Invariant) and subject.when is not None and not session.has_applied(subject)
        )
        met = self._induction.premises_can_be_met(obligation) if self._explain or unseen else None
        if isinstance(subject, Invariant) and met is not False:
            self._may_apply.add(subject)
        if not self._explain:
            return
        obligations.append(obligation_result(obligation, self.game, met))
        session.budget.activity = f"{len(obligations)} obligations"
        session.on_change()
        if self._smt2 is not None:
            name = re.sub(r"[^a-z0-9.]+", "-", obligation.name.lower().replace("φ", "potential")).strip("-")
            title = f"{obligation.name!a}\nunsat means that the obligation holds."
            text = script(disjoin(obligation.formulas), title)
            write_atomically(self._smt2 / f"{len(obligations):02}-{name[:80]}.smt2", text)
