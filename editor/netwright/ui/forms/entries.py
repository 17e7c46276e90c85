"""Lists of links, of any length: only the rows on the screen are ever worded or painted."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QPoint, QRect, Qt
from PySide6.QtGui import (
    QContextMenuEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPalette,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from netwright.ui.forms.boxes import column, reveal, show_if
from netwright.ui.forms.labels import ICON_SIZE, Link, breakable, one_line, tooltip
from netwright.ui.forms.menus import MORE, Command, copying, pop_up

Index = QModelIndex | QPersistentModelIndex

FIRST_ROWS = 10
_PADDING = 4
_MOST_WRAPPED = 300  # rows; each has to be worded and measured
_TALLEST = 2**24 - 1  # of any Qt widget


class Entry(NamedTuple):
    """`caption` and `title` share the first line, and `detail` is the second."""

    title: str
    detail: str = ""
    caption: str = ""
    action: Callable[[], object] | None = None
    commands: Callable[[], Sequence[Command]] | None = None
    """What its menu offers. A sign at its right opens that, as a right click does."""
    wraps: bool = False
    """Whether a long `detail` takes more lines."""


class EntryList(QWidget):
    """The first few entries, and "Show all". It is as tall as its rows, so that only the page scrolls."""

    def __init__(self, parent: QWidget, name: str) -> None:
        super().__init__(parent)
        self.view = EntryView(self)
        self.view.setAccessibleName(name)
        self.count = 0
        self._all = False
        self._more: Link | None = None
        self._column = column(self, 0)
        self._column.addWidget(self.view)

    def display(self, count: int, entry: Callable[[int], Entry]) -> None:
        """`entry` words the row at a position."""
        self.count = count
        capped = count > FIRST_ROWS + 2 and not self._all
        self.view.display(FIRST_ROWS if capped else count, entry)
        if capped and self._more is None:
            self._more = Link(self, "", self._show_all)
            self._column.addWidget(self._more)
        if self._more:
            self._more.setText(f"Show all {count:,}")
            show_if(self._more, capped)

    def entry(self, position: int) -> Entry:
        return self.view.rows.entry(position)

    def _show_all(self) -> None:
        self._all = True
        self.display(self.count, self.view.rows.entry)


class _Rows(QAbstractListModel):
    count = 0
    entry: Callable[[int], Entry]

    def rowCount(self, parent: Index | None = None) -> int:
        return self.count

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.AccessibleTextRole, Qt.ItemDataRole.ToolTipRole):
            return None
        entry = self.entry(index.row())
        text = "\n".join(one_line(part, 600) for part in (entry.caption, entry.title, entry.detail) if part)
        return tooltip(text) if role == Qt.ItemDataRole.ToolTipRole else text


class EntryView(QTableView):
    """A table, since a list view would visit every row to lay them out."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.rows = _Rows(self)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setMouseTracking(True)
        self.setTabKeyNavigation(False)
        self.setAutoScroll(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 2 * _PADDING)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setItemDelegate(_Painter(self))
        self.setModel(self.rows)

    def display(self, count: int, entry: Callable[[int], Entry]) -> None:
        self.rows.entry = entry
        if count != self.rows.count:
            self.rows.beginResetModel()
            self.rows.count = count
            self.rows.endResetModel()
        self._fit_rows()
        self.viewport().update()

    def _fit_rows(self) -> None:
        header, metrics = self.verticalHeader(), self.fontMetrics()
        for position in range(self.rows.count) if self.isVisible() and self.rows.count <= _MOST_WRAPPED else ():
            entry, extra = self.rows.entry(position), 0
            if entry.wraps:
                whole = metrics.boundingRect(0, 0, self.width(), 0, Qt.TextFlag.TextWordWrap, _wrappable(entry.detail))
                extra = max(whole.height() - metrics.height(), 0)
            header.resizeSection(position, header.defaultSectionSize() + extra)
        self.setFixedHeight(min(header.length(), _TALLEST))

    def showEvent(self, event: QShowEvent) -> None:
        self._fit_rows()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit_rows()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        index = self.indexAt(at)
        if event.button() != Qt.MouseButton.LeftButton or index != self.currentIndex() or not index.isValid():
            return
        if self.rows.entry(index.row()).commands and at.x() >= self.width() - ICON_SIZE:
            self._offer_menu(index, at)
        else:
            self._activate(index)

    def _activate(self, index: QModelIndex) -> None:
        if index.isValid() and (action := self.rows.entry(index.row()).action):
            action()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._activate(self.currentIndex())
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            super().keyPressEvent(event)
            reveal(self, self.visualRect(self.currentIndex()))
        else:
            event.ignore()  # Qt's search as you type would visit every row

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        linked = index.isValid() and self.rows.entry(index.row()).action
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if linked else Qt.CursorShape.ArrowCursor)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
        index = self.currentIndex() if by_key else self.indexAt(event.pos())
        if index.isValid():
            self._offer_menu(index, self.visualRect(index).center() if by_key else event.pos())

    def _offer_menu(self, index: QModelIndex, at: QPoint) -> None:
        entry = self.rows.entry(index.row())
        copies = [*copying("Copy Name", entry.title), *copying("Copy Details", entry.detail)]
        pop_up(self, self.mapToGlobal(at), entry.commands() if entry.commands else (), copies)


def _wrappable(detail: str) -> str:
    return breakable(one_line(detail, 600))


class _Painter(QStyledItemDelegate):
    def __init__(self, view: EntryView) -> None:
        super().__init__(view)
        self._rows = view.rows

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, palette, metrics = self._rows.entry(index.row()), option.palette, option.fontMetrics
        painter.save()
        active = option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus)
        if active and (entry.action or entry.commands):
            wash = palette.color(QPalette.ColorRole.Link)
            wash.setAlphaF(0.1)
            painter.fillRect(option.rect, wash)

        def write(text: str, area: QRect, role: QPalette.ColorRole, mode: Qt.TextElideMode) -> int:
            text = metrics.elidedText(one_line(text), mode, area.width())
            painter.setPen(palette.color(role))
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, text)
            return metrics.horizontalAdvance(text)

        line = QRect(option.rect.x(), option.rect.y() + _PADDING, option.rect.width(), metrics.height())
        below = option.rect.adjusted(0, _PADDING + metrics.height(), 0, -_PADDING)
        painter.setPen(palette.placeholderText().color())
        if below.height() > metrics.height():
            painter.drawText(below, Qt.TextFlag.TextWordWrap, _wrappable(entry.detail))
        else:
            write(entry.detail, below, QPalette.ColorRole.PlaceholderText, Qt.TextElideMode.ElideRight)
        if active and entry.commands:
            line.setRight(line.right() - ICON_SIZE)
            painter.drawText(
                QRect(line.right(), line.y(), ICON_SIZE, line.height()), Qt.AlignmentFlag.AlignCenter, MORE
            )
        if entry.caption:
            half = line.adjusted(0, 0, -line.width() // 2, 0)
            taken = write(entry.caption, half, QPalette.ColorRole.WindowText, Qt.TextElideMode.ElideMiddle)
            line.setLeft(line.left() + taken + 2 * _PADDING)
        role = QPalette.ColorRole.Link if entry.action else QPalette.ColorRole.WindowText
        write(entry.title, line, role, Qt.TextElideMode.ElideMiddle)
        painter.restore()
