from onnx import helper

import netwright
from netwright.analysis.topology import downstream, neighbourhood, shape_arithmetic, upstream
from tests.analysis.scoped_models import constant, document_of, step
from tests.models import floats, odd


def names(nodes):
    return sorted(node.name for node in nodes)


def test_reach_follows_edges_one_way():
    chain = [step(f"/{index}", "Neg", f"/{index - 1}" if index else "x") for index in range(3000)]
    document = document_of([*chain, step("/side", "Neg", "/0")])
    assert names(upstream([document.node("/2"), document.node("/side")])) == ["/0", "/1", "/2", "/side"]
    assert len(downstream([document.node("/1")])) == 2999
    assert names(neighbourhood([document.node("/1")], 2)) == ["/0", "/1", "/2", "/3"]


def test_captures_are_uses_even_when_only_handed_back():
    using = helper.make_graph([step("/inner", "Neg", "/a")], "then", [], [floats("/inner:0", None)])
    returning = helper.make_graph([], "else", [], [floats("/b:0", None)])
    branch = step("/if", "If", "mask", then_branch=using, else_branch=returning)
    document = document_of([step("/a", "Neg", "x"), step("/b", "Neg", "x"), branch])
    assert names(upstream([document.node("/if")])) == ["/a", "/b", "/if"]
    for name in "/a", "/b":
        assert names(downstream([document.node(name)])) == [name, "/if"]


def test_a_cycle_ends():
    first, second = netwright.open(odd("cycle")).graph.nodes
    assert upstream([first]) == downstream([first]) == {first, second}


def test_shape_arithmetic_stops_where_data_begins():
    document = document_of(
        [
            constant("/zero", 0),
            constant("/axes", [0]),
            step("/shape", "Shape", "x"),
            step("/size", "Gather", "/shape", "/zero"),
            step("/first", "Unsqueeze", "/size", "/axes"),
            step("/second", "Unsqueeze", "/zero", "/axes"),
            step("/target", "Concat", "/first", "/second", axis=0),
            step("/reshape", "Reshape", "x", "/target"),
            step("/zeros", "ConstantOfShape", "/shape"),
            step("/positions", "Range", "/zero", "/size", "/zero"),
            step("/shifted", "Add", "/positions", "/size"),
            step("/folded", "Neg", "/axes"),
            step("/output", "Neg", "/target"),
        ]
    )
    assert names(shape_arithmetic(document.model, document.graph)) == [
        "/first",
        "/second",
        "/shape",
        "/size",
        "/target",
    ]
