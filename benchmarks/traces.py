"""How soon `show` begins on a long trace, and how long the HTML page takes to step in a short run and a long one."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from data import generate
from measuring import heading, row

sys.path.append(str(Path(__file__).parents[1]))
from tests.support.browsers import Page, started

ADVERSARY = [sys.executable, "-m", "adversary"]
STRIKES = f"{Path(__file__).parents[1] / 'examples' / 'strikes.py'}:Strikes"
# Reading a height makes the browser lay the page out, so that this is counted too.
STEPPING = """async () => {
  const times = [];
  for (let step = 0; step < 200; step++) {
    const key = document.querySelector("#forward").disabled ? "Home" : "ArrowRight";
    await new Promise(requestAnimationFrame);
    const began = performance.now();
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    document.body.offsetHeight;
    times.push(performance.now() - began);
  }
  return times.reduce((a, b) => a + b) / times.length;
}"""


def quietly(*arguments):
    subprocess.run([*ADVERSARY, *arguments], stdout=subprocess.DEVNULL, check=True)


def showing(folder):
    heading("`adversary show`", "Seconds to the first line", "Seconds to the last")
    generate(folder / "rows.libsvm", 90_000)
    quietly("run", "monotone-disjunction", folder / "rows.libsvm", "--out", folder / "long.json")
    began = time.perf_counter()
    with subprocess.Popen([*ADVERSARY, "show", folder / "long.json"], stdout=subprocess.PIPE) as shown:
        shown.stdout.readline()
        first = time.perf_counter() - began
        shown.stdout.read()
    row("90,000 rounds, 36 MB", f"{first:.1f}", f"{time.perf_counter() - began:.1f}")


def stepping(folder):
    heading("The page of", "Rounds", "Milliseconds a step")
    with started("chromium") as browser:
        for name, learner, size in (
            ("winnow", "winnow", 8),
            ("winnow", "winnow", 256),
            ("Strikes", STRIKES, 220),
        ):
            quietly("search", learner, f"n={size}", "k=2", "--out", folder / "run.json")
            quietly("show", folder / "run.json", "--format", "html", "--out", folder / "run.html")
            page = Page(browser, (folder / "run.html").as_uri())
            row(f"`{name} n={size} k=2`", page.text("#length"), f"{page.evaluate(f'({STEPPING})()'):.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        showing(Path(scratch))
        stepping(Path(scratch))
