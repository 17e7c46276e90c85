import gc
import shutil
import threading
import weakref
from pathlib import Path

import numpy as np
import onnx
import pytest
from PySide6.QtCore import QEvent, QLockFile, QMimeData, QPointF, QSettings, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import netwright
from netwright import api
from netwright.paths import SAMPLE_MODEL
from netwright.ui import theme
from netwright.ui.actions import table
from netwright.ui.actions.action import Action, Menu
from netwright.ui.actions.menus import plain
from netwright.ui.settings import Settings
from tests.models import ODD, odd, run
from tests.ui import shortcuts
from tests.ui.user import LEFT, NO_KEYS, wait


def test_change_an_attribute_undo_redo_and_save(user, sample):
    softmax = user.node("Softmax")
    user.click(softmax)
    user.fill("axis", "0")
    assert user.window.isWindowModified()
    user.press("Ctrl+Z")
    assert user.field("axis").text() == "1"
    assert not user.window.isWindowModified()
    user.press("Ctrl+Shift+Z", "Ctrl+S")

    expected = onnx.load(SAMPLE_MODEL)
    expected.graph.node[-1].attribute[0].i = 0
    assert sample.path.read_bytes() == expected.SerializeToString()
    (scores,) = run(sample.path, image=np.ones((4, 3, 32, 32), np.float32))
    np.testing.assert_allclose(scores.sum(axis=0), 1, rtol=1e-5)
    assert not user.window.isWindowModified()


def test_save_takes_what_is_typed_but_not_entered(user, sample):
    user.click(user.node("LeakyRelu"))
    QTest.mouseClick(user.field("alpha"), LEFT)
    user.press("Ctrl+A")
    user.type("1e-5", enter=False)
    user.press("Ctrl+S")
    assert onnx.load(sample.path).graph.node[4].attribute[0].f == np.float32(1e-5)


def test_the_sample_is_never_saved_over(user, tmp_path):
    QTest.mouseClick(user.window.welcome.sample_button, LEFT)
    user.settle()
    user.will(tmp_path / "mine")
    user.press("Ctrl+S")
    assert (tmp_path / "mine.onnx").read_bytes() == SAMPLE_MODEL.read_bytes()


@pytest.mark.parametrize("keys", ["Ctrl+W", "Ctrl+Q"])
@pytest.mark.parametrize(("answer", "closes", "saves"), [("Cancel", 0, 0), ("Discard", 1, 0), ("Save", 1, 1)])
def test_work_is_not_discarded_unasked(user, sample, keys, answer, closes, saves):
    sample.rename("image", "pixels")
    user.will(answer)
    QTest.keySequence(user.canvas, keys)
    wait(lambda: not any(tab.saving for tab in user.window.model_tabs()))
    assert (user.tab is None or not user.window.isVisible()) == closes
    assert (onnx.load(sample.path).graph.input[0].name == "pixels") == saves


def test_the_history_panel_goes_back_to_a_step(user, sample):
    sample.rename("image", "a")
    sample.rename("a", "b")
    user.press("Ctrl+2")
    panel = user.window.panels.bottom.pages["History"]
    rows = [panel.model().index(row) for row in range(3)]
    assert [row.data() for row in rows] == ["As opened", "Rename “image” to “a”", "Rename “a” to “b”"]
    QTest.mouseClick(panel.viewport(), LEFT, pos=panel.visualRect(rows[1]).center())
    assert sample.graph.inputs[0].name == "a"
    assert "a" in user.titles()


def test_opening_by_dialog_drop_and_recent_files(user, tmp_path):
    first, second = (shutil.copy(odd(name), tmp_path / f"{name} é.onnx") for name in ("plain", "capture"))
    user.will(first)
    user.press("Ctrl+O")
    dragged = QMimeData()
    dragged.setUrls([QUrl.fromLocalFile(str(second))])
    details = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction, dragged, LEFT, NO_KEYS
    QApplication.sendEvent(user.window, QDragEnterEvent(QPointF(9, 9), *details))
    QApplication.sendEvent(user.window, drop := QDropEvent(QPointF(9, 9), *details))
    user.settle()
    assert drop.dropAction() == Qt.DropAction.CopyAction
    assert [tab.path for tab in user.window.model_tabs()] == [first, second]
    user.open(first)
    assert user.window.tabs.count() == 2
    assert user.tab.path == first
    assert Settings().recent_files() == [second, first]


