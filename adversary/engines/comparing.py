"""Comparing two learners, by searching the game of a learner that is both.

"They predict alike" is an invariant of that learner's rounds, so the usual engines prove or refute it, and the
ledger judges. No round counts there, or a cycle of mistakes would end the search. For the search in numpy, which
checks no invariants, the same is an assertion in the learner's update: that search ends only if no round can fail.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from random import Random
from typing import Any, TypeAlias

from adversary.budget import Budget
from adversary.engines import alone, engine_named
from adversary.engines.base import Effort
from adversary.engines.boundary import attribute_pool
from adversary.engines.exhaustive.in_numpy import NumpySearch
from adversary.engines.exhaustive.shortest import ShortestFirst
from adversary.engines.rechecking import models_in
from adversary.engines.session import Session
from adversary.kernel.evidence import Holds, Statement
from adversary.kernel.replayer import Player, Script, play
from adversary.results.comparisons import Comparison
from adversary.results.records import Result
from adversary.results.traces import scope_of, trace_of
from adversary.states.model import Model
from learners.containers import distinct
from learners.errors import InvalidInput
from learners.games import calls
from learners.games.game import Game
from learners.games.noisy import Agnostic, Noisy
from learners.games.realizable import Realizable
from learners.games.rounds import CORRECT, Amount, Count, Env, Move, Prediction
from learners.protocol import Example, Learner
from proofs.claims import Claim
from proofs.invariants import Invariant

Pair: TypeAlias = tuple[object, object]
Entries: TypeAlias = dict[str, object]
# Shares of the time: for a first search, then for random games, and then for the search in numpy.
_FIRST_SHARE, _RANDOM_SHARE, _NUMPY_SHARE = 0.05, 0.1, 0.6
_PLAIN_GAMES, _RANDOM_ROUNDS, _MOST_TARGETS = 10, 150, 2000


class _Side:
    """One of the two compared learners, whose state is kept among the entries of a dict, under keys that begin with its `mark`.

    Each field of an object has an entry of its own, so that one that decides nothing can be left out.
    """

    def __init__(self, learner: Any, mark: str) -> None:
        self.learner, self.mark = getattr(learner, "as_fields", learner), mark
        self.has_signs = getattr(self.learner, "has_signs", False)
        self.is_object = isinstance(learner, Model) and self.learner.player.code is None

    def entries(self, own: Any) -> Entries:
        """Return this learner's own state as entries of the shared dict."""
        return (
            {self.mark + name: field for name, field in own.items()} if self.is_object else {self.mark: own}
        )

    def own(self, state: Entries) -> object:
        """Return this learner's own state, taken from the shared dict."""
        if self.is_object:
            return {key[1:]: field for key, field in state.items() if key[0] == self.mark}
        return state[self.mark]

    def predict(self, state: Entries, x: Example, label: bool) -> bool:
        against = [label] if self.has_signs else []
        said = self.learner.predict(self.own(state), x, *against)
        assert said == 0 or said == 1  # Chances are left to the plain search.
        return bool(said)

    def update(self, state: Entries, x: Example, label: bool) -> Entries:
        return self.entries(self.learner.update(self.own(state), x, label))


@dataclass(frozen=True)
class _BothAsFields:
    """The two compared learners in the form that the translator reads. Its update raises if they predict differently."""

    one: _Side
    other: _Side
    has_signs = True  # This makes the translator give `predict` the label.

    def start(self) -> Entries:
        one, other = (side.entries(calls.start(side.learner)) for side in (self.one, self.other))
        return one | other

    def predict(self, state: Entries, x: Example, label: bool = True) -> bool:
        return self.one.predict(state, x, label)

    def update(self, state: Entries, x: Example, label: bool) -> Entries:
        if self.one.predict(state, x, label) != self.other.predict(state, x, label):
            raise AssertionError
        return {**self.one.update(state, x, label), **self.other.update(state, x, label)}


class Both:
    """A learner that plays two others side by side, and predicts as the first does. Its state is the pair of theirs."""

    def __init__(self, one: Learner, other: Learner) -> None:
        self.one, self.other = self.inner_learners = one, other
        self.display_name = f"{calls.name_of(one)} or {calls.name_of(other)}"
        self.symmetric = all(getattr(side, "symmetric", False) is True for side in (one, other))
        self.assumptions, self.named_attributes = (
            tuple(distinct([*getattr(one, name, ()), *getattr(other, name, ())]))
            for name in ("assumptions", "named_attributes")
        )

    @property
    def opaque(self) -> str | None:
        """A description of something in either learner's state that cannot be read, if there is any."""
        return getattr(self.one, "opaque", None) or getattr(self.other, "opaque", None)

    @cached_property
    def as_fields(self) -> _BothAsFields:
        return _BothAsFields(_Side(self.one, "A"), _Side(self.other, "B"))

    def start(self) -> Pair:
        return calls.start(self.one), calls.start(self.other)

    def predict(self, state: Any, x: Example) -> Any:
        """Return the first learner's prediction. The state may be a pair, or the dict that the formulas have for one."""
        return self.one.predict(self.as_fields.one.own(state) if type(state) is dict else state[0], x)

    def update(self, state: Any, x: Example, label: bool) -> object:
        if type(state) is dict:
            return self.as_fields.update(state, x, label)
        first, second = self.one.update(state[0], x, label), self.other.update(state[1], x, label)
        return state if first is state[0] and second is state[1] else (first, second)


def _predict_alike(learner: Both, state: Pair, x: Example, label: bool, prediction: Prediction) -> bool:
    return calls.agree(calls.judged(learner.other.predict(state[1], x), label), prediction)


_ALIKE = Claim(
    "alike", invariants=[Invariant("they predict alike", _predict_alike, symmetric=True)], any_target=True
)


