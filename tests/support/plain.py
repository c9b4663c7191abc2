"""The truth about a model, by a plain loop. It imports nothing of the product, and never copies or restores."""

import math
from itertools import combinations, product


def built(code, name, n, **arguments):
    namespace = {"__name__": "plain"}
    exec(code, namespace)
    return namespace[name](n, **arguments), namespace


def mistakes_of(model, rounds, shown=list, told=int):
    count = 0
    for bits, label in rounds:
        x = shown(bits)
        count += model.predict(x) != told(label)
        model.update(x, told(label))
    return count


def plain_worst(source, n, k, shown=list):
    """For the class `Model` of a file whose function `everything(model)` gives all that it keeps. It may be infinite."""
    code = compile(source, "<model>", "exec")

    def after(rounds):
        model, namespace = built(code, "Model", n)
        return mistakes_of(model, rounds, shown), repr(namespace["everything"](model))

    worst = 0
    for target in (each for size in range(k + 1) for each in combinations(range(n), size)):
        moves = [(bits, any(bits[i] for i in target)) for bits in product((0, 1), repeat=n)]
        start = after([])[1]
        ways, edges, pending = {start: ([], 0)}, [], [start]
        for state in pending:
            way, so_far = ways[state]
            for move in moves:
                count, then = after([*way, move])
                edges.append((state, then, count - so_far))
                if then not in ways:
                    ways[then] = [*way, move], count
                    pending.append(then)
        worst = max(worst, longest(start, edges, len(ways)))
    return worst


def longest(start, edges, states):
    most = {start: 0}
    for _ in range(states + 1):
        before = dict(most)
        for one, other, gain in edges:
            if one in most and most[one] + gain > most.get(other, -1):
                most[other] = most[one] + gain
        if most == before:
            return max(most.values())
    return math.inf
