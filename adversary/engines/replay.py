"""Playing a saved trace in a game, which may have another learner."""

from collections.abc import Iterable

from adversary.engines.session import Session
from adversary.kernel.conformance import Conformance
from adversary.kernel.replayer import Script, play
from adversary.results.records import Result, Trace
from learners.errors import InvalidInput
from learners.formulas.parsing import parse_formula
from learners.games.game import Game, IllegalMove
from learners.games.rounds import Move

_EXAMINED = 50  # rounds


def move_in(game: Game, example: Iterable[str], label: bool, shift: str | None = None) -> Move:
    """A saved move, with its target in the form that the game's invariants read."""
    target = None if shift is None else parse_formula(shift)
    return Move(frozenset(example), label, target and (game.rules.member(target) or target))


def replay_in(session: Session, trace: Trace) -> Result:
    game = session.game
    shown = [index for index, step in enumerate(trace.steps) if step.prediction is not None]
    steps = (trace.steps[i] for i in shown)
    moves = tuple(move_in(game, step.example, step.label, step.shift) for step in steps)
    loop = next((place for place, i in enumerate(shown) if trace.loop is not None and i >= trace.loop), None)
    script = Script(game.target, moves)
    try:
        run = play(game, script)
    except IllegalMove as error:
        raise InvalidInput(
            f"the trace does not fit this game: {error} Use the parameters that it was made with."
        ) from error
    conformance = Conformance(game, symmetric=False)
    for state, move in run.transitions()[:_EXAMINED]:
        conformance.examine(state, move)
    if loop is not None:
        try:
            script = play(game, script._replace(loop=loop)).script
        except IllegalMove:
            session.remarks.note("The trace's cycle does not recur with this learner, so it was played once.")
    session.remarks.why_open = "replay"
    session.offer(script)
    session.ledger.feature(script)
    return session.result()
