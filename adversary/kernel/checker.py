"""Checks a mistakebound certificate with Python 3.11 alone: python checker.py FILE my.py:MyLearner

Exit 0: it holds. 1: it does not. 2: bad input. 3: its upper bound has no table, and needs `adversary verify`.
The lower bound is a sequence, which is played. The upper bound is a table of the count left from each position. Every move is played from every position that is reached,
and must not gain more than the table falls, so by induction no run counts more than the entry of its start. With `symmetric`, a position's key is the whole position after some renaming.
A prediction between 0 and 1 counts its exact chance of being wrong, and regret takes off the errors of each target in turn.
"""

import copy
import dataclasses
import inspect
import json
import random
import re
import runpy
import sys
from collections import OrderedDict, deque, namedtuple
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from enum import Enum
from fractions import Fraction
from functools import cache, cached_property, partial
from itertools import combinations, count, islice, pairwise, product
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

Formula = tuple[Any, ...]  # a kind and its parts: see `label`
Names = tuple[str, ...]
Json = Mapping[str, Any]
Position = namedtuple("Position", "state target fpl_left fnl_left noise_left rounds_left shifts_left")
# A position, its key in the table, the attributes that may be renamed as the key numbers them, and its facts.
Node = namedtuple("Node", "position key order facts")
RATIONALS: set[type] = {Fraction}
BUDGETS, NUMBERED = ("fpl", "fnl", "noise", "horizon", "shifts"), re.compile("a[1-9][0-9]*")
IGNORED = {"mistakes": None, "cost": None, "regret": None, "false-positives": True, "false-negatives": False}
exact: Any = cache(lambda count: count if type(count) is int else Fraction(count))  # A count may be "5/6".
_kinds: dict[str, type] = {}


class Rejected(Exception):
    """Raised with the reason that the certificate does not hold of this learner."""


def formula_from(data: Any) -> Formula:
    kind, inner = data
    if kind in ("and", "or", "xor"):
        return joined(kind.encode(), map(formula_from, inner))
    read: Any = {"has": str, "not": formula_from, "at least": lambda t: (t[0], frozenset(map(tuple, t[1])))}
    return kind.encode(), read[kind](inner)


def joined(kind: bytes, operands: Iterable[Formula]) -> Formula:
    return next(iter(parts)) if len(parts := frozenset(operands)) == 1 else (kind, parts)


def label(formula: Formula, x: frozenset[str]) -> bool:
    kind, inner = formula
    if kind in (b"has", b"not"):
        return inner in x if kind == b"has" else not label(inner, x)
    if kind == b"at least":
        return bool(sum(weight for a, weight in inner[1] if a in x) >= inner[0])
    true = sum(label(part, x) for part in inner)
    return {b"and": true == len(inner), b"or": true > 0, b"xor": true % 2 == 1}[kind]


def members(form: Mapping[str, int], names: Sequence[str]) -> Iterator[Formula]:
    """Yield the CNFs or DNFs over these names that have at most r parts, each of 1 to K literals."""
    outer, inner = (b"and", b"or") if form["conjunctive"] else (b"or", b"and")
    signed = [[(b"has", a)] if form["monotone"] else [(b"has", a), (b"not", (b"has", a))] for a in names]
    chosen = (some for size in range(1, form["K"] + 1) for some in combinations(signed, size))
    parts = [joined(inner, literals) for some in chosen for literals in product(*some)]
    return (joined(outer, some) for size in range(form["r"] + 1) for some in combinations(parts, size))


def fields_of(value: Any) -> dict[object, object] | None:
    """Return the parts of a dataclass or an ordered container by their places, or None for any other value."""
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        more = {*getattr(value, "__dict__", ())}.difference(names)
        if any(not isinstance(getattr(type(value), name, None), cached_property) for name in more):
            raise Rejected(f"the learner's state holds a {type(value).__name__} with undeclared fields")
        return {name: getattr(value, name) for name in names}
    is_ordered = isinstance(value, tuple | list | deque | OrderedDict)
    return dict(enumerate(value.items() if isinstance(value, dict) else value)) if is_ordered else None


