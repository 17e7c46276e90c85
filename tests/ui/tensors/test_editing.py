from contextlib import contextmanager

import numpy as np
import pytest
from onnx import helper
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

import netwright
from netwright.graph import ArrayTensor, numpy_dtype
from tests.models import floats, make_model, odd, run, weighty
from tests.ui.tensors.gestures import CONTROL, Key, click, copied, figures, press, settle, write


def showing(view, values):
    document = netwright.load(make_model([], [], [], {"w": values}).SerializeToString())
    view.show_value(document, document.value("w"))
    click(view, 0, 0)
    return document


def paste(qtbot, view, text):
    QGuiApplication.clipboard().setText(text)
    press(view, Key.Key_V, CONTROL)
    settle(qtbot, view)


@contextmanager
def answering(text):
    """Click this button of the question that the block brings up."""
    clicked = []

    def answer():
        if box := QApplication.activeModalWidget():
            clicked.extend(button for button in box.buttons() if text in button.text())
            clicked[0].click()

    timer = QTimer(interval=1)
    timer.timeout.connect(answer)
    timer.start()
    yield
    timer.stop()
    assert len(clicked) == 1


@pytest.fixture
def shared(view):
    """y = x + w and z = x * w, with w reached through the Add."""
    nodes = [helper.make_node("Add", ["x", "w"], ["y"], "add"), helper.make_node("Mul", ["x", "w"], ["z"], "mul")]
    model = make_model(nodes, [floats("x", [2])], [floats("y", [2]), floats("z", [2])], {"w": np.float32([1, 2])})
    document = netwright.load(model.SerializeToString())
    view.show_value(document, document.value("w"), document.node("add"))
    click(view, 0, 0)
    return document


def results(document):
    return [each.tolist() for each in run(document.dump(), x=np.float32([1, 1]))]


def test_typing_sets_a_value_and_undo_is_followed(qtbot, view):
    document = showing(view, np.float32([[1, 2], [3, 4]]))
    click(view, 0, 1)
    write(view, "-2.5")
    write(view, "1e3")
    assert document.tensor("w").numpy().tolist() == [[1, -2.5], [3, 1000]]
    assert figures(qtbot, view)["Maximum"] == "1000.0"
    document.undo()
    assert view.table.visible_texts() == [["1.0", "-2.5"], ["3.0", "4.0"]]
    assert copied(qtbot, view) == "4.0"


def test_a_constant_node_is_edited_like_an_initializer(view):
    document = netwright.load(weighty().SerializeToString())
    view.show_value(document, document.value("c"), document.node("sum"))
    click(view, 0, 1)
    write(view, "7")
    assert run(document.dump(), x=np.zeros((1, 4), np.float32))[0][0, 1] == 8


@pytest.mark.parametrize(
    ("values", "text", "stored"),
    [
        (np.int64(0), str(2**63 - 1), 2**63 - 1),
        (np.array(False), "true", True),
        (np.array("a", object), r"x, [y]\n", "x, [y]\n"),
        (np.complex64(0), "1-2j", 1 - 2j),
        (np.zeros((), numpy_dtype("int4")), "-8", -8),
        (np.zeros((), numpy_dtype("bfloat16")), "inf", np.inf),
    ],
)
def test_every_kind_of_value_can_be_typed(view, values, text, stored):
    document = showing(view, values)
    write(view, text)
    assert document.tensor("w").numpy().item() == stored


@pytest.mark.parametrize(("dtype", "text"), [("int4", "9"), ("float16", "1e5"), ("int64", "1.5"), ("float32", "1,5")])
def test_a_refused_value_stays_to_be_corrected(view, dtype, text):
    document = showing(view, np.zeros(2, numpy_dtype(dtype)))
    write(view, text)
    click(view, 0, 1)
    assert view.notice.plain.startswith("Cannot set [0]: ")
    assert (view.focusWidget(), view.table.editor.text()) == (view.table.editor, text)
    press(view, Key.Key_Escape)
    assert not view.table.editor.isVisible()
    assert not view.notice.plain
    assert not document.modified


