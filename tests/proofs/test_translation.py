import linecache
from fractions import Fraction
from random import Random

import pytest

from adversary.conformance import Examiner
from adversary.loading import load_callable
from learners.algorithms import BUILT_IN
from proofs import terms
from proofs.solving.solver import Answer, Solver
from proofs.symbolic_game import SymbolicGame
from proofs.terms import Linear, Substitution
from proofs.translation.interpreter import Interpreter
from proofs.translation.operations import equal
from proofs.translation.shapes import evaluated
from proofs.translation.values import Dict, Number, Set, Untranslatable
from proofs.translator import Translator
from tests.support.programs import program
from tests.support.reference import game_of

SIZED = (
    "class Sized(typing.NamedTuple):\n    s: frozenset\n    def __len__(self):\n        return len(self.s)\n"
)
ARGUMENTS = (
    Dict({a: (True, Number(terms.number(("w", a), a != "c"), Fraction if a == "c" else int)) for a in "abc"}),
    *(Set({a: terms.boolean((name, a)) for a in "abc"}) for name in "xs"),
    terms.boolean("flag"),
)


def loaded(tmp_path, source):
    (tmp_path / "program.py").write_text(source)
    linecache.clearcache()
    return load_callable(f"{tmp_path}/program.py:f")


def random_model(random):
    def value(variable):
        if variable.op == "bool":
            return random.random() < 0.5
        return Linear(Fraction(random.randint(-4, 4), 1 if variable.integer else 2))

    return Substitution(variable=value)


@pytest.mark.parametrize("batch", range(6))
def test_generated_programs_mean_what_python_means(tmp_path, batch):
    compared = 0
    for seed in range(25 * batch, 25 * batch + 25):
        function, random = loaded(tmp_path, program(seed)), Random(seed)
        outcome = Interpreter().run(function, *ARGUMENTS)
        for _ in range(8):
            model = random_model(random)
            try:
                expected = function(*(evaluated(argument, model) for argument in ARGUMENTS))
            except (KeyError, ValueError, ZeroDivisionError):
                assert model(outcome.fails), seed
                continue
            # Generators are evaluated in full, so the translation may see an exception that Python skips.
            if not model(outcome.fails):
                assert evaluated(outcome.value, model) == expected, seed
                compared += 1
    assert compared > 100


TRANSLATABLE = [
    "elimination n=3",
    "monotone-disjunction n=2 r=1 --universe 3",
    "standard-k-cnf n=2 K=2",
    "monotone-k-cnf n=2 K=2 --universe 4",
    "k-cnf n=2 K=2 r=1 --universe 3",
    "k-dnf n=2 K=2 r=1 --universe 3",
    "winnow1 n=4",
    "expanded n=2 K=2 r=2",
    "efficient-disjunction n=2 r=2 --universe 3",
    "halving n=3 r=2",
    "winnow n=4 --fpl 3 --fnl 3",
    "dual-winnow n=4",
    "dual n=3 inner=winnow1",
    "with-negations n=2 k=2",
    "q-winnow n=4",
    "projection n=2 m=2 k=1 R=literals order=printed",
    "list-winnow n=2 k=1",
    "perceptron n=3",
    "general-winnow1 n=4 alpha=3/2",
]
UNTRANSLATABLE = [
    "restarting-winnow n=2 r=1 --universe 3",
    "query-lift n=2 r=1 --universe 3",
    "monotone-dnf n=2",
    "sequential-halving n=2 r=1 --universe 3",
    "doubling-r n=1 r=1 --universe 2",
    "doubling-n n=2 r=1 --universe 3",
    "soa n=2",
]


def test_every_learner_is_listed():
    assert {arguments.split()[0] for arguments in TRANSLATABLE + UNTRANSLATABLE} == set(BUILT_IN)


