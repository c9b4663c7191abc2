"""The sentences that every report uses for a scope, an answer and a round."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from adversary.results.records import ClaimResult, Result, Scope, Trace
from adversary.results.state_text import set_text
from adversary.results.theorems import OWN_UNIVERSE, FamilyScope
from adversary.states.conventions import FORMS, LABELS
from learners.containers import distinct, only, without
from learners.errors import excerpt
from learners.games.rounds import Count
from proofs.every_n.family import Family

_UNITS = {
    "mistakes": ("mistake", "mistakes"),
    "false-positives": ("false positive", "false positives"),
    "false-negatives": ("false negative", "false negatives"),
    "cost": ("mistake or query", "mistakes and queries"),
    "regret": ("in regret", "in regret"),
}


_LONGEST_FRACTION = 45
_BY_Z3 = {"potential": "z3 proved a potential that allows no more", "z3": "z3 found no longer run"}
BY_CHANCE = "each prediction is read as the probability of positive, and counts the chance that it is wrong"
_REASONS = {
    **_BY_Z3,
    "exhaustive": "exhaustive search of every sequence",
    "lasso": "a run returns to a state that it has been in",
    "horizon": "a round counts at most 1, and no run is longer than the horizon",
    "replay": "one run was played again",
}


def number(value: float, exact: str | None = None) -> str:
    """Write a count: a whole one in full, a short fraction with its decimal, and any other to 12 digits."""
    if exact and len(exact) <= _LONGEST_FRACTION:
        return f"{exact} ({value:.6g})"
    return f"{value:,}" if isinstance(value, int) else f"{value:.12g}"


def brief(value: float | None) -> str:
    """Write a count for a cell of a table. One that is not whole has six digits."""
    return "" if value is None else excerpt(value, 20) if isinstance(value, int) else f"{value:.6g}"


def between(lower: float | None, upper: float | None) -> str:
    """Write what is known of a worst case for a cell of a table: "12", "12–14" or "≥ 12"."""
    return f"≥ {brief(lower)}" if upper is None else "–".join(distinct(map(brief, (lower, upper))))


def amount(value: float, count: Count, expected: bool = False, exact: str | None = None) -> str:
    """Write a number with the unit of what is counted, such as "3 false positives" or "1/2 (0.5) in expected regret"."""
    unit = _UNITS[count][value != 1]
    if expected or isinstance(value, float):
        unit = "in expected regret" if count == "regret" else f"expected {unit}"
    return f"{number(value, exact)} {unit}"


def plural(number: int, noun: str) -> str:
    """Write a number with its noun, such as "1 row" or "1,200 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def assigned(parameters: Mapping[str, object], *before: str) -> str:
    """Write parameters as on a command line, after any other words: `winnow n=4 k=2`."""
    return " ".join([*before, *(f"{name}={value}" for name, value in parameters.items())])


def known(*rows: tuple[str, str | None]) -> list[tuple[str, str]]:
    """Return those of the pairs of a name and a text whose text is not empty."""
    return [(name, text) for name, text in rows if text]


def tested(assumptions: Iterable[str]) -> str:
    """List the assumptions of a verdict, with the warning that they are tested and not proved."""
    return f"{', '.join(assumptions)} (tested, not proved)"


def assuming(assumptions: Sequence[str]) -> str:
    """Return the clause that names the assumptions of a verdict after its reason, or "" if there are none."""
    return f"; assumes {tested(assumptions)}" if assumptions else ""


def learner_line(scope: Scope) -> str:
    return assigned(without(scope.parameters, ["n"]), scope.learner, f"n={scope.n}")


def driven_line(scope: Scope | FamilyScope) -> str:
    """Say how a mutable model is called and whether its floats are made exact, or return "" if neither applies."""
    driven, parts = scope.driven, []
    if "shape" in driven:
        parts.append(
            f"by {driven.get('predict')}(), which gives a distribution over the experts, and {driven.get('learn')}(losses); "
            f"the losses are {FORMS.get(driven.get('form', ''))} (--form {driven.get('form')})"
        )
    elif "learn" in driven:
        form, labels = driven.get("form", ""), driven.get("labels", "")
        parts += [
            f"by {' and '.join(only(driven, ('predict', 'learn')).values())}"
            + (f", on {driven['data']}" if "data" in driven else ""),
            f"x is {FORMS.get(form, form)} (--form {form})",
            f"labels are {LABELS.get(labels, labels)} (--labels {labels})",
        ]
    if "data" in driven and "predict" not in driven:
        parts.append("a mistake is a change of the weights")
    if "exact" in driven:
        parts.append("floats are exact fractions (--exact)")
    return "; ".join(parts)


