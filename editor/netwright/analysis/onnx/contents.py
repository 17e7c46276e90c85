"""Follows the content of small tensors through the arithmetic that models do on shapes."""

import math
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from onnx import numpy_helper

from netwright.analysis.onnx.call import Call, UnknownError, fixed_shape, is_concrete
from netwright.analysis.onnx.facts import Fact, dtype_of, is_followed
from netwright.analysis.onnx.rules import slices
from netwright.analysis.onnx.sizes import Sizes
from netwright.graph import Array

_ON_NUMBERS: dict[str, Callable[..., Any]] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mul": operator.mul,
    "Div": operator.truediv,
    "Mod": operator.mod,
    "Min": min,
    "Max": max,
    "Neg": operator.neg,
    "Abs": abs,
    "Floor": math.floor,
    "Ceil": math.ceil,
    "Sqrt": math.sqrt,
    "Equal": operator.eq,
    "Less": operator.lt,
    "Greater": operator.gt,
    "LessOrEqual": operator.le,
    "GreaterOrEqual": operator.ge,
    "Not": operator.not_,
    "And": operator.and_,
    "Or": operator.or_,
}
_ON_SIZES: dict[str, Callable[..., Any]] = {
    "Add": Sizes.add,
    "Sub": Sizes.subtract,
    "Mul": Sizes.multiply,
    "Div": Sizes.divide,
    "Min": Sizes.least,
    "Max": Sizes.greatest,
    "Neg": lambda sizes, a: sizes.multiply(a, -1),
    "Equal": lambda sizes, a, b: _equal(sizes, a, b),
}


def filled(call: Call, sizes: Sizes, outputs: list[Fact]) -> list[Fact]:
    """The operator's outputs, with their content."""
    shapes, dtype = list(map(fixed_shape, outputs)), dtype_of(outputs[0])
    if not is_followed(dtype, sum(map(math.prod, shapes))):
        return outputs
    if call.operation.name == "Split":
        axis = call.attribute("axis", 0)
        parts = np.split(call.array(0), np.cumsum([shape[axis] for shape in shapes[:-1]], dtype=int), axis)
    else:
        parts = [np.array(_content(call, sizes, shapes[0]), object).reshape(shapes[0])]
    return [Fact(output.type, _items(part, dtype)) for output, part in zip(outputs, parts, strict=True)]


def _items(content: Array, dtype: str) -> tuple[Any, ...] | None:
    with np.errstate(all="raise"):
        items = tuple(_cast(item, dtype) for item in content.flat)
    return items if not items or any(item is not None for item in items) else None


def _content(call: Call, sizes: Sizes, shape: tuple[int, ...]) -> Any:
    match name := call.operation.name:
        case "Shape":
            return call.shape(0)[call.attribute("start", 0) : call.attribute("end")]
        case "Size":
            return sizes.product(call.shape(0))
        case "Constant":
            value = call.attribute(next(iter(call.attributes)))
            return numpy_helper.to_array(value).tolist() if "value" in call.attributes else value
        case "ConstantOfShape":
            value = call.attribute("value")
            return np.full(shape, 0 if value is None else numpy_helper.to_array(value).item(), object)
        case "Identity" | "Reshape" | "Squeeze" | "Unsqueeze" | "Flatten" | "Cast" | "CastLike":
            return call.items(0)
        case "Expand":
            return np.broadcast_to(call.array(0), shape)
        case "Transpose":
            return call.array(0).transpose(call.attribute("perm"))
        case "Concat":
            return np.concatenate(_arrays(call), call.attribute("axis"))
        case "Gather":
            indices = np.array(call.numbers(1), np.int64).reshape(fixed_shape(call.input(1)))
            return np.take(call.array(0), indices, call.attribute("axis", 0))
        case "Slice":
            if not all(map(is_concrete, slices(call))):
                raise UnknownError
            cuts = {axis % len(shape): slice(*cut) for axis, *cut in slices(call)}
            return call.array(0)[tuple(cuts.get(axis, slice(None)) for axis in range(len(shape)))]
        case "Range":
            return list(range(*(call.numbers(index)[0] for index in range(3))))
        case "ReduceProd" if math.prod(shape) == 1 and dtype_of(call.input(0)).startswith("int"):
            return sizes.product(call.items(0))
        case "Where":
            return np.frompyfunc(_choose, 3, 1)(*_arrays(call))
    if name not in _ON_NUMBERS or call.version < 7 or call.attribute("fmod"):
        raise UnknownError
    first, *others = _arrays(call)
    whole = dtype_of(call.input(0)).startswith("int")
    apply = np.frompyfunc(lambda *items: _compute(name, sizes, whole, items), 2 if others else 1, 1)
    return reduce(apply, others, first) if others or name in ("Min", "Max") else apply(first)


def _arrays(call: Call) -> list[Any]:
    return [call.array(index) for index in range(len(call.inputs))]


def _compute(name: str, sizes: Sizes, whole: bool, items: tuple[Any, ...]) -> Any:
    if None in items:
        return None
    if is_concrete(items) and not (whole and name == "Div"):
        return _ON_NUMBERS[name](*items)
    return _ON_SIZES[name](sizes, *items) if name in _ON_SIZES else None


def _equal(sizes: Sizes, a: Any, b: Any) -> bool | None:
    """Models test for empty inputs, such as a cache on the first step, so the answer must hold for those too."""
    if a == b:
        return True
    apart = sizes.at_most(sizes.add(a, 1), b, or_empty=True) or sizes.at_most(sizes.add(b, 1), a, or_empty=True)
    return False if apart else None


def _choose(condition: bool | None, a: Any, b: Any) -> Any:
    return None if condition is None and a != b else a if condition else b


def _cast(item: Any, dtype: str) -> Any:
    if item is None or isinstance(item, str):
        return item if dtype.startswith("int") else None
    return np.array(item).astype(dtype).item()
