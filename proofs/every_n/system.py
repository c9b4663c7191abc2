"""A family of games as one transition system, in which the sizes and the learner that they build vary too.

Any run names finitely many attributes, and translated code cannot see those that it was not shown. So a run in the
infinite universe is also a run in some finite one, and the formulas speak of every finite universe at once.
One sample game supplies the class and the rules, so whatever could make another game differ from it unseen is refused.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property, partial
from itertools import islice
from types import MethodType, SimpleNamespace
from typing import Any, NamedTuple

from learners.concepts.attribute_sets import AttributeSets
from learners.concepts.normal_forms import NormalForms, SingleLiterals
from learners.concepts.registry import CLASSES
from learners.formulas import syntax
from learners.games import calls
from learners.games.game import Game
from learners.origins import signature
from learners.protocol import Example, attributes
from proofs.claims import Claim
from proofs.environment import NORMAL_FORMS, Choice, at_most_so_many
from proofs.every_n.family import Family
from proofs.every_n.logic.normal_form import normal
from proofs.logic import binders
from proofs.logic import expressions as logic
from proofs.logic.binders import UNIVERSE, Applied, Element, Sort
from proofs.logic.expressions import Bool, Linear, Variable, at_most, conjoin, disjoin, negate
from proofs.logic.worlds import World
from proofs.register_terms import EVERY_ATTRIBUTE
from proofs.solving.solver import Clock, use_new_contexts
from proofs.system import TransitionSystem, Values
from proofs.translation import generic
from proofs.translation.checking import agrees
from proofs.translation.containers import length, truth
from proofs.translation.evaluation import Evaluation
from proofs.translation.shapes import Columns, instantiated
from proofs.translation.translator import Translator, Watch
from proofs.translation.values import (
    INT,
    Collection,
    Item,
    Number,
    Record,
    Untranslatable,
    Value,
    as_number,
    fields_of,
    is_number,
    options_of,
)

_ATTRIBUTES = generic.positions(str, tuple)
_METHODS = ("start", "predict", "update", "legal", "advance", "counts", "may_shift", "shifted")
_GAMES, _TARGETS = 12, 30  # that the sizes, the start and the class are compared with


class _Sized(NamedTuple):
    """A _Sized stands in for a concept class whose sizes vary."""

    sizes: Mapping[str, int]


class GenericSystem(TransitionSystem):
    """A GenericSystem is one round of every game in a family, as formulas in which the sizes are unknowns.

    The constructor raises Untranslatable if the family is not covered, or if Python disagrees with the formulas in a small game.
    """

    columns = Columns()

    def __init__(self, family: Family, clock: Clock, claims: Sequence[Claim] = (), *watches: Watch) -> None:
        self.family, sample = family, family.sample
        self._takes, self._model = (
            signature(family.maker).parameters,
            getattr(sample.learner, "as_fields", None),
        )
        _require_covered(family)
        use_new_contexts()
        super().__init__(
            sample, Translator(clock, minds_rounding=True, mode="generic", watches=watches), claims
        )
        # A class of r clauses has the size k=r too, but only at K=1.
        self._unsettled = {"k"} if "K" in family.free and "K" in sample.targets.parameter_names else set()
        self.free = {name: Number(logic.number((b"size", name), True), INT) for name in family.free}
        self._has_columns = "attributes" in self._takes or hasattr(
            self._model and sample.learner, "attributes"
        )
        self.n = Number(UNIVERSE, INT) if self._has_columns else self.free.get("n", sample.space.n)
        self.budgets = {name: self.free.get(f"--{name}", limit) for name, limit in sample.budgets.items()}
        self._horizon = {"T": rounds} if (rounds := self.budgets.pop("horizon")) is not None else {}
        self.sizes = {name: self._class_size(name, size) for name, size in sample.targets.sizes.items()}
        built = self.translator.translate(
            _build, [family.maker, self._model and self._model.player], self._arguments()
        )
        if built.fails is True:
            raise Untranslatable(f"cannot translate for every n the constructor: {built.failures[0][1]}.")
        self._fields = fields_of(built.value) or {} if self._model is None else {}
        start = self._take_learner(built.value)
        self.constants, self.rules = (
            self._constants(built.value),
            _methods_of(
                Record(type(sample.rules), self.budgets | ({"noise": 1} if sample.count == "regret" else {}))
            ),
        )
        self.cannot_start, self.refused = disjoin([built.fails, start.fails]), built.raises
        self.ranges = conjoin(
            at_most(Linear(family.least(name)), size.value) for name, size in self.free.items()
        )
        self.facts = conjoin([self.ranges, self._size_facts(), negate(self.refused)])
        for sizes, game in islice(family.games((1, 2, 3), (0, 2)), _GAMES):
            self._require_like(game, sizes)

    def _class_size(self, name: str, value: int) -> Value:
        """Return a size of the concept class, as a number or as one of the free sizes.

        A class only copies the sizes that it is given, and no two free ones have the same typical value.
        """
        larger = self.family.stated_sizes(
            {free: typical + 1 for free, typical in self.family.typical.items()}
        )
        if name not in larger:
            raise Untranslatable(
                f"the size {name} of the class depends on the universe. Give it, or add {name}=any."
            )
        if larger[name] == value:
            return value
        return self.free[next(free for free, typical in self.family.typical.items() if typical == value)]

    def _arguments(self) -> Values:
        """Return the arguments for the learner's constructor."""
        stated = {**self.family.given, **self.free, "n": self.n, "attributes": _ATTRIBUTES}
        offered = self.family.arguments(stated, self.budgets | self._horizon | self.sizes)
        for name in self._unsettled.intersection(self._takes).difference(offered):
            raise Untranslatable(
                f"the learner is told {name} only when K is 1. Give {name}, or a number for K."
            )
        return offered

    def _take_learner(self, built: Value) -> Evaluation[Value]:
        """Set `learner` and `start` from the object that the constructor built, and return the translation of the start."""
        if self._model is not None:
            player = fields_of(self._model.player) or {}
            names = {"names": _ATTRIBUTES} if self._has_columns else {}
            calling = Record(type(player["calling"]), vars(player["calling"]) | names)
            self.learner = _methods_of(Record(type(self._model.player), player | {"calling": calling}))
            self.learner.has_signs, self.start = self._model.has_signs, built
            return Evaluation(built)
        if self._may_have("query"):
            raise Untranslatable("a proof for every n does not cover membership queries.")
        for hook in filter(self._may_have, ("placed_in", "__getattr__")):
            raise Untranslatable(f"a proof for every n does not cover a learner that has `{hook}`.")
        if self._may_have("attributes"):  # a game takes its universe from them
            kept = self.translator.translate(_keeps_attributes, [built, _ATTRIBUTES])
            if self._has_columns and kept.value is not True:
                raise Untranslatable(
                    "the learner's `attributes` is None, or other than those that it is given. Store those."
                )
        self.learner = _methods_of(built)
        start = self.translator.translate(self.learner.start)
        self.start = start.value
        return start

    def _may_have(self, name: str) -> bool:
        """Say whether the learner has a field or a method of this name in some game of the family."""
        return name in self._fields or (self._model is None and hasattr(self.family.maker, name))

    def _size_facts(self) -> Bool:
        """Return what is known of the size of the universe, which is nothing if the learner names a universe of its own."""
        size: Value = self.family.universe
        if self._has_columns or (size is None and not self._may_have("universe")):
            size = self.free.get("n", self.game.space.n)
        return not is_number(size) or logic.equal_numbers(UNIVERSE, as_number(size).value)

    def _constants(self, learner: Value) -> Values:
        """Return what claims may name, as in one game: the numbers and words that the learner was given, or else those that it stored."""
        defaults = {name: parameter.default for name, parameter in self._takes.items()}
        stated = (self._fields, defaults, self._arguments())
        own = {
            name: v for values in stated for name, v in values.items() if is_number(v) or isinstance(v, str)
        }
        sizes = {name: size for name, size in self.sizes.items() if name != "K" or name not in self._takes}
        budgets = {
            name: limit
            for name, limit in self.budgets.items()
            if truth(limit) is not False or name not in own or name in ("fpl", "fnl")
        }
        for name, limit in budgets.items():
            if f"--{name}" in self.free and own.get(name, limit) is not limit:
                raise Untranslatable(
                    f"the learner has a parameter {name} of its own, so --{name} cannot be any."
                )
        known = {**self.sizes, **own, **sizes, **budgets, **self._horizon, "n": self.n}
        # A game records a model's own name for its size, such as `dim`, as the word "n".
        named = {name for name, value in self.game.parameters.items() if value != "n"}
        parameters = {name: known[name] for name in named - self._unsettled if name in known}
        spent = {f"{name}_left": 0 for name in self.budgets}
        return {**spent, **parameters, EVERY_ATTRIBUTE: _ATTRIBUTES} | (
            {} if self._model else {"learner": learner}
        )

    def _require_like(self, game: Game, sizes: Mapping[str, int]) -> None:
        """Raise Untranslatable unless the formulas agree with a real game of these sizes on its parameters, start and targets."""
        pool = game.space.attributes or attributes(3)

        def choose(target: Any, variable: Variable) -> object:
            match variable.key:
                case Applied(_, (_, attribute)):
                    return attribute in target.attributes
                case (b"size", str(name)):
                    return sizes[name]
                case (*_, part):
                    return part in getattr(target, "clauses", getattr(target, "terms", ()))
            return None

        world = World(partial(choose, None), pool)
        ours = [(v, game.parameters[name]) for name, v in self.constants.items() if name in game.parameters]
        ours.append((self.start, calls.start(getattr(game.learner, "as_fields", game.learner))))
        is_alike = world(self.cannot_start) or all(
            agrees(instantiated(v, world), real, 1e-9) for v, real in ours
        )
        targets = islice(game.targets.members(pool), _TARGETS) if len(pool) <= 3 else ()
        if not (
            is_alike
            and all(
                World(partial(choose, target), pool)(self._members(b"first")[0].legal) for target in targets
            )
        ):
            raise Untranslatable(
                f"the translation for every n was dropped, because Python disagrees with it on the game with n={game.space.n}."
            )

    def example(self, name: Hashable) -> Choice:
        """Return an example that may be any set of attributes, with the limit on its size."""
        x = self._any_set(b"x", name)
        return Choice(x, self._has_columns or at_most_so_many(x, self.n))

    def _any_set(self, *key: Hashable) -> Collection:
        return generic.set_of(Element(Sort.SET, key))

    def _new_members(self, name: Hashable) -> list[Choice]:
        """Return a target that may be any member of the concept class, with the condition that it is a member."""
        targets, chosen = self.game.targets, self._any_set(b"target", name)
        assert isinstance(targets, AttributeSets | NormalForms)
        if isinstance(targets, AttributeSets):
            sizes = Collection(dict, [Item(True, size, name) for name, size in self.sizes.items()])
            enough = at_most(
                as_number(self.sizes.get("t", targets.fewest_attributes)).value,
                as_number(length(chosen.items)).value,
            )
            legal = conjoin([enough, at_most_so_many(chosen, self.sizes["k"])])
            return [
                Choice(self._of_rules(type(targets).formula, Record(_Sized, {"sizes": sizes}), chosen), legal)
            ]
        kind, field, of_part = NORMAL_FORMS[targets.conjunctive]
        if targets.monotone and isinstance(targets, SingleLiterals):
            formula = self._of_rules(_of_single_attributes, kind, of_part, chosen)
            return [Choice(formula, at_most_so_many(chosen, self.sizes["r"]))]
        part = binders.fresh(Sort.PART)
        parts = Collection(
            frozenset,
            [Item(logic.boolean((b"target", name, part)), None, generic.part_of(of_part, part), (part,))],
        )
        is_proper = self._of_rules(_are_proper, parts, self.sizes["K"], targets.monotone)
        return [
            Choice(
                Record(kind, {field: parts}), conjoin([is_proper, at_most_so_many(parts, self.sizes["r"])])
            )
        ]

    @cached_property
    def _state_shapes(self) -> list[Value]:
        """Return the shapes of the state. A state that is None at times has one shape for that, and one for the rest."""
        return [option for _, option in options_of(self.any_state)]

    def call(
        self, function: Callable[..., Value], values: Mapping[str, Value], mode: Any = None
    ) -> Evaluation[Value]:
        """Translate an invariant or a potential, and refuse one that takes a parameter whose value differs from game to game unseen."""
        for name, parameter in signature(function).parameters.items():
            has_default = parameter.default is not parameter.empty
            may_be_given = name in (*self.game.parameters, *self._takes, *self._unsettled, "concepts")
            is_missing = (may_be_given or not has_default) and name not in (*self.constants, *values)
            if is_missing or (has_default and name in ("noise", "shifts")):
                raise Untranslatable(
                    f"cannot translate for every n a function that takes `{name}` in this way."
                )
        return super().call(function, values, mode)

    def tidied(self, number: Linear) -> Linear:
        return normal(number)  # type: ignore[no-any-return]

    def measure(self, function: Callable[..., Value], values: Mapping[str, Value]) -> Evaluation[Value]:
        """Translate a potential, or a part of one, over the real numbers."""
        return self.call(function, values, "real")


