"""The command that learns from a data file, and the options that describe such a file."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from adversary.cli import options

if TYPE_CHECKING:
    from adversary.data.datasets import Dataset
    from adversary.data.reader import ReadOptions
    from adversary.states.conventions import Convention


def _read_options(
    label: Annotated[
        str | None, Option(metavar="COLUMN", help="The label's column, by name or by number from 1.")
    ] = None,
    positive: Annotated[str | None, Option(metavar="VALUE", help="The label that is positive.")] = None,
    kind: Annotated[
        str | None, Option("--input", metavar="FORMAT", help="csv, tsv, arff, libsvm, jsonl or text.")
    ] = None,
    header: Annotated[
        bool | None,
        Option("--header/--no-header", help="Whether the first row names the columns.", show_default=False),
    ] = None,
    delimiter: Annotated[str | None, Option(metavar="CHAR", help="What separates the cells.")] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="The file's text encoding.")] = None,
    numbers: Annotated[
        str | None, Option(metavar="T|categories", help="A number is present if above T, or is a category.")
    ] = None,
    comma: Annotated[
        str | None, Option(metavar="decimal|thousands", help="Whether a cell 1,200 is 1.2 or 1200.")
    ] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Leave a column out. May be repeated.")
    ] = None,
    word_columns: Annotated[
        list[str] | None,
        Option("--words", metavar="COLUMN", help="Read a column as a bag of words. May be repeated."),
    ] = None,
    skip: Annotated[
        list[int] | None, Option(metavar="LINE", help="Leave a line out. May be repeated.")
    ] = None,
    allow_conflicts: Annotated[
        bool, Option("--allow-conflicts", help="Accept equal rows with opposite labels.")
    ] = False,
    multiline: Annotated[bool, Option("--multiline", help="Accept quoted cells that span lines.")] = False,
) -> "ReadOptions":
    from adversary.data.reader import ReadOptions

    return ReadOptions(
        kind,
        label,
        positive,
        header,
        delimiter,
        encoding,
        numbers,
        tuple(ignore or ()),
        tuple(skip or ()),
        allow_conflicts,
        multiline,
        tuple(word_columns or ()),
        comma,
    )


takes_read_options = options.grouping(_read_options, "reading")


@contextmanager
def opened(file: str, reading: "ReadOptions", *outputs: Path | None) -> Iterator["Dataset"]:
    """A pipe can be read only once, so it is copied to a temporary file."""
    from adversary.data.datasets import read_dataset
    from adversary.jobs.protecting import require_apart

    require_apart(0 if file == "-" else file, *outputs)
    if file != "-" and not (Path(file).is_fifo() or file == "/dev/stdin"):
        yield read_dataset(Path(file), reading)
        return
    with tempfile.TemporaryDirectory() as folder:
        with (
            Path(folder, "data").open("wb") as copy,
            sys.stdin.buffer if file == "-" else open(file, "rb") as pipe,
        ):
            shutil.copyfileobj(pipe, copy)
        yield read_dataset(Path(folder, "data"), reading, "standard input" if file == "-" else file)


@options.takes_convention
@takes_read_options
@options.takes_format
def run(
    learner: options.Learner,
    words: Annotated[
        list[str],
        Argument(metavar="FILE [NAME=VALUE]...", help="The data (- is standard input), and parameters."),
    ],
    *,
    reading: "ReadOptions",
    convention: "Convention",
    passes: Annotated[
        int, Option(metavar="N", min=1, help="Go through the data until consistent, at most N times.")
    ] = 1,
    target: Annotated[
        str | None, Option(metavar="FORMULA", help="A formula that fits every row, so that bounds apply.")
    ] = None,
    concept_class: options.ConceptClass = None,
    bound: options.Bound = None,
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

    files = [word for word in words if "=" not in word or Path(word).exists()]
    if len(files) != 1:
        raise InvalidInput(
            f"run takes one data file, and got {len(files)}. Write: adversary run winnow data.csv."
        )
    spec = GameSpec(
        learner,
        assignments(word for word in words if word not in files),
        target,
        concept_class,
        bound=bound,
        convention=convention,
    )
    spec.accepted()
    if plot is not None:
        plots.require_plottable(plot)
    with opened(files[0], reading, out, plot) as dataset:
        outcome = output.run_job(
            RunJob(spec, dataset, passes, traced=out is not None, printed=output_format == "json"),
            time,
            memory,
            out,
            plot,
        )
    output.conclude(
        outcome,
        output_format,
        out,
        report=data.run_report,
        afterwards=partial(data.mistake_curve, outcome.result, plot) if plot else None,
    )
