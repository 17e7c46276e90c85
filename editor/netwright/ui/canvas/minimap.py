"""The whole diagram in a corner of the canvas."""

from __future__ import annotations

import operator

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QWidget

from netwright.ui import theme
from netwright.ui.canvas.camera import Camera
from netwright.ui.canvas.culling import Window
from netwright.ui.canvas.widget import Canvas
from netwright.ui.diagram.diagram import Area
from netwright.ui.tasks import foreground

_LONG, _SHORT = 260, 96
_INSET, _GAP = 6, 10
_LARGEST_SCALE = 0.15
_DRAWN_AT_ONCE = 6000  # boxes
_LAG = 120  # ms; the canvas shows a change first


class Minimap(QWidget):
    """A model is often a thousand times longer than wide, so each direction is scaled on its own."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.setAccessibleName("Minimap")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._canvas = canvas
        self._wanted = True
        self._plain = self._picture = QPixmap()
        self._pictured: tuple[object, ...] = ()
        self._redraw_timer = QTimer(self, singleShot=True, interval=_LAG)
        self._redraw_timer.timeout.connect(self._draw)
        self.hide()
        canvas.view_changed.connect(self._follow)

    @property
    def lagging(self) -> bool:
        return self._redraw_timer.isActive()

    def set_wanted(self, wanted: bool) -> None:
        self._wanted = wanted
        self._follow()

    def _follow(self) -> None:
        """It is there only while part of the diagram is out of view."""
        canvas, diagram = self._canvas, self._canvas.diagram
        seen = canvas.camera.area(canvas.size())
        useful = diagram is not None and (diagram.bounds.width > seen.width or diagram.bounds.height > seen.height)
        if diagram and useful and self._wanted:
            wide = diagram.bounds.width > diagram.bounds.height
            size = (QSize(_LONG, _SHORT) if wide else QSize(_SHORT, _LONG)).boundedTo(canvas.size() * 0.45)
            self.setGeometry(
                canvas.width() - size.width() - _GAP,
                canvas.height() - size.height() - _GAP,
                size.width(),
                size.height(),
            )
        self.setVisible(useful and self._wanted)
        if self.isVisible() and not all(map(operator.is_, self._state(), self._pictured)):
            self._redraw_timer.start()
        self.update()

    def _state(self) -> tuple[object, ...]:
        return self._canvas.drawing, self._canvas.marks

    def _draw(self) -> None:
        """The marks change with every click, and the diagram under them, which takes far longer, seldom does."""
        assert self._canvas.drawing
        (base, marks), window = self._canvas.drawing, Window(*self._mapping())
        with foreground():
            if self._picture.isNull() or self._pictured[0] is not self._canvas.drawing:
                self._plain = QPixmap(self.size() * self.devicePixelRatioF())
                self._plain.setDevicePixelRatio(self.devicePixelRatioF())
                self._plain.fill(theme.current().color["canvas"])
                with QPainter(self._plain) as painter:
                    base.paint(painter, window)
            self._picture, self._pictured = self._plain.copy(), self._state()
            with QPainter(self._picture) as painter:
                marks.paint(painter, window)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._picture = QPixmap()

    def _mapping(self) -> tuple[Area, float, float]:
        """The area of the diagram that the whole widget covers, and its two scales."""
        assert self._canvas.diagram
        bounds = self._canvas.diagram.bounds
        across = min((self.width() - 2 * _INSET) / max(bounds.width, 1), _LARGEST_SCALE)
        down = min((self.height() - 2 * _INSET) / max(bounds.height, 1), _LARGEST_SCALE)
        (x, y), half_width, half_height = bounds.center, self.width() / across / 2, self.height() / down / 2
        return Area(x - half_width, y - half_height, x + half_width, y + half_height), across, down

    def paintEvent(self, event: QPaintEvent) -> None:
        canvas, colors = self._canvas, theme.current().color
        if canvas.drawing is None:
            return
        area, across, down = self._mapping()
        if self._picture.isNull() and len(canvas.drawing[0].diagram.is_frame) <= _DRAWN_AT_ONCE:
            self._draw()
        elif self._picture.isNull():
            self._redraw_timer.start()
        seen = canvas.camera.area(canvas.size())
        frame = QRectF(0, 0, max(seen.width * across, 4), max(seen.height * down, 4))
        frame.moveCenter(QPointF((seen.center[0] - area.left) * across, (seen.center[1] - area.top) * down))
        tint = QColor(colors["accent"])
        tint.setAlpha(45)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colors["canvas"])
            painter.drawPixmap(self.rect(), self._picture)
            painter.setPen(colors["border"])
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            painter.setPen(colors["accent"])
            painter.setBrush(tint)
            painter.drawRect(frame.toRect() & self.rect().adjusted(0, 0, -1, -1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            area, across, down = self._mapping()
            point = area.left + event.position().x() / across, area.top + event.position().y() / down
            self._canvas.look(Camera.centered(point, self._canvas.size(), self._canvas.camera.scale))
