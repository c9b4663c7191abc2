"""A model as the translator reads it: its state is the dict of its fields, or the state of its three functions.

That is the whole model only while no round changes a global or a class attribute, and no container is reached in two
ways. The translator refuses what it sees of either. Python plays the real model on each input that a translation is
tested with, and raises if either has happened, which ends the translation.
"""

from typing import Any

from adversary.states.driving import Driver, Subject
from adversary.states.freezing import freeze
from adversary.states.views import view_of
from learners.games.calls import NEITHER
from learners.mutable import instead, invoke, stored, thawed
from learners.protocol import Example
from proofs.translation.values import Untranslatable

_TIED = "changes a global or a class attribute, or reaches one list, dict, set or array in two ways"


class AsFields:
    def __init__(self, model: Any) -> None:
        self._model, self._calling, self.display_name = model, model.calling, model.display_name
        self.has_signs = model.calling.signs
        with model.live(model.start()) as subject:
            self._kind, self._code = type(subject.model), subject.code
            fields = getattr(subject.model, "__dict__", {}) if subject.code is None else {}
            # A constant that a field refers to must stay that very object, for a change to it to be seen.
            self._constants = {name: v for name, v in fields.items() if model.keeper.heap.is_shared(v)}
            self._why_not = self._obstacle(subject)

    def _obstacle(self, subject: Subject) -> str | None:
        model = self._model
        if model.assumptions or self._calling.form in ("row", "sorted"):
            return "has a key, or is given rows or functions of your own"
        if self._is_tied(subject):
            return _TIED
        try:
            whole = subject.model if subject.code else vars(subject.model)
            is_plain = freeze(stored(whole)) == freeze(model.start().fields)
        except (ValueError, TypeError, RecursionError):
            is_plain = False
        is_plain &= subject.code is not None or self._kind.__basicsize__ == AsFields.__basicsize__
        return None if is_plain else "has a state that is not plain data"

    def _is_tied(self, subject: Subject) -> bool:
        fields = getattr(subject.model, "__dict__", {}) if subject.code is None else {"": subject.model}
        own = [field for name, field in fields.items() if field is not self._constants.get(name)]
        snapshot = self._model.keeper.heap.snapshot(own)
        return bool(snapshot.ties or snapshot.changed)

    @property
    def why_not(self) -> str | None:
        """Why the fields are not the whole model, as far as it has been played."""
        model = self._model
        why = f"holds {model.opaque}" if model.opaque else _TIED if model.is_tied else self._why_not
        return why and f"{self.display_name} {why}"

    def start(self) -> object:
        """The translator reads globals and class attributes from the live model, so that is put at its start."""
        if self.why_not is not None:
            raise Untranslatable(f"cannot translate the model: {self.why_not}.")
        self._model.keeper.at_start()
        return self._model.start().fields

    def predict(self, state: object, x: Example, label: bool = True) -> bool:
        """A sign of 0 is wrong for either label, so the label has a part in what it is taken for."""
        return instead(self._judged, self._spelled_prediction, state, x, label)  # type: ignore[no-any-return]

    def update(self, state: object, x: Example, label: bool) -> object:
        return instead(self._updated, self._spelled_update, state, x, label)

    def _call(self, state: object, name: str, arguments: list[object]) -> tuple[object, object]:
        return invoke(self._kind if self._code is None else self._code, state, name, *arguments)

    def _spelled_prediction(self, state: object, x: Example, label: bool) -> bool:
        calling = self._calling
        return calling.prediction(self._call(state, calling.predict, [calling.example(x)])[0], not label)  # type: ignore[no-any-return]

    def _spelled_update(self, state: object, x: Example, label: bool) -> object:
        calling = self._calling
        shown = calling.example(x)
        said, state = self._call(state, calling.predict, [shown])
        returned, state = self._call(
            state, calling.learn, calling.arguments(shown, calling.label(label), said)
        )
        return stored(returned) if calling.is_next_state(returned, state) else state

    def _judged(self, state: object, x: Example, label: bool) -> object:
        return not label if (said := self.really(state, x)[0]) is NEITHER else said

    def _updated(self, state: object, x: Example, label: bool) -> object:
        return self.really(state, x, label)[1]

    def really(self, state: Any, x: Example, label: bool | None = None) -> tuple[object, object]:
        """What a real model with these fields predicts, and its fields once it has seen the label."""
        keeper = self._model.keeper
        with keeper.borrowed():
            self.start()
            subject = self._built(state)
            try:
                driver = Driver(subject, self._calling)
                said = driver.predict(subject, x)
                before, subject = subject, subject if label is None else driver.update(subject, x, label)
                if subject.code is None and subject is not before:
                    raise Untranslatable("it returns the next model (change it in place)")
                if self._is_tied(subject):
                    raise Untranslatable(f"it {_TIED}")
                return said, None if label is None else view_of(subject)
            finally:
                keeper.at_start()

    def _built(self, state: Any) -> Subject:
        if self._code is not None:
            return Subject(thawed(state), self._code)
        model: object = object.__new__(self._kind)
        for name, field in state.items():
            is_constant = name in self._constants and freeze(field) == freeze(stored(self._constants[name]))
            vars(model)[name] = self._constants[name] if is_constant else thawed(field)
        return Subject(model)
