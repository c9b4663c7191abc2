"""A game as a transition system: one round, as formulas, from the source of the learner and of the rules.

Induction, unrolling, the numpy search and the check of symmetry all read their rounds here. The cases of a round
cover every legal move that follows a shift or none, and `positions` covers every reachable position, because its shapes hold the start and are
closed under a round and a shift. So what holds of these holds of every run.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from itertools import islice, product
from typing import NamedTuple, TypeAlias, cast

from learners.concepts.attribute_sets import AttributeSets
from learners.concepts.normal_forms import NormalForms
from learners.formulas.syntax import CNF, DNF, Clause, Formula
from learners.games import calls
from learners.games.game import Game
from learners.games.rounds import Move
from learners.protocol import Example
from proofs.invariants import Invariant, arguments_for, constants
from proofs.logic import expressions as logic
from proofs.logic.expressions import Bool, Linear, Proposition, both, conjoin, disjoin, negate, same
from proofs.source_code import Unsupported
from proofs.translation.calls import Evaluation
from proofs.translation.merging import alternatives, merge
from proofs.translation.operations import equal, truth
from proofs.translation.shapes import alike, generalised, outline, remade
from proofs.translation.translator import Translator
from proofs.translation.values import (
    Record,
    Set,
    Untranslatable,
    Value,
    as_bool,
    family,
    fields_of,
    fixed_items,
    for_some,
    is_symbolic,
    make_record,
    make_tuple,
    options_of,
    unwrapped,
)

_MOST_TARGETS, _MOST_PARTS, _MOST_SHAPES, _MOST_ENVS = 2_000, 20_000, 24, 2_000
_FLAGS = (False, True)
Values: TypeAlias = dict[str, Value]


class Choice(NamedTuple):
    """A value that the adversary picks, and the rule that it must keep to."""

    value: Value
    legal: Bool


class SymbolicPosition(NamedTuple):
    state: Value
    env: Value

    @property
    def values(self) -> Values:
        """What invariants and potentials may name."""
        return {"state": self.state, **(fields_of(self.env) or {})}


class Response(NamedTuple):
    """The learner's part of a round, for one label and one prediction."""

    label: bool
    prediction: bool
    guard: Bool
    after: Value
    failures: Sequence[tuple[Bool, str]]


class Case(NamedTuple):
    """One way that a round can go. Splitting on the truth, the label and the prediction keeps formulas small."""

    guard: Bool  # the move is legal, and the round goes this way
    before: SymbolicPosition
    after: SymbolicPosition
    x: Value
    truth: bool
    kind: str
    response: Response

    @property
    def values(self) -> Values:
        label, prediction = self.response[:2]
        round_ = {"x": self.x, "truth": self.truth, "label": label, "prediction": prediction}
        return {**self.before.values, **round_, "after": self.after.state}


class Shift(NamedTuple):
    """The target is replaced, between two rounds."""

    before: SymbolicPosition
    after: SymbolicPosition

    @property
    def values(self) -> Values:
        return self.before.values


