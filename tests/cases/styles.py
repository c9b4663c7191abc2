"""The learner of variant.py as other people would write it, and some other learners with no claims."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple


class Loop:
    symmetric = True

    def __init__(self, attributes):
        self.attributes = attributes

    def start(self):
        return dict.fromkeys(self.attributes, Fraction(1))

    def predict(self, weights, x):
        total = 0
        for a in x:
            total += weights[a]
        return not total <= len(self.attributes)

    def update(self, weights, x, label):
        said, weights = self.predict(weights, x), dict(weights)
        for a in x:
            if label and not said:
                weights[a] *= 2
            elif said and not label:
                weights[a] /= 3
        return weights


class Sparse(Loop):
    def start(self):
        return {}

    def predict(self, w, x):
        return sum(w.get(a, Fraction(1)) for a in x) > len(self.attributes)

    def update(self, w, x, label):
        if self.predict(w, x) == label:
            return w
        return w | {a: w.get(a, Fraction(1)) * (2 if label else Fraction(1, 3)) for a in x}


@dataclass(frozen=True)
class Memory:
    weights: dict
    errors: int = 0


class Counting(Loop):
    """It keeps a count that it never reads, so it has no end of states."""

    def start(self):
        return Memory({a: Fraction(1) for a in self.attributes})

    def predict(self, memory, x):
        return sum(w for a, w in memory.weights.items() if a in x) > len(self.attributes)

    def update(self, memory, x, label):
        if self.predict(memory, x) == label:
            return memory
        factor = 2 if label else Fraction(1, 3)
        weights = {a: w * factor if a in x else w for a, w in memory.weights.items()}
        return replace(memory, weights=weights, errors=memory.errors + 1)


class Vector(Loop):
    symmetric = False

    def start(self):
        return (Fraction(1),) * len(self.attributes)

    def predict(self, w, x):
        return sum(v * (a in x) for a, v in zip(self.attributes, w, strict=True)) > len(w)

    def update(self, w, x, label):
        if self.predict(w, x) == label:
            return w
        factor = 2 if label else Fraction(1, 3)
        return tuple(v * factor if a in x else v for a, v in zip(self.attributes, w, strict=True))


class Pair(NamedTuple):
    weight: Fraction
    touched: bool


class Pairs(Loop):
    def start(self):
        return dict.fromkeys(self.attributes, Pair(Fraction(1), False))

    def predict(self, state, x):
        return sum(state[a].weight for a in x) > len(self.attributes)

    def update(self, state, x, label):
        if self.predict(state, x) == label:
            return state
        factor = 2 if label else Fraction(1, 3)
        return {a: Pair(p.weight * factor, True) if a in x else p for a, p in state.items()}


class Winnow1(Loop):
    def start(self):
        return dict.fromkeys(self.attributes, 1)

    def update(self, w, x, label):
        if self.predict(w, x) == label:
            return w
        return {a: (v * 2 if label else 0) if a in x else v for a, v in w.items()}


class WholeNumbers(Winnow1):
    """Triples, and halves rounding down."""

    def update(self, w, x, label):
        if self.predict(w, x) == label:
            return w
        return {a: (v * 3 if label else v // 2) if a in x else v for a, v in w.items()}


class Perceptron(Loop):
    def start(self):
        return dict.fromkeys(self.attributes, 0), 0

    def predict(self, state, x):
        w, bias = state
        return sum(w[a] for a in x) + bias > 0

    def update(self, state, x, label):
        if self.predict(state, x) == label:
            return state
        (w, bias), sign = state, 1 if label else -1
        return {a: v + sign * (a in x) for a, v in w.items()}, bias + sign


class Strikes(Loop):
    def start(self):
        return dict.fromkeys(self.attributes, 2)

    def predict(self, lives, x):
        return any(lives[a] > 0 for a in x)

    def update(self, lives, x, label):
        if label or not self.predict(lives, x):
            return lives
        return {a: max(v - 1, 0) if a in x else v for a, v in lives.items()}


class CachedTotal(Loop):
    """Elimination, which would go wrong for ever if its count of suspects did."""

    def start(self):
        return frozenset(self.attributes), len(self.attributes)

    def predict(self, state, x):
        suspects, count = state
        return count > 0 and bool(suspects & x)

    def update(self, state, x, label):
        suspects, count = state
        return state if label else (suspects - x, count - len(suspects & x))


class Ledger(CachedTotal):
    """It would err for ever if its count fell below 0, which only the sum of its suspects rules out."""

    def predict(self, state, x):
        suspects, count = state
        return count < 0 or bool(suspects & x)


class Wary(Loop):
    """It says no to everything until a shared flag, which begins off, is set by its first mistake."""

    def start(self):
        return frozenset(self.attributes), False

    def predict(self, state, x):
        kept, awake = state
        return awake and any(a in kept for a in x)

    def update(self, state, x, label):
        kept, awake = state
        return (kept, True) if label else (kept - x, awake)


class Stubborn(Loop):
    """It never demotes, so a false positive can be repeated for ever."""

    def update(self, w, x, label):
        promote = label and not self.predict(w, x)
        return {a: v * 2 if promote and a in x else v for a, v in w.items()}


class Largest(Loop):
    """It looks only at the largest weight, which is no sum."""

    def predict(self, w, x):
        return max((w[a] for a in x), default=0) > 2


class Balanced(Loop):
    """Balanced Winnow: a positive and a negative weight for each attribute."""

    def start(self):
        return dict.fromkeys(self.attributes, (Fraction(1), Fraction(1)))

    def predict(self, w, x):
        return sum(w[a][0] - w[a][1] for a in x) > len(self.attributes)

    def update(self, w, x, label):
        if self.predict(w, x) == label:
            return w
        factor = 2 if label else Fraction(1, 2)
        return {
            a: (plus * factor, minus / factor) if a in x else (plus, minus) for a, (plus, minus) in w.items()
        }


class Clauses(Loop):
    """It remembers the positive examples themselves."""

    def start(self):
        return frozenset()

    def predict(self, seen, x):
        return x in seen

    def update(self, seen, x, label):
        return seen | {x} if label else seen
