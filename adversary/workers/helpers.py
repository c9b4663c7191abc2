"""Interpreters with a chosen hash seed, which are started on first use and kept for later searches."""

import os
import random
import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from adversary.workers.child import Channel, Child, Closed
from learners.errors import described

_kept = threading.local()  # a child ends with the thread that started it


class Unavailable(Exception):
    """The work could not be done in another process. Its text says why."""


def ask(
    role: str, seed: str, work: Callable[[], object], check: Callable[[], None] | None, anew: bool = False
) -> Any:
    """What `work` returns in the helper with this role and seed. With no `check` to call while waiting, it only begins."""
    children: dict[tuple[str, str], Child] = vars(_kept).setdefault("children", {})
    if anew or (child := children.get((role, seed))) is None or not child.of_use:
        try:
            child = children[role, seed] = Child(_serve, seed, quiet=True)
        except OSError as error:
            raise Unavailable(str(error)) from None
    child.send((list(map(str, sys.path)), os.getcwd(), dict(os.environ), work, check is not None))
    return check and _answer(child, check)


def _answer(child: Child, check: Callable[[], None]) -> Any:
    try:
        while (answer := child.receive(0.05)) is None:
            check()
    except BaseException as error:
        child.kill()
        raise Unavailable("the process ended") if isinstance(error, Closed) else error from None
    if isinstance(answer, Unavailable):
        raise answer
    return answer[0]


def _outcome(work: Callable[[], object]) -> object:
    try:
        return [work()]
    except (Exception, SystemExit) as error:
        return error if isinstance(error, Unavailable) else Unavailable(described(error))


def _serve(parent: Channel) -> None:
    while True:
        sys.path[:], folder, environment, work, is_awaited = parent.receive()
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        outcome = _outcome(work)
        if is_awaited:
            parent.send(outcome)


def in_a_fork(prepare: Callable[[], Callable[[], object]]) -> object:
    """Prepare some work here, and do it in a fork, so that it leaves nothing behind for the next."""
    prepare()
    child = Child(partial(_once, prepare, random.getstate()))
    try:
        return _answer(child, lambda: None)
    finally:
        child.kill()


def _once(prepare: Callable[[], Callable[[], object]], chance: Any, parent: Channel) -> None:
    random.setstate(chance)  # a fork draws a new seed
    parent.send(_outcome(prepare()))
