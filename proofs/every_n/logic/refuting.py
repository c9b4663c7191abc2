"""Showing that facts contradict each other in every finite universe.

A refutation is a list of problems that the solver found unsatisfiable. Each but the last proves guessed lemmas from the
facts so far, for an attribute of which nothing else is known. What adding them up gives then joins the facts.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from proofs.every_n.logic import laws
from proofs.every_n.logic.grounding import grounded, has_nested_quantifiers, law_of_count, with_quantifiers
from proofs.every_n.logic.lemmas import Lemma, Summand, candidate_lists, stages
from proofs.every_n.logic.smtlib import HEADER, Writer
from proofs.every_n.logic.terms import FALSE, Term, conjoin, forall, having, negate, subterms
from proofs.solving.solver import Answer, Clock, ScriptSolver

_EFFORT = 2_000_000  # z3's steps


@dataclass
class Refutation:
    problems: list[str] = field(default_factory=list)  # as SMT-LIB
    laws: set[str] = field(default_factory=set)

    def refutes(
        self, facts: Sequence[Term], clock: Clock, quantifiers: bool = False, exact: bool = False
    ) -> bool:
        """With neither `quantifiers` nor `exact`, the problem is one of linear real arithmetic."""
        formulas, used = with_quantifiers(facts) if quantifiers else grounded(facts)
        text = HEADER + Writer(quantifiers, exact).assertions(formulas)
        if ScriptSolver(clock, text).check(effort=_EFFORT) is not Answer.UNSAT:
            return False
        self.problems.append(f"{text}(check-sat)\n")
        self.laws.update(used)
        return True

    def adds_up(self, lemmas: Sequence[Lemma], facts: list[Term], clock: Clock) -> bool:
        """If the lemmas follow from the facts, their sums join those."""
        for over in dict.fromkeys(lemma.over for lemma in lemmas):
            premises, conclusions = zip(
                *(laws.adding_up(*each) for each in lemmas if each.over is over), strict=True
            )
            if not self.refutes([*facts, negate(forall([over], conjoin(*premises)))], clock):
                return False
            facts += conclusions
            self.laws.add(laws.ADDING_UP)
        return True


def proof_of(
    goal: Term, premises: Sequence[Term], summands: Sequence[Summand], clock: Clock
) -> Refutation | None:
    given, plain = [*premises, negate(goal)], Refutation()
    if conjoin(*given) is FALSE or plain.refutes(given, clock):
        return plain
    if has_nested_quantifiers(given) and plain.refutes(given, clock, quantifiers=True):
        return plain
    counts = [law for atom in having("sum", subterms(given)) if (law := law_of_count(atom))]
    attempts = [(plain, given)]
    for candidates in candidate_lists(goal, premises, summands):
        refutation, facts = Refutation(), [*given, *counts]
        for lemmas in stages(candidates, facts, clock):
            if refutation.adds_up(lemmas, facts, clock) and refutation.refutes(facts, clock):
                return refutation
        attempts.append((refutation, facts))
    return next((each for each, facts in attempts if each.refutes(facts, clock, exact=True)), None)
