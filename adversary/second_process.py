"""A Python process with another hash seed, in which calls are made again and their results compared.

One is started on first use and kept for later searches. It ends when its standard input is closed.
"""

import atexit
import io
import os
import pickle
import random
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import cached_property
from queue import SimpleQueue
from typing import Any, NamedTuple

import cloudpickle

from adversary.hash_seeds import opposite_seed
from adversary.states import freeze, rebuilt

# A function, its arguments and keywords, and the result that it had here.
Call = tuple[Callable[..., Any], Sequence[Any], Any, Any]
_UNORDERED_NAMES = ("state", "after", "x")


class Change(Enum):
    """What was done differently when a call gave another result."""

    HASH_SEED = auto()
    ORDER = auto()
    RANDOM_SEED = auto()


class Difference(NamedTuple):
    place: int  # among the calls
    change: Change


class Unavailable(Exception):
    """The calls could not be made in another process. Its text says why."""


class _Request(NamedTuple):
    path: list[str]
    folder: str
    environment: dict[str, str]
    build: bytes | None  # a function that builds the learner afresh
    calls: bytes | None  # None only prepares, and is not answered


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Leaves out a learner that the other side builds for itself."""

    def __init__(self, file: io.BytesIO, rebuilt_learner: object) -> None:
        super().__init__(file)
        if rebuilt_learner is not None:
            self.persistent_id = lambda value: "learner" if value is rebuilt_learner else None

    def reducer_override(self, value: Any) -> Any:
        if type(value) is cached_property:  # before Python 3.12 it holds a lock
            return _cached_property, (value.func, value.attrname)
        return super().reducer_override(value)


def _cached_property(function: Callable[..., Any], name: str) -> Any:
    member = cached_property(function)
    member.attrname = name
    return member


class SecondProcess:
    """With `build`, the other side loads the user's files and builds its own learner, as a new run would.

    Without it, the learner is sent as it is now, and the user's modules by value.
    """

    def __init__(self, learner: object, build: Callable[[], object] | None) -> None:
        self._learner, self._build = learner, None if build is None else pickle.dumps(build)

    def prepare(self) -> None:
        """Let it start, and do its imports, while this process searches."""
        self._ask(None, lambda: None)

    def first_difference(self, calls: Sequence[Call], check: Callable[[], None]) -> Difference | None:
        """`check` is called while waiting, and may raise."""
        try:
            pickled = self._pickled(calls)
        except Exception as error:  # pickling runs the user's code
            raise Unavailable(f"{type(error).__name__}: {error}") from None
        answer = self._ask(pickled, check)
        if isinstance(answer, str):
            raise Unavailable(answer)
        return answer and Difference(answer[0], Change[answer[1]])

    def _pickled(self, calls: Sequence[Call]) -> bytes:
        from adversary.user_code import users_modules

        registered = cloudpickle.list_registry_pickle_by_value()
        modules = [] if self._build else [m for m in users_modules() if m.__name__ not in registered]
        by_value = [module for module in dict.fromkeys(modules) if module.__name__ in sys.modules]
        for module in by_value:
            cloudpickle.register_pickle_by_value(module)
        try:
            _Pickler(file := io.BytesIO(), self._learner if self._build else None).dump(
                list(map(tuple, calls))
            )
            return file.getvalue()
        finally:
            for module in by_value:
                cloudpickle.unregister_pickle_by_value(module)

    def _ask(self, calls: bytes | None, check: Callable[[], None]) -> Any:
        request = _Request(sys.path, os.getcwd(), dict(os.environ), self._build, calls)
        answers: list[Any] = []
        with _lock:
            try:
                process = _running()
            except OSError as error:
                return str(error)
            talk = threading.Thread(target=_exchange, args=(process, request, answers), daemon=True)
            talk.start()
            try:
                while talk.is_alive():
                    check()
                    talk.join(0.05)
            except BaseException:
                process.kill()
                talk.join()
                process.wait()
                raise
        return answers[0]


_lock = threading.Lock()
_started: dict[int, subprocess.Popen[bytes]] = {}  # by the process that started it: a fork needs its own


def _running() -> subprocess.Popen[bytes]:
    if os.getpid() not in _started or _started[os.getpid()].poll() is not None:
        _stop()
        _started[os.getpid()] = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONHASHSEED": opposite_seed(), "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is for the search to handle
        )
    return _started[os.getpid()]


@atexit.register
def _stop() -> None:
    if (process := _started.pop(os.getpid(), None)) is not None:
        process.kill()
        process.communicate()


def _exchange(process: subprocess.Popen[bytes], request: _Request, answers: list[Any]) -> None:
    assert process.stdin is not None and process.stdout is not None
    try:
        pickle.dump(request, process.stdin)
        process.stdin.flush()
        answers.append(request.calls and pickle.load(process.stdout))
    except (OSError, EOFError, pickle.UnpicklingError):
        answers.append("the process ended")


def serve() -> None:
    """The other side."""
    requests: SimpleQueue[_Request] = SimpleQueue()
    incoming, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)  # a learner may print

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(incoming))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    learners: dict[bytes | None, object] = {None: None}
    while True:
        request = requests.get()
        try:
            sys.path[:] = request.path
            os.chdir(request.folder)
            os.environ.update(request.environment)
            if request.build is not None and request.build not in learners:
                learners[request.build] = pickle.loads(request.build)()
            answer: Any = request.calls and _first_difference(_loaded(request.calls, learners[request.build]))
        except (Exception, SystemExit) as error:
            answer = f"{type(error).__name__}: {error}"
        if request.calls is not None:
            pickle.dump(answer, answers)
            answers.flush()


def _loaded(calls: bytes, learner: object) -> Any:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, name: Any) -> object:
            return learner

    return Unpickler(io.BytesIO(calls)).load()


def _first_difference(calls: Sequence[Call]) -> tuple[int, str] | None:
    shuffle, chance = random.Random(0), random.getstate()
    # Reversing a dict, like the opposite seed for a set, shows any dependence on which of two items comes first.
    variants: list[tuple[Change, Callable[[Any], Any]]] = [
        (Change.HASH_SEED, lambda value: value),
        (Change.ORDER, lambda value: rebuilt(value, reverse=True)),
        (Change.ORDER, lambda value: rebuilt(value, shuffle=shuffle)),
    ]
    for place, (function, arguments, keywords, result) in enumerate(calls):
        expected = freeze(result)
        for change, vary in variants:
            named = {
                name: vary(value) if name in _UNORDERED_NAMES else value for name, value in keywords.items()
            }
            try:
                if freeze(function(*map(vary, arguments), **named)) == expected:
                    continue
            except Exception:  # it did not raise in the first process
                pass
            return place, change.name
    if random.getstate() != chance:
        return next(((i, Change.RANDOM_SEED.name) for i, call in enumerate(calls) if _draws(call)), None)
    return None


def _draws(call: Call) -> bool:
    """Whether the call takes numbers from `random` without first seeding it."""
    function, arguments, keywords, _ = call
    before, after = [], []
    for seed in (1, 2):
        random.seed(seed)
        before.append(random.getstate())
        function(*arguments, **keywords)
        after.append(random.getstate())
    return before != after and after[0] != after[1]
