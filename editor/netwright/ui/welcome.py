"""What the window shows while no model is open."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from netwright.paths import RESOURCES
from netwright.ui.forms.boxes import dispose_all
from netwright.ui.forms.labels import Line, Link, one_line

_MOST_RECENT = 8


class Welcome(QWidget):
    open_requested = Signal()
    sample_requested = Signal()
    file_chosen = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        sheet = QWidget(self)
        sheet.setMaximumWidth(560)
        logo = QLabel(sheet)
        logo.setPixmap(QIcon(str(RESOURCES / "icons" / "netwright.svg")).pixmap(64, 64))
        name = QLabel("Netwright", sheet)
        name.setStyleSheet("font-size: 22pt; font-weight: 600")
        self.open_button = QPushButton("Open a Model…", sheet)
        self.open_button.setProperty("role", "primary")
        self.open_button.clicked.connect(self.open_requested)
        self.sample_button = QPushButton("Try the Sample", sheet)
        self.sample_button.clicked.connect(self.sample_requested)
        buttons = QHBoxLayout()
        buttons.addWidget(self.open_button)
        buttons.addWidget(self.sample_button)
        buttons.addStretch()
        self._recent = QGridLayout()
        self._recent.setColumnStretch(1, 1)
        self._recent.setHorizontalSpacing(12)
        column = QVBoxLayout(sheet)
        column.addWidget(logo)
        column.addWidget(name)
        column.addWidget(Line(sheet, "Open a model, or drop one on this window.", "muted"))
        column.addSpacing(14)
        column.addLayout(buttons)
        column.addSpacing(22)
        column.addLayout(self._recent)
        QVBoxLayout(self).addWidget(sheet, alignment=Qt.AlignmentFlag.AlignCenter)
        self._sheet = sheet

    def show_recent(self, paths: list[Path]) -> None:
        dispose_all(self._recent)
        if paths:
            self._recent.addWidget(Line(self._sheet, "Recent", "heading"), 0, 0)
        for row, path in enumerate(paths[:_MOST_RECENT], 1):
            name = one_line(path.name, 30).replace("&", "&&")
            self._recent.addWidget(Link(self._sheet, name, partial(self.file_chosen.emit, path)), row, 0)
            self._recent.addWidget(Line(self._sheet, one_line(str(path.parent), 44), "muted"), row, 1)
