"""How If, Loop, Scan and SequenceMap are wired to their subgraphs."""

from collections.abc import Callable

from netwright.graph import Graph, Node, SequenceType, TensorType, Type, Value
from netwright.graph.types import either_type, shape_of, with_shape
from netwright.ops.rules import TypeOf


def _carried(node: Node) -> int:
    """How many values go from one iteration to the next."""
    if node.op_type == "Loop":
        return max(len(node.inputs) - 2, 0)
    scanned = node.attribute("num_scan_inputs")
    return max(len(node.inputs) - scanned.value, 0) if scanned and isinstance(scanned.value, int) else 0


def _leading_outputs(node: Node) -> int:
    """The outputs of the body that the node keeps to itself: a loop's condition."""
    return int(node.op_type == "Loop")


def fed_inputs(node: Node, position: int) -> list[Value]:
    if node.op_type == "Loop" and position < 2:  # the count and the condition have types of their own inside
        return []
    return [value for graph in node.subgraphs for value in graph.inputs[position : position + 1]]


def fed_by_output(graph: Graph, position: int) -> list[Value]:
    node = graph.owner
    if node is None or (position := position - _leading_outputs(node)) < 0:
        return []
    fed = [value for value in node.outputs[position : position + 1] if value]
    if position < _carried(node):
        fed += fed_inputs(node, position + 2 * _leading_outputs(node))
    return fed


def output_type(node: Node, position: int, type_of: TypeOf) -> Type | None:
    at = position + _leading_outputs(node)
    given = [type_of(graph.outputs[at]) if at < len(graph.outputs) else None for graph in node.subgraphs]
    first = next((each for each in given if each), None)
    if first is None or node.op_type not in ("If", "Loop", "Scan", "SequenceMap"):
        return None
    if node.op_type == "SequenceMap":
        return SequenceType(first)
    if node.op_type == "If":
        return either_type(given)
    if position < _carried(node):
        initial = node.inputs[at + _leading_outputs(node)]
        return either_type([first, type_of(initial) if initial else None])
    shape = shape_of(first)
    if shape is None:
        return first
    return with_shape(first, (None,) * (len(shape) + 1) if node.attribute("scan_output_axes") else (None, *shape))


def empty_body(node: Node, attribute: str, type_of: TypeOf, name: Callable[[str], str]) -> Graph:
    graph = Graph(attribute, node.graph, node)

    def add_input(base: str, declared: Type | None) -> Value:
        value = Value(name(base), graph)
        value.declared_type = declared
        graph.inputs.append(value)
        return value

    if node.op_type == "Loop":
        add_input("iteration", TensorType("int64", ()))
        graph.outputs.append(add_input("condition", TensorType("bool", ())))
    if node.op_type in ("Loop", "Scan", "SequenceMap"):
        for outer in node.inputs[2 * _leading_outputs(node) :]:
            given = type_of(outer) if outer else None
            given = given.element if node.op_type == "SequenceMap" and isinstance(given, SequenceType) else given
            add_input(f"{outer.name if outer else 'value'}_in", given and with_shape(given, None))
    return graph
