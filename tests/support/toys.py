"""Toy learners, each with one trait that an engine must handle."""

from dataclasses import dataclass


class AlwaysNo:
    symmetric = True

    def start(self):
        return None

    def predict(self, state, x):
        return False

    def update(self, state, x, label):
        return state


@dataclass(frozen=True)
class Countdown:
    """Wrong on every positive example until its counter runs out."""

    length: int
    symmetric = True

    def start(self):
        return self.length

    def predict(self, left, x):
        return left == 0

    def update(self, left, x, label):
        return max(left - 1, 0)


class Forgetful:
    """Learns `true` from one mistake, and forgets it after two correct rounds."""

    def start(self):
        return 0

    def predict(self, age, x):
        return age > 0

    def update(self, age, x, label):
        return (age + 1) % 3


class LastSeen:
    """Predicts positive on the last positive example only: its cycles need a renaming."""

    symmetric = True

    def start(self):
        return frozenset()

    def predict(self, last, x):
        return x == last

    def update(self, last, x, label):
        return x if label and x else last


@dataclass(frozen=True)
class Prober:
    """After a false negative it asks about each of the example's attributes in turn."""

    def start(self):
        return frozenset(), frozenset()

    def predict(self, state, x):
        return bool(state[0] & x)

    def update(self, state, x, label):
        return (state[0], x) if label and not self.predict(state, x) else state

    def query(self, state):
        return frozenset({min(state[1])}) if state[1] else None

    def answer(self, state, x, label):
        return state[0] | x if label else state[0], state[1] - x


class Ditherer(Prober):
    def answer(self, state, x, label):
        return state
