"""Running a command as a whole process, and printing Markdown tables of what it cost."""

import json
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

import psutil


class Measured(NamedTuple):
    output: str
    seconds: float
    megabytes: float  # the peak resident memory of the process and its children together


def measure(command, limit=None, one_core=False, cwd=None):
    with tempfile.TemporaryFile("w+") as output:
        began = time.perf_counter()
        process = psutil.Popen(command, stdout=output, stderr=subprocess.STDOUT, cwd=cwd)
        if one_core:
            process.cpu_affinity(process.cpu_affinity()[-1:])
        peak = 0
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                if limit is not None and time.perf_counter() - began > limit:
                    for member in family:
                        member.kill()
            with suppress(psutil.TimeoutExpired):
                process.wait(0.05)
        seconds = time.perf_counter() - began
        output.seek(0)
        return Measured(output.read(), seconds, peak / 2**20)


def adversary(arguments, **options):
    """The measurement of one command, and the JSON that it printed."""
    measured = measure([sys.executable, "-m", "adversary", *shlex.split(arguments), "--json"], **options)
    return measured, json.loads(measured.output)


def heading(*columns):
    print()
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |", flush=True)


def cost(measured):
    return f"{measured.seconds:.1f}", f"{measured.megabytes:.0f}"
