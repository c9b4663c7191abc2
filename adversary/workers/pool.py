"""This module runs many games at once, on the cores of this machine."""

import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from adversary.budget import progress_text
from adversary.workers.child import kill_children

Purpose = TypeVar("Purpose")


def usable_cores() -> int:
    """Return the number of cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_pool(workers: int | None = None) -> Iterator[Executor]:
    """Yield a pool of threads that each run one child process at a time. An error in the block kills the children."""
    pool = ThreadPoolExecutor(workers or usable_cores())
    try:
        yield pool
    except BaseException:
        pool.shutdown(wait=False, cancel_futures=True)
        kill_children()
        raise
    finally:
        pool.shutdown()


def as_finished(
    running: Mapping[Future[Any], Purpose], unit: str, progress: Callable[[str], None]
) -> Iterator[tuple[Future[Any], Purpose]]:
    """Yield each future and its purpose as soon as the future has finished.

    `progress` is told how many have, at least once a second.
    """
    finished, done = SimpleQueue[Future[Any]](), 0
    for future in running:
        future.add_done_callback(finished.put)
    while done < len(running):
        progress(progress_text(done, len(running), unit))
        try:
            future = finished.get(timeout=1)
        except Empty:
            continue
        done += 1
        yield future, running[future]
