"""Symbolic dimensions as numbers."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from netwright.graph import Model, TensorType

_FORMULA = re.compile(r"(?!.*\b\d+[^\W\d])[\w\s()+\-*/%,]{1,400}")
"""Python's parser warns about some other texts, such as `1if`."""
_OPERATIONS: dict[type | str, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: Fraction,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.USub: operator.neg,
    "floor": math.floor,
    "ceiling": math.ceil,
    "mod": operator.mod,
    "min": min,
    "max": max,
}


def input_symbols(model: Model) -> list[str]:
    """The names of the symbolic dimensions of the model's inputs, without those that are formulas of others."""
    shapes = [value.type.shape or () for value in model.graph.inputs if isinstance(value.type, TensorType)]
    names = dict.fromkeys(dim for shape in shapes for dim in shape if isinstance(dim, str))
    plain = dict.fromkeys(filter(str.isidentifier, names), 1)
    return [name for name in names if name in plain or name.isdigit() or evaluate(name, plain) is None]


def evaluate(formula: str, symbols: Mapping[str, int]) -> int | None:
    """The value of a dimension such as `floor(height/2) + 1`, or None if it depends on anything else."""

    def value(part: ast.expr) -> Any:
        match part:
            case ast.Constant(int(number)):
                return number
            case ast.Name(name):
                return symbols[name]
            case ast.BinOp(left, operation, right):
                return _OPERATIONS[type(operation)](value(left), value(right))
            case ast.UnaryOp(operation, operand):
                return _OPERATIONS[type(operation)](value(operand))
            case ast.Call(ast.Name(name), arguments):
                return _OPERATIONS[name.lower()](*map(value, arguments))
        raise KeyError(part)

    if not _FORMULA.fullmatch(formula):
        return None
    try:
        result = value(ast.parse(formula, mode="eval").body)
    except (SyntaxError, KeyError, TypeError, ZeroDivisionError):
        return None
    return int(result) if result == int(result) else None