def kind_of(value: object) -> bytes:
    """Return the name of a value's type, with whatever else a container holds beside its items."""
    kind, factory = type(value), getattr(value, "default_factory", None)
    if _kinds.setdefault(kind.__qualname__, kind) is not kind:
        raise Rejected(f"the learner's states hold two types that are both named {kind.__qualname__}")
    more = getattr(value, "__dict__", None) or any(vars(base).get("__slots__") for base in kind.__mro__)
    if more and (isinstance(value, dict | list | set | frozenset | tuple | deque) or hasattr(kind, "flat")):
        raise Rejected(f"the learner's state holds a {kind.__name__} with fields beside its items")
    extra = getattr(value, "maxlen", None), factory and spelled(freeze(factory()), (), ())
    return " ".join([kind.__qualname__, *(str(part) for part in extra if part is not None)]).encode()


def freeze(value: Any) -> Hashable:
    """Return a hashable form of a state, which is equal only for values that no code tells apart."""
    if type(value) is str:
        return value
    if type(value) in RATIONALS:
        return f"{value.numerator}/{value.denominator}".encode()
    if value is None or type(value) in (bool, int, float, bytes):
        return repr(value).encode()
    if isinstance(value, Enum):
        return kind_of(value), repr(value._name_ or value._value_).encode()
    if (fields := fields_of(value)) is not None:
        return kind_of(value), *map(freeze, fields.values())
    if isinstance(value, set | frozenset | dict):
        return kind_of(value), frozenset(map(freeze, value.items() if isinstance(value, dict) else value))
    if hasattr(value, "dtype") and value.dtype.char not in "gG":  # `tolist` leaves a long double as it is
        return kind_of(value), f"{value.dtype} {value.shape}".encode(), freeze(value.tolist())
    raise Rejected(f"the learner's state holds a {type(value).__name__}, which cannot be compared")


def renamed(value: Any, image: Mapping[str, str]) -> Any:
    """Return a deep copy of a state with its attributes renamed. A mutable model's state renames itself."""
    if type(value) is str or hasattr(value, "renamed"):
        return image.get(value, value) if type(value) is str else value.renamed(image)
    if isinstance(twin := copy.copy(value), dict):
        twin.clear()
        twin.update(dict(renamed(entry, image) for entry in value.items()))
    elif dataclasses.is_dataclass(value):
        twin = object.__new__(type(value))
        for name, field in (fields_of(value) or {}).items():
            object.__setattr__(twin, str(name), renamed(field, image))
    elif isinstance(value, tuple | list | set | frozenset | deque):
        items, build = [renamed(item, image) for item in value], getattr(value, "_make", type(value))
        return deque(items, value.maxlen) if isinstance(value, deque) else build(items)
    return twin


def strings_of(frozen: Hashable) -> list[str]:
    parts = frozen if isinstance(frozen, tuple | frozenset) else ()
    return [frozen] if isinstance(frozen, str) else [name for part in parts for name in strings_of(part)]


@cache
def spelled(frozen: Hashable, names: Names, labels: tuple[object, ...]) -> str:
    """Return a frozen value as text, with each of the names replaced by its label."""
    if isinstance(frozen, tuple | frozenset):
        parts = [spelled(part, names, labels) for part in frozen]
        return f"({' '.join(parts)})" if isinstance(frozen, tuple) else f"{{{' '.join(sorted(parts))}}}"
    text = frozen.decode() if isinstance(frozen, bytes) else repr(frozen)
    return f"#{labels[names.index(frozen)]}" if frozen in names else text


