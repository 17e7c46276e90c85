"""What decides the types of an operator's outputs, from its spec and from resources/operators/onnx/effects.toml."""

from collections.abc import Sequence
from functools import cache, lru_cache

from netwright.graph import DTYPES, Model, Node, Tensor, Value
from netwright.ops.onnx import domains, table
from netwright.ops.onnx.lookup import find
from netwright.ops.specs import OperatorSpec, Role, parameter_at


@cache
def _names(key: str) -> frozenset[str]:
    return frozenset(table.read("effects")[key].split())


def _is_among(key: str, node: Node) -> bool:
    return node.op_type in _names(key) and domains.canonical(node.domain) in domains.KNOWN


def shape_sources(node: Node) -> Sequence[Value | None] | None:
    if _is_among("keeps_shape", node):
        return node.inputs[:1]
    # An input that is still open counts for nothing, or wiring a node in two steps would cost every shape after it.
    return [value for value in node.inputs if value] if _is_among("broadcasts", node) else None


def shape_inputs(node: Node) -> Sequence[int]:
    positions: Sequence[int] = table.read("effects")["shape_inputs"].get(node.op_type, ())
    return positions


def carries_numbers(node: Node) -> bool:
    return _is_among("carries_numbers", node)


def reads_shape(node: Node) -> bool:
    return _is_among("reads_shape", node)


def shapes_depend_on(node: Node, attribute: str) -> bool:
    if shape_sources(node) is not None and (not any(node.outputs[1:]) or attribute not in ("axis", "spatial")):
        return False
    return attribute not in (neutral := _names("neutral_attributes")) and f"{node.op_type}.{attribute}" not in neutral


def dtype_source(model: Model, node: Node, position: int) -> str | list[Value] | None:
    spec = find(node.domain, node.op_type, model.opsets_of(node.graph))
    if spec is None or node.subgraphs:
        return None
    fixed, sharing, deciding = _dtype_rule(spec, position, len(node.inputs))
    if fixed:
        return fixed
    if inputs := [value for at in sharing if (value := node.inputs[at])]:
        return inputs
    for name in deciding:
        attribute = node.attribute(name)
        if attribute and isinstance(attribute.value, Tensor):
            return attribute.value.dtype
        if attribute and isinstance(attribute.value, int | str):
            dtype = spec.attributes[name].choices.get(attribute.value)
            return dtype if dtype in DTYPES else None
    return None


@lru_cache(maxsize=4096)
def _dtype_rule(spec: OperatorSpec, position: int, input_count: int) -> tuple[str, list[int], list[str]]:
    """The only element type allowed, the inputs that share the output's, and the attributes that can name it."""
    output = parameter_at(spec.outputs, position)
    if output is None:
        return "", [], []
    fixed = output.types[0] if len(output.types) == 1 and output.types[0] in DTYPES else ""
    inputs = (parameter_at(spec.inputs, at) for at in range(input_count))
    variable = output.type_variable
    sharing = [at for at, each in enumerate(inputs) if each and variable and each.type_variable == variable]
    deciding = [
        name
        for name, each in spec.attributes.items()
        if name == "value" or (each.role is Role.DTYPE and not name.endswith(("stash_type", "precision")))
    ]
    return fixed, sharing, deciding