def test_each_tab_has_its_own_history(user, sample):
    sample.rename("image", "pixels")
    user.open(odd("plain"))
    assert not user.window.menus.action("Undo").isEnabled()
    user.press("Ctrl+Tab", "Ctrl+Z")
    assert sample.graph.inputs[0].name == "image"


def test_a_file_that_is_no_model_gives_a_message_and_no_tab(user, tmp_path):
    (tmp_path / "m.onnx").write_text("<!DOCTYPE html>")
    user.open(tmp_path / "m.onnx")
    assert user.tab is None
    assert "web page" in user.messages[0]


def test_a_slow_load_shows_progress_and_can_be_cancelled(user, monkeypatch):
    def endless(path, progress):
        while True:
            progress(0.5)
            threading.Event().wait(0.001)

    monkeypatch.setattr(api, "open", endless)
    card = user.window.files.open(odd("plain")).busy_card
    wait(card.isVisible)
    QTest.mouseClick(card.cancel_button, LEFT)
    wait(lambda: user.tab is None)
    assert not user.messages


def test_every_odd_model_opens_and_shows_each_part(user):
    for path in sorted(ODD.glob("*.onnx")):
        document = user.open(path)
        for item in [*document.graph.nodes, *document.graph.values()]:
            user.tab.browser.reveal([item])
            user.window.repaint()
        user.press("Ctrl+W")
    assert not user.messages


@pytest.mark.parametrize("name", ["cycle", "dangling_input", "output_defined_twice"])
def test_a_problem_is_marked_on_its_node_and_leads_there(user, name):
    user.open(odd(name))
    user.examined()
    assert len(user.diagram.locate(user.canvas.marks.errors).boxes)
    user.press("Ctrl+1")
    user.window.panels.bottom.pages["Problems"].problem_activated.emit(user.tab.examiner.problems[0])
    assert user.selected in user.canvas.marks.errors


def test_the_theme_reaches_the_canvas_and_is_remembered(user, sample):
    user.command("dark")
    assert user.canvas.grab().toImage().pixelColor(3, 3) == theme.named("dark").color["canvas"]
    assert Settings().preferences.theme == "dark"


def test_settings_that_cannot_be_written_yet_neither_hold_the_window_nor_get_lost(user, tmp_path):
    file = Path(QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "netwright", "netwright").fileName())
    file.parent.mkdir()
    lock = QLockFile(f"{file}.lock")  # Qt waits for it, as it does for a busy disk
    assert lock.tryLock(0)
    model = Path(shutil.copy(SAMPLE_MODEL, tmp_path))
    user.open(model)
    user.command("dark")
    assert user.window.settings.recent_files() == [model]
    assert not file.exists()
    lock.unlock()
    assert Settings().recent_files() == [model]
    assert "theme=dark" in file.read_text()


def test_no_two_actions_share_a_shortcut_or_a_mnemonic(user):
    def check(menu):
        entries = [each for each in menu.entries if each]
        letters = [each.text.partition("&")[2][:1].lower() for each in entries if "&" in each.text]
        assert sorted(letters) == sorted(set(letters)), menu.text
        for each in entries:
            if isinstance(each, Menu):
                yield from check(each)
            elif isinstance(each, Action):
                yield from {keys.toString() for keys in user.window.menus.action(plain(each.text)).shortcuts()}

    keys = list(check(Menu("the menu bar", table.MENUS)))
    assert sorted(keys) == sorted(set(keys))


def test_the_manual_lists_the_shortcuts_as_they_are(user):
    assert shortcuts.DOC.read_text("utf-8") == shortcuts.with_current_tables(user.window)


def test_a_closed_model_is_let_go(user):
    def round_trip():
        document = user.open(netwright.load(SAMPLE_MODEL.read_bytes()))
        user.click(user.node("Relu"))
        user.add("Neg")
        user.press("Ctrl+1", "Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+5", "Ctrl+F")
        user.type("conv")
        user.examined()
        user.will("Discard")
        user.press("Ctrl+W")
        return weakref.ref(document.graph.initializers[0].tensor)

    def all_gone():
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return not any(weight() for weight in weights)

    weights = [round_trip() for _ in range(2)]
    wait(all_gone, seconds=10)


def test_garbage_is_collected_at_a_pause_without_pythons_own_schedule(user):
    class Cycle:
        def __init__(self):
            self.itself = self

    gc.disable()
    try:
        last = [weakref.ref(Cycle()) for _ in range(20_000)][-1]
        assert last()
        wait(lambda: last() is None, seconds=10)
    finally:
        gc.enable()
