"""What the jobs ask of a node or a dimension, time and again."""

from typing import Any

from netwright.analysis.onnx.sizes import Sizes
from netwright.graph import Dim, Node
from netwright.ops.onnx.domains import canonical

SIZE_READERS = ("Shape", "Size")
"""The operators that look only at the shape of their input."""


def is_symbol(dim: Dim) -> bool:
    """Whether it is a name that stands for one size, as against what exporters write when they know nothing."""
    return isinstance(dim, str) and Sizes().stated(dim) is not None


def operator_of(node: Node | None) -> str:
    """The name of an operator of the default domain, and "" for any other."""
    return node.op_type if node and not canonical(node.domain) else ""


def setting(node: Node, name: str, default: Any = None) -> Any:
    """The value of an attribute. It is None for one that comes from a function's caller."""
    attribute = node.attribute(name)
    return default if attribute is None else attribute.value
