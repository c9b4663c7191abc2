"""Families of games, from the command line's text, from a certificate, or from a learner's class in Python."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, cast

from adversary.results.theorems import OWN_UNIVERSE, FamilyScope
from adversary.specs.game_spec import GameSpec
from adversary.specs.learner_spec import SUPPLIED, converted, learner_spec, signature_of
from adversary.specs.user_code import is_users, learner_named
from adversary.states.conventions import Convention
from learners.concepts.registry import concept_class, default_class_name, family_named
from learners.errors import InvalidInput, raised, unknown
from learners.games.game import Game, Limits
from learners.games.rounds import Count
from learners.makers import Maker, arguments_from, parameters_of, written
from learners.protocol import attributes
from proofs.every_n.family import ANY, Family

_CLASS_SIZES = ("n", "k", "r", "K", "t")


class Described(NamedTuple):
    family: Family
    scope: FamilyScope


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


def _with_a_size(given: Mapping[str, Any], class_name: str, maker: Maker) -> dict[str, Any]:
    """A class with no limit on its members' size has them of any size."""
    limit = next((name for name in family_named(class_name).parameter_names if name in ("k", "r")), None)
    stated = {name for name, value in (parameters_of(maker) | dict(given)).items() if value is not None}
    is_limited = limit is None or {"k", "r"} & stated
    return dict(given) if is_limited else {**given, str(limit): ANY}


def _described(
    maker: Maker,
    own: Mapping[str, object],
    texts: Mapping[str, str],
    game_at: Callable[[Mapping[str, int]], Game],
    universe: int | str | None,
) -> Described:
    """`texts` has every value that was given, with a budget under its flag."""
    free = tuple(name for name, text in texts.items() if text == ANY and _may_be_any(name, maker))
    sizes = {
        name: converted(name, text, int)
        for name, text in texts.items()
        if name in _CLASS_SIZES and name not in (*free, *own)
    }
    family = Family(maker, {**sizes, **own}, free, game_at, universe)
    sample = family.sample
    # A learner may compute its universe from the sizes, so the sample's says nothing of the others.
    if universe is None and (its_own := getattr(sample.learner, "universe", None)) is not None:
        universe = "infinite" if its_own == "infinite" else OWN_UNIVERSE
    defaults = {
        name: str(written(v)) for name, v in parameters_of(maker).items() if name not in (*texts, *SUPPLIED)
    }
    scope = FamilyScope(
        learner=sample.name,
        parameters={name: text for name, text in texts.items() if not name.startswith("--")} | defaults,
        concept_class=sample.targets.name,
        universe=None if universe is None else str(universe),
        budgets={name[2:]: text for name, text in texts.items() if name.startswith("--") and text != "0"},
        count=cast(Count, sample.count),
    )
    return Described(family, scope)


def is_family(spec: GameSpec, free_budgets: tuple[str, ...]) -> bool:
    """Whether `prove` is asked about more than one finite game."""
    maker = learner_named(spec.learner)
    if free_budgets or any(
        text == ANY and _may_be_any(name, maker) for name, text in spec.parameters.items()
    ):
        return True
    is_infinite = (spec.universe or getattr(maker, "universe", None)) in ("infinite", ANY)
    return is_infinite and spec.target is None and spec.examples is None


def family_from_spec(spec: GameSpec, free_budgets: tuple[str, ...]) -> Described:
    """`free_budgets` are flags, such as `--fpl`."""
    if (
        spec.target
        or spec.examples
        or spec.key
        or spec.convention != Convention()
        or is_users(spec.concept_class or "")
    ):
        raise InvalidInput(
            "a proof for every n is about a plain learner and a whole built-in class. Drop --target, --examples, "
            "--key, --exact and the other flags of a model, or give each size as a number."
        )
    maker = learner_named(spec.learner)
    spec = replace(spec, universe="infinite" if spec.universe == ANY else spec.universe)
    fixed = {
        name: text for name, text in spec.parameters.items() if not (text == ANY and _may_be_any(name, maker))
    }
    plan = learner_spec(spec.learner, fixed, spec.from_file)
    for name in sorted(
        (spec.parameters.keys() - fixed.keys()) & set(plan.accepted) - {*signature_of(maker), "k", "r"}
    ):
        raise InvalidInput(f"{name} is a parameter of an inner learner, and cannot be any. Give it a number.")
    # The learner may choose its class by a parameter that is free. The family has one class.
    class_name = spec.concept_class or default_class_name(plan.maker)
    spec = replace(spec, concept_class=class_name)
    texts = _with_a_size(spec.parameters, class_name, plan.maker)
    texts |= {f"--{name}": str(limit) for name, limit in spec.budgets.items()} | dict.fromkeys(
        free_budgets, ANY
    )

    def game_at(values: Mapping[str, int]) -> Game:
        return spec.in_cell(fixed | {name: str(value) for name, value in values.items()}).game()

    return _described(maker, plan.values, texts, game_at, _universe(spec.universe))


