import onnx
import pytest
from onnx import helper

import netwright
from tests.models import corpus, floats, make_model, odd, operator_cases, weighty

each_model = pytest.mark.parametrize("path", corpus(), ids=lambda path: path.stem)


def renamed_by_protobuf(data, index):
    proto = onnx.ModelProto.FromString(data)
    proto.graph.node[index].name = "renamed"
    return proto.SerializeToString()


@each_model
def test_unedited_save_is_the_same_bytes(path, tmp_path):
    netwright.open(path).save(tmp_path / "copy.onnx")
    assert (tmp_path / "copy.onnx").read_bytes() == path.read_bytes()


@each_model
def test_renaming_a_node_changes_that_name_alone(path, tmp_path):
    document = netwright.open(path)
    if not document.graph.nodes:
        pytest.skip("it has no node")
    index = len(document.graph.nodes) // 2
    document.rename(document.graph.nodes[index], "renamed")
    document.save(tmp_path / "copy.onnx")
    assert (tmp_path / "copy.onnx").read_bytes() == renamed_by_protobuf(path.read_bytes(), index)
    document.undo()
    document.save()
    assert (tmp_path / "copy.onnx").read_bytes() == path.read_bytes()


@each_model
def test_renaming_every_value_leaves_no_old_name_and_can_be_reversed(path):
    document = netwright.open(path)
    original = document.dump()
    values = [value for graph in document.model.graphs() for value in graph.values()]
    names = [value.name for value in values]
    for index, value in enumerate(values):
        document.rename(value, f"fresh.{index}")
    again = netwright.load(document.dump())
    assert [value.name for graph in again.model.graphs() for value in graph.values()] == [v.name for v in values]
    document.history.go_to(0)
    assert [value.name for value in values] == names
    assert document.dump() == original


def test_operator_cases():
    cases = operator_cases()
    assert len(cases) > 2000
    for case in cases:
        data = case.model.SerializeToString()
        document = netwright.load(data)
        assert document.dump() == data, case.name
        document.rename(document.graph.nodes[0], "renamed")
        assert document.dump() == renamed_by_protobuf(data, 0), case.name


@pytest.mark.parametrize(
    ("name", "old"),
    [
        ("capture", "w"),
        ("loop_capture", "w"),
        ("quantization_annotation", "t"),
        ("quantization_annotation", "s"),
        ("device_configuration", "x"),
        ("training_info", "w"),
        ("orphan_value_info", "t"),
        ("sparse_init", "w"),
        ("ir3_init_input", "w"),
        ("inner_meta", "w"),
        ("dangling_input", "nope"),
    ],
)
def test_a_rename_reaches_every_mention(name, old):
    document = netwright.open(odd(name))
    document.rename(old, "new name")
    expected = str(onnx.load(odd(name))).replace(f'"{old}"', '"new name"')
    assert str(onnx.load_from_string(document.dump())) == expected


def test_a_name_that_is_not_utf8_survives_an_edit_of_its_node():
    document = netwright.open(odd("nonutf8_name"))
    document.rename("t", "u")
    assert onnx.load_from_string(document.dump()).graph.node[0].name == b"\xb5\xe7"


def test_an_edited_attribute_keeps_its_doc_and_unknown_fields():
    node = helper.make_node("Softmax", ["x"], ["y"], "softmax")
    attribute = node.attribute.add()
    attribute.MergeFromString(helper.make_attribute("axis", 0, "why").SerializeToString() + b"\xa0\x06\x07")
    proto = make_model([node], [floats("x", [2, 2])], [floats("y", [2, 2])])
    document = netwright.load(proto.SerializeToString())
    document.set_attribute("softmax", "axis", -1)
    proto.graph.node[0].attribute[0].i = -1
    assert document.dump() == proto.SerializeToString()


def test_a_file_made_of_two_messages_is_read_as_protobuf_merges_it():
    first = weighty()
    second = onnx.ModelProto(graph=onnx.GraphProto(node=[helper.make_node("Relu", ["y"], ["z"], "late")]))
    data = first.SerializeToString() + second.SerializeToString()
    document = netwright.load(data)
    assert [node.name for node in document.graph.nodes] == ["matmul", "constant", "sum", "late"]
    assert document.dump() == data
    document.rename(document.node("late"), "renamed")
    assert onnx.load_from_string(document.dump()).SerializeToString() == renamed_by_protobuf(data, 3)


def test_an_unusual_encoding_is_kept_around_an_edit():
    plain = odd("plain").read_bytes()
    padded_version, group = b"\x28\x83\x80\x80\x00", b"\xa3\x06\x08\x01\xa4\x06"
    document = netwright.load(padded_version + group + plain)
    assert document.model.model_version == 3
    document.rename(document.graph.nodes[0], "renamed")
    assert document.dump() == padded_version + group + renamed_by_protobuf(plain, 0)
