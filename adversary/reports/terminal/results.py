"""A result in the terminal: the answer, the claims, and the traces behind them."""

from collections.abc import Iterator, Sequence
from itertools import chain

from rich.console import RenderableType

from adversary.reports import wording
from adversary.reports.findings import finding_in, moves_of
from adversary.reports.strategies import optimum_line, strategy_lines
from adversary.reports.terminal.inferred import inferred_report
from adversary.reports.terminal.traces import MOST_ROUNDS, rounds_side_by_side, side_by_side, trace_report
from adversary.reports.terminal.widgets import VERDICT_STYLES, facts, opening, paragraphs, plain, table
from adversary.results.certificates import Verification
from adversary.results.comparisons import Comparison
from adversary.results.records import ClaimResult, Result, Trace
from adversary.results.state_text import under
from adversary.results.theorems import Theorems
from learners.containers import distinct

_STRATEGY_ROUNDS = 4
_MEANINGS = {
    "found": "found: the most in any run that was played.",
    "limit": "limit: the most that the claim allows.",
}


def result_report(result: Result, most_rounds: float = MOST_ROUNDS) -> Iterator[RenderableType]:
    """Yield the report of a search: the worst case, the claims, the worst run and any counterexamples."""
    rows = [
        *wording.scope_lines(result.scope),
        *wording.data_lines(result),
        ("reason", wording.reason_line(result)),
        ("opt(C)", optimum_line(result)),
    ]
    yield from opening(
        wording.answer_line(result), rows, result.notes, aside=wording.exact_arithmetic_line(result)
    )
    yield from claims_report(result.claims)
    yield from assumed_by_claims(result.claims, said=result.assumptions)
    yield from open_reasons(result.claims, said=result.reason)
    if result.inferred and result.reason in ("potential", "branch and bound"):
        yield from inferred_report(result.inferred)
    if result.trace.steps:
        yield ""
        yield from trace_report(result.trace, most_rounds)
    yield from refutations(result, most_rounds, shown=result.trace)
    if result.strategy:
        yield from ("", *strategy_lines(result.strategy, _STRATEGY_ROUNDS))


def full_report(result: Result, most_rounds: float = MOST_ROUNDS) -> Iterator[RenderableType]:
    """Yield the report of a search, followed by the steps of its proof if it has one."""
    return chain(result_report(result, most_rounds), obligations_report(result))


def comparison_report(saved: Trace, result: Result) -> Iterator[RenderableType]:
    """Yield the report of a replay on another learner, with its rounds beside those of the saved run."""
    yield from opening(wording.answer_line(result), wording.scope_lines(result.scope)[1:], result.notes)
    yield from ("", *side_by_side(saved, result.trace))
    yield from claims_report(result.claims)
    yield from refutations(result)


def diff_report(comparison: Comparison) -> Iterator[RenderableType]:
    """Yield the report of `diff`: whether two learners ever differ, and if so the rounds that show it."""
    scopes, traces, rows = comparison.scopes, comparison.traces, []
    for mark, scope in zip("AB", scopes, strict=True):
        rows += [(mark, wording.learner_line(scope)), ("", wording.driven_line(scope))]
    rows += [line for line in wording.scope_lines(scopes[0]) if line[0] not in ("learner", "driven")]
    proviso = wording.proviso(*scopes)
    if traces:
        length = (
            "No shorter sequence separates them."
            if comparison.shortest
            else "There was no time to rule out a shorter sequence."
        )
        heading, style = f"They differ{proviso}, on example {len(traces[0].steps)}. {length}", "bold red"
    elif comparison.status == "alike":
        heading, style = f"They predict alike{proviso}, on every sequence of this game.", "bold"
        rows.append(("reason", comparison.reason + wording.assuming(comparison.assumptions)))
    else:
        heading, style = (
            f"Open: no difference was found, and none is ruled out ({comparison.reason}).",
            "bold yellow",
        )
    yield from opening(heading, rows, comparison.notes, style)
    if traces:
        yield from ("", facts(("target", traces[0].target)), *rounds_side_by_side(*traces))


