"""How operators are wired to their subgraphs."""

from collections.abc import Callable

from netwright.graph import Graph, Node, Type, Value
from netwright.graph.types import either_type
from netwright.ops.rules import TypeOf

_LOOPS = ("WHILE", "STABLEHLO_WHILE")
_CHOICES = ("IF", "STABLEHLO_CASE")
_CALLS = (*_LOOPS, *_CHOICES, "CALL", "STABLEHLO_COMPOSITE")
"""The others call their subgraph on single elements."""


def runs_one_subgraph(node: Node) -> bool:
    return node.op_type in _CALLS and node.op_type not in _LOOPS


def fed_inputs(node: Node, position: int) -> list[Value]:
    at = position - (node.op_type in _CHOICES)
    if at < 0 or node.op_type not in _CALLS:
        return []
    return [value for graph in node.subgraphs for value in graph.inputs[at : at + 1]]


def _results(node: Node) -> list[Graph]:
    """The subgraphs whose outputs are the node's."""
    condition = node.attribute("cond")
    return [graph for graph in node.subgraphs if not (condition and graph is condition.value)] * (
        node.op_type in _CALLS
    )


def fed_by_output(graph: Graph, position: int) -> list[Value]:
    node = graph.owner
    if node is None or graph not in _results(node):
        return []
    again = fed_inputs(node, position) if node.op_type in _LOOPS else []
    return [*filter(None, node.outputs[position : position + 1]), *again]


def output_type(node: Node, position: int, type_of: TypeOf) -> Type | None:
    sources = [value for graph in _results(node) for value in graph.outputs[position : position + 1]]
    if node.op_type in _LOOPS:
        sources += filter(None, node.inputs[position : position + 1])
    return either_type([type_of(value) for value in sources])


def empty_body(node: Node, attribute: str, type_of: TypeOf, name: Callable[[str], str]) -> Graph:
    graph = Graph(attribute, None, node)
    for outer in node.inputs[node.op_type in _CHOICES :] if node.op_type in _CALLS else ():
        value = Value(name(f"{outer.name if outer else 'value'}_in"), graph)
        if outer:
            value.declared_type, value.quantization = type_of(outer), outer.quantization
        graph.inputs.append(value)
    return graph


def port_counts(node: Node, graph: Graph) -> tuple[int, int] | None:
    """How many inputs and outputs `graph` must have as a subgraph of `node`, if that can be told."""
    if node.op_type not in _CALLS:
        return None
    return len(node.inputs) - (node.op_type in _CHOICES), len(node.outputs) if graph in _results(node) else 1
