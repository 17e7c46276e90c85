"""The list of a model's problems."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QTableView, QVBoxLayout, QWidget

from netwright.analysis.shapes.results import tally
from netwright.ui import theme
from netwright.ui.forms.labels import Text, offer_copy, one_line, set_style, tooltip

if TYPE_CHECKING:
    from netwright.analysis.problems import Problem

_Role = Qt.ItemDataRole
_SEVERITY, _WHERE = 0, 1
_TITLES = "Severity", "Where", "Problem"
_LABELS = {"error": "● Error", "warning": "▲ Warning"}


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.problems: Sequence[Problem] = ()

    def rowCount(self, parent: object = None) -> int:
        return len(self.problems)

    def columnCount(self, parent: object = None) -> int:
        return len(_TITLES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        return _TITLES[section] if (orientation, role) == (Qt.Orientation.Horizontal, _Role.DisplayRole) else None

    def data(self, index: QModelIndex | QPersistentModelIndex, role: int = _Role.DisplayRole) -> Any:
        problem, column = self.problems[index.row()], index.column()
        if role == _Role.DisplayRole:
            return one_line((_LABELS[problem.severity], problem.where, problem.message)[column], 1000)
        if role == _Role.ToolTipRole:
            return tooltip(f"{problem.where}\n{problem.message}")
        if role == _Role.ForegroundRole:
            return theme.current().color[(problem.severity, "muted", "text")[column]]
        return None


class _Table(QTableView):
    """A table, since it asks only for the rows that are in view."""

    chosen = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, showGrid=False, wordWrap=False)
        self.rows = _Rows(self)
        self.setModel(self.rows)
        self.setAccessibleName("Problems")
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setStyleSheet("QTableView { outline: none; } QTableView::item { padding: 0 6px; }")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.horizontalHeader().setStretchLastSection(True)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().hide()  # a low dock has no row to spare
        self.verticalHeader().hide()
        self.clicked.connect(self._choose)

    def show_rows(self, problems: Sequence[Problem]) -> None:
        """The list stays where it was scrolled to, since it is refreshed after every edit."""
        place, current = self.verticalScrollBar().value(), self._current()
        self.rows.beginResetModel()
        self.rows.problems = problems
        self.rows.endResetModel()
        if current and current in problems:
            self.selectRow(problems.index(current))
        self.doItemsLayout()
        self.verticalScrollBar().setValue(place)

    def _current(self) -> Problem | None:
        return self.rows.problems[self.currentIndex().row()] if self.currentIndex().isValid() else None

    def _choose(self) -> None:
        if problem := self._current():
            self.chosen.emit(problem)

    def _selected_text(self) -> str:
        selection = self.selectionModel().selection()
        parts = map(selection.at, range(selection.count()))
        rows = sorted({row for part in parts for row in range(part.top(), part.bottom() + 1)})
        return "\n".join(str(self.rows.problems[row]) for row in rows)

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
        offer_copy(self, event, {"Copy": self._selected_text(), "Copy All": "\n".join(map(str, self.rows.problems))})

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setColumnWidth(_SEVERITY, self.fontMetrics().horizontalAdvance(_LABELS["warning"]) + 24)
        self.setColumnWidth(_WHERE, min(self.width() // 4, 340))
        super().resizeEvent(event)


class ProblemsPanel(QWidget):
    problem_activated = Signal(object)
    """The `Problem` that was clicked, or on which Enter was pressed."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.status = Text(self)
        self.status.setContentsMargins(9, 4, 9, 4)
        self.table = _Table(self)
        self.table.chosen.connect(self.problem_activated)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.status)
        column.addWidget(self.table, 1)
        self.show_problems(None)

    def show_problems(self, problems: Sequence[Problem] | None, note: str = "") -> None:
        """None says that the check is still running. `note` says why it could not finish."""
        self.table.show_rows(problems or ())
        self.table.setVisible(bool(problems))
        if note:
            text = f"{tally(problems) + ' so far. ' if problems else ''}The check did not finish. {one_line(note)}"
        elif problems:
            text = f"{tally(problems)}. Click one to go there."
        else:
            text = "Checking…" if problems is None else "No problems. The model is checked again after every edit."
        self.status.display(text)
        self.status.setAlignment(Qt.AlignmentFlag.AlignLeft if problems else Qt.AlignmentFlag.AlignCenter)
        set_style(self.status, "role", "warning" if note else "muted")
