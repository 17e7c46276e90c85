"""Problems in how nodes use their operators."""

from collections.abc import Iterator

from netwright import ops
from netwright.analysis.shapes.results import Problem, Severity
from netwright.graph import Function, Graph, Model, Node
from netwright.progress import Progress, paced
from netwright.text import counted, quoted


def spec_problems(model: Model, graph: Graph, progress: Progress) -> Iterator[Problem]:
    verdicts: dict[object, tuple[object, list[ops.Violation]]] = {}
    for node in paced(graph.nodes, progress):
        attributes = node.attributes  # alike ones are shared, and kept beside the verdict so that their ids stay theirs
        slots = tuple(map(bool, node.inputs)), tuple(map(bool, node.outputs))
        key = node.op_type, node.domain, node.overload, slots, *map(id, attributes)
        if key not in verdicts:
            verdicts[key] = attributes, ops.check_node(model, node)
        for violation in verdicts[key][1]:
            yield Problem(Severity.ERROR, violation.message, graph, node)


def unknown_operators(model: Model, graphs: list[Graph], explained: set[Node], progress: Progress) -> Iterator[Problem]:
    """One warning for each, on its first node. It may well be a plugin that the user's runtime has."""
    users: dict[object, list[Node]] = {}
    for graph in graphs:
        opsets = model.opsets_of(graph)
        for node in paced(graph.nodes, progress):
            users.setdefault((node.op_type, node.domain, node.overload, opsets), []).append(node)
    for first, *others in users.values():
        if first not in explained and not ops.spec_of(model, first):
            name = quoted(".".join(filter(None, (first.domain, first.op_type))))
            nodes = f"its {counted(len(others) + 1, 'node')} are" if others else "this node is"
            message = f"The operator {name} is unknown, so {nodes} not checked; a runtime needs a plugin for it."
            yield Problem(Severity.WARNING, message, first.graph, first)


def recursion_problems(model: Model, progress: Progress) -> Iterator[Problem]:
    if not model.functions:
        return
    import networkx as nx

    calls: dict[tuple[Function, Function], Node] = {}
    for caller in model.functions:
        for node in (node for graph in caller.walk() for node in paced(graph.nodes, progress)):
            if callee := model.function_of(node):
                calls.setdefault((caller, callee), node)
    components = nx.strongly_connected_components(nx.DiGraph(list(calls)))
    circle = {function: number for number, group in enumerate(components) for function in group}
    circular = {circle[caller]: node for (caller, callee), node in calls.items() if circle[caller] == circle[callee]}
    for node in circular.values():
        message = f"The function {quoted(node.op_type)} ends up calling itself, which is not allowed."
        yield Problem(Severity.ERROR, message, node.graph, node)
