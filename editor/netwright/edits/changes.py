"""What a run of primitives means for a view."""

from __future__ import annotations

from collections.abc import Iterable

from netwright.edits import primitives as p
from netwright.graph import Element, Graph, Node, Value


class Change:
    """What an edit, an undo or a redo touched. Some of it may no longer be in the model."""

    def __init__(self) -> None:
        self.nodes: set[Node] = set()
        """Added, removed or changed in any way, with all that their subgraphs brought or took along."""
        self.values: set[Value] = set()
        """Renamed, retyped, given other data or notes, added to or removed from inputs, outputs or initializers."""
        self.rewired: set[Graph] = set()
        """The graphs whose boxes, wires or node order differ, and outer ones whose values they take or let go."""
        self.cosmetic = True
        """Whether only names or notes changed."""

    @classmethod
    def of(cls, primitives: Iterable[p.Primitive]) -> Change:
        change = cls()
        for primitive in primitives:
            change._add(primitive)
        return change

    def _add(self, primitive: p.Primitive) -> None:
        if isinstance(primitive, p.SetType | p.SetTensor | p.SetQuantization):
            self.values.add(primitive.value)
        elif isinstance(primitive, p.Rename | p.SetNotes):
            self._note(primitive.element)
            return
        elif isinstance(primitive, p.SetHeader):
            if primitive.field not in ("opsets", "format_version"):
                return
        else:
            self._restructure(primitive)
        self.cosmetic = False

    def _note(self, element: Element) -> None:
        if isinstance(element, Node):
            self.nodes.add(element)
        elif isinstance(element, Value):
            self.values.add(element)

    def _restructure(self, primitive: p.Primitive) -> None:
        old, new = primitive.old, primitive.new
        match primitive:
            case p.SetAttributes(node):
                self.nodes.add(node)
                if not node.inputs:  # a constant's data is among its attributes
                    self.values.update(value for value in node.outputs if value)
                before, after = ({graph for each in side for graph in each.graphs} for side in (old, new))
                for graph in before ^ after:
                    self._rewire(node.graph, graph.captures())
                    self._whole(graph)
            case p.SetOperator(node) | p.SetOutputs(node):
                self.nodes.add(node)
                self.rewired.add(node.graph)
            case p.SetInputs(node):
                self.nodes.add(node)
                self._rewire(node.graph, set(old) ^ set(new))
            case p.SpliceNodes(graph):
                for node in old + new:
                    self.nodes.add(node)
                    self._rewire(graph, node.values_read())
                    for inner in node.subgraphs:
                        self._whole(inner)
            case p.MoveNodes(graph):
                self.rewired.add(graph)
            case p.SpliceValues(graph):
                self.values.update(old + new)
                self._rewire(graph, old + new)
            case p.SpliceFunctions() | p.SpliceSideGraphs():
                for graph in old + new:
                    self._whole(graph)

    def _rewire(self, graph: Graph, values: Iterable[Value | None]) -> None:
        self.rewired.add(graph)
        for value in values:
            inner = graph
            while value and inner is not value.graph and inner.outer:
                if inner.owner:
                    self.nodes.add(inner.owner)
                inner = inner.outer
                self.rewired.add(inner)

    def _whole(self, root: Graph) -> None:
        for graph in root.walk():
            self.rewired.add(graph)
            self.nodes.update(graph.nodes)
            self.values.update(graph.inputs, graph.outputs, graph.initializers)
