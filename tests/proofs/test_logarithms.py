"""Rounded logarithms in potentials, against powers computed one by one."""

import linecache
from fractions import Fraction

import pytest

from adversary import prove
from adversary.specs.user_code import load_callable
from learners import Game, MonotoneDisjunctions, Winnow1, attributes
from proofs import Claim
from proofs.logarithms import Logarithm, with_exact_logarithms
from proofs.logic import expressions as logic
from proofs.logic.valuation import Valuation
from proofs.translation.checking import Mistranslation
from proofs.translation.shapes import evaluated
from proofs.translation.translator import Translator
from proofs.translation.values import FRACTION, Number, Untranslatable

HEAD = "import math\nfrom fractions import Fraction\nfrom math import ceil, floor, log, log2\n"
NEAR = [0, Fraction(1, 10**30), Fraction(-1, 10**30)]  # floats cannot tell these apart
WEIGHTS = [
    Fraction(w) + nudge
    for w in (1, 2, 3, 5, 8, 9, 27, 125, 243, "1/3", "3/2", "9/4", "1/8")
    for nudge in NEAR
]


def down(value, base):
    return max(j for j in range(-60, 60) if Fraction(base) ** j <= value)


def up(value, base):
    return -down(1 / Fraction(value), base)


def function_of(tmp_path, expression):
    (tmp_path / "f.py").write_text(
        f"{HEAD}def inner(w):\n    return {expression}\ndef f(w):\n    return inner(w)\n"
    )
    linecache.clearcache()
    return with_exact_logarithms(load_callable(f"{tmp_path}/f.py:f"))


def translated(function, kind):
    return Translator(lambda: 60).draft(function, w=Number(logic.number("w", kind is int), frozenset([kind])))


@pytest.mark.parametrize(
    ("expression", "meaning", "kind"),
    [
        ("ceil(log2(8 / w))", lambda w: up(8 / w, 2), Fraction),
        ("ceil(log2(24 / w))", lambda w: up(Fraction(24, w), 2), int),
        ("floor(log2(w / 6))", lambda w: down(Fraction(w, 6), 2), int),
        ("floor(math.log(w, 3))", lambda w: down(w, 3), Fraction),
        ("ceil(log(Fraction(125, w), 5))", lambda w: up(Fraction(125, w), 5), int),
        ("math.ceil(log(2 * (9 / w)) / log(1.5))", lambda w: up(18 / w, "3/2"), Fraction),
        ("floor(log2(8) - log2(w) + 1)", lambda w: down(16 / w, 2), Fraction),
        ("floor(-1 * log(w, 5))", lambda w: down(1 / w, 5), Fraction),
        ("ceil(log(w, 5) * -1)", lambda w: up(1 / w, 5), Fraction),
        ("ceil(2 - math.log10(w))", lambda w: up(100 / w, 10), Fraction),
        ("int(-log2(w))", lambda w: down(1 / w, 2) if w <= 1 else up(1 / w, 2), Fraction),
    ],
)
def test_python_and_the_formulas_are_both_exact(tmp_path, expression, meaning, kind):
    function = function_of(tmp_path, expression)
    outcome = translated(function, kind)
    for w in (kind(each) for each in WEIGHTS if kind(each) == each):
        valuation = Valuation(lambda variable, w=w: w)
        assert (function(w), evaluated(outcome.value, valuation), valuation(outcome.fails)) == (
            meaning(w),
            meaning(w),
            False,
        )
    for far in [kind(2**70), *[Fraction(1, 2**70)] * (kind is Fraction)]:
        assert function(far) == evaluated(outcome.value, Valuation(lambda variable, far=far: far))
    assert all(Valuation(lambda variable, w=w: w)(outcome.fails) for w in (0, -1))


@pytest.mark.parametrize(
    ("expression", "kind", "why"),
    [
        ("2 * log2(w)", Fraction, "not rounded at once"),
        ("ceil(max(0, log2(w)))", Fraction, "not rounded at once"),
        ("ceil(log2(w) + Fraction(1, 2))", Fraction, "not rounded at once"),
        ("ceil(log(w))", Fraction, "not a fraction above 1"),
        ("ceil(log(9 / w, 3))", int, "use Fraction"),
        ("ceil(log2(9 / w) + 1)", int, "use Fraction"),
        ("floor(8 / w)", Fraction, "other than inside a logarithm"),
    ],
)
def test_what_has_no_exact_meaning_is_refused(tmp_path, expression, kind, why):
    with pytest.raises(Untranslatable, match=why):
        translated(function_of(tmp_path, expression), kind)


@pytest.mark.parametrize(
    ("rounding", "verdict"),
    [("floor(log2(n / state[a])) + 1", "proved"), ("ceil(log2(n / state[a]))", "open")],
)
def test_the_textbook_count_of_promotions(tmp_path, rounding, verdict):
    """A weight of exactly n is promoted once more, which the second potential misses."""
    source = (
        f"{HEAD}def left(state, target, n):\n    return sum(max(0, {rounding}) for a in target.attributes)\n"
    )
    (tmp_path / "p.py").write_text(source)
    kept = [lambda state, target: all(w >= (a in target.attributes) for a, w in state.items())]
    potential = load_callable(f"{tmp_path}/p.py:left")
    claim = Claim("c", bound="k*(log2(n)+1)", count="false-negatives", potential=potential, invariants=kept)
    assert (
        prove(Game(Winnow1(attributes(8)), targets=MonotoneDisjunctions(2)), [claim]).claims[0].verdict
        == verdict
    )


def test_a_logarithm_that_python_rounds_otherwise_is_noticed(tmp_path, monkeypatch):
    """As a float, -log(125, 5) is a little below -3."""
    monkeypatch.setattr(Logarithm, "__rmul__", lambda self, other: float(self) * other)
    translator = Translator(lambda: 60)
    weights = [Number(logic.number(i, False), FRACTION) for i in range(40)]
    function = function_of(tmp_path, "floor(-1 * log(w, 5))")
    for weight in weights:
        translator.translate(function, keywords={"w": weight})
    with pytest.raises(Mistranslation):
        translator.check()
