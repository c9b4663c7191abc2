"""What was inferred, as plain data for results and certificates.

A register is a number or a flag in the state. It goes by the Python expression that reads it, in which `a` is an
attribute and `i` its position. Numbers are exact, and spelled like "3/2".
"""

import re
from collections.abc import Callable
from typing import Annotated, Final, Literal, TypeAlias

from msgspec import Meta, json

from learners.containers import record
from learners.games.rounds import Count

Role: TypeAlias = Literal["relevant", "irrelevant", "shared"]
RELEVANT: Final = "relevant"
IRRELEVANT: Final = "irrelevant"
SHARED: Final = "shared"
ROLES: tuple[Role, ...] = (RELEVANT, IRRELEVANT, SHARED)

# These become Python source, so a file may hold nothing else in their places.
_NAME, _KEY = r"_?[^\W\d_]\w*", r"(a|i|i \+ 1|True|False|-?[0-9]+|'[\w +~-]*')"
_KEY = rf"({_KEY}|\({_KEY}, {_KEY}\))"
_PLACE = rf"state(\.{_NAME}|\[{_KEY}\])*"
_VALUE = rf"{_PLACE}(\.get\({_KEY}, (-?[0-9]+|Fraction\(-?[0-9]+, [0-9]+\))\))?"
REGISTER = re.compile(rf"\A({_KEY} in {_PLACE}|{_VALUE}|(Fraction|int)\({_VALUE}\))\Z")
Register: TypeAlias = Annotated[str, Meta(pattern=REGISTER.pattern)]
Name: TypeAlias = Annotated[str, Meta(pattern=rf"\A{_NAME}\Z")]
Number: TypeAlias = Annotated[str, Meta(pattern=r"\A-?[0-9]+(/[1-9][0-9]*)?\Z")]
Row: TypeAlias = tuple[Number, ...]


def inferred_name(count: str) -> str:
    """The name of the claim that holds an inferred potential."""
    return f"inferred ({count.replace('-', ' ')})"


class OutOfReach(Exception):
    """Says why nothing can be inferred for this learner."""


@record
class Values:
    """What a role's registers can hold while one of these budgets is left."""

    budgets: tuple[tuple[int, ...], ...]
    rows: tuple[Row, ...]  # of the tabulated registers together
    ranges: tuple[tuple[Number | None, Number | None], ...]  # of each other register; None is no end


@record
class Reach:
    """An invariant of each attribute in a role, or of the shared registers."""

    role: Role
    tabulated: tuple[Register, ...]
    ranged: tuple[Register, ...]
    values: tuple[Values, ...]


@record
class SumBound:
    """An invariant: Σ over the attributes of `each`, plus `shared`, is at most `most`."""

    each: tuple[Register, Number]
    shared: tuple[Register, Number] | None
    most: Number


@record
class Term:
    """What each attribute in a role adds to a potential, or what the shared registers do."""

    role: Role
    tabulated: tuple[Register, ...] = ()
    table: tuple[tuple[Row, Number], ...] = ()
    slopes: tuple[tuple[Register, Number], ...] = ()
    squares: tuple[tuple[Register, Number], ...] = ()
    constant: Number = "0"


@record
class Shrinking:
    """Each counted round leaves at most `factor` of the register's total. The floor is its relevant part, times a constant."""

    register: Register
    factor: Number


@record
class InferredPotential:
    count: Count
    limit: int
    strict: bool  # it allows ⌈Φ⌉ - 1, and otherwise ⌊Φ⌋
    terms: tuple[Term, ...]
    constants: tuple[tuple[tuple[int, ...], Number], ...]  # for each budget that can be left
    shrinking: Shrinking | None = None  # if it is multiplicative, in place of the terms

    @property
    def name(self) -> str:
        return inferred_name(self.count)


@record
class Inferred:
    attributes: int | tuple[str, ...]  # how many, if they are a1, a2, …
    budgets: tuple[Name, ...]  # those that change in this game, such as `fpl_left`
    reach: tuple[Reach, ...]
    sums: tuple[SumBound, ...]
    potentials: tuple[InferredPotential, ...]


def respelled(inferred: Inferred, spell: Callable[[str], str]) -> Inferred:
    """The same, with each register as `spell` writes it."""

    def spelled(string: re.Match[str]) -> str:
        return f'"{spell(string[1])}"' if REGISTER.match(string[1]) else string[0]

    return json.decode(re.sub(r'"((?:[^"\\]|\\.)*)"', spelled, json.encode(inferred).decode()), type=Inferred)


def without_conversion(register: str) -> str:
    """The place that a register reads, less the call that makes an exact number of it."""
    return register.partition("(")[2][:-1] if register.startswith(("Fraction(", "int(")) else register
