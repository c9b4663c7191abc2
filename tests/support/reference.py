"""Reference games: a small table of our own, and a large one when it lies beside the checkout."""

import json
import os
import shlex
from pathlib import Path

from adversary.parameters import assignments
from adversary.recipes import Recipe

SHARED = Path(os.environ.get("MISTAKEBOUND_SHARED", Path(__file__).parents[3] / "shared"))

# Computed by a separate exhaustive program.
SMALL_TABLE = [
    ("elimination n=4 --target 'a1 | a2 | a3'", 1),
    ("monotone-disjunction n=1 --target 'a1 | a2 | a3'", 3),
    ("monotone-k-cnf n=3 K=2 --target true", 10),
    ("monotone-k-cnf n=2 K=2 --target '(a1|a2) & (a3|a4)'", 4),
    ("k-cnf n=2 K=2 --target '~a1 | ~a2'", 11),
    ("k-cnf n=2 K=2 --universe 2 --target '~a1 | ~a2'", 6),
    ("k-cnf n=3 K=1 --target '~a1 & ~a2' --count false-positives", 2),
    ("winnow1 n=4 --target 'a1 | a2 | a3 | a4'", 12),
    ("winnow n=4 k=4", 8),
    ("winnow n=6 k=3", 11),
    ("winnow n=2 --fpl 2 --target false", 3),
    ("winnow n=4 --fnl 1 --target 'a1 | a2'", 10),
    ("winnow n=4 --fnl 1 --target 'a1 | a2' --count false-negatives", 6),
    ("winnow n=4 --examples 'a1 a3; a3 a4; a2 a3 a4; {}' --target a1", 3),
]


def large_table():
    path = SHARED / "reference" / "worst_cases.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def recipe_of(arguments):
    learner, *words = shlex.split(arguments) if isinstance(arguments, str) else arguments
    given, options = [], {}
    while words:
        word = words.pop(0)
        if word.startswith("--"):
            name, value = word[2:].replace("class", "concept_class"), words.pop(0)
            options[name] = int(value) if name in ("fpl", "fnl") else value
        else:
            given.append(word)
    return Recipe(learner, assignments(given), **options)


def game_of(arguments):
    return recipe_of(arguments).game()
