"""What the histogram and the heat map share: a picture, and under it a line that reads out what is pointed at."""

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from netwright.ui import theme


class Plot(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.pointer: QPointF | None = None
        """Where the mouse is, while it is over the picture."""
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.9)
        self.setFont(font)

    def read_out(self) -> tuple[str, str] | None:
        """What is under the pointer: where it lies, and what it amounts to."""
        raise NotImplementedError

    def paint_picture(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paint_scale(self, painter: QPainter, line: QRectF) -> None:
        """Fill the bottom line while nothing is pointed at."""
        raise NotImplementedError

    def picture_area(self) -> QRectF:
        return QRectF(0, 0, self.width(), self.height() - self.fontMetrics().height() - 4)

    def snapped(self, area: QRectF) -> QRectF:
        """With its edges between the screen's pixels, and at least one of them wide and high."""
        ratio = self.devicePixelRatioF()
        left, top, right, bottom = (
            round(edge * ratio) for edge in (area.left(), area.top(), area.right(), area.bottom())
        )
        return QRectF(left / ratio, top / ratio, max(1, right - left) / ratio, max(1, bottom - top) / ratio)

    def paint_ends(self, painter: QPainter, line: QRectF, left: str, right: str) -> None:
        """`left` gives way if there is no room for both."""
        room = round(line.width()) - self.fontMetrics().horizontalAdvance(right) - 8
        left = self.fontMetrics().elidedText(left, Qt.TextElideMode.ElideRight, room)
        painter.drawText(line, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter, left)
        painter.drawText(line, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, right)

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 60)

    def paintEvent(self, event: QPaintEvent) -> None:
        line = QRectF(self.rect()).adjusted(0, self.picture_area().bottom() + 2, 0, 0)
        with QPainter(self) as painter:
            self.paint_picture(painter)
            texts = self.read_out()
            painter.setPen(theme.current().color["text" if texts else "muted"])
            if texts:
                self.paint_ends(painter, line, *texts)
            else:
                self.paint_scale(painter, line)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer = event.position() if self.picture_area().contains(event.position()) else None
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.update()
