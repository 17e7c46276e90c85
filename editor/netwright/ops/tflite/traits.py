"""The parts that operators play in the picture and in computing shapes."""

from netwright.graph import Node, Tensor
from netwright.ops.tflite import effects
from netwright.ops.traits import Trait


def constant(node: Node) -> Tensor | None:
    """No operator is a constant: a tensor has its data itself."""
    return None


def fused(node: Node) -> str:
    activation = None if node.domain else node.attribute("fused_activation_function")
    return str(activation.value) if activation and activation.value != "NONE" else ""


def trait(node: Node) -> Trait | None:
    if effects.reads_shape(node):
        return Trait.READS_SHAPE
    if not node.domain and node.op_type == "FILL":
        return Trait.FILLS_SHAPE
    return Trait.ARITHMETIC if effects.carries_numbers(node) else None
