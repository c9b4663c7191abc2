"""Source files of small random learners that z3 can read, with random claims about them.

Those of TEMPLATE do anything, and often never converge. Those of CONVERGING come with a potential that is
often provable, and often loose, so that branch and bound has work to do.
"""

from random import Random
from textwrap import indent

TEMPLATE = """
from dataclasses import dataclass
from proofs import Claim, Invariant

def clip(v, top):
    return max(0, min(top, v))

@dataclass(frozen=True)
class Learner:
    attributes: tuple
    symmetric = {symmetric}

    def start(self):
        return {{a: {first} for a in self.attributes}}, 0

    def predict(self, state, x):
        w, c = state
        return {predict}

    def update(self, state, x, label):
        w, c = state
        if self.predict(state, x) == label:
            return {right}
        return {{a: clip({up} if label else {down}, 3) if a in x else {absent} for a, v in w.items()}}, clip({counter}, 2)

def potential(state, target, n, fpl_left, fnl_left):
    w, c = state
    return {potential}

def one(state, target):
    w, c = state
    return {one}

def other(state, target):
    w, c = state
    return {other}

def of_rounds(state, after, x, label, target):
    return {of_rounds}
"""
STATEMENTS = [
    "all(0 <= v <= 3 for v in w.values())",
    "all(w[a] >= 1 for a in target.attributes)",
    "all(w[a] >= FIRST for a in target.attributes)",
    "sum(w.values()) <= 7",
    "0 <= c <= 1",
    "w['a2'] <= 2",
    "any(v > 0 for v in w.values())",
    "c >= 0",
]
CHOICES = {
    "predict": [
        "sum(w[a] for a in x) > 2",
        "sum(w[a] for a in x) + c > 2",
        "any(w[a] > 0 for a in x)",
        "any(w[a] > 1 for a in x)",
        "any(w[a] > c for a in x)",
        "sum(w[a] for a in x) + ('a1' in x) > 2",
        "any(w[a] > 0 for a in x) and (c < 2 or len(x) != 2)",
    ],
    "right": ["state"] * 4
    + [
        "w, clip(c + 1, 2)",
        "w, (c + len(x)) % 2",
        "{a: clip(v - (a in x and not label), 3) for a, v in w.items()}, c",
    ],
    "up": ["v + 1", "v + 1", "v * 2", "3", "v + c"],
    "down": ["v - 1", "v - 1", "0", "v // 2", "v - c"],
    "absent": ["v"] * 6 + ["clip(v - 1, 3)", "clip(v + (a == 'a3'), 3)"],
    "counter": ["c", "c", "c + 1", "c + 1 if label else c - 1"],
    "potential": [
        "sum(w.values()) + 3 * n * fpl_left",
        "sum(v for a, v in w.items() if a not in target.attributes)",
        "sum(3 - w[a] for a in target.attributes) * n + sum(v for a, v in w.items() if a not in target.attributes)",
        "sum(3 - w[a] for a in target.attributes) + 3 * fnl_left",
        "0",
    ],
    "one": STATEMENTS[:3],
    "other": STATEMENTS,
    "of_rounds": [
        "all(after[0][a] >= state[0][a] for a in target.attributes)",
        "label or sum(after[0].values()) <= sum(state[0].values())",
        "after[1] >= state[1]",
        "'a3' not in x or after[0]['a1'] == state[0]['a1']",
    ],
}


CONVERGING = """
from dataclasses import dataclass
from fractions import Fraction

LIVES, LATE = {lives}, {late}

@dataclass(frozen=True)
class Learner:
    attributes: tuple
    symmetric = {symmetric}

    def start(self):
        return dict.fromkeys(self.attributes, LIVES), 0

    def predict(self, state, x):
        w, c = state
        return {predict}

    def update(self, state, x, label):
        w, c = state
        wrong = self.predict(state, x) != label
{body}
        if c == LATE and {event}:
            return {{a: {gift} for a, v in new.items()}}, c + 1
        return new, min(c + {tick}, LATE) if c <= LATE else c

def potential(state, target, n, fpl_left, fnl_left):
    w, c = state
    spare = sum(v for a, v in w.items() if a not in target.attributes)
    return {scale} * spare + {reserve} * (c <= LATE) + {slack}

def one(state, target):
    return all(state[0][a] == LIVES for a in target.attributes)

def other(state, target):
    w, c = state
    return all(0 <= v <= LIVES for v in w.values()) and {other}

def of_rounds(state, after, x, label, target):
    return {of_rounds}
"""
BODIES = [
    "new = w if label else {a: max(v - (a in x), 0) for a, v in w.items()}",
    "new = {a: v // 2 if a in x and wrong and not label else v for a, v in w.items()}",
    # a local dict, whose order decides
    """new = dict(w)
first = [a for a in sorted(x) if w[a] == 1]
for a in dict.fromkeys(first + [a for a in sorted(x) if w[a] > 0]):
    if not label:
        new[a] -= 1
        break""",
    """new = dict(w)
for a in x:
    if not label and w[a] > 0:
        del new[a]
        new[a] = w[a] - 1""",
    # closures that read a variable which is set afterwards
    """step = LIVES
cost = {False: lambda: step, True: lambda: 0}
if c != 1:
    step = 1
new = {a: max(v - cost[label](), 0) if a in x else v for a, v in w.items()}""",
    """def hit(a):
    return a in struck
struck = set(x) if c else x
if label:
    struck = frozenset()
new = {a: max(v - hit(a) - (hit(a) and isinstance(struck, frozenset)), 0) for a, v in w.items()}""",
]
CONVERGING_CHOICES = {
    "lives": [1, 2, 2],
    "late": [0, 1, 2, 5, 13],
    "predict": [
        "any(w[a] > 0 for a in x)",
        "sum(w[a] for a in x) >= 1",
        "max((w[a] for a in x), default=0) > 0",
        "sum(w[a] for a in x) >= LIVES",
    ],
    "event": ["True", "wrong", "label", "len(x) == 2", "x == {'a2'}"],
    "gift": [
        "v",
        "LIVES",
        "min(v + 1, LIVES)",
        "LIVES if a in x else v",
        "LIVES if v == 0 and a == 'a3' else v",
    ],
    "tick": ["1", "wrong", "wrong", "(not label)"],
    "scale": ["1", "1", "2", "Fraction(3, 2)", "Fraction(9, 10)"],
    "reserve": ["0", "LIVES * n", "2 * LIVES * n", "2 * LIVES * n", "(LIVES * n - 1)"],
    "slack": ["0", "0", "1", "Fraction(1, 2)", "-1"],
    "other": ["True"] * 4 + ["c <= LATE", "c <= LATE + 1"],
    "of_rounds": CHOICES["of_rounds"],
}


def learner_source(seed):
    """Some of these say that they are symmetric and are not."""
    random = Random(seed)
    if seed % 2:
        parts = {name: random.choice(options) for name, options in CONVERGING_CHOICES.items()}
        body = random.choice(BODIES)
        symmetric = (
            "'a" not in parts["event"] + parts["gift"] and "break" not in body
        ) or random.random() < 0.15
        return CONVERGING.format(**parts, body=indent(body, " " * 8), symmetric=symmetric)
    parts = {name: random.choice(options) for name, options in CHOICES.items()}
    first = random.randint(1, 3)
    symmetric = "'a" not in parts["predict"] + parts["absent"] or random.random() < 0.15
    return TEMPLATE.format(**parts, first=first, symmetric=symmetric).replace("FIRST", str(first))
