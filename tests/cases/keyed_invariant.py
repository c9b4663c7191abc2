"""The key is right (it decides all behaviour). The invariant reads a bookkeeping field that the key leaves out."""

from proofs import Claim


class Elimination:  # river-style model
    def __init__(self):
        self.dropped, self.rounds_seen, self.updates = set(), 0, 0

    def predict_one(self, x):
        return any(a not in self.dropped for a in x)

    def learn_one(self, x, y):
        self.rounds_seen += 1
        if not y and x:
            self.updates += 1  # bug: counted even when nothing was dropped
            self.dropped |= set(x)


def key(m):
    return frozenset(m.dropped)


def at_most_ten_updates(state):
    return state.model.updates <= 10


CLAIMS = [Claim("few-updates", invariants=[at_most_ten_updates])]
