"""Trying every claim in the catalogue on the games that it lists."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, as_completed
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from adversary.jobs.prove import proving
from adversary.jobs.search import SearchJob
from adversary.kernel.evidence import TRANSLATION, Evidence
from adversary.results.building import claim_result
from adversary.results.records import ClaimResult, Result
from adversary.results.theorems import Theorems
from adversary.specs.game_spec import GameSpec
from adversary.workers.supervisor import Job
from adversary.workers.warm import supervise_warm
from learners.errors import unknown
from proofs.catalogue import CATALOGUE, LEMMAS, MEASURED

_LEMMAS = {lemma.id: lemma for lemma in LEMMAS}


@dataclass(frozen=True)
class Trial:
    """One claim in one game, or one lemma, or one measurement."""

    id: str
    source: str
    game: str
    expected: str  # "proved", "refuted" or "measured"
    tags: tuple[str, ...]  # its kind and its learner, where it has them
    judged: ClaimResult | None = None
    result: Result | None = None

    def mentions(self, word: str) -> bool:
        return word.lower() in "\n".join([self.id, self.source, *self.tags]).lower()

    @property
    def missed(self) -> bool:
        """Whether the verdict is not the expected one."""
        return self.verdict != self.expected

    @property
    def verdict(self) -> str:
        if self.expected == "measured":
            return "measured" if self.result and self.result.status != "open" else "open"
        return self.judged.verdict if self.judged else "open"


def planned_trials(wanted: Sequence[str]) -> list[Trial]:
    """Those whose id, source, kind or learner has one of the wanted words in it. With no words, all."""
    trials = list(_all_trials())
    for word in wanted:
        if not any(trial.mentions(word) for trial in trials):
            raise unknown("claim, source or learner", word, [trial.id for trial in trials])
    return [trial for trial in trials if not wanted or any(map(trial.mentions, wanted))]


def _all_trials() -> Iterator[Trial]:
    for claim in CATALOGUE:
        for expected, games in (("refuted", claim.fails_in), ("proved", claim.holds_in)):
            for game in games:
                yield Trial(claim.id, claim.source, game, expected, (claim.kind, game.partition(" n=")[0]))
    for lemma in LEMMAS:
        expected = "refuted" if lemma.kind == "erratum" else "proved"
        sizes = f"{lemma.size_name}={lemma.sizes[0]}..{lemma.sizes[-1]}"
        yield Trial(lemma.id, lemma.source, sizes, expected, (lemma.kind,))
    for source, game in MEASURED:
        yield Trial("valiant-q", source, game, "measured", ("q-winnow",))


def run_trials(
    trials: Sequence[Trial],
    executor: Executor,
    time: float,
    memory: float,
    progress: Callable[[int, int], None],
) -> list[Trial]:
    """Each game is searched once, for all the claims that list it."""
    futures: dict[str, Future[Any]] = {}
    # Proofs take longest, and one that began last would leave the other workers idle.
    for trial in sorted(trials, key=lambda trial: not trial.game.startswith("prove ")):
        if trial.id in _LEMMAS:
            futures[trial.id] = executor.submit(supervise_warm, partial(judge_lemma, trial.id), None, memory)
        elif trial.game not in futures:
            ids = frozenset(
                other.id for other in trials if other.game == trial.game and other.expected != "measured"
            )
            futures[trial.game] = executor.submit(supervise_warm, _job_for(trial.game, ids), time, memory)
    for done, _ in enumerate(as_completed(futures.values()), 1):
        progress(done, len(futures))
    return [
        replace(trial, judged=futures[trial.id].result())
        if trial.id in _LEMMAS
        else _filled(trial, futures[trial.game].result())
        for trial in trials
    ]


def _job_for(game: str, claim_ids: frozenset[str]) -> Job[Any]:
    job = SearchJob(GameSpec.parse(game.removeprefix("prove ")), claim_ids=claim_ids)
    return partial(proving, replace(job, engine="prove")) if game.startswith("prove ") else job


def _filled(trial: Trial, result: Result | Theorems) -> Trial:
    judged = next((claim for claim in result.claims if claim.id == trial.id), None)
    return replace(trial, result=result if isinstance(result, Result) else None, judged=judged)


def judge_lemma(lemma_id: str, *supervision: object) -> ClaimResult:
    lemma = _LEMMAS[lemma_id]
    witness = next(filter(None, map(lemma.counterexample, lemma.sizes)), None)
    evidence = [Evidence(assumptions=(TRANSLATION,))] * (lemma.method == "z3" and not witness)
    return claim_result(lemma, "refuted" if witness else "proved", witness or lemma.method, evidence)