class TransitionSystem:
    def __init__(self, game: Game, translator: Translator) -> None:
        if (why := self.unsuited(game)) is not None:
            raise Untranslatable(why)
        self.game, self.translator = game, translator
        named = game.target.attributes if game.target else game.named_attributes
        spare = 2 * game.space.n + (0 if game.target else game.targets.most_attributes)
        self.attributes = game.space.pool(named, spare)
        self.learner = getattr(game.learner, "as_fields", game.learner)
        self.start = calls.start(self.learner)
        self.constants = constants(game) | {"learner": self.learner}
        self._states: dict[int, Value] = {}
        # These give the same objects each time, so that the translator knows them again.
        self._move, self._members = cache(_move), cache(self._new_members)
        with self._refusing():
            outline(self.start)

    @staticmethod
    def unsuited(game: Game) -> str | None:
        if game.has_queries or game.rules.data:
            return "z3 handles neither membership queries nor rows of data. Use another engine."
        return None

    def example(self, name: Hashable) -> Choice:
        x = self._any_set(b"x", name)
        space = self.game.space
        if space.listed is not None:
            return Choice(x, disjoin(equal(x, listed) for listed in space.listed))
        return Choice(x, _at_most(x, space.n))

    def _any_set(self, *key: Hashable) -> Set:
        return Set({a: logic.boolean((*key, a)) for a in self.attributes})

    def _new_members(self, name: Hashable) -> list[Choice]:
        """Between them, these cover the class. A class of clauses, terms or attributes is one guarded set."""
        game, targets = self.game, self.game.targets
        if isinstance(targets, AttributeSets):
            chosen = self._any_set(b"target", name)
            enough = negate(_at_most(chosen, targets.fewest_attributes - 1))
            legal = both(enough, _at_most(chosen, targets.most_attributes))
            return [Choice(self._of_rules(targets.formula, chosen), legal)]
        if isinstance(targets, NormalForms):
            parts = list(islice(targets.parts(self.attributes), _MOST_PARTS + 1))
            if len(parts) <= _MOST_PARTS:
                chosen = Set(
                    {
                        (Clause(*p) if targets.conjunctive else p): logic.boolean((b"target", name, p))
                        for p in parts
                    }
                )
                target = (
                    Record(CNF, {"clauses": chosen})
                    if targets.conjunctive
                    else Record(DNF, {"terms": chosen})
                )
                return [Choice(target, _at_most(chosen, targets.sizes["r"]))]
        pool = game.space.pool(game.named_attributes, targets.most_attributes)
        members = list(islice(targets.members(pool), _MOST_TARGETS + 1))
        if len(members) > _MOST_TARGETS:
            raise Untranslatable(
                f"the class {targets} is too large for z3 here. Lower its size, or give a --target."
            )
        return [Choice(member, True) for member in members]

    @cached_property
    def starts(self) -> list[tuple[Bool, SymbolicPosition]]:
        """Each with the condition that its target is a member of the class."""
        return self._starts_for(
            self._members(b"first") if self.game.target is None else [Choice(self.game.target, True)]
        )

    def _starts_for(self, targets: list[Choice]) -> list[tuple[Bool, SymbolicPosition]]:
        return [
            (legal, SymbolicPosition(self.start, self._of_rules(self.game.rules.start, target)))
            for target, legal in targets
        ]

    @cached_property
    def positions(self) -> list[tuple[Bool, SymbolicPosition]]:
        shifts = self.game.target is not None and self._may_ever_shift
        return [
            (legal, SymbolicPosition(self.any_state, env))
            for legal, start in (self._starts_for(self._members(b"first")) if shifts else self.starts)
            for env in self._envs(start.env)
        ]

    @property
    def _may_ever_shift(self) -> bool:
        return any(
            self._may_shift(env) is not False for _, start in self.starts for env in self._envs(start.env)
        )

    def _may_shift(self, env: Value) -> Bool:
        return truth(self._of_rules(self.game.rules.may_shift, env))

    @cached_property
    def shifts(self) -> list[tuple[Bool, Shift]]:
        """Every way that the target can be replaced in any position, with the condition that it is."""
        return [
            (both(legal, possible), Shift(position, after))
            for legal, position in self.positions
            for possible, after in self.shifts_from(position, b"next")
        ]

    def shifts_from(self, position: SymbolicPosition, name: Hashable) -> list[tuple[Bool, SymbolicPosition]]:
        if (allowed := self._may_shift(position.env)) is False:
            return []
        return [
            (
                both(allowed, legal),
                position._replace(env=self._of_rules(self.game.rules.shifted, position.env, target)),
            )
            for target, legal in self._members(name)
        ]

    @cached_property
    def rounds(self) -> list[tuple[Bool, Case]]:
        """Every way that a round can go from any position, with the condition that it does."""
        return [
            (both(legal, case.guard), case)
            for legal, position in self.positions
            for case in self.cases(position, self.any_example)
        ]

    def cases(self, position: SymbolicPosition, example: Choice) -> list[Case]:
        x, env, cases = example.value, position.env, []
        true = self.label_of(position.values["target"], x)
        responses = self.responses(position.state, x)
        for label, is_true, legal, then in self._steps(env, x):
            for response in (each for each in responses if each.label == label):
                guard = conjoin([example.legal, legal, same(is_true, true), response.guard])
                kinds = self._of_rules(
                    self.game.rules.counts, env, self._move(x, label), is_true, response.prediction
                )
                after = SymbolicPosition(response.after, then)
                cases += [
                    Case(both(guard, when), position, after, x, is_true, str(kind), response)
                    for when, kind in alternatives(kinds)
                ]
        return [case for case in cases if case.guard is not False]

    def label_of(self, target: Value, x: Value) -> Bool:
        return truth(self._of_rules(_label, target, x))

    def responses(self, state: Value, x: Value) -> list[Response]:
        return [
            Response(label, prediction, guard, update.value, [*said.failures, *update.failures])
            for label in _FLAGS
            for said in [self.predict(state, x, label)]
            for prediction in _FLAGS
            if (guard := same(prediction, said.value)) is not False
            for update in [self.update(state, x, label, {said.value: prediction})]
        ]

    def _steps(self, env: Value, x: Value) -> Iterator[tuple[bool, bool, Bool, Value]]:
        """For each label and truth that the rules may allow: when they do, and the next env."""
        rules = self.game.rules
        for is_true, label in product(_FLAGS, _FLAGS):
            if (legal := truth(self._of_rules(rules.legal, env, self._move(x, label), is_true))) is not False:
                yield label, is_true, legal, self._of_rules(rules.advance, env, self._move(x, label), is_true)

    def _of_rules(self, function: Value, *arguments: Value) -> Value:
        outcome = self.translator.translate(cast("Callable[..., Value]", function), arguments)
        if outcome.fails is not False:
            raise Untranslatable(f"cannot translate the game's rules: {outcome.failures[0][1]}.")
        return outcome.value

    def _envs(self, start: Value) -> list[Value]:
        """Every env that follows from this one: one by one if they are few and fixed, as budgets are, or else a shape."""
        fields, x = fields_of(start) or {}, self.any_example.value
        names = [name for name in fields if name != "target"]

        def env_with(rest: Value) -> Value:
            return make_record(family(start), fields | dict(zip(names, fixed_items(rest), strict=True)))

        def rest_of(env: Value) -> Value:
            own = fields_of(env) or {}
            if alike(own.get("target"), fields["target"]) is not True:
                raise Untranslatable("cannot translate rules that change the target.")
            return make_tuple(*(own[name] for name in names))

        def following(rest: Value) -> list[Value]:
            env = envs[rest] if rest in envs else env_with(rest)
            later = [then for *_, then in self._steps(env, x)]
            if (
                self._may_shift(env) is not False
            ):  # what else a shift changes does not depend on the new target
                later.append(self._of_rules(self.game.rules.shifted, env, fields["target"]))
            return list(map(rest_of, later))

        envs, pending = {rest_of(start): start}, [rest_of(start)]
        for rest in pending:
            for then in following(rest):
                if is_symbolic(then) or len(envs) > _MOST_ENVS:
                    return [env_with(self._closed_shape(pending[0], following, b"env"))]
                if then not in envs:
                    envs[then] = env_with(then)
                    pending.append(then)
        return list(envs.values())

    @cached_property
    def any_example(self) -> Choice:
        return self.example(b"round")

    @cached_property
    def any_state(self) -> Value:
        x, label, update = self.example(b"shape").value, logic.boolean(b"label"), self.learner.update

        def following(state: Value) -> list[Value]:
            outcome = self.translator.draft(update, state, x, label)
            return [] if outcome.fails is True else [outcome.value]

        state = self._closed_shape(self.start, following, b"state")
        self.update(state, x, label)  # that the shape is closed rests on this translation, so it is checked
        return state

    def _closed_shape(self, value: Value, following: Callable[[Value], list[Value]], name: bytes) -> Value:
        """The smallest shape that holds the value and all that follows from it, with a variable for each leaf."""
        for _ in range(_MOST_SHAPES):
            grown = value
            with self._refusing():
                for index, then in enumerate(following(value)):
                    grown = merge(logic.boolean((b"grown", index)), grown, remade(then))
                if outline(grown) == outline(value):
                    return value
            value = generalised(grown, name, attributes=tuple(self.attributes))
        raise Untranslatable(
            f"the {name.decode()} of {self.game.name} keeps growing, so it has no fixed shape. Use sets and dicts in place of growing lists, and drop any history that it only keeps."
        )

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        """What a state cannot hold is blamed on the learner's `start`."""
        try:
            yield
        except Unsupported as construct:
            learner = self.game.learner
            code = None if hasattr(learner, "subject_type") else getattr(learner.start, "__code__", None)
            place = f"{code.co_filename}, line {code.co_firstlineno}" if code else self.game.name
            raise Untranslatable(f"{place}: cannot translate {construct}.") from None

    def predict(self, state: Value, x: Value, label: bool = True) -> Evaluation[Bool]:
        """The label matters only to a model whose sign can be 0, which is wrong for either."""
        against = [label] if getattr(self.learner, "has_signs", False) else []
        outcome = self.translator.translate(self.learner.predict, [state, x, *against])
        failures = outcome.failures
        if family(outcome.value) is not bool:
            try:
                valid = disjoin(equal(unwrapped(outcome.value), answer) for answer in (False, True))
            except Unsupported as construct:
                raise Untranslatable(
                    f"{self.game.name}.predict: cannot translate {construct}. Return a bool."
                ) from None
            failures = [*failures, (negate(valid), "predict returns neither True nor False")]
        return Evaluation(truth(outcome.value), failures)

    def update(
        self, state: Value, x: Value, label: Bool, known: Mapping[Bool, bool] | None = None
    ) -> Evaluation[Value]:
        """`known` gives the value of conditions that the caller assumes."""
        facts = {c: v for c, v in (known or {}).items() if isinstance(c, Proposition)}
        facts |= {opposite: not v for c, v in facts.items() if isinstance(opposite := negate(c), Proposition)}
        outcome = self.translator.translate(self.learner.update, [state, x, label], known=facts)
        # The order of its dicts is no part of a state.
        if id(outcome.value) not in self._states:
            self._states[id(outcome.value)] = state if outcome.value is state else remade(outcome.value)
        return Evaluation(self._states[id(outcome.value)], outcome.failures)

    def call(self, function: Callable[..., Value], values: Mapping[str, Value]) -> Evaluation[Value]:
        """Run an invariant or a potential, which takes what it names."""
        return self.translator.translate(
            function, keywords=arguments_for(function, {**self.constants, **values})
        )

    def holds(self, invariant: Invariant, values: Mapping[str, Value]) -> Bool:
        """An invariant that may raise does not hold."""
        when = self.applies(invariant, values)
        if when.value is False:
            return negate(when.fails)
        outcome = _verdict(self.call(invariant.holds, values))
        return both(negate(when.fails), logic.implies(when.value, both(outcome.value, negate(outcome.fails))))

    def applies(self, invariant: Invariant, values: Mapping[str, Value]) -> Evaluation[Bool]:
        return _verdict(self.call(invariant.when, values)) if invariant.when else Evaluation(True)


def _move(x: Value, label: bool) -> Value:
    return make_record(Move, {"example": x, "label": label, "shift": None})


def _label(target: Formula, x: Example) -> bool:
    """Translated from its source, so that the target may be one of several kinds of formula."""
    return target(x)


def _verdict(outcome: Evaluation[Value]) -> Evaluation[Bool]:
    """As in a search, an invariant must return True or False."""
    options = options_of(outcome.value)
    other = for_some(lambda option: family(option) is not bool, options)
    value = disjoin(both(guard, as_bool(option)) for guard, option in options if family(option) is bool)
    return Evaluation(value, [*outcome.failures, (other, "it returns neither True nor False")])


def _at_most(chosen: Set, most: int) -> Bool:
    return most >= len(chosen.members) or logic.at_most(
        logic.total(map(logic.gate, chosen.members.values())), Linear(most)
    )
