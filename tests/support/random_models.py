"""Mutable models that keep a vector and a counter in every place where Python can keep something.

`python -m tests.support.random_models 400` is the long run.
"""

import math
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from typing import NamedTuple

from adversary import search
from proofs import Claim
from tests.support.plain import plain_worst
from tests.support.reference import game_of

N = 3


class Place(NamedTuple):
    """Each `@` in it is replaced by a name, and each `FIRST` by the first value."""

    read: str
    write: str
    in_module: str = ""
    in_class: str = ""
    in_init: str = ""


_CLOSURE = """
def make_@():
    value = FIRST
    def read(): return value
    def write(new):
        nonlocal value
        value = new
    return read, write
"""
_BOX = "class Box_@:\n    __slots__ = ('value',)\n    def __init__(self, value): self.value = value\n"
ANYWHERE = {
    "field": Place("self.@", "self.@ = new", in_init="self.@ = FIRST"),
    "class attribute": Place("Model.@", "Model.@ = new", in_class="@ = FIRST"),
    "shadowed attribute": Place("self.@", "self.@ = new", in_class="@ = FIRST"),
    "global": Place("@", "global @; @ = new", in_module="@ = FIRST"),
    "global dict": Place("@['v']", "@['v'] = new", in_module="@ = {'v': FIRST}"),
    "closure": Place(
        "self.read_@()", "self.write_@(new)", _CLOSURE, in_init="self.read_@, self.write_@ = make_@()"
    ),
    "global closure": Place("read_@()", "write_@(new)", _CLOSURE + "read_@, write_@ = make_@()"),
    "default": Place("kept_@()[0]", "kept_@()[0] = new", "def kept_@(box=[FIRST]): return box"),
    "function attribute": Place(
        "mark_@.value", "mark_@.value = new", "def mark_@(): pass\nmark_@.value = FIRST"
    ),
    "alias": Place("self.one_@[0]", "self.two_@[0] = new", in_init="self.one_@ = self.two_@ = [FIRST]"),
    "alias of a global": Place("@[0]", "self.mine_@[0] = new", "@ = [FIRST]", in_init="self.mine_@ = @"),
    "slot": Place("self.box_@.value", "self.box_@.value = new", _BOX, in_init="self.box_@ = Box_@(FIRST)"),
}
VECTORS = ANYWHERE | {
    "list in the class": Place("tuple(self.@)", "self.@[:] = new", in_class="@ = list(FIRST)"),
    "view": Place(
        "tuple(self.whole[1:].tolist())",
        "self.part[:] = new",
        "import numpy as np",
        in_init="self.whole = np.array((9, *FIRST)); self.part = self.whole[1:]",
    ),
}
COUNTERS = ANYWHERE | {
    "sentinel": Place(
        "[each is self.@ for each in MARKS].index(True)",
        "self.@ = MARKS[new]",
        "MARKS = [object() for _ in range(4)]",
        in_init="self.@ = MARKS[FIRST]",
    ),
    "equal lists": Place(
        "[each is self.@ for each in self.twins].index(True)",
        "self.@ = self.twins[new]",
        in_init="self.twins = [[] for _ in range(4)]; self.@ = self.twins[FIRST]",
    ),
    "order of a dict": Place(
        "next(iter(self.@))",
        "self.@ = {new: 0} | dict.fromkeys(range(4), 0)",
        in_init="self.@ = dict.fromkeys(range(4), 0)",
    ),
    "cached property": Place(
        "self.@",
        "self.next_@ = new; del self.@",
        "from functools import cached_property",
        "@ = cached_property(lambda self: self.next_@)",
        "self.next_@ = FIRST",
    ),
    "cache": Place(
        "seen_@.cache_info().currsize",
        "seen_@.cache_clear(); list(map(seen_@, range(new)))",
        "from functools import cache\nseen_@ = cache(lambda value: value)",
    ),
}
_TEMPLATE = """
{w.in_module}
{c.in_module}

class Model:
    {w.in_class}
    {c.in_class}

    def __init__(self, n):
        self.n = n
        {w.in_init}
        {c.in_init}

    def set_weights(self, new):
        {w.write}

    def set_counter(self, new):
        {c.write}

    def predict(self, x):
        return int(sum(w * bit for w, bit in zip({w.read}, x)) >= {threshold})

    def update(self, x, y):
        counter, is_wrong = {c.read}, self.predict(x) != y
        if is_wrong:
            step = ({up} if y else -{down}) * ({gate})
            self.set_weights(tuple(max(0, min(3, w + step * bit)) for w, bit in zip({w.read}, x)))
        if {ticks}:
            self.set_counter({then})

def everything(self):
    return {w.read}, {c.read}
"""


def model_source(seed):
    """The source, and the places that it uses."""
    random = Random(seed)
    places = list(VECTORS)[seed % len(VECTORS)], list(COUNTERS)[(seed // 2) % len(COUNTERS)]
    w, c = (
        Place(*(text.replace("@", name).replace("FIRST", str(first)) for text in table[place]))
        for table, place, name, first in zip(
            (VECTORS, COUNTERS), places, ("weights", "ticks"), ((random.randint(0, 2),) * N, 0), strict=True
        )
    )
    source = _TEMPLATE.format(
        w=w,
        c=c,
        threshold=random.choice([1, 2, 3]),
        up=random.choice([1, 1, 2]),
        down=random.choice([1, 3, 3]),
        gate=random.choice(["counter >= 2", "counter != 1", "1 + (counter == 3)", "counter > 0"]),
        ticks=random.choice(["is_wrong", "is_wrong", "is_wrong and y", "not y"]),
        then=random.choice(["min(counter + 1, 3)", "min(counter + 1, 3)", "(counter + 1) % 4"]),
    )
    return source, places


def judge_model(seed, folder):
    """Asserts that each verdict on one model is the plain loop's. Counts what was decided."""
    source, places = model_source(seed)
    path, worst = Path(folder, f"model{seed}.py"), plain_worst(source, N, 1)
    path.write_text(source)
    bounds = [min(worst, 30) - 1, min(worst, 30)]
    claims = [Claim(f"at most {bound}", bound=bound) for bound in bounds if bound >= 0]
    game, is_opaque = game_of(f"{path}:Model n={N} k=1 --form list --labels binary"), "cache" in places
    result, where = search(game, claims, time=1 if is_opaque else 120), (seed, places)
    assert result.lower <= worst <= (math.inf if result.upper is None else result.upper), where
    assert result.status == ("open" if is_opaque else "unbounded" if worst == math.inf else "exact"), where
    for claim in result.claims:
        assert claim.verdict in ("open", "proved" if worst <= claim.limit else "refuted"), (where, claim.id)
    return Counter([result.status, *(f"bounds {claim.verdict}" for claim in result.claims)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(dict(sum((judge_model(seed, scratch) for seed in range(int(sys.argv[1]))), Counter())))
