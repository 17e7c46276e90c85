"""How nodes, values, groups and graphs look in a list: a coloured mark, a title and a quieter detail."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPen
from PySide6.QtWidgets import QAbstractItemView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QToolTip

from netwright.graph import Graph, Model, Node, Type, Value
from netwright.ops.catalog import category_of
from netwright.ui import theme
from netwright.ui.forms.labels import one_line, tooltip

AnyIndex = QModelIndex | QPersistentModelIndex

_MARK = 9
_GAP = 7


class Row(NamedTuple):
    title: str
    detail: str = ""
    category: str = ""
    """The colour of a node's mark."""
    outline: str = ""
    """Or the form of a hollow mark: "box" or "dot"."""


def node_row(model: Model, node: Node, name: str) -> Row:
    return Row(node.op_type, name, category_of(model, node))


def value_row(value: Value, inferred: Type | None = None) -> Row:
    return Row(value.name, str(inferred or value.type or ""), outline="dot")


def name_of(node: Node) -> str:
    """An unnamed node goes by its first output."""
    return node.name or next((value.name for value in node.outputs if value), "")


def graph_title(graph: Graph) -> str:
    """A subgraph goes by the attribute that holds it, which says more than its name."""
    holders = (each for each in graph.owner.attributes if graph in each.items) if graph.owner else ()
    return next((each.name for each in holders), graph.name) or "graph"


class RowDelegate(QStyledItemDelegate):
    """Asks `describe` only for the rows that it paints, so these are never out of date or in the wrong theme."""

    def __init__(self, view: QAbstractItemView, describe: Callable[[AnyIndex], Row], lines: int = 1) -> None:
        super().__init__(view)
        self._describe = describe
        self._lines = lines
        self._metrics = view.fontMetrics()
        self.height = lines * self._metrics.height() + 7

    def sizeHint(self, option: QStyleOptionViewItem, index: AnyIndex) -> QSize:
        return QSize(1, self.height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        row, colors = self._describe(index), theme.current().color
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        if selected:
            painter.fillRect(option.rect, colors["accent_soft"])
        area = option.rect.adjusted(4 * self._lines, 3, -6, -4)
        area.setHeight(self._metrics.height())
        if row.category or row.outline:
            _paint_mark(painter, row, QRectF(area.left(), area.center().y() + 1 - _MARK // 2, _MARK, _MARK))
            area.setLeft(area.left() + _MARK + _GAP)
        painter.setPen(colors["text"])
        width = self._paint_text(painter, area, row.title)
        painter.setPen(colors["muted"])
        rest = area.translated(0, area.height()) if self._lines > 1 else area.adjusted(width + _GAP, 0, 0, 0)
        if rest.width() > 3 * _GAP:
            self._paint_text(painter, rest, row.detail)
        painter.restore()

    def _paint_text(self, painter: QPainter, area: QRect, text: str) -> int:
        text = self._metrics.elidedText(one_line(text), Qt.TextElideMode.ElideMiddle, area.width())
        painter.drawText(area.left(), area.top() + self._metrics.ascent(), text)
        return self._metrics.horizontalAdvance(text)

    def helpEvent(
        self, event: QHelpEvent, view: QAbstractItemView, option: QStyleOptionViewItem, index: AnyIndex
    ) -> bool:
        if event.type() != QEvent.Type.ToolTip or not index.isValid():
            return False
        row = self._describe(index)
        QToolTip.showText(event.globalPos(), tooltip(f"{one_line(row.title)}\n{one_line(row.detail)}"), view)
        return True


def _paint_mark(painter: QPainter, row: Row, area: QRectF) -> None:
    current = theme.current()
    color = current.category[row.category] if row.category else current.color["muted"]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(color, 1))
    painter.setBrush(color if row.category else Qt.BrushStyle.NoBrush)
    radius = _MARK / 2 if row.outline == "dot" else 2
    painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)