def _universe(text: object) -> int | str | None:
    return None if text in (None, OWN_UNIVERSE) else converted("--universe", str(text), int | str)


def spec_from_scope(
    scope: FamilyScope, learner: str | None, given: Mapping[str, str]
) -> tuple[GameSpec, tuple[str, ...]]:
    if learner is None and (is_users(scope.learner) or scope.learner[:1].isupper()):
        raise InvalidInput(
            f"this file was made by {scope.learner!r}, and such a file never loads code. "
            "Name the learner after the file, as in: my.py:MyLearner."
        )
    budgets = _budgets(scope)
    spec = GameSpec(
        learner or scope.learner,
        {**scope.parameters, **given},
        concept_class=family_named(scope.concept_class).name,
        universe=None if scope.universe == OWN_UNIVERSE else scope.universe,
        count=scope.count,
        from_file=frozenset(scope.parameters.keys() - given.keys()),
        **{name: limit for name, limit in budgets.items() if limit != ANY},
    )
    return spec, tuple(f"--{name}" for name, limit in budgets.items() if limit == ANY)


def _budgets(scope: FamilyScope) -> dict[str, Any]:
    if not all(
        name in Limits.__annotations__ and (text == ANY or text.isdecimal())
        for name, text in scope.budgets.items()
    ):
        raise InvalidInput("the certificate's budgets are damaged. Write it again with `adversary prove`.")
    return {name: text if text == ANY else int(text) for name, text in scope.budgets.items()}


def family_from_scope(scope: FamilyScope, learner: object) -> Described:
    if learner is None:
        return family_from_spec(*spec_from_scope(scope, None, {}))
    maker = learner if isinstance(learner, type) else type(learner)
    free = {name: ANY for name, text in scope.parameters.items() if text == ANY and _may_be_any(name, maker)}
    fixed = {name: text for name, text in scope.parameters.items() if name not in free}
    sizes = {name: int(text) for name, text in fixed.items() if name in _CLASS_SIZES and text.isdecimal()}
    universe = _universe(scope.universe)
    given = sizes | learner_spec(maker, fixed, fixed).values | free
    return family_from_class(maker, scope.concept_class, universe, scope.count, _budgets(scope), given)


def family_from_class(
    maker: Maker,
    targets: type | str | None,
    universe: int | str | None,
    count: str,
    budgets: Mapping[str, Any],
    given: Mapping[str, Any],
) -> Described:
    if not isinstance(maker, type) or not isinstance(targets, type | str | None):
        raise InvalidInput(
            "pass classes, not objects, and give their sizes beside them: "
            'prove_for_every_n(Winnow, targets=MonotoneDisjunctions, n="any", k=2).'
        )
    takes = signature_of(maker)
    if "attributes" in takes and universe is not None:
        raise InvalidInput(
            f"{maker.__name__} has a fixed list of attributes, so it takes no universe. Set n instead."
        )
    given = {name: value for name, value in given.items() if value is not None or name not in _CLASS_SIZES}
    own = {
        name: v
        for name, v in given.items()
        if name in takes and name != "n" and not (v == ANY and _may_be_any(name, maker))
    }
    class_name = getattr(targets, "name", targets) or default_class_name(partial(maker, **own))
    of_class = family_named(str(class_name)).parameter_names
    if targets is not None and not isinstance(targets, str) and family_named(str(class_name)) is not targets:
        raise InvalidInput("a proof for every n is about a built-in class. Name one as targets=.")
    known = ["n", *of_class, *["r"] * ("k" in of_class), *(name for name in takes if name != "attributes")]
    for name in sorted(given.keys() - set(known)):
        raise unknown(f"parameter of {maker.__name__},", name, known)
    given = _with_a_size({"n": ANY, **given}, str(class_name), partial(maker, **own))

    def game_at(values: Mapping[str, int]) -> Game:
        chosen = {**given, **{name: value for name, value in values.items() if not name.startswith("--")}}
        limits: dict[str, Any] = {name: values.get(f"--{name}", limit) for name, limit in budgets.items()}
        concepts = concept_class(str(class_name), parameters_of(maker) | chosen)
        names = attributes(chosen["n"])
        offered = arguments_from(takes, chosen | {"attributes": names}, limits | concepts.sizes)
        try:
            learner = maker(**offered)
        except InvalidInput:
            raise
        except Exception as error:
            raise InvalidInput(
                f"building {maker.__name__} raised {raised(error)}. Check its parameters."
            ) from error
        stated = {name: offered.get(name, parameter.default) for name, parameter in takes.items()}
        numbers = {
            name: value for name, value in stated.items() if isinstance(value, int | Fraction | float | str)
        }
        return Game(
            learner,
            targets=concepts,
            n=chosen["n"],
            universe=names if "attributes" in takes and not hasattr(learner, "attributes") else universe,
            count=count,
            parameters=numbers,
            **limits,
        )

    texts = {name: str(written(value)) for name, value in given.items()}
    return _described(
        maker, own, texts | {f"--{name}": str(limit) for name, limit in budgets.items()}, game_at, universe
    )
