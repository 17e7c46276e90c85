import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from netwright.graph import ArrayTensor
from netwright.ui import theme
from tests.tensors import Counting
from tests.ui.tensors.gestures import copied, figures, settle


def test_the_figures(qtbot, view):
    view.show_tensor(ArrayTensor(np.float32([0, 0.1, 0.5, np.nan, np.inf, np.inf])), "t")
    assert list(figures(qtbot, view).values()) == ["0.0", "0.5", "0.2", "0.216025", "1", "1", "2"]
    view.show_tensor(ArrayTensor(np.int64([2**62 + 1])), "t")
    assert figures(qtbot, view)["Maximum"] == str(2**62 + 1)


def test_long_work_can_be_cancelled_and_started_again(qtbot, view):
    view.show_tensor(Counting((10**12,)), "t")
    qtbot.waitUntil(view.summary.activity.isVisible)
    QTest.mouseClick(view.summary.activity.cancel_button, Qt.LeftButton)
    assert figures(qtbot, view)["Mean"] == view.notice.plain == ""
    QTest.mouseClick(view.summary.restart_button, Qt.LeftButton)
    assert view.summary.activity.running


def test_nothing_is_computed_while_hidden(qtbot, view):
    view.hide()
    view.show_tensor(Counting((3,)), "t")
    assert not view.summary.activity.running
    view.show()
    assert figures(qtbot, view)["Mean"] == "1"


def test_the_histogram_reads_out_and_its_log_scale_lifts_rare_values(qtbot, view):
    view.show_tensor(ArrayTensor(np.int8([0] * 1000 + [1] * 30)), "t")
    settle(qtbot, view)
    plot = view.summary.histogram
    probe = QPoint(plot.width() * 3 // 4, plot.height() * 2 // 3)
    assert plot.grab().toImage().pixelColor(probe) != theme.current().color["accent"]
    QTest.mouseClick(view.summary.log_button, Qt.LeftButton)
    plot.pointer = None
    assert plot.grab().toImage().pixelColor(probe) == theme.current().color["accent"]
    QTest.mouseMove(plot, probe)
    assert plot.read_out() == ("1", "30")


def test_a_single_nan_is_seen_in_the_heat_map_and_a_click_goes_to_it(qtbot, view):
    values = np.zeros((4, 500, 600), np.float32)
    values[2, 345, 123] = np.nan
    view.summary.tabs.setCurrentIndex(1)
    view.show_tensor(ArrayTensor(values), "t")
    settle(qtbot, view)
    plot = view.summary.heat_map
    point = plot.area_of(int(values.argmax())).center().toPoint()
    assert plot.grab().toImage().pixelColor(point) == theme.current().color["text"]
    QTest.mouseMove(plot, point)
    assert plot.read_out()[1] == "nan"
    with qtbot.waitSignal(view.table.moved):
        QTest.mouseClick(plot, Qt.LeftButton, pos=point)
    assert [field.text() for field in view.position.fields] == ["2", "345", "123"]
    assert copied(qtbot, view) == "nan"


@pytest.mark.parametrize(
    "values", [[np.nan], [2.0, 2.0], [-1.7e308, 1.7e308], [-5e-324, 5e-324], [-(2**63), 2**63 - 1], [2**62, 2**62 + 1]]
)
def test_the_plots_take_extreme_values(qtbot, view, values):
    view.show_tensor(ArrayTensor(values), "t")
    assert figures(qtbot, view)["Minimum"] == ("–" if np.isnan(values[0]) else str(values[0]))
    for tab, plot in enumerate((view.summary.histogram, view.summary.heat_map)):
        view.summary.tabs.setCurrentIndex(tab)
        plot.repaint()
        QTest.mouseMove(plot, plot.rect().center())
        plot.repaint()


def test_the_view_fits_a_small_dock(qtbot, view):
    view.show_tensor(Counting((64, 64, 3, 3, 3)), "a long name " * 30)
    settle(qtbot, view)
    assert view.minimumSizeHint().width() <= 640
    assert view.minimumSizeHint().height() <= 200
