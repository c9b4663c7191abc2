"""A learner against an adversary: the one interface that every engine plays through."""

import inspect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from learners.concepts.base import ConceptClass
from learners.concepts.registry import concept_class, default_class_name
from learners.errors import BrokenLearner, InvalidInput, excerpt, unknown, whole_number
from learners.formulas.parsing import parse_examples, parse_formula
from learners.formulas.syntax import Formula, example_text
from learners.games import calls
from learners.games.rounds import COUNTS, QUERY, Move, Position, Round, kind_of
from learners.games.spaces import Universe, space_for
from learners.makers import class_of, parameters_of
from learners.protocol import Example, Learner


class IllegalMove(InvalidInput):
    """The rules of the game do not allow this example or label here."""


class Game:
    """A learner, the targets and examples that the adversary may choose, and what is counted.

    Args:
        targets: the concept class. By default, the one the learner declares.
        target: one formula, instead of the worst member of the class.
        n: the most attributes in an example. A learner with `attributes` needs none.
        universe: how many attributes there are, a tuple of their names, or "infinite".
        examples: the only examples allowed, as sets of names or as text: `"a1 a3; a2; {}"`.
        rows: labelled examples in place of a target, each shown at most once unless `repeat`.
        fpl, fnl: how many rounds may carry a false positive, or a false negative, label.
        count: "mistakes", "false-positives", "false-negatives" or "cost" (mistakes and queries).
        name, parameters: how results name the learner, and further values that bounds may use.
    """

    def __init__(
        self,
        learner: Learner,
        *,
        targets: ConceptClass | None = None,
        target: Formula | str | None = None,
        n: int | None = None,
        universe: Universe = None,
        examples: Iterable[Iterable[str]] | str | None = None,
        rows: Iterable[tuple[Iterable[str], bool]] | None = None,
        repeat: bool = False,
        fpl: int = 0,
        fnl: int = 0,
        count: str = "mistakes",
        name: str | None = None,
        parameters: Mapping[str, Any] | None = None,
    ) -> None:
        calls.require_methods(learner)
        if count not in COUNTS:
            raise unknown("count", str(count), COUNTS)
        if not isinstance(targets, ConceptClass | None):
            raise InvalidInput(
                "targets= takes a class such as MonotoneDisjunctions(2); one formula is target=."
            )
        if not isinstance(target, Formula | str | None):
            raise InvalidInput("target= takes one formula such as 'a1 | a2'; a class is targets=.")
        self.learner, self.count, self.repeat = learner, count, repeat
        self.fpl, self.fnl = whole_number("fpl", fpl), whole_number("fnl", fnl)
        self.name = name or vars(type(learner)).get("name") or calls.name_of(learner)
        self.assumptions: tuple[str, ...] = getattr(learner, "assumptions", ())
        self.has_queries = hasattr(learner, "query")
        given = dict(parameters or {})
        spelled = {key.rpartition(".")[2] for key in given}
        own = {
            key: v
            for key, v in _settings_of(learner).items()
            if "." not in key or key.rpartition(".")[2] not in spelled
        }
        self.settings = own | given
        self.target = parse_formula(target) if isinstance(target, str) else target
        self.rows = None if rows is None else tuple(Move(_example(x), bool(label)) for x, label in rows)
        self._row_bits = self._index_rows(examples)
        listed = _listed(examples if self.rows is None else [row.example for row in self.rows])
        named = self.target.attributes if self.target else frozenset()
        self.space = space_for(learner, n, universe, listed, named)
        self.targets = (
            targets
            or getattr(learner, "concepts", None)
            or (concept_class(default_class_name(learner), self.settings | parameters_of(learner)))
        )
        self.in_class = self._settle_class()
        self.space.require(self.named_attributes, "a parameter")

    def _index_rows(self, examples: object) -> dict[Move, int]:
        bits: dict[Move, int] = {}
        if self.rows is None:
            if self.repeat:
                raise InvalidInput("repeat= is for rows of data. Other examples may always repeat.")
            return bits
        if examples is not None or self.fpl or self.fnl:
            raise InvalidInput(
                "rows of data bring their own examples and labels: drop examples, fpl and fnl."
            )
        if self.has_queries and self.target is None:
            raise InvalidInput("rows of data cannot answer this learner's queries: give a target too.")
        for index, row in enumerate(self.rows):
            if self.target is not None and self.target(row.example) != row.label:
                raise InvalidInput(
                    f"the target disagrees with the label of row {index + 1}. Mend it or drop it."
                )
            bits[row] = bits.get(row, 0) | 1 << index
        return bits

    def _settle_class(self) -> bool:
        """Fill in the class's sizes, and say whether every target is known to be a member."""
        if self.target is not None:
            fitted = self.targets.fit(self.target)
            self.targets, self.target = fitted or (self.targets, self.target)
            return fitted is not None
        if self.rows is None:
            self.targets = self.targets.over(len(self.space.attributes) if self.space.attributes else None)
        return self.rows is None

    @property
    def parameters(self) -> dict[str, Any]:
        """The values that bounds and invariants may name."""
        sizes = self.targets.sizes if self.in_class else {}
        # A learner may be told a larger size than the class has. Bounds are about the class, K apart.
        own = {
            name: v
            for name, v in self.settings.items()
            if name == "K" or not (name in sizes and type(v) is int)
        }
        return {**sizes, **own, "n": self.space.n, "fpl": self.fpl, "fnl": self.fnl}

    @property
    def named_attributes(self) -> frozenset[str]:
        """The attributes that no renaming may move."""
        return self.targets.named_attributes.union(getattr(self.learner, "named_attributes", ()))

    def candidate_targets(self, symmetric: bool = False) -> Iterator[Formula | None]:
        """Every target, or with `symmetric` every target up to renaming.

        In an infinite universe only the second covers the whole class.
        """
        if self.target is not None or self.rows is not None:
            return iter([self.target])
        named = self.named_attributes
        pool = self.space.pool(named, self.targets.most_attributes)
        if not symmetric:
            return self.targets.members(pool)
        return self.targets.members([a for a in pool if a in named], [a for a in pool if a not in named])

    def admits(self, target: Formula | None) -> bool:
        if self.target is not None or self.rows is not None or target is None:
            return target == self.target and (target is not None or self.rows is not None)
        return self.space.has_attributes(target.attributes) and self.targets.fit(target) is not None

    def start(self, target: Formula | None) -> Position:
        return Position(calls.start(self.learner), target, self.fpl, self.fnl)

    def query(self, position: Position) -> Move | None:
        """The membership query that the learner asks here, with its true answer."""
        asked = calls.query(self.learner, position.state) if self.has_queries else None
        if asked is None or position.target is None:
            return None
        if not self.space.has_attributes(asked):
            raise BrokenLearner(
                f"{self.name} asks about {excerpt(example_text(asked))}, which is outside the attribute space. "
                "A query must be a set of the game's attributes."
            )
        return Move(asked, position.target(asked))

    def moves(self, position: Position, groups: Sequence[Sequence[str]] | None = None) -> Iterator[Move]:
        """The legal moves. A pending query is the only one.

        Attributes within one of `groups` are only counted, and those in none are left out.
        """
        target = position.target
        if pending := self.query(position):
            yield pending
        elif self.rows is not None or target is None:
            yield from (row for row, bits in self._row_bits.items() if bits & ~position.rows_shown)
        else:
            if groups is None:
                groups = [(a,) for a in self.space.pool(target.attributes, 2 * self.space.n)]
            for x in self.space.examples(groups):
                truth = target(x)
                yield Move(x, truth)
                if position.fnl_left if truth else position.fpl_left:
                    yield Move(x, not truth)

    def ignores(self, position: Position, move: Move) -> bool:
        """Whether the learner predicts this move's label and keeps its state. Quicker than `step`."""
        prediction, after = calls.respond(self.learner, position.state, *move)
        return after is position.state and prediction == move.label

    def step(self, position: Position, move: Move) -> Round:
        """Play one round. Raises IllegalMove if the rules forbid it."""
        state, target, fpl_left, fnl_left, rows_shown = position
        x, label = move
        if self.has_queries and (pending := self.query(position)):
            if move != pending:
                raise IllegalMove(
                    f"the learner's query {excerpt(example_text(pending.example))} comes first."
                )
            answered = position._replace(state=calls.answer(self.learner, state, x, label))
            return Round(x, label, label, None, QUERY, answered)
        if x not in self.space:
            raise IllegalMove(f"the example {excerpt(example_text(x))} is not one of this game's examples.")
        truth = label if target is None else target(x)
        if self.rows is not None:
            unshown = self._row_bits.get(move, 0) & ~rows_shown
            if not unshown:
                raise IllegalMove(f"no row {excerpt(example_text(x))} with the label {label} is left.")
            rows_shown |= 0 if self.repeat else unshown & -unshown
        elif label != truth:
            fpl_left, fnl_left = fpl_left - label, fnl_left - truth
            if fpl_left < 0 or fnl_left < 0:
                raise IllegalMove(
                    f"the label of {excerpt(example_text(x))} is false, and no false label is left."
                )
        prediction, state = calls.respond(self.learner, state, x, label)
        after = Position(state, target, fpl_left, fnl_left, rows_shown)
        return Round(x, truth, label, prediction, kind_of(truth, label, prediction), after)