def as_data(value: Any, names: Names) -> Any:
    """Return a model's fields as dicts. A list with a place for each attribute becomes a dict by their names."""
    if value.__class__.__new__ is object.__new__:
        value = {**vars(value), "class": type(value).__name__}
    elif type(value := value.tolist() if hasattr(value, "tolist") else value) is list:
        value = dict(zip(names if len(value) == len(names) else count(), value, strict=False))
    return {key: as_data(part, names) for key, part in value.items()} if type(value) is dict else value


class Model:
    """A mutable class as a learner. A state is the rounds so far, which a new model plays again each time."""

    def __init__(self, kind: Any, arguments: Json, calls: Json, names: Names):
        self.build, self.calls, self.names, self.symmetric = partial(kind, **arguments), calls, names, True
        scopes = [*map(vars, kind.__mro__[:-1]), getattr(kind, calls["learn"]).__globals__]
        self.outside: Any = lambda: repr([v for scope in scopes for k, v in scope.items() if k[:2] != "__"])
        self.start, self.update, self.at_first = tuple, lambda state, *last: (*state, last), self.outside()
        self.predict = lambda state, x: self.played((*state, (x, None)))[1]
        self.plain = lambda state: as_data(self.played(state)[0], names)

    def played(self, rounds: Any) -> tuple[Any, object]:
        model, said, calls, form = self.build(), None, self.calls, self.calls["form"]
        for x, shown in rounds:
            bits = [a in x if form == "mask" else int(a in x) for a in self.names]
            forms = {"set": x, "list": bits, "indices": [i for i, bit in enumerate(bits) if bit]}
            given = forms[form] if form in forms else __import__("numpy").array(bits)
            said = getattr(model, calls["predict"])(given)
            _ = shown is None or getattr(model, calls["learn"])(given, calls["labels"][shown])
        if self.outside() != self.at_first:
            raise TypeError("the model changes a global or a class attribute. Use `adversary verify`.")
        return model, {None: False, -1: False, 0: calls["signs"] and NotImplemented}.get(said, said)


