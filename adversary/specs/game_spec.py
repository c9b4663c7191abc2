"""A game as the command line describes it: plain text that can cross to another process."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from inspect import Parameter
from typing import Any, Self

from adversary.budget import Budget
from adversary.engines.session import Session
from adversary.specs.construction import Construction, kind_built_by
from adversary.specs.learner_spec import SCALARS, SUPPLIED, LearnerSpec, converted, learner_spec
from adversary.specs.own_class import own_class, parameters_of_class
from adversary.specs.user_code import Functions, is_users, learner_named, load_callable, load_module, place_of
from adversary.states.adapters import adapted, is_model
from adversary.states.conventions import NEED_NAMES, RIVER, SCIKIT_LEARN, Convention, size_parameter
from adversary.states.keeping import keeper_of
from adversary.states.model import Model
from adversary.states.watching import held
from learners.concepts.base import ConceptClass
from learners.concepts.listed import Listed
from learners.concepts.registry import concept_class, default_class_name, family_named
from learners.containers import distinct, without
from learners.errors import InvalidInput, require_among, whole_number
from learners.formulas.parsing import parse_examples, parse_formula
from learners.formulas.syntax import Formula
from learners.games.game import Budgeted, Game
from learners.games.rounds import Count, Move, relevant_to
from learners.makers import Maker, arguments_from, lacking, parameters_of, settings_of, signature_of, written
from learners.protocol import Learner, attributes, names_in
from proofs.catalogue.lookup import claims_for, declared_claims
from proofs.claims import Claim
from proofs.every_n.family import ANY


@dataclass(frozen=True)
class GameSpec(Budgeted):
    learner: str
    parameters: Mapping[str, str] = field(default_factory=dict)
    target: str | None = None
    concept_class: str | None = None
    universe: str | tuple[str, ...] | None = None  # a file may give the names
    examples: str | None = None
    fpl: int = 0
    fnl: int = 0
    count: Count = "mistakes"
    bound: str | None = None
    attributes: tuple[str, ...] | None = None  # for a fixed-space learner, in place of a1..an
    rows: tuple[Move, ...] | None = None
    repeat: bool = False
    key: str | None = None
    from_file: frozenset[str] = frozenset()  # parameters that a trace file supplied
    convention: Convention = field(default_factory=Convention)
    noise: int = 0
    shifts: int = 0
    saved_class: Mapping[str, object] = field(default_factory=dict)  # its parameters, if a file gave them
    maker: Maker | None = None  # the learner's class, if it was handed over in Python
    values: Mapping[str, object] = field(default_factory=dict)  # of its parameters, if they were too

    def in_cell(self, values: Mapping[str, str]) -> Self:
        """With the values of one game of a sweep or a family. A budget goes by its flag, such as `--noise`.

        One that is `any` stays among the parameters, as a size does.
        """
        flags = [name for name, text in values.items() if name.startswith("--") and text != ANY]
        budgets = {flag[2:]: converted(flag, values[flag], int) for flag in flags}
        return replace(self, parameters=without(values, flags), **budgets)

    def with_budgets(self, budgets: Mapping[str, object]) -> Self:
        return self.in_cell({**self.parameters, **{f"--{name}": str(v) for name, v in budgets.items()}})

    @property
    def factory(self) -> Maker:
        return self.maker or learner_named(self.learner)

    @property
    def users_class(self) -> str | None:
        return self.concept_class if is_users(self.concept_class or "") else None

    @property
    def read_universe(self) -> Any:
        return (
            converted("--universe", self.universe, int | str)
            if isinstance(self.universe, str)
            else self.universe
        )

    @property
    def takes(self) -> dict[str, Parameter]:
        return signature_of(self.factory)

    @property
    def kind(self) -> object:
        """The class of what the learner's name builds, as far as that is known."""
        return kind_built_by(self.factory)

    @property
    def fixed_space(self) -> bool:
        if (
            "attributes" in self.takes
            or hasattr(self.kind, SCIKIT_LEARN)
            or self.convention.form in NEED_NAMES
        ):
            return True
        is_sized = (
            isinstance(self.kind, Functions) or self._size_parameter is not None or self.universe is None
        )
        return self.names_a_model and is_sized and not hasattr(self.kind, RIVER)

    @property
    def names_a_model(self) -> bool:
        return isinstance(self.kind, Functions) or is_model(self.kind) or bool(self.convention.learn)

    @property
    def size_like(self) -> Parameter | None:
        """The parameter of a model's constructor whose name suggests the number of attributes."""
        return size_parameter(self.takes) if self.names_a_model else None

    @property
    def _size_parameter(self) -> str | None:
        """The one that is given n. One that has a default is given it only if the user says so, as `size=n`."""
        if (size := self.size_like) is None:
            return None
        unsaid = "n" if size.default is size.empty else None
        return size.name if size.name == "n" or self.parameters.get(size.name, unsaid) == "n" else None

    @property
    def size_in_doubt(self) -> Parameter | None:
        """One that has a default, and may or may not mean n. A model of river's or scikit-learn's kind keeps its own."""
        size, keeps_defaults = self.size_like, hasattr(self.kind, RIVER) or hasattr(self.kind, SCIKIT_LEARN)
        return (
            None
            if not size or keeps_defaults or size.name in (*self.parameters, self._size_parameter)
            else size
        )

    def users_references(self, values: Iterable[str]) -> set[str]:
        """Whatever names a user's code: the learner, its key, its class, and those of `values` that look like inner learners."""
        inner = (
            value
            for value in values
            if re.fullmatch(r"[^'\";|&]+:\w+", value) and not value.startswith("list:")
        )
        return {
            reference
            for reference in (self.learner, self.key or "", self.concept_class or "", *inner)
            if is_users(reference)
        }

    def accepted(self) -> list[str]:
        """The parameters that the learner or its class takes."""
        plan = self.plan()
        of_class = family_named(self._class_name(plan)).parameter_names
        if self.users_class:
            of_class = parameters_of_class(self.users_class)
        alias = ["r"] if of_class == ("k",) else []
        return distinct(["n", *of_class, *alias, *plan.accepted])

    def game(self, before_playing: Callable[[Game], None] = lambda game: None) -> Game:
        """A learner of three methods is played for a few rounds, in which it may hang. `before_playing` comes first."""
        plan = self.plan()
        values = self._values(plan)
        target = None if self.target is None else parse_formula(self.target)
        if self.fixed_space:
            values["attributes"] = self._attributes(values, relevant_to(target))
            values["n"] = len(values["attributes"])
        elif "n" not in values and "n" in self.takes and (listed := self._listed()):
            values["n"] = max(1, *map(len, listed))
        universe = self.read_universe
        pool = universe or getattr(plan.factory, "universe", None) or values.get("n")
        if self.users_class:
            names = values.get("attributes") or (attributes(pool) if isinstance(pool, int) else None)
            targets: ConceptClass = own_class(self.users_class, names, values)
        else:
            defaults = {} if self.names_a_model else parameters_of(plan.maker)
            targets = concept_class(self._class_name(plan), defaults | values | dict(self.saved_class))
        sized = self._sized(targets, target, pool)
        construction = self._construction(values | {"concepts": sized}, {**self.budgets, **sized.sizes})
        learner, stored = self._learner(construction, values)
        if self.fixed_space and not hasattr(learner, "attributes"):
            universe = values["attributes"]
        game = Game(
            learner,
            targets=targets,
            target=target,
            n=values.get("n"),
            universe=universe,
            examples=self.examples,
            rows=self.rows,
            repeat=self.repeat,
            **self.budgets,
            count=self.count,
            name=self.learner,
            parameters=self._recorded(plan, values, construction.arguments, stored),
        )
        if construction.references:
            before_playing(game)
            game = held(game)
            game.recipe = replace(construction, calling=getattr(game.learner, "calling", None))
        if self.convention.exact:
            as_found = Convention.saved(getattr(learner, "driven", {}))
            game.in_floats = replace(self, convention=replace(as_found, exact=False)).game
        return game

    def _construction(self, stated: dict[str, Any], derived: Mapping[str, object]) -> Construction:
        if (size := self.size_in_doubt) is not None:
            raise InvalidInput(
                f"{self.learner} has the parameter {size.name}, which has a default. If it is the number of attributes, "
                f"add {size.name}=n. If it is not, add {size.name}={written(size.default)}."
            )
        if (name := self._size_parameter) is not None and "n" in stated:
            stated[name] = stated["n"]
        arguments = arguments_from(self.takes, stated, derived)
        for name in lacking(self.takes, arguments):
            raise InvalidInput(f"{self.learner} needs the parameter {name}. Add it: {name}=VALUE.")
        return Construction(
            self.learner,
            self.users_references(self.parameters.values()),
            arguments,
            self.convention.exact,
            self.maker,
        )

    def _learner(
        self, construction: Construction, values: Mapping[str, Any]
    ) -> tuple[Learner, Collection[str]]:
        """Also returns the parameters that it stores. A model's globals are put back, since it has them in its state."""
        if not (construction.references or self.names_a_model) and self.convention == Convention():
            return (learner := construction.built()), settings_of(learner)
        if self.key is not None and not is_users(self.key):
            raise InvalidInput("--key names a function in a file or module: --key my.py:weights.")
        as_imported, built = keeper_of(self.factory), construction.built_repeatably()
        if self.key is None and not is_model(built) and self.convention == Convention():
            return built, settings_of(built)
        names, key = values.get("attributes") or self.attributes, self.key and load_callable(self.key)
        learner = adapted(built, names, key or None, self.convention, construction.built_afresh)
        if isinstance(learner, Model):
            as_imported.at_start()
        return learner, ()

    def _recorded(
        self,
        plan: LearnerSpec,
        values: Mapping[str, Any],
        arguments: Mapping[str, object],
        stored: Collection[str],
    ) -> dict[str, object]:
        """Every argument of a user's learner, given or default, whatever its constructor stores under that name."""
        recorded: dict[str, object] = {}
        is_own = is_users(self.learner) or self.maker
        for name, parameter in self.takes.items():
            value = arguments.get(name, parameter.default)
            if isinstance(value, SCALARS) and (name in stored or (is_own and name != "n")):
                recorded[name] = value
            elif is_own and name not in (*stored, *SUPPLIED):
                recorded[name] = written(value)
        recorded |= {
            name: text if name not in plan.values or callable(plan.values[name]) else plan.values[name]
            for name, text in self.parameters.items()
            if name in plan.values or (name in plan.accepted and name not in values)
        }
        return recorded | {name: "n" for name in [self._size_parameter] if name not in (None, "n")}

    def claims(self, game: Game) -> list[Claim]:
        claims = claims_for(game.learner)
        if is_users(self.learner):
            kind = self.factory if isinstance(self.factory, type) else type(game.learner)
            beside = declared_claims(load_module(place_of(self.learner)), kind)
            claims += [replace(claim, learner=None) for claim in beside if claim not in claims]
        if self.bound is not None:
            claims.append(
                Claim("bound", bound=self.bound, count=self.count, source="--bound", any_target=True)
            )
        return claims

    def session(self, budget: Budget) -> Session:
        """For playing given sequences, in which no attribute is renamed."""
        game = self.game()
        return Session(game, self.claims(game), budget, symmetry=False)

    def plan(self) -> LearnerSpec:
        given = without(self.parameters, (self._size_parameter, *self.values))
        plan = learner_spec(self.factory, given, self.from_file, floats=self.names_a_model)
        plan.values.update(self.values)
        return plan

    def _class_name(self, plan: LearnerSpec) -> str:
        name = self.concept_class or default_class_name(plan.maker)
        return Listed.name if is_users(name) else name

    def _values(self, plan: LearnerSpec) -> dict[str, Any]:
        """The values for the learner itself and for its class."""
        accepted, values = self.accepted(), dict(plan.values)
        of_class = {"n", "r", *family_named(self._class_name(plan)).parameter_names}
        for name, text in self.parameters.items():
            if name not in accepted and name in self.budgets:
                raise InvalidInput(f"{name} is a rule of the game, not a parameter. Write --{name} {text}.")
            require_among(f"parameter of {self.learner},", name, accepted)
            if name in of_class and name not in values:
                values[name] = text if name in ("R", "C", "formulas") else converted(name, text, int)
            elif name not in values and name not in plan.accepted:
                values[name] = converted(name, text)  # of a user's class
        if (size := self.size_like) and size.name in values and size.default is size.empty:
            values.setdefault("n", values[size.name])
        if "n" in values:
            whole_number("n", values["n"], least=1)
        if {"k", "r"} <= values.keys() and values["k"] != values["r"] and not {"k", "r"} & plan.values.keys():
            raise InvalidInput("k and r are two names for the size of the target. Keep one.")
        return values

    def _listed(self) -> list[frozenset[str]]:
        if self.rows is not None:
            return [row.example for row in self.rows]
        return [] if self.examples is None else list(parse_examples(self.examples))

    def _attributes(self, values: Mapping[str, Any], named: frozenset[str]) -> tuple[str, ...]:
        if self.universe is not None:
            raise InvalidInput(
                f"{self.learner} has a fixed list of attributes, so it takes no --universe. Set n instead."
            )
        if self.attributes is not None:
            return self.attributes
        if "n" in values:
            return attributes(values["n"])
        if not (listed := self._listed()):
            raise InvalidInput(f"n, the number of attributes, is missing. Add it: {self.learner} n=4.")
        return names_in(listed, named)

    def _sized(self, targets: ConceptClass, target: Formula | None, universe: object) -> ConceptClass:
        """The class as the game will see it, for a learner that is told its sizes."""
        if target is not None:
            return (targets.fit(target) or (targets,))[0]
        universe = len(universe) if isinstance(universe, tuple) else universe
        return targets.over(universe) if isinstance(universe, int) and self.rows is None else targets
