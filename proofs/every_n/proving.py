"""Which claims hold in every game of a family.

A claim is proved when the learner raises no exception, each of its invariants is proved, and its bound is at least
what proved potentials allow: one for its count, or two whose counts cover it.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import filterfalse

from learners.containers import distinct, only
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
    """`invariants` and `bounds` gather what is proved, and `why_open` says why a claim is not."""

    def __init__(
        self,
        system: GenericSystem,
        claims: Sequence[Claim],
        clock: Clock,
        report: Callable[[Obligation], None],
    ) -> None:
        self._system, self._claims = system, claims
        self.induction = GenericInduction(system, clock, report)
        self.why_open = dict.fromkeys((claim.id for claim in claims), "not finished")

        self._why_unproved: dict[Invariant, str] = {}
        self.invariants: set[Invariant] = set()
        self._potentials: list[Allowance] = []
        self._sharpened = cache(self.induction.sharpened)
        self._tried: dict[str, dict[tuple[Allowance, ...], Obligation]] = {}  # against each claim's bound
        self._never_raises = False
        self.bounds: set[str] = set()  # by the ids of their claims

    def attempt(self, support: Sequence[Claim], potentials: Sequence[Claim]) -> Iterator[None]:
        """Yields whenever a claim is proved. It may be called again with more support.

        The invariants of all the `support` may be assumed, as far as they are inductive.
        """
        induction, game = self.induction, self._system.family.sample
        offered = [invariant for claim in support for invariant in claim.invariants]
        if any(game.budgets.values()) and not self.invariants:
            within = within_noise if game.noise or game.shifts else within_budgets
            offered.insert(0, Invariant("no budget is overspent", within))
        usable = list(filter(self._is_usable, distinct(offered)))

        induction.establish([invariant for invariant in usable if not invariant.on_rounds])
        self._never_raises = self._never_raises or induction.never_raises()
        if not self._never_raises:
            self.why_open = dict.fromkeys(self.why_open, "the learner may raise an exception")
            return
        self.invariants.update(induction.inductive)
        without_bounds = [claim for claim in self._claims if claim.bound is None]
        yield from self._conclude(without_bounds)
        wanted = [invariant for claim in (*self._claims, *potentials) for invariant in claim.invariants]
        for invariant in usable:
            if invariant.on_rounds and invariant in wanted and induction.prove_of_rounds(invariant):
                self.invariants.add(invariant)
                yield from self._conclude(without_bounds)
        failures: dict[str, str] = {}
        for claim in sorted(potentials, key=lambda claim: len(COUNTS[claim.count])):
            own = [asked for asked in self._claims if asked is claim]
            if covering_pairs(claim.count, self._potentials):  # which may spare it a proof of its own
                yield from self._conclude(own, quietly=True)
            if claim.potential is not None and self.why_open and not (own and claim.id not in self.why_open):
                if why := self._prove_potential(claim):
                    failures[claim.id] = why
                else:
                    yield from self._conclude(own, quietly=True)
        yield from self._conclude(self._claims)
        self.why_open |= only(failures, self.why_open)

    def has_proved(self, name: str) -> bool:
        return any(invariant.name == name for invariant in self.invariants)

    def _is_usable(self, invariant: Invariant) -> bool:
        """Whether it is still to be proved, and can be translated."""
        if invariant in self.invariants:
            return False
        try:
            self.induction.translate(invariant)
        except Untranslatable as refusal:
            self._why_unproved[invariant] = refusal.clause
        return invariant not in self._why_unproved

    def _prove_potential(self, claim: Claim) -> str:
        """Returns why it is not proved, if it is not."""
        assert claim.potential is not None
        try:
            allowance = self.induction.allowance(Potential(claim.id, claim.potential, claim.count, 0))
        except Untranslatable as refusal:
            return refusal.clause
        if allowance is None:
            return "an obligation of its potential is open"
        self._potentials.append(allowance)
        return ""

    def _conclude(self, claims: Sequence[Claim], quietly: bool = False) -> Iterator[None]:
        for claim in (claim for claim in claims if claim.id in self.why_open):
            whys = (
                self._why_unproved.get(invariant, f"{invariant.name!r} did not follow by induction")
                for invariant in claim.invariants
                if invariant not in self.invariants
            )
            if why := next(whys, None) or (claim.bound is not None and self._why_unbounded(claim, quietly)):
                self.why_open[claim.id] = why
            else:
                del self.why_open[claim.id]
                yield

    def _why_unbounded(self, claim: Claim, quietly: bool) -> str:
        if callable(claim.bound):
            return "its bound is a function of one game. Write it as an expression, such as 2*n"
        singles = [(part,) for part in self._potentials if cover([part.count], claim.count)]
        singles.sort(key=lambda parts: parts[0].potential.name != claim.id)
        sums = [*singles, *covering_pairs(claim.count, self._potentials)]
        tried = self._tried.setdefault(claim.id, {})
        try:
            for parts in filterfalse(tried.__contains__, self._ways(sums)):
                tried[parts] = self.induction.within(claim, parts)
                if tried[parts].proved:
                    self.induction.report(tried[parts])
                    self.bounds.add(claim.id)
                    return ""
        except Untranslatable as refusal:
            return refusal.clause
        if not tried:
            return "no potential bounds this count"
        if not quietly:
            self.induction.report(next(iter(tried.values())))
        return "the potentials that were proved may allow more"

    def _ways(self, sums: Sequence[tuple[Allowance, ...]]) -> Iterator[tuple[Allowance, ...]]:
        yield from sums
        for parts in sums:
            if (sharper := tuple(map(self._sharpened, parts))) != parts:
                yield sharper
