"""The hash seeds that learners are run under."""

import os
import sys

# Under these two, a set of up to four of a1..a8 goes through them in rising and in falling order.
RISING, FALLING = "12778773", "6351863"
# Two other words come in both orders under those and these, in all but one case in a hundred.
MORE_SEEDS = list("123456")


def own_seed() -> str:
    """The seed of this process, if it has a fixed one."""
    return os.environ.get("PYTHONHASHSEED") or RISING


def other_seeds() -> list[str]:
    """Between them and this process's own, any two of those attributes come in both orders."""
    return [seed for seed in (FALLING, RISING) if seed != os.environ.get("PYTHONHASHSEED")]


def restart_with_fixed_seed() -> None:
    """A seed can only be chosen as Python starts. Without this, a faulty learner's verdict would be left to chance."""
    if os.environ.get("PYTHONHASHSEED") != RISING and os.name == "posix":
        os.execve(
            sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"PYTHONHASHSEED": RISING}
        )
