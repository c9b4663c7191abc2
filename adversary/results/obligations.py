"""Turning a step of a proof into the record that a result shows, with its counterexample in words."""

from collections.abc import Callable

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
    """Return a step of a proof as a record.

    `premises_met` says whether the case that it speaks of can arise, if that is known.
    """
    return ObligationResult(
        name=obligation.name,
        verdict="proved" if obligation.proved else "open",
        reason=_REASONS[obligation.answer],
        premises="not known" if premises_met is None else "can be met" if premises_met else "never met",
        counterexample=_described(obligation, game),
    )


def _described(obligation: Obligation, game: Game) -> dict[str, str] | None:
    """Return the solver's counterexample to a step of a proof as named lines of text, or None if it has none."""
    if (witness := obligation.witness) is None:
        return None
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
    rounded = (
        "A fraction above stands for an irrational number close to it. Only that number breaks the step."
    )
    return (
        shown | ({"broken": why} if why else {}) | ({"rounded": rounded} if obligation.is_approximate else {})
    )


def _what_broke(obligation: Obligation, before: dict[str, object]) -> str | None:
    """Run the obligation's invariant or potential in Python on its counterexample, and say what goes wrong there."""
    subject, after = obligation.subject, before | (obligation.witness_after or {})
    places, verb = ((before, after), "goes from") if obligation.witness_after else ((before,), "is")
    if subject is None:
        return None

    def course(function: Callable[..., object]) -> str:
        return f"{verb} {' to '.join(str(call(function, values, subject.name)) for values in places)}"

    try:
        if not isinstance(subject, Potential):
            return subject.witness(before if subject.on_rounds else after) or subject.name
        if isinstance(parts := subject.function, Multiplicative):
            return f"the total {course(parts.total)}, and the floor {course(parts.floor)}"
        return f"Φ {course(subject.as_run)}"
    except InvalidInput as error:
        return str(error)
