"""Nodes, wires, inputs and outputs, with onnxruntime as the judge."""

import itertools
import math

import networkx as nx
import numpy as np
import onnx
import pytest
from onnx import helper

import netwright
from netwright.edits.primitives import SetInputs
from tests.edits import samples
from tests.edits.invariants import check_consistent, is_sorted
from tests.edits.samples import checked_run, numbers, ops_of, producer
from tests.models import floats, odd

YES = np.array(True)


@pytest.fixture
def model():
    return samples.document(samples.PLAIN, typed=True)


def test_a_model_from_nothing_equals_the_helpers():
    fresh = netwright.new("mean", opset=17)
    node = fresh.add_node("ReduceMean", [fresh.add_input("x", "float32", [1, 10])], outputs=["y"], axes=[1])
    fresh.add_output(node.outputs[0])
    nodes = [helper.make_node("ReduceMean", ["x"], ["y"], axes=[1])]
    graph = helper.make_graph(nodes, "mean", [floats("x", [1, 10])], [floats("y", [1, 1])])
    expected = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])
    assert fresh.dump() == expected.SerializeToString()


def test_preprocessing_in_front_and_a_head_behind():
    model = netwright.new()
    model.add_output(model.add_node("GlobalAveragePool", [model.add_input("image", "float32", "1x3x4x4")]).outputs[0])
    with model.step("Preprocess"):
        value = model.value("image")
        mean = [[[1]], [[2]], [[3]]]
        for op, inputs, attributes in [
            ("Cast", [], {"to": "float32"}),
            ("Transpose", [], {"perm": [0, 3, 1, 2]}),
            ("Sub", [mean], {}),
            ("Div", [255], {}),
        ]:
            value = model.insert_node(op, value, inputs, **attributes).outputs[0]
        model.set_type("image", "uint8[1, 4, 4, 3]")
    model.rename(model.graph.outputs[0], "scores")
    model.insert_node("Flatten", "scores")
    model.insert_node("Softmax", "scores", before=model.graph)
    model.add_output(model.add_node("TopK", ["scores", [2]]).outputs[1], name="best")
    image = np.arange(48, dtype=np.uint8).reshape(1, 4, 4, 3) * np.uint8([1, 5, 3])
    scores, best = checked_run(model, image=image)
    logits = np.exp((image.mean(axis=(1, 2)) - [1, 2, 3]) / 255)
    np.testing.assert_allclose(scores, logits / logits.sum(), rtol=1e-5)
    assert best.tolist() == [[1, 2]]
    assert [str(value.type) for value in model.graph.outputs] == ["float32[1, 3]", "int64[1, 2]"]
    assert [value.name for value in model.graph.outputs] == ["scores", "best"]


def test_cutting_off_a_tail_at_two_values(model):
    model.add_output("a")
    model.add_output("b")
    model.remove_output("y")
    assert str(model.remove_unused()) == "5 unused nodes and 1 unused weight"
    x = numbers(2, 6)
    np.testing.assert_allclose(checked_run(model, x=x), [x / 2, x / 2 + np.arange(1, 7)], rtol=1e-6)


def test_a_pattern_becomes_one_operator():
    text = """g (float[4] x) => (float[4] y) <float one = {1}> {
        root = Constant <value = float {1.4142135}> ()  half = Constant <value = float {0.5}> ()
        a = Div(x, root)  b = Erf(a)  c = Add(b, one)  d = Mul(x, c)  y = Mul(d, half) }"""
    model = samples.document(text, opset=20)
    with pytest.raises(netwright.EditError, match="used outside its chain"):
        model.replace_chains([[producer(model, "a"), producer(model, "y")]], "Gelu")
    model.replace_chains([[producer(model, name) for name in "abcdy"]], "Gelu")
    x = numbers(4)
    assert ops_of(model.graph) == ["Gelu"]
    expected = [each * (1 + math.erf(each / math.sqrt(2))) / 2 for each in x]
    np.testing.assert_allclose(checked_run(model, x=x)[0], expected, rtol=1e-5)


def test_editing_inside_a_nested_if():
    model = samples.document(samples.NESTED, typed=True)
    late = model.add_node("Exp", ["x"]).outputs[0]
    model.insert_node("Mul", "b", [late])
    assert ops_of(model.graph) == ["Mul", "Exp", "If"]
    x, w = numbers(2, 3), np.float32([1, 2, 3])
    np.testing.assert_allclose(checked_run(model, x=x, p=YES, q=YES)[0], (np.maximum(x * w, 0) + w) * np.exp(x), 1e-5)


