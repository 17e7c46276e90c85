"""Hashes of each node of one graph: of itself, of all that leads to it, and of all that follows from it."""

from collections import defaultdict
from collections.abc import Mapping

from netwright.analysis.diff.labels import Labels
from netwright.analysis.shapes.order import dependency_order
from netwright.graph import Graph, Node, Value
from netwright.progress import Progress, paced

Keys = dict[Node, int]


class Signatures:
    def __init__(self, graph: Graph, labels: Labels, progress: Progress) -> None:
        self._progress = progress
        constants = labels.constants
        self.nodes = [node for node in dependency_order(graph, progress).nodes if node not in labels.constant_nodes]
        self.operator: Keys = {}
        self.local: Keys = {}
        """The operator, the attributes and the weights."""
        self.weighted: set[Node] = set()
        self.reads: dict[Node, list[tuple[int, Value]]] = {}
        """What each takes that is not a constant, with its position."""
        self.users: defaultdict[Value, list[tuple[int, Node]]] = defaultdict(list)
        for node in paced(self.nodes, progress):
            reads, weights = [], []
            for position, value in enumerate(node.values_read()):
                if value in constants:
                    weights.append((position, labels.tensor(constants[value])))
                elif value:
                    reads.append((position, value))
                    self.users[value].append((position, node))
            self.reads[node] = reads
            self.operator[node] = operator = labels.operator(node)
            self.local[node] = hash((operator, labels.attributes(node), *weights))
            if weights:
                self.weighted.add(node)

    def forward(self, own: Keys, starts: Mapping[Value, int]) -> Keys:
        """`starts` has a number for each value that comes from outside, the same in both graphs."""
        hashes: dict[Value | None, int] = dict(starts.items())
        found: Keys = {}
        for node in paced(self.nodes, self._progress):
            found[node] = key = hash((own[node], *[hashes.get(value, 0) for _, value in self.reads[node]]))
            for position, value in enumerate(node.outputs):
                hashes[value] = key + position
        return found

    def backward(self, own: Keys, ends: Mapping[Value, int]) -> Keys:
        hashes: dict[Value | None, int] = dict(ends.items())
        found: Keys = {}
        for node in paced(self.nodes[::-1], self._progress):
            found[node] = key = hash((own[node], *[hashes.get(value, 0) for value in node.outputs]))
            for position, value in self.reads[node]:
                # Uses are summed, since they have no order. The hash of a tuple is too nearly linear to be summed.
                hashes[value] = hashes.get(value, 0) + hash((key, position)) ** 2
        return found
