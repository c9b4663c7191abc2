"""Where the interpreter stands: the conditions that led here, the elements being visited, and how Python may have raised."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from proofs.every_n.logic.lemmas import Summand
from proofs.every_n.logic.terms import FALSE, TRUE, Term, conjoin, conjuncts, disjoin, exists, negate
from proofs.every_n.reading.containers import merged_all
from proofs.every_n.reading.values import Value


class Context:
    """With `real`, every number is a real number. That suits a potential, which need not be what Python computes."""

    def __init__(self, real: bool, interrupt: Callable[[], object]) -> None:
        self.real, self.interrupt = real, interrupt
        self.path: list[Term] = []
        self.visiting: list[Term] = []
        # Python raises only if one of these holds. It may not, since `any` and a loop can end early.
        self.failures: list[Term] = []
        self.refusals: list[Term] = []  # where a `raise` is surely reached
        self.summands: list[Summand] = []
        self.coverings: list[Term] = []  # instances of `laws.covering`

    @property
    def fails(self) -> Term:
        return disjoin(*self.failures, *self.refusals)

    def fail(self, condition: Term) -> None:
        if (reached := exists(self.visiting, conjoin(*self.path, condition))) is not FALSE:
            self.failures.append(reached)

    def refuse(self, condition: Term) -> None:
        if self.visiting:
            self.fail(condition)
        else:
            self.refusals.append(conjoin(*self.path, condition, *map(negate, self.failures)))

    def folded(self, condition: Term) -> Term:
        known = conjoin(*self.path)
        if set(conjuncts(condition)) <= set(conjuncts(known)):
            return TRUE
        return FALSE if conjoin(known, condition) is FALSE else condition

    @contextmanager
    def assuming(self, condition: Term, variables: Sequence[Term] = ()) -> Iterator[None]:
        saved = self.path, self.visiting
        self.path, self.visiting = [*self.path, condition], [*self.visiting, *variables]
        try:
            yield
        finally:
            self.path, self.visiting = saved

    def branches(self, condition: Term, if_so: Callable[[], Value], if_not: Callable[[], Value]) -> Value:
        condition, options = self.folded(condition), []
        for when, evaluate in ((condition, if_so), (negate(condition), if_not)):
            if when is not FALSE:
                with self.assuming(when):
                    options.append((when, evaluate()))
        return merged_all(options)
