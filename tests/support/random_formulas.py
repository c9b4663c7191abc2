"""Random formulas about two sets, a weight for each attribute and two whole numbers, each with its value in plain Python."""

import math
from fractions import Fraction
from typing import NamedTuple

from proofs.logic import binders
from proofs.logic import expressions as logic
from proofs.logic.binders import Applied, Element, Sort
from proofs.logic.expressions import ONE, Linear
from proofs.logic.worlds import World

SETS = {name: Element(Sort.SET, (name,)) for name in "st"}
WHOLES = {name: logic.number((name,), integer=True) for name in "jk"}


def weight(attribute):
    return logic.number(("w", attribute), integer=False)


def has(attributes, attribute):
    return binders.relation("has", attributes, attribute)


def random_world(random):
    names = list("abcd"[: random.randint(1, 4)])
    world = {name: frozenset(a for a in names if random.random() < 0.5) for name in SETS}
    world |= {name: random.randint(-2, 4) for name in WHOLES}
    world["w"] = {a: Fraction(random.randint(-2, 6), random.choice([1, 1, 2, 3])) for a in names}
    return world


def value_in(world, formula):
    def choose(variable):
        match variable.key:
            case Applied("has", (attributes, attribute)):
                return attribute in world[attributes.key[0]]
            case ("w", attribute):
                return world["w"][attribute]
        return world[variable.key[0]]

    return World(choose, list(world["w"])).plain(formula)


class Both(NamedTuple):
    formula: object
    python: object  # from a world, which also holds the value of each variable


def random_number(random, depth, scope=()):
    leaves = [Both(Linear(c), lambda world, c=c: c) for c in (0, 1, 2, -3, Fraction(1, 2))]
    leaves += [Both(each, lambda world, name=name: world[name]) for name, each in WHOLES.items()]
    leaves += [Both(weight(a), lambda world, a=a: world["w"][world[a]]) for a in scope] * 4
    if not depth:
        return random.choice(leaves)
    (p, f), (q, g) = (random_number(random, random.randrange(depth), scope) for _ in range(2))
    match random.choice(["sum", "sum", "+", "*", "if", "floor", "ceil", "max", "min", "/", "**"]):
        case "sum":
            a = binders.fresh()
            (c, h), (p, f) = (make(random, depth - 1, (*scope, a)) for make in (random_truth, random_number))
            return Both(
                binders.total([a], logic.gate(c, p)),
                lambda world: sum(f(world | {a: each}) for each in world["w"] if h(world | {a: each})),
            )
        case "+":
            return Both(p + q, lambda world: f(world) + g(world))
        case "*":
            return Both(logic.product(p, q), lambda world: f(world) * g(world))
        case "if":
            c, h = random_truth(random, depth - 1, scope)
            return Both(logic.choose_number(c, p, q), lambda world: f(world) if h(world) else g(world))
        case "floor":
            return Both(logic.floor(p.times(Fraction(2, 3))), lambda world: 2 * f(world) // 3)
        case "ceil":
            return Both(-logic.floor(-p), lambda world: math.ceil(f(world)))
        case "max":
            return Both(logic.choose_number(logic.at_most(q, p), p, q), lambda world: max(f(world), g(world)))
        case "min":
            return Both(logic.choose_number(logic.at_most(p, q), p, q), lambda world: min(f(world), g(world)))
        case "/":
            return Both(
                logic.product(p, binders.function("inverse", logic.product(q, q) + ONE)),
                lambda world: Fraction(f(world), g(world) ** 2 + 1),
            )
    return Both(
        binders.function("power", Linear(2), WHOLES["k"] + ONE), lambda world: 2 * Fraction(2) ** world["k"]
    )


def random_truth(random, depth, scope=()):
    if scope and random.random() < (0.3 if depth else 0.9):
        a, b, name = random.choice(scope), random.choice(scope), random.choice("st")
        if a is not b:
            return Both(binders.same(a, b), lambda world: world[a] == world[b])
        return Both(has(SETS[name], a), lambda world: world[a] in world[name])
    way = random.choice(["<=", "<", "==", *["and", "or", "not", "any", "all"] * bool(depth)])
    if way in ("<=", "<", "=="):
        (p, f), (q, g) = (random_number(random, max(depth - 1, 0), scope) for _ in range(2))
        return {
            "<=": Both(logic.at_most(p, q), lambda world: f(world) <= g(world)),
            "<": Both(logic.below(p, q), lambda world: f(world) < g(world)),
            "==": Both(logic.equal_numbers(p, q), lambda world: f(world) == g(world)),
        }[way]
    if way in ("any", "all"):
        a = binders.fresh()
        c, h = random_truth(random, depth - 1, (*scope, a))
        bind, test = (binders.exists, any) if way == "any" else (binders.forall, all)
        return Both(bind([a], c), lambda world: test(h(world | {a: each}) for each in world["w"]))
    (c, f), (d, g) = (random_truth(random, depth - 1, scope) for _ in range(2))
    return {
        "and": Both(logic.conjoin([c, d]), lambda world: f(world) and g(world)),
        "or": Both(logic.disjoin([c, d]), lambda world: f(world) or g(world)),
        "not": Both(logic.negate(c), lambda world: not f(world)),
    }[way]
