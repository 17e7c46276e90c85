import numpy as np
import onnx
import pytest
import shiboken6
from onnx import helper, numpy_helper
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QScrollArea, QWidget

import netwright
from netwright import ops
from netwright.graph import Kind, TensorType
from netwright.ui import theme
from netwright.ui.forms.context import Context
from netwright.ui.forms.fields import Draft, Picker
from netwright.ui.forms.long_editor import STRETCH
from netwright.ui.forms.node_page import NodePage
from tests.models import odd
from tests.ops.nodes import every_version, lone

CONTROL = Qt.KeyboardModifier.ControlModifier


def saved(bench, name):
    """The attribute as onnx reads it from the saved bytes."""
    attributes = onnx.load_from_string(bench.document.dump()).graph.node[0].attribute
    return next((helper.get_attribute_value(each) for each in attributes if each.name == name), None)


def test_a_form_builds_for_every_operator_version(qapp):
    for name, domain, version in every_version():
        document, node = lone(name, domain=domain, opset=version)
        holder = QWidget()
        NodePage(holder, Context(document, print, print, print), node).refresh()
        editors = {widget.accessibleName() for widget in holder.findChildren(QWidget)}
        if not name.endswith("_TRT"):  # a plugin of TensorRT has no spec, and gets the form of a custom operator
            assert ops.spec_of(document.model, node).attributes.keys() <= editors, name
        shiboken6.delete(holder)


@pytest.mark.parametrize("op_type", ["Resize", "Constant", "Cast", "LSTM", "If", "Unheard"])
def test_forms_fit_a_narrow_dock(bench, op_type):
    bench.inspect(*lone(op_type, opset=24))
    assert bench.overflowing() == []


@pytest.mark.parametrize(
    ("op_type", "name", "text", "expected", "shown"),
    [
        ("Conv", "strides", "(2 2,)", [2, 2], "2, 2"),
        ("Conv", "pads", "[]", [], "[]"),
        ("Shape", "end", "9223372036854775807", 2**63 - 1, "9223372036854775807"),
        ("Elu", "alpha", "0.00001", np.float32(1e-5), "1e-05"),
        ("Einsum", "equation", r"a\xff", b"a\xff", r"a\xff"),
        ("LSTM", "activations", "Relu Tanh", [b"Relu", b"Tanh"], "Relu, Tanh"),
        ("Optional", "type", "int64[2x3]", helper.make_tensor_type_proto(7, [2, 3]), "int64[2, 3]"),
    ],
)
def test_typing_is_one_step(bench, op_type, name, text, expected, shown):
    bench.inspect(*lone(op_type))
    field = bench.type(name, text)
    bench.elsewhere.setFocus()
    assert (saved(bench, name), field.text(), len(bench.document.history.steps)) == (expected, shown, 1)


def test_unset_shows_the_default_and_can_be_gone_back_to(bench):
    bench.inspect(*lone("Softmax"))
    assert bench.field("axis").placeholderText() == "-1 (default)"
    bench.type("axis", "-1")
    assert saved(bench, "axis") == -1
    bench.type("axis", "0", enter=False)
    bench.click("Unset axis")
    assert (saved(bench, "axis"), bench.field("axis").text(), len(bench.document.history.steps)) == (None, "", 2)
    bench.type("axis", "1")
    bench.type("axis", "")
    assert saved(bench, "axis") is None


def test_pickers_and_switches(bench):
    bench.inspect(*lone("Cast", opset=19, to=1))
    bench.pick("to", "float16")
    assert bench.field("saturate").isChecked()
    bench.click("saturate")
    assert (saved(bench, "to"), saved(bench, "saturate")) == (10, 0)
    bench.document.undo()
    bench.document.undo()
    assert (bench.field("to").currentText(), bench.field("saturate").text()) == ("float32", "true (default)")


