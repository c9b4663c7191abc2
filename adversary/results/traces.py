"""Turning games and runs into the records that outlive them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, islice, repeat

from adversary.kernel.replayer import Run, Script, Watch
from adversary.results.records import Scope, Step, Trace, as_fraction, as_number, featured_rounds
from adversary.results.state_json import changes_between, encode
from adversary.results.thresholds import comparisons, probes
from learners.containers import map_values
from learners.errors import InvalidInput
from learners.formulas.syntax import Formula
from learners.games.game import Game
from learners.games.rounds import COUNTS, FALSE_LABEL, Count, as_float, is_chance
from learners.games.spaces import unusual_names
from learners.makers import written
from learners.protocol import in_order
from proofs.claims import Claim
from proofs.invariants import Invariant, call

_MOST_RIVALS = 2_000


def scope_of(game: Game) -> Scope:
    """Return the record that describes a game in results and files."""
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
        randomised=game.is_randomised,
    )


def trace_of(
    game: Game, run: Run, count: Count, invariants: Sequence[Invariant] = (), guide: Claim | None = None
) -> Trace:
    """Return a run as a record, in which each round has the values of these invariants and of the potential of the
    claim `guide`.
    """
    marks: Iterator[tuple[str | None, dict[str, bool]]] = (
        _marks(game, run, guide, invariants) if guide or invariants else repeat((None, {}))
    )
    start_potential, start_invariants = next(marks)
    steps = [
        Step(
            example=list(in_order(played.example)),
            truth=played.truth,
            label=played.label,
            prediction=as_float(played.prediction) if is_chance(played.prediction) else played.prediction,  # type: ignore[arg-type]
            counted=played.kind in COUNTS[count],
            changes=list(changes_between(before.state, played.after.state)),
            potential=potential,
            invariants=held,
            noisy=played.label != played.truth and played.kind != FALSE_LABEL,
            shift=None if played.shifted is None else str(played.shifted.target),
        )
        for before, played, (potential, held) in zip(run.positions, run.rounds, marks, strict=False)
    ]
    for number, compared in (found := comparisons(game, run, featured_rounds(steps))).items():
        steps[number - 1] = replace(steps[number - 1], compared=compared)
    return Trace(
        target=None if run.script.target is None else str(run.script.target),
        loop=run.loop,
        steps=list(_weighed(steps, game, run, count)) if game.is_weighted else steps,
        scope=replace(scope_of(game), count=count),
        attributes=unusual_names(game.space.attributes),
        start=encode(run.start.state),
        potential_of=guide.id if guide else None,
        start_potential=start_potential,
        start_invariants=start_invariants,
        probes=probes(game, run) if found else [],
    )


def best_so_far(game: Game, script: Script) -> list[tuple[int, Formula | None]]:
    """Return for each round the fewest errors that any member of the class has made by then, and a member that has made so few.

    The list is empty unless the game counts regret against a whole class that is small enough to go through.
    """
    if game.count != "regret" or game.shifts:
        return []
    rivals = [script.target, *islice(game.candidate_targets(), _MOST_RIVALS)]
    errors, best = [0] * len(rivals), []
    for x, label, _ in script.moves if len(rivals) <= _MOST_RIVALS else ():
        errors = [
            own + (bool(rival and rival(x)) != label) for own, rival in zip(errors, rivals, strict=True)
        ]
        best.append((min(errors), rivals[errors.index(min(errors))]))
    return best


def against_the_best(game: Game, script: Script) -> Script:
    """Return the script with the best member in hindsight for its target. Any other would give a lower regret."""
    return script._replace(target=best[-1][1]) if (best := best_so_far(game, script)) else script


def _weighed(steps: Sequence[Step], game: Game, run: Run, count: Count) -> Iterator[Step]:
    """Yield the steps with their chances and the count so far. Regret is against the member that is best by that round."""
    totals = accumulate(played.gain(count) for played in run.rounds)
    errors = accumulate(played.label != played.truth for played in run.rounds)
    leads = (own - fewest for own, (fewest, _) in zip(errors, best_so_far(game, run.script), strict=False))
    for step, played, total in zip(steps, run.rounds, totals, strict=True):
        loss, so_far = as_number(played.gain("mistakes")), as_number(total + next(leads, 0))
        yield replace(step, loss=loss, total=so_far, prediction_exact=as_fraction(played.prediction))


def _marks(
    game: Game, run: Run, guide: Claim | None, invariants: Sequence[Invariant]
) -> Iterator[tuple[str | None, dict[str, bool]]]:
    """Yield the value of the potential, and whether each invariant that applies holds: at the start and after each round."""
    watch = Watch(game, run.start)
    for played in (None, *run.rounds):
        if played:
            watch.follow(played)
        held, value = {}, None
        # Once something has broken, the rest need not make sense of the state.
        with suppress(InvalidInput):
            for invariant, values in watch.applying(invariants):
                held[invariant.name] = not invariant.broken(values)
            if guide and guide.potential:
                value = str(call(guide.potential, watch.of_state, guide.id))
        yield value, held
