"""Setting a value's quantization, and taking the conversions off a model's boundary."""

from typing import Any

import numpy as np

from netwright.edits import literals, wires, wiring
from netwright.edits import primitives as p
from netwright.edits.history import Step
from netwright.edits.stale.erasing import store
from netwright.errors import EditError
from netwright.graph import DTYPES, ArrayTensor, Graph, Node, Quantization, Tensor, Value
from netwright.graph.types import element_type, shape_of, with_dtype
from netwright.ops.catalog import editing_rules
from netwright.ops.fitting import UnfitError
from netwright.text import counted, quoted


def set_quantization(step: Step, value: Value, scales: Any, zero_points: Any = None, axis: int | None = None) -> None:
    old = value.quantization
    with literals.refusing(f"Cannot set the quantization of {quoted(value.name)}"):
        new = None if scales is None else _made(value, scales, zero_points, axis)
        if new and (misfit := new.misfit(shape_of(value.type))):
            raise UnfitError(misfit)
    step.label = f"{'Set' if new else 'Remove'} the quantization of {quoted(value.name)}"
    if new != old:
        step.do(p.SetQuantization(value, old, new))


def _made(value: Value, scales: Any, zero_points: Any, axis: int | None) -> Quantization:
    old = value.quantization or Quantization()
    dtype = element_type(value.type) or ""
    if value.quantization is None and (dtype not in DTYPES or DTYPES[dtype].family != "int"):
        raise UnfitError(f"it holds {dtype or 'values of no known type'}, not integers")
    if axis is not None and type(axis) is not int:
        raise UnfitError("the axis is a whole number")
    numbers = literals.tensor_from(scales, "float32").numpy().ravel()
    if not numbers.size or not (np.isfinite(numbers) & (numbers > 0)).all():
        raise UnfitError("each scale is a number above 0")
    if old.blocks and axis is None and numbers.size == old.blocks.scales.size:
        given = (
            old.blocks.zero_points
            if zero_points is None
            else _like(zero_points, old.blocks.zero_points, old.blocks.scales)
        )
        return old._replace(
            blocks=old.blocks._replace(scales=_like(numbers, old.blocks.scales, old.blocks.scales), zero_points=given)
        )
    if zero_points is None:
        zero_points = list(old.zero_points) if len(old.scales) == numbers.size and old.zero_points else 0
    zeros = literals.tensor_from(zero_points, dtype if dtype in DTYPES and DTYPES[dtype].family == "int" else "int64")
    points = tuple(zeros.numpy().astype(np.int64).ravel().tolist())
    axis = old.axis if axis is None else axis + len(shape_of(value.type) or ()) * (axis < 0)
    return Quantization(
        tuple(numbers.tolist()), points * numbers.size if len(points) == 1 else points, axis if numbers.size > 1 else 0
    )


def _like(data: Any, old: Tensor | None, scales: Tensor) -> Tensor:
    values = literals.tensor_from(data, old.dtype if old else "int32").numpy()
    return ArrayTensor(values.reshape(scales.shape) if values.size == scales.size else values)


def strip_boundary_quantization(step: Step) -> None:
    model = step.model
    counts = [0, 0]
    for graph in dict.fromkeys((model.graph, *(each.graph for each in model.signatures))):
        counts[0] += sum(_strip_input(step, value) for value in dict.fromkeys(graph.inputs))
        counts[1] += sum(_strip_output(step, graph, value) for value in dict.fromkeys(graph.outputs))
    if not any(counts):
        raise EditError("No float input is only quantized, and no float output is only dequantized.")
    step.label = f"Make {counted(counts[0], 'input')} and {counted(counts[1], 'output')} integer"


def _conversion(step: Step, node: Node | None) -> tuple[Value, Value] | None:
    """What the node converts, and to what."""
    if node and editing_rules(step.model.format).converts(node) and len(node.inputs) == len(node.outputs) == 1:
        source, result = node.inputs[0], node.outputs[0]
        return (source, result) if source and result else None
    return None


def _is_float(value: Value) -> bool:
    dtype = DTYPES.get(element_type(value.type) or "")
    return dtype is not None and dtype.family == "float"


def _strip_input(step: Step, value: Value) -> bool:
    """The input stays, with the type of what it was converted to."""
    users = list(dict.fromkeys(value.uses))
    results = [found[1] for node in users if (found := _conversion(step, node))]
    forms = {(element_type(each.type), each.quantization) for each in results}
    if len(results) < len(users) or len(forms) != 1 or value.returned_by or any(each.returned_by for each in results):
        return False
    dtype, quantization = forms.pop()
    if not (_is_float(value) and value.type and dtype and quantization):
        return False
    store(step, value, with_dtype(value.type, dtype))
    step.do(p.SetQuantization(value, value.quantization, quantization))
    for result in results:
        wiring.redirect(step, result.uses, result, value)
    wiring.remove_nodes(step, users)
    return True


def _strip_output(step: Step, graph: Graph, value: Value) -> bool:
    found = _conversion(step, node := value.producer)
    if not (node and found and _is_float(value)) or _is_float(source := found[0]):
        return False
    if source.producer is None or source.returned_by:
        return False
    wires.replace_output(step, graph, value, source)
    if not value.needed:
        wiring.remove_nodes(step, [node])
    return True
