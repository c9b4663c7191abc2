"""What most of the built-in learners share: they learn only from their mistakes."""

from collections.abc import Callable
from typing import Any

from learners.protocol import Example


class Conservative:
    """A learner that keeps its state where it predicts right. `after_mistake` gives its next state where it does not."""

    predict: Callable[..., bool]
    after_mistake: Callable[..., Any]

    def update(self, state: Any, x: Example, label: bool) -> Any:
        if self.predict(state, x) == label:
            return state
        return self.after_mistake(state, x, label)
