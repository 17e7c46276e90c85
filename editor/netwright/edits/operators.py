"""Putting a node together from an operator's spec, before it enters the model."""

from collections.abc import Mapping, Sequence
from typing import Any

from netwright import ops
from netwright.edits import constants, names, wiring
from netwright.edits.history import Step
from netwright.edits.primitives import Operator
from netwright.edits.stale.inference import thorough
from netwright.errors import EditError
from netwright.graph import Attribute, Graph, Kind, Node, Value
from netwright.ops.catalog import editing_rules
from netwright.text import counted, printable, quoted

_MOST_OUTPUTS = 100_000


def blank_node(step: Step, graph: Graph, op_type: str, domain: str | None, overload: str = "") -> Node:
    """A node with nothing but its operator, whose domain is imported.

    Without a domain the operator must be one that the model offers, so that a typo is not taken for a custom one.
    """
    model = step.model
    for text, noun in (op_type, "operator's name"), (domain or "", "domain"), (overload, "overload"):
        names.check_text(text, noun)
    if not op_type:
        raise EditError("A node needs an operator.")
    operator = Operator(op_type, domain, overload) if domain is not None else _look_up(step, graph, op_type, overload)
    node = Node("", *operator, graph)
    if (function := model.function_of(node)) and graph.root in (function, *model.functions_called_by(function.nodes)):
        raise EditError(f"The function {quoted(op_type)} would call itself.")
    wiring.import_domain(step, graph, node.domain)
    return node


def _look_up(step: Step, graph: Graph, op_type: str, overload: str) -> Operator:
    model = step.model
    domains = ["", *(each.domain for each in model.functions), *(domain for domain, _ in model.opsets_of(graph))]
    for domain in dict.fromkeys(domains):
        if ops.spec_of(model, Node("", op_type, domain, overload, graph)):
            return Operator(op_type, domain, overload)
    raise EditError(
        f"The model's opsets have no operator {quoted(op_type)}; give its domain to add it as a custom one."
    )


def give_attributes(step: Step, node: Node, given: Mapping[str, Any], kept: Sequence[Attribute] = ()) -> None:
    """Required subgraphs are made empty, for the node's present inputs."""
    model = step.model
    node.attributes = tuple(kept)
    made = [ops.make_attribute(model, node, name, value) for name, value in sorted(given.items())]
    if any(each.kind.item is Kind.GRAPH for each in made):
        raise EditError("A subgraph is not given as an attribute: add the node, and then fill its empty one.")
    node.attributes = (*(each for each in kept if each.name not in given), *made)
    spec = ops.spec_of(model, node)
    missing = [
        each
        for each in (spec.attributes.values() if spec else ())
        if each.required and not (node.attribute(each.name) or node.attribute(each.alternative))
    ]
    if wanting := [each.name for each in missing if each.kind is not Kind.GRAPH]:
        raise EditError(f"{printable(node.op_type)} needs a value for {', '.join(map(printable, wanting))}.")
    reserved = {value.name for value in node.outputs if value}

    def name(base: str) -> str:
        reserved.add(chosen := names.unique_value_name(model, base, reserved))
        return chosen

    for each in missing:
        body = editing_rules(model.format).empty_body(node, each.name, thorough(model).type_of, name)
        node.attributes = (*node.attributes, Attribute(each.name, Kind.GRAPH, body))


def give_inputs(step: Step, node: Node, sources: Sequence[Any]) -> None:
    """Each source is a value, None, or the data of a new constant. Required inputs that are not given stay open."""
    spec = ops.spec_of(step.model, node)
    if spec and len(sources) >= spec.input_counts.stop:
        most = counted(spec.input_counts[-1], "input")
        raise EditError(f"{printable(node.op_type)} takes at most {most}, but was given {len(sources)}.")
    inputs: list[Value | None] = [each if isinstance(each, Value) else None for each in sources]
    inputs += [None] * (spec.input_counts.start - len(inputs) if spec else 0)
    for value in filter(None, inputs):
        wiring.check_visible(step, value, node.graph)
    node.inputs = tuple(inputs)
    for position, data in enumerate(sources):
        if data is not None and not isinstance(data, Value):
            name, tensor = constants.literal_for(step, node, position, data)
            inputs[position] = constants.define(step, Value(name, node.graph), tensor)
            node.inputs = tuple(inputs)


def give_outputs(step: Step, node: Node, outputs: int | Sequence[str | None] | None) -> None:
    """`outputs` is how many, or their names, with None for an omitted one. The node keeps those that it has."""
    model = step.model
    spec = ops.spec_of(model, node)
    if outputs is None:
        outputs = max(len(node.outputs), editing_rules(model.format).usual_outputs(node, spec))
    count = outputs if isinstance(outputs, int) else len(outputs)
    if count not in (spec.output_counts if spec else range(1, _MOST_OUTPUTS)) or count > _MOST_OUTPUTS:
        raise EditError(f"{printable(node.op_type)} cannot have {counted(count, 'output')}.")
    values = list(node.outputs)
    reserved = {value.name for graph in node.subgraphs for value in graph.inputs}
    for position in range(len(values), count):
        name = (
            names.unique_value_name(model, node.op_type.lower(), reserved)
            if isinstance(outputs, int)
            else outputs[position]
        )
        if name is not None:
            names.check_text(name)
            names.check_value_name(model, node.graph, name)
            if name in reserved:
                raise EditError(f"Another value is already named {quoted(name)}.")
            reserved.add(name)
        values.append(None if name is None else Value(name, node.graph))
    node.outputs = tuple(values)
