"""Python read with a generic attribute gives what CPython gives, or is refused."""

from collections import Counter
from random import Random
from runpy import run_path
from textwrap import indent

import pytest
from proofs.every_n.checking import agrees
from proofs.every_n.reading.interpreter import evaluate
from proofs.every_n.reading.values import Scalar, Source, Table, set_of

from proofs.every_n.logic import terms
from proofs.every_n.logic.terms import TRUE, Sort
from proofs.translation.values import Untranslatable
from tests.support.programs import HEADER, generic_program
from tests.support.random_formulas import SETS, WHOLES, random_world, universe_of, weight


def read(source, path):
    path.write_text(source)
    function, each = run_path(str(path))["f"], terms.variable(Sort.ATTRIBUTE)
    w = Table(Source((each,), TRUE, (each, Scalar(weight(each), None))))
    arguments = [w, *map(set_of, SETS.values()), terms.below(0, WHOLES["k"])]
    return function, evaluate(lambda run: run.call(function, arguments, {}), "f", lambda: None)


def compare(seed, folder):
    try:
        function, outcome = read(generic_program(seed), folder / f"program_{seed}.py")
    except Untranslatable:
        return Counter(refused=1)
    tally, random = Counter(), Random(seed)
    for world in (random_world(random) for _ in range(6)):
        universe = universe_of(world)
        if universe.value(outcome.fails):
            tally["may fail"] += 1
        else:
            real = function(dict(world["w"]), world["s"], world["t"], world["k"] > 0)
            assert agrees(universe, outcome.value, real, {}), (seed, world)
            tally["agreed"] += 1
    return tally


def test_random_programs_agree_with_python(tmp_path):
    tally = sum((compare(seed, tmp_path) for seed in range(150)), Counter())
    assert tally["agreed"] >= 400 and tally["may fail"] and tally["refused"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return sum(w[a] * 0.5 for a in x)", "floats"),
        ("return len(x) / 2", "Fraction"),
        ("return math.log2(len(x))", "logarithm"),
        ("return max(w[a] for a in x)", "over a collection"),
        ("return sorted(x)[0]", "length or order varies"),
        ("return w['a1']", "looking up"),
        ("return 'a1' in x", "a str"),
        ("for a in x:\n    return w[a]", "order of its elements"),
        ("t = 0\nfor a in x:\n    t = 2 * t + w[a]", "reads what another has computed"),
        ("t = 0\nfor a in x:\n    t = w[a]", "reads what another has computed"),
        ("for a in x:\n    pass\nreturn a", "order of a loop"),
        ("for a in x:\n    break", "`break`"),
        ("for a in x:\n    w[a] = 0", "copy it first"),
        ("d = dict(w)\nother = d\nfor a in x:\n    d[a] = 0", "copy it first"),
        ("d = dict(w)\nfor a in x:\n    d[a] = sum(d.values())", "at another element"),
        ("u = set(x)\nfor a in u:\n    u.discard(a)", "copy it first"),
        ("kept = (a for a in x)", "a for a in x"),
        ("while flag:\n    pass", "while"),
        ("return sum(range(len(x)))", "range whose length varies"),
    ],
)
def test_what_is_outside_the_subset_is_refused_with_its_line(body, cause, tmp_path):
    with pytest.raises(
        Untranslatable, match=r"learner\.py, line \d+: cannot translate for every n"
    ) as refusal:
        read(f"{HEADER}\ndef f(w, x, s, flag):\n{indent(body, '    ')}\n", tmp_path / "learner.py")
    assert cause in str(refusal.value)


