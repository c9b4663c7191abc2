"""One state of a model that is kept live."""

import hashlib
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from learners.games.calls import HeldState
from learners.games.rounds import Move
from learners.protocol import Example

if TYPE_CHECKING:
    from adversary.states.heap import Snapshot

History: TypeAlias = "tuple[History, Move] | None"


class Holder(Protocol):
    def after(self, moves: list[Move]) -> "ModelState": ...

    def fields_in(self, state: "ModelState") -> Any: ...

    def shown_in(self, state: "ModelState") -> Any: ...

    def for_claims_in(self, state: "ModelState") -> object: ...

    def copy_in(self, state: "ModelState") -> object: ...


class ModelState(HeldState):
    """Two states have the same `whole` only if the model cannot tell them apart.

    That is the snapshot's key. An opaque snapshot's key means nothing, so a digest of the rounds that led to it stands
    in, and no two runs meet. A search compares states by their `identity`, which is the user's key if there is one.
    """

    history: History = None
    # A state that cannot be restored is played again from the last one on its way that can be, or else from the start.
    # Any other has None here rather than itself, so that the many which prove to be known already are freed at once.
    base: "ModelState | None" = None

    def __init__(
        self,
        holder: Holder,
        snapshot: "Snapshot",
        before: "ModelState | None" = None,
        move: Move | None = None,
    ) -> None:
        self.holder, self.snapshot, self.whole = holder, snapshot, snapshot.key
        if before is not None and move is not None:
            self.history = before.history, move
            if snapshot.opaque:
                self.whole = hashlib.sha256(
                    repr((before.whole, sorted(move.example), move.label)).encode()
                ).digest()
                self.base = before.base or (None if snapshot.is_restorable else before)
        self.identity: object = self.whole
        self.forget()

    def forget(self) -> None:
        """Drop the rounds that are remembered from here: each prediction, and for each label the next state."""
        self.said: dict[Example, object] = {}
        self.following: tuple[dict[Example, ModelState], ...] = {}, {}

    def moves(self, since: History = None) -> list[Move]:
        moves, history = [], self.history
        while history is not since and history is not None:
            history, move = history
            moves.append(move)
        return moves[::-1]

    def renamed(self, renaming: Mapping[str, str]) -> "ModelState":
        """The state that the same rounds lead to once they are renamed."""
        return self.holder.after([Move(_renamed(x, renaming), label) for x, label, _ in self.moves()])

    @cached_property
    def fields(self) -> Any:  # type: ignore[override]
        return self.holder.fields_in(self)

    @cached_property
    def view(self) -> Any:
        """What a trace shows."""
        return self.holder.shown_in(self)

    def for_claims(self) -> object:
        return self.holder.for_claims_in(self)

    def __reduce__(self) -> tuple[object, ...]:
        """Another process reaches the state by playing the same rounds."""
        return self.holder.after, (self.moves(),)

    def __repr__(self) -> str:
        return repr(self.view)


def _renamed(x: Example, renaming: Mapping[str, str]) -> Example:
    return frozenset(renaming.get(a, a) for a in x)


def states_in(state: object) -> list[ModelState]:
    """The models' states that it is made of. A pair of learners has a pair of states."""
    return [part for part in (state if type(state) is tuple else [state]) if type(part) is ModelState]


def each_model(state: Any, name: str) -> object:
    """The state, with that attribute of each model's state in its place."""
    if type(state) is ModelState:
        return getattr(state, name)
    return tuple(each_model(part, name) for part in state) if states_in(state) else state
