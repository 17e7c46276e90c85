"""Labels and links that show any text as plain text, and never ask for more width than they are given."""

import html
import re
from collections.abc import Callable
from functools import lru_cache

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QContextMenuEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolButton, QWidget

from netwright.text import printable, shorten
from netwright.ui.forms.boxes import show_if
from netwright.ui.forms.menus import copying, pop_up

ICON_SIZE = 20

_LONG_RUN = re.compile(r"\S{24,}")
_PIECE = re.compile(r"[^/._]{1,12}[/._]?|.")  # up to a separator, where there is one soon


def one_line(text: str, limit: int = 300) -> str:
    """Text from a model, of any length, made fit for a label."""
    return printable(shorten(text, limit))


def tooltip(text: str) -> str:
    """`text` as a tooltip that wraps, and in which markup stays text."""
    return _markup(shorten(text, 1200)) if text else ""


@lru_cache(maxsize=512)  # every page of an operator has the same ones
def _markup(text: str) -> str:
    lines = (html.escape(breakable(printable(line))) for line in text.splitlines())
    return f"<qt>{'<br>'.join(lines)}</qt>"


def breakable(text: str) -> str:
    """Qt wraps only between words, so a long name gets zero-width spaces to break at."""
    return _LONG_RUN.sub(lambda run: "\u200b".join(_PIECE.findall(run[0])), text)


def set_style(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the theme's style sheet looks at."""
    if (widget.property(name) or None) != (value or None):
        widget.setProperty(name, value)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().unpolish(widget)
            widget.style().polish(widget)


class Text(QLabel):
    """Wraps. While it is empty it is hidden, and takes no room."""

    def __init__(self, parent: QWidget, text: str = "", role: str = "") -> None:
        super().__init__(parent)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setMinimumWidth(1)
        set_style(self, "role", role)
        self.display(text)

    def display(self, text: str) -> None:
        self.plain = text
        self.setText(breakable(text))
        show_if(self, bool(text))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        pop_up(self, event.globalPos(), copying("Copy", self.plain))


class Line(QLabel):
    """One line, cut short at the right where it does not fit."""

    def __init__(self, parent: QWidget, text: str = "", role: str = "") -> None:
        super().__init__(parent)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        set_style(self, "role", role)

    def minimumSizeHint(self) -> QSize:
        return QSize(1, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, text)


class Link(QToolButton):
    """A quiet button. A click leaves the focus where it is, so it commits no typing by the way."""

    def __init__(self, parent: QWidget, text: str, action: Callable[[], object], role: str = "link") -> None:
        super().__init__(parent)
        self.setText(text)
        self.setProperty("role", role)
        self.setAutoRaise(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.clicked.connect(lambda: action())

    def as_icon(self, name: str) -> "Link":
        """For a link whose text is one sign. `name` says in words what it does."""
        self.setAccessibleName(name)
        self.setToolTip(tooltip(name))
        self.setFixedSize(ICON_SIZE, ICON_SIZE)
        return self
