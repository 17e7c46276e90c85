import numpy as np
import pytest
import shiboken6
from onnx import helper, numpy_helper
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import netwright
from netwright.ui.panels.weights import WeightsPanel
from tests.models import make_model, save_external, weighty


@pytest.fixture
def panel(qtbot):
    panel = WeightsPanel()
    qtbot.addWidget(panel)
    panel.resize(950, 280)
    panel.show()
    return panel


def listing(qtbot, panel, model):
    document = netwright.load(model.SerializeToString()) if hasattr(model, "graph") else netwright.open(model)
    panel.show_document(document)
    qtbot.waitUntil(lambda: bool(panel.model.rows))
    return document


def column(panel, index=0):
    return [panel.model.index(row, index).data() for row in range(panel.model.rowCount())]


def click_header(panel, index):
    header = panel.table.horizontalHeader()
    QTest.mouseClick(header.viewport(), Qt.LeftButton, pos=QPoint(header.sectionViewportPosition(index) + 20, 5))


def test_initializers_and_constants_are_listed_largest_first(qtbot, panel, tmp_path):
    listing(qtbot, panel, save_external(weighty(), tmp_path / "m.onnx"))
    first = [column(panel, index)[0] for index in range(7)]
    assert first == ["w", "float32", "4×2048", "8,192", "32.8 kB", "1", "weights.bin"]
    assert column(panel) == ["w", "c", "b"]
    assert panel.totals.text() == "3 weights · 10.2 K elements · 41 kB"
    panel.show_document(None)
    assert column(panel) == []


def test_subgraphs_and_functions_are_included(qtbot, panel):
    def constant(name):
        return [helper.make_node("Constant", [], [name], value_ints=[1])]

    branch = helper.make_graph(constant("inner"), "b", [], [], [numpy_helper.from_array(np.zeros(9), "<b>held")])
    model = make_model([helper.make_node("If", ["x"], ["y"], then_branch=branch)], [], [])
    model.functions.append(helper.make_function("d", "F", [], ["local"], constant("local"), model.opset_import))
    listing(qtbot, panel, model)
    assert column(panel) == ["<b>held", "inner", "local"]
    assert "&lt;b&gt;held" in panel.model.index(0, 0).data(Qt.ToolTipRole)


def test_sorting_and_filtering(qtbot, panel):
    weights = {"layer10": np.zeros((2, 3)), "layer2": np.zeros(7, np.int8), "Bias": np.zeros(1)}
    listing(qtbot, panel, make_model([], [], [], weights))
    click_header(panel, 0)
    assert column(panel) == ["Bias", "layer2", "layer10"]
    click_header(panel, 3)
    assert column(panel, 3) == ["7", "6", "1"]
    click_header(panel, 3)
    assert column(panel, 3) == ["1", "6", "7"]
    QTest.keyClicks(panel.filter, "LAY 2x3")
    assert column(panel) == ["layer10"]
    assert panel.totals.text().startswith("1 of 3 weights")


def test_clicks_and_keys_announce_the_value(qtbot, panel):
    document = listing(qtbot, panel, weighty())
    heard = []
    panel.value_selected.connect(lambda value: heard.append(("selected", value)))
    panel.value_activated.connect(lambda value: heard.append(("activated", value)))
    point = panel.table.visualRect(panel.model.index(1, 0)).center()
    QTest.mouseClick(panel.table.viewport(), Qt.LeftButton, pos=point)
    QTest.keyClick(panel.table, Qt.Key_Down)
    QTest.keyClick(panel.table, Qt.Key_Return)
    c, b = document.value("c"), document.value("b")
    assert heard == [("selected", c), ("selected", b), ("activated", b)]
    QTest.mouseClick(panel.table.viewport(), Qt.LeftButton, pos=point)
    QTest.mouseDClick(panel.table.viewport(), Qt.LeftButton, pos=point)
    assert ("activated", c) in heard


def test_edits_are_followed_in_place_but_not_while_hidden(qtbot, panel):
    document = listing(qtbot, panel, make_model([], [], [], {f"w{index}": [0] for index in range(100)}))
    QTest.keyClick(panel.table, Qt.Key_Down)
    selected = panel.table.currentIndex().row()
    panel.table.verticalScrollBar().setValue(50)
    with qtbot.assertNotEmitted(panel.value_selected):
        document.rename("w0", "first")
        qtbot.waitUntil(lambda: column(panel)[0] == "first")
    assert (panel.table.currentIndex().row(), panel.table.verticalScrollBar().value()) == (selected, 50)
    panel.hide()
    with qtbot.assertNotEmitted(panel.model.modelReset, wait=30):
        document.undo()
    panel.show()
    qtbot.waitUntil(lambda: column(panel)[0] == "w0")


def test_a_destroyed_panel_stops_listening(qtbot):
    panel, document = WeightsPanel(), netwright.load(weighty().SerializeToString())
    panel.show_document(document)
    shiboken6.delete(panel)
    document.rename("w", "renamed")
    assert document.modified
