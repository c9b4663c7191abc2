"""The exhaustive engine: every reachable position, breadth first, and the longest path among them."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from random import Random
from time import monotonic
from typing import Any, NoReturn

from adversary.budget import OutOfBudget
from adversary.conformance import Examiner
from adversary.engines.graph import CODES, Analysis, Graph
from adversary.engines.positions import Positions, interned_start
from adversary.findings import Findings, Reason
from adversary.replayer import script_of
from adversary.states import freeze
from learners.rounds import Move, Position, Round, Tally
from proofs.invariants import Invariant, constants, position_values, round_values

MAX_DEPTH = 100_000
_SPOT_CHECKS = 200


class _Paused(Exception):
    pass


def run(findings: Findings) -> None:
    Search(findings).advance(lambda: False)


class Search:
    """The whole search, which can be paused."""

    def __init__(self, findings: Findings) -> None:
        self._findings, self._seconds = findings, 0.0
        watched = [invariant for invariant in findings.open_invariants if not invariant.on_counters]
        self._exploration = Exploration(findings, findings.symmetric, watched)
        self._provable = [invariant for invariant in watched if invariant.symmetric or not findings.symmetric]

    @property
    def transitions(self) -> int:
        return self._exploration.transitions

    @property
    def overwhelmed(self) -> bool:
        """Whether most of the positions found are still waiting, so that the end is far off."""
        return self._exploration.waiting > 0.6 or self.transitions > 2000 * (1 + self._exploration.expanded)

    def advance(self, enough: Callable[[], bool]) -> bool:
        """False if it paused because that was `enough`."""
        findings, began = self._findings, monotonic()
        finished = self._exploration.settle(self._provable, enough)
        self._seconds += monotonic() - began
        if finished and not findings.unbounded(findings.game.count):
            _settle_other_invariants(findings, seconds=max(3.0, 3 * self._seconds))
        return finished


def _settle_other_invariants(findings: Findings, seconds: float) -> None:
    """Search again, keeping apart the positions that these invariants can tell apart."""
    for symmetric in dict.fromkeys([findings.symmetric, False]):
        invariants = [i for i in findings.open_invariants if i.symmetric or not symmetric]
        if not invariants or not covers_game(findings, symmetric):
            continue
        exploration = Exploration(
            findings, symmetric, invariants, tallied=any(i.on_counters for i in invariants)
        )
        exploration.confirm_invariants(None if symmetric or not findings.symmetric else seconds)
    for invariant in findings.open_invariants:
        if findings.symmetric and not invariant.symmetric:
            findings.why_unconfirmed[invariant] = (
                f"{invariant.name!r} held up to renaming; if it treats attributes alike, give it symmetric=True"
            )


def covers_game(findings: Findings, symmetric: bool) -> bool:
    """Whether the moves and targets that a search tries stand for all of the game's."""
    game = findings.game
    if symmetric or game.space.attributes is not None:
        return True
    return game.space.listed is not None and (game.target is not None or not game.has_queries)


