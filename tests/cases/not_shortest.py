"""Two rounds break the invariant, and the worst sequences break it later."""

from fractions import Fraction as F

from proofs import Claim


class Pair:
    def __init__(self, attributes):
        self.attributes = attributes

    def start(self):
        return ({a: F(1) for a in self.attributes},) * 2

    def p(self, w, x):
        return sum(w[a] for a in x) >= len(w)

    def predict(self, s, x):
        return self.p(s[0], x)

    def u(self, w, x, f):
        return {a: v * f if a in x else v for a, v in w.items()}

    def update(self, s, x, y):
        r, c = s
        if self.p(r, x) != y:
            r = self.u(r, x, 2 if y else F(1, 2))
        if not y or not self.p(c, x):
            c = self.u(c, x, 2 if y else F(1, 2))
        return (r, c)


def agree(state, x, learner):
    return learner.p(state[0], x) == learner.p(state[1], x)


CLAIMS = [Claim("same", invariants=[agree])]
