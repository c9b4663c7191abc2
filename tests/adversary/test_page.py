"""The HTML page, in Chromium."""

import shutil
from itertools import pairwise

import pytest

from adversary import adapt, load, search
from adversary.api import session_for
from adversary.budget import Budget
from adversary.kernel.replayer import Script
from adversary.reports.export.html import html_page
from examples.strikes import Strikes
from learners import Game, Winnow, attributes
from learners.games.rounds import Move
from proofs import Claim
from tests.adversary.test_formats import DATA, ODD_NAMES, with_odd_names
from tests.support.toys import Forgetful
from tests.support.wrong import WRONG_GAMES, parents_claims

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-quic",
        "--disable-sync",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def opened(browser, tmp_path):
    pages, problems = [], []

    def open_page(result, address="", width=1100, scheme="light"):
        path = tmp_path / f"{len(pages)}.html"
        path.write_text(html_page(result), encoding="utf-8")
        page = browser.new_page(color_scheme=scheme, offline=True, viewport={"width": width, "height": 800})
        pages.append(page)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))
        page.goto(path.as_uri() + address)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert problems == []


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
    return int(page.input_value("#number"))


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
    assert (page.inner_text("h1"), round_of(page)) == ("mistakes ≤ 2 is refuted in round 5", 5)
    assert [page.locator(f"{part} .finding").count() for part in ("#track", "#chart", "#heat")] == [1, 1, 1]
    assert "That makes 3 mistakes, and the claim allows 2." in page.inner_text("#verdicts")
    assert "The sum 6 is above the threshold 4." in page.inner_text("#gauge")
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) != opened(refuted, scheme="dark").evaluate(background)


def test_the_address_holds_the_round(opened, refuted):
    page = opened(refuted, "#round=2")
    visited = [round_of(page)]
    for button in ("#next-mistake", "#next-mistake", "#forward", "#previous-mistake"):
        page.click(button)
        visited.append(round_of(page))
    assert visited == [2, 3, 5, 6, 5]
    assert page.is_disabled("#next-mistake")
    page.fill("#number", "1")
    page.keyboard.press("Enter")
    page.reload()
    assert (round_of(page), page.url.endswith("#round=1")) == (1, True)
    assert "a1: 2→4" in page.inner_text("#round")
    page.go_back()
    page.wait_for_selector("#verdicts p")
    assert round_of(page) == 5
    assert [round_of(opened(refuted, odd)) for odd in ("#round=99", "#round=x", "#run=none")] == [6, 0, 0]


def test_a_broken_invariant_opens_on_its_cross(opened):
    game = WRONG_GAMES["DropsASeed"]
    page = opened(search(game, parents_claims(game)).about("blum-1-seeds"))
    assert ("is refuted in round 2" in page.inner_text("h1"), round_of(page)) == (True, 2)
    assert "✗ every monotone clause" in page.inner_text("#invariants")
    assert "has no seed" in page.inner_text("#clauses")


def test_a_claim_that_another_run_refutes_leads_to_that_run(opened):
    game = Game(Winnow(attributes(4)), target="a1")
    session = session_for(game, [Claim("no-fp", bound=0, count="false-positives")], Budget())
    session.offer(Script(game.target, (move("a1", True), move("a1", True))))
    session.offer(Script(game.target, (move("a2 a3 a4", False),)))
    page = opened(session.result(), "#round=0")
    assert "is refuted by another run" in page.inner_text("#findings")
    page.click("#findings a")
    page.wait_for_selector("#verdicts p")
    assert page.inner_text("h1") == "false-positives ≤ 0 is refuted in round 1"
    assert "{a2 a3 a4}" in page.inner_text("#round")


