"""The default engine: a table of the others, cheapest first, which share their bounds until those meet.

A stage that gives up or fails hands its time to the next. Only the end of the time, Ctrl-C or a fault of the
learner ends the run early.
"""

import math
from collections.abc import Callable
from time import monotonic
from typing import NamedTuple, cast

from adversary.budget import OutOfBudget, Stop
from adversary.engines import engine_named
from adversary.engines.base import Effort, Engine
from adversary.engines.exhaustive.search import Search
from adversary.engines.guided.search import Guide
from adversary.engines.session import Session
from adversary.engines.side_proof import SideProof
from adversary.kernel.ledger import is_unread
from adversary.results.records import CERTIFIED
from learners.errors import InvalidInput, raised
from proofs.potentials import sums_for

_QUICK_ATTRIBUTES, _QUICK_ROWS = 64, 500  # beyond these, one position has too many moves for a quick search
_QUICK_ROUNDS, _HOPELESS_ROUNDS = 10_000, 1_000  # that it gets, and gets if its frontier is growing fast
_FEW_ATTRIBUTES = 8  # up to here, searching in numpy is quicker than proving a potential
_QUICK_NUMPY_ATTRIBUTES = 9  # and up to here, it is often quicker than inferring one too
_MANY_ROWS = 30  # on more data than this, only guided games find much
_FIRST_GAMES, _LAST_GAMES = 30, 300
_GUIDED_SHARE, _HEAD_START = 0.2, 2.0  # of the time of a long stage, once that has had these seconds
_FIRST_TURN, _LONGEST_TURN = 0.01, 0.2  # shares of the time


class Stage(NamedTuple):
    engine: str
    share: float  # of the whole time, at most
    why: str
    when: Callable[["Auto"], bool] = lambda auto: True
    until: Callable[["Auto"], bool] = lambda auto: False
    games: float = math.inf  # it also ends once so many guided games have been played in it
    beside_guided_games: bool = False  # it cannot be paused, and may end with nothing


def _met_potential(auto: "Auto") -> bool:
    return auto.guide.met_potential


STAGES = (
    Stage(
        "plain",
        0.1,
        "Most small games end at once, and then every claim is settled.",
        when=lambda auto: (
            auto.game.space.n <= _QUICK_ATTRIBUTES
            and len(auto.game.rules.data) <= _QUICK_ROWS
            and not is_unread(auto.game)
        ),
        until=lambda auto: auto.search_is_slow,
    ),
    Stage(
        "guided",
        0.1,
        "A good lower bound before any long stage.",
        when=lambda auto: (auto.few_attributes or auto.suits_quick_numpy) and not auto.searched_all,
        games=_FIRST_GAMES,
    ),
    Stage(
        "quick numpy",
        0.3,
        "A small graph closes before a potential could be inferred.",
        when=lambda auto: auto.suits_quick_numpy,
    ),
    Stage(
        "side proof",
        0.2,
        "An inferred potential takes a second, and often meets that bound.",
        when=lambda auto: (
            auto.few_attributes and (auto.lacks_a_potential or auto.game.rules.counts_false_labels)
        ),
    ),
    Stage(
        "guided",
        0.1,
        "A run that meets the inferred potential.",
        when=lambda auto: auto.few_attributes and auto.has_an_inferred_cap,
        games=_LAST_GAMES,
    ),
    Stage(
        "numpy branch and bound",
        0.5,
        "Noise multiplies the positions, and a potential rules most of them out.",
        when=lambda auto: auto.few_attributes and auto.can_prune and auto.game.rules.counts_false_labels,
        beside_guided_games=True,
    ),
    Stage(
        "numpy",
        0.5,
        "With few attributes it is quicker than a proof.",
        when=lambda auto: auto.few_attributes and auto.wants_a_bound,
        beside_guided_games=True,
    ),
    Stage(
        "approximate",
        0.7,
        "An opaque model with no key has no end of states.",
        when=lambda auto: not auto.searched_all,
        beside_guided_games=True,
    ),
    Stage("side proof", 0, "A large proof begins now, on another core.", when=lambda auto: auto.provable),
    Stage(
        "side proof",
        0.8,
        "An inferred potential guides before it is proved.",
        when=lambda auto: auto.provable and auto.lacks_a_potential,
        until=lambda auto: auto.proves_apart and auto.has_inferred,
    ),
    Stage(
        "guided",
        0.5,
        "A run that meets the potential.",
        when=lambda auto: auto.provable,
        until=_met_potential,
        games=_FIRST_GAMES,
    ),
    Stage(
        "guided",
        1,
        "On data, nothing else finds much.",
        when=lambda auto: len(auto.game.rules.data) > _MANY_ROWS,
        until=_met_potential,
        games=_FIRST_GAMES,
    ),
    Stage(
        "guided",
        0.1,
        "A lower bound for a larger game.",
        when=lambda auto: not auto.provable,
        until=_met_potential,
        games=_FIRST_GAMES,
    ),
    Stage("side proof", 0.8, "A potential caps the count, and can prune.", when=lambda auto: auto.provable),
    Stage(
        "numpy branch and bound",
        0.8,
        "Up to 16 attributes it prunes far more quickly than in Python.",
        when=lambda auto: auto.can_prune,
        beside_guided_games=True,
    ),
    Stage(
        "numpy",
        0.7,
        "Up to 16 attributes it is far quicker than the plain search.",
        when=lambda auto: auto.wants_a_bound,
        beside_guided_games=True,
    ),
)
_LAST = Stage("guided", 0.1, "The search may have covered only a part.", games=_LAST_GAMES)


