"""Invariants and potentials are plain functions, which this module calls with whatever they name as parameters."""

import ast
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cache, cached_property, partial
from typing import Any

from learners.errors import InvalidInput, excerpt, raised, require_among
from learners.games.calls import for_claims
from learners.games.game import Game
from learners.games.rounds import Position, Round, Tally
from learners.origins import signature
from proofs.source_code import Unsupported, source_of

POSITION_NAMES = ("state", "target", "fpl_left", "fnl_left")
ROUND_NAMES = ("after", "x", "truth", "label", "prediction")
COUNTER_NAMES = ("false_positives", "false_negatives", "queries", "mistakes", "target_errors")


@dataclass(frozen=True)
class Invariant:
    """An Invariant is a statement about every reachable state or, if it names anything of a round, about every round.

    `holds`, `when` and `explain` name what they need: `state`, `target`, `learner`, `concepts`, `fpl_left`,
    `fnl_left`, `noise_left`, `shifts_left`, the game's parameters (`n`, `k`, `noise`, …); of a round `x`, `truth`, `label`, `prediction`
    (None for a query) and `after`, the next state; of the run so far `mistakes`, `false_positives`,
    `false_negatives`, `queries` and `target_errors`.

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
        """Return the names of the values that the invariant's functions must be given."""
        functions = (self.holds, self.when, self.explain)
        return frozenset(name for function in functions if function for name in parameter_names(function))

    @cached_property
    def on_rounds(self) -> bool:
        """Say whether the invariant is about rounds, rather than states."""
        return not self.needs.isdisjoint(ROUND_NAMES)

    @cached_property
    def on_counters(self) -> bool:
        """Say whether the invariant reads how many mistakes or queries a run has had."""
        return not self.needs.isdisjoint(COUNTER_NAMES)

    def applies(self, values: Mapping[str, object]) -> bool:
        return self.when is None or self._verdict(self.when, values)

    def broken(self, values: Mapping[str, object]) -> bool:
        """Say whether the invariant applies to these values and fails on them."""
        return self.applies(values) and not self._verdict(self.holds, values)

    def witness(self, values: Mapping[str, object]) -> str | None:
        """Return the invariant's own sentence about a failure on these values, if it has `explain`."""
        return None if self.explain is None else str(call(self.explain, values, self.name))

    def _verdict(self, function: Callable[..., bool], values: Mapping[str, object]) -> bool:
        verdict = call(function, values, self.name)
        if type(verdict).__name__ in ("bool", "bool_"):  # Python's or numpy's
            return bool(verdict)
        raise InvalidInput(
            f"the invariant {self.name!r} returned {excerpt(repr(verdict))}. Return True or False."
        )


@cache
def _parameters(function: Callable[..., object]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the parameters that a function must be given, and those whose default gives way to a value of the game."""
    reserved = (*POSITION_NAMES, *ROUND_NAMES, *COUNTER_NAMES, "learner")
    parameters = signature(function).parameters
    required = tuple(name for name, own in parameters.items() if own.default is own.empty or name in reserved)
    settled = (*required, *_captured(function))
    return required, tuple(name for name in parameters if name not in settled)


def _captured(function: Callable[..., object]) -> Iterable[str]:
    """Return the parameters of a function that were fixed on purpose: by a `partial`, or by the idiom `k=k` in a loop."""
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
    """Return the parameters of a function whose default, other than None, gives way to a different one of the values."""
    parameters = signature(function).parameters
    return [
        name
        for name in _parameters(function)[1]
        if _has(values, name) and parameters[name].default not in (None, values[name])
    ]


def parameter_names(function: Callable[..., object]) -> tuple[str, ...]:
    """Return the names of the parameters that a claim's function must be given."""
    return _parameters(function)[0]


def arguments_for(function: Callable[..., object], values: Mapping[str, object]) -> dict[str, object]:
    """Return those of the values that the function has parameters for. A default serves only where there is no value."""
    required, optional = _parameters(function)
    return {name: values[name] for name in required + optional if name in required or _has(values, name)}


def _has(values: Mapping[str, object], name: str) -> bool:
    """Say whether a game's values include this name. A `noise` or `shifts` of 0 does not count, so a default can
    use the name.
    """
    return name in values and (name not in ("noise", "shifts") or values[name] != 0)


def require_known(names: Iterable[str], game: Game, subject: str, of_rounds: bool = True) -> None:
    """Raise InvalidInput unless the game has a value for each name. Those of a round count only with `of_rounds`."""
    env = game.rules.start(game.target)._asdict()
    known = ["state", *env, *((*ROUND_NAMES, *COUNTER_NAMES) if of_rounds else ()), *constants(game)]
    for name in sorted(names):
        require_among(f"parameter of {subject},", name, known)


def call(function: Callable[..., object], values: Mapping[str, object], subject: str) -> Any:
    """Call a claim's function with the values that it names, and report an exception from it as a fault of `subject`."""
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
    """Return the values that a claim may name in any position of the game. A budget that the rules lack has 0 left."""
    spent = {f"{name}_left": 0 for name in game.budgets if name != "horizon"}
    return {**spent, **game.parameters, "learner": game.learner, "concepts": game.targets}


def position_values(fixed: Mapping[str, object], position: Position, tally: Tally) -> dict[str, object]:
    """Return the values that a claim may name in one position, after a run that had these counts."""
    return {
        **fixed,
        "state": for_claims(position.state),
        **position.env._asdict(),
        **tally._asdict(),
        "mistakes": tally.false_positives + tally.false_negatives,
    }


def round_values(before: Mapping[str, object], played: Round) -> dict[str, object]:
    """Return the values that a claim may name about one round, given those of the position before it."""
    return {
        **before,
        **({} if played.shifted is None else played.shifted._asdict()),
        "after": for_claims(played.after.state),
        "x": played.example,
        "truth": played.truth,
        "label": played.label,
        "prediction": played.prediction,
    }
