"""Printing a result, showing progress, and choosing the exit code."""

import io
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import monotonic
from typing import NoReturn, TextIO, cast

from rich.console import RenderableType

from adversary.cli.exits import INTERRUPTED, LEFT_OPEN, REFUTED
from adversary.jobs.protecting import protected
from adversary.jobs.search import SearchJob
from adversary.reports import wording
from adversary.reports.terminal import widgets
from adversary.reports.terminal.results import result_report
from adversary.reports.terminal.theorems import theorems_report
from adversary.results.claims_file import write_claims
from adversary.results.files import Unwritten, as_json, require_writable, save
from adversary.results.records import CERTIFIED, NOT_JUDGED, ClaimResult, Result
from adversary.results.theorems import Theorems
from adversary.workers.supervisor import GRACE, Found, Job, Outcome, Progress, supervise
from learners.errors import InvalidInput, unknown

MOST_ROUNDS = 40


def chosen_format(name: str, as_json: bool, formats: Collection[str] = ("table", "json")) -> str:
    if name not in formats:
        raise unknown("format", name, formats)
    if as_json and name not in ("table", "json"):
        raise InvalidInput(f"--json and --format {name} disagree. Keep one.")
    return "json" if as_json else name


@contextmanager
def progress_display(time: float | None) -> Iterator[Progress]:
    """A line on a terminal's standard error, which is gone once the work ends."""
    if not sys.stderr.isatty():
        yield lambda activity, best: None
        return
    from rich.live import Live
    from rich.spinner import Spinner

    began, spinner = monotonic(), Spinner("dots")
    screen = widgets.console(sys.stderr)
    # No refresh thread: the supervisor forks, and a fork must not copy a held lock.
    with Live(
        spinner,
        console=screen,
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as live:

        def show(activity: str, best: Result | None) -> None:
            found = (
                f", at least {wording.amount(best.lower, best.scope.count)}" if best and best.lower else ""
            )
            limit = f" of {time:g}" if time else ""
            spinner.update(text=widgets.plain(f"{activity}{found} ({monotonic() - began:.0f}{limit} s)"))
            live.refresh()

        yield show


@contextmanager
def progress_bar(unit: str) -> Iterator[Callable[[int, int | None], None]]:
    """Call what it yields with the number done and the total. It shows only on a terminal."""
    from rich import progress

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), unit, progress.TimeElapsedColumn())
    screen = widgets.console(sys.stderr)
    with progress.Progress(
        *columns,
        console=screen,
        transient=True,
        auto_refresh=False,
        disable=not sys.stderr.isatty(),
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task = bar.add_task(unit, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)


def write_document(text: str, stream: TextIO) -> None:
    """A page or a table for another program is UTF-8, whatever the terminal's encoding."""
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding="utf-8", errors=stream.errors)
    stream.write(text)


def run_job(
    job: Job[Found], time: float | None, memory: float | None, *outputs: Path | None
) -> Outcome[Found]:
    """`outputs` are the files that will be written. If the job fails to write one, its result comes with the error."""
    named = [path for path in outputs if path is not None]
    for path in named:
        require_writable(path)
    if len({path.resolve() for path in named}) < len(named):
        raise InvalidInput("two outputs name the same file. Give each a file of its own.")
    if existing := [path for path in named if path.is_file()]:
        job = partial(protected, job, existing)
    with progress_display(time) as progress:
        try:
            return supervise(job, time, memory, progress)
        except Unwritten as error:
            if error.result is None:
                raise
            return Outcome(cast("Found", error.result), failure=error)


def certifying(job: SearchJob, time: float, certificate: Path | None) -> tuple[SearchJob, float]:
    """The job and all the time that it may take."""
    if certificate is None:
        return job, time
    return replace(job, certificate=certificate, seconds=time), 2 * time + GRACE


def with_claims_written(outcome: Outcome[Result], path: Path) -> Outcome[Result]:
    result = outcome.result
    note = f"{path} was not written, since no potential was inferred."
    if result.inferred is not None:
        try:
            write_claims(result, path)
        except Unwritten as error:
            return replace(outcome, failure=error)
        note = f"The inferred claims are in {path}."
    return replace(outcome, result=replace(result, notes=[*result.notes, note]))


def conclude(
    outcome: Outcome[Result],
    form: str,
    out: Path | None,
    require_proof: bool = False,
    report: Callable[[Result, int], Iterator[RenderableType]] = result_report,
    upper_suffices: bool = False,
    afterwards: Callable[[], None] | None = None,
) -> NoReturn:
    """`afterwards` makes any further output, once the result is safe."""
    result = outcome.result
    _hand_over(outcome, form, out, report(result, MOST_ROUNDS))
    if afterwards is not None:
        afterwards()
    sys.exit(INTERRUPTED if outcome.interrupted else exit_code(result, require_proof, upper_suffices))


def conclude_for_every_n(outcome: Outcome[Theorems], form: str, out: Path | None) -> NoReturn:
    result = outcome.result
    _hand_over(outcome, form, out, theorems_report(result, MOST_ROUNDS))
    is_open = any(claim.verdict == "open" for claim in _wanted(result.claims))
    sys.exit(INTERRUPTED if outcome.interrupted else REFUTED if result.refuted else LEFT_OPEN * is_open)


def _hand_over(
    outcome: Outcome[Result] | Outcome[Theorems],
    form: str,
    out: Path | None,
    report: Iterator[RenderableType],
) -> None:
    result = outcome.result
    try:
        if out is not None:
            save(result, out)
    finally:
        if form == "json":
            sys.stdout.write(as_json(result))
        else:
            widgets.emit(report)
    if outcome.failure is not None:
        raise outcome.failure


def _wanted(claims: list[ClaimResult]) -> list[ClaimResult]:
    """Those that a proof is asked for."""
    theorems = [claim for claim in claims if claim.kind == "theorem"]
    return theorems or [claim for claim in claims if claim.kind != "erratum"] or claims


def exit_code(result: Result, require_proof: bool = False, upper_suffices: bool = False) -> int:
    """With no claims, a proof is asked to give the exact worst case or, if `upper_suffices`, any upper bound."""
    if result.refuted:
        return REFUTED
    if result.statistics.get(CERTIFIED) is False:
        return LEFT_OPEN
    wanted = _wanted(result.claims)
    bounded = result.upper is not None if upper_suffices else result.status == "exact"
    unproved = any(claim.verdict == "open" for claim in wanted) if wanted else not bounded
    return LEFT_OPEN if require_proof and (unproved or NOT_JUDGED in result.statistics) else 0
