"""A learner whose claim holds only because of a default."""

from dataclasses import dataclass

from proofs import Claim


@dataclass(frozen=True)
class Candidates:
    attributes: tuple
    k: int = 1  # votes needed to say yes

    def start(self):
        return frozenset(self.attributes)

    def predict(self, s, x):
        return len(s & x) >= self.k

    def update(self, s, x, label):
        return s & x if label else s - x


CLAIMS = [
    Claim(
        "n",
        bound="n",
        potential=lambda state: len(state),
        invariants=[lambda state, target: all(a in state for a in target.attributes)],
    )
]
