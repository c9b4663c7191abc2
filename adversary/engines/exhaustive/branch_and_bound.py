"""Branch and bound: the exhaustive search, less every position that a proved potential rules out.

A position's promise is its count so far plus its potential, and no round raises it. Positions are
taken by falling promise, so each promise that runs out lowers the upper bound by one. A round that does
raise a promise shows that the potential's proof was wrong, and ends the translation.
"""

import math
from collections.abc import Hashable
from typing import NamedTuple

from adversary.engines.base import Effort, Engine
from adversary.engines.exhaustive.position_table import PositionTable, interned_start
from adversary.engines.exhaustive.spot_checks import SpotChecks
from adversary.engines.session import Session
from adversary.engines.translated import symmetry_by_formulas
from adversary.kernel.evidence import SYMMETRIC, TRANSLATION, AtMost, Pruned, names_in
from adversary.kernel.replayer import Script, did_something, script_of
from adversary.states.freezing import freeze
from learners.games.rounds import COUNTS, Position, Round, Tally
from proofs.equivariance import Symmetric
from proofs.potentials import allowed

_SECONDS_FOR_SYMMETRY = 5.0


class _Node(NamedTuple):
    position: Position
    total: int
    depth: int
    way: "tuple[_Node, Round] | None"  # the previous node and the round from it, or None at a start


class BranchAndBound(Engine):
    title = "Branch and bound"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._potentials = self.ledger.potentials(self.count)
        proved = symmetry_by_formulas(session, _SECONDS_FOR_SYMMETRY)[0] is Symmetric.PROVED
        assumed = (TRANSLATION, *[SYMMETRIC] * (session.symmetric and not proved))
        self._evidence = Pruned(
            potentials=names_in(*self._potentials), up_to_renaming=session.symmetric, assumptions=assumed
        )
        self._positions = PositionTable(session, session.symmetric)
        self._checks = SpotChecks(session, session.symmetric)
        self._totals: dict[Hashable, int] = {}
        self._by_promise: dict[int, list[tuple[Hashable, _Node]]] = {}
        self._targets = self.game.candidate_targets(session.symmetric)

    @property
    def _of_use(self) -> bool:
        return self.ledger.why_untranslated is None and not self.known

    def advance(self, effort: Effort) -> bool:
        for target in self._targets:
            self.budget.check()
            self._add(_Node(interned_start(self.game, target), 0, 0, None), math.inf)
        while self._of_use:
            self.remarks.statistics["states"] = len(self._totals)
            promise = max((promise for promise, nodes in self._by_promise.items() if nodes), default=0)
            upper = self.ledger.upper(self.count)
            if upper is None or promise < upper:
                self._checks.before_a_bound()
                self.session.submit([AtMost(self.count, max(promise, self.lower))], self._evidence)
            nodes = self._by_promise.get(promise, [])
            while nodes and self._of_use:
                key, node = nodes.pop()
                self.budget.activity = f"{len(self._totals):,} states within reach of {promise}"
                if self._totals[key] == node.total and not self._expand(node, promise, effort):
                    nodes.append((key, node))
                    return False
        return True

    def _expand(self, node: _Node, promise: int, effort: Effort) -> bool:
        """False if it was cut short."""
        position, moves, frozen = node.position, [], freeze(node.position.state)
        for offer in self._positions.offers(position):
            self.budget.check()
            if effort.spent():
                return False
            moves.append(offer.move)
            played = self.game.play(position.state, offer)
            if did_something(position, played):
                total = node.total + (played.kind in COUNTS[self.count])
                self._add(_Node(played.after, total, node.depth + 1, (node, played)), promise)
        self._checks.visit(position, frozen, Tally(), node.depth, moves)
        return True

    def _add(self, node: _Node, most: float) -> None:
        key = self._positions.key(node.position, Tally())
        if self._totals.get(key, -1) >= node.total:
            return
        self._totals[key] = node.total
        if node.total > self.lower:
            self.session.offer(_script_to(node))
        values = self._values_at(node.position, Tally())
        promise = node.total + allowed(self._potentials, values)
        if not node.total <= promise <= most:
            self.ledger.drop_translation("a round of the real learner breaks a potential that it proved")
        if promise > self.lower:
            self._by_promise.setdefault(promise, []).append((key, node))


def _script_to(node: _Node) -> Script:
    rounds = []
    while node.way is not None:
        node, played = node.way
        rounds.append(played)
    return script_of(node.position.target, rounds[::-1])
