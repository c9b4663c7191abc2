"""The arguments and options that several commands share."""

import functools
import inspect
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar, cast

from typer import Argument, Option

from learners.containers import without
from learners.errors import InvalidInput, require_among

if TYPE_CHECKING:
    from adversary.specs.game_spec import GameSpec
    from adversary.states.conventions import Convention
    from learners.games.rounds import Count

Learner = Annotated[
    str,
    Argument(
        metavar="LEARNER",
        help="A name from `adversary list`, my.py:Name, package.module:Name, or my.py with three functions.",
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
TraceFile = Annotated[Path, Argument(metavar="TRACE", help="A file that --out saved.", readable=False)]
Bound = Annotated[str | None, Option(metavar="EXPR", help='A bound to judge: "3*k*log2(n)+2".')]
Key = Annotated[
    str | None,
    Option(
        metavar="FILE.py:NAME",
        help="A function from a model or state to the data that decides its behaviour.",
    ),
]
Workers = Annotated[
    int | None, Option(metavar="N", min=1, max=1024, help="Processes to use. By default, one a core.")
]
Engine = Annotated[str, Option(metavar="NAME", help="auto, exhaustive, guided, z3 or hypothesis.")]
Plot = Annotated[
    Path | None, Option(metavar="FILE", help="Draw a chart: .png, .svg or .pdf.", readable=False)
]
Time = Annotated[float, Option(metavar="SECONDS", help="Stop after this long, with what is known.")]
Memory = Annotated[float, Option(metavar="MB", help="Stop at this much memory, with what is known.")]
Seed = Annotated[int, Option(help="Makes random choices repeatable.")]
NoSymmetry = Annotated[bool, Option("--no-symmetry", help="Ignore the learner's symmetric = True.")]
Out = Annotated[
    Path | None, Option(metavar="FILE", help="Save the result and its traces as JSON.", readable=False)
]
Certificate = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="Save the evidence for `adversary verify`. That may take --time again.",
        readable=False,
    ),
]
Json = Annotated[bool, Option("--json", help="Short for --format json.")]
Format = Annotated[str, Option("--format", metavar="table|json", help="How to print the result.")]
Target = Annotated[str | None, Option(metavar="FORMULA", help='One target: "a1 | ~a2 & a3".')]
Universe = Annotated[
    str | None, Option(metavar="U|infinite", help="Examples have at most n of this many attributes.")
]
Examples = Annotated[str | None, Option(metavar="LIST", help='Only these examples: "a1 a3; a2; {}".')]
Fpl = Annotated[int, Option(metavar="N", help="Negative examples that may be shown as positive.")]
Fnl = Annotated[int, Option(metavar="N", help="Positive examples that may be shown as negative.")]
Noise = Annotated[
    int,
    Option(metavar="M", help="Labels that may differ from the target's. Every round counts as it is shown."),
]
Shifts = Annotated[
    int, Option(metavar="S", help="How often another member of the class may replace the target.")
]
ClaimId = Annotated[str | None, Option("--claim", metavar="ID", help="Use this claim's counterexample.")]

DEFAULT_MEMORY = 4096
Made = TypeVar("Made")


def grouping(build: Callable[..., object], name: str) -> Callable[[Callable[..., Made]], Callable[..., Made]]:
    """A decorator: the command's parameter `name` is made by `build`, whose own parameters take its place.

    One that the command declares itself is left to it, and `build` gets its default, even through an inner grouping.
    """

    def decorate(command: Callable[..., Made]) -> Callable[..., Made]:
        own = inspect.signature(command).parameters
        shared = without(inspect.signature(build).parameters, own)

        @functools.wraps(command)
        def grouped(**arguments: object) -> Made:
            given = {each: arguments.pop(each) for each in shared.keys() & arguments}
            return command(**{name: build(**given)}, **arguments)

        parameters = [
            p.replace(kind=p.KEYWORD_ONLY)
            for each in own.values()
            for p in (shared.values() if each.name == name else [each])
        ]
        grouped.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        grouped.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return grouped

    return decorate


def chosen_format(name: str, as_json: bool, formats: Collection[str]) -> str:
    require_among("format", name, formats)
    if as_json and name not in ("table", "json"):
        raise InvalidInput(f"--json and --format {name} disagree. Keep one.")
    return "json" if as_json else name


def _table_or_json(form: Format = "table", as_json: Json = False) -> str:
    return chosen_format(form, as_json, ["table", "json"])


takes_format = grouping(_table_or_json, "output_format")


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
) -> "Convention":
    from adversary.states.conventions import Convention

    return Convention(predict, learn, example_form, labels, exact)


takes_convention = grouping(_convention, "convention")


def _setting(
    parameters: Parameters = None,
    target: Target = None,
    concept_class: ConceptClass = None,
    universe: Universe = None,
    examples: Examples = None,
    fpl: Fpl = 0,
    fnl: Fnl = 0,
    noise: Noise = 0,
    shifts: Shifts = 0,
) -> "GameSpec":
    """The rules of a game, which has no learner yet."""
    from adversary.specs.game_spec import GameSpec
    from adversary.specs.learner_spec import assignments

    given = assignments(parameters or ())
    return GameSpec(
        "", given, target, concept_class, universe, examples, fpl, fnl, noise=noise, shifts=shifts
    )


takes_setting = grouping(_setting, "setting")


@takes_convention
@takes_setting
def _spec(
    learner: Learner,
    setting: "GameSpec",
    count: Annotated[
        str,
        Option(metavar="WHAT", help="mistakes, false-positives, false-negatives, or cost (with queries)."),
    ] = "mistakes",
    bound: Bound = None,
    key: Key = None,
    *,
    convention: "Convention",
) -> "GameSpec":
    return replace(
        setting, learner=learner, count=cast("Count", count), bound=bound, key=key, convention=convention
    )


takes_game = grouping(_spec, "spec")
