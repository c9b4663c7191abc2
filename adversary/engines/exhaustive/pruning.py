"""Branch and bound on the real learner, one position at a time."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress

from adversary.budget import ShareSpent
from adversary.engines.base import Effort, Engine
from adversary.engines.exhaustive.branch_and_bound import BranchAndBound, Way
from adversary.engines.exhaustive.position_table import PositionTable, interned_start
from adversary.engines.exhaustive.spot_checks import SpotChecks
from adversary.engines.session import Session
from adversary.engines.translated import symmetry_by_formulas
from adversary.kernel.evidence import SYMMETRIC
from adversary.kernel.replayer import Script, did_something, script_of
from adversary.states.freezing import freeze
from learners.games.rounds import COUNTS, Position, Tally
from proofs.equivariance import Symmetric
from proofs.potentials import allowed

_SECONDS_FOR_SYMMETRY = 5.0


class PrunedSearch(Engine):
    """The engine for branch and bound in Python, which is also the `Space` that is searched.

    The step of a way is its position, its number of rounds, and the last of those rounds.
    """

    title, batch = "Branch and bound", 1
    _clock: Callable[[], float]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        proved = symmetry_by_formulas(session, _SECONDS_FOR_SYMMETRY)[0] is Symmetric.PROVED
        self.renamed, self._potentials = session.symmetric, self.ledger.potentials(self.count)
        self._positions, self._checks = (
            PositionTable(session, self.renamed),
            SpotChecks(session, self.renamed),
        )
        self.before_a_bound = self._checks.before_a_bound
        self._search = BranchAndBound(session, [self], *[SYMMETRIC] * (self.renamed and not proved))

    def advance(self, effort: Effort) -> bool:
        self._clock = effort.clock(self.budget)
        with suppress(ShareSpent):
            self._search.run(self._clock)
            return True
        return False

    def starts(self) -> Iterator[Way]:
        for target in self.game.candidate_targets(self.renamed):
            self.budget.check()
            start = interned_start(self.game, target)
            yield Way(self._positions.key(start, Tally()), 0, self._allowed(start), None, (start, 0, None))

    def ways_on(self, ways: list[Way], totals: dict[Hashable, int]) -> Iterator[Way]:
        (way,) = ways
        position, depth, _ = way.step
        moves, frozen = [], freeze(position.state)
        for offer in self._positions.offers(position):
            self._clock()
            moves.append(offer.move)
            played = self.game.play(position.state, offer)
            if did_something(position, played):
                key = self._positions.key(after := played.after, Tally())
                if (total := way.total + (played.kind in COUNTS[self.count])) > totals.get(key, -1):
                    yield Way(key, total, total + self._allowed(after), way, (after, depth + 1, played))
        self._checks.visit(position, frozen, Tally(), depth, moves)

    def script(self, ways: list[Way]) -> Script:
        return script_of(ways[0].step[0].target, [way.step[2] for way in ways[1:]])

    def _allowed(self, position: Position) -> int:
        return allowed(self._potentials, self._values_at(position, Tally()))
