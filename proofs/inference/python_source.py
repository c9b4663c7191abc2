"""What was inferred, as a Python module with `CLAIMS`. The text that a user can save is the text that is proved."""

import hashlib
import linecache
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from textwrap import indent
from typing import Any

from learners.games.rounds import COUNTS, Count
from proofs.claims import Claim
from proofs.inference.records import (
    RELEVANT,
    SHARED,
    Inferred,
    InferredPotential,
    Reach,
    Role,
    Row,
    SumBound,
    Term,
    Values,
)
from proofs.potentials import cover

POSITION = re.compile(r"\bi\b")


def literal(number: str | int | Fraction) -> str:
    exact = Fraction(number)
    return str(exact) if exact.denominator == 1 else f"Fraction({exact.numerator}, {exact.denominator})"


def _defined_by(source: str) -> dict[str, Any]:
    """Run source that was written here, and leave it where the translator looks for source."""
    name = f"<inferred {hashlib.sha256(source.encode()).hexdigest()[:8]}>"
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    names: dict[str, Any] = {"__name__": name}
    exec(compile(source, name, "exec", dont_inherit=True), names)
    return names


def function_of(parameters: Sequence[str], expression: str) -> Callable[..., Any]:
    """A function that returns the expression, and whose source the translators can read."""
    source = f"from fractions import Fraction\nfunction = lambda {', '.join(parameters)}: {expression}\n"
    function: Callable[..., Any] = _defined_by(source)["function"]
    return function


@lru_cache(maxsize=8)
def claims_of(inferred: Inferred) -> tuple[Claim, ...]:
    """One for each potential, in order."""
    writer = _Writer(inferred)
    return tuple(
        _defined_by(writer.module([writer.claim(each, each.name) for each in inferred.potentials]))["CLAIMS"]
    )


def module_text(
    inferred: Inferred, parameters: Mapping[str, object], count: Count, targets: tuple[str | None, str | None]
) -> str:
    """For a user to keep. Its claims speak only of games with these parameters, and this class and target."""
    writer, potentials = _Writer(inferred), inferred.potentials
    pinned = (f"{name!r}: {str(value).lower()!r}" for name, value in parameters.items())
    writer.collection("PARAMETERS", "{", pinned, "}")
    same = [
        f"if (game.targets.name, game.target and str(game.target)) != {targets!r}:"
        if targets[0]
        else f"if str(game.target) != {targets[1]!r}:",
        "    return False",
        "return all(str(game.parameters.get(name, v)).lower() == v for name, v in PARAMETERS.items())",
    ]
    writer.define("same_game", ["game"], same)
    claims = [writer.claim(each, f"inferred-{each.count}", "applies=same_game") for each in potentials]
    kinds = [each for each in potentials if len(COUNTS[each.count]) == 1]
    if cover((each.count for each in kinds), count) and count not in {each.count for each in potentials}:
        total = sum(each.limit for each in kinds)
        claims.append(f'Claim("inferred-{count}", bound={total}, count="{count}", applies=same_game)')
    heading = '"""Invariants and potentials that mistakebound inferred. Import CLAIMS into the learner\'s file, or paste this."""'
    return f"{heading}\n\n{writer.module(claims)}"


