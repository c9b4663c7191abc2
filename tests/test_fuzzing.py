"""Every parser of ours gives a result or a clear error, whatever it is fed.

MISTAKEBOUND_FUZZ=20000 runs that many cases of each in place of a few hundred.
"""

import json
import os
import resource
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adversary import load, replay
from adversary.data.datasets import read_dataset
from adversary.data.options import ReadOptions
from adversary.jobs.sweep.grid import cells_of
from adversary.reports.export import html, itf, latex, pytest_file
from adversary.reports.terminal import traces
from adversary.reports.terminal.results import result_report
from adversary.specs.game_spec import GameSpec
from adversary.specs.learner_spec import assignments
from learners import InvalidInput, parse_formula
from learners.algorithms import BUILT_IN
from learners.formulas.parsing import parse_examples
from proofs.bounds import evaluate

fuzzing = settings(
    max_examples=int(os.environ.get("MISTAKEBOUND_FUZZ", "150")), suppress_health_check=list(HealthCheck)
)
SAVED = [json.loads(path.read_text()) for path in sorted((Path(__file__).parent / "data").glob("*.json"))]


def soup(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=14).map("".join)


@fuzzing
@given(soup("a1", "a2", " ", "|", "&", "~", "(", ")", "'", '"', ";", "{", "}", "true", "not ", "∨", ","))
def test_formulas_and_example_lists(text):
    with suppress(InvalidInput):
        formula = parse_formula(text)
        assert parse_formula(str(formula)) == formula
    with suppress(InvalidInput):
        assert all(isinstance(x, frozenset) for x in parse_examples(text))


arithmetic = st.recursive(
    st.sampled_from(["n", "0", "1", "2", "9", "-1", "0.5", "1e300", "99999999999", "1e-300"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from(["+", "-", "*", "/", "//", "^"]), inner)
        | st.builds("{}({})".format, st.sampled_from(["log2", "ln", "sqrt", "floor", "ceil"]), inner)
        | st.builds("{}({}, {})".format, st.sampled_from(["log", "comb", "min", "max"]), inner, inner)
    ),
    max_leaves=6,
)


@fuzzing
@given(
    arithmetic
    | soup(
        "n",
        "9",
        "**",
        "(",
        ")",
        "log2",
        "__import__",
        "'os'",
        ".",
        "-",
        "1e",
        "_",
        "j",
        "0x",
        "\0",
        "lambda:",
    )
)
def test_bounds(text):
    with suppress(InvalidInput):
        assert isinstance(evaluate(text, {"n": 3}).limit, int)


NAMES = [
    "n",
    "k",
    "r",
    "K",
    "m",
    "R",
    "A",
    "B",
    "C",
    "inner",
    "tie",
    "alpha",
    "theta",
    "q",
    "d",
    "order",
    "A.R",
    "inner.r",
    "inner.inner",
]
VALUES = [
    "0",
    "1",
    "2",
    "3",
    "-1",
    "3/2",
    "1/0",
    "1e999",
    "none",
    "true",
    "literals",
    "pairs",
    "a1; ~a1",
    "list: a1",
    "²",
    "projective",
    *BUILT_IN,
]


@fuzzing
@given(
    st.sampled_from(list(BUILT_IN)),
    st.dictionaries(st.sampled_from(NAMES), st.sampled_from(VALUES) | st.text(max_size=3), max_size=3),
    st.data(),
)
def test_parameters(learner, given, data):
    with suppress(InvalidInput):
        accepted = GameSpec(learner).accepted()
        sensible = {"n": "2", "K": "2", "r": "1", "R": "a1"}
        words = {name: value for name, value in sensible.items() if name in accepted} | {
            k: v for k, v in given.items() if k in accepted
        }
        spec = GameSpec(
            learner,
            assignments(f"{k}={v}" for k, v in words.items()),
            target=data.draw(st.sampled_from([None, "a1", "a1 & ~a2"])),
        )
        game = spec.game()
        assert all(
            claim.bound_in(game) or claim.invariants for claim in spec.claims(game) if claim.speaks_of(game)
        )


@fuzzing
@given(soup("1", "9", "..", ",", "-", " ", "'", "."))
def test_grids(text):
    with suppress(InvalidInput):
        assert 1 <= len(cells_of({"n": text})[1]) <= 10_000


def places(value, path=()):
    yield path
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield from places(value[key], (*path, key))


JUNK = [
    None,
    True,
    -1,
    0,
    10**30,
    1.5,
    "",
    "x",
    "os:system",
    "1/0",
    [],
    [[]],
    {},
    {"#set": 1},
    {"#map": [[1]]},
    {"#fraction": "x"},
    {"#fraction": 1},
    {"#record": "Clause", "fields": {}},
    {"#odd": 1},
]


@fuzzing
@given(st.sampled_from(SAVED), st.data())
def test_traces(tmp_path, saved, data):
    damaged = spot = json.loads(json.dumps(saved))
    *way, last = data.draw(
        st.sampled_from(
            [path for path in places(saved) if (path and "claims" not in path[:1]) or len(path) == 3]
        )
    )
    for key in way:
        spot = spot[key]
    spot[last] = data.draw(st.sampled_from(JUNK))
    (tmp_path / "t.json").write_text(json.dumps(damaged))
    with suppress(InvalidInput):
        result = load(tmp_path / "t.json")
        assert all(
            write(result)
            for write in (itf.itf_trace, latex.trace_table, html.html_page, pytest_file.regression_test)
        )
        assert list(result_report(result)) + list(traces.step_report(result.trace, len(result.trace.steps)))
        replay(result.trace)


@fuzzing
@given(
    soup(
        "a",
        "1",
        "0",
        "0.5",
        ",",
        ",",
        ";",
        "\t",
        "\n",
        "\n",
        "\r",
        '"',
        " ",
        "1:1",
        "#",
        "?",
        "label",
        "yes",
        "no",
        '{"example": [], "label": 1}',
    ).map(lambda text: text.encode("utf-8", "replace"))
    | st.binary(max_size=20),
    st.sampled_from([None, None, "csv", "arff", "libsvm", "jsonl", "text"]),
    st.sampled_from([None, None, "1", "a"]),
)
def test_data(tmp_path, content, kind, label):
    (tmp_path / "data").write_bytes(content)
    with suppress(InvalidInput):
        data = read_dataset(tmp_path / "data", ReadOptions(kind=kind, label=label))
        assert len(list(data.rows())) == len(data) > 0


@pytest.mark.parametrize(
    "arguments",
    [
        ["search", "winnow", "n=1000000000"],
        ["search", "winnow", "n=4", "--bound", "9**9**9"],
        ["search", "winnow", "n=4", "--target", "(" * 10_000 + "a1" + ")" * 10_000],
        ["search", "k-cnf", "n=2", "K=2", "r=1", "--universe", "1000000000"],
        ["sweep", "winnow", "n=1..1000000000"],
        ["show", "deep.json"],
    ],
    ids=range(6),
)
def test_huge_input_is_refused_within_a_cap_on_memory_and_processor_time(arguments, tmp_path):
    def capped():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    (tmp_path / "deep.json").write_text("[" * 1_000_000)
    outcome = subprocess.run(
        [sys.executable, "-m", "adversary", *arguments],
        cwd=tmp_path,
        preexec_fn=capped,
        capture_output=True,
        text=True,
    )
    assert (outcome.returncode, outcome.stderr[:6], len(outcome.stderr) < 1000) == (2, "error:", True)
