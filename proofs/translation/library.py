"""The built-in functions, and those of `functools`, `itertools`, `math` and `operator`, on values that vary.

A model takes the keywords that Python's own function takes and no others, so the rest stand before a `/`. Many are
plain Python, which is translated like the code that calls it.
"""

import functools
import itertools
import math
import operator
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from learners.protocol import attributes
from proofs.logic import binders
from proofs.logic import expressions as logic
from proofs.logic.expressions import Bool, both, conjoin, disjoin, implies, negate
from proofs.source_code import Unsupported
from proofs.translation import generic
from proofs.translation.arithmetic import added, cast, kinds_from, operate
from proofs.translation.calls import MODELS, call, or_its_own
from proofs.translation.containers import contains, equal, items_of, length, some, truth
from proofs.translation.heap import fresh
from proofs.translation.loops import (
    Care,
    Consume,
    collect,
    content_now,
    iterate,
    iterator,
    note_effects,
    opened,
    stream_of,
    visit,
)
from proofs.translation.merging import merge
from proofs.translation.paths import RUN, Doubt, Region, branch, explore, fail, here, join, leave, scoped
from proofs.translation.values import (
    FRACTION,
    INT,
    Box,
    Collection,
    Item,
    Named,
    Opaque,
    Value,
    as_number,
    collection_of,
    family,
    is_container,
    is_named_tuple,
    is_symbolic,
    make_number,
    tuple_of,
    unboxed,
    unusable,
)

MISSING: Value = object()
_MOST_COMBINATIONS = 200_000
_ROUNDED = "a number that is rounded to some digits (only print or log it)"


def _sum(values: Value, /, start: Value = 0) -> Value:
    """A sum over sets or clauses is made a second time, over the sources that those are images of.

    That meets the same members, so its failures replace those of the first time, and are simpler.
    """
    values, root = opened(values), RUN.get().regions[0]
    before = len(root.exits)
    items = join(explore(making := Region(), partial(collect, values, Care.COUNTS)))
    is_over_images = any(each.sort is not binders.Sort.ATTRIBUTE for item in items for each in item.over)
    if is_over_images and not (making.has_effects or here(root).over):
        with suppress(Unsupported):
            between, sources = len(root.exits), collect(values, Care.MEMBERS)
            del root.exits[before:between]
            note_covering(items, sources)
    return added([(item.guard, item.value, item.over) for item in items], start)


def note_covering(members: list[Item], sources: list[Item]) -> None:
    """Keep what the law of sums over images needs: the sum over a set's members, and that over what they are images of."""
    run = RUN.get()
    if not (way := here(run.regions[0])).over:
        sums = [
            as_number(added([(i.guard, i.value, i.over) for i in each], 0)).value
            for each in (members, sources)
        ]
        has_negative = some(Collection(tuple, sources), lambda addend: logic.below(as_number(addend).value))
        is_exact = conjoin([way.guard, *(negate(each.guard) for each in run.regions[0].exits)])
        run.coverings.append((*sums, has_negative, is_exact))


def _some_is(wanted: bool, values: Value, /) -> Bool:
    def search(region: Region) -> bool:
        iterate(
            values,
            lambda each: branch(logic.same(wanted, truth(each)), partial(leave, region, wanted)),
            Care.MEMBERS,
        )
        note_effects(region)
        return not wanted

    values = opened(values)
    return scoped(search)  # type: ignore[no-any-return]


def _len(values: Value, /) -> Value:
    if not (is_container(values) or is_named_tuple(family(values))):
        if isinstance(values, Box) or not hasattr(values, "push"):
            raise unusable(values, "len() of")
        return length(collect(values, Care.COUNTS))
    own = collection_of(values)
    if own.is_certain and not own.is_generic and own.only_at is None:
        return len(own.items)
    return length(own.items if generic.is_positional(own.items) else items_of(own))


def _keyed(values: Value, key: Value, care: Care) -> list[tuple[Bool, Value, Value]]:
    """Each item's guard, what it is compared by, and its value."""
    items = collect(values, care) if key is None else collect(call(_with_keys, values, key))
    if any(item.over for item in items):
        raise Unsupported("`min`, `max` or sorting by a key over a collection, which links its elements")
    pairs = ([item.value] * 2 if key is None else [i.value for i in items_of(item.value)] for item in items)
    return [(item.guard, rank, value) for item, (rank, value) in zip(items, pairs, strict=True)]


def _with_keys(values: Value, key: Value) -> Iterator[Value]:
    return ((key(value), value) for value in values)


