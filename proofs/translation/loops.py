"""Going through a collection. Each item is handed to the code that consumes it, under the item's guard.

A generic item is handed over once, for all of its elements. That is exact for the loops that are let through, since no
turn of one can see what another did. A loop may add to numbers that it does not otherwise read, append to a list, and
change a container at its own element. Or it may change nothing, and leave with a fixed value.

The same test shows that a loop over a model's dict or set does the same in each order that this may have.
"""

import itertools
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial

from learners.containers import grouped
from proofs.logic import binders
from proofs.logic import expressions as logic
from proofs.logic.expressions import Symbolic
from proofs.source_code import Unsupported
from proofs.translation import generic
from proofs.translation.arithmetic import added
from proofs.translation.containers import items_of, member_of, special
from proofs.translation.heap import fresh
from proofs.translation.merging import is_same_place
from proofs.translation.paths import (
    RUN,
    Outcome,
    Region,
    boxed,
    branch,
    explore,
    here,
    is_in_try,
    join,
    noted,
    split,
    write,
)
from proofs.translation.values import (
    INT,
    KEYED,
    UNBORN,
    UNBOUND,
    Box,
    Cell,
    Collection,
    Function,
    Item,
    Number,
    Opaque,
    Record,
    Value,
    as_number,
    collection_of,
    family,
    forced,
    is_symbolic,
    make_number,
    moment,
    unboxed,
    unusable,
    with_parts,
)

Consume = Callable[[Value], object]
FORWARDS = logic.boolean(b"forwards")
_SPENT = Opaque(Iterator, "an iterator that may have been used before (wrap it in list())")


class Care(Enum):
    """What a consumer can tell of its items."""

    MEMBERS = auto()
    COUNTS = auto()
    ORDER = auto()


@dataclass(eq=False)
class Stream(Symbolic):
    """A view of a dict or, in a Box, an iterator. `push` hands each item to a consumer when Python would make it."""

    push: Callable[[Consume, Care], object]
    kind = Iterator


def iterator(push: Callable[[Consume, Care], object]) -> Box:
    return boxed(Stream(push))


def opened(value: Value) -> Value:
    """An iterator can be gone through once, and this is that time."""
    if isinstance(value, Box) and isinstance(content := value.get(), Stream):
        write(value, _SPENT)
        return content
    return value


def iterate(
    values: Value, consume: Consume, care: Care = Care.ORDER, site: object = None, part: Value = None
) -> None:
    """`part` picks what the consumer is given of each item of a container."""
    run = RUN.get()
    site = site or (run.site, "items")

    def through(source: Value) -> None:
        if isinstance(source := opened(source), Stream):
            source.push(consume, care)
            return
        if is_symbolic(source) and special(source, "iter"):
            raise unusable(source, "going through")
        own, pick = collection_of(source), part or member_of(source)
        items = arranged(own, care)
        if run.refuses_order and (own.order or _is_ordered_by_its_past(own)):
            both_ways = items if own.order else _in_both_orders(items)
            _visit_in_any_order([item.holding(pick(item)) for item in both_ways], consume, care)
            return
        for place in range(len(items)):
            run.interrupt()
            visit(items[place].holding(pick(items[place])), consume, care, site)
            if isinstance(source, Box) and (now := source.get()) is not own:
                if len(now.items) != len(own.items) or not _have_the_same_places(own, now):
                    raise Unsupported(
                        "adding to a container, or removing from it, while a loop goes through it (loop over a copy)"
                    )
                own, items = now, arranged(now, care)

    split(through, values)


def _have_the_same_places(one: Collection, other: Collection) -> bool:
    changed = itertools.compress(
        zip(one.items, other.items, strict=True), map(operator.is_not, one.items, other.items)
    )
    return all(itertools.starmap(is_same_place, changed))


def arranged(own: Collection, care: Care) -> list[Item]:
    run, items = RUN.get(), items_of(own, care is not Care.MEMBERS)
    if own.kind in KEYED and len(items) > 1 and not run.refuses_order:
        run.met_unordered = moment()
        run.reads_order |= care is Care.ORDER
    return run.arrange(items) if run.arrange and own.kind is frozenset else items


def visit(item: Item, consume: Consume, care: Care, site: object) -> None:
    def turn() -> None:
        branch(noted(site, item.guard), lambda: (consume(item.value), None)[1])

    if item.over:
        _visit_every(item.over, [turn], care, item.over[0] if len(item.over) == 1 else None)
    else:
        turn()


def _is_ordered_by_its_past(own: Collection) -> bool:
    """Whether it is a set whose order may depend on how it was filled. That of names follows the hash seed instead."""
    is_set = own.kind is frozenset and len(own.items) > 1 and not own.is_generic
    return is_set and any(type(item.key) is not str for item in own.items)


