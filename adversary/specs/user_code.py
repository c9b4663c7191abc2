"""Finding the learner that a command line names: built in, in a file, or in a module."""

import hashlib
import importlib
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from adversary.shadowing import clash, hidden_by_ours
from adversary.specs.neighbours import local_files, require_own_neighbours
from adversary.states.conventions import start_of
from learners.algorithms import BUILT_IN
from learners.errors import InvalidInput, described, raised, unknown
from learners.origins import package_of, users_modules

# On a worker that was sent copies of a user's files, this variable gives their folders as JSON. It is in the
# environment so that the worker's own child processes find them too.
RELOCATED = "MISTAKEBOUND_RELOCATED"


def names_a_file(place: str) -> bool:
    return place.endswith(".py") or "/" in place or "\\" in place


def is_users(reference: str) -> bool:
    return ":" in reference or reference.endswith(".py")


def place_of(reference: str) -> str:
    """The file or module of a user's learner or function."""
    return reference if reference.endswith(".py") else reference.rpartition(":")[0]


@dataclass(frozen=True)
class Functions:
    """Builds the learner of a file with three functions, which is the module itself."""

    module: ModuleType

    def __call__(self) -> ModuleType:
        return self.module


def learner_named(reference: str) -> Callable[..., object]:
    """The class (or function) that builds a learner."""
    if reference.endswith(".py"):
        module = load_module(reference)
        start_of(module)
        return Functions(module)
    if is_users(reference):
        return load_callable(reference)
    if reference not in BUILT_IN:
        raise InvalidInput(f"{unknown('learner', reference, BUILT_IN)} Your own is my.py:MyLearner.")
    return BUILT_IN[reference]


def load_callable(reference: str) -> Callable[..., object]:
    """What `my.py:name` or `package.module:name` refers to."""
    place, _, name = reference.rpartition(":")
    module = load_module(place)
    found: Callable[..., object] | None = getattr(module, name, None)
    if not callable(found):
        own = [
            n
            for n, v in vars(module).items()
            if callable(v) and getattr(v, "__module__", "") == module.__name__
        ]
        public = [n for n in dir(module) if not n.startswith("_") and callable(getattr(module, n, None))]
        raise unknown(f"class or function in {place},", name, own or public)
    return found


def load_module(place: str) -> ModuleType:
    if not place:
        raise InvalidInput("name a file or module before the colon: my.py:MyLearner.")
    is_file, elsewhere = names_a_file(place), json.loads(os.environ.get(RELOCATED, "{}")).get(place)
    path = Path(place) if elsewhere is None else Path(elsewhere, Path(place).name)
    if is_file and not path.is_file():
        raise InvalidInput(f"there is no file {place}. Check the path.")
    # Appended, so that a user's learners.py or proofs.py cannot hide our packages.
    folder = str(path.resolve().parent if is_file else elsewhere or Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    if (
        not is_file
        and (hidden := hidden_by_ours(place, Path(folder)))
        and Path(folder, place.replace(".", "/") + ".py").exists()
    ):
        raise InvalidInput(f"{clash(hidden)} Or name its file, as in {place.replace('.', '/')}.py:MyLearner.")
    if elsewhere is None:
        require_own_neighbours(
            Path(folder), *([path.resolve()] if is_file else local_files(Path(folder), place))
        )
    try:
        return _run_file(path.resolve()) if is_file else importlib.import_module(place)
    except InvalidInput as error:
        raise InvalidInput(f"in {place}: {error}") from error
    except (Exception, SystemExit) as error:
        if isinstance(error, ImportError) and (hidden := hidden_by_ours(error.name, Path(folder))):
            raise InvalidInput(f"loading {place} raised {raised(error)}. {clash(hidden)}") from error
        if isinstance(error, ModuleNotFoundError) and place.startswith(error.name or "?"):
            raise InvalidInput(
                f"there is no module {place}. Install it, or name a file: my.py:MyLearner."
            ) from error
        cause = described(error) if isinstance(error, SyntaxError) else raised(error)
        raise InvalidInput(f"loading {place} raised {cause}. Mend the file so that it imports.") from error


@contextmanager
def imported_afresh() -> Iterator[None]:
    """Within the block the user's modules are imported again, and after it the first ones are back."""
    packages = set(map(package_of, users_modules())) - {"__main__"}
    first = {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in packages}
    try:
        yield
    finally:
        sys.modules.update(first)


def _run_file(path: Path) -> ModuleType:
    source = path.read_bytes()
    name = "_mistakebound_user_" + hashlib.sha256(bytes(path) + source).hexdigest()[:12]
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def built_in(saved: str) -> str:
    """The name of the learner that made a file, if the file may say by itself what to load."""
    if is_users(saved) or saved[:1].isupper():
        raise InvalidInput(
            f"this file was made by {saved!r}, and such a file never loads code. "
            "Name the learner after the file, as in: my.py:MyLearner."
        )
    return saved
