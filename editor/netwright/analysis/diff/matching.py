"""Finds the counterpart in an old model of each part of a new one."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from netwright.analysis.diff.labels import Labels, Operator
from netwright.analysis.diff.nodes import NodeMatcher
from netwright.analysis.diff.pairing import pairs_by_key, pairs_in_turn
from netwright.analysis.diff.pairs import Pairs
from netwright.analysis.diff.ports import Ports, pair_ports
from netwright.analysis.diff.sides import Side, values_read
from netwright.graph import Function, Graph, Model, Node, Value
from netwright.progress import Progress, ignore_progress, paced


class GraphPair(NamedTuple):
    old: Graph
    new: Graph
    inputs: Ports
    outputs: Ports


class Matching:
    """Made by `match_models`. Weights are left out: each is the counterpart of whatever stands in its place."""

    def __init__(self, old: Model, new: Model, former_names: Mapping[Value, str] | None) -> None:
        self.old, self.new = old, new
        self.labels = Labels(old, new)
        self.former_names = former_names
        self.graphs: list[GraphPair] = []
        """The main graphs first."""
        self.nodes: dict[Node, Node] = {}
        """The old one for each new one."""
        self.values: dict[Value, Value] = {}

    def former_name(self, value: Value) -> str:
        return self.former_names.get(value, value.name) if self.former_names else value.name


def match_models(
    old: Model, new: Model, former_names: Mapping[Value, str] | None = None, progress: Progress = ignore_progress
) -> Matching:
    """If `new` is `old` after edits, `former_names` has the names that renamed values had. Only reads the models."""
    matching = Matching(old, new, former_names)
    waiting: list[tuple[Graph, Graph]] = [(old.graph, new.graph), *_functions(matching)]
    waiting += zip(old.side_graphs, new.side_graphs, strict=False)
    total = max(sum(len(graph.nodes) for graph in new.graphs()), 1)
    for former, graph in waiting:  # it grows, outer graphs first
        inputs, outputs = pair_ports(former, graph, former_names) if graph is new.graph else _by_position(former, graph)
        pair = GraphPair(former, graph, inputs, outputs)
        matching.graphs.append(pair)
        matching.values.update((value, counterpart) for counterpart, value in pair.inputs)

        def pause(done: float) -> None:
            progress(len(matching.nodes) / total)

        pairs = _in_step(matching, pair, pause)
        if pairs is None:
            sides = Side(former, matching.labels, pause), Side(graph, matching.labels, pause)
            pairs = NodeMatcher(Pairs(*sides, matching.values, pause), pair.outputs, pause).match(former_names)
        matching.nodes |= pairs
        for node, counterpart in pairs.items():
            if node.subgraphs:
                waiting += pairs_by_key(_subgraphs(counterpart), _subgraphs(node), in_order=True)
    return matching


def _by_position(old: Graph, new: Graph) -> tuple[Ports, Ports]:
    return list(zip(old.inputs, new.inputs, strict=False)), list(zip(old.outputs, new.outputs, strict=False))


def _in_step(matching: Matching, pair: GraphPair, progress: Progress) -> dict[Node, Node] | None:
    """The old node for each new one, if both graphs list the same operators wired the same way, as they mostly do."""
    labels, known = matching.labels, matching.values
    old, new = ([node for node in graph.nodes if node not in labels.constant_nodes] for graph in pair[:2])
    if len(old) != len(new):
        return None
    values: dict[Value, Value] = {}

    def correspond(olds: Sequence[Value | None], news: Sequence[Value | None]) -> bool:
        for before, value in zip(olds, news, strict=False):
            if value and value not in labels.constants and (values.get(value) or known.get(value)) is not before:
                return False
        return len(olds) == len(news)

    for former, node in zip(paced(old, progress), new, strict=True):
        read = (values_read(former), values_read(node)) if node.subgraphs else (former.inputs, node.inputs)
        if former.op_type != node.op_type or not correspond(*read):
            return None
        for before, value in zip(former.outputs, node.outputs, strict=False):
            if before and value:
                values[value] = before
    if not all(correspond([before], [value]) for before, value in pair.outputs):
        return None
    known |= values
    return dict(zip(new, old, strict=True))


def _subgraphs(node: Node) -> list[tuple[Hashable, Graph]]:
    return [(each.name, graph) for each in node.attributes for graph in each.graphs]


def _functions(matching: Matching) -> list[tuple[Function, Function]]:
    def identity(function: Function) -> Operator:
        return matching.labels.domain(function.domain), function.name, function.overload

    def body(function: Function) -> Hashable:
        operators = Counter("" if node.op_type in names else node.op_type for node in function.nodes)
        return len(function.inputs), len(function.outputs), frozenset(operators.items())

    old, new = matching.old.functions, matching.new.functions
    names = {function.name for function in (*old, *new)}
    pairs = pairs_in_turn(old, new, identity, body)
    matching.labels.aliases |= {identity(function): identity(former) for former, function in pairs}
    return pairs
