"""Winnow, with fields that decide nothing."""

import numpy as np


class Counting:
    def __init__(self, n):
        self.n, self.w, self.t, self.history = n, [1.0] * n, 0, []

    def predict(self, x):
        return int(sum(w * v for w, v in zip(self.w, x, strict=True)) >= self.n)

    def update(self, x, y):
        self.t += 1
        wrong = self.predict(x) != y
        self.history.append(wrong)
        if wrong:
            self.w = [w * (2 if y else 0.5) if v else w for w, v in zip(self.w, x, strict=True)]


class InNumpy:
    def __init__(self, n_features, alpha=2.0):
        self.weights = np.ones(n_features)
        self.alpha = alpha
        self.threshold = n_features
        self.mistakes = 0

    def predict(self, x):
        return 1 if self.weights @ x >= self.threshold else 0

    def update(self, x, y):
        y_hat = self.predict(x)
        if y_hat != y:
            self.mistakes += 1
            self.weights *= self.alpha ** ((y - y_hat) * x)


class Tiring(Counting):
    """Its counter does decide something, long after every mistake of a short run."""

    def update(self, x, y):
        if self.t < 100:
            super().update(x, y)
