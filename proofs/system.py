"""A game as a transition system: one round, as formulas, from the source of the learner and of the rules.

Induction, unrolling, the numpy search and the check of symmetry all read their rounds here. The cases of a round
cover every legal move that follows a shift or none, and `positions` covers every reachable position, because its shapes hold the start and are
closed under a round and a shift. So what holds of these holds of every run.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache, cached_property, partial
from itertools import islice, product
from typing import Any, NamedTuple, TypeAlias, cast

from learners.concepts.attribute_sets import AttributeSets
from learners.concepts.normal_forms import NormalForms
from learners.containers import only
from learners.formulas.syntax import CNF, DNF, Clause, Formula, Term
from learners.games import calls
from learners.games.game import Game
from learners.games.rounds import CORRECT, Move
from learners.protocol import Example
from proofs.claims import Claim
from proofs.invariants import Invariant, arguments_for, constants
from proofs.logic import expressions as logic
from proofs.logic.expressions import Bool, Proposition, both, conjoin, disjoin, negate, same
from proofs.source_code import Unsupported
from proofs.states import Blur, closed_shape, fields_in, idle_fields, span_in, with_fields
from proofs.translation.containers import equal, fixed_values, length, truth
from proofs.translation.merging import alternatives, merge
from proofs.translation.rounding import OF_THE_STATE, Scale, never_rounds
from proofs.translation.runtime import Evaluation
from proofs.translation.shapes import Columns, alike, differ_in_order, leaves, outline, remade
from proofs.translation.translator import Translator
from proofs.translation.values import (
    HISTORY,
    Collection,
    Item,
    Opaque,
    Record,
    Untranslatable,
    Value,
    as_number,
    family,
    fields_of,
    is_boolean,
    is_symbolic,
    make_record,
    options_of,
    tuple_of,
)

_MOST_TARGETS, _MOST_PARTS, _MOST_ENVS = 2_000, 20_000, 2_000
_IDLE = Opaque(object, "a field that decides no prediction, and that this claim was not seen to read")
_FLAGS = (False, True)
# By whether it is conjunctive: the class of a normal form, its field, and the class of its parts.
NORMAL_FORMS = {True: (CNF, "clauses", Clause), False: (DNF, "terms", Term)}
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
    def __init__(self, game: Game, translator: Translator, claims: Sequence[Claim] = ()) -> None:
        """A field that one of the `claims` reads stays in the state, even if it decides nothing."""
        if (why := self.unsuited(game)) is not None:
            raise Untranslatable(why)
        self.game, self.translator, self.rules = game, translator, game.rules
        named = game.target.attributes if game.target else game.named_attributes
        spare = 2 * game.space.n + (0 if game.target else game.targets.most_attributes)
        self.attributes = game.space.pool(named, spare)
        self.learner = getattr(game.learner, "as_fields", game.learner)
        self.start = calls.start(self.learner)
        self.constants = constants(game) | {"learner": self.learner}
        self._claims, self._idle, self._states = (
            claims,
            list[Value](),
            dict[tuple[int, bool], tuple[Value, Value]](),
        )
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
        return Choice(x, at_most_so_many(x, space.n))

    def _any_set(self, *key: Hashable) -> Collection:
        return Collection(frozenset, [Item(logic.boolean((*key, a)), None, a) for a in self.attributes])

    def _new_members(self, name: Hashable) -> list[Choice]:
        """Targets that between them cover the class. A class of clauses, terms or attributes is one guarded set."""
        game, targets = self.game, self.game.targets
        if isinstance(targets, AttributeSets):
            chosen = self._any_set(b"target", name)
            enough = negate(at_most_so_many(chosen, targets.fewest_attributes - 1))
            legal = both(enough, at_most_so_many(chosen, targets.most_attributes))
            return [Choice(self._of_rules(targets.formula, chosen), legal)]
        if isinstance(targets, NormalForms):
            parts = list(islice(targets.parts(self.attributes), _MOST_PARTS + 1))
            if len(parts) <= _MOST_PARTS:
                kind, field, of_part = NORMAL_FORMS[targets.conjunctive]
                items = [Item(logic.boolean((b"target", name, part)), None, of_part(*part)) for part in parts]
                chosen = Collection(frozenset, items)
                return [Choice(Record(kind, {field: chosen}), at_most_so_many(chosen, targets.sizes["r"]))]
        pool = game.space.pool(game.named_attributes, targets.most_attributes)
        members = list(islice(targets.members(pool), _MOST_TARGETS + 1))
        if len(members) > _MOST_TARGETS:
            raise Untranslatable(
                f"the class {targets} is too large for z3 here. Lower its size, or give a --target."
            )
        return [Choice(member, True) for member in members]

    @cached_property
    def starts(self) -> list[tuple[Bool, SymbolicPosition]]:
        """The first positions, each with the condition that its target is a member of the class."""
        return self._starts_for(
            self._members(b"first") if self.game.target is None else [Choice(self.game.target, True)]
        )

    def _starts_for(self, targets: list[Choice]) -> list[tuple[Bool, SymbolicPosition]]:
        return [
            (legal, SymbolicPosition(self.start, self._of_rules(self.rules.start, target)))
            for target, legal in targets
        ]

    @cached_property
    def positions(self) -> list[tuple[Bool, SymbolicPosition]]:
        shifts = self.game.target is not None and self._may_ever_shift
        return [
            (legal, SymbolicPosition(state, env))
            for legal, start in (self._starts_for(self._members(b"first")) if shifts else self.starts)
            for env in self._envs(start.env)
            for state in self._state_shapes
        ]

    @property
    def _state_shapes(self) -> list[Value]:
        return [self.any_state]

    @property
    def _may_ever_shift(self) -> bool:
        return any(
            self._may_shift(env) is not False for _, start in self.starts for env in self._envs(start.env)
        )

    def _may_shift(self, env: Value) -> Bool:
        return truth(self._of_rules(self.rules.may_shift, env))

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
                position._replace(env=self._of_rules(self.rules.shifted, position.env, target)),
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
        for label, is_true, legal, later in self._steps(env, x):
            then = env if alike(later, env) is True else later  # so that the translator knows it again
            for response in (response for response in responses if response.label == label):
                guard = conjoin([example.legal, legal, same(is_true, true), response.guard])
                kinds = self._of_rules(
                    self.rules.counts, env, self._move(x, label), is_true, response.prediction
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
        rules = self.rules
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
            return make_record(family(start), fields | dict(zip(names, fixed_values(rest), strict=True)))

        def rest_of(env: Value) -> Value:
            own = fields_of(env) or {}
            if alike(own.get("target"), fields["target"]) is not True:
                raise Untranslatable("cannot translate rules that change the target.")
            return tuple_of(*(own[name] for name in names))

        def following(rest: Value) -> list[Value]:
            env = envs[rest] if rest in envs else env_with(rest)
            later = [then for *_, then in self._steps(env, x)]
            if (
                self._may_shift(env) is not False
            ):  # what else a shift changes does not depend on the new target
                later.append(self._of_rules(self.rules.shifted, env, fields["target"]))
            return list(map(rest_of, later))

        envs, pending = {rest_of(start): start}, [rest_of(start)]
        for rest in pending:
            for then in following(rest):
                if is_symbolic(then) or len(envs) > _MOST_ENVS:
                    return [env_with(closed_shape(pending[0], following, b"env"))]
                if then not in envs:
                    envs[then] = env_with(then)
                    pending.append(then)
        return list(envs.values())

    @cached_property
    def any_example(self) -> Choice:
        return self.example(b"round")

    @cached_property
    def columns(self) -> Columns:
        """Which attribute each place of a list stands for. A bias is the one place of a list that the empty example can change."""
        after = (
            self.translator.draft(self.learner.update, self.start, frozenset(), label).value
            for label in _FLAGS
        )
        formulas = leaves(merge(logic.boolean(b"label"), *after))
        changed = [path for path, formula in formulas.items() if logic.variables(formula)]
        return Columns(tuple(self.attributes), not any(len(self.attributes) in path for path in changed))

    @cached_property
    def any_state(self) -> Value:
        x, label = self.any_example.value, logic.boolean(b"label")

        def following(state: Value) -> list[Value]:
            if any(field is HISTORY for field in fields_in(state).values()):
                self.translator.draft(self.learner.predict, state, x)
            outcome = self.translator.draft(self.learner.update, state, x, label)
            return [] if outcome.fails is True else [outcome.value]

        with self._refusing():
            state = closed_shape(self.start, following, b"state", self.columns)
        # That the shape is closed, and which fields are idle, rests on these translations, so they are checked.
        after = self.translator.translate(self.learner.update, [state, x, label], known={})
        if after.reads_order and self.learner is not self.game.learner:
            with self._refusing():
                may_vary = differ_in_order(self.start, state, after.value)
                self.translator.require_order_unread(self.learner.update, state, x, label, of_dicts=may_vary)
        answers = [self.predict(state, x, flag) for flag in _FLAGS]
        if suspects := idle_fields(state, after.value, [after.fails, *_values_and_failures(answers)]):
            with suppress(Untranslatable):
                blur = Blur(state, after.value, suspects)
                self._idle = [name for name in self._idle_when_blurred(state, blur) if name in suspects]
            self._states.clear()
        return self.trimmed(state) if self._idle else state

    def _idle_when_blurred(self, state: Value, blur: Blur) -> list[Value]:
        """The fields that are idle even if floats round, and that no claim reads."""
        draft, x = partial(self.translator.blurred, blur), self.any_example.value
        flags = {name: logic.boolean(name.encode()) for name in ("truth", "label", "prediction")}
        after = draft(self.learner.update, state, x, flags["label"])
        outcomes = [draft(self.learner.predict, state, x, *self._against(flags["label"]))]
        values = self.constants | self.starts[0][1].values | flags | {"state": state, "after": state, "x": x}
        for function in filter(None, self._functions_of_claims()):
            with suppress(Untranslatable, KeyError):
                outcomes.append(draft(function, **arguments_for(function, values)))
        return idle_fields(state, after.value, [after.fails, *_values_and_failures(outcomes)])

    def _against(self, label: Bool) -> list[Bool]:
        """The label matters to `predict` only in a model whose sign can be 0, which is wrong for either."""
        return [label] if getattr(self.learner, "has_signs", False) else []

    def _functions_of_claims(self) -> Iterator[Value]:
        for claim in self._claims:
            potential = claim.potential
            yield from (potential, getattr(potential, "total", None), getattr(potential, "floor", None))
            for invariant in claim.invariants:
                yield from (invariant.holds, invariant.when)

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
        outcome = self.translator.translate(self.learner.predict, [state, x, *self._against(label)])
        failures = outcome.failures
        if family(outcome.value) is not bool:
            try:
                valid = disjoin(equal(outcome.value, answer) for answer in (False, True))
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
        after = state if outcome.fails is True else outcome.value
        return Evaluation(self.trimmed(after, unless=state), outcome.failures)

    def without_idle(self, state: Value) -> Value:
        return (
            with_fields(state, only(fields_in(self.start), self._idle), self._idle) if self._idle else state
        )

    def trimmed(self, state: Value, hidden: bool = False, unless: Value = None) -> Value:
        """The state with its idle fields as they are at the start, or `hidden`. The order of its dicts is no part of it.

        It is the same object each time, so that the translator knows it again, and is `unless` if it is alike that.
        """
        if (key := (id(state), hidden)) not in self._states:
            made = (
                with_fields(state, dict.fromkeys(self._idle, _IDLE)) if hidden else self.without_idle(state)
            )
            if not hidden and made is not unless:
                made = unless if unless is not None and alike(made, unless) is True else remade(made)
            self._states[key] = made, state
        return self._states[key][0]

    def never_rounds(self, mistakes: int | None) -> bool:
        """Whether floats give what exact arithmetic does, in each run of at most so many mistakes."""
        if not self.translator.may_round or mistakes is None:
            return not self.translator.may_round
        steps, start = set(), span_in(tuple_of(self.start, *self.game.budgets.values()))
        for case in (case for _, case in self.rounds if case.after.state is not case.before.state):
            steps.add(step := span_in(case.after.state).either(OF_THE_STATE))
            if case.kind == CORRECT and step != OF_THE_STATE:
                return False
        rounds = mistakes + self.game.fpl + self.game.fnl
        return never_rounds(
            self.translator.operations, start.at(Scale(0, 0)), steps or [OF_THE_STATE], rounds
        )

    def measure(self, function: Callable[..., Value], values: Mapping[str, Value]) -> Evaluation[Value]:
        """Run a potential, or a part of one."""
        return self.call(function, values)

    def call(
        self, function: Callable[..., Value], values: Mapping[str, Value], mode: Any = None
    ) -> Evaluation[Value]:
        """Run an invariant or a potential, which takes what it names."""
        shown = {
            name: self.trimmed(values[name], hidden=True) for name in ("state", "after") if name in values
        }
        return self.translator.translate(
            function, keywords=arguments_for(function, {**self.constants, **values, **shown}), mode=mode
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


def _values_and_failures(outcomes: Sequence[Evaluation[Value]]) -> list[Value]:
    return [part for outcome in outcomes for part in (outcome.value, outcome.fails)]


def _move(x: Value, label: bool) -> Value:
    return make_record(Move, {"example": x, "label": label, "shift": None})


def _label(target: Formula, x: Example) -> bool:
    """The true label. It is translated from its source, so that the target may be one of several kinds of formula."""
    return target(x)


def _verdict(outcome: Evaluation[Value]) -> Evaluation[Bool]:
    """As in a search, an invariant must return True or False."""
    options = options_of(outcome.value)
    other = disjoin(guard for guard, option in options if not is_boolean(family(option)))
    value = disjoin(both(guard, truth(option)) for guard, option in options if is_boolean(family(option)))
    return Evaluation(value, [*outcome.failures, (other, "it returns neither True nor False")])


def at_most_so_many(chosen: Collection, most: Value) -> Bool:
    if chosen.is_generic or most < len(chosen.items):
        return logic.at_most(as_number(length(chosen.items)).value, as_number(most).value)
    return True
