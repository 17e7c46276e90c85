"""The card on the canvas that says what its colours mean."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from netwright.ui import theme
from netwright.ui.forms.labels import Line, Text

_MARGIN = 12
_STEP = 64  # pixels for each colour
_BAND = 10


class _Swatches(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.entries: Sequence[tuple[str, str]] = ()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(theme.current().color["muted"])
            step = self.width() // max(len(self.entries), 1)
            for index, (colour, label) in enumerate(self.entries):
                painter.fillRect(index * step, 0, step - 2, _BAND, QColor(colour))
                painter.drawText(index * step, _BAND, step, self.height() - _BAND, Qt.AlignmentFlag.AlignCenter, label)


class Legend(QFrame):
    def __init__(self, canvas: QWidget, dismiss: Callable[[], None]) -> None:
        super().__init__(canvas)
        self.setProperty("role", "card")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self._canvas = canvas
        self.title = Line(self)
        self.note = Text(self, role="muted")
        self.swatches = _Swatches(self)
        self.swatches.setFixedHeight(_BAND + self.fontMetrics().height() + 4)
        self.close_button = QToolButton(self)
        self.close_button.setIcon(theme.icon("close"))
        self.close_button.setIconSize(QSize(10, 10))
        self.close_button.setAccessibleName("Colour by category")
        self.close_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.close_button.clicked.connect(lambda: dismiss())
        top = QHBoxLayout()
        top.addWidget(self.title, 1)
        top.addWidget(self.close_button)
        column = QVBoxLayout(self)
        column.setContentsMargins(12, 7, 10, 7)
        column.setSpacing(4)
        column.addLayout(top)
        column.addWidget(self.swatches)
        column.addWidget(self.note)
        canvas.installEventFilter(self)
        self.hide()

    def explain(self, title: str, entries: Sequence[tuple[str, str]], note: str) -> None:
        """Each entry is a colour and its label."""
        self.title.setText(title)
        self.note.display(note)
        self.swatches.entries = entries
        self.swatches.setVisible(bool(entries))
        self.swatches.update()
        self.show()
        self._place()

    def _place(self) -> None:
        width = max(len(self.swatches.entries), 4) * _STEP + 2 * _MARGIN
        self.resize(width, self.heightForWidth(width) if self.note.plain else self.sizeHint().height())
        self.move(_MARGIN, self._canvas.height() - self.height() - _MARGIN)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False
