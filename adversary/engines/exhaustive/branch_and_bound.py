"""Branch and bound: the exhaustive search, less every position that a proved potential rules out.

A position's promise is its count so far plus its potential, and no round raises it. Positions are
taken by falling promise, so each promise that runs out lowers the upper bound by one. A round that does
raise a promise shows that the potential's proof was wrong, and ends the translation.
"""

import math
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from adversary.engines.exhaustive.position_table import Positions, interned_start
from adversary.engines.exhaustive.spot_checks import SpotChecks
from adversary.engines.translated import symmetry_by_formulas
from adversary.kernel.ledger import SYMMETRIC, TRANSLATION, Findings, Reason
from adversary.kernel.replayer import script_of
from adversary.states.freezing import freeze
from learners.games.rounds import COUNTS, Position, Round, Tally
from proofs.equivariance import Symmetric
from proofs.invariants import call, constants, position_values

_SECONDS_FOR_SYMMETRY = 5.0


class _Node(NamedTuple):
    position: Position
    total: int
    depth: int
    way: Any  # the previous node and the round from it, or None at a start


class BranchAndBound:
    def __init__(self, findings: Findings) -> None:
        self._findings, self._game, self._count = findings, findings.game, findings.game.count
        self._potentials = findings.potentials(self._count)
        self._constants = constants(self._game)
        proved = symmetry_by_formulas(findings, _SECONDS_FOR_SYMMETRY)[0] is Symmetric.PROVED
        self._reason = Reason(
            "branch and bound", (TRANSLATION, *[SYMMETRIC] * (findings.symmetric and not proved))
        )
        self._positions = Positions(findings, findings.symmetric)
        self._checks = SpotChecks(findings, findings.symmetric)
        self._totals: dict[Hashable, int] = {}
        self._by_promise: dict[int, list[tuple[Hashable, _Node]]] = {}
        self._targets = self._game.candidate_targets(findings.symmetric)

    @property
    def of_use(self) -> bool:
        return self._findings.why_untranslated is None and not self._findings.known(self._count)

    def close(self, enough: Callable[[], bool]) -> None:
        findings = self._findings
        for target in self._targets:
            findings.budget.check()
            self._add(_Node(interned_start(self._game, target), 0, 0, None), math.inf)
        while self.of_use:
            findings.statistics["states"] = len(self._totals)
            promise = max((promise for promise, nodes in self._by_promise.items() if nodes), default=0)
            upper = findings.upper(self._count)
            if upper is None or promise < upper:
                self._checks.before_a_bound()
                findings.cap(self._count, max(promise, findings.lower(self._count)), self._reason)
            nodes = self._by_promise.get(promise, [])
            while nodes and self.of_use:
                key, node = nodes.pop()
                findings.budget.activity = f"{len(self._totals):,} states within reach of {promise}"
                if self._totals[key] == node.total and not self._expand(node, promise, enough):
                    nodes.append((key, node))
                    return

    def _expand(self, node: _Node, promise: int, enough: Callable[[], bool]) -> bool:
        """False if it was cut short."""
        game, position, moves = self._game, node.position, []
        truthful, frozen = not (position.fpl_left or position.fnl_left), freeze(position.state)
        for move in self._positions.moves(position):
            self._findings.budget.check()
            if enough():
                return False
            moves.append(move)
            if not (truthful and game.ignores(position, move)):
                played = game.step(position, move)
                total = node.total + (played.kind in COUNTS[self._count])
                self._add(_Node(played.after, total, node.depth + 1, (node, played)), promise)
        self._checks.visit(position, frozen, Tally(), node.depth, moves)
        return True

    def _add(self, node: _Node, most: float) -> None:
        findings, key = self._findings, self._positions.key(node.position, Tally())
        if self._totals.get(key, -1) >= node.total:
            return
        self._totals[key] = node.total
        if node.total > findings.lower(self._count):
            findings.offer(script_of(node.position.target, _rounds_to(node)))
        values = position_values(self._constants, node.position, Tally())
        promise = node.total + min(
            math.floor(call(potential, values, "the potential")) for potential in self._potentials
        )
        if not node.total <= promise <= most:
            findings.drop_translation("a round of the real learner breaks a potential that it proved")
        if promise > findings.lower(self._count):
            self._by_promise.setdefault(promise, []).append((key, node))


def _rounds_to(node: _Node) -> list[Round]:
    rounds = []
    while node.way is not None:
        node, played = node.way
        rounds.append(played)
    return rounds[::-1]
