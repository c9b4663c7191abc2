"""A proof for every n starts from one typical game. What differs in another game of the family must not be missed."""

import pytest

from adversary import prove_for_every_n, search
from adversary.engines.every_n import FamilyProver
from adversary.specs.families import family_from_spec
from adversary.specs.game_spec import GameSpec
from learners import Game, InvalidInput, attributes
from learners.concepts.normal_forms import MonotoneDisjunctions, MonotoneKDNFs
from proofs import Claim, Invariant
from tests.cases import odd_one_out as odd

SEVEN = attributes(7)
N_MISTAKES = Claim("n", bound="n")


@pytest.fixture(autouse=True)
def without_search(monkeypatch):
    monkeypatch.setattr(FamilyProver, "_search", lambda *arguments: None)


def stating(holds):
    return Claim("stated", invariants=(Invariant("stated", holds),))


def judged(learner, claim, **sizes):
    return prove_for_every_n(learner, [claim], time=300, **sizes).claims[0]


def is_refuted(claim, learner, **rules):
    return bool(search(Game(learner, **rules), [claim], engine="exhaustive", time=300).refuted)


def test_the_learner_that_the_others_depart_from_is_proved():
    assert judged(odd.Clearing, N_MISTAKES).verdict == "proved"


@pytest.mark.parametrize(
    ("learner", "cause"),
    [(odd.Placed, "`placed_in`"), (odd.PlacedOnRequest, "`__getattr__`"), (odd.Renamed, "odd_one_out.py")],
)
def test_a_learner_that_is_another_at_n_7(learner, cause):
    result = judged(learner, N_MISTAKES)
    assert (result.verdict, cause in result.reason) == ("open", True)
    assert is_refuted(N_MISTAKES, learner(SEVEN), targets=MonotoneDisjunctions(1))


@pytest.mark.parametrize(
    ("learner", "at_K_1", "holds"),
    [
        (odd.ToldK, odd.ToldK(k=3), lambda state: not state),
        (odd.NeverErrs, odd.NeverErrs(), lambda k=0: k < 3),
    ],
)
def test_k_is_a_size_only_at_K_1(learner, at_K_1, holds):
    result = judged(learner, stating(holds), targets="monotone-k-dnf", K="any", r="any")
    assert (result.verdict, " k " in result.reason.replace("`", " ")) == ("open", True)
    assert is_refuted(stating(holds), at_K_1, targets=MonotoneKDNFs(1, 3), n=3)


def test_keys_with_dots_are_different_parts_of_a_state():
    claim = stating(lambda prediction: not prediction)
    assert judged(odd.TwoSpellings, claim, k=0).verdict == "open"
    assert is_refuted(claim, odd.TwoSpellings(SEVEN), targets=MonotoneDisjunctions(0))


def test_a_size_left_as_none_is_any_size():
    claim = stating(lambda k, n: k <= n)
    result = prove_for_every_n(odd.Padded, [claim], time=300)
    assert (result.claims[0].verdict, result.scope.free) == ("open", ["n", "k"])
    assert "from the learner's own universe" in str(result)
    assert is_refuted(claim, odd.Padded(7), n=7)


def test_a_size_that_the_universe_would_decide_is_refused():
    result = judged(odd.NeverErrs, stating(lambda K, n: n >= K), targets="monotone-k-dnf")
    assert (result.verdict, "add K=any" in result.reason) == ("open", True)


def test_n_is_not_taken_from_the_typical_game(cli):
    output = cli("prove", f"{odd.__file__}:SizedByItself", "m=any", "k=0", "--bound", "2 - n", "--json")
    (claim,) = output.json["claims"]
    assert (claim["verdict"], "Add n=any" in claim["reason"]) == ("open", True)


def test_a_family_has_one_class():
    spec = GameSpec(f"{odd.__file__}:ChangesClass", {"n": "any", "m": "any"})
    family, scope = family_from_spec(spec)
    games = family.games((1, 2), (1, 2))
    assert {game.targets.name for _, game in games} == {scope.concept_class}


def test_a_fixed_list_of_attributes_takes_no_universe():
    with pytest.raises(InvalidInput, match="takes no --universe"):
        prove_for_every_n(odd.Clearing, [N_MISTAKES], universe=10)


@pytest.mark.parametrize(
    ("learner", "name", "wrong_at", "cause"),
    [("Outer", "t", 7, "of an inner learner"), ("Rounds", "base", 100, "a parameter of type int")],
)
def test_a_parameter_that_a_game_would_pass_otherwise_cannot_be_any(cli, learner, name, wrong_at, cause):
    game = f"{odd.__file__}:{learner}", "k=0", "--bound", 0
    output = cli("prove", *game, "n=any", f"{name}=any")
    assert (output.code, cause in " ".join(output.err.split())) == (2, True)
    assert cli("search", *game, "n=2", f"{name}={wrong_at}").code == 1


def test_attributes_that_are_none_leave_the_universe_to_the_learner():
    claim = stating(lambda prediction: not prediction)
    assert "`attributes` is None" in judged(odd.Unlisted, claim, k=0).reason
    assert is_refuted(claim, odd.Unlisted(SEVEN, 7), targets=MonotoneDisjunctions(0), n=7)


def test_an_argument_of_none_is_not_what_a_game_calls_that_parameter():
    claim = stating(lambda m, n: m is None or n != 7)
    assert judged(odd.FillsIn, claim, k=0, m=None).verdict == "open"
    assert is_refuted(claim, odd.FillsIn(), targets=MonotoneDisjunctions(0), n=7)


def test_a_constructor_leaves_out_the_sizes_that_it_refuses_in_time():
    claim = stating(lambda state: state == 0)
    assert judged(odd.Guarded, claim, m="any").verdict == "proved"
    assert judged(odd.GuardedTooLate, claim, m="any").reason == "the learner may raise an exception"
