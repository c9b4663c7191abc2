"""Translating the calls that one game needs, each once, and having them checked before they are relied on.

A learner may not depend on the order of a set or of its state's dicts, and the interpreter takes one order.
So code that can see an order is translated in others too, and where the results differ it counts as failing,
just as where it raises. Whoever shows that the code never fails then shows this as well.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from random import Random

from proofs.logic.expressions import Proposition, both, disjoin, negate
from proofs.translation.calls import Evaluation
from proofs.translation.checking import Call, Translation, TranslationCheck
from proofs.translation.interpreter import Interpreter
from proofs.translation.shapes import alike, remade
from proofs.translation.values import Arrange, Value

DEPENDS_ON_ORDER = "the result depends on the order of a set or dict"
_SHUFFLES = 2  # beside the reversed order, which shows any dependence on which of two items comes first
_UNORDERED_NAMES = ("state", "after")


class Translator:
    """`clock` returns the seconds left, or raises. `recheck` is given the calls that CPython agreed on."""

    def __init__(
        self, clock: Callable[[], float], recheck: Callable[[Sequence[Call]], None] = lambda calls: None
    ) -> None:
        self._clock, self._recheck = clock, recheck
        self._interpreter = Interpreter(interrupt=clock)
        self._made: dict[Hashable, Translation] = {}
        self._unchecked: list[Translation] = []
        self._check = TranslationCheck(clock)

    def draft(self, function: Callable[..., Value], *arguments: Value) -> Evaluation[Value]:
        """A translation that nothing will rest on."""
        return self._interpreter.run(function, *arguments)

    def translate(
        self,
        function: Callable[..., Value],
        arguments: Sequence[Value] = (),
        keywords: Mapping[str, Value] | None = None,
        known: Mapping[Proposition, bool] | None = None,
    ) -> Evaluation[Value]:
        """`known` gives the value of conditions that the caller assumes."""
        keywords, known = keywords or {}, known or {}
        key = function, *map(id, (*arguments, *keywords.values())), *keywords, *known.items()
        if key not in self._made:
            self._clock()
            interpreter = Interpreter(known, self._clock) if known else self._interpreter
            outcome = interpreter.run(function, *arguments, **keywords)
            translation = Translation(function, arguments, keywords, known, outcome)
            if outcome.reads_order:
                translation = self._failing_by_order(translation)
            self._unchecked.append(translation)
            self._made[key] = translation._replace(outcome=translation.outcome._replace(branches=()))
        return self._made[key].outcome

    def _failing_by_order(self, translation: Translation) -> Translation:
        function, arguments, keywords, known, outcome = translation
        random = Random(0)
        orders: list[Arrange] = [lambda items: items[::-1]]
        orders += [lambda items: random.sample(items, len(items))] * _SHUFFLES
        differences = []
        for arrange in orders:
            other = Interpreter(known, self._clock, arrange).run(
                function,
                *(remade(each, arrange=arrange) for each in arguments),
                **{
                    k: remade(v, arrange=arrange) if k in _UNORDERED_NAMES else v for k, v in keywords.items()
                },
            )
            differences += [other.fails, negate(alike(outcome.value, other.value))]
        depends = both(negate(outcome.fails), disjoin(differences))
        failures = [*outcome.failures, (depends, DEPENDS_ON_ORDER)]
        return (
            translation
            if depends is False
            else translation._replace(outcome=outcome._replace(failures=failures))
        )

    def check(self) -> None:
        """Call before any verdict. Raises Mistranslation if CPython disagrees with a translation made so far."""
        calls = [call for translation in self._unchecked for call in self._check.calls(translation)]
        self._recheck(calls)
        self._unchecked.clear()

    @property
    def untested_branches(self) -> int:
        return self._check.missed
