"""Pure and deterministic. `dict.fromkeys` is the usual way to drop duplicates from a list and keep its order."""

from dataclasses import dataclass

from proofs import Claim


@dataclass(frozen=True)
class Familiar:
    attributes: tuple[str, ...]
    warmup: int = 12

    def start(self):
        return frozenset(), frozenset(), 0

    def predict(self, s, x):
        return bool(s[0] & x)

    def update(self, s, x, label):
        kept, seen, age = s
        if not label:
            kept = kept - x
        elif not kept & x:
            familiar = [a for a in sorted(x) if a in seen and age >= self.warmup]
            for a in dict.fromkeys(familiar + sorted(x)):  # familiar attributes first
                kept = kept | {a}
                break
        return kept, seen | x, min(age + 1, self.warmup)


def only_a1(state):
    return state[0] <= {"a1"}


def to_go(state):
    return 0 if "a1" in state[0] else 1


CLAIMS = [Claim("one-mistake", bound=1, potential=to_go, invariants=[only_a1])]
