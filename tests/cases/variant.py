"""Winnow with a demotion of 1/3, which has too many states to search at n=8."""

from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Variant:
    attributes: tuple[str, ...]
    up: Fraction = Fraction(2)
    down: Fraction = Fraction(1, 3)
    symmetric = True

    def start(self):
        return {a: Fraction(1) for a in self.attributes}

    def predict(self, w, x):
        return sum(w[a] for a in x) > len(self.attributes)

    def update(self, w, x, label):
        if self.predict(w, x) == label:
            return w
        return {a: v * (self.up if label else self.down) if a in x else v for a, v in w.items()}
