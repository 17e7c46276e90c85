"""Finds the counterpart in an old model of each part of a new one."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from netwright.analysis.diff.labels import Labels, Operator
from netwright.analysis.diff.nodes import NodeMatcher
from netwright.analysis.diff.pairing import pairs_by_key, pairs_in_turn
from netwright.analysis.diff.pairs import Pairs
from netwright.analysis.diff.sides import Side, values_read
from netwright.graph import Function, Graph, Model, Node, TensorType, Value
from netwright.progress import Progress, ignore_progress, paced

_MOSTLY = 0.9


class GraphPair(NamedTuple):
    old: Graph
    new: Graph
    inputs: list[tuple[Value, Value]]
    outputs: list[tuple[Value, Value]]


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
        pair = GraphPair(
            former,
            graph,
            _ports(matching, former.inputs, graph.inputs),
            _ports(matching, former.outputs, graph.outputs),
        )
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


def _ports(matching: Matching, old: Sequence[Value], new: Sequence[Value]) -> list[tuple[Value, Value]]:
    """Those of the model go by name, and those of subgraphs and functions by position."""
    if old is not matching.old.graph.inputs and old is not matching.old.graph.outputs:
        return list(zip(old, new, strict=False))
    old, new = list(dict.fromkeys(old)), list(dict.fromkeys(new))
    as_many = len(old) == len(new)
    other_names = {value.name for value in old} != {value.name for value in new}
    may_be_renumbered = as_many and other_names and matching.former_names is None

    def name(value: Value) -> Hashable:
        return None if may_be_renumbered and value.name[-1:].isdigit() else value.name

    def former_name(value: Value) -> Hashable:
        return None if matching.former_names is None else matching.former_name(value)

    def kind(value: Value) -> Hashable:
        found = value.type
        if not isinstance(found, TensorType):
            return type(found).__name__
        return found.dtype, found.shape and tuple(dim if isinstance(dim, int) else None for dim in found.shape)

    if matching.former_names is not None:
        return pairs_in_turn(old, new, former_name, name)
    if other_names and (inner := _stable_inner_names(matching.old.graph, matching.new.graph)):
        # A port that the other model has as an inner value is where one was cut or extended, not one that was renamed.
        same = {value.name for value in old} & {value.name for value in new}
        old, new = ([value for value in side if value.name in same or value.name not in inner] for side in (old, new))
        may_be_renumbered, as_many = False, len(old) == len(new)
    return pairs_in_turn(old, new, name, kind, lambda value: as_many or None)


def _stable_inner_names(old: Graph, new: Graph) -> set[str]:
    """The names that both graphs have, if those mean the same in both, as they do unless one was exported anew."""

    def meaning(node: Node) -> Hashable:
        return node.op_type, *[value and value.name for value in node.inputs]

    before, after = (
        {value.name: node for node in each.nodes for value in node.outputs if value} for each in (old, new)
    )
    shared = before.keys() & after.keys()
    if not shared or sum(meaning(before[name]) == meaning(after[name]) for name in shared) < _MOSTLY * len(shared):
        return set()
    return {value.name for value in old.values()} & {value.name for value in new.values()}
