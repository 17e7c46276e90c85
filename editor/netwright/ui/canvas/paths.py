"""Painting from arrays, without a call into Qt for each point."""

import struct

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QByteArray, QDataStream, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

Points = NDArray[np.float64]

_FEW_RECTANGLES = 100
_MOVE, _LINE, _CURVE, _CURVE_DATA = range(4)
_ELEMENT = np.dtype([("kind", ">i4"), ("x", ">f8"), ("y", ">f8")])


def _path(points: Points, kinds: tuple[int, ...]) -> QPainterPath:
    """`points` is (figures, len(kinds), 2). This is the form in which Qt serialises a path."""
    path = QPainterPath()
    if len(points):
        elements = np.empty(points.shape[:2], _ELEMENT)
        elements["kind"], elements["x"], elements["y"] = kinds, points[..., 0], points[..., 1]
        winding_fill = struct.pack(">ii", 0, 1)
        data = QByteArray(struct.pack(">i", elements.size) + elements.tobytes() + winding_fill)
        QDataStream(data) >> path
    return path


def lines(segments: Points) -> QPainterPath:
    return _path(segments.reshape(-1, 2, 2), (_MOVE, _LINE))


def curves(segments: Points, horizontal: bool) -> QPainterPath:
    """The curves that `Geometry.segments` describes."""
    points = segments.reshape(-1, 2, 2).repeat(2, axis=1)
    along = 0 if horizontal else 1
    points[:, 1:3, along] = ((points[:, 0, along] + points[:, 3, along]) / 2)[:, None]
    return _path(points, (_MOVE, _CURVE, _CURVE_DATA, _CURVE_DATA))


def arrowheads(tips: Points, size: float, horizontal: bool) -> QPainterPath:
    outline = np.array([[0, 0], [-0.45, -1], [0.45, -1], [0, 0]]) * size
    return _path(tips[:, None] + (outline[:, ::-1] if horizontal else outline), (_MOVE, _LINE, _LINE, _LINE))


def fill_rectangles(painter: QPainter, corners: Points, color: QColor, smallest: float) -> None:
    sizes = np.maximum(corners[:, 2:] - corners[:, :2], smallest)
    origins = (corners[:, :2] + corners[:, 2:] - sizes) / 2
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    if len(corners) <= _FEW_RECTANGLES or sizes[:, 1].mean() > 4:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(color)
        painter.drawRects([QRectF(*rect) for rect in np.hstack([origins, sizes]).tolist()])
        return
    # Many low ones are quicker as a line for each row of device pixels.
    ratio = painter.device().devicePixelRatioF()
    rows = np.round(sizes[:, 1] * ratio).astype(np.int64)
    left, top, width = (column.repeat(rows) for column in (*origins.T, sizes[:, 0]))
    y = top + (np.arange(rows.sum()) - (rows.cumsum() - rows).repeat(rows)) / ratio
    painter.strokePath(lines(np.column_stack([left, y, left + width, y])), QPen(color, 0, c=Qt.PenCapStyle.FlatCap))
