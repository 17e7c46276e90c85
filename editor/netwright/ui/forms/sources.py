"""What is typed into a node's input: the name of a value, or the values of a constant."""

import re

from netwright import ops
from netwright.errors import EditError
from netwright.graph import Graph, Model, Node, Value
from netwright.text import quoted
from netwright.ui.forms.typed import string_from

# PyTorch once numbered its values, so a bare number may well be a name too. The number wins.
_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|nan)|true|false", re.IGNORECASE)
_LITERAL = re.compile(r"""[-+.\d[({"']|(true|false|inf|nan)\b|[\w.]+\(""", re.IGNORECASE)


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def value_named(model: Model, graph: Graph, text: str) -> Value:
    name = string_from(text, "name")
    value = model.visible(name, graph) or model.visible(name.strip(), graph)
    if value is None:
        several = sum(graph.is_within(each.graph) for each in model.value_index.named(name)) > 1
        raise EditError(f"{'Several values are' if several else 'No value is'} named {quoted(name)} here.")
    return value


def is_literal(model: Model, graph: Graph, text: str) -> bool:
    """A name such as `0.weight` only looks like one."""
    return is_number(text) or (bool(_LITERAL.match(text)) and not model.visible(text, graph))


def is_shared_constant(model: Model, value: Value, user: Node) -> bool:
    shared = bool(value.returned_by) or any(node is not user for node in value.uses)
    return shared and ops.constant_of(model, value) is not None
