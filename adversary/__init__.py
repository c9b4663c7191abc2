"""Find the sequences that force an online learner's worst case."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from adversary.adapters import adapt
    from adversary.api import check, prove, search
    from adversary.files import load, save
    from adversary.replaying import replay
    from adversary.results import Result, Trace

__all__ = ["Result", "Trace", "adapt", "check", "load", "prove", "replay", "save", "search"]

# Loaded on first use, so that the command line starts quickly.
_HOMES = {
    "Result": "results",
    "Trace": "results",
    "adapt": "adapters",
    "check": "api",
    "load": "files",
    "prove": "api",
    "replay": "replaying",
    "save": "files",
    "search": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'adversary' has no attribute {name!r}")
    return getattr(import_module(f"adversary.{_HOMES[name]}"), name)
