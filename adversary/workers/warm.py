"""Many short jobs, each in a fork of an interpreter that has already imported what they need."""

from functools import partial
from typing import Any

from adversary.workers.hash_seeds import RISING
from adversary.workers.helpers import ask
from adversary.workers.supervisor import Job, supervise


def supervise_warm(job: Job[Any], time: float | None, memory: float | None) -> Any:
    """The job's result, as from `supervise`. Each thread that calls it keeps one interpreter, which ends with it."""
    answer = ask("supervising", RISING, partial(_supervised, job, time, memory), lambda: None)
    if isinstance(answer, Exception):
        raise answer
    return answer


def _supervised(job: Job[Any], time: float | None, memory: float | None) -> object:
    # Importing these takes longer than most small games do. The job's own modules came with it.
    import numpy  # noqa: F401
    import sympy  # noqa: F401
    import z3  # noqa: F401

    try:
        return supervise(job, time, memory).result
    except Exception as error:
        return error