class _Uncounted:
    """A mixin that makes a kind of rules count no round at all."""

    def counts(self, env: Env, move: Move, truth: bool, prediction: bool) -> str:
        return CORRECT


class _UncountedRealizable(_Uncounted, Realizable):
    pass


class _UncountedNoisy(_Uncounted, Noisy):
    pass


class _UncountedAgnostic(_Uncounted, Agnostic):
    pass


class _BothInNumpy(NumpySearch):
    """The search in numpy for two learners. If it closes the graph, no round raised, so they always predict alike."""

    def _shown(self, worst: dict[Count, Amount]) -> list[Statement]:
        return [Holds(self.ledger.key_of(_ALIKE.invariants[0]))]


def game_of_both(one: Game, other: Game) -> Game:
    """Return the game in which both learners meet the same examples, or refuse two games that cannot be compared."""
    if one.has_queries or other.has_queries or type(one.rules) not in (Realizable, Noisy, Agnostic):
        raise InvalidInput(
            "diff compares learners that ask no queries, on a target or a class. Use `replay` on a saved trace."
        )
    if (one.space.attributes, one.space.n) != (other.space.attributes, other.space.n):
        raise InvalidInput(
            f"{one.name} and {other.name} do not have the same attributes. Give them the same n and universe."
        )
    both = one.played_by(Both(one.learner, other.learner), f"{one.name} or {other.name}")
    both.vet = one.vet or other.vet
    if isinstance(one.rules, Agnostic):
        both.rules, both.count = _UncountedAgnostic(both.rules.board, one.shifts), "mistakes"
    elif isinstance(one.rules, Noisy):
        both.rules = _UncountedNoisy(both.rules.board, one.noise, one.shifts)
    else:
        both.rules = _UncountedRealizable(both.rules.board, one.fpl, one.fnl)
    return both


def compare(
    one: Game,
    other: Game,
    budget: Budget,
    symmetry: bool = True,
    seed: int = 0,
    publish: Callable[[Comparison], None] = lambda comparison: None,
    build_game: Callable[[], Game] | None = None,
    random_games: int = 0,
) -> Comparison:
    """Search the first learner's game for a shortest sequence on which the two learners predict differently.

    With a number of `random_games`, only so many are played.
    """
    session = Session(game_of_both(one, other), [_ALIKE], budget, symmetry, seed, only=[_ALIKE.id])
    session.build_game, session.sides = build_game, [one, other]
    session.on_change = lambda: publish(_comparison(session, session.result(), shortest=False))
    search = ShortestFirst(session)

    def work(session: Session) -> None:
        if random_games:
            _play_at_random(session, random_games)
            if not session.ledger.settled:
                alone("check", runs=random_games)(session)
        elif not search.advance(Effort(_FIRST_SHARE * budget.horizon)) and not session.ledger.settled:
            if search.search.exploration.overwhelmed:
                # There are too many examples to try each, so some are drawn: at random, and then at the decision boundary.
                with budget.share(_RANDOM_SHARE):
                    _play_at_random(session, _PLAIN_GAMES)
                    engine_named("hypothesis")(session).advance(Effort(done=lambda: session.ledger.settled))
            if not session.ledger.settled and _BothInNumpy.suits(session.game) is None:
                _BothInNumpy(session).advance(Effort(_NUMPY_SHARE * budget.horizon))
            if session.ledger.verdict(_ALIKE)[0] != "proved":
                search.advance(Effort())

    return _comparison(session, session.conduct(work), search.is_shortest.get(_ALIKE.id, False))


def _play_at_random(session: Session, games: int) -> None:
    """Play long games of examples that are drawn at random, as data would be, and offer the first that shows a difference.

    Weights drift further in these than at the decision boundary, and so are likelier to meet a floor or a cap.
    """
    game, random = session.game, Random(session.seed)
    targets = list(islice(game.candidate_targets(), _MOST_TARGETS))
    for _ in range(games):
        player, density = Player(game, target := random.choice(targets), _ALIKE.invariants), random.random()
        pool = attribute_pool(game, player.position)
        for _ in range(_RANDOM_ROUNDS):
            session.budget.check()
            x = frozenset(
                a for a in random.sample(pool, min(game.space.n, len(pool))) if random.random() < density
            )
            if (
                target is None
                or player.is_over
                or not game.allows(player.position, move := Move(x, target(x)))
            ):
                break
            player.show(move)
            if player.run.breaches:
                session.offer(player.script)
                return


def _comparison(session: Session, result: Result, shortest: bool) -> Comparison:
    """Turn what is known of the claim that the learners predict alike into a comparison, with a trace for each if they differ."""
    (claim,), run = result.claims, session.ledger.counterexample(_ALIKE)
    (one, other), learners = session.sides, models_in(session.sides)
    notes = distinct([*one.notes, *other.notes, *result.notes])
    scopes = (
        replace(scope_of(game), randomised=game.is_randomised or result.scope.randomised)
        for game in (one, other)
    )
    comparison = Comparison(
        status="alike" if claim.verdict == "proved" else "open",
        reason=claim.reason,
        assumptions=claim.assumptions,
        scopes=(next(scopes), next(scopes)),
        notes=notes,
    )
    if run is None:
        return comparison
    script = Script(run.script.target, run.script.moves[: run.breaches[_ALIKE.invariants[0]].rounds])
    first, second = (trace_of(game, play(game, script), game.count) for game in session.sides)
    doubts = [model.doubt for model in learners if model.doubt]
    return replace(
        comparison,
        status="different",
        reason="replay",
        scopes=(first.scope, second.scope),
        traces=(first, second),
        shortest=shortest,
        notes=notes + doubts,
    )
