import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import netwright
from netwright.analysis.weights import weights
from netwright.graph import DTYPES, ArrayTensor, numpy_dtype
from netwright.ops.fitting import fit
from netwright.ui import dialogs
from netwright.ui.tensors.cells import format_cells, parse_cell
from tests.models import ODD, odd, save_external, weighty
from tests.tensors import Counting
from tests.ui.tensors.gestures import CONTROL, SHIFT, Key, click, copied, go_to, press, settle


@pytest.mark.parametrize("dtype", [name for name in DTYPES if name not in ("string", "bool")])
def test_the_text_of_a_cell_gives_its_value_back(dtype):
    kind = numpy_dtype(dtype)
    patterns = np.random.default_rng(0).integers(0, 2 ** min(8, DTYPES[dtype].bits), 500 * kind.itemsize, np.uint8)
    values = patterns.view(kind)
    back = fit([parse_cell(text, dtype) for text in format_cells(values)], dtype)
    assert list(map(repr, back)) == list(map(repr, values))


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        (np.float32(0.1), ["0.1"]),
        (np.array([0.1, 3.14159], numpy_dtype("bfloat16")), ["0.1", "3.14"]),
        (np.float64([-0.0, np.nan, 1e-310]), ["-0.0", "nan", "1e-310"]),
        (np.int64([-1, 2**63 - 1]), ["-1", "9223372036854775807"]),
        (np.array([-8, 7], numpy_dtype("int4")), ["-8", "7"]),
        (np.array(False), ["false"]),
        (np.complex64([1 - 2j]), ["1.0-2.0j"]),
        (np.array(["<b>a\tb\n", ""]), ["<b>a\\tb\\n", ""]),
    ],
)
def test_values_read_as_they_are(view, values, texts):
    view.show_tensor(ArrayTensor(values), "t")
    assert view.table.visible_texts() == [texts]


def test_every_weight_of_every_odd_model_is_shown(qtbot, view):
    for path in ODD.glob("*.onnx"):
        document = netwright.open(path)
        for weight in list(weights(document.model))[: None if path.stem == "all_dtypes" else 1]:
            view.show_value(document, weight.value)
            assert view.table.visible_texts() or view.placeholder.isVisible()
            settle(qtbot, view)
            assert not view.notice.plain
            view.summary.tabs.setCurrentIndex(1 - view.summary.tabs.currentIndex())
            view.repaint()


def test_sparse_unknown_and_empty_tensors(view):
    view.show_tensor(netwright.open(odd("sparse_init")).tensor("w"), "w")
    assert view.table.visible_texts() == [["0.0", "1.0"]]
    view.show_tensor(netwright.open(odd("future_dtype")).tensor("w"), "w")
    assert view.table.visible_texts() == [np.float32([1, 1]).tobytes().hex(" ").split()]
    view.show_tensor(ArrayTensor(np.zeros((3, 0))), "w")
    assert view.placeholder.isVisible()
    assert "empty" in view.placeholder.plain


@pytest.mark.parametrize("shape", [(10**9,), (10**12,), (10**10, 3), (3, 10**10), (10**5, 10**5)], ids=str)
def test_the_end_of_a_huge_tensor_is_reached_without_reading_it(view, shape):
    tensor = Counting(shape)
    view.show_tensor(tensor, "huge")
    for bar in (view.table.down, view.table.across):
        QTest.keyClick(bar, Key.Key_End)
    assert view.table.visible_texts()[-1][-1] == str(tensor.size - 1)
    press(view, Key.Key_Home, CONTROL)
    assert view.table.visible_texts()[0][0] == "0"
    press(view, Key.Key_End, CONTROL)
    assert [field.text() for field in view.position.fields] == [str(length - 1) for length in shape]
    assert view.table.visible_texts()[-1][-1] == str(tensor.size - 1)
    assert tensor.largest_read < 10**6


