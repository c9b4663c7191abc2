"""A learner's own tests. Run them with: pytest examples/test_dict_learner.py"""

from dict_learner import TunedWinnow

from adversary.testing import assert_bound, assert_claims
from learners import Game, MonotoneDisjunctions, attributes

GAME = Game(TunedWinnow(attributes(4)), targets=MonotoneDisjunctions(2))


def test_claims():
    assert_claims(GAME)


def test_bound():
    assert_bound(GAME, "3*k*log2(n) + 2", require_proof=True)
