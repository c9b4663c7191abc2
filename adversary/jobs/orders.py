"""Searching for the worst order of a data set, beside its own order and random ones."""

from collections.abc import Callable
from dataclasses import replace
from random import Random
from statistics import mean

from adversary.budget import Budget
from adversary.engines import alone
from adversary.engines.session import Session
from adversary.jobs.run import DataFile
from adversary.jobs.search import SearchJob
from adversary.kernel.replayer import Player, did_something
from adversary.results.records import Result, as_number
from adversary.specs.from_data import spec_on, with_checked_target
from learners.games.rounds import Move
from learners.games.rows import Stream

_RANDOM_ORDERS = 20


def ordering(
    search: SearchJob, file: DataFile, repeat: bool, budget: Budget, publish: Callable[[Result], None]
) -> Result:
    """Play the rows of a data set in their own order and in random ones, and then search for their worst order."""
    data = file.read(budget)
    spec, notes = with_checked_target(search.spec, data)
    spec = spec_on(spec, data, (move for _, move in data.rows()), repeat)
    session, work = replace(search, spec=spec).session(budget, publish), alone(search.engine)
    session.remarks.notes[:0], session.remarks.statistics["data"] = notes, data.summary()

    def compared(session: Session) -> None:
        _play_plain_orders(session)
        work(session)

    return session.conduct(compared, search.optimal)


def _play_plain_orders(session: Session) -> None:
    """Play the rows once in the file's order, and then in random orders for up to a fifth of the time."""
    rows, budget, random = list(session.game.rules.data), session.budget, Random(session.seed)
    reserve, totals = 0.8 * budget.remaining, list[float]()
    budget.activity = "the file's order"
    orders: dict[str, object] = {"file": _total(session, rows), "random": None}
    session.remarks.statistics["orders"] = orders
    while len(totals) < _RANDOM_ORDERS and (len(totals) < 3 or budget.remaining >= reserve):
        budget.activity = f"random order {len(totals) + 1}"
        totals.append(_total(session, random.sample(rows, len(rows))))
        orders["random"] = {
            "orders": len(totals),
            "mean": round(mean(totals), 2),
            "least": min(totals),
            "most": max(totals),
        }


def _total(session: Session, rows: list[Move]) -> float:
    """Play the rows in this order and return the count. The run is offered to the session if it is the worst so far."""
    game = session.game
    player = Player(game.under(Stream), game.target, keeps=did_something)
    for move in rows[: game.horizon]:
        session.budget.check()
        player.show(move)
    if (total := player.run.total(game.count)) > session.ledger.lower(game.count):
        session.offer(player.script)
    return as_number(total)
