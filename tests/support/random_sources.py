"""Source files of small random learners that z3 can read, with random claims about them."""

from random import Random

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


def learner_source(seed):
    random = Random(seed)
    parts = {name: random.choice(options) for name, options in CHOICES.items()}
    first = random.randint(1, 3)
    symmetric = "'a" not in parts["predict"] + parts["absent"]
    return TEMPLATE.format(**parts, first=first, symmetric=symmetric).replace("FIRST", str(first))
