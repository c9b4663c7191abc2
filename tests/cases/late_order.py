"""Remembers at most `room` dropped attributes, forgetting the oldest (dict order: breaks the protocol)."""

from dataclasses import dataclass

from proofs import Claim


@dataclass(frozen=True)
class Fifo:
    attributes: tuple[str, ...]

    def start(self):
        return {}, 0

    def predict(self, s, x):
        return any(a not in s[0] for a in x)

    def update(self, s, x, label):
        dead, age = s
        if age == 12:
            for oldest in dead:
                return {a: 1 for a in dead if a != oldest}, 13
        return (dead if label else dead | dict.fromkeys(sorted(x), 1)), min(age + 1, 13)


def a2_outlives_a1(state, after):
    return not ("a1" in state[0] and "a2" in state[0]) or "a2" in after[0]


CLAIMS = [Claim("keeps-a2", invariants=[a2_outlives_a1])]
