"""What the adversary may do, and what counts. A new kind of game is one subclass of `Rules`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from random import Random
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from learners.concepts.base import ConceptClass
from learners.errors import excerpt
from learners.formulas.syntax import Formula, example_text
from learners.games.rounds import Env, Move, kind_of
from learners.games.spaces import Space
from learners.protocol import Example

OwnEnv = TypeVar("OwnEnv", bound=Env)
Groups: TypeAlias = Sequence[Sequence[str]]


class Board(NamedTuple):
    """The examples and the targets that rules choose among."""

    space: Space
    concepts: ConceptClass
    target: Formula | None  # the only one, if it is fixed
    named: frozenset[str]  # the attributes that no renaming may move


class Targeted(NamedTuple):
    """The least that an env holds."""

    target: Formula | None


class Rules(ABC, Generic[OwnEnv]):
    """`start`, `legal`, `advance` and `counts` are the whole of a game.

    Write them in the subset of Python that is translated, so that z3 reads the same text that is played, and treat
    attributes alike. `truth` is the target's label of the example or, with no target, the label that is shown.
    """

    # What engines may take for granted when they choose where to look. No verdict depends on these.
    true_labels = False  # no move has another label than the truth
    data: tuple[Move, ...] = ()  # the moves, if they were given one by one
    longest_run: int | None = None

    def __init__(self, board: Board) -> None:
        self.board, self.space = board, board.space

    @abstractmethod
    def start(self, target: Formula | None) -> OwnEnv: ...

    @abstractmethod
    def legal(self, env: OwnEnv, move: Move, truth: bool) -> bool: ...

    @abstractmethod
    def advance(self, env: OwnEnv, move: Move, truth: bool) -> OwnEnv: ...

    def counts(self, env: OwnEnv, move: Move, truth: bool, prediction: bool) -> str:
        """The kind of the round."""
        return kind_of(truth, move.label, prediction)

    @property
    def any_example(self) -> bool:
        """Whether examples are all the sets of attributes up to a size. A list of them tells attributes apart."""
        return self.space.listed is None

    def has_example(self, x: Example) -> bool:
        return x in self.space

    def why_illegal(self, env: OwnEnv, move: Move) -> str:
        return (
            f"the rules do not allow {excerpt(example_text(move.example))} with the label {move.label} here."
        )

    def targets(self, symmetric: bool) -> Iterator[Formula | None]:
        """Every target, or with `symmetric` every target up to renaming.

        In an infinite universe only the second covers the whole class.
        """
        space, concepts, target, named = self.board
        if target is not None:
            return iter([target])
        pool = space.pool(named, concepts.most_attributes)
        if not symmetric:
            return concepts.members(pool)
        return concepts.members([a for a in pool if a in named], [a for a in pool if a not in named])

    def admits(self, target: Formula | None) -> bool:
        if self.board.target is not None or target is None:
            return target is not None and target == self.board.target
        return self.space.has_attributes(target.attributes) and self.board.concepts.fit(target) is not None

    def moves(self, env: OwnEnv, groups: Groups | None) -> Iterator[Move]:
        """The legal moves. Attributes within one of `groups` are only counted, and those in none are left out."""
        target = env.target
        assert target is not None
        if groups is None:
            groups = [(a,) for a in self.space.pool(target.attributes, 2 * self.space.n)]
        for x in self.space.examples(groups):
            truth = target(x)
            for move in (Move(x, truth), Move(x, not truth)):
                if self.legal(env, move, truth):
                    yield move

    def sample(self, env: OwnEnv, pool: Sequence[str], random: Random) -> Move | None:
        """A legal move whose example is drawn from the pool, if a few tries find one."""
        if not self.any_example or env.target is None:
            moves = list(self.moves(env, None))
            return random.choice(moves) if moves else None
        for _ in range(20):
            x = frozenset(random.sample(pool, random.randint(0, min(self.space.n, len(pool)))))
            truth = env.target(x)
            moves = [move for move in (Move(x, truth), Move(x, not truth)) if self.legal(env, move, truth)]
            if moves:
                return moves[len(moves) > 1 and random.random() < 0.3]
        return None
