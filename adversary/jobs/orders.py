"""Searching for the worst order of a data set, beside its own order and random ones."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from statistics import mean

from adversary.api import begin, conduct
from adversary.budget import Budget
from adversary.data.datasets import Dataset
from adversary.jobs.run import Learning
from adversary.jobs.search import SearchJob
from adversary.kernel.ledger import Findings
from adversary.kernel.replayer import Script
from adversary.results.records import Result
from adversary.specs.from_data import spec_on, with_checked_target
from learners.games import calls
from learners.games.rounds import Move

_RANDOM_ORDERS = 20


@dataclass(frozen=True)
class OrderJob:
    search: SearchJob
    data: Dataset
    repeat: bool

    def __call__(self, budget: Budget, publish: Callable[[Result], None]) -> Result:
        spec, notes = with_checked_target(self.search.spec, self.data)
        spec = spec_on(spec, self.data, (move for _, move in self.data.rows()), self.repeat)
        engine, game = self.search.engine(), spec.game()
        findings = begin(game, spec.claims(game), budget, seed=self.search.seed)
        findings.notes[:0], findings.build_learner = notes, spec.built_learner
        findings.statistics["data"] = self.data.summary()
        findings.on_change = lambda: publish(findings.result())

        def compared(findings: Findings) -> None:
            _play_plain_orders(findings)
            engine(findings)

        return conduct(findings, compared, self.search.optimal)


def _play_plain_orders(findings: Findings) -> None:
    """One pass each. Random orders may take a fifth of the time."""
    rows, budget, random = list(findings.game.rows or ()), findings.budget, Random(findings.seed)
    kept, totals = 0.8 * budget.remaining, list[int]()
    budget.activity = "the file's order"
    orders: dict[str, object] = {"file": _total(findings, rows), "random": None}
    findings.statistics["orders"] = orders
    while len(totals) < _RANDOM_ORDERS and (len(totals) < 3 or budget.remaining >= kept):
        budget.activity = f"random order {len(totals) + 1}"
        totals.append(_total(findings, random.sample(rows, len(rows))))
        orders["random"] = {
            "orders": len(totals),
            "mean": round(mean(totals), 2),
            "least": min(totals),
            "most": max(totals),
        }


def _total(findings: Findings, rows: list[Move]) -> int:
    game = findings.game
    learning = Learning(game, calls.start(game.learner), keeps_busy=True)
    for move in rows:
        findings.budget.check()
        learning.show(move)
    if learning.total > findings.lower(game.count):
        findings.offer(Script(game.target, tuple(learning.moves)))
    return learning.total
