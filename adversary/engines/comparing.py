"""Comparing two learners, by searching the game of a learner that is both.

"They predict alike" is an invariant of that learner's rounds, so the usual engines prove or refute it, and the
ledger judges. No round counts there, or a cycle of mistakes would end the search.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from adversary.budget import Budget
from adversary.engines import engine_named
from adversary.engines.base import Effort
from adversary.engines.exhaustive.shortest import ShortestFirst
from adversary.engines.rechecking import models_in
from adversary.engines.session import Session
from adversary.kernel.replayer import Script, play
from adversary.results.comparisons import Comparison
from adversary.results.records import Result
from adversary.results.traces import scope_of, trace_of
from learners.errors import InvalidInput
from learners.games import calls
from learners.games.game import Game
from learners.games.noisy import Noisy
from learners.games.realizable import Realizable
from learners.games.rounds import CORRECT, Env, Move
from learners.protocol import Example, Learner
from proofs.claims import Claim
from proofs.invariants import Invariant

Pair: TypeAlias = tuple[object, object]
_FIRST_SHARE, _RANDOM_SHARE = 0.1, 0.1  # of the time: for a first search, and then for random games


class Both:
    def __init__(self, one: Learner, other: Learner) -> None:
        self.one, self.other = self.inner_learners = one, other
        self.display_name = f"{calls.name_of(one)} or {calls.name_of(other)}"
        self.symmetric = all(getattr(each, "symmetric", False) is True for each in (one, other))
        self.assumptions = tuple(
            dict.fromkeys(a for each in (one, other) for a in getattr(each, "assumptions", ()))
        )
        self.named_attributes = {a for each in (one, other) for a in getattr(each, "named_attributes", ())}

    @property
    def opaque(self) -> str | None:
        return getattr(self.one, "opaque", None) or getattr(self.other, "opaque", None)

    def start(self) -> Pair:
        return calls.start(self.one), calls.start(self.other)

    def predict(self, state: Pair, x: Example) -> bool:
        return self.one.predict(state[0], x)

    def update(self, state: Pair, x: Example, label: bool) -> Pair:
        first, second = self.one.update(state[0], x, label), self.other.update(state[1], x, label)
        return state if first is state[0] and second is state[1] else (first, second)


def _predict_alike(learner: Both, state: Pair, x: Example, label: bool, prediction: bool) -> bool:
    said = learner.other.predict(state[1], x)
    return bool((not label if said is calls.NEITHER else said) == prediction)


_ALIKE = Claim(
    "alike", invariants=[Invariant("they predict alike", _predict_alike, symmetric=True)], any_target=True
)


class _Uncounted:
    def counts(self, env: Env, move: Move, truth: bool, prediction: bool) -> str:
        return CORRECT


class _UncountedRealizable(_Uncounted, Realizable):
    pass


class _UncountedNoisy(_Uncounted, Noisy):
    pass


def game_of_both(one: Game, other: Game) -> Game:
    if one.has_queries or other.has_queries or type(one.rules) not in (Realizable, Noisy):
        raise InvalidInput(
            "diff compares learners that ask no queries, on a target or a class. Use `replay` on a saved trace."
        )
    if (one.space.attributes, one.space.n) != (other.space.attributes, other.space.n):
        raise InvalidInput(
            f"{one.name} and {other.name} do not have the same attributes. Give them the same n and universe."
        )
    both = one.played_by(Both(one.learner, other.learner), f"{one.name} or {other.name}")
    both.vet = one.vet or other.vet
    if isinstance(one.rules, Noisy):
        return both.under(lambda board: _UncountedNoisy(board, one.noise, one.shifts))
    return both.under(lambda board: _UncountedRealizable(board, one.fpl, one.fnl))


def compare(
    one: Game,
    other: Game,
    budget: Budget,
    symmetry: bool = True,
    seed: int = 0,
    publish: Callable[[Comparison], None] = lambda comparison: None,
    build_game: Callable[[], Game] | None = None,
) -> Comparison:
    """In the first one's game."""
    session = Session(game_of_both(one, other), [_ALIKE], budget, symmetry, seed, only=[_ALIKE.id])
    session.build_game, session.sides = build_game, [one, other]
    session.on_change = lambda: publish(_comparison(session, session.result(), shortest=False))
    search = ShortestFirst(session)

    def work(session: Session) -> None:
        if not search.advance(Effort(_FIRST_SHARE * budget.horizon)) and not session.ledger.settled:
            if search.search.exploration.overwhelmed:
                # There are too many examples to try each. Learners differ first at their decision boundaries.
                with budget.share(_RANDOM_SHARE):
                    engine_named("hypothesis")(session).advance(Effort(done=lambda: session.ledger.settled))
            search.advance(Effort())

    return _comparison(session, session.conduct(work), search.is_shortest.get(_ALIKE.id, False))


def _comparison(session: Session, result: Result, shortest: bool) -> Comparison:
    (claim,), run = result.claims, session.ledger.counterexample(_ALIKE)
    (one, other), learners = session.sides, models_in(session.sides)
    notes = [*(remark for each in learners for remark in each.remarks), *result.notes]
    comparison = Comparison(
        status="alike" if claim.verdict == "proved" else "open",
        reason=claim.reason,
        assumptions=claim.assumptions,
        scopes=(scope_of(one), scope_of(other)),
        notes=notes,
    )
    if run is None:
        return comparison
    script = Script(run.script.target, run.script.moves[: run.breaches[_ALIKE.invariants[0]].rounds])
    first, second = (trace_of(game, play(game, script), game.count) for game in session.sides)
    doubts = [each.doubt for each in learners if each.doubt]
    return replace(
        comparison,
        status="different",
        reason="replay",
        traces=(first, second),
        shortest=shortest,
        notes=notes + doubts,
    )
