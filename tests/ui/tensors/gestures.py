"""What a user does to a tensor view."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

Key = Qt.Key
CONTROL, SHIFT, PLAIN = (getattr(Qt.KeyboardModifier, f"{name}Modifier") for name in ("Control", "Shift", "No"))


def click(view, row, column, modifier=PLAIN):
    QTest.mouseClick(view.table.viewport(), Qt.LeftButton, modifier, view.table.cell_rect(row, column).center())


def press(view, key, modifier=PLAIN):
    QTest.keyClick(view.focusWidget() or view.table, key, modifier)


def write(view, text):
    """Type into whatever has the focus, and press Enter."""
    for character in text:
        QTest.keyClicks(view.focusWidget(), character)
    press(view, Key.Key_Return)


def go_to(view, text, field=0):
    view.position.fields[field].setFocus()
    view.position.fields[field].selectAll()
    write(view, text)


def settle(qtbot, view):
    qtbot.waitUntil(lambda: not (view.job.running or view.summary.activity.running))


def copied(qtbot, view):
    QGuiApplication.clipboard().clear()
    QTest.keyClick(view.table, Key.Key_C, CONTROL)
    qtbot.waitUntil(lambda: not view.job.running)
    return QGuiApplication.clipboard().text()


def figures(qtbot, view):
    settle(qtbot, view)
    return {name: label.text() for name, label in view.summary.figures.items()}
