"""How one box looks."""

from __future__ import annotations

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPainterPath, QPen

from netwright.ui.diagram.faces import MARK_WIDTH, PADDING, ROW_GAP, ROW_HEIGHT, TITLE_HEIGHT, Face, Look
from netwright.ui.diagram.fonts import Font
from netwright.ui.theme import Theme

RADIUS = 6.0
_SMALLEST_TEXT = 4.2  # pixels
_MOST_SPRITE_PIXELS = 8 << 20


def corner_radius(face: Face) -> float:
    return RADIUS if face.look in (Look.NODE, Look.GROUP, Look.FOLD, Look.FRAME) else TITLE_HEIGHT / 2


def blend(under: QColor, over: QColor, share: float) -> QColor:
    pairs = (under.red(), over.red()), (under.green(), over.green()), (under.blue(), over.blue())
    return QColor(*(round(old + (new - old) * share) for old, new in pairs))


class BoxPainter:
    """Paints faces at the origin, in the diagram's units. `scale` only decides which text is worth drawing."""

    def __init__(self, theme: Theme) -> None:
        self._theme = theme
        self._fonts = {font: font.qt() for font in Font}

    def fill(self, category: str) -> QColor:
        """A tint stands where the category would."""
        return self._theme.category.get(category) or QColor(category or self._theme.color["group_border"])

    def backing(self, framed: bool) -> QColor:
        """What goes behind text, so that a wire does not strike it out."""
        color = blend(self._theme.color["canvas"], self._theme.color["group"], 0.3 * framed)
        color.setAlpha(205)
        return color

    def _paper(self, face: Face, key: str) -> QColor:
        plain = self._theme.color[key]
        return blend(plain, self.fill(face.category), 0.5) if face.category else plain

    def paint(self, painter: QPainter, face: Face, scale: float) -> None:
        rect = QRectF(0, 0, *face.size)
        if face.look is Look.NODE:
            self._node(painter, face, rect, scale)
        elif face.look in (Look.GROUP, Look.FOLD):
            self._group(painter, face, rect, scale)
        else:
            self._terminal(painter, face, rect, scale)

    def text(
        self, painter: QPainter, text: str, font: Font, color: QColor, x: float, middle: float, room: float
    ) -> None:
        if not text:
            return
        painter.setFont(self._fonts[font])
        painter.setPen(color)
        if not text.isascii() or font.width(text) > room + 1:
            text = QFontMetricsF(self._fonts[font]).elidedText(text, Qt.TextElideMode.ElideMiddle, room + 2)
        painter.drawText(QPointF(x, middle + font.value[0] * 0.35), text)

    def group_title(self, painter: QPainter, face: Face, width: float) -> None:
        color, middle = self._theme.color, TITLE_HEIGHT / 2 + 1
        if face.look is Look.FRAME:  # wires enter through the title bar
            painter.fillRect(QRectF(PADDING, middle - 8, face.size[0] - 2 * PADDING, 16), self.backing(framed=True))
        painter.setPen(QPen(color["muted"], 1.4, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(QPointF(PADDING + 1, middle), QPointF(PADDING + 9, middle))
        if face.look is not Look.FRAME:
            painter.drawLine(QPointF(PADDING + 5, middle - 4), QPointF(PADDING + 5, middle + 4))
        x = PADDING + MARK_WIDTH
        self.text(painter, face.title, Font.GROUP, color["text"], x, middle, width - x - 4)
        if face.look is Look.FRAME:
            x += round(Font.GROUP.width(face.title)) + 2 * ROW_GAP
            if face.note and x + Font.ROW.width(face.note) < width - PADDING:
                self.text(painter, face.note, Font.ROW, color["muted"], x, middle + 0.5, width - x)

    def _node(self, painter: QPainter, face: Face, rect: QRectF, scale: float) -> None:
        color, room = self._theme.color, rect.width() - 2 * PADDING
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self.fill(face.category))
        painter.drawRoundedRect(rect, RADIUS, RADIUS)
        if face.rows:
            painter.fillPath(_round_bottom(rect.adjusted(1, TITLE_HEIGHT - 1, -1, -1), RADIUS - 1), color["box"])
        if _legible(Font.TITLE, scale):
            x = max(PADDING, (rect.width() - Font.TITLE.width(face.title)) / 2)
            self.text(painter, face.title, Font.TITLE, color["box_title"], x, TITLE_HEIGHT / 2, room)
        for index, row in enumerate(face.rows if _legible(Font.ROW, scale) else ()):
            middle = TITLE_HEIGHT + 1 + (index + 0.5) * ROW_HEIGHT
            indent = Font.ROW_LABEL.width(row.label) + ROW_GAP if row.label else 0
            self.text(painter, row.label, Font.ROW_LABEL, color["muted"], PADDING, middle, room)
            ink = color["accent" if row.inner >= 0 else "text"]
            self.text(painter, row.text, Font.ROW, ink, PADDING + indent, middle, room - indent)

    def _group(self, painter: QPainter, face: Face, rect: QRectF, scale: float) -> None:
        color = self._theme.color
        painter.setPen(QPen(color["group_border"], 1))
        painter.setBrush(self._paper(face, "group"))
        sheets = 2 if face.look is Look.FOLD else 0
        for depth in range(sheets, -1, -1):  # a fold is a stack
            sheet = rect.adjusted(0.5 + 4 * depth, 0.5, -0.5 - 4 * depth, -0.5 - 3 * (sheets - depth))
            painter.drawRoundedRect(sheet, RADIUS, RADIUS)
        if _legible(Font.GROUP, scale):
            self.group_title(painter, face, rect.width())
            x = PADDING + MARK_WIDTH
            self.text(painter, face.note, Font.ROW, color["muted"], x, TITLE_HEIGHT + 5, rect.width() - x - 4)

    def _terminal(self, painter: QPainter, face: Face, rect: QRectF, scale: float) -> None:
        color = self._theme.color
        borrowed = face.look in (Look.OUTER, Look.MISSING)
        outline = color["error" if face.look is Look.MISSING else "text" if face.look is Look.OUTPUT else "edge"]
        painter.setPen(QPen(outline, 1, Qt.PenStyle.DashLine if borrowed else Qt.PenStyle.SolidLine))
        painter.setBrush(self._paper(face, "canvas" if borrowed else "port"))
        painter.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), TITLE_HEIGHT / 2, TITLE_HEIGHT / 2)
        if _legible(Font.TITLE, scale):
            x, width = PADDING + 3, Font.TITLE.width(face.title)
            self.text(painter, face.title, Font.TITLE, color["text"], x, TITLE_HEIGHT / 2, width)
            ink = color["error" if face.look is Look.MISSING else "muted"]
            self.text(painter, face.note, Font.ROW, ink, x + width + ROW_GAP, TITLE_HEIGHT / 2 + 0.7, rect.width())


