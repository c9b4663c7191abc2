"""The command `adversary run`, which has a learner learn from a data file."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from adversary import flags
from adversary.cli import options
from adversary.data.options import ReadOptions

if TYPE_CHECKING:
    from adversary.jobs.run import DataFile
    from adversary.states.conventions import Convention


@contextmanager
def opened(file: str, reading: ReadOptions, *outputs: Path | None) -> Iterator["DataFile"]:
    """Yield a data file for a job to read within its limits, and refuse it if it is one of the outputs.

    A pipe can be read only once, so it is copied to a temporary file.
    """
    from adversary.jobs.protecting import require_apart
    from adversary.jobs.run import DataFile

    source, name = (0, "standard input") if file == "-" else (file, file)
    require_apart(source, *outputs)
    if file not in ("-", "/dev/stdin") and not Path(file).is_fifo():
        yield DataFile(Path(file), reading, name)
        return
    with tempfile.TemporaryDirectory() as folder:
        with open(source, "rb") as pipe, (path := Path(folder, "data")).open("wb") as copy:
            shutil.copyfileobj(pipe, copy)
        yield DataFile(path, reading, name)


@flags.takes_convention
@options.takes_read_options
@options.takes_format()
def run(
    learner: flags.Learner,
    arguments: Annotated[
        list[str],
        Argument(metavar="FILE [NAME=VALUE]...", help="The data (- is standard input), and parameters."),
    ],
    *,
    reading: ReadOptions,
    convention: "Convention",
    passes: Annotated[
        int, Option(metavar="N", min=1, help="Go through the data until consistent, at most N times.")
    ] = 1,
    target: Annotated[
        str | None, Option(metavar="FORMULA", help="A formula that fits every row, so that bounds apply.")
    ] = None,
    concept_class: flags.ConceptClass = None,
    bound: flags.Bound = None,
    plot: options.Plot = None,
    time: Annotated[
        float | None, Option(metavar="SECONDS", help="Stop after this long. By default, no limit.")
    ] = None,
    memory: options.Memory = options.DEFAULT_MEMORY,
    out: options.Out = None,
    output_format: str,
) -> None:
    """Learn from a data file, in its own order."""
    from adversary.cli import output
    from adversary.jobs.run import RunJob
    from adversary.reports import plots
    from adversary.reports.terminal import data
    from adversary.specs.game_spec import GameSpec
    from adversary.specs.learner_spec import assignments
    from learners.errors import InvalidInput

    files = [word for word in arguments if "=" not in word or Path(word).exists()]
    if len(files) != 1:
        raise InvalidInput(
            f"run takes one data file, and got {len(files)}. Write: adversary run winnow data.csv."
        )
    spec = GameSpec(
        learner,
        assignments(word for word in arguments if word not in files),
        target,
        concept_class,
        bound=bound,
        convention=convention,
    )
    spec.accepted()
    if plot is not None:
        plots.require_plottable(plot)
    with opened(files[0], reading, out, plot) as file:
        job = RunJob(spec, file, passes, traced=out is not None, printed=output_format == "json")
        outcome = output.run_job(job, time, memory, out, plot)
    output.conclude(
        outcome,
        output_format,
        out,
        report=data.run_report,
        afterwards=partial(data.mistake_curve, outcome.result, plot) if plot else None,
    )
