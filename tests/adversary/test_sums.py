"""What the page says of a threshold learner's sum. The expected numbers are worked out by hand."""

import json
import re

import pytest

from adversary import adapt
from adversary.reports.export.html import html_page
from learners import Game, attributes
from tests.adversary.test_page import played

DOT = "sum(w * bit for w, bit in zip(self.w, x))"
LEARNER = """
class Model:
    def __init__(self, n):
        self.hits, self.w, self.theta = [1] * n, {start}, 3
    def predict(self, x):
        {predict}
    def update(self, x, y):
        for i, bit in enumerate(x):
            if bit:
                self.w[{key}] *= 2
"""


def said(tmp_path, predict, start="[1] * n", key="i", moves=(("a1 a2", True), ("a1", True))):
    """The sentence and the terms of the last round."""
    (path := tmp_path / "summing.py").write_text(LEARNER.format(predict=predict, start=start, key=key))
    exec(compile(path.read_text(), path, "exec"), names := {"__name__": "summing"})
    learner = adapt(names["Model"](3), attributes=attributes(3), form="list", labels="binary")
    page = html_page(played(Game(learner, target="a1"), moves))
    data = json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', page)[1])
    compared = data["runs"][0]["frames"][-1]["compared"]
    return compared["caption"], compared["terms"]


BELOW = "The sum 2 is below the threshold 3, so it predicts negative."


@pytest.mark.parametrize(
    "predict",
    [
        f"return {DOT} >= self.theta",
        f"return (\n self.theta\n <= {DOT}\n)",
        f"s = {DOT}\n        s = 1 if s >= self.theta else 0\n        return s",
        f"s = {DOT}\n        if s >= self.theta:\n            s = 1\n        else:\n            s = 0\n        return s",
        f"terms = {DOT.removeprefix('sum')}\n        return sum(terms) >= self.theta",
    ],
)
def test_the_sides_are_those_that_were_compared(tmp_path, predict):
    assert said(tmp_path, predict) == (BELOW, [["w[0]", "2", "a1"]])


def test_a_list_that_agrees_with_the_weights_in_the_run_is_not_taken_for_them(tmp_path):
    _, terms = said(tmp_path, f"return {DOT} >= self.theta", moves=[("a1", True)])
    assert terms == [["w[0]", "1", "a1"]]


def test_weights_that_begin_at_the_second_place(tmp_path):
    predict = "return sum(w * bit for w, bit in zip(self.w[1:], x)) + self.w[0] >= self.theta"
    _, terms = said(tmp_path, predict, "[0, 1, 1, 1]", "i + 1", [("a1", True)])
    assert terms == [["w[1]", "1", "a1"]]


def test_weights_that_cannot_be_found_give_no_terms(tmp_path):
    predict = "return sum(self.w[f'x{i}'] * bit for i, bit in enumerate(x)) >= self.theta"
    assert said(tmp_path, predict, "{f'x{i}': 1 for i in range(n)}", "f'x{i}'") == (BELOW, [])


def test_a_sum_over_the_attributes_that_are_off(tmp_path):
    predict = "return sum(w for w, bit in zip(self.w, x) if not bit) < self.theta"
    caption = "The sum 0 is below the threshold 3, so it predicts positive."
    assert said(tmp_path, predict, moves=[("a1 a2 a3", True)]) == (caption, [])
