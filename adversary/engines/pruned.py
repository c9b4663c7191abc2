"""Branch and bound: the exhaustive search, less every position that a proved potential rules out.

A position's promise is its count so far plus its potential, and no round raises it. Positions are
taken by falling promise, so each promise that runs out lowers the upper bound by one.
"""

import math
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from adversary.conformance import Examiner
from adversary.engines.positions import Positions, interned_start
from adversary.findings import Findings, Reason
from adversary.replayer import script_of
from learners.rounds import COUNTS, Position, Round, Tally
from proofs.invariants import call, constants, position_values


class _Node(NamedTuple):
    position: Position
    total: int
    way: Any  # the previous node and the round from it, or None at a start


class BranchAndBound:
    def __init__(self, findings: Findings) -> None:
        self._findings, self._game, self._count = findings, findings.game, findings.game.count
        self._potentials = findings.potentials[self._count]
        self._constants = constants(self._game)
        self._positions = Positions(findings, findings.symmetric)
        self._examiner = Examiner(self._game, findings.symmetric, findings.seed)
        self._reason = Reason("branch and bound", ("symmetric",) * findings.symmetric)
        self._totals: dict[Hashable, int] = {}
        self._by_promise: dict[int, list[tuple[Hashable, _Node]]] = {}
        self._targets = self._game.candidate_targets(findings.symmetric)

    def close(self, enough: Callable[[], bool]) -> None:
        findings, expanded = self._findings, 0
        for target in self._targets:
            findings.budget.check()
            self._add(_Node(interned_start(self._game, target), 0, None))
        while True:
            findings.statistics["states"] = len(self._totals)
            promise = max((promise for promise, nodes in self._by_promise.items() if nodes), default=0)
            findings.cap(self._count, max(promise, findings.lower(self._count)), self._reason)
            if findings.known(self._count):
                return
            nodes = self._by_promise[promise]
            while nodes and not findings.known(self._count):
                key, node = nodes.pop()
                findings.budget.activity = f"{len(self._totals):,} states within reach of {promise}"
                if self._totals[key] == node.total:
                    if expanded % 8 == 0 and (move := self._examiner.random_move(node.position)):
                        self._examiner.examine(node.position.state, move)
                    expanded += 1
                    if not self._expand(node, enough):
                        nodes.append((key, node))
                        return

    def _expand(self, node: _Node, enough: Callable[[], bool]) -> bool:
        """False if it was cut short."""
        game, position = self._game, node.position
        truthful = not (position.fpl_left or position.fnl_left)
        for move in self._positions.moves(position):
            self._findings.budget.check()
            if enough():
                return False
            if not (truthful and game.ignores(position, move)):
                played = game.step(position, move)
                self._add(
                    _Node(played.after, node.total + (played.kind in COUNTS[self._count]), (node, played))
                )
        return True

    def _add(self, node: _Node) -> None:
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
        if promise > findings.lower(self._count):
            self._by_promise.setdefault(promise, []).append((key, node))


def _rounds_to(node: _Node) -> list[Round]:
    rounds = []
    while node.way is not None:
        node, played = node.way
        rounds.append(played)
    return rounds[::-1]
