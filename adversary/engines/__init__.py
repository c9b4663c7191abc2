"""The engines, by name. Each is imported on first use, since z3, numpy and Hypothesis are slow to load."""

from collections.abc import Callable
from contextlib import closing
from importlib import import_module
from typing import TYPE_CHECKING

from adversary.budget import OutOfBudget, Stop
from learners.errors import InvalidInput, require_among

if TYPE_CHECKING:
    from adversary.engines.base import Engine
    from adversary.engines.session import Session

ENGINES = ("auto", "guided", "exhaustive", "z3", "hypothesis")  # those that a user may name
MOST_RUNS = 10**9
_HOMES = {
    "auto": "auto.Auto",
    "guided": "guided.search.Guide",
    "exhaustive": "exhaustive.shortest.ShortestFirst",
    "z3": "unrolling.Unroller",
    "hypothesis": "stateful.search.Maximiser",
    "check": "stateful.search.Checker",
    "prove": "prover.Prover",
    "plain": "exhaustive.search.Search",
    "numpy": "exhaustive.compiled.CompiledSearch",
    "quick numpy": "exhaustive.compiled.QuickCompiledSearch",
    "approximate": "exhaustive.approximate.ApproximateSearch",
    "branch and bound": "exhaustive.pruning.PrunedSearch",
    "numpy branch and bound": "exhaustive.compiled_pruning.CompiledBranchAndBound",
    "side proof": "side_proof.SideProof",
}


def require_engine(name: str) -> str:
    require_among("engine", name, ENGINES)
    return name


def engine_named(name: str) -> "type[Engine]":
    module, _, kind = _HOMES[name].rpartition(".")
    engine: type[Engine] = getattr(import_module(f"{__name__}.{module}"), kind)
    return engine


def alone(name: str, **options: object) -> "Callable[[Session], None]":
    """The work of running one engine with all of the time."""
    from adversary.engines.base import Effort

    kind = engine_named(name)

    def work(session: "Session") -> None:
        if (why := kind.suits(session.game)) is not None:
            raise InvalidInput(why)
        session.remarks.why_open = kind.proves_nothing or session.remarks.why_open
        try:
            with closing(kind(session, **options)) as engine:
                engine.advance(Effort())
        except OutOfBudget as stop:
            if not (kind.proves_nothing and stop.stop is Stop.TIME):  # which is how such an engine ends
                raise

    return work