class Game:
    """A learner under a certificate's `rules`. `plain` gives the data of a state that is not itself plain data."""

    def __init__(self, rules: Json, learner: Any, symmetric: bool, plain: Any = lambda state: state):
        self.rules, self.learner, self.symmetric, self.plain = rules, learner, symmetric, plain
        self.n, self.universe = rules["n"], tuple(rules["attributes"] or ())  # empty if it is infinite
        self.listed = [frozenset(x) for x in rules["examples"] or ()]
        self.named = sorted({*rules["named"], *getattr(learner, "named_attributes", ())})
        self.given, self.later = (tuple(map(formula_from, rules[key])) for key in ("targets", "later"))
        self.movable, self.ignored = cache(self._movable), IGNORED[rules["count"]]  # an uncounted truth
        self.others = {*self.named, *strings_of(self.given)}.union(*self.listed)
        self.start: Any = lambda target: Position(learner.start(), target, *map(rules.get, BUDGETS))
        self.whole: Any = lambda at: (plain(at.state), *(part for part in at[1:] if part is not None))
        _kinds.clear()
        if hasattr(learner, "query"):
            raise Rejected("the learner asks queries, which a certificate does not cover")
        if symmetric and (getattr(learner, "symmetric", False) is not True or self.listed):
            raise Rejected("the table is up to renaming, and this learner or game is not symmetric")

    def has(self, a: str) -> bool:
        return a in (self.universe or self.others) or (not self.universe and bool(NUMBERED.fullmatch(a)))

    def _movable(self, frozen: Hashable) -> Names:
        names = {*strings_of(frozen)}.difference(self.named) if self.symmetric else set()
        return tuple(sorted(filter(self.has, names)))

    def spare(self, held: Iterable[str], most: int | None) -> Names:
        taken, names = {*held, *self.named}, self.universe or (f"a{i}" for i in count(1))
        return tuple(islice((a for a in names if a not in taken), most))

    def targets(self) -> Iterable[Formula]:
        if (form := self.rules["class"]) is None:
            return self.given
        listed = sorted({a for x in self.listed for a in x}.difference(self.named))
        spare = self.spare(listed, None if self.universe and not self.symmetric else form["K"] * form["r"])
        return members(form, [*self.named, *listed, *spare])

    def play(self, position: Position, x: frozenset[str], shown: bool) -> tuple[Any, Position] | None:
        """Return what a round counts and the next position, or None if no round or no false label is left for it."""
        (state, target, fpl, fnl, noise, rounds, shifts), truth = position, label(position.target, x)
        is_noise, is_regret = shown != truth, self.rules["count"] == "regret"
        if self.rules["noise"] or is_regret:  # the round is judged against the label shown
            noise, truth = noise - (is_noise > is_regret), shown
        left = fpl - (shown > truth), fnl - (shown < truth), noise, rounds and rounds - 1, shifts
        if rounds == 0 or min(*left[:3], shifts) < 0:
            return None
        said = self.learner.predict(state, x)  # NotImplemented is wrong for either label, and ... is right.
        said = getattr(said, "item", lambda: {NotImplemented: not shown, ...: shown}.get(said, said))()
        if not (hasattr(said, "__float__") and -1e-9 <= said <= 1 + 1e-9):
            raise Rejected(f"the learner predicts {said!r}")
        loss = abs(Fraction(said) - shown) if 0 < said < 1 else int(shown != (said > 0))
        after = Position(self.learner.update(state, x, shown), target, *left)
        return (shown == truth != self.ignored) * loss - (is_noise and is_regret), after

    def rounds(self, node: Node) -> Iterator[tuple[Any, Node]]:
        """Yield what each move counts, and the next node. Of attributes that can be swapped, an example takes the first few."""
        if not (self.universe or self.symmetric or self.listed):
            raise Rejected("an infinite universe can be covered only up to renaming")
        spare = self.spare(node.order, self.n if self.symmetric or self.listed else None)
        groups = {a: [a] for a in self.named}
        groups |= {"": [*spare]} if self.symmetric else {a: [a] for a in spare}
        for place, a in enumerate(node.order):
            first = next((b for b in node.order[:place] if b in groups and self.can_swap(node, a, b)), a)
            groups.setdefault(first, []).append(a)
        examples, (state, _, *budgets, shifts) = [frozenset[str]()], node.position
        for group in () if self.listed else groups.values():
            sizes = range(len(group) + 1)
            examples = [x.union(group[:size]) for x in examples for size in sizes if len(x) + size <= self.n]
        for x, shown in product(self.listed or examples, (False, True)):
            for counted, after in filter(None, [self.play(node.position, x, shown)]):
                unchanged = after.state is state and after[2:] == node.position[2:]
                yield counted, node if unchanged else self.node(after, (*node.order, *spare))
        for target in self.later if shifts else ():
            yield False, self.node(Position._make((state, target, *budgets, shifts - 1)))

    def facts(self, value: Any, path: tuple[Hashable, ...] = ()) -> Iterator[Hashable]:
        """Yield small facts that together say what the value is, so that none names many attributes."""
        if (fields := fields_of(value)) is None and not isinstance(value, dict | set | frozenset):
            yield *path, b"=", freeze(value)
            return
        yield *path, b"is", kind_of(value)
        for place, part in enumerate((fields or {}).values()):
            yield from self.facts(part, (*path, place))
        for item in value if fields is None else ():
            if not isinstance(value, dict):
                yield *path, b"has", freeze(item)
            elif self.movable(key := freeze(item)):
                yield *path, b"maps", key, freeze(value[item])
            else:
                yield from self.facts(value[item], (*path, (key,)))

    def node(self, position: Position, ties: Names = ()) -> Node:
        """Return the position with its key. Colour refinement numbers the attributes, and `ties` orders those that look alike."""
        facts = {fact: self.movable(fact) for fact in self.facts(self.whole(position))}
        held = {a for names in facts.values() for a in names}
        order = [a for a in ties if a in held] + sorted(held.difference(ties))
        colours, linked = dict.fromkeys(order, 0), any(len(names) > 1 for names in facts.values())
        while True:
            roles: dict[str, list[str]] = {a: [] for a in order}
            for fact, names in facts.items():
                for a in names:
                    roles[a].append(spelled(fact, names, tuple("*" if b == a else colours[b] for b in names)))
            marks = {a: (colours[a], *sorted(roles[a])) for a in order}
            distinct, before = sorted(set(marks.values())), len(set(colours.values()))
            colours = {a: 2 * distinct.index(marks[a]) for a in order}
            order.sort(key=colours.__getitem__)
            if not linked or len(distinct) == len(order):
                break
            if len(distinct) == before:  # single one out, and refine again
                colours[next(a for a, b in pairwise(order) if colours[a] == colours[b])] -= 1
        lines = (spelled(fact, names, tuple(map(order.index, names))) for fact, names in facts.items())
        return Node(position, "".join(sorted(lines)), tuple(order), facts)

    def test_renaming(self, node: Node, chance: random.Random) -> None:
        """Test on random rounds that the learner treats renamed attributes alike, which no table can show."""
        names, learner = [*node.order, *self.spare(node.order, self.n + 1)], self.learner
        image, pool = dict(zip(names, chance.sample(names, len(names)), strict=True)), names + self.named
        state, twin = node.position.state, renamed(node.position.state, image)
        for size in chance.choices(range(min(len(pool), self.n) + 1), k=3):
            x = frozenset(chance.sample(pool, size))
            shown, y = label(node.position.target, x), renamed(x, image)
            ours = learner.predict(state, x), renamed(self.plain(learner.update(state, x, shown)), image)
            if freeze(ours) != freeze((learner.predict(twin, y), self.plain(learner.update(twin, y, shown)))):
                raise Rejected(f"the learner is not symmetric: it tells {sorted(x)} from {sorted(y)}")

    def can_swap(self, node: Node, a: str, b: str) -> bool:
        touched, swap = [item for item in node.facts.items() if a in item[1] or b in item[1]], {a: b, b: a}
        swapped = {spelled(fact, names, tuple(swap.get(c, c) for c in names)) for fact, names in touched}
        return swapped == {spelled(fact, names, names) for fact, names in touched}


