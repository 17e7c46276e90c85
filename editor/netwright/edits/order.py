"""Keeping nodes in an order in which they can run, by moving as few as possible. Cycles are found on the way."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator

from netwright.edits import primitives as p
from netwright.edits.history import Step
from netwright.edits.names import describe
from netwright.errors import EditError
from netwright.graph import Graph, Node, Value
from netwright.text import quoted


def survey(step: Step, graph: Graph | None) -> None:
    """Call before rewiring `graph`. One that is known to have been in order can be mended where it changed."""
    while graph:
        if graph not in step.findings.sorted and graph not in step.unsorted:
            if _is_sorted(graph):
                step.findings.sorted.add(graph)
            else:
                step.unsorted[graph] = None
        graph = graph.outer


def mend(step: Step) -> None:
    """Follow up the primitives that `step` has applied so far. Raises `EditError` if they made a cycle."""
    backward: defaultdict[Graph, list[tuple[Value, Node]]] = defaultdict(list)
    for value, user in _new_wires(step):
        waiting = user.seen_from(value.graph)
        if waiting and value.producer and user in step.model.node_index:
            ranks = value.graph.nodes.ranks
            if value.graph in step.unsorted or ranks[value.producer] >= ranks[waiting]:
                backward[value.graph].append((value, waiting))
    for graph in step.unsorted | backward:
        early = graph.nodes if graph in step.unsorted else [waiting for _, waiting in backward[graph]]
        if _sort(step, graph, early) is None:
            step.findings.sorted.add(graph)
            continue
        for value, waiting in backward[graph]:  # the cycle may have been in the file
            if value.producer and waiting in ancestors(value.producer, [waiting], bounded=False):
                raise EditError(f"That would make a cycle: {quoted(value.name)} depends on {describe(waiting)}.")


def sort(step: Step, graph: Graph | None = None) -> None:
    for each in list(step.model.graphs() if graph is None else graph.walk()):
        survey(step, each)
        if each in step.unsorted and (stuck := _sort(step, each, each.nodes)):
            raise EditError(f"The nodes cannot be sorted, since {describe(stuck)} is on a cycle.")
    step.label = "Sort the nodes"


def ancestors(node: Node, among: Iterable[Node], bounded: bool) -> set[Node]:
    """Those of `among` that `node` is or waits for. `bounded` says that the graph is in order."""
    ranks, wanted = node.graph.nodes.ranks, set(among)
    earliest = min(map(ranks.__getitem__, wanted if bounded else node.graph.nodes[:1]), default=ranks[node])
    seen, pending = {node}, [node]
    while pending:
        for before in pending.pop().predecessors():
            if before not in seen and ranks[before] >= earliest:
                seen.add(before)
                pending.append(before)
    return seen & wanted


def _is_sorted(graph: Graph) -> bool:
    done: set[Node | None] = {None}
    for node in graph.nodes:
        for value in node.values_read():
            if value and value.producer not in done and value.graph is graph:
                return False
        done.add(node)
    return True


def _new_wires(step: Step) -> Iterator[tuple[Value, Node]]:
    for primitive in step.primitives:
        match primitive:
            case p.SetInputs(node, old, new):
                had, has = set(old), set(node.inputs)
                yield from ((value, node) for value in new if value and value not in had and value in has)
            case p.SetOutputs(_, old, new):
                yield from ((value, user) for value in new if value and value not in old for user in _users(value))
            case p.SpliceNodes(_, _, _, new):
                for node in new:
                    yield from ((value, node) for value in node.values_read() if value)
                    yield from ((value, user) for value in node.outputs if value for user in _users(value))
            case p.SpliceValues(graph, "outputs", _, _, new) if graph.owner:
                yield from ((value, graph.owner) for value in new if value.graph is not graph)


def _users(value: Value) -> list[Node]:
    return [*value.uses, *(graph.owner for graph in value.borrowers if graph.owner)]


def _sort(step: Step, graph: Graph, early: Iterable[Node]) -> Node | None:
    """Bring what each of `early` waits for to just before it. With a cycle, move nothing and return a node on it."""
    nodes, ranks = graph.nodes, graph.nodes.ranks
    finished: dict[Node, bool] = {}
    moves: list[tuple[Node, Node]] = []
    for anchor in sorted(early, key=ranks.__getitem__):
        if anchor in finished:
            continue
        finished[anchor] = False
        path = [(anchor, iter(anchor.predecessors()))]
        while path:
            node, waited_for = path[-1]
            before = next(
                (each for each in waited_for if ranks[each] >= ranks[anchor] and not finished.get(each)), None
            )
            if before in finished:
                return before
            if before:
                finished[before] = False
                path.append((before, iter(before.predecessors())))
                continue
            finished[path.pop()[0]] = True
            if node is not anchor:
                moves.append((node, anchor))
    if moves:
        old = tuple(nodes.position(node) for node, _ in moves)
        leaving = sorted(old)
        anchors = (nodes.position(anchor) for _, anchor in moves)
        step.do(
            p.MoveNodes(graph, old, tuple(at - bisect_left(leaving, at) + count for count, at in enumerate(anchors)))
        )
    return None
