"""Painting the part of a diagram that is in view, with less detail the farther away it is."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from netwright.graph import Type, Value
from netwright.progress import Progress, ignore_progress
from netwright.ui.canvas import paths
from netwright.ui.canvas.boxes import RADIUS, BoxPainter, Sprites, blend
from netwright.ui.canvas.culling import Thinned, Window, legible
from netwright.ui.canvas.labels import HEIGHT, Labels
from netwright.ui.diagram.diagram import Diagram, Indices, Item
from netwright.ui.diagram.faces import TITLE_HEIGHT, Face
from netwright.ui.diagram.fonts import Font
from netwright.ui.theme import Theme

Tint = Callable[[Item], str | None]
"""Gives boxes a colour, as "#rrggbb", in place of their categories'. Nodes that get None are grey."""

FAR = 0.2
"""Below this scale boxes are plain rectangles."""
_LABELS_FROM = 0.62
_CURVES_FROM = 0.04
_MOST_CURVES = 1500
_SMALLEST_FRAME = 10  # pixels


class DiagramPainter:
    """Paints one diagram in one theme. `sprites` suits a screen; without them text stays text."""

    def __init__(
        self, diagram: Diagram, theme: Theme, inferred: Mapping[Value, Type], sprites: bool, tint: Tint | None = None
    ) -> None:
        categories = [face.category for face in diagram.contents.faces]
        if tint:
            plain = theme.color["untinted"].name()
            categories = [tint(diagram.item(box)) or (own and plain) for box, own in enumerate(categories)]
        self._tints = categories if tint else None
        self._paint_names = list(set(categories))
        numbers = {name: number for number, name in enumerate(self._paint_names)}
        self._paints = np.fromiter(map(numbers.__getitem__, categories), np.int64, len(categories))
        self.diagram = diagram
        self.theme = theme
        self._boxes = BoxPainter(theme)
        self._sprites = Sprites(self._boxes) if sprites else None
        self.labels = Labels(diagram, inferred)
        self._thin_boxes = Thinned(diagram.geometry.boxes, np.flatnonzero(~diagram.is_frame))
        self._thin_segments = Thinned(diagram.geometry.segments, np.arange(len(diagram.geometry.segments)))

    def show_types(self, inferred: Mapping[Value, Type]) -> None:
        self.labels = Labels(self.diagram, inferred)

    def paint(self, painter: QPainter, window: Window, progress: Progress = ignore_progress) -> None:
        boxes = self.diagram.box_extents.touching(window.area.grown(2))
        is_frame = self.diagram.is_frame[boxes]
        self._paint_frames(painter, window, boxes[is_frame])
        if window.scale < FAR:
            faint = blend(self.theme.color["canvas"], self.theme.color["edge"], 0.6)
            self.paint_segments(painter, window, self._thin_segments.visible(window), faint, 0)
            self.paint_boxes(painter, window, self._thin_boxes.visible(window))
        else:
            segments = self.diagram.segment_extents.touching(window.area.grown(8))
            self.paint_segments(painter, window, segments, self.theme.color["edge"], 0)
            if window.scale >= _LABELS_FROM:
                self._paint_labels(painter, window, progress)
            self.paint_boxes(painter, window, boxes[~is_frame], progress)
        self._paint_frame_titles(painter, window, boxes[is_frame])

    def paint_segments(self, painter: QPainter, window: Window, segments: Indices, color: QColor, width: float) -> None:
        """A width of 0 is the ordinary one for the zoom."""
        if not len(segments):
            return
        geometry, scale = self.diagram.geometry, window.scale
        ends = geometry.segments[segments]
        straight = (ends[:, 0] == ends[:, 2]) | (ends[:, 1] == ends[:, 3])
        bends = window.project(ends[~straight])
        curved = self._sprites is None or (scale >= _CURVES_FROM and len(bends) <= _MOST_CURVES)
        # A pen of one device pixel is far quicker than any other, and a wider one is needed only close up.
        width = width or (
            max(1.0, scale) if scale * painter.device().devicePixelRatioF() > 1.2 or not self._sprites else 0
        )
        pen = QPen(color, width, c=Qt.PenCapStyle.FlatCap)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, curved)
        painter.strokePath(paths.curves(bends, geometry.horizontal) if curved else paths.lines(legible(bends)), pen)
        painter.strokePath(paths.lines(window.project(ends[straight], clipped=True)), pen)
        if scale >= FAR:
            tips = window.project(ends[self.diagram.wire_at_end[segments] >= 0], clipped=True)[:, 2:]
            tips = tips if len(tips) <= _MOST_CURVES else np.unique(tips.round(), axis=0)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(paths.arrowheads(tips, 6 * scale + width / 2, geometry.horizontal), color)

    def paint_boxes(
        self, painter: QPainter, window: Window, boxes: Indices, progress: Progress = ignore_progress
    ) -> None:
        corners = window.project(self.diagram.geometry.boxes[boxes])
        if window.scale < FAR:
            paints = self._paints[boxes]
            for paint in np.flatnonzero(np.bincount(paints)).tolist():
                color = self._boxes.fill(self._paint_names[paint])
                paths.fill_rectangles(painter, corners[paints == paint], color, 1.5)
        elif self._sprites:
            ratio = painter.device().devicePixelRatioF()
            self._sprites.use(window.scale, ratio)
            for box, (x, y) in zip(boxes.tolist(), (np.round(corners[:, :2] * ratio) / ratio).tolist(), strict=True):
                painter.drawImage(QPointF(x, y), self._sprites.of(self._face(box)))
        else:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, (box, (x, y)) in enumerate(zip(boxes.tolist(), corners[:, :2].tolist(), strict=True)):
                progress(0.3 + 0.7 * index / len(boxes))
                with placed(painter, x, y, window.scale):
                    self._boxes.paint(painter, self._face(box), window.scale)

    def _face(self, box: int) -> Face:
        face = self.diagram.contents.faces[box]
        return face._replace(category=self._tints[box]) if self._tints else face

    def _paint_labels(self, painter: QPainter, window: Window, progress: Progress) -> None:
        labels = self.labels.within(window.area)
        backing = self._boxes.backing(framed=bool(self.diagram.is_frame.any()))
        with placed(painter, 0, 0, window.scale):
            painter.setFont(Font.EDGE.qt())
            painter.setPen(self.theme.color["muted"])
            for index, (text, x, middle, width) in enumerate(labels):
                progress(0.3 * index / len(labels))
                x, middle = x - window.area.left, middle - window.area.top
                painter.fillRect(QRectF(x, middle - HEIGHT / 2 + 1, width, HEIGHT - 2), backing)
                painter.drawText(QPointF(x, middle + 3.5), text)

    def _paint_frames(self, painter: QPainter, window: Window, frames: Indices) -> None:
        color, parents = self.theme.color, self.diagram.contents.parents
        shades = [blend(color["canvas"], color["group"], share) for share in (0.5, 0.12)]
        corners = window.project(self.diagram.geometry.boxes[frames], clipped=True)
        large = (corners[:, 2:] - corners[:, :2]).max(axis=1, initial=0) >= _SMALLEST_FRAME
        border = QPen(blend(color["canvas"], color["group_border"], 0.7), 0 if self._sprites else 1)
        radius = RADIUS * 1.5 * window.scale
        depths = {-1: -1}
        for frame, (left, top, right, bottom) in zip(frames[large].tolist(), corners[large].tolist(), strict=True):
            depth = depths[frame] = depths.get(parents[frame], -1) + 1
            rect = QRectF(left, top, right - left, bottom - top)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, radius > 2)
            painter.setPen(border)
            painter.setBrush(shades[depth % 2])
            painter.drawRoundedRect(rect, radius if radius > 2 else 0, radius)

    def _paint_frame_titles(self, painter: QPainter, window: Window, frames: Indices) -> None:
        if window.scale < 0.3:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        corners = window.project(self.diagram.geometry.boxes[frames])
        for frame, (left, top, right, _) in zip(frames.tolist(), corners.tolist(), strict=True):
            face = self.diagram.contents.faces[frame]
            if top > -TITLE_HEIGHT * window.scale:
                left = min(max(left, 0), right - face.size[0] * window.scale)  # it stays in sight on a wide frame
                with placed(painter, left, top, window.scale):
                    self._boxes.group_title(painter, face, (right - left) / window.scale)


@contextmanager
def placed(painter: QPainter, x: float, y: float, scale: float) -> Iterator[None]:
    painter.save()
    try:
        painter.translate(x, y)
        painter.scale(scale, scale)
        yield
    finally:
        painter.restore()
