"""The flags that describe a game. They are declared once, for the commands and for a game that is given as text."""

import functools
import inspect
import os
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, cast

from typer import Argument, Option, Typer
from typer.main import get_command

from learners.containers import only, without
from learners.errors import InvalidInput
from learners.origins import signature

if TYPE_CHECKING:
    from adversary.specs.game_spec import GameSpec
    from adversary.states.conventions import Convention
    from learners.games.rounds import Count

Learner = Annotated[
    str,
    Argument(
        metavar="LEARNER",
        help="A name from `adversary list`, my.py:Name, package.module:Name, or a file or notebook with one learner.",
    ),
]
ConceptClass = Annotated[
    str | None,
    Option("--class", metavar="NAME", help="The class of targets, or my.py:name. By default, the learner's."),
]
Parameters = Annotated[
    list[str] | None,
    Argument(
        metavar="[NAME=VALUE]...",
        help="Parameters of the learner and its class: n=8 k=2.",
        show_default=False,
    ),
]
Bound = Annotated[str | None, Option(metavar="EXPR", help='A bound to judge: "3*k*log2(n)+2".')]
Key = Annotated[
    str | None,
    Option(
        metavar="FILE.py:NAME",
        help="A function from a model or state to the data that decides its behaviour.",
    ),
]
BudgetOrAny = Annotated[str, Option(metavar="N|any", help="As in search, or any number at all.")]
Made = TypeVar("Made")


def grouping(
    build: Callable[..., object], name: str, **annotations: object
) -> Callable[[Callable[..., Made]], Callable[..., Made]]:
    """Return a decorator that replaces a command's parameter `name` by the parameters of `build`, which then makes its value.

    A parameter that the command declares itself is left to it, and `build` gets its default, even through an inner grouping.
    The `annotations` replace those of the parameters that they name.
    """

    def decorate(command: Callable[..., Made]) -> Callable[..., Made]:
        own = signature(command).parameters
        shared = without(signature(build).parameters, own)

        @functools.wraps(command)
        def grouped(**arguments: object) -> Made:
            return command(**{name: build(**only(arguments, shared))}, **without(arguments, shared))

        parameters = [
            parameter.replace(
                kind=parameter.KEYWORD_ONLY, annotation=annotations.get(parameter.name, parameter.annotation)
            )
            for declared in own.values()
            for parameter in (shared.values() if declared.name == name else [declared])
        ]
        grouped.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        grouped.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return grouped

    return decorate


def _convention(
    predict: Annotated[str | None, Option(metavar="NAME", help="A model's method that predicts.")] = None,
    learn: Annotated[
        str | None, Option(metavar="NAME", help="A model's method that learns from one example.")
    ] = None,
    example_form: Annotated[
        str | None,
        Option(
            "--form",
            metavar="FORM",
            help="A model's x: set, sparse, dense, indices, list, numpy, mask or row.",
        ),
    ] = None,
    labels: Annotated[
        str | None,
        Option(metavar="KIND", help="What a model is told: binary (0, 1), signed (-1, +1) or boolean."),
    ] = None,
    exact: Annotated[
        bool, Option("--exact", help="Run the source with exact fractions for its floats.")
    ] = False,
    prints: Annotated[
        bool, Option("--prints", help="Show what the learner prints, on standard error.")
    ] = False,
) -> "Convention":
    """Return what the flags say of how to call a model. `--prints` goes to every child process, by the environment."""
    from adversary.budget import PRINTS
    from adversary.states.conventions import Convention

    if prints:
        os.environ[PRINTS] = "1"
    return Convention(predict, learn, example_form, labels, exact)


takes_convention = grouping(_convention, "convention")


def _setting(
    parameters: Parameters = None,
    target: Annotated[str | None, Option(metavar="FORMULA", help='One target: "a1 | ~a2 & a3".')] = None,
    concept_class: ConceptClass = None,
    universe: Annotated[
        str | None, Option(metavar="U|infinite", help="Examples have at most n of this many attributes.")
    ] = None,
    examples: Annotated[
        str | None, Option(metavar="LIST", help='Only these examples: "a1 a3; a2; {}".')
    ] = None,
    fpl: Annotated[int, Option(metavar="N", help="Negative examples that may be shown as positive.")] = 0,
    fnl: Annotated[int, Option(metavar="N", help="Positive examples that may be shown as negative.")] = 0,
    noise: Annotated[
        int,
        Option(
            metavar="M", help="Labels that may differ from the target's. Every round counts as it is shown."
        ),
    ] = 0,
    shifts: Annotated[
        int, Option(metavar="S", help="How often another member of the class may replace the target.")
    ] = 0,
    horizon: Annotated[int | None, Option(metavar="T", help="The most rounds in a run.")] = None,
    count: Annotated[
        str,
        Option(
            metavar="WHAT", help="mistakes, false-positives, false-negatives, cost (with queries), or regret."
        ),
    ] = "mistakes",
) -> "GameSpec":
    """Return the rules of a game as the flags give them, in a spec that has no learner yet."""
    from adversary.specs.game_spec import GameSpec
    from adversary.specs.learner_spec import assignments

    given = assignments(parameters or ())
    budgets = {"fpl": fpl, "fnl": fnl, "noise": noise, "shifts": shifts, "horizon": horizon}
    return GameSpec("", given, target, concept_class, universe, examples, budgets, count=cast("Count", count))


takes_setting = grouping(_setting, "setting")


@takes_convention
@takes_setting
def _spec(
    learner: Learner,
    setting: "GameSpec",
    bound: Bound = None,
    key: Key = None,
    *,
    convention: "Convention",
) -> "GameSpec":
    """Return the spec of the learner and the game that the flags describe."""
    return replace(setting, learner=learner, bound=bound, key=key, convention=convention)


takes_game = grouping(_spec, "spec")
_Reference = Annotated[str, Option("--reference", metavar="LEARNER", help="The solution, such as my.py.")]
takes_game_with_reference = grouping(_spec, "spec", learner=_Reference)


@takes_game
def _family(
    spec: "GameSpec",
    fpl: BudgetOrAny = "0",
    fnl: BudgetOrAny = "0",
    noise: BudgetOrAny = "0",
    shifts: BudgetOrAny = "0",
    horizon: Annotated[
        str | None, Option(metavar="T|any", help="As in search, or any number at all.")
    ] = None,
) -> "GameSpec":
    """Return the spec of a game in which a budget may be `any`, as a size may."""
    return replace(
        spec, budgets={"fpl": fpl, "fnl": fnl, "noise": noise, "shifts": shifts, "horizon": horizon}
    )


takes_family = grouping(_family, "spec")


@functools.cache
def _parser() -> Any:
    app = Typer(add_completion=False)
    app.command(add_help_option=False)(_family)
    return get_command(app)


def parse_game(arguments: str | Sequence[str], *more: str) -> "GameSpec":
    """Read the arguments of a command, as one text such as `winnow n=4 --target a1` or as words, and any more words."""
    try:
        words = shlex.split(arguments) if isinstance(arguments, str) else arguments
        spec: GameSpec = _parser().main([*words, *more], standalone_mode=False)
    except InvalidInput:
        raise
    except Exception as error:  # typer does not export the class of its errors
        raise InvalidInput(
            f"cannot read {arguments!r} as a learner and the flags of a game, such as 'winnow --fpl 1': {error}"
        ) from None
    return spec
