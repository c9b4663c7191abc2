"""What is known about a game. It is the only source of a status or a verdict.

A lower bound or a refutation is a run that was replayed here, and confirmed by the plain loop. An upper bound or a proof is a
statement that came with evidence of a kind that can support it in this game. Whenever a run and a statement disagree
the run is right: the translation is dropped if the statement rested on that, and otherwise the learner is at fault.
A model that holds something opaque gets no upper bound, unless the user's key stands for its state.
"""

import copy
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import replace
from typing import Literal

from adversary.kernel.by_target import TargetCaps
from adversary.kernel.evidence import (
    SYMMETRIC,
    TRANSLATION,
    Added,
    AtMost,
    ClosedGraph,
    Evidence,
    Holds,
    Inductive,
    Pruned,
    Ranked,
    Statement,
    Unrolled,
)
from adversary.kernel.replayer import Run, Script, first_cycle, play
from adversary.states.symmetry import uses_symmetry
from learners.containers import distinct
from learners.errors import BrokenLearner, InvalidInput, unknown
from learners.formulas.syntax import Formula, example_text
from learners.games.game import Game, IllegalMove
from learners.games.rounds import COUNTS, Count
from proofs.bounds import Bound
from proofs.claims import Claim
from proofs.invariants import Invariant
from proofs.potentials import Potential, limit_of, sums_for


class Unfounded(RuntimeError):
    """An engine proposed what the game does not allow, or what its evidence cannot support."""


