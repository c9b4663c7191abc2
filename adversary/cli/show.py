"""The commands that look at learners and saved traces."""

import gc
import io
import math
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from adversary.cli import options

if TYPE_CHECKING:
    from adversary.results.records import Result
    from adversary.states.conventions import Convention

OptionalLearner = Annotated[
    str | None, Argument(metavar="[LEARNER]", help="A built-in learner, or my.py:Name.", show_default=False)
]


@options.takes_format
def list_learners(
    learner: OptionalLearner = None,
    *,
    output_format: str,
) -> None:
    """List the learners, or one learner's parameters and claims."""
    from adversary.cli import output
    from adversary.reports.terminal import listing
    from adversary.results.records import FORMAT
    from learners.algorithms import BUILT_IN

    learners = [listing.description(name) for name in (BUILT_IN if learner is None else [learner])]
    report = listing.overview(learners) if learner is None else listing.details(learners[0])
    output.present({"format": FORMAT, "learners": learners}, output_format, report)


def _loaded(file: Path, claim: str | None, out: Path | None) -> "Result":
    """The saved result, or the counterexample to one of its claims. The file must not be the one to write."""
    from adversary.jobs.protecting import require_apart
    from adversary.results import files

    require_apart(file, out)
    gc.disable()  # a long trace is millions of objects with no garbage, and scanning them triples the wait
    try:
        result = files.load(file)
    finally:
        gc.enable()
    return result if claim is None else result.about(claim)


def show(
    file: options.TraceFile,
    claim: options.ClaimId = None,
    step: Annotated[
        int | None, Option(metavar="N", help="Print the whole state after round N; 0 is the start.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write to a file, not the terminal.", readable=False)
    ] = None,
    form: Annotated[
        str, Option("--format", metavar="table|json|html|latex|pytest|itf", help="How to print it.")
    ] = "table",
    as_json: options.Json = False,
) -> None:
    """Print a saved trace."""
    from adversary.cli import output
    from adversary.reports.export import html, itf, latex, pytest_file
    from adversary.reports.terminal import traces, widgets
    from adversary.reports.terminal.results import full_report
    from adversary.results import files
    from learners.errors import InvalidInput

    writers = {
        "json": files.as_json,
        "html": html.html_page,
        "latex": latex.trace_table,
        "pytest": pytest_file.regression_test,
        "itf": itf.itf_trace,
    }
    form = options.chosen_format(form, as_json, ["table", *writers])
    if step is not None and form != "table":
        raise InvalidInput(f"--step prints a table, so it cannot go with --format {form}. Drop one.")
    result = _loaded(file, claim, out)
    stream = sys.stdout if out is None else io.StringIO()
    if form != "table":
        output.write_document(writers[form](result), stream)
    elif step is not None:
        widgets.emit(traces.step_report(result.trace, step), stream)
    else:
        widgets.emit(full_report(result, math.inf), stream)
    if isinstance(stream, io.StringIO) and out is not None:
        files.write_atomically(out, stream.getvalue())


@options.takes_convention
@options.takes_format
def replay(
    file: options.TraceFile,
    learner: OptionalLearner = None,
    parameters: options.Parameters = None,
    claim: options.ClaimId = None,
    bound: options.Bound = None,
    key: options.Key = None,
    *,
    convention: "Convention",
    time: options.Time = 30,
    memory: options.Memory = options.DEFAULT_MEMORY,
    out: options.Out = None,
    output_format: str,
) -> None:
    """Run a saved trace again, on its own learner or on another."""
    from adversary.cli import output
    from adversary.jobs.replay import replaying
    from adversary.reports.terminal.results import comparison_report
    from adversary.specs.learner_spec import learner_and_assignments

    saved = _loaded(file, claim, out)
    learner, given = learner_and_assignments(learner, parameters or ())
    outcome = output.run_job(
        partial(replaying, saved, learner, given, bound, key, convention), time, memory, out
    )
    if learner is None and not given:
        output.conclude(outcome, output_format, out)
    output.conclude(outcome, output_format, out, report=partial(comparison_report, saved.trace))
