"""Which claims hold in every game of a family.

A claim is proved when the learner raises no exception, each of its invariants is proved, and its bound is at least
what proved potentials allow: one for its count, or two whose counts cover it.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from learners.games.rounds import COUNTS
from proofs.claims import Claim
from proofs.every_n.induction import Allowance, GenericInduction
from proofs.every_n.system import GenericSystem
from proofs.induction import Obligation
from proofs.invariants import Invariant
from proofs.potentials import Potential, cover, covering_pairs
from proofs.solving.solver import Clock
from proofs.translation.values import Untranslatable


def within_budgets(fpl: int, fnl: int, fpl_left: int, fnl_left: int) -> bool:
    return 0 <= fpl_left <= fpl and 0 <= fnl_left <= fnl


def within_noise(noise: int, shifts: int, noise_left: int, shifts_left: int) -> bool:
    return 0 <= noise_left <= noise and 0 <= shifts_left <= shifts


class Proofs:
    """`invariants` and `bounds` gather what is proved, and `why_open` says why a claim is not. The invariants of all the `support` may be assumed, if inductive."""

    def __init__(
        self,
        system: GenericSystem,
        claims: Sequence[Claim],
        clock: Clock,
        report: Callable[[Obligation], None],
    ) -> None:
        self._system, self._claims = system, claims
        self._induction = GenericInduction(system, clock, report)
        self.why_open = dict.fromkeys((claim.id for claim in claims), "not finished")

        self._why_unproved: dict[Invariant, str] = {}
        self.invariants: set[Invariant] = set()
        self._potentials: list[Allowance] = []
        self._sharpened = cache(self._induction.sharpened)
        self._tried: dict[str, dict[tuple[Allowance, ...], Obligation]] = {}  # against each claim's bound
        self._never_raises = False
        self.bounds: set[str] = set()  # by the ids of their claims

    @property
    def excludes_sizes(self) -> bool:
        """Whether the learner's constructor may refuse some, so that they make no game."""
        return self._induction.excludes_sizes()

    def attempt(self, support: Sequence[Claim], potentials: Sequence[Claim]) -> Iterator[None]:
        """Yields whenever a claim is proved. It may be called again with more support."""
        induction, game = self._induction, self._system.family.sample
        budgets = [
            Invariant("no budget is overspent", within_noise if game.noise or game.shifts else within_budgets)
        ]
        offered = [
            *budgets * (any(game.budgets.values()) and not self.invariants),
            *(each for claim in support for each in claim.invariants),
        ]
        usable = [
            each for each in dict.fromkeys(offered) if each not in self.invariants and self._is_usable(each)
        ]

        induction.establish([each for each in usable if not each.on_rounds])
        self._never_raises = self._never_raises or induction.never_raises()
        if not self._never_raises:
            self.why_open = dict.fromkeys(self.why_open, "the learner may raise an exception")
            return
        self.invariants.update(induction.inductive)
        without_bounds = [claim for claim in self._claims if claim.bound is None]
        yield from self._conclude(without_bounds)
        wanted = [each for claim in (*self._claims, *potentials) for each in claim.invariants]
        for invariant in usable:
            if invariant.on_rounds and invariant in wanted and induction.prove_of_rounds(invariant):
                self.invariants.add(invariant)
                yield from self._conclude(without_bounds)
        failures: dict[str, str] = {}
        for claim in sorted(potentials, key=lambda each: len(COUNTS[each.count])):
            own = [each for each in self._claims if each is claim]
            if covering_pairs(claim.count, self._potentials):  # which may spare it a proof of its own
                yield from self._conclude(own, quietly=True)
            if claim.potential is not None and self.why_open and not (own and claim.id not in self.why_open):
                failures[claim.id] = self._prove_potential(claim)
                yield from self._conclude(own * (not failures[claim.id]), quietly=True)
        yield from self._conclude(self._claims)
        self.why_open |= {name: why for name, why in failures.items() if why and name in self.why_open}

    def has_proved(self, name: str) -> bool:
        return any(each.name == name for each in self.invariants)

    def _is_usable(self, invariant: Invariant) -> bool:
        try:
            self._induction.translate(invariant)
        except Untranslatable as refusal:
            self._why_unproved[invariant] = refusal.clause
        return invariant not in self._why_unproved

    def _prove_potential(self, claim: Claim) -> str:
        """Returns why it is not proved, if it is not."""
        assert claim.potential is not None
        try:
            allowance = self._induction.allowance(Potential(claim.id, claim.potential, claim.count, 0))
        except Untranslatable as refusal:
            return refusal.clause
        if allowance is None:
            return "an obligation of its potential is open"
        self._potentials.append(allowance)
        return ""

    def _conclude(self, claims: Sequence[Claim], quietly: bool = False) -> Iterator[None]:
        for claim in (each for each in claims if each.id in self.why_open):
            unproved = (each for each in claim.invariants if each not in self.invariants)
            whys = (
                self._why_unproved.get(each, f"{each.name!r} did not follow by induction")
                for each in unproved
            )
            if why := next(whys, None) or (claim.bound is not None and self._why_unbounded(claim, quietly)):
                self.why_open[claim.id] = why
            else:
                del self.why_open[claim.id]
                yield

    def _why_unbounded(self, claim: Claim, quietly: bool) -> str:
        if callable(claim.bound):
            return "its bound is a function of one game. Write it as an expression, such as 2*n"
        singles = [(each,) for each in self._potentials if cover([each.count], claim.count)]
        singles.sort(key=lambda parts: parts[0].potential.name != claim.id)
        sums = [*singles, *covering_pairs(claim.count, self._potentials)]
        tried = self._tried.setdefault(claim.id, {})
        try:
            for parts in (each for each in self._ways(sums) if each not in tried):
                tried[parts] = self._induction.within(claim, parts)
                if tried[parts].proved:
                    self._induction.report(tried[parts])
                    self.bounds.add(claim.id)
                    return ""
        except Untranslatable as refusal:
            return refusal.clause
        if not tried:
            return "no potential bounds this count"
        if not quietly:
            self._induction.report(next(iter(tried.values())))
        return "the potentials that were proved may allow more"

    def _ways(self, sums: Sequence[tuple[Allowance, ...]]) -> Iterator[tuple[Allowance, ...]]:
        yield from sums
        for parts in sums:
            if (sharper := tuple(map(self._sharpened, parts))) != parts:
                yield sharper
