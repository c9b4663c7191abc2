"""Holding the translation against CPython, in random runs of a family's small games."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import islice, product
from random import Random
from typing import Any

from learners.errors import InvalidInput, excerpt
from learners.formulas.syntax import example_text
from learners.games.game import Game
from learners.games.rounds import Position, Round, Tally
from learners.protocol import attributes
from proofs import invariants
from proofs.every_n.logic.meaning import Universe
from proofs.every_n.logic.terms import Sort, Term, subterms
from proofs.every_n.reading.values import Record, Scalar, Set, Source, Table, Value
from proofs.every_n.system import EVERY_ATTRIBUTE, SHIFT, GenericSystem, Step
from proofs.invariants import Invariant
from proofs.solving.solver import Clock
from proofs.translation.values import Untranslatable

_GAMES, _RUNS, _ROUNDS = 8, 3, 8
_LARGE = 120  # attributes in one more game, for code that only a large example reaches
_MOST_WITH_PARTS = 3  # attributes, since a quantifier over clauses tries four to that power


class Mismatch(Untranslatable):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"the translation for every n was dropped, because Python disagrees with it on {what}."
        )


def check_translation(system: GenericSystem, stated: Sequence[Invariant], clock: Clock) -> int:
    """Returns how many rounds agreed."""
    formulas = [system.facts, *(step.guard for step in system.steps)]
    inner = list(subterms(formulas, bound_too=True))
    has_parts = any(each.sort in (Sort.PART, Sort.SET) and each.free for each in inner)
    most, random, family = _MOST_WITH_PARTS if has_parts else 6, Random(0), system.family

    games, agreed = list(family.games((1, 2, 3, most), (0, 2))), 0
    tried = [
        (*each, most) for each in [*random.sample(games[:-1], min(len(games[:-1]), _GAMES - 1)), *games[-1:]]
    ]
    # With one quantifier inside another, a round would cost a power of the size.
    if not has_parts and all(len(each.free) < 2 for each in inner):
        tried += [(*each, _LARGE) for each in family.games([_LARGE])]
    for values, game, size in tried:
        is_fixed = hasattr(game.learner, "attributes")
        pool = (game.space.attributes or attributes(size))[: None if is_fixed else size]
        if has_parts and len(pool) > most:
            raise Untranslatable("a proof about sets of clauses is tested with few attributes. Give n=any.")
        targets = list(islice(game.targets.members(pool[:6]), 300))
        for _ in range((1 if size == _LARGE else _RUNS) if targets else 0):
            walk = _Walk(system, stated, game, values, pool)
            for _ in walk.rounds(random.choice(targets), random):
                agreed += 1
                clock()
    if not agreed:
        raise Untranslatable("no small game of this family could be played to test the translation.")
    return agreed


@dataclass
class _Walk:
    system: GenericSystem
    stated: Sequence[Invariant]
    game: Game
    sizes: Mapping[str, int]
    pool: Sequence[str]

    def rounds(self, target: Any, random: Random) -> Iterator[None]:
        system, game = self.system, self.game
        position = game.start(target)
        world = self._universe(position, frozenset())
        if world.value(system.cannot_start):
            return
        numbers = {k: v for k, v in game.parameters.items() if isinstance(system.constants.get(k), Scalar)}
        if not all(world.value(system.constants[k].value) == v for k, v in numbers.items()):
            raise Mismatch(f"the parameters {numbers}")
        if not (world.value(system.is_member) and agrees(world, system.start.state, position.state, {})):
            raise Mismatch(f"the start, {excerpt(repr(position.state))}, with the target {target}")
        for _ in range(_ROUNDS):
            moves = [move for _ in range(4) if (move := game.sample(position, self.pool, random))]
            if not moves:
                return
            # Mistakes are where a learner does something.
            played = max(
                (game.step(position, move) for move in moves), key=lambda each: each.prediction != each.label
            )
            if not self._agree_on(position, played):
                raise Mismatch(
                    f"the example {example_text(played.example)} in the state {excerpt(repr(position.state))}"
                )
            position = played.after
            yield

    def _universe(self, position: Position, x: frozenset[str]) -> Universe:
        target: Any = position.target
        parts = getattr(target, "clauses", None) or getattr(target, "terms", ())
        symbols: dict[str, Callable[..., Any]] = {
            "x": lambda: x,
            "target": lambda: target.attributes,
            "target.has": lambda part: part in parts,
        }
        symbols |= {name: partial(_read, reader, position) for name, reader in self.system.readers.items()}
        symbols |= {name: partial(int, size) for name, size in self.sizes.items()}
        return Universe(self.pool, symbols)

    def _agree_on(self, position: Position, played: Round) -> bool:
        world = self._universe(position, played.example)

        def fits(step: Step) -> bool:
            return all(
                world.value(step.shown[name]) == getattr(played, name)
                for name in ("truth", "label", "prediction")
            )

        steps = [
            step
            for step in self.system.steps
            if step.kind != SHIFT and (step.before.state is None) == (position.state is None)
        ]
        if any(world.value(step.guard) and world.value(step.fails) for step in steps):
            return True  # the formulas claim nothing here
        step = next(filter(fits, steps), None)
        if step is None or not world.value(step.guard) or step.kind != played.kind:
            return False

        real = invariants.round_values(
            invariants.position_values(
                invariants.constants(self.game) | {EVERY_ATTRIBUTE: self.pool}, position, Tally()
            ),
            played,
        )
        return (
            agrees(world, step.before.state, position.state, {})
            and agrees(world, step.after.state, played.after.state, {})
            and all(
                agrees(world, each, getattr(played.after.env, name, 0), {})
                for name, each in step.after.budgets.items()
            )
            and all(
                _holds(each, real) or not world.value(self.system.holds(each, step.values))
                for each in self.stated
            )
        )


def _read(reader: Callable[..., Any], whole: object, *keys: object) -> Any:
    """Any value will do for a part that the state does not have."""
    with suppress(LookupError, TypeError, AttributeError):
        found = reader(whole, *keys)
        return Fraction(found) if isinstance(found, float) else found
    return _Absent()


class _Absent(int):
    """0, False or the empty set."""

    def __contains__(self, member: object) -> bool:
        return False


def _holds(invariant: Invariant, values: Mapping[str, object]) -> bool:
    with suppress(InvalidInput):
        return not invariant.broken(values)
    return False


def _elements(world: Universe, source: Source, variables: Mapping[Term, Any]) -> Iterator[dict[Term, Any]]:
    for chosen in product(*(world.members(each.sort) for each in source.variables)):
        if world.value(
            source.guard, inner := {**variables, **dict(zip(source.variables, chosen, strict=True))}
        ):
            yield inner


def _plain(world: Universe, element: Value, variables: Mapping[Term, Any]) -> Any:
    """Of a key, or of a set or its member."""
    match element:
        case Set():
            return frozenset(
                _plain(world, each.element, inner)
                for each in element.sources
                for inner in _elements(world, each, variables)
            )
        case Record():
            return tuple(_plain(world, each, variables) for each in element.fields.values())
    return world.value(element, variables)


def agrees(world: Universe, value: Value, real: Any, variables: Mapping[Term, Any]) -> bool:
    match value:
        case Term():
            return world.value(value, variables) is real
        case Scalar():
            kinds = (int, Fraction, float) if value.kind is float else value.kind or (int, Fraction)
            return isinstance(real, kinds) and world.value(value.value, variables) == real
        case Set():
            return type(real) is (value.kind or type(real)) and _plain(world, value, variables) == real
        case Table(entry=None):
            return bool(real == {})
        case Table(entry=Source(element=(key, each)) as entry):
            entries = {_plain(world, key, inner): inner for inner in _elements(world, entry, variables)}
            return entries.keys() == real.keys() and all(
                agrees(world, each, real[k], inner) for k, inner in entries.items()
            )
        case Record():
            get = real.get if value.kind is dict else partial(getattr, real)
            return type(real) is value.kind and all(
                agrees(world, each, get(name), variables) for name, each in value.fields.items()
            )
        case tuple():
            return len(value) == len(real) and all(
                agrees(world, *pair, variables) for pair in zip(value, real, strict=True)
            )
    return bool(value == real)
