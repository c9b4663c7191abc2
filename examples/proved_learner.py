"""A learner of your own with a claim that z3 proves from its source.

adversary prove examples/proved_learner.py:TwoStrikes n=20 k=3
"""

from dataclasses import dataclass

from proofs import Claim, Invariant


@dataclass(frozen=True)
class TwoStrikes:
    """Elimination that drops an attribute only at its second false positive."""

    attributes: tuple[str, ...]
    symmetric = True

    def start(self):
        return dict.fromkeys(self.attributes, 2)

    def predict(self, lives, x):
        return any(lives[a] > 0 for a in x)

    def update(self, lives, x, label):
        if label or not self.predict(lives, x):
            return lives
        lives = dict(lives)
        for a in x:
            lives[a] = max(lives[a] - 1, 0)
        return lives


def relevant_attributes_are_unharmed(state, target):
    return all(state[a] == 2 for a in target.attributes)


def no_debts(state):
    return all(lives >= 0 for lives in state.values())


def lives_left(state):
    return sum(state.values())


CLAIMS = [
    Claim(
        "two-strikes",
        bound="2*n",
        potential=lives_left,
        invariants=[
            Invariant(
                "relevant attributes keep both lives", relevant_attributes_are_unharmed, symmetric=True
            ),
            Invariant("no count is negative", no_debts, symmetric=True),
        ],
    )
]
