"""The inputs that jobs ask about, and the answers that they assume."""

from collections.abc import Mapping
from typing import TypeVar

from netwright.errors import EditError
from netwright.graph import Dim, Model, Shape, TensorType, Value
from netwright.text import quoted

Answer = TypeVar("Answer")


def is_fixed(dim: Dim) -> bool:
    return isinstance(dim, int) and dim >= 0


def tensor_shape(value: Value) -> Shape:
    """Empty for what has no stored dimensions."""
    return (value.declared_type.shape or ()) if isinstance(value.declared_type, TensorType) else ()


def by_input(model: Model, by_name: Mapping[str, Answer]) -> dict[Value, Answer]:
    inputs = {value.name: value for value in reversed(model.graph.required_inputs())}
    if unknown := [name for name in by_name if name not in inputs]:
        raise EditError(f"The model has no input named {quoted(str(unknown[0]))}.")
    return {inputs[name]: answer for name, answer in by_name.items()}


def likely_batch_axes(model: Model) -> dict[Value, int]:
    """The first dimension of the first input, and of every other input where it is as large."""
    shapes = {value: shape for value in model.graph.required_inputs() if (shape := tensor_shape(value))}
    if not shapes:
        raise EditError("No input of the model has a dimension that could be the batch.")
    batch = next(iter(shapes.values()))[0]
    return {value: 0 for value, shape in shapes.items() if shape[0] == batch}


def likely_connections(model: Model, other: Model) -> dict[str, str]:
    """For inputs of `other`, the output of that name, or for the only input the only output."""
    outputs = {value.name for value in model.graph.outputs}
    inputs = [value.name for value in other.graph.required_inputs()]
    if len(inputs) == len(outputs) == 1:
        return dict(zip(inputs, outputs, strict=True))
    return {name: name for name in inputs if name in outputs}
