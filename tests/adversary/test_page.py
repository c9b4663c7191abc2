"""The HTML page, in Chromium and in Firefox."""

import os
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import pytest
from selenium.webdriver import Keys

from adversary import adapt, load, search
from adversary.api import session_for
from adversary.budget import Budget
from adversary.kernel.replayer import Script
from adversary.reports.export.html import html_page
from examples.strikes import Strikes
from learners import Game, MonotoneKCNF, Perceptron, Winnow, attributes
from learners.games.rounds import Move
from proofs import Claim
from tests.adversary.test_formats import DATA, ODD_NAMES, with_odd_names
from tests.support.browsers import PROGRAMS, Page, started
from tests.support.toys import Forgetful
from tests.support.wrong import WRONG_GAMES, parents_claims

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request):
    if (session := started(request.param)) is None:
        assert os.environ.get("CI") != "true", "CI must have both browsers"
        pytest.skip(f"{request.param} or its driver is not installed")
    with session:
        yield session


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a result's page from a file, in place of the one before. No page may raise an error or load anything."""
    pages = []

    def require_no_problem():
        if pages:
            assert pages[-1].evaluate("[...problems, ...performance.getEntriesByType('resource')]") == []

    def open_page(result, address="", width=1100):
        require_no_problem()
        path = tmp_path / f"{len(pages)}.html"
        path.write_text(html_page(result), encoding="utf-8")
        pages.append(Page(browser, path.as_uri() + address, width))
        return pages[-1]

    yield open_page
    require_no_problem()


def played(game, moves, claims=()):
    """The result of exactly this run, with no search."""
    session = session_for(game, claims, Budget())
    script = Script(game.target, tuple(each if isinstance(each, Move) else move(*each) for each in moves))
    session.offer(script)
    session.ledger.feature(script)
    return session.result()


def move(names, label):
    return Move(frozenset(names.split()), label)


def round_of(page):
    return int(page.one("#number").get_property("value"))


@pytest.fixture(scope="module")
def refuted():
    """Weights start at 2 and must pass 4. Rounds 1, 3 and 5 are mistakes, and the third is one too many."""
    moves = [("a1", True), ("a2", False), ("a1", True), ("a1", True), ("a2 a3 a4", False), ("a2", False)]
    return played(Game(Winnow(attributes(4)), target="a1"), moves, [Claim("mine", bound=2)])


@pytest.fixture(scope="module")
def long_run():
    moves = [(a, False) for a in attributes(218) for _ in range(2)][:435]
    return played(Game(Strikes(attributes(218)), target="false"), moves)


def test_it_opens_on_the_finding(opened, refuted):
    page = opened(refuted)
    assert (page.text("h1"), round_of(page)) == ("mistakes ≤ 2 is refuted in round 5", 5)
    assert [len(page.all(f"{part} .finding")) for part in ("#track", "#chart", "#heat")] == [1, 1, 1]
    assert "That makes 3 mistakes, and the claim allows 2." in page.text("#verdicts")
    assert "The sum 6 is above the threshold 4, so it predicts positive." in page.text("#gauge")
    assert "previous and next mistake" in page.text("#keys")


def test_it_follows_a_dark_theme(opened, browser, refuted):
    background = "getComputedStyle(document.body).backgroundColor"
    light = opened(refuted).evaluate(background)
    with started(browser.name.replace("chrome", "chromium"), is_dark=True) as dark:
        assert Page(dark, browser.current_url).evaluate(background) != light


def test_the_address_holds_the_round(opened, refuted):
    page = opened(refuted, "#round=2")
    visited = [round_of(page)]
    for button in ("#next-mistake", "#next-mistake", "#forward", "#previous-mistake"):
        page.click(button)
        visited.append(round_of(page))
    assert visited == [2, 3, 5, 6, 5]
    assert not page.one("#next-mistake").is_enabled()
    page.fill("#number", "1", Keys.ENTER)
    page.session.refresh()
    assert (round_of(page), page.session.current_url.endswith("#round=1")) == (1, True)
    assert "a1: 2→4" in page.text("#round")
    page.session.back()
    page.wait_for("document.querySelector('#verdicts p')")
    assert round_of(page) == 5
    page.session.back()
    page.wait_for("!document.querySelector('#verdicts p')")
    assert round_of(page) == 6
    assert [round_of(opened(refuted, odd)) for odd in ("#round=99", "#round=x", "#run=none")] == [6, 0, 0]


