"""A learner of monotone K-CNF with the invariant of Blum's proof, and a copy of it with a planted bug.

adversary search examples/cnf_learner.py:StopsShort n=3 K=2 r=2
"""

from learners import Clause
from proofs import Claim, Invariant


class GrowingClauses:
    """The state is a set of clauses. One that a positive example breaks is replaced by all its extensions."""

    learns = "monotone-k-cnf"
    universe = "infinite"
    symmetric = True

    def __init__(self, K):
        self.K = K

    def start(self):
        return frozenset({Clause(frozenset())})

    def predict(self, clauses, x):
        return all(clause.holds(x) for clause in clauses)

    def update(self, clauses, x, label):
        broken = {clause for clause in clauses if label and not clause.holds(x)}
        grown = {Clause(clause.plain | {a}) for clause in broken if self.has_room(clause) for a in x}
        return (clauses - broken) | grown

    def has_room(self, clause):
        return clause.size < self.K


class StopsShort(GrowingClauses):
    """The planted bug is an error by one: a clause stops growing before it has K attributes."""

    def has_room(self, clause):
        return clause.size + 1 < self.K


def unseeded(state, target):
    """Return the target's clauses that no clause of the hypothesis could still grow into."""
    return [wanted for wanted in target.clauses if not any(own.is_seed_of(wanted) for own in state)]


SEED_PRESERVATION = Invariant(
    "every clause of the target has a seed",
    lambda state, target: not unseeded(state, target),
    explain=lambda state, target: f"{min(map(str, unseeded(state, target)))} has none",
    symmetric=True,
)
CLAIMS = [Claim("seeds", invariants=[SEED_PRESERVATION]), Claim("blum", bound="(n + 1)^K")]
