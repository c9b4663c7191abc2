"""Turning games and runs into the records that outlive them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import repeat

from adversary.kernel.replayer import Run
from adversary.results.records import Scope, Step, Trace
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


def trace_of(
    game: Game, run: Run, count: Count, invariants: Sequence[Invariant] = (), guide: Claim | None = None
) -> Trace:
    """The run as a record, which has these invariants and the potential of the claim `guide` in each round."""
    marks: Iterator[tuple[str | None, dict[str, bool]]] = (
        _marks(game, run, guide, invariants) if guide or invariants else repeat((None, {}))
    )
    start_potential, start_invariants = next(marks)
    steps = [
        Step(
            example=list(in_order(played.example)),
            truth=played.truth,
            label=played.label,
            prediction=played.prediction,
            counted=played.kind in COUNTS[count],
            changes=list(changes_between(before.state, played.after.state)),
            potential=potential,
            invariants=held,
            noisy=played.label != played.truth and played.kind != FALSE_LABEL,
            shift=None if played.shifted is None else str(played.shifted.target),
            compared=compared,
        )
        for before, played, compared, (potential, held) in zip(
            run.positions, run.rounds, comparisons(game, run), marks, strict=False
        )
    ]
    return Trace(
        target=None if run.script.target is None else str(run.script.target),
        loop=run.loop,
        steps=steps,
        scope=replace(scope_of(game), count=count),
        attributes=unusual_names(game.space.attributes),
        start=encode(run.start.state),
        potential_of=guide.id if guide else None,
        start_potential=start_potential,
        start_invariants=start_invariants,
    )


def _marks(
    game: Game, run: Run, guide: Claim | None, invariants: Sequence[Invariant]
) -> Iterator[tuple[str | None, dict[str, bool]]]:
    """The potential, and whether each invariant that applies holds: at the start, and then in each round."""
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
                values = of_round if invariant.on_rounds else of_state
                if values is not None and invariant.applies(values):
                    held[invariant.name] = not invariant.broken(values)
            if guide and guide.potential:
                value = str(call(guide.potential, of_state, guide.id))
        yield value, held