def test_a_broken_invariant_opens_on_its_cross(opened):
    game = WRONG_GAMES["DropsASeed"]
    page = opened(search(game, parents_claims(game)).about("blum-1-seeds"))
    assert ("is refuted in round 2" in page.text("h1"), round_of(page)) == (True, 2)
    assert "✗ every monotone clause" in page.text("#invariants")
    assert "has no seed" in page.text("#clauses")


def test_a_claim_that_another_run_refutes_leads_to_that_run(opened):
    game = Game(Winnow(attributes(4)), target="a1")
    session = session_for(game, [Claim("no-fp", bound=0, count="false-positives")], Budget())
    session.offer(Script(game.target, (move("a1", True), move("a1", True))))
    session.offer(Script(game.target, (move("a2 a3 a4", False),)))
    page = opened(session.result(), "#round=0")
    assert "is refuted by another run" in page.text("#findings")
    page.click("#findings a")
    assert page.text("h1") == "false-positives ≤ 0 is refuted in round 1"
    assert "{a2 a3 a4}" in page.text("#round")


def test_the_heat_map_follows_the_round_and_hides_nothing(opened, long_run):
    page = opened(long_run)
    sizes = []
    for number in (20, 401):
        page.fill("#number", str(number), Keys.ENTER)
        cursor, strips = (page.one(part).rect for part in ("#strips .now", "#strips"))
        assert strips["x"] <= cursor["x"] < strips["x"] + strips["width"]
        names, values = (page.texts(f"{part} .row") for part in ("#names", "#values"))
        assert dict(zip(names, values, strict=True))[f"a{(number + 1) // 2}"] == str(number % 2)
        sizes.append(len(page.all("#heat *")))
    assert "400" in page.text("#strips .axis") and page.text("#scale").startswith("1")
    assert max(sizes) < 400  # a cell for each round and attribute would be 95,000
    page.fill("#filter", "a77")
    assert page.texts("#names .row")[2:] == ["a77"]


def test_a_page_that_leaves_rounds_out_keeps_their_room_and_says_so(opened):
    idle = [("a2", False)]
    moves = idle * 9 + [("a1", True)] + idle * 1489 + [("a1", True)] + idle * 500
    page = opened(played(Game(Winnow(attributes(4)), target="a1"), moves), "#round=700")
    assert (round_of(page), "Round 700 is not on this page" in page.text("#stand-in")) == (10, True)
    page.fill("#number", Keys.UP)
    assert (round_of(page), page.text("#stand-in")) == (1500, "")
    points = page.one("#chart polyline").get_dom_attribute("points").split()
    across, up = zip(*(map(float, point.split(",")) for point in points), strict=True)
    rounds = [round(2000 * (x - across[0]) / (across[-1] - across[0])) for x in across]
    rises = [
        number for number, (before, after) in zip(rounds[1:], pairwise(up), strict=True) if after != before
    ]
    assert (rounds, rises) == ([0, 9, 10, 1499, 1500, 1999, 2000], [10, 1500])


def test_the_scale_of_a_heat_map_with_one_value(opened):
    page = opened(played(Game(Winnow(attributes(2)), target="a1"), [("a2", False)]))
    assert page.text("#scale").strip() == "2 (0 is blank)"  # the weight that Algorithm W starts with


class Vote:
    def __init__(self, n):
        self.w = [1] * n

    def predict(self, x):
        yes = sum(w * v for w, v in zip(self.w, x, strict=True))
        return 0 if sum(self.w) - yes > yes else 1

    def update(self, x, y):
        self.w = [w * (1 + (v == y)) for w, v in zip(self.w, x, strict=True)]


def test_a_vote_has_no_threshold_and_a_list_is_named_as_in_python(opened):
    page = opened(played(Game(adapt(Vote(3)), target="a1"), [("a1", True), ("a1 a2", True)]), "#round=1")
    assert "The left side 2 is above the right side 1, so it predicts negative." in page.text("#gauge")
    page.fill("#filter", "w[0]")
    assert page.texts("#names .row")[2:] == ["w[0]"]


def test_a_run_that_breaks_an_invariant_in_its_own_way_is_said_to(opened):
    claims = [Claim("low", invariants=[lambda state: max(state.values()) < 4])]
    moves = [("a3", False), ("a3", False), ("a2", True), ("a1", True)]
    page = opened(played(Game(Winnow(attributes(4)), target="a1 | a2"), moves, claims))
    assert "is refuted in round 3" in page.text("h1")


