"""The `EditingRules` of ONNX."""

from onnx import defs

from netwright.graph import Attribute, Kind, Model, Node, SparseTensor, Tensor, Type
from netwright.ops.functions import FunctionSpec
from netwright.ops.onnx.bodies import empty_body, fed_by_output, fed_inputs
from netwright.ops.onnx.constants import constant
from netwright.ops.onnx.domains import canonical
from netwright.ops.onnx.effects import (
    carries_numbers,
    dtype_source,
    reads_shape,
    shape_inputs,
    shape_sources,
    shapes_depend_on,
)
from netwright.ops.onnx.inference import infer
from netwright.ops.specs import OperatorSpec

__all__ = [
    "carries_numbers",
    "dtype_source",
    "empty_body",
    "fed_by_output",
    "fed_inputs",
    "infer",
    "reads_shape",
    "shape_inputs",
    "shape_sources",
    "shapes_depend_on",
]

IDENTITY = "Identity"
CONSTANT = "Constant"
LISTS_TENSORS = False

_DEFAULT_OPSET = 21  # every supported onnxruntime runs it, which cannot be said of the newest


def same_domain(one: str, other: str) -> bool:
    return canonical(one) == canonical(other)


def version_to_import(domain: str) -> int:
    return defs.C.schema_version_map().get(domain, (1, 1))[1] if canonical(domain) else _DEFAULT_OPSET


def constant_attribute(node: Node | None, tensor: Tensor) -> Attribute:
    name, kind = ("sparse_value", Kind.SPARSE_TENSOR) if isinstance(tensor, SparseTensor) else ("value", Kind.TENSOR)
    present = node.attributes[-1] if node and node.attributes else None
    return Attribute(name, kind, tensor, source=present.source if present else None)


def usual_outputs(node: Node, spec: OperatorSpec | None) -> int:
    if isinstance(spec, FunctionSpec):
        return len(spec.outputs)
    count = spec.output_counts.start if spec else 1
    if node.op_type == "Loop":
        count = len(node.inputs) - 2
    elif node.op_type == "Split" and (parts := node.attribute("num_outputs") or node.attribute("split")):
        count = parts.value if parts.kind is Kind.INT else len(parts.items)
    elif node.op_type == "Split" and (sizes := node.inputs[-1] if len(node.inputs) > 1 else None):
        tensor = constant(sizes.producer) if sizes.producer else sizes.tensor
        count = tensor.size if tensor else count
    return max(count, 1)


def initializers_are_inputs(model: Model) -> bool:
    return model.format_version < 4


def type_misfit(given: Type) -> str:
    return ""


def node_misfit(node: Node) -> str:
    return ""


def has_effects(node: Node) -> bool:
    return False


def converts(node: Node) -> bool:
    return False
