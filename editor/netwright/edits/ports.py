"""The inputs and outputs of graphs. The calls of a function follow when its own are removed or reordered."""

from collections.abc import Sequence
from typing import Any, Literal

from netwright import ops
from netwright.edits import constants, literals, names, types, wires, wiring
from netwright.edits import primitives as p
from netwright.edits.history import Step
from netwright.edits.stale.erasing import drop_kept_rank, store
from netwright.edits.stale.inference import thorough
from netwright.errors import EditError
from netwright.graph import Function, Graph, Type, Value
from netwright.graph.types import element_type, shape_of
from netwright.ops.catalog import editing_rules
from netwright.text import quoted

_Side = Literal["inputs", "outputs"]


def add_input(step: Step, name: str, dtype: str | Type | None, shape: Any, graph: Graph) -> Value:
    """A dangling value of this name becomes the input."""
    names.check_text(name)
    declared = None if dtype is None else types.type_from(name, dtype, shape)
    if declared is None and not isinstance(graph, Function):
        raise EditError(f"The input {quoted(name)} needs an element type.")
    value = next((each for each in step.model.value_index.named(name) if each.graph is graph and each.dangling), None)
    if value is None:
        names.check_value_name(step.model, graph, name)
        value = Value(name, graph)
    _make_input(step, value, declared)
    step.label = f"Add the input {quoted(name)}"
    return value


def _make_input(step: Step, value: Value, declared: Type | None) -> None:
    if value.needed:
        step.retyped[value] = value.type
    store(step, value, declared)
    wiring.enlist(step, value.graph, "inputs", value)


def remove_input(step: Step, value: Value) -> None:
    """One with a default stays as a plain initializer. Otherwise its users are left with a dangling value."""
    if value not in value.graph.inputs:
        raise EditError(f"{quoted(value.name)} is not an input.")
    if value.tensor and editing_rules(step.model.format).initializers_are_inputs(step.model):
        raise EditError(
            f"At IR version {step.model.format_version}, the initializer {quoted(value.name)} must be an input."
        )
    _remove(step, value.graph, "inputs", value)
    if value.tensor and value not in value.graph.outputs:
        store(step, value, None)
    step.label = f"Remove the input {quoted(value.name)}"


def remove_source(step: Step, value: Value) -> None:
    if value.tensor:
        constants.undefine(step, value)
    if value in value.graph.inputs:
        remove_input(step, value)


def add_output(
    step: Step, value: Value, graph: Graph, name: str | None = None, type: str | Type | None = None
) -> Value:
    """The value is renamed to `name`. Where it cannot be, or a runtime needs it, it goes through a new node."""
    wiring.check_visible(step, value, graph)
    if name is not None and name != value.name:
        names.check_text(name)
        names.check_value_name(step.model, graph, name)
    if value in graph.outputs and graph is step.model.graph and name in (None, value.name):
        raise EditError(f"{quoted(value.name)} is an output already.")
    declared = types.type_from(value.name, type) if type else None
    if declared is None and not isinstance(graph, Function):
        declared = (
            value.declared_type if shape_of(value.declared_type) is not None else thorough(step.model).type_of(value)
        )
    renamed = name not in (None, value.name)
    if wires.needs_own_node(graph, value) or value in graph.outputs or (renamed and value.producer is None):
        value = wires.copied(step, graph, value, name if renamed else None)
    elif renamed and name:
        step.do(p.Rename(value, value.name, name))
    if declared and value not in graph.inputs:
        store(step, value, declared)
    wiring.enlist(step, graph, "outputs", value)
    step.label = f"Add the output {quoted(value.name)}"
    return value


def remove_output(step: Step, value: Value, graph: Graph) -> None:
    if value not in graph.outputs:
        raise EditError(f"{quoted(value.name)} is not an output of {quoted(graph.name)}.")
    _remove(step, graph, "outputs", value)
    drop_kept_rank(step, value)
    step.label = f"Remove the output {quoted(value.name)}"


def reorder_inputs(step: Step, values: Sequence[Value], graph: Graph) -> None:
    _reorder(step, graph, "inputs", values)


def reorder_outputs(step: Step, values: Sequence[Value], graph: Graph) -> None:
    _reorder(step, graph, "outputs", values)


