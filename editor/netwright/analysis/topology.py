"""How the nodes of one graph depend on each other. A value that a subgraph captures is a use by the node around it."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence

from netwright.graph import Graph, Model, Node, Value
from netwright.ops.catalog import constant_of, trait_of
from netwright.ops.traits import Trait
from netwright.progress import Progress, ignore_progress, paced

_LONGEST_SHAPE = 64
"""A constant with more elements than this is data."""


def consumers(value: Value) -> list[Node]:
    """The nodes of its own graph that take `value`, themselves or in a subgraph. One may come more than once."""
    return [node for use in value.uses if (node := use.seen_from(value.graph))]


def upstream(nodes: Collection[Node], steps: float = math.inf) -> set[Node]:
    """`nodes`, and those that they depend on, at most `steps` edges away."""
    return _reach(nodes, Node.predecessors, steps)


def downstream(nodes: Collection[Node], steps: float = math.inf) -> set[Node]:
    """`nodes`, and those that depend on them, at most `steps` edges away."""
    return _reach(nodes, _successors_in({node.graph for node in nodes}), steps)


def neighbourhood(nodes: Collection[Node], steps: int) -> set[Node]:
    return upstream(nodes, steps) | downstream(nodes, steps)


def _successors_in(graphs: Iterable[Graph]) -> Callable[[Node], list[Node]]:
    # A subgraph can hand an outer value straight back, and then no node is among that value's uses.
    returned_by: dict[Value, list[Node]] = {}
    for holder in (node for graph in graphs for node in graph.nodes if node.subgraphs):
        for value in (value for subgraph in holder.subgraphs for inner in subgraph.walk() for value in inner.outputs):
            returned_by.setdefault(value, []).append(holder)
    return lambda node: [
        user for value in node.outputs if value for user in (*consumers(value), *returned_by.get(value, ()))
    ]


def _reach(start: Iterable[Node], neighbours: Callable[[Node], list[Node]], steps: float) -> set[Node]:
    found = set(start)
    frontier = list(found)
    while frontier and steps > 0:
        frontier = list({other for node in frontier for other in neighbours(node) if other not in found})
        found.update(frontier)
        steps -= 1
    return found


def dependencies(nodes: Sequence[Node], progress: Progress = ignore_progress) -> dict[Node, list[Node]]:
    """The predecessors of each of `nodes` among the others, with producers first and otherwise in the given order.

    An edge that closes a cycle is left out.
    """
    among = set(nodes)
    done: dict[Node, list[Node]] = {}
    for node in paced(nodes, progress):
        sources = [source for source in node.predecessors() if source in among]
        for source in sources:
            if source not in done:
                _add_depth_first(node, among, done, progress)
                break
        else:
            done.setdefault(node, sources)
    return done


def _add_depth_first(start: Node, among: set[Node], done: dict[Node, list[Node]], progress: Progress) -> None:
    entered = {start}
    path = [] if start in done else [(start, iter(start.predecessors()))]
    while path:
        progress(len(done) / len(among))
        node, remaining = path[-1]
        source = next((each for each in remaining if each in among and each not in done and each not in entered), None)
        if source is None:
            done[node] = [each for each in node.predecessors() if each in done]
            path.pop()
        else:
            entered.add(source)
            path.append((source, iter(source.predecessors())))


def shape_arithmetic(model: Model, graph: Graph) -> set[Node]:
    """The nodes that compute only from shapes and small constants, except those that yield an output of the graph.

    What turns a shape into data, such as a range of positions, is not among them. Nor are constant nodes.
    """
    order = list(dependencies(graph.nodes))
    from_shapes: dict[Node, bool] = {}  # False for a node that computes from constants alone
    for node in order:
        trait = trait_of(model, node)
        if trait is Trait.READS_SHAPE:
            from_shapes[node] = True
        elif trait and _has_small_inputs(model, node, trait, from_shapes):
            from_shapes[node] = any(from_shapes.get(source) for source in node.predecessors())

    outputs = set(graph.outputs)
    found: set[Node] = set()
    for node in reversed(order):
        if node in from_shapes and outputs.isdisjoint(node.outputs):
            uses = [use for value in node.outputs if value for use in value.uses]
            if from_shapes[node] or (uses and found.issuperset(uses)):
                found.add(node)
    return found


def _has_small_inputs(model: Model, node: Node, trait: Trait, from_shapes: dict[Node, bool]) -> bool:
    for value in filter(None, node.inputs):
        source = value.producer
        if source is None or source not in from_shapes:
            tensor = constant_of(model, value)
            if tensor is None or tensor.size > _LONGEST_SHAPE:
                return False
        elif trait is Trait.FILLS_SHAPE and from_shapes[source]:
            # Filling the shape of a shape gives one number an axis. Filling any other shape gives data.
            measured = source.predecessors() if trait_of(model, source) is Trait.READS_SHAPE else []
            if not any(each in from_shapes for each in measured):
                return False
    return True