def check_witness(game: Game, witness: Json, lower: Any, upper: Any) -> None:
    """Play the sequence, and reject it unless it is legal and counts as stated. A `loop` must return to the same position."""
    target, form, loop = formula_from(witness["target"]), game.rules["class"], witness["loop"]
    relevant = sorted(filter(game.has, {*strings_of(target)}))
    if target not in (game.given if form is None else members(form, relevant)):
        raise Rejected("the sequence is for a target that is not in the game")
    now, counted, frozen = game.start(target), list[Any](), []
    for x, shown, shift in ((frozenset(names), *rest) for names, *rest in witness["moves"]):
        frozen.append(freeze(game.whole(now)))  # before the round, which may change it in place
        before = now._replace(target=formula_from(shift), shifts_left=now.shifts_left - 1) if shift else now
        legal = x in game.listed if game.listed else len(x) <= game.n and all(map(game.has, x))
        legal &= not shift or before.target in game.later
        if not legal or (played := game.play(before, x, bool(shown))) is None:
            raise Rejected(f"round {len(frozen)} of the sequence is not allowed")
        counted, now = [*counted, played[0]], played[1]
    if sum(counted) < exact(lower):
        raise Rejected(f"the sequence counts {sum(counted)}, not {lower}")
    if upper is not None and (loop is not None or sum(counted) > exact(upper)):
        raise Rejected(f"the sequence counts more than {upper}")
    if loop is not None and (loop < 0 or not any(counted[loop:]) or frozen[loop] != freeze(game.whole(now))):
        raise Rejected("the sequence does not end in a cycle that counts")


