"""Works the main window with mouse and keys, as a user would."""

import time

from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox, QWidget

from netwright.graph import Node
from netwright.ui.diagram.contents import Edge
from netwright.ui.editing.long_edit import LongEditDialog
from netwright.ui.editing.ports import ports_of
from netwright.ui.settings import Settings
from netwright.ui.window import MainWindow

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


def wait(done, seconds=60):
    """In a real event loop: QTest's own waiting holds the interpreter, and starves the workers."""
    deadline, loop, poll = time.monotonic() + seconds, QEventLoop(), QTimer(interval=1)
    poll.timeout.connect(lambda: (done() or time.monotonic() > deadline) and loop.quit())
    poll.start()
    loop.exec()
    while not (is_done := done()) and time.monotonic() < deadline:  # the loop's last events have undone it
        loop.exec()
    poll.stop()
    assert is_done


def _new_window():
    window = MainWindow(Settings())
    window.files.open_failed.connect(window.report)
    window.showNormal()
    window.resize(1400, 1100)
    return window


class User(QObject):
    def __init__(self, window=None):
        super().__init__()
        self.window = window or _new_window()
        self.messages = []
        """The texts of the message boxes so far. One that no answer was prepared for is dismissed."""
        self._answers = []
        self._watch = QTimer(self, interval=2)
        self._watch.timeout.connect(self._answer_dialog)
        self._watch.start()
        self.settle()

    def leave(self):
        self._watch.stop()
        for tab in self.window.model_tabs():
            self.window.remove_tab(tab)
        self.window.close()
        self.window.deleteLater()
        assert not self._answers

    @property
    def tab(self):
        return self.window.tab

    @property
    def canvas(self):
        return self.tab.canvas

    @property
    def document(self):
        return self.tab.document

    @property
    def diagram(self):
        return self.canvas.diagram

    def titles(self):
        return [face.title for face in self.diagram.contents.faces]

    def at_rest(self):
        tabs = self.window.model_tabs()
        idle = all(tab.ready and not tab.saving and not tab.browser.busy and not tab.busy_card.busy for tab in tabs)
        return idle and QApplication.activeModalWidget() is None

    def settle(self):
        wait(self.at_rest)
        if QApplication.activePopupWidget() is None and not self.window.isActiveWindow():
            self.window.activateWindow()  # there is no window manager to do it
            wait(self.window.isActiveWindow)

    def examined(self):
        wait(lambda: self.tab.examiner.finished)

    def open(self, source):
        self.window.files.open(source)
        self.settle()
        return self.tab and self.document

    def will(self, answer):
        """Prepare for the next dialog: a button's text, a path for a file dialog, or a function of the dialog."""
        self._answers.append(answer)

    def forget_answers(self):
        self._answers.clear()

    def will_type(self, *texts):
        """Fill the next dialog's fields in turn, and press Enter."""

        def fill(dialog):
            for index, text in enumerate(texts):
                if index:
                    QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Tab)
                QTest.keyClicks(dialog.focusWidget(), text)
            QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
            assert not dialog.isVisible()

        self.will(fill)

    def _answer_dialog(self):
        dialog = QApplication.activeModalWidget()
        if dialog is None or not dialog.isActiveWindow() or (isinstance(dialog, LongEditDialog) and not self._answers):
            return
        if isinstance(dialog, QMessageBox):
            self.messages.append(dialog.text())
        answer = self._answers.pop(0) if self._answers else None
        try:
            if callable(answer):
                answer(dialog)
            elif isinstance(dialog, QFileDialog):
                dialog.findChild(QLineEdit).setText(str(answer))
                QTest.keyClick(dialog.findChild(QLineEdit), Qt.Key.Key_Return)
            elif answer:
                QTest.mouseClick(
                    next(each for each in dialog.buttons() if each.text().replace("&", "") == answer), LEFT
                )
        finally:
            if dialog.isVisible():
                dialog.reject()

    def _focus(self):
        popup = QApplication.activePopupWidget()
        return popup.focusWidget() if popup else QApplication.focusWidget() or self.window

    def press(self, *shortcuts):
        for keys in shortcuts:
            QTest.keySequence(self._focus(), QKeySequence(keys))
            self.settle()

    def type(self, text, enter=True):
        QTest.keyClicks(self._focus(), text)
        if enter:
            self.press("Return")

    def command(self, text):
        """By way of the command palette."""
        self.press("Ctrl+K")
        self.type(text)

    def field(self, name):
        widgets = self.window.panels.inspector.findChildren(QWidget)
        (found,) = [each for each in widgets if each.isVisible() and each.accessibleName() == name]
        return found

    def fill(self, name, text):
        """A field of the inspector."""
        QTest.mouseClick(self.field(name), LEFT)
        self.press("Ctrl+A")
        self.type(text)
        self.press("F6")

    def where(self, item, row=None):
        """The point on the canvas of a box's title or row, or of an edge just before its end."""
        diagram = self.diagram
        if isinstance(item, Edge):
            last = diagram.segments_of(item)[-1:]
            return self.canvas.camera.position(*diagram.geometry.sample(last, 10)[0, 6]).toPoint()
        area = diagram.area(diagram.boxes_of(item)[-1])
        x = area.left + 20 if diagram.is_frame[diagram.boxes_of(item)[-1]] else area.center[0]
        return self.canvas.camera.position(x, area.top + (13 if row is None else 35 + 16 * row)).toPoint()

    def edge_into(self, node, port=0):
        return Edge(node.inputs[port], node, port)

    def port(self, item, label=None):
        """The point of an input by its formal name, or of the first output."""
        ports = ports_of(self.document.model, self.diagram, self.diagram.boxes_of(item)[0])
        port = next(each for each in ports if (each.node and each.label == label) or not (label or each.node))
        return self.canvas.camera.position(port.x, port.y).toPoint()

    def _point(self, target):
        point = target if isinstance(target, QPoint) else self.where(target)
        assert self.canvas.rect().contains(point)
        return point

    def click(self, target, keys=NO_KEYS):
        self.canvas.setFocus()
        QTest.mouseClick(self.canvas, LEFT, keys, self._point(target))
        self.settle()

    def double_click(self, target):
        self.click(target)
        QTest.mouseDClick(self.canvas, LEFT, NO_KEYS, self._point(target))
        self.settle()

    def drag(self, start, end, keys=NO_KEYS, source=None):
        """`start` is in `source`, if that is given."""
        end = self._point(end)
        start, end = (
            (start, source.mapFromGlobal(self.canvas.mapToGlobal(end))) if source else (self._point(start), end)
        )
        source = source or self.canvas
        QTest.mousePress(source, LEFT, keys, start)
        for point in (start + end) / 2, end:
            at, everywhere = QPointF(point), QPointF(source.mapToGlobal(point))
            QApplication.sendEvent(
                source, QMouseEvent(QEvent.Type.MouseMove, at, everywhere, Qt.MouseButton.NoButton, LEFT, keys)
            )
        QTest.mouseRelease(source, LEFT, keys, end)
        self.settle()

    def wheel(self, notches, at, keys=NO_KEYS, pixels=None):
        at, phase = QPointF(at), Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(
            at, at, pixels or QPoint(), QPoint(0, 120 * notches), Qt.MouseButton.NoButton, keys, phase, False
        )
        QApplication.sendEvent(self.canvas, event)

    def node(self, op_type, index=0):
        return [node for node in self.tab.browser.view.graph.nodes if node.op_type == op_type][index]

    @property
    def selected(self):
        (item,) = self.canvas.selection
        return item

    def add(self, operator):
        """After or into the selection. Returns the new node."""
        self.press("A")
        self.type(operator)
        self.settle()
        assert isinstance(self.selected, Node)
        return self.selected

    def save_as(self, path):
        self.will(path)
        self.press("Ctrl+Shift+S")
        return path