class _Writer:
    def __init__(self, inferred: Inferred) -> None:
        self._inferred, names = inferred, inferred.attributes
        self._constants: list[str] = []
        if isinstance(names, int):
            self._constants.append(f'ATTRIBUTES = tuple(f"a{{i}}" for i in range(1, {names + 1}))')
        else:
            self.collection("ATTRIBUTES", "(", map(repr, names), ",)")
        self._functions: list[str] = []
        self._invariants = [
            *filter(None, map(self._reach, inferred.reach)),
            *map(self._sum_bound, inferred.sums),
        ]

    def define(self, name: str, parameters: Sequence[str], body: Sequence[str]) -> None:
        """Add a function to the module."""
        if any(" relevant)" in line for line in body):
            body = ["relevant = target.attributes", *body]
        self._functions.append(f"def {name}({', '.join(parameters)}):\n" + indent("\n".join(body), "    "))

    def collection(self, name: str, opening: str, items: Iterable[str], closing: str) -> None:
        """Add a constant to the module."""
        start = f"{name} = {opening}"
        self._constants.append(start + ", ".join(_wrapped(items, len(start))).replace(" \n", "\n") + closing)

    def module(self, claims: Sequence[str]) -> str:
        lists = [
            f"{name} = [\n{indent(''.join(f'{item},{chr(10)}' for item in items), '    ')}]"
            for name, items in (("INVARIANTS", self._invariants), ("CLAIMS", claims))
        ]
        names = "Claim, Invariant" + ", Multiplicative" * any(
            each.shrinking for each in self._inferred.potentials
        )
        head = f"from fractions import Fraction\n\nfrom proofs import {names}\n\n" + "\n".join(
            self._constants
        )
        return "\n\n\n".join([head, *self._functions, "\n".join(lists)]) + "\n"

    def claim(self, potential: InferredPotential, name: str, *more: str) -> str:
        stem = potential.count.replace("-", "_")
        function = f"{stem}_left"
        constants, parameters = dict(potential.constants), ["state", "target"]
        constant = literal(next(iter(constants.values()), "0"))
        if len(set(constants.values())) > 1:
            parameters += self._inferred.budgets
            table = self._table(
                f"{stem}_budgets",
                ((tuple(map(str, key)), v) for key, v in constants.items()),
            )
            constant = f"{table}[{_tuple(self._inferred.budgets)}]"
        if (shrinking := potential.shrinking) is None:
            addends = [self._term(term, stem) for term in potential.terms]
            addends += [constant] * (constant != "0")
            self.define(function, parameters, _returning(sum_text(addends)))
        else:
            total, floor = f"{stem}_total", f"{stem}_floor"
            whole, relevant = (_over(role, "sum", _key([shrinking.register])) for role in (None, RELEVANT))
            self.define(total, ["state"], [f"return {whole}"])
            self.define(floor, parameters, [f"return {constant} * {relevant}"])
            function = f"Multiplicative({total}, {floor}, {literal(shrinking.factor)})"
        arguments = [
            f'"{name}"',
            f"bound={potential.limit + potential.strict}",
            *["strict=True"] * potential.strict,
            f'count="{potential.count}"',
            f"potential={function}",
            "invariants=INVARIANTS",
            *more,
        ]
        return "Claim(\n" + "".join(f"    {each},\n" for each in arguments) + ")"

    def _table(self, name: str, entries: Iterable[tuple[Row, str]]) -> str:
        items = (f"{_tuple(map(literal, row))}: {literal(value)}" for row, value in entries)
        self.collection(name.upper(), "{", items, "}")
        return name.upper()

    def _term(self, term: Term, stem: str) -> str:
        """A factor stands outside its sum, which spares a product of fractions for each attribute."""
        summands = [(factor, _key([register])) for register, factor in term.slopes]
        summands += [(factor, f"{register} ** 2") for register, factor in term.squares]
        if term.table:
            table = self._table(f"{stem}_{term.role}", term.table)
            summands.append(("1", f"{table}.get({_key(term.tabulated)}, 0)"))
        summands += [(term.constant, "1")] * (term.constant != "0")
        return sum_text([_times(factor, _over(term.role, "sum", each)) for factor, each in summands])

    def _reach(self, reach: Reach) -> str | None:
        name, conditions = f"{reach.role}_values", [self._allowed(reach, each) for each in reach.values]
        if not any(conditions):
            return None
        returns = [f"return {_over(reach.role, 'all', each) if each else True}" for each in conditions]
        body = [
            line
            for values, returned in zip(reach.values[:-1], returns, strict=False)
            for line in (
                f"if {_tuple(self._inferred.budgets)} in {{{', '.join(_tuple(map(str, b)) for b in values.budgets)}}}:",
                f"    {returned}",
            )
        ]
        parameters = ["state", "target", *self._inferred.budgets * bool(body)]
        self.define(name, parameters, [*body, returns[-1]])
        what = "the shared registers" if reach.role == SHARED else f"{reach.role} attributes"
        return f'Invariant("the values of {what}", {name}{_symmetric([*reach.tabulated, *reach.ranged])})'

    def _allowed(self, reach: Reach, values: Values) -> str:
        conditions = []
        if reach.tabulated:
            name = f"{reach.role.upper()}_VALUES" + f"_{reach.values.index(values) + 1}" * (
                len(reach.values) > 1
            )
            rows = (_tuple(map(literal, row)) for row in values.rows)
            self.collection(name, "frozenset([", rows, "])")
            conditions.append(f"{_key(reach.tabulated)} in {name}")
        for register, (low, high) in zip(reach.ranged, values.ranges, strict=False):
            if low or high:
                conditions.append(
                    " <= ".join(filter(None, [low and literal(low), register, high and literal(high)]))
                )
        return " and ".join(conditions)

    def _sum_bound(self, bound: SumBound) -> str:
        place = self._inferred.sums.index(bound) + 1
        register, factor = bound.each
        addends = [_over(None, "sum", _times(factor, f"({register})"))]
        addends += [_times(bound.shared[1], f"({bound.shared[0]})")] if bound.shared else []
        self.define(f"sum_{place}", ["state"], [f"return {sum_text(addends)} <= {literal(bound.most)}"])
        return f'Invariant("bound {place} on a sum", sum_{place}{_symmetric([register])})'


def _symmetric(registers: Iterable[str]) -> str:
    return "" if any(map(POSITION.search, registers)) else ", symmetric=True"


def _over(role: Role | None, aggregate: str, expression: str) -> str:
    if role == SHARED:
        return expression
    loop = "for i, a in enumerate(ATTRIBUTES)" if POSITION.search(expression) else "for a in ATTRIBUTES"
    test = "" if role is None else " if a in relevant" if role == RELEVANT else " if a not in relevant"
    return f"{aggregate}({expression} {loop}{test})"


def _returning(expression: str) -> list[str]:
    if len(expression) < 100:
        return [f"return {expression}"]
    return ["return (", *(f"    {line}" for line in re.split(r"(?<=\)) (?=[+-] )", expression)), ")"]


def _wrapped(items: Iterable[str], width: int) -> Iterator[str]:
    for item in items:
        width += len(item) + 2
        if width > 100:
            width, item = len(item) + 6, f"\n    {item}"
        yield item


def _tuple(items: Iterable[str]) -> str:
    parts = list(items)
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"


def _key(registers: Sequence[str]) -> str:
    return _tuple(f"({each})" if " in " in each else each for each in registers)


def _times(factor: str, expression: str) -> str:
    return {"1": expression, "-1": f"-{expression}"}.get(factor) or f"{literal(factor)} * {expression}"


def sum_text(addends: Sequence[str]) -> str:
    return " + ".join(addends).replace("+ -", "- ") or "0"