def check_table(game: Game, left: Json, upper: Any, potential: Any = None) -> Iterator[str]:
    """Check each position that is reached, and yield its key. A proved `potential` bounds those that the table leaves out."""
    pending, done, chance = dict[str, Node](), set[str](), random.Random(0)

    def most_from(node: Node) -> Any:
        if node.key not in left and potential is not None:
            return int(potential(node.position))
        if type(left.get(node.key)) not in (int, str) or (most := exact(left[node.key])) < 0:
            raise Rejected(f"a position that is reached is not in the table: {node.position.state!r:.300}")
        if node.key not in done:
            pending.setdefault(node.key, node)
        return most

    for target in game.targets():
        if (most := most_from(game.node(game.start(target)))) > exact(upper):
            raise Rejected(f"the table allows {most} from a start, which is more than {upper}")
    while pending:
        done.add(key := (node := pending.popitem()[1]).key)
        for counted, after in game.rounds(node):
            if counted + most_from(after) > exact(left[key]):
                raise Rejected(f"more than {left[key]} can follow the state {node.position.state!r:.300}")
        if game.symmetric:
            game.test_renaming(node, chance)
        if game.node(node.position, node.order).facts != node.facts:
            raise Rejected("the learner changes its state in place")
        yield key


def main(certificate: Json, path: str, name: str) -> int:
    rules, table, witness, upper = (certificate[key] for key in ("game", "table", "witness", "upper"))
    sys.path.append(str(Path(path).resolve().parent))
    sys.modules["proofs"] = MagicMock()  # claims beside the learner play no part here
    offered = {k: Fraction(*v) if isinstance(v, list) else v for k, v in certificate["arguments"].items()}
    factory, offered["attributes"] = runpy.run_path(path)[name], (names := tuple(rules["attributes"] or ()))
    unevaluated: Any = {"annotation_format": 3} if sys.version_info >= (3, 14) else {}  # Format.FORWARDREF
    arguments = {k: offered[k] for k in inspect.signature(factory, **unevaluated).parameters if k in offered}
    model = "calls" in rules and Model(factory, arguments, rules["calls"], names)
    learner, plain = (model, model.plain) if model else (factory(**arguments), lambda state: state)
    game, ends = Game(rules, learner, bool(table and table["symmetric"]), plain), witness["loop"] is None
    print(f"Learner: {name}, with {arguments}\nGame: {json.dumps(rules)}")
    check_witness(game, witness, certificate["lower"], upper)
    print(f"Holds: {rules['count']}", f"at least {certificate['lower']}." if ends else "unbounded.")
    if ends and (certificate["proof"] or not table):
        print("No table gives the upper bound by itself. `adversary verify` checks a proof or a horizon.")
        return 3
    if ends:
        checked = len([*check_table(game, table["left"], upper)])
        print(f"Holds: {rules['count']} at most {upper}, from {checked:,} positions.")
    print("Assumes: the learner is deterministic, and ignores the order of sets and dicts.")
    print("Assumes: the values in the model's fields are all of its state.\n" * bool(model), end="")
    print("Assumes: the learner is symmetric, which was tested in each position.\n" * game.symmetric, end="")
    print("Assumes: the listed targets are the whole class.\n" * (len(game.given + game.later) > 1), end="")
    return 0


if __name__ == "__main__":
    try:
        code = main(json.loads(Path(sys.argv[1]).read_bytes()), *sys.argv[2].rsplit(":", 1))
    except Rejected as why:
        sys.exit(f"Does not hold: {why}.")
    except (Exception, SystemExit) as error:
        print(f"error: {type(error).__name__}: {error}\n{(__doc__ or '').splitlines()[0]}", file=sys.stderr)
        code = 2
    sys.exit(code)
