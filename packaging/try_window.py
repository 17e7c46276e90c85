"""Open the sample in the window of the Netwright that this Python has installed, edit it and save it."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import onnx
from PySide6.QtCore import QDeadlineTimer, QEventLoop, Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtTest import QTest

from netwright.paths import RESOURCES, SAMPLE_MODEL
from netwright.ui import theme
from netwright.ui.launch import start_application
from netwright.ui.tab import ModelTab
from netwright.ui.tasks import stop_all_tasks
from netwright.ui.window import MainWindow

_SOURCES = Path(__file__).resolve().parents[1] / "resources"
_CONTROL = Qt.KeyboardModifier.ControlModifier


def wait(done: Callable[[], object]) -> None:
    deadline, loop = QDeadlineTimer(120_000), QEventLoop()
    while not done():
        assert not deadline.hasExpired(), "the window did not get there"
        QTimer.singleShot(20, loop.quit)
        loop.exec()


def check_resources() -> None:
    assert RESOURCES.is_relative_to(sys.prefix), f"{RESOURCES} is not the installed copy"
    for kind in "icons", "themes", "operators":
        wanted = [path.relative_to(_SOURCES) for path in (_SOURCES / kind).rglob("*.*")]
        assert wanted
        assert not (absent := [path for path in wanted if not (RESOURCES / path).is_file()]), absent
    for path in (RESOURCES / "icons").glob("*.svg"):
        assert not QIcon(str(path)).pixmap(16).isNull(), path
    assert theme.named("light").color != theme.named("dark").color


def examined(window: MainWindow) -> ModelTab:
    wait(lambda: window.ready_tab and window.ready_tab.examiner.finished)
    tab = window.ready_tab
    assert tab
    assert not tab.examiner.problems, tab.examiner.problems
    assert not tab.examiner.note, tab.examiner.note
    return tab


def edit_and_save(window: MainWindow, path: Path) -> None:
    window.files.open(path)
    tab = examined(window)
    tab.browser.reveal([next(node for node in tab.document.graph.nodes if node.op_type == "Softmax")])
    tab.setFocus()
    wait(lambda: tab.has_nodes_selected and window.isActiveWindow())
    QTest.keyClick(tab.canvas, Qt.Key.Key_Delete, _CONTROL)  # delete and bridge
    wait(lambda: tab.modified)
    examined(window)
    QTest.keyClick(tab.canvas, Qt.Key.Key_S, _CONTROL)
    wait(lambda: not tab.modified and not tab.saving)
    onnx.checker.check_model(path, full_check=True)
    before, after = ([node.op_type for node in onnx.load(each).graph.node] for each in (SAMPLE_MODEL, path))
    assert after == [op_type for op_type in before if op_type != "Softmax"], after


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    _, window = start_application([], flat=False, remember=False)
    try:
        check_resources()
        window.welcome.sample_requested.emit()
        assert examined(window).document.graph.nodes
        with tempfile.TemporaryDirectory() as folder:
            edit_and_save(window, Path(shutil.copy(SAMPLE_MODEL, folder)))
        assert window.close()
    finally:
        stop_all_tasks()
    print("ok  the window opens the sample, edits it and saves it; icons, themes and operator tables are there")


if __name__ == "__main__":
    main()
