"""How operators pass shapes and element types on."""

from collections.abc import Sequence
from functools import cache

from netwright.graph import Model, Node, Value
from netwright.graph.types import element_type
from netwright.ops.tflite import schema
from netwright.ops.tflite.specs import by_name, find, option


@cache
def _names(key: str) -> frozenset[str]:
    return frozenset(schema.resource("operators")["shapes"][key].split())


@cache
def _dtype_rules() -> dict[str, str]:
    return by_name(schema.resource("operators")["dtypes"])


def _is(node: Node, key: str) -> bool:
    return not node.domain and node.op_type in _names(key)


def shape_sources(node: Node) -> Sequence[Value | None] | None:
    return node.inputs[:1] if _is(node, "kept") else node.inputs if _is(node, "broadcast") else None


def shape_inputs(node: Node) -> Sequence[int]:
    spec = find(node.domain, node.op_type) if shape_sources(node) is None else None
    return [at for at, each in enumerate(spec.inputs if spec else ()) if each.types]


def shapes_depend_on(node: Node, attribute: str) -> bool:
    """What a custom operator gives cannot be worked out again, so the file's word stands."""
    is_idle = attribute in _names("idle_options") or "." in attribute
    return not (node.domain or is_idle) and shape_sources(node) is None


def carries_numbers(node: Node) -> bool:
    return _is(node, "arithmetic") or reads_shape(node)


def reads_shape(node: Node) -> bool:
    return not node.domain and node.op_type in ("SHAPE", "RANK")


def dtype_source(model: Model, node: Node, position: int) -> str | list[Value] | None:
    if node.subgraphs:
        return None
    spec = find(node.domain, node.op_type)
    is_opaque = spec is None or any(each.alternative for each in spec.attributes.values())
    rules = ("?0" if is_opaque else _dtype_rules().get(node.op_type, "0")).split()
    rule = rules[min(position, len(rules) - 1)]
    if spec and (chosen := node.attribute("out_data_type")):
        return str(chosen.value)
    output = node.outputs[position]
    if rule.startswith("?") and output and (stated := element_type(output.declared_type)):
        return stated
    rule = rule.removeprefix("?")
    if rule.isdigit():
        return [value for value in node.inputs[int(rule) : int(rule) + 1] if value] or None
    return str(option(node, rule.strip("[]"))) if rule.startswith("[") else rule
