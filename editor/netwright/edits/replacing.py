"""Giving a node another operator, and replacing several nodes by one."""

from collections.abc import Mapping, Sequence
from typing import Any

from netwright import ops
from netwright.edits import names, operators, order, wiring
from netwright.edits import primitives as p
from netwright.edits.history import Step
from netwright.errors import EditError
from netwright.graph import Attribute, Node, Value
from netwright.text import counted, printable, quoted


def change_operator(
    step: Step, node: Node, op_type: str, domain: str | None = None, attributes: Mapping[str, Any] | None = None
) -> None:
    new = operators.blank_node(step, node.graph, op_type, domain)
    spec = ops.spec_of(step.model, new)
    old_inputs = node.inputs
    new.inputs = node.inputs
    if spec:
        new.inputs = (*node.inputs[: spec.input_counts[-1]], *[None] * (spec.input_counts.start - len(node.inputs)))
    operators.give_attributes(step, new, attributes or {}, _acceptable(step, new, node.attributes))
    _take_outputs(step, new, node)
    for graph in new.subgraphs:
        graph.owner = node
    step.label = f"Change {names.describe(node)} to {printable(op_type)}"
    if p.Operator.of(new) != p.Operator.of(node):
        step.do(p.SetOperator(node, p.Operator.of(node), p.Operator.of(new)))
    if new.attributes != node.attributes:
        order.survey(step, node.graph)
        step.do(p.SetAttributes(node, node.attributes, new.attributes))
    wiring.set_inputs(step, node, new.inputs)
    wiring.set_outputs(step, node, new.outputs)
    wiring.remove_idle_constants(step, old_inputs)


def _acceptable(step: Step, node: Node, attributes: Sequence[Attribute]) -> list[Attribute]:
    node.attributes = tuple(attributes)
    faulty = {violation.attribute for violation in ops.check_node(step.model, node)}
    return [each for each in attributes if each.name not in faulty]


def _take_outputs(step: Step, new: Node, old: Node) -> None:
    spec = ops.spec_of(step.model, new)
    new.outputs = old.outputs[: spec.output_counts[-1]] if spec else old.outputs
    for value in old.outputs[len(new.outputs) :]:
        if value and value.needed:
            raise EditError(f"{quoted(value.name)} is in use, and {printable(new.op_type)} has no output for it.")
    operators.give_outputs(step, new, None)


def replace_chains(
    step: Step,
    chains: Sequence[Sequence[Node]],
    op_type: str,
    inputs: Sequence[tuple[int, int]] | None = None,
    domain: str | None = None,
    attributes: Mapping[str, Any] | None = None,
) -> list[Node]:
    members = [node for chain in chains for node in dict.fromkeys(chain)]
    if len(wiring.outermost(members)) < len(members):
        raise EditError("The chains overlap, so not all of them can be replaced.")
    taken = [value for node in members for value in node.values_read()]
    made = [_replace(step, chain, op_type, inputs, domain, attributes or {}) for chain in step.through(chains)]
    wiring.remove_idle_constants(step, taken)
    step.label = f"Replace {counted(len(chains), 'chain')} by {printable(op_type)}"
    return made


def _replace(
    step: Step,
    chain: Sequence[Node],
    op_type: str,
    inputs: Sequence[tuple[int, int]] | None,
    domain: str | None,
    attributes: Mapping[str, Any],
) -> Node:
    if len({node.graph for node in chain}) != 1:
        raise EditError("A chain is one or more nodes of the same graph.")
    graph, members = chain[0].graph, set(chain)
    last = max(chain, key=graph.nodes.position)
    for value in (value for node in chain if node is not last for value in node.outputs if value):
        if value.returned_by or any(user.seen_from(graph) not in members for user in value.uses):
            raise EditError(f"{quoted(value.name)} is used outside its chain too, so the chain cannot be replaced.")
    new = operators.blank_node(step, graph, op_type, domain)
    sources = _outer_inputs(step, new, chain) if inputs is None else [_input_at(chain, *place) for place in inputs]
    operators.give_inputs(step, new, sources)
    operators.give_attributes(step, new, attributes)
    _take_outputs(step, new, last)
    new.name = next((node.name for node in (last, *chain) if node.name), "")  # names decide the groups
    position = graph.nodes.position(last) + 1 - len(members)
    wiring.remove_nodes(step, chain)
    wiring.add_nodes(step, graph, [new], position)
    return new


def _input_at(chain: Sequence[Node], index: int, position: int) -> Value | None:
    if not (0 <= index < len(chain) and 0 <= position < len(chain[index].inputs)):
        raise EditError(f"The chain has no node {index} with an input {position}.")
    value = chain[index].inputs[position]
    if value and value.producer in chain:
        raise EditError(
            f"{quoted(value.name)} comes from inside the chain, so it cannot be an input of its replacement."
        )
    return value


def _outer_inputs(step: Step, new: Node, chain: Sequence[Node]) -> list[Value]:
    """In order of first use. Lone numbers that the new operator has no room for are taken to be built into it."""
    members = set(chain)
    wires = [value for node in chain for value in node.inputs if value and value.producer not in members]
    values = list(dict.fromkeys(wires))
    spec = ops.spec_of(step.model, new)
    if spec and len(values) < spec.input_counts.start:
        return wires[: spec.input_counts.start]
    if spec and len(values) >= spec.input_counts.stop:
        return [value for value in values if (tensor := ops.constant_of(step.model, value)) is None or tensor.size != 1]
    return values
