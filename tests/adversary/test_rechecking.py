"""Faults that show only in another process, late in a game, or under one renaming."""

import os
import random
import subprocess
import sys
import threading
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import pytest

from adversary import adapt, prove, search
from adversary.hash_seeds import FALLING, RISING
from learners import BrokenLearner, Elimination, Game, MonotoneDisjunctions, Winnow, Winnow1, attributes
from proofs import Claim, Invariant


@pytest.mark.parametrize("seed", [RISING, FALLING])
def test_the_two_seeds_order_small_sets_in_opposite_ways(seed):
    sets = [list(each) for size in (2, 3, 4) for each in combinations(attributes(8), size)]
    code = f"print([list(set(each)) for each in {sets}])"
    printed = subprocess.check_output(
        [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed}, text=True
    )
    assert printed.strip() == str([each if seed == RISING else each[::-1] for each in sets])


@dataclass(frozen=True)
class Late:
    """Elimination that once, in round 40, remembers something of the example."""

    attributes: tuple

    def start(self):
        return frozenset(), 0, None

    def predict(self, state, x):
        return bool(x - state[0])

    def update(self, state, x, label):
        dead, age, noted = state
        return dead if label else dead | x, min(age + 1, 41), self.note(x) if age == 40 and x else noted


class Pops(Late):
    def note(self, x):
        return {a for a in x if a}.pop()


class Hashes(Late):
    def note(self, x):
        return hash("a1") % 1000


class AddsFloats(Late):
    def note(self, x):
        return (
            sum({"a1": 0.1, "a2": 1e16, "a3": -1e16}[a] for a in {a for a in x if a}) if len(x) == 3 else None
        )


class Gambles(Late):
    def note(self, x):
        return random.random() < 1e-9


class Reseeds(Late):
    def note(self, x):
        random.seed(1)
        return random.random() < 0.5


@pytest.mark.parametrize(
    ("learner", "cause"),
    [(Pops, r"set\.pop\(\)"), (Hashes, r"hash\(\)"), (AddsFloats, "sum of floats"), (Gambles, "`random`")],
)
def test_a_late_fault_is_reported_with_its_example_and_cause(learner, cause):
    with pytest.raises(BrokenLearner, match=rf"(?s){cause}.*example: \{{a.*, 40, None"):
        search(Game(learner(attributes(3)), target="a1"))


def test_a_generator_that_is_seeded_first_is_deterministic():
    assert search(Game(Reseeds(attributes(2)), target="a1")).status == "exact"


def test_a_late_hash_ends_a_proof_without_blame():
    result = prove(
        Game(Hashes(attributes(2)), target="a1"), [Claim("c", invariants=[lambda state: state[1] <= 41])]
    )
    assert (result.claims[0].verdict, "hash()" in result.notes[0]) == ("open", True)


def test_a_mutable_model_that_pops_from_a_set():
    def learn(model, x, label):
        if label and x and not model & set(x):
            model.add(set(x).pop())

    with pytest.raises(BrokenLearner, match=r"set\.pop"):
        search(Game(adapt(set(), predict=lambda m, x: bool(m & set(x)), learn=learn), n=2, target="a1 | a2"))


def test_the_command_line_also_tests_what_the_file_computes_as_it_loads(cli):
    Path("my.py").write_text(
        "from learners import Elimination\nSPARED = {'a1', 'a2'}.pop()\n"
        "class Mine(Elimination):\n    symmetric = False\n"
        "    def update(self, h, x, label): return h if label else h - (x - {SPARED})\n"
    )
    output = cli("search", "my.py:Mine", "n=2", "k=1")
    assert (output.code, "another hash seed" in output.err) == (2, True)


def test_an_invariant_that_depends_on_order_stays_open():
    claim = Claim("first", invariants=[Invariant("first", lambda state: next(iter(state)) == "a1")])
    (judged,) = search(Game(Winnow1(attributes(3)), target="a1"), [claim]).claims
    assert (judged.verdict, "order of a set or dict" in judged.reason) == ("open", True)


def test_a_learner_that_cannot_be_sent_lists_that_as_an_assumption():
    class Locked(Elimination):
        lock = threading.Lock()

    result = search(Game(Locked(attributes(2)), target="a1"))
    assert (result.status, result.assumptions) == ("exact", ["hash-independent"])
    assert "could not be played again" in result.notes[0]


def test_a_learner_that_changes_something_outside_its_state_lists_that():
    calls = [0]

    class Counts(Elimination):
        def update(self, h, x, label):
            calls[0] += 1
            return Elimination.update(self, h, x, label)

    result = search(Game(Counts(attributes(2)), target="a1"))
    assert (result.status, result.assumptions, "`calls`" in result.notes[0]) == ("exact", ["pure"], True)


class Untranslatable(Winnow):
    def predict(self, w, x):
        try:
            return Winnow.predict(self, w, x)
        finally:
            pass


@pytest.mark.parametrize(
    ("learner", "n", "assumed"),
    [
        (Winnow, 3, []),
        (Winnow, 6, ["translation"]),
        (Untranslatable, 5, []),
        (Untranslatable, 8, ["symmetric"]),
    ],
)
def test_symmetry_is_assumed_only_where_it_cannot_be_settled(learner, n, assumed):
    result = search(Game(learner(attributes(n)), target="a1"), [], engine="exhaustive", time=200)
    assert (result.status, result.assumptions) == ("exact", assumed)


class RarelyStubborn(Winnow1):
    def update(self, w, x, label):
        return w if x == {"a5"} and w["a5"] == 4 and w["a2"] == 0 else Winnow1.update(self, w, x, label)


@pytest.mark.parametrize("engine", ["auto", "exhaustive"])
def test_the_formulas_show_an_asymmetry_that_no_sample_would(engine):
    with pytest.raises(BrokenLearner, match="declares symmetric"):
        search(
            Game(RarelyStubborn(attributes(6)), targets=MonotoneDisjunctions(1)), [], engine=engine, time=200
        )


def test_an_asymmetry_in_unreachable_states_costs_only_time():
    class Harmless(Winnow1):
        def predict(self, w, x):
            return w["a1"] == 3 or Winnow1.predict(self, w, x)

    result = search(Game(Harmless(attributes(6)), target="a1"), [], engine="exhaustive", time=200)
    assert (result.status, result.assumptions, "not relied on" in result.notes[0]) == ("exact", [], True)


def test_an_invariant_is_symmetric_by_its_formulas_or_else_by_assumption():
    invariants = {
        "fair": lambda state: all(v >= 0 for v in state.values()),
        "lopsided": lambda state: state["a1"] != 3,
    }
    claims = [
        Claim(name, invariants=[Invariant(name, holds, symmetric=True)]) for name, holds in invariants.items()
    ]
    result = search(Game(Winnow(attributes(6)), target="a1"), claims, engine="exhaustive", time=200)
    assert [claim.assumptions for claim in result.claims] == [["translation"], ["symmetric"]]
