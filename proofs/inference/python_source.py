"""What was inferred, as a Python module with `CLAIMS`. The text that a user can save is the text that is proved."""

import hashlib
import linecache
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from pprint import pformat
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
    SumBound,
    Term,
)
from proofs.potentials import cover

POSITION = re.compile(r"\bi\b")


def literal(number: str | int | Fraction) -> str:
    return repr(_exact(number))


def _defined_by(source: str) -> dict[str, Any]:
    """Run source that was written here, and leave it where the translator looks for source."""
    name = f"<inferred {hashlib.sha256(source.encode()).hexdigest()[:8]}>"
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    names: dict[str, Any] = {"__name__": name}
    exec(compile(source, name, "exec", dont_inherit=True), names)
    return names


def function_of(parameters: Sequence[str], expression: str) -> Any:
    """A function that returns the expression, and whose source the translator can read."""
    source = f"from fractions import Fraction\nfunction = lambda {', '.join(parameters)}: {expression}\n"
    return _defined_by(source)["function"]


@lru_cache(maxsize=8)
def claims_of(inferred: Inferred) -> tuple[Claim, ...]:
    """A claim for each potential, in order."""
    module = _Module(inferred)
    claims = [module.claim(potential, potential.name) for potential in inferred.potentials]
    return tuple(_defined_by(module.text(claims))["CLAIMS"])


def module_text(
    inferred: Inferred, parameters: Mapping[str, object], count: Count, targets: tuple[str | None, str | None]
) -> str:
    """The module for a user to keep. Its claims speak only of games with these parameters, and this class and target."""
    module, (concept_class, target) = _Module(inferred), targets
    module.constant("parameters", {name: str(value).lower() for name, value in parameters.items()})
    other_class = f" or game.targets.name != {concept_class!r}" if concept_class else ""
    module.statements.append(
        "def same_game(game):\n"
        f"    if str(game.target) != {str(target)!r}{other_class}:\n"
        "        return False\n"
        "    return all(str(game.parameters.get(name, v)).lower() == v for name, v in PARAMETERS.items())"
    )
    limits = {potential.count: potential.limit for potential in inferred.potentials}
    claims = [
        module.claim(potential, f"inferred-{potential.count}", "same_game")
        for potential in inferred.potentials
    ]
    kinds = [kind for kind in limits if len(COUNTS[kind]) == 1]
    if cover(kinds, count) and count not in limits:
        total = sum(limits[kind] for kind in kinds)
        claims.append(f'Claim("inferred-{count}", bound={total}, count="{count}", applies=same_game)')
    heading = '"""Invariants and potentials that mistakebound inferred. Import CLAIMS into the learner\'s file, or paste this."""'
    return f"{heading}\n\n{module.text(claims)}"