def targets_line(scope: Scope) -> str:
    """Say which targets the adversary may choose in a game."""
    concepts = assigned(scope.class_parameters, scope.concept_class or "")
    if scope.concept_class == "listed":
        concepts = f"the list {excerpt(scope.class_parameters.get('formulas'), 120)}"
    shifts = f"; it may shift to any member {_times(scope.shifts)}" if scope.shifts else ""
    if scope.target is not None:
        return f"{scope.target}  ({f'in {concepts}' if scope.concept_class else 'outside the class'}){shifts}"
    return (
        "none: the data brings the labels"
        if scope.rows is not None
        else f"every member of {concepts}{shifts}"
    )


def _times(number: int) -> str:
    return "once" if number == 1 else f"up to {number:,} times"


def _pool(universe: int | str) -> str:
    named = {"infinite": "an infinite universe", OWN_UNIVERSE: "the learner's own universe"}
    return named.get(str(universe), f"a universe of {universe}")


def examples_line(scope: Scope) -> str:
    """Say which examples the adversary may show in a game, and how many labels may be false."""
    attributes = plural(scope.n, "attribute").replace(",", "")  # as in n=1024
    if scope.rows is not None:
        text = (
            f"{plural(scope.rows, 'row')}, each {'as often as it likes' if scope.repeat else 'at most once'}"
        )
    elif scope.examples is not None:
        text = excerpt("only " + " ".join(map(set_text, scope.examples)))
    elif scope.universe == scope.n:
        text = f"every subset of {attributes}"
    else:
        text = f"at most {attributes} from {_pool(scope.universe)}"
    if scope.count == "regret":
        text += ", with any label"
    if scope.noise:
        text += f"; noise: the label may differ from the target's {_times(scope.noise)}"
    if lies := [
        f"{limit} {kind}" for limit, kind in ((scope.fpl, "positive"), (scope.fnl, "negative")) if limit
    ]:
        text += f"; false labels: at most {' and '.join(lies)}"
    return text


def listed(names: Sequence[str]) -> str:
    """Join names as a sentence does: "n, k and r"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _family_lines(scope: FamilyScope) -> list[tuple[str, str]]:
    """Return the named lines that describe the games of a proof for every n."""
    examples = (
        "every subset of the n attributes"
        if scope.universe is None
        else f"at most n attributes from {_pool(scope.universe)}"
    )
    ranges = [
        f"{listed(names)} {'are' if names[1:] else 'is'} {least} or more"
        for least in (1, 0)
        if (names := [name for name in scope.free if Family.least(name) == least])
    ]
    return known(
        ("learner", assigned(scope.parameters, scope.learner)),
        ("driven", driven_line(scope)),
        ("target", f"every member of {scope.concept_class}"),
        ("examples", examples),
        ("budgets", assigned(scope.budgets)),
        ("any", f"whole numbers: {', and '.join(ranges)}" if ranges else None),
    )


def scope_lines(scope: Scope | FamilyScope) -> list[tuple[str, str]]:
    """Return the named lines that describe a game at the top of a report: its learner, its targets and its examples."""
    if isinstance(scope, FamilyScope):
        return _family_lines(scope)
    return known(
        ("learner", learner_line(scope)),
        ("driven", driven_line(scope)),
        ("target", targets_line(scope)),
        ("examples", examples_line(scope)),
        ("horizon", f"at most {plural(scope.horizon, 'round')}" if scope.horizon else None),
        ("chance", BY_CHANCE if scope.randomised else None),
    )


def data_lines(result: Result) -> list[tuple[str, str]]:
    """Return the named lines that say which file a result's rows came from, and which of its labels are positive."""
    match result.statistics.get("data"):
        case {"file": str(file), "positive": list(labels)}:
            return [("file", file), ("positive", " or ".join(f"“{label}”" for label in labels) or "no label")]
    return []


def proviso(*scopes: Scope | FamilyScope) -> str:
    """Return the words that a headline needs if its verdict is in exact arithmetic or under the user's key, or else ""."""
    games = [scope for scope in scopes if isinstance(scope, Scope)]
    return proviso_for(any("exact" in scope.driven for scope in games), any(scope.keyed for scope in games))


