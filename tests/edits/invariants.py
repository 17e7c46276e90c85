"""What must hold of a document after any edit, worked out afresh from its wiring."""

from collections import Counter

import netwright


def check_consistent(document):
    model = document.model
    graphs = list(model.graphs())
    nodes = [node for graph in graphs for node in graph.nodes]
    values = {value for graph in graphs for value in (*graph.values(), *graph.captures())}
    uses = Counter((value, node) for node in nodes for value in node.inputs if value)
    assert uses == Counter((value, node) for value in values for node in value.uses)
    producers = {value: node for node in nodes for value in node.outputs if value}
    assert producers == {value: value.producer for value in values if value.producer}
    borrowed = Counter((value, graph) for graph in graphs for value in graph.outputs if value.graph is not graph)
    assert borrowed == Counter((value, graph) for value in values for graph in value.borrowers)
    for index, elements in (model.node_index, nodes), (model.value_index, values):
        indexed = [(name, element) for name, namesakes in index._by_name.items() for element in namesakes]
        assert set(indexed) == {(element.name, element) for element in elements}
    for graph in graphs:
        assert [graph.nodes.position(node) for node in graph.nodes] == list(range(len(graph.nodes)))
        assert {value for value in graph.values() if value.tensor} == set(graph.initializers)
        assert all(value in graph.inputs for value in list(graph.inputs))
        outer = graph if model.format == "onnx" else None
        for node in graph.nodes:
            assert node.graph is graph
            assert all(inner.owner is node and inner.outer is outer for inner in node.subgraphs)
            assert all(graph.is_within(value.graph) for value in node.inputs if value)


def is_sorted(graph):
    seen = set()
    for node in graph.nodes:
        if not seen.issuperset(node.predecessors()):
            return False
        seen.add(node)
    return True


def structure(document):
    """All that a file says, by names."""

    def names(values):
        return [value.name if value else "" for value in values]

    def content(item):
        if isinstance(item, netwright.Tensor):
            return item.type, item.numpy().tolist() if item.dtype == "string" else item.tobytes()
        return "graph" if isinstance(item, netwright.Graph) else repr(item)

    def of_node(node):
        attributes = [(each.name, each.kind, each.reference, *map(content, each.items)) for each in node.attributes]
        return node.name, node.op_type, node.domain, names(node.inputs), names(node.outputs), attributes, node.notes

    def of_graph(graph):
        values = [value for value in graph.values() if not value.dangling]
        yield graph.name, graph.notes, names(graph.inputs), names(graph.outputs)
        yield from map(of_node, graph.nodes)
        yield from sorted((value.name, repr(content(value.tensor))) for value in graph.initializers)
        yield from sorted((value.name, str(value.declared_type), value.notes) for value in values)

    model = document.model
    header = model.opsets, model.format_version, model.producer_name, model.notes
    return [header, *(fact for graph in model.graphs() for fact in of_graph(graph))]
