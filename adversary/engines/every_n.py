"""Judging claims in a whole family of games: small games can refute them, and `proofs/every_n/` can prove them."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import chain
from pathlib import Path
from time import monotonic

from adversary.budget import Budget, OutOfBudget
from adversary.engines import alone
from adversary.engines.session import Session
from adversary.engines.stack import on_roomy_stack
from adversary.kernel.evidence import ForEveryN, Holds, WithinItsBound
from adversary.kernel.family_ledger import FamilyLedger
from adversary.kernel.ledger import Ledger
from adversary.results.building import claim_result
from adversary.results.files import write_atomically
from adversary.results.records import ClaimResult, ObligationResult
from adversary.results.theorems import FamilyScope, Theorems
from adversary.states.model import Model
from adversary.states.watching import Watch, held
from learners.errors import BrokenLearner, InvalidInput
from learners.games.game import Game
from learners.games.rounds import Count
from proofs.claims import Claim
from proofs.every_n.family import Family
from proofs.every_n.generalising import generalised
from proofs.every_n.proving import Proofs
from proofs.every_n.system import GenericSystem
from proofs.induction import Obligation
from proofs.inference.records import OutOfReach
from proofs.translation.checking import Mistranslation
from proofs.translation.values import Untranslatable

_SHARE_FOR_SMALL_GAMES, _SECONDS_FOR_SMALL_GAMES = 0.15, 4
_SECONDS_FOR_A_SMALL_GAME, _SECONDS_FOR_A_LARGER_GAME = 1, 3


class FamilyProver:
    """With `only`, just those claims are judged. The invariants and potentials of the others still serve."""

    def __init__(
        self,
        family: Family,
        scope: FamilyScope,
        claims: Sequence[Claim],
        budget: Budget,
        only: Collection[str] | None = None,
        seed: int = 0,
    ) -> None:
        self.family, self.scope, self.budget, self._seed = family, scope, budget, seed
        ledger = Ledger(family.sample, claims, only)
        self.ledger = FamilyLedger(ledger)
        # A bound that is computed from one game, and lists the games that it holds in, says nothing of every n.
        left_out = [c for c in ledger.claims if only is None and callable(c.bound) and c.holds_in]
        self.claims = [claim for claim in ledger.claims if claim not in left_out]
        self._support = [claim for claim in ledger.support if claim not in left_out]
        if not self.claims:
            raise InvalidInput(
                f'no claim speaks of all these games of {scope.learner}. State one: --bound "2*n".'
            )
        self.notes = [f"{c.id} is left out: its bound is computed for one game at a time." for c in left_out]
        self.notes += [
            f"{c.id} is left out: `applies` refuses the game with n={family.sample.space.n}. Prove it at a fixed size."
            for c in claims
            if only is None
            and c not in ledger.claims
            and not (c.holds_in or c.fails_in)
            and c.applies is not None
        ]
        self.obligations: list[Obligation] = []
        self.on_change: Callable[[], None] = lambda: None
        self._why_open = dict.fromkeys((claim.id for claim in self.claims), "not finished")
        self._refuted: dict[str, ClaimResult] = {}
        self._inferred: list[tuple[str, str]] = []
        self._statistics: Counter[str] = Counter()
        self._has_floats = False

    def claims_that_are(self, verdict: str) -> list[Claim]:
        return [claim for claim in self.claims if self.ledger.verdict(claim)[0] == verdict]

    def run(self) -> Theorems:
        self.on_change()
        try:
            self._search_small_games()
            with self._borrowing_the_sample():
                on_roomy_stack(self._prove)
            self._search_larger_games()
        except OutOfBudget as stop:
            self._why_open |= {
                name: str(stop) for name, why in self._why_open.items() if why == "not finished"
            }
            self.notes.append(f"The work stopped early: {stop}.")
        return self.result()

    def _borrowing_the_sample(self) -> AbstractContextManager[object]:
        """Whatever a translation runs of a model leaves no trace."""
        learner = self.family.sample.learner
        return learner.keeper.borrowed() if isinstance(learner, Model) else nullcontext()

    def _search_small_games(self) -> None:
        """These come before any proof, so that none is ever given for a claim that they refute."""
        end = monotonic() + min(_SHARE_FOR_SMALL_GAMES * self.budget.remaining, _SECONDS_FOR_SMALL_GAMES)
        for _, game in self.family.games((1, 2, 3, 4), (0, 1, 2)):
            if monotonic() > end and self._statistics["small_games"]:
                return
            self._search(game, "exhaustive", _SECONDS_FOR_A_SMALL_GAME)

    def _search_larger_games(self) -> None:
        for n in (4, 8, 32) if "n" in self.family.free else (0,):
            for _, game in self.family.games([n]):
                self._search(game, "auto", _SECONDS_FOR_A_LARGER_GAME)

    def _search(self, game: Game, engine: str, seconds: float) -> None:
        self.budget.activity = f"searching the game with n={game.space.n}"
        claims = [claim for claim in self.claims_that_are("open") if _is_defined(claim, game)]
        if not claims:
            return
        budget = Budget(min(seconds, self.budget.seconds_left()) or seconds)
        session = Session(held(game), claims, budget, seed=self._seed)
        result = session.conduct(alone(engine))
        if isinstance(model := session.game.learner, Model) and (why := model.as_fields.why_not):
            raise InvalidInput(
                f"a proof for every n needs a state that is all in the learner's fields, and {why}. Give each size as a number."
            )
        self.ledger.accept(session.ledger)
        self._statistics.update(
            small_games=1, searched_in_full=int(all(c.verdict != "open" for c in result.claims))
        )
        self._refuted |= {claim.id: claim for claim in result.claims if claim.verdict == "refuted"}
        self.on_change()

    def _prove(self) -> None:
        self.budget.activity, clock = "proving", self.budget.seconds_left
        if not (claims := self.claims_that_are("open")):
            return
        try:
            self._system = GenericSystem(
                self.family, clock, self._support, Watch(self.family.sample.learner).from_now_on
            )
            proofs = Proofs(self._system, claims, clock, self._record)
            if proofs.induction.excludes_sizes():
                self.notes.append(
                    "The learner's constructor refuses some sizes. They make no game, and nothing is said of them."
                )
            wanted = [claim for claim in self._support if claim.id not in self._refuted]
            self._attempt(proofs, self._support, sorted(wanted, key=lambda claim: claim not in claims))
            for count in dict.fromkeys(
                c.count for c in self.claims_that_are("open") if c.bound is not None and c.potential is None
            ):
                self._attempt_inferred(proofs, count)
            return
        except Untranslatable as refusal:
            why = refusal.clause
        except Mistranslation as mismatch:
            why = f"the translation for every n was dropped, because Python disagrees with it: {mismatch}"
        self._why_open |= {claim.id: why for claim in claims}

    def _attempt(self, proofs: Proofs, support: Sequence[Claim], potentials: Sequence[Claim]) -> None:
        for _ in chain(proofs.attempt(support, potentials), [None]):
            stated = (invariant for claim in self.claims for invariant in claim.invariants)
            invariants = [
                Holds(self.ledger.key_of(proved)) for proved in stated if proved in proofs.invariants
            ]
            self.ledger.submit([*invariants, *map(WithinItsBound, proofs.bounds)], ForEveryN())
            self._why_open |= proofs.why_open
            self._statistics["rounds_compared"] = self._system.translator.checker.compared
            self._has_floats = self._system.translator.may_round
            self.on_change()

    def _attempt_inferred(self, proofs: Proofs, count: Count) -> None:
        self.budget.activity, before = "inferring a potential", len(self.claims_that_are("proved"))
        try:
            guess = generalised(self.family, count, self.budget.seconds_left)
        except BrokenLearner:
            raise
        except (OutOfReach, InvalidInput) as refusal:
            self.notes.append(f"No potential was inferred: {str(refusal).rstrip('.')}.")
            return
        self._attempt(proofs, guess.claims, guess.claims)
        if len(self.claims_that_are("proved")) > before:
            self._inferred += [
                line for line in guess.lines if line[0] != "invariant" or proofs.has_proved(line[1])
            ]
        else:
            self.notes.append(
                "A potential was inferred in small games and extended to every n. It did not prove the bound."
            )

    def _record(self, obligation: Obligation) -> None:
        self.obligations.append(obligation)
        self.budget.activity = f"{len(self.obligations)} obligations"
        self.on_change()

    def result(self) -> Theorems:
        return Theorems(
            scope=self.scope,
            claims=[self._refuted.get(claim.id) or self._judged(claim) for claim in self.claims],
            obligations=[
                ObligationResult(
                    name=obligation.name,
                    verdict="proved" if obligation.proved else "open",
                    reason="unsat" if obligation.proved else f"it did not follow for {obligation.open_in}",
                    premises="not known",
                )
                for obligation in self.obligations
            ],
            laws=sorted({law for obligation in self.obligations for law in obligation.laws}),
            inferred=list(self._inferred),
            notes=list(self.notes),
            statistics=dict(self._statistics),
            has_floats=self._has_floats,
        )

    def _judged(self, claim: Claim) -> ClaimResult:
        verdict, evidence = self.ledger.verdict(claim)
        method = "induction" if claim.bound is None else "potential"
        return claim_result(claim, verdict, method if evidence else self._why_open[claim.id], evidence)

    def write_smt2(self, folder: Path) -> None:
        """A file for each problem that was refuted. An open obligation has none."""
        for place, obligation in enumerate(self.obligations, 1):
            for step, problem in enumerate(obligation.problems, 1):
                title = f"; {obligation.name!a}\n; It holds if each of its {len(obligation.problems)} problems is unsat.\n"
                write_atomically(folder / f"{obligation.file_stem(place)}-{step}.smt2", title + problem)


def _is_defined(claim: Claim, game: Game) -> bool:
    """Whether the claim can be judged in the game. A bound such as log2(n/k) is undefined at k=0, and is then not proved either."""
    with suppress(InvalidInput):
        claim.bound_in(game)
        return claim.speaks_of(game)
    return False
