"""Learning a decision list by sorting all possible rules into levels."""

from dataclasses import dataclass
from typing import TypeAlias

from learners.algorithms.conservative import Conservative
from learners.concepts.normal_forms import KDNFs
from learners.formulas.syntax import Term
from learners.protocol import Example

Rule: TypeAlias = tuple[Term, bool]  # a literal or `true`, and the answer where that holds
Levels: TypeAlias = dict[Rule, int]


@dataclass(frozen=True)
class ListLevels(Conservative):
    """Decision lists by levels: the first level with a rule that fires decides, and wrong rules move down.

    All 4n + 2 rules begin on level 1, and a tie goes to positive. At most (4n + 2)(k + 1) mistakes on a list of k rules.
    """

    attributes: tuple[str, ...]
    name = "list-levels"
    learns = "decision-list"
    symmetric = True

    def start(self) -> Levels:
        conditions = (Term(frozenset()), *KDNFs(1).all_parts(self.attributes))
        return {(condition, answer): 1 for condition in conditions for answer in (False, True)}

    def deciding(self, levels: Levels, x: Example) -> list[Rule]:
        firing = [rule for rule in levels if rule[0].holds(x)]
        first = min(levels[rule] for rule in firing)
        return [rule for rule in firing if levels[rule] == first]

    def predict(self, levels: Levels, x: Example) -> bool:
        return any(answer for _, answer in self.deciding(levels, x))

    def after_mistake(self, levels: Levels, x: Example, label: bool) -> Levels:
        return levels | {rule: levels[rule] + 1 for rule in self.deciding(levels, x) if rule[1] != label}
