"""Adds up the cost of nodes, groups and graphs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from types import MappingProxyType

from netwright.analysis.groups import Group, Hierarchy, build_hierarchy
from netwright.analysis.shapes.results import TypesByCall
from netwright.analysis.summary.costs import Cost, GroupCost, NodeCost, Summary
from netwright.analysis.summary.dims import evaluate, input_symbols
from netwright.analysis.weights import size_in_bytes
from netwright.graph import Dim, Graph, Model, Node, Tensor, TensorType, Type, Value
from netwright.ops.catalog import constant_of, work_of
from netwright.progress import Progress, ignore_progress, paced, portion

_NOT_LEARNT = ("int64", "bool", "string")


def summarize(
    model: Model,
    types: Mapping[Value, Type] = MappingProxyType({}),
    progress: Progress = ignore_progress,
    dims: Mapping[str, int] = MappingProxyType({}),
    calls: TypesByCall = MappingProxyType({}),
) -> Summary:
    """MACs come from the inferred `types`, with each symbolic dimension of the inputs at its size in `dims`, or 1.

    What `calls` has goes before `types`.
    """
    hierarchy = build_hierarchy(model, model.graph, portion(progress, 0, 0.5))
    symbols = {**dict.fromkeys(input_symbols(model), 1), **dims}
    accountant = _Accountant(model, types, calls, symbols, lambda _: progress(0.5))
    main, groups = accountant.group(hierarchy, hierarchy.root)
    operators: Counter[str] = Counter()
    for graph in model.graphs():
        operators.update(node.op_type for node in graph.nodes)
        if graph is not model.graph:
            main.weights |= accountant.graph(graph).weights
        accountant.add_weights(main, graph.initializers)
    main.nodes = operators.total()
    uncounted = Counter(node.op_type for node in main.uncounted)
    return Summary(main.cost(), _commonest_first(operators), groups, symbols, _commonest_first(uncounted))


def node_costs(model: Model, calls: TypesByCall, progress: Progress) -> dict[Node, NodeCost]:
    """For every node of every graph, counted as `summarize` counts. A node in a function has its first call's cost."""
    first = {value: type for types in reversed(list(calls.values())) for value, type in types.items()}
    accountant = _Accountant(model, first, calls, {}, ignore_progress)
    costs = {}
    for node in paced([node for graph in model.graphs() for node in graph.nodes], progress):
        tally = accountant.nodes([node])
        sizes = {value: size for value, (_, size) in tally.weights.items()}
        costs[node] = NodeCost(tally.macs or (None if tally.uncounted else 0), sizes)
    return costs