class Ledger:
    def __init__(
        self,
        game: Game,
        claims: Sequence[Claim],
        only: Collection[str] | None = None,
        confirm: Callable[[Run], None] = lambda run: None,
    ) -> None:
        """With `only`, just those claims are judged. The invariants of the others still support proofs.

        `confirm` plays a run in the plain loop before it is kept, and raises if it goes another way there.
        """
        self._game, self._confirm = game, confirm
        self._support: tuple[Claim, ...] = ()
        self._bounds: dict[str, Bound | None] = {}
        self._by_target: dict[str, dict[Formula, Bound]] = {}  # for the bounds that depend on it
        self._target_caps = TargetCaps(game)
        self._keys: dict[Invariant, str] = {}
        self.adopt([claim for claim in claims if claim.speaks_of(game)])
        self._claims: tuple[Claim, ...] = tuple(
            claim for claim in self.support if only is None or claim.id in only
        )
        for missing in set(only or ()).difference(claim.id for claim in self._claims):
            raise unknown("claim about this game,", missing, self._bounds)
        self._only_claims = only is not None
        self._best: dict[str, Run] = {}
        self._counterexamples: dict[str, Run] = {}
        self._entries: list[tuple[Statement, Evidence]] = []  # the strongest first
        self._why_untranslated: str | None = None

    def adopt(self, claims: Sequence[Claim]) -> None:
        """Let evidence name the invariants and potentials of these claims. That gives them no verdict and no trust."""
        for claim in claims:
            if claim.id in self._bounds:
                raise InvalidInput("two claims about this game have the same id. Give each its own.")
            self._bounds[claim.id] = claim.bound_in(self._game)
            if self._game.target is None and claim.depends_on_target(self._game):
                self._by_target[claim.id] = claim.bounds_by_target(self._game)
            claim.require_known_names(self._game)
            self._support += (claim,)
            for place, invariant in enumerate(claim.invariants):
                self._keys.setdefault(invariant, f"{claim.id}#{place}")

    def replay(self, script: Script) -> Run:
        """Play a sequence on the real learner, and keep whatever it shows."""
        run = self._played(script, self._watched)
        can_recur = self._game.rules.longest_run is None
        if can_recur and (lasso := first_cycle(run, self._game.count)) is not None:
            self.replay(lasso)
        counts = [c for c in COUNTS if c not in self._best or _merit(run, c) > _merit(self._best[c], c)]
        refuted = [claim.id for claim in self._standing if self.refutes(run, claim)]
        if refuted or (counts and run.rounds):
            self._confirm(run)
        self._best |= dict.fromkeys(counts, run)
        self._counterexamples |= dict.fromkeys(refuted, run)
        self._require_consistent()
        self._require_within_own_caps(run)
        return run

    def feature(self, script: Script) -> None:
        """Show this run as the worst sequence, such as a tidier one than was found."""
        self._confirm(run := self._played(script, ()))
        self._best[self._game.count] = run
        self._require_consistent()

    def feature_against(self, claim: Claim, script: Script, invariants: Sequence[Invariant]) -> None:
        """Show this run as the counterexample to a claim: to one of these invariants, or else to its bound."""
        if not self.refutes(run := self._played(script, invariants), claim):
            raise Unfounded(f"a sequence that should refute {claim.id} does not")
        self._confirm(run)
        self._counterexamples[claim.id] = run
        self._require_consistent()

    def submit(self, statement: Statement, evidence: Evidence) -> None:
        if (why := self._why_unfounded(statement, evidence)) is not None:
            raise Unfounded(f"{evidence} does not support {statement}: {why}")
        dropped = self._why_untranslated is not None and TRANSLATION in evidence.assumptions
        if not (dropped or is_unread(self._game)) and (statement, evidence) not in self._entries:
            self._entries = sorted([*self._entries, (statement, evidence)], key=_weakness)
            self._require_consistent()

    def supposing(self, entries: Sequence[tuple[Statement, Evidence]]) -> "Ledger":
        """A ledger of the game in exact arithmetic, with these entries alone. No run in floats can contradict them."""
        other = copy.copy(self)
        other._best, other._counterexamples, other._entries, other._target_caps = (
            {},
            {},
            [],
            TargetCaps(self._game),
        )
        for entry in entries:
            other.submit(*entry)
        return other

    def accept(self, part: "Ledger", renamed: bool) -> None:
        """Take over the upper bounds of this game on one target, and with `renamed` for its renamings too."""
        game, theirs = self._game, part.game
        same = vars(theirs) | {"target": game.target, "rules": game.rules} == vars(game)
        if theirs.target is None or not same or theirs.rules.board != game.on(theirs.target).rules.board:
            raise Unfounded("that ledger is of another game")
        if part.why_untranslated is not None:
            self.drop_translation(part.why_untranslated)
        for count in COUNTS:
            if (cap := part.cap(count)) and not (
                self._why_untranslated and TRANSLATION in cap[1].assumptions
            ):
                self._target_caps.add(count, theirs.target, *cap, renamed)
        for run in self._best.values():
            self._require_within_own_caps(run)

    def drop_translation(self, why: str) -> None:
        """Withdraw whatever rests on the translation, and accept nothing more that does."""
        self._why_untranslated = self._why_untranslated or why
        self._entries = [entry for entry in self._entries if TRANSLATION not in entry[1].assumptions]
        self._target_caps.drop_translation()

    def _why_unfounded(self, statement: Statement, evidence: Evidence) -> str | None:
        game = self._game
        invariant = self.invariant(statement.invariant) if isinstance(statement, Holds) else None
        renamed = isinstance(evidence, ClosedGraph | Pruned) and evidence.up_to_renaming
        if not isinstance(evidence, ClosedGraph) and TRANSLATION not in evidence.assumptions:
            return "it does not say that it rests on the translation"
        if not covers_game(game, renamed) or (
            TRANSLATION in evidence.assumptions and game.space.attributes is None
        ):
            return "it is about a finite part of an infinite universe"
        if renamed and not {SYMMETRIC, TRANSLATION} & set(evidence.assumptions):
            return "the symmetry is neither assumed nor proved"
        if not set(game.assumptions) <= set(evidence.assumptions):
            return "it leaves out what the learner assumes"
        match statement, evidence:
            case Holds(), ClosedGraph() if invariant is not None:
                if renamed and not invariant.symmetric:
                    return "the invariant tells attributes apart"
                return "a key may hide what the invariant reads" if hides(game, invariant) else None
            case AtMost(count, limit), Ranked(potential=name):
                claim = next(claim for claim in self._support if claim.id == name)
                return None if (count, limit) == (claim.count, self.limit(claim)) else "the claim is another"
            case AtMost(count, limit), Added(potentials=names) | Pruned(potentials=names):
                sums = sums_for(count, [each for each in self.proved_potentials if each.name in names])
                if isinstance(evidence, Added):
                    sums = [parts for parts in sums if limit_of(parts) <= limit]
                proved = sums and set(names) <= {each.name for each in self.proved_potentials}
                return (
                    None
                    if proved or self._why_untranslated
                    else "its potentials have not been proved, or allow more"
                )
            case Holds(key), Inductive(invariants=inductive) if (
                invariant is not None and not invariant.on_counters
            ):
                return None if invariant.on_rounds or key in inductive else "the invariant is not among those"
            case (AtMost(), ClosedGraph()) | (_, Unrolled()):
                return None
        return "it is of another kind"

    def _played(self, script: Script, invariants: Sequence[Invariant]) -> Run:
        game = self._game
        if not game.rules.admits(script.target):
            raise Unfounded(f"the game does not allow the target {script.target}")
        try:
            run = play(game, script, invariants)
        except IllegalMove as error:
            raise self.contradiction(f"a sequence that the search found does not replay: {error}") from error
        if run.never_predicts and game.count != "cost":
            fix = "Make query(state) return None when it is ready for an example."
            raise BrokenLearner(f"{endless_queries(game, run)} {fix}")
        return run

    def _require_consistent(self) -> None:
        broken = {self._keys[i]: i for run in self._counterexamples.values() for i in run.breaches}
        for statement, evidence in self._entries:
            if isinstance(statement, Holds):
                if statement.invariant not in broken:
                    continue
                what = f"breaks the invariant {broken[statement.invariant].name!r}, which had been proved"
            elif self.unbounded(statement.count) or self.lower(statement.count) > statement.limit:
                what = f"exceeds the bound of {statement.limit} that was found for {statement.count}"
            else:
                continue
            if TRANSLATION not in evidence.assumptions:
                raise self.contradiction(f"a run {what}.")
            self.drop_translation(f"a run on the real learner {what}")

    def _require_within_own_caps(self, run: Run) -> None:
        for count in COUNTS:
            cap = run.script.target and self._target_caps.get(count, run.script.target)
            if cap and run.forces(count) > cap[0]:
                raise self.contradiction(
                    f"a run exceeds the bound of {cap[0]} that was found for its target."
                )

    def contradiction(self, what: str) -> BrokenLearner:
        suspects = "is not symmetric (try --no-symmetry), " if uses_symmetry(self._game) else ""
        return BrokenLearner(
            f"{what} So {self._game.name} {suspects}is not deterministic, or depends on the order of a set or dict."
        )

    @property
    def game(self) -> Game:
        return self._game

    @property
    def claims(self) -> tuple[Claim, ...]:
        """Those that are judged."""
        return self._claims

    @property
    def support(self) -> tuple[Claim, ...]:
        """All that speak of this game."""
        return self._support

    @property
    def entries(self) -> tuple[tuple[Statement, Evidence], ...]:
        return tuple(self._entries)

    @property
    def why_untranslated(self) -> str | None:
        return self._why_untranslated

    def key_of(self, invariant: Invariant) -> str:
        return self._keys[invariant]

    def invariant(self, key: str) -> Invariant:
        return next(invariant for invariant, own in self._keys.items() if own == key)

    def bound(self, claim: Claim, target: Formula | None = None) -> Bound | None:
        """If it depends on the target, then for this one, or else the largest."""
        if target is None or claim.id not in self._by_target:
            return self._bounds[claim.id]
        return self._by_target[claim.id].get(target) or claim.bound_in(self._game.on(target))

    def limit(self, claim: Claim, target: Formula | None = None) -> int:
        bound = self.bound(claim, target)
        assert bound is not None
        return bound.limit

    def best(self, count: Count) -> Run:
        return self._best[count]

    def counterexample(self, claim: Claim) -> Run | None:
        return self._counterexamples.get(claim.id)

    def refutes(self, run: Run, claim: Claim) -> bool:
        bound = self.bound(claim, run.script.target)
        exceeds = bound is not None and run.forces(claim.count) > bound.limit
        return exceeds or any(invariant in run.breaches for invariant in claim.invariants)

    def lower(self, count: Count) -> int:
        return self._best[count].total(count) if count in self._best else 0

    def unbounded(self, count: Count) -> bool:
        return count in self._best and self._best[count].unbounded(count)

    def cap(self, count: Count) -> tuple[int, Evidence] | None:
        """The lowest upper bound, with the evidence that assumes least."""
        return next(
            ((s.limit, e) for s, e in self._entries if isinstance(s, AtMost) and s.count == count), None
        )

    def upper(self, count: Count) -> int | None:
        return cap[0] if (cap := self.cap(count)) else None

    def proof(self, invariant: Invariant) -> tuple[Holds, Evidence] | None:
        key = self._keys[invariant]
        return next(((s, e) for s, e in self._entries if isinstance(s, Holds) and s.invariant == key), None)

    @property
    def stated_potentials(self) -> list[Potential]:
        return [
            Potential(c.id, c.potential, c.count, self.limit(c), c.strict)
            for c in self._support
            if c.potential
        ]

    @property
    def proved_potentials(self) -> list[Potential]:
        proofs = {e.potential: e for _, e in self._entries if isinstance(e, Ranked)}
        return [
            replace(each, strict=proof.strict, exact_logarithms=proof.exact_logarithms)
            for each in self.stated_potentials
            if (proof := proofs.get(each.name))
        ]

    def potentials(self, count: Count) -> list[tuple[Potential, ...]]:
        """The proved ones that bound the count, alone or added up."""
        return sums_for(count, self.proved_potentials)

    def known(self, count: Count) -> bool:
        return self.unbounded(count) or self.lower(count) == self.upper(count)

    @property
    def status(self) -> Literal["exact", "open", "unbounded"]:
        count = self._game.count
        return "unbounded" if self.unbounded(count) else "exact" if self.known(count) else "open"

    def verdict(self, claim: Claim) -> tuple[Literal["proved", "refuted", "open"], list[Evidence]]:
        if claim.id in self._counterexamples:
            return "refuted", []
        parts: list[tuple[object, Evidence] | None] = [
            self.proof(invariant) for invariant in claim.invariants
        ]
        if claim.id in self._by_target:
            parts += dict.fromkeys(self._cap_within(claim, target) for target in self._by_target[claim.id])
        elif claim.bound is not None:
            parts.append(self._cap_within(claim, None))
        return ("open", []) if None in parts else ("proved", [part[1] for part in parts if part])

    def _cap_within(self, claim: Claim, target: Formula | None) -> tuple[int, Evidence] | None:
        caps = self.cap(claim.count), target and self._target_caps.get(claim.count, target)
        return next((cap for cap in caps if cap and cap[0] <= self.limit(claim, target)), None)

    def limits_by_target(self, claim: Claim) -> dict[Formula, int]:
        """Empty unless its bound depends on the target."""
        return {target: bound.limit for target, bound in self._by_target.get(claim.id, {}).items()}

    def open_targets(self, claim: Claim) -> list[Formula]:
        return [target for target in self._by_target.get(claim.id, ()) if not self._cap_within(claim, target)]

    def orbit(self, target: Formula) -> Hashable:
        return self._target_caps.orbit(target)

    @property
    def counts(self) -> list[Count]:
        """The game's count, then those of the bounds that are not refuted."""
        bounded = (claim.count for claim in self._standing if claim.bound is not None)
        return distinct([self._game.count, *bounded])

    @property
    def open_invariants(self) -> list[Invariant]:
        return [invariant for invariant in self._watched if self.proof(invariant) is None]

    @property
    def open_claims(self) -> list[Claim]:
        """Less those that are judged target by target, which a search of the whole class need not settle."""
        return [
            claim
            for claim in self._claims
            if claim.id not in self._by_target and self.verdict(claim)[0] == "open"
        ]

    @property
    def settled(self) -> bool:
        """Whether nothing that was asked for is still open."""
        if self._only_claims and self._claims and not self._standing:
            return True
        return self.status == "unbounded" or (
            self.status == "exact" and not (self.open_claims or self.open_invariants)
        )

    @property
    def _standing(self) -> list[Claim]:
        return [claim for claim in self._claims if claim.id not in self._counterexamples]

    @property
    def _watched(self) -> list[Invariant]:
        return distinct(invariant for claim in self._standing for invariant in claim.invariants)


