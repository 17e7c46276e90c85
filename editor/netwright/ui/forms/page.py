"""What every page of the inspector is made of: a title, facts, and sections that fold."""

from collections.abc import Callable, Iterator, Sequence, Sized
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QHBoxLayout, QLayout, QVBoxLayout, QWidget

from netwright.graph import Element
from netwright.ui.forms.boxes import column, draw_chevron, row, show_if
from netwright.ui.forms.context import Context
from netwright.ui.forms.entries import Entry, EntryList
from netwright.ui.forms.fields import attempt
from netwright.ui.forms.labels import ICON_SIZE, Line, Link, Text
from netwright.ui.forms.menus import MORE, Command, pop_up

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
        self.offers: list[Callable[[], Sequence[Command]]] = []
        """What the menu beside the title holds."""

    def refresh(self) -> None:
        """Show the document as it is now, in the widgets that are there, so that focus and typing stay."""
        raise NotImplementedError

    def outdated(self) -> bool:
        """Whether an edit has changed what the page was built for, so that a new one is needed."""
        return False

    def focus_open_input(self) -> bool:
        """Returns whether the page has an input that needs a value."""
        return False

    def add(self, widget: Body) -> Body:
        self.body.addWidget(widget)
        return widget

    def add_title(self, text: str, *links: QWidget, sign: QWidget | None = None) -> Line:
        def offer() -> None:
            pop_up(self, more.mapToGlobal(more.rect().bottomLeft()), *(commands() for commands in self.offers))

        title, more = Line(self, text, "title"), Link(self, MORE, offer, "muted").as_icon("More")
        line = row(title, *links, more)
        line.setSpacing(8)
        if sign:
            line.insertWidget(0, sign)
        self.body.addLayout(line)
        return title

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
            if isinstance(widget, _Heading):
                yield from _tab_stops(widget.line)
        elif inner := (widget.layout() if widget else item.layout()):
            yield from _tab_stops(inner)


class Section(QWidget):
    """A heading that folds away what is under it."""

    prompt_closed = Signal()

    def __init__(self, page: Page, title: str) -> None:
        super().__init__(page)
        self.context = page.context
        self._refusal: Text | None = None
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

    def offer(
        self, text: str, name: str, action: Callable[[], object], command: str, of: Element | None = None
    ) -> Link:
        """Put a link in the heading. `command` is the `Document` method that it leads to."""
        link = Link(self.heading, text, action, "muted")
        if len(text) == 1:
            link.as_icon(name)
        link.setAccessibleName(name)
        link.setFixedHeight(ICON_SIZE)
        self.heading.line.addWidget(link)
        return self.context.guard(link, command, of)

    def command(self, title: str, edit: Callable[[], object], command: str, of: Element | None = None) -> Command:
        """An edit for a menu or a link, whose refusal shows in this section."""
        return Command(title, lambda: self.attempt(edit), self.context.hindrance(command, of))

    def attempt(self, edit: Callable[[], object]) -> bool:
        return attempt(edit, self.report)

    def report(self, refusal: str) -> None:
        if refusal and self._refusal is None:
            self._refusal = Text(self.content, role="error")
            self.body.addWidget(self._refusal)
        if self._refusal:
            self._refusal.display(refusal)

    def unfold(self) -> None:
        self.heading.setChecked(True)

    def take_focus(self) -> None:
        """From a part that is about to go, or Qt would hand it to whichever field was made next."""
        self.heading.setFocus()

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
        self.line = QHBoxLayout(self)
        self.line.setContentsMargins(0, 12, 18, 0)
        label = Line(self, title, "heading")
        label.setMinimumHeight(ICON_SIZE)
        self.line.addWidget(label, 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        color = self.palette().color(QPalette.ColorRole.Link if self.hasFocus() else QPalette.ColorRole.PlaceholderText)
        centre = QPointF(self.width() - 6, (self.height() + 12) / 2)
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

    @cached_property
    def section(self) -> Section:
        section = Section(self._page, self._title)
        column(self, 0).addWidget(section)
        return section

    def display(self, items: Sized, entry: Callable[[int], Entry], keep: bool = False) -> None:
        """`entry` words the item at a position. With `keep`, the heading shows even if there is none."""
        if items and self._entries is None:
            self._entries = EntryList(self.section.content, self._title)
            self.section.body.insertWidget(0, self._entries)
        if self._entries:
            self._entries.display(len(items), entry)
            self.section.report("")
        show_if(self, bool(items) or keep)


def labelled_grid(parent: QWidget) -> QGridLayout:
    grid = QGridLayout(parent)
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setSpacing(4)
    grid.setColumnMinimumWidth(0, LABEL_WIDTH)
    grid.setColumnStretch(1, 1)
    return grid


class Facts(QWidget):
    """Labelled lines of text. Those that are empty are left out."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._rows: dict[str, tuple[Text, Text]] = {}
        self._grid = labelled_grid(self)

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
