"""The search of mutable classes with floats and no flags, as whole processes.

    python benchmarks/models.py [Plain=BASELINE] [Untranslated=BASELINE]

A baseline is a Python file that takes a learner's file, its name, n and k, and prints the worst case first. It is timed
beside the games of that learner.
"""

import sys
from pathlib import Path
from statistics import median

from measuring import adversary, heading, measure, row

ROOT = Path(__file__).parents[1]
GAMES = [
    "driving.py:ClassCounter n=3 k=1",
    "driving.py:LazyView n=3 k=1 --form numpy",
    "bookkeeping.py:Counting n=3 k=1",
    "ordinary.py:Logged n=6 k=2",
    "ordinary.py:Sliced n=5 k=2",
    "ordinary.py:Plain n=16 k=2",
]
BESIDE_BASELINES = [  # with k=2
    ("benchmarks/plain_winnow.py", "Untranslated", 5),
    *(("tests/cases/ordinary.py", "Plain", n) for n in (5, 8, 9)),
]
RUNS = 3


def search(game):
    runs = [adversary(f"search {ROOT}/{game} --time 300") for _ in range(RUNS)]
    result, seconds = runs[0][1], median(measured.seconds for measured, _ in runs)
    worst = result["lower"] if result["status"] == "exact" else result["status"]
    row(f"`{game.partition(':')[2]}`", worst, f"{result['statistics'].get('states', 0):,}", f"{seconds:.1f}")


def baseline(path, file, name, n):
    runs = [measure([sys.executable, path, ROOT / file, name, str(n), "2"]) for _ in range(RUNS)]
    seconds = median(measured.seconds for measured in runs)
    row(f"{Path(path).name} on the same", runs[0].output.split()[0], "", f"{seconds:.1f}")


if __name__ == "__main__":
    baselines = dict(word.split("=", 1) for word in sys.argv[1:])
    heading("`adversary search`", "Worst case", "Positions", f"Seconds, the median of {RUNS}")
    for game in GAMES:
        search(f"tests/cases/{game}")
    for file, name, n in BESIDE_BASELINES:
        search(f"{file}:{name} n={n} k=2")
        if name in baselines:
            baseline(baselines[name], file, name, n)
