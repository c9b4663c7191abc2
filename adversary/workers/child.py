"""Starting a process, talking to it, and making sure that it ends with its parent."""

import ctypes
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
import weakref
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any, NoReturn

import psutil

from adversary.workers.hash_seeds import RISING

CAN_FORK = sys.platform == "linux"
_PR_SET_PDEATHSIG = 1
_CLOSED = object()


class Closed(Exception):
    """The other side has ended."""


class Channel:
    """One end of a pair of pipes that carry pickled messages, none of which is None.

    A thread takes them in, which `multiprocessing.connection` does not do. So a sender never waits for the other's
    work, and Ctrl-C cannot leave a message half read.
    """

    def __init__(
        self, incoming: IO[bytes], outgoing: IO[bytes], on_close: Callable[[], object] = lambda: None
    ) -> None:
        self._outgoing, self._messages = outgoing, SimpleQueue[object]()
        threading.Thread(target=_listen, args=(incoming, self._messages, on_close), daemon=True).start()

    def send(self, message: object) -> None:
        with suppress(OSError, ValueError):  # `receive` says that it has ended
            self._outgoing.write(pickle.dumps(message))
            self._outgoing.flush()

    def receive(self, seconds: float | None = None) -> Any:
        """The next message, or None if none comes in time."""
        try:
            message = self._messages.get(timeout=seconds)
        except Empty:
            return None
        if message is _CLOSED:
            self._messages.put(message)
            raise Closed
        return message


def _listen(incoming: IO[bytes], messages: SimpleQueue[object], on_close: Callable[[], object]) -> None:
    try:
        with incoming, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                messages.put(pickle.load(incoming))
    finally:
        messages.put(_CLOSED)
        on_close()


class Child(Channel):
    """Runs `serve(parent)`: in a fork where that is safe, or with a `hash_seed` in a new interpreter.

    On Linux the kernel kills it when the thread that started it ends, even if it hangs inside a C call. Elsewhere it
    ends when its pipe closes. What it prints goes to standard error, or with `quiet` nowhere.
    """

    def __init__(
        self, serve: Callable[[Channel], None], hash_seed: str | None = None, quiet: bool = False
    ) -> None:
        self._parent = os.getpid()
        if is_fork := hash_seed is None and CAN_FORK:
            self._process, incoming, outgoing = _forked(serve)
        else:
            settings = {
                "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
                "PYTHONHASHSEED": hash_seed or RISING,
            }
            self._process = started = psutil.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import begin; begin({self._parent})"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL if quiet else None,
                env=os.environ | settings,
                start_new_session=True,  # Ctrl-C is for the parent to handle
            )
            incoming, outgoing = started.stdout, started.stdin
        super().__init__(incoming, outgoing)
        self.kill = weakref.finalize(self, _kill, self._process, outgoing, self._parent)
        _children.add(self)
        if not is_fork:
            self.send(serve)

    @property
    def of_use(self) -> bool:
        """Whether this process may still talk to the child: it has not been killed, and this is no fork of its parent."""
        return self._parent == os.getpid() and self.kill.alive

    def memory(self) -> int:
        """Return the bytes that the child and its own children hold."""
        total = 0
        for process in _family(self._process):
            with suppress(psutil.Error):
                total += process.memory_info().rss
        return total

    def exit_code(self, seconds: float) -> int | None:
        with suppress(psutil.Error):
            return int(self._process.wait(seconds) or 0)
        return None


_children: weakref.WeakSet[Child] = weakref.WeakSet()


def kill_children() -> None:
    for child in list(_children):
        child.kill()


def _family(process: psutil.Process) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [process, *process.children(recursive=True)]
    return []


def _kill(process: psutil.Process, outgoing: IO[bytes], parent: int) -> None:
    if os.getpid() == parent:
        for member in _family(process):
            with suppress(psutil.Error):
                member.kill()
        with suppress(psutil.Error, OSError):
            process.wait()
            outgoing.close()


def _forked(serve: Callable[[Channel], None]) -> tuple[psutil.Process, IO[bytes], IO[bytes]]:
    parent, (our_input, their_output), (their_input, our_output) = os.getpid(), os.pipe(), os.pipe()
    sys.stdout.flush()
    sys.stderr.flush()
    pid = os.fork()
    for unused in (their_input, their_output) if pid else (our_input, our_output):
        os.close(unused)
    if not pid:
        _live(parent, their_input, their_output, serve)
    return psutil.Process(pid), os.fdopen(our_input, "rb"), os.fdopen(our_output, "wb")


def begin(parent: int) -> NoReturn:
    """Start a child's life in a new interpreter. The parent's first message is the function to run."""
    incoming = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    _live(parent, incoming, os.dup(1), lambda channel: channel.receive()(channel))


def _live(parent: int, incoming: int, outgoing: int, serve: Callable[[Channel], None]) -> NoReturn:
    code = 1
    try:
        if CAN_FORK:
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if not CAN_FORK or os.getppid() == parent:  # or else it ended before that was asked for
            for stop in (signal.SIGINT, signal.SIGTERM):  # these are for the parent to handle
                signal.signal(stop, signal.SIG_IGN)
            os.dup2(2, 1)  # what a learner prints must not mix with a result
            sys.stdout = sys.stderr
            serve(Channel(os.fdopen(incoming, "rb"), os.fdopen(outgoing, "wb"), on_close=lambda: os._exit(1)))
            code = 0
    except Exception:
        traceback.print_exc()
    finally:
        with suppress(Exception):
            sys.stderr.flush()
        os._exit(code)
