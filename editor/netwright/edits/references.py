"""Elements as a recipe names them, so that they can be found in another export of the model.

A value goes by its name and its graph. A node goes by its first output, since nodes are often unnamed. Where an invalid
model makes that ambiguous, `match` says which of how many it was.
"""

from typing import Any

from netwright.errors import NotFoundError
from netwright.graph import Function, Graph, Model, Node, Value
from netwright.text import printable, quoted

Reference = dict[str, Any]

KEYS = ("value", "node", "node_name", "subgraph", "function", "side_graph", "main_graph")
"""Each reference has exactly one of these."""


def refer(model: Model, element: Node | Value | Graph) -> Reference:
    if isinstance(element, Graph):
        return _refer_to_graph(model, element)
    reference: Reference
    if isinstance(element, Value):
        reference = {"value": element.name}
    elif output := next(filter(None, element.outputs), None):
        reference = {"node": output.name, "op": element.op_type}
    else:
        reference = {"node_name": element.name, "op": element.op_type}
    if element.graph is not model.graph:
        reference["graph"] = _refer_to_graph(model, element.graph)
    matches = _matches(model, reference, element.graph)
    if len(matches) > 1:
        reference["match"] = [matches.index(element) + 1, len(matches)]
    return reference


def _refer_to_graph(model: Model, graph: Graph) -> Reference:
    if graph is model.graph:
        return {"main_graph": True}
    if isinstance(graph, Function):
        return {"function": graph.name, "domain": graph.domain} | (
            {"overload": graph.overload} if graph.overload else {}
        )
    if graph.owner is None:
        return {"side_graph": model.side_graphs.index(graph)}
    holder = next(each for each in graph.owner.attributes if graph in each.graphs)
    item = _subgraphs(graph.owner, holder.name).index(graph)
    return {"subgraph": holder.name, "of": refer(model, graph.owner)} | ({"item": item} if item else {})


def _subgraphs(node: Node, name: str) -> list[Graph]:
    return [graph for each in node.attributes if each.name == name for graph in each.graphs]


def _matches(model: Model, reference: Reference, graph: Graph) -> list[Any]:
    """In the order of the file."""
    if "node_name" in reference:
        return [node for node in graph.nodes if node.name == reference["node_name"] and not any(node.outputs)]
    name = reference["value" if "value" in reference else "node"]
    values = [value for value in model.value_index.named(name) if value.graph is graph]
    if len(values) > 1:
        values = [value for value in graph.values() if value.name == name]
    return values if "value" in reference else list(dict.fromkeys(value.producer for value in values if value.producer))


def find(model: Model, reference: Reference) -> Node | Value | Graph:
    if not reference.keys() & {"value", "node", "node_name"}:
        return _find_graph(model, reference)
    graph = _find_graph(model, reference.get("graph", {"main_graph": True}))
    matches = _matches(model, reference, graph)
    if "value" in reference:
        wanted = f"value named {quoted(reference['value'])}"
    elif "node" in reference:
        wanted = f"node that gives {quoted(reference['node'])}"
    else:
        wanted = f"node named {quoted(reference['node_name'])}"
    which, count = reference.get("match", (1, 1))
    if len(matches) != count or not 0 < which <= count:
        amount = ("no", "only one", "more than one")[min(len(matches), 2)]
        raise NotFoundError(f"The graph {quoted(graph.name)} has {amount} {wanted}.")
    found: Node | Value = matches[which - 1]
    if isinstance(found, Node) and found.op_type != reference.get("op", found.op_type):
        raise NotFoundError(f"The {wanted} is {printable(found.op_type)} here, not {printable(reference['op'])}.")
    return found


def _find_graph(model: Model, reference: Reference) -> Graph:
    if "function" in reference:
        return model.function(reference["function"], reference.get("domain", ""), reference.get("overload", ""))
    if "subgraph" in reference:
        owner = find(model, reference["of"])
        graphs, item = (
            _subgraphs(owner, reference["subgraph"]) if isinstance(owner, Node) else [],
            reference.get("item", 0),
        )
        wanted = f"subgraph {quoted(reference['subgraph'])} there"
    elif "side_graph" in reference:
        graphs, item, wanted = model.side_graphs, reference["side_graph"], "such graph beside its main one"
    else:
        graphs, item, wanted = [model.graph], 0 if reference.get("main_graph") else 1, "such graph"
    if not 0 <= item < len(graphs):
        raise NotFoundError(f"The model has no {wanted}.")
    return graphs[item]
