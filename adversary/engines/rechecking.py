"""Playing rounds again in a process with another hash seed, and with sets and dicts in other orders.

A search sees one outcome of each round, and merges states that differ only in order. That is sound if no
round depends on the hash seed or on an order. This tests it before any upper bound is given.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import product
from random import Random

from adversary.budget import Budget
from adversary.engines.plain_loop import PlainLoop
from adversary.kernel.conformance import DETERMINISTIC, ORDERLESS, fault, outcome_of
from adversary.kernel.evidence import HASH_INDEPENDENT
from adversary.kernel.replayer import Run
from adversary.states.model import Model
from adversary.states.model_state import each_model, states_in
from adversary.states.set_order import examine_order
from adversary.states.watching import Watch
from adversary.workers.hash_seeds import MORE_SEEDS, other_seeds
from adversary.workers.helpers import Unavailable
from adversary.workers.second_process import Change, Difference, SecondProcess
from learners.errors import BrokenLearner
from learners.games.calls import start as start_of
from learners.games.game import Game
from learners.games.rounds import Move
from learners.protocol import Learner
from proofs.invariants import Invariant, arguments_for
from proofs.translation.checking import Call, Mistranslation

_BATCH = 500  # calls, so that the budget is looked at between batches
_WAYS = 6
_SUSPECTS = {
    "hash": "hash(), which gives a string another value in each process. Use zlib.crc32(name.encode()) instead.",
    "id": "id(), which differs between processes.",
    "pop": "set.pop(), which takes an arbitrary member. Use min() instead.",
    "popitem": "popitem(), which goes by the order of a dict. Use min() of its keys instead.",
    "next": "next(), which takes an arbitrary member of a set. Use min() instead.",
}


class Recheck:
    """`build` makes the game afresh, so that what the learner's file and constructor compute is tested too.

    `sides` are the games of the learners that this game's own is made of, if it compares two.
    """

    def __init__(
        self,
        game: Game,
        budget: Budget,
        note: Callable[[str], None],
        build: Callable[[], Game] | None,
        sides: Sequence[Game],
    ) -> None:
        self._game, self._budget, self._note = game, budget, note
        self._watches, self.plain_loops = [Watch(each.learner) for each in sides], list(map(PlainLoop, sides))
        self.users_code = [watch for watch in self._watches if watch.heap.functions]
        self.may_see_order = any(watch.may_see_order for watch in self._watches)
        self._names = {name for watch in self._watches for name in watch.heap.names}
        self._models = models_in(sides)
        seeds = other_seeds() if self.may_see_order else other_seeds()[:1]
        seeds += MORE_SEEDS * any(watch.may_pick_from_a_set for watch in self._watches)
        self._process: SecondProcess | None = SecondProcess(game.learner, build, seeds)
        self._process.prepare()
        self._rounds: list[tuple[object, Move]] = []
        self._fault: BrokenLearner | None = None
        self._started, self._random = False, Random(0)

    def confirm(self, run: Run) -> None:
        """Raises BrokenLearner unless the plain loop plays the run alike. It names the hash seed if that is the cause."""
        try:
            for place, (watch, loop) in enumerate(zip(self._watches, self.plain_loops, strict=True)):
                watch.require_no_change()
                loop.confirm_run(run, is_its_own=place == 0)
        except BrokenLearner:
            self.add(run.transitions()[:_BATCH])
            self.flush()
            raise

    def confirm_ways_to(self, rounds: Sequence[tuple[object, Move]]) -> None:
        """Of a model's search, which knows the way to each of its states: the longest few, and some of the others."""
        states = [(state, move) for whole, move in rounds for state in states_in(whole)[:1]]
        ways = sorted(
            ([*state.moves(), move] for state, move in states[:: 1 + len(states) // _BATCH]), key=len
        )
        for way, loop in product([*ways[:: 1 + len(ways) // _WAYS], *ways[-_WAYS:]], self.plain_loops):
            self._budget.check()
            loop.confirm(way)

    def add(self, rounds: Iterable[tuple[object, Move]]) -> None:
        """States, each with a move to play in it."""
        self._rounds += rounds

    def flush(self, check: Callable[[], None] | None = None) -> None:
        """Raises BrokenLearner if a round that was added goes another way, and does so from then on."""
        if not self._started:
            start = partial(_comparable_start, self._game.learner)
            if (difference := self._first_difference([Call(start, (), {}, start())], check)) is not None:
                problem, fix = self._explained(difference.change)
                self._fault = fault(
                    self._game, f"{problem}, in start()", start_of(self._game.learner), None, fix
                )
            self._started = True
        while self._rounds and self._fault is None:
            batch, played = self._rounds[:_BATCH], []
            play = partial(_comparable_outcome, self._game.learner)
            for state, move in batch:
                (check or self._budget.check)()
                played.append(Call(play, (state, move), {}, play(state, move)))
                for each in states_in(state) if self.may_see_order else ():
                    examine_order(each, move, self._random)

            if (difference := self._first_difference(played, check)) is not None:
                problem, fix = self._explained(difference.change)
                self._fault = fault(self._game, problem, *batch[difference.place], fix)
            del self._rounds[:_BATCH]
        if self._fault is not None:
            raise self._fault
        for watch in self._watches:
            watch.require_no_change()

    def play_while(self, go_on: Callable[[], bool], rounds: Sequence[tuple[object, Move]]) -> bool:
        """Whether there was time for all of them."""
        for begin in range(0, len(rounds), _BATCH):
            if not go_on():
                return False
            self.add(rounds[begin : begin + _BATCH])
            self.flush()
        return True

    def of_translation(self, calls: Sequence[Call]) -> None:
        """These states may be unreachable, so a difference ends the translation and blames nobody."""
        self.flush()
        if calls and (difference := self._first_difference(calls)) is not None:
            problem, fix = self._explained(difference.change)
            raise Mistranslation(f"{calls[difference.place]} {problem}. {fix}".rstrip("."))

    def is_steady(self, invariant: Invariant, cases: Sequence[Mapping[str, object]]) -> bool:
        """A search evaluates an invariant in one order only, too."""
        calls = []
        for values in cases:
            self._budget.check()
            for function in (
                (invariant.when, invariant.holds) if invariant.applies(values) else (invariant.when,)
            ):
                if function is not None:
                    arguments = arguments_for(function, values)
                    calls.append(Call(function, (), arguments, function(**arguments)))
        return not calls or self._first_difference(calls) is None

    @property
    def assumptions(self) -> tuple[str, ...]:
        """What could not be tested. A restored set may pop another member than the first one would."""
        pops = "pop" in self._names and any(set in model.keeper.heap.types for model in self._models)
        return (HASH_INDEPENDENT,) * (self._process is None or pops)

    def _first_difference(
        self, calls: Sequence[Call], check: Callable[[], None] | None = None
    ) -> Difference | None:
        if self._process is None:
            return None
        try:
            return self._process.first_difference(calls, check or self._budget.check)
        except Unavailable as cause:
            self._process = None
            self._note(f"The learner could not be played again under another hash seed ({cause}).")
            return None

    def _explained(self, change: Change) -> tuple[str, str]:
        if change is Change.RANDOM_SEED:
            return "is not deterministic: it draws from `random` or `numpy.random`", DETERMINISTIC
        if change is Change.ORDER:
            return "depends on the order of a set or dict", ORDERLESS
        problem = "gives another result in a process with another hash seed"
        for name, cause in _SUSPECTS.items():
            if name in self._names:
                return problem, f"The likely cause is {cause}"
        if self._names & {"random", "time", "secrets", "uuid", "datetime"}:
            return problem, DETERMINISTIC
        return problem, f"The likely cause is the order of a set. {ORDERLESS}"


def models_in(games: Iterable[Game]) -> list[Model]:
    """The learners of these games that are mutable models."""
    return [game.learner for game in games if isinstance(game.learner, Model)]


def _comparable_start(learner: Learner) -> object:
    return _comparable(start_of(learner))


def _comparable_outcome(learner: Learner, state: object, move: Move) -> object:
    said, after = outcome_of(learner, state, move)
    return said, _comparable(after)


def _comparable(state: object) -> object:
    """A model goes by what a trace shows of it. A library's own sums may follow the hash seed, so it goes by its answers."""
    opaque = [entry.owner for each in states_in(state) for entry in each.snapshot.opaque]
    return each_model(state, "view") if all(isinstance(owner, set) for owner in opaque) else None