def _extreme(
    beats: Callable[..., bool], /, *values: Value, key: Value = None, default: Value = MISSING
) -> Value:
    fail(len(values) > 1 and default is not MISSING, TypeError("a default needs one iterable"))
    rows = _keyed(values[0] if len(values) == 1 else tuple_of(*values), key, Care.COUNTS)
    if names := all(type(rank) is str for _, rank, _ in rows):
        rows.sort(key=operator.itemgetter(1), reverse=beats is operator.gt)
    _, best_rank, best = rows[0] if rows else (False, None, None)
    seen: Bool = False
    for guard, rank, value in rows:
        is_better = seen is not False and not names and truth(call(beats, rank, best_rank))
        chosen = both(guard, implies(seen, is_better))
        best = merge(chosen, value, best)
        best_rank, seen = best if key is None else merge(chosen, rank, best_rank), disjoin((seen, guard))
    if default is MISSING:
        fail(negate(seen), ValueError("min() or max() of nothing"))
    return best if default is MISSING else merge(seen, best, default)


def _sorted(values: Value, /, *, key: Value = None, reverse: Value = False) -> Value:
    if key is None and is_container(values) and collection_of(values).is_generic:
        items = collect(values, Care.COUNTS)
        if all(isinstance(item.value, Named) and not item.over[0].in_order for item in items):
            return fresh(Collection(list, items))  # in an order that nothing may read
    rows = _keyed(values, key, Care.COUNTS)
    kinds = {family(rank) for _, rank, _ in rows}
    if len(kinds) > 1 or frozenset in kinds or any(is_symbolic(rank) for _, rank, _ in rows):
        raise Unsupported("sorting by values that vary, or that have no order (use min, max or a count)")
    rows.sort(key=operator.itemgetter(1), reverse=bool(reverse))
    return fresh(Collection(list, [Item(guard, value) for guard, _, value in rows]))


def _converter(kind: type) -> Callable[[Value], Value]:
    return or_its_own(kind.__name__, lambda value: cast(value, kinds_from(kind, as_number(value).kinds)))


to_int = _converter(int)


def _fraction(top: Value, bottom: Value = MISSING, /) -> Value:
    kinds_from(Fraction, *(as_number(each).kinds for each in (top, bottom) if each is not MISSING))
    exact = cast(top, FRACTION)
    return exact if bottom is MISSING else call(operator.truediv, exact, bottom)


def _round(value: Value, digits: Value = None, /) -> Value:
    whole = operate(round, value)
    return (
        whole if digits is None else Opaque(float if as_number(value).kinds == {float} else object, _ROUNDED)
    )


def _range(*ends: Value) -> Value:
    low, high = (as_number(each) for each in (0, *ends)[-2:])
    if len(ends) > 2 or RUN.get().mode == "fixed" or low.kinds | high.kinds != INT:
        raise Unsupported("a range whose ends vary (loop over a fixed one, with an `if`)")
    if (low.value, high.value) == (logic.ZERO, binders.UNIVERSE):
        return generic.positions(int, tuple)
    each = binders.function("whole", element := binders.fresh(binders.Sort.WHOLE), integer=True)
    within = both(logic.at_most(low.value, each), logic.below(each, high.value))
    return Collection(tuple, [Item(within, make_number(each, INT), over=(element,))])


def _attributes(n: Value, /) -> Value:
    if as_number(n).value != binders.UNIVERSE:
        raise Unsupported("attributes() of a number that varies, and is not n")
    return generic.positions(str, tuple)


def _zip(*given: Value, strict: bool = False) -> Value:
    """A source is read again in each turn, as the loop may have changed it."""

    def push(consume: Consume, care: Care) -> None:
        sources = [
            each if is_symbolic(each) else Collection(tuple, collect(each)) for each in map(opened, given)
        ]
        for place in itertools.count():
            columns = list(map(content_now, sources))
            if all(map(generic.is_positional, columns)):
                first = columns[0][0]
                row = tuple_of(*(generic.renamed(column[0], like=first).value for column in columns))
                visit(first.holding(row), consume, care, "zip")
                return
            cells = [column[place] for column in columns if place < len(column)]
            guards = {cell.guard for cell in cells}
            if (
                any(cell.over for cell in cells)
                or len(guards) > 1
                or (guards != {True} and len({*map(len, columns)}) > 1 and cells)
            ):
                raise Unsupported("zip() of collections whose lengths vary (loop over the positions)")
            if len(cells) < len(columns):
                fail(strict and bool(cells), ValueError("zip() of different lengths"))
                return
            visit(Item(guards.pop(), tuple_of(*(cell.value for cell in cells))), consume, care, "zip")

    return iterator(push)


