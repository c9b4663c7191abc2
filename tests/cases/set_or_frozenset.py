"""`seen` starts as a set; a periodic reset makes it a frozenset; the next .add raises."""

from dataclasses import dataclass

from proofs import Claim


@dataclass(frozen=True)
class Resetting:
    attributes: tuple[str, ...]

    def start(self):
        return set(), 0

    def predict(self, s, x):
        return bool(x - s[0])

    def update(self, s, x, label):
        dead, age = s
        if age == 20:
            return frozenset(dead), 0
        dead = dead.copy()
        if not label:
            for a in x:
                dead.add(a)
        return dead, age + 1


def sound(state, target):
    return state[0].isdisjoint(target.attributes)


def left(state, n):
    return n - len(state[0])


def counter(state):
    return 0 <= state[1] <= 20


CLAIMS = [Claim("sound", invariants=[sound, counter])]
