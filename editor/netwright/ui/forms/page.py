"""What every page of the inspector is made of: a title, facts, and sections that fold."""

from collections.abc import Callable, Iterator, Sized
from itertools import pairwise
from typing import TypeVar

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QHBoxLayout, QLayout, QVBoxLayout, QWidget

from netwright.ui.forms.boxes import column, draw_chevron, show_if
from netwright.ui.forms.context import Context
from netwright.ui.forms.entries import Entry, EntryList
from netwright.ui.forms.labels import Line, Text

Body = TypeVar("Body", bound=QWidget)

LABEL_WIDTH = 104
"""Of the left column, in forms and among facts."""


class Page(QWidget):
    """Subclasses add their parts from top to bottom, and fill them in `refresh`."""

    def __init__(self, parent: QWidget, context: Context) -> None:
        super().__init__(parent)
        self.context = context
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(14, 12, 14, 16)
        self.body.setSpacing(8)

    def refresh(self) -> None:
        """Show the document as it is now, in the widgets that are there, so that focus and typing stay."""
        raise NotImplementedError

    def outdated(self) -> bool:
        """Whether an edit has changed what the page was built for, so that a new one is needed."""
        return False

    def add(self, widget: Body) -> Body:
        self.body.addWidget(widget)
        return widget

    def add_list(self, title: str) -> "ListSection":
        return self.add(ListSection(self, title))

    def focusNextPrevChild(self, next: bool) -> bool:
        """Tab follows the page from top to bottom, where Qt would follow the order in which its parts were made."""
        for first, second in pairwise(_tab_stops(self.body)):
            QWidget.setTabOrder(first, second)
        return super().focusNextPrevChild(next)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus()  # a click beside a field commits it


def _tab_stops(layout: QLayout) -> Iterator[QWidget]:
    for item in filter(None, map(layout.itemAt, range(layout.count()))):
        widget = item.widget()
        if widget and widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
            yield widget
        elif inner := (widget.layout() if widget else item.layout()):
            yield from _tab_stops(inner)


class Section(QWidget):
    """A heading that folds away what is under it."""

    def __init__(self, page: Page, title: str) -> None:
        super().__init__(page)
        self._folded = page.context.folded
        self.heading = _Heading(self, title)
        self.heading.setChecked(title not in self._folded)
        self.heading.toggled.connect(self._fold)
        self.content = QWidget(self)
        show_if(self.content, self.heading.isChecked())
        self.body = column(self.content, 6)
        layout = column(self, 4)
        layout.addWidget(self.heading)
        layout.addWidget(self.content)

    def _fold(self, unfolded: bool) -> None:
        (self._folded.discard if unfolded else self._folded.add)(self.heading.text())
        show_if(self.content, unfolded)


class _Heading(QAbstractButton):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setText(title)
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 14, 16, 0)
        layout.addWidget(Line(self, title, "heading"))

    def paintEvent(self, event: QPaintEvent) -> None:
        color = self.palette().color(QPalette.ColorRole.Link if self.hasFocus() else QPalette.ColorRole.PlaceholderText)
        centre = QPointF(self.width() - 6, (self.height() + 14) / 2)
        with QPainter(self) as painter:
            draw_chevron(painter, centre, color, down=self.isChecked())
            color.setAlphaF(0.22)
            painter.fillRect(0, 4, self.width(), 1, color)


class ListSection(QWidget):
    """A section of entries, which costs next to nothing and is hidden while it has none."""

    def __init__(self, page: Page, title: str) -> None:
        super().__init__(page)
        self._page, self._title = page, title
        self._entries: EntryList | None = None

    def display(self, items: Sized, entry: Callable[[int], Entry]) -> None:
        """`entry` words the item at a position."""
        if items and self._entries is None:
            self.section = Section(self._page, self._title)
            self._entries = EntryList(self.section.content, self._title)
            self.section.body.addWidget(self._entries)
            column(self, 0).addWidget(self.section)
        if self._entries:
            self._entries.display(len(items), entry)
        show_if(self, bool(items))


class Facts(QWidget):
    """Labelled lines of text. Those that are empty are left out."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._rows: dict[str, tuple[Text, Text]] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(4)
        self._grid.setColumnMinimumWidth(0, LABEL_WIDTH)
        self._grid.setColumnStretch(1, 1)

    def display(self, facts: dict[str, str]) -> None:
        """Give the same labels each time. A fact may have several lines."""
        for position, (label, fact) in enumerate(facts.items()):
            if fact and label not in self._rows:
                self._rows[label] = Text(self, label, "muted"), Text(self)
                self._grid.addWidget(self._rows[label][0], position, 0, Qt.AlignmentFlag.AlignTop)
                self._grid.addWidget(self._rows[label][1], position, 1)
            if label in self._rows:
                show_if(self._rows[label][0], bool(fact))
                self._rows[label][1].display(fact)
