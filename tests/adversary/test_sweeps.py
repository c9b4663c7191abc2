import csv
import io
import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from adversary import sweep
from adversary.jobs.sweep.grid import cells_of
from learners import InvalidInput

LEARNER = """
import os, time
from pathlib import Path
from learners import Elimination
from helper import TROUBLE

class Mine(Elimination):
    def start(self):
        trouble = TROUBLE.get(len(self.attributes))
        if trouble == "crash":
            os._exit(3)
        while trouble == "hang" or (trouble and not Path(trouble).exists()):
            Path(f"{trouble}.waiting").touch()
            time.sleep(0.05)
        return super().start()
"""
SWEEP = ("sweep", "my.py:Mine", "n=1..4", "k=1", "--json")


def write_learner(folder, trouble):
    (folder / "my.py").write_text(LEARNER)
    (folder / "helper.py").write_text(f"TROUBLE = {trouble!r}")


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def values(printed):
    return [(cell["status"], cell["lower"]) for cell in json.loads(printed)["cells"]]


def test_grids():
    assert cells_of({"n": "1,3..4", "R": "'a,b'; ~a1"}) == (
        ["n"],
        [{"n": n, "R": "'a,b'; ~a1"} for n in "134"],
    )


@pytest.mark.parametrize("text", ["4..2", "1..", "1..1000000000", ",", "1..3:0", "1/2..3"])
def test_bad_grids(text):
    with pytest.raises(InvalidInput):
        cells_of({"n": text})


@pytest.mark.slow
def test_tables_and_plots(cli):
    command = ("sweep", "winnow", "n=2,4", "k=2", "--out-dir", "cells")
    assert "4 6 14 8 exact proved" in cli(*command, "--plot", "p.png").text
    for suffix, signature in (("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")):
        output = cli(*command, "--format", "csv", "--claim", "valiant-3.1-fn", "--plot", f"p.{suffix}")
        assert Path(f"p.{suffix}").read_bytes().startswith(signature)
    assert [(row["n"], row["limit"], row["slack"]) for row in csv.DictReader(io.StringIO(output.out))] == [
        ("2", "2", "0"),
        ("4", "4", "0"),
    ]
    assert "2 of 2 cells were already" in output.err
    assert cli("show", next(Path("cells").iterdir())).code == 0
    assert cli("sweep", "winnow", "n=2", "--bound", 0).code == 1
    assert "Did you mean winnow" in cli("sweep", "winow", "n=2").err


@pytest.mark.parametrize("text", ["winnow --colour red", "winnow 'n", "winnow --help"])
def test_a_game_given_as_text_is_refused_as_on_the_command_line(text):
    with pytest.raises(InvalidInput, match="as a learner and the flags of a game"):
        sweep(text, n=[2, 3])


def test_text_stays_text_in_csv(cli):
    Path("my.py").write_text(
        "from learners import Elimination\ndef make(attributes, tag: str): return Elimination(attributes)"
    )
    output = cli("sweep", "my.py:make", "n=1", "tag==1+1,<b>naïve", "--format", "csv")
    assert [row["tag"] for row in csv.DictReader(io.StringIO(output.out))] == ["'=1+1", "<b>naïve"]


@pytest.mark.slow
def test_a_cell_that_crashes_or_hangs_is_marked_and_the_rest_finish(cli, tmp_path):
    write_learner(tmp_path, {2: "crash", 3: "hang"})
    output = cli(*SWEEP, "--time", 8)
    assert (output.code, values(output.out)) == (
        2,
        [("exact", 1), ("error", None), ("error", None), ("exact", 4)],
    )
    assert "out of time" in output.json["cells"][2]["note"]


@pytest.mark.slow
def test_a_killed_sweep_resumes_and_a_changed_learner_does_not(spawn, cli, tmp_path):
    write_learner(tmp_path, {4: "go"})
    process = spawn(*SWEEP, "--out-dir", "cells", "--time", 200)
    wait_for(lambda: len(list(tmp_path.glob("cells/*.json"))) == 3 and (tmp_path / "go.waiting").exists())
    family = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(signal.SIGKILL)
    wait_for(lambda: all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in family))
    (tmp_path / "go").touch()
    output = cli(*SWEEP, "--out-dir", "cells")
    assert ("3 of 4 cells" in output.err, values(output.out)) == (True, [("exact", n) for n in range(1, 5)])
    write_learner(tmp_path, {})
    assert "already" not in cli("sweep", "my.py:Mine", "n=1", "k=1", "--out-dir", "cells").err


def test_a_change_to_a_file_in_another_folder_makes_a_cell_stale(cli, tmp_path):
    (tmp_path / "lib").mkdir()
    Path("my.py").write_text("import sys\nsys.path.append('lib')\nfrom settings import Mine")
    for learner, worst in (("Elimination", 2), ("Winnow1", 0)):
        Path("lib/settings.py").write_text(f"from learners import {learner} as Mine")
        assert values(cli("sweep", "my.py:Mine", "n=2", "k=0", "--out-dir", "cells", "--json").out) == [
            ("exact", worst)
        ]


