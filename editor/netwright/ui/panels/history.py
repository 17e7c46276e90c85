"""The list of edits. Clicking one undoes or redoes as far as it."""

from __future__ import annotations

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QListView, QWidget

from netwright.api import Document
from netwright.edits.history import History
from netwright.errors import EditError
from netwright.ui import theme
from netwright.ui.panels.following import Subscription

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class _Steps(QAbstractListModel):
    history: History | None = None

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return len(self.history.steps) + 1 if self.history and not parent.isValid() else 0

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if self.history is None or index.row() > len(self.history.steps):
            return None
        if role == Qt.ItemDataRole.DisplayRole:
            return self.history.steps[index.row() - 1].label if index.row() else "As opened"
        if role == Qt.ItemDataRole.ForegroundRole and index.row() > self.history.position:
            return theme.current().color["disabled"]
        return None


class HistoryPanel(QListView):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName("History")
        self.setProperty("role", "choices")
        self.setUniformItemSizes(True)
        self.ensurePolished()  # or the rows are measured without the style's padding
        self._steps = _Steps(self)
        self._refreshing = False
        self._subscription = Subscription(self, self._refresh)
        self.setModel(self._steps)
        self.selectionModel().currentChanged.connect(self._go_to)

    def show_document(self, document: Document | None) -> None:
        self._subscription.follow(document)
        self._steps.history = document.history if document else None
        self._refresh()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:  # asking for the menu must not undo anything
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() == Qt.MouseButton.LeftButton:
            super().mouseMoveEvent(event)

    def _refresh(self) -> None:
        self._refreshing = True
        self._steps.layoutChanged.emit()
        if self._steps.history:
            self.setCurrentIndex(self._steps.index(self._steps.history.position))
        self._refreshing = False

    def _go_to(self, current: QModelIndex) -> None:
        if self._steps.history and current.isValid() and not self._refreshing:
            try:
                self._steps.history.go_to(current.row())
            except EditError:  # it is being saved
                self._refresh()
