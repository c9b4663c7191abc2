"""A result as one HTML page that works offline. The page's scripts write all text with textContent."""

import json
import sys
from importlib.resources import files
from itertools import chain, compress, islice, pairwise

from adversary.reports import wording
from adversary.reports.export.page.clauses import clause_views
from adversary.reports.export.page.sums import gauges, with_decimal
from adversary.reports.export.page.weights import as_float, weight_rows
from adversary.reports.findings import finding_in
from adversary.reports.strategies import optimum_line, strategy_lines
from adversary.reports.trace_rows import Row, rows_of
from adversary.results.records import ClaimResult, Result, Step, Trace, featured_rounds
from adversary.results.state_json import Json
from adversary.results.state_text import printable, state_lines
from learners.containers import distinct, without
from learners.errors import excerpt
from learners.games.rounds import CORRECT, FALSE_LABEL, QUERY

_MOST_STATE_LINES, _STRATEGY_ROUNDS = 200, 8
_SCRIPTS = ("elements.js", "chart.js", "heat_map.js", "round.js", "page.js")
_WORST_RUN = ""  # a counterexample goes by the id of its claim


def html_page(result: Result) -> str:
    """Return a result as one page of HTML, with its style, scripts and data inside it."""
    folder = files("adversary.reports.export.page")
    page, style, *scripts = (
        folder.joinpath(name).read_text(encoding="utf-8") for name in ("page.html", "page.css", *_SCRIPTS)
    )
    # With no "<" in it, nothing in the data can end its script element.
    data = json.dumps(_page_data(result), separators=(",", ":")).replace("<", "\\u003c")
    return (
        page.replace("/*STYLE*/", style).replace("/*SCRIPT*/", "\n".join(scripts)).replace("/*DATA*/", data)
    )


def _page_data(result: Result) -> dict[str, object]:
    """Return all that the page's scripts show of a result, as JSON."""
    traces = {_WORST_RUN: result.trace}
    traces |= {
        claim.id: claim.trace
        for claim in result.claims
        if claim.trace and not finding_in(result.trace, claim)
    }
    leading = result.refuted or (result.claims if all(claim.trace for claim in result.claims) else [])
    return {
        "title": printable(wording.learner_line(result.scope)),
        "answer": wording.answer_line(result),
        "facts": [
            *wording.data_lines(result),
            *wording.scope_lines(result.scope)[1:],
            ("reason", wording.reason_line(result)),
            *wording.known(("opt(C)", optimum_line(result))),
        ],
        "strategy": list(strategy_lines(result.strategy, _STRATEGY_ROUNDS)) if result.strategy else [],
        "notes": result.notes,
        "claims": [
            {
                "id": claim.id,
                "statement": claim.statement,
                "limit": wording.brief(claim.limit),
                "verdict": claim.verdict,
                "word": wording.verdict_word(claim),
                "isErratum": claim.kind == "erratum",
                "run": claim.trace and (claim.id if claim.id in traces else _WORST_RUN),
            }
            for claim in result.claims
        ],
        "claimNotes": wording.kind_lines(result.claims),
        "lead": leading[0].id if leading else None,
        "runs": [_run(name, trace, result.claims) for name, trace in traces.items()],
    }


def _run(name: str, trace: Trace, claims: list[ClaimResult]) -> dict[str, object]:
    """Return what the page shows of one trace: its findings, a frame for each round, and the data for its pictures."""
    findings = {claim.id: found for claim in claims if (found := finding_in(trace, claim))}
    length, targets = len(trace.steps), trace.targets()
    shown = {0, *featured_rounds(trace.steps), *(found.round for found in findings.values())}
    before_and_after = pairwise(chain([trace.start], trace.states()))
    states = [pair for number, pair in enumerate(before_and_after) if number in shown]
    rows = list(rows_of(trace, most_names=40, most_changes=30, numbers=sorted(shown)))
    whole_rows = rows_of(trace, most_names=sys.maxsize, most_changes=sys.maxsize, numbers=sorted(shown))
    befores = {row.number: before for row, (before, _) in zip(rows, states, strict=True)}
    compared = gauges(trace, befores, states[-1][1])
    return {
        "name": name,
        "title": f"{wording.learner_line(trace.scope)}, {wording.plural(length, 'round')}",
        "length": length,
        "count": ("expected " if trace.scope.randomised else "") + trace.scope.count.replace("-", " "),
        "limit": None if abs(trace.limit or 0) > 10**9 else trace.limit,
        "limitOf": trace.limit_of,
        "cycle": None if trace.loop is None else wording.cycle_line(trace),
        "findings": [{"claim": claim, **found._asdict()} for claim, found in findings.items()],
        "frames": [
            {
                **_frame(row, whole),
                "target": targets[row.number],
                "state": _state_text(after),
                "gap": _gap(trace.steps[last.number : row.number][:-1]),
                "compared": compared.get(row.number) or None,
            }
            for last, row, whole, (_, after) in zip(rows[:1] + rows, rows, whole_rows, states, strict=False)
        ],
        "weights": weight_rows([after for _, after in states]),
        "clauses": clause_views(trace, states, [targets[row.number] for row in rows]),
    }


def _gap(steps: list[Step]) -> dict[str, int] | None:
    """Count the rounds that are left out before a frame, and those of them in which something happened."""
    busy, mistakes = sum(step.is_busy for step in steps), sum(step.is_mistake for step in steps)
    return {"rounds": len(steps), "busy": busy, "mistakes": mistakes} if steps else None


def _frame(row: Row, whole: Row) -> dict[str, object]:
    """Return what the page shows of one round. `whole` is the same row with nothing cut short."""
    step = row.step
    kind = {CORRECT: "correct", FALSE_LABEL: "false-label", QUERY: "query"}.get(step.kind, "mistake")
    marks = [kind, *compress(["noise", "shift", "cycle"], [step.noisy, step.shift, "↻" in row.marks])]
    return {
        **without(row._asdict(), ["step"]),
        "example": distinct([row.example, whole.example]),
        "changes": distinct("\n".join(form.changes) or "none" for form in (row, whole)),
        "kind": step.kind,
        "marks": marks if row.number else [],
        "loss": step.loss,
        "invariants": step.invariants,
        "potential": step.potential and with_decimal(step.potential),
        "level": step.potential and as_float({"#fraction": step.potential}),
    }


def _state_text(state: Json) -> list[tuple[str, str]]:
    """Return a saved state as named lines, cut to what the page has room for."""
    lines = [
        (place, excerpt(text, 2000)) for place, text in islice(state_lines(state), _MOST_STATE_LINES + 1)
    ]
    if len(lines) > _MOST_STATE_LINES:
        lines[-1] = "…", "`adversary show FILE --step N` prints the rest."
    return lines
