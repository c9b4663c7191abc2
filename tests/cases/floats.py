"""A sum of floats over a set, which depends on the set's order."""


class W3:
    """Winnow, promote by alpha, demote by 1/3"""

    symmetric = True

    def __init__(self, attributes, alpha=2, theta=None):
        self.attrs = attributes
        self.alpha = alpha
        self.theta = len(attributes) if theta is None else theta

    def start(self):
        return dict.fromkeys(self.attrs, 1.0)

    def predict(self, w, x):
        return sum(w[a] for a in x) >= self.theta

    def update(self, w, x, y):
        if self.predict(w, x) == y:
            return w
        f = self.alpha if y else 1 / 3
        return {a: v * f if a in x else v for a, v in w.items()}
