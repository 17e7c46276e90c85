"""What a Constant node yields."""

import numpy as np

from netwright.graph import ArrayTensor, Kind, Node, Tensor
from netwright.ops.onnx.domains import canonical

_LITERALS = {
    ("value_int", Kind.INT): np.int64,
    ("value_ints", Kind.INTS): np.int64,
    ("value_float", Kind.FLOAT): np.float32,
    ("value_floats", Kind.FLOATS): np.float32,
    ("value_string", Kind.STRING): np.object_,
    ("value_strings", Kind.STRINGS): np.object_,
}


def constant(node: Node) -> Tensor | None:
    """None for any other node, and for a Constant whose value is missing or comes from its function's caller."""
    if node.op_type != "Constant" or canonical(node.domain):
        return None
    for attribute in reversed(node.attributes):
        if isinstance(attribute.value, Tensor) and attribute.name in ("value", "sparse_value"):
            return attribute.value
        if attribute.value is not None and (dtype := _LITERALS.get((attribute.name, attribute.kind))):
            return ArrayTensor(np.array(attribute.value, dtype))
    return None
