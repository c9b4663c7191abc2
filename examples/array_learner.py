"""A learner of your own whose state is a numpy array.

adversary search examples/array_learner.py:Perceptron n=3 k=1 --bound "(n+1)*(4*k+1)"

An array is indexed by position, so it cannot be renamed and the learner does not declare `symmetric`.
"""

import numpy as np


class Perceptron:
    """The perceptron, with the bias as its last weight."""

    def __init__(self, attributes):
        self.attributes = attributes

    def vector(self, x):
        return np.array([a in x for a in self.attributes] + [True], dtype=np.int64)

    def start(self):
        return np.zeros(len(self.attributes) + 1, dtype=np.int64)

    def predict(self, w, x):
        return w @ self.vector(x) > 0

    def update(self, w, x, label):
        if self.predict(w, x) == label:
            return w
        return w + self.vector(x) if label else w - self.vector(x)
