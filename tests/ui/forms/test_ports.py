import numpy as np
import onnxruntime
import pytest
from onnx import helper, numpy_helper
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QListWidget

import netwright
from netwright.graph import TensorType
from tests.models import floats, make_model, odd
from tests.ops.nodes import lone

ENTER = Qt.Key.Key_Return


@pytest.fixture
def document():
    nodes = [
        helper.make_node("Constant", [], ["two"], value=numpy_helper.from_array(np.float32(2))),
        helper.make_node("Mul", ["x", "two"], ["doubled"], "mul"),
        helper.make_node("Relu", ["doubled"], ["7"], "relu"),
        helper.make_node("Add", ["7", "two"], ["y"], "add"),
    ]
    return netwright.load(make_model(nodes, [floats("x", [2])], [floats("y", [2])]).SerializeToString())


def run(document):
    return onnxruntime.InferenceSession(document.dump()).run(None, {"x": np.float32([-1, 3])})[0].tolist()


def names(values):
    return [value and value.name for value in values]


def test_an_open_input_takes_a_literal(bench, document):
    bench.inspect(document, document.insert_node("Sub", "x"))
    assert bench.inspector.focus_open_input()
    assert bench.focusWidget() is bench.field("B")
    bench.keys("[0.5, 1]", ENTER)
    assert (run(document), len(document.history.steps), bench.texts("error")) == ([2, 6], 2, [])
    assert not bench.inspector.focus_open_input()
    bench.type("B", "[1, [2]]")
    assert bench.texts("error")[0].startswith("Cannot set “B”")


def test_a_source_is_completed_and_a_cycle_is_refused(bench, document):
    node = bench.inspect(document, document.node("add"))
    bench.type("B", "O", enter=False)
    assert bench.suggestions() == ["two", "doubled"]
    bench.keys(Qt.Key.Key_Down, ENTER)
    assert (names(node.inputs), bench.suggestions(), len(document.history.steps)) == (["7", "doubled"], [], 1)
    bench.type("B", "nothing")
    assert bench.texts("error") == ["No value is named “nothing” here."]
    bench.keys(Qt.Key.Key_Escape)
    bench.inspect(document, document.node("relu"))
    bench.type("X", "y")
    assert "cycle" in bench.texts("error")[0]


def test_a_number_is_a_literal_unless_the_value_of_that_name_is_picked(bench, document):
    node = bench.inspect(document, document.add_node("Neg", ["x"]))
    bench.type("X", "7")
    assert document.tensor(node.inputs[0]).numpy() == 7
    bench.type("X", "7", enter=False)
    (view,) = [each for each in bench.findChildren(QListWidget) if each.isVisible()]
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.visualItemRect(view.item(0)).center())
    assert node.inputs[0] is document.value("7")


@pytest.mark.parametrize(("answer", "result"), [("&All Uses", [3, 12]), ("&This Use Only", [3, 9]), ("Cancel", [2, 8])])
def test_a_shared_constant_asks(bench, document, answer, result):
    def reply():
        next(each for each in QApplication.activeModalWidget().buttons() if answer in each.text()).click()

    bench.inspect(document, document.node("add"))
    field = bench.type("B", "3", enter=False)
    assert not bench.inspector.commit_pending()  # only Enter puts the question
    QTimer.singleShot(0, reply)
    QTest.keyClick(field, ENTER)
    assert (run(document), field.text(), bench.texts("error")) == (result, f"{result[0]}.0", [])


def test_optional_inputs_come_and_go(bench):
    document, node = lone("Clip")
    bench.inspect(document, node)
    bench.type("max", "6")
    assert (node.inputs[1], document.tensor(node.inputs[2]).dtype, len(document.history.steps)) == (None, "float32", 1)
    bench.click("Remove max")
    assert names(node.inputs) == ["x"]
    bench.type("input", "")
    assert names(node.inputs) == [None]


def test_variadic_inputs_come_and_go(bench):
    document, node = lone("Concat", ("a", "b"), axis=0)
    bench.inspect(document, node)
    bench.click("Add an input")
    bench.keys("a", ENTER)
    bench.field("inputs[0]").setFocus()
    bench.click("Remove inputs[0]")
    assert names(node.inputs) == ["b", "a"]
    assert [bench.field(f"inputs[{at}]").text() for at in (0, 1)] == ["b", "a"]


def test_one_of_very_many_inputs_is_edited_from_the_list(bench):
    document, node = lone("Concat", [f"x{index}" for index in range(40)], axis=0)
    bench.inspect(document, node)
    bench.command("Inputs", 3, "Edit")
    bench.type("inputs[3]", "x39")
    bench.command("Inputs", 0, "Remove")
    assert names(node.inputs[:4]) == ["x1", "x2", "x39", "x4"]


def test_outputs_are_named_added_and_removed(bench):
    document, node = lone("LayerNormalization", ("x", "s"))
    bench.inspect(document, node)
    bench.type("Y", "normal")
    bench.click("Add an output")
    bench.keys("mean", ENTER)
    bench.click("Add an output")
    bench.keys("spread", ENTER)
    bench.type("Mean", "")
    assert names(node.outputs) == ["normal", None, "spread"]
    bench.type("Mean", "x")
    assert bench.texts("error") == ["Another value is already named “x”."]
    bench.type("Mean", "centre")
    assert names(node.outputs) == ["normal", "centre", "spread"]


def test_a_subgraph_sees_the_outer_values(bench):
    document = netwright.open(odd("capture"))
    branch = next(node for node in document.graph.nodes if node.subgraphs).subgraphs[0]
    node = bench.inspect(document, document.add_node("Identity", graph=branch))
    bench.type("input", "w")
    assert node.inputs == (document.value("w"),)


def test_the_page_follows_a_change_of_operator(bench, document):
    node = bench.inspect(document, document.node("relu"))
    document.change_operator(node, "Softmax")
    assert (bench.field("input").text(), bench.field("axis").text()) == ("doubled", "")


def test_a_long_type_is_shown_whole(bench, document):
    document.set_type("x", TensorType("float32", ("batch_size", 12, "sequence_length", "past_sequence_length + 1")))
    bench.inspect(document)
    assert bench.field("Inputs").rowHeight(0) > bench.field("Inputs").verticalHeader().defaultSectionSize()
