"""Building a user's learner, here and again in the process of the plain loop."""

import pickle
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, cast

from adversary.specs.user_code import Functions, imported_afresh, learner_named, load_module, place_of
from adversary.states.adapters import subject_of
from adversary.states.driving import Calling, Driver, Subject
from adversary.states.heap import global_generators
from adversary.states.keeping import draws_at_random, leaving_no_trace
from learners.containers import map_values
from learners.errors import blaming
from learners.exact.arithmetic import exact_number
from learners.exact.converting import exact_version
from learners.makers import Maker, lacking, signature_of
from learners.protocol import Learner, attributes


@dataclass(frozen=True)
class Construction:
    """`references` name all the user's code that it needs. `calling` is how a model is called, once that is known."""

    reference: str
    references: set[str]
    arguments: Mapping[str, object]
    exact: bool
    maker: Maker | None  # in place of what `reference` names
    calling: Calling | None = None

    @property
    def load(self) -> Callable[[], object]:
        return partial(_load_all, sorted(self.references))

    def learner(self) -> Learner:
        """For the plain loop: nothing has been tried on it, and a model is changed in place."""
        built, calling = self.built(), self.calling
        if calling is None:
            return cast(Learner, built)
        if calling.returns == "the state":
            return Driver(Subject(built.start(), built), calling)
        return Driver(subject_of(built, calling.names, (calling.predict, calling.learn)), calling)

    def built(self) -> Any:
        factory = self.maker or learner_named(self.reference)
        with blaming(f"building {self.reference}", "Check its parameters."):
            if self.exact and isinstance(factory, Functions):
                return exact_version(factory.module)
            if self.exact:
                return exact_version(factory)(**map_values(exact_number, self.arguments))
            return factory(**self.arguments)

    def built_afresh(self) -> Any:
        with imported_afresh():
            return self.built()

    def built_repeatably(self) -> Any:
        """A constructor may draw random numbers only if a seed makes them the same in each fresh process."""
        before = [(each, each.__getstate__(), pickle.dumps(each)) for each in global_generators()]
        built = self.built()
        if drawn := {each: pickle.dumps(each) for each, _, then in before if pickle.dumps(each) != then}:
            for generator in drawn:
                generator.seed()
            self.built_afresh()
            is_seeded = all(pickle.dumps(each) == after for each, after in drawn.items())
            for generator, state, _ in before:
                generator.__setstate__(state)
            if not is_seeded:
                raise draws_at_random("it is built")
        return built


def _load_all(references: Iterable[str]) -> None:
    for reference in references:
        load_module(place_of(reference))


@cache
def kind_built_by(factory: Callable[..., object]) -> object:
    """A function says what it builds only when it is called, so it is tried once, with small sizes."""
    if not isinstance(factory, type | Functions):
        needed = lacking(signature_of(factory), ())
        with suppress(Exception), leaving_no_trace(factory):
            return type(factory(**{name: attributes(2) if name == "attributes" else 2 for name in needed}))
    return factory
