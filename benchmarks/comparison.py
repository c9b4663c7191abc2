"""The product beside SPIN, plain z3, plain Hypothesis and a memoised search, each on one core.

python benchmarks/comparison.py [SECONDS]
"""

import re
import shutil
import sys
from pathlib import Path

from baselines import TOOLS
from measuring import adversary, cost, heading, measure, row

GAMES = [("winnow", 8, 1), ("winnow1", 8, 2), ("winnow", 32, 2)]


def compare(learner, n, k, seconds):
    game = f"{learner} n={n} k={k}"
    measured, result = adversary(f"search {game} --time {seconds} --workers 1", one_core=True)
    row(
        f"`{game}`",
        "mistakebound",
        result["lower"],
        "yes" if result["status"] == "exact" else "no",
        *cost(measured),
    )
    for tool in TOOLS:
        if tool == "spin" and not shutil.which("spin"):
            row("", tool, "not installed", "", "", "")
            continue
        command = [
            sys.executable,
            Path(__file__).with_name("baselines.py"),
            tool,
            learner,
            str(n),
            str(k),
            str(seconds),
        ]
        measured = measure(command, limit=seconds, one_core=True)
        best = max(map(int, re.findall(r"^best (\d+)", measured.output, re.MULTILINE)), default=0)
        row("", tool, best, "yes" if measured.output.endswith("proved\n") else "no", *cost(measured))


if __name__ == "__main__":
    heading("Game", "Tool", "Mistakes", "Proved worst", "Seconds", "MB")
    for game in GAMES:
        compare(*game, seconds=int(sys.argv[1]) if len(sys.argv) > 1 else 30)