def refutations(
    result: Result | Theorems, most_rounds: float = MOST_ROUNDS, shown: Trace | None = None
) -> Iterator[RenderableType]:
    """Yield the counterexample to each refuted claim. One that is the run `shown` above is not printed again."""
    for claim in result.claims:
        if (trace := claim.trace) is None:
            continue
        known = ", a known erratum" if claim.kind == "erratum" else ""
        yield from ("", plain(f"Refuted: {claim.id} ({claim.source}{known})", "bold red"))
        if finding := finding_in(trace, claim):
            yield f"{finding.headline}."
        if isinstance(result, Theorems):  # each counterexample has a game of its own
            yield from (facts(*wording.scope_lines(trace.scope)), "")
        if (
            shown
            and shown.steps
            and moves_of(trace) == moves_of(shown)
            and trace.violation in (None, shown.violation)
        ):
            yield "The sequence above is its counterexample."
        else:
            yield from trace_report(trace, most_rounds)
    if isinstance(result, Result) and (broken := result.in_floats) and (trace := broken.trace):
        what = broken.reason
        if not trace.violation:
            what = f"this run makes {wording.amount(trace.total, broken.count)}"
            if trace.total <= (broken.limit or 0):
                what += ", and can repeat for ever"
        yield from ("", plain(f"In floats, “{broken.statement}” does not hold: {what}.", "bold red"))
        yield from trace_report(trace, most_rounds)


def assumed_by_claims(claims: Sequence[ClaimResult], said: Sequence[str] = ()) -> Iterator[RenderableType]:
    """Yield a sentence for each assumption of the proved claims, other than those already `said` of the worst case."""
    proved = [claim for claim in claims if claim.verdict == "proved"]
    for assumption in distinct(name for claim in proved for name in claim.assumptions if name not in said):
        resting = [claim.id for claim in proved if assumption in claim.assumptions]
        subject = (
            "Each proof assumes"
            if len(resting) == len(proved)
            else f"For {', '.join(resting)}, the proof assumes"
        )
        yield (f"{subject} {assumption} (tested, not proved).")


def open_reasons(claims: Sequence[ClaimResult], said: str | None = None) -> Iterator[RenderableType]:
    """Yield a sentence that says why each open claim is open, unless that reason is already `said` of the worst case."""
    for claim in claims:
        if claim.verdict == "open" and claim.reason != said:
            yield plain(f"{claim.id} is open: {claim.reason}.", "yellow")


def claims_report(
    claims: Sequence[ClaimResult], numbers: Sequence[str] = ("found", "limit")
) -> Iterator[RenderableType]:
    """Yield the table of claims. `numbers` names its columns of numbers, which appear only if a claim has a bound."""
    if not claims:
        return
    numbers = numbers if any(claim.limit is not None for claim in claims) else ()
    rows: Iterator[list[RenderableType]] = (
        [
            claim.id,
            claim.statement,
            *(_number(getattr(claim, name)) for name in numbers),
            plain(wording.verdict_word(claim), VERDICT_STYLES[claim.verdict]),
        ]
        for claim in claims
    )
    yield from (
        "",
        table(["claim", "statement", *numbers, "verdict"], rows, right=numbers, unbroken=["claim"]),
    )
    if numbers:
        yield plain(" ".join(_MEANINGS[name] for name in numbers), "dim")
    yield from paragraphs(wording.kind_lines(claims), "dim")
    yield plain(f"Sources: {'; '.join(distinct(claim.source for claim in claims))}", "dim")


def _number(value: float | str | None) -> str:
    return "∞" if isinstance(value, str) else wording.brief(value)


