"""Claims about learners, with their invariants and potentials."""

from proofs.catalogue.lookup import claims_for
from proofs.claims import Claim
from proofs.invariants import Invariant

__all__ = ["Claim", "Invariant", "claims_for"]
