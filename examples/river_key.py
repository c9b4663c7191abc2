"""State keys for river's linear models, which leave out step counters and the order of dicts.

adversary search river.linear_model:Perceptron n=3 k=1 --key examples/river_key.py:weights
"""


def weights(model):
    return {name: w for name, w in model.weights.items() if w}, model.intercept


def symmetric_weights(model):
    """The same key, with the promise that the model treats all attributes alike."""
    return weights(model)


symmetric_weights.symmetric = True
