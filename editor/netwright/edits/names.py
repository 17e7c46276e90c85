"""Renaming nodes and values."""

from netwright.edits.history import Step
from netwright.edits.primitives import Rename
from netwright.errors import EditError
from netwright.graph import Model, Node, Value
from netwright.text import printable, quoted


def describe(node: Node) -> str:
    """A node as it stands in a label or a message."""
    name = node.name or next((value.name for value in node.outputs if value), "")
    return f"{printable(node.op_type)} {quoted(name)}" if name else printable(node.op_type)


def rename(step: Step, element: Node | Value, name: str) -> None:
    """Uses hold the value and not its name, so the new name reaches every mention."""
    if name == element.name:
        return
    _check_text(name)
    if isinstance(element, Node):
        _check_node_name(step.model, element, name)
        step.label = f"Rename {describe(element)} to {quoted(name)}" if name else f"Unname {describe(element)}"
    else:
        _check_value_name(step.model, element, name)
        step.label = f"Rename {quoted(element.name)} to {quoted(name)}"
    step.do(Rename(element, element.name, name))


def _check_text(name: object) -> None:
    if not isinstance(name, str):
        raise EditError(f"A name is text, not {type(name).__name__}.")
    try:
        name.encode()
    except UnicodeEncodeError:
        raise EditError(f"The name {quoted(name)} is not valid Unicode.") from None


def _check_node_name(model: Model, node: Node, name: str) -> None:
    if name and any(other.graph is node.graph for other in model.node_index.named(name)):
        raise EditError(f"Another node is already named {quoted(name)}, and runtimes refuse that.")


def _check_value_name(model: Model, value: Value, name: str) -> None:
    if not name:
        raise EditError("A value needs a name.")
    for other in model.value_index.named(name):
        if other.graph is value.graph:
            raise EditError(f"Another value is already named {quoted(name)}.")
        if other.graph.is_within(value.graph) or value.graph.is_within(other.graph):
            raise EditError(
                f"The graph {quoted(other.graph.name)} has a value named {quoted(name)}, and the two would clash."
            )
