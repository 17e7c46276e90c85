"""The jobs that people write scripts for, done with mouse and keys, and judged by onnxruntime."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import netwright
from netwright.paths import SAMPLE_MODEL
from netwright.ui.diagram.contents import Edge
from netwright.ui.editing import operators
from tests.edits import samples
from tests.models import floats, make_model, run
from tests.ui.user import CTRL, LEFT, wait

IMAGE = np.random.default_rng(0).random((2, 3, 32, 32), np.float32)
(SCORES,) = run(SAMPLE_MODEL, image=IMAGE)


def inner_values(*names):
    model = onnx.load(SAMPLE_MODEL)
    del model.graph.output[:]
    model.graph.output.extend(floats(name, None) for name in names)
    return run(model, image=IMAGE)


def saved(user, tmp_path):
    user.examined()
    path = user.save_as(tmp_path / "result.onnx")
    onnx.checker.check_model(path, full_check=True)
    return path


def places(user):
    subjects = user.diagram.contents.subjects
    return {
        subject: user.canvas.camera.rect(user.diagram.area(box)).topLeft().toPoint()
        for box, subject in enumerate(subjects)
    }


def test_cut_the_tail_off_at_two_inner_values(user, sample, tmp_path):
    user.click(user.node("MaxPool"))
    user.click(user.node("LeakyRelu"), CTRL)
    user.press("O", "F")
    user.click(sample.value("scores"))
    user.press("Del")
    user.command("remove unused")
    assert user.messages == ["Removed 6 unused nodes and 5 unused weights."]
    got = run(saved(user, tmp_path), image=IMAGE)
    for ours, theirs in zip(got, inner_values("stem.maxpool", "block.first.leakyrelu"), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_put_preprocessing_in_front_of_an_image_input(user, sample, tmp_path):
    image = sample.value("image")
    user.click(image)
    user.will_type("float32")
    user.add("Cast")
    user.add("Transpose")
    user.fill("perm", "0 3 1 2")
    user.add("Sub")
    user.fill("B", "127.5")
    user.add("Div")
    user.press("Return")
    user.type("255")
    user.click(image)
    user.fill("Element type", "uint8")
    user.fill("Shape", "batch x 32 x 32 x 3")
    pixels = np.random.default_rng(1).integers(0, 256, (2, 32, 32, 3), np.uint8)
    expected = run(SAMPLE_MODEL, image=((pixels.transpose(0, 3, 1, 2) - 127.5) / 255).astype(np.float32))
    np.testing.assert_allclose(run(saved(user, tmp_path), image=pixels)[0], expected[0], atol=1e-5)


def test_append_softmax_and_top_k(user, sample, tmp_path):
    user.click(sample.value("scores"))
    user.add("Softmax")
    top = user.add("TopK")
    user.fill("K", "3")
    user.press("O")
    assert sample.graph.outputs == list(top.outputs)
    values, indices = run(saved(user, tmp_path), image=IMAGE)
    expected = np.exp(SCORES) / np.exp(SCORES).sum(axis=1, keepdims=True)
    np.testing.assert_allclose(values, -np.sort(-expected)[:, :3], atol=1e-6)
    assert np.array_equal(indices, np.argsort(-expected)[:, :3])


def test_replace_every_match_of_a_pattern_by_one_operator(user, tmp_path):
    nodes = []
    for source, result in ("x", "t"), ("t", "y"):
        nodes.append(helper.make_node("MatMul", [source, "w"], [f"{result}.product"]))
        nodes.append(helper.make_node("Add", [f"{result}.product", "b"], [result]))
    weights = {"w": np.float32([[1, 2], [3, 4]]), "b": np.float32([5, 6])}
    model = make_model(nodes, [floats("x", [1, 2])], [floats("y", [1, 2])], weights)
    document = user.open(netwright.load(model.SerializeToString()))
    user.press("Ctrl+F")
    user.type("MatMul > Add", enter=False)
    wait(lambda: len(user.window.panels.search.matches) == 2 and not user.window.panels.search.busy)
    user.press("Ctrl+H")
    user.type("Gemm")
    assert [node.op_type for node in document.graph.nodes] == ["Gemm", "Gemm"]
    assert len(document.history.steps) == 1
    x = np.float32([[1, -1]])
    assert np.array_equal(run(saved(user, tmp_path), x=x)[0], run(model, x=x)[0])


def test_edit_inside_a_nested_if(user, tmp_path):
    def branch(name, node):
        return helper.make_graph([node], name, [], [floats(name, [2])])

    def choice(output, then, otherwise):
        return helper.make_node("If", ["c"], [output], then_branch=then, else_branch=otherwise)

    leaves = [branch(op, helper.make_node(op, ["x"], [op])) for op in ("Neg", "Abs", "Exp")]
    outer = choice("y", branch("inner", choice("inner", *leaves[:2])), leaves[2])
    inputs = [floats("x", [2]), helper.make_tensor_value_info("c", TensorProto.BOOL, [])]
    user.open(netwright.load(make_model([outer], inputs, [floats("y", [2])]).SerializeToString()))
    for _ in range(2):
        user.double_click(user.where(user.node("If"), row=1))
    user.click(user.node("Neg"))
    multiply = user.add("Mul")
    user.drag(user.port(user.document.value("x")), multiply)
    result = run(saved(user, tmp_path), x=np.float32([2, 3]), c=np.array(True))
    assert result[0].tolist() == [-4, -9]


def test_build_a_model_from_nothing(user, tmp_path):
    user.press("Ctrl+N")
    user.will_type("x", "float32", "1x10")
    user.press("I")
    user.add("ReduceMean")
    user.fill("axes", "[1]")
    user.press("O")
    user.fill("Name", "y")
    ours = onnx.load(saved(user, tmp_path))
    node, axes = ours.graph.node[0], ours.graph.initializer[0]
    graph = helper.make_graph(
        [helper.make_node("ReduceMean", ["x", axes.name], ["y"], node.name)],
        "model",
        [floats("x", [1, 10])],
        [floats("y", [1, 1])],
        [onnx.numpy_helper.from_array(np.int64([1]), axes.name)],
    )
    assert ours.graph == graph
    assert run(ours, x=np.arange(10, dtype=np.float32)[None])[0].tolist() == [[4.5]]


def test_an_operator_dropped_on_an_edge_goes_into_it_and_little_moves(user, sample):
    palette = user.window.panels.side.open("Operators").choices
    QTest.keyClicks(palette.field, "Tanh")
    before, add = places(user), user.node("Add")
    start = palette.list.visualItemRect(palette.list.topLevelItem(0)).center()
    user.drag(start, user.edge_into(add, 1), source=palette.list.viewport())
    assert [value.producer.op_type for value in add.inputs] == ["MaxPool", "Tanh"]
    after = places(user)
    for subject, was in before.items():
        moved = after[subject] - was
        assert moved.x() == 0
        assert moved.y() == 0 if was.y() < before[add].y() else 0 < moved.y() < 80
    user.press("Ctrl+Z")
    assert places(user) == before


def test_a_custom_operator_brings_its_opset(user, sample):
    user.click(user.node("Relu"))
    assert user.add("com.example.Boost").domain == "com.example"
    assert ("com.example", 1) in sample.model.opsets


def test_a_connection_that_would_make_a_cycle_is_refused_with_the_reason(user, sample):
    user.drag(user.port(user.node("Add")), user.port(user.node("Relu"), "X"))
    assert "cycle" in user.messages[0]
    assert not sample.modified


def test_dragging_an_input_away_disconnects_it_and_a_row_says_so(user, sample):
    add = user.node("Add")
    user.drag(user.port(add, "B"), QPoint(20, 500))
    assert add.inputs[1] is None
    assert user.diagram.contents.faces[user.diagram.contents.box_of[add]].rows[0][:2] == ("B", "not connected")
    user.drag(user.port(user.node("LeakyRelu")), add)
    assert add.inputs[1].producer is user.node("LeakyRelu")


def test_delete_and_bridge(user, sample):
    user.click(user.node("LeakyRelu"))
    user.press("Ctrl+Del")
    assert user.node("Conv", 2).inputs[0].producer is user.node("Conv", 1)
    user.click(Edge(sample.value("scores"), None, 0))
    user.press("Del")
    assert not sample.graph.outputs


def test_a_dragged_node_stays_until_relayout_and_is_not_an_edit(user, sample):
    relu, before = user.node("Relu"), places(user)
    user.drag(relu, user.where(relu) + QPoint(200, 0))
    user.click(user.node("Gemm"))
    user.add("Neg")
    assert (places(user)[relu] - before[relu] - QPoint(200, 0)).manhattanLength() <= 2
    user.press("Ctrl+Z")
    assert sample.dump() == SAMPLE_MODEL.read_bytes()
    user.press("Ctrl+L")
    assert abs(user.where(relu).x() - user.where(user.node("MaxPool")).x()) <= 1


def test_a_loose_node_can_be_dropped_into_an_edge(user, sample):
    loose = user.add("Neg")
    user.drag(loose, user.edge_into(user.node("Gemm")))
    assert (loose.inputs[0].producer.op_type, user.node("Gemm").inputs[0].producer) == ("Reshape", loose)
    assert len(sample.history.steps) == 2


def test_copy_and_paste_between_models_carries_the_weights(user, sample, tmp_path):
    user.click(user.node("Conv"))
    user.press("Ctrl+C", "Ctrl+W", "Ctrl+N")
    user.will_type("pixels", "float32", "[2, 3, 32, 32]")
    user.press("I", "Ctrl+V", "F")
    conv = user.node("Conv")
    user.drag(user.port(user.document.value("pixels")), conv)
    user.press("F")
    user.click(conv)
    user.press("O")
    np.testing.assert_allclose(run(saved(user, tmp_path), pixels=IMAGE)[0], inner_values("stem.conv")[0], atol=1e-5)


def test_search_then_edit_is_a_bulk_edit(user, sample):
    user.press("Ctrl+F")
    user.type("op:Conv", enter=False)
    search = user.window.panels.search
    wait(lambda: len(search.matches) == 3 and not search.busy)
    QTest.mouseClick(search.select_all, LEFT)
    user.settle()
    user.fill("dilations", "1, 1")
    assert [user.node("Conv", index).attribute("dilations").value for index in range(3)] == [(1, 1)] * 3
    assert len(sample.history.steps) == 1


def test_extract_the_selection(user, sample, tmp_path):
    user.click(user.node("Conv"))
    user.click(user.node("Relu"), CTRL)
    user.command("extract")
    assert user.document is not sample
    np.testing.assert_allclose(run(saved(user, tmp_path), image=IMAGE)[0], inner_values("stem.relu")[0], atol=1e-5)


def test_bind_a_dimension_and_replay_it_as_a_recipe_and_as_a_script(user, sample, tmp_path):
    user.will_type("4")
    user.command("bind")
    assert str(sample.graph.outputs[0].type) == "float32[4, 10]"
    user.will(tmp_path / "edits.json")
    user.command("save edits")
    user.command("copy edits")
    assert "bind" in QApplication.clipboard().text()
    fresh = user.open(netwright.load(SAMPLE_MODEL.read_bytes()))
    user.will(tmp_path / "edits.json")
    user.command("apply a recipe")
    assert fresh.dump() == sample.dump()


def test_weights_go_out_and_come_back(user, sample, tmp_path):
    user.will(tmp_path / "w.npz")
    user.command("export all weights")
    with np.load(tmp_path / "w.npz") as arrays:
        np.savez(tmp_path / "new.npz", **{"head.bias": arrays["head.bias"] * 0})
    user.will(tmp_path / "new.npz")
    user.command("import weights")
    assert not sample.tensor("head.bias").numpy().any()


@pytest.mark.parametrize(("answer", "is_saved"), [("Cancel", False), ("Save Anyway", True)])
def test_saving_a_broken_model_says_so_first(user, sample, answer, is_saved):
    user.click(user.node("Relu"))
    user.press("Del")
    user.will(answer)
    user.press("Ctrl+S")
    assert "1 error" in user.messages[0]
    assert sample.modified != is_saved


@pytest.mark.parametrize("typed", ["Range", "com.microsoft.QuickGelu", "QuickGelu"])
def test_a_domain_is_imported_with_the_first_of_its_operators(user, sample, typed):
    node = user.add(typed)
    assert node.domain == ("" if typed == "Range" else "com.microsoft")
    assert node.domain in dict(sample.model.opsets)


def test_a_typed_operator_of_another_domain_is_asked_for_its_attributes(user, sample):
    user.will_type("4")
    assert user.add("com.microsoft.MultiHeadAttention").attribute("num_heads").value == 4


def test_an_unnamed_node_is_copied_by_the_name_of_its_output(user):
    user.open(samples.document(samples.PLAIN))
    user.click(user.node("Softmax"))
    user.press("Ctrl+Shift+C")
    assert QApplication.clipboard().text() == "c"


def test_operators_are_offered_without_markup(sample):
    gists = {choice[0]: choice[1] for choice in operators.choices(sample.model)}
    assert gists["Gather"].startswith("Given data tensor")
    assert not [gist for gist in gists.values() if "`" in gist or "<br" in gist]
