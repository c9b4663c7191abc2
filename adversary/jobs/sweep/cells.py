"""Running the cells of a sweep on an Executor, and keeping each as soon as it is done."""

import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from adversary.jobs.search import SearchJob
from adversary.jobs.sweep.cell import CellTask, run_cell
from adversary.jobs.sweep.staleness import code_digest, digest_of, file_digest
from adversary.results import files
from adversary.results.records import Result
from adversary.workers.pool import local_pool
from learners.errors import InvalidInput, described, missing_extra

_SECONDS_FOR_A_WORKER = 10


@dataclass
class Cell:
    parameters: dict[str, str]
    outcome: Result | str = "not run"
    reused: bool = False


@contextmanager
def executor_for(scheduler: str | None, workers: int | None) -> Iterator[Executor]:
    if scheduler is None:
        with local_pool(workers) as pool:
            yield pool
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
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise InvalidInput(
                f"the cluster at {scheduler} has had no workers for {_SECONDS_FOR_A_WORKER} s. "
                f"Start one with `dask worker {scheduler}`, or drop --scheduler."
            ) from None
        yield client.get_executor(pure=False)


def run_cells(
    cells: Sequence[Cell],
    template: CellTask,
    executor: Executor,
    folder: Path | None,
    progress: Callable[[int, int], None],
) -> None:
    """Fills in the cells as they finish, so that an interrupted sweep still has those."""
    code, running = code_digest(template.bundle), {}
    for cell in cells:
        job = replace(template.job, spec=template.job.spec.in_cell(cell.parameters))
        path = None if folder is None else folder / _file_name(cell, job, code)
        if path is not None and (saved := _saved(path, template)) is not None:
            cell.outcome, cell.reused = saved, True
        else:
            running[executor.submit(run_cell, replace(template, job=job))] = cell, path
    progress(reused := len(cells) - len(running), len(cells))
    for done, future in enumerate(as_completed(running), reused + 1):
        cell, path = running[future]
        try:
            cell.outcome = future.result()
        except Exception as error:  # each Executor has its own errors for a worker that died
            cell.outcome = f"its worker failed: {described(error)}"
        if path is not None and isinstance(cell.outcome, Result):
            limits = {"time_limit": template.time, "memory_limit": template.memory}
            files.save(replace(cell.outcome, statistics=cell.outcome.statistics | limits), path)
        progress(done, len(cells))


def _file_name(cell: Cell, job: SearchJob, code: str) -> str:
    spec = replace(job.spec, parameters=dict(sorted(job.spec.parameters.items())))
    key = digest_of((spec, job.engine, job.symmetry, job.seed, code))
    values = ",".join(f"{name.lstrip('-')}={value}" for name, value in sorted(cell.parameters.items()))
    label = re.sub(r"[^\w=,.]+", "-", values, flags=re.ASCII)
    return f"{label[:80]}-{key[:16]}.json"


def _saved(path: Path, task: CellTask) -> Result | None:
    """A cell that was left open is tried again only with more time or memory than it had."""
    try:
        result = files.load(path)
    except InvalidInput:
        return None
    if any(file_digest(source) != digest for source, digest in result.statistics.get("sources", {}).items()):
        return None
    finished = result.status == "unbounded" or (
        result.status == "exact" and all(c.verdict != "open" for c in result.claims)
    )
    had = result.statistics.get
    return (
        result
        if finished or (had("time_limit", 0) >= task.time and had("memory_limit", 0) >= task.memory)
        else None
    )
