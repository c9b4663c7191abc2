"""Reference games, whose worst cases were computed by a separate exhaustive program."""

import json
from pathlib import Path

from adversary.flags import parse_game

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
    ("efficient-disjunction n=2 --target 'a1 | ~a2'", 8),
    ("restarting-winnow n=1 r=2 --target 'a1 | a2'", 10),
    ("restarting-winnow n=1 r=2 restart=printed --target 'a1 | a2'", "unbounded"),
    ("halving n=4 r=4 tie=0 --target 'a1 | a2 | a3 | a4'", 4),
    ("sequential-halving n=1 r=3 --target 'a1 | a2 | a3'", 9),
    ("query-lift n=1 inner=winnow1 --target 'a1 | a2 | a3' --count cost", 28),
    ("query-lift n=2 inner=halving tie=0 --target 'a1 | a2' --count cost", 12),
    ("dual-winnow n=4 --fpl 1 --fnl 1 --target a1", 8),
    ("projection n=3 m=1 k=1 'R=a1; ~a1; a3' A=dual-winnow --target '~a1 & a2'", 5),
    ("projection n=3 m=1 k=2 R=literals A=dual-winnow order=printed --target '~a1 & a2 & a3'", 4),
    (
        "projection n=2 m=2 k=1 'R=true; ~a1; ~a2' order=printed --target '(~a1 & a2) | (a1 & ~a2)'",
        "unbounded",
    ),
]


def large_table():
    path = Path(__file__).parents[1] / "data" / "worst_cases.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()]


def game_of(arguments):
    return parse_game(arguments).game()
