"""Turning what a session has established into a certificate. None of this is trusted: `verify` checks it all."""

import inspect
import platform
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from importlib import metadata
from pathlib import Path
from random import Random

from adversary.budget import OutOfBudget
from adversary.engines.certificates.bridge import (
    Unproved,
    bound_by,
    calls_of,
    checkers_game,
    digest_of,
    formula_json,
    prove_again,
)
from adversary.engines.session import Session
from adversary.kernel import checker
from adversary.kernel.evidence import (
    Added,
    AtMost,
    ClosedGraph,
    Holds,
    Inductive,
    Pruned,
    Ranked,
    Statement,
)
from adversary.results.certificates import (
    Certificate,
    Proof,
    ProvedInvariant,
    ProvedPotential,
    Table,
    Witness,
)
from adversary.results.files import as_json, write_atomically
from adversary.results.records import CERTIFIED, Result
from adversary.results.state_json import Json
from adversary.results.traces import scope_of
from adversary.states.cached_fractions import interned
from adversary.states.copying import rebuilt
from adversary.states.model import Model
from learners.containers import distinct
from learners.protocol import in_order
from proofs.potentials import Potential


def certify(session: Session, path: Path, seconds: float | None, every_proof: bool = False) -> Result:
    """Write the certificate, in a time of its own. The result says if it could not be written.

    With `every_proof` it has all that induction proved, and otherwise what the worst case rests on.
    """
    remarks, budget = session.remarks, session.budget
    budget.renew(seconds)
    budget.activity = "writing the certificate"
    try:
        write_atomically(path, as_json(_certificate(session, every_proof)))
        remarks.statistics[CERTIFIED] = True
    except (Unproved, OutOfBudget, checker.Rejected) as why:
        remarks.note(f"No certificate was written: {why}.")
    return session.result()


def _certificate(session: Session, every_proof: bool) -> Certificate:
    game, ledger = session.game, session.ledger
    run, (upper, evidence) = ledger.best(game.count), ledger.cap(game.count) or (None, None)
    endless = ledger.status == "unbounded"
    needed = evidence.potentials if isinstance(evidence, Added | Pruned) else ()
    entries = [
        (statement, each)
        for statement, each in ledger.entries
        if isinstance(each, Inductive)
        and (every_proof or each == evidence or (isinstance(each, Ranked) and each.potential in needed))
    ]
    if not (endless or entries or evidence):
        raise Unproved("nothing was proved")
    proof, potentials = _proof(session, entries) if entries else (None, [])
    witness = Witness(
        target=formula_json(run.script.target),
        moves=[
            (list(in_order(move.example)), move.label, move.shift and formula_json(move.shift))
            for move in run.script.moves
        ],
        loop=run.script.loop if endless else None,
    )
    searched = evidence is not None and not isinstance(evidence, Added | Ranked)

    def tabled(symmetric: bool, calls: Json = None) -> tuple[checker.Game, Table | None]:
        rules = checkers_game(game, searched and symmetric, witness.target, calls)
        checker.check_witness(rules, vars(witness), run.total(game.count), upper)
        if not searched or upper is None:
            return rules, None
        return rules, Table(
            symmetric=symmetric, left=table_of(session, rules, upper, bound_by(potentials, game))
        )

    calls, written = calls_of(game), None
    for symmetric in (
        distinct([isinstance(evidence, ClosedGraph) and evidence.up_to_renaming, False]) if calls else ()
    ):
        # The checker cannot spell all fields, nor rename all that the formulas can.
        with suppress(checker.Rejected, TypeError):
            written = written or tabled(symmetric, calls)
    rules, table = written or tabled(session.symmetric and getattr(evidence, "up_to_renaming", True))
    return Certificate(
        certificate=2 if table and isinstance(game.learner, Model) and not game.is_keyed else 1,
        versions={
            "python": platform.python_version(),
            **{name: _version(name) for name in ("mistakebound", "z3-solver")},
        },
        digest=digest_of(game),
        keyed=game.is_keyed,
        scope=scope_of(game),
        game=dict(rules.rules),
        arguments={
            k: v.as_integer_ratio() if isinstance(v, Fraction) else game.space.n if calls and v == "n" else v
            for k, v in (game.parameters | game.settings).items()
        },
        lower=run.total(game.count),
        upper=upper,
        witness=witness,
        proof=proof,
        table=table,
    )


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "not installed"


def _source(function: Callable[..., object] | None) -> str:
    try:
        return inspect.getsource(function) if function else ""
    except (OSError, TypeError):
        return ""


def _proof(session: Session, entries: Sequence[tuple[Statement, Inductive]]) -> tuple[Proof, list[Potential]]:
    ledger, functions = session.ledger, {claim.id: claim.potential for claim in session.ledger.support}
    keys = [key for _, evidence in entries for key in evidence.invariants]
    keys += [statement.invariant for statement, _ in entries if isinstance(statement, Holds)]
    invariants = {key: ledger.invariant(key) for key in keys}
    proof = Proof(
        invariants=[
            ProvedInvariant(key=key, name=each.name, source=_source(each.holds))
            for key, each in invariants.items()
        ],
        potentials=[
            ProvedPotential(
                claim=e.potential,
                count=s.count,
                limit=s.limit,
                source=_source(functions[e.potential]),
            )
            for s, e in entries
            if isinstance(s, AtMost) and isinstance(e, Ranked)
        ],
        inferred=session.remarks.inferred,
    )
    obligations, potentials = prove_again(proof, session)
    return replace(proof, obligations=[(each.name, each.problems) for each in obligations]), potentials


def table_of(
    session: Session, game: checker.Game, upper: int, potential: Callable[[checker.Position], int] | None
) -> dict[str, int]:
    """Search again in the checker's own terms, leaving out the positions where the potential is low enough."""
    nodes: dict[str, checker.Node] = {}
    totals: dict[str, int] = {}
    edges: dict[str, set[tuple[int, str]]] = {}
    pending, chance = deque[str](), Random(0)

    def reach(key: str, total: int) -> None:
        if key not in totals or (potential and totals[key] < total <= upper):
            totals[key] = total
            pending.append(key)

    def known(node: checker.Node) -> str:
        session.budget.check()
        return str(nodes.setdefault(node.key, node).key)

    for target in game.targets():
        start = game.start(target)
        reach(known(game.node(start._replace(state=rebuilt(start.state, number=interned)))), 0)
    while pending:
        key = pending.popleft()
        if potential is None or totals[key] + potential(nodes[key].position) > upper:
            if key not in edges:
                if game.symmetric and "calls" in game.rules:
                    game.test_renaming(nodes[key], chance)
                edges[key] = {(gain, known(after)) for gain, after in game.rounds(nodes[key])}
            for gain, after in sorted(edges[key]):
                reach(after, totals[key] + gain)
    left = {
        key: 0 if key in edges or not potential else potential(node.position) for key, node in nodes.items()
    }
    rising = True
    while rising:
        session.budget.check()
        rising = False
        for key in reversed(edges):
            most = max((gain + left[after] for gain, after in edges[key]), default=0)
            rising, left[key] = rising or most > left[key], max(most, left[key])
            if most > upper:
                raise Unproved(f"a second search allows more than {upper}")
    return {key: left[key] for key in edges}
