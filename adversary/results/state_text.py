"""Saved states and their changes as short text: weights as exact numbers, clauses as formulas."""

import re
from collections.abc import Iterable, Iterator

from adversary.results.state_json import Change, Json, tag
from learners.containers import grouped
from learners.formulas.syntax import Clause, Term, quoted
from learners.protocol import are_names, in_order

_PARTS: dict[str, type[Clause] | type[Term]] = {"Clause": Clause, "Term": Term}


def printable(text: str) -> str:
    """Users' text with control characters spelled out, so that it cannot steer a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def names_text(names: Iterable[str], most: int | None = None) -> str:
    """Names in order, with long runs shortened: `a1 a3..a8`. Beyond `most` pieces, the rest are counted."""
    runs: list[list[str]] = []
    expected = None
    for name in in_order(names):
        if name == expected:
            runs[-1].append(name)
        else:
            runs.append([name])
        numbered = re.fullmatch(r"([A-Za-z_]+)(0|[1-9][0-9]{0,9})", name)
        expected = f"{numbered[1]}{int(numbered[2]) + 1}" if numbered else None
    pieces = [
        piece
        for run in runs
        for piece in ([(f"{run[0]}..{run[-1]}", len(run))] if len(run) > 3 else [(quoted(a), 1) for a in run])
    ]
    return _shortened(pieces, most)


def _shortened(pieces: list[tuple[str, int]], most: int | None) -> str:
    if most is not None and len(pieces) > most + 2:
        pieces = [*pieces[: most // 2], (f"+{sum(size for _, size in pieces[most // 2 :]):,} more", 0)]
    return " ".join(text for text, _ in pieces)


def set_text(names: Iterable[str], most: int | None = None) -> str:
    return "{" + names_text(names, most) + "}"


def value_text(value: Json) -> str:
    match tag(value):
        case "#fraction":
            return str(value["#fraction"].removesuffix("/1"))
        case "#int" | "#float" | "#text" as kind:
            return str(value[kind])
        case "#set":
            return "{" + keys_text(value["#set"]) + "}"
        case "#map":
            return "{" + ", ".join(_by_value(value)) + "}"
        case "#record":
            return (
                f"({part})" if (part := as_part(value)) else _record_text(value["#record"], value["fields"])
            )
    if isinstance(value, list):
        return "[" + ", ".join(map(value_text, value)) + "]"
    return quoted(value) if isinstance(value, str) else str(value)


def _by_value(mapping: Json) -> list[str]:
    """A phrase for each value, with the keys that have it."""
    alike = grouped((value_text(item), key) for key, item in mapping["#map"])
    return [f"{keys_text(keys)}: {text}" for text, keys in alike.items()]


def as_part(value: Json) -> Clause | Term | None:
    """The clause or term that a saved record is, if it is one of ours."""
    match value:
        case {"#record": name, "fields": {"plain": {"#set": plain}, "negated": {"#set": negated}} as fields}:
            if name in _PARTS and list(fields) == ["plain", "negated"]:
                return _PARTS[name](frozenset(map(str, plain)), frozenset(map(str, negated)))
    return None


def _record_text(name: str, fields: dict[str, Json]) -> str:
    match name, list(fields.values()):
        case "CNF" | "DNF", [{"#set": parts}]:
            joint, empty = (" & ", "true") if name == "CNF" else (" | ", "false")
            return f"({joint.join(map(value_text, parts)) or empty})"
    return f"{name}({', '.join(f'{field}={value_text(item)}' for field, item in fields.items())})"


def keys_text(items: list[Json], most: int | None = None) -> str:
    if are_names(items):
        return names_text(items, most)
    return _shortened(
        [(f"[{item}]" if isinstance(item, int) else value_text(item), 1) for item in items], most and 2 * most
    )


def change_lines(changes: list[Change], most: int | None = None) -> list[str]:
    """One phrase for each kind of change, with the entries that changed alike put together."""
    alike: dict[tuple[str, str], list[Json]] = {}
    for change in changes:
        path = change["path"]
        place = "".join(f"{keys_text([key])}." for key in path[:-1])
        alike.setdefault((place, _change_text(change, most)), []).extend(path[-1:])
    return [
        f"{entries_text(place, keys, most)}: {text}" if keys else text
        for (place, text), keys in alike.items()
    ]


def entries_text(place: str, keys: list[Json], most: int | None = None) -> str:
    """Name some entries of a container as Python does: `w.a1`, but `w[0]`. The place is empty or ends in a dot."""
    return (place.removesuffix(".") if isinstance(keys[0], int) else place) + keys_text(keys, most)


def _change_text(change: Change, most: int | None) -> str:
    if "add" in change:
        signed = (("−", change["remove"]), ("+", change["add"]))
        return "  ".join(f"{sign} {keys_text(items, most)}" for sign, items in signed if items)
    if "new" not in change:
        return "removed"
    return (
        f"{value_text(change['old'])}→{value_text(change['new'])}"
        if "old" in change
        else f"new {value_text(change['new'])}"
    )


def under(name: str, lines: Iterable[str]) -> list[tuple[str, str]]:
    """The lines as named rows, of which only the first shows the name."""
    return [("" if place else name, line) for place, line in enumerate(lines)]


def state_lines(state: Json, place: str = "state") -> Iterator[tuple[str, str]]:
    """The whole state: a line for each field, and for each value that entries of a dict share."""
    if tag(state) == "#record" and state["#record"] not in ("Clause", "Term", "CNF", "DNF"):
        for name, field in state["fields"].items():
            yield from state_lines(field, name if place == "state" else f"{place}.{name}")
    elif tag(state) == "#map" and state["#map"] and are_names(key for key, _ in state["#map"]):
        yield from under(place, _by_value(state))
    else:
        yield place, value_text(state)
