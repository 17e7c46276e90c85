"""Connecting, disconnecting, and giving one value's users another."""

from typing import Any

from netwright import ops
from netwright.edits import constants, names, order, wiring
from netwright.edits import primitives as p
from netwright.edits.fingerprints import note_replaced
from netwright.edits.history import Step
from netwright.edits.stale.erasing import drop_kept_rank, store, without_sizes
from netwright.edits.stale.inference import thorough
from netwright.edits.stale.likeness import Comparison
from netwright.edits.stale.states import Before
from netwright.errors import EditError
from netwright.graph import Function, Graph, Node, Value
from netwright.graph.types import shape_of, with_dtype
from netwright.ops.catalog import editing_rules
from netwright.ops.specs import parameter_at
from netwright.text import counted, printable, quoted

_WIDEST_GAP = 64  # of omitted inputs, for an operator whose spec sets no limit


def connect(step: Step, source: Value, node: Node, position: int | str = 0) -> None:
    at = _input_position(step, node, position)
    wiring.check_visible(step, source, node.graph)
    step.label = f"Connect {quoted(source.name)} to {names.describe(node)}"
    _put(step, node, at, source)


def set_literal(step: Step, node: Node, position: int | str, data: Any, dtype: str | None = None) -> Value:
    at = _input_position(step, node, position)
    name, tensor = constants.literal_for(step, node, at, data, dtype)
    present = node.inputs[at] if at < len(node.inputs) else None
    step.label = f"Set {_input_name(step, node, at)} of {names.describe(node)}"
    if present and (old := ops.constant_of(step.model, present)):
        note_replaced(step, present, old)
        label, value = step.label, constants.replace(step, present, tensor, (node, at))
        step.label = label
        return value
    value = constants.define(step, Value(name, node.graph), tensor)
    _put(step, node, at, value)
    return value


def disconnect(step: Step, node: Node, position: int | str = 0) -> None:
    at = _input_position(step, node, position)
    if at < len(node.inputs) and (value := node.inputs[at]):
        step.label = f"Disconnect {quoted(value.name)} from {names.describe(node)}"
        _put(step, node, at, None)


def add_node_input(step: Step, node: Node, source: Value | None = None) -> int:
    at = _input_position(step, node, len(node.inputs))
    if source:
        wiring.check_visible(step, source, node.graph)
    step.label = f"Add {_input_name(step, node, at)} to {names.describe(node)}"
    wiring.set_inputs(step, node, (*node.inputs, source))
    return at


def remove_node_input(step: Step, node: Node, position: int | str) -> None:
    spec = ops.spec_of(step.model, node)
    at = (
        position
        if isinstance(position, int) and 0 <= position < len(node.inputs)
        else _input_position(step, node, position)
    )
    if at < len(node.inputs):
        step.label = f"Remove {_input_name(step, node, at)} from {names.describe(node)}"
        value = node.inputs[at]
        wiring.set_inputs(
            step, node, _without(node, at, node.inputs, (spec.inputs, spec.input_counts) if spec else None)
        )
        wiring.remove_idle_constants(step, [value])


def add_node_output(step: Step, node: Node, name: str | None = None) -> Value:
    """Fills the first omitted output, or else adds one."""
    spec = ops.spec_of(step.model, node)
    at = (*node.outputs, None).index(None)
    if spec and at + 1 >= spec.output_counts.stop:
        raise EditError(f"{printable(node.op_type)} has at most {counted(spec.output_counts[-1], 'output')}.")
    if name is None:
        name = names.unique_value_name(step.model, node.name or node.op_type.lower())
    names.check_text(name)
    names.check_value_name(step.model, node.graph, name)
    value = Value(name, node.graph)
    step.label = f"Add an output to {names.describe(node)}"
    wiring.set_outputs(step, node, (*node.outputs[:at], value, *node.outputs[at + 1 :]))
    return value


def remove_node_output(step: Step, node: Node, position: int) -> None:
    if not isinstance(position, int) or not 0 <= position < len(node.outputs):
        raise EditError(f"{names.describe(node)} has no output {position}.")
    if (value := node.outputs[position]) and value.needed:
        raise EditError(f"{quoted(value.name)} is still in use; disconnect it first.")
    spec = ops.spec_of(step.model, node)
    step.label = f"Remove an output from {names.describe(node)}"
    wiring.set_outputs(
        step, node, _without(node, position, node.outputs, (spec.outputs, spec.output_counts) if spec else None)
    )


