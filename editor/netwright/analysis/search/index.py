"""What a search looks through."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from netwright.analysis.groups.namespaces import module_name, namespace_reader
from netwright.graph import Graph, Kind, Model, Node, Type, Value
from netwright.ops.catalog import constant_of
from netwright.progress import Progress, ignore_progress, paced

KINDS = ("node", "value", "weight", "input", "output")
_WORDED = (Kind.INT, Kind.FLOAT, Kind.STRING)


class Match(NamedTuple):
    graph: Graph
    elements: tuple[Node | Value, ...]
    """One node or value, or the nodes of a chain in order."""


class Index:
    """The nodes and values of all graphs as they were when it was built. It knows each by its position."""

    def __init__(self, model: Model, types: Mapping[Value, Type], progress: Progress = ignore_progress) -> None:
        self.elements: list[Node | Value] = []
        self.names: list[str] = []
        """In lower case, as are the operators and the names of attributes."""
        self.positions: dict[Node | Value, int] = {}
        self.operators: dict[str, list[int]] = defaultdict(list)
        self.modules: dict[str, list[int]] = defaultdict(list)
        """The nodes whose metadata names their module, as other nodes' names do."""
        self.attributes: dict[tuple[str, tuple[object, ...] | None], list[int]] = defaultdict(list)
        """By name and items. Tensors and graphs have None for items."""
        self.types: dict[Type, list[int]] = defaultdict(list)
        self.kinds: dict[str, set[int]] = {kind: set() for kind in KINDS}
        self.producers: dict[int, int] = {}
        self.constant_nodes: set[int] = set()
        self._matches: dict[int, Match] = {}
        for graph in model.graphs():
            progress(0)
            first = len(self.elements)
            for value in graph.inputs:
                self._add_value(model, value, types)
            nodes = list(graph.nodes)
            read_namespace = namespace_reader(model, nodes)
            for node in paced(nodes, progress, stride=64):
                self._add_node(model, node, types)
                if read_namespace:
                    self.modules[module_name(read_namespace(node)).lower()].append(self.positions[node])
            for value in paced([*graph.initializers, *graph.outputs], progress):
                if value.graph is graph:
                    self._add_value(model, value, types)
            for kind, values in ("input", graph.inputs), ("output", graph.outputs):
                self.kinds[kind].update(at for value in values if (at := self.positions.get(value, -1)) >= first)

    def matches(self, positions: list[int]) -> list[Match]:
        """Those made are kept, since the next keystroke mostly asks for them again."""
        made, elements = self._matches, self.elements
        made |= {at: Match(elements[at].graph, (elements[at],)) for at in positions if at not in made}
        return [made[at] for at in positions]

    def _add(self, element: Node | Value, kind: str) -> int:
        at = self.positions[element] = len(self.elements)
        self.elements.append(element)
        self.names.append(element.name.lower())
        self.kinds[kind].add(at)
        return at

    def _add_node(self, model: Model, node: Node, types: Mapping[Value, Type]) -> None:
        for value in node.inputs:
            if value and value.producer is None and value.graph is node.graph:
                self._add_value(model, value, types)
        at = self._add(node, "node")
        self.operators[node.op_type.lower()].append(at)
        for attribute in node.attributes:
            items = attribute.items if attribute.kind.item in _WORDED else None
            self.attributes[attribute.name.lower(), items].append(at)
        for value in filter(None, node.outputs):
            self._add_value(model, value, types)
            self.producers[self.positions[value]] = at
            if self.positions[value] in self.kinds["weight"]:
                self.constant_nodes.add(at)

    def _add_value(self, model: Model, value: Value, types: Mapping[Value, Type]) -> None:
        if value in self.positions:
            return
        at = self._add(value, "value")
        tensor = constant_of(model, value)
        if tensor:
            self.kinds["weight"].add(at)
        if found := tensor.type if tensor else types.get(value) or value.type:
            self.types[found].append(at)
