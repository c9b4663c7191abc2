"""A bound such as `3*k*log2(n) + 2` as a real number, in sizes that may be anything. It reads as `proofs/bounds.py` does."""

import ast
from collections.abc import Mapping
from fractions import Fraction
from functools import reduce

from proofs.every_n.logic import functions
from proofs.every_n.logic.terms import Number, Term, number
from proofs.every_n.reading import operators
from proofs.every_n.reading.context import Context
from proofs.every_n.reading.values import Scalar, Value, are_numbers, scalar
from proofs.translation.values import Untranslatable


def bound_of(bound: object, parameters: Mapping[str, Value]) -> tuple[Number, Term]:
    """Its value, and where it may be undefined. It is known to be well formed."""
    text, context = str(bound).strip().replace("^", "**"), Context(True, lambda: None)

    def value(node: ast.expr) -> Number:
        match node:
            case ast.Constant(int(whole)):
                return number(whole)
            case ast.Constant(float()):
                return number(Fraction(ast.get_source_segment(text, node) or ""))
            case ast.Name(name) if are_numbers(parameters.get(name)):
                own = scalar(parameters[name])
                if own.kind is not float:
                    return own.value
                if own.value.constant is not None:  # as it is written, not as it is stored
                    return number(Fraction(str(float(own.value.constant))))
            case ast.UnaryOp(sign, operand):
                return value(operand) * (-1 if isinstance(sign, ast.USub) else 1)
            case ast.BinOp(left, op, right) if not isinstance(op, ast.Pow) or value(right).is_whole:
                operands = Scalar(value(left), Fraction), Scalar(value(right), Fraction)
                return scalar(operators.operate(context, op, *operands)).value
            case ast.Call(ast.Name("log2" | "log"), [argument, *base]):
                return operators.logarithm(context, value(argument), value(base[0]) if base else number(2))
            case ast.Call(ast.Name("ln"), [argument]):
                return operators.logarithm(context, value(argument), None)
            case ast.Call(ast.Name("floor" | "ceil" as name), [argument]):
                return (functions.floor if name == "floor" else functions.ceil)(value(argument))
            case ast.Call(ast.Name("min" | "max" as name), arguments):
                return reduce(functions.smaller if name == "min" else functions.larger, map(value, arguments))
        raise Untranslatable(f"cannot translate for every n `{ast.unparse(node)}` in the bound.")

    result = value(ast.parse(text, mode="eval").body)
    return result, context.fails
