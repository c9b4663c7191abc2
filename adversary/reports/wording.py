"""The sentences that every report uses for a scope, an answer and a round."""

from collections.abc import Mapping, Sequence

from adversary.results.records import ClaimResult, Compared, Result, Scope, Trace
from adversary.results.state_text import set_text
from adversary.results.theorems import OWN_UNIVERSE, FamilyScope
from adversary.states.conventions import FORMS, LABELS
from learners.errors import excerpt
from proofs.every_n.family import Family

_UNITS = {
    "mistakes": ("mistake", "mistakes"),
    "false-positives": ("false positive", "false positives"),
    "false-negatives": ("false negative", "false negatives"),
    "cost": ("mistake or query", "mistakes and queries"),
}


_BY_Z3 = {"potential": "z3 proved a potential that allows no more", "z3": "z3 found no longer run"}
_REASONS = {
    **_BY_Z3,
    "exhaustive": "exhaustive search of every sequence",
    "lasso": "a run returns to a state that it has been in",
    "replay": "one run was played again",
}


def amount(number: int, count: str) -> str:
    return f"{number:,} {_UNITS[count][number != 1]}"


def assigned(parameters: Mapping[str, int | str]) -> list[str]:
    return [f"{name}={value}" for name, value in parameters.items()]


def learner_line(scope: Scope) -> str:
    return " ".join(
        [scope.learner, f"n={scope.n}", *assigned({k: v for k, v in scope.parameters.items() if k != "n"})]
    )


def driven_line(scope: Scope) -> str:
    driven, parts = scope.driven, []
    if "learn" in driven:
        form, labels = driven.get("form", ""), driven.get("labels", "")
        parts += [
            f"by {driven.get('predict')} and {driven['learn']}",
            f"x is {FORMS.get(form, form)} (--form {form})",
            f"labels are {LABELS.get(labels, labels)} (--labels {labels})",
        ]
    return "; ".join(parts + ["floats are exact fractions (--exact)"] * ("exact" in driven))


def targets_line(scope: Scope) -> str:
    family = " ".join([scope.concept_class or "", *assigned(scope.class_parameters)])
    if scope.concept_class == "listed":
        family = f"the list {excerpt(str(scope.class_parameters.get('formulas')), 120)}"
    shifts = f"; it may shift to any member {_times(scope.shifts)}" * bool(scope.shifts)
    if scope.target is not None:
        return f"{scope.target}  ({f'in {family}' if scope.concept_class else 'outside the class'}){shifts}"
    return (
        "none: the data brings the labels" if scope.rows is not None else f"every member of {family}{shifts}"
    )


def _times(number: int) -> str:
    return "once" if number == 1 else f"up to {number:,} times"


def examples_line(scope: Scope) -> str:
    if scope.rows is not None:
        text = f"{scope.rows:,} row{'s' * (scope.rows != 1)}, each {'as often as it likes' if scope.repeat else 'at most once'}"
    elif scope.examples is not None:
        text = excerpt("only " + " ".join(map(set_text, scope.examples)))
    elif scope.universe == scope.n:
        text = f"every subset of {scope.n} attribute{'s' * (scope.n != 1)}"
    else:
        pool = "an infinite universe" if scope.universe == "infinite" else f"a universe of {scope.universe}"
        text = f"at most {scope.n} attribute{'s' * (scope.n != 1)} from {pool}"
    lies = [f"{limit} {kind}" for limit, kind in ((scope.fpl, "positive"), (scope.fnl, "negative")) if limit]
    text += f"; noise: the label may differ from the target's {_times(scope.noise)}" * bool(scope.noise)
    return text + (f"; false labels: at most {' and '.join(lies)}" if lies else "")


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _family_lines(scope: FamilyScope) -> list[tuple[str, str]]:
    named = {"infinite": "an infinite universe", OWN_UNIVERSE: "the learner's own universe"}
    pool = named.get(str(scope.universe), f"a universe of {scope.universe}")
    examples = (
        "every subset of the n attributes" if scope.universe is None else f"at most n attributes from {pool}"
    )
    from_least = {least: [name for name in scope.free if Family.least(name) == least] for least in (1, 0)}
    ranges = [
        f"{listed(names)} {'are' if names[1:] else 'is'} {least} or more"
        for least, names in from_least.items()
        if names
    ]
    return [
        ("learner", " ".join([scope.learner, *assigned(scope.parameters)])),
        ("target", f"every member of {scope.concept_class}"),
        ("examples", examples),
        *[("budgets", " ".join(assigned(scope.budgets)))] * bool(scope.budgets),
        *[("any", f"whole numbers: {', and '.join(ranges)}")] * bool(ranges),
    ]


