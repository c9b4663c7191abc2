"""What a learner has come to believe, in a few lines."""

from fractions import Fraction

from adversary.results.state_json import encode
from adversary.results.state_text import state_lines
from adversary.states.model_state import each_model
from learners.errors import blaming, excerpt
from learners.formulas.syntax import quoted
from learners.protocol import Learner, natural_key

_MOST_WEIGHTS = 12


def hypothesis_lines(learner: Learner, state: object) -> list[str]:
    """Describe a state by the learner's own `describe` if it has one, and otherwise with the heaviest weights first."""
    with blaming("describe", "Mend it, or remove it."):
        if described := hasattr(learner, "describe") and learner.describe(state):
            return str(described).splitlines()
    state = each_model(state, "view")
    if (
        isinstance(state, dict)
        and state
        and all(isinstance(w, int | float | Fraction) for w in state.values())
    ):
        ranked = sorted(state.items(), key=lambda entry: (-entry[1], natural_key(entry[0])))
        lines = [
            f"{quoted(key) if isinstance(key, str) else key}: {weight}"
            for key, weight in ranked[:_MOST_WEIGHTS]
        ]
        if rest := ranked[_MOST_WEIGHTS:]:
            lines.append(f"and {len(rest):,} more weights, from {rest[0][1]} down to {rest[-1][1]}")
        return lines
    return [
        excerpt(f"{place}: {text}" if place not in ("", "state") else text, 2000)
        for place, text in state_lines(encode(state))
    ][:40]
