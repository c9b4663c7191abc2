"""A run of random checks as people read it: what broke, and what was exercised."""

from collections.abc import Iterator

from rich.console import RenderableType

from adversary.reports import terminal, wording
from adversary.reports.layout import facts, plain, table
from adversary.results import Result


def check_report(result: Result, most_rounds: int | None = None) -> Iterator[RenderableType]:
    refuted, statistics = sum(claim.verdict == "refuted" for claim in result.claims), result.statistics
    games = f"{statistics.get('runs', 0):,} random games"
    survived = len(result.claims) - refuted
    yield plain(f"{games}: {refuted} refuted, {survived} survived. Surviving is not a proof.", "bold")
    rounds = ", ".join(f"{times:,} {kind}" for kind, times in statistics.get("rounds", {}).items() if times)
    yield facts(*wording.scope_lines(result.scope), ("rounds", rounds or "none"))
    yield from (plain(note, "yellow") for note in result.notes)
    if result.claims:
        yield from ("", terminal.claims_table(result.claims))
    if applied := statistics.get("invariants"):
        grid = table("invariant", "applied", right=("applied",))
        for name, times in applied.items():
            grid.add_row(plain(name), plain(f"{times:,}"))
        yield from ("", grid)
    yield from terminal.refutations(result, most_rounds)