def test_suggested_choices_let_another_be_typed(bench):
    bench.inspect(*lone("FusedConv", ("x", "x"), domain="com.microsoft", opset=1))
    bench.pick("activation", "Other…")
    bench.type("activation", "Clip")
    assert saved(bench, "activation") == b"Clip"
    assert "This is not one of the known choices." in bench.texts("muted")


def test_a_wrong_value_is_refused_beside_the_field_until_escape(bench):
    bench.inspect(*lone("Softmax", axis=1))
    field = bench.type("axis", "one")
    assert bench.texts("error") == ["Softmax.axis expects an integer, but “one” is not an integer."]
    assert (field.text(), field.property("invalid"), bench.document.modified) == ("one", True, False)
    QTest.keyClick(field, Qt.Key.Key_Escape)
    assert (field.text(), field.property("invalid"), bench.texts("error")) == ("1", False, [])


def test_an_axis_beyond_the_rank_is_doubted_but_taken(bench):
    bench.inspect(*lone("Softmax"))
    bench.type("axis", "3")
    assert saved(bench, "axis") == 3
    assert "The input seems to have rank 3, so its axes run from -3 to 2." in bench.texts("muted")


def test_faults_in_the_file_are_shown_and_can_be_mended(bench):
    bench.inspect(*lone("Pad", ("x", "x"), mode="reflct", stray=1))
    assert (len(bench.texts("error")), bench.field("mode").currentText()) == (2, "reflct")
    bench.pick("mode", "reflect")
    bench.click("Remove stray")
    assert bench.texts("error") == []
    bench.inspect(*lone("Elu", alpha=2))
    bench.type("alpha", "2")
    assert (bench.texts("error"), repr(saved(bench, "alpha"))) == ([], "2.0")


def test_undo_keys_reach_the_window_unless_there_is_typing(bench):
    bench.inspect(*lone("Softmax", axis=0))
    field = bench.type("axis", "1")
    QTest.keyClicks(field, "2")
    QTest.keyClick(field, Qt.Key.Key_Z, CONTROL)
    assert (field.text(), saved(bench, "axis")) == ("1", 1)
    QTest.keyClick(field, Qt.Key.Key_Z, CONTROL)
    assert (field.text(), saved(bench, "axis"), field.hasFocus()) == ("0", 0, True)
    QTest.keyClick(field, Qt.Key.Key_Z, CONTROL | Qt.KeyboardModifier.ShiftModifier)
    assert (field.text(), saved(bench, "axis")) == ("1", 1)


def test_the_wheel_over_a_picker_scrolls(bench):
    bench.inspect(*lone("Resize"))
    picker = bench.field("coordinate_transformation_mode")
    QTest.wheelEvent(bench.windowHandle(), picker.mapTo(bench, picker.rect().center()), QPoint(0, -120))
    assert bench.inspector.findChild(QScrollArea).verticalScrollBar().value() > 0
    assert not bench.document.modified


def test_tab_goes_down_the_form_and_commits(bench):
    bench.inspect(*lone("Gemm", ("x", "x"), beta=2.0))
    bench.field("Name").setFocus()
    visited = []
    for _ in range(6):
        QTest.keyClick(bench.focusWidget(), Qt.Key.Key_Tab)
        visited.append(bench.focusWidget().accessibleName())
    assert visited == ["", "beta", "Unset beta", "alpha", "transA", "transB"]
    QTest.keyClick(bench.type("alpha", "3", enter=False), Qt.Key.Key_Tab)
    assert saved(bench, "alpha") == 3


def test_a_tensor_is_typed_and_retyped(bench):
    bench.inspect(*lone("Constant", (), value=numpy_helper.from_array(np.float32([1.5, 300]))))
    bench.pick("value element type", "uint8")
    assert "not a whole number" in bench.texts("error")[0]
    bench.type("value", "[[1], [255]]")
    assert repr(numpy_helper.to_array(saved(bench, "value"))) == repr(np.uint8([[1], [255]]))
    bench.pick("value element type", "float16")
    assert (saved(bench, "value").data_type, len(bench.document.history.steps)) == (10, 2)


