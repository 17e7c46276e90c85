"""The list of a model's problems."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from netwright.analysis.shapes.results import tally
from netwright.ui.forms.labels import Text, one_line, set_style
from netwright.ui.panels.rows import RowTable

if TYPE_CHECKING:
    from netwright.analysis.problems import Problem

_SEVERITY, _WHERE = 0, 1
_LABELS = {"error": "● Error", "warning": "▲ Warning"}


class _Table(RowTable["Problem"]):
    """It has no titles: a low dock has no row to spare."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(
            parent,
            "Problems",
            lambda problem: (_LABELS[problem.severity], problem.where, problem.message),
            lambda problem: (problem.severity, "muted", "text"),
            str,
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit_columns()
        super().resizeEvent(event)

    def fit_columns(self) -> None:
        self.setColumnWidth(_SEVERITY, self.fontMetrics().horizontalAdvance(_LABELS["warning"]) + 24)
        self.setColumnWidth(_WHERE, min(self.width() // 4, 340))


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
        self.table.fit_columns()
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
