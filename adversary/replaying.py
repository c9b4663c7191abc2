"""Running a saved trace again, on its own learner or on another."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from adversary.api import begin
from adversary.budget import Budget
from adversary.conformance import Examiner
from adversary.loading import is_users
from adversary.recipes import Recipe
from adversary.replayer import Script, play
from adversary.results import Result, Trace
from learners.classes import concept_class
from learners.errors import InvalidInput
from learners.formulas import example_text
from learners.game import Game, IllegalMove
from learners.parsing import parse_formula
from learners.protocol import Learner, attributes, in_order
from learners.rounds import Move
from proofs.claims import Claim


def replay(trace: Trace, learner: Learner | None = None, claims: Sequence[Claim] | None = None) -> Result:
    """Show a trace's examples to a learner: by default, the built-in one that made it.

    The result counts this one run, so it can refute a claim but never prove one.
    """
    if not isinstance(trace, Trace):
        raise InvalidInput("replay takes a trace: result.trace, or load(path).trace.")
    if learner is None:
        return replay_in(recipe_for(trace).game(), trace, claims)
    scope = trace.scope
    fixed_space = hasattr(learner, "attributes")
    game = Game(
        learner,
        targets=concept_class(scope.concept_class, scope.class_parameters) if scope.concept_class else None,
        target=trace.target,
        n=None if fixed_space else scope.n,
        universe=None if fixed_space else "infinite" if trace.attributes else scope.universe,
        examples=scope.examples,
        rows=_rows(trace),
        repeat=scope.repeat,
        fpl=scope.fpl,
        fnl=scope.fnl,
        count=scope.count,
    )
    return replay_in(game, trace, claims)


def recipe_for(
    trace: Trace, learner: str | None = None, parameters: Mapping[str, str] | None = None
) -> Recipe:
    """The trace's game, with the learner and parameters that the command line names in place of its own."""
    scope = trace.scope
    saved = {name: str(value) for name, value in (scope.parameters | scope.class_parameters).items()}
    if learner is None and (is_users(scope.learner) or scope.learner[:1].isupper()):
        raise InvalidInput(
            f"this trace was made by {scope.learner!r}, and a trace file never loads code. "
            "Name the learner after the file: adversary replay TRACE my.py:MyLearner."
        )
    recipe = Recipe(
        learner or scope.learner,
        target=trace.target,
        concept_class=scope.concept_class,
        examples=None if scope.examples is None else "; ".join(map(example_text, scope.examples)),
        rows=_rows(trace),
        repeat=scope.repeat,
        fpl=scope.fpl,
        fnl=scope.fnl,
        count=scope.count,
    )
    given = dict(parameters or {})
    recipe = replace(recipe, parameters=saved | given, from_file=frozenset(saved.keys() - given.keys()))
    accepted = recipe.accepted()
    replaced = {"k", "r"} if given.keys() & {"k", "r"} else set()
    kept = {name: value for name, value in saved.items() if name in accepted and name not in replaced}
    if not recipe.fixed_space:
        universe = "infinite" if trace.attributes else str(scope.universe)
        return replace(recipe, parameters={"n": str(scope.n), **kept, **given}, universe=universe)
    return replace(recipe, parameters=kept | given, attributes=None if "n" in given else _attributes(trace))


def recipe_arguments(trace: Trace) -> list[str]:
    """The trace's game as arguments of `adversary search`. Nothing is loaded."""
    scope = trace.scope
    sizes = scope.class_parameters if scope.concept_class else {}
    arguments = [
        scope.origin or scope.learner,
        *(f"{k}={v}" for k, v in ({"n": scope.n} | scope.parameters | sizes).items()),
    ]
    universe = scope.universe if scope.universe != scope.n else None
    options = {
        "class": scope.concept_class,
        "target": trace.target,
        "universe": universe,
        "fpl": scope.fpl,
        "fnl": scope.fnl,
    }
    return arguments + [
        word for name, value in options.items() if value for word in (f"--{name}", str(value))
    ]


def replay_in(game: Game, trace: Trace, claims: Sequence[Claim] | None) -> Result:
    findings = begin(game, claims, Budget(), symmetry=False)
    shown = [index for index, step in enumerate(trace.steps) if step.prediction is not None]
    moves = tuple(Move(frozenset(trace.steps[i].example), trace.steps[i].label) for i in shown)
    loop = next((place for place, i in enumerate(shown) if trace.loop is not None and i >= trace.loop), None)
    script = Script(game.target, moves)
    try:
        run = play(game, script)
    except IllegalMove as error:
        raise InvalidInput(
            f"the trace does not fit this game: {error} Use the parameters that it was made with."
        ) from error
    examiner = Examiner(game, symmetric=False)
    for position, played in zip([run.start, *(r.after for r in run.rounds)], run.rounds[:50], strict=False):
        examiner.examine(position.state, Move(played.example, played.label))
    if loop is not None:
        try:
            script = play(game, script._replace(loop=loop)).script
        except IllegalMove:
            findings.note("The trace's cycle does not recur with this learner, so it was played once.")
    findings.why_open = "replay"
    run = findings.offer(script)
    findings.best[game.count] = run
    return findings.result()


def _rows(trace: Trace) -> tuple[Move, ...] | None:
    if trace.scope.rows is None:
        return None
    return tuple(
        Move(frozenset(step.example), step.label) for step in trace.steps if step.prediction is not None
    )


def _attributes(trace: Trace) -> tuple[str, ...]:
    if trace.attributes is not None:
        return tuple(trace.attributes)
    if trace.scope.universe != "infinite":
        return attributes(trace.scope.universe)
    named = parse_formula(trace.target).attributes if trace.target else frozenset()
    return in_order(
        named.union(*(step.example for step in trace.steps), *trace.scope.examples or ())
    ) or attributes(1)


def first_difference(one: Trace, other: Trace) -> int | None:
    """The index of the first step where two runs differ in a prediction or a query."""
    for index, steps in enumerate(zip_longest(one.steps, other.steps)):
        if len({step and (tuple(step.example), step.prediction) for step in steps}) > 1:
            return index
    return None