CLASSES = """
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple
from learners.errors import whole_number
from learners.makers import make

class Config(NamedTuple):
    cap: int = 0
class Hides(Config):
    cap = 50
class Clamps(Config):
    def _replace(self, cap):
        return Clamps(max(cap, 1))
class Falsy(Config):
    __bool__ = staticmethod(bool)
@dataclass(frozen=True)
class Frozen:
    pass
class Floors(Frozen):
    def __init__(self, cap):
        self.cap = cap
    def __setattr__(self, name, value):
        object.__setattr__(self, name, max(value, 1))
class Plain(ABC):
    pass
class Abstract(ABC):
    @abstractmethod
    def missing(self): ...
class Slotted:
    __slots__ = ()
    def __init__(self):
        self.cap = 1
class Returns:
    def __init__(self):
        return 1
class Leaks:
    def __init__(self):
        c = 0
        for i in (1, 2):
            c += i
            self.total = c
__cap, _Mangled__cap = 0, 1
class Mangled:
    def cap(self):
        return __cap
class Listed:
    late = False
    def __init__(self):
        team = list([self])
        self.late = True
        self.seen = any(each.late for each in team)
class Chosen:
    def __init__(self, flag, first=False):
        if not first:
            either = Chosen(flag, True) if flag else self
class Low:
    @cached_property
    def limit(self):
        return 0
    def vote(self, a):
        return True
class High(Low):
    @cached_property
    def limit(self):
        return 1
    def below(self):
        return super().limit
    def votes(self, x):
        return any(super().vote(a) for a in x)
@dataclass
class Box:
    size: int
    seen: int = field(init=False)
    def __init__(self, size, seen=0):
        self.size, self.seen = size, seen
def fresh():
    return set()
"""


def read_with_classes(body, path):
    return read(f"{HEADER}{CLASSES}\ndef f(w, x, s, flag):\n{indent(body, '    ')}\n", path)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return Hides().cap", "its own `cap`"),
        ("return Clamps()._replace(cap=0).cap", "its own `_replace`"),
        ("return bool(Falsy())", "the truth of"),
        ("return Floors(0).cap", "`__setattr__`"),
        ("Abstract()", "abstract"),
        ("Slotted()", "slots"),
        ("Returns()", "returns a value"),
        ("return Leaks().total", "setting a field"),
        ("return Mangled().cap()", "private name"),
        ("d = {}\nd[x], e = 1, d\nreturn x in e", "several targets"),
        ("return len(dict(None))", "None"),
        ("return len(range(2, None))", "None"),
        ("c = 0\nfor a in x:\n    if isinstance(c, int):\n        c += Fraction(1)\nreturn c", "the type of"),
        ("return Listed().seen", "while its constructor runs"),
        ("Chosen(flag)", "while its constructor runs"),
        ("return High().below()", "cached property"),
        ("return High().votes(x)", "inside a comprehension"),
        ("return replace(Box(1, 5), size=2).seen", "may not be its parameters"),
        ("mine = make(fresh)\nmine |= x", "copy it first"),
        ("make(fresh, seen=w)", "keeps a cache"),
        ("return whole_number('v', True if flag else 1)", "may not be a whole number"),
        ("return whole_number('v', sum((1 for a in x), True))", "may not be a whole number"),
        ("t = 0\nfor i in (1, 2):\n    t += i\n    if t > 5:\n        raise ValueError", "one turn reads"),
    ],
)
def test_python_that_does_not_mean_what_it_seems_to_is_refused(body, cause, tmp_path):
    with pytest.raises(Untranslatable, match=cause):
        read_with_classes(body, tmp_path / "learner.py")


@pytest.mark.parametrize(
    "body",
    [
        "return hasattr(Plain(), 'register')",
        "return hasattr(Config(), 'cap')",
        "return Config()._replace(cap=len(x)).cap",
        "return (-5 - len(x)).bit_length()",
    ],
)
def test_corners_of_python_that_are_read(body, tmp_path):
    function, outcome = read_with_classes(body, tmp_path / "learner.py")
    world = random_world(Random(0))
    assert agrees(universe_of(world), outcome.value, function({}, world["s"], world["t"], True), {})


@pytest.mark.parametrize(
    "binding",
    [
        "import math",
        "import math.inner",
        "from os import path as math",
        "class math: pass",
        "try: pass\nexcept OSError as math: pass",
        "match x:\n    case [*math]: pass",
        "match x:\n    case {**math}: pass",
        "[a for a in x if (math := a)]",
    ],
)
def test_a_binding_that_never_runs_still_makes_a_name_local(binding, tmp_path):
    body = f"if False:\n{indent(binding, '    ')}\nreturn math.floor(1)"
    with pytest.raises(Untranslatable, match="`math`"):
        read_with_classes(body, tmp_path / "learner.py")
    with pytest.raises(UnboundLocalError):
        run_path(str(tmp_path / "learner.py"))["f"]({}, set(), set(), True)