def _example(names: Iterable[str]) -> Example:
    x = frozenset(names)
    if isinstance(names, str) or not all(isinstance(a, str) for a in x):
        raise InvalidInput(
            f"an example is a set of names such as {{'a1', 'a3'}}, not {excerpt(repr(names))}."
        )
    return x


def _listed(examples: Iterable[Iterable[str]] | str | None) -> tuple[Example, ...] | None:
    if examples is None:
        return None
    return tuple(
        dict.fromkeys(parse_examples(examples) if isinstance(examples, str) else map(_example, examples))
    )


def _settings_of(learner: object) -> dict[str, Any]:
    """The numbers, choices and inner learners that the learner was built with, such as `K` or `tie`."""
    kind = type(learner)
    declared = inspect.signature(kind.__init__).parameters
    return _flattened({name: value for name, value in parameters_of(learner).items() if name in declared})


def _flattened(values: Mapping[str, Any]) -> dict[str, Any]:
    settings = {}
    for name, value in values.items():
        if isinstance(value, int | Fraction | float | str):
            settings[name] = value
        elif isinstance(inner := class_of(value), type):
            settings[name] = vars(inner).get("name") or f"{inner.__module__}:{inner.__name__}"
            settings |= {f"{name}.{key}": v for key, v in _flattened(getattr(value, "keywords", {})).items()}
    return settings
