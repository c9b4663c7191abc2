"""Running all the paths through some code at once.

Code runs in nested regions: an arm of a branch, a call, a loop, a turn of it, or a `try`. A region notes the old value of
each cell that is written in it, and puts those back at its end. A path that leaves it early is kept as an outcome: its
guard, its value and what it wrote. Each cell then gets the value of the first outcome whose guard holds.

A guard need not exclude the earlier outcomes of its own region or of an outer one, since those come first. That keeps
the guards of a loop's turns alike. It does exclude the paths that have left for an inner region's end.
"""

import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, NamedTuple, NoReturn

from proofs.logic.binders import Element
from proofs.logic.expressions import Bool, Linear, Proposition, conjoin, negate
from proofs.source_code import Unsupported
from proofs.translation.merging import merge_all
from proofs.translation.rewriting import line_among
from proofs.translation.rounding import Span, covering
from proofs.translation.values import UNBORN, Box, Cell, Item, Lazy, Value, family, forced, moment, options_of

Mode = Literal["fixed", "generic", "real"]  # the last is for every n too, and reads each number as a real one
# For each call that did nothing but return, this holds its result and its arguments.
Remembered = dict[object, tuple[Value, Value]]
_SLIPS = ArithmeticError, AttributeError, LookupError
_RECENT_EXITS = 8  # of each region, that the input for a branch is made to get past


class Stopped(BaseException):
    """No path gets past this point."""


class Doubt(Exception):
    """Python may raise here, or do something that the formulas do not say. No `except` catches it."""


@dataclass(eq=False)
class Outcome:
    guard: Bool
    value: Value
    writes: dict[Cell, Value]
    over: tuple[Element, ...] = ()  # of an item that is collected


@dataclass(eq=False, slots=True)
class Region:
    condition: Bool = True
    over: tuple[Element, ...] = ()  # in a generic turn of a loop
    role: Literal["", "catches", "doubts", "collects"] = ""  # an exception that reaches "doubts" is a failure
    old: dict[Cell, Value] = field(default_factory=dict)
    exits: list[Outcome] = field(default_factory=list)
    begun: int = field(default_factory=moment)

    @property
    def has_effects(self) -> bool:
        """Whether anything was written that is older than the region, other than an iterator that was used up."""
        return any(
            cell.born < self.begun and family(forced(old)) is not Iterator for cell, old in self.old.items()
        )


class Branch(NamedTuple):
    """A place in the source where Python goes one of two ways."""

    site: object
    path: Sequence[Bool]  # all of these hold where it is reached
    condition: Proposition
    over: tuple[Element, ...] = ()


@dataclass
class Run:
    """One translation that is under way."""

    interrupt: Callable[[], object]
    known: Mapping[Proposition, bool]  # the conditions whose value the caller has fixed
    mode: Mode
    is_claim: bool
    is_undisturbed: Callable[
        [], bool
    ]  # whether all that the learner can reach is still as it was at the start
    arrange: Callable[[list[Item]], list[Item]] | None = None  # puts the members of a set in an order
    regions: list[Region] = field(default_factory=list)
    branches: list[Branch] = field(default_factory=list)
    site: object = None  # of the last test or loop in the source
    operations: Span = field(default_factory=Span)  # covers all that floats and numpy's ints must hold
    reads_order: bool = False  # the order of a set or a dict may have reached a value
    met_unordered: int = -1  # the moment at which a set or a dict was last gone through
    refuses_order: bool = False  # see `Translator.require_order_unread`
    has_logarithms: bool = False
    blur: Callable[..., Linear] | None = None  # see `states.Blur`
    looks_at_path: int = 0  # how often a failure or a simplification has depended on the way here
    remembered: Remembered = field(default_factory=dict)
    remembered_before: Remembered = field(default_factory=dict)
    coverings: list[tuple[Any, ...]] = field(default_factory=list)  # see `library.note_covering`

    @property
    def lasting(self) -> Remembered:
        """Return the calls that later translations may reuse: none, if any assumed something or left a note on this run."""
        noted = self.known or self.reads_order or self.has_logarithms or self.operations != Span()
        return {} if noted or self.mode != "fixed" else self.remembered


RUN: ContextVar[Run] = ContextVar("RUN")


def require_no_side_effect() -> None:
    if not RUN.get().is_undisturbed():
        raise Unsupported(
            "a call that changes a global or a class attribute, or draws a random number (keep all that changes in fields)"
        )


def write(cell: Value, value: Value) -> Value:
    if not isinstance(cell, Cell):
        raise Unsupported(
            "changing a global, or a variable of a function that has returned (keep it in a field)"
        )
    RUN.get().regions[-1].old.setdefault(cell, cell.value)
    cell.value = value
    return value


def boxed(content: Value) -> Box:
    if hasattr(family(content), "__del__"):
        raise Unsupported("an object that has `__del__`, which may run at any time (call a method instead)")
    write(box := Box(UNBORN), content)
    return box


