"""Translated numpy gives what numpy gives, on numbers large enough to overflow, or is refused."""

import linecache
from collections import Counter
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from proofs.translation.interpreter import Interpreter

from adversary.specs.user_code import load_callable
from learners.exact.converting import exact_version
from proofs.logic import expressions as logic
from proofs.logic.expressions import Linear, Substitution
from proofs.translation.arrays import array_of
from proofs.translation.shapes import evaluated
from proofs.translation.values import Number, Untranslatable, as_number, make_sequence

SIZE = 3
INTS = [(True, Number(logic.number(("ints", i), True), int)) for i in range(SIZE)]
WEIGHTS = [(True, Number(logic.number(("w", i), False), Fraction)) for i in range(SIZE)]
BITS = [(True, as_number(logic.boolean(("x", i)))) for i in range(SIZE)]
LISTS = [make_sequence(cells, list) for cells in (WEIGHTS, BITS, INTS)]

# A stands for an array of numbers, M for a mask, N for a number and B for a truth value.
GRAMMAR = {
    "A": [
        *("w", "x", "np.array(bits)", "np.array(ints)", "np.array(ints, dtype=float)", "np.arange(3)"),
        *(
            "({A} + {A})",
            "({A} * {N})",
            "({A} - {M})",
            "({M} * {N})",
            "({M} + {M})",
            "({A} / 2)",
            "({M} ** 2 * 100 * 2)",
        ),
        *("np.where({M}, {N}, {N})", "np.where({A}, {A}, {M})", "np.maximum({A}, {N})", "np.sign({A})"),
        *(
            "np.abs({A})",
            "np.abs({M})",
            "np.array([{N}, {N}, {B}])",
            "put({A}, {M}, {N})",
            "put({A}, 0, {N})",
        ),
    ],
    "M": ["(x == 1)", "({A} > {N})", "({M} & {M})", "(~{M})", "{A}.astype(bool)", "np.minimum({M}, {M})"],
    "N": [
        *("2", "0.5", "ints[0]", "{A}[1]", "{M}.sum()", "np.sum({M})", "({A} @ {A})", "np.dot(ints, bits)"),
        *(
            "np.dot(bits, bits)",
            "({N} + {N})",
            "({N} * 4)",
            "({B} + {B})",
            "int({B})",
            "sum({M})",
            "{A}[{M}].sum()",
        ),
        *("np.sign({N})", "np.abs({N})", "np.append({A}, {N}).sum()", "{A}.tolist()[0]"),
    ],
    "B": ["True", "{M}[0]", "{M}.any()", "np.all({A})", "({N} < {N})", "(not {B})", "({B} is True)"],
}
SOURCE = """
import numpy as np

def put(array, index, value):
    own = array.copy()
    own[index] = value
    return own

def f(w, x, bits, ints):
    return {}
"""


def expression(random, kind, depth):
    choices = [each for each in GRAMMAR[kind] if depth or "{" not in each]
    first, *pieces = random.choice(choices).split("{")
    return first + "".join(expression(random, piece[0], depth - 1) + piece[2:] for piece in pieces)


def translated(text, path):
    path.write_text(SOURCE.format(text))
    linecache.clearcache()
    function = exact_version(load_callable(f"{path}:f"))
    return function, Interpreter().run(function, array_of(WEIGHTS), array_of(BITS), *LISTS[1:])


def agrees(function, outcome, random):
    def value(variable):
        if isinstance(variable, logic.Flag):
            return random.random() < 0.5
        return Linear(Fraction(random.choice([-3, 0, 1, 2**62, 2**62 + 1]), 1 if variable.integer else 2))

    model = Substitution(variable=value)
    w, bits, ints = (evaluated(each, model) for each in LISTS)
    real = function(np.array(w, dtype=object), np.array(bits, dtype=object), bits, ints)
    return evaluated(outcome.value, model) == real


def test_generated_expressions_mean_what_numpy_means(tmp_path):
    tally = Counter()
    for seed in range(400):
        random = Random(seed)
        text = random.choice(["{}.tolist()".format(expression(random, "A", 2)), expression(random, "N", 3)])
        try:
            function, outcome = translated(text, tmp_path / f"program_{seed}.py")
        except Untranslatable:
            tally["refused"] += 1
            continue
        if outcome.fails is False:
            assert all(agrees(function, outcome, random) for _ in range(6)), text
            tally["agreed"] += 1
    assert tally["agreed"] >= 150 and tally["refused"] >= 50, tally


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("np.dot(ints, bits)", "overflow"),
        ("((x == 1) * ints[0]).tolist()", "overflow"),
        ("put(np.where(x == 1, 1, 0), 0, 0.5).tolist()", "overflow and round"),
        ("(x == 1)[0] + (x == 1)[1]", "two of numpy's booleans"),
        ("(x == 1).sum() * ints[0]", "wrap it in int"),
        ("x.any() is True", "`is`"),
    ],
)
def test_numpys_own_numbers_are_refused_where_they_differ(tmp_path, text, cause):
    with pytest.raises(Untranslatable, match=cause):
        translated(text, tmp_path / "program.py")


@pytest.mark.parametrize(
    "text",
    [
        "(w * np.where(x == 1, 2, 1)).tolist()",
        "int(np.sum(x == 1)) * ints[0]",
        "sum(x == 1) > 1",
        "np.dot(w.tolist(), bits)",
        "w[~(x == 1)].sum()",
    ],
)
def test_small_ints_and_masks_are_translated(tmp_path, text):
    function, outcome = translated(text, tmp_path / "program.py")
    random = Random(0)
    assert outcome.fails is False and all(agrees(function, outcome, random) for _ in range(20))
