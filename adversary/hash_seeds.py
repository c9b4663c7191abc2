"""The hash seeds that learners are run under."""

import os
import sys

# Under these two, a set of up to four of a1..a8 goes through them in rising and in falling order.
RISING, FALLING = "12778773", "6351863"


def opposite_seed() -> str:
    """One under which sets have another order than they have in this process."""
    return FALLING if next(iter({"a1", "a2"})) == "a1" else RISING


def restart_with_fixed_seed() -> None:
    """A seed can only be chosen as Python starts. Without this, a faulty learner's verdict would be left to chance."""
    if os.environ.get("PYTHONHASHSEED") != RISING and os.name == "posix":
        os.execve(
            sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"PYTHONHASHSEED": RISING}
        )
