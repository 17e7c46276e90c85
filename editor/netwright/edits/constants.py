"""The data of initializers and of constant nodes, which users need not tell apart."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from netwright import ops
from netwright.edits import literals, names, wiring
from netwright.edits import primitives as p
from netwright.edits.fingerprints import fingerprint, note_replaced
from netwright.edits.history import Step
from netwright.errors import EditError
from netwright.graph import DTYPES, ArrayTensor, Function, Graph, Model, Node, Tensor, TensorType, Value
from netwright.graph.dtypes import packed_size, unpack
from netwright.graph.tensor import PatchedTensor
from netwright.ops.catalog import editing_rules
from netwright.ops.fitting import UnfitError
from netwright.ops.specs import parameter_at
from netwright.text import counted, quoted

Use = Node | tuple[Node, int]
"""A node, for all of its inputs that take a value, or one input of it."""


def tensor_of(model: Model, value: Value) -> Tensor:
    tensor = ops.constant_of(model, value)
    if tensor is None:
        raise EditError(f"{quoted(value.name)} is not a weight or a constant.")
    return tensor


def define(step: Step, value: Value, tensor: Tensor) -> Value:
    """Make a constant of a value that has no source: an initializer where its graph can have one."""
    graph, rules = value.graph, editing_rules(step.model.format)
    also_input = rules.initializers_are_inputs(step.model) and value not in graph.inputs
    if isinstance(graph, Function) or (also_input and graph.owner):
        node = Node("", rules.CONSTANT, "", "", graph)
        node.outputs, node.attributes = (value,), (rules.constant_attribute(None, tensor),)
        wiring.import_domain(step, graph, "")
        wiring.add_nodes(step, graph, [node], 0)
        return value
    step.do(p.SetTensor(value, None, tensor))
    wiring.enlist(step, graph, "initializers", value)
    if also_input:
        step.do(p.SetType(value, value.declared_type, tensor.type))
        wiring.enlist(step, graph, "inputs", value)
    return value


def define_copied(step: Step, value: Value) -> None:
    """`define` for the copy of an initializer, which has its tensor already."""
    tensor, value.tensor = value.tensor, None
    assert tensor is not None
    define(step, value, tensor)


def undefine(step: Step, value: Value) -> None:
    step.do(p.SetTensor(value, value.tensor, None))
    wiring.delist(step, value.graph, "initializers", value)


def add_constant(step: Step, name: str, data: Any, dtype: str | None, graph: Graph) -> Value:
    names.check_text(name)
    names.check_value_name(step.model, graph, name)
    with literals.refusing(f"Cannot make the constant {quoted(name)}"):
        tensor = literals.tensor_from(data, dtype or literals.natural_dtype(data))
    step.label = f"Add the constant {quoted(name)}"
    return define(step, Value(name, graph), tensor)


def literal_for(step: Step, node: Node, position: int, data: Any, dtype: str | None = None) -> tuple[str, Tensor]:
    """A name and a tensor for `data` as an input of `node`."""
    spec = ops.spec_of(step.model, node)
    parameter = spec.input_name(position) if spec else f"input {position}"
    with literals.refusing(f"Cannot set {quoted(parameter)} of {names.describe(node)}"):
        tensor = literals.tensor_from(data, dtype or literals.dtype_for_input(step.model, node, position, data))
    formal = parameter_at(spec.inputs, position) if spec else None
    if formal and formal.is_vector and not tensor.shape:
        tensor = ArrayTensor(tensor.elements(0, 1))
    base = f"{node.name or node.op_type.lower()}_{parameter.replace(' ', '').replace('[', '').removesuffix(']')}"
    return names.unique_value_name(step.model, base), tensor


def set_tensor(step: Step, value: Value, data: Any, only_for: Use | None = None, dtype: str | None = None) -> Value:
    old = tensor_of(step.model, value)
    is_exact = dtype is None and editing_rules(step.model.format).LISTS_TENSORS
    dtype = dtype or old.dtype
    with literals.refusing(f"Cannot set {quoted(value.name)}"):
        new = _from_bytes(data, dtype, old) if isinstance(data, bytes) else literals.tensor_from(data, dtype)
        if is_exact:
            _check_alike(old, new, data)
    note_replaced(step, value, old)
    step.label = f"Set the values of {quoted(value.name)}"
    return replace(step, value, new, only_for)


def _check_alike(old: Tensor, new: Tensor, data: Any) -> None:
    """Stored integers mean nothing at another width, and operators rely on the shape. Narrow types come widened."""
    given = literals.natural_dtype(data) if isinstance(data, Tensor | np.ndarray | np.generic) else old.dtype
    if DTYPES[new.dtype].bits < 8 and given in DTYPES and DTYPES[given].family == "int":
        given = old.dtype
    if (given, new.shape) != (old.dtype, old.shape):
        raise UnfitError(
            f"it is {old.type}, not {TensorType(given, new.shape)}; give dtype to change its type or shape"
        )


def _from_bytes(data: bytes, dtype: str, old: Tensor) -> Tensor:
    if dtype not in DTYPES or dtype == "string" or len(data) != packed_size(dtype, old.size):
        raise EditError(f"{counted(len(data), 'byte')} are not the packed data of {TensorType(dtype, old.shape)}.")
    return ArrayTensor(unpack(data, dtype, old.size).reshape(old.shape))


def set_tensors(step: Step, tensors: Mapping[Value, Any]) -> None:
    for value, data in step.through(tensors.items()):
        set_tensor(step, value, data)
    step.label = f"Replace {counted(len(tensors), 'weight')}"


def set_elements(step: Step, value: Value, elements: Mapping[int, Any], only_for: Use | None = None) -> Value:
    old = tensor_of(step.model, value)
    for index in elements:
        if not isinstance(index, int | np.integer) or not 0 <= index < old.size:
            raise EditError(f"{quoted(value.name)} has {counted(old.size, 'element')}, so none has the index {index}.")
    if not elements:
        return value
    with literals.refusing(f"Cannot set {quoted(value.name)}"):
        new = literals.tensor_from(list(elements.values()), old.dtype)
    if new.shape != (len(elements),):
        raise EditError(f"Each element of {quoted(value.name)} takes one value, not a list.")
    positions = [int(index) for index in elements]
    seen = fingerprint(_elements_at(old, positions))
    if seen == fingerprint(new):
        return value
    step.saw[value.name] = f"{old.type} at {seen}"
    step.label = f"Set {counted(len(elements), 'value')} of {quoted(value.name)}"
    return replace(step, value, PatchedTensor(old, positions, new.elements(0, new.size)), only_for)


def _elements_at(tensor: Tensor, positions: Sequence[int]) -> Tensor:
    first, last = min(positions), max(positions)
    if last - first < 4096 * len(positions):  # one read costs about as much as that many elements
        return ArrayTensor(tensor.elements(first, last + 1)[np.array(positions) - first])
    return ArrayTensor(np.concatenate([tensor.elements(at, at + 1) for at in positions]))


def replace(step: Step, value: Value, tensor: Tensor, only_for: Use | None) -> Value:
    """The value that has `tensor` afterwards, which is a new one if other uses keep the old data."""
    if only_for is not None:
        node, position = (only_for, None) if isinstance(only_for, Node) else only_for
        chosen = [at for at, each in enumerate(node.inputs) if each is value and position in (None, at)]
        if not chosen:
            raise EditError(f"{names.describe(node)} does not take {quoted(value.name)} there.")
        if len(chosen) < len(value.uses) or value.returned_by:
            own = define(step, Value(names.unique_value_name(step.model, value.name), node.graph), tensor)
            wiring.set_inputs(step, node, (own if at in chosen else each for at, each in enumerate(node.inputs)))
            step.label += f" for {names.describe(node)}"
            return own
    if producer := value.producer:
        attribute = editing_rules(step.model.format).constant_attribute(producer, tensor)
        step.do(p.SetAttributes(producer, producer.attributes, (attribute,)))
        return value
    step.do(p.SetTensor(value, value.tensor, tensor))
    if value.declared_type and not admits(value.declared_type, tensor):
        step.do(p.SetType(value, value.declared_type, tensor.type))
    return value


def admits(declared: object, tensor: Tensor) -> bool:
    if not isinstance(declared, TensorType) or declared.dtype != tensor.dtype:
        return False
    shape = declared.shape
    return shape is None or (
        len(shape) == len(tensor.shape)
        and all(not isinstance(dim, int) or dim == size for dim, size in zip(shape, tensor.shape, strict=True))
    )
