"""The parts of the tensor view, and where they stand."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QPalette
from PySide6.QtWidgets import QHBoxLayout, QSplitter, QStackedWidget, QToolButton, QVBoxLayout, QWidget

from netwright.errors import CancelledError, Error
from netwright.progress import Progress
from netwright.ui.forms.labels import Line, Text, set_style
from netwright.ui.tasks import Result
from netwright.ui.tensors.activity import Activity
from netwright.ui.tensors.position import PositionBar
from netwright.ui.tensors.summary import Summary
from netwright.ui.tensors.table import Table


class Frame(QWidget):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.title, self.subtitle = Line(self), Line(self, role="muted")
        self.position, self.table, self.summary, self.job = PositionBar(), Table(), Summary(), Activity()
        self.notice, self.placeholder = Text(self), Text(self)
        """Under the table, and in its place."""
        self._header, self._pages, self._body = QWidget(), QStackedWidget(), QSplitter()
        self._arrange()
        self.table.moved.connect(self._follow_cursor)
        self.position.chosen.connect(self.table.go_to)
        self.summary.heat_map.picked.connect(self.table.go_to)
        for source in (self.position.refused, self.summary.failed, self.job.failed):
            source.connect(self.report)

    def _arrange(self) -> None:
        self.title.setStyleSheet("font-weight: 600;")
        self.notice.setContentsMargins(10, 3, 10, 4)
        self.placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.placeholder.setMargin(24)
        self._buttons = QHBoxLayout(self._header)
        self._buttons.setContentsMargins(10, 4, 6, 4)
        self._buttons.setSpacing(8)
        self._buttons.addWidget(self.title)
        self._buttons.addWidget(self.subtitle)
        self._buttons.addStretch()
        self._buttons.addWidget(self.position)
        self._body.setHandleWidth(1)
        self._body.addWidget(self.table)
        self._body.addWidget(self.summary)
        self._body.setCollapsible(0, False)
        self._body.setSizes([540, 410])
        self._pages.addWidget(self.placeholder)
        self._pages.addWidget(self._body)
        rule = QWidget(autoFillBackground=True)
        rule.setBackgroundRole(QPalette.ColorRole.Mid)
        rule.setFixedHeight(1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for part in (self._header, rule, self._pages, self.notice, self.job):
            column.addWidget(part, part is self._pages)

    def add_button(self, action: QAction, short_text: str) -> QToolButton:
        action.setIconText(short_text)
        button = QToolButton()
        button.setDefaultAction(action)
        self._buttons.addWidget(button)
        return button

    def show_table(self) -> None:
        self._header.show()
        self._pages.setCurrentWidget(self._body)

    def show_placeholder(self, text: str, role: str = "muted") -> None:
        self._header.setVisible(bool(self.title.text()))
        set_style(self.placeholder, "role", role)
        self.placeholder.display(text)
        self._pages.setCurrentWidget(self.placeholder)

    def run(self, label: str, work: Callable[[Progress], Result], on_done: Callable[[Result], None]) -> None:
        """One job at a time, which carries on when another tensor is shown."""
        if self.job.running:
            self.say("Wait for the work under way, or cancel it.", "error")
        else:
            self.say("")
            self.job.start(label, work, on_done)

    def say(self, text: str, role: str = "muted") -> None:
        set_style(self.notice, "role", role)
        self.notice.display(text)

    def report(self, error: Error) -> None:
        self.say("" if isinstance(error, CancelledError) else str(error), "error")

    def _follow_cursor(self) -> None:
        if sheet := self.table.sheet:
            self.say("")
            self.position.show_index(sheet.cursor)
            self.summary.heat_map.mark(sheet.cursor)