class Exploration:
    def __init__(
        self, findings: Findings, symmetric: bool, invariants: Sequence[Invariant], tallied: bool = False
    ) -> None:
        self._findings, self._game, self._symmetric = findings, findings.game, symmetric
        self._tallied = tallied
        self._of_states = [invariant for invariant in invariants if not invariant.on_rounds]
        self._of_rounds = [invariant for invariant in invariants if invariant.on_rounds]
        self._watches_examples = any("x" in invariant.needs for invariant in invariants)
        self._constants = constants(self._game)
        self._positions, self._graph = Positions(findings, symmetric, tallied), Graph()
        self._targets = self._game.candidate_targets(symmetric)
        self._frontier: deque[tuple[Position, Tally, int]] = deque()
        self._examiner, self._random = Examiner(self._game, symmetric, findings.seed), Random(findings.seed)
        self._sample: list[Position] = []
        self._reason = Reason("exhaustive", ("symmetric",) * symmetric + self._game.assumptions)
        self.transitions = self._merges = self._next_key_test = 0
        self._reserve = self._seconds_per_edge = 0.0
        self._next_look = 100
        self._enough: Callable[[], bool] = lambda: False

    @property
    def expanded(self) -> int:
        return self._graph.expanded

    @property
    def waiting(self) -> float:
        return len(self._frontier) / max(len(self._positions), 1)

    def settle(self, provable: Sequence[Invariant], enough: Callable[[], bool]) -> bool:
        """Find the worst case of every count. The graph may be infinite, so look at it as it grows."""
        findings, graph = self._findings, self._graph
        overdue, self._enough = (started := monotonic()) + 0.5, enough
        self._of_states, self._of_rounds = (
            [i for i in each if i in findings.open_invariants] for each in (self._of_states, self._of_rounds)
        )
        try:
            while self._expand():
                self._reserve = 1.5 * self._seconds_per_edge * len(graph.edges)
                if len(graph.edges) >= self._next_look or (
                    monotonic() > overdue and len(graph.edges) < 20_000
                ):
                    began = monotonic()
                    self._report_worst()
                    self._next_look, overdue = 3 * len(graph.edges), started + 3 * (monotonic() - started)
                    self._seconds_per_edge = (monotonic() - began) / max(len(graph.edges), 2000)
                if findings.unbounded(self._game.count):
                    findings.why_open = "the search stopped at the cycle"
                    return True
        except _Paused:
            return False
        except OutOfBudget:
            self._frontier.clear()
            self._report_worst()
            raise
        values = self._report_worst()
        if not covers_game(findings, self._symmetric):
            findings.why_open = "without symmetry, only a finite part of the infinite universe is searched"
            return True
        self._spot_check()
        for count, value in values.items():
            if value is not None:
                findings.cap(count, value, self._reason)
        findings.confirm([i for i in provable if i in (*self._of_states, *self._of_rounds)], self._reason)
        return True

    def confirm_invariants(self, seconds: float | None) -> None:
        began = monotonic()
        while self._expand():
            if not (self._of_states or self._of_rounds) or (
                seconds is not None and monotonic() > began + seconds
            ):
                return
        self._findings.confirm([*self._of_states, *self._of_rounds], self._reason)

    def _report_worst(self) -> dict[str, int | None]:
        findings = self._findings
        self._graph.size = len(self._positions)
        findings.statistics.update(states=len(self._positions), transitions=self.transitions)
        if not self._graph.roots:
            return {}
        analysis = Analysis(self._graph)
        if self._game.has_queries and (endless := analysis.endless_queries()):
            findings.offer(self._positions.script(endless))
        values = {}
        for count in findings.counts:
            value, path = analysis.worst(count)
            values[count] = value
            if findings.unbounded(count) or (value is not None and value < findings.lower(count)):
                continue
            replayed = findings.offer(self._positions.script(path))
            if not replayed.unbounded(count) and (value is None or replayed.total(count) < value):
                raise findings.contradiction(f"a sequence that the search found replays with fewer {count}.")
        return values

    def _expand(self) -> bool:
        """Play every move from one more position. False once there is none."""
        budget, graph, positions = self._findings.budget, self._graph, self._positions
        # Targets join one at a time, so that neither a huge class nor an endless graph starves the other.
        for target in self._targets:
            budget.check(self._reserve)
            known = len(positions)
            if self._visit(interned_start(self._game, target), Tally(), 0) == known:
                graph.roots.append(known)
                break
        if not self._frontier:
            return False
        node = graph.expanded
        position, tally, depth = self._frontier[0]
        if depth >= MAX_DEPTH:
            raise OutOfBudget(f"a run passed {MAX_DEPTH:,} rounds without repeating a state")
        budget.activity = f"{len(positions):,} states"
        frozen = freeze(position.state)
        values = position_values(self._constants, position, tally) if self._of_rounds else {}
        edges: dict[int, None] = {}
        idle_labels: set[bool] = set()  # rounds that change nothing differ only in example and label
        try:
            for move in positions.moves(position):
                self.transitions += 1
                budget.check(self._reserve)
                if self.transitions % 16 == 0 and self._enough():
                    raise _Paused
                if move.label in idle_labels and self._game.ignores(position, move):
                    continue
                played = self._game.step(position, move)
                code, after = CODES.get(played.kind, 0), played.after
                idle = after.state is position.state and not code and after[2:] == position[2:]
                if self._of_rounds:
                    self._watch(self._of_rounds, round_values(values, played), node, played)
                if idle:
                    if not (
                        self._watches_examples or self._game.rows or position.fpl_left or position.fnl_left
                    ):
                        idle_labels.add(played.label)
                    continue
                child = self._visit(
                    after, tally.plus(played.kind) if self._tallied else tally, depth + 1, node, move
                )
                edges[child << 2 | code] = None
        except OutOfBudget:
            graph.add_edges(edges)
            raise
        # A paused position stays at the head of the frontier, and is played again in full.
        graph.add_edges(edges)
        self._frontier.popleft()
        if freeze(position.state) != frozen:
            self._blame(node)
        self._keep_for_spot_checks(position, node)
        return True

    def _visit(
        self, position: Position, tally: Tally, depth: int, parent: int = -1, move: Move | None = None
    ) -> int:
        known = len(self._positions)
        node = self._positions.number(position, tally, parent, move)
        if node == known:
            self._frontier.append((position, tally, depth))
            if self._of_states:
                self._watch(self._of_states, position_values(self._constants, position, tally), node, None)
        elif "key" in self._game.assumptions:
            self._test_key(position, node)
        return node

    def _test_key(self, position: Position, node: int) -> None:
        """Ever more rarely, play on from both of two positions that the key merged."""
        self._merges += 1
        if self._merges >= self._next_key_test:
            self._next_key_test += 1 + self._merges // 40
            start, rounds = self._positions.way_to(node)
            moves = list(islice(self._game.moves(position), 64))
            twin = self._positions.aligned(rounds[-1].after if rounds else start, position)
            self._examiner.examine_key(position.state, twin, self._random.sample(moves, min(len(moves), 8)))

    def _watch(
        self, invariants: list[Invariant], values: Mapping[str, Any], node: int, last: Round | None
    ) -> None:
        for invariant in [invariant for invariant in invariants if invariant.broken(values)]:
            invariants.remove(invariant)
            start, rounds = self._positions.way_to(node)
            self._findings.offer(script_of(start.target, [*rounds, last] if last else rounds))
            if invariant in self._findings.open_invariants:
                self._blame(node)

    def _keep_for_spot_checks(self, position: Position, node: int) -> None:
        if node < _SPOT_CHECKS:
            self._sample.append(position)
        elif (slot := self._random.randrange(node + 1)) < _SPOT_CHECKS:
            self._sample[slot] = position
        if node < _SPOT_CHECKS or node % 8 == 0:
            self._examine(position)

    def _spot_check(self) -> None:
        """Before anything is called exact, test the assumptions on examples that symmetry skipped."""
        if "key" in self._game.assumptions:
            end = monotonic() + min(2.0, self._findings.budget.remaining / 2)
            self._examiner.examine_key_in_a_long_run(self._sample[-1], lambda: monotonic() < end)
        for index in range(min(_SPOT_CHECKS, 4 * self.transitions)):
            self._findings.budget.check()
            self._examine(self._sample[index % len(self._sample)])

    def _examine(self, position: Position) -> None:
        if move := self._examiner.random_move(position):
            self._examiner.examine(position.state, move)
            self._examiner.examine_invariants([*self._of_states, *self._of_rounds], position, move)

    def _blame(self, node: int) -> NoReturn:
        """The learner misbehaved on the way to this position or in it. Find the example that shows it."""
        start, rounds = self._positions.way_to(node)
        position = rounds[-1].after if rounds else start
        for move in self._positions.moves(position):
            self._examiner.examine(position.state, move)
        raise self._findings.contradiction("a position changed while it was searched.")
