"""One of two graphs that are being matched: what its nodes are and how they are wired, without names or order."""

from collections import Counter, defaultdict
from itertools import chain

from netwright.analysis.diff.labels import Labels
from netwright.graph import Graph, Node, Value
from netwright.progress import Progress, paced


class Side:
    def __init__(self, graph: Graph, labels: Labels, progress: Progress) -> None:
        nodes = [node for node in graph.nodes if node not in labels.constant_nodes]
        self.unpaired = dict(zip(nodes, range(len(nodes)), strict=True))
        """With their positions."""
        self.operator = labels.operator
        self.label: dict[Node, int] = {}
        """Of the operator, the attributes and the weights."""
        self.weighted: list[Node] = []
        self.sources: dict[Node, list[Value]] = {}
        """What each node reads, but for constants."""
        self.users: defaultdict[Value, list[Node]] = defaultdict(list)
        constants, users, node_operator, attributes = labels.constants, self.users, labels.operator, labels.attributes
        for node in paced(nodes, progress):
            sources = self.sources[node] = []
            weights = []
            for value in values_read(node) if node.subgraphs else node.inputs:
                if value in constants:
                    weights.append((len(sources), labels.tensor(constants[value])))
                elif value:
                    sources.append(value)
                    users[value].append(node)
            self.label[node] = hash((node_operator(node), attributes(node), *weights))
            if weights:
                self.weighted.append(node)
        self.use_counts = Counter([value.producer for value in chain(graph.outputs, *self.sources.values())])
        """How often the results of each node are read, by nodes or as outputs."""

    def labelled(self, nodes: list[Node]) -> list[tuple[int, Node]]:
        """Those that are unpaired, each after its label."""
        return [(self.label[node], node) for node in nodes if node in self.unpaired]

    def dead_ends(self) -> list[Node]:
        return [node for node in self.unpaired if not self.use_counts[node]]

    def unpaired_above(self, start: Node, count: int) -> dict[Node, int]:
        """`start` and the nearest unpaired nodes that lead to it, `count` at most, with their distances."""
        found, waiting = {start: 0}, [start]
        for node in waiting:  # it grows
            for value in self.sources[node][:count]:
                if value.producer in self.unpaired and value.producer not in found and len(found) < count:
                    found[value.producer] = found[node] + 1
                    waiting.append(value.producer)
        return found


def values_read(node: Node) -> list[Value | None]:
    """Its inputs, and then what its subgraphs capture, in an order that their wiring decides and not their listing."""
    captured: dict[Value | None, None] = {}
    for attribute in sorted(node.attributes, key=lambda each: each.name):
        for graph in attribute.graphs:
            seen: set[Node] = set()
            waiting: list[Value | None] = [*graph.outputs]
            while waiting:
                if (value := waiting.pop()) and value.graph is not graph:
                    captured[value] = None
                elif value and (inner := value.producer) and inner not in seen:
                    seen.add(inner)
                    waiting += values_read(inner) if inner.subgraphs else inner.inputs
    return [*node.inputs, *captured]
