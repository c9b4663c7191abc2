"""The game that a saved trace was played in."""

from collections.abc import Mapping
from dataclasses import replace

from adversary.results.certificates import Certificate
from adversary.results.records import Trace
from adversary.specs.game_spec import GameSpec
from adversary.specs.user_code import built_in
from adversary.states.conventions import Convention
from learners.concepts.registry import concept_class
from learners.containers import map_values, only, without
from learners.formulas.parsing import parse_formula
from learners.formulas.syntax import example_text
from learners.games.game import Game
from learners.games.rounds import Move
from learners.games.spaces import unusual_names
from learners.protocol import Learner, attributes, names_in


def spec_for(
    trace: Trace,
    learner: str | None = None,
    parameters: Mapping[str, str] | None = None,
    convention: Convention | None = None,
) -> GameSpec:
    """The trace's game, with the learner and parameters that the command line names in place of its own.

    The learner that made it is driven as it was then, as far as the command line does not say otherwise.
    """
    scope = trace.scope
    same = learner is None or learner.rpartition("/")[2] == scope.learner.rpartition("/")[2]
    driven = (scope.driven if same else {}) | (convention.record if convention else {})
    saved = map_values(str, scope.class_parameters | scope.parameters)
    given = dict(parameters or {})
    replaced = {"k", "r"} if given.keys() & {"k", "r"} else set()
    spec = GameSpec(
        learner or built_in(scope.learner),
        saved | given,
        target=trace.target,
        concept_class=scope.concept_class,
        examples=None if scope.examples is None else "; ".join(map(example_text, scope.examples)),
        rows=_rows(trace),
        repeat=scope.repeat,
        **scope.budgets,
        count=scope.count,
        convention=Convention.saved(driven),
        from_file=frozenset(saved.keys() - given.keys()),
        saved_class=without(only(scope.class_parameters, scope.parameters), (*given, *replaced)),
    )
    kept = without(only(saved, spec.accepted()), replaced)
    if same and (
        size := spec.size_in_doubt
    ):  # a file that does not name it is from when n was put in its place
        kept[size.name] = "n"
    if not spec.fixed_space:
        universe = tuple(trace.attributes or ()) or str(scope.universe)
        return replace(spec, parameters={"n": str(scope.n), **kept, **given}, universe=universe)
    return replace(spec, parameters=kept | given, attributes=None if "n" in given else _attributes(trace))


def spec_arguments(trace: Trace) -> list[str]:
    """The trace's game as arguments of `adversary search`. Nothing is loaded."""
    scope = trace.scope
    sizes = scope.class_parameters if scope.concept_class else {}
    arguments = [
        scope.origin or scope.learner,
        *(f"{k}={v}" for k, v in ({"n": scope.n} | sizes | scope.parameters).items()),
    ]
    universe = scope.universe if scope.universe != scope.n else None
    options = {
        "class": scope.concept_class,
        "target": trace.target,
        "universe": universe,
        **scope.budgets,
        **without(scope.driven, ["exact"]),
    }
    return (
        arguments
        + ["--exact"] * ("exact" in scope.driven)
        + [word for name, value in options.items() if value for word in (f"--{name}", str(value))]
    )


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
    return names_in([*(step.example for step in trace.steps), *(trace.scope.examples or ())], named)


def game_for(trace: Trace, learner: Learner | None) -> Game:
    """The trace's game with this learner, or else with the built-in one that made it."""
    if learner is None:
        return spec_for(trace).game()
    scope, rows = trace.scope, _rows(trace)
    fixed_space = hasattr(learner, "attributes")
    return Game(
        learner,
        targets=concept_class(scope.concept_class, scope.class_parameters) if scope.concept_class else None,
        target=trace.target,
        n=None if fixed_space else scope.n,
        universe=None if fixed_space else tuple(trace.attributes or ()) or scope.universe,
        examples=scope.examples,
        rows=rows,
        repeat=scope.repeat,
        **scope.budgets,
        count=scope.count,
    )


def setting_of(certificate: Certificate) -> Trace:
    """A trace of no rounds, whose game is the certificate's."""
    scope, names = certificate.scope, unusual_names(certificate.game["attributes"])
    return Trace(target=scope.target, loop=None, steps=[], scope=scope, attributes=names)
