"""Passages of text that grow to their own height."""

import math
import re

from PySide6.QtCore import QSizeF, Qt
from PySide6.QtGui import QTextCharFormat, QTextCursor, QTextDocument, QWheelEvent
from PySide6.QtWidgets import QFrame, QTextEdit, QWidget

from netwright.text import printable
from netwright.ui.forms.boxes import column, show_if
from netwright.ui.forms.labels import Link

_FIRST_CHARACTERS = 1500
_MORE_CHARACTERS = 20_000


class Prose(QTextEdit):
    """Read-only and selectable. It never follows a link or loads an image."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setReadOnly(True)
        self.setAccessibleName("Description")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(0)
        self.document().setIndentWidth(16)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)

    def show_markdown(self, text: str) -> None:
        """HTML stays text, images and links become their words, and code wraps like the rest."""
        text = re.sub(r"<br\s*/?>", "\N{LINE SEPARATOR}", text)
        text = re.sub(r"!+\[", "[", text)
        features = QTextDocument.MarkdownFeature
        self.document().setMarkdown(text, features.MarkdownDialectCommonMark | features.MarkdownNoHTML)
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        block = self.document().begin()
        while block.isValid():
            style = block.blockFormat()
            if style.nonBreakableLines():
                style.setNonBreakableLines(False)
                QTextCursor(block).setBlockFormat(style)
            block = block.next()
        cursor.select(QTextCursor.SelectionType.Document)
        plain = QTextCharFormat()
        plain.setAnchor(False)
        plain.setFontUnderline(False)
        plain.setForeground(Qt.BrushStyle.NoBrush)
        plain.setProperty(QTextCharFormat.Property.FontSizeAdjustment, 0)
        cursor.mergeCharFormat(plain)
        cursor.endEditBlock()

    def _fit(self, size: QSizeF) -> None:
        self.setFixedHeight(math.ceil(size.height()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Passage(QWidget):
    """Plain text from a model. Of a long one it shows the start, and more on request."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._text = ""
        self._shown = 0
        self._prose = Prose(self)
        self._more = Link(self, "", lambda: self._extend(_MORE_CHARACTERS))
        layout = column(self, 2)
        layout.addWidget(self._prose)
        layout.addWidget(self._more)
        layout.addStretch()

    def display(self, text: str) -> None:
        if text != self._text or not self._shown:
            self._text, self._shown = text, 0
            self._prose.clear()
            self._extend(_FIRST_CHARACTERS)

    def _extend(self, count: int) -> None:
        lines = self._text[self._shown : self._shown + count].replace("\r\n", "\n").expandtabs(4).split("\n")
        cursor = QTextCursor(self._prose.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.insertText("\n".join(map(printable, lines)))
        self._shown += count
        left = len(self._text) - self._shown
        self._more.setText("Show all" if left <= _MORE_CHARACTERS else f"Show more ({left:,} characters left)")
        show_if(self._more, left > 0)