def test_a_large_tensor_is_viewed(bench, qtbot):
    node = bench.inspect(*lone("Constant", (), value=numpy_helper.from_array(np.arange(1000))))
    assert any(text.startswith("[0, 1, 2,") for text in bench.texts())
    with qtbot.waitSignal(bench.inspector.tensor_activated) as signal:
        bench.click("View")
    assert signal.args[0] is node.attribute("value").value


def test_a_long_list_is_edited_a_stretch_at_a_time(bench):
    items = list(range(3 * STRETCH))
    bench.inspect(*lone("Constant", (), value_ints=items))
    bench.click("value_ints")
    bench.click("Next")
    assert bench.field("value_ints").toPlainText().startswith(f"{STRETCH}, ")
    bench.type("value_ints", "-1 -2")
    assert saved(bench, "value_ints") == [*items[:STRETCH], -1, -2, *items[2 * STRETCH :]]
    bench.click("Replace all")
    bench.type("value_ints", "7")
    assert saved(bench, "value_ints") == [7]


def test_a_long_paste_is_kept_whole(bench):
    bench.inspect(*lone("Constant", ()))
    field = bench.field("value_ints")
    field.setFocus()
    QApplication.clipboard().setText("\n".join(map(str, range(20_000))))
    QTest.keyClick(field, Qt.Key.Key_V, CONTROL)
    QTest.keyClick(field, Qt.Key.Key_Return)
    assert (saved(bench, "value_ints"), len(bench.document.history.steps)) == (list(range(20_000)), 1)
    assert bench.field("value_ints").hasFocus()


@pytest.mark.parametrize("kind", [kind for kind in Kind if kind.item not in (Kind.GRAPH, Kind.UNKNOWN)])
def test_an_unknown_operator_gains_and_loses_attributes(bench, kind):
    node = bench.inspect(*lone("Mine", domain="mine", opset=1))
    before = bench.document.dump()
    bench.pick("Kind of the new attribute", kind.value)
    bench.type("New attribute", "a")
    assert bench.field("a").hasFocus()
    texts = {Kind.TYPE: "bool", Kind.TYPES: "bool", Kind.TENSORS: "int8 5", Kind.SPARSE_TENSORS: "int8 [5]"}
    bench.type("a", texts.get(kind, "5"))
    read = netwright.load(bench.document.dump()).graph.nodes[0].attribute("a")
    (item,) = read.items
    assert read.kind is kind
    assert (item.numpy().item() if hasattr(item, "numpy") else item) in (5, "5", TensorType("bool"))
    bench.type("New attribute", "a")
    assert bench.texts("error") == ["The node already has an attribute named “a”."]
    bench.click("Remove a")
    assert (node.attributes, bench.document.dump()) == ((), before)


@pytest.mark.parametrize("name", ["floats", "nan_payload", "nonutf8_attr", "nonutf8_strs", "odd_names", "sparse_attr"])
def test_enter_in_every_field_alters_nothing(bench, name):
    document = netwright.open(odd(name))
    for node in document.graph.nodes:
        bench.inspect(document, node)
        for draft in bench.inspector.findChildren(Draft):
            QTest.keyClick(draft.field, Qt.Key.Key_Return)
    assert (document.history.steps, bench.texts("error")) == ([], [])


def test_the_highlighted_row_of_a_dropdown_stands_out(bench):
    picker = Picker(bench, "Choice")
    picker.addItems(["one", "two"])
    picker.show()
    picker.showPopup()
    view = picker.view()
    QTest.keyClick(view, Qt.Key.Key_Down)
    row = view.viewport().grab(view.visualRect(view.currentIndex())).toImage()
    picker.hidePopup()
    assert row.pixelColor(3, row.height() // 2) == theme.current().color["accent"]
