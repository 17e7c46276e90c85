import math

import numpy as np
import pytest

from netwright import ops
from netwright.errors import EditError
from netwright.graph import Attribute, Kind, SequenceType, TensorType
from tests.ops.nodes import lone


def make(op_type, name, value, kind=None, **keywords):
    document, node = lone(op_type, **keywords)
    return ops.make_attribute(document.model, node, name, value, kind)


@pytest.mark.parametrize(
    ("op_type", "name", "value", "expected"),
    [
        ("LeakyRelu", "alpha", 1, 1.0),
        ("LeakyRelu", "alpha", np.float64(1e-5), float(np.float32(1e-5))),
        ("LeakyRelu", "alpha", -math.inf, -math.inf),
        ("Cast", "to", "float16", 10),
        ("Cast", "to", np.float16, 10),
        ("Cast", "to", np.dtype("int64"), 7),
        ("Cast", "to", 10, 10),
        ("Reshape", "allowzero", True, 1),
        ("Reshape", "allowzero", np.False_, 0),
        ("ReduceSum", "keepdims", 2, 2),
        ("Softmax", "axis", np.array(-1), -1),
        ("Softmax", "axis", 2.0, 2),
        ("Shape", "end", 2**63 - 1, 2**63 - 1),
        ("Conv", "strides", np.int32([2, 2]), (2, 2)),
        ("Transpose", "perm", range(3), (0, 1, 2)),
        ("Conv", "pads", [], ()),
        ("Conv", "auto_pad", b"VALID", "VALID"),
        ("LSTM", "activations", ["sigmoid", "Tanh"], ("sigmoid", "Tanh")),
        ("LSTM", "layout", "batch first", 1),
        ("Optional", "type", "sequence<int64[2]>", SequenceType(TensorType("int64", (2,)))),
        ("Optional", "type", np.float32, TensorType("float32")),
    ],
)
def test_the_spec_decides_the_kind(op_type, name, value, expected):
    assert repr(make(op_type, name, value).value) == repr(expected)


@pytest.mark.parametrize(
    ("op_type", "name", "value", "cause"),
    [
        ("Softmax", "axis", 1.5, "an integer, but 1.5 is not a whole number"),
        ("Softmax", "axis", "1", "an integer, but got “1”"),
        ("Softmax", "axis", None, "an integer, but got None"),
        ("Softmax", "axis", [1], "an integer"),
        ("Softmax", "axis", math.nan, "not a whole number"),
        ("Softmax", "axis", 2**63, "beyond the range of int64"),
        pytest.param("Softmax", "axis", 10**5000, "beyond the range of int64", id="huge int"),
        ("Elu", "alpha", 1e39, "beyond the range of float32"),
        pytest.param("Elu", "alpha", 10**400, "beyond the range of float32", id="huge float"),
        ("Elu", "alpha", 1j, "a number"),
        ("Conv", "strides", 2, "a list of integers"),
        ("Conv", "strides", [1, 0], "of at least 1, but got 0"),
        ("Conv", "strides", np.ones((2, 2)), "a list of integers"),
        ("Conv", "auto_pad", "SAME", "one of NOTSET, SAME_UPPER, SAME_LOWER, VALID"),
        ("Cast", "to", "float", "one of float32"),
        ("Cast", "to", "int4", "one of float32"),
        ("Cast", "to", 0, "one of float32"),
        ("Einsum", "equation", "\ud800", "not valid Unicode"),
        ("Constant", "value", [[1], [1, 2]], "a tensor"),
        ("Constant", "value", ["a", 1], "a tensor"),
        ("Constant", "value", [1e39], "beyond the range of float32"),
        ("Optional", "type", "real", "not an element type"),
    ],
)
def test_a_refusal_names_the_operator_the_attribute_and_what_is_expected(op_type, name, value, cause):
    with pytest.raises(EditError, match=rf"^{op_type}\.{name} expects .*{cause}.*\.$"):
        make(op_type, name, value)


def test_an_attribute_that_became_an_input_is_said_to_be_one():
    with pytest.raises(EditError, match="Squeeze has no attribute “axes” in version 13; it is an input"):
        make("Squeeze", "axes", [0])


def test_tensors_keep_numpys_type_and_take_pythons_floats_as_float32():
    assert make("Constant", "value", np.float64([1])).value.dtype == "float64"
    assert make("Constant", "value", [[0.5]]).value.type == TensorType("float32", (1, 1))
    sparse = make("Constant", "sparse_value", np.int32([[0, 7], [0, 0]])).value
    assert (sparse.values.size, sparse.numpy().tolist()) == (1, [[0, 7], [0, 0]])


def test_an_unknown_operator_takes_the_given_then_the_present_then_the_plain_kind():
    assert make("Mine", "a", 1, Kind.FLOAT, a="text").kind is Kind.FLOAT
    assert make("Mine", "a", [1], a=[0.5]).kind is Kind.FLOATS
    plain = [make("Mine", "a", value).kind for value in (True, 0.5, "a", [1], [1, 0.5], ["a"], np.zeros(2))]
    assert plain == [Kind.INT, Kind.FLOAT, Kind.STRING, Kind.INTS, Kind.FLOATS, Kind.STRINGS, Kind.TENSOR]
    for ambiguous in ([], [1, "a"], None):
        with pytest.raises(EditError, match="cannot be told"):
            make("Mine", "a", ambiguous)


def test_the_source_is_carried_over():
    document, node = lone("Softmax", axis=0)
    node.attributes = (Attribute("axis", Kind.INT, 0, source="record"),)
    assert ops.make_attribute(document.model, node, "axis", 1).source == "record"


@pytest.mark.parametrize(
    ("op_type", "keywords", "attribute", "message"),
    [
        ("Add", {}, "", "Add expects 2 inputs, but has 1."),
        ("Conv", {}, "", "Conv expects 2 to 3 inputs, but has 1."),
        ("Sum", {"inputs": ()}, "", "Sum expects at least 1 input, but has 0."),
        ("Relu", {"outputs": ("y", "z")}, "", "Relu expects 1 output, but has 2."),
        ("Add", {"inputs": ("x", "")}, "", "Add needs its input “B”, which is omitted."),
        ("Concat", {}, "axis", "Concat.axis is required, and expects an integer."),
        ("Relu", {"alpha": 1}, "alpha", "Relu has no attribute “alpha” in version 14; it takes none."),
        ("Elu", {"alpha": 1}, "alpha", "Elu.alpha expects a number, but is stored as an integer."),
        ("Gelu", {"opset": 20, "approximate": "x"}, "approximate", "Gelu.approximate expects one of none, tanh, but"),
    ],
)
def test_violations(op_type, keywords, attribute, message):
    document, node = lone(op_type, **keywords)
    (violation,) = ops.check_node(document.model, node)
    assert (violation.attribute, violation.message[: len(message)]) == (attribute, message)


@pytest.mark.parametrize(
    ("op_type", "keywords"),
    [
        ("Mine", {"anything": 1}),
        ("Clip", {"inputs": ("x", "", "x")}),
        ("Relu", {"__internal": 1}),
        ("LayerNormalization", {"inputs": ("x", "x"), "unlisted": 1}),
    ],
)
def test_what_is_allowed_is_no_violation(op_type, keywords):
    document, node = lone(op_type, **keywords)
    assert ops.check_node(document.model, node) == []
