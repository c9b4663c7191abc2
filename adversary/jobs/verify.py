"""Verifying a certificate against the learner that the command line names."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from adversary.budget import Budget
from adversary.engines.certificates.verifying import verify_in
from adversary.engines.session import Session
from adversary.results.certificates import Certificate, Verification
from adversary.results.theorems import TheoremsCertificate
from adversary.results.traces import scope_of
from adversary.specs.families import family_from_spec, spec_from_scope
from adversary.specs.from_trace import setting_of, spec_for
from adversary.specs.user_code import is_users
from adversary.states.conventions import Convention
from learners.containers import only


@dataclass(frozen=True)
class VerifyJob:
    certificate: Certificate | TheoremsCertificate
    learner: str | None
    parameters: dict[str, str]
    key: str | None
    solver: str
    convention: Convention

    def __call__(self, budget: Budget, publish: Callable[[Verification], None]) -> Verification:
        if isinstance(self.certificate, TheoremsCertificate):
            return self._for_every_n(self.certificate, budget, publish)
        saved = self.certificate.scope.driven if self.learner and is_users(self.learner) else {}
        convention = Convention.saved(only(saved, ["exact"]) | self.convention.record)
        spec = replace(
            spec_for(setting_of(self.certificate), self.learner, self.parameters, convention),
            key=self.key,
        )
        game = spec.game()
        publish(Verification(status="open", reason="out of time or memory", scope=scope_of(game)))
        session = Session(game, spec.claims(game), budget)
        session.build_learner = spec.built_learner
        return verify_in(session, self.certificate, self.solver)

    def _for_every_n(
        self, certificate: TheoremsCertificate, budget: Budget, publish: Callable[[Verification], None]
    ) -> Verification:
        from adversary.engines.certificates.every_n import verified

        spec = spec_from_scope(certificate.scope, self.learner, self.parameters)
        family, scope = family_from_spec(replace(spec, key=self.key, convention=self.convention))
        publish(Verification(status="open", reason="out of time or memory", scope=scope))
        return verified(family, scope, spec.claims(family.sample), budget, certificate, self.solver)
