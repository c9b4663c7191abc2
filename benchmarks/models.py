"""The search of mutable classes with floats and no flags, as whole processes.

python benchmarks/models.py [BASELINE ...]

A baseline is a Python file that takes a learner's file, its name, n and k, and prints the worst case first. Each is
timed beside the games of `Plain`.
"""

import sys
from pathlib import Path
from statistics import median

from measuring import adversary, heading, measure, row

CASES = Path(__file__).parents[1] / "tests" / "cases"
GAMES = [
    "driving.py:Winnow n=5 k=2",
    "driving.py:ClassCounter n=3 k=1",
    "driving.py:LazyView n=3 k=1 --form numpy",
    "driving.py:Winnow n=2 k=1",
    "bookkeeping.py:Counting n=3 k=1",
    "ordinary.py:Logged n=6 k=2",
    "ordinary.py:Sliced n=5 k=2",
    "ordinary.py:Plain n=16 k=2",
]
BESIDE_BASELINES = (5, 6, 8, 9)  # n, with k=2
RUNS = 5


def search(game):
    runs = [adversary(f"search {CASES}/{game} --time 300") for _ in range(RUNS)]
    result, seconds = runs[0][1], median(measured.seconds for measured, _ in runs)
    worst = result["lower"] if result["status"] == "exact" else result["status"]
    row(f"`{game.partition(':')[2]}`", worst, f"{result['statistics'].get('states', 0):,}", f"{seconds:.1f}")


def baseline(path, n):
    runs = [measure([sys.executable, path, CASES / "ordinary.py", "Plain", str(n), "2"]) for _ in range(RUNS)]
    seconds = median(measured.seconds for measured in runs)
    row(f"{Path(path).name} on the same", runs[0].output.split()[0], "", f"{seconds:.1f}")


if __name__ == "__main__":
    heading("`adversary search`", "Worst case", "Positions", f"Seconds, the median of {RUNS}")
    for game in GAMES:
        search(game)
    for n in BESIDE_BASELINES:
        search(f"ordinary.py:Plain n={n} k=2")
        for path in sys.argv[1:]:
            baseline(path, n)
