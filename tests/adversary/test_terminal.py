"""What the terminal shows, and how a command ends when its surroundings are at fault."""

import io
import math
import os
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from adversary import adapt, check, save
from adversary.budget import OutOfBudget, Stop
from adversary.reports import trace_rows
from adversary.reports.terminal.results import check_report, result_report
from adversary.reports.terminal.widgets import emit
from adversary.results.records import Compared
from examples.strikes import Strikes
from learners import Game, Winnow, attributes
from proofs.translation.translator import Translator
from tests.adversary.test_formats import DATA
from tests.adversary.test_page import played


def text_of(parts):
    emit(parts, stream := io.StringIO())
    return stream.getvalue()


@pytest.fixture(scope="module")
def long_result():
    return played(Game(Winnow(attributes(2)), target="a1"), [("a2", False)] * 3000)


def test_a_long_run_shows_its_head_and_tail_and_how_to_see_the_rest(long_result):
    lines = str(long_result).splitlines()
    numbers = [int(line.split()[0]) for line in lines if "correct" in line]
    assert numbers == [*range(1, 11), *range(2993, 3001)]
    assert "2,982 more" in str(long_result) and "adversary show" in lines[-1]


def test_a_record_prints_whichever_module_it_came_from():
    path = str(DATA / "format-1-weights.json")
    program = f"from adversary.results.files import load; print(load({path!r}))"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert "Worst case" in subprocess.check_output(
        [sys.executable, "-c", program], env=environment, text=True
    )


def test_show_prints_rounds_before_it_has_laid_out_the_rest(long_result, monkeypatch):
    made, change_lines = [], trace_rows.change_lines
    monkeypatch.setattr(trace_rows, "change_lines", lambda *given: made.append(1) or change_lines(*given))
    for part in result_report(long_result, math.inf):
        if "correct" in text_of([part]):
            break
    assert 0 < len(made) < 300
    assert text_of(result_report(long_result, math.inf)).count("correct") == 3000


@dataclass
class Tenths:
    attributes: tuple[str, ...]

    def start(self):
        return dict.fromkeys(self.attributes, 1 / 3)

    def predict(self, w, x):
        return sum(w[a] for a in x) >= 1

    def update(self, w, x, label):
        return {a: v + 0.1 * (a in x) for a, v in w.items()}


@pytest.mark.parametrize("columns", range(50, 100, 7))
def test_no_line_ends_inside_a_number(columns, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns))
    result = played(Game(Tenths(attributes(2)), target="a1"), [("a1 a2", True)] * 2)
    table = text_of(result_report(result)).partition("change")[2]
    assert all(repr(number) in table for number in (1 / 3, 1 / 3 + 0.1, 1 / 3 + 0.1 + 0.1))


class Model:
    def __init__(self, n):
        self.w = [0.5] * n

    def predict(self, x):
        score = sum(w * v for w, v in zip(self.w, x, strict=True))
        return 1 if score > 0.75 else 0

    def update(self, x, y):
        self.w = [w + v * (y - self.predict(x)) for w, v in zip(self.w, x, strict=True)]


def test_a_trace_records_the_sum_and_the_threshold_of_a_threshold_learner_alone():
    def compared(learner):
        return [step.compared for step in played(Game(learner, target="a1"), [("a1", True)] * 2).trace.steps]

    assert compared(adapt(Model(2), attributes=attributes(2))) == [
        Compared(source="score > 0.75", left=left, sign=">", right="0.75") for left in ("0.5", "1.5")
    ]
    assert [(each.left, each.right) for each in compared(Winnow(attributes(3)))] == [("2", "3"), ("4", "3")]
    assert compared(Strikes(attributes(2))) == [None, None]


class Guarded(Model):
    def predict(self, x):
        if sum(x) < 1:
            return 0
        return int(any(w and v for w, v in zip(self.w, x, strict=True)))


class GuardedInline(Model):
    def predict(self, x):
        return int(sum(x) >= 1 and any(w and v for w, v in zip(self.w, x, strict=True)))


@pytest.mark.parametrize("model", [Guarded, GuardedInline])
def test_a_guard_is_not_shown_as_the_threshold(model):
    game = Game(adapt(model(2), form="list", labels="binary"), target="a1")
    assert played(game, [("a1", True)]).trace.steps[0].compared is None


@pytest.mark.slow
class ReturnsEarly(Model):
    def predict(self, x):
        if not any(x):
            return 0
        if sum(w * v for w, v in zip(self.w, x, strict=True)) > 0.75:
            return 1
        return 0


