"""What is painted over a diagram: the selection, search matches, problems and emphasis."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from netwright.ui.canvas.boxes import blend, corner_radius
from netwright.ui.canvas.culling import Thinned, Window
from netwright.ui.canvas.painter import FAR, DiagramPainter
from netwright.ui.canvas.paths import fill_rectangles
from netwright.ui.diagram.diagram import Diagram, Indices, Item, Marked
from netwright.ui.diagram.fonts import Font

_MOST_TRACED = 50
"""With more boxes selected than this, tracing their wires would only be noise."""


@dataclass(frozen=True)
class Marks:
    """In terms of the model, so that they outlast any one diagram."""

    selection: tuple[Item, ...] = ()
    matches: Collection[Item] = ()
    errors: Collection[Item] = ()
    warnings: Collection[Item] = ()
    emphasis: Collection[Item] = ()
    """If there are any, all else fades."""


class _Layer:
    def __init__(self, diagram: Diagram, marked: Marked) -> None:
        self.marked = marked
        self.boxes = Thinned(diagram.geometry.boxes, marked.boxes)
        self.segments = Thinned(diagram.geometry.segments, marked.segments)


class MarkPainter:
    def __init__(self, base: DiagramPainter) -> None:
        self._base = base
        self._diagram = base.diagram
        self._marks = Marks()
        self._empty = _Layer(self._diagram, Marked())
        self._layers = {field.name: self._empty for field in fields(Marks)}
        self._traced = self._empty

    def show(self, marks: Marks) -> None:
        changed = [name for name in self._layers if getattr(marks, name) is not getattr(self._marks, name)]
        self._marks = marks
        for name in changed:
            marked = self._diagram.locate(getattr(marks, name))
            if name == "emphasis" and len(marked.boxes):
                marked = Marked(marked.boxes, self._wires(marked.boxes, np.all))
            if name == "selection":
                few = 0 < len(marked.boxes) <= _MOST_TRACED
                self._traced = (
                    _Layer(self._diagram, Marked(segments=self._wires(marked.boxes, np.any))) if few else self._empty
                )
            self._layers[name] = _Layer(self._diagram, marked)

    def _wires(self, boxes: Indices, ends_needed: Callable[..., Any]) -> Indices:
        chosen = np.zeros(len(self._diagram.is_frame), bool)
        chosen[boxes] = True
        return self._diagram.segments_into(np.flatnonzero(ends_needed(chosen[self._diagram.wire_ends], axis=1)))

    def paint(self, painter: QPainter, window: Window) -> None:
        color, layers = self._base.theme.color, self._layers
        if len(layers["emphasis"].marked.boxes):
            veil = QColor(color["canvas"])
            veil.setAlpha(205)
            painter.fillRect(painter.window(), veil)
            self._base.paint_segments(painter, window, layers["emphasis"].segments.visible(window), color["text"], 0)
            boxes = layers["emphasis"].boxes.visible(window)
            self._base.paint_boxes(painter, window, boxes[~self._diagram.is_frame[boxes]])
        traced = blend(color["edge"], color["accent"], 0.85)
        self._base.paint_segments(painter, window, self._traced.segments.visible(window), traced, 0)
        for name, ink, spread in ("matches", color["match"], 4.5), ("selection", color["accent"], 2.5):
            self.outline(painter, window, layers[name].boxes.visible(window), ink, spread)
            self.trace(painter, window, layers[name].segments.visible(window), ink)
        for name, ink in ("warnings", color["warning"]), ("errors", color["error"]):
            self._badges(painter, window, layers[name].boxes.visible(window), ink)

    def trace(self, painter: QPainter, window: Window, segments: Indices, ink: QColor) -> None:
        few = len(segments) < 200  # a wide pen is slow
        self._base.paint_segments(painter, window, segments, ink, max(2.0, 2 * window.scale) if few else 0)

    def outline(self, painter: QPainter, window: Window, boxes: Indices, ink: QColor, spread: float) -> None:
        if not len(boxes):
            return
        corners = window.project(self._diagram.geometry.boxes[boxes], clipped=True)
        plain = ~self._diagram.is_frame[boxes] & (window.scale < FAR or len(boxes) > 300)
        if plain.any():
            faint = QColor(ink)
            faint.setAlpha(255 if window.scale < FAR else 130)
            fill_rectangles(painter, corners[plain] + (-1, -1, 1, 1), faint, 5)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(ink, 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        spread *= min(1.0, window.scale + 0.3)
        for box, (left, top, right, bottom) in zip(boxes[~plain].tolist(), corners[~plain].tolist(), strict=True):
            radius = corner_radius(self._diagram.contents.faces[box]) * window.scale + spread
            rect = QRectF(left, top, right - left, bottom - top).adjusted(-spread, -spread, spread, spread)
            painter.drawRoundedRect(rect, radius, radius)

    def _badges(self, painter: QPainter, window: Window, boxes: Indices, ink: QColor) -> None:
        corners = window.project(self._diagram.geometry.boxes[boxes])
        if window.scale < FAR:
            fill_rectangles(painter, corners, ink, 6)
            return
        paper, radius = self._base.theme.color["canvas"], 5 + 3 * min(window.scale, 1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(Font.ROW_LABEL.qt())
        painter.setPen(QPen(paper, 1.5))
        painter.setBrush(ink)
        for _, top, right, _ in corners.tolist():
            painter.drawEllipse(QPointF(right, top), radius, radius)
            painter.drawText(QRectF(right - 10, top - 10, 20, 20), Qt.AlignmentFlag.AlignCenter, "!")
