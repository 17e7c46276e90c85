"""How a node is named in a sentence or a list."""

from netwright.graph import Node
from netwright.text import printable, shorten


def node_title(node: Node) -> str:
    """`Conv stem/conv`, or for a node with no name `Conv → features`."""
    return printable(f"{node.op_type} {shorten(name_or_output(node), 120)}".strip())


def name_or_output(node: Node) -> str:
    return node.name or next((f"→ {value.name}" for value in node.outputs if value), "")
