"""No output replaces an input, and a result survives a failure or a stop."""

import json
import signal
import stat
import sys
import time
from pathlib import Path
from random import Random

import psutil
import pytest
from river import linear_model, preprocessing
from sklearn.linear_model import Perceptron

from adversary import load
from tests.cases import driving

GAME = "n=2", "k=1"
FULL = pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full")


def table(rows, width=5):
    random = Random(0)
    cells = [[random.randint(0, 1) for _ in range(width)] for _ in range(rows)]
    lines = [",".join(map(str, [*row, row[0] | row[2]])) for row in cells]
    Path("d.csv").write_text("\n".join([",".join([*(f"a{i + 1}" for i in range(width)), "label"]), *lines]))
    return [(row, bool(row[0] | row[2])) for row in cells]


@pytest.fixture
def files():
    Path("helping_hand.py").write_text(Path(driving.__file__).read_text())
    Path("mine.py").write_text(
        "import importlib, json\nWinnow = importlib.import_module('helping' + '_hand').Winnow\n"
        "try:\n    SETTINGS = json.load(open('settings.json'))\nexcept Exception:\n    pass\n"
    )
    Path("settings.json").write_text("{}")
    Path("link.py").symlink_to("mine.py")
    table(10)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    yield
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("output", ["mine.py", "link.py", "helping_hand.py", "settings.json"])
@pytest.mark.parametrize(
    "command",
    [("search", "--out"), ("search", "--certificate"), ("prove", "--write-claims"), ("check", "--out")],
)
def test_no_output_is_a_file_that_the_learner_comes_from(cli, files, command, output):
    refused = cli(command[0], "mine.py:Winnow", *GAME, command[1], output)
    assert (refused.code, "would replace" in refused.err) == (2, True)


def test_nor_the_data_or_the_trace(cli, files):
    assert cli("search", "winnow", *GAME, "--out", "w.json").code == 0
    saved = Path("w.json").read_bytes()
    commands = [
        ("replay", "w.json", "--out", "w.json"),
        ("show", "w.json", "--out", "w.json"),
        ("run", "winnow", "d.csv", "--out", "d.csv"),
        ("search", "winnow", "--data", "d.csv", "--out", "d.csv"),
    ]
    assert [cli(*command).code for command in commands] == [2] * 4
    assert Path("w.json").read_bytes() == saved


def test_a_replaced_file_keeps_its_mode(cli):
    Path("private.json").touch(0o600)
    assert cli("search", "winnow", *GAME, "--out", "private.json").code == 0
    assert (stat.S_IMODE(Path("private.json").stat().st_mode), load("private.json").lower) == (0o600, 1)


@FULL
@pytest.mark.parametrize(
    "command",
    [
        ("search", "winnow", *GAME, "--certificate"),
        ("prove", "elimination", "n=any", "--certificate"),
        ("prove", "elimination", *GAME, "--write-claims"),
    ],
)
def test_a_file_that_cannot_be_written_leaves_the_result_printed_and_saved(cli, command):
    output = cli(*command, "/dev/full", "--out", "keep.json", "--json", "--time", 200)
    assert (output.code, "cannot write" in output.err) == (2, True)
    assert output.json == json.loads(Path("keep.json").read_text())


@FULL
def test_so_does_a_plot(cli):
    table(10)
    Path("full.png").symlink_to("/dev/full")
    output = cli("run", "winnow", "d.csv", "--plot", "full.png", "--out", "keep.json", "--json")
    assert (output.code, load("keep.json").lower) == (2, output.json["lower"])


SLOW = """
import time
from pathlib import Path
from tests.cases.driving import Winnow

class Slow(Winnow):
    t = 0
    def update(self, x, y):
        if x == [1] * len(x):
            Path("playing").touch()
        time.sleep(0.001)
        self.t += 1
        super().update(x, y)
"""


@pytest.mark.parametrize("stop", ["time", signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_saves_the_rounds_that_were_played(spawn, stop):
    Path("my.py").write_text(SLOW)
    table(30_000, width=8)
    process = spawn("run", "my.py:Slow", "d.csv", "--out", "o.json", *["--time", 8] * (stop == "time"))
    while stop != "time" and not Path("playing").exists():
        assert process.poll() is None
        time.sleep(0.05)
    if stop != "time":
        process.send_signal(stop)
    process.communicate()
    result = load("o.json")
    assert process.returncode == (0 if stop == "time" else 130)
    assert (
        result.statistics["rounds"] == len(result.trace.steps) < 30_000 and result.lower == result.trace.total
    )


def test_sigterm_prints_the_best_so_far(spawn):
    Path("my.py").write_text(SLOW)
    process = spawn("search", "my.py:Slow", "n=12", "k=3", "--time", 600, "--json", "--out", "o.json")
    # The search starts processes of its own only once it has a first result.
    while not (Path("playing").exists() and psutil.Process(process.pid).children(recursive=True)[1:]):
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(signal.SIGTERM)
    printed = json.loads(process.communicate()[0])
    assert (process.returncode, printed["status"], load("o.json").lower) == (130, "open", printed["lower"])


BUILT_BY_FUNCTIONS = """
from river import linear_model, preprocessing
from sklearn.linear_model import Perceptron

def pipeline():
    return preprocessing.StandardScaler() | linear_model.LogisticRegression()

def perceptron():
    return Perceptron(random_state=0)
"""


@pytest.mark.slow
def test_run_drives_what_a_function_builds_as_its_library_does(cli):
    Path("models.py").write_text(BUILT_BY_FUNCTIONS)
    pipeline, perceptron = (
        preprocessing.StandardScaler() | linear_model.LogisticRegression(),
        Perceptron(random_state=0),
    )
    expected = [0, 0]
    for number, (row, label) in enumerate(table(60)):
        x = {f"a{i + 1}": bit for i, bit in enumerate(row)}
        expected[0] += pipeline.predict_one(x) != label
        expected[1] += (number > 0 and perceptron.predict([row])[0]) != label
        pipeline.learn_one(x, label)
        perceptron.partial_fit([row], [int(label)], classes=[0, 1])
    found = [
        cli("run", f"models.py:{name}", "d.csv", "--json").json["lower"]
        for name in ("pipeline", "perceptron")
    ]
    assert found == expected
