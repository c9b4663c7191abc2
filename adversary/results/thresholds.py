"""What a threshold learner compared in each round of a run. This is only for display: no verdict rests on it.

A learner counts as one if its `predict` has a single <, <=, > or >= outside loops and guards, and that decides each prediction.
As `predict` returns, the two sides are evaluated again with its variables.
"""

import ast
import linecache
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any, cast

from adversary.kernel.replayer import Run
from adversary.results.records import Compared
from adversary.results.state_json import encode
from adversary.results.state_text import value_text
from adversary.states.model import Model
from adversary.states.model_state import ModelState
from learners.games.game import Game
from learners.protocol import Example, Learner
from proofs.source_code import definition_of

_SIGNS = {ast.Lt: "<", ast.LtE: "≤", ast.Gt: ">", ast.GtE: "≥"}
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
    is_large = sum(len(played.example) for _, _, played in rounds) > _MOST_ATTRIBUTES
    if not (is_large or sys.getprofile()):  # a profiler that is written in C could not be put back
        with suppress(Exception):  # the sides are the user's code, and need not even be numbers
            for number, state, played in rounds:
                ((found[number], holds),) = _watched(game, state, played.example)
                agreements.add(bool(holds) == played.prediction)
            return found if len(agreements) == 1 else {}
    return {}


def _watched(game: Game, state: object, x: Example) -> list[tuple[Compared, object]]:
    """Call the learner's `predict` on an example, and return each comparison in its source with whether that holds."""
    learner: Learner = game.learner
    method, seen = getattr(learner, "driven", {}).get("predict", "predict"), []

    def on_event(frame: FrameType, event: str, _: object) -> None:
        if event == "return" and frame.f_code.co_name == method:
            if frame.f_globals.get("__name__", "").startswith("adversary."):
                return
            for source, sign, values in _tests_in(frame.f_code):
                left, right, holds = eval(values, {**frame.f_globals, **frame.f_locals})
                seen.append((Compared(source=source, left=_text(left), sign=sign, right=_text(right)), holds))

    with ExitStack() as stack:
        if isinstance(model := game.learner, Model):  # which would answer from memory
            learner, state = model.driver, stack.enter_context(model.live(cast(ModelState, state)))
        sys.setprofile(on_event)
        stack.callback(sys.setprofile, None)
        learner.predict(state, x)
    return seen


@lru_cache(maxsize=64)
def _tests_in(code: CodeType) -> list[tuple[str, str, CodeType]]:
    """Return for each comparison that may decide a function's result its text, its sign, and code that gives its
    two sides and its value.
    """
    definition, file = definition_of(code, code.co_filename), "".join(linecache.getlines(code.co_filename))
    return [
        (
            " ".join((ast.get_source_segment(file, test) or ast.unparse(test)).split()),
            _SIGNS[type(test.ops[0])],
            compile(", ".join(map(ast.unparse, [test.left, *test.comparators, test])), "<sides>", "eval"),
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
