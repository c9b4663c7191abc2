"""A claim is what someone says a learner guarantees, and in which games."""

import re
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from functools import cache
from itertools import islice
from typing import Any, Literal, TypeAlias, get_args

from learners.errors import InvalidInput, blaming, require_among
from learners.formulas.syntax import Formula
from learners.games.game import Game
from learners.games.rounds import COUNTS, Count
from learners.origins import signature
from proofs.bounds import Bound, evaluate
from proofs.invariants import Invariant, arguments_for, parameter_names, require_known
from proofs.multiplicative import Multiplicative

Kind: TypeAlias = Literal["theorem", "erratum", "conjecture"]
MOST_TARGETS = 20_000  # for a bound that depends on the target
BoundValue: TypeAlias = str | int | float | Fraction


@dataclass(frozen=True)
class Claim:
    """A Claim states a bound on a learner's mistakes or on another count, invariants of its runs, or both.

    Args:
        bound: a number, an expression in the game's parameters (`"3*k*log2(n) + 2"`),
            or a function from the game to either. It is judged target by target if the expression names `relevant`,
            the number of the target's attributes, or if the function takes `target` (and `game` or its parameters).
        count: what the bound limits, whatever a search maximises.
        strict: the count stays below the bound, rather than at or below it.
        invariants: statements about every state or round. A bare function is named after itself.
        potential: at most how much can still be counted from a position. It takes `state`, `target`,
            what is left of each budget (`noise_left`, …) and the game's parameters by name, or is a `Multiplicative`.
            `prove` uses it for the bound.
        ranking: the potential without its rounding, which guides a search better. It is never relied on.
        kind: "theorem", "conjecture", or "erratum" for a statement known to fail somewhere.
        learner, applies: the exact class of learner, and the games, that the claim speaks of.
        any_target: judge it also on a target outside the game's class, and on data.
        holds_in, fails_in: games for `adversary audit`, as arguments of `adversary search`, or after
            the word `prove` as its arguments.
    """

    id: str
    _: KW_ONLY
    bound: BoundValue | Callable[..., BoundValue] | None = None
    count: Count = "mistakes"
    strict: bool = False
    invariants: Sequence[Invariant] = ()
    potential: Callable[..., int | Fraction] | None = None
    ranking: Callable[..., float | Fraction] | None = None
    statement: str = ""
    source: str = "user"
    kind: Kind = "theorem"
    learner: type | None = None
    applies: Callable[[Game], bool] | None = None
    any_target: bool = False
    holds_in: Sequence[str] = ()
    fails_in: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.id, str) or not self.id:
            raise InvalidInput("a claim begins with its name: Claim('mine', bound=20).")
        require_among("kind of claim", self.kind, get_args(Kind))
        require_among("count", self.count, COUNTS)
        if not isinstance(self.invariants, list | tuple):
            raise InvalidInput(f"the claim {self.id!r} needs a list of invariants: invariants=[...].")
        if self.bound is None and not self.invariants:
            raise InvalidInput(f"the claim {self.id!r} says nothing. Give it a bound or invariants.")
        if self.potential is not None and (self.bound is None or not callable(self.potential)):
            raise InvalidInput(
                f"the potential of {self.id!r} must be a function, and needs a bound to prove."
            )
        if isinstance(self.potential, Multiplicative) and self.ranking is None:
            object.__setattr__(self, "ranking", self.potential.unrounded())
        object.__setattr__(self, "invariants", tuple(map(_as_invariant, self.invariants)))

    def speaks_of(self, game: Game) -> bool:
        """Say whether the claim is about this game: its learner, its target and whatever `applies` asks for."""
        kind = getattr(game.learner, "subject_type", type(game.learner))
        if not (game.in_class or self.any_target) or self.learner not in (None, kind):
            return False
        is_unconditional = self.bound is None and self.applies is None
        if (self.count == "regret") != (game.count == "regret") and not is_unconditional:
            return False  # A claim about mistakes counts on labels that fit a target, and one about regret on a horizon.
        return self.applies is None or bool(self._ask(self.applies, game))

    def require_known_names(self, game: Game) -> None:
        """Raise InvalidInput if the potential or an invariant has a parameter that the game cannot supply."""
        if self.potential is not None:
            require_known(
                parameter_names(self.potential),
                game,
                f"the potential of {self.id}",
                of_rounds=False,
            )
        for invariant in self.invariants:
            require_known(invariant.needs, game, f"the invariant {invariant.name!r}")

    def depends_on_target(self, game: Game) -> bool:
        """Say whether the bound differs from target to target in this game."""
        if callable(self.bound):
            return "target" in signature(self.bound).parameters
        return "relevant" not in game.parameters and bool(re.search(r"\brelevant\b", str(self.bound)))

    def bound_in(self, game: Game) -> Bound | None:
        """Return the claim's bound in this game, or None if it has none. If that depends on the target, return the largest."""
        if self.bound is None:
            return None
        if self.depends_on_target(game):
            return max(self.bounds_by_target(game).values(), key=lambda bound: bound.exact)
        bound = self._ask(self.bound, game) if callable(self.bound) else self.bound
        return evaluate(bound, game.parameters, self.strict)

    def bounds_by_target(self, game: Game) -> dict[Formula, Bound]:
        """Return the bound for each target of the game."""
        subject = f"the bound of {self.id} depends on the target"
        if game.shifts:
            raise InvalidInput(
                f"{subject}, and under --shifts a run has several. Bound it by the class's sizes."
            )
        targets = list(filter(None, islice(game.candidate_targets(), MOST_TARGETS + 1)))
        if not 0 < len(targets) <= MOST_TARGETS or (game.target is None and game.space.attributes is None):
            raise InvalidInput(
                f"{subject}, so it needs a --target, or at most {MOST_TARGETS:,} of them in a finite universe."
            )
        parameters, bounds = game.parameters, {}
        if callable(self.bound):
            for name in sorted(parameter_names(self.bound)):
                require_among(f"parameter of the bound of {self.id},", name, ["target", "game", *parameters])

        @cache
        def evaluated(bound: str, relevant: int) -> Bound:
            return evaluate(bound, {"relevant": relevant, **parameters}, self.strict)

        for target in targets:
            bound = self.bound
            if callable(bound):
                offered = {**parameters, "game": game, "target": target}
                bound = self._ask(bound, **arguments_for(bound, offered))
            bounds[target] = evaluated(str(bound), len(target.attributes))
        return bounds

    def _ask(self, function: Callable[..., object], /, *arguments: object, **keywords: object) -> Any:
        """Call one of the claim's functions, and blame the claim if that raises."""
        advice = "Its bound and `applies` take the game, and a bound may take `target`."
        with blaming(f"the claim {self.id!r}", advice):
            return function(*arguments, **keywords)

    @property
    def text(self) -> str:
        """Return the claim's statement in one line."""
        if self.statement:
            return self.statement
        if self.bound is None:
            return "; ".join(invariant.name for invariant in self.invariants)
        bound = self.bound
        if callable(bound):
            takes_target = "target" in signature(bound).parameters
            bound = "a function of the target" if takes_target else "a function of the game"
        return f"{self.count} {'<' if self.strict else '≤'} {bound}"


def _as_invariant(given: Any) -> Invariant:
    """Return an Invariant as it is, and wrap a bare function in one that is named after it."""
    return (
        given if isinstance(given, Invariant) else Invariant(getattr(given, "__name__", "invariant"), given)
    )


@dataclass(frozen=True)
class Lemma:
    """A Lemma is a statement that needs no game. `counterexample(size)` searches every case of that size for one
    that breaks it.
    """

    id: str
    _: KW_ONLY
    text: str
    source: str
    counterexample: Callable[[int], str | None]
    size_name: str
    sizes: range
    method: str = "exhaustive"
    count: Count = "mistakes"
    kind: Kind = "theorem"