def test_if_and_loop_start_with_bodies_to_fill():
    model = netwright.new()
    x, flag = model.add_input("x", "float32", [2]), model.add_input("flag", "bool", [])
    loop = model.add_node("Loop", [3, True, x])
    body = loop.attribute("body").value
    model.add_output(model.add_node("Mul", [body.inputs[2], 2]).outputs[0])
    branch = model.add_node("If", [flag])
    model.add_output(loop.outputs[0], branch.attribute("then_branch").value)
    model.add_output(x, branch.attribute("else_branch").value)
    model.add_output(branch.outputs[0], type="float32[2]")
    results = [checked_run(model, x=np.float32([1, 2]), flag=np.array(each))[0].tolist() for each in (True, False)]
    assert results == [[8, 16], [1, 2]]


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda model: model.connect("y", producer(model, "t")), "cycle"),
        (lambda model: model.connect("y", producer(model, "r")), "cycle"),
        (lambda model: model.connect("t", producer(model, "t")), "cycle"),
        (lambda model: model.connect("r", producer(model, "c")), "cannot be seen from the subgraph “inner_else”"),
        (lambda model: model.connect("x", producer(model, "r"), 1), "has no input “1”"),
        (lambda model: model.add_node("Rleu", ["x"]), "no operator “Rleu”"),
        (lambda model: model.add_node("Cast", ["x"]), "needs a value for to"),
        (lambda model: model.add_node("Reshape", ["x", [1.5]]), "not a whole number"),
        (lambda model: model.add_node("Relu", ["x", "x"]), "at most 1 input"),
        (lambda model: model.remove_node_input(producer(model, "t"), 1), "needs its “B”"),
        (lambda model: model.set_shape("x", [-3]), "whole number from 0 up"),
        (lambda model: model.set_shape("w", [4]), "holds data of type float32"),
        (lambda model: model.add_output("y"), "an output already"),
    ],
)
def test_a_refusal_gives_its_reason_and_changes_nothing(edit, reason):
    model = samples.document(samples.NESTED, typed=True)
    original = model.dump()
    with pytest.raises(netwright.EditError, match=reason):
        edit(model)
    assert (model.dump(), model.history.steps) == (original, [])
    check_consistent(model)


def test_removing_takes_only_the_nodes_own_constant(model):
    model.remove([producer(model, "a"), producer(model, "b")])
    assert ops_of(model.graph) == ["Softmax", "Constant", "Concat", "Reshape", "LeakyRelu"]
    assert model.value("b").dangling
    assert model.tensor("w").shape == (6,)
    model.replace_uses("b", "x")
    checked_run(model, x=numbers(2, 6))


def test_bridging_keeps_the_outputs_name_and_denotations():
    file = samples.proto(samples.PLAIN)
    file.graph.output[0].type.denotation, file.graph.output[0].doc_string = "TENSOR", "the result"
    model = netwright.load(file.SerializeToString())
    model.bridge(producer(model, "y"))
    saved = onnx.load_from_string(model.dump()).graph
    assert (saved.output, saved.node[-1].op_type, saved.node[-1].output) == (file.graph.output, "Reshape", ["y"])


def test_inserting_on_one_of_two_edges_between_the_same_nodes():
    model = samples.document("g (float[1] x) => (float[1] y) { y = Sub(x, x) }")
    model.insert_node("Neg", "x", before=producer(model, "y"), position=1)
    assert checked_run(model, x=np.float32([3]))[0].tolist() == [6]


def test_optional_and_variadic_inputs_and_outputs():
    model = samples.document("g (float[2] x) => (float[2] y) { t = Clip(x) u = Concat <axis = 0> (t) y = Dropout(u) }")
    clip, concat, dropout = model.graph.nodes
    model.set_literal(clip, "max", "1.5")
    model.connect("x", concat, model.add_node_input(concat))
    model.add_node_input(concat, "t")
    model.remove_node_input(concat, 0)
    model.add_output(model.add_node_output(dropout, "mask"))
    assert [each.tolist() for each in checked_run(model, x=np.float32([1, 2]))] == [[1, 2, 1, 1.5], [True] * 4]
    model.remove_node_input(clip, "max")
    model.remove_output("mask")
    model.remove_node_output(dropout, 1)
    assert (len(clip.inputs), len(dropout.outputs)) == (1, 1)