def _in_both_orders(items: list[Item]) -> list[Item]:
    """The items forwards and then backwards, under opposite guards, so that a dict filled from them has an `order`."""
    ways = (FORWARDS, items), (logic.negate(FORWARDS), items[::-1])
    return [item._replace(guard=logic.both(way, item.guard)) for way, ordered in ways for item in ordered]


def _visit_in_any_order(items: list[Item], consume: Consume, care: Care) -> None:
    """Hand over each item, and raise Unsupported unless the turns are independent.

    A turn's own keys are the value that it is given, and the first of a pair if no two pairs begin alike.
    """
    keyed = [item._replace(key=_first_of(item.value)) for item in items]
    own: list[Value] = []

    def turn(item: Item) -> None:
        own[:] = item.key, item.value
        visit(item, consume, care, None)

    RUN.get().met_unordered = moment()
    if may_repeat_a_key(keyed):
        keyed = [item._replace(key=item.value) for item in items]
    _visit_every((), [partial(turn, item) for item in keyed], care, own)


def _first_of(value: Value) -> Value:
    cells = collection_of(value).items if family(value) is tuple else []
    return cells[0].value if cells and cells[0].guard is True else value


def may_repeat_a_key(items: list[Item]) -> bool:
    """Whether two items that are there together may have one key."""
    if any(is_symbolic(item.key) for item in items):
        return True
    groups = grouped((item.key, item.guard) for item in items).values()
    return any(logic.both(*two) is not False for each in groups for two in itertools.combinations(each, 2))


def listed(kind: type, values: Value, /) -> Value:
    """A list or tuple of the values. In a run that refuses orders, one made from a dict or a set can only be gone through."""
    run, begun = RUN.get(), moment()
    items = collect(values, Care.COUNTS if run.refuses_order else Care.ORDER)
    if run.refuses_order and run.met_unordered > begun:
        return Stream(partial(_visit_in_any_order, items))
    return fresh(Collection(kind, items))


def collect(values: Value, care: Care = Care.ORDER, part: Value = None) -> list[Item]:
    """The items that going through the values gives."""
    region, values = Region(role="collects"), opened(values)

    def keep(value: Value) -> None:
        guard, _, _, over = here(region)
        region.exits.append(Outcome(guard, value, {}, over))

    def to_the_end() -> Region:
        iterate(values, keep, care, part=part)
        return region

    found = explore(region, to_the_end)
    join([each for each in found[-1:] if each.value is region])
    note_effects(region)
    return [Item(each.guard, each.value, over=each.over) for each in found[:-1] if each.guard is not False]


def note_effects(region: Region) -> None:
    """If making the items changes anything, or raises what is caught, their order may matter even to a consumer that cannot tell it."""
    run = RUN.get()
    run.reads_order |= run.met_unordered > region.begun and (region.has_effects or is_in_try())


def _visit_every(
    over: tuple[binders.Element, ...], turns: list[Callable[[], None]], care: Care, own: Value
) -> None:
    """The turns are run until they have a stand-in for whatever another may have left in each cell that they write.

    A container that they change can be used only at `own`. It is an element, or a list that holds the keys of each turn.
    """
    regions, carried, begun = RUN.get().regions, binders.fresh(), moment()
    marks, stand_ins = [len(region.exits) for region in regions], dict[Cell, Value]()

    def from_stand_ins() -> None:
        for cell, value in stand_ins.items():
            write(cell, value)
        for turn in turns:
            for cell, old in list(regions[-1].old.items()):
                if stand_ins.get(cell, old) is UNBOUND:
                    write(cell, UNBOUND)
            turn()

    while True:
        writes = {
            cell: v for end in explore(Region(over=over), from_stand_ins) for cell, v in end.writes.items()
        }
        ends = {
            cell: forced(v) for cell, v in writes.items() if cell.born < begun and cell.get() is not UNBOUND
        }
        wider = {
            cell: _stand_in(cell.get(), stand_ins.get(cell, UNBORN), end, isinstance(cell, Box), own, carried)
            for cell, end in ends.items()
        }
        if all(value is stand_ins.get(cell, UNBORN) for cell, value in wider.items()):
            break
        stand_ins = wider
        for region, mark in zip(regions, marks, strict=True):
            del region.exits[mark:]

    def detached(value: Value) -> Value:
        """What a turn has made stands for many objects, so it can no longer change."""
        if isinstance(value, Box):
            return detached(forced(writes[value])) if value.value is UNBORN else value
        if isinstance(value, Function | Stream):
            raise Unsupported("a function or an iterator that outlives the turn of a loop that made it")
        if carried in generic.free_in(value):
            raise Unsupported("a loop in which one turn reads what another has computed (only add to it)")
        return with_parts(value, detached) if is_symbolic(value) else value

    exits = [
        (region, each) for region, mark in zip(regions, marks, strict=True) for each in region.exits[mark:]
    ]
    early = [each for each in exits if each[0].role != "collects" and each[0] is not regions[0]]
    changes = any(value is not UNBOUND for value in stand_ins.values())
    is_listed = not over and care is Care.ORDER and any(region.role == "collects" for region, _ in exits)
    if (
        is_listed
        or (changes and care is Care.MEMBERS)
        or (early and (changes or not _is_one_fixed_exit(early, exits, over)))
    ):
        raise Unsupported("a loop whose result depends on the order of its turns (use any() or all())")
    for region, outcome in exits:
        outcome.guard, outcome.value = detached(outcome.guard), detached(outcome.value)
        if region.role != "collects":
            outcome.guard = binders.exists(over, outcome.guard)
            outcome.writes = {
                c: v if v is c.value else UNBOUND for c, v in outcome.writes.items() if c.value is not UNBORN
            }
    for cell, end in ends.items():
        write(cell, detached(_after_all(cell.get(), stand_ins[cell], end, over)))


