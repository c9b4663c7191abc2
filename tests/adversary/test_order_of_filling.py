"""A model may depend on the order of its dicts and sets, and formulas leave that out. So they are made only if it does not.

Each learner is elimination with one more step. A harmful step stops it from learning after one order of five keys.
"""

from runpy import run_path
from textwrap import indent

import pytest

from adversary import adapt, prove, search, verify
from adversary.engines import rechecking
from learners import Game, MonotoneDisjunctions, attributes
from proofs import Claim
from proofs.translation.translator import Translator
from proofs.translation.values import Untranslatable
from tests.support.translating import ARGUMENTS

N, FATAL = 6, [3, 0, 2, 4, 1]
TEMPLATE = """
FATAL = {fatal}

class Learner:
    def __init__(self, n):
        self.dead, self.copy, self.t = {{}}, {{}}, 0

    def predict(self, x):
        return any(bit and i not in self.dead for i, bit in enumerate(x))

    def is_stuck(self):
{step}

    def update(self, x, y):
        if not y and self.predict(x) and not self.is_stuck():
            for i, bit in enumerate(x):
                if bit:
                    self.dead[i] = 1
            {then}
"""
HASHED = "h = 0\nfor i in {}:\n    h = 8 * h + i\nreturn h == 0o30241"
NEXT_TO = "(a, b, i) == (0, 2, 4)"
HARMFUL = {
    "a number that is carried": HASHED.format("self.dead"),
    "a copy": HASHED.format("self.dead.copy()"),
    "a list": HASHED.format("list(self.dead)"),
    "a list of a list": HASHED.format("list(tuple(self.dead))"),
    "a comprehension": HASHED.format("[k for k in self.dead.keys()]"),
    "a dict that is made from it": HASHED.format("{k: 0 for k in self.dead}"),
    "a dict that a loop fills": "d = {}\nfor k in self.dead:\n    d[k] = 0\n" + HASHED.format("d"),
    "a list that a loop fills": "d = []\nfor k in self.dead:\n    d.append(k)\n" + HASHED.format("d"),
    "a field that copies it": (HASHED.format("self.copy"), "self.copy = dict(self.dead)"),
    "neighbours": f"a = b = None\nfor i in self.dead:\n    if {NEXT_TO}:\n        return True\n    a, b = b, i",
    "a count": "c = s = 0\nfor i in self.dead:\n    s += i * 8 ** 2 if c == 1 else i * 8 if c == 2 else i if c == 3 else 0\n    c += 1\nreturn c == 5 and s == 0o24",
    "an index": "keys = list(self.dead)\nreturn len(keys) == 5 and all(keys[p] == FATAL[p] for p in range(5))",
    "another turn's key": "seen, ok = set(), 0\nfor i in self.dead:\n    ok += i in FATAL and FATAL[FATAL.index(i) - 1] in seen\n    seen.add(i)\nreturn ok == 4 and 5 not in seen",
    "a generator with an effect": "h = [0]\ndef add(i):\n    h[0] = 8 * h[0] + i\n    return 0\nsum(add(i) for i in self.dead)\nreturn h[0] == 0o30241",
}  # fmt: skip
HARMLESS = {
    "a sum": "return sum(v for v in self.dead.values()) > 6",
    "a sum of a list": "return sum([v for k, v in self.dead.items() if k != 9]) > 6",
    "a total": "total = 0\nfor k, v in self.dead.items():\n    total += v\nreturn total > 6",
    "a search": "for k in self.dead:\n    if self.dead[k] > 1:\n        return True\nreturn False",
    "a store at each key": "for k in self.dead:\n    self.dead[k] = 1",
    "deleting": "for k, v in list(self.dead.items()):\n    if v > 1:\n        del self.dead[k]",
    "a comprehension": "self.dead = {k: v for k, v in self.dead.items() if v < 2}",
    "sorted keys": "keys = []\nfor k in sorted(self.dead):\n    keys.append(k)\nreturn len(keys) > 6",
}


def written(folder, step, then="pass"):
    path = folder / "learner.py"
    path.write_text(TEMPLATE.format(fatal=FATAL, step=indent(step, " " * 8), then=then))
    return run_path(str(path))["Learner"]


def game_of(maker):
    return Game(adapt(maker(N), attributes=attributes(N), form="list"), targets=MonotoneDisjunctions(0))


def proof_of(maker):
    return prove(game_of(maker), [Claim("n", bound="n")], time=300)


def late_mistakes(model, first=FATAL):
    """In a plain loop with the target false, which shows one attribute at a time."""
    said = []
    for place in first + [5] * 20:
        said.append(model.predict(x := [int(i == place) for i in range(N)]))
        model.update(x, 0)
    return sum(said[-10:])


@pytest.mark.parametrize("name", HARMFUL)
def test_a_model_that_reads_the_order_is_refused(tmp_path, name):
    step = HARMFUL[name]
    maker = written(tmp_path, *([step] if isinstance(step, str) else step))
    assert late_mistakes(maker(N)) == 10
    with pytest.raises(Untranslatable, match=r"learner.py, line \d+: .*sorted\(\)"):
        proof_of(maker)


