"""The command `adversary sweep`, which searches a grid of games."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from adversary import flags
from adversary.cli import exits, options
from learners.containers import without

if TYPE_CHECKING:
    from adversary.specs.game_spec import GameSpec

Budgets = Annotated[str, Option(metavar="N", help="As in search, or several values: 0..2.")]


@flags.takes_game
@options.takes_format("csv", "latex")
def sweep(
    spec: "GameSpec",
    fpl: Budgets = "0",
    fnl: Budgets = "0",
    noise: Budgets = "0",
    shifts: Budgets = "0",
    horizon: Annotated[
        str | None, Option(metavar="T", help="As in search, or several values: 1..20.")
    ] = None,
    optimal: options.Optimal = False,
    claim: Annotated[str | None, Option(metavar="ID", help="Compare with this claim's bound.")] = None,
    guess: Annotated[
        bool, Option(help="If a simple formula fits, search a few more cells to test it.")
    ] = True,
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
    *,
    output_format: str,
) -> None:
    """Search a grid of games, such as n=2..16 k=1,2."""

    from adversary.budget import positive
    from adversary.cli import output
    from adversary.engines import require_engine
    from adversary.jobs.search import SearchJob
    from adversary.jobs.sweep import cells as running
    from adversary.jobs.sweep import grid
    from adversary.jobs.sweep.conjectures import conjectured
    from adversary.reports import plots
    from adversary.reports import sweeps as reports
    from adversary.reports.terminal import widgets
    from adversary.results import files

    writers = {"csv": reports.sweep_csv, "json": reports.sweep_json, "latex": reports.sweep_latex}
    budgets = {"--fpl": fpl, "--fnl": fnl, "--noise": noise, "--shifts": shifts} | (
        {"--horizon": horizon} if horizon else {}
    )
    limits = {flag: grid.budget_axis(flag, text) for flag, text in budgets.items()}
    fixed = {flag: values[0] for flag, values in limits.items() if len(values) == 1}
    spec = spec.in_cell({**spec.parameters, **fixed})
    axes, combinations = grid.cells_of({**spec.parameters, **without(budgets, fixed)})
    require_engine(engine)
    if plot is not None:
        plots.require_plottable(plot)
    if out_dir is not None:
        files.make_folder(out_dir)
    cells, interrupted, conjecture = list(map(running.Cell, combinations)), False, None
    job = SearchJob(spec, engine, not no_symmetry, seed, optimal)
    time, memory = positive("--time", time, "seconds"), positive("--memory", memory, "megabytes")
    try:
        with (
            output.progress_display() as show,
            running.executor_for(scheduler, workers, show) as (executor, progress),
        ):
            run = partial(
                running.run_cells,
                template=job,
                time=time,
                memory=memory,
                executor=executor,
                folder=out_dir,
                progress=progress,
            )
            run(cells)
            conjecture = conjectured(axes, cells, run) if guess else None
        running.refuse_shared_fault(cells)
    except KeyboardInterrupt:
        interrupted = True
    except running.NoWorkers as error:
        if not any(cell.result for cell in cells):
            raise
        print("error:", error, file=sys.stderr)
    found = reports.Sweep(reports.title_of(spec, axes), axes, cells, claim, conjecture)
    if output_format == "table":
        widgets.emit(reports.sweep_table(found))
    else:
        output.write_document(writers[output_format](found), sys.stdout)
    if reused := sum(cell.reused for cell in cells):
        print(f"{reused} of {len(cells)} cells were already in {out_dir}.", file=sys.stderr)
    if plot is not None:
        found.plot(plot)
    codes = {output.exit_code(result) if result else exits.BAD_INPUT for result in found.results}
    sys.exit(exits.INTERRUPTED if interrupted else min(codes - {0}, default=0))