def test_leaving_a_cell_commits_only_what_was_typed(view):
    document = showing(view, np.float32([np.nan, 2]))
    QTest.mouseDClick(view.table.viewport(), Qt.LeftButton, pos=view.table.cell_rect(0, 0).center())
    assert view.table.editor.selectedText() == "nan"
    press(view, Key.Key_Tab)
    assert not document.modified
    press(view, Key.Key_5)
    click(view, 0, 0)
    assert view.table.visible_texts() == [["nan", "5.0"]]


def test_a_tensor_alone_is_read_only(view):
    view.show_tensor(ArrayTensor([1]), "t")
    click(view, 0, 0)
    press(view, Key.Key_5)
    assert not view.table.editor.isVisible()
    assert not view.paste_action.isEnabled()
    assert not view.replace_action.isEnabled()


@pytest.mark.parametrize("text", ["1\t2\r\n3\t4\r\n", "[[1 2]\n [3 4]]", "array([[1., 2.],\n  [3., 4.]], dtype=int8)"])
def test_a_block_is_pasted_as_one_step(qtbot, view, text):
    document = showing(view, np.zeros((3, 3), np.int8))
    click(view, 1, 1)
    paste(qtbot, view, text)
    assert document.tensor("w").numpy().tolist() == [[0, 0, 0], [0, 1, 2], [0, 3, 4]]
    assert (len(document.history.steps), view.notice.plain) == (1, "Pasted 4 values.")


@pytest.mark.parametrize(
    ("text", "reason"),
    [("1\t2\t3", "3 columns"), ("1\n2\n3", "3 rows"), ("1\t2\n3\t300", "[1, 1]: 300"), ("", "no values")],
)
def test_a_paste_is_all_or_nothing(qtbot, view, text, reason):
    document = showing(view, np.zeros((2, 2), np.int8))
    paste(qtbot, view, text)
    assert reason in view.notice.plain
    assert not document.modified


def test_copied_strings_paste_back(qtbot, view):
    words = ["a\tb", "", "[c]", "\\n", ""]
    showing(view, np.array(words, object))
    press(view, Key.Key_A, CONTROL)
    text = copied(qtbot, view)
    document = showing(view, np.array(["x"] * 5, object))
    paste(qtbot, view, text)
    assert document.tensor("w").numpy().tolist() == words


def test_this_use_only_follows_the_copy_and_its_undo(view, shared):
    with answering("This Use Only"):
        write(view, "10")
    write(view, "20")
    assert results(shared) == [[11, 21], [1, 2]]
    assert view.title.text() != "w"
    shared.history.go_to(0)
    assert (view.title.text(), view.table.visible_texts()) == ("w", [["1.0", "2.0"]])


def test_all_uses_is_asked_once(view, shared):
    with answering("All Uses"):
        write(view, "10")
    write(view, "20")
    assert results(shared) == [[11, 21], [10, 20]]


def test_cancelling_the_question_changes_nothing(view, shared):
    with answering("Cancel"):
        write(view, "10")
    assert not shared.modified
    assert not view.table.editor.isVisible()


def test_replace_from_npy(qtbot, view, tmp_path, monkeypatch):
    path = tmp_path / "new.npy"
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *args: (str(path), ""))
    document = showing(view, np.zeros(2, np.float16))
    path.write_text("no array")
    view.replace_action.trigger()
    settle(qtbot, view)
    assert "new.npy" in view.notice.plain
    np.save(path, [1e9, 0])
    view.replace_action.trigger()
    settle(qtbot, view)
    assert "beyond the range of float16" in view.notice.plain
    assert not document.modified
    np.save(path, [1, 2, 3])
    view.replace_action.trigger()
    settle(qtbot, view)
    assert view.table.visible_texts() == [["1.0", "2.0", "3.0"]]
    assert "is now float16[3]" in view.notice.plain


def test_data_of_an_unknown_type_can_be_replaced(qtbot, view, tmp_path):
    document = netwright.open(odd("future_dtype"))
    view.show_value(document, document.value("w"))
    np.save(tmp_path / "new.npy", np.float32([3, 4]))
    view.replace_from(tmp_path / "new.npy")
    settle(qtbot, view)
    assert view.table.visible_texts() == [["3.0", "4.0"]]


def test_a_rename_is_followed(view):
    document = showing(view, np.zeros(2))
    document.rename("w", "<b>v")
    assert view.title.text() == "<b>v"
