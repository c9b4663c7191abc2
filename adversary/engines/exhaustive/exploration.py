"""The graph of a game's reachable positions, built breadth first, and the longest path in it.

Every legal move is played from every position, on the real learner. So once no position is left, every run
is a path in the graph, and no run counts more than the longest. Two positions are one node only if their
keys are equal; what makes that safe is tested by `spot_checks.py`.
"""

import math
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from statistics import fmean
from time import monotonic
from typing import NoReturn

from adversary.budget import MAX_DEPTH, OutOfBudget, Stop
from adversary.engines.base import InSession
from adversary.engines.exhaustive.graph import CODES, Analysis, Graph
from adversary.engines.exhaustive.position_table import PositionTable, interned_start
from adversary.engines.exhaustive.spot_checks import SpotChecks
from adversary.engines.session import Session
from adversary.states.freezing import freeze
from adversary.states.symmetry import Symmetry
from learners.games.rounds import Count, Move, Position, Tally
from proofs.invariants import Invariant, round_values

_TOO_MANY = 10**9


class Paused(Exception):
    """The traversal has done enough for now."""


class Traversal(InSession):
    """Plays every move from every position, and shows each new position and each round to the invariants."""

    def __init__(self, session: Session, symmetric: bool, invariants: Sequence[Invariant]) -> None:
        super().__init__(session)
        self.symmetric, self._tallied = symmetric, any(invariant.on_counters for invariant in invariants)
        self._of_states = [invariant for invariant in invariants if not invariant.on_rounds]
        self._of_rounds = [invariant for invariant in invariants if invariant.on_rounds]
        self._watches_examples = any("x" in invariant.needs for invariant in invariants)
        self._positions, self._graph = PositionTable(session, symmetric, self._tallied), Graph()
        self._targets = self.game.candidate_targets(symmetric)
        self._frontier: deque[tuple[Position, Tally, int]] = deque()
        self.transitions, self._reserve = 0, 0.0
        self._watches = [watch for watch in session.recheck.users_code if not watch.is_model]
        self._enough: Callable[[], bool] = lambda: False

    def _watch(
        self, invariants: list[Invariant], values: Mapping[str, object], node: int, last: Move | None
    ) -> None:
        """Try the invariants on the values of a position or, with `last`, of a round that is played in it."""

    def _test_key(self, position: Position, node: int) -> None:
        """Called when a model's own key takes a position for an earlier one."""

    def _analysis(self) -> Analysis:
        self._graph.size = len(self._positions)
        return Analysis(self._graph)

    def _add_root(self) -> bool:
        """Add the start of one more target. False once no target has a new one."""
        for target in self._targets:
            self.budget.check(self._reserve)
            known = len(self._positions)
            if self._visit(interned_start(self.game, target), Tally(), 0) == known:
                self._graph.roots.append(known)
                return True
        return False

    def _play_moves(self) -> list[Move]:
        """Play every move from the head of the frontier, and return those moves."""
        position, tally, depth = self._frontier[0]
        state, env_before = position
        graph, node = self._graph, self._graph.expanded
        values = self._values_at(position, tally) if self._of_rounds else {}
        edges: dict[int, None] = {}
        # To most invariants, idle rounds of one kind are alike.
        idle_rounds: set[tuple[bool, bool, bool | None]] = set()
        moves = []
        try:
            for offer in self._positions.offers(position):
                move, truth, env, kinds, _ = offer
                moves.append(move)
                self.transitions += 1
                self.budget.check(self._reserve)
                if self.transitions % 16 == 0 and self._enough():
                    raise Paused
                prediction, after = self.game.respond(state, offer)
                for watch in self._watches:  # the next round might undo a change outside the state
                    if not watch.is_calm():
                        watch.require_no_change()
                kind = kinds[bool(prediction)]
                idle = after is state and kind not in CODES and env == env_before
                if self._of_rounds:
                    sort = truth, move.label, prediction
                    if not (idle and sort in idle_rounds):
                        self._watch(
                            self._of_rounds, round_values(values, offer.round(prediction, after)), node, move
                        )
                        if idle and not self._watches_examples:
                            idle_rounds.add(sort)
                if not idle:
                    counted = tally.plus(kind) if self._tallied else tally
                    child = self._visit(Position(after, env), counted, depth + 1, node, move)
                    edges[child << 2 | CODES.get(kind, 0)] = None
        except OutOfBudget:
            graph.add_edges(edges)
            raise
        # A paused position stays at the head of the frontier, and is played again in full.
        graph.add_edges(edges)
        self._frontier.popleft()
        return moves

    def _visit(
        self, position: Position, tally: Tally, depth: int, parent: int = -1, move: Move | None = None
    ) -> int:
        known = len(self._positions)
        node = self._positions.number(position, tally, parent, move)
        if node == known:
            self._frontier.append((position, tally, depth))
            if self._of_states:
                self._watch(self._of_states, self._values_at(position, tally), node, None)
        elif self.game.is_keyed:
            self._test_key(position, node)
        return node


