"""Branch and bound on the compiled game, many positions at a time.

The potentials are evaluated from the formulas that were proved. A multiplicative one's logarithm is taken in floats
with a margin, so it can only come out too large, which prunes less.
"""

import math
from collections.abc import Callable, Hashable, Iterator

import numpy as np

from adversary.engines.base import InSession
from adversary.engines.exhaustive.branch_and_bound import BranchAndBound, Way
from adversary.engines.exhaustive.compiled_game import CompiledEngine, CompiledGame
from adversary.engines.exhaustive.graph import gains
from adversary.engines.session import Session
from adversary.kernel.replayer import Script
from learners.games.rounds import Env
from proofs.logic.expressions import Linear
from proofs.logic.numpy_backend import ArrayEvaluator, Inexact, Integers
from proofs.multiplicative import Multiplicative
from proofs.potentials import Potential
from proofs.system import SymbolicPosition, TransitionSystem
from proofs.translation.values import as_number

_MARGIN = 1e-9  # on the logarithm of a ratio of two 64-bit numbers, which floats give to about 1e-14
Allowance = Callable[[ArrayEvaluator], Integers]


class CompiledBranchAndBound(CompiledEngine):
    title = "Branch and bound in numpy"

    def _search(self, system: TransitionSystem, games: Iterator[CompiledGame]) -> None:
        """Each promise that runs out lowers the upper bound, so a try that is cut short gives something."""
        spaces = [_CompiledSpace(self.session, system, game) for game in games]
        system.translator.check()
        self.remarks.statistics.pop("transitions", None)
        BranchAndBound(self.session, spaces).run(self._clock)


class _CompiledSpace(InSession):
    """The positions of one target. The step of a way is the code of its last round."""

    def __init__(self, session: Session, system: TransitionSystem, game: CompiledGame) -> None:
        super().__init__(session)
        self._compiled, self.batch, self.renamed = game, game.batch, game.renamed
        sums = self.ledger.potentials(self.count)
        self._sums = [
            [[_allowance(system, part, env) for part in parts] for parts in sums] for env in game.envs
        ]

    def starts(self) -> Iterator[Way]:
        start = self._compiled.start()
        yield Way(self._compiled.keys(start)[0], 0, int(self._allowed(start)[0]), None, 0)

    def ways_on(self, ways: list[Way], totals: dict[Hashable, int]) -> Iterator[Way]:
        game, before = self._compiled, np.array([way.total for way in ways])
        for sources, _, codes, rows in game.successors(game.rows([way.key for way in ways])):
            after = before[sources] + np.array(gains(self.count))[codes]
            promises = after + self._allowed(rows)
            (kept,) = np.nonzero(promises > self.lower)
            kept = kept[np.argsort(after[kept], kind="stable")]  # of equal keys, the last stays
            for key, place in dict(zip(game.keys(rows[kept]), kept.tolist(), strict=True)).items():
                if (total := int(after[place])) > totals.get(key, -1):
                    yield Way(key, total, int(promises[place]), ways[sources[place]], int(codes[place]))

    def script(self, ways: list[Way]) -> Script:
        return self._compiled.script_along([(way.key, way.step) for way in ways[1:]])

    def before_a_bound(self) -> None:
        self.session.recheck.add(self._compiled.sample)
        self._compiled.sample = []

    def _allowed(self, rows: Integers) -> Integers:
        allowed = np.zeros(len(rows), dtype=np.int64)
        for number in np.unique(rows[:, -1]):
            evaluate = self._compiled.learner.at(rows[here := rows[:, -1] == number, :-1])
            limits = (sum(part(evaluate) for part in parts) + allowed[here] for parts in self._sums[number])
            allowed[here] = np.minimum.reduce(list(limits))
        return allowed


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
