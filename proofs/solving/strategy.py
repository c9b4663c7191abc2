"""Deciding one formula about a round, by whichever exact reduction suits it."""

from collections.abc import Iterator, Mapping
from itertools import islice

from learners.subsets import subsets
from proofs.logic import expressions as logic
from proofs.logic.expressions import Bool, Flag, Proposition, Substitution
from proofs.logic.variables import swap_of
from proofs.solving.counting_abstraction import Counting
from proofs.solving.solver import Answer, Clock, Solver

_QUICK, _THOROUGH = 300_000, 30_000_000
_MOST_EXAMPLES = 64


class Decider:
    """`example` maps each attribute to the variable that says whether the round's example has it."""

    def __init__(
        self, example: Mapping[str, Proposition], most: int, clock: Clock, patient: bool = True
    ) -> None:
        self._example, self._most, self._clock, self._patient = example, most, clock, patient
        self._counting = Counting(list(example), clock)

    def decide(self, formula: Bool) -> tuple[Answer, Substitution | None]:
        """The answer, with a model if there is one."""
        if formula is False or (len(self._example) > 3 and self._counting.refutes(formula, _THOROUGH)):
            return Answer.UNSAT, None
        solver = Solver(self._clock, [formula])
        answer = solver.check(effort=_QUICK)
        if answer is Answer.UNKNOWN and self._patient:
            cases = list(islice(self._examples_up_to_symmetry(formula), _MOST_EXAMPLES + 1))
            if len(cases) <= _MOST_EXAMPLES:
                return self._by_cases(formula, cases)
            answer = solver.check()
        return answer, self._small_model(solver, formula) if answer is Answer.SAT else None

    def _by_cases(
        self, formula: Bool, cases: list[dict[Proposition, bool]]
    ) -> tuple[Answer, Substitution | None]:
        for case in cases:
            fixed = [logic.same(value, variable) for variable, value in case.items()]
            solver = Solver(self._clock, [Substitution(case)(formula), *fixed])
            if (answer := solver.check()) is not Answer.UNSAT:
                return answer, self._small_model(solver, formula) if answer is Answer.SAT else None
        return Answer.UNSAT, None

    def _examples_up_to_symmetry(self, formula: Bool) -> Iterator[dict[Proposition, bool]]:
        """Nothing is assumed: two attributes are alike only if swapping them gives the very same formula."""
        groups: list[list[str]] = []
        for a in self._example:
            self._clock()
            if groups and swap_of(groups[-1][-1], a)(formula) is formula:
                groups[-1].append(a)
            else:
                groups.append([a])
        for x in subsets(groups, self._most):
            yield {variable: a in x for a, variable in self._example.items()}

    def _small_model(self, solver: Solver, formula: Bool) -> Substitution:
        """Switch off as many members of sets as will go, in halving batches."""
        model = solver.model()
        off: list[Bool] = []
        batches = [[logic.negate(v) for v in logic.variables(formula) if isinstance(v, Flag)]]
        for _ in range(40 if self._patient else 0):
            if not batches:
                break
            batch = batches.pop()
            if solver.check(logic.conjoin([*off, *batch]), effort=_QUICK) is Answer.SAT:
                model, off = solver.model(), off + batch
            elif len(batch) > 1:
                batches += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
        return model
