"""The code that a sweep depends on: what to send to workers, and what makes a saved cell stale."""

import ast
import hashlib
import importlib.util
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from adversary.loading import names_a_file
from learners.errors import InvalidInput

_PRODUCT = ("adversary", "learners", "proofs")
# For each file or module that the command line names: the user's files, by their paths within its folder.
Bundle = dict[str, dict[str, bytes]]


def bundle_for(references: Iterable[str]) -> Bundle:
    """Nothing is imported, so a file that hangs or crashes can only do so inside a cell."""
    bundle = {}
    for place in sorted({reference.rpartition(":")[0] for reference in references}):
        if names_a_file(place) and not Path(place).is_file():
            raise InvalidInput(f"there is no file {place}. Check the path.")
        folder = Path(place).parent if names_a_file(place) else Path()
        first = [Path(place)] if names_a_file(place) else _local_files(folder, place.partition(".")[0])
        bundle[place] = {
            path.relative_to(folder).as_posix(): path.read_bytes() for path in _with_imports(folder, first)
        }
    return bundle


def _local_files(folder: Path, module: str) -> list[Path]:
    single = folder / f"{module}.py"
    return (
        [single]
        if single.is_file()
        else sorted((folder / module).rglob("*.py"))
        if module.isidentifier()
        else []
    )


def _with_imports(folder: Path, first: list[Path]) -> list[Path]:
    found = list(first)
    for path in found:
        found += sorted(
            {file for module in _imported(path) for file in _local_files(folder, module)}.difference(found)
        )
    return found


def _imported(path: Path) -> Iterator[str]:
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def code_digest(bundle: Bundle) -> str:
    """Covers the user's files, any installed package that the command line names, and this product."""
    digest = hashlib.sha256(repr(bundle).encode())
    installed = [place.partition(".")[0] for place, files in bundle.items() if not files]
    for package in (*_PRODUCT, *filter(str.isidentifier, installed)):
        if (spec := importlib.util.find_spec(package)) is not None:
            inside = [
                path
                for folder in spec.submodule_search_locations or ()
                for path in sorted(Path(folder).rglob("*.py"))
            ]
            for path in inside or [Path(spec.origin or "")]:
                digest.update(path.read_bytes() if path.is_file() else b"")
    return digest.hexdigest()


def file_digest(path: str) -> str | None:
    try:
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    except OSError:
        return None


def loaded_sources(apart_from: str) -> dict[str, str | None]:
    """The files of the modules now loaded, other than Python's, installed packages' and this product's."""
    known = (apart_from, *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")))
    theirs = [
        module
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] not in (*_PRODUCT, "__main__", "__mp_main__")
    ]
    paths = {
        path for module in theirs if isinstance(path := getattr(module, "__dict__", {}).get("__file__"), str)
    }
    return {
        path: file_digest(path) for path in sorted(paths) if not any(map(Path(path).is_relative_to, known))
    }
