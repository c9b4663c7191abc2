"""What rewritten code calls in place of Python's own statements and expressions, and how one translation is run."""

import linecache
import operator
import re
import traceback
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import FunctionType
from typing import Any, Generic, NamedTuple, TypeVar

from learners.errors import InvalidInput, excerpt
from learners.origins import is_users
from proofs.logic.expressions import Bool, conjoin, disjoin, negate, same
from proofs.source_code import Unsupported
from proofs.translation import objects
from proofs.translation.calls import RUNTIME, call, natively
from proofs.translation.containers import fixed_values, truth
from proofs.translation.heap import fresh, frozen
from proofs.translation.loops import Care, collect, iterate, iterator
from proofs.translation.methods import dict_of, entries
from proofs.translation.operators import BINARY, in_place
from proofs.translation.paths import (
    RUN,
    Branch,
    Doubt,
    Region,
    Run,
    branch,
    explore,
    fail,
    is_implied,
    is_in_try,
    join,
    leave,
    noted,
    scoped,
    split,
    throw,
    write,
)
from proofs.translation.rewriting import line_among
from proofs.translation.rounding import Span
from proofs.translation.values import (
    DICTS,
    TEXT,
    UNBOUND,
    Cell,
    Collection,
    Function,
    Item,
    Raised,
    Union,
    Untranslatable,
    Value,
    certain,
    family,
    is_container,
    is_symbolic,
    options_of,
    tuple_of,
    unusable,
)

Result = TypeVar("Result")
Work = Callable[..., Value]
_MOST_FIXED_TURNS, _MOST_VARYING_TURNS = 10_000, 24
_COMPARISONS = {
    "Eq": "eq",
    "NotEq": "ne",
    "Lt": "lt",
    "LtE": "le",
    "Gt": "gt",
    "GtE": "ge",
    "Is": "is_",
    "IsNot": "is_not",
}
_OTHERS = {
    "USub": "neg",
    "UAdd": "pos",
    "Invert": "invert",
    **{f"{verb}item": f"{verb}item" for verb in ("get", "set", "del")},
}
_DISPLAYS = {"list": list, "tuple": tuple, "set": set, "dict": dict}
# What Python raises when a model is given something that it was not written for.
_UNFORESEEN = (ArithmeticError, AttributeError, LookupError, NameError, RecursionError, TypeError, ValueError)


class Evaluation(NamedTuple, Generic[Result]):
    """Where `fails` holds, Python may raise instead, and `value` means nothing."""

    value: Result
    failures: Sequence[tuple[Bool, str]] = ()
    branches: Sequence[Branch] = ()
    reads_order: bool = False
    operations: Span = Span()  # it covers all that floats and numpy's ints must hold
    raises: Bool = False  # for every n: where Python surely raises
    coverings: Sequence[tuple[Any, ...]] = ()
    remembered: Mapping[object, tuple[Value, Value]] = {}

    @property
    def fails(self) -> Bool:
        return disjoin(guard for guard, _ in self.failures)


def evaluate(run: Run, function: Value, /, *arguments: Value, **keywords: Value) -> Evaluation[Value]:
    """Raises Untranslatable, with file, line and construct, for anything outside the subset."""
    token, results = RUN.set(run), []
    try:
        explore(
            root := Region(role="catches"),
            lambda: results.append(frozen(call(function, *arguments, **keywords))),
        )
    except (Unsupported, *_UNFORESEEN) as construct:
        if isinstance(construct, InvalidInput):
            raise
        raise _refusal(construct, function, run) from (construct if __debug__ else None)
    finally:
        RUN.reset(token)
    failures, raises, doubts = root.exits[: len(root.exits) - len(results)], list[Bool](), list[Bool]()
    for each in failures if run.mode != "fixed" else ():
        (raises if each.value.is_sure else doubts).append(conjoin([each.guard, *map(negate, doubts)]))
    told = [(each.guard, each.value.what) for each in failures]
    value = results[0] if results else None
    return Evaluation(
        value,
        told,
        run.branches,
        run.reads_order,
        run.operations,
        disjoin(raises),
        run.coverings,
        run.lasting,
    )


def _refusal(construct: Exception, function: Value, run: Run) -> Untranslatable:
    filename, line = line_among(traceback.walk_tb(construct.__traceback__))
    what = str(construct) if isinstance(construct, Unsupported) else "this"
    if isinstance(construct, TypeError) and (keyword := re.search(r"keyword arg.*'(\w+)'", str(construct))):
        what = f"the argument `{keyword[1]}` here (leave it out)"
    if run.refuses_order:
        what = "code that may depend on the order of a set or dict (go through sorted() of it)"
    if not what.endswith(")"):
        what += " (write it with numbers, lists, dicts, loops and comparisons)"
    text = excerpt(linecache.getline(filename, line).strip(), 80)
    place = f"{filename}, line {line}" if line else _name_of(function)
    return Untranslatable(
        f"{place}: cannot translate {'for every n ' * (run.mode != 'fixed')}{what}{text and f', in `{text}`'}."
    )


