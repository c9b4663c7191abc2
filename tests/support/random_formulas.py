"""Random formulas about two sets, a weight for each attribute and two whole numbers, each with its value in plain Python."""

import math
from fractions import Fraction
from typing import NamedTuple

from proofs.every_n.logic import functions, terms
from proofs.every_n.logic.terms import Sort
from tests.support.meaning import Universe

SETS = {name: terms.symbol(name, Sort.SET) for name in "st"}
WHOLES = {name: terms.number(terms.symbol(name, Sort.WHOLE)) for name in "jk"}


def weight(attribute):
    return terms.number(terms.symbol("w", Sort.REAL, attribute))


def random_world(random):
    names = list("abcd"[: random.randint(1, 4)])
    world = {name: frozenset(a for a in names if random.random() < 0.5) for name in SETS}
    world |= {name: random.randint(-2, 4) for name in WHOLES}
    world["w"] = {a: Fraction(random.randint(-2, 6), random.choice([1, 1, 2, 3])) for a in names}
    return world


def universe_of(world):
    symbols = {name: lambda name=name: world[name] for name in (*SETS, *WHOLES)}
    return Universe(list(world["w"]), {**symbols, "w": world["w"].get})


class Both(NamedTuple):
    formula: object
    python: object  # from a world, which also holds the value of each variable


def random_number(random, depth, scope=()):
    leaves = [Both(terms.number(c), lambda world, c=c: c) for c in (0, 1, 2, -3, Fraction(1, 2))]
    leaves += [Both(each, lambda world, name=name: world[name]) for name, each in WHOLES.items()]
    leaves += [Both(weight(a), lambda world, a=a: world["w"][world[a]]) for a in scope] * 4
    if not depth:
        return random.choice(leaves)
    (p, f), (q, g) = (random_number(random, random.randrange(depth), scope) for _ in range(2))
    match random.choice(["sum", "sum", "+", "*", "if", "floor", "ceil", "max", "min", "/", "**"]):
        case "sum":
            a = terms.variable(Sort.ATTRIBUTE)
            (c, h), (p, f) = (make(random, depth - 1, (*scope, a)) for make in (random_truth, random_number))
            return Both(
                terms.total(a, terms.indicator(c) * p),
                lambda world: sum(f(world | {a: each}) for each in world["w"] if h(world | {a: each})),
            )
        case "+":
            return Both(p + q, lambda world: f(world) + g(world))
        case "*":
            return Both(p * q, lambda world: f(world) * g(world))
        case "if":
            c, h = random_truth(random, depth - 1, scope)
            return Both(terms.choose(c, p, q), lambda world: f(world) if h(world) else g(world))
        case "floor":
            return Both(functions.floor(p * Fraction(2, 3)), lambda world: 2 * f(world) // 3)
        case "ceil":
            return Both(-functions.floor(-p), lambda world: math.ceil(f(world)))
        case "max":
            return Both(terms.choose(terms.at_most(q, p), p, q), lambda world: max(f(world), g(world)))
        case "min":
            return Both(terms.choose(terms.at_most(p, q), p, q), lambda world: min(f(world), g(world)))
        case "/":
            return Both(p * functions.inverse(q * q + 1), lambda world: Fraction(f(world), g(world) ** 2 + 1))
    return Both(
        functions.power(terms.number(2), WHOLES["k"] + 1), lambda world: 2 * Fraction(2) ** world["k"]
    )


def random_truth(random, depth, scope=()):
    if scope and random.random() < (0.3 if depth else 0.9):
        a, b, name = random.choice(scope), random.choice(scope), random.choice("st")
        if a is not b:
            return Both(terms.same(a, b), lambda world: world[a] == world[b])
        return Both(terms.has(SETS[name], a), lambda world: world[a] in world[name])
    way = random.choice(["<=", "<", "==", *["and", "or", "not", "any", "all"] * bool(depth)])
    if way in ("<=", "<", "=="):
        (p, f), (q, g) = (random_number(random, max(depth - 1, 0), scope) for _ in range(2))
        return {
            "<=": Both(terms.at_most(p, q), lambda world: f(world) <= g(world)),
            "<": Both(terms.below(p, q), lambda world: f(world) < g(world)),
            "==": Both(terms.equals(p, q), lambda world: f(world) == g(world)),
        }[way]
    if way in ("any", "all"):
        a = terms.variable(Sort.ATTRIBUTE)
        c, h = random_truth(random, depth - 1, (*scope, a))
        bind, test = (terms.exists, any) if way == "any" else (terms.forall, all)
        return Both(bind([a], c), lambda world: test(h(world | {a: each}) for each in world["w"]))
    (c, f), (d, g) = (random_truth(random, depth - 1, scope) for _ in range(2))
    return {
        "and": Both(terms.conjoin(c, d), lambda world: f(world) and g(world)),
        "or": Both(terms.disjoin(c, d), lambda world: f(world) or g(world)),
        "not": Both(terms.negate(c), lambda world: not f(world)),
    }[way]
