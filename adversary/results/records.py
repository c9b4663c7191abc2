"""What a search returns. These records are also the JSON that is printed and saved."""

from collections.abc import Iterator, Sequence
from dataclasses import field
from fractions import Fraction
from itertools import accumulate, zip_longest
from typing import Any, Literal

from adversary.displayed import Displayed
from adversary.results.state_json import Change, Json, patched
from learners.containers import record
from learners.errors import InvalidInput, require_among
from learners.games.calls import agree
from learners.games.game import Budgeted
from learners.games.rounds import CORRECT, COUNTS, Count, kind_of
from proofs.claims import Kind
from proofs.inference.records import Inferred

FORMAT = 3  # the newest format of a file. A game is saved in the oldest that can describe it.
CERTIFIED = "certified"  # in a result's statistics, if a certificate was asked for: whether one was written
# In a result's statistics, if the learner has claims and none of them speaks of the game: how many it has.
NOT_JUDGED = "claims_not_judged"
MOST_FEATURED = 1000
Verdict = Literal["proved", "refuted", "open"]


def as_number(amount: Any) -> int | float:
    """Return a count as JSON has it: an int if it is whole, and otherwise a float."""
    return int(amount) if getattr(amount, "denominator", 0) == 1 else float(amount)


def as_fraction(amount: object) -> str | None:
    """Return a count as text such as "163/90" if it is a fraction that is not whole, and short enough for Python to write."""
    return str(amount) if isinstance(amount, Fraction) and 1 < amount.denominator < 10**4000 else None


@record
class Scope(Budgeted):
    """A Scope describes the game that an answer speaks of: the learner, the targets, the examples and what is counted."""

    learner: str
    origin: str | None = None  # module:Name of a learner that was built in Python. Never loaded from a file.
    parameters: dict[str, int | str] = field(default_factory=dict)
    n: int
    universe: int | Literal["infinite"]
    concept_class: str | None  # None when the target is outside the class, or unknown
    class_parameters: dict[str, int | str] = field(default_factory=dict)
    target: str | None = None  # None when every member of the class was allowed, and for data
    examples: list[list[str]] | None = None
    rows: int | None = None
    repeat: bool = False
    fpl: int = 0
    fnl: int = 0
    count: Count = "mistakes"
    # How a model is called, under the keys `predict`, `learn`, `form`, `labels` and `exact`.
    driven: dict[str, str] = field(default_factory=dict)
    noise: int = 0
    shifts: int = 0
    keyed: bool = False  # whether the user's key stood for each state
    horizon: int | None = None
    randomised: bool = False  # whether a prediction may be a chance, so that counts are expectations

    @property
    def format(self) -> int:
        """Return the format of this game's files.

        It is 2 under noise or shifts, where `counted` and `target` mean something else, and 3 with a horizon or with chances.
        """
        return 3 if self.horizon or self.randomised else 2 if self.noise or self.shifts else 1


@record
class Compared:
    """A Compared is the test that decided a threshold learner's prediction, with the value of each side."""

    source: str
    left: str
    sign: str
    right: str


@record
class Probe:
    """A Probe is a threshold learner's comparison on an example that is not played, in the first or the last state of a run."""

    at_end: bool
    example: list[str]
    compared: Compared


@record
class Step:
    """A Step is one round of a trace: what was shown, what was predicted, and how the state changed."""

    example: list[str]
    truth: bool
    label: bool  # as shown to the learner
    # A number is the chance of predicting positive, and None marks a membership query.
    prediction: bool | float | None
    counted: bool
    changes: list[Change] = field(default_factory=list)
    potential: str | None = None  # after the round, as an exact number
    invariants: dict[str, bool] = field(default_factory=dict)  # those that applied, and whether they held
    noisy: bool = False  # the label is not the truth, and the round is judged against it all the same
    shift: str | None = None  # the target from this round on, if it was replaced
    compared: Compared | None = None
    # Only a game of regret or of a randomised learner has these: the chance of a mistake, and the game's count so far.
    loss: int | float | None = None
    total: int | float | None = None
    prediction_exact: str | None = None

    @property
    def kind(self) -> str:
        return kind_of(self.label if self.noisy else self.truth, self.label, self.prediction)

    @property
    def is_mistake(self) -> bool:
        return self.kind in COUNTS["mistakes"]

    @property
    def is_busy(self) -> bool:
        """Say whether anything happened: a mistake, a query, a false label, a change of state or a shift."""
        return bool(self.kind != CORRECT or self.changes or self.shift)


