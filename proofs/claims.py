"""Claims: what someone says a learner guarantees, and in which games."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from learners.errors import InvalidInput, raised, unknown
from learners.games.game import Game
from learners.games.rounds import COUNTS
from proofs.bounds import Bound, evaluate
from proofs.invariants import Invariant, parameter_names, require_known

KINDS = ("theorem", "erratum", "conjecture")
BoundValue: TypeAlias = str | int | float | Fraction


@dataclass(frozen=True)
class Claim:
    """A bound on a count, invariants, or both.

    Args:
        bound: a number, an expression in the game's parameters (`"3*k*log2(n) + 2"`),
            or a function from the game to either.
        count: what the bound limits, whatever a search maximises.
        strict: the count stays below the bound, rather than at or below it.
        invariants: statements about every state or round. A bare function is named after itself.
        potential: at most how much can still be counted from a position. It takes `state`, `target`,
            `fpl_left`, `fnl_left` and the game's parameters by name. `prove` uses it for the bound.
        ranking: the potential without its rounding, which guides a search better. It is never relied on.
        kind: "theorem", "conjecture", or "erratum" for a statement known to fail somewhere.
        learner, applies: the exact class of learner, and the games, that the claim speaks of.
        any_target: judge it also on a target outside the game's class, and on data.
        holds_in, fails_in: games for `adversary audit`, as arguments of `adversary search`, or after
            the word `prove` as its arguments.
    """

    id: str
    _: KW_ONLY
    bound: BoundValue | Callable[[Game], BoundValue] | None = None
    count: str = "mistakes"
    strict: bool = False
    invariants: Sequence[Invariant] = ()
    potential: Callable[..., int | Fraction] | None = None
    ranking: Callable[..., float | Fraction] | None = None
    statement: str = ""
    source: str = "user"
    kind: str = "theorem"
    learner: type | None = None
    applies: Callable[[Game], bool] | None = None
    any_target: bool = False
    holds_in: Sequence[str] = ()
    fails_in: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.id, str) or not self.id:
            raise InvalidInput("a claim begins with its name: Claim('mine', bound=20).")
        if self.kind not in KINDS:
            raise unknown("kind of claim", str(self.kind), KINDS)
        if self.count not in COUNTS:
            raise unknown("count", str(self.count), COUNTS)
        if not isinstance(self.invariants, list | tuple):
            raise InvalidInput(f"the claim {self.id!r} needs a list of invariants: invariants=[...].")
        if self.bound is None and not self.invariants:
            raise InvalidInput(f"the claim {self.id!r} says nothing. Give it a bound or invariants.")
        if self.potential is not None and (self.bound is None or not callable(self.potential)):
            raise InvalidInput(
                f"the potential of {self.id!r} must be a function, and needs a bound to prove."
            )
        object.__setattr__(self, "invariants", tuple(map(_as_invariant, self.invariants)))

    def speaks_of(self, game: Game) -> bool:
        if not (game.in_class or self.any_target) or self.learner not in (None, type(game.learner)):
            return False
        return self.applies is None or bool(self._ask(self.applies, game))

    def require_known_names(self, game: Game) -> None:
        if self.potential is not None:
            require_known(
                frozenset(parameter_names(self.potential)),
                game,
                f"the potential of {self.id}",
                of_rounds=False,
            )
        for invariant in self.invariants:
            require_known(invariant.needs, game, f"the invariant {invariant.name!r}")

    def bound_in(self, game: Game) -> Bound | None:
        if self.bound is None:
            return None
        bound = self._ask(self.bound, game) if callable(self.bound) else self.bound
        return evaluate(bound, game.parameters, self.strict)

    def _ask(self, function: Callable[[Game], object], game: Game) -> Any:
        try:
            return function(game)
        except InvalidInput:
            raise
        except Exception as error:
            raise InvalidInput(
                f"the claim {self.id!r} raised {raised(error)}. Its bound and `applies` take one argument, the game."
            ) from error

    @property
    def text(self) -> str:
        """The claim in one line."""
        if self.statement:
            return self.statement
        if self.bound is None:
            return "; ".join(invariant.name for invariant in self.invariants)
        bound = "a function of the game" if callable(self.bound) else self.bound
        return f"{self.count} {'<' if self.strict else '≤'} {bound}"


def _as_invariant(given: Any) -> Invariant:
    return (
        given if isinstance(given, Invariant) else Invariant(getattr(given, "__name__", "invariant"), given)
    )


@dataclass(frozen=True)
class Lemma:
    """A statement with no game. `counterexample(size)` searches every case of that size for a witness."""

    id: str
    _: KW_ONLY
    statement: str
    source: str
    counterexample: Callable[[int], str | None]
    size_name: str
    sizes: range
    method: str = "exhaustive"
    kind: str = "theorem"
