"""Files, names and environments that are legal and unusual get the right answer, or an error that names the cause."""

import gzip
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from adversary.data.datasets import read_dataset
from adversary.data.options import ReadOptions
from learners import InvalidInput
from learners.origins import is_installed

ROOT = Path(__file__).parents[2]
TABLE = "free,cheap,label\n1,0,1\n0,1,0\n"
ARFF = (
    "@relation r\n@attribute a {0,1}\n@attribute b {x,y}\n@attribute class {yes,no}\n@data\n1,x,yes\n0,y,no\n"
)
WINNOW = """
class W:
    def __init__(self, n):
        self.w = [1.0] * n

    def predict(self, x):
        assert len(x) == len(self.w)
        return sum(w * b for w, b in zip(self.w, x)) >= len(self.w)

    def update(self, x, y):
        if self.predict(x) != y:
            for i, b in enumerate(x):
                if b:
                    self.w[i] *= 2 if y else 0.5
"""


def rows_of(text, **options):
    Path("data").write_text(text)
    return [(set(x), label) for _, (x, label, _) in read_dataset(Path("data"), ReadOptions(**options)).rows()]


def test_the_version_is_the_projects(cli):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert cli("--version").out == f"mistakebound {version}\n"
    assert f"## {version}" in (ROOT / "CHANGELOG.md").read_text()


def test_flat_json_objects_are_the_rows_of_a_table():
    text = '{"body": "cheap pills, now", "new": true, "label": 1}\n{"label": 0, "new": null, "body": "At noon"}\n'
    assert rows_of(text, words=["body"]) == [
        ({"body:cheap", "body:pills", "body:now", "new"}, True),
        ({"body:at", "body:noon"}, False),
    ]
    with pytest.raises(InvalidInput, match="line 3: it is not JSON with a text or a number under each key"):
        rows_of(text + '{"body": {"a": 1}, "label": 1}\n')


@pytest.mark.parametrize("text", ["1 1:1 2:1\n0 2:1 3:1\n", '{"example": ["a", "b"], "label": 1}\n'])
@pytest.mark.parametrize("option", ["ignore", "words"])
def test_an_option_for_columns_does_not_make_another_format_a_table(text, option):
    with pytest.raises(InvalidInput, match=f"which has no columns. Drop --{option}"):
        rows_of(text, **{option: ["2"]})


@pytest.mark.parametrize(
    ("old", "new", "form"),
    [
        ("1,x,yes", "1,x,yes % first", "line 6: ARFF with a comment after other text"),
        ("{0,1}", "numeric % a count", "line 2: ARFF with a comment after other text"),
        ("1,x,yes", "1\tx\tyes", "line 6: ARFF with cells with no comma between them"),
        ("1,x,yes", "1 'x' yes", "line 6: ARFF with cells with no comma between them"),
        ("b {x,y}", "b{x,y}", "line 3: ARFF with no space between a name and its values"),
        ("1,x,yes", "1,x,yes,{5}", "line 6: ARFF with a weight for the row"),
        ("1,x,yes", "{0 1, 2 yes}, {5}", "line 6: ARFF with a weight for the row"),
        ("1,x,yes", "1,'z % {1}',yes", "line 6: it is not ARFF"),
    ],
)
def test_a_form_of_arff_that_is_not_read_is_named(old, new, form):
    assert len(rows_of(ARFF)) == 2
    with pytest.raises(InvalidInput, match=form):
        rows_of(ARFF.replace(old, new))


def test_a_wide_table_is_read():
    """Comparing each name with every other would take many minutes here."""
    header = ",".join(f"g{place}" for place in range(150_000))
    assert rows_of(
        f"{header},label\n{'0,' * 149_999}1,1\n1{',0' * 150_000}\n", delimiter=",", header=True
    ) == [
        ({"g149999"}, True),
        ({"g0"}, False),
    ]


@pytest.mark.parametrize("command", [("run", "winnow"), ("search", "winnow", "--data")])
def test_reading_a_file_counts_against_the_time(cli, command):
    """The file has a hundred million rows."""
    Path("huge.gz").write_bytes(gzip.compress(b"1 1:1\n0 2:1\n" * 500_000) * 100)
    output = cli(*command, "huge.gz", "--time", 0.5)
    assert output.code == 2
    assert "out of time before there was a result, while reading huge.gz" in output.err


