"""Small learners whose rules are drawn from a seed."""

from dataclasses import dataclass
from itertools import combinations
from zlib import crc32


def pick(options, *situation):
    return crc32(repr(situation).encode() * 2) // 7 % options


@dataclass(frozen=True)
class Automaton:
    """A mode, and a level for each attribute. After `patience` mistakes it turns into elimination.

    With no patience it may never converge. If `restless`, it changes on correct predictions too.
    If `biased`, it treats a1 specially, and is then not symmetric.
    """

    attributes: tuple
    seed: int
    patience: int | None = 3
    restless: bool = False
    biased: bool = False

    @property
    def symmetric(self):
        return not self.biased

    def start(self):
        return 0, 0, dict.fromkeys(self.attributes, 0)

    def seen(self, state, x):
        return self.seed, state[0], sorted(state[2][a] for a in x), self.biased and "a1" in x

    def predict(self, state, x):
        if state[1] == self.patience:
            return any(state[2][a] < 2 for a in x)
        return bool(pick(2, self.seen(state, x)))

    def update(self, state, x, label):
        _, errors, levels = state
        wrong = self.predict(state, x) != label
        if errors == self.patience:
            return (
                0,
                errors,
                {
                    a: 2 * (a in x) if not label and a in x else 0 if label and wrong and a in x else v
                    for a, v in levels.items()
                },
            )
        if not (wrong or self.restless):
            return state
        levels = {a: pick(3, self.seed, v, label, wrong) if a in x else v for a, v in levels.items()}
        return pick(2, self.seen(state, x), label), errors + (wrong and self.patience is not None), levels


@dataclass(frozen=True)
class PairKeeper:
    """Its state is a graph on the attributes, so equal signatures do not imply interchangeable ones."""

    seed: int
    patience: int = 3
    symmetric = True

    def start(self):
        return frozenset(), frozenset(), 0

    def predict(self, state, x):
        pairs, suspects, errors = state
        if errors == self.patience:
            return bool(suspects & x)
        return bool(
            pick(2, self.seed, sum(pair <= x for pair in pairs), sum(bool(pair & x) for pair in pairs))
        )

    def update(self, state, x, label):
        pairs, suspects, errors = state
        if self.predict(state, x) == label:
            return state
        if errors == self.patience:
            return frozenset(), suspects | x if label else suspects - x, errors
        pairs ^= {frozenset(pair) for pair in combinations(x, 2)}
        return pairs, frozenset(a for pair in pairs for a in pair), errors + 1
