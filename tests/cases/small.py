"""Winnow, and a variant that wrongly declares itself symmetric."""

from fractions import Fraction


class Base:
    def __init__(self, attributes):
        self.attributes = attributes

    def start(self):
        return dict.fromkeys(self.attributes, Fraction(1))

    def predict(self, w, x):
        return sum(w[a] for a in x) >= len(self.attributes)

    def update(self, w, x, label):
        if self.predict(w, x) == label:
            return w
        return {a: v * (2 if label else Fraction(1, 2)) if a in x else v for a, v in w.items()}


class NotSymmetric(Base):
    symmetric = True

    def update(self, w, x, label):
        return w if x == {"a3"} and w["a3"] == 2 else super().update(w, x, label)
