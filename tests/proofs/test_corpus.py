"""All of this either agrees with CPython or is refused with its line. What is read here must stay read."""

import re
from collections import Counter
from pathlib import Path

import pytest

from proofs.catalogue import CATALOGUE
from proofs.logarithms import with_exact_logarithms
from proofs.multiplicative import Multiplicative
from proofs.system import TransitionSystem
from proofs.translation.translator import Translator
from proofs.translation.values import Untranslatable
from tests.support import snippets
from tests.support.programs import ordinary_body
from tests.support.reference import game_of
from tests.support.translating import compare_with_python, drafted, loaded

CASES = Path(__file__).parents[1] / "cases"
OUR_OWN = re.compile(r"Error|Traceback|Collection|Symbolic|Linear|Union|\bBox\b|<\w+>|translate this \(")


def require_a_helpful_refusal(refusal, source):
    """It names a line of the user's, quotes that line, and says in brackets what to write."""
    found = re.search(r"program\.py, line (\d+): cannot translate (.*\)), in `(.*?)…?`\.$", str(refusal))
    assert found, refusal
    line, what, quoted = found.groups()
    assert source.splitlines()[int(line) - 1].strip().startswith(quoted)
    assert not OUR_OWN.search(what), refusal


@pytest.mark.parametrize("body", snippets.READ, ids=lambda body: body[:40])
def test_ordinary_python_is_read(tmp_path, body):
    function = loaded(tmp_path, snippets.source_of(body))
    tally = compare_with_python(function, drafted(function), worlds=20)
    assert tally["agreed"] >= 5 and not tally["doubted"]


@pytest.mark.parametrize(("body", "words"), snippets.REFUSED)
def test_the_rest_is_refused_with_its_line_and_advice(tmp_path, body, words):
    with pytest.raises(Untranslatable, match=re.escape(words)) as refusal:
        drafted(loaded(tmp_path, source := snippets.source_of(body)))
    require_a_helpful_refusal(refusal.value, source)


@pytest.mark.parametrize(
    ("seeds", "read", "doubted"),
    [(range(50), 50, 0), pytest.param(range(50, 330), 280, 8, marks=pytest.mark.slow)],
    ids=["some", "more"],
)
def test_generated_programs(tmp_path, seeds, read, doubted):
    """One program formats a number inside a `try`, which counts as failing in each of its 8 worlds."""
    tally = Counter()
    for seed in seeds:
        function = loaded(tmp_path, source := snippets.source_of(ordinary_body(seed)))
        try:
            outcome = drafted(function)
        except Untranslatable as refusal:
            require_a_helpful_refusal(refusal, source)
            continue
        tally += compare_with_python(function, outcome, worlds=8, seed=seed) + Counter(read=1)
    assert (tally["read"], tally["doubted"]) == (read, doubted) and tally["agreed"] > 6 * read


def system_of(arguments, claims=()):
    return TransitionSystem(game_of(arguments), Translator(lambda: 60, minds_rounding=True), claims)


def require_read(system):
    """Each round of the learner and the rules is translated, and CPython agrees at each branch."""
    assert system.rounds
    system.translator.check()
    assert system.translator.checker.compared


def classes_in(name):
    return re.findall(r"^class (\w+)", (CASES / name).read_text(), re.MULTILINE)


HELPERS = {"Weight", "Config", "Memory", "Pair", "Base", "Feature"}
LEARNERS = [
    f"{name}:{kind}"
    for name in ("ordinary.py", "winnows.py", "unprompted.py", "homework.py", "styles.py", "submissions.py")
    for kind in classes_in(name)
    if kind not in HELPERS
]


@pytest.mark.parametrize(
    "learner",
    [pytest.param(each, marks=[pytest.mark.slow] * each.startswith("homework")) for each in LEARNERS],
)
def test_learners_as_people_write_them(learner):
    require_read(system_of(f"{CASES}/{learner} n=3 k=1"))


def test_a_right_round_that_multiplies_by_one_leaves_the_floats_as_they_are():
    """Ten mistakes leave powers of two from 2**-10 to 2**10. Sixty may leave 2**-60 beside 1."""
    system = system_of(f"{CASES}/unprompted.py:PowerOfTheError n=3 k=1")
    require_read(system)
    assert (system.never_rounds(10), system.never_rounds(60)) == (True, False)


@pytest.mark.parametrize(
    "rules", ["--fpl 1 --fnl 2", "--noise 2", "--shifts 1", "--class decision-list", "--class parity"]
)
def test_the_rules_and_the_targets(rules):
    require_read(system_of(f"winnow n=2 k=1 {rules}"))


def functions_of(claim):
    potential = claim.potential
    parts = [potential.total, potential.floor] if isinstance(potential, Multiplicative) else [potential]
    stated = [each for each in claim.invariants if not each.on_counters]
    parts = map(with_exact_logarithms, parts)
    return list(filter(None, [*parts, *(part for each in stated for part in (each.holds, each.when))]))


def small_game_of(claim):
    """The first game that the catalogue gives, with at most three attributes."""
    game = [*claim.holds_in, *claim.fails_in][0].removeprefix("prove ")
    return re.sub(r"\bn=(\d+)", lambda n: f"n={min(int(n[1]), 3)}", game)


SLOW_GAMES = ("k-cnf", "k-dnf", "parity", "list-levels")
CLAIMS = {}
for each in filter(functions_of, CATALOGUE):
    CLAIMS.setdefault(small_game_of(each), []).append(each)
# The learners of these claims are refused, or ask queries.
UNREAD_CLAIMS = {
    "blum-restart-relevant",
    "blum-4-relevant",
    "monotone-dnf-terms",
    "soa-dimension",
    "blum-5-relevant",
    "balanced-winnow",
    "binomial-weights",
}


@pytest.mark.parametrize(
    "game", [pytest.param(game, marks=[pytest.mark.slow] * game.startswith(SLOW_GAMES)) for game in CLAIMS]
)
def test_the_invariants_and_potentials_of_the_catalogue(game):
    claims = CLAIMS[game]
    if {claim.id for claim in claims} <= UNREAD_CLAIMS:
        with pytest.raises(Untranslatable, match=r"\.py, line \d+: cannot translate|membership queries"):
            assert system_of(game, claims).rounds
        return
    system = system_of(game, claims)
    for function in (each for claim in claims for each in functions_of(claim)):
        outcomes = [system.call(function, case.values) for _, case in system.rounds]
        assert any(outcome.fails is not True for outcome in outcomes)
    system.translator.check()
