"""The default engine: the others in turn, cheapest first, sharing bounds until those meet.

A step that gives up or fails hands its time to the next. Only the end of the time, Ctrl-C or a fault of the
learner ends the run early. Guided games go on beside every long step, since that may end with nothing.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from time import monotonic

from adversary.budget import OutOfBudget, Stop
from adversary.engines.exhaustive import approximate
from adversary.engines.exhaustive.search import Search
from adversary.engines.guided.search import Guide
from adversary.engines.side_proofs import SideProof
from adversary.kernel.ledger import Findings
from learners.errors import InvalidInput, raised

_SMALL_GAME, _LARGE_GAME = 10_000, 1_000  # transitions to try first, by how the frontier looks
_FEW_ATTRIBUTES = 8  # up to here, searching in numpy is quicker than proving a potential
_HORIZON = 600  # seconds to plan for when there is no limit
_FIRST_GAMES, _SHORT_SEARCH = 30, 300  # guided games: before any long step, and before the run may end open
_GUIDED_SHARE, _HEAD_START = 0.2, 2.0  # of the time of a long step, once that has had these seconds


def run(findings: Findings) -> None:
    _Schedule(findings).run()


class _Schedule:
    def __init__(self, findings: Findings) -> None:
        self._findings, self._game = findings, findings.game
        self._horizon = min(findings.budget.remaining, _HORIZON)
        self._plain: Search | None = Search(findings)  # None once it has ended
        self._searched_all = False

    def _settled(self) -> bool:
        return self._findings.settled

    def _share(self, fraction: float, done: Callable[[], bool] = lambda: False) -> Callable[[], bool]:
        end = monotonic() + fraction * self._horizon
        return lambda: monotonic() > end or done()

    @cached_property
    def _guide(self) -> Guide:
        return Guide(self._findings)

    def _beside_guided_games(self, fraction: float) -> Callable[[], bool]:
        """A share for a step that cannot be paused. The games are played whenever it asks whether to stop."""
        guide, over = self._guide, self._share(fraction)
        begin, before = monotonic() + min(_HEAD_START, 0.05 * self._horizon), guide.seconds

        def enough() -> bool:
            owed = _GUIDED_SHARE * (monotonic() - begin) - (guide.seconds - before)
            if owed > 0:
                guide.improve(self._share(owed / self._horizon), overdue=over)
            return over()

        return enough

    @contextmanager
    def _step(self, name: str) -> Iterator[None]:
        findings = self._findings
        try:
            yield
        except InvalidInput:
            raise
        except (OutOfBudget, MemoryError) as error:
            stop = error.stop if isinstance(error, OutOfBudget) else Stop.MEMORY
            if stop is Stop.INTERRUPT or findings.budget.remaining <= 0:
                raise
            if stop is not Stop.TIME:
                findings.why_open = stop.value
                findings.note(f"{name} stopped early: {stop.value}.")
        except Exception as error:
            findings.note(
                f"{name} failed, and the other engines went on: {raised(error)}. Please report this."
            )

    def run(self) -> None:
        findings, game = self._findings, self._game
        rows, names = len(game.rows or ()), game.space.attributes
        if game.space.n <= 64 and rows <= 500:
            self._search_plainly(self._share(0.1, self._tried_enough))
        if self._settled():
            return
        guide = self._guide
        few_examples = names is not None and len(names) <= _FEW_ATTRIBUTES
        if not self._searched_all and (few_examples or approximate.suits(game)):
            guide.improve(self._share(0.1), games=_FIRST_GAMES)
            if few_examples:
                self._search_in_numpy(0.5)
            if approximate.suits(game):
                with self._step("The search of similar models"):
                    approximate.improve(findings, self._beside_guided_games(0.7))
        self._prove_while_guiding(rows)
        if not (self._searched_all or self._settled()):
            if not few_examples:
                self._search_in_numpy(0.7)
            self._take_turns()
        guide.improve(self._share(0.1, self._settled), games=_SHORT_SEARCH)

    def _tried_enough(self) -> bool:
        assert self._plain is not None
        return self._plain.transitions > (_LARGE_GAME if self._plain.overwhelmed else _SMALL_GAME)

    def _search_plainly(self, enough: Callable[[], bool]) -> None:
        paused = False
        with self._step("The exhaustive search"):
            assert self._plain is not None
            self._searched_all = self._plain.advance(enough)
            paused = not self._searched_all
        if not paused:
            self._plain = None
            if not self._searched_all:
                gc.collect()  # its memory is needed for the other engines

    def _search_in_numpy(self, fraction: float) -> None:
        findings = self._findings
        if not findings.known(self._game.count) or any(
            claim.bound is not None for claim in findings.open_claims
        ):
            from adversary.engines.exhaustive import compiled

            if compiled.suits(self._game):
                with self._step("The search in numpy"):
                    compiled.settle(findings, self._beside_guided_games(fraction))

    def _prove_while_guiding(self, rows: int) -> None:
        guide = self._guide
        with SideProof(self._findings, self._share(0.8)) as proof:
            # On data of any size, nothing but guided games will find much.
            fraction = 1.0 if rows > 30 else 0.5 if proof.worthwhile else 0.1
            guide.improve(self._share(fraction, lambda: guide.met_potential), games=_FIRST_GAMES)
            with self._step("The prover"):
                proof.finish()

    def _take_turns(self) -> None:
        """Turns double in length, so that whichever engine would finish soonest is not held up for long."""
        findings, pruned, turn = self._findings, None, 0.005
        if findings.potentials(self._game.count) and not findings.known(self._game.count):
            from adversary.engines.exhaustive.branch_and_bound import BranchAndBound

            with self._step("Branch and bound"):
                pruned = BranchAndBound(findings)
        while not (self._settled() or self._searched_all):
            turn = min(2 * turn, 0.2)
            if pruned is not None and pruned.of_use:
                working, pruned = pruned, None
                with self._step("Branch and bound"):
                    working.close(self._share(turn))
                    pruned = working
                del working
            elif self._plain is not None:
                self._search_plainly(self._share(turn, self._settled))
            elif findings.known(self._game.count) or findings.budget.remaining == float("inf"):
                return  # guided games alone would never end
            promising = self._plain is not None and not self._plain.overwhelmed and pruned is None
            if not self._searched_all:
                share = self._share(turn * _GUIDED_SHARE if promising else turn, self._settled)
                self._guide.improve(share, overdue=self._share(0.2, self._settled))
