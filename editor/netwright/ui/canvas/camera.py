"""Which part of a diagram is in view."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize

from netwright.ui.diagram.diagram import Area, Diagram

LARGEST_SCALE = 4.0
_MARGIN = 40


class Camera(NamedTuple):
    """The point of the diagram at the top left of the widget, and the pixels to one of its units."""

    x: float = 0.0
    y: float = 0.0
    scale: float = 1.0

    @classmethod
    def holding(cls, point: tuple[float, float], at: QPointF, scale: float) -> Camera:
        """The camera that shows the diagram's `point` at the widget's position `at`."""
        return cls(point[0] - at.x() / scale, point[1] - at.y() / scale, scale)

    @classmethod
    def centered(cls, point: tuple[float, float], size: QSize, scale: float) -> Camera:
        return cls.holding(point, QPointF(size.width() / 2, size.height() / 2), scale)

    @classmethod
    def fitting(cls, area: Area, size: QSize) -> Camera:
        """All of `area`, but never enlarged."""
        width, height = max(size.width() - _MARGIN, 1), max(size.height() - _MARGIN, 1)
        return cls.centered(area.center, size, min(1.0, width / max(area.width, 1), height / max(area.height, 1)))

    @classmethod
    def at_edge(cls, diagram: Diagram, size: QSize, end: bool) -> Camera:
        """Where the flow starts or ends, at full size, placed across the flow so as to show the most boxes."""
        along, across = (0, 1) if diagram.geometry.horizontal else (1, 0)
        extent = size.width(), size.height()
        edge = diagram.bounds[along + 2] + _MARGIN - extent[along] if end else diagram.bounds[along] - _MARGIN / 2
        boxes = diagram.geometry.boxes[~diagram.is_frame]
        middles = (boxes[:, :2] + boxes[:, 2:]) / 2
        first = middles[middles[:, along].argmax() if end else middles[:, along].argmin(), across]
        near = np.sort(middles[np.abs(middles[:, along] - edge - extent[along] / 2) < extent[along] / 2, across])
        room = max(extent[across] - 6 * _MARGIN, 0)
        starts = np.append(near[(near >= first - room) & (near <= first)], first)  # the first box stays in view
        counts = np.searchsorted(near, starts + room, "right") - np.searchsorted(near, starts)
        low = starts[counts.argmax()]
        high = near[near <= low + room].max(initial=first)
        corner = edge, float(low + high - extent[across]) / 2
        return cls(*(corner if along == 0 else corner[::-1]), 1.0)

    def point(self, position: QPointF) -> tuple[float, float]:
        return self.x + position.x() / self.scale, self.y + position.y() / self.scale

    def position(self, x: float, y: float) -> QPointF:
        return QPointF((x - self.x) * self.scale, (y - self.y) * self.scale)

    def rect(self, area: Area) -> QRectF:
        return QRectF(self.position(area.left, area.top), self.position(area.right, area.bottom))

    def area(self, size: QSize) -> Area:
        return Area(self.x, self.y, self.x + size.width() / self.scale, self.y + size.height() / self.scale)

    def panned(self, by: QPointF) -> Camera:
        return Camera(self.x - by.x() / self.scale, self.y - by.y() / self.scale, self.scale)

    def within(self, bounds: Area, size: QSize) -> Camera:
        """Moved as little as keeps some of `bounds` in view, so that the picture cannot be lost."""
        seen, keep = self.area(size), _MARGIN / self.scale
        x = min(max(self.x, bounds.left + keep - seen.width), bounds.right - keep)
        return Camera(x, min(max(self.y, bounds.top + keep - seen.height), bounds.bottom - keep), self.scale)
