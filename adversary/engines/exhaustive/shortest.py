"""Shortest counterexamples to invariants, by a search that goes through all targets one round at a time.

The main search may meet a longer one first: on a random walk, on a worst path, or under an earlier target.
"""

from collections.abc import Iterator
from contextlib import suppress

from adversary.budget import ShareSpent
from adversary.engines.exhaustive.position_table import Positions
from adversary.kernel.ledger import Findings
from adversary.kernel.replayer import Script, script_of
from learners.games.rounds import Position, Tally
from proofs.claims import Claim
from proofs.invariants import constants, position_values, round_values

_MOST_SECONDS = 600  # when there is no time limit


class Shortener:
    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._tried: set[str] = set()
        self._shortest: set[str] = set()

    def _broken(self) -> Iterator[Claim]:
        runs = self._findings.counterexamples
        return (
            (c for c in self._findings.claims if c.id in runs and runs[c.id].breaches) if runs else iter(())
        )

    def has_work(self) -> bool:
        return any(claim.id not in self._tried for claim in self._broken())

    def work(self) -> None:
        """Each claim may take half of the time that is left."""
        findings = self._findings
        for claim in [claim for claim in self._broken() if claim.id not in self._tried]:
            self._tried.add(claim.id)
            findings.budget.activity = f"shortening the counterexample to {claim.id}"
            with suppress(ShareSpent):
                if (
                    script := self._shorter(claim, len(findings.counterexamples[claim.id].rounds))
                ) is not None:
                    findings.offer_shorter(claim, script)
                self._shortest.add(claim.id)

    def note_the_rest(self) -> None:
        for claim in self._broken():
            if claim.id not in self._shortest:
                self._findings.note(f"There was no time to look for a shortest counterexample to {claim.id}.")

    def _shorter(self, claim: Claim, rounds: int) -> Script | None:
        """A shortest sequence that breaks an invariant of the claim, if one has fewer than this many rounds."""
        findings, game = self._findings, self._findings.game
        clock = findings.budget.clock_for(min(findings.budget.remaining / 2, _MOST_SECONDS))
        symmetric = findings.symmetric and all(invariant.symmetric for invariant in claim.invariants)
        tallied = any(invariant.on_counters for invariant in claim.invariants)
        of_rounds = [invariant for invariant in claim.invariants if invariant.on_rounds]
        of_states = [invariant for invariant in claim.invariants if not invariant.on_rounds]
        positions, fixed = Positions(findings, symmetric, tallied), constants(game)
        level: list[tuple[int, Position, Tally]] = []
        for target in game.candidate_targets(symmetric) if rounds else ():
            clock()
            if len(positions) == (node := positions.number(start := game.start(target), Tally())):
                if any(invariant.broken(position_values(fixed, start, Tally())) for invariant in of_states):
                    return Script(target, ())
                level.append((node, start, Tally()))
        for _ in range(rounds - 1):
            level, parents = [], level
            for parent, position, tally in parents:
                before = position_values(fixed, position, tally)
                for move in positions.moves(position):
                    clock()
                    played = game.step(position, move)
                    later = tally.plus(played.kind)
                    broken = any(invariant.broken(round_values(before, played)) for invariant in of_rounds)
                    if len(positions) == (node := positions.number(played.after, later, parent, move)):
                        level.append((node, played.after, later))
                        after = position_values(fixed, played.after, later)
                        broken = broken or any(invariant.broken(after) for invariant in of_states)
                    if broken:
                        return script_of(position.target, [*positions.way_to(parent)[1], played])
        return None
