"""The commands `adversary search`, `prove` and `check`, which judge a learner's claims in a game."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from adversary import flags
from adversary.cli import options
from adversary.cli.run import opened
from adversary.data.options import ReadOptions

if TYPE_CHECKING:
    from adversary.specs.game_spec import GameSpec


@flags.takes_game
@options.takes_read_options
@options.takes_format()
def search(
    spec: "GameSpec",
    *,
    engine: options.Engine = "auto",
    require_proof: Annotated[bool, Option("--require-proof", help="Exit 3 if a claim is left open.")] = False,
    optimal: options.Optimal = False,
    workers: options.Workers = None,
    no_symmetry: options.NoSymmetry = False,
    time: options.Time = 30,
    memory: options.Memory = options.DEFAULT_MEMORY,
    seed: options.Seed = 0,
    out: options.Out = None,
    certificate: options.Certificate = None,
    output_format: str,
    data: Annotated[
        str | None, Option(metavar="FILE", help="Find the worst order of this file's rows.")
    ] = None,
    repeat: Annotated[
        bool, Option("--repeat", help="With --data: a row may be shown again and again.")
    ] = False,
    reading: ReadOptions,
) -> None:
    """Find the worst sequence of examples, and judge the claims."""
    from adversary.cli import output
    from adversary.engines import require_engine
    from adversary.jobs.search import SearchJob
    from adversary.workers.pool import usable_cores
    from learners.errors import InvalidInput

    if require_proof and engine in ("guided", "hypothesis"):
        raise InvalidInput(
            f"the {engine} engine proves nothing, so it cannot meet --require-proof. Drop one of them."
        )
    if certificate is not None and data is not None:
        raise InvalidInput("a certificate does not cover rows of data. Drop --certificate or --data.")
    if workers not in (None, 1) and engine != "auto":
        raise InvalidInput("only the auto engine uses more than one process. Drop --workers or --engine.")
    job = SearchJob(spec, require_engine(engine), not no_symmetry, seed, optimal, workers or usable_cores())
    if data is None:
        if repeat or reading != ReadOptions():
            raise InvalidInput(
                "--repeat and the options for reading a file need --data FILE. Add it, or drop them."
            )
        outcome = output.run_job(*output.certifying(job, time, certificate), memory, out, certificate)
        output.conclude(outcome, output_format, out, require_proof=require_proof)
    from adversary.jobs.orders import ordering
    from adversary.reports.terminal.data import orders_report

    with opened(data, reading, out) as file:
        outcome = output.run_job(partial(ordering, job, file, repeat), time, memory, out)
    output.conclude(outcome, output_format, out, orders_report, require_proof)


@flags.takes_family
@options.takes_format()
def prove(
    spec: "GameSpec",
    claim: Annotated[list[str] | None, Option(metavar="ID", help="Only this claim. May be repeated.")] = None,
    smt2: Annotated[Path | None, Option(metavar="DIR", help="Write each obligation here as SMT-LIB.")] = None,
    write_claims: Annotated[
        Path | None,
        Option(metavar="FILE", help="Save the inferred invariants and potentials as Python.", readable=False),
    ] = None,
    time: options.Time = 60,
    memory: options.Memory = options.DEFAULT_MEMORY,
    seed: options.Seed = 0,
    out: options.Out = None,
    certificate: options.Certificate = None,
    *,
    output_format: str,
) -> None:
    """Prove invariants by induction, and bounds by potential: in one game, or with n=any in all."""
    from adversary.cli import output
    from adversary.jobs.search import SearchJob
    from adversary.reports.terminal.results import proof_report
    from adversary.reports.terminal.theorems import theorems_report
    from adversary.results.theorems import Theorems

    job = SearchJob(
        spec,
        "prove",
        symmetry=False,
        seed=seed,
        claim_ids=frozenset(claim) if claim else None,
        options={"smt2": smt2, "infer": True if write_claims else None},
    )
    outcome = output.run_job(
        *output.certifying(job, time, certificate), memory, out, certificate, write_claims
    )
    if write_claims is not None:
        outcome = output.with_claims_written(outcome, write_claims)
    if isinstance(outcome.result, Theorems):
        output.conclude(outcome, output_format, out, theorems_report)
    output.conclude(outcome, output_format, out, require_proof=True, report=proof_report, upper_suffices=True)


@flags.takes_game
@options.takes_format()
def check(
    spec: "GameSpec",
    runs: Annotated[int, Option(metavar="N", help="How many random games to play.")] = 100,
    no_symmetry: options.NoSymmetry = False,
    time: options.Time = 30,
    memory: options.Memory = options.DEFAULT_MEMORY,
    seed: options.Seed = 0,
    out: options.Out = None,
    *,
    output_format: str,
) -> None:
    """Test invariants and bounds on random games, with Hypothesis."""
    from adversary.cli import output
    from adversary.engines import MOST_RUNS
    from adversary.jobs.search import SearchJob
    from adversary.reports.terminal.results import check_report
    from learners.errors import whole_number

    job = SearchJob(
        spec, "check", not no_symmetry, seed, options={"runs": whole_number("runs", runs, 1, MOST_RUNS)}
    )
    outcome = output.run_job(job, time, memory, out)
    output.conclude(
        outcome,
        output_format,
        out,
        require_proof=not outcome.result.statistics.get("runs"),
        report=check_report,
    )
