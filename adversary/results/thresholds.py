"""What a threshold learner compared in each round of a run. This is only for display: no verdict rests on it.

A learner counts as one if its `predict` has a single <, <=, > or >= outside loops and guards, and that decides each prediction.
Just before `predict` runs the statement that has it, the two sides are evaluated with its variables.
"""

import ast
import linecache
import operator
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from functools import lru_cache
from itertools import product
from types import CodeType, FrameType
from typing import Any, NamedTuple, cast

from adversary.kernel.replayer import Run
from adversary.results.records import Compared, Probe
from adversary.results.state_json import encode
from adversary.results.state_text import value_text
from adversary.states.model import Model
from adversary.states.model_state import ModelState
from learners.games.game import Game
from learners.protocol import Example, Learner, in_order
from proofs.source_code import definition_of

_SIGNS = {ast.Lt: "<", ast.LtE: "≤", ast.Gt: ">", ast.GtE: "≥"}
_HOLDS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}
_REPEATED = (ast.For, ast.While, ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp, ast.Lambda)
_MOST_ATTRIBUTES = 100_000  # in all the examples together


def comparisons(game: Game, run: Run, numbers: Collection[int]) -> dict[int, Compared]:
    """Return the comparison that decided the prediction in each of the rounds with these numbers, queries apart.

    There are none if the learner is no threshold learner.
    """
    rounds = [
        (number, before.state, played)
        for number, (before, played) in enumerate(zip(run.positions, run.rounds, strict=False), 1)
        if number in numbers and played.prediction is not None
    ]
    found, agreements = {}, set()
    if sum(len(played.example) for _, _, played in rounds) <= _MOST_ATTRIBUTES:
        with suppress(Exception):  # the sides are the user's code, and need not even be numbers
            for number, state, played in rounds:
                ((found[number], holds),) = _watched(game, state, played.example)
                agreements.add(bool(holds) == played.prediction)
            return found if len(agreements) == 1 else {}
    return {}


def probes(game: Game, run: Run) -> list[Probe]:
    """Return the comparisons at both ends of a run on a few examples: the empty one, single attributes, and a large one."""
    largest = max((played.example for played in run.rounds), key=len)
    names = game.space.attributes or in_order(largest)
    examples = dict.fromkeys([frozenset(), *(frozenset({a}) for a in (*names[:2], *names[-1:])), largest])
    found = []
    for (at_end, position), x in product(enumerate((run.start, run.position)), examples):
        with suppress(Exception):  # The learner may never meet this example in the game.
            ((compared, _),) = _watched(game, position.state, x)
            found.append(Probe(at_end=bool(at_end), example=list(in_order(x)), compared=compared))
    return found


class _Test(NamedTuple):
    """A _Test is a comparison in the source of `predict`, with code that gives the values of its two sides."""

    source: str
    sign: str
    sides: CodeType
    lines: range  # of the statement, as far as the end of the comparison


def _watched(game: Game, state: object, x: Example) -> list[tuple[Compared, object]]:
    """Call the learner's `predict` on an example, and return each comparison that it comes to, with whether that holds."""
    learner: Learner = game.learner
    method, seen = getattr(learner, "driven", {}).get("predict", "predict"), {}

    def on_event(frame: FrameType, event: str, _: object) -> Any:
        if frame.f_code.co_name != method or frame.f_globals.get("__name__", "").startswith("adversary."):
            return None
        for test in _tests_in(frame.f_code) if event == "line" else ():
            if frame.f_lineno in test.lines and (frame, test) not in seen:
                left, right = eval(test.sides, {**frame.f_globals, **frame.f_locals})
                compared = Compared(source=test.source, left=_text(left), sign=test.sign, right=_text(right))
                seen[frame, test] = compared, _HOLDS[test.sign](left, right)
        return on_event

    with ExitStack() as stack:
        if isinstance(model := game.learner, Model):  # which would answer from memory
            learner, state = model.driver, stack.enter_context(model.live(cast(ModelState, state)))
        stack.callback(sys.settrace, sys.gettrace())
        sys.settrace(on_event)
        learner.predict(state, x)
    return list(seen.values())


@lru_cache(maxsize=64)
def _tests_in(code: CodeType) -> list[_Test]:
    """Return each comparison that may decide a function's result."""
    definition, file = definition_of(code, code.co_filename), "".join(linecache.getlines(code.co_filename))
    starts = [node.lineno for node in ast.walk(definition) if isinstance(node, ast.stmt)]
    return [
        _Test(
            " ".join((ast.get_source_segment(file, test) or ast.unparse(test)).split()),
            _SIGNS[type(test.ops[0])],
            compile(", ".join(map(ast.unparse, [test.left, *test.comparators])), "<sides>", "eval"),
            range(max(line for line in starts if line <= test.lineno), (test.end_lineno or 0) + 1),
        )
        for test in _orderings(definition)
        if not _may_be_a_guard(test, definition)
    ]


def _may_be_a_guard(test: ast.Compare, definition: ast.AST) -> bool:
    """Say whether a function goes on to other grounds after this comparison, as it does after `if sum(x) < 1: return 0`."""
    nodes = list(ast.walk(definition))
    returned = [
        node.value
        for node in nodes
        if isinstance(node, ast.Return)
        and ((node.end_lineno or 0) >= test.lineno or not _is_label(node.value))
    ]
    branches = [*returned] if len(returned) > 1 else []
    for node in nodes:
        if isinstance(node, ast.BoolOp) and any(test in _orderings(value) for value in node.values[:-1]):
            return True
        if isinstance(node, ast.IfExp) and test in _orderings(node.test):
            branches += [node.body, node.orelse]
    return len(returned) > 2 or not all(map(_is_label, branches))


def _is_label(node: ast.AST | None) -> bool:
    """Say whether an expression is a constant such as True, 0 or -1."""
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)


def _orderings(node: ast.AST) -> Iterator[ast.Compare]:
    """Yield the comparisons by <, <=, > or >= within a node, other than those in a loop, a comprehension or a lambda."""
    if isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in _SIGNS:
        yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, _REPEATED):
            yield from _orderings(child)


def _text(number: Any) -> str:
    """Write one side of a comparison, and raise an error if it is not a number."""
    float(number)  # refuses sets and tuples, which can be ordered too
    return value_text(encode(number.item() if hasattr(number, "item") else number))
