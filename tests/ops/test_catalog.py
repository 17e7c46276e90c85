import subprocess
import sys

import numpy as np
import pytest
from onnx import AttributeProto, helper, numpy_helper

import netwright
from netwright import ops
from netwright.graph import Kind
from tests.models import floats, make_model, odd
from tests.ops.nodes import lone


def spec(op_type, **keywords):
    document, node = lone(op_type, **keywords)
    return ops.spec_of(document.model, node)


def test_the_spec_is_that_of_the_opset():
    assert "axes" in spec("Squeeze", opset=12).attributes
    assert spec("Squeeze", opset=13).input_name(1) == "axes"
    assert [spec("Softmax", opset=opset).attributes["axis"].default for opset in (12, 13)] == [1, -1]
    assert spec("Gelu", opset=13) is None
    assert spec("Relu", domain="ai.onnx", opset=13).since_version == 13


def test_onnxruntime_fills_in_its_own_operators():
    assert spec("Attention", domain="com.microsoft", opset=1).attributes["num_heads"].required
    assert [spec("LayerNormalization", opset=opset).since_version for opset in (12, 17)] == [1, 17]


@pytest.mark.parametrize("opset", [-1, 0, 2**62])
def test_a_wild_opset_raises_nothing(opset):
    assert (spec("Relu", opset=opset) is None) == (opset < 1)


def test_formal_names_cover_any_position():
    assert [spec("Loop").input_name(position) for position in (0, 2, 4)] == ["M", "v_initial[0]", "v_initial[2]"]
    assert (spec("Relu").input_name(3), spec("Relu").output_name(1)) == ("input 3", "output 1")


def test_types_are_spelt_as_in_the_document():
    assert spec("Reshape").inputs[1].types == ("int64",)
    assert "sequence<map<string, float32>>" in spec("ZipMap", domain="ai.onnx.ml", opset=1).outputs[0].types


def test_a_function_takes_its_attributes_from_their_uses_and_has_its_own_opset():
    pad = helper.make_node("Pad", ["a", "p"], ["b"])
    pad.attribute.append(AttributeProto(name="mode", ref_attr_name="how", type=AttributeProto.STRING))
    proto = make_model([helper.make_node("F", ["x"], ["y"], domain="mine")], [floats("x", [1])], [floats("y", [1])])
    opsets = [helper.make_opsetid("", 11)]
    proto.functions.append(helper.make_function("mine", "F", ["a", "p"], ["b"], [pad], opsets, ["how", "unused"]))
    model = netwright.load(proto.SerializeToString()).model
    call, inner = model.graph.nodes[0], model.functions[0].nodes[0]
    attributes = ops.spec_of(model, call).attributes
    assert (attributes["how"].kind, attributes["unused"].kind) == (Kind.STRING, Kind.UNKNOWN)
    assert "reflect" in attributes["how"].choices
    assert ops.spec_of(model, inner).since_version == 11
    assert ops.category_of(model, call) is ops.Category.CONTROL
    assert ops.check_node(model, call) == ops.check_node(model, inner) == []
    assert ops.all_specs(model)[-1].name == "F"


def test_a_custom_domain_borrows_nothing_from_the_standard_one():
    document, node = lone("Conv", domain="mine", opset=1)
    assert ops.spec_of(document.model, node) is None
    assert ops.category_of(document.model, node) is ops.Category.OTHER


def test_all_specs_are_those_of_the_models_opsets_and_of_the_common_domains():
    found = {(each.domain, each.name) for each in ops.all_specs(lone("Relu", opset=13)[0].model)}
    assert {("", "Conv"), ("", "SimplifiedLayerNormalization")} <= found
    assert not found & {("", "Gelu"), ("", "Upsample")}
    assert {domain for domain, _ in found} == {"", "ai.onnx.ml", "com.microsoft"}


@pytest.mark.parametrize(
    ("attribute", "dtype", "expected"),
    [
        ({"value": numpy_helper.from_array(np.int32([[1, 2]]))}, "int32", [[1, 2]]),
        ({"value_int": 3}, "int64", 3),
        ({"value_floats": [0.5]}, "float32", [0.5]),
        ({"value_string": b"a\xff"}, "string", "a\udcff"),
        ({"value_strings": ["a", "b"]}, "string", ["a", "b"]),
    ],
)
def test_what_a_constant_yields(attribute, dtype, expected):
    document, node = lone("Constant", inputs=(), **attribute)
    tensor = ops.constant_of(document.model, node.outputs[0])
    assert (tensor.dtype, tensor.numpy().tolist()) == (dtype, expected)


def test_other_values_are_not_constants():
    document, node = lone("ConstantOfShape", value=numpy_helper.from_array(np.int32([1])))
    assert ops.constant_of(document.model, node.outputs[0]) is None
    assert ops.constant_of(document.model, node.inputs[0]) is None


def test_standard_operators_need_no_onnxruntime():
    script = (
        "import sys, netwright; from netwright import ops; model = netwright.open(sys.argv[1]).model\n"
        "print([ops.spec_of(model, node).input_name(0) for node in model.graph.nodes] != [])\n"
        "print({'onnxruntime', 'PySide6'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, odd("plain")], text=True).split() == ["True", "set()"]


def test_a_tensorrt_plugin_is_edited_freely():
    document, node = lone("EfficientNMS_TRT")
    document.set_attribute(node, "class_agnostic", 1)  # which onnxruntime's spec lacks
    assert (node.attribute("class_agnostic").value, ops.spec_of(document.model, node)) == (1, None)
