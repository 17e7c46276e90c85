"""A user who does anything that the window offers, in any order, meets no fault and can take it all back.

NETWRIGHT_WANDERS=200 tries that many seeds.
"""

import os
import random

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QFileDialog, QLineEdit, QMessageBox

import netwright
from netwright.paths import SAMPLE_MODEL
from netwright.ui.actions.menus import plain
from netwright.ui.editing.long_edit import LongEditDialog
from tests.benchmarks.make_llm import Decoder
from tests.models import ODD
from tests.tflite import models as tflite
from tests.ui.user import CTRL, LEFT, NO_KEYS, SHIFT, User

MODELS = (
    SAMPLE_MODEL.read_bytes,
    lambda: Decoder(16, None).build(3).SerializeToString(),
    lambda: tflite.sample("classifier"),
    *(path.read_bytes for path in sorted(ODD.glob("*.onnx"))),
)
WORDS = "Relu", "Add", "If", "Split", "Constant", "1", "0", "-1", "21", "[1, 2]", "x", "<b>", "batch", "1e9", "", "int8"
NEVER = "Quit", "Close", "Close Other Tabs", "Mouse and Keys", "Open", "New", "Open the Sample"


class Wanderer(User):
    def __init__(self, seed, folder):
        super().__init__()
        self.random, self.folder, self.trail = random.Random(seed), folder, []

    def _answer_dialog(self):
        dialog = QApplication.activeModalWidget()
        if dialog and not isinstance(dialog, LongEditDialog):
            self._answers = [self._answer_somehow]
        super()._answer_dialog()
        self.forget_answers()

    def _answer_somehow(self, dialog):
        if isinstance(dialog, QMessageBox):
            assert "unexpected error" not in dialog.text().lower()
            self.random.choice(dialog.buttons()).click()
        elif isinstance(dialog, QFileDialog):
            existing = sorted(self.folder.iterdir())
            is_saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
            path = (
                self.folder / f"file {len(self.trail)}-{len(existing)}" if is_saving else self.random.choice(existing)
            )
            dialog.findChild(QLineEdit).setText(str(path))
            dialog.accept()
        else:
            self._type_into(dialog.focusWidget() or dialog)

    def _type_into(self, widget):
        self.trail.append(word := self.random.choice(WORDS))
        QTest.keyClicks(widget, word)
        QTest.keyClick(widget, Qt.Key.Key_Return)

    def _somewhere(self):
        """Mostly on a box, or at its edge, where the ports and the wires are."""
        random, area = self.random, self.canvas.rect()
        seen = self.diagram.box_extents.touching(self.canvas.camera.area(area.size()))
        if not len(seen) or random.random() < 0.15:
            return QPoint(random.randrange(area.width()), random.randrange(area.height()))
        box = self.diagram.area(random.choice(seen))
        y = random.choice((box.top - 6, box.top, box.top + 12, box.center[1], box.bottom))
        at = self.canvas.camera.position(box.center[0], y).toPoint()
        return QPoint(min(max(at.x(), 0), area.right()), min(max(at.y(), 0), area.bottom()))

    def use_the_menus(self):
        self.window.menus.refresh()
        actions = self.window.menus.findChildren(QAction)
        action = self.random.choice([each for each in actions if each.isEnabled() and plain(each.text()) not in NEVER])
        self.trail.append(action.text())
        action.trigger()

    def use_the_canvas(self):
        at, keys = self._somewhere(), self.random.choice((NO_KEYS, NO_KEYS, CTRL, SHIFT))
        self.random.choice(
            (
                lambda: self.click(at, keys),
                lambda: self.double_click(at),
                lambda: self.drag(at, self._somewhere(), keys),
            )
        )()

    def use_a_panel(self):
        panels = self.window.panels
        panel = self.random.choice((panels.inspector, panels.inspector, panels.side, panels.bottom))
        found = (each for kind in (QLineEdit, QAbstractButton, QAbstractItemView) for each in panel.findChildren(kind))
        if usable := [each for each in found if each.isVisible() and each.isEnabled()]:
            widget = self.random.choice(usable)
            self.trail.append(f"{type(widget).__name__} {widget.accessibleName()}")
            if isinstance(widget, QLineEdit):
                widget.setFocus()
                widget.selectAll()
                self._type_into(widget)
            elif isinstance(widget, QAbstractItemView):
                click = self.random.choice((QTest.mouseClick, QTest.mouseDClick))
                click(widget.viewport(), LEFT, NO_KEYS, QPoint(60, self.random.randrange(100)))
            else:
                QTest.mouseClick(widget, LEFT)

    def step(self):
        move = self.random.choice((self.use_the_menus, self.use_the_menus, self.use_the_canvas, self.use_a_panel))
        self.trail.append(move.__name__)
        move()
        while popup := QApplication.activePopupWidget():
            QTest.keyClick(popup, Qt.Key.Key_Down)
            self._type_into(popup.focusWidget() or popup)
            if QApplication.activePopupWidget() is popup:
                popup.close()
        self.settle()


@pytest.mark.parametrize("seed", range(int(os.environ.get("NETWRIGHT_WANDERS", "4"))))
def test_wandering(tmp_path, seed):
    (path := tmp_path / "model").write_bytes(MODELS[seed % len(MODELS)]())
    original, user = netwright.open(path).dump(), Wanderer(seed, tmp_path)
    try:
        document = user.open(path)
        for _ in range(60):
            user.step()
        document.history.go_to(0)
        assert document.dump() == original
    finally:
        print(user.trail, user.messages)
        user.leave()
