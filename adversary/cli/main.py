"""This module is the entry point. It may start Python again, so it imports the commands only after that."""

import atexit
import gc
import io
import os
import signal
import sys
import traceback
from typing import NoReturn

from adversary.cli import exits
from adversary.workers.hash_seeds import restart_with_fixed_seed


def main(arguments: list[str] | None = None) -> None:
    """Run one command and exit. With no `arguments` the command line is read, and the process is taken to be ours."""
    if arguments is None:
        restart_with_fixed_seed()
        gc.set_threshold(100_000, 20, 100)  # imports keep most of what they allocate
        # By default numpy's threads spin for a tenth of a second after it is imported, and after each product.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
        atexit.register(gc.freeze)  # or Python would go through every object several times as it exits
    from adversary.cli.commands import app

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="adversary")
    except Exception as error:
        _fail(error)


def _fail(error: Exception) -> NoReturn:
    """Print an error and exit: with its message alone if the input was bad, and with a traceback if the fault is ours."""
    from adversary.reports.terminal.widgets import spelled
    from learners.errors import InvalidInput, from_the_disk

    if (refusal := from_the_disk(error)) is not None:
        exits.drop_unwritten_output()
        error = refusal
    if isinstance(error, InvalidInput):
        print("error:", "\n".join(map(spelled, str(error).split("\n"))), file=sys.stderr)
        sys.exit(exits.BAD_INPUT)
    traceback.print_exception(error)
    print("This is a fault in mistakebound. Please report it with the command that you ran.", file=sys.stderr)
    sys.exit(exits.INTERNAL_ERROR)