@pytest.mark.parametrize("arguments", TRANSLATABLE)
def test_translated_learners_agree_with_themselves(arguments):
    """z3 is asked whether the translation could give anything but Python's answer in these states."""
    game = game_of(arguments)
    symbolic, examiner, random = SymbolicGame(game, Translator(lambda: 60)), Examiner(game, False), Random(0)
    state, x, label = symbolic.any_state, symbolic.example("x").value, terms.boolean("label")
    said, after = symbolic.predict(state, x), symbolic.update(state, x, label)
    solver, targets = Solver(lambda: 60), list(game.candidate_targets())
    for _ in range(3):
        position = game.start(random.choice(targets))
        for _ in range(6):
            played = game.step(position, move := examiner.random_move(position))
            here = terms.conjoin(
                [equal(state, position.state), equal(x, move.example), equal(label, move.label)]
            )
            agrees = [
                equal(said.value, played.prediction),
                equal(after.value, played.after.state),
                terms.negate(after.fails),
            ]
            assert solver.check(here) is Answer.SAT
            assert solver.check(here, terms.negate(terms.conjoin(agrees))) is Answer.UNSAT
            position = played.after
    for _ in range(20):
        model = random_model(random)
        if not model(after.fails):
            assert evaluated(after.value, model) == game.learner.update(
                *(evaluated(v, model) for v in (state, x, label))
            )


@pytest.mark.parametrize("arguments", UNTRANSLATABLE)
def test_the_other_learners_are_refused(arguments):
    with pytest.raises(Untranslatable):
        _ = SymbolicGame(game_of(arguments), Translator(lambda: 60)).any_state


@pytest.mark.parametrize(
    ("body", "construct"),
    [
        ("return w['a'] * 0.5", "a float"),
        ("return w['a'] > 0.5", "a float"),
        ("return w['a'] / 2", "gives a float"),
        ("return 2 ** w['a']", r"`\*\*`"),
        ("return math.sqrt(w['a'])", r"calling sqrt\(\)"),
        ("return list(range(w['a']))", r"calling range\(\)"),
        ("return {w['a']}", "member of a set"),
        ("return next(iter(x))", r"calling iter\(\)"),
        ("return sorted(x)[0]", "length varies"),
        ("w['a'] = 1", "changing `w` in place"),
        ("d = dict(w); e = d; d['a'] = 1", "changing `d` in place"),
        ("d = dict(w); e = [d]; d['a'] = 1", "changing `d` in place"),
        ("d = dict(w); e = (lambda: d)(); d['a'] = 1", "changing `d` in place"),
        ("d = {'k': []}; d['k'].append(1)", "in place"),
        ("d = [2, 1]; heapq.heapify(d)", "changes its argument"),
        ("d = [2, 1]; e = d.pop()", r"`\.pop`"),
        ("q = collections.deque()\n    for a in x: q.append(a)", "object that it is called on"),
        ("t = ([1],); v = t[0].pop()", r"`\.pop`"),
        ("i = set(); d = dict.fromkeys('ab', i); i.update(x)", "changing `i` in place"),
        ("left = 1\n    for a in (a for a in sorted(x) if left > 0): left -= 1", "its generator reads"),
        ("l = sorted(x); l.extend(a for a in 'aab' if a not in l)", "container it is filling"),
        ("return len(Sized(x))", r"calling Sized\(\)"),
        ("g = (w[a] for a in x)", "iterator"),
        ("while flag: pass", "`while`"),
        ("return f'{flag}'", "JoinedStr"),
        ("d = dict(w)\n    for a, v in d.items(): d['c'] = v", "while a loop goes through it"),
    ],
)
def test_anything_else_is_refused_with_file_line_and_construct(tmp_path, body, construct):
    function = loaded(
        tmp_path, f"import collections, heapq, math, typing\ndef f(w, x, s, flag):\n    {body}\n{SIZED}"
    )
    with pytest.raises(
        Untranslatable, match=rf"program.py, line {3 + body.count(chr(10))}: cannot translate.*{construct}"
    ):
        Interpreter().run(function, *ARGUMENTS)


def test_a_source_that_changed_after_loading_is_refused(tmp_path):
    function = loaded(tmp_path, "def f(w, x, s, flag):\n    return flag\n")
    (tmp_path / "program.py").write_text("def f(w, x, s, flag):\n    return not flag\n")
    with pytest.raises(Untranslatable, match="has changed"):
        Interpreter().run(function, *ARGUMENTS)