def featured_rounds(steps: Sequence[Step]) -> set[int]:
    """Return the numbers of the rounds that a reader can go through one by one.

    These are all of a short run. Of a long one they are the first that did something, the last mistake and the last round.
    """
    numbered = list(enumerate(steps, 1))
    wanted = [number for number, step in numbered if len(steps) <= MOST_FEATURED or step.is_busy]
    mistakes = [number for number, step in numbered if step.is_mistake]
    return {*wanted[:MOST_FEATURED], *mistakes[-1:], len(steps)} - {0}


@record
class Violation:
    """A Violation says which invariant a trace breaks, and in which round."""

    invariant: str
    round: int  # counted from 1; 0 is the start
    witness: str | None = None


@record
class Trace(Displayed):
    """A Trace is the record of one run of a learner. It holds the first state, and how each round changed it."""

    target: str | None  # the first target, if there are shifts
    loop: int | None  # the index of the step where a cycle begins
    steps: list[Step]
    scope: Scope
    attributes: list[str] | None = None  # of a finite universe, unless they are a1, a2, …
    start: Json = None
    violation: Violation | None = None
    limit: int | float | None = None  # of the claim `limit_of`
    limit_of: str | None = None
    potential_of: str | None = None
    start_potential: str | None = None
    start_invariants: dict[str, bool] = field(default_factory=dict)
    idle: list[str] = field(default_factory=list)  # the fields that were shown to decide nothing
    probes: list[Probe] = field(default_factory=list)  # They show which side of a comparison is the sum.

    def __repr__(self) -> str:
        return f"<Trace of {self.scope.learner} on {self.target}: {len(self.steps)} rounds, {self.total} counted>"

    @property
    def total(self) -> int | float:
        return self.totals()[-1]

    def totals(self) -> list[int | float]:
        """Return the count at the start and after each round."""
        totals: list[int | float] = [0]
        for step in self.steps:
            totals.append(totals[-1] + step.counted if step.total is None else step.total)
        return totals

    def steps_from_start(self) -> list[Step]:
        """Return the steps so that the one at index i is round i.

        Round 0 shows nothing, and has the start's potential and invariants.
        """
        start = Step(
            example=[],
            truth=False,
            label=False,
            prediction=None,
            counted=False,
            potential=self.start_potential,
            invariants=self.start_invariants,
        )
        return [start, *self.steps]

    def targets(self) -> list[str | None]:
        """Return the target at the start, and then the target of each round."""
        targets = [self.target]
        for step in self.steps:
            targets.append(step.shift or targets[-1])
        return targets

    def states(self) -> Iterator[Json]:
        """Yield the learner's state at the start and after each round, as tagged JSON."""
        return accumulate([self.start, *(step.changes for step in self.steps)], patched)


@record
class ClaimResult:
    """A ClaimResult is the verdict on one claim, with its reason and, if it is refuted, its counterexample."""

    id: str
    kind: Kind
    source: str
    statement: str
    count: Count
    bound: float | None = None
    limit: int | float | None = None  # the largest count that the bound allows
    found: int | float | Literal["unbounded"] | None = None  # the largest that a replayed run reached
    verdict: Verdict
    reason: str
    assumptions: list[str] = field(default_factory=list)
    scope: Scope | None = None  # None for a statement that has no game
    trace: Trace | None = None


@record
class ObligationResult:
    """An ObligationResult is the verdict on one step of a proof.

    A counterexample to it may be unreachable, so it never refutes a claim.
    """

    name: str
    verdict: Literal["proved", "open"]
    reason: str
    premises: Literal["can be met", "never met", "not known"]
    counterexample: dict[str, str] | None = None


