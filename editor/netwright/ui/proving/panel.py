"""The panel under the canvas that shows a report."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from netwright.ui.forms.labels import Link, Text, one_line, set_style
from netwright.ui.panels.rows import RowTable
from netwright.ui.proving.reports import Report, Row

_MEASURED_ROWS = 60
_NARROWEST = 50


class ReportPanel(QWidget):
    element_activated = Signal(object)

    def __init__(self, name: str, links: Mapping[str, Callable[[], object]]) -> None:
        super().__init__()
        self.report = Report("")
        self.headline = Text(self)
        self.links = {text: Link(self, text, action) for text, action in links.items()}
        self.table = RowTable[Row](self, name, lambda row: row.cells, _tones, lambda row: "\t".join(row.cells))
        self.table.chosen.connect(self._choose)
        top = QHBoxLayout()
        top.setContentsMargins(9, 4, 9, 6)
        top.setSpacing(14)
        top.addWidget(self.headline, 1)
        for link in self.links.values():
            top.addWidget(link, alignment=Qt.AlignmentFlag.AlignTop)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(top)
        column.addWidget(self.table, 1)
        column.addStretch()

    def show_report(self, report: Report, usable: bool) -> None:
        self.report = report
        self.headline.display(one_line(report.headline, 700))
        set_style(self.headline, "role", report.tone)
        for link in self.links.values():
            link.setVisible(usable)
        self.table.show_rows(report.rows, report.titles)
        self.table.setVisible(bool(report.rows))
        self._fit_columns()

    def _choose(self, row: Row) -> None:
        if row.target:
            self.element_activated.emit(row.target)

    def _fit_columns(self) -> None:
        """Narrow columns get what they need, and the wide ones share the rest, so that none is out of sight."""
        lines = [self.report.titles, *(row.cells for row in self.report.rows[:_MEASURED_ROWS])]
        measure = self.fontMetrics().horizontalAdvance
        needed = [max(measure(cell[:120]) for cell in cells) + 28 for cells in zip(*lines, strict=True)]
        room = self.width() - self.table.verticalScrollBar().sizeHint().width()
        for done, column in enumerate(sorted(range(len(needed)), key=needed.__getitem__)):
            width = max(min(needed[column], room // (len(needed) - done)), _NARROWEST)
            self.table.setColumnWidth(column, width)
            room -= width

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_columns()


def _tones(row: Row) -> tuple[str, ...]:
    return row.tone, *["text"] * (len(row.cells) - 1)
