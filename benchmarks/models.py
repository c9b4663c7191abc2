"""The search of mutable models that are not translated, which plays every round on the one live model.

python benchmarks/models.py [COMMAND]

A command, such as another search of the first game, is timed beside them.
"""

import sys
from pathlib import Path
from statistics import median

from measuring import adversary, heading, measure, row

CASES = Path(__file__).parents[1] / "tests" / "cases" / "driving.py"
GAMES = ["Winnow n=5 k=2", "ClassCounter n=3 k=1", "LazyView n=3 k=1 --form numpy", "Winnow n=2 k=1"]
RUNS = 5

if __name__ == "__main__":
    heading("`adversary search`", "Worst case", "Positions", f"Seconds, the median of {RUNS}")
    beside = []
    for game in GAMES:
        seconds = []
        for _ in range(RUNS):
            measured, result = adversary(f"search {CASES}:{game} --time 300")
            seconds.append(measured.seconds)
            if sys.argv[1:] and game == GAMES[0]:
                beside.append(measure(sys.argv[1:]).seconds)
        worst = result["lower"] if result["status"] == "exact" else result["status"]
        row(f"`{game}`", worst, f"{result['statistics']['states']:,}", f"{median(seconds):.1f}")
    if beside:
        row("The other command", "", "", f"{median(beside):.1f}")
