"""Stored types follow an edit, and an edit that cannot change a type leaves them alone."""

from itertools import pairwise

import numpy as np
import onnx
import pytest

import netwright
from netwright.edits.primitives import SetType
from netwright.edits.stale.inference import Inference
from netwright.paths import SAMPLE_MODEL
from tests.edits import samples
from tests.edits.samples import checked_run, numbers, producer
from tests.models import odd


def types_of(model, *names):
    reopened = netwright.load(model.dump())
    return [str(reopened.value(name).declared_type) for name in names]


def chain(first, length, output):
    """`first` gives v0 from x, and then come `length` nodes that only inference can follow."""
    links = " ".join(f"v{at + 1} = Transpose(v{at})" for at in range(length))
    return samples.document(
        f"g (float[2, 3] x) => ({output} y) {{ v0 = {first} {links} y = Neg(v{length}) }}", typed=True
    )


def test_a_symbolic_batch_does_not_meet_the_old_one():
    model = netwright.open(odd("stale_shapes"))
    model.set_shape("x", ["batch", *model.value("x").type.shape[1:]])
    assert checked_run(model, x=numbers(5, 2))[0].tolist() == [5, 2]


@pytest.mark.parametrize("typed", [False, True])
@pytest.mark.parametrize(
    "edit",
    [
        lambda model: model.set_attribute(producer(model, "c"), "axis", 0),
        lambda model: model.set_attribute(producer(model, "y"), "alpha", 0.3),
        lambda model: model.set_tensor("w", np.ones(6)),
        lambda model: model.set_tensor("half", 3),
        lambda model: model.insert_node("Mul", "b", [2]),
        lambda model: model.bridge(producer(model, "c")),
        lambda model: model.change_operator(producer(model, "b"), "Sub"),
        lambda model: model.replace_chains([[producer(model, "b"), producer(model, "c")]], "Max"),
    ],
)
def test_an_edit_that_keeps_types_stores_none(edit, typed):
    """The first operator is unknown, so nothing can be confirmed by inference."""
    text = samples.PLAIN.replace("a = Mul(x, half)", "u = Mystery(x) a = Mul(u, half)").replace("[2, 6] x", "[?, ?] x")
    model = samples.document(text)
    for name in "uabcd" if typed else "":
        model.set_type(name, "float32[?, ?, ?]" if name == "d" else "float32[?, 6]")
    edit(model)
    assert not [each for each in model.history.latest.primitives if isinstance(each, SetType)]


def test_cast_corrects_the_dtype_of_all_that_follows():
    model = chain("Cast <to = 1> (x)", 400, "float[2, 3]")
    model.set_attribute(producer(model, "v0"), "to", "float64")
    assert types_of(model, "v1", "v400", "y") == ["float64[3, 2]", "float64[2, 3]", "float64[2, 3]"]
    checked_run(model, x=numbers(2, 3))


def test_an_output_gets_the_right_rank():
    model = chain("ReduceMean <axes = [1]> (x)", 2, "float[2, 1]")
    model.set_attribute(producer(model, "v0"), "keepdims", 0)
    assert types_of(model, "v0", "y") == ["float32[2]", "float32[2]"]


def test_far_from_the_edit_sizes_are_dropped_each_time():
    model = chain("Transpose <perm = [0, 1]> (x)", 400, "float[2, 3]")
    for perm in ([1, 0], [0, 1]):
        model.set_attribute(producer(model, "v0"), "perm", perm)
        assert types_of(model, "v400", "y") == ["float32", "float32[?, ?]"]
        model.set_shape("y", checked_run(model, x=numbers(2, 3))[0].shape)


def test_the_shape_of_an_input_is_carried_much_farther():
    model = chain("Relu(x)", 400, "float[2, 3]")
    model.set_shape("x", [5, 7])
    assert types_of(model, "y") == ["float32[5, 7]"]


def test_another_output_of_a_function_reaches_past_calls_that_store_no_type():
    model = samples.document(samples.FUNCTION)
    model.bridge(producer(model, "out"))
    assert types_of(model, "y") == ["float32[2, 3]"]


def test_the_rank_that_an_output_was_left_with_is_not_built_upon():
    model = chain("Relu(x)", 400, "float[2, 3]")
    model.insert_node("Unsqueeze", "v0", [[0]])
    model.insert_node("Shape", "y")
    assert types_of(model, "y", model.value("y").producer.inputs[0].name) == ["int64[3]", "float32"]


def test_an_input_that_is_reconnected_to_a_number():
    model = samples.document(samples.PLAIN, typed=True)
    model.disconnect(producer(model, "a"), 0)
    model.connect("half", producer(model, "a"), 0)
    assert types_of(model, "a", "b") == ["float32[]", "float32[6]"]


