"""The primitives that make a model what its draft has become, and touch nothing else."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from netwright.edits import primitives as p
from netwright.graph import Attribute, Function, Graph, Node, Value
from netwright.jobs.copying import with_graphs
from netwright.jobs.draft import HEADER, Draft
from netwright.progress import Progress

_ROLES: tuple[p.Role, ...] = ("inputs", "initializers", "outputs", "mentioned")
_Splice = tuple[int, tuple[Any, ...], tuple[Any, ...]]


def differences(draft: Draft, progress: Progress) -> list[p.Primitive]:
    """The draft's new elements become the model's, so the draft is of no use afterwards."""
    return _Differences(draft, progress).primitives


class _Differences:
    def __init__(self, draft: Draft, progress: Progress) -> None:
        self._originals = draft.originals
        self._progress = progress
        # A value can move from one node to another, so all that lets go comes before all that takes hold.
        self._first: list[p.Primitive] = []
        self._leaving: list[p.Primitive] = []
        self._arriving: list[p.Primitive] = []
        model, original = draft.model, draft.original
        for field in HEADER:
            if (old := getattr(original, field)) != (new := getattr(model, field)):
                self._first.append(p.SetHeader(original, field, old, new))
        if model.notes != original.notes:
            self._first.append(p.SetNotes(original, original.edited_notes, model.notes))
        graphs = [(graph, graph.values()) for graph in model.graphs()]
        for graph, values in graphs:
            if graph in self._originals:
                self._compare_graph(graph, self._originals[graph], values)
        leaving, arriving = _splices(original.functions, self._real(model.functions))
        self._leaving += [p.SpliceFunctions(*each) for each in leaving]
        self._arriving += [p.SpliceFunctions(*each) for each in arriving]
        for graph, values in graphs:
            self._hand_over(graph, values)
        self.primitives = self._first + self._leaving + self._arriving

    def _real(self, elements: Sequence[Any]) -> tuple[Any, ...]:
        return tuple([self._originals.get(each, each) for each in elements])

    def _compare_graph(self, copy: Graph, graph: Graph, values: list[Value]) -> None:
        if isinstance(copy, Function) and isinstance(graph, Function) and copy.opsets != graph.opsets:
            self._first.append(p.SetHeader(graph, "opsets", graph.opsets, copy.opsets))
        for value in values:
            self._compare_value(value)
        staying = set(self._real(copy.initializers))
        lost = (value for value in graph.initializers if value not in staying)
        self._leaving += [p.SetTensor(value, value.tensor, None) for value in lost]
        for role in _ROLES:
            leaving, arriving = _splices(getattr(graph, role), self._real(getattr(copy, role)))
            self._leaving += [p.SpliceValues(graph, role, *each) for each in leaving]
            self._arriving += [p.SpliceValues(graph, role, *each) for each in arriving]
        leaving, arriving = _splices(graph.nodes, self._real(copy.nodes))
        self._leaving += [p.SpliceNodes(graph, *each) for each in leaving]
        self._arriving += [p.SpliceNodes(graph, *each) for each in arriving]
        for node in copy.nodes:
            self._progress(0)
            if node in self._originals:
                self._compare_node(node, self._originals[node])

    def _compare_value(self, copy: Value) -> None:
        value = self._originals.get(copy)
        if copy.tensor is not None and copy.tensor is not (old := value and value.tensor):
            self._arriving.append(p.SetTensor(value or copy, old, copy.tensor))
        if value and copy.name != value.name:
            self._first.append(p.Rename(value, value.name, copy.name))
        if value and copy.declared_type != value.declared_type:
            self._first.append(p.SetType(value, value.declared_type, copy.declared_type))

    def _compare_node(self, copy: Node, node: Node) -> None:
        if (copy.op_type, copy.domain, copy.overload) != (node.op_type, node.domain, node.overload):
            self._first.append(p.SetOperator(node, p.Operator.of(node), p.Operator.of(copy)))
        if copy.attributes is not node.attributes:
            attributes = tuple(map(self._real_attribute, copy.attributes))
            if attributes != node.attributes:
                self._arriving.append(p.SetAttributes(node, node.attributes, attributes))
        if (inputs := self._real(copy.inputs)) != node.inputs:
            self._arriving.append(p.SetInputs(node, node.inputs, inputs))
        if (outputs := self._real(copy.outputs)) != node.outputs:
            self._leaving.append(p.SetOutputs(node, node.outputs, ()))
            self._arriving.append(p.SetOutputs(node, (), outputs))

    def _real_attribute(self, attribute: Attribute) -> Attribute:
        return with_graphs(attribute, list(self._real(attribute.graphs)))

    def _hand_over(self, graph: Graph, values: list[Value]) -> None:
        """Point new elements at the model's own, and leave them as those are that have yet to be added."""
        (real,) = self._real([graph])
        for value in values:
            if value not in self._originals:
                value.graph, value.producer, value.uses, value.borrowers = real, None, [], ()
                value.tensor = value.tensor if real is graph else None
        for node in graph.nodes:
            self._progress(0)
            if node not in self._originals:
                node.graph, node.inputs, node.outputs = real, self._real(node.inputs), self._real(node.outputs)
        if real is graph:
            graph.outer, graph.owner = self._real([graph.outer, graph.owner])
            for listed in graph.outputs, graph.mentioned:
                listed.splice(0, len(listed), self._real(listed))


def _splices(old: Sequence[Any], new: Sequence[Any]) -> tuple[list[_Splice], list[_Splice]]:
    """The removals and then the insertions that make one list the other."""
    shared = set(old) & set(new)
    if [each for each in old if each in shared] != [each for each in new if each in shared]:
        shared = set()
    return (
        [(start, run, ()) for start, run in _runs(old, shared)][::-1],
        [(start, (), run) for start, run in _runs(new, shared)],
    )


def _runs(items: Sequence[Any], excepted: set[Any]) -> Iterator[tuple[int, tuple[Any, ...]]]:
    start = 0
    for is_excepted, group in groupby(items, excepted.__contains__):
        run = tuple(group)
        if not is_excepted:
            yield start, run
        start += len(run)
