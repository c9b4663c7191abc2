"""The commands that look at learners and saved traces."""

import sys
from typing import Annotated

from typer import Argument

from adversary.cli import options

OptionalLearner = Annotated[
    str | None, Argument(metavar="[LEARNER]", help="A built-in learner, or my.py:Name.", show_default=False)
]


def list_learners(
    learner: OptionalLearner = None, form: options.Format = "table", as_json: options.Json = False
) -> None:
    """List the learners, or one learner's parameters and claims."""
    from adversary import files
    from adversary.cli import output
    from adversary.reports import listing, terminal
    from adversary.results import FORMAT

    form = output.chosen_format(form, as_json)
    learners = listing.descriptions() if learner is None else [listing.description(learner)]
    if form == "json":
        sys.stdout.write(files.as_json({"format": FORMAT, "learners": learners}))
    else:
        terminal.emit(listing.overview(learners) if learner is None else listing.details(learners[0]))


def show(
    file: options.TraceFile,
    claim: options.ClaimId = None,
    form: options.Format = "table",
    as_json: options.Json = False,
) -> None:
    """Print a saved trace."""
    from adversary import files
    from adversary.cli import output
    from adversary.reports import terminal
    from adversary.reports.proofs import obligations_report

    form = output.chosen_format(form, as_json)
    result = files.load(file)
    result = result if claim is None else result.about(claim)
    if form == "json":
        sys.stdout.write(files.as_json(result))
    else:
        terminal.emit([*terminal.result_report(result), *obligations_report(result)])


def replay(
    file: options.TraceFile,
    learner: OptionalLearner = None,
    parameters: options.Parameters = None,
    claim: options.ClaimId = None,
    bound: options.Bound = None,
    key: options.Key = None,
    time: options.Time = 30,
    memory: options.Memory = options.DEFAULT_MEMORY,
    out: options.Out = None,
    form: options.Format = "table",
    as_json: options.Json = False,
) -> None:
    """Run a saved trace again, on its own learner or on another."""
    from adversary import files
    from adversary.cli import output
    from adversary.jobs import ReplayJob
    from adversary.parameters import assignments

    form = output.chosen_format(form, as_json)
    saved = files.load(file)
    saved = saved if claim is None else saved.about(claim)
    words = list(parameters or ())
    if learner is not None and "=" in learner and ":" not in learner.partition("=")[0]:
        words.insert(0, learner)
        learner = None
    outcome = output.run_job(ReplayJob(saved, learner, assignments(words), bound, key), time, memory, out)
    output.conclude(outcome, form, out)
