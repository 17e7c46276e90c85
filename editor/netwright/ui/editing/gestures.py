"""The drags that edit: wiring two ports, moving boxes, and dropping an operator from the palette."""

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
from netwright.ui.canvas.gestures import Gesture
from netwright.ui.chooser import Choice
from netwright.ui.diagram.contents import Edge
from netwright.ui.diagram.diagram import Hit, Item
from netwright.ui.diagram.faces import PADDING, TITLE_HEIGHT
from netwright.ui.diagram.fonts import Font
from netwright.ui.editing import interface, operators
from netwright.ui.editing.outcome import edit, guarded
from netwright.ui.editing.ports import Port

if TYPE_CHECKING:
    from netwright.ui.editing.tool import EditingTool
    from netwright.ui.tab import ModelTab

_MOST_GHOSTS = 200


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
            interface.mark_as_outputs(self._tab, [value])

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
            _paint_ghost(painter, camera.rect(diagram.area(box)).translated(dx * camera.scale, dy * camera.scale), "")


def _is_loose(node: Node) -> bool:
    first = node.inputs[0] if node.inputs else None
    return bool((first is None or first.dangling) and node.outputs and node.outputs[0] and not node.outputs[0].needed)


class Drop(Gesture):
    scrolls = False

    def __init__(self, tab: ModelTab, start: QPointF, operator: operators.Operator) -> None:
        super().__init__(tab.canvas, start)
        self._tab, self._operator = tab, operator
        self._target: Item | None = None

    def move(self, position: QPointF) -> None:
        super().move(position)
        hit = self.canvas.hit(position, reach=14)
        self._target = hit.item if hit and isinstance(hit.item, Edge | Value | Node) else None
        self.canvas.hover(hit if self._target else None)
        self.canvas.update()

    def finish(self) -> None:
        if self.canvas.rect().contains(self.position.toPoint()):
            at = self.canvas.camera.point(self.position)
            guarded(self._tab, operators.add)(self._tab, self._operator, self._target, at)

    def paint(self, painter: QPainter) -> None:
        rect = QRectF(0, 0, Font.TITLE.width(self._operator.name) + 2 * PADDING, TITLE_HEIGHT)
        rect.moveCenter(self.position)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _paint_ghost(painter, rect, self._operator.name)


def _paint_ghost(painter: QPainter, rect: QRectF, text: str) -> None:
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
