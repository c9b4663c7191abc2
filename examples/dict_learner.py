"""A learner of your own whose state is a dict.

adversary search examples/dict_learner.py:TunedWinnow n=4 k=2 alpha=3/2 --bound "3*k*log2(n)+2"
"""

from dataclasses import dataclass
from fractions import Fraction

from proofs import Claim, Invariant


@dataclass(frozen=True)
class TunedWinnow:
    """Winnow with a multiplier of your choice."""

    attributes: tuple[str, ...]
    alpha: Fraction = Fraction(2)
    symmetric = True

    def start(self):
        return {a: Fraction(1) for a in self.attributes}

    def predict(self, w, x):
        return sum(w[a] for a in x) >= len(self.attributes)

    def update(self, w, x, label):
        if self.predict(w, x) == label:
            return w
        factor = self.alpha if label else 1 / self.alpha
        return {a: v * factor if a in x else v for a, v in w.items()}


def weights_stay_small(state, n, alpha):
    return all(w < alpha * n for w in state.values())


CLAIMS = [
    Claim("promotions", bound="k*ceil(log(n, alpha))", count="false-negatives"),
    Claim(
        "weights", invariants=[Invariant("weights stay below alpha*n", weights_stay_small, symmetric=True)]
    ),
]
