"""A result in the terminal: the answer, the claims, and the traces behind them."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from adversary.reports import wording
from adversary.reports.findings import finding_in, moves_of
from adversary.reports.terminal.inferred import inferred_report
from adversary.reports.terminal.traces import rounds_side_by_side, side_by_side, trace_report
from adversary.reports.terminal.widgets import VERDICT_STYLES, facts, plain, table
from adversary.results.certificates import Verification
from adversary.results.comparisons import Comparison
from adversary.results.records import ClaimResult, Result, Trace
from learners.errors import excerpt

_MEANINGS = {
    "found": "found: the most in any run that was played.",
    "limit": "limit: the most that the claim allows.",
}


def result_report(result: Result, most_rounds: int | None = None) -> Iterator[RenderableType]:
    yield plain(wording.answer_line(result), "bold")
    yield facts(
        *wording.scope_lines(result.scope),
        ("reason", wording.reason_line(result)),
        *([] if result.optimal is None else [("opt(C)", wording.optimal_line(result.optimal))]),
    )
    yield from (plain(note, "yellow") for note in result.notes)
    yield from claims_report(result.claims)
    yield from assumed_by_claims(result.claims, said=result.assumptions)
    yield from open_reasons(result)
    if result.inferred and result.reason in ("potential", "branch and bound"):
        yield from inferred_report(result.inferred)
    if result.trace.steps:
        yield ""
        yield from trace_report(result.trace, most_rounds)
    yield from refutations(result, most_rounds, shown=result.trace)


def comparison_report(
    saved: Trace, result: Result, most_rounds: int | None = None
) -> Iterator[RenderableType]:
    """A replay on a learner that the command line named, beside the saved run."""
    yield plain(wording.answer_line(result), "bold")
    yield facts(*wording.scope_lines(result.scope)[1:])
    yield from (plain(note, "yellow") for note in result.notes)
    yield from ("", *side_by_side(saved, result.trace))
    yield from claims_report(result.claims)
    yield from refutations(result, most_rounds)


def diff_report(comparison: Comparison) -> Iterator[RenderableType]:
    if comparison.traces is not None:
        length = (
            "No shorter sequence separates them."
            if comparison.shortest
            else "There was no time to rule out a shorter sequence."
        )
        yield plain(
            f"They differ{wording.proviso(*comparison.scopes)}, on example {len(comparison.traces[0].steps)}. {length}",
            "bold red",
        )
    elif comparison.status == "alike":
        yield plain(
            f"They predict alike{wording.proviso(*comparison.scopes)}, on every sequence of this game.",
            "bold",
        )
    else:
        yield plain(
            f"Open: no difference was found, and none is ruled out ({comparison.reason}).", "bold yellow"
        )
    rows = []
    for mark, scope in zip("AB", comparison.scopes, strict=True):
        rows += [
            (mark, wording.learner_line(scope)),
            *[("", wording.driven_line(scope))] * bool(scope.driven),
        ]
    rows += wording.scope_lines(comparison.scopes[0])[-2:]
    if comparison.status == "alike":
        assumed = f"; assumes {', '.join(comparison.assumptions)} (tested, not proved)" * bool(
            comparison.assumptions
        )
        rows.append(("reason", comparison.reason + assumed))
    yield facts(*rows)
    yield from (plain(note, "yellow") for note in comparison.notes)
    if comparison.traces is not None:
        yield from (
            "",
            facts(("target", str(comparison.traces[0].target))),
            *rounds_side_by_side(*comparison.traces),
        )


def refutations(
    result: Result, most_rounds: int | None = None, shown: Trace | None = None
) -> Iterator[RenderableType]:
    for claim in result.claims:
        if claim.trace is not None:
            yield ""
            yield from refutation_heading(claim)
            alike = shown and shown.steps and moves_of(claim.trace) == moves_of(shown)
            if shown and alike and claim.trace.violation in (None, shown.violation):
                yield plain("The sequence above is its counterexample.")
            else:
                yield from trace_report(claim.trace, most_rounds)
    if (broken := result.in_floats) is not None and broken.trace is not None:
        found = wording.amount(broken.trace.total, broken.count)
        what = broken.reason if broken.trace.violation else f"this run makes {found}"
        yield from ("", plain(f"In floats, “{broken.statement}” does not hold: {what}.", "bold red"))
        yield from trace_report(broken.trace, most_rounds)


def assumed_by_claims(claims: Sequence[ClaimResult], said: Sequence[str] = ()) -> Iterator[Text]:
    """What the proofs rest on, beyond what has been `said` of the worst case."""
    proved = [claim for claim in claims if claim.verdict == "proved"]
    for assumption in dict.fromkeys(
        each for claim in proved for each in claim.assumptions if each not in said
    ):
        resting = [claim.id for claim in proved if assumption in claim.assumptions]
        subject = (
            "Each proof assumes"
            if len(resting) == len(proved)
            else f"For {', '.join(resting)}, the proof assumes"
        )
        yield plain(f"{subject} {assumption} (tested, not proved).")


def open_reasons(result: Result) -> Iterator[Text]:
    for claim in result.claims:
        if claim.verdict == "open" and claim.reason != result.reason:
            yield plain(f"{claim.id} is open: {claim.reason}.", "yellow")


def refutation_heading(claim: ClaimResult) -> Iterator[Text]:
    known = ", a known erratum" if claim.kind == "erratum" else ""
    yield plain(f"Refuted: {claim.id} ({claim.source}{known})", "bold red")
    if claim.trace and (finding := finding_in(claim.trace, claim)):
        yield plain(f"{finding.headline}.")


def claims_report(
    claims: Sequence[ClaimResult], numbers: Sequence[str] = ("found", "limit")
) -> Iterator[RenderableType]:
    """`numbers` names the columns of numbers, which only a table with a bound has."""
    if not claims:
        return
    numbers = numbers if any(claim.limit is not None for claim in claims) else ()
    grid = table("claim", "statement", *numbers, "verdict", right=numbers)
    grid.columns[0].no_wrap = True
    for claim in claims:
        grid.add_row(
            plain(claim.id),
            plain(claim.statement),
            *(_number(getattr(claim, name)) for name in numbers),
            plain(wording.verdict_word(claim), VERDICT_STYLES[claim.verdict]),
        )
    yield from ("", grid)
    notes = [" ".join(_MEANINGS[name] for name in numbers), *wording.kind_lines(claims)]
    notes += [f"Sources: {'; '.join(dict.fromkeys(claim.source for claim in claims))}"]
    yield from (plain(note, "dim") for note in notes if note)


def _number(value: int | str | None) -> Text:
    return plain("" if value is None else "∞" if value == "unbounded" else excerpt(str(value), 20))


def check_report(result: Result, most_rounds: int | None = None) -> Iterator[RenderableType]:
    refuted, statistics = sum(claim.verdict == "refuted" for claim in result.claims), result.statistics
    runs, survived = statistics.get("runs", 0), len(result.claims) - refuted
    if runs:
        heading = f"{runs:,} random game{'s' * (runs != 1)}{wording.proviso(result.scope)}: {refuted} refuted, {survived} survived. Surviving is not a proof."
    else:
        heading = f"No random game was played, so {'the other claims are' if refuted else 'the claims are'} untested."
    yield plain(heading, "bold")
    rounds = ", ".join(f"{times:,} {kind}" for kind, times in statistics.get("rounds", {}).items() if times)
    yield facts(*wording.scope_lines(result.scope), ("rounds", rounds or "none"))
    yield from (plain(note, "yellow") for note in result.notes)
    yield from claims_report(result.claims)
    if applied := statistics.get("invariants"):
        grid = table("invariant", "applied", right=("applied",))
        for name, times in applied.items():
            grid.add_row(plain(name), plain(f"{times:,}"))
        yield from ("", grid)
    yield from refutations(result, most_rounds)


def proof_report(result: Result, most_rounds: int | None = None) -> Iterator[RenderableType]:
    proviso = wording.proviso(result.scope)
    if result.claims:
        heading = wording.proved_line(result.claims, f"{proviso}, for sequences of any length in this game")
    elif result.upper is not None:
        heading = f"Proved{proviso}: at most {wording.amount(result.upper, result.scope.count)}, for sequences of any length in this game."
    else:
        heading = wording.answer_line(result) if result.status == "unbounded" else "No bound was proved."
    yield plain(heading, "bold")
    yield facts(*wording.scope_lines(result.scope))
    yield from (plain(note, "yellow") for note in result.notes)
    if result.claims:
        yield from claims_report(result.claims, ["limit"])
        yield from assumed_by_claims(result.claims)
    elif result.upper is not None:
        yield plain(f"The proof assumes {', '.join(result.assumptions)} (tested, not proved).")
    yield from (plain(f"{c.id} is open: {c.reason}.", "yellow") for c in result.claims if c.verdict == "open")
    if any(claim.verdict == "open" for claim in result.claims):
        yield plain("An open claim may be false: `adversary search` looks for a counterexample.")
    yield from inferred_report(result.inferred) if result.inferred else ()
    yield from obligations_report(result)
    if result.status == "unbounded" and not result.claims:
        yield ""
        yield from trace_report(result.trace, most_rounds)
    yield from refutations(result, most_rounds)


def obligations_report(result: Result) -> Iterator[RenderableType]:
    if not result.obligations:
        return
    grid = table(
        "step of the proof (Φ is a potential)"
        if any("Φ" in each.name for each in result.obligations)
        else "step of the proof",
        "verdict",
    )
    for each in result.obligations:
        vacuous = each.verdict == "proved" and each.premises == "never met"
        grid.add_row(
            plain(each.name),
            plain(each.verdict + ", as it never arises" * vacuous, VERDICT_STYLES[each.verdict]),
        )
    yield from ("", grid)
    for each in result.obligations:
        if each.verdict == "open":
            yield from ("", plain(f"Open: {each.name}", "bold yellow"))
            yield facts(*(each.counterexample or {"reason": each.reason}).items())
            if each.counterexample and "example" in each.counterexample:
                yield plain(
                    "This state may be unreachable, so it refutes nothing. If it is, add an invariant that excludes it."
                )


def verification_report(verification: Verification) -> Iterator[RenderableType]:
    heading, style = {
        "holds": (
            f"The certificate holds{wording.proviso(verification.scope)}: {next(iter(verification.statements), '')}.",
            "bold",
        ),
        "fails": (f"The certificate does not hold: {verification.reason}.", "bold red"),
        "open": (f"The certificate was not checked to the end: {verification.reason}.", "bold yellow"),
    }[verification.status]
    yield plain(heading, style)
    rows = wording.scope_lines(verification.scope)
    if verification.status == "holds":
        rows += [("" if place else "also", text) for place, text in enumerate(verification.statements[1:])]
        assumed = ["the learner keeps to the protocol", *verification.assumptions]
        rows += [("checked", verification.reason), ("assumes", f"{', '.join(assumed)} (tested, not proved)")]
    yield facts(*rows)
    yield from (plain(note, "yellow") for note in verification.notes)
