"""Algorithm W as a user would write it: symmetric, with no claims and so no potential."""

from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class W:
    attributes: tuple[str, ...]
    symmetric = True

    def start(self):
        return {a: Fraction(2) for a in self.attributes}

    def predict(self, w, x):
        return sum(w[a] for a in x) > len(self.attributes)

    def update(self, w, x, label):
        if self.predict(w, x) == label:
            return w
        return {a: (v * 2 if label else v / 2) if a in x else v for a, v in w.items()}