@pytest.mark.parametrize(
    "reading",
    [
        "next(ThreadPoolExecutor().map(Path.read_text, [Path('old')]))",
        "Path('new.txt').exists()",
        "sorted(Path('lib').glob('*'))",
        "sorted(Path('missing').glob('*'))",
        "import contextlib, numpy\nwith contextlib.suppress(OSError): numpy.loadtxt('new' + '.txt'.lower())",
    ],
)
def test_other_ways_to_read_files_make_a_cell_stale(cli, reading):
    Path("lib").mkdir()
    Path("old").write_text("1")
    Path("my.py").write_text(
        f"from concurrent.futures import ThreadPoolExecutor\nfrom pathlib import Path\nfrom learners import Elimination\n{reading}"
    )
    command = "sweep", "my.py:Elimination", "n=1", "k=1", "--out-dir", "cells"
    assert ["already" in cli(*command).err for _ in range(2)] == [False, True]
    Path("missing").mkdir()
    for name in ("old", "new.txt", "lib/new"):
        Path(name).write_text("2")
    assert "already" not in cli(*command).err


@pytest.mark.parametrize("change", [Path.touch, Path.unlink])
def test_a_learner_that_asks_whether_a_file_exists_is_searched_again(cli, change):
    Path("my.py").write_text(
        "from pathlib import Path\nfrom learners import Elimination, Winnow1\n"
        "Mine = Winnow1 if Path('flag').exists() else Elimination"
    )
    if change is Path.unlink:
        Path("flag").touch()
    command = "sweep", "my.py:Mine", "n=2", "k=0", "--out-dir", "cells", "--json"
    before = values(cli(*command).out)
    change(Path("flag"))
    assert sorted(before + values(cli(*command).out)) == [("exact", 0), ("exact", 2)]


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_values_when_a_worker_dies(spawn, tmp_path):
    elsewhere, gate = tmp_path / "workers", tmp_path / "go"
    elsewhere.mkdir()
    write_learner(tmp_path, dict.fromkeys((3, 4), str(gate)))
    options = {"cwd": elsewhere, "stderr": subprocess.DEVNULL}
    local = [
        "--host",
        "127.0.0.1",
        "--scheduler-file",
        "scheduler.json",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    ]
    cluster = [
        subprocess.Popen(
            [sys.executable, "-m", "distributed.cli.dask_scheduler", "--port", "0", *local], **options
        )
    ]
    try:
        for _ in range(2):
            cluster.append(
                subprocess.Popen(
                    [
                        sys.executable,
                        "-m",
                        "distributed.cli.dask_worker",
                        "--nthreads",
                        "1",
                        "--no-nanny",
                        *local,
                    ],
                    **options,
                )
            )
        wait_for(
            lambda: (elsewhere / "scheduler.json").exists() and (elsewhere / "scheduler.json").stat().st_size
        )
        address = json.loads((elsewhere / "scheduler.json").read_text())["address"]
        process = spawn(*SWEEP, "--scheduler", address, "--time", 200)
        wait_for(lambda: os.path.exists(f"{gate}.waiting") and psutil.Process(cluster[1].pid).children())
        cluster[1].kill()
        gate.touch()
        printed = process.communicate(timeout=120)[0]
        assert values(printed) == [("exact", n) for n in range(1, 5)]
        assert "hash-independent" not in printed  # the second process found the learner's files too
    finally:
        for member in cluster:
            member.kill()
            member.wait()


def test_a_cluster_with_no_workers_says_so(cli, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr("adversary.jobs.sweep.cells._SECONDS_FOR_A_WORKER", 1)
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        output = cli("sweep", "winnow", "n=2", "--scheduler", cluster.scheduler_address)
    assert (output.code, "has had no workers" in output.err) == (2, True)


@pytest.mark.slow
def test_a_cluster_whose_only_worker_stops_says_so_and_keeps_what_is_done(cli, monkeypatch, tmp_path):
    from distributed import LocalCluster

    monkeypatch.setattr("adversary.jobs.sweep.cells._SECONDS_FOR_A_WORKER", 1)
    write_learner(tmp_path, {3: str(gate := tmp_path / "go")})
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=4, **local) as cluster:

        def stop_the_worker():
            wait_for(
                lambda: os.path.exists(f"{gate}.waiting") and len(list(tmp_path.glob("cells/*.json"))) == 3
            )
            cluster.scale(0)

        threading.Thread(target=stop_the_worker, daemon=True).start()
        output = cli(*SWEEP, "--scheduler", cluster.scheduler_address, "--time", 200, "--out-dir", "cells")
    assert (output.code, "has had no workers" in output.err) == (2, True)
    assert [status for status, _ in values(output.out)] == ["exact", "exact", "error", "exact"]
