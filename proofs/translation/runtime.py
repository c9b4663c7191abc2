"""What rewritten code calls in place of Python's own statements and expressions, and how one translation is run."""

import linecache
import operator
import re
import traceback
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from types import FunctionType
from typing import Any, Generic, NamedTuple, TypeVar

from learners.containers import map_values
from learners.errors import InvalidInput, excerpt
from learners.origins import is_users
from proofs.logic.expressions import Bool, conjoin, disjoin, negate, same
from proofs.source_code import Unsupported
from proofs.translation import objects
from proofs.translation.calls import RUNTIME, call, in_python, natively
from proofs.translation.containers import fixed_values, truth
from proofs.translation.heap import fresh, frozen
from proofs.translation.loops import collect, iterate
from proofs.translation.methods import dict_of, entries
from proofs.translation.operators import BINARY, SPELLED, in_place
from proofs.translation.paths import (
    RUN,
    Branch,
    Doubt,
    Failure,
    Region,
    Run,
    branch,
    explore,
    fail,
    is_for_every_n,
    is_implied,
    is_in_try,
    join,
    leave,
    noted,
    require_no_side_effect,
    scoped,
    split,
    throw,
    write,
)
from proofs.translation.rewriting import line_among
from proofs.translation.rounding import Span
from proofs.translation.streams import Care, iterator
from proofs.translation.values import (
    DICTS,
    KEYED,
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
    varies,
)

Result = TypeVar("Result")
Work = Callable[..., Value]
_MOST_FIXED_TURNS, _MOST_VARYING_TURNS = 10_000, 24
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
    token = RUN.set(run)
    try:
        exits = explore(Region(role="catches"), lambda: frozen(call(function, *arguments, **keywords)))
        require_no_side_effect()  # going through a global iterator is no call
    except InvalidInput:
        raise
    except (Unsupported, *_UNFORESEEN) as construct:
        raise _refusal(construct, function, run) from construct
    finally:
        RUN.reset(token)
    value = exits.pop().value if exits and type(exits[-1].value) is not Failure else None
    raises, doubts = list[Bool](), list[Bool]()
    for end in exits if run.mode != "fixed" else ():
        (raises if end.value.is_sure else doubts).append(conjoin([end.guard, *map(negate, doubts)]))
    failures = [(end.guard, end.value.what) for end in exits]
    return Evaluation(
        value,
        failures,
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
    """Of the shapes that a variable may have, those that the way here rules out are dropped."""
    value = variable.get() if type(variable) is Cell else variable
    if value is UNBOUND:
        raise unusable(value, "")
    if type(value) is not Union:
        return value
    options = []
    for guard, option in value.options:
        if option is UNBOUND:
            fail(guard, Doubt("a variable has no value"))
        elif not is_implied(negate(guard)):
            options.append((guard, option))
    return Union(options) if len(options) > 1 else options[0][1] if options else throw(Doubt("no value"))


def _frame(body: Work, arguments: tuple[Value, ...], others: int) -> Value:
    """Run the body of a function. Its variables are of no use to a path that did not make this call, so no region need put them back."""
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
    if is_container(source) and family(source) not in KEYED:
        return fixed_values(source)
    return fixed_values(split(lambda option: Collection(tuple, collect(option)), source))


def _unpack(source: Value, starred: tuple[bool, ...], *stores: Work) -> None:
    values = _values(source)
    spare = len(values) - len(stores)
    fail(spare < -1 if True in starred else spare != 0, ValueError("too many or few values"))
    if True in starred:
        rest = slice(first := starred.index(True), first + spare + 1)
        values[rest] = [fresh(Collection(list, certain(values[rest])))]
    for store, value in zip(stores, values, strict=True):
        store(value)


def _display(name: str, *parts: list[Item]) -> Value:
    items = [item for part in parts for item in part]
    if name == "Set":
        return call(set, Collection(tuple, items))
    return fresh(dict_of(items) if name == "Dict" else Collection(list if name == "List" else tuple, items))


def _entries(source: Value) -> list[Item]:
    if any(family(option) not in DICTS for _, option in options_of(source)):
        raise unusable(source, "`**` on")
    return entries(frozen(source) if type(source) is Union else source)


def _keywords(source: Value) -> dict[str, Value]:
    """Going through the keys notes that their order is seen."""
    values = [item.value for item in _entries(source)]
    return dict(zip(_values(source), values, strict=True))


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
            if is_for_every_n() and region.exits:
                raise Unsupported(
                    "a `while` loop whose length varies (write a `for` loop over the attributes)"
                )
            if len(region.exits) > _MOST_VARYING_TURNS:
                break
            turn(region)
        throw(Doubt(f"a `while` loop is still running after {_MOST_VARYING_TURNS} turns"))

    scoped(turns)


def _raise(make_error: Work) -> None:
    try:
        error = make_error()
    except Unsupported:
        error = Doubt("an exception") if is_in_try() else Exception()
    split(_throw, error)


def _throw(error: Value) -> None:
    error = call(error) if isinstance(error, type) else error.error if isinstance(error, Raised) else error
    if not isinstance(error, BaseException):
        raise unusable(error, "raising")
    throw(error)


def _assert(holds: Bool, message: Work) -> None:
    if not is_implied(holds):
        branch(negate(holds), partial(_raise, lambda: call(AssertionError, message())))


def _attempt(body: Work, orelse: Work, *handlers: tuple[Work, Work]) -> None:
    def handle(error: BaseException | None) -> Value:
        if error is None:
            return orelse()
        for kinds, handler in handlers:
            if isinstance(error, kinds() or BaseException):
                return handler(Raised.of(error))
        return throw(error)

    split(handle, join(explore(Region(role="catches"), body)))


def _match_sequence(subject: Value, *patterns: Work) -> Value:
    kind = family(subject)
    is_sequence = issubclass(kind, Sequence) and not issubclass(kind, str | bytes)
    if not (is_sequence and len(values := _values(subject)) == len(patterns)):
        return False
    return reduce(partial(_stop_at, False, "match"), map(partial, patterns, values), True)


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


_CALLED: dict[str, Work] = {
    **SPELLED,
    **{f"{name}=": in_place(function) for name, function in BINARY.items()},
    **{
        function.__name__: function
        for function in (
            list,
            set,
            dict,
            slice,
            setattr,
            str.format,
            operator.getitem,
            operator.setitem,
            operator.delitem,
        )
    },
}
FUNCTIONS: dict[str, Work] = {
    **map_values(in_python, _CALLED),
    "In": lambda member, container: call(operator.contains, container, member),
    "NotIn": lambda member, container: negate(truth(call(operator.contains, container, member))),
    "Not": negate,
    "sequence": partial(split, _match_sequence),
    "unpack": partial(split, _unpack),
    "captures": lambda fits, bind: (branch(truth(fits), bind), fits)[1],
    "getattr": partial(split, objects.attribute),
    "item": lambda key, value: [Item(True, value, key)],
    "items": lambda source: collect(call(list, source) if type(source) is Union else source),
    "text": lambda *parts: TEXT if varies(*parts) else "".join(parts),
    "generator": iterator,
    "function": Function,
    **{
        function.__name__.lstrip("_"): function
        for function in (
            *(call, branch, iterate, leave, scoped, write, _refuse, _load, _frame, _test, _stop_at, _compare),
            *(_values, _display, _entries, _keywords, _gathered, _augment, _loop, _repeat, _raise, _assert),
            *(_attempt, _imported, _comprehension, _emit),
        )
    },
}
RUNTIME.cell_contents = FUNCTIONS
