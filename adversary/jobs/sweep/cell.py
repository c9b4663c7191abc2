"""One cell, in a process of its own, so that no cell can take its worker down."""

import json
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from adversary.budget import Budget
from adversary.jobs.search import SearchJob
from adversary.jobs.sweep.staleness import Bundle, FilesRead, folder_of
from adversary.results.records import Result
from adversary.specs.user_code import RELOCATED
from adversary.workers.supervisor import Job, supervise
from learners.errors import InvalidInput


@dataclass(frozen=True)
class CellTask:
    job: SearchJob
    time: float
    memory: float
    bundle: Bundle


def run_cell(task: CellTask) -> Result | str:
    """The result, or what went wrong."""
    with tempfile.TemporaryDirectory() as scratch:
        job: Job[Result] = partial(_with_sources, task.job, scratch, _unpacked(task.bundle, Path(scratch)))
        try:
            return supervise(job, task.time, task.memory, fresh=True).result
        except InvalidInput as error:
            return str(error)


def _unpacked(bundle: Bundle, scratch: Path) -> dict[str, str]:
    """Use the user's own files where they are here and unchanged. Returns the folders with copies of the others."""
    folders = {}
    for index, (place, files) in enumerate(bundle.items()):
        folder = folder_of(place)
        if not all(
            (folder / name).is_file() and (folder / name).read_bytes() == text for name, text in files.items()
        ):
            folders[place] = str(scratch / str(index))
            for name, text in files.items():
                copy = Path(folders[place], name)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(text)
    return folders


def _with_sources(
    job: SearchJob, scratch: str, folders: dict[str, str], budget: Budget, publish: Callable[[Result], None]
) -> Result:
    """Notes every file that the learner reads, wherever it lies, so that a change to one makes the cell stale."""
    os.environ[RELOCATED] = json.dumps(folders)
    read = FilesRead(apart_from=scratch)

    def noted(result: Result) -> Result:
        return replace(result, statistics=result.statistics | {"sources": read.digests()})

    return noted(job(budget, lambda result: publish(noted(result))))
