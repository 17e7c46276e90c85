"""Copies of elements that share all that cannot change: tensors, attributes, and what they were read from."""

from dataclasses import replace
from typing import Any, TypeVar

from netwright.graph import Attribute, Element, Function, Graph, Node, Value
from netwright.progress import Progress

Copied = TypeVar("Copied", bound=Element)


class Copier:
    """The copies know nothing of their uses and producers until they are attached to a model."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self.copies: dict[Any, Any] = {None: None}
        """What stands for each element. Enter graphs and values beforehand, to have the copies use those."""

    def graph(self, graph: Graph, owner: Node | None = None) -> Graph:
        if isinstance(graph, Function):
            function = Function(graph.name, graph.domain, graph.overload, graph.opsets)
            function.parameters, function.defaults = graph.parameters, graph.defaults
            copy: Graph = function
        else:
            copy = Graph(graph.name, self.copies[graph.outer], owner)
        self._enter(graph, copy)
        copy.nodes += map(self.node, graph.nodes)
        for role in "inputs", "outputs", "initializers", "mentioned":
            getattr(copy, role).extend(map(self.value, getattr(graph, role)))
        return copy

    def node(self, node: Node) -> Node:
        if not len(self.copies) & 127:
            self._progress(0)
        copy = self._enter(node, Node(node.name, node.op_type, node.domain, node.overload, self.copies[node.graph]))
        copy.inputs = tuple([value and self.value(value) for value in node.inputs])
        copy.outputs = tuple([value and self.value(value) for value in node.outputs])
        copy.attributes = (
            tuple(self._attribute(each, copy) for each in node.attributes) if node.subgraphs else node.attributes
        )
        return copy

    def value(self, value: Value) -> Value:
        copy: Value | None = self.copies.get(value)
        if copy is None:
            copy = self._enter(value, Value(value.name, self.copies[value.graph]))
            copy.tensor, copy.declared_type = value.tensor, value.declared_type
        return copy

    def _attribute(self, attribute: Attribute, owner: Node) -> Attribute:
        return with_graphs(attribute, [self.graph(each, owner) for each in attribute.graphs])

    def _enter(self, element: Copied, copy: Copied) -> Copied:
        copy.source, copy.edited_notes = element.source, element.edited_notes
        self.copies[element] = copy
        return copy


def with_graphs(attribute: Attribute, graphs: list[Graph]) -> Attribute:
    if not graphs:
        return attribute
    return replace(attribute, value=tuple(graphs) if attribute.kind.is_list else graphs[0])
