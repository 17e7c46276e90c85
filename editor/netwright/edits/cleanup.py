"""Removing what no output depends on."""

from typing import NamedTuple

from netwright.edits import ports, wiring
from netwright.edits.history import Step
from netwright.errors import EditError
from netwright.graph import Graph, Model, Node, Value
from netwright.ops.catalog import editing_rules
from netwright.text import counted


class Removed(NamedTuple):
    nodes: list[Node]
    weights: list[Value]

    def __str__(self) -> str:
        return f"{counted(len(self.nodes), 'unused node')} and {counted(len(self.weights), 'unused weight')}"


def remove_unused(step: Step, graph: Graph | None = None) -> Removed:
    """Inputs stay, with their defaults, and so does whatever annotations and training graphs name."""
    model = step.model
    if not model.graph.outputs and graph in (None, model.graph):
        raise EditError("The model has no outputs, so everything in it is unused; mark an output first.")
    live = _live_nodes(model)
    graphs = list(model.graphs() if graph is None else graph.walk())
    nodes = wiring.outermost(node for each in graphs for node in each.nodes if node not in live)
    wiring.remove_nodes(step, nodes)
    named = {value for each in model.graphs() for value in each.mentioned}
    listed_anyway = editing_rules(model.format).initializers_are_inputs(model)
    weights = [
        value
        for each in (model.graphs() if graph is None else graph.walk())
        for value in each.initializers
        if not value.needed and value not in named and (value not in each.inputs or (listed_anyway and not each.owner))
    ]
    for value in step.through(weights):
        ports.remove_source(step, value)
    removed = Removed(nodes, weights)
    step.label = f"Remove {removed}"
    return removed


def _live_nodes(model: Model) -> set[Node]:
    wanted = [value for graph in (model.graph, *model.functions) for value in graph.outputs]
    wanted += (value for graph in model.side_graphs for value in (*graph.outputs, *graph.mentioned))
    entry_points = {signature.graph for signature in model.signatures}
    pending = [value.producer for value in wanted]
    pending += (node for graph in model.side_graphs if graph not in entry_points for node in graph.nodes)
    has_effects = editing_rules(model.format).has_effects
    pending += (node for graph in model.graphs() for node in graph.nodes if has_effects(node))
    live: set[Node] = set()
    while pending:
        node = pending.pop()
        if node and node not in live:
            live.add(node)
            pending += [node.graph.owner, *(value.producer for value in node.inputs if value)]
            for graph in node.subgraphs:
                pending += [value.producer for value in graph.outputs]
    return live
