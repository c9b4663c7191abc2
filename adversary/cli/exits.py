"""The exit codes other than 0, and a way to keep Python from changing them."""

import os
import sys

REFUTED = 1
BAD_INPUT = 2
LEFT_OPEN = 3
INTERNAL_ERROR = 70
INTERRUPTED = 130
CLOSED_PIPE = 141  # as a shell reports SIGPIPE


def drop_unwritten_output() -> None:
    """Discard what standard output still holds. Python would try to write it as it exits, and change the exit code."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