def test_wiring_backwards_infers_nothing_until_a_type_lies_ahead(monkeypatch):
    model, inferred, infer = netwright.new(), [], Inference.outputs_of
    monkeypatch.setattr(Inference, "outputs_of", lambda self, node: inferred.append(node) or infer(self, node))
    nodes = [model.add_node("Relu") for _ in range(100)]
    for first, second in reversed(list(pairwise(nodes))):
        model.connect(first.outputs[0], second)
    model.connect(model.add_input("x", "float32", [2]), nodes[0])
    assert not inferred
    model.add_output(nodes[-1].outputs[0], name="y")
    model.set_shape("x", [3])
    assert types_of(model, "y") == ["float32[3]"]


def test_a_constant_that_reaches_a_shape_input():
    model = samples.document(samples.PLAIN, typed=True)
    model.set_tensor("tail", [1, 6])
    assert checked_run(model, x=numbers(2, 6))[0].shape == (2, 1, 6)
    assert types_of(model, "c") == ["float32[2, 6]"]


def test_through_nested_subgraphs():
    model = samples.document(samples.NESTED, typed=True)
    model.set_shape("x", "5x3")
    assert types_of(model, "r", "a", "y") == ["float32[5, 3]"] * 3
    assert checked_run(model, x=numbers(5, 3), p=np.array(True), q=np.array(True))[0].shape == (5, 3)


def test_through_a_loop():
    model = samples.document(samples.LOOP, typed=True)
    model.set_shape("x", [4])
    assert [each.shape for each in checked_run(model, x=numbers(4))] == [(4,), (3, 4)]


def test_an_attribute_of_one_call_leaves_the_other_alone():
    model = samples.document(samples.FUNCTION, typed=True)
    model.set_attribute(producer(model, "u"), "slope", 0.9)
    assert len(model.history.latest.primitives) == 1
    model.set_attribute(producer(model, "u"), "keep", 0)
    assert types_of(model, "u", "y", "z") == ["float32[2]", "float32[2]", "float32[2, 1]"]
    checked_run(model, x=numbers(2, 3))


def test_an_edit_in_a_function_reaches_every_call():
    model = samples.document(samples.FUNCTION, typed=True)
    model.set_attribute(producer(model, "out"), "axes", [0])
    model.insert_node("Cast", "out", to="float64")
    assert types_of(model, "y", "z") == ["float64[1, 3]"] * 2
    checked_run(model, x=numbers(2, 3))


def test_symbols_follow_their_input_and_can_be_bound_on_opening(tmp_path):
    model = samples.document("g (float[N, 3] x) => (float[N, 3] y) { t = Mystery(x) y = Neg(t) }")
    model.set_shape("x", "[batch, 3]")
    assert types_of(model, "y") == ["float32[batch, 3]"]
    model.save(tmp_path / "m.onnx")
    bound = netwright.open(tmp_path / "m.onnx", dims={"batch": 1})
    assert [value.type.shape for value in (*bound.graph.inputs, *bound.graph.outputs)] == [(1, 3), (1, 3)]
    bound.undo()
    assert bound.dump() == model.dump()
    with pytest.raises(netwright.EditError, match="no dimension named “bacth”; it has batch"):
        bound.bind({"bacth": 1})


def test_wiring_an_elementwise_node_in_two_steps_costs_no_shape():
    document = netwright.open(SAMPLE_MODEL)
    node = document.insert_node("Sub", "image")
    document.set_literal(node, "B", "127.5")
    assert str(document.value("scores").type) == "float32[batch, 10]"


def test_a_number_typed_where_a_vector_is_needed_is_one():
    document = netwright.open(SAMPLE_MODEL)
    document.insert_node("TopK", "scores", [3])
    assert str(document.value("scores").type) == "float32[batch, 3]"


@pytest.mark.parametrize(
    ("operator", "inputs", "mend"),
    [
        ("TopK", ["x", [9]], lambda model, node: model.set_literal(node, "K", [2])),
        ("TopK", ["x", [1, 2]], lambda model, node: model.set_literal(node, "K", [2])),
        ("TopK", ["x", None], lambda model, node: model.set_literal(node, "K", [2])),
        ("Relu", [None], lambda model, node: model.connect("x", node)),
        ("MatMul", ["x", "whole"], lambda model, node: model.set_tensor("whole", np.ones((4, 2)), dtype="float32")),
        ("MatMul", ["x", np.ones((5, 2), np.float32)], lambda model, node: model.set_literal(node, 1, np.ones((4, 2)))),
    ],
)
@pytest.mark.parametrize("followers", [0, 2])
def test_an_output_of_an_invalid_node_gets_its_rank_when_the_node_is_mended(operator, inputs, mend, followers):
    model = netwright.new(opset=18)
    model.add_input("x", "float32", [3, 4])
    model.add_constant("whole", np.ones((4, 2), np.int32))
    last = node = model.add_node(operator, inputs)
    for _ in range(followers):
        last = model.add_node("Identity", [last.outputs[-1]])
    model.add_output(last.outputs[-1])
    mend(model, node)
    onnx.checker.check_model(model.dump(), full_check=True)
