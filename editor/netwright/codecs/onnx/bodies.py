"""The graphs and functions in ONNX's own messages, for the code that hands a model to a library."""

from collections.abc import Iterator

from onnx import FunctionProto, GraphProto, ModelProto, NodeProto

Body = GraphProto | FunctionProto


def subgraphs(node: NodeProto) -> Iterator[GraphProto]:
    for attribute in node.attribute:
        yield from [attribute.g] if attribute.HasField("g") else attribute.graphs


def walk(body: Body) -> Iterator[Body]:
    """In the order of `Graph.walk`."""
    yield body
    for node in body.node:
        for graph in subgraphs(node):
            yield from walk(graph)


def walk_model(model: ModelProto) -> Iterator[Body]:
    roots: list[Body] = [model.graph, *model.functions]
    return (body for root in roots for body in walk(root))


def inner_first(model: ModelProto) -> list[Body]:
    """For replacing the nodes of each, which copies the bodies within them."""
    return list(walk_model(model))[::-1]
