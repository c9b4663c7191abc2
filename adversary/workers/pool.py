"""Many games at once."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

from adversary.workers.child import kill_children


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
