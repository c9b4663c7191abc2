"""What is known about a game so far. Engines report here, and nowhere else."""

import copy
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple, cast

from adversary.budget import Budget
from adversary.engines.rechecking import Recheck
from adversary.engines.shrinking import shrink
from adversary.kernel.conformance import KEY_FIX
from adversary.kernel.replayer import Run, Script, first_cycle, play
from adversary.results.building import annotated, scope_of, trace_of
from adversary.results.records import (
    ClaimResult,
    Count,
    Kind,
    ObligationResult,
    Result,
    Trace,
    Verdict,
    Violation,
)
from adversary.states.symmetry import uses_symmetry
from learners.errors import BrokenLearner, InvalidInput, unknown
from learners.formulas.syntax import example_text
from learners.games.game import Game, IllegalMove
from learners.games.rounds import COUNTS
from proofs.claims import Claim
from proofs.invariants import Invariant, parameter_names, replaced_defaults, require_known

TRANSLATION, SYMMETRIC = "translation", "symmetric"


class Reason(NamedTuple):
    """Why an upper bound or an invariant holds."""

    method: str
    assumptions: tuple[str, ...] = ()

    @property
    def doubt(self) -> tuple[bool, int]:
        """Of two reasons for one statement, the one with less is given."""
        return SYMMETRIC in self.assumptions, len(self.assumptions)


