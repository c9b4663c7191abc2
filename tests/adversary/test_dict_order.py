"""A model may depend on the order of its dicts, and formulas leave that out. So they are made only if it does not.

Each learner is elimination with one more step. A harmful step stops it from learning after one order of five keys.
"""

from runpy import run_path
from textwrap import indent

import pytest

from adversary import adapt, prove, search
from learners import Game, MonotoneDisjunctions, attributes
from proofs import Claim
from proofs.translation.values import Untranslatable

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


def late_mistakes(model):
    """In a plain loop with the target false, which shows one attribute at a time."""
    said = []
    for place in FATAL + [5] * 20:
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


def test_a_search_finds_the_order_that_matters(tmp_path):
    maker = written(tmp_path, HASHED.format("self.dead"))
    assert search(game_of(maker), time=600).status == "unbounded"
