"""`adversary diff`"""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from adversary.cli import exits, options

if TYPE_CHECKING:
    from adversary.states.conventions import Convention


@options.takes_convention
def diff(
    one: Annotated[str, Argument(metavar="A", help="A learner, such as a reference solution.")],
    other: Annotated[
        str, Argument(metavar="B", help="Another. A.name=value and B.name=value go to one of them.")
    ],
    parameters: options.Parameters = None,
    target: options.Target = None,
    concept_class: options.ConceptClass = None,
    universe: options.Universe = None,
    examples: options.Examples = None,
    fpl: options.Fpl = 0,
    fnl: options.Fnl = 0,
    noise: options.Noise = 0,
    shifts: options.Shifts = 0,
    *,
    convention: "Convention",
    no_symmetry: options.NoSymmetry = False,
    time: options.Time = 30,
    memory: options.Memory = options.DEFAULT_MEMORY,
    seed: options.Seed = 0,
    form: options.Format = "table",
    as_json: options.Json = False,
) -> None:
    """Find a shortest sequence on which two learners predict differently, or prove that there is none."""
    from adversary.cli import output
    from adversary.jobs.diff import DiffJob
    from adversary.reports.terminal import results, widgets
    from adversary.results import files
    from adversary.specs.game_spec import GameSpec
    from adversary.specs.learner_spec import assignments

    form = output.chosen_format(form, as_json)
    spec = GameSpec(
        one,
        assignments(parameters or ()),
        target,
        concept_class,
        universe,
        examples,
        fpl,
        fnl,
        convention=convention,
        noise=noise,
        shifts=shifts,
    )
    outcome = output.run_job(DiffJob(spec, other, not no_symmetry, seed), time, memory)
    if form == "json":
        sys.stdout.write(files.as_json(outcome.result))
    else:
        widgets.emit(results.diff_report(outcome.result))
    codes = {"alike": 0, "different": exits.REFUTED, "open": exits.LEFT_OPEN}
    sys.exit(exits.INTERRUPTED if outcome.interrupted else codes[outcome.result.status])
