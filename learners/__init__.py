"""The learning model (learners, formulas, concept classes, games) and the built-in algorithms."""

from learners.algorithms.cnf import KCNF, MonotoneKCNF
from learners.algorithms.disjunctions import Elimination, MonotoneDisjunction
from learners.algorithms.winnow import Winnow, Winnow1
from learners.concepts import (
    Conjunctions,
    DecisionLists,
    Disjunctions,
    KCNFs,
    KDNFs,
    MonotoneConjunctions,
    MonotoneDisjunctions,
    MonotoneKCNFs,
    MonotoneKDNFs,
)
from learners.errors import BrokenLearner, InvalidInput
from learners.formulas import Clause, Formula, Term
from learners.game import Game
from learners.parsing import parse_formula
from learners.protocol import Example, Learner, attributes

__all__ = [
    "KCNF",
    "BrokenLearner",
    "Clause",
    "Conjunctions",
    "DecisionLists",
    "Disjunctions",
    "Elimination",
    "Example",
    "Formula",
    "Game",
    "InvalidInput",
    "KCNFs",
    "KDNFs",
    "Learner",
    "MonotoneConjunctions",
    "MonotoneDisjunction",
    "MonotoneDisjunctions",
    "MonotoneKCNF",
    "MonotoneKCNFs",
    "MonotoneKDNFs",
    "Term",
    "Winnow",
    "Winnow1",
    "attributes",
    "parse_formula",
]
