"""Certificates for the reference games. `python -m tests.support.certified` verifies them all."""

import json
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from adversary import search, verify
from tests.support.reference import game_of, large_table


def certifiable_rows():
    rows = [row for row in large_table() if (row["states"] or 0) <= 1000]
    return [row for row in rows if not game_of(row["args"]).has_queries]


def certified_worst(arguments, folder):
    """The worst case that a verified certificate states."""
    path = Path(folder) / "certificate.json"
    result = search(game_of(arguments), [], engine="exhaustive", time=120, certificate=path)
    if not path.exists():
        return result.notes
    if (found := verify(path)).status != "holds":
        return found.reason
    stated = json.loads(path.read_text())
    if stated["witness"]["loop"] is not None:
        return "unbounded"
    return stated["upper"] if stated["lower"] == stated["upper"] else "open"


def _fault(row):
    with tempfile.TemporaryDirectory() as folder:
        worst = certified_worst(row["args"], folder)
    return None if worst == row["worst"] else f"{' '.join(row['args'])}: {worst}, not {row['worst']}"


if __name__ == "__main__":
    rows = certifiable_rows()
    with ProcessPoolExecutor() as pool:
        faults = list(filter(None, pool.map(_fault, rows)))
    print(
        *faults,
        f"{len(rows) - len(faults)} of {len(rows)} certificates verify with the reference value",
        sep="\n",
    )
    raise SystemExit(bool(faults))
