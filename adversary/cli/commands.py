"""The list of commands. Each imports what it needs when it runs, so that --help is quick."""

import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from adversary.cli import audit, diff, exits, grade, run, search, show, sweep, verify


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """Run a command, and exit with a code of its own if the output pipe is closed.

        Typer would exit 1, which means that a claim is refuted.
        """
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:
            exits.drop_unwritten_output()
            sys.exit(exits.CLOSED_PIPE)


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


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print("mistakebound", version("mistakebound"))
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


app.command("list")(show.list_learners)
for command in (
    search.search,
    search.check,
    search.prove,
    verify.verify,
    diff.diff,
    grade.grade,
    audit.audit,
    show.show,
    show.replay,
    sweep.sweep,
    run.run,
):
    app.command()(command)