def _enumerate(values: Value, /, start: Value = 0) -> Value:
    """A generic item is handed over several times, and has a place only if it is the one item."""

    def push(consume: Consume, care: Care) -> None:
        outside, places, ranges = RUN.get().regions[-1], itertools.count(start), set()

        def numbered(value: Value) -> None:
            ranges.add((way := here(outside)).over)
            is_placed = (start == 0 and generic.is_positional([way])) if way.over else way.guard is True
            if not is_placed or len(ranges) > 1:
                raise Unsupported(
                    "enumerate() of a collection whose length varies (enumerate first, and then filter)"
                )
            consume(tuple_of(Named(way.over[0], int) if way.over else next(places), value))

        iterate(values, numbered)

    return iterator(push)


def _reversed(values: Value, /) -> Value:
    fail(family(values) is frozenset, TypeError("a set is not reversible"))
    if not (is_container(values) or is_named_tuple(family(values))) or collection_of(values).is_generic:
        raise unusable(values, "reversed() of")
    own = unboxed(values)

    def push(consume: Consume, care: Care) -> None:
        for item in collect(own)[::-1]:
            fail(unboxed(values) is not own, Doubt("a container changes while it is gone through in reverse"))
            visit(item, consume, care, "reversed")

    return iterator(push)


def _combinations(values: Value, size: Value, /) -> Value:
    if family(values) is frozenset and collection_of(values).is_generic:
        chosen = generic.set_of(element := binders.fresh(binders.Sort.SET))
        fail(logic.below(as_number(size).value), ValueError("a negative size"))
        guard = both(negate(some(chosen, lambda a: negate(contains(values, a)))), equal(_len(chosen), size))
        return stream_of([Item(guard, Collection(tuple, collect(chosen)), over=(element,))])
    items = collect(values)
    if is_symbolic(size) or any(i.over for i in items) or math.comb(len(items), size) > _MOST_COMBINATIONS:
        raise Unsupported("combinations of a varying size, or too many of them")
    chosen_ones = itertools.combinations(items, size)
    return stream_of(
        [Item(conjoin(i.guard for i in each), tuple_of(*(i.value for i in each))) for each in chosen_ones]
    )


def _next(values: Value, default: Value = MISSING, /) -> Value:
    for value in values:
        return value
    if default is MISSING:
        raise StopIteration
    return default


def _reduce(function: Value, values: Value, result: Value = MISSING, /) -> Value:
    for value in values:
        result = value if result is MISSING else function(result, value)
    if result is MISSING:
        raise TypeError("reduce() of nothing")
    return result


def _accumulate(values: Value, func: Value = operator.add) -> Iterator[Value]:
    result = MISSING
    for value in values:
        yield (result := value if result is MISSING else func(result, value))


def _product(first: Value, /, *others: Value) -> Value:
    rest = list(_product(*others)) if others else [()]
    return iter([(value, *more) for value in first for more in rest])


_IN_PYTHON: dict[Value, Value] = {
    iter: lambda values, /: (value for value in values),
    map: lambda function, /, *sources: (
        (function(*row) for row in zip(*sources, strict=False))
        if len(sources) > 1
        else (function(v) for v in sources[0])
    ),
    filter: lambda test, values, /: (value for value in values if (test(value) if test else value)),
    next: _next,
    divmod: lambda top, bottom, /: (top // bottom, top % bottom),
    functools.reduce: _reduce,
    itertools.accumulate: _accumulate,
    itertools.chain: lambda *sources: (value for source in sources for value in source),
    itertools.chain.from_iterable: lambda sources, /: (value for source in sources for value in source),
    itertools.compress: lambda data, selectors: (v for v, on in zip(data, selectors, strict=False) if on),
    itertools.product: _product,
    itertools.starmap: lambda function, rows, /: (function(*row) for row in rows),
    math.fsum: lambda values, /: sum((float(value) for value in values), 0.0),
    math.prod: lambda values, /, start=1: functools.reduce(operator.mul, values, start),
}
MODELS |= {
    **{function: partial(call, written) for function, written in _IN_PYTHON.items()},
    any: partial(_some_is, True),
    all: partial(_some_is, False),
    sum: _sum,
    len: or_its_own("len", _len),
    min: partial(_extreme, operator.lt),
    max: partial(_extreme, operator.gt),
    sorted: _sorted,
    bool: truth,
    float: _converter(float),
    Fraction: _fraction,
    range: _range,
    attributes: _attributes,
    zip: _zip,
    enumerate: _enumerate,
    reversed: _reversed,
    itertools.combinations: _combinations,
    round: _round,
}