class _Module:
    """Source in the making. A method that defines something adds to `statements`, and returns the Python that refers to it."""

    def __init__(self, inferred: Inferred) -> None:
        self._budgets, names = inferred.budgets, inferred.attributes
        self.statements = [
            "from fractions import Fraction\n\nfrom proofs import Claim, Invariant, Multiplicative"
        ]
        if isinstance(names, int):
            self.statements.append(f'ATTRIBUTES = tuple(f"a{{i}}" for i in range(1, {names + 1}))')
        else:
            self.constant("attributes", names)
        invariants = [
            *filter(None, map(self._reach, inferred.reach)),
            *(self._sum_bound(bound, place) for place, bound in enumerate(inferred.sums, 1)),
        ]
        self.statements.append(_listed("INVARIANTS", invariants))

    def text(self, claims: Sequence[str]) -> str:
        return "\n\n\n".join([*self.statements, _listed("CLAIMS", claims)]) + "\n"

    def constant(self, name: str, value: object) -> str:
        start = f"{name.upper()} = "
        text = pformat(value, compact=True, sort_dicts=False)
        self.statements.append(start + indent(text, " " * len(start)).lstrip())
        return name.upper()

    def _function(self, name: str, body: str) -> str:
        """Define a function that takes whatever its body names."""
        if " relevant)" in body:
            body = f"relevant = target.attributes\n{body}"
        parameters = (word for word in ("state", "target", *self._budgets) if word in body)
        self.statements.append(f"def {name}({', '.join(parameters)}):\n{indent(body, '    ')}")
        return name

    def claim(self, potential: InferredPotential, name: str, applies: str | None = None) -> str:
        stem, constants = potential.count.replace("-", "_"), _table(potential.constants)
        constant = repr(next(iter(constants.values()), 0))
        if len(set(constants.values())) > 1:
            constant = f"{self.constant(f'{stem}_budgets', constants)}[{_key(self._budgets)}]"
        if shrinking := potential.shrinking:
            register = _key([shrinking.register])
            total = self._function(f"{stem}_total", f"return {_over(None, 'sum', register)}")
            floor = self._function(f"{stem}_floor", f"return {constant} * {_over(RELEVANT, 'sum', register)}")
            function = f"Multiplicative({total}, {floor}, {literal(shrinking.factor)})"
        else:
            addends = [addend for term in potential.terms for addend in self._addends(term, stem)]
            lines = sum_text([*addends, constant], "\n    ")
            function = self._function(f"{stem}_left", f"return (\n    {lines}\n)")
        return (
            "Claim(\n"
            f'    "{name}",\n'
            f"    bound={potential.limit + potential.strict},\n"
            f"    strict={potential.strict},\n"
            f'    count="{potential.count}",\n'
            f"    potential={function},\n"
            "    invariants=INVARIANTS,\n"
            f"    applies={applies},\n"
            ")"
        )

    def _addends(self, term: Term, stem: str) -> Iterator[str]:
        """A factor stands outside its sum, which spares a product of fractions for each attribute."""
        for power, factors in (("", term.slopes), (" ** 2", term.squares)):
            for register, factor in factors:
                yield _times(factor, _over(term.role, "sum", _key([register]) + power))
        if term.table:
            table = self.constant(f"{stem}_{term.role}", _table(term.table))
            yield _over(term.role, "sum", f"{table}.get({_key(term.tabulated)}, 0)")
        if term.constant != "0":
            yield _times(term.constant, _over(term.role, "sum", "1"))

    def _reach(self, reach: Reach) -> str | None:
        """The invariant, unless it would say nothing."""
        name, lines, says_something = f"{reach.role}_values", [], False
        for place, values in enumerate(reach.values, 1):
            conditions = []
            if reach.tabulated:
                rows = self.constant(f"{name}_{place}", frozenset(map(_entry, values.rows)))
                conditions.append(f"{_key(reach.tabulated)} in {rows}")
            for register, (low, high) in zip(reach.ranged, values.ranges, strict=False):
                if low or high:
                    parts = low and literal(low), _key([register]), high and literal(high)
                    conditions.append(" <= ".join(filter(None, parts)))
            says_something |= bool(conditions)
            line = f"return {_over(reach.role, 'all', ' and '.join(conditions)) if conditions else True}"
            if place < len(reach.values):
                line = f"if {_key(self._budgets)} in {set(map(_entry, values.budgets))}:\n    {line}"
            lines.append(line)
        what = "the shared registers" if reach.role == SHARED else f"{reach.role} attributes"
        return self._invariant(f"the values of {what}", name, "\n".join(lines)) if says_something else None

    def _sum_bound(self, bound: SumBound, place: int) -> str:
        addends = [_over(None, "sum", _times(bound.each[1], _key(bound.each[:1])))]
        if bound.shared:
            addends.append(_times(bound.shared[1], _key(bound.shared[:1])))
        body = f"return {sum_text(addends)} <= {literal(bound.most)}"
        return self._invariant(f"bound {place} on a sum", f"sum_{place}", body)

    def _invariant(self, title: str, name: str, body: str) -> str:
        return f'Invariant("{title}", {self._function(name, body)}, symmetric={not POSITION.search(body)})'


def _over(role: Role | None, aggregate: str, expression: str) -> str:
    """The `sum` or `all` of an expression over the attributes that have the role, or with None over all of them."""
    if role == SHARED:
        return expression
    loop = "for i, a in enumerate(ATTRIBUTES)" if POSITION.search(expression) else "for a in ATTRIBUTES"
    test = "" if role is None else " if a in relevant" if role == RELEVANT else " if a not in relevant"
    return f"{aggregate}({expression} {loop}{test})"


def _listed(name: str, items: Iterable[str]) -> str:
    lines = "".join(f"{item},\n" for item in items)
    return f"{name} = [\n{indent(lines, '    ')}]"


def _exact(number: str | int | Fraction) -> int | Fraction:
    exact = Fraction(number)
    return exact.numerator if exact.denominator == 1 else exact


def _entry(row: Sequence[str | int]) -> object:
    """The value that `_key` has where its registers hold this row."""
    return _exact(row[0]) if len(row) == 1 else tuple(map(_exact, row))


def _table(entries: Iterable[tuple[Sequence[str | int], str]]) -> dict[object, int | Fraction]:
    return {_entry(row): _exact(value) for row, value in entries}


def _key(registers: Sequence[str]) -> str:
    """One register as an operand, or several as a tuple."""
    text = ", ".join(registers)
    return f"({text})" if " " in text else text


def _times(factor: str, expression: str) -> str:
    return {"1": expression, "-1": f"-{expression}"}.get(factor) or f"{literal(factor)} * {expression}"


def sum_text(addends: Sequence[str], gap: str = " ") -> str:
    """The sum as Python, with the gap before each sign."""
    return f"{gap}+ ".join(addend for addend in addends if addend != "0").replace("+ -", "- ") or "0"
