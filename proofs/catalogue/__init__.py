"""Finding the claims that belong to a learner."""

import sys

from learners.errors import InvalidInput
from proofs.catalogue import (
    blum_cnf,
    blum_disjunctions,
    blum_halving,
    blum_queries,
    blum_winnow,
    littlestone_novikoff,
    sharp,
    transformations,
    valiant_lists,
    valiant_projection,
    valiant_winnow,
)
from proofs.claims import Claim

_SOURCES = (
    blum_disjunctions,
    blum_cnf,
    blum_winnow,
    blum_queries,
    blum_halving,
    valiant_winnow,
    valiant_projection,
    valiant_lists,
    transformations,
    littlestone_novikoff,
    sharp,
)
CATALOGUE: tuple[Claim, ...] = tuple(claim for source in _SOURCES for claim in source.CLAIMS)
LEMMAS = valiant_lists.LEMMAS
MEASURED = valiant_winnow.MEASURED


def claims_for(learner: object) -> list[Claim]:
    """A built-in learner's claims, or the `CLAIMS` of the module that defines a user's.

    Takes a learner or its class. A subclass of a built-in learner inherits none.
    """
    kind = learner if isinstance(learner, type) else type(learner)
    built_in = [claim for claim in CATALOGUE if claim.learner is kind]
    return built_in + declared_claims(sys.modules.get(kind.__module__), kind)


def declared_claims(module: object, kind: type) -> list[Claim]:
    declared = getattr(module, "CLAIMS", ())
    if not isinstance(declared, list | tuple) or not all(isinstance(claim, Claim) for claim in declared):
        raise InvalidInput(
            f"CLAIMS beside {kind.__name__} must be a list of Claim objects: [Claim('mine', ...)]."
        )
    return [claim for claim in declared if claim.learner in (None, kind)]
