"""Adding, inserting and removing nodes."""

from collections.abc import Mapping, Sequence
from typing import Any

from netwright import ops
from netwright.edits import names, operators, ports, wires, wiring
from netwright.edits.history import Step
from netwright.errors import EditError
from netwright.graph import Graph, Node, Value
from netwright.text import counted, printable, quoted

Outputs = int | Sequence[str | None] | None


def add_node(
    step: Step,
    op_type: str,
    inputs: Sequence[Any],
    graph: Graph,
    outputs: Outputs = None,
    name: str = "",
    domain: str | None = None,
    overload: str = "",
    attributes: Mapping[str, Any] | None = None,
) -> Node:
    node = _build(step, operators.blank_node(step, graph, op_type, domain, overload), name, inputs, outputs, attributes)
    wiring.add_nodes(step, graph, [node])
    step.label = f"Add {names.describe(node)}"
    return node


def _build(
    step: Step, node: Node, name: str, inputs: Sequence[Any], outputs: Outputs, attributes: Mapping[str, Any] | None
) -> Node:
    names.check_text(name)
    names.check_node_name(step.model, node.graph, name)
    node.name = name
    operators.give_inputs(step, node, inputs)
    operators.give_attributes(step, node, attributes or {})
    operators.give_outputs(step, node, outputs)
    return node


def insert_node(
    step: Step,
    op_type: str,
    value: Value,
    inputs: Sequence[Any] = (),
    before: Node | Graph | None = None,
    position: int | None = None,
    name: str = "",
    domain: str | None = None,
    attributes: Mapping[str, Any] | None = None,
) -> Node:
    if isinstance(before, Node):
        graph, place = before.graph, before.graph.nodes.position(before)
        edges = [at for at, each in enumerate(before.inputs) if each is value and position in (None, at)]
        if not edges:
            raise EditError(f"{names.describe(before)} does not take {quoted(value.name)} there.")
    elif before is not None:
        graph, place = before, len(before.nodes)
        if value not in graph.outputs:
            raise EditError(f"{quoted(value.name)} is not an output of {quoted(graph.name)}.")
    else:
        graph, place = value.graph, value.graph.nodes.position(value.producer) + 1 if value.producer else 0
    count = len(graph.nodes)
    node = _build(step, operators.blank_node(step, graph, op_type, domain), name, [value, *inputs], None, attributes)
    wiring.add_nodes(step, graph, [node], place + len(graph.nodes) - count)  # its constants went to the front
    result = next(filter(None, node.outputs), None)
    if result is None:
        raise EditError(f"{printable(op_type)} has no output to put in the place of {quoted(value.name)}.")
    label = f"Insert {printable(op_type)} on {quoted(value.name)}"
    if isinstance(before, Node):
        wiring.set_inputs(step, before, (result if at in edges else each for at, each in enumerate(before.inputs)))
    elif before is not None:
        wires.replace_output(step, graph, value, result)
    elif value.returned_by or any(user is not node for user in value.uses):
        wires.replace_uses(step, value, result)
    step.label = label
    return node


def remove(step: Step, elements: Sequence[Node | Value]) -> None:
    """A value stands for its source: an input, an initializer or a constant node."""
    nodes = [each for each in elements if isinstance(each, Node)]
    values = list(dict.fromkeys(each for each in elements if isinstance(each, Value)))
    for value in values:
        if value.producer and ops.constant_of(step.model, value) is None:
            raise EditError(f"{quoted(value.name)} comes from {names.describe(value.producer)}; remove that instead.")
    doomed = [*nodes, *(value.producer for value in values if value.producer)]
    for value in step.through(values, 0.4):
        if value.producer is None:
            ports.remove_source(step, value)
    remove_with_constants(step, doomed)
    if len(nodes) + len(values) > 1:
        step.label = f"Remove {counted(len(nodes) + len(values), 'item' if values else 'node')}"
    elif elements:
        step.label = f"Remove {names.describe(nodes[0]) if nodes else quoted(values[0].name)}"


def remove_with_constants(step: Step, nodes: Sequence[Node]) -> None:
    taken = [value for node in nodes for value in node.values_read()]
    wiring.remove_nodes(step, nodes)
    wiring.remove_idle_constants(step, taken)


def bridge(step: Step, nodes: Sequence[Node], through: int | None = None) -> None:
    chosen = wiring.outermost(nodes)
    label = f"Remove and bridge {names.describe_all(chosen)}"
    last_first = sorted(chosen, key=lambda each: -each.graph.nodes.position(each))  # side branches fall idle first
    _bypass(step, last_first, through)
    for node in step.through(last_first):
        if node not in step.model.node_index:
            continue
        needed = [value for value in node.outputs if value and value.needed]
        if len(needed) > 1:
            raise EditError(f"{names.describe(node)} has {len(needed)} outputs in use, and only one can be bridged.")
        if needed:
            wires.replace_uses(step, needed[0], _passed_on(step, node, through))
        remove_with_constants(step, [node])
    step.label = label


def _bypass(step: Step, nodes: Sequence[Node], through: int | None) -> None:
    """Rewire each user that stays once, and not once for each of its inputs or for each node of a chain before it."""
    chosen = set(nodes)
    passing = {node.outputs[0]: node for node in nodes if len(node.outputs) == 1 and node.outputs[0]}
    sources: dict[Value, Value] = {}

    def source_of(value: Value) -> Value:
        trail: set[Value] = set()
        while value in passing and value not in sources and value not in trail:
            trail.add(value)
            value = _passed_on(step, passing[value], through)
        source = sources.get(value, value)
        sources.update(dict.fromkeys(trail, source))
        return source

    users = dict.fromkeys(user for value in passing for user in value.uses if user.seen_from(value.graph) not in chosen)
    for user in step.through(users, 0.3):
        inputs = [value and source_of(value) for value in user.inputs]
        for new, old in zip(inputs, user.inputs, strict=True):
            if new and new is not old:
                wiring.check_visible(step, new, user.graph)
        wiring.set_inputs(step, user, inputs)


def _passed_on(step: Step, node: Node, through: int | None) -> Value:
    """By default the first input that is not a constant."""
    given = [value for at, value in enumerate(node.inputs) if value and through in (None, at)]
    if not given:
        raise EditError(f"{names.describe(node)} has no input to bridge the gap with.")
    return next((value for value in given if ops.constant_of(step.model, value) is None), given[0])
