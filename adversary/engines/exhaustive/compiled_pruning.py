"""Branch and bound in numpy: the compiled search, less every position that a proved potential rules out.

As in `branch_and_bound.py`, positions are taken by falling promise, and one whose promise is no more than a replayed
count is dropped. The potentials are evaluated from the formulas that were proved. A multiplicative one's logarithm is
taken in floats with a margin, so it can only come out too large, which prunes less.
"""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from adversary.engines.base import InSession
from adversary.engines.exhaustive.compiled_game import (
    CompiledEngine,
    CompiledGame,
)
from adversary.engines.exhaustive.graph import gains
from adversary.engines.session import Session
from adversary.kernel.evidence import TRANSLATION, AtMost, Pruned, names_in
from learners.games.rounds import Env
from proofs.logic.expressions import Linear
from proofs.logic.numpy_backend import ArrayEvaluator, Inexact, Integers
from proofs.multiplicative import Multiplicative
from proofs.potentials import Potential
from proofs.system import SymbolicPosition, TransitionSystem
from proofs.translation.checking import Mistranslation
from proofs.translation.values import as_number

_MARGIN = 1e-9  # on the logarithm of a ratio of two 64-bit numbers, which floats give to about 1e-14
Allowance = Callable[[ArrayEvaluator], Integers]


class CompiledBranchAndBound(CompiledEngine):
    title = "Branch and bound in numpy"

    def _search(self, system: TransitionSystem, games: Iterator[CompiledGame]) -> None:
        """Each promise that runs out lowers the upper bound, so a try that is cut short gives something."""
        sums = self.ledger.potentials(self.count)
        searches = [_Search(self.session, system, game, sums) for game in games]
        system.translator.check()
        evidence = Pruned(
            potentials=names_in(*sums),
            up_to_renaming=searches[0].compiled.renamed,
            assumptions=(TRANSLATION,),
        )
        for promise in range(self.ledger.upper(self.count) or 0, 0, -1):
            for search in searches:
                search.exhaust(promise, self._clock)
            for search in searches:
                self.session.recheck.add(search.compiled.sample)
                search.compiled.sample = []
            if self.known:
                break
            self._submit(
                [AtMost(self.count, promise - 1)], evidence, sum(len(each.ways) for each in searches)
            )


class _Search(InSession):
    def __init__(
        self,
        session: Session,
        system: TransitionSystem,
        game: CompiledGame,
        sums: Sequence[Sequence[Potential]],
    ) -> None:
        super().__init__(session)
        self.compiled = game
        self._sums = [
            [[_allowance(system, part, env) for part in parts] for parts in sums] for env in game.envs
        ]
        self._counted = np.array(gains(self.count))
        (start,) = game.keys(game.start())
        # For each key: the most that was counted on a way there, the key before, and the code of the last round.
        self.ways: dict[bytes, tuple[int, bytes | None, int]] = {start: (0, None, 0)}
        self._by_promise = {int(self._allowed(game.start())[0]): [(start, 0)]}

    def _allowed(self, rows: Integers) -> Integers:
        allowed = np.zeros(len(rows), dtype=np.int64)
        for number in np.unique(rows[:, -1]):
            evaluate = self.compiled.learner.at(rows[here := rows[:, -1] == number, :-1])
            each = (sum(part(evaluate) for part in parts) + allowed[here] for parts in self._sums[number])
            allowed[here] = np.minimum.reduce(list(each))
        return allowed

    def exhaust(self, promise: int, clock: Callable[[], float]) -> None:
        """Play on from every position that promises so much or more, until none is left or a run counts that much."""
        while self.lower < promise <= (most := max(self._by_promise, default=0)):
            clock()
            self.budget.activity = f"{len(self.ways):,} states within reach of {promise}"
            waiting = self._by_promise.pop(most)
            batch, rest = waiting[: self.compiled.batch], waiting[self.compiled.batch :]
            self._by_promise |= {most: rest} if rest else {}
            if current := [(key, total) for key, total in batch if self.ways[key][0] == total]:
                self._expand([key for key, _ in current], np.array([total for _, total in current]))

    def _expand(self, parents: list[bytes], totals: Integers) -> None:
        game, ways = self.compiled, self.ways
        for sources, _, codes, rows in game.successors(game.rows(parents)):
            later = totals[sources] + self._counted[codes]
            promises = later + self._allowed(rows)
            (kept,) = np.nonzero(promises > self.lower)
            kept = kept[np.argsort(later[kept], kind="stable")]  # of equal keys, the last stays
            for key, place in dict(zip(game.keys(rows[kept]), kept.tolist(), strict=True)).items():
                if (total := int(later[place])) > ways.get(key, (-1,))[0]:
                    ways[key] = total, parents[sources[place]], int(codes[place])
                    self._by_promise.setdefault(int(promises[place]), []).append((key, total))
                    if total > self.lower:
                        self._offer(key, total)

    def _offer(self, key: bytes, total: int) -> None:
        way: list[tuple[bytes, int]] = []
        while (before := self.ways[key][1]) is not None and len(way) <= len(self.ways):
            way.append((key, self.ways[key][2]))
            key = before
        if self.session.offer(self.compiled.script_along(way[::-1])).total(self.count) < total:
            raise Mistranslation(f"a sequence that it gave replays with fewer {self.count}")


def _allowance(system: TransitionSystem, potential: Potential, env: Env) -> Allowance:
    def formula(function: Callable[..., object]) -> Linear:
        """It was proved not to fail in a reachable position."""
        return as_number(system.call(function, SymbolicPosition(system.any_state, env).values).value).value

    if not isinstance(parts := potential.function, Multiplicative):
        phi = formula(potential.as_run)

        def rounded(evaluate: ArrayEvaluator) -> Integers:
            value = evaluate.number(phi)
            return np.maximum((value.values - potential.strict) // value.denominator, 0)

        return rounded
    sides = formula(parts.total), formula(parts.floor)
    step = -math.log(parts.factor_in(system.constants))

    def logarithm(evaluate: ArrayEvaluator) -> Integers:
        high, low = (each.values / each.denominator for each in map(evaluate.number, sides))
        if np.any(low <= 0) or step < 1e-4:
            raise Inexact
        rounds: Integers = ((np.log(np.maximum(high / low, 1)) + _MARGIN) // step).astype(np.int64)
        return rounds

    return logarithm
