"""Running the cells of a sweep on an Executor, and keeping each as soon as it is done."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from adversary.jobs.search import SearchJob
from adversary.jobs.sweep.cell import run_cell
from adversary.jobs.sweep.staleness import bundle_for, code_digest, digest_of, file_digest
from adversary.results import files
from adversary.results.records import Result
from adversary.workers.pool import as_finished, local_pool
from learners.errors import InvalidInput, described, missing_extra

_SECONDS_FOR_A_WORKER = 10
Progress = Callable[[str], None]


class NoWorkers(InvalidInput):
    """A NoWorkers ends a sweep whose cluster has no worker. The cells that have finished still stand."""


@dataclass
class Cell:
    """A Cell is one game of a sweep: the values of its parameters, and its result or the reason why it has none."""

    parameters: Mapping[str, Any]
    result: Result | None = None
    error: str = "not run"  # why it has no result
    reused: bool = False


def refuse_shared_fault(cells: Sequence[Cell]) -> None:
    """Raise the error that every cell of a sweep has failed with, if there is one, since the fault is then the
    sweep's own.
    """
    if all(not cell.result and cell.error == cells[0].error for cell in cells):
        raise InvalidInput(cells[0].error)


@contextmanager
def executor_for(
    scheduler: str | None, workers: int | None, progress: Progress
) -> Iterator[tuple[Executor, Progress]]:
    """Yield an Executor on the Dask cluster at this address, or else on a pool of local processes.

    With it comes the function to call while waiting. That shows the progress, and raises if the workers have gone.
    """
    if scheduler is None:
        with local_pool(workers) as pool:
            yield pool, progress
        return
    if workers is not None:
        raise InvalidInput("a cluster brings its own workers. Drop --workers or --scheduler.")
    try:
        from distributed import Client
    except ImportError:
        raise missing_extra("--scheduler", "cluster") from None
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InvalidInput(
            f"cannot reach a Dask scheduler at {scheduler}: {error}. Check the address."
        ) from error

    def while_there_are_workers(activity: str) -> None:
        progress(activity)
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        except OSError:  # which is a TimeoutError if the scheduler still answers
            raise NoWorkers(
                f"the cluster at {scheduler} has had no workers for {_SECONDS_FOR_A_WORKER} s. "
                f"Start one with `dask worker {scheduler}`, or drop --scheduler."
            ) from None

    with client:
        while_there_are_workers("waiting for a worker")
        yield client.get_executor(pure=False), while_there_are_workers


def run_cells(
    cells: Sequence[Cell],
    template: SearchJob,
    time: float,
    memory: float,
    executor: Executor,
    folder: Path | None,
    progress: Progress,
) -> None:
    """Search each cell that has no fresh result in `folder`.

    Results are filled in as they come, so an interrupted sweep keeps them.
    """
    bundle = bundle_for(
        template.spec.users_references(text for cell in cells for text in cell.parameters.values())
    )
    code, running = code_digest(bundle), {}
    limits = {"time_limit": time, "memory_limit": memory}
    for cell in cells:
        job = replace(template, spec=template.spec.in_cell(cell.parameters))
        path = folder and folder / _file_name(cell, job, code)
        if path and (saved := _saved(path, limits)):
            cell.result, cell.reused = saved, True
        else:
            running[executor.submit(run_cell, job, time, memory, bundle)] = cell, path
    for future, (cell, path) in as_finished(running, "cells", progress):
        try:
            result = cell.result = future.result()
        except Exception as error:  # each Executor has its own errors for a worker that died
            cell.error = (
                str(error) if isinstance(error, InvalidInput) else f"its worker failed: {described(error)}"
            )
        else:
            if path:
                files.save(replace(result, statistics=result.statistics | limits), path)


def _file_name(cell: Cell, job: SearchJob, code: str) -> str:
    """Return the name of a cell's file: its parameters, and then a digest of its job and of the code."""
    spec = replace(job.spec, parameters=dict(sorted(job.spec.parameters.items())))
    key = digest_of((replace(job, spec=spec), code))
    values = ",".join(f"{name.lstrip('-')}={value}" for name, value in sorted(cell.parameters.items()))
    label = re.sub(r"[^\w=,.]+", "-", values, flags=re.ASCII)
    return f"{label[:80]}-{key[:16]}.json"


def _saved(path: Path, limits: Mapping[str, float]) -> Result | None:
    """Return a cell's saved result, or None if one of its files has changed, or if it was left open under lower
    limits than these.
    """
    try:
        result = files.load(path)
    except InvalidInput:
        return None
    figures = result.statistics
    is_fresh = all(file_digest(source) == digest for source, digest in figures.get("sources", {}).items())
    is_settled = result.status == "unbounded" or (
        result.status == "exact" and all(claim.verdict != "open" for claim in result.claims)
    )
    had_as_much = all(figures.get(name, 0) >= limit for name, limit in limits.items())
    return result if is_fresh and (is_settled or had_as_much) else None
