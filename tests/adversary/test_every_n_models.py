"""Proofs for every n of mutable classes, and of ones that differ from a small game's only at a large n."""

from pathlib import Path
from runpy import run_path

import pytest

from adversary import prove_for_every_n
from adversary.engines.every_n import FamilyProver
from learners import attributes
from proofs import Claim, Invariant, log2
from tests.cases import ordinary

N_MISTAKES = Claim("n", bound="n")


class FloorWinnow:
    def __init__(self, n, alpha=2.0, beta=0.5, floor=0.5):
        self.alpha, self.beta, self.floor, self.theta = alpha, beta, floor, n
        self.w = [1.0] * n

    def predict(self, x):
        return sum(w for w, bit in zip(self.w, x, strict=True) if bit) >= self.theta

    def update(self, x, y):
        if self.predict(x) != y:
            rate = self.alpha if y else self.beta
            self.w = [max(w * rate, self.floor) if bit else w for w, bit in zip(self.w, x, strict=True)]


def potential(state, target, n):
    w = dict(zip(attributes(n), state["w"], strict=True))
    return 5 * sum(log2(2 * n / w[a]) for a in target.attributes) + 4 * sum(v - 0.5 for v in state["w"]) / n


def floor_claim(bound):
    in_range = Invariant("in range", lambda state, n: all(0.5 <= w < 2 * n for w in state["w"]))
    return Claim(bound, bound=bound, potential=potential, invariants=[in_range])


@pytest.mark.slow
def test_elimination_with_an_early_return(cli):
    output = cli("prove", f"{ordinary.__file__}:Early", "n=any", "k=any", "--bound", "n", "--time", 300)
    assert (output.code, "Proved 1 of 1 claim for every n and k." in output.text) == (0, True)


@pytest.mark.slow
def test_a_potential_of_floats_is_proved_in_exact_arithmetic():
    claims = [floor_claim("5*k*log2(2*n)+2"), floor_claim("5*k*log2(2*n)")]
    result = prove_for_every_n(FloorWinnow, claims, time=300)
    assert "in exact arithmetic" in str(result).splitlines()[0]
    # With k=0 the second allows no mistake, and the example of every attribute is one.
    assert [claim.verdict for claim in result.claims] == ["proved", "refuted"]


LATE = """
from tests.cases.ordinary import Early

class Late(Early):
    def __init__(self, n):
        super().__init__(n)
        self.rounds = 0

    def update(self, x, y):
        self.rounds += 1
        if not ({idle}):
            super().update(x, y)
"""


@pytest.mark.parametrize(
    ("idle", "verdict"),
    [("False", "proved"), ("len(x) == 50", "open"), ("sum(x) > 40", "open"), ("self.rounds > 200", "open")],
)
def test_a_class_that_stops_learning_only_in_large_games(idle, verdict, tmp_path, monkeypatch):
    monkeypatch.setattr(FamilyProver, "_search", lambda *arguments: None)
    (path := tmp_path / "late.py").write_text(LATE.format(idle=idle))
    late = run_path(str(path))["Late"]
    model, mistakes = late(50), 0
    for x in [[0] * 50] * 200 + [[1] * 50] * 60:
        mistakes += model.predict(x)
        model.update(x, 0)
    assert (mistakes > 50) == (verdict == "open")
    assert prove_for_every_n(late, [N_MISTAKES], time=300).claims[0].verdict == verdict


INEXACT = """
from tests.cases.ordinary import Early

class Rounds(Early):
    def __init__(self, n):
        super().__init__(n)
        self.one = 1 / n * n

    def predict(self, x):
        return self.one >= 1 and super().predict(x)
"""


@pytest.mark.slow
def test_verify_says_that_a_proof_is_about_exact_arithmetic(cli):
    assert 1 / 49 * 49 < 1
    Path("inexact.py").write_text(INEXACT)
    words = "n=any", "k=any", "--bound", "n", "--time", 300, "--certificate", "proof.json"
    assert cli("prove", "inexact.py:Rounds", *words).code == 0
    assert "holds in exact arithmetic" in cli("verify", "proof.json", "inexact.py:Rounds").text
    assert cli("verify", "proof.json", "inexact.py:Rounds", "--json").json["has_floats"]


STRIKING_OUT = """
class Learner:
    def __init__(self, n):
        self.dead = set()

    def predict(self, x):
        return any(a not in self.dead for a in x)

    def update(self, x, y):
        if not y:
            self.dead.update(x)
"""


@pytest.fixture
def striking_out(tmp_path):
    """Each mistake strikes out an attribute. Given the vectors [0] and [1], it would strike out two."""
    (path := tmp_path / "striking_out.py").write_text(STRIKING_OUT)
    return f"{path}:Learner"


def test_a_model_of_positions_is_not_given_a_vector_of_one_attribute(cli, striking_out):
    assert "exactly 1 mistake." in cli("search", striking_out, "n=1", "k=1").text


@pytest.mark.parametrize("flags", [[], ["--form", "set"]])
def test_a_model_is_driven_in_one_way_at_every_size(cli, striking_out, tmp_path, flags):
    form, path = f"(--form {flags[1] if flags else 'indices'})", tmp_path / "proof.json"
    sizes = "n=any", "k=any", "--bound", "n", "--time", 300
    proof = cli("prove", striking_out, *sizes, "--certificate", path, *flags)
    verified = cli("verify", path, striking_out)
    assert [(each.code, form in " ".join(each.text.split())) for each in (proof, verified)] == [(0, True)] * 2
