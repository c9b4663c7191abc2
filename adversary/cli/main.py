"""The entry point. Commands import what they need when they run, so that --help is quick."""

import io
import os
import signal
import sys
import traceback
from typing import Any, NoReturn

import typer
from typer.core import TyperGroup

from adversary.cli import audit, diff, exits, run, search, show, sweep, verify
from adversary.workers.hash_seeds import restart_with_fixed_seed


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """Left to typer, a closed pipe would exit 1, which means that a claim is refuted."""
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:
            _drop_unwritten_output()
            sys.exit(exits.CLOSED_PIPE)


def _drop_unwritten_output() -> None:
    """Python would try it again as it exits, and change the exit code."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


app = typer.Typer(
    cls=_Commands,
    help="Find the sequences of examples that force an online learner's worst case.\n\n"
    "Start with: adversary search winnow n=8 k=2",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("list")(show.list_learners)
for command in (
    search.search,
    search.check,
    search.prove,
    verify.verify,
    diff.diff,
    audit.audit,
    show.show,
    show.replay,
    sweep.sweep,
    run.run,
):
    app.command()(command)


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        restart_with_fixed_seed()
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
        _drop_unwritten_output()
        error = refusal
    if isinstance(error, InvalidInput):
        print("error:", "\n".join(map(spelled, str(error).split("\n"))), file=sys.stderr)
        sys.exit(exits.BAD_INPUT)
    traceback.print_exception(error)
    print("This is a fault in mistakebound. Please report it with the command that you ran.", file=sys.stderr)
    sys.exit(exits.INTERNAL_ERROR)
