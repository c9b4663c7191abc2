"""A game's rules as formulas: any target, any example, and the learner's own source for the rest."""

from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from learners.concepts.normal_forms import NormalForms
from learners.formulas.syntax import CNF, DNF, Clause
from learners.games import calls
from learners.games.game import Game
from proofs.invariants import Invariant, arguments_for, constants
from proofs.logic import expressions as logic
from proofs.logic.expressions import Bool, Linear, Proposition, both, disjoin, negate
from proofs.translation.interpreter import Evaluation
from proofs.translation.merging import merge
from proofs.translation.operations import equal, truth
from proofs.translation.shapes import generalised, outline, remade
from proofs.translation.translator import Translator
from proofs.translation.values import Record, Set, Union, Unsupported, Untranslatable, Value, as_bool, family

_MOST_TARGETS, _MOST_PARTS, _MOST_SHAPES = 2_000, 20_000, 24


class Choice(NamedTuple):
    """A value that the adversary picks, and the rule that it must keep to."""

    value: Any
    legal: Bool


class SymbolicGame:
    def __init__(self, game: Game, translator: Translator) -> None:
        if game.has_queries or game.rows is not None:
            raise Untranslatable(
                "z3 handles neither membership queries nor rows of data. Use another engine."
            )
        self.game, self.translator = game, translator
        named = game.target.attributes if game.target else game.named_attributes
        spare = 2 * game.space.n + (0 if game.target else game.targets.most_attributes)
        self.attributes = game.space.pool(named, spare)
        self.start = calls.start(game.learner)
        self._constants = constants(game)
        self._outline(self.start)

    def example(self, name: Hashable) -> Choice:
        x = Set({a: logic.boolean((b"x", name, a)) for a in self.attributes})
        space = self.game.space
        if space.listed is not None:
            return Choice(x, disjoin(equal(x, listed) for listed in space.listed))
        return Choice(x, _at_most(x, space.n))

    def targets(self) -> list[Choice]:
        """Between them, these cover every target. A class of clauses or terms is one guarded set."""
        game, targets = self.game, self.game.targets
        if game.target is None and isinstance(targets, NormalForms):
            parts = list(islice(targets.parts(self.attributes), _MOST_PARTS + 1))
            if len(parts) <= _MOST_PARTS:
                chosen = Set(
                    {(Clause(*p) if targets.conjunctive else p): logic.boolean((b"target", p)) for p in parts}
                )
                target = (
                    Record(CNF, {"clauses": chosen})
                    if targets.conjunctive
                    else Record(DNF, {"terms": chosen})
                )
                return [Choice(target, _at_most(chosen, targets.sizes["r"]))]
        members = list(islice(game.candidate_targets(), _MOST_TARGETS + 1))
        if len(members) > _MOST_TARGETS:
            raise Untranslatable(
                f"the class {targets} is too large for z3 here. Lower its size, or give a --target."
            )
        return [Choice(member, True) for member in members]

    def label_of(self, target: Any, x: Any) -> Bool:
        outcome = self.translator.translate(target, [x])
        if outcome.fails is not False:
            raise Untranslatable(f"cannot translate the target: {outcome.failures[0][1]}.")
        return truth(outcome.value)

    def predict(self, state: Any, x: Any) -> Evaluation[Bool]:
        outcome = self.translator.translate(self.game.learner.predict, [state, x])
        failures = outcome.failures
        if family(outcome.value) is not bool:
            valid = disjoin(equal(outcome.value, answer) for answer in (False, True))
            failures = [*failures, (negate(valid), "predict returns neither True nor False")]
        return Evaluation(truth(outcome.value), failures)

    def update(
        self, state: Any, x: Any, label: Bool, known: Mapping[Bool, bool] | None = None
    ) -> Evaluation[Value]:
        """`known` gives the value of conditions that the caller assumes."""
        facts = {c: v for c, v in (known or {}).items() if isinstance(c, Proposition)}
        facts |= {opposite: not v for c, v in facts.items() if isinstance(opposite := negate(c), Proposition)}
        outcome = self.translator.translate(self.game.learner.update, [state, x, label], known=facts)
        # The order of its dicts is no part of a state.
        return Evaluation(state if outcome.value is state else remade(outcome.value), outcome.failures)

    @cached_property
    def any_state(self) -> Any:
        """The smallest shape that holds the start and is closed under `update`, with a variable for each leaf."""
        x, label = self.example(b"shape").value, logic.boolean(b"label")
        state = self.start
        for _ in range(_MOST_SHAPES):
            after = self.translator.draft(self.game.learner.update, state, x, label).value
            try:
                grown = merge(logic.boolean(b"grown"), state, remade(after))
            except Unsupported as construct:
                raise self._refusal(construct) from None
            if self._outline(grown) == self._outline(state):
                self.update(state, x, label)  # that the shape is closed rests on this one
                return state
            state = generalised(grown, b"state")
        raise Untranslatable(
            f"the state of {self.game.name} keeps growing, so it has no fixed shape. Use sets and dicts in place of growing lists."
        )

    def _outline(self, state: Any) -> object:
        try:
            return outline(state)
        except Unsupported as construct:
            raise self._refusal(construct) from None

    def _refusal(self, construct: Unsupported) -> Untranslatable:
        code = getattr(self.game.learner.start, "__code__", None)
        place = f"{code.co_filename}, line {code.co_firstlineno}" if code else self.game.name
        return Untranslatable(f"{place}: cannot translate {construct}.")

    def call(self, function: Callable[..., Any], values: Mapping[str, Any]) -> Evaluation[Value]:
        """Run an invariant or a potential, which takes what it names."""
        return self.translator.translate(
            function, keywords=arguments_for(function, {**self._constants, **values})
        )

    def holds(self, invariant: Invariant, values: Mapping[str, Any]) -> Bool:
        """An invariant that may raise does not hold."""
        when = self.applies(invariant, values)
        if when.value is False:
            return negate(when.fails)
        outcome = _verdict(self.call(invariant.holds, values))
        return both(negate(when.fails), logic.implies(when.value, both(outcome.value, negate(outcome.fails))))

    def applies(self, invariant: Invariant, values: Mapping[str, Any]) -> Evaluation[Bool]:
        return _verdict(self.call(invariant.when, values)) if invariant.when else Evaluation(True)


def _verdict(outcome: Evaluation[Value]) -> Evaluation[Bool]:
    """As in a search, an invariant must return True or False."""
    options = outcome.value.options if isinstance(outcome.value, Union) else [(True, outcome.value)]
    other = disjoin(guard for guard, option in options if family(option) is not bool)
    value = disjoin(both(guard, as_bool(option)) for guard, option in options if family(option) is bool)
    return Evaluation(value, [*outcome.failures, (other, "it returns neither True nor False")])


def _at_most(chosen: Set, most: int) -> Bool:
    return most >= len(chosen.members) or logic.at_most(
        logic.total(map(logic.gate, chosen.members.values())), Linear(most)
    )
