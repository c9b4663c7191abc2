"""An invariant whose parameter `k` has a default."""

from dataclasses import dataclass

from proofs import Claim


@dataclass(frozen=True)
class E:
    attributes: tuple[str, ...]

    def start(self):
        return frozenset()

    def predict(self, s, x):
        return bool(x - s)

    def update(self, s, x, label):
        return s if label else s | x


def room_for_target(state, n, k=0):
    return len(state) <= n - k


CLAIMS = [Claim("c", invariants=[room_for_target])]
