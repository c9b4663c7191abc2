"""The entry point. It may start Python again, so it imports the commands only after that."""

import io
import signal
import sys
import traceback
from typing import NoReturn

from adversary.cli import exits
from adversary.workers.hash_seeds import restart_with_fixed_seed


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        restart_with_fixed_seed()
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
    from adversary.reports.terminal.widgets import spelled
    from learners.errors import InvalidInput, full_disk

    if (refusal := full_disk(error)) is not None:
        exits.drop_unwritten_output()
        error = refusal
    if isinstance(error, InvalidInput):
        print("error:", "\n".join(map(spelled, str(error).split("\n"))), file=sys.stderr)
        sys.exit(exits.BAD_INPUT)
    traceback.print_exception(error)
    print("This is a fault in mistakebound. Please report it with the command that you ran.", file=sys.stderr)
    sys.exit(exits.INTERNAL_ERROR)
