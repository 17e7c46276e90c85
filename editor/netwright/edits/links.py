"""Keeps use lists, producers and name indexes in step with the wiring, for the primitives.

A node that is out of the model keeps its inputs, outputs and subgraphs, but no value knows of it.
"""

from collections.abc import Iterable

from netwright.graph import Graph, Model, Node, Value


def refresh(model: Model, values: Iterable[Value | None]) -> None:
    """A value is in the model for as long as anything mentions it."""
    index = model.value_index
    for value in values:
        if value is not None:
            graph = value.graph
            present = value.producer or value.needed or not value.dangling or value in graph.mentioned
            (index.add if present else index.discard)(value)


def use(node: Node, values: Iterable[Value | None]) -> None:
    for value in values:
        if value is not None:
            value.uses.append(node)


def stop_using(node: Node, values: Iterable[Value | None]) -> None:
    for value in values:
        if value is not None:
            if value.uses[-1] is node:  # undo takes the latest first, and there may be thousands before it
                value.uses.pop()
            else:
                value.uses.remove(node)


def produce(producer: Node | None, values: Iterable[Value | None]) -> None:
    for value in values:
        if value is not None:
            value.producer = producer


def borrow(graph: Graph, outputs: Iterable[Value]) -> None:
    for value in outputs:
        if value.graph is not graph:
            value.borrowers += (graph,)


def stop_borrowing(graph: Graph, outputs: Iterable[Value]) -> None:
    for value in outputs:
        if value.graph is not graph:
            at = value.borrowers.index(graph)
            value.borrowers = value.borrowers[:at] + value.borrowers[at + 1 :]


def attach(model: Model, node: Node) -> None:
    model.node_index.add(node)
    use(node, node.inputs)
    produce(node, node.outputs)
    refresh(model, node.inputs + node.outputs)
    for graph in node.subgraphs:
        attach_graph(model, graph)


def detach(model: Model, node: Node) -> None:
    for graph in node.subgraphs:
        detach_graph(model, graph)
    model.node_index.discard(node)
    stop_using(node, node.inputs)
    produce(None, node.outputs)
    refresh(model, node.inputs + node.outputs)


def attach_graph(model: Model, graph: Graph) -> None:
    for node in graph.nodes:
        attach(model, node)
    borrow(graph, graph.outputs)
    refresh(model, (*graph.inputs, *graph.initializers, *graph.outputs, *graph.mentioned))


def detach_graph(model: Model, graph: Graph) -> None:
    for node in reversed(graph.nodes):
        detach(model, node)
    stop_borrowing(graph, graph.outputs)
    refresh(model, graph.outputs)
    for value in graph.values():
        model.value_index.discard(value)


def exchange_graphs(model: Model, old: Iterable[Graph], new: Iterable[Graph]) -> None:
    for graph in old:
        detach_graph(model, graph)
    for graph in new:
        attach_graph(model, graph)
