import pytest

from adversary import search
from learners.algorithms import BUILT_IN
from tests.support.naive import worst_of
from tests.support.reference import SMALL_TABLE, game_of, large_table

ROWS = [row for row in large_table() if row["args"][0] in BUILT_IN]


def assert_worst(arguments, worst, claims=None):
    result = search(game_of(arguments), claims, time=120)
    assert worst_of(result) == worst, arguments
    assert not result.refuted, arguments


@pytest.mark.parametrize(("arguments", "worst"), SMALL_TABLE)
def test_small_table(arguments, worst):
    assert_worst(arguments, worst)


@pytest.mark.skipif(not ROWS, reason="the large reference table is not beside this checkout")
@pytest.mark.parametrize("part", range(20))
def test_large_table(part):
    for row in ROWS[part::20]:
        # Every claim is judged whatever is counted, so once for each game is enough.
        assert_worst(row["args"], row["worst"], None if row["args"][-1] == "mistakes" else [])