def _name_of(function: Value) -> str:
    return (
        function.__qualname__ if isinstance(function, FunctionType) and is_users(function) else "the learner"
    )


def _refuse(construct: str) -> None:
    raise Unsupported(construct)


def _load(variable: Value) -> Value:
    value = variable.get() if type(variable) is Cell else variable
    if value is UNBOUND:
        raise unusable(value, "")
    if type(value) is Union:
        options = [(guard, each) for guard, each in value.options if not is_implied(negate(guard))]
        fail(disjoin(guard for guard, each in options if each is UNBOUND), Doubt("a variable has no value"))
        options = [(guard, each) for guard, each in options if each is not UNBOUND]
        return Union(options) if len(options) > 1 else options[0][1] if options else throw(Doubt("no value"))
    return value


def _frame(body: Work, arguments: tuple[Value, ...], others: int) -> Value:
    """Its variables are of no use to a path that did not make this call, so no region need put them back."""
    cells = [*map(Cell, arguments), *(Cell() for _ in range(others))]
    result = scoped(lambda region: body(region, *cells))
    old = RUN.get().regions[-1].old
    for cell in cells:
        old.pop(cell, None)
    return result


def _test(site: object, value: Value) -> Bool:
    RUN.get().site = site
    return noted(site, truth(value)) if is_symbolic(value) else natively(bool, value)  # type: ignore[no-any-return]


def _stop_at(stopping: bool, site: object, first: Value, rest: Work) -> Value:
    """An `or` stops at a true operand, and an `and` at a false one."""
    stops = same(stopping, _test(site, first))
    return branch(stops, lambda: stopping if family(first) is bool else first, rest)


def _compare(site: object, left: Value, link: tuple[str, Work], *links: tuple[str, Work]) -> Value:
    right = link[1]()
    holds = noted((site, len(links)), FUNCTIONS[link[0]](left, right))
    return _stop_at(False, site, holds, partial(_compare, site, right, *links)) if links else holds


def _values(source: Value) -> list[Value]:
    if is_container(source) and family(source) not in (*DICTS, frozenset):
        return fixed_values(source)
    return fixed_values(split(lambda each: Collection(tuple, collect(each)), source))


def _unpack(source: Value, starred: tuple[bool, ...], *stores: Work) -> None:
    def assign(option: Value) -> None:
        values, spare = _values(option), True in starred
        fail(
            len(values) < len(stores) - 1 if spare else len(values) != len(stores),
            ValueError("too many or few values"),
        )
        if spare:
            rest = slice(first := starred.index(True), first + len(values) - len(stores) + 1)
            values[rest] = [fresh(Collection(list, certain(values[rest])))]
        for store, value in zip(stores, values, strict=True):
            store(value)

    split(assign, source)


def _display(name: str, *parts: list[Item]) -> Value:
    items = [item for part in parts for item in part]
    if name == "dict":
        return fresh(dict_of(items))
    return call(set, Collection(tuple, items)) if name == "set" else fresh(Collection(_DISPLAYS[name], items))


def _entries(source: Value) -> list[Item]:
    if any(family(each) not in DICTS for _, each in options_of(source)):
        raise unusable(source, "`**` on")
    return entries(frozen(source) if type(source) is Union else source)


def _keywords(source: Value) -> dict[str, Value]:
    values = [item.value for item in _entries(source)]
    return dict(
        zip(_values(source), values, strict=True)
    )  # going through its keys notes that their order is seen


def _gathered(given: tuple[Value, ...] | dict[str, Value]) -> Value:
    return tuple_of(*given) if isinstance(given, tuple) else call(dict, **given)


def _augment(place: str, owner: Value, key: Value, operation: str, operand: Work) -> None:
    FUNCTIONS[f"set{place}"](
        owner, key, FUNCTIONS[operation](FUNCTIONS[f"get{place}"](owner, key), operand())
    )


def _loop(site: object, source: Value, turn: Work, orelse: Work) -> None:
    RUN.get().site = site

    def turns(region: Region) -> None:
        iterate(source, partial(turn, region), Care.ORDER, site)
        orelse()

    scoped(turns)


