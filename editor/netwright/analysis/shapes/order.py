"""The order in which a graph's nodes can run."""

from typing import NamedTuple

from netwright.graph import Graph, Node
from netwright.progress import Progress, paced


class Order(NamedTuple):
    nodes: list[Node]
    """All of them, each after those that it needs, except within a cycle."""
    cycles: list[list[Node]]
    """Each set of nodes that need one another, in the graph's order."""
    early: list[Node]
    """The nodes that the graph lists before one that they need."""


def dependency_order(graph: Graph, progress: Progress) -> Order:
    nodes = list(graph.nodes)
    position: dict[Node, int] = {}
    early = []
    progress(0)
    for index, node in enumerate(paced(nodes, progress, 0, 0)):
        if not all(each in position for each in node.predecessors()):
            early.append(node)
        position[node] = index
    if not early:
        return Order(nodes, [], [])

    import networkx as nx  # only a graph that is out of order pays for it

    needed: nx.DiGraph[Node] = nx.DiGraph()
    for node in nodes:
        progress(0)
        needed.add_node(node)
        needed.add_edges_from((node, each) for each in node.predecessors() if each in position)
    order = Order([], [], early)
    for component in nx.strongly_connected_components(needed):  # each comes after all those that it reaches
        progress(0)
        members = sorted(component, key=position.__getitem__)
        order.nodes.extend(members)
        if len(members) > 1 or needed.has_edge(members[0], members[0]):
            order.cycles.append(members)
    return order
