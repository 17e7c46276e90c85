"""Finding the nodes that give just what they take."""

from netwright.graph import Node, Value
from netwright.jobs.draft import Draft
from netwright.jobs.onnx.survey import Survey, operator_of, setting

_NEUTRAL = {"Add": (0, True), "Sub": (0, False), "Mul": (1, True), "Div": (1, False), "Pow": (1, False)}
"""The operand that changes nothing, and whether it may also come first."""
_IF_SAME_SHAPE = {"Reshape", "Flatten", "Expand", "Squeeze", "Tile", "Split"}
_MOST_READ = 4096  # elements


def passed_on(draft: Draft, node: Node, found: Survey) -> Value | None:
    """The input that the node's first output always equals, if the node does nothing else."""
    name = operator_of(node)
    if not node.inputs or not node.outputs or any(value and value.needed for value in node.outputs[1:]):
        return None
    first, result = node.inputs[0], found.tensor_type(node.outputs[0])

    def is_like(value: Value | None) -> bool:
        known = result is not None and result.shape is not None and None not in result.shape
        return known and found.tensor_type(value) == result

    def is_all(position: int, number: int) -> bool:
        tensor = draft.constant(node.inputs[position]) if position < len(node.inputs) else None
        return tensor is not None and tensor.size <= _MOST_READ and bool((tensor.numpy() == number).all())

    def is_omitted(position: int) -> bool:
        return not any(node.inputs[position : position + 1])

    if name in _NEUTRAL and len(node.inputs) == 2:
        number, either = _NEUTRAL[name]
        for at in range(1 + either):
            operand = draft.constant(node.inputs[1 - at])
            if operand and (operand.shape == () or is_like(node.inputs[at])) and is_all(1 - at, number):
                return node.inputs[at]
        return None
    match name:
        case "Identity":
            idle = True
        case "Dropout":  # before opset 7 it trains unless told not to
            idle = setting(node, "is_test", 1) == 1 and (is_omitted(2) or is_all(2, 0))
        case "Cast" | "CastLike":
            source = found.tensor_type(first)
            idle = source is not None and result is not None and source.dtype == result.dtype
        case "Concat" | "Sum" | "Mean" | "Min" | "Max":
            idle = len(node.inputs) == 1
        case "Transpose":
            order = setting(node, "perm")
            idle = bool(order) and list(order) == sorted(order)
        case "Pad":
            idle = is_all(1, 0) or set(setting(node, "pads") or ()) == {0}
        case "Slice":
            idle = is_like(first) and (is_omitted(4) or is_all(4, 1))
        case _:
            idle = name in _IF_SAME_SHAPE and is_like(first)
    return first if idle else None
