"""The files beside a user's file that it imports, found without running it."""

import ast
import importlib.util
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from learners.errors import InvalidInput
from learners.origins import is_installed


def local_files(folder: Path, module: str) -> list[Path]:
    """The folder's source files of the module's top-level package."""
    package = module.partition(".")[0]
    if (single := folder / f"{package}.py").is_file():
        return [single]
    return sorted((folder / package).rglob("*.py")) if package.isidentifier() else []


def with_imports(folder: Path, first: list[Path]) -> list[Path]:
    found = list(first)
    for path in found:
        files = {file for module in _imported(path) for file in local_files(folder, module)}
        found += sorted(file for file in files.difference(found) if not is_installed(str(file)))
    return found


def _imported(path: Path) -> Iterator[str]:
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module


def require_own_neighbours(path: Path) -> None:
    """Refuse a file that imports a module beside it, if Python could take one of that name from another folder."""
    for neighbour in with_imports(path.parent, [path])[1:]:
        own = path.parent / neighbour.relative_to(path.parent).parts[0]
        for found in _places_of(own.stem):
            if not (is_installed(str(found)) or found.resolve().is_relative_to(own.resolve())):
                raise InvalidInput(
                    f"{path} imports {own}, and could be given {found}, which has the same name. Rename one of the two."
                )


def _places_of(module: str) -> list[Path]:
    """Where an import would look now. A package with no `__init__.py` may have several folders."""
    with suppress(ValueError):
        if spec := importlib.util.find_spec(module):
            places = spec.submodule_search_locations or [str(spec.origin)] * spec.has_location
            return list(map(Path, places))
    return []
