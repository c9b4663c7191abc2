"""Proving claims in one game, or in a whole family of them."""

from collections.abc import Callable

from adversary.api import conduct_for_every_n
from adversary.budget import Budget
from adversary.jobs.search import SearchJob
from adversary.results.records import Result
from adversary.results.theorems import Theorems
from adversary.specs.families import family_from_spec, is_family
from learners.errors import InvalidInput


def proving(
    job: SearchJob, budget: Budget, publish: Callable[[Result | Theorems], None]
) -> Result | Theorems:
    if not is_family(job.spec):
        return job(budget, publish)
    from adversary.engines.every_n import FamilyProver

    if job.options.get("infer"):
        raise InvalidInput(
            "--write-claims saves what is inferred for one finite game. Give each size as a number."
        )
    family, scope = family_from_spec(job.spec)
    if job.certificate is not None:
        budget.renew(job.seconds)
    prover = FamilyProver(family, scope, job.spec.claims(family.sample), budget, job.claim_ids, job.seed)
    prover.on_change = lambda: publish(prover.result())
    return conduct_for_every_n(prover, job.options.get("smt2"), job.certificate)