def test_each_kind_of_round_has_its_own_look_and_explanation(opened, cli):
    def searched(*arguments):
        cli("search", *arguments, "--time", 20, "--out", "t.json")
        return load("t.json")

    winnow = Winnow(attributes(4))
    shift = move("a2", True)._replace(shift=Game(winnow, target="a2").target)
    results = {
        "false-label": played(Game(winnow, target="a1", fpl=1), [("a2", True)]),
        "noise": played(Game(winnow, target="a1", noise=1), [("a2", True)]),
        "shift": played(Game(winnow, target="a1", shifts=1), [shift]),
        "query": searched("monotone-dnf", "n=2", "r=1", "--count", "cost"),
        "cycle": search(Game(Forgetful(), target="true", n=1)),
    }
    looks = []
    for mark, result in results.items():
        page = opened(result)
        looks.append(
            (page.text(badge := f"#legend .{mark}")[0], page.one(badge).value_of_css_property("color"))
        )
        assert len(page.text(f"#legend dt:has(.{mark}) + dd")) > 30
        assert len(page.all(f"#chart .{mark}"))
    assert [len(set(part)) for part in zip(*looks, strict=True)] == [5, 5]


def test_a_new_clause_shows_what_it_grew_from(opened, cli):
    cli("search", "monotone-k-cnf", "n=2", "K=2", "--target", "a1|a2", "--out", "t.json")
    page = opened(load("t.json"))
    assert "a1 | a2 ✓ is seeded by ★ the empty clause" in " ".join(page.text("#clauses").split())
    page.click("#forward")
    grown = page.texts("#clauses .new")
    assert grown and all(text.endswith("grew from the empty clause") for text in grown)


def test_a_seed_links_to_the_round_that_it_grew_in(opened):
    moves = [("a3", False), ("a1 a3", True), ("a4", False), ("a1", True)]
    page = opened(played(Game(MonotoneKCNF(2), target="a1 | a2", n=2), moves), "#round=4")
    assert page.text("#clauses a") == "★ a1"
    page.click("#clauses a")
    assert round_of(page) == 2


def test_nothing_scrolls_sideways_on_a_phone(opened, refuted, long_run):
    for result in (refuted, long_run, load(DATA / "format-1-clauses.json"), with_odd_names()):
        page = opened(result, "#round=1", width=390)
        assert page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
        assert (
            page.evaluate(
                "Math.min(...[...document.querySelectorAll('#chart text')].map(e => e.getBoundingClientRect().height))"
            )
            >= 12
        )


def test_names_stay_text(opened):
    page = opened(with_odd_names())
    assert all(name in page.text("#weights") for name in ODD_NAMES[:5])
    assert (page.session.title, len(page.all("b"))) == ("winnow n=8", 0)


class MovingThreshold:
    def __init__(self, n):
        self.w, self.theta = [0] * n, 0

    def predict(self, x):
        return sum(w * bit for w, bit in zip(self.w, x, strict=True)) > self.theta

    def update(self, x, y):
        if self.predict(x) != y:
            step = 1 if y else -1
            self.theta -= step
            self.w = [w + step * bit for w, bit in zip(self.w, x, strict=True)]


class Mirrored(MovingThreshold):
    def predict(self, x):
        return self.theta <= sum(w * bit for w, bit in zip(self.w, x, strict=True))


class BiasFirst:
    def __init__(self, n):
        self.w = [Fraction(-1, 243), *[Fraction(index + 1) for index in range(n)]]

    def predict(self, x):
        return sum(w * bit for w, bit in zip(self.w, [1, *x], strict=True)) > 0

    def update(self, x, y):
        pass


def gauge(page):
    return " ".join(page.text("#gauge").split())


def test_a_sum_that_never_varies_is_not_taken_for_the_threshold(opened):
    page = opened(
        played(Game(adapt(MovingThreshold(1)), target="a1"), [("a1", True), ("", False)]), "#round=2"
    )
    assert "The sum 0 is above the threshold -1, so it predicts positive." in gauge(page)
    page = opened(
        played(Game(adapt(MovingThreshold(2)), target="a1 | a2"), [("a1", True), ("a2", True)]), "#round=2"
    )
    assert "The sum 0 is above the threshold -1, so it predicts positive." in gauge(page)


