"""The learner of floats.py in exact arithmetic."""

from fractions import Fraction as F


class W3:
    symmetric = True

    def __init__(self, attributes, alpha=2, theta=None):
        self.attrs = attributes
        self.alpha = alpha
        self.theta = len(attributes) if theta is None else theta

    def start(self):
        return {a: F(1) for a in self.attrs}

    def predict(self, w, x):
        return sum(w[a] for a in x) >= self.theta

    def update(self, w, x, y):
        if self.predict(w, x) == y:
            return w
        f = self.alpha if y else F(1, 3)
        return {a: v * f if a in x else v for a, v in w.items()}