def test_dollars_in_a_name_are_no_mathematics(cli):
    Path("cost_$5_to_$10.csv").write_text(TABLE)
    assert cli("run", "winnow", "cost_$5_to_$10.csv", "--plot", "c.svg").code == 0
    assert "winnow on cost_$5_to_$10.csv" in Path("c.svg").read_text()


def test_a_hypothesis_may_be_consistent_though_its_last_pass_had_mistakes(cli):
    def after(passes, file=ROOT / "examples" / "mail.csv", *flags):
        return cli("run", "winnow", file, "--passes", passes, *flags)

    assert "after pass 3. Mistakes in each pass: 6, 2, 0." in after(9).text
    assert "Consistent with every row after pass 2. Mistakes in each pass: 6, 2." in after(2).text
    Path("xor.csv").write_text("a,b,label\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    assert "Not consistent after pass 2." in after(2, "xor.csv").text
    assert [after(passes, "xor.csv", "--json").json["statistics"]["consistent"] for passes in (1, 2)] == [
        None,
        False,
    ]


@pytest.mark.parametrize(("last_right", "is_consistent"), [(3, False), (4, True)])
def test_a_pass_with_no_mistake_may_leave_a_hypothesis_that_is_not_consistent(cli, last_right, is_consistent):
    """The model is wrong in its first round, and again once it has learned from more than so many."""
    Path("tires.py").write_text(
        f"""
class Tires:
    def __init__(self, n): self.rounds = 0
    def predict(self, x): return bool(x[0]) == (0 < self.rounds <= {last_right})
    def update(self, x, y): self.rounds += 1
"""
    )
    Path("d.csv").write_text("a,b,label\n1,0,1\n0,1,0\n")
    flags = "--form", "list", "--labels", "binary", "--passes", 5, "--json"
    figures = cli("run", "tires.py", "d.csv", *flags).json["statistics"]
    assert (figures["passes"], figures["consistent"]) == ([1, 0], is_consistent)


@pytest.mark.slow
@pytest.mark.parametrize(("size", "more"), [("d", []), ("n_features=10", ["n_features=n"])])
def test_a_formula_for_every_n_needs_no_parameter_called_n(cli, size, more):
    name = size.partition("=")[0]
    Path("w.py").write_text(WINNOW.replace("self, n)", f"self, {size})").replace("* n", f"* {name}"))
    proved = cli("prove", "w.py", "n=any", "k=any", *more, "--certificate", "c.json", "--time", 300)
    assert (proved.code, "3*k*log2(n) + 3*k + 2" in proved.text) == (0, True)
    assert cli("verify", "c.json", "w.py", "--time", 300).code == 0


@pytest.mark.slow
def test_grading_finds_a_floor_on_the_weights_that_small_games_hide(cli):
    perceptron = """
class Perceptron:
    def __init__(self, n): self.w, self.b = [0] * n, 0
    def predict(self, x): return sum(w * bit for w, bit in zip(self.w, x)) + self.b > 0
    def update(self, x, y):
        if self.predict(x) != y:
            step = 1 if y else -1
            self.w, self.b = [max(w + step * bit, FLOOR) for w, bit in zip(self.w, x)], self.b + step
"""
    Path("handed-in").mkdir()
    Path("key.py").write_text(perceptron.replace("FLOOR", "w + step * bit"))
    Path("handed-in/floored.py").write_text(perceptron.replace("FLOOR", "-2"))
    (row,) = cli("grade", "handed-in", "n=2", "k=2", "--reference", "key.py", "--time", 300, "--json").json[
        "submissions"
    ]
    assert (row["verdict"], row["comparison"]["scopes"][0]["n"]) == ("different", 33)


def test_a_learner_that_may_read_what_pytest_adds_to_an_assert_is_not_taken_as_written():
    Path("test_reads.py").write_text(
        WINNOW.replace(
            "        assert len(x) == len(self.w)",
            "        try: assert x is None\n        except AssertionError as error: self.said = len(str(error))",
        )
        + """
import pytest
from adversary import adapt
from learners import InvalidInput

def test_it():
    with pytest.raises(InvalidInput, match="needs the source"):
        adapt(W(3), exact=True)
"""
    )
    subprocess.run([sys.executable, "-m", "pytest", "-q", "test_reads.py"], check=True)


def test_a_learner_may_stand_in_a_test_file_whose_asserts_pytest_rewrites():
    Path("test_inline.py").write_text(
        WINNOW
        + """
from adversary import adapt, prove, search
from learners import Game, MonotoneDisjunctions

def test_it():
    for exact in (True, False):
        game = Game(adapt(W(3), exact=exact), targets=MonotoneDisjunctions(1))
        assert search(game, time=200).upper == 3
        assert prove(game, time=200).upper >= 3
"""
    )
    subprocess.run([sys.executable, "-m", "pytest", "-q", "test_inline.py"], check=True)


@pytest.mark.skipif(sys.version_info < (3, 14), reason="older Pythons evaluate annotations at once")
@pytest.mark.parametrize("flags", [[], ["--exact"]])
def test_annotations_may_name_what_is_never_imported(cli, flags):
    annotated = WINNOW.replace("x)", "x: Sequence[int])", 1).replace("x, y)", "x: Sequence[int], y: Label)")
    annotated = annotated.replace("n):", "n: int, start: Sequence[float] | None = None):")
    Path("lazy.py").write_text(annotated.replace("len(x: Sequence[int])", "len(x)"))
    result = cli("search", "lazy.py:W", "n=3", "k=1", *flags, "--certificate", "c.json", "--json").json
    assert (result["status"], result["upper"]) == ("exact", 3)
    if not flags:
        subprocess.run(
            [sys.executable, ROOT / "adversary/kernel/checker.py", "c.json", "lazy.py:W"], check=True
        )


def test_debians_packages_are_not_the_users_code():
    assert is_installed("/usr/lib/python3/dist-packages/numpy/__init__.py")
    assert not is_installed("/home/packages/numpy.py")


@pytest.mark.parametrize(("square", "is_said"), [(2, True), (4, False)])
def test_a_fraction_that_stands_for_an_irrational_number_says_so(cli, square, is_said):
    Path("root.py").write_text(
        f"""
from fractions import Fraction
from proofs import Claim

class Halves:
    def __init__(self, attributes): pass
    def start(self): return Fraction(1)
    def predict(self, s, x): return s * s >= 2
    def update(self, s, x, y): return s / 2 if y else s

CLAIMS = [Claim("no-root", invariants=[lambda state: state * state != {square}])]
"""
    )
    output = cli("prove", "root.py", "n=2", "k=1")
    assert (output.code, "stands for an irrational number" in output.text) == (3, is_said)


@pytest.mark.parametrize("method", ["__init__", "update"])
def test_a_hang_names_the_method(cli, method):
    Path("hang.py").write_text(
        f"""import itertools
class Hangs:
    def wait(self):
        for _ in itertools.count(): pass
    def __init__(self, n): self.n = n
    def predict(self, x): return True
    def update(self, x, y): pass
    def {method}(self, {"n" if method == "__init__" else "x, y"}): self.wait()
"""
    )
    output = cli("search", "hang.py", "n=2", "k=1", "--time", 4)
    assert (output.code, f"in {method} → wait (hang.py, line 4)" in output.err) == (2, True)


def test_an_optimum_over_too_large_a_class_is_refused_before_any_search(cli):
    output = cli("search", "winnow", "n=100000", "k=100000", "--optimal", "--time", 100)
    assert (output.code, "too many to list" in output.err) == (2, True)


@pytest.mark.parametrize(
    "command",
    [
        "search winnow n=2 --out {}.json",
        "search winnow n=2 --certificate {}.json",
        "search winnow n=2 --out {}/a.json",
        "sweep winnow n=2 --plot {}.png",
        "sweep winnow n=2 --out-dir {}",
        "run winnow {}.csv",
        "run winnow {}=1.csv",
        "search {}.py n=2",
        "show {}.json",
        "verify {}.json",
        "grade {} n=2 --reference winnow",
    ],
)
def test_a_name_that_is_too_long_for_a_file_is_bad_input(cli, command):
    output = cli(*command.format("a" * 300).split())
    assert (output.code, output.out, output.err.startswith("error:")) == (2, "", True)


def test_the_planted_bug_of_the_examples_prints_one_counterexample():
    for name in ("cnf_learner.py", "test_cnf_learner.py"):
        shutil.copy(ROOT / "examples" / name, name)
    command = [sys.executable, "-m", "pytest", "-q", "--runxfail", "-k", "planted"]
    failed = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"CI": "true"})
    report = failed.stdout.partition("short test summary")[0]
    assert (failed.returncode, report.count("breaks “every clause of the target has a seed”")) == (1, 1)
    assert not any(word in report for word in ("Falsifying", "Failing test case", "state.", "stateful.py"))