def test_a_custom_operator_brings_its_import_to_function_and_model():
    model = samples.document(samples.FUNCTION)
    model.insert_node("Gelu", "d", domain="com.microsoft")
    assert model.model.opsets[-1] == model.function("Total").opsets[-1] == ("com.microsoft", 1)
    assert samples.run(model.dump(), x=numbers(2, 3))[0].shape == (2, 1)


def test_the_calls_of_a_function_follow_its_inputs():
    model, x = samples.document(samples.FUNCTION), numbers(2, 3)
    expected = checked_run(model, x=x)
    model.reorder_inputs(["b", "a"], model.function("Total"))
    assert [value.name for value in producer(model, "u").inputs] == ["x", "t"]
    np.testing.assert_array_equal(checked_run(model, x=x), expected)


def test_cut_to_an_input_and_initializers_to_inputs_and_back(model):
    x = numbers(2, 6)
    expected = checked_run(model, x=x)
    model.cut("a")
    model.initializer_to_input("w")
    model.remove_unused()
    model.remove_input("x")
    model.reorder_inputs(["w"])
    assert [f"{value.name} {value.type}" for value in model.graph.inputs] == ["w float32[6]", "a float32[2, 6]"]
    w = np.arange(1, 7, dtype=np.float32)
    np.testing.assert_array_equal(checked_run(model, a=x / 2, w=w), expected)
    model.input_to_initializer("w", w)
    np.testing.assert_array_equal(checked_run(model, a=x / 2), expected)


def test_below_ir_4_a_new_constant_is_an_input_too():
    model = netwright.open(odd("ir3_init_input"))
    constant = model.insert_node("Mul", model.graph.outputs[0], [2]).inputs[1]
    assert constant in model.graph.inputs
    onnx.checker.check_model(model.dump())


def test_sorting_and_mending_a_cycle():
    model = netwright.open(odd("unsorted"))
    model.sort()
    onnx.checker.check_model(model.dump())
    cyclic = netwright.open(odd("cycle"))
    with pytest.raises(netwright.EditError, match="on a cycle"):
        cyclic.sort()
    looped = next(node for node in cyclic.graph.nodes[::-1] if node.predecessors())
    cyclic.disconnect(looped, next(at for at, value in enumerate(looped.inputs) if value.producer))
    assert is_sorted(cyclic.graph)


def test_a_chain_built_backwards_ends_up_in_order():
    model = netwright.new()
    nodes = [model.add_node("Neg") for _ in range(100)]
    for node, source in itertools.pairwise(nodes):
        model.connect(source.outputs[0], node)
    model.connect(model.add_input("x", "float32", [1]), nodes[-1])
    model.add_output(nodes[0].outputs[0])
    assert model.graph.nodes == nodes[::-1]
    assert checked_run(model, x=np.float32([3]))[0].tolist() == [3]


def test_networkx_has_the_wires_and_the_captures():
    model = samples.document(samples.NESTED)
    graph = model.graph.to_networkx()
    assert list(nx.topological_sort(graph)) == model.graph.nodes
    assert [data for *_, data in graph.edges(data=True)] == [{"value": model.value("t"), "position": None}]


def test_bridging_many_inputs_of_one_node_rewires_it_once():
    model = netwright.new()
    x = model.add_input("x", "float32", [2])
    copies = [model.add_node("Identity", model.add_node("Identity", [x]).outputs) for _ in range(100)]
    total = model.add_node("Sum", [node.outputs[0] for node in copies])
    model.add_output(total.outputs[0])
    model.bridge(model.graph.nodes[:-1])
    assert (model.graph.nodes, total.inputs) == ([total], (x,) * 100)
    assert sum(isinstance(each, SetInputs) for each in model.history.latest.primitives) == 1


def test_a_constant_that_only_a_bridged_branch_reads_goes_with_it():
    text = """<ir_version: 9, opset_import: ["": 18]> g (bool c) => (bool y) {
        k = Constant <value = bool {1}> ()
        t = If (c) <then_branch = a () => (bool p) { p = Not (k) }, else_branch = b () => (bool q) { q = Not (c) }>
        y = Not (t) }"""
    model = netwright.load(onnx.parser.parse_model(text).SerializeToString())
    model.bridge(model.graph.nodes[:2])
    assert [(node.op_type, node.inputs[0].name) for node in model.graph.nodes] == [("Not", "c")]
