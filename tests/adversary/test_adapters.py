from pathlib import Path

import pytest
from river import linear_model
from sklearn.linear_model import Perceptron

from adversary import adapt, replay, search
from adversary.budget import Budget
from adversary.engines import alone
from adversary.engines.session import Session
from learners import (
    BrokenLearner,
    Game,
    InvalidInput,
    MonotoneDisjunctions,
    Winnow1,
    attributes,
    parse_formula,
)
from proofs import Claim
from tests.support.effort import reaches, time_ends_once
from tests.support.naive import every_example, naive_search, worst_of

KEYS = Path(__file__).parents[2] / "examples" / "river_key.py"
MODEL = """
class Counting:
    def __init__(self):
        self.suspects, self.rounds = set(), 0

    def predict_one(self, x):
        assert list(x) == sorted(x)
        return any(a not in self.suspects for a in x)

    def learn_one(self, x, y):
        self.rounds += 1
        if not y:
            self.suspects.update(x)

def good(model):
    return frozenset(model.suspects)

def bad(model):
    return len(model.suspects)

def blind(model):
    return 0
"""


class Textbook:
    """The perceptron that also learns from a margin of exactly 0, as both libraries' does."""

    def start(self):
        return (0,) * 3

    def predict(self, w, x):
        return self.score(w, x) > 0

    def score(self, w, x):
        return w[0] * ("a1" in x) + w[1] * ("a2" in x) + w[2]

    def update(self, w, x, label):
        sign = 1 if label else -1
        return (
            w
            if sign * self.score(w, x) > 0
            else (w[0] + sign * ("a1" in x), w[1] + sign * ("a2" in x), w[2] + sign)
        )


@pytest.mark.slow
def test_rivers_perceptron_is_exact_with_a_key(cli):
    result = cli(
        "search",
        "river.linear_model:Perceptron",
        "n=4",
        "k=2",
        "--key",
        f"{KEYS}:symmetric_weights",
        "--time",
        900,
        "--json",
    ).json
    assert (result["status"], result["lower"], result["assumptions"]) == ("exact", 16, ["symmetric", "key"])


@pytest.mark.slow
def test_rivers_passive_aggressive_classifier_never_converges(cli):
    game = ("search", "river.linear_model:PAClassifier", "n=4", "k=2", "--json")
    with time_ends_once(reaches(101)):
        assert cli(*game, "--bound", 45, "--time", 300).code == 1
        result = cli(*game, "--key", f"{KEYS}:weights", "--time", 300).json
    assert (result["status"], result["upper"], result["lower"] > 100) == ("open", None, True)


@pytest.mark.slow
def test_scikit_learn_from_an_unfitted_model():
    def key(model):
        return (model.coef_ + 0.0, model.intercept_ + 0.0) if hasattr(model, "coef_") else None

    model = Perceptron()
    result = search(Game(adapt(model, attributes=attributes(2), key=key), target="a1"), time=200)
    assert worst_of(result) == naive_search(Textbook(), parse_formula("a1"), every_example(attributes(2)))[0]
    assert not hasattr(model, "coef_")


def test_a_step_counter_leaves_a_lower_bound_until_a_key_hides_it(cli):
    Path("my.py").write_text(MODEL)
    game = ("search", "my.py:Counting", "n=3", "k=1")
    with time_ends_once(reaches(3), after=1):
        result = cli(*game, "--json").json
    assert (result["status"], result["lower"]) == ("open", 3)
    assert "exactly 3" in cli(*game, "--key", "my.py:good", "--out", "t.json").text
    assert "as it does in the saved trace" in cli("replay", "t.json", "my.py:Counting").text


@pytest.mark.parametrize("key", ["bad", "blind"])
def test_an_unsound_key_is_reported(cli, key):
    Path("my.py").write_text(MODEL)
    output = cli("search", "my.py:Counting", "n=3", "k=1", "--key", f"my.py:{key}")
    assert output.code == 2
    assert "into the key" in output.err


def test_a_key_that_hides_a_counter_which_matters_late():
    def learn(model, x, label):
        model["rounds"] += 1
        model["out"] = set() if model["rounds"] % 200 == 0 else model["out"].union(() if label else x)

    learner = adapt(
        {"rounds": 0, "out": set()},
        predict=lambda m, x: not m["out"] >= set(x),
        learn=learn,
        key=lambda m: m["out"],
    )
    with pytest.raises(BrokenLearner, match="into the key"):
        search(Game(learner, n=3, target="a1"))


def test_a_key_that_wrongly_says_it_is_symmetric():
    def key(seen):
        return frozenset(seen)

    key.symmetric = True
    learner = adapt(
        set(),
        predict=lambda seen, x: bool(seen & set(x)),
        learn=lambda seen, x, y: seen.update(x[:1] * y),
        key=key,
    )
    with pytest.raises(BrokenLearner, match="declares symmetric"):
        search(Game(learner, n=3, target="a1 | a2"))


def test_nan_is_reported():
    learner = adapt(
        {"w": 1e308}, predict=lambda m, x: False, learn=lambda m, x, y: m.update(w=m["w"] * 10 - m["w"] * 10)
    )
    with pytest.raises(BrokenLearner, match="NaN"):
        search(Game(learner, n=1, target="false"))


def test_a_plain_learner_can_have_a_key_and_invariants_see_the_model():
    learner = adapt(Winnow1(attributes(4)), key=lambda w: {a: min(v, 5) for a, v in w.items()})
    claim = Claim("small", invariants=[lambda state: max(state.model.values()) < 8])
    result = search(Game(learner, target="a1 | a2 | a3 | a4"), [claim])
    assert (result.lower, result.assumptions, result.claims[0].verdict) == (12, ["key"], "refuted")
    assert replay(result.trace, Winnow1(attributes(4))).lower == 12


def test_a_model_must_be_wrapped():
    with pytest.raises(InvalidInput, match="adapt"):
        Game(linear_model.Perceptron(), n=2, targets=MonotoneDisjunctions(1))


def test_without_a_key_models_with_equal_floats_are_merged_for_a_lower_bound():
    session = Session(Game(adapt(linear_model.Perceptron()), n=2, target="a1"), [], Budget())
    alone("approximate")(session)
    worst, _ = naive_search(Textbook(), parse_formula("a1"), every_example(attributes(2)))
    assert (session.ledger.lower("mistakes"), session.ledger.upper("mistakes")) == (worst, None)
