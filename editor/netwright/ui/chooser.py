"""A list to pick from by typing, as for commands, operators and values."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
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
from netwright.ui.forms.labels import tooltip

_MOST_SHOWN = 400
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class Choice(NamedTuple):
    text: str
    note: str
    tag: str
    value: Any
    enabled: bool = True


Typed = Callable[[str], Choice | None]
"""Offers a choice that is made from the typed text itself. It goes last."""


class ChoiceList(QWidget):
    """A field over the choices that match it. If `compact`, their notes are tooltips."""

    def __init__(
        self, parent: QWidget, prompt: str, chosen: Callable[[Any], object], typed: Typed | None, compact: bool = False
    ) -> None:
        super().__init__(parent)
        self._choices: list[tuple[str, Choice]] = []
        self._shown: list[Choice] = []
        self._chosen = chosen
        self._typed = typed
        self._compact = compact
        self.field = QLineEdit(self, placeholderText=prompt)
        self.field.setAccessibleName(prompt)
        self.list = QTreeWidget(self, columnCount=3)
        self.list.setAccessibleName("Choices")
        self.list.setProperty("role", "choices")
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.list.setMinimumHeight(1)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.header().setStretchLastSection(False)
        if compact:
            self.list.setColumnHidden(1, True)
            self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
            self.list.setColumnWidth(2, self.fontMetrics().horizontalAdvance("com.microsoft") + 12)
        else:
            self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
            self.list.setColumnWidth(0, 250)
            self.list.setColumnWidth(2, 110)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.field)
        column.addWidget(self.list)
        self.field.installEventFilter(self)
        self.field.textChanged.connect(self._filter)
        self.field.returnPressed.connect(self.accept)

    def offer(self, choices: Sequence[Choice]) -> None:
        self._choices = [(f"{choice.text} {choice.note}".casefold(), choice) for choice in choices]
        self._filter(self.field.text())

    def current(self) -> Choice | None:
        row = self.list.currentIndex().row()
        return self._shown[row] if row >= 0 and self._shown[row].enabled else None

    def accept(self) -> None:
        if choice := self.current():
            self._chosen(choice.value)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _LIST_KEYS:
            QApplication.sendEvent(self.list, event)
            return True
        return False

    def _filter(self, text: str) -> None:
        wanted = text.casefold().strip()

        def rank(choice: Choice) -> tuple[bool, ...]:
            name = choice.text.casefold()
            return not choice.enabled, name != wanted, not name.startswith(wanted), wanted not in name

        found = self._choices
        for word in wanted.split():
            found = [each for each in found if word in each[0]]
        self._shown = heapq.nsmallest(_MOST_SHOWN, (choice for _, choice in found), key=rank)
        if self._typed and (own := self._typed(text.strip())):
            self._shown.append(own)
        if wanted and not self._shown:
            self._shown.append(Choice("Nothing matches.", "", "", None, enabled=False))
        self.list.clear()
        for choice in self._shown:
            item = QTreeWidgetItem(self.list, list(choice[:3]))
            item.setDisabled(not choice.enabled)
            if self._compact:
                item.setToolTip(0, tooltip(f"{choice.tag}\n{choice.note}".strip()))
                item.setFirstColumnSpanned(not choice.tag)
            if choice.enabled:
                for column in 1, 2:
                    item.setForeground(column, theme.current().color["muted"])
            item.setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        if first := self.list.topLevelItem(0):
            self.list.setCurrentItem(first)


class Chooser(QFrame):
    """A `ChoiceList` that pops up over the window."""

    def __init__(
        self,
        parent: QWidget,
        prompt: str,
        choices: Sequence[Choice],
        chosen: Callable[[Any], object],
        typed: Typed | None = None,
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("role", "popup")
        self._chosen = chosen
        self._window = parent.window()
        self.choices = ChoiceList(self, prompt, self._choose, typed)
        self.choices.list.itemClicked.connect(self.choices.accept)
        self.choices.offer(choices)
        self.choices.field.textChanged.connect(self._fit)
        QVBoxLayout(self).addWidget(self.choices)

    def popup(self) -> None:
        window = self._window
        self._fit()
        self.move(window.mapToGlobal(QPoint((window.width() - self.width()) // 2, 70)))
        self.show()
        self.choices.field.setFocus()

    def _fit(self) -> None:
        """No taller than its matches, so that it hides little of the graph."""
        rows = self.choices.list
        height = self.choices.field.sizeHint().height() + 32 + rows.topLevelItemCount() * max(rows.sizeHintForRow(0), 0)
        self.setFixedSize(min(760, self._window.width()), min(height, 420, self._window.height()))

    def _choose(self, value: Any) -> None:
        self.close()
        QTimer.singleShot(0, self._window, partial(self._chosen, value))  # it may open a dialog, and outlast this popup
