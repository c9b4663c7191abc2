"""A result, from what the ledger knows and what the engines have remarked."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from adversary.kernel.evidence import Evidence, Statement
from adversary.kernel.ledger import Ledger, is_unread
from adversary.kernel.replayer import Run
from adversary.results.records import (
    NOT_JUDGED,
    ClaimResult,
    InExactArithmetic,
    ObligationResult,
    Result,
    Trace,
    Verdict,
    Violation,
)
from adversary.results.traces import annotated, scope_of, trace_of
from adversary.states.model import Model
from learners.containers import distinct
from learners.games.game import Game
from learners.games.rounds import Count
from proofs.claims import Claim, Lemma
from proofs.inference.records import Inferred
from proofs.invariants import replaced_defaults


@dataclass
class Remarks:
    """What a result says beside its verdicts. Claims go by their ids, and invariants by their keys."""

    notes: list[str] = field(default_factory=list)
    statistics: dict[str, Any] = field(default_factory=dict)
    obligations: list[ObligationResult] = field(default_factory=list)
    why_open: str = "not finished"
    why_unproved: dict[str, str] = field(default_factory=dict)  # for a claim or an invariant
    untranslated_potentials: set[str] = field(default_factory=set)
    seen_to_apply: set[str] = field(default_factory=set)
    optimal: int | None = None
    inferred: Inferred | None = None  # proved or not
    why_not_inferred: str | None = None
    # What is proved of a learner whose floats may round.
    in_exact_arithmetic: list[tuple[Statement, Evidence]] = field(default_factory=list)
    idle: list[str] = field(default_factory=list)  # the fields that a translation has left out

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


class ResultBuilder:
    def __init__(self, ledger: Ledger, remarks: Remarks) -> None:
        self._ledger, self._remarks = ledger, remarks
        self._traces: dict[
            str | None, tuple[Run, Trace]
        ] = {}  # results are built often, and traces are slow to

    def result(self) -> Result:
        ledger, remarks, game = self._ledger, self._remarks, self._ledger.game
        upper, evidence = ledger.cap(game.count) or (None, None)
        reason, assumptions = (evidence.method, evidence.assumptions) if evidence else (remarks.why_open, ())
        if ledger.status == "unbounded":
            reason, assumptions = "lasso", ()
        theorems = [claim for claim in ledger.claims if claim.kind == "theorem"]
        scope = scope_of(game)
        return Result(
            format=scope.format,
            status=ledger.status,
            lower=ledger.lower(game.count),
            upper=upper,
            reason=reason,
            assumptions=list(assumptions),
            scope=scope,
            claims=[self._judged(claim) for claim in ledger.claims],
            trace=self._trace(None, ledger.best(game.count), game.count, theorems),
            obligations=[] if ledger.why_untranslated else list(remarks.obligations),
            optimal=remarks.optimal,
            inferred=self._inferred(),
            notes=distinct(self._notes()),
            statistics=copy.deepcopy(remarks.statistics),
            in_exact_arithmetic=self._in_exact_arithmetic(),
        )

    def _in_exact_arithmetic(self) -> InExactArithmetic | None:
        """What holds there, unless as much is known of the floats."""
        ledger, count = self._ledger, self._ledger.game.count
        exact = ledger.supposing(self._remarks.in_exact_arithmetic)
        proved = [c.id for c in ledger.claims if exact.verdict(c)[0] == "proved" != ledger.verdict(c)[0]]
        upper = exact.upper(count) if ledger.upper(count) is None else None
        return InExactArithmetic(upper=upper, proved=proved) if proved or upper is not None else None

    def _inferred(self) -> Inferred | None:
        """As far as it was proved."""
        ledgers = self._ledger, self._ledger.supposing(self._remarks.in_exact_arithmetic)
        inferred, proved = (
            self._remarks.inferred,
            {each.name for ledger in ledgers for each in ledger.proved_potentials},
        )
        if inferred and (kept := tuple(each for each in inferred.potentials if each.name in proved)):
            return replace(inferred, potentials=kept)
        return None

    def _judged(self, claim: Claim) -> ClaimResult:
        ledger = self._ledger
        (verdict, evidence), bound, trace = ledger.verdict(claim), ledger.bound(claim), None
        reason = ", ".join(distinct(each.method for each in evidence))

        worst = ledger.best(claim.count)
        if (run := ledger.counterexample(claim)) is not None:
            if ledger.limits_by_target(claim):
                bound, worst = ledger.bound(claim, run.script.target), run
            trace = self._trace(claim.id, run, claim.count, [claim])
            reason = _why_refuted(run, trace)
        elif verdict == "open":
            unproved = [ledger.key_of(each) for each in claim.invariants if ledger.proof(each) is None]
            reasons = map(self._remarks.why_unproved.get, [*unproved, claim.id])
            reason = next(filter(None, reasons), self._remarks.why_open)
        result = claim_result(claim, verdict, reason, evidence)
        if bound:
            found: int | Literal["unbounded"] = (
                "unbounded" if worst.unbounded(claim.count) else worst.total(claim.count)
            )
            result = replace(result, bound=bound.value, limit=bound.limit, found=found)
        return replace(result, scope=scope_of(ledger.game), trace=trace)

    def _trace(self, refuted: str | None, run: Run, count: Count, claims: Sequence[Claim]) -> Trace:
        if refuted not in self._traces or self._traces[refuted][0] is not run:
            ledger = self._ledger
            invariants = distinct(invariant for claim in claims for invariant in claim.invariants)
            violation = None
            if refuted is not None and (first := run.first_broken(invariants)) is not None:
                breach = run.breaches[first]
                violation = Violation(invariant=first.name, round=breach.rounds, witness=breach.witness)
            bounded = [
                (ledger.limit(claim, run.script.target), claim)
                for claim in claims
                if claim.bound is not None and claim.count == count
            ]
            trace = trace_of(ledger.game, run, count, violation)
            self._traces[refuted] = run, annotated(trace, ledger.game, run, bounded, invariants)
        return replace(self._traces[refuted][1], idle=self._remarks.idle)

    def _notes(self) -> Iterator[str]:
        ledger, remarks = self._ledger, self._remarks
        if ledger.why_untranslated is not None:
            yield (
                f"The translation into formulas was dropped, because {ledger.why_untranslated}. "
                "No verdict here rests on it. This need not be a fault of the learner."
            )
        yield from remarks.notes
        learner = ledger.game.learner
        if isinstance(learner, Model):
            if learner.doubt and ledger.status != "exact":
                yield learner.doubt
            if is_unread(ledger.game) and ledger.game.rows is None:
                yield (
                    f"The model holds {learner.opaque}, which cannot be read, so it gets lower bounds only. "
                    "For more, do without that, or name all that decides its behaviour with --key."
                )
        if (
            remarks.why_not_inferred
            and ledger.status == "open"
            and ledger.upper(ledger.game.count) is None
            and not self._inferred()
        ):
            yield f"No potential was inferred: {remarks.why_not_inferred.rstrip('.')}."
        for claim in ledger.claims:
            verdict = ledger.verdict(claim)[0]
            if claim.id in remarks.untranslated_potentials and verdict != "open":
                yield f"The potential of {claim.id} was not used: {remarks.why_unproved[claim.id]}."
            for invariant in claim.invariants if verdict != "refuted" else ():
                proof, subject = ledger.proof(invariant), f"The invariant {invariant.name!r}"
                seen = ledger.key_of(invariant) in remarks.seen_to_apply
                if proof and invariant.when is not None and not seen:
                    yield (
                        f"{subject} never applies in this game, so its proof says nothing."
                        if proof[0].vacuous
                        else f"{subject} never applied in the runs that were played, so its proof may say nothing."
                    )


def claim_result(
    claim: Claim | Lemma, verdict: Verdict, reason: str, evidence: Iterable[Evidence]
) -> ClaimResult:
    """Without what belongs to one game."""
    return ClaimResult(
        id=claim.id,
        kind=claim.kind,
        source=claim.source,
        statement=claim.text,
        count=claim.count,
        bound=None,
        limit=None,
        found=None,
        verdict=verdict,
        reason=reason,
        assumptions=distinct(assumption for each in evidence for assumption in each.assumptions),
        scope=None,
    )


def _why_refuted(run: Run, trace: Trace) -> str:
    if (violation := trace.violation) is not None:
        return f"broken: {violation.invariant}" + (f" ({violation.witness})" if violation.witness else "")
    return "a cycle repeats for ever" if run.unbounded(trace.scope.count) else "counterexample"


def remarks_on(ledger: Ledger, offered: Sequence[Claim]) -> Remarks:
    """What there is to say of the claims before any search."""
    game = ledger.game
    remarks = Remarks(notes=list(game.learner.remarks if isinstance(game.learner, Model) else ()))
    if not all(claim.any_target for claim in offered) and all(claim.any_target for claim in ledger.support):
        subject = "The learner's other claims are not" if ledger.claims else "No claim is"
        remarks.note(f"{subject} judged: {_why_unjudged(game)}.")
        if not ledger.claims:
            remarks.statistics[NOT_JUDGED] = len(offered)
    for claim in ledger.claims:
        if limits := ledger.limits_by_target(claim).values():
            span = " to ".join(distinct(f"{each:,}" for each in (min(limits), max(limits))))
            remarks.note(f"The limit of the claim {claim.id!r} depends on the target, and is {span}.")
        for function in filter(
            None, [claim.potential, *(each for i in claim.invariants for each in (i.holds, i.when))]
        ):
            for name in replaced_defaults(function, game.parameters):
                given = f"the game's {name}={game.parameters[name]}"
                remarks.note(
                    f"The claim {claim.id} is given {given} in place of its default. To keep that, rename it."
                )
    return remarks


def _why_unjudged(game: Game) -> str:
    if game.target is None and game.rows is not None:
        return "the data is not known to fit a class. Give a --target that agrees with every label"
    if not game.in_class:
        return (
            f"the target is outside the class {game.targets}. Search with a larger size, or another --class"
        )
    extras = {"false labels": game.fpl or game.fnl, "noise": game.noise, "shifts": game.shifts}
    having = " and ".join(name for name, limit in extras.items() if limit)
    return f"none speaks of the class {game.targets}{having and f' with {having}'} for this learner with these parameters"
