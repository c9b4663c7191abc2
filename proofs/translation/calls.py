"""Calls: into a function's own source, into a model of a built-in, or to Python if all is concrete."""

import ast
import copy
import functools
import inspect
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from types import FunctionType, MethodType
from typing import Generic, NamedTuple, cast

from learners.containers import map_values
from learners.errors import InvalidInput, raised
from proofs.logic.expressions import Bool, Symbolic, conjoin, disjoin
from proofs.source_code import (
    Definition,
    Unsupported,
    assigned_in,
    body_of,
    first_defined,
    is_among,
    is_private,
    is_super,
    keywords_of,
    names_in,
    plain_signature,
    require_plain_function,
    source_of,
)
from proofs.translation import logarithms
from proofs.translation.arrays import is_array
from proofs.translation.changes import COPIERS, Exits
from proofs.translation.expressions import Branch, Effects, at_once, native_operator, purely
from proofs.translation.frames import Frame
from proofs.translation.library import FUNCTIONS, METHODS, ORDER_BLIND, construct, is_mutable
from proofs.translation.merging import merge_all
from proofs.translation.purity import holds_a_dict
from proofs.translation.statements import Statements
from proofs.translation.values import (
    Array,
    Element,
    Function,
    NumpyScalar,
    Raises,
    Record,
    Union,
    Untranslatable,
    Value,
    describe,
    family,
    fixed_items,
    forms_of,
    is_named_tuple,
    is_symbolic,
    natively,
    storable,
)

_MAX_CALL_DEPTH = 30
_CACHED = type(functools.cache(abs))
_SCALARS = (bool, Fraction, NumpyScalar, str, type(None))
# What Python raises when a model is given a value that it was not written for.
_UNFORESEEN = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
_KEEP_NO_REFERENCE = (*COPIERS, frozenset, tuple)


class Evaluation(NamedTuple, Generic[Element]):
    """Where `fails` holds, Python may raise instead, and `value` means nothing."""

    value: Element
    failures: Sequence[tuple[Bool, str]] = ()
    branches: Sequence[Branch] = ()
    reads_order: bool = False

    @property
    def fails(self) -> Bool:
        return disjoin(guard for guard, _ in self.failures)


@dataclass(eq=False)
class Super(Symbolic):
    """`super()` in a method of a Record."""

    kind: type
    record: Record

    def method(self, name: str) -> FunctionType:
        later = self.record.kind.__mro__[self.record.kind.__mro__.index(self.kind) + 1 :]
        found = first_defined(later, name)
        if not isinstance(found, FunctionType):
            raise Unsupported(f"`super().{name}`, which is not a plain method")
        return found


