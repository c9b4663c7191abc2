"""The commands that play many games."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from adversary.cli import exits, options

if TYPE_CHECKING:
    from adversary.recipes import Recipe


def audit(
    wanted: Annotated[
        list[str] | None,
        Argument(
            metavar="[FILTER]...",
            help="Only claims whose id, source, kind or learner has this in it.",
            show_default=False,
        ),
    ] = None,
    out_dir: Annotated[
        Path | None, Option(metavar="DIR", help="Save each counterexample here as a trace.")
    ] = None,
    workers: options.Workers = None,
    time: options.Time = 60,
    memory: options.Memory = options.DEFAULT_MEMORY,
    form: options.Format = "table",
    as_json: options.Json = False,
) -> None:
    """Try every claim of the two papers."""
    from collections import Counter

    from adversary import files
    from adversary.audit import planned_trials, run_trials
    from adversary.cli import output
    from adversary.pools import local_pool
    from adversary.reports import layout
    from adversary.reports.audit import audit_json, audit_report

    form = output.chosen_format(form, as_json)
    trials = planned_trials(wanted or ())
    if out_dir is not None:
        files.make_folder(out_dir)
    with output.progress_bar("games") as progress, local_pool(workers) as pool:
        trials = run_trials(trials, pool, time, memory, progress)
    saved: Counter[str] = Counter()
    for trial in trials:
        if out_dir is not None and trial.result is not None and trial.verdict == "refuted":
            saved[trial.id] += 1
            suffix = f"-{saved[trial.id]}" if saved[trial.id] > 1 else ""
            files.save(trial.result.about(trial.id), out_dir / f"{trial.id}{suffix}.json")
    if form == "json":
        sys.stdout.write(files.as_json(audit_json(trials)))
    else:
        layout.emit(audit_report(trials))
    if any(
        trial.verdict == "refuted" and trial.judged and trial.judged.kind != "erratum" for trial in trials
    ):
        sys.exit(exits.REFUTED)
    sys.exit(exits.LEFT_OPEN if any(trial.verdict != trial.expected for trial in trials) else 0)


@options.takes_game
def sweep(
    recipe: "Recipe",
    claim: Annotated[str | None, Option(metavar="ID", help="Compare with this claim's bound.")] = None,
    engine: options.Engine = "auto",
    out_dir: Annotated[
        Path | None, Option(metavar="DIR", help="Save each cell here. A rerun resumes.")
    ] = None,
    plot: options.Plot = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the cells on this Dask cluster.")
    ] = None,
    workers: options.Workers = None,
    no_symmetry: options.NoSymmetry = False,
    time: options.Time = 30,
    memory: options.Memory = options.DEFAULT_MEMORY,
    seed: options.Seed = 0,
    form: Annotated[
        str, Option("--format", metavar="table|csv|json|latex", help="How to print the result.")
    ] = "table",
    as_json: options.Json = False,
) -> None:
    """Search a grid of games, such as n=2..16 k=1,2."""
    from functools import partial

    from adversary import files
    from adversary.api import engine_named, require_engine
    from adversary.budget import positive
    from adversary.cli import output
    from adversary.jobs import SearchJob
    from adversary.reports import layout, plots
    from adversary.reports import sweeps as reports
    from adversary.sweeps import grid, running, sources
    from adversary.sweeps.cell import CellTask

    writers = {"csv": reports.sweep_csv, "json": reports.sweep_json, "latex": reports.sweep_latex}
    form = output.chosen_format(form, as_json, ["table", *writers])
    axes, combinations = grid.cells_of(recipe.parameters)
    require_engine(engine)
    if plot is not None:
        plots.require_plottable(plot)
    if out_dir is not None:
        files.make_folder(out_dir)
    cells, interrupted = [running.Cell(values) for values in combinations], False
    job = SearchJob(recipe, partial(engine_named, engine), not no_symmetry, seed)
    bundle = sources.bundle_for(
        recipe.users_references(value for values in combinations for value in values.values())
    )
    template = CellTask(
        job, positive("--time", time, "seconds"), positive("--memory", memory, "megabytes"), bundle
    )
    try:
        with output.progress_bar("cells") as progress, running.executor_for(scheduler, workers) as executor:
            running.run_cells(cells, template, executor, out_dir, progress)
    except KeyboardInterrupt:
        interrupted = True
    summaries = reports.summaries_of(cells, claim, interrupted)
    title = reports.title_of(recipe, axes)
    if form == "table":
        layout.emit(reports.sweep_table(summaries, axes, title))
    else:
        sys.stdout.write(writers[form](summaries, axes, title))
    if reused := sum(cell.reused for cell in cells):
        print(f"{reused} of {len(cells)} cells were already in {out_dir}.", file=sys.stderr)
    if plot is not None:
        reports.sweep_plot(summaries, axes, title, plot)
    codes = {exits.BAD_INPUT if isinstance(c.outcome, str) else output.exit_code(c.outcome) for c in cells}
    sys.exit(exits.INTERRUPTED if interrupted else min(codes - {0}, default=0))
