"""Invariants: plain functions that receive, by name, whatever they ask for."""

import ast
import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cache, cached_property, partial
from typing import Any

from learners.errors import InvalidInput, excerpt, raised, require_among
from learners.games.calls import for_claims
from learners.games.game import Game
from learners.games.rounds import Position, Round, Tally
from proofs.source_code import Unsupported, source_of

POSITION_NAMES = ("state", "target", "fpl_left", "fnl_left")
ROUND_NAMES = ("after", "x", "truth", "label", "prediction")
COUNTER_NAMES = ("false_positives", "false_negatives", "queries", "mistakes")


@dataclass(frozen=True)
class Invariant:
    """A statement about every reachable state or, if it takes anything of a round, about every round.

    `holds`, `when` and `explain` name what they need: `state`, `target`, `learner`, `concepts`, `fpl_left`,
    `fnl_left`, `noise_left`, `shifts_left`, the game's parameters (`n`, `k`, `noise`, …); of a round `x`, `truth`, `label`, `prediction`
    (None for a query) and `after`, the next state; of the run so far `mistakes`, `false_positives`,
    `false_negatives` and `queries`.

    Args:
        when: the invariant applies only where this is true.
        explain: returns a sentence about a failure, with its witness.
        symmetric: it treats all attributes alike, so a search up to renaming can prove it.
    """

    name: str
    holds: Callable[..., bool]
    _: KW_ONLY
    when: Callable[..., bool] | None = None
    explain: Callable[..., str] | None = None
    symmetric: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not callable(self.holds):
            raise InvalidInput(
                "an invariant is a name and a function: Invariant('positive', lambda state: ...)."
            )

    @cached_property
    def needs(self) -> frozenset[str]:
        functions = (self.holds, self.when, self.explain)
        return frozenset(name for function in functions if function for name in parameter_names(function))

    @cached_property
    def on_rounds(self) -> bool:
        return not self.needs.isdisjoint(ROUND_NAMES)

    @cached_property
    def on_counters(self) -> bool:
        return not self.needs.isdisjoint(COUNTER_NAMES)

    def applies(self, values: Mapping[str, object]) -> bool:
        return self.when is None or self._verdict(self.when, values)

    def broken(self, values: Mapping[str, object]) -> bool:
        return self.applies(values) and not self._verdict(self.holds, values)

    def witness(self, values: Mapping[str, object]) -> str | None:
        return None if self.explain is None else str(call(self.explain, values, self.name))

    def _verdict(self, function: Callable[..., bool], values: Mapping[str, object]) -> bool:
        verdict = call(function, values, self.name)
        if verdict is True or verdict is False or type(verdict).__name__ in ("bool", "bool_"):
            return bool(verdict)
        raise InvalidInput(
            f"the invariant {self.name!r} returned {excerpt(repr(verdict))}. Return True or False."
        )


@cache
def _parameters(function: Callable[..., object]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names that must be given, and those that have a default which a game's value replaces."""
    reserved = (*POSITION_NAMES, *ROUND_NAMES, *COUNTER_NAMES, "learner")
    parameters = inspect.signature(function).parameters.values()
    required = tuple(p.name for p in parameters if p.default is p.empty or p.name in reserved)
    settled = (*required, *_captured(function))
    return required, tuple(p.name for p in parameters if p.name not in settled)


def _captured(function: Callable[..., object]) -> Iterable[str]:
    """The parameters that were fixed on purpose: by a `partial`, or by the idiom `k=k` in a loop."""
    if isinstance(function, partial):
        return function.keywords
    if not (getattr(function, "__defaults__", None) or getattr(function, "__kwdefaults__", None)):
        return ()
    try:
        declared = source_of(function).args
    except Unsupported:
        return ()
    pairs = [
        *zip(declared.args[::-1], declared.defaults[::-1], strict=False),
        *zip(declared.kwonlyargs, declared.kw_defaults, strict=True),
    ]
    return [name.arg for name, default in pairs if isinstance(default, ast.Name) and default.id == name.arg]


def replaced_defaults(function: Callable[..., object], values: Mapping[str, object]) -> list[str]:
    """The parameters whose default, other than None, gives way to another value."""
    parameters = inspect.signature(function).parameters
    return [
        name
        for name in _parameters(function)[1]
        if _has(values, name) and parameters[name].default not in (None, values[name])
    ]


def parameter_names(function: Callable[..., object]) -> tuple[str, ...]:
    return _parameters(function)[0]


def arguments_for(function: Callable[..., object], values: Mapping[str, object]) -> dict[str, object]:
    """Whichever of the values the function names. A default serves only where the game has no such value."""
    required, optional = _parameters(function)
    arguments = {name: values[name] for name in required}
    return (
        arguments | {name: values[name] for name in optional if _has(values, name)} if optional else arguments
    )


def _has(values: Mapping[str, object], name: str) -> bool:
    """Whether the game has a value of that name. A game with no noise or no shifts leaves those names to whoever else uses them."""
    return name in values and (name not in ("noise", "shifts") or values[name] != 0)


def require_known(names: Iterable[str], game: Game, subject: str, of_rounds: bool = True) -> None:
    env = game.rules.start(game.target)._asdict()
    known = ["state", *env, *((*ROUND_NAMES, *COUNTER_NAMES) if of_rounds else ()), *constants(game)]
    for name in sorted(names):
        require_among(f"parameter of {subject},", name, known)


def call(function: Callable[..., object], values: Mapping[str, object], subject: str) -> Any:
    try:
        return function(**arguments_for(function, values))
    except MemoryError:
        raise
    except Exception as error:
        raise InvalidInput(
            f"{subject!r} raised {raised(error)} on the state {excerpt(repr(values.get('state')))}. "
            "It must handle every state of the learner."
        ) from error


def constants(game: Game) -> dict[str, object]:
    """What a claim may name in any position of the game. A budget that the rules do not have is 0."""
    spent = {f"{name}_left": 0 for name in game.budgets}
    return {**spent, **game.parameters, "learner": game.learner, "concepts": game.targets}


def position_values(fixed: Mapping[str, object], position: Position, tally: Tally) -> dict[str, object]:
    return {
        **fixed,
        "state": for_claims(position.state),
        **position.env._asdict(),
        **tally._asdict(),
        "mistakes": tally.false_positives + tally.false_negatives,
    }


def round_values(before: Mapping[str, object], played: Round) -> dict[str, object]:
    return {
        **before,
        **({} if played.shifted is None else played.shifted._asdict()),
        "after": for_claims(played.after.state),
        "x": played.example,
        "truth": played.truth,
        "label": played.label,
        "prediction": played.prediction,
    }
