"""A result as one HTML page that works offline. The page's scripts write all text with textContent."""

import json
from importlib.resources import files
from itertools import chain, compress, islice, pairwise

from adversary.reports import wording
from adversary.reports.export.page.clauses import clause_views
from adversary.reports.export.page.weights import as_float, weight_rows
from adversary.reports.findings import Finding, finding_in
from adversary.reports.trace_rows import Row, rows_of
from adversary.results.records import ClaimResult, Compared, Result, Step, Trace
from adversary.results.state_json import Json
from adversary.results.state_text import printable, state_lines
from learners.errors import excerpt
from learners.games.rounds import CORRECT, FALSE_LABEL, QUERY

_MOST_ROUNDS, _MOST_STATE_LINES = 1000, 200
_SCRIPTS = ("elements.js", "chart.js", "heat_map.js", "round.js", "page.js")
_WORST_RUN = ""  # a counterexample goes by the id of its claim


def html_page(result: Result) -> str:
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
    traces = {_WORST_RUN: result.trace}
    traces |= {c.id: c.trace for c in result.claims if c.trace and not finding_in(result.trace, c)}
    leading = result.refuted or (result.claims if all(claim.trace for claim in result.claims) else [])
    return {
        "title": printable(wording.learner_line(result.scope)),
        "answer": wording.answer_line(result),
        "facts": [*wording.scope_lines(result.scope)[1:], ("reason", wording.reason_line(result))],
        "notes": result.notes,
        "claims": [
            {
                "id": claim.id,
                "statement": claim.statement,
                "limit": "" if claim.limit is None else excerpt(claim.limit, 20),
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
    findings = {claim.id: found for claim in claims if (found := finding_in(trace, claim))}
    shown = _rounds_to_show(trace, list(findings.values()))
    wanted, length = set(shown), len(trace.steps)
    steps, targets = trace.steps_from_start(), trace.targets()
    before_and_after = pairwise(chain([trace.start], trace.states()))
    states = [pair for number, pair in enumerate(before_and_after) if number in wanted]
    rows = {row.number: row for row in rows_of(trace, most_names=40, most_changes=30, numbers=wanted)}
    return {
        "name": name,
        "title": f"{wording.learner_line(trace.scope)}, {wording.plural(length, 'round')}",
        "length": length,
        "count": trace.scope.count.replace("-", " "),
        "limit": None if trace.limit is None or abs(trace.limit) > 10**9 else trace.limit,
        "limitOf": trace.limit_of,
        "cycle": None if trace.loop is None else wording.cycle_line(trace),
        "findings": [{"claim": claim, **found._asdict()} for claim, found in findings.items()],
        "frames": [
            {
                **_frame(steps[number], rows.get(number)),
                "target": targets[number],
                "state": _state_text(after),
                "followsIdleRounds": number > last + 1 and not any(map(_is_busy, steps[last + 1 : number])),
            }
            for (last, number), (_, after) in zip(pairwise([0, *shown]), states, strict=True)
        ],
        "weights": weight_rows([after for _, after in states]),
        "clauses": clause_views(trace, states, [targets[number] for number in shown]),
    }


def _is_busy(step: Step) -> bool:
    return bool(step.kind != CORRECT or step.changes or step.shift)


def _rounds_to_show(trace: Trace, findings: list[Finding]) -> list[int]:
    """All of them, or in a long run the first that did something, with the last and those of the findings."""
    if len(trace.steps) <= _MOST_ROUNDS:
        return list(range(len(trace.steps) + 1))
    busy = (n for n, step in enumerate(trace.steps, 1) if _is_busy(step))
    return sorted({0, *islice(busy, _MOST_ROUNDS), *(found.round for found in findings), len(trace.steps)})


def _frame(step: Step, row: Row | None) -> dict[str, object]:
    """Only the start has no row."""
    return {
        **(row._asdict() if row else {"number": 0, "total": 0}),
        "marks": _marks(step, row) if row else [],
        "potential": step.potential,
        "level": step.potential and as_float({"#fraction": step.potential}),
        "invariants": step.invariants,
        "compared": step.compared and _gauge(step.compared),
    }


def _marks(step: Step, row: Row) -> list[str]:
    kind = {CORRECT: "correct", FALSE_LABEL: "false-label", QUERY: "query"}.get(step.kind, "mistake")
    return [kind, *compress(["noise", "shift", "cycle"], [step.noisy, step.shift, row.in_cycle])]


def _gauge(compared: Compared) -> dict[str, object]:
    sides = [compared.left, compared.right]
    return {
        "source": compared.source,
        "sign": compared.sign,
        "texts": [excerpt(side, 60) for side in sides],
        "sizes": [as_float({"#fraction": side}) for side in sides],
    }


def _state_text(state: Json) -> list[tuple[str, str]]:
    lines = [
        (place, excerpt(text, 2000)) for place, text in islice(state_lines(state), _MOST_STATE_LINES + 1)
    ]
    if len(lines) > _MOST_STATE_LINES:
        lines[-1] = "…", "`adversary show FILE --step N` prints the rest."
    return lines
