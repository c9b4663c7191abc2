"""One cell, in a process of its own. A Dask worker may not fork, and no cell may take its worker down."""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from adversary.budget import Budget
from adversary.jobs.search import SearchJob
from adversary.jobs.sweep.staleness import Bundle, FilesRead
from adversary.results.records import Result
from adversary.specs import user_code
from adversary.workers.hash_seeds import RISING
from adversary.workers.supervisor import supervise
from learners.errors import InvalidInput


@dataclass(frozen=True)
class CellTask:
    job: SearchJob
    time: float
    memory: float
    bundle: Bundle


def run_cell(task: CellTask) -> Result | str:
    """The result, or what went wrong."""
    command = [sys.executable, "-P", "-m", "adversary.jobs.sweep.cell"]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONHASHSEED": RISING},
        start_new_session=True,
    ) as process:
        assert process.stdin is not None and process.stdout is not None
        pickle.dump(task, process.stdin)
        process.stdin.flush()
        answer = process.stdout.read()
    outcome: Result | str = (
        pickle.loads(answer) if answer else f"the cell's process ended with exit code {process.returncode}"
    )
    return outcome


def _unpack(bundle: Bundle, scratch: Path) -> None:
    """Use the user's own files where they are here and unchanged, and otherwise the copies that were sent."""
    for index, (place, files) in enumerate(bundle.items()):
        folder = Path(place).parent if user_code.names_a_file(place) else Path()
        if not all(
            (folder / name).is_file() and (folder / name).read_bytes() == text for name, text in files.items()
        ):
            user_code.RELOCATED[place] = scratch / str(index)
            for name, text in files.items():
                (scratch / str(index) / name).parent.mkdir(parents=True, exist_ok=True)
                (scratch / str(index) / name).write_bytes(text)


def _with_sources(job: SearchJob, scratch: str, budget: Budget, publish: Callable[[Result], None]) -> Result:
    """Notes every file that the learner reads, wherever it lies, so that a change to one makes the cell stale."""
    read = FilesRead(apart_from=scratch)

    def noted(result: Result) -> Result:
        return replace(result, statistics=result.statistics | {"sources": read.digests()})

    return noted(job(budget, lambda result: publish(noted(result))))


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


def _serve() -> None:
    task: CellTask = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    outcome: Result | str
    with tempfile.TemporaryDirectory() as scratch:
        _unpack(task.bundle, Path(scratch))
        try:
            outcome = supervise(partial(_with_sources, task.job, scratch), task.time, task.memory).result
        except InvalidInput as error:
            outcome = str(error)
    sys.stdout.buffer.write(pickle.dumps(outcome))
    sys.stdout.flush()


if __name__ == "__main__":
    _serve()
