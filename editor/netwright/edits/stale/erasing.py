"""Changing stored types, and dropping every stored size from some nodes on."""

from collections.abc import Iterable
from functools import cached_property

from netwright.edits import primitives as p
from netwright.edits.history import Step
from netwright.edits.stale.states import State
from netwright.graph import Function, Graph, Model, Node, Type, Value
from netwright.graph.types import shape_of, with_shape
from netwright.ops.catalog import editing_rules


def store(step: Step, value: Value, new: Type | None) -> None:
    if new != value.declared_type:
        step.do(p.SetType(value, value.declared_type, new))


def without_sizes(model: Model, value: Value, stored: Type) -> Type:
    """An output of the model keeps its rank, without which the model is invalid."""
    shape = shape_of(stored)
    return with_shape(stored, (None,) * len(shape) if shape is not None and value in model.graph.outputs else None)


def drop_kept_rank(step: Step, former_output: Value) -> None:
    """A rank without sizes may be stale, and only outputs need one."""
    stored = former_output.declared_type
    is_inner = former_output.producer and not former_output.returned_by
    if stored and is_inner and has_only_rank(stored) and not editing_rules(step.model.format).LISTS_TENSORS:
        store(step, former_output, with_shape(stored, None))


def has_only_rank(stored: Type | None) -> bool:
    return set(shape_of(stored) or ()) == {None}


def function_values(model: Model, call: Node) -> list[Value]:
    """The values with stored types in the functions that `call` reaches."""
    graphs = (graph for function in model.functions_called_by([call]) for graph in function.walk())
    return [value for graph in graphs for value in graph.values() if value.declared_type and not _is_fixed(value)]


def _is_fixed(value: Value) -> bool:
    """Whether it is an initializer or the input of a subgraph, whose type the function's caller does not decide."""
    return value.producer is None and value.graph.owner is not None


class Routes:
    """Where a value goes that use lists do not show: into and out of subgraphs and functions."""

    def __init__(self, state: State) -> None:
        self._state = state

    @cached_property
    def _calls(self) -> dict[Function, list[Node]]:
        """In one walk, where `callers_of` would take one for each function."""
        model = self._state.model
        calls: dict[Function, list[Node]] = {}
        for node in (node for graph in model.graphs() for node in graph.nodes):
            if function := model.function_of(node):
                calls.setdefault(function, []).append(node)
        return calls

    def into_bodies(self, value: Value, node: Node) -> list[Value]:
        positions = (at for at, each in enumerate(node.inputs) if each is value)
        return [inner for at in positions for inner in self._state.rules.fed_inputs(node, at)]

    def out_of(self, graph: Graph, position: int) -> list[Value]:
        if not isinstance(graph, Function):
            return self._state.rules.fed_by_output(graph, position)
        return [
            value for call in self._calls.get(graph, ()) for value in call.outputs[position : position + 1] if value
        ]

    def outwards(self, value: Value) -> list[Value]:
        if value.graph is self._state.model.graph and not value.borrowers:
            return []
        graphs = (graph for graph in value.returned_by if graph is not self._state.model.graph)
        places = ((graph, at) for graph in graphs for at, each in enumerate(graph.outputs) if each is value)
        return [outer for graph, at in places for outer in self.out_of(graph, at)]


def erase_sizes(step: Step, routes: Routes, values: Iterable[Value | None]) -> None:
    """Drop the stored sizes of `values` and of all that comes of them. This loop may visit the whole model."""
    model, shapeless = step.model, step.findings.shapeless
    main = model.graph
    pending = list(values)
    inner_seen: dict[Value, bool] = {}
    calls: set[Function] = set()
    while pending:
        value = pending.pop()
        if value is None or value in (seen := shapeless if value.graph is main else inner_seen):
            continue
        seen[value] = False
        if stored := value.declared_type:
            store(step, value, without_sizes(model, value, stored))
        for node in value.uses:
            pending += node.outputs
            if node.subgraphs:
                pending += routes.into_bodies(value, node)
            elif model.functions and (function := model.function_of(node)) and function not in calls:
                calls.add(function)
                erase_in_functions(step, node)
        if seen is inner_seen or value.borrowers:
            pending += routes.outwards(value)


def erase_in_functions(step: Step, call: Node) -> None:
    for value in function_values(step.model, call):
        store(step, value, value.declared_type and with_shape(value.declared_type, None))
