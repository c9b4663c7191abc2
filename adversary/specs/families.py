"""Families of games, from the command line's text, from a certificate, or from a learner's class in Python."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from adversary.results.theorems import OWN_UNIVERSE, FamilyScope
from adversary.specs.game_spec import GameSpec
from adversary.specs.learner_spec import SUPPLIED, converted
from adversary.specs.user_code import built_in
from adversary.states.conventions import Convention
from learners.concepts.registry import CLASSES, default_class_name, family_named
from learners.containers import map_values, without
from learners.errors import InvalidInput
from learners.games.game import BUDGETS, Game
from learners.makers import Maker, parameters_of, signature_of, written
from proofs.every_n.family import ANY, Family

_CLASS_SIZES = ("n", "k", "r", "K", "t")


def _may_be_any(name: str, maker: Maker) -> bool:
    """Any other parameter may have "any" as a word among its values."""
    parameter = signature_of(maker).get(name)
    is_size = name in _CLASS_SIZES or name.startswith("--")
    if parameter is None:
        return is_size
    if not (is_size or parameter.annotation in (int, int | None) or type(parameter.default) is int):
        return False
    with suppress(InvalidInput):  # a proof takes it for an int, so each game must too
        return type(converted(name, "2", parameter.annotation, parameter.default)) is int
    return False


def _free(spec: GameSpec) -> tuple[str, ...]:
    return tuple(
        name for name, text in spec.parameters.items() if text == ANY and _may_be_any(name, spec.factory)
    )


def is_family(spec: GameSpec) -> bool:
    """Whether `prove` is asked about more than one finite game."""
    is_infinite = (spec.universe or getattr(spec.factory, "universe", None)) in ("infinite", ANY)
    return bool(_free(spec)) or (is_infinite and spec.target is None and spec.examples is None)


def family_from_spec(spec: GameSpec) -> tuple[Family, FamilyScope]:
    if spec.target or spec.examples or spec.key or spec.convention.exact or spec.users_class:
        raise InvalidInput(
            "a proof for every n is about the learner as it is written and a whole built-in class. Drop --target, "
            "--examples, --key and --exact, or give each size as a number."
        )
    fixed = without(spec.parameters, _free(spec))
    plan = replace(spec, parameters=fixed).plan()
    for name in _free(spec):
        if name in plan.accepted and name not in (*spec.takes, "k", "r"):
            raise InvalidInput(
                f"{name} is a parameter of an inner learner, and cannot be any. Give it a number."
            )
    # The learner may choose its class by a parameter that is free. The family has one class.
    class_name = spec.concept_class or default_class_name(plan.maker)
    spec = replace(
        spec,
        parameters=_with_a_size(spec.parameters, class_name, plan.maker),
        concept_class=class_name,
        universe="infinite" if spec.universe == ANY else spec.universe,
    )

    def game_at(values: Mapping[str, int]) -> Game:
        return spec.in_cell(fixed | map_values(str, values)).game()

    sizes = {
        name: converted(name, text, int)
        for name, text in fixed.items()
        if name in _CLASS_SIZES and name not in plan.values
    }
    family = Family(spec.factory, sizes | plan.values, _free(spec), game_at, spec.read_universe)
    scope = _scope_of(spec, family.sample)
    # From here on, `game_at` drives a model as the sample is driven, since a proof is about that one reading.
    spec = replace(spec, convention=Convention.saved(scope.driven))
    return family, scope


def _with_a_size(given: Mapping[str, str], class_name: str, maker: Maker) -> dict[str, str]:
    """A class with no limit on its members' size has them of any size."""
    limits = [name for name in family_named(class_name).parameter_names if name in ("k", "r")]
    stated = {name for name, value in (parameters_of(maker) | dict(given)).items() if value is not None}
    return {**given, **dict.fromkeys(() if {"k", "r"} & stated else limits, ANY)}


def _scope_of(spec: GameSpec, sample: Game) -> FamilyScope:
    given, universe = spec.parameters, spec.universe
    # A learner may compute its universe from the sizes, so the sample's says nothing of the others.
    if universe is None and (its_own := getattr(sample.learner, "universe", None)) is not None:
        universe = "infinite" if its_own == "infinite" else OWN_UNIVERSE
    defaults = {
        name: str(written(v))
        for name, v in parameters_of(spec.factory).items()
        if name not in (*given, *SUPPLIED)
    }
    budgets = {name: given.get(f"--{name}", str(limit)) for name, limit in spec.budgets.items()}
    return FamilyScope(
        learner=sample.name,
        parameters={name: text for name, text in given.items() if not name.startswith("--")} | defaults,
        concept_class=sample.targets.name,
        universe=None if universe is None else str(universe),
        budgets={name: text for name, text in budgets.items() if text != "0"},
        count=sample.count,
        driven=dict(getattr(sample.learner, "driven", {})),
    )


def spec_from_scope(scope: FamilyScope, learner: str | None, given: Mapping[str, str]) -> GameSpec:
    if not all(name in BUDGETS and (text == ANY or text.isdecimal()) for name, text in scope.budgets.items()):
        raise InvalidInput("the certificate's budgets are damaged. Write it again with `adversary prove`.")
    return GameSpec(
        learner or built_in(scope.learner),
        {**scope.parameters, **given},
        concept_class=family_named(scope.concept_class).name,
        universe=None if scope.universe == OWN_UNIVERSE else scope.universe,
        count=scope.count,
        convention=Convention.saved(scope.driven),
        from_file=frozenset(scope.parameters.keys() - given.keys()),
    ).with_budgets(scope.budgets)


def family_from_scope(scope: FamilyScope, learner: object) -> tuple[Family, FamilyScope]:
    maker = learner if isinstance(learner, type | None) else type(learner)
    return family_from_spec(
        replace(spec_from_scope(scope, None if maker is None else _name_of(maker), {}), maker=maker)
    )


def family_from_class(
    maker: type,
    targets: type | str | None,
    universe: int | str | None,
    budgets: Mapping[str, object],
    given: Mapping[str, object],
) -> tuple[Family, FamilyScope]:
    if not isinstance(maker, type) or not isinstance(targets, type | str | None):
        raise InvalidInput(
            "pass classes, not objects, and give their sizes beside them: "
            'prove_for_every_n(Winnow, targets=MonotoneDisjunctions, n="any", k=2).'
        )
    if isinstance(targets, type) and targets not in CLASSES.values():
        raise InvalidInput("a proof for every n is about a built-in class. Name one as targets=.")
    given = {name: value for name, value in given.items() if value is not None or name not in _CLASS_SIZES}
    spec = GameSpec(
        _name_of(maker),
        {name: str(written(value)) for name, value in {"n": ANY, **given}.items()},
        concept_class=getattr(targets, "name", targets),  # type: ignore[arg-type]
        universe=None if universe is None else str(universe),
        maker=maker,
        values={
            name: v for name, v in given.items() if name in signature_of(maker) and name != "n" and v != ANY
        },
    )
    return family_from_spec(spec.with_budgets(budgets))


def _name_of(maker: type) -> str:
    return vars(maker).get("name") or maker.__name__