@record
class InExactArithmetic:
    """An InExactArithmetic says what is proved of a learner with exact numbers in place of its floats.

    It is no verdict, since floats may round.
    """

    upper: int | float | None
    proved: list[str]  # the ids of claims


@record
class Branch:
    """A Branch is a node of the adversary's strategy. It has no example where the adversary stops."""

    value: int | float  # what it can still force
    value_exact: str | None
    example: list[str] | None
    # These are the places of the branches that follow each label, or None for a label that is not given.
    negative: int | None
    positive: int | None
    best: str  # a member with the fewest errors so far


@record
class Strategy:
    """A Strategy forces the optimum on every learner, or on every deterministic one. Only its first branches are listed."""

    randomised: bool
    branches: list[Branch]


class Judging(Displayed):
    """A Judging is a record that has verdicts on claims."""

    claims: list[ClaimResult]

    @property
    def refuted(self) -> list[ClaimResult]:
        """Return the claims that should have held and did not. An erratum is not among them."""
        return [claim for claim in self.claims if claim.verdict == "refuted" and claim.kind != "erratum"]


@record
class Result(Judging):
    """A Result is the answer for one game: the worst case lies between `lower` and `upper`, and `trace` attains `lower`."""

    format: int = 1
    status: Literal["exact", "open", "unbounded"]
    lower: int | float
    upper: int | float | None
    reason: str
    assumptions: list[str] = field(default_factory=list)
    scope: Scope
    claims: list[ClaimResult] = field(default_factory=list)
    trace: Trace
    obligations: list[ObligationResult] = field(default_factory=list)
    optimal: int | float | None = None  # opt(C), when it was asked for
    strategy: Strategy | None = None
    # Each of these spells the number of its name, if that is a fraction and no float had a part in it.
    lower_exact: str | None = None
    upper_exact: str | None = None
    optimal_exact: str | None = None
    inferred: Inferred | None = None  # the invariants and potentials that were inferred and proved
    notes: list[str] = field(default_factory=list)
    statistics: dict[str, Any] = field(default_factory=dict)
    in_floats: ClaimResult | None = None  # what holds in exact arithmetic, and a run in floats breaks
    in_exact_arithmetic: InExactArithmetic | None = None

    def __repr__(self) -> str:
        interval = f"at least {self.lower}" if self.upper is None else f"{self.lower} to {self.upper}"
        worst = {"exact": f"exactly {self.lower}", "open": f"open, {interval}"}.get(self.status, self.status)
        refuted = f"; refutes {', '.join(claim.id for claim in self.refuted)}" if self.refuted else ""
        return f"<Result for {self.scope.learner} n={self.scope.n}, {self.scope.count}: {worst}{refuted}>"

    @property
    def has_bound(self) -> bool:
        """Say whether an upper bound is known, other than that a run has no more rounds than the horizon."""
        return self.upper is not None and (self.reason != "horizon" or self.status == "exact")

    def about(self, claim_id: str) -> "Result":
        """Return the counterexample to one refuted claim, as a result of its own."""
        refutations = {claim.id: claim for claim in self.claims if claim.trace is not None}
        if not refutations:
            raise InvalidInput(
                "this result refutes no claim, so it has no counterexample. Leave --claim out."
            )
        require_among("refuted claim", claim_id, refutations)
        return counterexample_to(refutations[claim_id])


def counterexample_to(claim: ClaimResult) -> Result:
    """Return a result whose run is the counterexample to this refuted claim."""
    trace = claim.trace
    assert trace is not None
    endless = trace.loop is not None and any(step.counted for step in trace.steps[trace.loop :])
    return Result(
        format=trace.scope.format,
        status="unbounded" if endless else "open",
        lower=trace.total,
        upper=None,
        reason="lasso" if endless else "replay",
        scope=trace.scope,
        claims=[claim],
        trace=trace,
    )


def first_difference(one: Trace, other: Trace) -> int | None:
    """Return the index of the first step where two runs differ in a prediction or a query, or None if they never do."""
    for index, steps in enumerate(zip_longest(one.steps, other.steps)):
        if (
            None in steps
            or steps[0].example != steps[1].example
            or not agree(*(step.prediction for step in steps))
        ):
            return index
    return None
