"""A family of games as one transition system, from the source of the learner's constructor and methods and of the rules.

Any run names finitely many attributes, and translated code cannot see those that it was not shown. So a run in the
infinite universe is also a run in some finite one, and the formulas speak of every finite universe at once.
The steps cover every legal round and shift from every position, since the shapes hold the start and are closed under them.
One sample game supplies the class and the rules, so whatever could make another game differ from it unseen is refused.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from itertools import product
from operator import attrgetter
from types import SimpleNamespace
from typing import NamedTuple, TypeAlias

from learners.concepts.attribute_sets import AttributeSets
from learners.concepts.normal_forms import NormalForms, SingleLiterals
from learners.concepts.registry import CLASSES
from learners.containers import map_values, without
from learners.formulas import syntax
from learners.games.rounds import Move
from learners.makers import arguments_from
from learners.protocol import Example
from proofs.every_n.family import Family
from proofs.every_n.logic import terms
from proofs.every_n.logic.lemmas import Summand
from proofs.every_n.logic.terms import FALSE, TRUE, UNIVERSE, Sort, Term, at_most, conjoin, negate
from proofs.every_n.reading.containers import equal, some, truth
from proofs.every_n.reading.expressions import refusal_at
from proofs.every_n.reading.interpreter import Evaluation, Interpreter, evaluate
from proofs.every_n.reading.values import (
    MEMBER,
    Items,
    Record,
    Scalar,
    Set,
    Source,
    Value,
    is_truth,
    lifted,
    part_of,
    set_of,
    whole,
)
from proofs.every_n.shapes import Place, Reader, widened
from proofs.invariants import Invariant, arguments_for
from proofs.solving.solver import Clock
from proofs.source_code import Unsupported
from proofs.translation.values import Untranslatable

Values: TypeAlias = dict[str, Value]
SHIFT = "shift"
EVERY_ATTRIBUTE = "every_attribute"  # a parameter of inferred invariants and potentials
_ATTRIBUTES = Items((Source((MEMBER,), TRUE, MEMBER),))
_MOST_WIDENINGS = 12


class Position(NamedTuple):
    state: Value
    env: Record

    @property
    def values(self) -> Values:
        return {"state": self.state, **self.env.fields}

    @property
    def budgets(self) -> Values:
        """What is left of each."""
        return without(self.env.fields, ["target"])


class Step(NamedTuple):
    """One way that a round or a shift can go."""

    kind: str
    guard: Term
    before: Position
    after: Position
    shown: Values  # `x`, `truth`, `label` and `prediction`
    fails: Term = FALSE

    @property
    def values(self) -> Values:
        return {**self.before.values, **self.shown, "after": self.after.state}


class GenericSystem:
    def __init__(self, family: Family, clock: Clock) -> None:
        self.family, self._sample, self._clock = family, family.sample, clock
        self.summands: dict[Summand, None] = {}
        self.coverings: dict[Term, None] = {}
        self.readers: dict[str, Reader] = {}
        self._takes = inspect.signature(family.maker).parameters
        _require_covered(family)
        # A class of r clauses has the size k=r too, but only at K=1.
        self._unsettled = (
            {"k"} if "K" in family.free and "K" in self._sample.targets.parameter_names else set()
        )
        self.free = {name: whole(terms.symbol(name, Sort.WHOLE)) for name in family.free}
        self.n = whole(UNIVERSE) if "attributes" in self._takes else self._size("n", self._sample.space.n)
        self.budgets = {
            name: self._size(f"--{name}", getattr(self._sample, name)) for name in self._sample.budgets
        }
        self.sizes = {name: self._class_size(name, size) for name, size in self._sample.targets.sizes.items()}
        built = self._learner()
        self.learner: Record = built.value
        self.constants = self._constants()
        self.target, self.is_member = self._member("target")
        start = self._of_learner("start")
        self.cannot_start = terms.disjoin(*built.context.failures, start.fails)
        self.refused = terms.disjoin(*built.context.refusals)
        self.ranges = conjoin(*(at_most(family.least(name), each.value) for name, each in self.free.items()))
        self.facts = conjoin(self.ranges, self._size_facts(), negate(self.refused), self.is_member)
        self._rules = Record(type(self._sample.rules), dict(self.budgets))
        self.start = Position(start.value, self._of_rules("start", self.target))
        self.steps = self._closed_steps()

    def _size(self, name: str, value: int) -> Scalar:
        return self.free.get(name) or whole(value)

    def _class_size(self, name: str, value: int) -> Scalar:
        """A class only copies the sizes that it is given, and no two free ones have the same typical value."""
        larger = self.family.stated_sizes(
            {each: typical + 1 for each, typical in self.family.typical.items()}
        )
        if name not in larger:
            raise Untranslatable(
                f"the size {name} of the class depends on the universe. Give it, or add {name}=any."
            )
        if larger[name] == value:
            return whole(value)
        origin = next(each for each, typical in self.family.typical.items() if typical == value)
        return self.free[origin]

    def _arguments(self) -> Values:
        stated = map_values(lifted, self.family.given) | self.free
        stated |= {"n": self.n, "attributes": _ATTRIBUTES}
        offered = arguments_from(self._takes, stated, self.budgets | self.sizes)
        for name in self._unsettled.intersection(self._takes).difference(offered):
            raise Untranslatable(
                f"the learner is told {name} only when K is 1. Give {name}, or a number for K."
            )
        return offered

    def _learner(self) -> Evaluation:
        built = self._run(lambda run: run.call(self.family.maker, [], self._arguments()))
        if self._may_have(built.value, "query"):
            raise Untranslatable("a proof for every n does not cover membership queries.")
        for hook in (name for name in ("placed_in", "__getattr__") if self._may_have(built.value, name)):
            raise Untranslatable(f"a proof for every n does not cover a learner that has `{hook}`.")
        if self._may_have(built.value, "attributes"):  # a game reads them, so they must be readable
            own = self._run(lambda run: run.attribute(built.value, "attributes")).value
            if own is None and "attributes" in self._takes:
                raise Untranslatable("the learner's `attributes` is None. Store the ones that it is given.")
        return built

    def _may_have(self, learner: Record, name: str) -> bool:
        return name in learner.fields or hasattr(self.family.maker, name)

    def _size_facts(self) -> Term:
        """Where the learner names a universe of its own, nothing is assumed of it."""
        universe, n = self.family.universe, self._size("n", self._sample.space.n).value
        has_own = self._may_have(self.learner, "universe")
        if "attributes" in self._takes or (universe is None and not has_own):
            return terms.equals(UNIVERSE, n)
        return terms.equals(UNIVERSE, universe) if isinstance(universe, int) else TRUE

    def _constants(self) -> Values:
        """As in a game: the numbers and words that the learner was given, or else those that it stored."""
        defaults = {
            k: lifted(p.default)
            for k, p in self._takes.items()
            if isinstance(p.default, int | Fraction | float | str)
        }
        own = {
            name: value
            for name, value in (self.learner.fields | defaults | self._arguments()).items()
            if isinstance(value, Scalar | str) or is_truth(value)
        }
        sizes = {name: size for name, size in self.sizes.items() if name != "K" or name not in self._takes}
        budgets = {
            name: limit
            for name, limit in self.budgets.items()
            if limit != whole(0) or name not in own or name in ("fpl", "fnl")
        }
        if clash := [
            name
            for name in budgets
            if f"--{name}" in self.free and own.get(name, budgets[name]) != budgets[name]
        ]:
            raise Untranslatable(
                f"the learner has a parameter {clash[0]} of its own, so --{clash[0]} cannot be any."
            )
        known = {**self.sizes, **own, **sizes, **budgets, "n": self.n}
        parameters = {
            name: known[name] for name in self._sample.parameters.keys() - self._unsettled if name in known
        }
        return {**{f"{name}_left": whole(0) for name in self.budgets}, **parameters, "learner": self.learner}

    def _member(self, name: str) -> tuple[Value, Term]:
        """Any member of the class, and what makes it one."""
        targets = self._sample.targets
        assert isinstance(targets, AttributeSets | NormalForms)
        chosen = terms.symbol(name, Sort.SET)
        if isinstance(targets, AttributeSets):
            stand_in = Record(SimpleNamespace, {"sizes": Record(dict, dict(self.sizes))})
            fewest = self.sizes.get("t") or whole(targets.fewest_attributes)
            legal = conjoin(
                at_most(fewest.value, terms.size(chosen)), at_most(terms.size(chosen), self.sizes["k"].value)
            )
            return self.of(type(targets).formula, stand_in, set_of(chosen)), legal
        if targets.monotone and isinstance(targets, SingleLiterals):
            formula = _conjunction if targets.conjunctive else _disjunction
            return self.of(formula, set_of(chosen)), at_most(terms.size(chosen), self.sizes["r"].value)
        part, a = terms.variable(Sort.PART), terms.variable(Sort.ATTRIBUTE)
        held, (plain, negated) = terms.symbol(f"{name}.has", Sort.TRUTH, part), terms.halves(part)
        literals = terms.size(plain) + terms.size(negated)
        clash = conjoin(terms.has(negated, a), TRUE if targets.monotone else terms.has(plain, a))
        proper = conjoin(
            at_most(1, literals), at_most(literals, self.sizes["K"].value), negate(terms.exists([a], clash))
        )
        few = at_most(terms.total(part, terms.indicator(held)), self.sizes["r"].value)
        kind, field, of_part = (
            (syntax.CNF, "clauses", syntax.Clause)
            if targets.conjunctive
            else (syntax.DNF, "terms", syntax.Term)
        )
        parts = Set((Source((part,), held, part_of(of_part, part)),))
        return Record(kind, {field: parts}), conjoin(terms.forall([part], terms.implies(held, proper)), few)

    def _run(
        self, work: Callable[[Interpreter], Value], assumed: Term = TRUE, real: bool = False
    ) -> Evaluation:
        outcome = evaluate(work, self._sample.name, self._clock, assumed, real)
        self.summands |= dict.fromkeys(outcome.context.summands)
        self.coverings |= dict.fromkeys(outcome.context.coverings)
        return outcome

    def of(self, function: Value, *arguments: Value) -> Value:
        """Of our own code, which raises nothing."""
        outcome = self._run(lambda run: run.call(function, arguments, {}))
        assert outcome.fails is FALSE
        return outcome.value

    def _of_learner(self, name: str, *arguments: Value, assumed: Term = TRUE) -> Evaluation:
        return self._run(lambda run: run.call(run.attribute(self.learner, name), arguments, {}), assumed)

    def _of_rules(self, name: str, *arguments: Value) -> Value:
        return self.of(getattr(self._rules.kind, name), self._rules, *arguments)

    def _closed_steps(self) -> list[Step]:
        """A state that is None at times has a shape for that, and one for the rest."""
        states, env = {self.start.state is None: self.start.state}, self.start.env
        state_place, env_place = (Place(name, attrgetter(name), self.readers) for name in Position._fields)
        for _ in range(_MOST_WIDENINGS):
            steps = [step for state in states.values() for step in self._steps_from(Position(state, env))]
            before = dict(states), env
            try:
                for after in (step.after for step in steps):
                    state = after.state
                    known = (state is None) in states
                    states[state is None] = widened(
                        states.get(state is None, state), state, state_place, not known
                    )

                    left = {
                        k: widened(env.fields[k], v, env_place.part(k, attrgetter(k)))
                        for k, v in after.budgets.items()
                    }
                    env = Record(env.kind, env.fields | left)
            except Unsupported as construct:
                raise refusal_at(self._sample.name, construct) from None
            if before == (states, env):
                return steps
        raise Untranslatable(f"the state of {self._sample.name} has no fixed shape.")

    def _steps_from(self, position: Position) -> Iterator[Step]:
        state, env = position
        example = terms.symbol("x", Sort.SET)
        x, fits = (
            set_of(example),
            TRUE if self.n.value == UNIVERSE else at_most(terms.size(example), self.n.value),
        )
        true = truth(self.of(self.target, x))
        said = self._of_learner("predict", state, x)
        is_answer, answer = self._run(
            lambda run: (some((TRUE, FALSE), partial(equal, said.value)), truth(said.value))
        ).value
        for is_true, label, prediction in product((FALSE, TRUE), repeat=3):
            move = Record(Move, {"example": x, "label": label})
            predicted = terms.iff(prediction, answer)
            guard = conjoin(
                fits, terms.iff(is_true, true), self._of_rules("legal", env, move, is_true), predicted
            )
            if guard is not FALSE:
                update = self._of_learner("update", state, x, label, assumed=predicted)
                yield Step(
                    self._of_rules("counts", env, move, is_true, prediction),
                    guard,
                    position,
                    Position(update.value, self._of_rules("advance", env, move, is_true)),
                    {"x": x, "truth": is_true, "label": label, "prediction": prediction},
                    terms.disjoin(said.fails, negate(is_answer), update.fails),
                )
        if (may_shift := self._of_rules("may_shift", env)) is not FALSE:
            target, is_member = self._member("next target")
            after = Position(state, self._of_rules("shifted", env, target))
            yield Step(SHIFT, conjoin(may_shift, is_member), position, after, {})

    def call(self, function: Value, values: Mapping[str, Value], real: bool = False) -> Evaluation:
        """Run an invariant or a potential, which takes what it names."""

        def work(run: Interpreter) -> Value:
            offered = {EVERY_ATTRIBUTE: _ATTRIBUTES, **self.constants, **values}
            for name, parameter in inspect.signature(function).parameters.items():
                has_default = parameter.default is not parameter.empty
                may_be_given = name in (*self._sample.parameters, *self._takes, *self._unsettled, "concepts")
                if (may_be_given or not has_default) and name not in offered:
                    raise Unsupported(f"a function that takes `{name}`")
                if has_default and name in ("noise", "shifts"):
                    raise Unsupported(f"a default for `{name}`")
            return run.call(lifted(function), [], arguments_for(function, offered))

        return self._run(work, real=real)

    def holds(self, invariant: Invariant, values: Mapping[str, Value]) -> Term:
        """An invariant that may raise does not hold."""
        applies, cannot_tell = self._verdict(invariant.when, values) if invariant.when else (TRUE, FALSE)
        if applies is FALSE:
            return negate(cannot_tell)
        verdict, fails = self._verdict(invariant.holds, values)
        return conjoin(negate(cannot_tell), terms.implies(applies, conjoin(verdict, negate(fails))))

    def _verdict(self, function: Value, values: Mapping[str, Value]) -> tuple[Term, Term]:
        outcome = self.call(function, values)
        if not is_truth(outcome.value):
            raise Untranslatable("an invariant must be sure to return True or False.")
        return outcome.value, outcome.fails


def _require_covered(family: Family) -> None:
    sample, targets = family.sample, family.sample.targets
    if type(sample.learner) is not family.maker or "concepts" in inspect.signature(family.maker).parameters:
        raise Untranslatable(
            "a proof for every n reads a plain class with start, predict and update: not a mutable model, "
            "and not a learner that is given its class."
        )
    if type(targets) not in CLASSES.values() or not isinstance(targets, AttributeSets | NormalForms):
        raise Untranslatable(f"a proof for every n does not cover the class {targets.name}.")
    if "n" not in (*family.free, *family.given):
        raise Untranslatable("a proof for every n must be told n. Add n=any, or a number.")
    for name in (name for name in family.free if name in ("x", "target", "state", "env")):
        raise Untranslatable(
            f"a proof has its own use for the name {name}. Rename that parameter, or give it a value."
        )


def _disjunction(chosen: Example) -> syntax.DNF:
    return syntax.DNF(frozenset(syntax.Term(frozenset({a})) for a in chosen))


def _conjunction(chosen: Example) -> syntax.CNF:
    return syntax.CNF(frozenset(syntax.Clause(frozenset({a})) for a in chosen))