class ReturnsEarlyInline(Model):
    def predict(self, x):
        return int(sum(x) >= 1 and sum(w * v for w, v in zip(self.w, x, strict=True)) > 0.75)


@pytest.mark.parametrize("model", [ReturnsEarly, ReturnsEarlyInline])
def test_a_threshold_behind_a_guard_is_shown(model):
    game = Game(adapt(model(2), form="list", labels="binary"), target="a1")
    compared = played(game, [("a1", True)]).trace.steps[0].compared
    assert (compared.left, compared.right) == ("0.5", "0.75")


def test_a_table_of_a_sweep_is_utf_8_in_any_locale(spawn):
    Path("my.py").write_text(
        "from learners import Winnow\n\n\ndef make(attributes, tag: str):\n    return Winnow(attributes)\n"
    )
    arguments = "sweep", "my.py:make", "n=1", "tag=naïve,plain", "--format", "csv"
    out, _ = spawn(*arguments, env={"PYTHONIOENCODING": "ascii"}, text=False).communicate()
    assert "naïve" in out.decode()


def test_prove_tells_of_what_it_refuted_and_where_to_take_what_is_open(cli):
    assert "1 is refuted." in cli("prove", "elimination", "n=any", "k=any", "--bound", 1).text
    assert "`adversary search` looks" in cli("prove", "winnow", "n=4", "k=1", "--bound", 2).text


def test_a_page_is_utf_8_in_any_locale(spawn):
    arguments = "show", DATA / "format-1-weights.json", "--format", "html"
    out, _ = spawn(*arguments, env={"PYTHONIOENCODING": "ascii"}, text=False).communicate()
    assert ">←</button>" in out.decode()


def test_verdicts_and_limits_are_put_in_words(cli):
    text = cli("search", "winnow1", "n=3", "r=1", "--bound", "2.5").text
    assert "mistakes ≤ 2.5 is refuted in round 3." in text
    assert "limit: the most that the claim allows" in text and "Known to fail in some games: " in text
    assert "(erratum)" not in text and "(2.50)" not in text
    assert "found" not in cli("prove", "elimination", "n=2").text


def test_a_check_of_no_games_lets_nothing_survive():
    result = check(Game(Winnow(attributes(2)), target="a1"), runs=1)
    text = text_of(check_report(replace(result, statistics={"runs": 0})))
    assert "untested" in text and "survived." not in text.splitlines()[0]


def test_check_leaves_nothing_behind(spawn, tmp_path):
    assert spawn("check", "winnow", "n=2", "--runs", 3).wait() == 0
    assert list(tmp_path.iterdir()) == []


def test_an_ascii_locale_gets_ascii_symbols(spawn):
    out, _ = spawn("show", DATA / "format-1-weights.json", env={"PYTHONIOENCODING": "ascii"}).communicate()
    assert "mistakes <= " in out and "2->4" in out and "\\u" not in out


def test_a_closed_pipe_is_no_refutation(spawn, long_result, tmp_path):
    save(long_result, tmp_path / "long.json")
    for form in ("table", "json"):
        process = spawn("show", "long.json", "--format", form)
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (141, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("form", ["table", "pytest"])
def test_a_full_disk_is_named(spawn, form):
    with open("/dev/full", "w") as full:
        process = spawn("show", DATA / "format-1-weights.json", "--format", form, stdout=full)
        assert (process.wait(), process.stderr.read().count("No space left on device")) == (2, 1)


def test_every_translation_consults_the_clock():
    """Large budgets need thousands of translations of the rules, none of which has anything symbolic in it."""

    def clock():
        raise OutOfBudget(Stop.TIME)

    with pytest.raises(OutOfBudget):
        Translator(clock).translate(abs, [1])


@pytest.mark.parametrize("own", ["learners.py", "proofs/__init__.py"])
def test_a_users_module_that_hides_ours_is_named(spawn, tmp_path, own):
    (tmp_path / own).parent.mkdir(exist_ok=True)
    (tmp_path / own).write_text("")
    process = spawn("list")
    assert process.wait() == 2
    assert f"{own.partition('/')[0]} has the name of mistakebound's own package" in process.stderr.read()
    imported = subprocess.run(
        [sys.executable, "-c", "import adversary"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "ImportError" in imported.stderr and "Rename it" in imported.stderr


@pytest.mark.parametrize("reference", ["mine.py:Mine", "learners:Mine"])
def test_a_users_module_that_ours_hides_is_named(cli, reference):
    Path("learners.py").write_text("class Mine: pass")
    Path("mine.py").write_text("from learners import Mine")
    output = cli("search", reference, "n=2")
    assert (output.code, "learners.py has the name of mistakebound's own package" in output.err) == (2, True)
