"""The `EditingRules` of TFLite."""

from collections.abc import Callable, Sequence

from netwright.errors import EditError
from netwright.graph import Attribute, Model, Node, Tensor, TensorType, Type, Value
from netwright.graph.types import element_type
from netwright.ops.rules import TypeOf
from netwright.ops.specs import Arity, OperatorSpec
from netwright.ops.tflite import bodies
from netwright.ops.tflite.bodies import empty_body, fed_by_output, fed_inputs
from netwright.ops.tflite.effects import (
    carries_numbers,
    dtype_source,
    reads_shape,
    shape_inputs,
    shape_sources,
    shapes_depend_on,
)
from netwright.ops.tflite.limits import node_misfit, type_misfit
from netwright.ops.tflite.shapes import output_shape

__all__ = [
    "carries_numbers",
    "dtype_source",
    "empty_body",
    "fed_by_output",
    "fed_inputs",
    "node_misfit",
    "reads_shape",
    "shape_inputs",
    "shape_sources",
    "shapes_depend_on",
    "type_misfit",
]

IDENTITY = "CAST"  # to the type that it has, since there is no operator that only copies
CONSTANT = ""
LISTS_TENSORS = True


def same_domain(one: str, other: str) -> bool:
    return one == other


def version_to_import(domain: str) -> int:
    return 0


def constant_attribute(node: Node | None, tensor: Tensor) -> Attribute:
    raise EditError("TFLite has no operator that is a constant.")


def initializers_are_inputs(model: Model) -> bool:
    return False


def has_effects(node: Node) -> bool:
    """An operator without outputs is there to change a variable or a table."""
    return not node.outputs


def converts(node: Node) -> bool:
    return not node.domain and node.op_type in ("QUANTIZE", "DEQUANTIZE")


def usual_outputs(node: Node, spec: OperatorSpec | None) -> int:
    count = node.attribute("num_splits") or node.attribute("num")
    if spec and count:
        return int(count.value)
    if spec and node.op_type.endswith("WHILE"):
        return len(node.inputs)
    return sum(each.arity is not Arity.OPTIONAL for each in spec.outputs) if spec else 1


def infer(
    model: Model, node: Node, type_of: TypeOf, data_of: Callable[[Value], Tensor | None]
) -> Sequence[Type | None]:
    def output_type(position: int) -> Type | None:
        if node.subgraphs:
            return bodies.output_type(node, position, type_of)
        source = dtype_source(model, node, position)
        dtype = element_type(type_of(source[0])) if isinstance(source, list) else source
        return (
            TensorType(dtype, None if node.domain else output_shape(node, position, type_of, data_of))
            if dtype
            else None
        )

    return [output_type(position) for position in range(len(node.outputs))]