def _is_one_fixed_exit(
    early: list[tuple[Region, Outcome]], exits: list[tuple[Region, Outcome]], over: Value
) -> bool:
    region, first = early[0]
    alike = all(target is region and each.value is first.value for target, each in early)
    is_clean = not any(
        isinstance(cell, Box) and cell.value is not UNBORN and value is not cell.value
        for _, each in early
        for cell, value in each.writes.items()
    )
    collects = any(target.role == "collects" for target, _ in exits)
    return alike and is_clean and not collects and generic.free_in(first.value).isdisjoint(over)


def _stand_in(
    old: Value, tried: Value, end: Value, is_boxed: bool, own: Value, carried: binders.Element
) -> Value:
    """It is `tried` again if that has served."""
    if tried is UNBOUND or (end is old and tried is UNBORN):
        return UNBOUND if tried is UNBOUND else old
    if is_boxed and isinstance(old, Record):
        before = {} if tried is UNBORN else tried.fields
        fields = {
            name: _stand_in(
                old.fields.get(name, UNBOUND), before.get(name, UNBORN), value, False, own, carried
            )
            for name, value in end.fields.items()
        }
        for name in (name for name, field in fields.items() if field is UNBOUND):
            raise Unsupported(f"a loop that leaves in `{name}` what its last turn stored (only add to it)")
        return (
            tried
            if all(v is before.get(name, UNBORN) for name, v in fields.items())
            else Record(old.kind, fields)
        )
    if is_boxed and isinstance(old, Collection):
        only_at = own if own is not None and old.only_at is None else carried
        return replace(old, only_at=only_at) if tried is UNBORN else tried
    if end is tried:
        return tried
    if family(old) is not Number or family(end) is not Number:
        return UNBOUND
    kinds = as_number(old).kinds | as_number(end).kinds
    if tried is UNBORN or tried is old or not kinds <= tried.kinds:
        return Number(logic.number((carried, binders.fresh()), kinds == INT), kinds)
    return UNBOUND if carried in binders.free_in(as_number(end).value - tried.value) else tried


def _after_all(old: Value, stand_in: Value, end: Value, over: tuple[binders.Element, ...]) -> Value:
    if end is stand_in or stand_in is UNBOUND:
        return UNBOUND if stand_in is UNBOUND else old
    if isinstance(stand_in, Record):
        fields = end.fields.items()
        return Record(
            old.kind, {n: _after_all(old.fields.get(n), stand_in.fields[n], v, over) for n, v in fields}
        )
    if isinstance(stand_in, Number):
        gain = make_number(as_number(end).value - stand_in.value, stand_in.kinds)
        return make_number(as_number(added([(True, gain, over)], old)).value, stand_in.kinds)
    if not over:
        if old.kind not in KEYED and len(end.items) != len(old.items):
            raise Unsupported("a list in the order of a dict or a set")
        return replace(end, only_at=old.only_at)
    is_appended = old.kind not in KEYED and not old.is_generic
    if is_appended and not all(map(operator.is_, old.items, end.items)):
        raise Unsupported("a loop over the attributes that stores at a fixed place (add to a variable)")
    if is_appended:
        items = old.items + [item._replace(over=(*over, *item.over)) for item in end.items[len(old.items) :]]
    elif len(end.items) == 1 and end.items[0].over:
        own = end.items[0]
        items = [generic.moved(own, over[0], own.over[0])._replace(key=own.key)]
    else:
        raise Unsupported(
            "a loop over the attributes that changes a container in this way (use a comprehension)"
        )
    return replace(end, items=items, only_at=old.only_at)


def stream_of(items: list[Item]) -> Box:
    """An iterator over items that are already made."""
    return iterator(partial(iterate, Collection(tuple, items)))


def content_now(source: Value) -> list[Item]:
    """The items of a container or a stream, as they would be given at this point."""
    if type(unboxed(source)) is Collection and family(source) not in KEYED:
        return items_of(source)
    region = Region(role="doubts")  # Python may stop before it makes them all
    outcomes = explore(region, partial(collect, source))
    if region.has_effects:
        raise Unsupported("zip() of an iterator that changes something (wrap it in list())")
    return join(outcomes)  # type: ignore[no-any-return]
