"""An obligation as a result shows it, with its counterexample in words."""

from collections.abc import Callable, Mapping
from typing import Any

from adversary.results.records import ObligationResult
from adversary.results.state_json import encode
from adversary.results.state_text import set_text, value_text
from learners.errors import InvalidInput, excerpt
from learners.games.game import Game
from proofs.induction import Obligation
from proofs.invariants import call, constants
from proofs.multiplicative import Multiplicative
from proofs.potentials import Potential
from proofs.solving.solver import Answer

_REASONS = {
    Answer.UNSAT: "unsat",
    Answer.SAT: "fails from a state that may be unreachable",
    Answer.UNKNOWN: "the solver gave up",
}


def obligation_result(obligation: Obligation, game: Game, premises_met: bool | None) -> ObligationResult:
    return ObligationResult(
        name=obligation.name,
        verdict="proved" if obligation.proved else "open",
        reason=_REASONS[obligation.answer],
        premises="not known" if premises_met is None else "can be met" if premises_met else "never met",
        counterexample=None
        if obligation.witness is None
        else _described(obligation, obligation.witness, game),
    )


def _described(obligation: Obligation, witness: Mapping[str, Any], game: Game) -> dict[str, str]:
    hidden = {
        **{f"{name}_left": not limit for name, limit in game.budgets.items()},
        "truth": witness.get("truth") == witness.get("label"),
    }
    texts = {"target": str(witness["target"]), "x": set_text(witness.get("x", ()))}
    shown = {
        "example" if name == "x" else name: excerpt(texts.get(name) or value_text(encode(value)), 400)
        for name, value in witness.items()
        if not hidden.get(name)
    }
    if obligation.witness_after and "x" not in witness:
        shown["shifts to"] = str(obligation.witness_after["target"])
    why = obligation.failure or _what_broke(obligation, {**constants(game), **witness})
    return shown | ({"broken": why} if why else {})


def _what_broke(obligation: Obligation, before: dict[str, object]) -> str | None:
    """Ask the plain Python functions about the counterexample."""
    subject, after = obligation.subject, before | (obligation.witness_after or {})
    places, verb = ((before, after), "goes from") if obligation.witness_after else ((before,), "is")

    def course(function: Callable[..., object], name: str) -> str:
        return f"{verb} {' to '.join(str(call(function, values, name)) for values in places)}"

    try:
        if isinstance(subject, Potential) and isinstance(parts := subject.function, Multiplicative):
            return f"the total {course(parts.total, subject.name)}, and the floor {course(parts.floor, subject.name)}"
        if isinstance(subject, Potential):
            return f"Φ {course(subject.as_run, subject.name)}"
        return (
            None
            if subject is None
            else subject.witness(before if subject.on_rounds else after) or subject.name
        )
    except InvalidInput as error:
        return str(error)
