"""Checking a certificate against a learner.

Only the evidence is taken from the file. The game is built again from its scope, the sequence and the table are
played by `checker.py`, and a proof's obligations are built again from the learner's source and decided afresh.
"""

import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from adversary.budget import Budget, OutOfBudget
from adversary.engines.base import Effort
from adversary.engines.certificates.bridge import (
    Unproved,
    bound_by,
    checkers_game,
    digest_of,
    in_own_form,
    prove_again,
    require_certifiable,
)
from adversary.engines.certificates.writing import table_of
from adversary.engines.guided.search import Guide
from adversary.engines.session import Session
from adversary.engines.stack import on_roomy_stack
from adversary.kernel import checker
from adversary.kernel.evidence import KEY, SYMMETRIC, TRANSLATION
from adversary.kernel.replayer import Script, play
from adversary.results.certificates import Certificate, Verification, Witness
from adversary.results.state_json import Json
from adversary.results.traces import scope_of
from adversary.states.model import Model
from learners.errors import InvalidInput, excerpt, missing_extra, raised, unknown
from learners.formulas.syntax import Formula
from learners.games.game import IllegalMove
from learners.games.rounds import Move
from learners.protocol import attributes
from proofs.inference.records import Inferred
from proofs.logic.smtlib import script
from proofs.potentials import Potential, limit_of, sums_for

SOLVERS = ("z3", "cvc5")
_GAMES = 30


def verify_in(session: Session, certificate: Certificate, solver: str) -> Verification:
    game = session.game
    require_certifiable(game)
    if certificate.keyed != (KEY in game.assumptions):
        raise InvalidInput(
            f"the certificate was written with {'a' if certificate.keyed else 'no'} key. Give `verify` the same --key as the search."
        )
    answer = partial(Verification, scope=scope_of(game), notes=session.remarks.notes)
    if certificate.digest != digest_of(game):
        session.remarks.note("The learner's file is not the one that the certificate was written for.")
    if (names := game.space.attributes) is not None and names != attributes(len(names)):
        session.remarks.note(f"The attributes are {excerpt(', '.join(names), 200)}.")
    try:
        with session.borrowing():
            methods, assumed = on_roomy_stack(lambda: _check(session, certificate, solver))
    except (checker.Rejected, Unproved) as why:
        return answer(status="open" if getattr(why, "undecided", False) else "fails", reason=str(why))
    except OutOfBudget as stop:
        return answer(status="open", reason=str(stop))
    assumptions = list(dict.fromkeys([*assumed, *game.assumptions, *session.recheck.assumptions]))
    return answer(
        status="holds",
        reason="; ".join(methods),
        statements=_statements(certificate),
        assumptions=assumptions,
    )


def _check(session: Session, certificate: Certificate, solver: str) -> tuple[list[str], list[str]]:
    """How it was checked, and what that assumes."""
    game, table, proof, upper = session.game, certificate.table, certificate.proof, certificate.upper
    rules = checkers_game(game, table is not None and table.symmetric, certificate.witness.target)
    methods, assumed, potentials = (
        ["the sequence was played"],
        [SYMMETRIC] * rules.symmetric,
        list[Potential](),
    )
    opaque = getattr(game.learner, "opaque", None)
    if opaque and (certificate.witness.loop is not None or not game.assumptions):
        _try_to_exceed(session, upper)
        raise Unproved(f"the model holds {opaque}, which cannot be read", undecided=True)
    with _as_the_learners_fault():
        checker.check_witness(rules, vars(certificate.witness), certificate.lower, upper)
    _replay(session, certificate.witness)
    session.test_learner()
    if proof is not None:
        if proof.inferred is not None:
            _adopt(session, proof.inferred)
        obligations, potentials = prove_again(proof, session)
        for obligation in obligations if solver == "cvc5" else ():
            for formula in dict.fromkeys(obligation.refuted):
                require_unsat_for_cvc5(script(formula, ""), obligation.name, session.budget)
        methods.append(
            f"{len(obligations)} obligations were built again and decided by {' and '.join(dict.fromkeys(['z3', solver]))}"
        )
        assumed.append(TRANSLATION)
    if upper is not None and table is not None:
        session.budget.activity = "checking the table"
        with _as_the_learners_fault():
            checked, left, potential = 0, table.left, bound_by(potentials, game)
            if certificate.certificate == 1 and isinstance(game.learner, Model) and not game.assumptions:
                left = table_of(
                    session, rules, upper, potential
                )  # format 1 spelled a model by its fields alone
            for _ in checker.check_table(rules, left, upper, potential):
                checked += 1
                session.budget.check()
        methods.append(f"every move was played from {checked:,} positions")
    elif upper is not None and not any(
        limit_of(parts) <= upper for parts in sums_for(game.count, potentials)
    ):
        raise Unproved(f"nothing in it supports the upper bound of {upper}")
    if proof and isinstance(game.learner, Model) and game.learner.as_fields.why_not:
        raise Unproved(game.learner.as_fields.why_not, undecided=True)
    session.recheck.flush()
    return methods, assumed


