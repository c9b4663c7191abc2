"""A learner that calls hash() on attribute names."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Hashed:
    """Elimination with the hashing trick."""

    attributes: tuple[str, ...]
    buckets: int = 8

    def start(self):
        return frozenset()

    def predict(self, dead, x):
        return any(hash(a) % self.buckets not in dead for a in x)

    def update(self, dead, x, label):
        return dead if label else dead | {hash(a) % self.buckets for a in x}
