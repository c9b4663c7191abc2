"""Local variables, and which of them may be changed in place."""

import ast
from dataclasses import dataclass, field
from types import FunctionType

from proofs.logic.expressions import Bool
from proofs.source_code import Unsupported, outer_value
from proofs.translation.values import Raises, Record, Value

UNBOUND: Value = object()


@dataclass
class Frame:
    """`owned` are the names whose container nothing else refers to. Changing one just rebinds the name.

    In a method that may change its object, they include `self`, and its fields as `self.w`.
    """

    function: FunctionType  # the outermost one, for its globals and its closure
    declared: frozenset[str]
    parent: "Frame | None" = None
    names: dict[str, Value] = field(default_factory=dict)
    owned: set[str] = field(default_factory=set)
    ended: bool = False  # its names are then those of one path, or of one item, and may not be read
    receiver: str | None = None  # the parameter whose last value the caller is given back
    kept: list[set[str]] = field(default_factory=list)  # what was owned at each `return`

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
        return outer_value(self.function, name, UNBOUND)

    def read(self, name: str) -> Value:
        value = self.find(name)
        if value is not UNBOUND:
            return value
        if self.holder(name) is None:
            raise Raises(f"NameError: {name}")
        raise Unsupported(f"`{name}`, which is not assigned on every path that leads here")

    def disown(self, name: str) -> None:
        """With an object, all of its fields too."""
        if (frame := self.holder(name.partition(".")[0])) is not None and frame.owned:
            frame.owned -= {name, *fields_in(frame.owned, name)}

    def disown_place(self, node: ast.expr) -> None:
        """Disown the name or the field that the expression is, if it is one."""
        if (place := self.place_of(node)) is not None:
            self.disown(place)

    def place_of(self, node: ast.expr) -> str | None:
        """The name, or the field of an object being changed, that the expression is."""
        match node:
            case ast.Name():
                return node.id
            case ast.Attribute(value=ast.Name(id=name), attr=attribute):
                holder = self.holder(name)
                owner = holder.names.get(name) if holder and holder.receiver == name else None
                return (
                    f"{name}.{attribute}" if isinstance(owner, Record) and attribute in owner.fields else None
                )
        return None


def fields_in(places: set[str], name: str) -> list[str]:
    return [place for place in places if place.startswith(f"{name}.")]


@dataclass
class Arm:
    """One way through a function so far."""

    guard: Bool
    names: dict[str, Value]
    owned: set[str]