def _build(maker: Any, player: Any, /, **arguments: object) -> object:
    """Build the learner, and return it or, if it is a model that changes itself, its state."""
    return maker(**arguments) if player is None else player.state_of(maker(**arguments))


def _keeps_attributes(learner: Any, given: Sequence[str]) -> bool:
    """Say whether the learner's `attributes` are those that its constructor was given."""
    return learner.attributes is not None and set(learner.attributes) == set(given)


def _method(name: str, owner: object, /, *arguments: object) -> object:
    return getattr(owner, name)(*arguments)


def _methods_of(owner: Value) -> Any:
    """Return the methods of an object that varies, bound so that the translator takes the object for their first argument."""
    return SimpleNamespace(**{name: MethodType(partial(_method, name), owner) for name in _METHODS})


def _require_covered(family: Family) -> None:
    """Raise Untranslatable, with the reason, if proofs for every n do not cover this kind of learner or concept class."""
    sample, targets = family.sample, family.sample.targets
    kind = getattr(sample.learner, "subject_type", type(sample.learner))
    if (
        kind is not family.maker
        or "concepts" in signature(family.maker).parameters
        or calls.is_learner(kind) is hasattr(sample.learner, "as_fields")
    ):
        raise Untranslatable(
            "a proof for every n reads a class: not functions or a training loop, and not a learner that is given its concept class."
        )
    if type(targets) not in CLASSES.values() or not isinstance(targets, AttributeSets | NormalForms):
        raise Untranslatable(f"a proof for every n does not cover the class {targets.name}.")
    if "n" not in (*family.free, *family.given):
        raise Untranslatable("a proof for every n must be told n. Add n=any, or a number.")
    for name in sorted({"x", "target", "state", "env"}.intersection(family.free)):
        raise Untranslatable(
            f"a proof has its own use for the name {name}. Rename that parameter, or give it a value."
        )


def _are_proper(parts: frozenset[syntax.Clause], most: int, is_monotone: bool) -> bool:
    """Say whether each clause or term has from 1 to `most` literals, and no negation that the class forbids."""
    return all(
        1 <= part.size <= most and not (part.negated if is_monotone else part.negated & part.plain)
        for part in parts
    )


def _of_single_attributes(kind: Any, of_part: Any, chosen: Example) -> Any:
    """Return the CNF or DNF that has a clause or a term of one literal for each chosen attribute."""
    return kind(frozenset(of_part(frozenset({a})) for a in chosen))
