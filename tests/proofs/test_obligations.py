"""Each obligation is needed: a claim that is false, and fails only that one, is not proved."""

from dataclasses import dataclass
from fractions import Fraction

import pytest

from adversary import prove
from learners import Game
from proofs import Claim


@dataclass(frozen=True)
class Slow:
    """Wrong on `true` 30 times, more than a random walk shows. A false label costs it one more mistake."""

    def start(self):
        return 30

    def predict(self, left, x):
        return left == 0

    def update(self, left, x, label):
        return max(left - 1, 0) if label else left + 1


def not_negative(state):
    return state >= 0


@pytest.mark.parametrize(
    ("bound", "fnl", "potential", "failing"),
    [
        (30, 0, lambda state: state, None),
        (31, 1, lambda state, fnl_left: state + fnl_left, None),
        (29, 0, lambda state: state, "Φ at the start is within 29"),
        (29, 0, lambda state: state - 1, "Φ is never negative"),
        (29, 0, lambda state: state - Fraction(1, 10), "Φ is never negative"),
        (29, 0, lambda state: state * Fraction(9, 10), "each counted round lowers Φ by at least 1"),
        (30, 1, lambda state: state, "no other round raises Φ"),
    ],
)
def test_each_obligation_of_a_potential(bound, fnl, potential, failing):
    claim = Claim("c", bound=bound, potential=potential, invariants=[not_negative], any_target=True)
    result = prove(Game(Slow(), target="true", n=1, fnl=fnl), [claim])
    assert [each.name for each in result.obligations if each.verdict == "open"] == [f"c: {failing}"] * bool(
        failing
    )
    assert (result.claims[0].verdict == "proved") == (failing is None)


def test_an_invariant_that_leans_on_a_false_one_falls_with_it():
    """Each is kept by a round from a state where the one before it holds."""
    claims = [
        Claim(f"above {i}", invariants=[lambda state, i=i: state > i], any_target=True) for i in (2, 1, 0, -1)
    ]
    result = prove(Game(Slow(), target="true", n=1), claims)
    assert [claim.verdict for claim in result.claims] == ["open", "open", "open", "proved"]