def covers_game(game: Game, up_to_renaming: bool) -> bool:
    """Whether the moves and targets that a search tries stand for all of the game's."""
    if up_to_renaming or game.space.attributes is not None:
        return True
    return not game.rules.any_example and (game.target is not None or not game.has_queries)


def is_unread(game: Game) -> bool:
    """Whether the learner holds something opaque that no key stands for, so that it gets lower bounds only."""
    return bool(getattr(game.learner, "opaque", None)) and not game.is_keyed


def hides(game: Game, invariant: Invariant) -> bool:
    """Whether states are compared by a key, which may hide what the invariant reads."""
    return game.is_keyed and bool(invariant.needs & {"state", "after"})


def endless_queries(game: Game, run: Run) -> str:
    shown = " ".join(example_text(move.example) for move in run.script.moves[-10:])
    when = f"after {shown}" if shown else "at the start"
    return f"{game.name} never predicts: {when} it asks about {example_text(run.rounds[-1].example)} again and again."


def _merit(run: Run, count: Count) -> tuple[float, int]:
    return run.forces(count), -len(run.rounds)


def _weakness(entry: tuple[Statement, Evidence]) -> tuple[int, bool, int]:
    statement, evidence = entry
    limit = statement.limit if isinstance(statement, AtMost) else 0
    return limit, SYMMETRIC in evidence.assumptions, len(evidence.assumptions)
