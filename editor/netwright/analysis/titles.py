"""How nodes and other things are named in a sentence or a list."""

from collections.abc import Iterable
from itertools import islice

from netwright.graph import Node
from netwright.text import printable, shorten


def node_title(node: Node) -> str:
    """`Conv stem/conv`, or for a node with no name `Conv → features`."""
    return printable(f"{node.op_type} {shorten(name_or_output(node), 120)}".strip())


def first_few(words: Iterable[str], most: int) -> str:
    """`a, b, …`."""
    found = list(islice(words, most + 1))
    return ", ".join(found if len(found) <= most else [*found[:most], "…"])


def name_or_output(node: Node) -> str:
    return node.name or next((f"→ {value.name}" for value in node.outputs if value), "")
