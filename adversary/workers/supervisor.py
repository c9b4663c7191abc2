"""This module runs a job in a child process, so that limits and Ctrl-C hold whatever a learner does."""

import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import dropwhile, takewhile
from pathlib import Path
from time import monotonic
from typing import Generic, NamedTuple, TypeAlias, TypeVar, cast

from adversary.budget import MEGABYTE, Budget, Stop, positive
from adversary.results.records import Result
from adversary.workers.child import Channel, Child, Closed
from learners.containers import distinct
from learners.errors import BrokenLearner, InvalidInput, from_the_disk
from learners.origins import is_installed

GRACE = 1.5  # seconds for a child to hand in its result before it is killed
_SECONDS_TO_ANSWER = 0.3
_KILLED = "killed, probably for lack of memory"
Found = TypeVar("Found")
Job: TypeAlias = Callable[[Budget, Callable[[Found], None]], Found]


class InternalError(Exception):
    """An InternalError is a fault of this product in a child process. Its text is the child's traceback."""


@dataclass
class Outcome(Generic[Found]):
    """An Outcome is the result of a supervised job, with whether Ctrl-C stopped the job."""

    result: Found
    interrupted: bool = False
    failure: InvalidInput | None = None  # to raise once the result has been handed over


class _Place(NamedTuple):
    """A _Place says where in the user's code a child is. The parent asks for it by sending an empty one."""

    text: str = ""


def supervise(
    job: Job[Found],
    time: float | None,
    memory: float | None,
    progress: Callable[[str, Found | None], None] = lambda activity, best: None,
) -> Outcome[Found]:
    """Run `job(budget, publish)` in a child process. If the job overruns, return the last answer that it published.

    This function forks, so a process with busy threads must call `supervise_warm` instead.
    """
    seconds = positive("--time", time, "seconds")
    most_bytes = positive("--memory", memory, "megabytes") * MEGABYTE
    child = Child(partial(_work, job, time, memory))
    best: Found | None = None
    activity, cause, interrupted = "starting", Stop.TIME.value, False
    deadline = monotonic() + seconds + GRACE
    try:
        while monotonic() < deadline:
            try:
                progress(activity, best)
                if child.memory() > most_bytes:
                    cause = Stop.MEMORY.value
                    break
                match child.receive(0.05):
                    case None:
                        pass
                    case Outcome(answer):
                        return Outcome(answer, interrupted)
                    case Exception() as error:
                        raise error
                    case str(text):
                        activity = text
                    case int(more) | float(more):
                        deadline = monotonic() + more + GRACE
                    case answer:
                        best = answer
            except KeyboardInterrupt:
                if interrupted:
                    break
                cause, interrupted, deadline = Stop.INTERRUPT.value, True, min(deadline, monotonic() + GRACE)
                child.send("stop")
            except Closed:
                if (code := child.exit_code(GRACE)) != -getattr(signal, "SIGKILL", 9):
                    raise BrokenLearner(
                        f"the search process ended abruptly (exit code {code}). "
                        "Look for a crash or an os._exit in the learner or a library that it calls."
                    ) from None
                cause = _KILLED
                break
        place = _ask_where(child)
    finally:
        child.kill()
    if best is None:
        if interrupted:
            raise KeyboardInterrupt
        fix = "Look there for a loop that never ends, or raise the limit" if place else "Raise the limit"
        raise BrokenLearner(f"{cause} before there was a result{place or f', while {activity}'}. {fix}.")
    if isinstance(best, Result):
        best = cast("Found", _cut_short(best, cause, place))
    return Outcome(best, interrupted)


def _ask_where(child: Child) -> str:
    """Return a clause that says where in the user's code the child is, or "" if it is elsewhere or does not answer."""
    child.send(_Place())
    with suppress(Closed):
        while (message := child.receive(_SECONDS_TO_ANSWER)) is not None:
            if isinstance(message, _Place):
                return message.text
    return ""


def _whereabouts() -> _Place:
    """Find the innermost run of calls of the user's functions that the job is in."""
    for innermost in sys._current_frames().values():
        frames = takewhile(lambda f: f.filename != __file__, reversed(traceback.extract_stack(innermost)))
        inside = dropwhile(lambda frame: is_installed(frame.filename), frames)
        if own := list(takewhile(lambda frame: not is_installed(frame.filename), inside)):
            calls = " → ".join(distinct(frame.name for frame in reversed(own)))
            return _Place(f", in {calls} ({Path(own[0].filename).name}, line {own[0].lineno})")
    return _Place()


def _cut_short(result: Result, cause: str, place: str) -> Result:
    """Return a copy of a result that gives `cause` as the reason for all that is left open."""
    claims = [replace(claim, reason=cause) if claim.verdict == "open" else claim for claim in result.claims]
    reason = cause if result.status == "open" and result.upper is None else result.reason
    return replace(
        result,
        reason=reason,
        claims=claims,
        statistics=result.statistics | {"killed": cause},
        notes=[*result.notes, f"The search was cut short: {cause}{place}."],
    )


def _work(job: Job[Found], time: float | None, memory: float | None, parent: Channel) -> None:
    """Run a job in the child process, and report to the parent in messages whose type says what they are.

    A string is the present activity, a number is the seconds still needed, and a record is the best answer so far.
    The last message is an Outcome or an exception.
    """
    budget = Budget(time, memory)
    budget.on_tick = budget.ask_for_time = parent.send

    def obey() -> None:
        """Wind the job up if the parent says so, and answer its last question, which is where the job is."""
        with suppress(Closed):
            while not isinstance(parent.receive(), _Place):
                budget.interrupted = True
            parent.send(_whereabouts())

    threading.Thread(target=obey, daemon=True).start()
    try:
        parent.send(Outcome(job(budget, parent.send)))
    except InvalidInput as error:
        parent.send(error)
    except Exception as error:
        parent.send(from_the_disk(error) or InternalError(traceback.format_exc()))