def test_the_wheel_moves_by_rows_however_many_there_are(view):
    view.show_tensor(Counting((10**10, 2)), "huge")
    go_to(view, "5000000000")
    first = int(view.table.visible_texts()[0][0])
    point = QPointF(99, 99)
    turn = QWheelEvent(point, point, QPoint(), QPoint(0, -120), Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False)
    QApplication.sendEvent(view.table.viewport(), turn)
    assert int(view.table.visible_texts()[0][0]) == first + 2 * QApplication.wheelScrollLines()


def test_index_fields_pick_the_page_and_go_to_an_element(qtbot, view):
    view.show_tensor(Counting((5, 1, 2, 3)), "t")
    view.position.fields[0].setFocus()
    press(view, Key.Key_Up)
    assert view.table.visible_texts() == [["6", "7", "8"], ["9", "10", "11"]]
    go_to(view, "[3, 0, 1, -1]")
    assert copied(qtbot, view) == "23"
    go_to(view, "5")
    assert view.notice.plain == "Cannot go there: axis 0 runs from 0 to 4."
    assert view.position.fields[0].text() == "3"


def test_a_selection_is_copied_as_tab_separated_text(qtbot, view):
    view.show_tensor(Counting((4, 100_000)), "t")
    click(view, 2, 3)
    click(view, 1, 2, SHIFT)
    assert copied(qtbot, view) == "100002\t100003\n200002\t200003"
    click(view, -1, 1)
    assert copied(qtbot, view) == "1\n100001\n200001\n300001"


def test_a_list_is_selected_in_runs(qtbot, view):
    view.show_tensor(Counting((1000,)), "t")
    click(view, 0, 3)
    press(view, Key.Key_Down, SHIFT)
    assert copied(qtbot, view).split("\n") == [str(index) for index in range(3, 4 + view.table.sheet.columns)]


def test_too_large_a_copy_is_refused(qtbot, view):
    view.show_tensor(Counting((10**6, 10**6)), "t")
    press(view, Key.Key_A, CONTROL)
    assert copied(qtbot, view) == ""
    assert "1,000,000,000,000 values" in view.notice.plain


def test_the_windows_shortcuts_leave_the_tables_keys_alone(qtbot, view):
    action = QAction(view)
    action.setShortcuts(["Ctrl+C", "Del", "Down"])
    view.addAction(action)
    view.show_tensor(Counting((2, 2)), "t")
    click(view, 0, 0)
    with qtbot.assertNotEmitted(action.triggered):
        press(view, Key.Key_Delete)
        press(view, Key.Key_Down)
        assert copied(qtbot, view) == "2"


def test_a_changed_or_missing_file_is_reported_in_place(view, tmp_path):
    path = save_external(weighty(), tmp_path / "m.onnx")
    document = netwright.open(path)
    view.show_value(document, document.value("w"))
    view.summary.activity.stop()
    (tmp_path / "weights.bin").write_bytes(b"other")
    press(view, Key.Key_End, CONTROL)
    assert view.placeholder.isVisible()
    assert "changed on disk" in view.placeholder.plain
    (tmp_path / "weights.bin").unlink()
    view.show_tensor(netwright.open(path).tensor("w"), "w")
    assert "weights.bin" in view.placeholder.plain
    assert not view.export_action.isEnabled()


def test_export(qtbot, view, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "choose_destination", lambda parent, title, suggestion, kinds: tmp_path / suggestion)
    view.show_tensor(ArrayTensor(np.array([1.5], numpy_dtype("bfloat16"))), "../a/b")
    view.export_action.trigger()
    settle(qtbot, view)
    assert np.load(tmp_path / "a_b.npy").tolist() == [1.5]
    assert view.notice.plain == "Exported to “a_b.npy”, as float32."
    view.export_to(tmp_path / "absent" / "w.npy")
    settle(qtbot, view)
    assert view.notice.plain.startswith("Cannot write")


def test_the_table_takes_the_room_of_the_statistics(qtbot, view):
    view.show_tensor(ArrayTensor(np.zeros((4, 300), np.float32)), "w")
    columns = len(view.table.visible_texts()[0])
    view.statistics_action.trigger()
    qtbot.waitUntil(lambda: len(view.table.visible_texts()[0]) > columns)
    assert not view.summary.isVisible()