def proviso_for(is_exact: bool, is_keyed: bool = False) -> str:
    return (" in exact arithmetic" if is_exact else "") + (" under the key" if is_keyed else "")


def answer_line(result: Result) -> str:
    """Return the headline of a result, such as "Worst case: exactly 6 mistakes." """
    count, condition = result.scope.count, proviso(result.scope)
    worst, found = (
        f"Worst case{condition}",
        amount(result.lower, count, result.scope.randomised, result.lower_exact),
    )
    if result.status == "unbounded":
        return f"{worst}: unbounded. A cycle forces {_UNITS[count][1]} for ever."
    if result.reason == "replay":
        return f"This run{condition}: {found}."
    if result.status == "exact":
        return f"{worst}: exactly {found}."
    if result.upper is None:
        return f"{worst}: open, at least {found}."
    return f"{worst}: open, between {number(result.lower, result.lower_exact)} and {amount(result.upper, count, result.scope.randomised)}."


def exact_arithmetic_line(result: Result) -> str | None:
    """Say what is proved of a learner in exact arithmetic, or return None if as much is known of its floats."""
    if (exact := result.in_exact_arithmetic) is None:
        return None
    proved = [] if exact.upper is None else [f"at most {amount(exact.upper, result.scope.count)}"]
    proved += [claim.statement for claim in result.claims if claim.id in exact.proved]
    return f"In exact arithmetic, proved: {'; '.join(proved)}. Floats may round and numpy's ints overflow, so this is no verdict on them."


def reason_line(result: Result) -> str:
    """Say what a result's answer rests on, or why it is open."""
    reason, states = _REASONS.get(result.reason, result.reason), result.statistics.get("states")
    if result.status == "open" and result.upper is not None:
        reason = reason.replace("no more", f"no more than {number(result.upper)}")
    if isinstance(states, int) and result.reason not in _BY_Z3:
        merged = result.statistics.get("merged_by")
        reason += (
            f" ({plural(states, 'state')}{f', up to a {merged} that the learner ignores' if merged else ''})"
        )
    return reason + assuming(result.assumptions)


def verdict_word(claim: ClaimResult) -> str:
    """Word a claim's verdict. An erratum or a conjecture that is proved in one game only "holds here"."""
    if claim.kind != "theorem" and claim.verdict == "proved":
        return "holds here"
    return "refuted, as known" if (claim.kind, claim.verdict) == ("erratum", "refuted") else claim.verdict


def proved_line(claims: Sequence[ClaimResult], where: str) -> str:
    """Say how many of the claims were proved and refuted. `where` says for which games."""
    verdicts = Counter(claim.verdict for claim in claims)
    line = f"Proved {verdicts['proved']} of {plural(len(claims), 'claim')}{where}."
    if refuted := verdicts["refuted"]:
        line += f" {refuted} {'is' if refuted == 1 else 'are'} refuted."
    return line


def kind_lines(claims: Sequence[ClaimResult]) -> list[str]:
    """Return a sentence that names the errata among the claims, and one that names the conjectures, where there are any."""
    meanings = {
        "erratum": "Known to fail in some games",
        "conjecture": "Conjectured, with no proof for all games",
    }
    return [
        f"{meaning}: {', '.join(ids)}."
        for kind, meaning in meanings.items()
        if (ids := [claim.id for claim in claims if claim.kind == kind])
    ]


def cycle_line(trace: Trace) -> str:
    """Say which rounds of a trace form its cycle."""
    first = (trace.loop or 0) + 1
    return f"The state after round {len(trace.steps)} is the one before round {first}, so these rounds can repeat for ever."


def legend(trace: Trace) -> Iterator[str]:
    """Explain the marks of noise and shifts, and what the changes leave out, if the trace has any of those."""
    if trace.idle:
        yield f"Fields that decide nothing are left out of the changes: {', '.join(trace.idle)}."
    if trace.scope.count == "regret":
        yield "! marks an error of the target. The regret so far is against the member that is best by that round."
    elif any(step.noisy for step in trace.steps):
        yield "! marks noise: the label is not the target's, and the round counts against it."
    if any(step.shift for step in trace.steps):
        yield "⇒ marks a shift: this is the target from that round on."


def worst_of(count: Count, learner: str) -> str:
    return f"The most {_UNITS[count][1].removeprefix('in ')} of {learner}"
