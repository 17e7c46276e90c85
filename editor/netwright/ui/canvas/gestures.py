"""One object for each thing that a drag can do."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from netwright.ui import theme
from netwright.ui.diagram.diagram import Area

if TYPE_CHECKING:
    from netwright.ui.canvas.widget import Canvas


class Gesture:
    """Made when a drag begins at `start`. Escape drops it without `finish`."""

    cursor = Qt.CursorShape.ArrowCursor
    scrolls = True
    """Whether dragging past the edge of the canvas brings more into view."""

    def __init__(self, canvas: Canvas, start: QPointF) -> None:
        self.canvas = canvas
        self.origin = canvas.camera.point(start)
        self.position = start

    def move(self, position: QPointF) -> None:
        self.position = position

    def finish(self) -> None:
        pass

    def paint(self, painter: QPainter) -> None:
        pass


class Pan(Gesture):
    cursor = Qt.CursorShape.ClosedHandCursor
    scrolls = False

    def move(self, position: QPointF) -> None:
        self.canvas.look(self.canvas.camera.panned(position - self.position))
        self.position = position


class RubberBand(Gesture):
    """Adds the boxes that it touches to the selection."""

    cursor = Qt.CursorShape.CrossCursor

    def _area(self) -> Area:
        (x0, y0), (x1, y1) = self.origin, self.canvas.camera.point(self.position)
        return Area(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))

    def finish(self) -> None:
        if diagram := self.canvas.diagram:
            boxes = diagram.box_extents.touching(self._area())
            touched = [diagram.item(box) for box in boxes[~diagram.is_frame[boxes]].tolist()]
            self.canvas.select([*self.canvas.selection, *touched])

    def paint(self, painter: QPainter) -> None:
        fill = QColor(theme.current().color["accent"])
        painter.setPen(fill)
        fill.setAlpha(30)
        painter.setBrush(fill)
        painter.drawRect(self.canvas.camera.rect(self._area()) & QRectF(self.canvas.rect()).adjusted(-2, -2, 2, 2))
