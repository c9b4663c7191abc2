"""The tools that one would otherwise use, each on a hand-written model of Winnow or Winnow1.

    python benchmarks/baselines.py spin|z3|hypothesis|memoised winnow|winnow1 N K SECONDS

Each prints `best M` whenever it improves, and `proved` if it finishes. All of them are told what the
product has to find out or test: that the first attributes may stand for any target of that size, and
that only mistakes change the state. Weights are integers, scaled so that halving stays exact.
"""

import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

SCALE = {"winnow": 2**20, "winnow1": 1}
FIRST = {"winnow": 2 * 2**20, "winnow1": 1}

PROMELA = """
int w[{n}] = {first};
byte size, mistakes, i;
bool x[{n}], label;
int sum;
c_decl {{ int best = 0; }}
active proctype game() {{
    select(size : 0 .. {k});
end: do :: atomic {{
        do :: i < {n} -> if :: x[i] = 1; sum = sum + w[i]; label = label || i < size :: skip fi; i++
           :: else -> break od;
        d_step {{
            if :: (sum > {threshold}) != label ->
                    mistakes++;
                    c_code {{ if (now.mistakes > best) {{ best = now.mistakes; printf("best %d\\n", best); fflush(stdout); }} }};
                    for (i : 0 .. {n} - 1) {{
                        if :: x[i] && label -> w[i] = w[i] * 2
                           :: x[i] && !label -> assert({exact}); w[i] = {demoted}
                           :: else fi
                    }}
               :: else fi;
            for (i : 0 .. {n} - 1) {{ x[i] = 0 }};
            i = 0; sum = 0; label = 0
        }}
    }} od
}}
"""


def spin(learner, n, k, seconds):
    halves = learner == "winnow"
    model = PROMELA.format(
        n=n,
        k=k,
        first=FIRST[learner],
        threshold=n * SCALE[learner],
        demoted="w[i] / 2" if halves else "0",
        exact="w[i] % 2 == 0" if halves else "true",
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "game.pml").write_text(model)
        subprocess.run(["spin", "-a", "game.pml"], cwd=folder, check=True)
        subprocess.run(
            ["gcc", "-O2", "-w", "-DSAFETY", "-DNOREDUCE", "-o", "pan", "pan.c"], cwd=folder, check=True
        )
        with subprocess.Popen(
            ["./pan", "-m100000", "-w22"], cwd=folder, stdout=subprocess.PIPE, text=True
        ) as pan:
            report = "".join(print(line, end="", flush=True) or line for line in pan.stdout)
    return "errors: 0" in report and "depth too small" not in report and "not completed" not in report


def step(learner, w, x, size):
    """The next weights, or None if this example is no mistake."""
    label = bool(x & (1 << size) - 1)
    if (sum(v for i, v in enumerate(w) if x >> i & 1) > len(w) * SCALE[learner]) == label:
        return None
    lowered = (lambda v: v // 2) if learner == "winnow" else (lambda v: 0)
    return tuple((v * 2 if label else lowered(v)) if x >> i & 1 else v for i, v in enumerate(w))


def memoised(learner, n, k, seconds):
    best = 0

    @cache
    def worst(w, size):
        nonlocal best
        value = max(
            (1 + worst(after, size) for x in range(1 << n) if (after := step(learner, w, x, size))), default=0
        )
        if value > best:
            print("best", best := value, flush=True)
        return value

    for size in range(k, -1, -1):
        worst((FIRST[learner],) * n, size)
    return True


def hypothesis(learner, n, k, seconds):
    from hypothesis import HealthCheck, given, settings, target
    from hypothesis import strategies as st

    best = 0

    @settings(
        max_examples=10**9,
        database=None,
        deadline=None,
        derandomize=True,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.lists(st.integers(0, (1 << n) - 1), max_size=200))
    def play(examples):
        nonlocal best
        w, mistakes = (FIRST[learner],) * n, 0
        for x in examples:
            if after := step(learner, w, x, k):
                w, mistakes = after, mistakes + 1
        if mistakes > best:
            print("best", best := mistakes, flush=True)
        target(mistakes)

    play()


def z3(learner, n, k, seconds):
    """Unrolls one mistake a step, on bit-vectors wide enough for every sum."""
    import z3

    width = (4 * n * n * SCALE[learner]).bit_length() + 1
    solver, deadline = z3.SolverFor("QF_BV"), time.monotonic() + seconds
    relevant = [z3.Bool(f"relevant{i}") for i in range(k)]
    w = [z3.BitVecVal(FIRST[learner], width)] * n
    for depth in range(1, 1000):
        x = [z3.Bool(f"x{depth}_{i}") for i in range(n)]
        label = z3.Or([z3.And(on, has) for on, has in zip(relevant, x, strict=False)])
        total = z3.Sum([z3.If(has, v, z3.BitVecVal(0, width)) for has, v in zip(x, w, strict=True)])
        solver.add(z3.UGT(total, n * SCALE[learner]) != label)
        lowered = [z3.LShR(v, 1) if learner == "winnow" else z3.BitVecVal(0, width) for v in w]
        w = [z3.If(has, z3.If(label, v << 1, low), v) for has, v, low in zip(x, w, lowered, strict=True)]
        solver.set(timeout=max(1, int(1000 * (deadline - time.monotonic()))))
        if (answer := solver.check()) != z3.sat:
            return answer == z3.unsat
        print("best", depth, flush=True)
    return False


TOOLS = {"spin": spin, "z3": z3, "hypothesis": hypothesis, "memoised": memoised}

if __name__ == "__main__":
    tool, learner, *numbers = sys.argv[1:]
    if TOOLS[tool](learner, *map(int, numbers)):
        print("proved")