def check_report(result: Result) -> Iterator[RenderableType]:
    """Yield the report of `check`: how many random games were played, and which claims survived them."""
    refuted, statistics = sum(claim.verdict == "refuted" for claim in result.claims), result.statistics
    runs, survived = statistics.get("runs", 0), len(result.claims) - refuted
    if runs:
        heading = f"{wording.plural(runs, 'random game')}{wording.proviso(result.scope)}: {refuted} refuted, {survived} survived. Surviving is not a proof."
    else:
        heading = f"No random game was played, so {'the other claims are' if refuted else 'the claims are'} untested."
    rounds = ", ".join(f"{times:,} {kind}" for kind, times in statistics.get("rounds", {}).items() if times)
    if rounds and result.scope.randomised:
        rounds += "; any chance of a mistake is listed as one"
    yield from opening(
        heading, [*wording.scope_lines(result.scope), ("rounds", rounds or "none")], result.notes
    )
    yield from claims_report(result.claims)
    if applied := statistics.get("invariants"):
        rows = ((name, f"{times:,}") for name, times in applied.items())
        yield from ("", table(["invariant", "applied"], rows, right=["applied"]))
    yield from refutations(result)


def proof_report(result: Result) -> Iterator[RenderableType]:
    """Yield the report of `prove` in one game: what was proved, what the proof assumes, and its steps."""
    yield from opening(
        _proof_heading(result),
        wording.scope_lines(result.scope),
        result.notes,
        aside=wording.exact_arithmetic_line(result),
    )
    yield from claims_report(result.claims, ["limit"])
    yield from assumed_by_claims(result.claims)
    if not result.claims and result.assumptions:
        yield f"The proof assumes {wording.tested(result.assumptions)}."
    if reasons := list(open_reasons(result.claims)):
        yield from reasons
        yield "An open claim may be false: `adversary search` looks for a counterexample."
    where = wording.proviso_for(result.in_exact_arithmetic is not None)
    if result.inferred:
        yield from inferred_report(result.inferred, where)
    yield from obligations_report(result, where)
    if result.status == "unbounded" and not result.claims:
        yield from ("", *trace_report(result.trace))
    yield from refutations(result)


def _proof_heading(result: Result) -> str:
    """Return the sentence that says how many claims were proved or, if there are none, what bound was."""
    proviso, extent = wording.proviso(result.scope), "for sequences of any length in this game"
    if result.claims:
        return wording.proved_line(result.claims, f"{proviso}, {extent}")
    if result.has_bound:
        return f"Proved{proviso}: at most {wording.amount(result.upper or 0, result.scope.count, result.scope.randomised)}, {extent}."
    if result.status == "unbounded":
        return wording.answer_line(result)
    return f"No bound was proved{' of the floats' if result.in_exact_arithmetic else ''}."


def obligations_report(result: Result | Theorems, where: str = "") -> Iterator[RenderableType]:
    """Yield the table of a proof's steps, and the counterexample to each that is open. `where` is added to its heading."""
    if not (steps := result.obligations):
        return
    heading = f"step of the proof{where}"
    if any("Φ" in step.name for step in steps):
        heading += " (Φ is a potential)"
    rows = []
    for step in steps:
        vacuous = step.verdict == "proved" and step.premises == "never met"
        verdict = "proved, as it never arises" if vacuous else step.verdict
        rows.append((step.name, plain(verdict, VERDICT_STYLES[step.verdict])))
    yield from ("", table([heading, "verdict"], rows))
    for step in steps:
        if step.verdict == "open":
            details = step.counterexample or {"reason": step.reason}
            yield from ("", plain(f"Open: {step.name}", "bold yellow"), facts(*details.items()))
            if "example" in details:
                yield (
                    "This state may be unreachable, so it refutes nothing. If it is, add an invariant that excludes it."
                )


def verification_report(verification: Verification) -> list[RenderableType]:
    """Return the report of `verify`: whether the certificate holds, and what was checked."""
    rows, reason = wording.scope_lines(verification.scope), verification.reason
    if verification.status == "holds":
        first, *others = verification.statements or [""]
        proviso = wording.proviso(verification.scope) or wording.proviso_for(verification.has_floats)
        heading, style = f"The certificate holds{proviso}: {first}.", "bold"
        assumed = wording.tested(["the learner keeps to the protocol", *verification.assumptions])
        rows += [*under("also", others), ("checked", reason), ("assumes", assumed)]
    elif verification.status == "fails":
        heading, style = f"The certificate does not hold: {reason}.", "bold red"
    else:
        heading, style = f"The certificate was not checked to the end: {reason}.", "bold yellow"
    return opening(heading, rows, verification.notes, style)
