"""What the layout is given: boxes, the wires between them and the frames around them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import networkx as nx


class Wire(NamedTuple):
    """One drawn connection: one use of a value by one box.

    The wires of one value share a `net`, and so a source, and may share a trunk. The ports are the output and
    input positions, which decide left and right where crossings do not.
    """

    source: int
    target: int
    net: int
    source_port: int
    target_port: int


def wiring_graph(
    sizes: Sequence[tuple[float, float]], wires: Sequence[Wire], parents: Sequence[int] | None = None
) -> nx.DiGraph[int]:
    """The graph that `layered_layout` takes: a node for each (width, height), an edge where any wire runs.

    `parents[i]` is the frame that holds box i, or -1. A frame's own size is its least width and the height of its
    title bar. Wires join boxes, never frames.
    """
    graph: nx.DiGraph[int] = nx.DiGraph(sizes=sizes, wires=wires, parents=parents)
    graph.add_nodes_from(range(len(sizes)))
    graph.add_edges_from(wire[:2] for wire in wires)
    return graph
