"""The z3 engine: the game unrolled round by round, with the solver choosing target and examples.

Only rounds that are mistakes or change the state are unrolled. Once no run has one more such
round, the depth covers every run, and only then does `unsat` give an upper bound.
"""

from dataclasses import dataclass
from typing import Any

from adversary.engines.exhaustive import search as exhaustive
from adversary.engines.translated import translated
from adversary.kernel.ledger import TRANSLATION, Findings, Reason
from adversary.kernel.replayer import Run, Script, play
from learners.games.rounds import COUNTS, FALSE_NEGATIVE, FALSE_POSITIVE, Move
from proofs.invariants import Invariant
from proofs.logic import expressions as logic
from proofs.logic.expressions import Bool, Linear, both, conjoin, disjoin, gate, negate
from proofs.solving.solver import Answer, Solver
from proofs.system import Choice, SymbolicGame
from proofs.translation.checking import Mistranslation
from proofs.translation.shapes import alike, evaluated, generalised
from proofs.translation.values import Untranslatable, make_number

_REASON = Reason("z3", (TRANSLATION,))
_MOST_ADDED, _EFFORT_FOR_ONE_ROUND = 100, 1_000_000  # rounds, and z3's steps


def run(findings: Findings) -> None:
    with translated(findings, findings.budget.seconds_left) as game:
        _search(findings, game)
    if findings.why_untranslated is not None:
        findings.note("The exhaustive engine went on in place of z3.")
        exhaustive.run(findings)


def _search(findings: Findings, game: SymbolicGame) -> None:
    unrollings = [Unrolling(findings, game, target) for target in game.targets()]
    count = findings.game.count
    growing = unrollings
    while growing:
        growing = [unrolling for unrolling in growing if unrolling.deepen()]
        game.translator.check()
        if findings.unbounded(count):
            findings.why_open = "the search stopped at the cycle"
            return
    if findings.game.space.attributes is None:
        findings.why_open = "z3 searches a finite part of the infinite universe"
        return
    findings.why_open = "the solver gave up"
    if not all(unrolling.covers_every_run() for unrolling in unrollings):
        return
    for other in findings.counts:
        if all(unrolling.maximise(other) for unrolling in unrollings):
            findings.cap(other, findings.lower(other), _REASON)
    for invariant in findings.open_invariants:
        if not invariant.on_counters and all(each.keeps(invariant) for each in unrollings):
            unseen = invariant.when is not None and invariant not in findings.applied
            if unseen and all(each.never_applies(invariant) for each in unrollings):
                findings.vacuous.add(invariant)
            game.translator.check()
            findings.confirm([invariant], _REASON)


@dataclass
class _Round:
    values: dict[str, Any]  # what invariants may name
    legal: Bool
    active: Bool
    fails: Bool
    failures: list[tuple[Bool, str]]
    kinds: dict[str, Bool]


def _kinds(said: Bool, truth: Bool, label: Bool) -> dict[str, Bool]:
    return {
        FALSE_POSITIVE: conjoin([said, negate(truth), negate(label)]),
        FALSE_NEGATIVE: conjoin([negate(said), truth, label]),
    }


