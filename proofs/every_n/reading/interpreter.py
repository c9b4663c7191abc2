"""Calls, fields and constructors. No function is run by Python: each is either read from its source or has a model."""

import dataclasses
import inspect
import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property, partial
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from learners.containers import map_values, only
from learners.makers import make
from proofs.every_n.logic.terms import TRUE, Term
from proofs.every_n.reading.containers import merged_all
from proofs.every_n.reading.context import Context
from proofs.every_n.reading.expressions import Scope, refusal_at
from proofs.every_n.reading.library import FUNCTIONS, METHODS
from proofs.every_n.reading.statements import Statements
from proofs.every_n.reading.values import (
    MISSING,
    Method,
    Record,
    Value,
    containers_in,
    describe,
    lifted,
    new_identity,
    require_plain_class,
)
from proofs.source_code import (
    Unsupported,
    assigned_in,
    body_of,
    first_defined,
    has_named_fields,
    is_generated,
    plain_signature,
    require_callable_with,
    require_plain_function,
    source_of,
)
from proofs.translation.values import Untranslatable

_MOST_CALLS = 30  # inside each other


class Evaluation(NamedTuple):
    """Unless `fails` holds, Python returns this value."""

    value: Value
    fails: Term
    context: Context


def evaluate(
    work: Callable[["Interpreter"], Value],
    subject: str,
    interrupt: Callable[[], object],
    assumed: Term = TRUE,
    real: bool = False,
) -> Evaluation:
    """Raises Untranslatable, with file, line and construct, for anything outside the subset."""
    interpreter = Interpreter(real, interrupt)
    try:
        with interpreter.assuming(assumed):  # so the path is never empty
            value = work(interpreter)
    except Untranslatable:
        raise
    except (Unsupported, RecursionError, ValueError, ZeroDivisionError) as construct:
        raise refusal_at(subject, construct) from None
    return Evaluation(value, interpreter.fails, interpreter)