def _repeat(test: Work, turn: Work, orelse: Work) -> None:
    """A `while` loop that may still be running after many turns counts as failing."""

    def turns(region: Region) -> None:
        for _ in range(_MOST_FIXED_TURNS):
            RUN.get().interrupt()
            branch(negate(test()), lambda: leave(region, orelse()))
            if RUN.get().mode != "fixed" and region.exits:
                raise Unsupported(
                    "a `while` loop whose length varies (write a `for` loop over the attributes)"
                )
            if len(region.exits) > _MOST_VARYING_TURNS:
                break
            turn(region)
        throw(Doubt(f"a `while` loop is still running after {_MOST_VARYING_TURNS} turns"))

    scoped(turns)


def _raise(error: Work) -> None:
    try:
        made = error()
    except Unsupported:
        made = Doubt("an exception") if is_in_try() else Exception()
    split(lambda each: throw(call(each) if isinstance(each, type) else _uncaught(each)), made)


def _assert(holds: Bool, message: Work) -> None:
    if not is_implied(holds):
        branch(negate(holds), partial(_raise, lambda: call(AssertionError, message())))


def _uncaught(error: Value) -> Value:
    if isinstance(error, Raised):
        return error.error
    if not isinstance(error, BaseException):
        raise unusable(error, "raising")
    return error


def _attempt(body: Work, orelse: Work, *handlers: tuple[Work, Work]) -> None:
    def handle(error: BaseException | None) -> None:
        if error is None:
            orelse()
            return
        for kinds, handler in handlers:
            if isinstance(error, kinds() or BaseException):
                handler(Raised.of(error))
                return
        throw(error)

    split(handle, join(explore(Region(role="catches"), body)))


def _match_sequence(subject: Value, *patterns: Work) -> Value:
    def fits(values: list[Value], patterns: Sequence[Work]) -> Value:
        return not patterns or _stop_at(
            False, "match", patterns[0](values[0]), lambda: fits(values[1:], patterns[1:])
        )

    def of_one(each: Value) -> Value:
        is_sequence = issubclass(family(each), Sequence) and not issubclass(family(each), str | bytes)
        return is_sequence and len(values := _values(each)) == len(patterns) and fits(values, patterns)

    return split(of_one, subject)


def _match_any(subject: Value, first: Work, *others: Work) -> Value:
    return _stop_at(True, "match", first(subject), lambda: bool(others) and _match_any(subject, *others))


def _imported(statement: str, name: str) -> Value:
    if statement.startswith("from ."):
        raise Unsupported("a relative import inside a function (move it to the top of the file)")
    natively(exec, statement, names := dict[str, Value]())
    return names[name]


def _comprehension(body: Work, source: Value) -> Value:
    """There is one for each container that the source may be, so that each keeps its own length."""
    if type(source) is Union:
        return split(partial(_comprehension, body), source)
    return iterator(partial(body, source))


def _emit(consume: Work, value: Value) -> None:
    consume(value)


FUNCTIONS: dict[str, Work] = {
    **{name: partial(call, function) for name, function in BINARY.items()},
    **{f"{name}=": partial(call, in_place(function)) for name, function in BINARY.items()},
    **{name: partial(call, getattr(operator, own)) for name, own in (_COMPARISONS | _OTHERS).items()},
    **{name: partial(call, kind) for name, kind in _DISPLAYS.items()},
    "In": lambda member, container: call(operator.contains, container, member),
    "NotIn": lambda member, container: negate(truth(call(operator.contains, container, member))),
    "Not": negate,
    "MatchOr": _match_any,
    "MatchSequence": _match_sequence,
    "captures": lambda fits, bind: (branch(truth(fits), bind), fits)[1],
    "getattr": partial(split, objects.attribute),
    "setattr": partial(call, setattr),
    "slice": partial(call, slice),
    "item": lambda value: [Item(True, value)],
    "pair": lambda key, value: [Item(True, value, key)],
    "items": lambda source: collect(call(list, source) if type(source) is Union else source),
    "spread": _values,
    "text": lambda *parts: TEXT if any(map(is_symbolic, parts)) else "".join(parts),
    "format": partial(call, str.format),
    "comprehension": _comprehension,
    "generator": iterator,
    "function": Function,
    **{each.__name__: each for each in (call, branch, iterate, leave, scoped, write)},
    **{
        each.__name__[1:]: each
        for each in (
            *(_refuse, _load, _frame, _test, _stop_at, _compare, _unpack, _display, _entries, _keywords),
            *(_gathered, _augment, _loop, _repeat, _raise, _assert, _attempt, _imported, _emit),
        )
    },
}
RUNTIME.cell_contents = FUNCTIONS
