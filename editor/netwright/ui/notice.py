"""A strip above the canvas, for what stays true until the user or the disk changes it."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QWidget

from netwright.ui.forms.labels import Text


class Notice(QFrame):
    def __init__(self, parent: QWidget, text: str, choices: Mapping[str, Callable[[], object]]) -> None:
        super().__init__(parent)
        self.setProperty("role", "banner")
        self.text = text
        row = QHBoxLayout(self)
        row.setContentsMargins(12, 7, 12, 7)
        row.addWidget(Text(self, text), 1)
        for title, action in choices.items():
            button = QPushButton(title, self)
            button.clicked.connect(lambda _=False, action=action: action())
            row.addWidget(button)
