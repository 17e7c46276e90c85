import pytest
from onnx import helper
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import netwright
from netwright import ops
from netwright.ui.forms.labels import Text
from netwright.ui.forms.new_node import ask_attributes
from tests.models import floats, make_model

ENTER = Qt.Key.Key_Return


def selection(bench, *nodes):
    document = netwright.load(make_model(list(nodes), [floats("x", [2, 3])], []).SerializeToString())
    bench.document = document
    bench.inspector.show_nodes(document, document.graph.nodes)
    return document


def test_an_attribute_is_set_and_unset_on_all_in_one_step(bench):
    document = selection(
        bench,
        helper.make_node("Softmax", ["x"], ["a"], axis=0),
        helper.make_node("Softmax", ["x"], ["b"], axis=1),
        helper.make_node("Flatten", ["x"], ["c"]),
    )
    assert "2 × Softmax\n1 × Flatten" in bench.texts()
    assert (bench.field("axis").text(), bench.field("axis").placeholderText()) == ("", "mixed")
    bench.type("axis", "-1")
    assert [node.attribute("axis").value for node in document.graph.nodes] == [-1, -1, -1]
    bench.click("Unset axis")
    assert not any(node.attributes for node in document.graph.nodes)
    assert bench.field("axis").placeholderText() == "not set"  # the two defaults differ
    document.undo()
    assert (bench.field("axis").text(), len(document.history.steps)) == ("-1", 2)


def test_only_what_they_share_is_offered(bench):
    selection(bench, helper.make_node("Softmax", ["x"], ["a"]), helper.make_node("Elu", ["x"], ["b"]))
    assert "They have no attribute in common." in bench.texts()
    document = selection(
        bench,
        helper.make_node("Mine", ["x"], ["a"], domain="my", size=1, only=2),
        helper.make_node("Mine", ["x"], ["b"], domain="my", size=1),
    )
    bench.type("size", "4")
    assert [node.attribute("size").value for node in document.graph.nodes] == [4, 4]
    with pytest.raises(ValueError, match="not enough"):
        bench.field("only")


def ask(bench, op_type, *keys, apply=None):
    """The document, whether the node was added, and the errors on show if the keys left the dialog open."""
    document, errors = netwright.new(opset=18), []
    spec = next(spec for spec in ops.all_specs(document.model) if spec.name == op_type)

    def answer():
        dialog = QApplication.activeModalWidget()
        try:
            for key in keys:
                (QTest.keyClicks if isinstance(key, str) else QTest.keyClick)(dialog.focusWidget(), key)
            errors.extend(each.plain for each in dialog.findChildren(Text) if each.isVisible())
        finally:
            if dialog.isVisible():
                dialog.reject()

    if keys:
        QTimer.singleShot(0, answer)
    added = ask_attributes(bench, "Add", spec, apply or (lambda given: document.add_node(op_type, attributes=given)))
    return document, added, errors


@pytest.mark.parametrize(
    ("op_type", "keys", "expected"),
    [
        ("Relu", (), {}),
        ("Concat", ("1", ENTER), {"axis": 1}),
        ("Cast", ("float16", ENTER), {"to": 10}),
        ("Cast", ("int64", ENTER), {"to": 7}),
        ("MaxPool", ("3x3", ENTER), {"kernel_shape": (3, 3)}),
        ("RandomNormal", ("2, 5", ENTER), {"shape": (2, 5)}),
    ],
)
def test_required_attributes_are_asked_for_by_keyboard(bench, op_type, keys, expected):
    document, added, _ = ask(bench, op_type, *keys)
    assert added
    assert {each.name: each.value for each in document.graph.nodes[0].attributes} == expected


def test_a_constant_is_asked_for_its_value(bench):
    document, _, _ = ask(bench, "Constant", "[1, 2.5]", ENTER)
    assert document.tensor(document.graph.nodes[0].outputs[0]).numpy().tolist() == [1, 2.5]


def test_refusals_keep_the_dialog_open(bench):
    def refuse(given):
        raise netwright.EditError("Not here.")

    assert ask(bench, "Concat", ENTER)[1:] == (False, ["Give a value for axis."])
    assert "expects an integer" in ask(bench, "Concat", "0.5", ENTER)[2][0]
    assert ask(bench, "Concat", "0", ENTER, apply=refuse)[1:] == (False, ["Not here."])
    with pytest.raises(netwright.EditError):
        ask(bench, "Relu", apply=refuse)
