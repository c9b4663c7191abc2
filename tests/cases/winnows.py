"""Winnows that lean on an alias, a helper, a history, a floor, batches of rows or an index array."""

import numpy as np


class Aliased:
    def __init__(self, n):
        self.w = [1] * n

    def predict(self, x):
        return sum(w * b for w, b in zip(self.w, x, strict=False)) >= len(self.w)

    def update(self, x, y):
        if self.predict(x) != y:
            row = self.w
            for i, b in enumerate(x):
                if b:
                    row[i] = row[i] * 2 if y else 0


class Counting:
    def __init__(self, n):
        self.n, self.w, self.t, self.history = n, [1.0] * n, 0, []

    def predict(self, x):
        return int(sum(w * v for w, v in zip(self.w, x, strict=False)) >= self.n)

    def update(self, x, y):
        self.t += 1
        wrong = self.predict(x) != y
        self.history.append(wrong)
        if wrong:
            self.w = [w * (2 if y else 0.5) if v else w for w, v in zip(self.w, x, strict=False)]


class FloorList:
    def __init__(self, n, alpha=2.0, beta=0.5, floor=0.5):
        self.alpha, self.beta, self.floor = alpha, beta, floor
        self.theta = n
        self.w = [1.0] * n

    def predict(self, x):
        return sum(w for w, xi in zip(self.w, x, strict=False) if xi) >= self.theta

    def update(self, x, y):
        if self.predict(x) == y:
            return
        rate = self.alpha if y else self.beta
        self.w = [max(w * rate, self.floor) if xi else w for w, xi in zip(self.w, x, strict=False)]


class FloorNumpy:
    def __init__(self, n, alpha=3.0, beta=0.5, floor=0.25, theta=None):
        self.alpha, self.beta, self.floor = alpha, beta, floor
        self.theta = n if theta is None else theta
        self.w = np.ones(n)

    def predict(self, x):
        return int(np.dot(self.w, x) >= self.theta)

    def update(self, x, y):
        x = np.asarray(x, dtype=bool)
        y_hat = self.predict(x)
        if y_hat == y:
            return
        if y == 1:
            self.w[x] *= self.alpha
        else:
            self.w[x] = np.maximum(self.w[x] * self.beta, self.floor)


class Helper:
    def __init__(self, n):
        self.n, self.w = n, [1] * n

    def predict(self, x):
        return int(sum(w * v for w, v in zip(self.w, x, strict=False)) >= self.n)

    def scaled(self, x, f):
        return [w * f if v else w for w, v in zip(self.w, x, strict=False)]

    def update(self, x, y):
        if self.predict(x) == y:
            return
        if y:
            self.w = self.scaled(x, 2)
            return
        self.w = self.scaled(x, 0)
        return


class Rows:
    def __init__(self, n):
        self.n, self.w = n, [1] * n

    def predict(self, X):
        return [int(sum(w * v for w, v in zip(self.w, x, strict=False)) >= self.n) for x in X]

    def partial_fit(self, X, Y):
        for x, y in zip(X, Y, strict=False):
            if self.predict([x])[0] != y:
                self.w = [w * (2 if y else 0) if v else w for w, v in zip(self.w, x, strict=False)]


class Where:
    def __init__(self, n):
        self.n, self.w = n, np.ones(n)

    def predict(self, x):
        return int(self.w @ x >= self.n)

    def update(self, x, y):
        if self.predict(x) != y:
            self.w[np.where(x == 1)[0]] *= 2 if y else 0.5
