"""The numbers in a run's states, as the rows of a heat map."""

from collections.abc import Iterator
from fractions import Fraction

from adversary.results.state_json import Json, entries, identity, tag
from adversary.results.state_text import entries_text, keys_text, printable, value_text
from learners.containers import grouped


def as_float(value: Json) -> float | None:
    """Return a saved number as a float, which is only for drawing, or None if the value is no number."""
    kind = tag(value)
    if type(value) is not int and kind not in ("#fraction", "#float", "#int"):
        return None
    try:
        text = value[kind] if kind else value
        return max(-1e300, min(1e300, float(text if kind == "#float" else Fraction(text))))
    except (ValueError, OverflowError, ZeroDivisionError):
        return None


def numbers_in(state: Json, place: str = "") -> Iterator[tuple[str, Json, Json]]:
    """Yield the place, key and value of each number within a state.

    Only an entry in a dict or list of numbers has a key. Any other number has None, and a place of its own.
    """
    parts = list(entries(state))
    if as_float(state) is not None:
        yield place, None, state
    elif parts and tag(state) != "#record" and all(as_float(item) is not None for _, item in parts):
        yield from ((place, key, item) for key, item in parts)
    else:
        for key, item in parts:
            yield from numbers_in(item, f"{place}{keys_text([key])}.")


def weight_rows(states: list[Json]) -> list[dict[str, object]]:
    """Return the rows of a heat map of the numbers in a run's states.

    Keys that agree in every state share a row, which lists the states in which its value changes.
    """
    keys: dict[tuple[str, str], Json] = {}
    histories: dict[tuple[str, str], list[tuple[int, Json]]] = {}
    previous: dict[tuple[str, str], Json] = {}
    for index, state in enumerate(states):
        if index and state is states[index - 1]:
            continue
        current = {}
        for place, key, item in numbers_in(state):
            if key is not None:
                keys[name := (place, identity(key))], current[name] = key, item
        for name in (*current, *(previous.keys() - current.keys())):
            if current.get(name) != previous.get(name):
                histories.setdefault(name, []).append((index, current.get(name)))
        previous = current
    alike = grouped(((name[0], repr(history)), name) for name, history in histories.items())
    return [
        {
            "name": printable(entries_text(place, [keys[name] for name in names], 2)),
            "members": [printable(entries_text(place, [keys[name]])) for name in names],
            "changes": [
                (index, "" if item is None else value_text(item), as_float(item))
                for index, item in histories[names[0]]
            ],
        }
        for (place, _), names in alike.items()
    ]