def test_no_side_is_called_the_sum_if_neither_changes_with_the_example(opened):
    page = opened(
        played(Game(Perceptron(attributes(2)), target="true"), [("", True), ("", True)]), "#round=2"
    )
    assert "The left side 1 is above the right side 0, so it predicts positive." in gauge(page)


def test_a_tie_names_the_test_and_the_terms_are_from_before_the_update(opened):
    moves = [("a1 a3", False), ("a1 a2", True), ("a2 a3", False)]
    page = opened(played(Game(adapt(Mirrored(3)), target="a1 & a2"), moves), "#round=1")
    assert "The sum 0 equals the threshold 0, and the test is ≥, so it predicts positive." in gauge(page)
    page.click("#forward")
    assert "w[0] + w[1] = -1 + 0 = -1 a1 is w[0], a2 is w[1] The sum -1 is below the threshold 1," in gauge(
        page
    )


def test_a_bias_is_a_term_and_a_long_fraction_has_its_decimal(opened):
    learner = adapt(BiasFirst(2), attributes=attributes(2), form="list")
    page = opened(played(Game(learner, target="a1 | a2"), [("a2", True), ("a1", True)]), "#round=1")
    assert "w[2] + w[0] = 2 − 1/243 (≈-0.00411523) = 485/243 (≈1.99588) a2 is w[2]" in gauge(page)


def test_a_long_run_keeps_its_sums_and_its_last_mistake_and_marks_the_gap(opened):
    """Each label contradicts the one before, so all of the first 1,200 rounds are mistakes."""
    moves = [("a1", True), ("a1", False)] * 600 + [("a2", False)] * 5
    page = opened(played(Game(Winnow(attributes(2)), target="a1", noise=600), moves), "#round=1205")
    page.click("#previous-mistake")
    assert (round_of(page), page.text("#gap")) == (
        1200,
        "The page leaves out the 199 rounds before this one, with 199 mistakes.",
    )
    assert "The sum 4 is above the threshold 2" in gauge(page)
    assert "199 rounds left out, with 199 mistakes" in page.text("#series")
    assert [len(page.all(f"{part} .gap")) for part in ("#chart", "#heat")] == [1, 1]
    page.click("#back")
    assert (round_of(page), "The sum 4" in gauge(page)) == (1000, True)


def test_a_mistake_with_a_second_mark_keeps_its_cross(opened):
    page = opened(played(Game(Winnow(attributes(4)), target="a1", noise=1), [("a2", True)]))
    assert page.texts("#strips .mistake, #strips .noise") == ["✗", "≈"]
    assert page.one("#names .row:last-child").rect["y"] == page.all("#strips .row")[-1].rect["y"]


def test_a_link_brings_its_round_into_view_on_a_phone(opened, refuted):
    page = opened(refuted, "#round=0", width=390)
    page.click("#claims a")
    top, bar = (
        f"document.querySelector('{part}').getBoundingClientRect()" for part in ("#this-round", "nav")
    )
    assert round_of(page) == 5
    assert page.evaluate(f"{bar}.bottom") <= page.evaluate(f"{top}.top") < 400


def test_a_resize_leaves_the_heat_map_where_it_was(opened, long_run):
    page = opened(long_run, "#round=3")
    page.click("#later-rows")
    page.click("#names .row:last-child")
    before = page.texts("#which-rows, #members, #names")
    page.resize(600)
    assert page.texts("#which-rows, #members, #names") == before and before[0].startswith("rows 25–48")
    assert page.evaluate("document.documentElement.scrollWidth") <= 600


def test_what_is_cut_short_can_be_opened(opened):
    odd = attributes(210)[::2]
    page = opened(played(Game(Winnow(attributes(210)), target="a2"), [(" ".join(odd), False)]), "#round=1")
    assert "+85 more" in page.text("#round") and "a209" not in page.text("#round")
    page.click("#round summary")
    assert "{" + " ".join(odd) + "}" in page.text("#round")


def test_a_run_on_data_names_its_file_and_its_positive_label(opened, cli):
    Path("<mail>.csv").write_text("free,label\n1,spam\n0,ham\n")
    cli("run", "winnow", "<mail>.csv", "--out", "t.json")
    assert "file <mail>.csv positive “spam”" in " ".join(opened(load("t.json")).text("#facts").split())
    assert "file <mail>.csv positive “spam”" in cli("show", "t.json").text
