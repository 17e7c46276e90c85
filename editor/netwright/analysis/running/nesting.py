"""Which nodes a trace must step into, to see what is inside subgraphs and functions."""

from netwright.analysis.running.formats import runner
from netwright.analysis.titles import node_title
from netwright.graph import Function, Graph, Model, Node, Value
from netwright.text import quoted


def nodes_around(model: Model, graph: Graph) -> list[Node]:
    """All that hold or call `graph`, at any remove."""
    found: dict[Node, None] = {}
    graphs = [graph]
    for inner in graphs:  # it grows
        around = model.callers_of(inner) if isinstance(inner, Function) else [inner.owner] if inner.owner else []
        found |= dict.fromkeys(around)
        graphs += {node.graph for node in around}.difference(graphs)
    return list(found)


def holders_from(model: Model, node: Node) -> list[Node]:
    """`node` and the nodes within it, as far as they have subgraphs that a trace can step into."""
    inner = (each for subgraph in node.subgraphs for graph in subgraph.walk() for each in graph.nodes)
    return [each for each in (node, *inner) if each.subgraphs and runner(model).can_enter(model, each)]


def why_hidden(model: Model, value: Value) -> str:
    """Why no run can show `value`, or ""."""
    name, around = quoted(value.name), nodes_around(model, value.graph)
    if model.graph not in (value.graph, *(node.graph for node in around)):
        return f"{name} cannot be observed: its graph is not part of a run, or several nodes share it."
    if closed := next((node for node in around if not runner(model).can_enter(model, node)), None):
        return f"{name} cannot be observed: it is inside {node_title(closed)}. Look at that node's outputs."
    return f"{name} has no value, since nothing produces it." if value.dangling else ""


def occasion(model: Model, value: Value) -> str:
    """Which of its values a run shows, if it can have several: `first call`, `first iteration`, both, or ""."""
    around = nodes_around(model, value.graph)
    calls = [node for node in around if model.function_of(node)]
    called_often = len(calls) > len({model.function_of(node) for node in calls})
    iterated = any(map(runner(model).is_loop, around))
    return ", ".join(["first call"] * called_often + ["first iteration"] * iterated)
