"""A learner that reads a file as it is loaded."""

import json
import pathlib
from dataclasses import dataclass

LIVES = json.loads((pathlib.Path(__file__).parent / "settings.json").read_text())["lives"]


@dataclass(frozen=True)
class L:
    attributes: tuple[str, ...]

    def start(self):
        return dict.fromkeys(self.attributes, LIVES)

    def predict(self, w, x):
        return any(w[a] > 0 for a in x)

    def update(self, w, x, y):
        return w if y else {a: max(v - (a in x), 0) for a, v in w.items()}
