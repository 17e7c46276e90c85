"""PyTorch's `namespace` metadata, as in `model: Llama/model.norm: RMSNorm/mul: aten.mul`."""

import sys
from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

from netwright.graph import Model, Node

_SAMPLES = 32
_decoded: WeakKeyDictionary[Model, dict[Node, str]] = WeakKeyDictionary()
"""Notes are slow to decode, and groups and the search index are built again after each edit."""


def namespace(node: Node) -> str:
    """The modules around `node`, without its operator, or "" if it names none."""
    text = next((text for key, text in node.notes.metadata if key == "namespace"), "")
    return "" if text.startswith("_empty_nn_module_stack") else sys.intern(text.rpartition("/")[0])


def module_name(namespace: str) -> str:
    """The full name of the innermost module: `model.norm`."""
    return namespace.rpartition("/")[2].partition(": ")[0]


def namespace_reader(model: Model, nodes: Sequence[Node]) -> Callable[[Node], str] | None:
    """A faster `namespace`, or None if a sample of `nodes` has none: an exporter writes it on nearly all or on none."""
    known = _decoded.setdefault(model, {})

    def read(node: Node) -> str:
        if node.edited_notes is not None:
            return namespace(node)
        if node not in known:
            known[node] = namespace(node)
        return known[node]

    return read if any(map(read, nodes[:: len(nodes) // _SAMPLES + 1])) else None