def scope_lines(scope: Scope | FamilyScope) -> list[tuple[str, str]]:
    if isinstance(scope, FamilyScope):
        return _family_lines(scope)
    return [
        ("learner", learner_line(scope)),
        *[("driven", driven_line(scope))] * bool(scope.driven),
        ("target", targets_line(scope)),
        ("examples", examples_line(scope)),
    ]


def proviso(*scopes: Scope | FamilyScope) -> str:
    """What a headline must say if it is not simply about the learner as it is written."""
    games = [scope for scope in scopes if isinstance(scope, Scope)]
    exact = " in exact arithmetic" if any("exact" in scope.driven for scope in games) else ""
    return exact + (" under the key" if any(scope.keyed for scope in games) else "")


def answer_line(result: Result) -> str:
    count, worst = result.scope.count, f"Worst case{proviso(result.scope)}"
    if result.status == "unbounded":
        return f"{worst}: unbounded. A cycle forces {_UNITS[count][1]} for ever."
    if result.reason == "replay":
        return f"This run{proviso(result.scope)}: {amount(result.lower, count)}."
    if result.status == "exact":
        return f"{worst}: exactly {amount(result.lower, count)}."
    if result.upper is None:
        return f"{worst}: open, at least {amount(result.lower, count)}."
    return f"{worst}: open, between {result.lower:,} and {amount(result.upper, count)}."


def reason_line(result: Result) -> str:
    states = result.statistics.get("states")
    searched = (
        f" ({states:,} state{'s' * (states != 1)})"
        if isinstance(states, int) and result.reason not in _BY_Z3
        else ""
    )
    assumed = f"; assumes {', '.join(result.assumptions)} (tested, not proved)" if result.assumptions else ""
    reason = _REASONS.get(result.reason, result.reason)
    if result.status == "open" and result.upper is not None:
        reason = reason.replace("no more", f"no more than {result.upper:,}")
    return f"{reason}{searched}{assumed}"


def compared_line(compared: Compared) -> str:
    return f"is {compared.left} {compared.sign} {compared.right}?  ({compared.source})"


def verdict_word(claim: ClaimResult) -> str:
    """An erratum that holds in one game is still an erratum, and a conjecture still a conjecture."""
    if claim.kind != "theorem" and claim.verdict == "proved":
        return "holds here"
    return "refuted, as known" if (claim.kind, claim.verdict) == ("erratum", "refuted") else claim.verdict


def proved_line(claims: Sequence[ClaimResult], where: str) -> str:
    proved, refuted = (sum(claim.verdict == word for claim in claims) for word in ("proved", "refuted"))
    line = f"Proved {proved} of {len(claims)} claim{'s' * (len(claims) != 1)}{where}."
    return line + f" {refuted} {'is' if refuted == 1 else 'are'} refuted." * bool(refuted)


def kind_lines(claims: Sequence[ClaimResult]) -> list[str]:
    meanings = {
        "erratum": "Known to fail in some games",
        "conjecture": "Conjectured, with no proof for all games",
    }
    ids = {kind: [claim.id for claim in claims if claim.kind == kind] for kind in meanings}
    return [f"{meaning}: {', '.join(ids[kind])}." for kind, meaning in meanings.items() if ids[kind]]


def optimal_line(optimal: int) -> str:
    return f"{amount(optimal, 'mistakes')}: no learner without queries can promise fewer on the whole class"


def cycle_line(trace: Trace) -> str:
    first = (trace.loop or 0) + 1
    return f"The state after round {len(trace.steps)} is the one before round {first}, so these rounds can repeat for ever."


def legend(trace: Trace) -> list[str]:
    """For the marks of noise and shifts, if the trace has any."""
    marks = {
        "! marks noise: the label is not the target's, and the round counts against it.": any(
            step.noisy for step in trace.steps
        ),
        "⇒ marks a shift: this is the target from that round on.": any(step.shift for step in trace.steps),
    }
    return [line for line, used in marks.items() if used]


def worst_of(count: str) -> str:
    return f"The most {_UNITS[count][1]}"