class Calls(Statements):
    _depth: int  # of the calls that are under way

    @functools.cached_property
    def _remembered(self) -> dict[Value, tuple[Evaluation[Value], Value]]:
        """The outcome of each call into source, with the arguments whose ids are in its key."""
        return {}

    def run(
        self, function: Callable[..., Value], /, *arguments: Value, **keywords: Value
    ) -> Evaluation[Value]:
        """Raises Untranslatable, with file, line and construct, for anything outside the subset."""
        self.effects, self.conditions, self.closure_reads, self._depth = Effects(), [], [], 0
        try:
            return self._outcome(storable(self.call(function, list(arguments), keywords)))
        except Raises as error:
            self.effects.failures.append((True, str(error)))
            return self._outcome(None)
        except (Unsupported, RecursionError, *_UNFORESEEN) as construct:
            if isinstance(construct, InvalidInput):
                raise
            what = construct if isinstance(construct, Unsupported) else f"it ({raised(construct)})"
            raise Untranslatable(
                f"{getattr(function, '__qualname__', function)}: cannot translate {what}."
            ) from None

    def _outcome(self, value: Value) -> Evaluation[Value]:
        return Evaluation(value, self.effects.failures, self.effects.branches, self.effects.reads_order)

    def call(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        if isinstance(callee, Function):
            return callee.call(*arguments, **keywords)
        if isinstance(callee, Record):
            return self.call(self._attribute(callee, "__call__"), arguments, keywords)
        if isinstance(callee, Union):
            return self.split(lambda each: self.call(each, arguments, keywords), callee)
        if is_symbolic(callee):
            raise Unsupported(f"calling a {describe(callee)}")
        given = [*arguments, *keywords.values()]
        if not any(map(is_symbolic, given)):
            is_blind = isinstance(callee, Hashable) and callee in ORDER_BLIND and callee is not reversed
            if not (is_blind or self.effects.reads_order):
                self.effects.reads_order = holds_a_dict([callee, *given])
            return at_once(purely(cast("Callable[..., Value]", callee), *arguments, **keywords))
        if callee is sum and len(given) == 1 and isinstance(given[0], Array):
            return self.numpy.method(given[0], "sum", [])
        if (model := self.model_of(callee)) is not None:
            return self.split(functools.partial(model, **keywords), *arguments)
        if (
            self.has_logarithms
            and not keywords
            and isinstance(callee, Hashable)
            and (special := logarithms.called(callee, arguments, self.fail)) is not None
        ):
            return special
        if isinstance(callee, Hashable) and callee in FUNCTIONS:
            return self.modelled(FUNCTIONS, callee, arguments, keywords)
        match callee:
            case FunctionType():
                return self._call_source(callee, arguments, keywords)
            case MethodType():
                return self.call(callee.__func__, [callee.__self__, *arguments], keywords)
            case functools.partial():
                return self.call(callee.func, [*callee.args, *arguments], callee.keywords | keywords)
            case type():
                return construct(callee, arguments, keywords)
        if isinstance(callee, _CACHED):
            if any(is_mutable(option) for value in given for option in forms_of(value)):
                raise Unsupported(
                    "a cached function that is given a dict, a list or a set, which has no hash"
                )
            return self.call(callee.__wrapped__, arguments, keywords)
        if isinstance(own_call := inspect.getattr_static(type(callee), "__call__", None), FunctionType):
            return self.call(own_call, [callee, *arguments], keywords)
        raise Unsupported(f"calling {getattr(callee, '__name__', describe(callee))}() on values that vary")

    def model_of(self, callee: Value) -> Callable[..., Value] | None:
        """Of a function that is not in the library's table."""
        return self.numpy.function(callee) if getattr(callee, "__module__", "numpy") == "numpy" else None

    def _call_source(
        self, function: FunctionType, arguments: list[Value], keywords: dict[str, Value]
    ) -> Value:
        given = [*arguments, *keywords.values()]
        key = function, *keywords, *map(id, given)
        if key in self._remembered:
            return self._result_of(self._remembered[key][0])
        definition = source_of(function)
        signature, calls = plain_signature(function), len(self.closure_reads)
        frame = Frame(function, assigned_in(definition))
        outcome = self._enter(definition, frame, bound_arguments(signature, arguments, keywords))
        # A closure among the arguments reads variables that may have changed by the next call.
        if len(self.closure_reads) == calls:
            self._remembered[key] = outcome, given
        return self._result_of(outcome)

    def _enter(self, definition: Definition, frame: Frame, names: dict[str, Value]) -> Evaluation[Value]:
        if self._depth >= _MAX_CALL_DEPTH:
            raise Unsupported("recursion on values that vary")
        require_plain_function(definition)
        saved = dict(vars(self))
        frame.names = map_values(storable, names)
        self.frame, self.exits, self.effects, self.conditions = frame, Exits(), Effects(), []
        self._depth += 1
        try:
            if (end := self.block(body_of(definition), True)) is not False:
                self.leave(end, None)
            returned = self.exits.returned
            return self._outcome(merge_all(returned) if returned else _NEVER_RETURNS)
        finally:
            frame.ended = True
            vars(self).update(saved)

    def _result_of(self, outcome: Evaluation[Value]) -> Value:
        effects, path = self.effects, tuple(self.conditions)
        effects.failures += [(conjoin([*path, guard]), what) for guard, what in outcome.failures]
        effects.branches += [Branch(site, path + inner, way) for site, inner, way in outcome.branches]
        effects.reads_order |= outcome.reads_order
        if outcome.value is _NEVER_RETURNS:
            raise Raises(outcome.failures[0][1])
        return outcome.value

    def _Lambda(self, node: Definition) -> Function:
        if ast.unparse(node.args) != ", ".join(map(ast.unparse, node.args.args)) or getattr(
            node, "decorator_list", None
        ):
            raise Unsupported("an inner function with defaults, decorators or starred parameters")
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        signature, home = (
            inspect.Signature([inspect.Parameter(a.arg, kind) for a in node.args.args]),
            self.frame,
        )

        def call(*arguments: Value, **keywords: Value) -> Value:
            frame = Frame(home.function, assigned_in(node), home)
            self.closure_reads.append(names_in(node) - frame.declared)
            result = self._result_of(
                self._enter(node, frame, bound_arguments(signature, list(arguments), keywords))
            )
            for name in () if family(result) in _SCALARS else names_in(node):
                home.disown(name)
            return result

        return Function(call)

    def _run_FunctionDef(self, node: ast.FunctionDef, guard: Bool) -> Bool:
        self.frame.names[node.name] = self._Lambda(node)
        return guard

    def _Attribute(self, node: ast.Attribute) -> Value:
        if (place := self.frame.place_of(node)) is not None:
            self.frame.disown(place)
            return self.peek(node)
        result = self.split(lambda owner: self._attribute(owner, node.attr), self.peek(node.value))
        if not is_scalar(result):
            self.frame.disown_place(node.value)
        return result

    def _attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Super):
            return self._bound_to(owner.record, owner.method(name))
        if isinstance(owner, Array) and name in ("size", "shape"):
            return len(fixed_items(owner)) if name == "size" else (len(fixed_items(owner)),)
        if is_mutable(owner):
            raise Unsupported(
                f"`.{name}` of a {describe(owner)} here (call a method directly, and one that changes it as a statement)"
            )
        if is_private(name):
            raise Unsupported("a private name with two underscores (use one)")
        if not is_symbolic(owner):
            runs_code = hasattr(inspect.getattr_static(type(owner), name, None), "__set__")
            return (native_operator if runs_code else natively)(getattr, owner, name)
        if not isinstance(owner, Record):
            raise Unsupported(f"`.{name}` of a {describe(owner)} that varies")
        if isinstance(inspect.getattr_static(owner.kind, "__getattribute__"), FunctionType):
            raise Unsupported(f"a {describe(owner)}, which has a __getattribute__ of its own")
        member = inspect.getattr_static(owner.kind, name, None)
        if name in owner.fields and not isinstance(member, property):
            return owner.fields[name]
        if isinstance(member, property | functools.cached_property):
            return self.call(member.fget if isinstance(member, property) else member.func, [owner], {})
        if isinstance(member, FunctionType):
            return self._bound_to(owner, member)
        if isinstance(member, staticmethod):
            return member.__func__
        if member is None or hasattr(member, "__get__"):
            raise Unsupported(f"`.{name}` of a {describe(owner)}")
        return member

    def _bound_to(self, owner: Record, method: FunctionType) -> Function:
        return Function(lambda *arguments, **keywords: self.call(method, [owner, *arguments], keywords))

    def _Call(self, node: ast.Call) -> Value:
        if is_super(node):
            if isinstance(parent := self.parent(), Super):
                raise Unsupported("super() other than to call a method at once")
            return parent
        named = keywords_of(node)
        method = node.func.attr if isinstance(node.func, ast.Attribute) else None
        called = node.func.value if isinstance(node.func, ast.Attribute) else node.func
        callee = self.parent() if is_super(called) else self.peek(called)
        arguments = []
        for argument in node.args:
            arguments += (
                fixed_items(self.arranged(self.peek(argument.value), order_matters=True))
                if isinstance(argument, ast.Starred)
                else [self.peek(argument)]
            )
        keywords = map_values(self.peek, named)
        if method is None:
            result = self.call(callee, arguments, keywords)
        else:
            result = self.split(lambda owner: self._call_method(owner, method, arguments, keywords), callee)
        # The result may hold on to a container that was passed, which then must not change any more.
        if (
            not is_scalar(result)
            and not _makes_anew(callee, method)
            and (method or keywords or not _keeps_no_reference(callee, arguments))
        ):
            owner = [called] if method and isinstance(callee, Record) else []
            if isinstance(callee, Super) and self.frame.receiver:
                self.frame.disown(self.frame.receiver)
            for passed in (*owner, *node.args, *named.values()):
                self.frame.disown_place(passed)
        return result

    def parent(self) -> Value:
        kind, owner = (
            self.frame.find("__class__"),
            self.frame.find(self.frame.function.__code__.co_varnames[0]),
        )
        return Super(cast(type, kind), owner) if isinstance(owner, Record) else super(kind, owner)

    def _call_method(
        self, owner: Value, name: str, arguments: list[Value], keywords: dict[str, Value]
    ) -> Value:
        varies = any(map(is_symbolic, (owner, *arguments, *keywords.values())))
        if is_array(owner) and not keywords and varies:
            return self.numpy.method(owner, name, arguments)
        kind = family(owner)
        method = tuple if name == "_replace" and kind and is_named_tuple(kind) else kind, name
        if method in METHODS and (varies or is_mutable(owner)):
            return self.modelled(METHODS, method, [owner, *arguments], keywords)
        return self.call(self._attribute(owner, name), arguments, keywords)


_NEVER_RETURNS: Value = object()


def _makes_anew(owner: Value, method: str | None) -> bool:
    """Whether the call is numpy's, and returns a new array of numbers."""
    of_numpy = getattr(owner, "__name__", None) == "numpy" or isinstance(owner, Array)
    return of_numpy and method not in (None, "asarray")


def _keeps_no_reference(callee: Value, arguments: list[Value]) -> bool:
    """A shallow copy of an object shares its fields."""
    if callee is copy.copy and any(isinstance(each, Record) for each in arguments):
        return False
    return is_among(callee, _KEEP_NO_REFERENCE)


def is_scalar(value: Value) -> bool:
    return all(family(option) in _SCALARS for option in forms_of(value))


def bound_arguments(
    signature: inspect.Signature, arguments: list[Value], keywords: dict[str, Value]
) -> dict[str, Value]:
    bound = natively(signature.bind, *arguments, **keywords)
    bound.apply_defaults()
    return dict(bound.arguments)
