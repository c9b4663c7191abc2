"""Inferred invariants and potentials, as formulas and small tables."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from rich.console import RenderableType

from adversary.reports.terminal.widgets import facts, plain, table
from adversary.results.state_text import under
from learners.containers import distinct
from proofs.inference.records import (
    SHARED,
    Inferred,
    InferredPotential,
    Reach,
    Role,
    SumBound,
    Term,
    Values,
    respelled,
    without_conversion,
)

_MOST_ROWS, _LONGEST_NUMBER = 24, 12
_LETTERS = "fghpquvwyzjlm"


def inferred_report(inferred: Inferred, where: str = "") -> Iterator[RenderableType]:
    inferred = respelled(inferred, without_conversion)
    tabled = [term for potential in inferred.potentials for term in potential.terms if term.table]
    letters = dict(zip(tabled, _LETTERS, strict=False))
    invariants = [line for reach in inferred.reach for line in _reach_lines(reach, inferred.budgets)]
    invariants += map(_sum_text, inferred.sums)
    lines = under("invariants", invariants)
    for potential in inferred.potentials:
        rounded = "⌈Φ⌉ − 1" if potential.strict else "⌊Φ⌋"
        bound = f"at most {rounded} = {potential.limit} from the start, with"
        lines += under(
            potential.count.replace("-", " "), [bound, *_formula(potential, letters, inferred.budgets)]
        )
    yield from ("", plain(f"Inferred from the source, and proved{where}:", "bold"), facts(*lines))
    for reach in inferred.reach:
        if terms := [term for term in letters if term.role == reach.role]:
            yield from ("", _table(reach, terms, letters))


def _subject(role: Role) -> str:
    return "shared: " if role == SHARED else f"{role} a: "


def _tuple(items: Sequence[object]) -> str:
    return str(items[0]) if len(items) == 1 else f"({', '.join(map(str, items))})"


def _reach_lines(reach: Reach, budgets: Sequence[str]) -> Iterator[str]:
    for values in reach.values:
        if conditions := list(_conditions(reach, values)):
            where = f", where {_where(reach, values, budgets)}" if len(reach.values) > 1 else ""
            yield _subject(reach.role) + " and ".join(conditions) + where


def _where(reach: Reach, values: Values, names: Sequence[str]) -> str:
    for place, name in enumerate(names):
        own = {budgets[place] for budgets in values.budgets}
        others = (
            budgets[place] for other in reach.values if other is not values for budgets in other.budgets
        )
        if own.isdisjoint(others):
            return f"{name} is {' or '.join(map(str, sorted(own)))}"
    return f"{_tuple(names)} is {' or '.join(map(_tuple, values.budgets))}"


def _conditions(reach: Reach, values: Values) -> Iterator[str]:
    only_flags = all(" in " in register for register in reach.tabulated)
    if not (only_flags and len(values.rows) == 2 ** len(reach.tabulated)):
        rows = [_tuple(list(map(_short, row))) for row in values.rows]
        shown = rows if len(rows) <= 12 else [*rows[:8], "…", *rows[-2:]]
        yield _tuple(list(map(_number, reach.tabulated))) + (
            f" = {rows[0]}" if len(rows) == 1 else f" ∈ {{{', '.join(shown)}}}"
        )
    for register, (low, high) in zip(reach.ranged, values.ranges, strict=False):
        low, high = low and _short(low), high and _short(high)
        if low or high:
            yield " ≤ ".join(filter(None, (low, register, high))) if high else f"{register} ≥ {low}"


def _sum_text(bound: SumBound) -> str:
    addends = [_times(bound.each[1], f"Σ {_number(bound.each[0])}")]
    addends += [_times(bound.shared[1], _number(bound.shared[0]))] if bound.shared else []
    return f"{_added(addends)} ≤ {bound.most}"


def _formula(potential: InferredPotential, letters: dict[Term, str], budgets: Sequence[str]) -> list[str]:
    """Write the potential with a line for each term, so that none is wrapped."""
    addends, cases = [_term_text(term, letters) for term in potential.terms], []
    if len({constant for _, constant in potential.constants}) > 1:
        addends.append(f"c({', '.join(budgets)})")
        cases = [
            ", ".join(
                f"c({', '.join(map(str, left))})={_short(constant)}" for left, constant in potential.constants
            )
        ]
    else:
        addends += [_short(constant) for _, constant in potential.constants[:1] if constant != "0"]
    if (shrinking := potential.shrinking) is not None:
        register = _number(shrinking.register)
        return [
            f"Φ = log(T/F) / log({1 / Fraction(shrinking.factor)}): each leaves at most {shrinking.factor} of T, and T ≥ F",
            f"T = Σ {register}",
            f"F = {''.join(f'{factor}·' for factor in addends if factor != '1')}Σ[relevant a] {register}",
            *cases,
        ]
    return [
        f"Φ = {addends[0] if addends else 0}",
        *("  " + _added(["", addend]).lstrip() for addend in addends[1:]),
        *cases,
    ]


def _short(number: str) -> str:
    """Round a long number for display. The JSON has the exact one."""
    return number if len(number) <= _LONGEST_NUMBER else f"≈{float(Fraction(number)):.6g}"


def _term_text(term: Term, letters: dict[Term, str]) -> str:
    addends = [f"{letters.get(term, 'table')}({', '.join(term.tabulated)})"] if term.table else []
    addends += [_times(factor, f"{register}²") for register, factor in term.squares]
    addends += [_times(factor, _number(register)) for register, factor in term.slopes]
    if term.constant != "0":
        addends.append(_short(term.constant))
    total = _added(addends)
    if term.role == SHARED:
        return total
    bare = len(addends) == 1 and not total.startswith("-")
    return f"Σ[{term.role} a] {total if bare else f'({total})'}"


def _number(register: str) -> str:
    return f"[{register}]" if " in " in register else register


def _times(factor: str, text: str) -> str:
    return {"1": text, "-1": f"-{text}"}.get(factor) or f"{_short(factor)}·{text}"


def _added(addends: Sequence[str]) -> str:
    return " + ".join(addends).replace("+ -", "− ") or "0"


def _table(reach: Reach, terms: Sequence[Term], letters: dict[Term, str]) -> RenderableType:
    columns = [*reach.tabulated, *(letters[term] for term in terms)]
    rows = distinct(row for values in sorted(reach.values, key=lambda v: -len(v.rows)) for row in values.rows)
    shown = [
        map(_short, [*row, *(dict(term.table).get(row, "0") for term in terms)]) for row in rows[:_MOST_ROWS]
    ]
    more = [[f"and {len(rows) - _MOST_ROWS} more, in --json"]] if len(rows) > _MOST_ROWS else []
    return table(columns, [*shown, *more], right=columns)