class Unrolling:
    def __init__(self, findings: Findings, game: SymbolicGame, target: Choice) -> None:
        self._findings, self._game, self._target = findings, game, target.value
        self._solver = Solver(findings.budget.seconds_left, [target.legal], findings.seed)
        self._rounds: list[_Round] = []
        self._state, self._fpl_left, self._fnl_left = game.start, Linear(game.game.fpl), Linear(game.game.fnl)
        self._exhausted = False
        self._maximised: set[tuple[str, int]] = set()

    def _unroll(self) -> None:
        game, depth = self._game, len(self._rounds)
        x, legal = game.example(depth)
        truth = game.label_of(self._target, x)
        label = logic.boolean((b"label", depth)) if game.game.fpl or game.game.fnl else truth
        said, update = game.predict(self._state, x), game.update(self._state, x, label)
        values = {"state": self._state, "target": self._target, "x": x, "truth": truth, "label": label}
        values |= {"fpl_left": make_number(self._fpl_left, int), "fnl_left": make_number(self._fnl_left, int)}
        self._fpl_left -= gate(both(label, negate(truth)))
        self._fnl_left -= gate(both(negate(label), truth))
        kinds = _kinds(said.value, truth, label)
        definitions: list[Bool] = []
        before, self._state = self._state, generalised(update.value, (b"after", depth), definitions)
        self._solver.add(*definitions)
        self._rounds.append(
            _Round(
                values | {"prediction": said.value, "after": self._state},
                conjoin(
                    [
                        legal,
                        logic.at_most(logic.ZERO, self._fpl_left),
                        logic.at_most(logic.ZERO, self._fnl_left),
                    ]
                ),
                disjoin([*kinds.values(), negate(alike(before, update.value))]),
                disjoin((said.fails, update.fails)),
                [*said.failures, *update.failures],
                kinds,
            )
        )

    def _reaching(self, depth: int) -> list[Bool]:
        return [conjoin([each.legal, each.active, negate(each.fails)]) for each in self._rounds[:depth]]

    def _ask(self, depth: int, *conditions: Bool) -> tuple[Answer, Run | None]:
        """A model is never believed: its first `depth` rounds are replayed."""
        answer = self._solver.check(*conditions)
        if answer is not Answer.SAT:
            return answer, None
        model = self._solver.model()
        moves = (
            Move(*(evaluated(each.values[name], model) for name in ("x", "label")))
            for each in self._rounds[:depth]
        )
        return answer, self._findings.offer(Script(evaluated(self._target, model), tuple(moves)))

    def deepen(self) -> bool:
        """Unroll one more round, and look for a better run. False once there is no run that long."""
        self._unroll()
        depth = len(self._rounds)
        self._findings.budget.activity = f"depth {depth}"
        self._findings.statistics["depth"] = max(depth, self._findings.statistics.get("depth", 0))
        count = self._findings.game.count
        before = self._findings.lower(count)
        self._improve(count, depth)
        if self._findings.lower(count) > before:
            return True
        answer, _ = self._ask(depth, *self._reaching(depth))
        self._exhausted = answer is Answer.UNSAT
        return answer is Answer.SAT

    def _improve(self, count: str, depth: int) -> bool:
        """Raise the lower bound with runs of this depth. True if none of them counts more."""
        findings = self._findings
        if (count, depth) in self._maximised:
            return True
        counted = logic.total(
            gate(each.kinds[k]) for each in self._rounds[:depth] for k in COUNTS[count] if k in each.kinds
        )
        while (goal := findings.lower(count) + 1) <= depth and not findings.unbounded(count):
            answer, run = self._ask(depth, *self._reaching(depth), logic.at_most(Linear(goal), counted))
            if answer is Answer.UNSAT:
                self._maximised.add((count, depth))
            if run is None:
                return answer is Answer.UNSAT
            if run.total(count) < goal:
                raise Mistranslation(f"a sequence that it gave replays with fewer {count}")
            for begun in (run, play(findings.game, run.script._replace(moves=()))):
                self._go_on(begun, count)
        return not findings.unbounded(count)

    def _go_on(self, run: Run, count: str) -> None:
        """Add one mistake at a time to a run. That is far easier for z3 than finding a whole longer one."""
        findings, game, position = self._findings, self._game, run.position
        x, legal = game.example(b"next")
        truth, moves = game.label_of(position.target, x), list(run.script.moves)
        small = logic.at_most(logic.total(map(gate, x.members.values())), logic.ONE)  # it teaches the least
        for _ in range(_MOST_ADDED):
            kinds = _kinds(game.predict(position.state, x).value, truth, truth)
            counted = disjoin(kinds[kind] for kind in COUNTS[count] if kind in kinds)
            solver = Solver(findings.budget.seconds_left, [legal, counted], findings.seed)
            if not any(
                solver.check(size, effort=_EFFORT_FOR_ONE_ROUND) is Answer.SAT for size in (small, True)
            ):
                break
            model = solver.model()
            moves.append(Move(evaluated(x, model), model(truth) is True))
            position = findings.game.step(position, moves[-1]).after
        findings.offer(Script(position.target, tuple(moves)))

    def maximise(self, count: str) -> bool:
        return all(self._improve(count, depth) for depth in range(len(self._rounds)))

    def _never(self, conditions: list[Bool]) -> bool:
        """Whether no run reaches any depth and then plays a legal round with that depth's condition."""
        return all(
            condition is False
            or self._ask(depth + 1, *self._reaching(depth), self._rounds[depth].legal, condition)[0]
            is Answer.UNSAT
            for depth, condition in enumerate(conditions)
        )

    def covers_every_run(self) -> bool:
        if not self._exhausted:
            return False
        for what in dict.fromkeys(what for each in self._rounds for _, what in each.failures):
            if not self._never(
                [disjoin(g for g, other in each.failures if other == what) for each in self._rounds]
            ):
                self._findings.why_open = f"z3 could not rule this out: {what}"
                return False
        return True

    def never_applies(self, invariant: Invariant) -> bool:
        return self._never([self._game.applies(invariant, each.values).value for each in self._rounds])

    def keeps(self, invariant: Invariant) -> bool:
        """A false label that changes nothing is not unrolled, so an invariant about budgets stays open."""
        game = self._game.game
        if (game.fpl or game.fnl) and invariant.needs & {"fpl_left", "fnl_left"}:
            return False
        try:
            return self._never([negate(self._game.holds(invariant, each.values)) for each in self._rounds])
        except Untranslatable as refusal:
            self._findings.why_unconfirmed[invariant] = str(refusal).rstrip(".")
            return False
