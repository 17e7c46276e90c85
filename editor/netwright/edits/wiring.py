"""The small changes of structure that commands share. They leave node order and stored types to the follow-up."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from netwright import ops
from netwright.edits import order
from netwright.edits import primitives as p
from netwright.edits.history import Step
from netwright.errors import EditError
from netwright.graph import Function, Graph, Model, Node, Value
from netwright.ops.catalog import editing_rules
from netwright.text import quoted


def set_inputs(step: Step, node: Node, inputs: Iterable[Value | None]) -> None:
    if (new := tuple(inputs)) != node.inputs:
        order.survey(step, node.graph)
        step.do(p.SetInputs(node, node.inputs, new))


def set_outputs(step: Step, node: Node, outputs: Iterable[Value | None]) -> None:
    if (new := tuple(outputs)) != (old := node.outputs):
        order.survey(step, node.graph)
        step.do(p.SetOutputs(node, old, new))
        _forget_mentions(step, old)


def redirect(step: Step, users: Iterable[Node], old: Value, new: Value) -> None:
    for node in dict.fromkeys(users):
        set_inputs(step, node, (new if value is old else value for value in node.inputs))


def add_nodes(step: Step, graph: Graph, nodes: Sequence[Node], position: int | None = None) -> None:
    order.survey(step, graph)
    step.do(p.SpliceNodes(graph, len(graph.nodes) if position is None else position, (), tuple(nodes)))


def remove_nodes(step: Step, nodes: Iterable[Node]) -> None:
    """What they gave is left dangling, so that its users can be given something else in one go."""
    by_graph: dict[Graph, list[int]] = {}
    for node in outermost(nodes):
        by_graph.setdefault(node.graph, []).append(node.graph.nodes.position(node))
    for graph, positions in by_graph.items():
        order.survey(step, graph)
        for _, numbered in groupby(enumerate(sorted(positions, reverse=True)), key=sum):
            run = [position for _, position in numbered]
            gone = tuple(graph.nodes[run[-1] : run[0] + 1])
            step.do(p.SpliceNodes(graph, run[-1], gone, ()))
            _forget_mentions(step, (value for node in gone for value in (*node.inputs, *node.outputs)))


def remove_idle_constants(step: Step, values: Iterable[Value | None]) -> None:
    """A constant node is drawn inside the node that uses it, so it goes when the last of these does."""
    idle = (value for value in values if value and value.producer and not value.needed)
    present = (value for value in idle if value in step.model.value_index and ops.constant_of(step.model, value))
    remove_nodes(step, [value.producer for value in present if value.producer])


def outermost(nodes: Iterable[Node]) -> list[Node]:
    """Each once, and without those that are inside another of them."""
    chosen = dict.fromkeys(nodes)

    def is_nested(node: Node) -> bool:
        return (owner := node.graph.owner) is not None and (owner in chosen or is_nested(owner))

    return [node for node in chosen if not is_nested(node)]


def enlist(step: Step, graph: Graph, role: p.Role, value: Value, position: int | None = None) -> None:
    if value.graph is not graph:
        order.survey(step, graph)
    step.do(p.SpliceValues(graph, role, len(getattr(graph, role)) if position is None else position, (), (value,)))


def delist(step: Step, graph: Graph, role: p.Role, value: Value) -> None:
    listed = getattr(graph, role)
    while value in listed:
        if value.graph is not graph:
            order.survey(step, graph)
        step.do(p.SpliceValues(graph, role, listed.index(value), (value,), ()))
    if role != "mentioned":
        _forget_mentions(step, (value,))


def _forget_mentions(step: Step, values: Iterable[Value | None]) -> None:
    for value in values:
        if value and value in value.graph.mentioned and value.dangling and not value.needed:
            delist(step, value.graph, "mentioned", value)


def check_visible(step: Step, value: Value, graph: Graph) -> None:
    """Where files wire by name, the name must lead from `graph` to this value and to no other."""
    if not graph.is_within(value.graph):
        raise EditError(
            f"{quoted(value.name)} belongs to {_place(value.graph)}, and cannot be seen from {_place(graph)}."
        )
    if editing_rules(step.model.format).LISTS_TENSORS:
        return
    if not value.name:
        raise EditError("That value has no name to connect it by; name it first.")
    for other in step.model.value_index.named(value.name):
        if other is not value and graph.is_within(other.graph) and other.graph.is_within(value.graph):
            raise EditError(f"Another value is also named {quoted(value.name)} there; rename one of them first.")


def _place(graph: Graph) -> str:
    if isinstance(graph, Function):
        return f"the function {quoted(graph.name)}"
    return f"the {'subgraph' if graph.owner else 'graph'} {quoted(graph.name)}"


def import_domain(step: Step, graph: Graph, domain: str, version: int | None = None) -> None:
    """A function and the model must agree on the versions of what the function uses."""
    rules = editing_rules(step.model.format)
    root = graph.root
    owners: list[Model | Function] = [root, step.model] if isinstance(root, Function) else [step.model]
    present = [[number for name, number in owner.opsets if rules.same_domain(name, domain)] for owner in owners]
    if present[0]:
        return
    wanted = max(present[-1], default=version or rules.version_to_import(domain))
    for owner, versions in zip(owners, present, strict=True):
        if wanted and not versions:
            step.do(p.SetHeader(owner, "opsets", owner.opsets, (*owner.opsets, (domain, wanted))))