class Auto(Engine):
    title = "The default engine"
    searched_all: bool = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._horizon = session.budget.horizon
        self._engines: dict[str, Engine] = {}
        self._ended: set[str] = set()
        self._stages, self._turn = list(STAGES), _FIRST_TURN
        self.remarks.why_not_inferred = None if self.game.rules.data else SideProof.suits(self.game)

    def advance(self, effort: Effort) -> bool:
        """After the table, turns that double in length, so that whichever engine would finish soonest is not held up."""
        while self._stages and not self.ledger.settled:
            if effort.spent():
                return False
            self._run(self._stages.pop(0))
        while not (self.ledger.settled or self.searched_all):
            if effort.spent():
                return False
            search = (
                "branch and bound" if self.can_prune and "branch and bound" not in self._ended else "plain"
            )
            if search in self._ended and (
                "guided" in self._ended or self.known or self.budget.remaining == math.inf
            ):
                break  # guided games alone would never end
            self.budget.check()
            self._run(Stage(search, self._turn / (10 if is_unread(self.game) else 1), "An upper bound."))
            self._run(
                Stage(
                    "plain",
                    self._turn,
                    "A loose potential prunes little.",
                    when=lambda auto: auto.prunes_in_vain,
                )
            )
            self._run(
                Stage(
                    "side proof",
                    _FIRST_TURN / 10,
                    "It may have ended by now.",
                    when=lambda auto: auto.proves_apart,
                )
            )
            promising = search == "plain" and search not in self._ended and not self.overwhelmed
            if not self.searched_all:
                self._run(
                    Stage("guided", self._turn * (_GUIDED_SHARE if promising else 1), "A lower bound."),
                    _LONGEST_TURN,
                )
            self._turn = min(2 * self._turn, _LONGEST_TURN)
        self._run(_LAST)
        return True

    def close(self) -> None:
        for engine in self._engines.values():
            engine.close()

    def _run(self, stage: Stage, grace: float = 0.0) -> None:
        name = stage.engine
        if name in self._ended or self.ledger.settled or not stage.when(self):
            return
        kind = engine_named(name)
        try:
            if name not in self._engines and kind.suits(self.game) is None:
                self._engines[name] = kind(self.session)
            if name in self._engines and not (
                stage.share and self._engines[name].advance(self._effort(stage, grace))
            ):
                return
            self.searched_all |= name == "plain"
        except InvalidInput:
            raise
        except (OutOfBudget, MemoryError) as error:
            stop = error.stop if isinstance(error, OutOfBudget) else Stop.MEMORY
            if stop is Stop.INTERRUPT or self.budget.remaining <= 0 or name == "guided":
                raise
            if stop is not Stop.TIME:
                self.remarks.why_open = stop.value
                self.remarks.note(f"{kind.title} stopped early: {stop.value}.")
        except Exception as error:
            self.remarks.note(
                f"{kind.title} failed, and the other engines went on: {raised(error)}. Please report this."
            )
        self._ended.add(name)
        if name != "guided" and name in self._engines:
            self._engines.pop(name).close()

    def _effort(self, stage: Stage, grace: float) -> Effort:
        seconds, guide = stage.share * self._horizon, self.guide
        games, played, end = guide.games, guide.seconds, monotonic() + seconds
        begin = monotonic() + min(_HEAD_START, self._horizon / 20)

        def done() -> bool:
            owed = _GUIDED_SHARE * (monotonic() - begin) - (guide.seconds - played)
            if stage.beside_guided_games and owed > 0:
                guide.advance(Effort(owed, grace=end - monotonic()))
            return guide.games - games >= stage.games or stage.until(self)

        return Effort(seconds, done, grace * self._horizon)

    @property
    def guide(self) -> Guide:
        if "guided" not in self._engines:
            self._engines["guided"] = Guide(self.session)
        return cast("Guide", self._engines["guided"])

    @property
    def few_attributes(self) -> bool:
        return self.game.space.size <= _FEW_ATTRIBUTES

    @property
    def suits_quick_numpy(self) -> bool:
        """Noise multiplies the positions, and a certificate is far quicker to write from a proof."""
        wants_a_proof = self.game.rules.counts_false_labels or CERTIFIED in self.remarks.statistics
        return (
            self.game.space.size <= _QUICK_NUMPY_ATTRIBUTES and self.lacks_a_potential and not wants_a_proof
        )

    @property
    def wants_a_bound(self) -> bool:
        unknown = not self.known or any(c.bound is not None for c in self.ledger.open_claims)
        return unknown and not self.searched_all and self.game.space.attributes is not None

    @property
    def can_prune(self) -> bool:
        return bool(self.ledger.potentials(self.count)) and not self.known

    @property
    def provable(self) -> bool:
        has_work = (
            self.ledger.open_invariants
            or any(claim.potential for claim in self.ledger.open_claims)
            or self.wants_a_bound
        )
        return bool(has_work) and "side proof" not in self._ended

    @property
    def lacks_a_potential(self) -> bool:
        return self.wants_a_bound and not sums_for(self.count, self.ledger.stated_potentials)

    @property
    def proves_apart(self) -> bool:
        return isinstance(proof := self._engines.get("side proof"), SideProof) and proof.apart

    @property
    def has_inferred(self) -> bool:
        return self.remarks.inferred is not None or self.remarks.why_not_inferred is not None

    @property
    def has_an_inferred_cap(self) -> bool:
        return self.remarks.inferred is not None and bool(self.ledger.potentials(self.count))

    @property
    def prunes_in_vain(self) -> bool:
        """Branch and bound has an inferred potential, in a game that the plain search might finish."""
        return (
            self.has_an_inferred_cap
            and {"branch and bound", "plain"} <= self._engines.keys()
            and not self.overwhelmed
        )

    @property
    def search_is_slow(self) -> bool:
        """The plain search has played more rounds than a quick one gets."""
        search = cast("Search", self._engines["plain"]).exploration
        return search.transitions > (_HOPELESS_ROUNDS if search.overwhelmed else _QUICK_ROUNDS)

    @property
    def overwhelmed(self) -> bool:
        return isinstance(search := self._engines.get("plain"), Search) and search.exploration.overwhelmed
