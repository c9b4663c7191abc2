"""A proof attempt as people read it: the claims, each obligation, and why the open ones are open."""

from collections.abc import Iterator

from rich.console import RenderableType

from adversary.reports import terminal, wording
from adversary.reports.layout import VERDICT_STYLES, facts, plain, table
from adversary.results import Result


def proof_report(result: Result, most_rounds: int | None = None) -> Iterator[RenderableType]:
    proved = sum(claim.verdict == "proved" for claim in result.claims)
    yield plain(
        f"Proved {proved} of {len(result.claims)} claims, for sequences of any length in this game.", "bold"
    )
    yield facts(*wording.scope_lines(result.scope))
    yield from (plain(note, "yellow") for note in result.notes)
    yield from ("", terminal.claims_table(result.claims))
    yield from terminal.assumed_by_claims(result.claims)
    yield from (plain(f"{c.id} is open: {c.reason}.", "yellow") for c in result.claims if c.verdict == "open")
    yield from obligations_report(result)
    yield from terminal.refutations(result, most_rounds)


def obligations_report(result: Result) -> Iterator[RenderableType]:
    if not result.obligations:
        return
    grid = table("obligation", "premises", "verdict")
    grid.columns[1].no_wrap = True
    for each in result.obligations:
        grid.add_row(
            plain(each.name), plain(each.premises), plain(each.verdict, VERDICT_STYLES[each.verdict])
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