class Interpreter(Statements):
    _depth = 0

    def call(self, callee: Value, arguments: Sequence[Value], keywords: dict[str, Value]) -> Value:
        if isinstance(callee, Method):
            return self.call(callee.function, [callee.receiver, *arguments], keywords)
        if isinstance(callee, Record):
            return self.call(self.attribute(callee, "__call__"), arguments, keywords)
        if isinstance(callee, _Model):
            require_callable_with(callee.model, self, *arguments, **keywords)
            return callee.model(self, *arguments, **keywords)
        if callable(callee) and isinstance(callee, Hashable) and callee in FUNCTIONS:
            return self.call(_Model(FUNCTIONS[callee]), arguments, keywords)
        if callee is make and len(arguments) == 1:
            return self._make(arguments[0], keywords)
        if callee is dataclasses.replace and len(arguments) == 1:
            return self._replace(arguments[0], keywords)
        if type(callee) is partial:
            fixed = map_values(lifted, callee.keywords)
            return self.call(lifted(callee.func), [*lifted(callee.args), *arguments], fixed | keywords)
        if isinstance(callee, FunctionType) and not _is_foreign(callee):
            return self._call_source(callee, arguments, keywords)
        if isinstance(callee, type) and not _is_foreign(callee):
            return self._construct(callee, arguments, keywords)
        raise Unsupported(f"calling {getattr(callee, '__name__', describe(callee))}")

    def _call_source(
        self, function: FunctionType, arguments: Sequence[Value], keywords: dict[str, Value]
    ) -> Value:
        if _is_dataclass_init(function):
            return self._initialise(function, arguments, keywords)
        definition = source_of(function)
        require_plain_function(definition)
        if self._depth >= _MOST_CALLS:
            raise Unsupported("recursion")
        scope = Scope(
            function, assigned_in(definition), _bound(function, arguments, keywords), min(new_identity())
        )
        self._depth += 1
        try:
            exits = self.block(body_of(definition), scope)
        finally:
            self._depth -= 1
        if not exits:
            raise Unsupported(f"{function.__name__}, which always raises here")
        return merged_all([(each.guard, each.value) for each in exits])

    def _construct(self, kind: Any, arguments: Sequence[Value], keywords: dict[str, Value]) -> Record:
        require_plain_class(kind)
        if has_named_fields(kind):
            given = _bound(kind.__new__, [kind, *arguments], keywords)
            return Record(kind, {name: given[name] for name in kind._fields})
        if kind.__new__ is not object.__new__ or inspect.isabstract(kind):
            raise Unsupported(
                f"making a {kind.__name__}, which is abstract or runs code of its own when it is made"
            )
        record = Record(kind, depth=len(self.path))
        has_work = kind.__init__ is not object.__init__ or arguments or keywords
        if has_work and self.call(self.attribute(record, "__init__"), arguments, keywords) is not None:
            raise Unsupported("an `__init__` that returns a value")
        record.depth = 0
        return record

    def _initialise(
        self, generated: FunctionType, arguments: Sequence[Value], keywords: dict[str, Value]
    ) -> None:
        """The `__init__` that `dataclass` writes."""
        record = arguments[0]
        kind = next(base for base in record.kind.__mro__ if vars(base).get("__init__") is generated)
        fields = [each.name for each in dataclasses.fields(kind)]
        if fields != list(inspect.signature(generated).parameters)[1:]:
            raise Unsupported(f"the dataclass {kind.__name__}, whose fields are not its parameters")
        for name, value in list(_bound(generated, arguments, keywords).items())[1:]:
            self.set_field(record, name, value, directly=kind.__dataclass_params__.frozen)
        if hasattr(kind, "__post_init__"):
            self.call(self.attribute(record, "__post_init__"), [], {})

    def _make(self, maker: Value, offered: dict[str, Value]) -> Value:
        if "attributes" in offered:
            offered = {"n": self.call(len, [offered["attributes"]], {}), **offered}
        if not callable(maker):
            raise Unsupported(f"{describe(maker)} as an inner learner")
        taken = inspect.signature(maker).parameters
        if containers_in(tuple(offered.values())):
            raise Unsupported("a dict or set as an argument of `make`, which keeps a cache")
        made = self.call(maker, [], only(offered, taken))
        self.retained |= containers_in(made)
        return made

    def _replace(self, record: Value, changes: dict[str, Value]) -> Value:
        if not (isinstance(record, Record) and dataclasses.is_dataclass(record.kind)):
            raise Unsupported(f"replacing fields of {describe(record)}")
        fields = dataclasses.fields(record.kind)
        if not (_is_dataclass_init(record.kind.__init__) and all(each.init for each in fields)):
            raise Unsupported(f"replacing fields of {describe(record)}, which may not be its parameters")
        kept = {each.name: self.attribute(record, each.name) for each in fields}
        return self._construct(record.kind, [], kept | changes)

    def attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, ModuleType | type) and hasattr(owner, name):
            return lifted(getattr(owner, name))
        if isinstance(owner, Record) and owner.kind is not dict:
            found = first_defined(owner.kind.__mro__, name, MISSING)
            if name in owner.fields and (has_named_fields(owner.kind) or not inspect.isdatadescriptor(found)):
                return owner.fields[name]
            if found is not MISSING and not (name == "_replace" and has_named_fields(owner.kind)):
                return self._member(owner, found)
        if (type(owner), name) in METHODS:
            return Method(_Model(METHODS[type(owner), name]), owner)
        raise Unsupported(f"`.{name}` of {describe(owner)}")

    def _member(self, owner: Record, found: Any) -> Value:
        """What a class's own entry gives when it is read from an object."""
        if isinstance(found, FunctionType):
            return Method(found, owner)
        if type(found) is staticmethod:
            return lifted(found.__func__)
        if type(found) is classmethod:
            return Method(found.__func__, owner.kind)
        if type(found) is property:
            return self.call(found.fget, [owner], {})
        if type(found) is cached_property:
            value = self.call(found.func, [owner], {})
            self.retained |= containers_in(value)
            self.sealed = (*self.sealed, owner)
            return value
        if hasattr(type(found), "__get__"):
            raise Unsupported(f"a {type(found).__name__} in a class")
        return lifted(found)

    def inherited(self, scope: Scope, name: str) -> Value:
        code = scope.function.__code__
        record = scope.names.get(code.co_varnames[0]) if code.co_argcount else None
        if not isinstance(record, Record) or "super" in (*scope.local, *scope.function.__globals__):
            raise Unsupported("this use of `super()`")
        order = record.kind.__mro__
        found = first_defined(order[order.index(scope.look_up("__class__")) + 1 :], name, MISSING)
        if found is MISSING:
            raise Unsupported(f"`super().{name}`")
        if type(found) is cached_property:
            raise Unsupported("`super()` on a cached property, which shares the subclass's cache")
        return _Model(lambda context: None) if found is object.__init__ else self._member(record, found)


@dataclasses.dataclass(frozen=True)
class _Model:
    model: Callable[..., Value]


def _is_foreign(callee: FunctionType | type) -> bool:
    """Of the standard library, where a refusal would name a line that the user cannot mend."""
    return str(callee.__module__).partition(".")[0] in sys.stdlib_module_names


def _is_dataclass_init(function: object) -> bool:
    return isinstance(function, FunctionType) and function.__name__ == "__init__" and is_generated(function)


def _bound(function: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> dict[str, Value]:
    signature = plain_signature(function)
    try:
        given = signature.bind(*arguments, **keywords).arguments
    except TypeError as error:
        raise Unsupported(f"a call of {function.__name__} that fails: {error}") from None
    return {
        name: given[name] if name in given else lifted(each.default)
        for name, each in signature.parameters.items()
    }
