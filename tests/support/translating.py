"""Translating a function of a dict, two sets and a bool, and comparing its formulas with CPython."""

import linecache
from collections import Counter
from fractions import Fraction
from random import Random

import numpy as np

from adversary.specs.user_code import load_callable
from proofs.logic import expressions as logic
from proofs.logic.worlds import World
from proofs.translation.shapes import evaluated
from proofs.translation.translator import Translator
from proofs.translation.values import FRACTION, INT, Collection, Item, Number

WEIGHTS = {a: Number(logic.number(("w", a), a != "c"), FRACTION if a == "c" else INT) for a in "abc"}
ARGUMENTS = (
    Collection(dict, [Item(True, weight, a) for a, weight in WEIGHTS.items()]),
    *(Collection(frozenset, [Item(logic.boolean((name, a)), None, a) for a in "abc"]) for name in "xs"),
    logic.boolean("flag"),
)


def loaded(folder, source):
    (folder / "program.py").write_text(source)
    linecache.clearcache()
    return load_callable(f"{folder}/program.py:f")


def drafted(function, arguments=ARGUMENTS):
    return Translator(lambda: 60).draft(function, *arguments)


def random_world(random, numerators=range(-4, 5)):
    def value(variable):
        if isinstance(variable, logic.Flag):
            return random.random() < 0.5
        return Fraction(random.choice(numerators), 1 if variable.integer else 2)

    return World(value)


def typed(value):
    """Equal only for values of the same types, apart from int, float and Fraction."""
    if isinstance(value, np.ndarray):
        return np.ndarray, *map(typed, value)
    if isinstance(value, tuple | list):
        return type(value), *map(typed, value)
    if isinstance(value, dict):
        return type(value), {k: typed(v) for k, v in value.items()}
    return isinstance(value, set | bool), isinstance(value, np.bool_), value


def compare_with_python(function, outcome, worlds=60, arguments=ARGUMENTS, seed=0):
    """Counts the inputs on which both return, both fail, and only the formulas fail. Anything else is an error."""
    tally, random = Counter(), Random(seed)
    for _ in range(worlds):
        world = random_world(random)
        given = [evaluated(argument, world) for argument in arguments]
        shown = repr(given)
        try:
            expected = function(*given)
        except Exception as error:
            assert world(outcome.fails), f"Python raises {error!r} on {shown}"
            tally["raised"] += 1
            continue
        if world(outcome.fails):
            tally["doubted"] += 1
            continue
        found = evaluated(outcome.value, world)
        assert typed(found) == typed(expected), (
            f"Python gives {expected} on {shown}, and the formulas {found}"
        )
        tally["agreed"] += 1
    return tally
