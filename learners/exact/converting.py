"""Copying a learner, and all the user's code that it names, with rewritten functions and exact numbers."""

from collections import deque
from enum import Enum
from fractions import Fraction
from functools import WRAPPER_ASSIGNMENTS, cached_property, lru_cache, partial
from types import (
    BuiltinFunctionType,
    CellType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

from learners.containers import map_values
from learners.errors import InvalidInput
from learners.exact.arithmetic import HELPERS, Made, exact_result
from learners.exact.rewriting import MARK, code_objects, counterparts, source_behind, without_pytest
from learners.origins import is_generated, is_users

_WRAPPERS: dict[type, list[str]] = {  # each with the attributes that it is made from
    MethodType: ["__func__", "__self__"],
    staticmethod: ["__func__"],
    classmethod: ["__func__"],
    property: ["fget", "fset", "fdel"],
}
_REBUILT = (dict, list, deque, set, frozenset, SimpleNamespace, partial, cached_property)


def exact_version(subject: Any) -> Any:
    """Return the exact copy of a class, a function, a module or an object, and of all the user's code that it names."""
    kind = subject if isinstance(subject, type | FunctionType | ModuleType) else type(subject)
    if not is_users(kind):
        raise InvalidInput(
            f"{kind.__name__} belongs to an installed package, and --exact rewrites only code of your own. Drop --exact."
        )
    return _Converter().converted(subject, always=True)


class _Converter:
    def __init__(self) -> None:
        self._done: dict[int, tuple[object, object]] = {}  # the original too, so that its id stays its own
        self._modules: dict[int, ModuleType] = {}
        self._cells: dict[int, CellType] = {}  # so that closures go on sharing their variables
        self._memories: set[int] = set()

    def converted(self, value: Any, always: bool = False) -> Any:
        if id(value) in self._done:
            return self._done[id(value)][1]
        kind = type(value)
        if value is float:
            return Fraction
        if kind in _WRAPPERS:
            return kind(*(self.converted(getattr(value, name)) for name in _WRAPPERS[kind]))
        if kind is BuiltinFunctionType and isinstance(value.__self__, _REBUILT):
            return getattr(self.converted(value.__self__), value.__name__)
        if kind is type(counterparts) and is_users(value):
            return self._remember(
                value, lru_cache(**value.cache_parameters())(self.converted(value.__wrapped__))
            )
        if kind is tuple or (isinstance(value, tuple) and hasattr(kind, "_make")):
            return self._remember(value, tuple.__new__(self.converted(kind), map(self.converted, value)))
        if isinstance(value, _REBUILT):
            return self._rebuilt(value, always)
        if kind is FunctionType and is_users(value):
            return self._function(value)
        if kind is ModuleType and is_users(value):
            made = self._remember(value, self._module_for(vars(value)))
            vars(made).update(
                {k: v if k.startswith("__") else self.converted(v) for k, v in vars(value).items()}
            )
            return made
        if isinstance(value, type) and is_users(value) and (always or self._has_arithmetic(value)):
            return self._class(value)
        if (
            not isinstance(value, type)
            and is_users(kind)
            and hasattr(value, "__dict__")
            and not isinstance(value, tuple | int | str | Enum)
        ):
            made = self._remember(value, object.__new__(self.converted(kind, always)))
            vars(made).update(map_values(self.converted, vars(value)))
            return made
        return self._remember(
            value, exact_result(self._copy_of(value) if kind.__name__ == "ndarray" else value)
        )

    def _module_for(self, home: dict[str, Any]) -> ModuleType:
        """Return the module that stands for these global variables, so that the copies of a module and its
        functions share one set.
        """
        if id(home) not in self._modules:
            vars(self._modules.setdefault(id(home), ModuleType(""))).update(home, **HELPERS)
        return self._modules[id(home)]

    def _copy_of(self, cells: Any) -> Any:
        if (memory := id(cells if cells.base is None else cells.base)) in self._memories:
            raise InvalidInput(
                "exact numbers cannot be put into two views of one array that exist already. Make the views in the "
                "constructor, and name the class on the command line."
            )
        self._memories.add(memory)
        return cells.copy()

    def _remember(self, original: object, made: Made) -> Made:
        self._done[id(original)] = original, made
        return made

    def _rebuilt(self, value: Any, always: bool) -> object:
        """Put a container together again as pickle would, from converted parts."""
        self.converted(type(value), always)
        make, arguments, state, items, pairs = (*value.__reduce_ex__(4), None, None, None)[:5]
        made = self._remember(value, self.converted(make)(*self.converted(arguments)))
        if state is not None:
            (getattr(made, "__setstate__", None) or vars(made).update)(self.converted(state))
        for item in items or ():
            made.append(self.converted(item))
        for key, item in pairs or ():
            made[self.converted(key)] = self.converted(item)
        return made

    def _has_arithmetic(self, kind: type) -> bool:
        """Say whether a class has floats or methods of the user's, and so must be copied.

        Any other class keeps its identity.
        """
        members = [member for base in kind.__mro__ if is_users(base) for member in vars(base).values()]
        code = (getattr(member, "__func__", getattr(member, "fget", member)) for member in members)
        return not issubclass(kind, Enum) and any(
            isinstance(part, float)
            or (isinstance(part, FunctionType) and is_users(part) and not is_generated(part))
            for part in code
        )

    def _class(self, kind: type) -> type:
        bases = tuple(self.converted(base, always=True) for base in kind.__bases__)
        members = {
            k: v
            for k, v in vars(kind).items()
            if not isinstance(v, GetSetDescriptorType | MemberDescriptorType) and not k.startswith("_abc")
        }
        made: type = self._remember(kind, type(kind)(kind.__name__, bases, members))
        for name, member in members.items():
            if isinstance(
                member, FunctionType | staticmethod | classmethod | property
            ) or not name.startswith("__"):
                setattr(made, name, self.converted(member))
        return made

    def _function(self, function: FunctionType) -> FunctionType:
        code, home = function.__code__, function.__globals__
        if not (is_generated(function) or code.co_filename.endswith(MARK)):
            source = source_behind(code, code.co_filename)
            if (exact := counterparts(code.co_filename, source).get(without_pytest(code))) is None:
                raise InvalidInput(
                    f"--exact needs the source of {function.__qualname__}, which is missing or has changed. Define it in a file."
                )
            code = exact
        names = vars(self._module_for(home))
        cells = tuple(self._cells.setdefault(id(cell), CellType()) for cell in function.__closure__ or ())
        made: FunctionType = self._remember(
            function, FunctionType(code, names, function.__name__, None, cells)
        )
        made.__defaults__, made.__kwdefaults__ = map(
            self.converted, (function.__defaults__, function.__kwdefaults__)
        )
        for detail in WRAPPER_ASSIGNMENTS:
            setattr(made, detail, getattr(function, detail))
        vars(made).update(self.converted(vars(function)))
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self.converted(original.cell_contents)
        for name in {name for inner in code_objects(code) for name in inner.co_names} & home.keys():
            names[name] = self.converted(home[name])
        return made
