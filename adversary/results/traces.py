"""Turning games and runs into the records that outlive them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from adversary.kernel.replayer import Run
from adversary.results.records import Scope, Step, Trace, Violation
from adversary.results.state_json import changes_between, encode
from adversary.results.thresholds import comparisons
from learners.containers import map_values
from learners.errors import InvalidInput
from learners.games.game import Game
from learners.games.rounds import COUNTS, FALSE_LABEL, Count, Tally
from learners.games.spaces import unusual_names
from learners.makers import written
from learners.protocol import in_order
from proofs.claims import Claim
from proofs.invariants import Invariant, call, constants, position_values, round_values


def scope_of(game: Game) -> Scope:
    space, kind = game.space, type(game.learner)
    listed = space.listed if game.rows is None else None
    return Scope(
        learner=game.name,
        origin=f"{kind.__module__}:{kind.__qualname__}" if game.name == kind.__name__ else None,
        parameters=map_values(written, game.settings),
        n=space.n,
        universe="infinite" if space.attributes is None else len(space.attributes),
        concept_class=game.targets.name if game.in_class else None,
        class_parameters=game.targets.parameters,
        target=None if game.target is None else str(game.target),
        examples=None if listed is None else [list(in_order(x)) for x in listed],
        rows=None if game.rows is None else len(game.rows),
        repeat=game.repeat,
        **game.budgets,
        count=game.count,
        driven=dict(getattr(game.learner, "driven", {})),
        keyed=game.is_keyed,
    )


def trace_of(game: Game, run: Run, count: Count, violation: Violation | None = None) -> Trace:
    steps = [
        Step(
            example=list(in_order(played.example)),
            truth=played.truth,
            label=played.label,
            prediction=played.prediction,
            counted=played.kind in COUNTS[count],
            changes=list(changes_between(before.state, played.after.state)),
            noisy=played.label != played.truth and played.kind != FALSE_LABEL,
            shift=None if played.shifted is None else str(played.shifted.target),
            compared=compared,
        )
        for before, played, compared in zip(run.positions, run.rounds, comparisons(game, run), strict=False)
    ]
    return Trace(
        target=None if run.script.target is None else str(run.script.target),
        loop=run.loop,
        steps=steps,
        scope=replace(scope_of(game), count=count),
        attributes=unusual_names(game.space.attributes),
        start=encode(run.start.state),
        violation=violation,
    )


def annotated(
    trace: Trace, game: Game, run: Run, bounded: Sequence[tuple[int, Claim]], invariants: Sequence[Invariant]
) -> Trace:
    """With the lowest of these limits, the sharpest potential, and the invariants in each round."""
    ordered = sorted(bounded, key=lambda pair: pair[0])
    guide = next((claim for _, claim in ordered if claim.potential is not None), None)
    if ordered:
        trace = replace(trace, limit=ordered[0][0], limit_of=ordered[0][1].id)
    if guide is None and not invariants:
        return trace
    (start_potential, at_start), *marks = _marks(game, run, guide, invariants)
    return replace(
        trace,
        steps=[
            replace(step, potential=value, invariants=held)
            for step, (value, held) in zip(trace.steps, marks, strict=True)
        ],
        potential_of=None if guide is None else guide.id,
        start_potential=start_potential,
        start_invariants=at_start,
    )


def _marks(
    game: Game, run: Run, guide: Claim | None, invariants: Sequence[Invariant]
) -> Iterator[tuple[str | None, dict[str, bool]]]:
    fixed, tally = constants(game), Tally()
    of_state = position_values(fixed, run.start, tally)
    for played in (None, *run.rounds):
        of_round = None
        if played is not None:
            tally = tally.plus(played.kind)
            of_round, of_state = round_values(of_state, played), position_values(fixed, played.after, tally)
        held, value = {}, None
        # Once something has broken, the rest need not make sense of the state.
        with suppress(InvalidInput):
            for invariant in invariants:
                if (
                    values := of_round if invariant.on_rounds else of_state
                ) is not None and invariant.applies(values):
                    held[invariant.name] = not invariant.broken(values)
            value = (
                None
                if guide is None or guide.potential is None
                else str(call(guide.potential, of_state, guide.id))
            )
        yield value, held
