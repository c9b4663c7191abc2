"""Turning games and runs into the records that outlive them."""

from dataclasses import replace
from typing import Any, cast

from adversary.encoding import differences, encode
from adversary.replayer import Run
from adversary.results import Count, Scope, Step, Trace, Violation
from learners.game import Game
from learners.protocol import in_order
from learners.rounds import COUNTS


def scope_of(game: Game) -> Scope:
    space = game.space
    listed = space.listed if game.rows is None else None
    return Scope(
        learner=game.name,
        parameters={name: _written(value) for name, value in game.settings.items()},
        n=space.n,
        universe="infinite" if space.attributes is None else len(space.attributes),
        concept_class=game.targets.name if game.in_class else None,
        class_parameters=game.targets.parameters,
        target=None if game.target is None else str(game.target),
        examples=None if listed is None else [list(in_order(x)) for x in listed],
        rows=None if game.rows is None else len(game.rows),
        repeat=game.repeat,
        fpl=game.fpl,
        fnl=game.fnl,
        count=cast(Count, game.count),
    )


def _written(value: Any) -> int | str:
    """A parameter as the command line would spell it."""
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, int) else str(value)


def trace_of(game: Game, run: Run, count: str, violation: Violation | None = None) -> Trace:
    state = run.start.state
    start = encoded = encode(state)
    steps = []
    for played in run.rounds:
        changes = []
        if played.after.state is not state:
            state, previous = played.after.state, encoded
            encoded = encode(state)
            changes = list(differences(previous, encoded))
        steps.append(
            Step(
                example=list(in_order(played.example)),
                truth=played.truth,
                label=played.label,
                prediction=played.prediction,
                counted=played.kind in COUNTS[count],
                changes=changes,
            )
        )
    names = game.space.attributes or ()
    return Trace(
        target=None if run.script.target is None else str(run.script.target),
        loop=run.loop,
        steps=steps,
        scope=replace(scope_of(game), count=cast(Count, count)),
        attributes=None if all(a == f"a{i}" for i, a in enumerate(names, 1)) else list(names),
        start=start,
        violation=violation,
    )