def _try_to_exceed(session: Session, upper: int | None) -> None:
    """A bound on an opaque model cannot be checked, but a run can still break it."""
    ledger, guide = session.ledger, Guide(session)
    guide.advance(
        Effort(done=lambda: upper is None or guide.games > _GAMES or ledger.lower(session.game.count) > upper)
    )
    if upper is not None and ledger.lower(session.game.count) > upper:
        raise Unproved(f"a run counts more than {upper}")


def _replay(session: Session, witness: Witness) -> None:
    """The ledger has the plain loop confirm the sequence, and takes no key's word for a cycle."""

    def target_of(data: Json) -> Formula | None:
        return data and in_own_form(session.game, checker.formula_from(data))

    moves = tuple(Move(frozenset(x), label).with_shift(target_of(shift)) for x, label, shift in witness.moves)
    script = Script(target_of(witness.target), moves, witness.loop)
    try:
        play(session.game, script)
    except IllegalMove as error:
        raise Unproved(str(error).rstrip(".")) from None
    session.ledger.replay(script)


def _adopt(session: Session, inferred: Inferred) -> None:
    """The file gives only numbers and the names of registers. The functions are written here."""
    try:
        session.adopt(inferred)
    except (SyntaxError, LookupError, ValueError, InvalidInput):
        raise Unproved("its inferred invariants and potentials do not fit this game") from None


@contextmanager
def _as_the_learners_fault() -> Iterator[None]:
    try:
        yield
    except (checker.Rejected, OutOfBudget, InvalidInput, MemoryError):
        raise
    except Exception as error:
        raise checker.Rejected(f"the learner raises {raised(error)}") from None


def require_unsat_for_cvc5(problem: str, obligation: str, budget: Budget) -> None:
    import cvc5

    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    solver.setOption("tlimit-per", str(int(1000 * min(budget.seconds_left(), 10**6)) + 1))
    solver.setOption("full-saturate-quant", "true")
    parser, printed = cvc5.InputParser(solver, symbols), ""
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, problem, "obligation")
    while not (command := parser.nextCommand()).isNull():
        printed += command.invoke(solver, symbols)
    if (said := printed.split()[0]) != "unsat":
        budget.check()
        raise Unproved(f"cvc5 answers {said} for: {obligation}", undecided=said != "sat")


def require_solver(name: str) -> None:
    if name not in SOLVERS:
        raise unknown("solver", str(name), SOLVERS)
    if name == "cvc5" and importlib.util.find_spec("cvc5") is None:
        raise missing_extra("the solver cvc5", "cvc5")


def _statements(certificate: Certificate) -> list[str]:
    lower, upper, proof = certificate.lower, certificate.upper, certificate.proof
    value = (
        f"exactly {lower}"
        if lower == upper
        else f"at least {lower}" + f" and at most {upper}" * (upper is not None)
    )
    statements = [
        f"the worst case for {certificate.scope.count} is {value if certificate.witness.loop is None else 'unbounded'}"
    ]
    if proof is not None:
        statements += [
            f"{each.count} ≤ {each.limit}, by the potential of {each.claim}" for each in proof.potentials
        ]
        statements += [f"the invariant {each.name!r}" for each in proof.invariants]
    return statements
