"""The built-in learners, by their names on the command line."""

from typing import Any

from learners.algorithms.cnf import KCNF, MonotoneKCNF
from learners.algorithms.disjunctions import Elimination, MonotoneDisjunction
from learners.algorithms.winnow import Winnow, Winnow1

_ALL: tuple[Any, ...] = (Elimination, MonotoneDisjunction, MonotoneKCNF, KCNF, Winnow1, Winnow)
BUILT_IN: dict[str, type] = {learner.name: learner for learner in _ALL}