class Findings:
    """Lower bounds and refutations come only from replayed runs; upper bounds only with a reason."""

    def __init__(
        self,
        game: Game,
        claims: Sequence[Claim],
        budget: Budget,
        symmetry: bool = True,
        seed: int = 0,
        only: Collection[str] | None = None,
    ) -> None:
        """With `only`, just those claims are judged. The invariants of the others still support proofs."""
        self.game, self.budget, self.seed = game, budget, seed
        self.symmetric = symmetry and uses_symmetry(game)
        self.support = [claim for claim in claims if claim.speaks_of(game)]
        self.claims = [claim for claim in self.support if only is None or claim.id in only]
        for missing in set(only or ()).difference(claim.id for claim in self.claims):
            raise unknown("claim about this game,", missing, (claim.id for claim in self.support))
        self.bounds = {claim.id: claim.bound_in(game) for claim in self.support}
        if len(self.bounds) < len(self.support):
            raise InvalidInput("two claims about this game have the same id. Give each its own.")
        for claim in self.support:
            require_known(
                frozenset(parameter_names(claim.potential) if claim.potential else ()),
                game,
                f"the potential of {claim.id}",
                of_rounds=False,
            )
            for invariant in claim.invariants:
                require_known(invariant.needs, game, f"the invariant {invariant.name!r}")
        self.notes = [
            *_unjudged(game, claims, self.claims),
            *dict.fromkeys(_replaced_defaults(game, self.claims)),
        ]
        self.statistics: dict[str, Any] = {}
        self.optimal: int | None = None
        self.why_open = "not finished"
        self.why_unconfirmed: dict[Invariant, str] = {}
        self.why_unproved: dict[str, str] = {}
        self.untranslated_potentials: set[str] = set()
        self.obligations: list[ObligationResult] = []
        self.proved_potentials: dict[str, Claim] = {}
        self.applied: set[Invariant] = set()  # those that have been seen to apply
        self.vacuous: set[Invariant] = set()  # those that were shown never to
        self.why_untranslated: str | None = None  # set once the translation has been dropped
        self.workers = 1
        self.build_learner: Callable[[], object] | None = None
        self._only_claims = only is not None
        self.on_change: Callable[[], None] = lambda: None
        self.best: dict[str, Run] = {}
        self.counterexamples: dict[str, Run] = {}
        self._all_caps: list[tuple[str, int, Reason]] = []
        self._all_confirmed: list[tuple[Invariant, Reason]] = []
        self._caps: dict[str, tuple[int, Reason]] = {}
        self._confirmed: dict[Invariant, Reason] = {}
        self._refutations: dict[str, tuple[Trace, str]] = {}
        self._recorded: tuple[Run, Trace] | None = None

    @cached_property
    def recheck(self) -> Recheck:
        return Recheck(self.game, self.budget, self.note, self.build_learner)

    def potentials(self, count: str) -> list[Callable[..., Any]]:
        """Those that have been proved in this game."""
        return [c.potential for c in self.proved_potentials.values() if c.count == count and c.potential]

    @property
    def counts(self) -> list[str]:
        """The game's count, then those of the bounds that are not refuted."""
        bounded = (claim.count for claim in self._standing if claim.bound is not None)
        return list(dict.fromkeys([self.game.count, *bounded]))

    @property
    def open_invariants(self) -> list[Invariant]:
        return [invariant for invariant in self._watched if invariant not in self._confirmed]

    @property
    def open_claims(self) -> list[Claim]:
        return [claim for claim in self._standing if self._proof_of(claim) is None]

    @property
    def _standing(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.id not in self._refutations]

    @property
    def _watched(self) -> list[Invariant]:
        return list(dict.fromkeys(invariant for claim in self._standing for invariant in claim.invariants))

    @property
    def witnesses(self) -> list[Run]:
        """The runs that a result shows."""
        return [self.best[self.game.count], *self.counterexamples.values()]

    def limit(self, claim: Claim) -> int:
        bound = self.bounds[claim.id]
        assert bound is not None
        return bound.limit

    def lower(self, count: str) -> int:
        return self.best[count].total(count) if count in self.best else 0

    def upper(self, count: str) -> int | None:
        return self._caps[count][0] if count in self._caps else None

    def unbounded(self, count: str) -> bool:
        return count in self.best and self.best[count].unbounded(count)

    def known(self, count: str) -> bool:
        return self.unbounded(count) or self.lower(count) == self.upper(count)

    @property
    def settled(self) -> bool:
        """Whether nothing that was asked for is still open."""
        count = self.game.count
        if self._only_claims and self.claims and not self._standing:
            return True
        return self.unbounded(count) or (self.known(count) and not self.open_claims)

    def offer(self, script: Script) -> Run:
        """Replay a sequence that an engine proposes, and keep whatever it shows."""
        game = self.game
        if not game.admits(script.target):
            raise RuntimeError(
                f"an engine proposed the target {script.target}, which the game does not allow"
            )
        try:
            run = play(game, script, self._watched)
        except IllegalMove as error:
            raise self.contradiction(f"a sequence that the search found does not replay: {error}") from error
        self.applied.update(invariant for invariant, times in run.applied.items() if times)
        if run.never_predicts:
            self._report_endless_queries(run)
        self._require_lasting_cycle(run)
        changed = False
        if (lasso := first_cycle(run, game.count)) is not None:
            self.offer(lasso)
        for count in COUNTS:
            if count not in self.best or _merit(run, count) > _merit(self.best[count], count):
                self.best[count], changed = self._tidied(run, count), True
                self._require_consistent(count)
        for claim in self._standing:
            if self._refutes(claim, run):
                self._refute(claim, run)
                changed = True
        if changed:
            self.on_change()
        return run

    def offer_shorter(self, claim: Claim, script: Script) -> None:
        """A sequence that breaks one of a refuted claim's invariants sooner."""
        run = play(self.game, script, claim.invariants)
        if run.breaches and len(run.rounds) < len(self.counterexamples[claim.id].rounds):
            self._refute(claim, run)
            self.on_change()

    def cap(self, count: str, upper: int, reason: Reason) -> None:
        if count not in self._caps or (upper, reason.doubt) < (
            self._caps[count][0],
            self._caps[count][1].doubt,
        ):
            self._all_caps.append((count, upper, self._rechecked(reason)))
            self._choose_reasons()
            self._require_consistent(count)
            self.on_change()

    def accept_potential(self, claim: Claim) -> None:
        """For a potential whose obligations z3 has proved in this very game."""
        if claim.id not in self.proved_potentials and self.why_untranslated is None:
            self.recheck.flush()
            self.proved_potentials[claim.id] = claim
            self.cap(claim.count, self.limit(claim), Reason("potential", (TRANSLATION,)))
            self.on_change()

    def confirm(self, invariants: Sequence[Invariant], reason: Reason) -> None:
        if invariants:
            reason = self._rechecked(reason)
            self._all_confirmed += [(invariant, reason) for invariant in invariants]
            self._choose_reasons()
            for run in self.counterexamples.values():
                for invariant in run.breaches:
                    self._require_unconfirmed(invariant)
            self.on_change()

    def drop_translation(self, why: str) -> None:
        """Withdraw whatever rests on the translation, and accept nothing more that does."""
        if self.why_untranslated is None:
            self.why_untranslated = "the translation was dropped"
            self.note(
                f"The translation into formulas was dropped, because {why}. No verdict here rests on it. "
                "This need not be a fault of the learner."
            )
        self.proved_potentials.clear()
        self.obligations.clear()
        self._choose_reasons()
        self.on_change()

    def _rechecked(self, reason: Reason) -> Reason:
        self.recheck.flush()
        return reason._replace(
            assumptions=tuple(dict.fromkeys([*reason.assumptions, *self.recheck.assumptions]))
        )

    def _choose_reasons(self) -> None:
        def stands(reason: Reason) -> bool:
            return self.why_untranslated is None or TRANSLATION not in reason.assumptions

        caps = sorted(self._all_caps, key=lambda cap: (cap[1], cap[2].doubt))
        self._caps = {count: (upper, reason) for count, upper, reason in reversed(caps) if stands(reason)}
        confirmed = sorted(self._all_confirmed, key=lambda pair: pair[1].doubt)
        self._confirmed = {invariant: reason for invariant, reason in reversed(confirmed) if stands(reason)}

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def contradiction(self, what: str) -> BrokenLearner:
        suspects = "is not symmetric (try --no-symmetry), " if self.symmetric else ""
        return BrokenLearner(
            f"{what} So {self.game.name} {suspects}is not deterministic, or depends on the order of a set or dict."
        )

    def _require_consistent(self, count: str) -> None:
        while (upper := self.upper(count)) is not None and (
            self.unbounded(count) or self.lower(count) > upper
        ):
            if TRANSLATION not in self._caps[count][1].assumptions:
                raise self.contradiction(
                    f"a run exceeds the upper bound of {upper} that was found for {count}."
                )
            self.drop_translation(f"a run on the real learner exceeds the bound of {upper} that it gave")

    def _require_unconfirmed(self, broken: Invariant) -> None:
        while broken in self._confirmed:
            if TRANSLATION not in self._confirmed[broken].assumptions:
                raise self.contradiction(
                    f"a run breaks the invariant {broken.name!r}, which had been proved."
                )
            self.drop_translation(f"a run on the real learner breaks {broken.name!r}, which it proved")

    def _require_lasting_cycle(self, run: Run) -> None:
        """A cycle under a key is only assumed to recur, so play it for real until it has passed every bound."""
        target, moves, loop = run.script
        if loop is None or not self.game.assumptions:
            return
        lap = [played.kind for played in run.rounds[run.loop :]]
        laps = min(
            max([20, *(bound.limit + 1 for bound in self.bounds.values() if bound)]), 1 + 2000 // len(lap)
        )
        rounds = play(self.game, Script(target, moves + moves[loop:] * laps)).rounds
        if [played.kind for played in rounds[len(run.rounds) :]] != lap * laps:
            raise BrokenLearner(
                f"{self.game.name} has a cycle by its key that ends when it is played. {KEY_FIX}"
            )

    def _report_endless_queries(self, run: Run) -> None:
        shown = " ".join(example_text(move.example) for move in run.script.moves[-10:])
        when = f"after {shown}" if shown else "at the start"
        asked = example_text(run.rounds[-1].example)
        text = f"{self.game.name} never predicts: {when} it asks about {asked} again and again."
        if self.game.count != "cost":
            raise BrokenLearner(f"{text} Make query(state) return None when it is ready for an example.")
        self.note(text)

    def _tidied(self, run: Run, count: str) -> Run:
        if count == self.game.count and run.unbounded(count):
            run = shrink(self.game, run, lambda smaller: smaller.unbounded(count), self.budget)
            self._require_lasting_cycle(run)
        return run

    def _exceeds(self, claim: Claim, run: Run) -> bool:
        bound = self.bounds[claim.id]
        return bound is not None and (run.unbounded(claim.count) or run.total(claim.count) > bound.limit)

    def _refutes(self, claim: Claim, run: Run) -> bool:
        return self._exceeds(claim, run) or any(invariant in run.breaches for invariant in claim.invariants)

    def _refute(self, claim: Claim, run: Run) -> None:
        broken = [invariant for invariant in claim.invariants if invariant in run.breaches]
        if broken:
            first = min(broken, key=lambda invariant: run.breaches[invariant].rounds)
            self._require_unconfirmed(first)
            run = play(self.game, run.script._replace(loop=None), [first])
            run = shrink(self.game, run, lambda smaller: first in smaller.breaches, self.budget, [first])
            rounds, witness = run.breaches[first]
            violation = Violation(invariant=first.name, round=rounds, witness=witness)
            why = f"broken: {first.name}" + (f" ({witness})" if witness else "")
        else:
            run = shrink(self.game, run, lambda smaller: self._exceeds(claim, smaller), self.budget)
            self._require_lasting_cycle(run)
            violation = None
            why = "a cycle repeats for ever" if run.unbounded(claim.count) else "counterexample"
        self.counterexamples[claim.id] = run
        self._refutations[claim.id] = self._trace(run, claim.count, [claim], violation), why

    def _trace(
        self, run: Run, count: str, claims: Sequence[Claim], violation: Violation | None = None
    ) -> Trace:
        bounded = [
            (self.limit(claim), claim) for claim in claims if claim.bound is not None and claim.count == count
        ]
        invariants = list(dict.fromkeys(invariant for claim in claims for invariant in claim.invariants))
        return annotated(trace_of(self.game, run, count, violation), self.game, run, bounded, invariants)

    def _proof_of(self, claim: Claim) -> Reason | None:
        reasons = [self._confirmed.get(invariant) for invariant in claim.invariants]
        if (bound := self.bounds[claim.id]) is not None:
            upper, reason = self._caps.get(claim.count, (0, None))
            reasons.append(reason if upper <= bound.limit else None)
        given = [reason for reason in reasons if reason is not None]
        if len(given) < len(reasons):
            return None
        assumptions = dict.fromkeys(assumption for reason in given for assumption in reason.assumptions)
        return Reason(", ".join(dict.fromkeys(reason.method for reason in given)), tuple(assumptions))

    def _verdict_on(self, claim: Claim) -> tuple[Verdict, Reason, Trace | None]:
        if claim.id in self._refutations:
            trace, why = self._refutations[claim.id]
            return "refuted", Reason(why, () if trace.loop is None else self.game.assumptions), trace
        if proof := self._proof_of(claim):
            return "proved", proof, None
        causes = [self.why_unconfirmed.get(invariant) for invariant in claim.invariants]
        return (
            "open",
            Reason(next(filter(None, causes), self.why_unproved.get(claim.id, self.why_open))),
            None,
        )

    def _judged(self, claim: Claim) -> ClaimResult:
        bound, (verdict, reason, trace) = self.bounds[claim.id], self._verdict_on(claim)
        found: int | Literal["unbounded"] = (
            "unbounded" if self.unbounded(claim.count) else self.lower(claim.count)
        )
        return ClaimResult(
            id=claim.id,
            kind=cast(Kind, claim.kind),
            source=claim.source,
            statement=claim.text,
            count=cast(Count, claim.count),
            bound=bound.value if bound else None,
            limit=bound.limit if bound else None,
            found=found if bound else None,
            verdict=verdict,
            reason=reason.method,
            assumptions=list(reason.assumptions),
            scope=scope_of(self.game),
            trace=trace,
        )

    def _idle_invariants(self) -> Iterator[str]:
        for invariant in self._watched:
            if invariant in self._confirmed and invariant.when is not None and invariant not in self.applied:
                if invariant in self.vacuous:
                    yield f"The invariant {invariant.name!r} never applies in this game, so its proof says nothing."
                else:
                    yield f"The invariant {invariant.name!r} never applied in the runs that were played, so its proof may say nothing."

    def _unused_potentials(self) -> Iterator[str]:
        """An open claim gives this as its reason. Another has been settled by other means."""
        for claim in self.claims:
            if claim.id in self.untranslated_potentials and claim not in self.open_claims:
                yield f"The potential of {claim.id} was not used: {self.why_unproved[claim.id]}."

    def result(self) -> Result:
        count = self.game.count
        if self._recorded is None or self._recorded[0] is not self.best[count]:
            theorems = [claim for claim in self.claims if claim.kind == "theorem"]
            self._recorded = self.best[count], self._trace(self.best[count], count, theorems)
        upper, reason = self._caps.get(count, (None, Reason(self.why_open)))
        return Result(
            status="unbounded" if self.unbounded(count) else "exact" if self.known(count) else "open",
            lower=self.lower(count),
            upper=upper,
            reason="lasso" if self.unbounded(count) else reason.method,
            assumptions=list(self.game.assumptions if self.unbounded(count) else reason.assumptions),
            scope=scope_of(self.game),
            claims=[self._judged(claim) for claim in self.claims],
            trace=self._recorded[1],
            obligations=list(self.obligations),
            optimal=self.optimal,
            notes=[*self.notes, *self._idle_invariants(), *self._unused_potentials()],
            statistics=copy.deepcopy(self.statistics),
        )


def _merit(run: Run, count: str) -> tuple[bool, int, int]:
    unbounded = run.unbounded(count)
    return unbounded, 0 if unbounded else run.total(count), -len(run.rounds)


def _replaced_defaults(game: Game, claims: Sequence[Claim]) -> Iterator[str]:
    for claim in claims:
        functions = [claim.potential, *(each for i in claim.invariants for each in (i.holds, i.when))]
        for name in (
            name for each in filter(None, functions) for name in replaced_defaults(each, game.parameters)
        ):
            yield f"The claim {claim.id} is given the game's {name}={game.parameters[name]} in place of its default. To keep that, rename it."


def _unjudged(game: Game, offered: Sequence[Claim], judged: Sequence[Claim]) -> list[str]:
    if all(claim.any_target for claim in offered) or not all(claim.any_target for claim in judged):
        return []
    if game.target is None and game.rows is not None:
        why = "the data is not known to fit a class. Give a --target that agrees with every label"
    elif not game.in_class:
        why = f"the target is outside the class {game.targets}. Search with a larger size, or another --class"
    else:
        why = f"none speaks of {game.targets}{' with false labels' if game.fpl or game.fnl else ''} for this learner"
    return [f"No {'other ' * bool(judged)}claim is judged: {why}."]
