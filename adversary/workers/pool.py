"""Many games at once."""

import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from typing import Any, TypeVar

from adversary.budget import progress_text
from adversary.workers.child import kill_children

Purpose = TypeVar("Purpose")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_pool(workers: int | None = None) -> Iterator[Executor]:
    """Threads that each supervise one child at a time. The children end with the block, whatever they are doing."""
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
    """Each future with what it is for, as soon as it has finished. `progress` is told how many have."""
    finished = as_completed(running)
    for done in range(len(running)):
        progress(progress_text(done, len(running), unit))
        yield (future := next(finished)), running[future]
