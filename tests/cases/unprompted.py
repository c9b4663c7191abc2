"""Learners that a model wrote in its own styles, before it had read the manual."""

import math
from collections import Counter, defaultdict

import numpy as np


class SaysIfItErred:
    """Littlestone's Winnow1."""

    def __init__(self, n):
        self.n = n
        self.w = [1.0 for _ in range(n)]
        self.theta = n / 2
        self.mistakes = 0

    def predict(self, x):
        total = 0.0
        for i in range(len(x)):
            total += self.w[i] * x[i]
        return 1 if total > self.theta else 0

    def update(self, x, y):
        y_hat = self.predict(x)
        if y_hat == y:
            return False
        self.mistakes += 1
        for i, xi in enumerate(x):
            if not xi:
                continue
            self.w[i] = self.w[i] * 2 if y == 1 else 0.0
        return True


class PowerOfTheError:
    def __init__(self, n, alpha=2.0, threshold=None):
        self.w = np.ones(n)
        self.alpha = alpha
        self.threshold = n if threshold is None else threshold

    def predict(self, x):
        return int(self.w @ np.asarray(x) >= self.threshold)

    def update(self, x, y):
        x = np.asarray(x)
        err = y - self.predict(x)
        self.w *= np.power(self.alpha, err * x)


class LazyWeights:
    def __init__(self, n):
        self.n = n
        self.w = defaultdict(lambda: 1.0)

    def _active(self, x):
        return [i for i, v in enumerate(x) if v == 1]

    def predict(self, x):
        return int(sum(self.w[i] for i in self._active(x)) >= self.n)

    def update(self, x, y):
        p = self.predict(x)
        if p == 0 and y == 1:
            for i in self._active(x):
                self.w[i] *= 2
        elif p == 1 and y == 0:
            for i in self._active(x):
                self.w[i] /= 2


class Augmented:
    def __init__(self, n):
        self.w = np.zeros(n + 1)
        self.n_updates = 0

    @staticmethod
    def _augment(x):
        return np.append(x, 1.0)

    def predict(self, x):
        return int(np.dot(self.w, self._augment(x)) > 0)

    def update(self, x, y):
        s = 2 * y - 1
        z = self._augment(x)
        if s * np.dot(self.w, z) <= 0:
            self.w += s * z
            self.n_updates += 1


class Exponential:
    def __init__(self, n, eta=0.5):
        self.w = [1.0 / n] * n
        self.eta = eta

    def predict(self, x):
        return int(math.fsum(w * v for w, v in zip(self.w, x, strict=False)) >= 0.5)

    def update(self, x, y):
        yhat = self.predict(x)
        self.w = [w * math.exp(self.eta * (y - yhat) * v) for w, v in zip(self.w, x, strict=False)]


class Shifting:
    def __init__(self, n):
        self.n = n
        self.reset()

    def reset(self):
        self.w = [1] * self.n
        self.last = None
        self.t = 0

    def predict(self, x):
        self.last = int(sum(p[0] * p[1] for p in zip(self.w, x, strict=False)) >= self.n)
        return self.last

    def update(self, x, y):
        self.t += 1
        match (self.last, y):
            case (0, 1):
                self.w = [w << b for w, b in zip(self.w, x, strict=False)]
            case (1, 0):
                self.w = [w * (1 - b) for w, b in zip(self.w, x, strict=False)]


class WhereOfNumbers:
    def __init__(self, n, k=2):
        self.coef_ = np.ones(n, dtype=np.float64)
        self.threshold_ = n / k
        self.errors_ = []

    def decision_function(self, x):
        return float(np.sum(self.coef_ * np.array(x))) - self.threshold_

    def predict(self, x):
        return int(np.where(self.decision_function(x) > 0, 1, 0))

    def update(self, x, y):
        x = np.array(x)
        wrong = self.predict(x) != y
        self.errors_.append(int(wrong))
        if wrong:
            self.coef_ = np.where(x == 1, self.coef_ * (2.0 if y == 1 else 0.0), self.coef_)
        return self


class Feature:
    def __init__(self, name):
        self.name = name
        self.weight = 1.0


class Confusion:
    def __init__(self, n):
        self.features = [Feature(f"x{i}") for i in range(n)]
        self.theta = n
        self.confusion = Counter()

    def predict(self, x):
        return int(sum(f.weight for f, v in zip(self.features, x, strict=False) if v) >= self.theta)

    def update(self, x, y):
        p = self.predict(x)
        self.confusion[(p, y)] += 1
        if p != y:
            for f, v in zip(self.features, x, strict=False):
                if v:
                    f.weight *= 2 if y else 0.5
