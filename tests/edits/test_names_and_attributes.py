"""Renaming, attributes, the header and notes, on the odd models too."""

import numpy as np
import onnx
import pytest

import netwright
from tests.edits import samples
from tests.edits.samples import producer
from tests.models import ODD, odd


def parsed(model):
    return onnx.load_from_string(model.dump())


@pytest.mark.parametrize(
    ("name", "old"),
    [
        ("capture", "w"),
        ("loop_capture", "w"),
        ("quantization_annotation", "t"),
        ("device_configuration", "x"),
        ("training_info", "w"),
    ],
)
def test_a_rename_reaches_every_mention(name, old):
    model = netwright.open(odd(name))
    before = str(parsed(model))
    model.rename(old, "renamed")
    assert before.count(f'"{old}"') > 1
    assert str(parsed(model)) == before.replace(f'"{old}"', '"renamed"')


@pytest.mark.parametrize("name", ["capture", "loop_capture", "quantization_annotation", "training_info"])
def test_captured_and_annotated_weights_are_not_unused(name):
    model = netwright.open(odd(name))
    assert model.remove_unused() == ([], [])
    assert not model.modified


@pytest.mark.parametrize("path", sorted(ODD.glob("*.onnx")), ids=lambda path: path.stem)
def test_an_edit_of_an_odd_model_changes_only_what_was_edited(path):
    model, expected = netwright.open(path), onnx.load(path)
    model.rename(model.graph.nodes[0], "edited")
    model.set_metadata("new key", "text")
    expected.graph.node[0].name = "edited"
    expected.metadata_props.add(key="new key", value="text")
    assert model.dump() == expected.SerializeToString()


@pytest.mark.parametrize(("old", "new"), [("x", "y"), ("r", "w"), ("w", "r"), ("x", ""), ("x", 5), ("x", "\ud800")])
def test_names_that_would_clash_or_cannot_be_stored_are_refused(old, new):
    model = samples.document(samples.NESTED)
    with pytest.raises(netwright.EditError):
        model.rename(old, new)
    assert not model.modified


def test_a_function_is_renamed_with_its_calls():
    model = samples.document(samples.FUNCTION, typed=True)
    expected = str(parsed(model)).replace('"Total"', '"Sum2"')
    model.rename(model.function("Total"), "Sum2")
    assert str(parsed(model)) == expected


def test_the_spec_decides_how_an_attribute_is_stored():
    model = samples.document("g (float[2] x) => (int64[2] y) { t = LeakyRelu(x) y = Cast <to = 7> (t) }")
    model.set_attribute(producer(model, "t"), "alpha", 1)
    model.set_attribute(producer(model, "y"), "to", "int32")
    stored = [node.attribute[0] for node in parsed(model).graph.node]
    assert stored == [onnx.helper.make_attribute("alpha", 1.0), onnx.helper.make_attribute("to", 6)]
    with pytest.raises(netwright.EditError, match="required"):
        model.unset_attribute(producer(model, "y"), "to")
    model.unset_attribute(producer(model, "t"), "alpha")
    assert not parsed(model).graph.node[0].attribute


def test_an_attribute_is_set_on_all_nodes_or_on_none():
    model = samples.document("g (float[2] x) => (float[2] y) { a = Elu(x) b = LeakyRelu(a) y = Neg(b) }")
    with pytest.raises(netwright.EditError, match="Neg has no attribute"):
        model.set_attribute(model.graph.nodes, "alpha", 0.5)
    assert not model.graph.nodes[0].attributes
    model.set_attribute(model.graph.nodes[:2], "alpha", 0.5)
    assert [step.label for step in model.history.steps] == ["Set alpha = 0.5 on 2 nodes"]
    np.testing.assert_allclose(samples.checked_run(model, x=np.float32([-50, 1]))[0], [0.25, -1])


def test_the_header_and_notes_at_every_level():
    model = samples.document(samples.FUNCTION)
    function = model.function("Total")
    model.set_header(producer_name="me", producer_version="2", domain="org.x", model_version=7, ir_version=9)
    model.set_opset("", 16)
    model.set_opset("", 16, function)
    model.set_opset("extra", 3)
    model.rename(model.graph, "main")
    for subject in (None, model.graph, function, producer(model, "t"), "t", "x"):
        model.set_doc("doc", subject)
        model.replace_metadata({"a": "1", "b": "2"}, subject)
        model.set_metadata("a", None, subject)
    file = parsed(model)
    header = file.producer_name, file.producer_version, file.domain, file.model_version, file.ir_version
    assert (header, file.graph.name) == (("me", "2", "org.x", 7, 9), "main")
    assert [(each.domain, each.version) for each in file.opset_import] == [("", 16), ("local", 1), ("extra", 3)]
    assert file.functions[0].opset_import[0].version == 16
    for part in (
        file,
        file.graph,
        file.functions[0],
        file.graph.node[0],
        file.graph.value_info[0],
        file.graph.input[0],
    ):
        assert (part.doc_string, [(each.key, each.value) for each in part.metadata_props]) == ("doc", [("b", "2")])
    with pytest.raises(netwright.EditError, match="must stay"):
        model.set_opset("local", None)


def test_floats_are_compared_bit_for_bit():
    model = netwright.new()
    node = model.add_node("Mine", domain="mine", numbers=[0.0, float("nan")])
    model.set_attribute(node, "numbers", [0.0, float("nan")])
    assert len(model.history.steps) == 1
    model.set_attribute(node, "numbers", [-0.0, float("nan")])
    assert len(model.history.steps) == 2
