"""Symbolic dimensions as numbers."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from netwright.analysis.shapes.formats import analyst
from netwright.analysis.shapes.results import TypesByCall
from netwright.graph import Dim, Model, Shape, TensorType, Value
from netwright.graph.types import is_known
from netwright.progress import Progress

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
    dims = (dim for shape in _input_shapes(model).values() for dim in shape)
    names = dict.fromkeys(dim for dim in dims if isinstance(dim, str) and is_known(dim))
    plain = dict.fromkeys(filter(str.isidentifier, names), 1)
    return [name for name in names if name in plain or name.isdigit() or evaluate(name, plain) is None]


def open_dims(model: Model) -> list[str]:
    """The `input_symbols`, and then the inputs' dimensions that have neither size nor name, as `pixels[0]`."""
    unnamed = [
        f"{value.name}[{axis}]"
        for value, shape in _input_shapes(model).items()
        for axis, dim in enumerate(shape)
        if not is_known(dim)
    ]
    return input_symbols(model) + unnamed


def sized_inputs(model: Model, dims: Mapping[str, int]) -> dict[Value, Shape]:
    """The shapes of the inputs when each of the `open_dims` has its size in `dims`."""

    def size(value: Value, axis: int, dim: Dim) -> Dim:
        if not is_known(dim):
            return dims[f"{value.name}[{axis}]"]
        return dims.get(dim, evaluate(dim, dims)) if isinstance(dim, str) else dim

    return {
        value: tuple(size(value, axis, dim) for axis, dim in enumerate(shape))
        for value, shape in _input_shapes(model).items()
    }


def types_at(model: Model, dims: Mapping[str, int], progress: Progress) -> TypesByCall:
    """With each of the `open_dims` at its size in `dims`, which tells more than symbols do. Raises `ChildError`."""
    shapes = sized_inputs(model, dims).items()
    inputs = {value: replace(value.type, shape=shape) for value, shape in shapes if isinstance(value.type, TensorType)}
    return analyst(model).infer_calls(model, inputs, progress)


def _input_shapes(model: Model) -> dict[Value, Shape]:
    types = {value: value.type for value in model.graph.inputs}
    return {value: found.shape for value, found in types.items() if isinstance(found, TensorType) and found.shape}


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
