"""The built-in learners, by their names on the command line."""

from typing import Any

from learners.algorithms import (
    cnf,
    combinators,
    disjunctions,
    doubling,
    halving,
    perceptron,
    projection,
    queries,
    sparse_winnow,
    tunable_winnow,
    winnow,
)

_ALL: tuple[Any, ...] = (
    disjunctions.Elimination,
    disjunctions.MonotoneDisjunction,
    cnf.StandardKCNF,
    cnf.MonotoneKCNF,
    cnf.KCNF,
    combinators.KDNF,
    winnow.Winnow1,
    combinators.Expanded,
    sparse_winnow.RestartingWinnow,
    sparse_winnow.EfficientDisjunction,
    queries.QueryLift,
    queries.MonotoneDNF,
    halving.Halving,
    halving.SequentialHalving,
    doubling.DoublingR,
    doubling.DoublingN,
    winnow.Winnow,
    combinators.DualWinnow,
    combinators.Dual,
    combinators.WithNegations,
    tunable_winnow.QWinnow,
    projection.Projection,
    tunable_winnow.ListWinnow,
    perceptron.Perceptron,
    tunable_winnow.GeneralWinnow1,
    halving.SOA,
)
BUILT_IN: dict[str, type] = {learner.name: learner for learner in _ALL}
