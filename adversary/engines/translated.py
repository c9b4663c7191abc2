"""What every engine that reads formulas shares: a checked translation, and what it says of symmetry."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from adversary.budget import ShareSpent
from adversary.kernel.ledger import Findings
from proofs.equivariance import Equivariance, Symmetric
from proofs.invariants import Invariant
from proofs.system import SymbolicGame
from proofs.translation.checking import Mistranslation
from proofs.translation.translator import Translator
from proofs.translation.values import Untranslatable


@contextmanager
def translated(findings: Findings, clock: Callable[[], float]) -> Iterator[SymbolicGame]:
    """The game as formulas. If CPython disagrees with them, they are dropped and the block ends early."""
    if findings.why_untranslated is not None:
        raise Untranslatable(findings.why_untranslated)
    translator = Translator(clock, findings.recheck.of_translation)
    try:
        yield SymbolicGame(findings.game, translator)
    except Mistranslation as mismatch:
        findings.drop_translation(str(mismatch))
    finally:
        if translator.untested_branches:
            findings.note("The solver found no input for some branch, so the translation is untested there.")


def symmetry_by_formulas(
    findings: Findings, seconds: float, invariants: Sequence[Invariant] = ()
) -> tuple[Symmetric, list[Invariant]]:
    """Whether the learner is symmetric, and which of the invariants are. Doubt turns symmetry off."""
    answer: Symmetric = Symmetric.NOT_KNOWN
    proved: list[Invariant] = []
    if not findings.symmetric:
        return Symmetric.DOUBTED, proved
    if findings.game.space.attributes is None:
        return answer, proved
    clock = findings.budget.clock_for(seconds)
    findings.budget.activity = "checking symmetry"
    with suppress(Untranslatable, ShareSpent), translated(findings, clock) as game:
        equivariance = Equivariance(game, clock)
        unchecked = equivariance.of_learner()
        game.translator.check()
        answer = unchecked
        for invariant in invariants if answer is Symmetric.PROVED else ():
            with suppress(Untranslatable):
                if equivariance.proves(invariant):
                    game.translator.check()
                    proved.append(invariant)
    if findings.why_untranslated is not None:
        return Symmetric.NOT_KNOWN, []
    if answer is Symmetric.DOUBTED:
        findings.symmetric = False
        findings.note(
            f"{findings.game.name} declares symmetric = True, but its code tells attributes apart in some state, "
            "which may be unreachable. The declaration is not relied on."
        )
    return answer, proved
