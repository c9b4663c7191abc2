"""A translated learner whose states are rows of integers, so that numpy can play many rounds at once."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise, product
from typing import Any

import numpy as np

from learners.games.rounds import CORRECT, Move, kind_of
from proofs.logic import expressions as logic
from proofs.logic.expressions import Flag, Linear, Substitution
from proofs.logic.numpy_backend import ArrayEvaluator, Scaled
from proofs.logic.valuation import Valuation
from proofs.logic.variables import names_in_key, renamed_key, swap_of
from proofs.system import SymbolicGame
from proofs.translation.checking import EitherKind, require_agreement
from proofs.translation.merging import merge
from proofs.translation.shapes import evaluated, mapped


class Unsuited(Exception):
    """The plain search must do this game."""


class RowLearner:
    """Column i of a row is the variable `variables[i]` of the state, times `denominators[i]`."""

    def __init__(self, game: SymbolicGame) -> None:
        self._learner = game.game.learner
        self._state, self._x = game.any_state, game.example(b"row").value
        self.attributes = game.attributes
        leaves = _leaves(self._state)
        self._paths = list(leaves)
        self.variables = [
            leaf if isinstance(leaf, Flag) else next(iter(leaf.parts)) for leaf in leaves.values()
        ]
        self._said = game.predict(self._state, self._x)
        self._fails = {}
        self._updates: dict[tuple[bool, bool], list[Any] | None] = {}
        for label, said in product((False, True), repeat=2):
            update = game.update(self._state, self._x, label, {self._said.value: said})
            self._updates[label, said] = None if update.value is self._state else self._columns(update.value)
            self._fails[label, said] = logic.disjoin((self._said.fails, update.fails))
        # An entry that the start lacks has no value yet, and any will do.
        unset = Substitution(variable=lambda variable: False if isinstance(variable, Flag) else logic.ZERO)
        self._start = [unset(leaf) for leaf in self._columns(game.start)]
        outputs = [
            leaf
            for columns in (self._start, *self._updates.values())
            for leaf in columns or ()
            if isinstance(leaf, Linear)
        ]
        base = math.lcm(
            *(number.denominator for leaf in outputs for number in (leaf.constant, *leaf.parts.values()))
        )
        fine = base ** max(int(40 / math.log2(base)), 1) if base > 1 else 1
        self.denominators = [
            1 if isinstance(variable, Flag) or variable.integer else fine for variable in self.variables
        ]
        game.translator.check()

    def _columns(self, value: Any) -> list[Any]:
        """The value's leaves, in the shape of the state."""
        flag = logic.boolean(b"column")
        leaves, chosen = _leaves(merge(flag, value, self._state)), Substitution({flag: True})
        if leaves.keys() != set(self._paths):
            raise Unsuited
        return [chosen(leaves[path]) for path in self._paths]

    def start(self) -> Any:
        return self._rows(self._start, ArrayEvaluator({}, {}), 1)

    def _rows(self, columns: list[Any], evaluate: ArrayEvaluator, size: int) -> Any:
        rows = np.empty((size, len(columns)), dtype=np.int64)
        for index, leaf in enumerate(columns):
            rows[:, index] = (
                evaluate.number(leaf).over(self.denominators[index])
                if isinstance(leaf, Linear)
                else evaluate.truth(leaf)
            )
        return rows

    def _evaluator(self, rows: Any, sources: Any, examples: Any) -> ArrayEvaluator:
        flags = {flag: examples >> i & 1 == 1 for i, flag in enumerate(self._x.members.values())}
        numbers = {}
        for column, variable, denominator in zip(rows.T, self.variables, self.denominators, strict=True):
            if isinstance(variable, Flag):
                flags[variable] = column[sources] != 0
            else:
                numbers[variable] = Scaled(column[sources], denominator, int(np.abs(column).max()))
        return ArrayEvaluator(flags, numbers)

    def rounds(self, rows: Any, sources: Any, examples: Any, truths: Any) -> Iterator[tuple[Any, str, Any]]:
        """Play `examples[i]` (a bit mask) in `rows[sources[i]]`. Yields places i, their kind and the next rows."""
        evaluate = self._evaluator(rows, sources, examples)
        predictions = evaluate.truth(self._said.value)
        for (label, said), columns in self._updates.items():
            if label == said and columns is None and self._fails[label, said] is False:
                continue
            (places,) = np.nonzero((truths == label) & (predictions == said))
            if len(places):
                evaluate = self._evaluator(rows, sources[places], examples[places])
                if np.any(evaluate.truth(self._fails[label, said])):
                    raise Unsuited
                after = (
                    rows[sources[places]] if columns is None else self._rows(columns, evaluate, len(places))
                )
                yield places, kind_of(label, label, said), after

    def example(self, mask: int) -> frozenset[str]:
        return frozenset(a for i, a in enumerate(self.attributes) if mask >> i & 1)

    def state(self, row: Any, unknown_kind: type = Fraction) -> Any:
        values = {
            variable: bool(value) if isinstance(variable, Flag) else Fraction(value, denominator)
            for variable, value, denominator in zip(
                self.variables, row.tolist(), self.denominators, strict=True
            )
        }
        return evaluated(self._state, Valuation(values.__getitem__), unknown_kind)

    def compare_with_python(
        self, rows: Any, sources: Any, examples: Any, truths: Any
    ) -> list[tuple[Any, Move]]:
        """Play these rounds both ways. Raises Mistranslation if they differ, and otherwise returns them."""
        expected = {place: (bool(truths[place]), rows[source]) for place, source in enumerate(sources)}
        for places, kind, after in self.rounds(rows, sources, examples, truths):
            for place, row in zip(places.tolist(), after, strict=True):
                expected[place] = bool(truths[place]) == (kind == CORRECT), row
        played = []
        for place, (said, row) in expected.items():
            state, move = (
                self.state(rows[sources[place]]),
                Move(self.example(int(examples[place])), bool(truths[place])),
            )
            require_agreement(self._predict, (state, move.example), {}, said)
            require_agreement(self._learner.update, (state, *move), {}, self.state(row, EitherKind))
            played.append((state, move))
        return played

    def _predict(self, state: Any, x: frozenset[str]) -> bool:
        return bool(self._learner.predict(state, x))

    def columns_of_attributes(self, movable: Sequence[str]) -> dict[str, list[int]]:
        """Each attribute's columns, in matching order. Raises Unsuited unless the formulas prove the symmetry."""
        index = {variable.key: i for i, variable in enumerate(self.variables)}
        if len(index) < len(self.variables) or any(
            len(names_in_key(key).intersection(movable)) > 1 for key in index
        ):
            raise Unsuited
        for a, b in pairwise(movable):
            swap, images = swap_of(a, b), [index.get(renamed_key(key, {a: b, b: a}), -1) for key in index]
            if -1 in images or any(
                swap(formula) is not formula for formula in (self._said.value, *self._fails.values())
            ):
                raise Unsuited
            for columns in filter(None, (self._start, *self._updates.values())):
                if any(swap(leaf) != columns[image] for leaf, image in zip(columns, images, strict=True)):
                    raise Unsuited
        first = [key for key in index if movable[0] in names_in_key(key)] if movable else []
        return {a: [index[renamed_key(key, {movable[0]: a})] for key in first] for a in movable}


def _leaves(value: Any) -> dict[Any, Any]:
    leaves: dict[Any, Any] = {}
    mapped(value, leaves.setdefault)
    return leaves
