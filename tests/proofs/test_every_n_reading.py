"""Python read with a generic attribute gives what CPython gives, or is refused."""

from collections import Counter
from random import Random
from runpy import run_path
from textwrap import indent

import pytest

from proofs.logic import binders
from proofs.logic import expressions as logic
from proofs.logic.worlds import World
from proofs.translation.checking import agrees
from proofs.translation.generic import set_of
from proofs.translation.shapes import instantiated
from proofs.translation.translator import Translator
from proofs.translation.values import FRACTION, Collection, Item, Named, Number, Untranslatable
from tests.support.programs import HEADER, generic_program
from tests.support.random_formulas import random_world


def read(source, path):
    path.write_text(source)
    function, each = run_path(str(path))["f"], binders.fresh()
    weight = Number(logic.number(("w", each), False), FRACTION)
    w = Collection(dict, [Item(True, weight, Named(each), (each,))])
    sets = [set_of(binders.Element(binders.Sort.SET, (name,))) for name in "st"]
    return function, Translator(lambda: 60.0, mode="generic").draft(function, w, *sets, logic.boolean("flag"))


def judged(function, outcome, random):
    """Fails unless the formulas give what Python does in a random universe, or say that it may raise."""
    values = random_world(random)

    def choose(variable):
        match variable.key:
            case binders.Applied("has", (whole, attribute)):
                return attribute in values[whole.key[0]]
            case ("w", attribute):
                return values["w"][attribute]
        return values["k"] > 0

    world = World(choose, list(values["w"]))
    if world(outcome.fails):
        return "may fail"
    real = function(dict(values["w"]), values["s"], values["t"], values["k"] > 0)
    assert agrees(instantiated(outcome.value, world), real, 1e-9), (values, real)
    return "agreed"


def compare(source, path, worlds=6):
    try:
        function, outcome = read(source, path)
    except Untranslatable as refusal:
        assert f"{path.name}, line" in str(refusal)
        return Counter(refused=1)
    random = Random(source)
    return Counter(judged(function, outcome, random) for _ in range(worlds))


def test_random_programs_agree_with_python(tmp_path):
    tally = sum(
        (compare(generic_program(seed), tmp_path / f"program_{seed}.py") for seed in range(150)), Counter()
    )
    assert tally["agreed"] >= 400 and tally["may fail"] and tally["refused"]


CLASSES = """
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple
from learners.errors import whole_number
from learners.makers import make
from learners.protocol import attributes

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
class Counter:
    def __init__(self):
        self.count = 0
def reader(w, a):
    return lambda: w[a]
"""


def with_classes(body):
    return f"{HEADER}import copy\n{CLASSES}\ndef f(w, x, s, flag):\n{indent(body, '    ')}\n"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return math.log2(len(x))", "logarithm"),
        ("return max(w[a] for a in x)", "over a collection"),
        ("return sorted(x)[0]", "no loop over the attributes gave"),
        ("return w['a1']", "no loop over the attributes gave"),
        ("return 'a1' in x", "singles out"),
        ("return sum(500 != i for i, a in enumerate(attributes(len(w))))", "singles out"),
        ("return sum(i in (500, 501) for i, a in enumerate(attributes(len(w))))", "singles out"),
        ("for a in x:\n    return w[a]", "order of its turns"),
        ("t = 0\nfor a in x:\n    t = 2 * t + w[a]", "order of a loop"),
        ("t = 0\nfor a in x:\n    t = w[a]\nreturn t", "order of a loop"),
        ("for a in x:\n    pass\nreturn a", "order of a loop"),
        ("for a in x:\n    w[a] = 0", "copy it first"),
        ("d = dict(w)\nfor a in x:\n    d[a] = sum(d.values())", "another place than its own"),
        ("u = set(x)\nfor a in u:\n    u.discard(a)", "loop over a copy"),
        ("while flag:\n    pass", "while"),
        ("return sum(range(len(x)))", "range whose length varies"),
        ("return Mangled().cap()", "private name"),
        (
            "c = 0\nfor a in x:\n    if isinstance(c, int):\n        c += Fraction(1)\nreturn c",
            "class varies",
        ),
        ("return High().votes(x)", "inside a comprehension"),
        ("mine = make(fresh)\nmine |= x", "copy it first"),
        ("make(fresh, seen=w)", "cached function"),
        ("return whole_number('v', sum((1 for a in x), True))", "begins with True"),
        ("c = Counter()\nfor a in x:\n    c.last = w[a]\nreturn hasattr(c, 'last')", "its last turn"),
        ("return sum(get() for get in [reader(w, a) for a in x])", "outlives the turn"),
        ("each = copy.deepcopy({a: Counter() for a in x})\nfor a in x:\n    each[a].count += 1", "`count`"),
    ],
)
def test_what_is_outside_the_subset_is_refused_with_its_line(body, cause, tmp_path):
    with pytest.raises(
        Untranslatable, match=r"learner\.py, line \d+: cannot translate for every n"
    ) as refusal:
        read(with_classes(body), tmp_path / "learner.py")
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    "body",
    [
        "return sum(w[a] * 0.5 for a in x), len(x) / 2",
        "for a in x:\n    break",
        "d = dict(w)\nother = d\nfor a in x:\n    d[a] = 0\nreturn other",
        "kept = (w[a] for a in x)\nreturn sum(kept)",
        "return Hides().cap, Clamps()._replace(cap=0).cap, bool(Falsy()), Floors(0).cap",
        "return Leaks().total, Listed().seen, High().below()",
        "Chosen(flag)",
        "d = {}\nd[x], e = 1, d\nreturn x in e",
        "return replace(Box(1, 5), size=2).seen",
        "return whole_number('v', True if flag else 1)",
        "t = 0\nfor i in (1, 2):\n    t += i\n    if t > 5:\n        raise ValueError",
        "c = Counter()\nfor a in x:\n    c.count += w[a]\nreturn c.count",
        "return hasattr(Plain(), 'register'), hasattr(Config(), 'cap')",
        "return Config()._replace(cap=len(x)).cap",
        "return (-5 - len(x)).bit_length()",
    ],
)
def test_corners_of_python_that_are_read(body, tmp_path):
    assert compare(with_classes(body), tmp_path / "learner.py", worlds=12)["agreed"]


@pytest.mark.parametrize("body", ["Abstract()", "Slotted()", "Returns()", "dict(None)", "range(2, None)"])
def test_what_always_raises_always_fails(body, tmp_path):
    assert read(with_classes(body), tmp_path / "learner.py")[1].fails is True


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
    with pytest.raises(Untranslatable, match="has no value here"):
        read(with_classes(body), tmp_path / "learner.py")
    with pytest.raises(UnboundLocalError):
        run_path(str(tmp_path / "learner.py"))["f"]({}, set(), set(), True)