def explore(region: Region, work: Callable[[], Value]) -> list[Outcome]:
    """Return the ways in which the work gets to the region's end. Nothing that it wrote stays."""
    regions = RUN.get().regions
    regions.append(region)
    try:
        value = work()
        region.exits.append(Outcome(True, value, {cell: cell.value for cell in region.old}))
    except Stopped:
        pass
    finally:
        regions.pop()
        for cell, old in region.old.items():
            cell.value = old
    return region.exits


def join(outcomes: list[Outcome]) -> Value:
    """Go on from all of these at once."""
    if not outcomes:
        raise Stopped
    for cell in {cell: None for outcome in outcomes for cell in outcome.writes}:
        options = [
            (outcome.guard, value)
            for outcome in outcomes
            if (value := outcome.writes.get(cell, cell.value)) is not UNBORN
        ]
        write(cell, options[0][1] if len(options) == 1 else Lazy(partial(merge_all, options)))
    return outcomes[0].value if len(outcomes) == 1 else merge_all([(o.guard, o.value) for o in outcomes])


def scoped(work: Callable[[Region], Value]) -> Value:
    """Run code that may `leave` the region that it is given."""
    return join(explore(region := Region(), partial(work, region)))


def branches(options: Iterable[tuple[Bool, Callable[[], Value]]]) -> Value:
    """Do each piece of work under its guard. Exactly one guard holds."""
    outcomes = []
    for guard, work in options:
        if guard is True:
            return work()
        for outcome in () if guard is False else explore(Region(guard), work):
            outcomes.append(Outcome(guard, outcome.value, outcome.writes))
    return join(outcomes)


def branch(condition: Bool, yes: Callable[[], Value], no: Callable[[], Value] = lambda: None) -> Value:
    return branches([(condition, yes), (negate(condition), no)])


def split(function: Callable[..., Value], *values: Value) -> Value:
    """Apply a function to each shape that the values may have."""
    for place, value in enumerate(values):
        if len(options := options_of(value)) > 1:
            before, after, site = values[:place], values[place + 1 :], (RUN.get().site, "shape")
            return branches(
                (noted(site, guard), partial(split, function, *before, option, *after))
                for guard, option in options
            )
    return function(*values)


def noted(site: object, value: Value) -> Value:
    """Return the value of a test in the source. The comparison with CPython will take it both ways."""
    run = RUN.get()
    if not isinstance(value, Proposition):
        return value
    if value not in run.known:
        run.branches.append(
            Branch(site, [*_conditions(run.regions[1:], _RECENT_EXITS)], value, _over(run.regions))
        )
    return run.known.get(value, value)


def _conditions(regions: list[Region], recent: int = 0) -> Iterator[Bool]:
    for region in regions:
        if region.condition is not True:
            yield region.condition
        if region.exits and region.role != "collects":
            yield from (negate(end.guard) for end in region.exits[-recent:])


def _over(regions: list[Region]) -> tuple[Element, ...]:
    return tuple([element for region in regions for element in region.over])


def here(start: Region) -> Item:
    """Return the guard under which the path has come here from the start of a region, and the generic elements on the way."""
    regions = RUN.get().regions
    inner = regions[regions.index(start) + 1 :]
    return Item(conjoin(_conditions(inner)), None, over=_over(inner))


def is_implied(condition: Bool) -> bool:
    """Whether it plainly holds on the way here."""
    run = RUN.get()
    run.looks_at_path += not isinstance(condition, bool)
    return conjoin([negate(condition), *(region.condition for region in run.regions)]) is False


def leave(target: Region, value: Value = None) -> NoReturn:
    regions = RUN.get().regions
    if (guard := here(target).guard) is not False:
        written = regions[regions.index(target) :] if target is not regions[0] else ()
        writes = {cell: cell.value for region in written for cell in region.old}
        target.exits.append(Outcome(guard, value, writes))
    raise Stopped


class Failure(NamedTuple):
    what: str
    is_sure: bool  # Python raises wherever its guard is the first that holds, and not by a slip


def throw(error: BaseException) -> NoReturn:
    """Whether a generic turn raises may depend on the order of the turns, so from there it can only be a doubt."""
    run = RUN.get()
    run.looks_at_path += 1
    target = next(
        region for region in reversed(run.regions) if region.role in ("catches", "doubts") or region.over
    )
    is_sure = target.role == "catches" and not isinstance(error, Doubt)
    if is_sure and target is not run.regions[0]:
        leave(target, error)
    what = str(error) if isinstance(error, Doubt) else traceback.format_exception_only(error)[0].strip()
    filename, line = line_among(list(traceback.walk_stack(sys._getframe()))[::-1])
    leave(
        run.regions[0],
        Failure(
            f"{what} ({filename}, line {line})" if line else what, is_sure and not isinstance(error, _SLIPS)
        ),
    )


def is_in_try() -> bool:
    return any(region.role == "catches" for region in RUN.get().regions[1:])


def is_for_every_n() -> bool:
    return RUN.get().mode != "fixed"


def fail(condition: Bool, error: BaseException) -> None:
    if condition is not False and not is_implied(negate(condition)):
        branch(condition, partial(throw, error))


def record_operation(*spans: Span) -> None:
    """Note that floats, or numpy's ints, must hold numbers of these spans."""
    if (run := RUN.get(None)) is not None:
        run.operations = covering([run.operations, *spans])