@pytest.mark.parametrize("name", HARMLESS)
def test_a_model_that_does_the_same_in_every_order_is_proved(tmp_path, name):
    maker = written(tmp_path, HARMLESS[name])
    assert late_mistakes(maker(N)) == 0
    assert [claim.verdict for claim in proof_of(maker).claims] == ["proved"]


OF_A_SET = """
class Learner:
    def __init__(self, n):
        self.dead = set()

    def predict(self, x):
        return any(bit and 8 * i not in self.dead for i, bit in enumerate(x))

    def is_stuck(self):
{step}

    def update(self, x, y):
        if not y and self.predict(x) and not self.is_stuck():
            for i, bit in enumerate(x):
                if bit:
                    self.dead.add(8 * i)
"""


def of_a_set(folder, step):
    (path := folder / "learner.py").write_text(OF_A_SET.format(step=indent(step, " " * 8)))
    return run_path(str(path))["Learner"]


def test_a_model_that_reads_the_order_of_a_set_gets_no_upper_bound(tmp_path):
    """Multiples of 8 collide in a small set, so its order depends on which came first."""
    maker = of_a_set(tmp_path, "h = 0\nfor i in self.dead:\n    h = 5 * h + i // 8\nreturn h == 202")
    assert late_mistakes(maker(N), [1, 3, 0, 2]) == 10
    with pytest.raises(Untranslatable, match="sorted"):
        proof_of(maker)
    assert search(game_of(maker), engine="exhaustive", time=600).upper is None


class TwoStrikes:
    """It forgets its second strikes if its two sets are equal and in different orders."""

    def __init__(self, n):
        self.once, self.twice = set(), set()

    def predict(self, x):
        return any(bit and (i, 1) not in self.twice for i, bit in enumerate(x))

    def update(self, x, y):
        if self.predict(x) and not y:
            if len(self.once) == len(self.twice) and list(self.once) != list(self.twice):
                self.twice = set()
            for literal in [(i, 1) for i, bit in enumerate(x) if bit]:
                (self.twice if literal in self.once else self.once).add(literal)


def test_equal_sets_may_be_in_different_orders(tmp_path, monkeypatch):
    model, mistakes = TwoStrikes(4), 0
    for place in [3, 0, 0, 3, 2, 2, 0, 3, 1, 3, 2, 1, 0]:
        mistakes += model.predict(x := [int(i == place) for i in range(4)])
        model.update(x, 0)
    assert mistakes == 13

    def adapted():
        return adapt(TwoStrikes(4), attributes=attributes(4), form="list")

    def searched(**options):
        return search(
            Game(adapted(), targets=MonotoneDisjunctions(0)), engine="exhaustive", time=600, **options
        )

    assert searched().upper is None
    with monkeypatch.context() as blind:
        blind.setattr(rechecking, "examine_order", lambda *arguments: None)
        assert searched(certificate=tmp_path / "wrong.json").upper == 8
    assert verify(tmp_path / "wrong.json", adapted(), time=600).status != "holds"
    with monkeypatch.context() as hurried:
        hurried.setattr(rechecking, "examine_order", lambda *arguments: None)
        hurried.setattr(rechecking.Recheck, "play_while", lambda *arguments: False)
        assert "hash-independent" in verify(tmp_path / "wrong.json", adapted(), time=600).assumptions


@pytest.mark.parametrize(
    "step",
    [
        "for i in self.dead:\n    if i < 0:\n        return True",
        "for i in list(self.dead):\n    if i < 0:\n        self.dead.remove(i)",
    ],
)
def test_a_loop_over_a_set_with_independent_turns_is_translated(tmp_path, step):
    maker = of_a_set(tmp_path, step)
    assert late_mistakes(maker(N), [1, 3, 0, 2]) == 0
    assert search(game_of(maker), engine="z3", time=600).upper == N


def test_a_search_finds_the_order_that_matters(tmp_path):
    maker = written(tmp_path, HASHED.format("self.dead"))
    assert search(game_of(maker), time=600).status == "unbounded"


def with_a_place_that_wraps(w):
    place = total = 0
    for a in w:
        total += w[a] * 8**place
        place = 0 if place == 2 else place + 1
    return total


def with_alternating_signs(w):
    total = 0
    for a in {a: 0 for a in w if a != "c"}:
        total = w[a] - total
    return total


@pytest.mark.parametrize("function", [with_a_place_that_wraps, with_alternating_signs])
def test_a_turn_may_not_read_what_a_later_turn_undoes(function):
    assert function({"a": 1, "b": 2, "c": 3}) != function({"b": 2, "a": 1, "c": 3})
    with pytest.raises(Untranslatable, match="sorted"):
        Translator(lambda: 60).require_order_unread(function, ARGUMENTS[0], of_dicts=True)
