"""Running a job in a child process, so that limits and Ctrl-C hold whatever a learner does."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection, wait
from time import monotonic
from typing import Any, TypeAlias

import psutil

from adversary.budget import MEGABYTE, Budget, positive
from adversary.results.records import Result
from learners.errors import BrokenLearner, InvalidInput

GRACE = 1.5  # seconds for a child to hand in its result before it is killed
CONTEXT: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
Job: TypeAlias = Callable[[Budget, Callable[[Result], None]], Result]
Progress: TypeAlias = Callable[[str, Result | None], None]


class InternalError(Exception):
    """A fault of ours in the child. Its text is the child's traceback."""


@dataclass
class Outcome:
    result: Result
    interrupted: bool = False


def supervise(
    job: Job, time: float | None, memory: float | None, progress: Progress = lambda activity, best: None
) -> Outcome:
    """Run `job(budget, publish)`. If it overruns, return the last result that it published."""
    seconds, most_bytes = (
        positive("--time", time, "seconds"),
        positive("--memory", memory, "megabytes") * MEGABYTE,
    )
    ours, theirs = CONTEXT.Pipe()
    child = CONTEXT.Process(target=_child, args=(job, time, memory, theirs))
    sys.stdout.flush()
    child.start()
    theirs.close()
    best: Result | None = None
    activity, cause, interrupted = "starting", "out of time", False
    deadline = monotonic() + seconds + GRACE
    try:
        while monotonic() < deadline:
            try:
                progress(activity, best)
                if _memory_of(child.pid) > most_bytes:
                    cause = "out of memory"
                    break
                if not ours.poll(0.05):
                    continue
                kind, payload = ours.recv()
            except KeyboardInterrupt:
                if interrupted:
                    break
                cause, interrupted, deadline = "interrupted", True, min(deadline, monotonic() + GRACE)
                with suppress(OSError):
                    ours.send("stop")
                continue
            except (EOFError, OSError):
                child.join(GRACE)
                if child.exitcode != -getattr(signal, "SIGKILL", 9):
                    raise BrokenLearner(
                        f"the search process ended abruptly (exit code {child.exitcode}). "
                        "Look for a crash or an os._exit in the learner or a library that it calls."
                    ) from None
                cause = "killed, probably for lack of memory"
                break
            if kind == "done":
                return Outcome(payload, interrupted)
            if kind == "error":
                raise payload
            activity, best = (payload, best) if kind == "activity" else (activity, payload)
    finally:
        kill_family(child.pid)
        child.join()
        ours.close()
    if best is None:
        if interrupted:
            raise KeyboardInterrupt
        raise BrokenLearner(
            f"{cause} before the learner had started. Raise the limit, or look for a loop in its setup."
        )
    return Outcome(_cut_short(best, cause), interrupted)


def _cut_short(result: Result, cause: str) -> Result:
    claims = [replace(claim, reason=cause) if claim.verdict == "open" else claim for claim in result.claims]
    reason = cause if result.status == "open" and result.upper is None else result.reason
    return replace(
        result,
        reason=reason,
        claims=claims,
        statistics=result.statistics | {"killed": cause},
        notes=[*result.notes, f"The search was cut short: {cause}."],
    )


def _family(pid: int) -> list[psutil.Process]:
    try:
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []


def _memory_of(pid: int) -> int:
    total = 0
    for process in _family(pid):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def kill_family(pid: int) -> None:
    for process in _family(pid):
        with suppress(psutil.Error):
            process.kill()


def _child(job: Job, time: float | None, memory: float | None, parent: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # what a learner prints must not mix with the result
    sys.stdout = sys.stderr
    gc.set_threshold(100_000, 20, 100)  # a search keeps most of what it allocates
    budget = Budget(time, memory)
    budget.on_tick = lambda activity: parent.send(("activity", activity))
    threading.Thread(target=_listen, args=(parent, budget), daemon=True).start()
    try:
        parent.send(("done", job(budget, lambda result: parent.send(("best", result)))))
    except InvalidInput as error:
        parent.send(("error", error))
    except Exception:
        parent.send(("error", InternalError(traceback.format_exc())))


def _listen(parent: Connection, budget: Budget) -> None:
    """Wind up when asked to, and never outlive the parent."""
    process = multiprocessing.parent_process()
    assert process is not None
    if parent in wait([parent, process.sentinel]):
        budget.interrupted = True
        process.join()
    os._exit(1)