class Exploration(Traversal):
    """A traversal that tests the learner as it goes, and offers its worst paths and broken invariants to the session."""

    def __init__(self, session: Session, symmetric: bool, invariants: Sequence[Invariant]) -> None:
        super().__init__(session, symmetric, invariants)
        self._unapplied = [invariant for invariant in invariants if invariant.when is not None]
        self.checks = SpotChecks(session, symmetric)
        # For each count, the most on any path, or None if a cycle has some.
        self.values: dict[Count, int | None] = {}
        self._merges = self._next_key_test = 0
        self._seconds_per_edge, self._next_look = 0.0, 100

    @property
    def overwhelmed(self) -> bool:
        """Whether most of the positions found are still waiting, so that the end is far off."""
        waiting = len(self._frontier) / max(len(self._positions), 1)
        return waiting > 0.6 or self.transitions > 2000 * (1 + self._graph.expanded)

    @property
    def unbroken(self) -> list[Invariant]:
        """The invariants that have held in every position and round so far."""
        return [*self._of_states, *self._of_rounds]

    def size_without_symmetry(self) -> float:
        """About how many rounds the same search would play with no renaming."""
        game, names = self.game, self.game.space.attributes
        if names is None:
            return math.inf
        symmetry = Symmetry(game)

        def copies(position: Position) -> int:
            sizes = [
                len(group) for group in symmetry.groups(position) if group and symmetry.movable(group[0])
            ]
            return math.factorial(sum(sizes)) // math.prod(map(math.factorial, sizes))

        targets = 1 if game.target is None else copies(Position(None, game.rules.start(game.target)))
        examples = sum(math.comb(len(names), size) for size in range(game.space.n + 1))
        if examples > _TOO_MANY:
            return math.inf
        each = fmean(min(copies(position) / targets, _TOO_MANY) for position in self.checks.positions)
        return len(self._positions) * each * examples * (1 if game.rules.true_labels else 2)

    def explore(self, enough: Callable[[], bool]) -> bool:
        """False if it paused because that was `enough`. The graph may be infinite, so look at it as it grows."""
        edges = self._graph.edges
        overdue, self._enough = (started := monotonic()) + 0.5, enough
        self._of_states, self._of_rounds = (
            [i for i in each if i in self.ledger.open_invariants]
            for each in (self._of_states, self._of_rounds)
        )
        try:
            while self._expand():
                self._reserve = 1.5 * self._seconds_per_edge * len(edges)
                if len(edges) >= self._next_look or (monotonic() > overdue and len(edges) < 20_000):
                    began = monotonic()
                    self._report_worst()
                    self._next_look, overdue = 3 * len(edges), started + 3 * (monotonic() - started)
                    self._seconds_per_edge = (monotonic() - began) / max(len(edges), 2000)
                if self.ledger.unbounded(self.count):
                    return True
        except Paused:
            return False
        except OutOfBudget:
            self._frontier.clear()
            self._report_worst()
            raise
        self.values = self._report_worst()
        return True

    def explore_for_invariants(self, seconds: float) -> bool:
        """Whether the search came to its end, with some invariant unbroken."""
        go_on = self.budget.for_seconds(seconds)
        while self._expand():
            if not (self.unbroken and go_on()):
                return False
        return True

    def _report_worst(self) -> dict[Count, int | None]:
        self.remarks.statistics.update(states=len(self._positions), transitions=self.transitions)
        if not self._graph.roots:
            return {}
        analysis = self._analysis()
        if self.game.has_queries and (endless := analysis.endless_queries()):
            self.session.offer(self._positions.script(endless))
        values = {}
        for count in self.ledger.counts:
            value, path = analysis.worst(count)
            values[count] = value
            if self.ledger.unbounded(count) or (value is not None and value < self.ledger.lower(count)):
                continue
            script = self._positions.script(path)
            if value is None and self.game.is_keyed:
                self.session.offer_supposed_cycle(script)
                continue
            replayed = self.session.offer(script)
            if not replayed.unbounded(count) and (value is None or replayed.total(count) < value):
                raise self.ledger.contradiction(
                    f"a sequence that the search found replays with fewer {count}."
                )
        return values

    def _expand(self) -> bool:
        """Play every move from one more position. False once there is none."""
        # Targets join one at a time, so that neither a huge class nor an endless graph starves the other.
        self._add_root()
        if not self._frontier:
            return False
        position, tally, depth = self._frontier[0]
        if depth >= MAX_DEPTH:
            raise OutOfBudget(Stop.DEPTH)
        self.budget.activity = f"{len(self._positions):,} states"
        node, frozen = self._graph.expanded, freeze(position.state)
        moves = self._play_moves()
        if freeze(position.state) != frozen:
            self._blame(node)
        self.checks.visit(position, frozen, tally, depth, moves, self.unbroken)
        return True

    def _test_key(self, position: Position, node: int) -> None:
        """Ever more rarely, play on from both of two positions that the key merged."""
        self._merges += 1
        if self._merges >= self._next_key_test:
            self._next_key_test += 1 + self._merges // 40
            moves = list(islice(self.game.moves(position), 64))
            twin = self._positions.aligned(self._positions.position(node, {}), position)
            self.checks.conformance.examine_key(
                position.state, twin, self._random.sample(moves, min(len(moves), 8))
            )

    def _watch(
        self, invariants: list[Invariant], values: Mapping[str, object], node: int, last: Move | None
    ) -> None:
        for invariant in [each for each in self._unapplied if each in invariants and each.applies(values)]:
            self._unapplied.remove(invariant)
            self.remarks.seen_to_apply.add(self.ledger.key_of(invariant))
        for invariant in [invariant for invariant in invariants if invariant.broken(values)]:
            invariants.remove(invariant)
            self.session.offer(self._positions.script_to(node, last))
            if invariant in self.ledger.open_invariants:
                self._blame(node)

    def _blame(self, node: int) -> NoReturn:
        """The learner misbehaved on the way to this position or in it. Find the example that shows it."""
        position = self._positions.position(node, {})
        for offer in self._positions.offers(position):
            self.checks.conformance.examine(position.state, offer.move)
        raise self.ledger.contradiction("a position changed while it was searched.")
