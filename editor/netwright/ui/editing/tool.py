"""Dragging on the canvas to wire nodes and to move them."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen

from netwright.edits.names import describe
from netwright.graph import Node, Value
from netwright.text import quoted
from netwright.ui import theme
from netwright.ui.canvas.boxes import RADIUS
from netwright.ui.canvas.controls import Tool
from netwright.ui.canvas.gestures import Gesture
from netwright.ui.canvas.painter import FAR
from netwright.ui.chooser import Choice
from netwright.ui.diagram.contents import Edge
from netwright.ui.diagram.diagram import Area, Hit
from netwright.ui.diagram.fonts import Font
from netwright.ui.editing import operators, structure
from netwright.ui.editing.outcome import edit, guarded
from netwright.ui.editing.ports import Port, ports_of

if TYPE_CHECKING:
    from netwright.ui.tab import ModelTab

_PORTS_FROM = 0.45  # scale
_NEAR_BOX, _NEAR_PORT = 24, 8  # pixels
_MOST_GHOSTS = 200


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


class Connect(Gesture):
    """From an output to an input, or the other way. Let go over nothing, an output offers operators to follow it,
    and an input is disconnected."""

    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, tab: ModelTab, tool: EditingTool, start: QPointF, port: Port) -> None:
        super().__init__(tab.canvas, start)
        self._tab, self._tool, self._start = tab, tool, port
        self._end: Port | None = None

    def _candidates(self) -> list[Port]:
        return [port for port in self._tool.ports if (port.node is None) != (self._start.node is None)]

    def move(self, position: QPointF) -> None:
        """Over a box but on none of its ports, the first input that wants a value is meant, or else the nearest."""
        super().move(position)
        self._tool.hover(position)
        candidates, point = self._candidates(), self.canvas.camera.point(position)
        hit = self.canvas.hit(position)
        if self._tool.port in candidates:
            self._end = self._tool.port
        elif hit and hit.box >= 0 and not self._tab.browser.diagram.is_frame[hit.box] and not self._is_back(hit):
            pointed = [port for port in candidates if hit.row and port.node and port.position == hit.row.port]
            wanting = [port for port in candidates if port.required and (port.value is None or port.value.dangling)]
            nearest = min(candidates, key=lambda port: math.dist(port[:2], point), default=None)
            self._end = next(iter(pointed + wanting), nearest)
        else:
            self._end = None

    def _is_back(self, hit: Hit) -> bool:
        start = self._start
        return hit.item is (start.node or (start.value and (start.value.producer or start.value)))

    def finish(self) -> None:
        guarded(self._tab, self._apply)()

    def _apply(self) -> None:
        tab, start, end = self._tab, self._start, self._end
        hit = self.canvas.hit(self.position)
        if end:
            source, target = (end, start) if start.node else (start, end)
            assert source.value
            assert target.node
            tab.document.connect(source.value, target.node, target.position)
        elif (hit and hit.box >= 0 and not tab.browser.diagram.is_frame[hit.box]) or self._tool.port:
            return
        elif start.node:
            tab.document.disconnect(start.node, start.position)
        elif start.value:
            mark = Choice("Output", "Make it an output of the graph", "", None)
            operators.choose(
                tab, "Connect to", partial(self._continue, start.value, self.canvas.camera.point(self.position)), [mark]
            )

    def _continue(self, value: Value, at: tuple[float, float], operator: operators.Operator | None) -> None:
        if operator:
            operators.branch(self._tab, operator, value, at)
        else:
            structure.mark_as_outputs(self._tab, [value])

    def paint(self, painter: QPainter) -> None:
        camera = self.canvas.camera
        start = camera.position(*self._start[:2])
        end = camera.position(*self._end[:2]) if self._end else self.position
        pull = max((end - start).manhattanLength() / 4, 20) * (-1 if self._start.node else 1)
        bend = QPointF(pull, 0) if self._tab.browser.view.horizontal else QPointF(0, pull)
        path = QPainterPath(start)
        path.cubicTo(start + bend, end - bend, end)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.strokePath(path, QPen(theme.current().color["accent"], 2))
        self._tool.paint_ports(painter, [self._start, *self._candidates()], self._end)


class Move(Gesture):
    """Moves the selection, or the box that was grabbed. A node that has no wires can be dropped into an edge."""

    cursor = Qt.CursorShape.SizeAllCursor

    def __init__(self, tab: ModelTab, start: QPointF, hit: Hit) -> None:
        super().__init__(tab.canvas, start)
        self._tab, diagram = tab, tab.browser.diagram
        selected = diagram.locate(tab.canvas.selection).boxes
        self._boxes: list[int] = selected[~diagram.is_frame[selected]].tolist() if hit.box in selected else [hit.box]
        self._loose = hit.item if len(self._boxes) == 1 and isinstance(hit.item, Node) and _is_loose(hit.item) else None
        self._edge: Edge | None = None

    def _offset(self) -> tuple[float, float]:
        x, y = self.canvas.camera.point(self.position)
        return x - self.origin[0], y - self.origin[1]

    def move(self, position: QPointF) -> None:
        super().move(position)
        hit = self.canvas.hit(position) if self._loose else None
        item = hit.item if hit else None
        self._edge = item if isinstance(item, Edge) and item.node and item.node is not self._loose else None
        self.canvas.hover(hit if self._edge else None)

    def finish(self) -> None:
        if self._edge:
            guarded(self._tab, self._insert)(self._edge)
            return
        diagram, (dx, dy) = self._tab.browser.diagram, self._offset()
        centers = {diagram.contents.subjects[box]: diagram.area(box).center for box in self._boxes}
        self._tab.follower.arrange({subject: (x + dx, y + dy) for subject, (x, y) in centers.items()})

    def _insert(self, edge: Edge) -> None:
        node, document = self._loose, self._tab.document
        assert node
        assert node.outputs[0]
        assert edge.node
        with edit(self._tab, label=f"Insert {describe(node)} on {quoted(edge.value.name)}") as made:
            document.connect(edge.value, node, 0)
            document.connect(node.outputs[0], edge.node, edge.port)
            made.append(node)
            self._tab.follower.unplaced = {node}

    def paint(self, painter: QPainter) -> None:
        camera, diagram, (dx, dy) = self.canvas.camera, self._tab.browser.diagram, self._offset()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for box in self._boxes[:_MOST_GHOSTS]:
            paint_ghost(painter, camera.rect(diagram.area(box)).translated(dx * camera.scale, dy * camera.scale), "")


def _is_loose(node: Node) -> bool:
    first = node.inputs[0] if node.inputs else None
    return bool((first is None or first.dangling) and node.outputs and node.outputs[0] and not node.outputs[0].needed)


def paint_ghost(painter: QPainter, rect: QRectF, text: str) -> None:
    """Where a box would land."""
    color = theme.current().color
    painter.setOpacity(0.75)
    painter.setPen(QPen(color["accent"], 1.5, Qt.PenStyle.DashLine))
    painter.setBrush(color["accent_soft"])
    painter.drawRoundedRect(rect, RADIUS, RADIUS)
    painter.setOpacity(1)
    painter.setPen(color["text"])
    painter.setFont(Font.TITLE.qt())
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)
