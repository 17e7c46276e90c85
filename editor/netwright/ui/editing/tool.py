"""The ports on the canvas, and which drag a press begins."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from netwright.ui import theme
from netwright.ui.canvas.controls import Tool
from netwright.ui.canvas.gestures import Gesture
from netwright.ui.canvas.painter import FAR
from netwright.ui.diagram.diagram import Area
from netwright.ui.diagram.fonts import Font
from netwright.ui.editing.gestures import Connect, Move
from netwright.ui.editing.ports import Port, ports_of

if TYPE_CHECKING:
    from netwright.ui.tab import ModelTab

_PORTS_FROM = 0.45  # scale
_NEAR_BOX, _NEAR_PORT = 24, 8  # pixels


class EditingTool(Tool):
    """Shows the ports of the box near the pointer."""

    def __init__(self, tab: ModelTab) -> None:
        self._tab = tab
        self._canvas = tab.canvas
        self._box: int | None = None
        self.ports: list[Port] = []
        self.port: Port | None = None
        """The one under the pointer."""

    def hover(self, position: QPointF | None) -> None:
        before = self._box, self.port
        self.port = self._port_at(position)
        if self.port is None:
            box = self._box_near(position)
            if box != self._box:
                self._box = box
                self.ports = [] if box is None else ports_of(self._tab.document.model, self._tab.browser.diagram, box)
                self.port = self._port_at(position)
        if before != (self._box, self.port):
            self._canvas.update()

    def _box_near(self, position: QPointF | None) -> int | None:
        camera, diagram = self._canvas.camera, self._canvas.diagram
        if position is None or diagram is None or camera.scale < _PORTS_FROM or not self._tab.editable:
            return None
        x, y = camera.point(position)
        near = diagram.box_extents.touching(Area(x, y, x, y).grown(_NEAR_BOX / camera.scale))

        def distance(box: int) -> float:
            area = diagram.area(box)
            return math.hypot(max(area.left - x, 0, x - area.right), max(area.top - y, 0, y - area.bottom))

        return min(near[~diagram.is_frame[near]].tolist(), key=distance, default=None)

    def _port_at(self, position: QPointF | None) -> Port | None:
        if position is None:
            return None
        point = self._canvas.camera.point(position)
        nearest = min(self.ports, key=lambda port: math.dist(port[:2], point), default=None)
        return nearest if nearest and math.dist(nearest[:2], point) * self._canvas.camera.scale <= _NEAR_PORT else None

    def gesture_at(self, position: QPointF) -> Gesture | None:
        self.hover(position)
        if self.port:
            return Connect(self._tab, self, position, self.port)
        hit, diagram = self._canvas.hit(position), self._tab.browser.diagram
        if hit and hit.box >= 0 and not diagram.is_frame[hit.box] and self._canvas.camera.scale >= FAR:
            return Move(self._tab, position, hit)
        return None

    def paint(self, painter: QPainter) -> None:
        self.paint_ports(painter, self.ports, self.port)

    def paint_ports(self, painter: QPainter, ports: list[Port], chosen: Port | None) -> None:
        color, camera = theme.current().color, self._canvas.camera
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(color["accent"], 1.5))
        for port in ports:
            painter.setBrush(color["accent" if port.value or port is chosen else "canvas"])
            radius = 5.5 if port is chosen else 3.5
            painter.drawEllipse(camera.position(port.x, port.y), radius, radius)
        if chosen and chosen.label:
            tag = QRectF(0, 0, Font.ROW.width(chosen.label) + 12, 18)
            tag.moveBottomRight(camera.position(chosen.x, chosen.y) + QPointF(-8, -4 if chosen.node else 22))
            painter.setBrush(color["accent"])
            painter.drawRoundedRect(tag, 4, 4)
            painter.setPen(color["on_accent"])
            painter.setFont(Font.ROW.qt())
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, chosen.label)