def test_the_heat_map_follows_the_round_and_hides_nothing(opened, long_run):
    page = opened(long_run)
    sizes = []
    for number in (20, 401):
        page.fill("#number", str(number))
        page.keyboard.press("Enter")
        cursor, strips = (page.locator(part).bounding_box() for part in ("#strips .now", "#strips"))
        assert strips["x"] <= cursor["x"] < strips["x"] + strips["width"]
        names, values = (page.locator(f"{part} .row").all_inner_texts() for part in ("#names", "#values"))
        assert dict(zip(names, values, strict=True))[f"a{(number + 1) // 2}"] == str(number % 2)
        sizes.append(page.locator("#heat *").count())
    assert "400" in page.inner_text("#strips .axis") and page.inner_text("#scale").startswith("1")
    assert max(sizes) < 400  # a cell for each round and attribute would be 95,000
    page.fill("#filter", "a77")
    assert page.locator("#names .row").all_inner_texts()[2:] == ["a77"]


def test_a_page_that_leaves_rounds_out_keeps_their_room_and_says_so(opened):
    idle = [("a2", False)]
    moves = idle * 9 + [("a1", True)] + idle * 1489 + [("a1", True)] + idle * 500
    page = opened(played(Game(Winnow(attributes(4)), target="a1"), moves), "#round=700")
    assert (round_of(page), "Round 700 is not on this page" in page.inner_text("#stand-in")) == (10, True)
    page.press("#number", "ArrowUp")
    assert (round_of(page), page.inner_text("#stand-in")) == (1500, "")
    points = page.locator("#chart polyline").first.get_attribute("points").split()
    across, up = zip(*(map(float, point.split(",")) for point in points), strict=True)
    rounds = [round(2000 * (x - across[0]) / (across[-1] - across[0])) for x in across]
    rises = [
        number for number, (before, after) in zip(rounds[1:], pairwise(up), strict=True) if after != before
    ]
    assert (rounds, rises) == ([0, 9, 10, 1499, 1500, 1999, 2000], [10, 1500])


def test_the_scale_of_a_heat_map_with_one_value(opened):
    page = opened(played(Game(Winnow(attributes(2)), target="a1"), [("a2", False)]))
    assert page.inner_text("#scale").strip() == "2 (0 is blank)"  # the weight that Algorithm W starts with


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
    assert "The left side 2 is above the right side 1." in page.inner_text("#gauge")
    page.fill("#filter", "w[0]")
    assert page.locator("#names .row").all_inner_texts()[2:] == ["w[0]"]


def test_a_run_that_breaks_an_invariant_in_its_own_way_is_said_to(opened):
    claims = [Claim("low", invariants=[lambda state: max(state.values()) < 4])]
    moves = [("a3", False), ("a3", False), ("a2", True), ("a1", True)]
    page = opened(played(Game(Winnow(attributes(4)), target="a1 | a2"), moves, claims))
    assert "is refuted in round 3" in page.inner_text("h1")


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
            page.eval_on_selector(f"#legend .{mark}", "e => [e.innerText[0], getComputedStyle(e).color]")
        )
        assert len(page.inner_text(f"#legend dt:has(.{mark}) + dd")) > 30
        assert page.locator(f"#chart .{mark}").count()
    assert [len(set(part)) for part in zip(*looks, strict=True)] == [5, 5]


def test_a_new_clause_shows_what_it_grew_from(opened, cli):
    cli("search", "monotone-k-cnf", "n=2", "K=2", "--target", "a1|a2", "--out", "t.json")
    page = opened(load("t.json"))
    assert "a1 | a2 ✓ is seeded by ★ the empty clause" in " ".join(page.inner_text("#clauses").split())
    page.click("#forward")
    grown = page.locator("#clauses .new").all_inner_texts()
    assert grown and all(text.endswith("grew from the empty clause") for text in grown)


def test_nothing_scrolls_sideways_on_a_phone(opened, refuted, long_run):
    for result in (refuted, long_run, load(DATA / "format-1-clauses.json"), with_odd_names()):
        page = opened(result, "#round=1", width=390)
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert (
            page.evaluate(
                "Math.min(...[...document.querySelectorAll('#chart text')].map(e => e.getBoundingClientRect().height))"
            )
            >= 12
        )


def test_names_stay_text(opened):
    page = opened(with_odd_names())
    assert all(name in page.inner_text("#weights") for name in ODD_NAMES[:5])
    assert (page.title(), page.locator("b").count()) == ("winnow n=8", 0)