def _reorder(step: Step, graph: Graph, side: _Side, first: Sequence[Value]) -> None:
    """Those that are not named follow, in the order that they had."""
    places: dict[Value, list[int]] = {}
    for at, value in enumerate(getattr(graph, side)):
        places.setdefault(value, []).append(at)
    kept = []
    for value in first:
        if not places.get(value):
            raise EditError(f"{quoted(value.name)} is not among the {side} of {quoted(graph.name)}, or is named twice.")
        kept.append(places[value].pop(0))
    kept += sorted(at for rest in places.values() for at in rest)
    if isinstance(graph, Function):
        _arrange_calls(step, graph, side, kept)
    old = tuple(getattr(graph, side))
    if (new := tuple(old[at] for at in kept)) != old:
        step.do(p.SpliceValues(graph, side, 0, old, new))
    step.label = f"Reorder the {side}"


def _remove(step: Step, graph: Graph, side: _Side, value: Value) -> None:
    if isinstance(graph, Function):
        _arrange_calls(step, graph, side, [at for at, each in enumerate(getattr(graph, side)) if each is not value])
    wiring.delist(step, graph, side, value)


def _arrange_calls(step: Step, function: Function, side: _Side, kept: list[int]) -> None:
    """Leave each call the inputs or outputs that are now at the positions `kept`, in that order."""
    for call in step.model.callers_of(function):
        old = getattr(call, side)
        new = [old[at] if at < len(old) else None for at in kept]
        while new and new[-1] is None:
            new.pop()
        (wiring.set_inputs if side == "inputs" else wiring.set_outputs)(step, call, new)


def cut(step: Step, value: Value, type: str | Type | None = None) -> Value:
    """The input that takes the value's place and name. What computed the value stays."""
    root, name = value.graph.root, value.name
    if value in root.inputs and value.tensor is None:
        raise EditError(f"{quoted(name)} is an input already.")
    declared = types.type_from(name, type) if type else thorough(step.model).type_of(value)
    if not isinstance(root, Function) and (declared is None or element_type(declared) == "undefined"):
        raise EditError(f"The type of {quoted(name)} is not known; give one.")
    if value.producer is None and value.graph is root:
        if value.tensor:
            constants.undefine(step, value)
        if value in root.inputs:
            types.set_declared(step, value, declared)
        else:
            _make_input(step, value, declared)
        new = value
    else:
        new = _stand_in(step, value, declared)
        if not type:
            step.alike.append((value, new))
    step.label = f"Make {quoted(name)} an input"
    return new


def _stand_in(step: Step, value: Value, declared: Type | None) -> Value:
    model, name = step.model, value.name
    new = Value(names.unique_value_name(model, name), value.graph.root)
    _make_input(step, new, declared)
    wiring.redirect(step, value.uses, value, new)
    for graph in value.returned_by:
        if graph.owner:
            wires.replace_output(step, graph, value, new)
    if value not in new.graph.outputs and model.value_index.named(name) == [value]:
        step.do(p.Rename(value, name, new.name))
        step.do(p.Rename(new, new.name, name))
    return new


def initializer_to_input(step: Step, value: Value, keep_default: bool = False) -> Value:
    tensor = constants.tensor_of(step.model, value)
    if not keep_default:
        new = cut(step, value, value.declared_type if value in value.graph.inputs else None)
        wiring.remove_idle_constants(step, [value])
        if new is not value and value.tensor and not value.needed:
            constants.undefine(step, value)
        return new
    if reason := ops.unsupported(step.model, "keep_default"):
        raise EditError(reason)
    if value.graph is not step.model.graph:
        raise EditError(f"Only an input of the main graph can have a default, and {quoted(value.name)} is not in it.")
    if value.producer:
        wiring.remove_nodes(step, [value.producer])
        constants.define(step, value, tensor)
    if value not in value.graph.inputs:
        _make_input(step, value, tensor.type)
    step.label = f"Make {quoted(value.name)} an input with a default"
    return value


def input_to_initializer(step: Step, value: Value, data: Any = None) -> None:
    """Without `data`, the input's default becomes fixed."""
    if value not in value.graph.inputs or value.graph.owner:
        raise EditError(f"{quoted(value.name)} is not an input of the model or of a function.")
    tensor = value.tensor
    if data is not None:
        with literals.refusing(f"Cannot set {quoted(value.name)}"):
            tensor = literals.tensor_from(data, element_type(value.type) or literals.natural_dtype(data))
    if tensor is None:
        raise EditError(f"The input {quoted(value.name)} has no default; give the values to fix it at.")
    remove_source(step, value)
    store(step, value, tensor.type if value in value.graph.outputs else None)
    constants.define(step, value, tensor)
    step.label = f"Make {quoted(value.name)} a constant"
