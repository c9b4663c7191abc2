"""A table of lambdas reads a local that is set afterwards (late binding)."""

from dataclasses import dataclass

from proofs import Claim


@dataclass(frozen=True)
class Patient:
    attributes: tuple[str, ...]
    lives: int = 40
    gentle: bool = True

    def start(self):
        return dict.fromkeys(self.attributes, self.lives)

    def predict(self, w, x):
        return any(w[a] > 0 for a in x)

    def update(self, w, x, label):
        step = self.lives
        penalty = {False: lambda: step, True: lambda: 0}
        if self.gentle:
            step = 1
        return {a: max(v - penalty[label](), 0) if a in x else v for a, v in w.items()}


def unharmed(state, target):
    return all(state[a] > 0 for a in target.attributes)


def within(state, lives):
    return all(0 <= v <= lives for v in state.values())


def alive(state):
    return sum(v > 0 for v in state.values())


CLAIMS = [Claim("n-mistakes", bound=25, potential=alive, invariants=[unharmed, within])]
