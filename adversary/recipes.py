"""A game as the command line describes it: plain text that can cross to another process."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from adversary.loading import is_users, learner_named, load_module
from adversary.parameters import converted, signature_of
from learners.classes import concept_class, default_class_name, family_named
from learners.concepts import ConceptClass
from learners.errors import InvalidInput, raised, unknown, whole_number
from learners.game import Game
from learners.parsing import parse_examples, parse_formula
from learners.protocol import attributes, in_order
from learners.rounds import Move
from proofs.catalogue import claims_for, declared_claims
from proofs.claims import Claim

_SUPPLIED = ("attributes", "concepts")


@dataclass(frozen=True)
class Recipe:
    learner: str
    parameters: Mapping[str, str] = field(default_factory=dict)
    target: str | None = None
    concept_class: str | None = None
    universe: str | None = None
    examples: str | None = None
    fpl: int = 0
    fnl: int = 0
    count: str = "mistakes"
    bound: str | None = None
    attributes: tuple[str, ...] | None = None  # for a fixed-space learner, in place of a1..an
    rows: tuple[Move, ...] | None = None
    repeat: bool = False

    @property
    def fixed_space(self) -> bool:
        return "attributes" in signature_of(learner_named(self.learner))

    def accepted(self) -> list[str]:
        """The parameters that the learner or its class takes."""
        factory = learner_named(self.learner)
        of_class = family_named(self.concept_class or default_class_name(factory)).parameter_names
        own = [name for name in signature_of(factory) if name not in _SUPPLIED]
        return list(dict.fromkeys(["n", *of_class, *(["r"] if "k" in of_class else []), *own]))

    def game(self) -> Game:
        factory = learner_named(self.learner)
        signature = signature_of(factory)
        values = self._values(signature)
        target = None if self.target is None else parse_formula(self.target)
        targets = concept_class(self.concept_class or default_class_name(factory), values)
        names = (
            self._attributes(values, target.attributes if target else frozenset())
            if self.fixed_space
            else None
        )
        universe = None if self.universe is None else converted("--universe", self.universe, int | str)
        supplied = {**values, **({} if names is None else {"attributes": names, "n": len(names)})}
        sized = self._sized(
            targets, target, universe or getattr(factory, "universe", None) or supplied.get("n")
        )
        if "n" in signature and "n" not in supplied and (listed := self._listed()):
            supplied["n"] = max(1, *map(len, listed))
        learner = self._built(factory, {**sized.sizes, **supplied, "concepts": sized})
        return Game(
            learner,
            targets=targets,
            target=target,
            n=supplied.get("n"),
            universe=len(names)
            if names and not hasattr(learner, "attributes") and not universe
            else universe,
            examples=self.examples,
            rows=self.rows,
            repeat=self.repeat,
            fpl=self.fpl,
            fnl=self.fnl,
            count=self.count,
            name=self.learner,
            parameters={name: value for name, value in values.items() if name in signature and name != "n"},
        )

    def claims(self, game: Game) -> list[Claim]:
        claims = claims_for(game.learner)
        if is_users(self.learner):
            beside = declared_claims(load_module(self.learner.rpartition(":")[0]), type(game.learner))
            claims += [claim for claim in beside if claim not in claims]
        if self.bound is not None:
            claims.append(Claim("bound", bound=self.bound, count=self.count, source="--bound"))
        return claims

    def _values(self, signature: Mapping[str, Any]) -> dict[str, Any]:
        accepted, values = self.accepted(), {}
        for name, text in self.parameters.items():
            if name not in accepted:
                raise unknown(f"parameter of {self.learner},", name, accepted)
            own = signature.get(name) if name != "n" else None
            values[name] = (
                converted(name, text, own.annotation, own.default) if own else converted(name, text, int)
            )
        if "n" in values:
            whole_number("n", values["n"], least=1)
        if values.get("k", values.get("r")) != values.get("r", values.get("k")) and not {"k", "r"} & set(
            signature
        ):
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
        return in_order(named.union(*listed)) or attributes(1)

    def _sized(self, targets: ConceptClass, target: Any, universe: Any) -> ConceptClass:
        """The class as the game will see it, for a learner that is told its sizes."""
        if target is not None:
            return (targets.fit(target) or (targets,))[0]
        return targets.over(universe) if isinstance(universe, int) and self.rows is None else targets

    def _built(self, factory: Callable[..., Any], available: Mapping[str, Any]) -> Any:
        signature = signature_of(factory)
        for name, parameter in signature.items():
            if name not in available and parameter.default is parameter.empty:
                raise InvalidInput(f"{self.learner} needs the parameter {name}. Add it: {name}=VALUE.")
        try:
            return factory(**{name: available[name] for name in signature if name in available})
        except (InvalidInput, MemoryError):
            raise
        except Exception as error:
            raise InvalidInput(
                f"building {self.learner} raised {raised(error)}. Check its parameters."
            ) from error
