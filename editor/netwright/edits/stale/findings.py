"""Knowing where no stored type lies ahead, so that a loop of edits does not walk the same stretch each time."""

from collections.abc import Iterable

from netwright.edits import primitives as p
from netwright.edits.history import Step
from netwright.graph import Graph, Node, Value

_MOST_EXPLORED = 32  # values; a model that is being built grows by a few at a time


def leads_nowhere(step: Step, node: Node) -> bool:
    """Whether it is sure that no stored type, output, subgraph or function is at or after `node`."""
    model, shapeless = step.model, step.findings.shapeless
    explored: set[Value] = set()
    pending = [node]
    while pending:
        node = pending.pop()
        if node.graph is not model.graph or node.subgraphs or model.function_of(node):
            return False
        for value in node.outputs:
            if value and value not in explored and not shapeless.get(value):
                if value.declared_type or value.returned_by or len(explored) == _MOST_EXPLORED:
                    return False
                explored.add(value)
                pending += value.uses
    shapeless |= dict.fromkeys(explored, True)
    return True


def forget_findings(step: Step, primitives: Iterable[p.Primitive]) -> None:
    """What these primitives lead to may have stored sizes, so nothing before them counts as shapeless any more."""
    shapeless, main = step.findings.shapeless, step.model.graph
    pending: list[Value | None] = []
    graphs: set[Graph] = set()
    for primitive in primitives if shapeless else ():
        match primitive:
            case p.SetType(value):
                graphs.add(value.graph)
                pending.append(value)
            case p.SetInputs(node) | p.SetOutputs(node) | p.SetOperator(node):
                graphs.add(node.graph)
                pending += node.inputs
            case p.SpliceNodes(graph, _, _, new):
                graphs.add(graph)
                pending += (value for node in new for value in node.values_read())
            case p.SpliceValues(graph, _, _, old, new):
                graphs.add(graph)
                pending += old + new
            case p.Rename() | p.SetNotes() | p.SetAttributes() | p.SetTensor() | p.MoveNodes():
                pass
            case _:
                shapeless.clear()
    for holder in {graph.owner and graph.owner.seen_from(main) for graph in graphs - {main}}:
        if holder:
            pending += holder.values_read()
        else:  # any node may call a function
            shapeless.clear()
    while pending:
        before = pending.pop()
        if before in shapeless:
            del shapeless[before]
            if before.producer:
                pending += before.producer.values_read()
