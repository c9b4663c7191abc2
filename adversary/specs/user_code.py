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
from adversary.specs.definitions import run_definitions
from adversary.specs.finding import only_learner
from adversary.specs.neighbours import local_files, require_own_neighbours
from adversary.specs.sources import SUFFIXES
from adversary.states.conventions import callables_of, public_names, size_among, start_of
from learners.algorithms import BUILT_IN
from learners.errors import InvalidInput, described, raised, unknown, why_missing
from learners.makers import signature_of
from learners.origins import package_of, users_modules

# On a worker that was sent copies of a user's files, this variable gives their folders as JSON. It is in the
# environment so that the worker's own child processes find them too.
RELOCATED = "MISTAKEBOUND_RELOCATED"


def names_a_file(place: str) -> bool:
    """Say whether a place is the path of a file, and not the name of a module."""
    return place.lower().endswith(SUFFIXES) or "/" in place or "\\" in place


def is_users(reference: str) -> bool:
    """Say whether a name refers to the user's code, as `my.py:Name` and `my.py` do, and not to something built in."""
    return ":" in reference or reference.lower().endswith(SUFFIXES)


def place_of(reference: str) -> str:
    """Return the file or the module in a reference to the user's code, such as `my.py` in `my.py:Name`."""
    return reference if reference.lower().endswith(SUFFIXES) else reference.rpartition(":")[0]


@dataclass(frozen=True)
class Functions:
    """A Functions stands for the constructor of a file whose functions are the learner."""

    module: ModuleType

    @property
    def size(self) -> str | None:
        """Return the global that holds the number of attributes, unless a function is told that."""
        start = start_of(self.module)
        return None if start and signature_of(start) else size_among(vars(self.module))

    def __call__(self, n: int) -> ModuleType:
        """Return the module, which is run again if a global is to hold n."""
        return _run_file(Path(str(self.module.__file__)), **{self.size: n}) if self.size else self.module


def learner_named(reference: str) -> Callable[..., object]:
    """Return the class or the function that builds the learner of this name. A user's file is loaded for it."""
    if reference.lower().endswith(SUFFIXES):
        module = load_module(reference)
        return only_learner(module, reference) or Functions(module)
    if is_users(reference):
        return load_callable(reference)
    if reference not in BUILT_IN:
        raise InvalidInput(f"{unknown('learner', reference, BUILT_IN)} Your own is my.py:MyLearner.")
    return BUILT_IN[reference]


def load_callable(reference: str) -> Callable[..., object]:
    """Return the class or the function that `my.py:name` or `package.module:name` refers to."""
    place, _, name = reference.rpartition(":")
    module = load_module(place)
    if callable(found := getattr(module, name, None)):
        return found  # type: ignore[no-any-return]
    if why := why_missing(name, vars(module)):
        raise InvalidInput(f"{place} does not define {name}{why}. Mend that line.")
    own = [key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__]
    known = callables_of(module, own) or callables_of(module, public_names(module))
    raise unknown(f"class or function in {place},", name, known)


def load_module(place: str) -> ModuleType:
    """Import a user's file or module, unless it is imported already. Any failure becomes an error that says what to do."""
    if not place:
        raise InvalidInput("name a file or module before the colon: my.py:MyLearner.")
    is_file, elsewhere = names_a_file(place), json.loads(os.environ.get(RELOCATED, "{}")).get(place)
    path = Path(place if elsewhere is None else Path(elsewhere, Path(place).name)).resolve()
    if is_file and not path.is_file():
        raise InvalidInput(f"there is no file {place}. Check the path.")
    folder = path.parent if is_file else Path(elsewhere or Path.cwd())
    # It is appended, so that a user's learners.py or proofs.py cannot hide our packages.
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    as_file = place.replace(".", "/") + ".py"
    if not is_file and (hidden := hidden_by_ours(place, folder)) and (folder / as_file).exists():
        raise InvalidInput(f"{clash(hidden)} Or name its file, as in {as_file}:MyLearner.")
    if elsewhere is None:
        require_own_neighbours(folder, *([path] if is_file else local_files(folder, place)))
    try:
        return _run_file(path) if is_file else importlib.import_module(place)
    except InvalidInput as error:
        raise InvalidInput(f"in {place}: {error}") from error
    except (Exception, SystemExit) as error:
        if isinstance(error, ImportError) and (hidden := hidden_by_ours(error.name, folder)):
            raise InvalidInput(f"loading {place} raised {raised(error)}. {clash(hidden)}") from error
        if isinstance(error, ModuleNotFoundError) and place.startswith(error.name or "?"):
            raise InvalidInput(
                f"there is no module {place}. Install it, or name a file: my.py:MyLearner."
            ) from error
        cause = described(error) if isinstance(error, SyntaxError) else raised(error)
        raise InvalidInput(f"loading {place} raised {cause}. Mend the file so that it imports.") from error


@contextmanager
def imported_afresh() -> Iterator[None]:
    """Have a block import the user's modules again, and afterwards put the first ones back."""
    packages = set(map(package_of, users_modules())) - {"__main__"}
    first = {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in packages}
    try:
        yield
    finally:
        sys.modules.update(first)


def _run_file(path: Path, **fixed: int) -> ModuleType:
    """Return a file's definitions as a module, in which some globals have `fixed` values.

    It is run once for each content and each such value. Its name is one that no import can clash with.
    """
    name = (
        "_mistakebound_user_"
        + hashlib.sha256(repr((path, path.read_bytes(), fixed)).encode()).hexdigest()[:12]
    )
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            run_definitions(module, path, fixed)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def built_in(saved: str) -> str:
    """Return the name of the learner that made a saved file. Raise if it is a user's, since such a file never loads code."""
    if is_users(saved) or saved[:1].isupper():
        raise InvalidInput(
            f"this file was made by {saved!r}, and such a file never loads code. "
            "Name your learner as the next argument, such as my.py:MyLearner."
        )
    return saved