def _legible(font: Font, scale: float) -> bool:
    return bool(font.value[0] * scale >= _SMALLEST_TEXT)


def _round_bottom(rect: QRectF, radius: float) -> QPainterPath:
    path = QPainterPath(rect.topRight())
    path.lineTo(rect.topLeft())
    path.arcTo(rect.left(), rect.bottom() - 2 * radius, 2 * radius, 2 * radius, 180, 90)
    path.arcTo(rect.right() - 2 * radius, rect.bottom() - 2 * radius, 2 * radius, 2 * radius, 270, 90)
    path.closeSubpath()
    return path


class Sprites:
    """Faces as images at one zoom. A model has few distinct ones, and copying is many times quicker than painting."""

    def __init__(self, boxes: BoxPainter) -> None:
        self._boxes = boxes
        self._zoom = 0.0, 0.0
        self._images: dict[Face, QImage] = {}
        self._pixels = 0

    def use(self, scale: float, pixel_ratio: float) -> None:
        if (scale, pixel_ratio) != self._zoom or self._pixels > _MOST_SPRITE_PIXELS:
            self._zoom, self._images, self._pixels = (scale, pixel_ratio), {}, 0

    def of(self, face: Face) -> QImage:
        image = self._images.get(face)
        if image is None:
            scale, ratio = self._zoom
            width, height = (math.ceil(length * scale * ratio) for length in face.size)
            image = self._images[face] = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
            image.fill(0)
            with QPainter(image) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.scale(scale * ratio, scale * ratio)
                self._boxes.paint(painter, face, scale)
            image.setDevicePixelRatio(ratio)
            self._pixels += width * height
        return image
