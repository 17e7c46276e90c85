"""A long list of rows to click on and to copy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QTableView, QWidget

from netwright.ui import theme
from netwright.ui.forms.labels import one_line, tooltip
from netwright.ui.forms.menus import copying, pop_up

Item = TypeVar("Item")
_Role = Qt.ItemDataRole


class _Rows(QAbstractTableModel, Generic[Item]):
    def __init__(
        self, parent: QWidget, cells: Callable[[Item], Sequence[str]], tones: Callable[[Item], Sequence[str]]
    ) -> None:
        super().__init__(parent)
        self._cells, self._tones = cells, tones
        self.items: Sequence[Item] = ()
        self.titles: Sequence[str] = ()

    def rowCount(self, parent: object = None) -> int:
        return len(self.items)

    def columnCount(self, parent: object = None) -> int:
        return len(self._cells(self.items[0])) if self.items else 0

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        titled = self.titles and (orientation, role) == (Qt.Orientation.Horizontal, _Role.DisplayRole)
        return self.titles[section] if titled else None

    def data(self, index: QModelIndex | QPersistentModelIndex, role: int = _Role.DisplayRole) -> Any:
        item, column = self.items[index.row()], index.column()
        if role == _Role.DisplayRole:
            return one_line(self._cells(item)[column], 1000)
        if role == _Role.ToolTipRole:
            return tooltip("\n".join(self._cells(item)[1:]))
        if role == _Role.ForegroundRole:
            return theme.current().color[self._tones(item)[column]]
        return None


class RowTable(QTableView, Generic[Item]):
    """A table, since it asks only for the rows that are in view."""

    chosen = Signal(object)

    def __init__(
        self,
        parent: QWidget,
        name: str,
        cells: Callable[[Item], Sequence[str]],
        tones: Callable[[Item], Sequence[str]],
        as_text: Callable[[Item], str],
    ) -> None:
        """`tones` names the theme's colour for each cell, and `as_text` is what Copy gives."""
        super().__init__(parent, showGrid=False, wordWrap=False)
        self.rows = _Rows(self, cells, tones)
        self._as_text = as_text
        self.setModel(self.rows)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setStyleSheet("QTableView { outline: none; } QTableView::item { padding: 0 6px; }")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.horizontalHeader().setStretchLastSection(True)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.horizontalHeader().setHighlightSections(False)
        self.verticalHeader().hide()
        self.clicked.connect(self._choose)

    def show_rows(self, items: Sequence[Item], titles: Sequence[str] = ()) -> None:
        """The list stays where it was scrolled to, since it is refreshed after every edit."""
        place, current = self.verticalScrollBar().value(), self._current()
        self.rows.beginResetModel()
        self.rows.items, self.rows.titles = items, titles
        self.rows.endResetModel()
        self.horizontalHeader().setVisible(bool(titles))
        if current and current in items:
            self.selectRow(items.index(current))
        self.doItemsLayout()
        self.verticalScrollBar().setValue(place)

    def _current(self) -> Item | None:
        return self.rows.items[self.currentIndex().row()] if self.currentIndex().isValid() else None

    def _choose(self) -> None:
        if item := self._current():
            self.chosen.emit(item)

    def _selected_text(self) -> str:
        selection = self.selectionModel().selection()
        parts = map(selection.at, range(selection.count()))
        rows = sorted({row for part in parts for row in range(part.top(), part.bottom() + 1)})
        return "\n".join(self._as_text(self.rows.items[row]) for row in rows)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            QGuiApplication.clipboard().setText(self._selected_text())
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        # Copy is ours while we have the focus, whatever the window's menu does with it.
        overriding = event.type() == QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Copy):
            event.accept()
            return True
        return super().event(event)

    def keyboardSearch(self, search: str) -> None:
        """Does nothing: it would make the text of every row."""

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        everything = "\n".join(map(self._as_text, self.rows.items))
        pop_up(self, event.globalPos(), copying("Copy", self._selected_text()) + copying("Copy All", everything))
