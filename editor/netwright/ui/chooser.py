"""A list to pick from by typing, as for commands and operators."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QHeaderView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from netwright.ui import theme

_MOST_SHOWN = 200
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class Choice(NamedTuple):
    text: str
    note: str
    tag: str
    value: Any
    enabled: bool = True


class Chooser(QFrame):
    """`typed` may offer a choice made from the text itself, which goes last."""

    def __init__(
        self,
        parent: QWidget,
        prompt: str,
        choices: Sequence[Choice],
        chosen: Callable[[Any], object],
        typed: Callable[[str], Choice | None] = lambda text: None,
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("role", "popup")
        self._choices = [(f"{choice.text} {choice.note}".casefold(), choice) for choice in choices]
        self._shown: list[Choice] = []
        self._chosen = chosen
        self._typed = typed
        self.field = QLineEdit(self, placeholderText=prompt)
        self.field.setAccessibleName(prompt)
        self.list = QTreeWidget(self, columnCount=3)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.list.setColumnWidth(0, 280)
        self.list.setColumnWidth(2, 140)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 8, 8, 8)
        column.addWidget(self.field)
        column.addWidget(self.list)
        self.field.installEventFilter(self)
        self.field.textChanged.connect(self._filter)
        self.field.returnPressed.connect(self._accept)
        self.list.itemClicked.connect(self._accept)
        self._filter("")

    def popup(self) -> None:
        parent = self.parentWidget()
        assert parent
        window = parent.window()
        self.resize(min(680, window.width()), min(420, window.height()))
        self.move(window.mapToGlobal(QPoint((window.width() - self.width()) // 2, 70)))
        self.show()
        self.field.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _LIST_KEYS:
            QApplication.sendEvent(self.list, event)
            return True
        return False

    def _filter(self, text: str) -> None:
        wanted = text.casefold().strip()
        words = wanted.split()

        def rank(choice: Choice) -> tuple[bool, ...]:
            name = choice.text.casefold()
            return not choice.enabled, name != wanted, not name.startswith(wanted), wanted not in name

        found = [choice for haystack, choice in self._choices if all(word in haystack for word in words)]
        self._shown = sorted(found, key=rank)[:_MOST_SHOWN] + list(filter(None, [self._typed(text.strip())]))
        self.list.clear()
        for choice in self._shown:
            item = QTreeWidgetItem(self.list, [choice.text, choice.note, choice.tag])
            item.setDisabled(not choice.enabled)
            item.setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            for column in (1, 2) if choice.enabled else ():
                item.setForeground(column, theme.current().color["muted"])
        if first := self.list.topLevelItem(0):
            self.list.setCurrentItem(first)

    def _accept(self) -> None:
        row = self.list.currentIndex().row()
        if row >= 0 and self._shown[row].enabled:
            self.close()
            self._chosen(self._shown[row].value)