def _commonest_first(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


@dataclass
class _Tally:
    nodes: int = 0
    macs: int = 0
    weights: dict[Value, tuple[int, int]] = field(default_factory=dict)
    """The parameters and bytes of each."""
    uncounted: set[Node] = field(default_factory=set)

    def add(self, other: _Tally) -> None:
        self.nodes += other.nodes
        self.macs += other.macs
        self.weights |= other.weights
        self.uncounted |= other.uncounted

    def cost(self) -> Cost:
        sizes = self.weights.values()
        parameters, size = sum(count for count, _ in sizes), sum(size for _, size in sizes)
        return Cost(self.nodes, parameters, size, self.macs, len(self.uncounted))


class _Accountant:
    def __init__(
        self, model: Model, types: Mapping[Value, Type], calls: TypesByCall, symbols: dict[str, int], progress: Progress
    ) -> None:
        self._model = model
        self._types = types
        self._calls = calls
        self._sites: tuple[Node, ...] = ()
        """The calls that lead to the nodes being counted, if `calls` has them."""
        self._inputs = set(model.graph.inputs)
        self._symbol = cache(lambda name: symbols[name] if name in symbols else evaluate(name, symbols))
        self._progress = progress
        self._graphs: dict[tuple[Graph, tuple[Node, ...]], _Tally] = {}

    def group(self, hierarchy: Hierarchy, group: Group) -> tuple[_Tally, list[GroupCost]]:
        self._progress(0)
        tally = _Tally()
        loose, children = [], []
        for child in paced(group.children, self._progress):
            if isinstance(child, Group):
                inner, grandchildren = self.group(hierarchy, child)
                children.append(GroupCost(child, inner.cost(), grandchildren))
                tally.add(inner)
            elif label := hierarchy.module_of(child):
                inner = self.nodes([child])
                if (cost := inner.cost()).parameters:
                    children.append(GroupCost(Group(label, "", f"{group.key}/{label}", [child]), cost, []))
                tally.add(inner)
            else:
                loose.append(child)
        tally.add(self.nodes(loose))
        return tally, children

    def graph(self, graph: Graph) -> _Tally:
        key = graph, self._sites
        if key not in self._graphs:
            self._graphs[key] = _Tally(uncounted=set(graph.nodes))  # what a function finds that calls itself
            self._graphs[key] = self.nodes(graph.nodes)
        return self._graphs[key]

    def _called(self, function: Graph, call: Node) -> _Tally:
        outer, sites = self._sites, (*self._sites, call)
        self._sites = sites if sites in self._calls else ()
        tally = self.graph(function)
        self._sites = outer
        return tally

    def add_weights(self, tally: _Tally, values: Iterable[Value | None]) -> None:
        for value in values:
            if value and value not in tally.weights and (tensor := constant_of(self._model, value)):
                tally.weights[value] = _parameters_and_bytes(tensor)

    def nodes(self, nodes: list[Node]) -> _Tally:
        tally = _Tally(len(nodes))
        for node in paced(nodes, self._progress):
            self.add_weights(tally, node.values_read() or node.outputs)
            work = work_of(self._model, node, self._sizes)
            if work is None and (function := self._model.function_of(node)):
                body = self._called(function, node)
                tally.add(_Tally(0, body.macs, body.weights, {node} if body.uncounted else set()))
                continue
            if work is None or work.macs is None:
                tally.uncounted.add(node)
            else:
                tally.macs += work.macs
            if work and work.packed and (stored := tally.weights.get(work.packed[0])):
                tally.weights[work.packed[0]] = work.packed[1], stored[1]
            if node.subgraphs:
                self._add_subgraphs(tally, node, bool(work and work.runs_one_subgraph))
        return tally

    def _add_subgraphs(self, tally: _Tally, node: Node, runs_one: bool) -> None:
        bodies = [self.graph(graph) for graph in node.subgraphs]
        for body in bodies:
            tally.add(_Tally(body.nodes, 0, body.weights, body.uncounted))
        dearest = max(body.macs for body in bodies)
        if runs_one:
            tally.macs += dearest
        elif dearest:  # a loop, and only running it tells how often it goes round
            tally.uncounted.add(node)

    def _sizes(self, value: Value | None) -> tuple[int | None, ...] | None:
        if value is None:
            return None
        if tensor := constant_of(self._model, value):
            return tensor.shape
        inferred = self._calls.get(self._sites, {}).get(value) or self._types.get(value)
        found = inferred or (value.type if value in self._inputs else None)  # the rest may be stale
        if not isinstance(found, TensorType) or found.shape is None:
            return None
        if None in found.shape and (entry := self._model.source.entry(value)) and len(entry.shape) == len(found.shape):
            return entry.shape  # with the file's own stand-ins for the sizes that may vary
        return tuple(map(self._size, found.shape))

    def _size(self, dim: Dim) -> int | None:
        size = self._symbol(dim) if isinstance(dim, str) else dim
        return None if size is None or size < 0 else size


def _parameters_and_bytes(tensor: Tensor) -> tuple[int, int]:
    parameters = 0 if tensor.dtype in _NOT_LEARNT or not tensor.shape else tensor.size
    return max(parameters, 0), max(size_in_bytes(tensor), 0)
