"""Many short jobs, each in a fork of an interpreter that has already imported what they need."""

import importlib
from functools import partial
from typing import cast

from adversary.workers.hash_seeds import RISING
from adversary.workers.helpers import Unavailable, ask
from adversary.workers.supervisor import Found, InternalError, Job, supervise

# Importing these takes longer than most small games do.
_PRELOADED = ("adversary.api", "numpy", "sympy", "z3")


def supervise_warm(job: Job[Found], time: float | None, memory: float | None) -> Found:
    """The job's result, as from `supervise`. Each thread that calls it keeps one interpreter, which ends with it."""
    try:
        answer = ask("supervising", RISING, partial(_supervised, job, time, memory), lambda: None)
    except Unavailable:
        raise InternalError("The process that supervises the games ended abruptly.") from None
    if isinstance(answer, Exception):
        raise answer
    return cast("Found", answer)


def _supervised(job: Job[Found], time: float | None, memory: float | None) -> Found | Exception:
    for module in _PRELOADED:
        importlib.import_module(module)
    try:
        return supervise(job, time, memory).result
    except Exception as error:
        return error