def _without(
    node: Node, at: int, values: tuple[Value | None, ...], formal: tuple[tuple[ops.Parameter, ...], range] | None
) -> list[Value | None]:
    """Those after a variadic one move up; an optional one leaves a gap."""
    parameter = formal and parameter_at(formal[0], at)
    rest = list(values)
    if formal and parameter and parameter.arity is ops.Arity.OPTIONAL:
        rest[at] = None
        while len(rest) > formal[1].start and rest[-1] is None:
            rest.pop()
    elif formal and parameter and (parameter.arity is ops.Arity.SINGLE or len(rest) <= formal[1].start):
        raise EditError(f"{printable(node.op_type)} needs its {quoted(parameter.name)}, so that cannot be removed.")
    else:
        del rest[at]
    return rest


def _input_position(step: Step, node: Node, position: int | str) -> int:
    spec = ops.spec_of(step.model, node)
    limit = min(spec.input_counts[-1] if spec else len(node.inputs) + _WIDEST_GAP, len(node.inputs) + _WIDEST_GAP)
    if isinstance(position, str):
        position = next((at for at, each in enumerate(spec.inputs if spec else ()) if each.name == position), position)
    if not isinstance(position, int) or not 0 <= position < max(limit, len(node.inputs)):
        takes = f"; it takes {', '.join(printable(each.name) for each in spec.inputs) or 'none'}" if spec else ""
        raise EditError(f"{printable(node.op_type)} has no input {quoted(str(position))}{takes}.")
    return int(position)


def _input_name(step: Step, node: Node, at: int) -> str:
    spec = ops.spec_of(step.model, node)
    return printable(spec.input_name(at)) if spec else f"input {at}"


def _put(step: Step, node: Node, at: int, value: Value | None) -> None:
    inputs = [*node.inputs, *[None] * (at + 1 - len(node.inputs))]
    inputs[at] = value
    wiring.set_inputs(step, node, inputs)


def replace_uses(step: Step, old: Value, new: Value) -> None:
    """The uses from which `new` is computed stay, as they must."""
    step.label = f"Replace {quoted(old.name)} by {quoted(new.name)}"
    if old is new:
        return
    users = list(dict.fromkeys(old.uses))
    if new.producer:
        order.survey(step, new.graph)
        peers = {user: user.seen_from(new.graph) for user in users}
        needed = order.ancestors(new.producer, filter(None, peers.values()), new.graph not in step.unsorted)
        users = [user for user in users if peers[user] not in needed]
        if needed and not users and not old.returned_by:
            raise EditError(f"That would make a cycle: {quoted(new.name)} comes from every use of {quoted(old.name)}.")
    for graph in dict.fromkeys(user.graph for user in users):
        wiring.check_visible(step, new, graph)
    wiring.redirect(step, users, old, new)
    for graph in old.returned_by:
        replace_output(step, graph, old, new)


def replace_output(step: Step, graph: Graph, old: Value, new: Value) -> None:
    """An output of the model keeps its name, notes and place, by which callers know it."""
    wiring.check_visible(step, new, graph)
    keeps_name = graph is step.model.graph and old not in graph.inputs
    if needs_own_node(graph, new) or new in graph.outputs or (keeps_name and new.producer is None):
        new = copied(step, graph, new)
    if shape_of(new.declared_type) is None and old.declared_type:
        _inherit_type(step, old, new)
    order.survey(step, graph)
    for at in [at for at, each in enumerate(graph.outputs) if each is old]:
        step.do(p.SpliceValues(graph, "outputs", at, (old,), (new,)))
    if keeps_name:
        drop_kept_rank(step, old)
        name = old.name
        if old in step.model.value_index:
            step.do(p.Rename(old, name, names.unique_value_name(step.model, name)))
        step.do(p.Rename(new, new.name, name))
        if any(old.notes):
            step.do(p.SetNotes(new, new.edited_notes, old.notes))


def needs_own_node(graph: Graph, output: Value) -> bool:
    """Runtimes refuse a subgraph that gives an outer value, and a function that gives its input."""
    return output.graph is not graph or (isinstance(graph, Function) and output in graph.inputs)


def copied(step: Step, graph: Graph, value: Value, name: str | None = None) -> Value:
    """The output of a new node in `graph` that passes `value` on."""
    node = Node("", editing_rules(step.model.format).IDENTITY, "", "", graph)
    copy = Value(name or names.unique_value_name(step.model, value.name), graph)
    node.inputs, node.outputs = (value,), (copy,)
    wiring.import_domain(step, graph, "")
    wiring.add_nodes(step, graph, [node])
    return copy


def _inherit_type(step: Step, old: Value, new: Value) -> None:
    comparison = Comparison(Before(Step(step.model, step.findings)))
    stored = old.declared_type
    assert stored is not None
    if not comparison.same_shape(old, new):
        inferred = thorough(step.model).type_of(new)
        stored = inferred if inferred and shape_of(inferred) is not None else without_sizes(step.model, old, stored)
    dtype = comparison.new.dtype_of(new)
    store(step, new, with_dtype(stored, dtype) if dtype else stored)
