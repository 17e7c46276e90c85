"""Our reader of the framing, against protobuf."""

import subprocess
import sys
from pathlib import Path
from random import Random

import numpy as np
import pytest
from onnx import AttributeProto, helper, numpy_helper

import netwright
from netwright.graph import Graph, SparseTensor, Tensor
from tests.codecs.encodings import generated_model, reencoded, understood, varint


def assert_same_tensor(ours, theirs):
    if isinstance(ours, SparseTensor):
        assert ours.shape == tuple(theirs.dims)
        assert_same_tensor(ours.values, theirs.values)
        assert_same_tensor(ours.indices, theirs.indices)
    else:
        np.testing.assert_array_equal(ours.numpy(), numpy_helper.to_array(theirs), strict=ours.dtype != "string")


def assert_same_attributes(ours, theirs):
    for attribute, proto in zip(ours, theirs, strict=True):
        expected = helper.get_attribute_value(proto)
        assert attribute.name == proto.name
        for item, wanted in zip(attribute.items, expected if attribute.kind.is_list else [expected], strict=True):
            if isinstance(item, Tensor):
                assert_same_tensor(item, wanted)
            elif isinstance(item, Graph):
                assert_same_graph(item, wanted)
            elif proto.type == AttributeProto.TYPE_PROTO:
                assert str(item) == "sequence<int8[1, n]>"
            else:
                assert item == (wanted.decode() if isinstance(wanted, bytes) else wanted)


def assert_same_nodes(ours, theirs):
    for node, proto in zip(ours, theirs, strict=True):
        assert (node.name, node.op_type, node.notes.doc) == (proto.name, proto.op_type, proto.doc_string)
        assert [value.name for value in node.inputs + node.outputs] == [*proto.input, *proto.output]
        assert_same_attributes(node.attributes, proto.attribute)


def assert_same_graph(ours, theirs):
    assert ours.name == theirs.name
    assert_same_nodes(ours.nodes, theirs.node)
    for value, proto in zip(ours.inputs + ours.outputs, [*theirs.input, *theirs.output], strict=True):
        stated = proto.type.tensor_type
        shape = tuple(dim.dim_value or dim.dim_param or None for dim in stated.shape.dim)
        assert (value.name, value.type.shape) == (proto.name, shape if stated.HasField("shape") else None)
    for value, proto in zip(ours.initializers, [*theirs.initializer, *theirs.sparse_initializer], strict=True):
        assert value.name == getattr(proto, "values", proto).name
        assert_same_tensor(value.tensor, proto)


@pytest.mark.parametrize("seed", range(60))
def test_any_legal_encoding_is_read_and_edited_as_protobuf_would(seed):
    random = Random(seed)
    proto = generated_model(random)
    data = reencoded(proto, random) if seed % 6 else proto.SerializeToString()
    assert understood(data) == proto
    document = netwright.load(data)
    model = document.model
    assert (model.format_version, model.notes) == (10, (proto.doc_string, (("key", "value"),)))
    assert_same_graph(model.graph, proto.graph)
    for function, expected in zip(model.functions, proto.functions, strict=True):
        assert_same_nodes(function.nodes, expected.node)
        assert_same_attributes(function.defaults, expected.attribute_proto)
    assert document.dump() == data

    for graph in model.graphs():
        document.rename(graph.nodes[0], f"{graph.nodes[0].name}!")
    document.rename(model.graph.inputs[0], "renamed")
    assert_same_graph(model.graph, understood(document.dump()).graph)


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_damaged_files_give_only_clean_errors():
    command = [sys.executable, "-m", "tests.codecs.fuzzing", "--cases", "800"]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    cases, _, opened = result.stdout.split()[:3]
    assert int(cases) / 4 < int(opened) < int(cases)


def test_a_graph_stated_twice_and_empty_keeps_its_bytes():
    assert netwright.load(b":\0:\0").dump() == b":\0:\0"


@pytest.mark.parametrize(("part", "metadata"), [(b":", b"\x82\x01"), (b"\xca\x01", b"r")], ids=["graph", "function"])
def test_damaged_metadata_of_a_large_body_is_refused_on_opening(part, metadata):
    body = metadata + b"\x01\x0f" + b"\xfa\x07" + varint(5000) + bytes(5000)
    with pytest.raises(netwright.OpenError, match="damaged"):
        netwright.load(b":\0" + part + varint(len(body)) + body)
