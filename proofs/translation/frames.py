"""Local variables, and which of them may be changed in place."""

import builtins
from dataclasses import dataclass, field
from types import FunctionType

from proofs.logic.expressions import Bool
from proofs.source_code import Unsupported
from proofs.translation.values import Raises, Value

UNBOUND: Value = object()


@dataclass
class Frame:
    """`owned` are the names whose container nothing else refers to. Changing one just rebinds the name."""

    function: FunctionType  # the outermost one, for its globals and its closure
    declared: frozenset[str]
    parent: "Frame | None" = None
    names: dict[str, Value] = field(default_factory=dict)
    owned: set[str] = field(default_factory=set)
    ended: bool = False  # its names are then those of one path, or of one item, and may not be read

    def holder(self, name: str) -> "Frame | None":
        frame: Frame | None = self
        while frame is not None and name not in frame.declared:
            frame = frame.parent
        return frame

    def find(self, name: str) -> Value:
        if (frame := self.holder(name)) is not None:
            if frame.ended:
                raise Unsupported(f"a function that reads `{name}` after its own function or loop has ended")
            return frame.names.get(name, UNBOUND)
        function = self.function
        if name in function.__code__.co_freevars:
            return (function.__closure__ or ())[function.__code__.co_freevars.index(name)].cell_contents
        return function.__globals__.get(name, getattr(builtins, name, UNBOUND))

    def read(self, name: str) -> Value:
        value = self.find(name)
        if value is not UNBOUND:
            return value
        if self.holder(name) is None:
            raise Raises(f"NameError: {name}")
        raise Unsupported(f"`{name}`, which is not assigned on every path that leads here")

    def disown(self, name: str) -> None:
        if (frame := self.holder(name)) is not None:
            frame.owned.discard(name)


@dataclass
class Arm:
    """One way through a function so far."""

    guard: Bool
    names: dict[str, Value]
    owned: set[str]
