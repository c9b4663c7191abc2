"""Seed preservation as a pytest check. To see the planted bug's counterexample, add --runxfail."""

import pytest
from cnf_learner import GrowingClauses, StopsShort

from adversary.testing import ClaimRefuted, assert_claims
from learners import Game, MonotoneKCNFs


def test_seeds_are_preserved():
    assert_claims(Game(GrowingClauses(K=2), targets=MonotoneKCNFs(K=2, r=2), n=4))


@pytest.mark.xfail(raises=ClaimRefuted, strict=True, reason="the planted bug")
def test_the_planted_bug_loses_a_seed():
    assert_claims(Game(StopsShort(K=2), targets=MonotoneKCNFs(K=2, r=2), n=4))
