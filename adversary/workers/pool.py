"""Worker processes for many games at once."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager

from adversary.workers.supervisor import CONTEXT, kill_family


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_pool(workers: int | None = None) -> Iterator[Executor]:
    """A pool whose workers end with the block, or with this process, whatever they are doing."""
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(workers or usable_cores(), CONTEXT, initializer=_prepare_worker)
    try:
        yield pool
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            kill_family(worker.pid or 0)
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
